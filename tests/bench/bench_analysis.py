"""Statistics, repeated trees and tracebacks, against the time to load their records.

analyse.c writes the records: 16 processes that call and return at random among 200 functions, half of the
calls with an argument of their own, and then a recursion 100,000 deep. Times are CPU seconds, the median of
several runs. Growth is a record's cost at 10 million over that at 1 million: 1 if linear, 10 if quadratic.
"""

import json
import sys
from pathlib import Path
from statistics import median

from figures import judge, measure, milliseconds, show

FEW, MANY = 1_000_000, 10_000_000
DEEP_STACK = 100_000
FRAME = 1 / 60
REPEATS = 3
# The larger trace fits no cache, so even one pass over it costs more for each record.
MAX_GROWTH = 2
TITLES = {
    "stats": "Statistics by label",
    "stats_by_path": "Statistics by a contents path",
    "trees": "Repeated trees",
    "tracebacks": "Tracebacks of all matches",
    "ranges": "Ranges of all matches",
    "audit": "Checking the pairing",
    "traffic": "Counting for the actor map",
}
MAX_SHARES = {"stats": 0.25, "trees": 1}


def analyse(build: Path, folder: Path, count: int) -> dict[str, float]:
    trace = folder / "calls.jsonl"
    found = json.loads(measure(build, build / "tests/bench/analyse", str(count), trace).output)
    trace.unlink()
    sizes = {name: size for name, (_, size) in found.items()}
    if (sizes["load"], sizes["stats"], sizes["traceback"]) != (count, 200, DEEP_STACK) or 0 in sizes.values():
        sys.exit(f"the answers are wrong: {sizes}")
    return {name: seconds for name, (seconds, _) in found.items()}


def run(build: Path, folder: Path) -> bool:
    runs = [analyse(build, folder, FEW) for _ in range(REPEATS)]
    few = {name: median(run[name] for run in runs) for name in runs[0]}
    many = analyse(build, folder, MANY)
    are_met = True

    print(f"Analysis of 1 million call records (CPU time), against their load of {milliseconds(few['load'])}")
    for name, title in TITLES.items():
        share = few[name] / few["load"]
        if name in MAX_SHARES:
            are_met &= judge(title, f"{share:.2f}x", f"<= {MAX_SHARES[name]}", share <= MAX_SHARES[name],
                             milliseconds(few[name]))
        else:
            show(title, f"{share:.2f}x", milliseconds(few[name]))
    slowest = max(few["traceback"], many["traceback"])
    are_met &= judge("One traceback, 100,000 deep", milliseconds(slowest), "< 16 ms", slowest < FRAME)

    print("The cost of a record at 10 million, against 1 million")
    for name, title in TITLES.items():
        growth = many[name] / MANY / (few[name] / FEW)
        are_met &= judge(title, f"{growth:.2f}x", f"<= {MAX_GROWTH}", growth <= MAX_GROWTH,
                         milliseconds(many[name]))
    return are_met
