"""Checking against a diagram, causes and the critical path, against the time to load their records.

The records are requests with a loop and a fan-out, all inside one call. Each figure is a whole command's CPU
time over that of `info`, the median of several runs. Growth is a record's cost at 4 million over that at 1
million.
"""

import sys
from pathlib import Path

from figures import judge, measure, median_of, milliseconds, show

FEW, MANY = 1_000_000, 4_000_000
REPEATS = 3
MAX_GROWTH = 2
DIAGRAM = """sequenceDiagram
client->>api: GET /orders/*
loop
  api->>db: select
end
par
  api->>worker-*: price
and
  api->>worker-*: stock
end
api-->>client: ok
"""


def write_requests(path: Path, count: int) -> None:
    lines = [("call", "client", "client", "run", "")]
    with path.open("w") as out:
        for number in range(count // 10):
            worker, tag = f"worker-{number % 200}", f"r{number}"
            fan_out = ["price", "stock"][::1 if number % 2 else -1]
            lines += [("call", "client", "api", f"GET /orders/{number}", tag),
                      *[("call", "api", "db", "select", tag), ("return", "db", "api", "", tag)] * 3,
                      *[("message", "api", worker, label, tag) for label in fan_out],
                      ("return", "api", "client", "ok", tag)]
            for place, (kind, origin, to, label, tag) in enumerate(lines):
                out.write(f'{{"ts":{1_790_000_000_000_000_000 + number * 1000 + place},"kind":"{kind}",'
                          f'"from":"{origin}","to":"{to}","label":"{label}","tag":"{tag}"}}\n')
            lines = []


def time_commands(build: Path, folder: Path, count: int, repeats: int) -> dict[str, float]:
    trace, diagram = folder / "requests.jsonl", folder / "request.mmd"
    write_requests(trace, count)
    diagram.write_text(DIAGRAM)
    middle, quiet = str(count // 2 + 1), ["--where", "label = ok and index < 12"]
    commands = {
        "load": (["info"], ""),
        "Checking each request": (["check", "--diagram", diagram],
                                  f"holds for {count // 10:,} conversations"),
        "The causes of an event": (["events", "--causes", middle], "GET /orders/"),
        "The effects of the first call": (["events", "--effects", "1", *quiet], "ok"),
        "Its critical path": (["events", "--critical-path", "1", *quiet], "ok"),
    }
    seconds = {}
    for name, (arguments, answer) in commands.items():
        runs = [measure(build, build / "src/cli/seqview-cli", *arguments, trace) for _ in range(repeats)]
        if answer not in runs[0].output:
            sys.exit(f"{name}: the answer is wrong: {runs[0].output[:500]}")
        seconds[name] = median_of(runs).seconds
    return seconds


def run(build: Path, folder: Path) -> bool:
    few, many = time_commands(build, folder, FEW, REPEATS), time_commands(build, folder, MANY, 1)
    load = few.pop("load")
    are_met = True

    print(f"Commands on 1 million records (CPU time), against their load of {milliseconds(load)}")
    for name, seconds in few.items():
        show(name, f"{seconds / load:.2f}x", milliseconds(seconds))
    print("The cost of a record at 4 million, against 1 million")
    for name, seconds in few.items():
        growth = many[name] / MANY / (seconds / FEW)
        are_met &= judge(name, f"{growth:.2f}x", f"<= {MAX_GROWTH}", growth <= MAX_GROWTH,
                         milliseconds(many[name]))
    return are_met
