"""A comparison, against the time to load its two runs.

write-service.c writes the records. Run A is the first 90% of run B, so the number of requests differs too.
Times are CPU seconds, the median of several runs. A load is what `seqview-cli events` takes to print nothing,
and a diff is all of `seqview-cli diff --times`, its own loads included. Growth is a record's cost at 10
million over that at 1 million: 1 if linear, 10 if quadratic.
"""

import json
import subprocess
import sys
from pathlib import Path

from figures import judge, measure, median_of, milliseconds

FEW, MANY = 1_000_000, 10_000_000
MAX_SHARE, MAX_GROWTH = 3, 2
FORMS = {
    "tagged": "Tagged requests",
    "untagged": "Requests with no tags",
    "one": "One conversation",
    "steps": "A different step in each event",
}
# The status is 1 where the runs differ, which `measure` would take for a failure.
TOLERATING_DIFFERENCES = ["sh", "-c", '"$@"; test $? -le 1', "sh"]


def compare(build: Path, folder: Path, form: str, count: int, repeats: int) -> tuple[float, float, int]:
    """The seconds of the two loads and of the diff, and the diff's bytes."""
    cli, runs = build / "src/cli/seqview-cli", {folder / "a.jsonl": count * 9 // 10,
                                                folder / "b.jsonl": count}
    for path, size in runs.items():
        with path.open("w") as out:
            subprocess.run([build / "tests/bench/write-service", form, str(size)], stdout=out, check=True)
    load = sum(median_of(measure(build, cli, "events", "--detail", "0", path) for _ in range(repeats)).seconds
               for path in runs)
    diffs = [measure(build, *TOLERATING_DIFFERENCES, cli, "diff", "--times", "--format", "jsonl", *runs)
             for _ in range(repeats)]
    for path in runs:
        path.unlink()
    if form != "steps" and (found := [json.loads(line)["text"] for line in diffs[0].output.splitlines()]):
        sys.exit(f"the runs should be the same: {found}")
    return load, median_of(diffs).seconds, diffs[0].peak_bytes


def run(build: Path, folder: Path) -> bool:
    are_met = True
    for form, title in FORMS.items():
        load, few, few_bytes = compare(build, folder, form, FEW, 3)
        _, many, many_bytes = compare(build, folder, form, MANY, 1)
        growth, memory_growth = many / MANY / (few / FEW), many_bytes / MANY / (few_bytes / FEW)
        print(title)
        are_met &= judge("A diff of 1 million, against its two loads", f"{few / load:.2f}x",
                         f"<= {MAX_SHARE}",
                         few / load <= MAX_SHARE, f"{milliseconds(few)} against {milliseconds(load)}")
        are_met &= judge("Growth of the time", f"{growth:.2f}x", f"<= {MAX_GROWTH}", growth <= MAX_GROWTH,
                         milliseconds(many))
        are_met &= judge("Growth of the memory", f"{memory_growth:.2f}x", f"<= {MAX_GROWTH}",
                         memory_growth <= MAX_GROWTH, f"{many_bytes / MANY / 1.9:.0f} bytes an event")
    return are_met
