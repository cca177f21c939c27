"""Findings, against the time to load their records.

write-service.c writes the records in four forms. Times are CPU seconds,
the median of several runs. The load is
what `seqview-cli events` takes to print nothing,
and the findings are what `seqview-cli findings` takes beyond
that. Growth is a record's cost at 10 million over that at 1 million: 1 if linear, 10 if quadratic.
"""

import json
import subprocess
import sys
from pathlib import Path

from figures import judge, measure, median_of, milliseconds

FEW, MANY = 1_000_000, 10_000_000
MAX_SHARE, MAX_GROWTH = 3, 2
# The title, and the kinds that must be found.
FORMS = {
    "tagged": ("Tagged requests", ["order"]),
    "untagged": ("Requests with no tags", ["order"]),
    "one": ("One conversation", []),
    "steps": ("A different step in each event", []),
}


def find(build: Path, folder: Path, form: str, count: int, repeats: int) -> tuple[float, float, int]:
    """The seconds of the load and of the findings, and the bytes that the findings add."""
    cli, trace = build / "src/cli/seqview-cli", folder / "service.jsonl"
    with trace.open("w") as out:
        subprocess.run([build / "tests/bench/write-service", form, str(count)], stdout=out, check=True)
    loads = [measure(build, cli, "events", "--detail", "0", trace) for _ in range(repeats)]
    runs = [measure(build, cli, "findings", "--format", "jsonl", trace) for _ in range(repeats)]
    trace.unlink()
    kinds = [json.loads(line)["kind"] for line in runs[0].output.splitlines()]
    if kinds != FORMS[form][1]:
        sys.exit(f"the findings are wrong: {runs[0].output}")
    load = median_of(loads).seconds
    return load, median_of(runs).seconds - load, runs[0].peak_bytes - loads[0].peak_bytes


def run(build: Path, folder: Path) -> bool:
    are_met = True
    for form, (title, _) in FORMS.items():
        load, few, few_bytes = find(build, folder, form, FEW, 3)
        _, many, many_bytes = find(build, folder, form, MANY, 1)
        growth, memory_growth = many / MANY / (few / FEW), many_bytes / MANY / (few_bytes / FEW)
        print(title)
        are_met &= judge("Findings in 1 million, against their load", f"{few / load:.2f}x", f"<= {MAX_SHARE}",
                         few / load <= MAX_SHARE, f"{milliseconds(few)} against {milliseconds(load)}")
        are_met &= judge("Growth of the time", f"{growth:.2f}x", f"<= {MAX_GROWTH}", growth <= MAX_GROWTH,
                         milliseconds(many))
        are_met &= judge("Growth of the memory", f"{memory_growth:.2f}x", f"<= {MAX_GROWTH}",
                         memory_growth <= MAX_GROWTH, f"{many_bytes / MANY:.0f} bytes an event")
    return are_met
