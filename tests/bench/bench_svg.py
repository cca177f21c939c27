"""Writing 100,000 messages as SVG, beside mscgen, which gets the same messages in its own language."""

import subprocess
from statistics import median

from figures import judge, measure, milliseconds

COUNT = 100_000
RUNS = 3
MIN_SPEEDUP = 3


def run(build, folder):
    cli, records, chart = build / "src/cli/seqview-cli", folder / "records.jsonl", folder / "chart.msc"
    ours, theirs = folder / "ours.svg", folder / "theirs.svg"
    subprocess.run([build / "tests/bench/generate", "plain", str(COUNT), records], check=True,
                   stdout=subprocess.DEVNULL)
    measure(build, cli, "export", "-o", chart, records)
    runs = [(measure(build, cli, "export", "-o", ours, records).seconds,
             measure(build, "mscgen", "-T", "svg", "-o", theirs, chart).seconds) for _ in range(RUNS)]
    assert ours.read_text().count('id="event-') == COUNT <= theirs.read_text().count("<text")
    our_seconds, their_seconds = map(median, zip(*runs))
    print("SVG (CPU time)")
    return judge("100,000 messages, against mscgen", f"{their_seconds / our_seconds:.1f}x faster",
                 f">= {MIN_SPEEDUP}", their_seconds / our_seconds >= MIN_SPEEDUP,
                 f"{milliseconds(our_seconds)} against {milliseconds(their_seconds)}")
