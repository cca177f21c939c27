"""The instructions of `seqview-cli info` for a record in each spelling, and for an event of an et log.

Cachegrind counts them over all threads. The count for a tiny file is taken off, which leaves out the start.
"""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from figures import judge, measure, show
from spellings import COMPACT, ORDINARY, OTHERS, write_records

FEW, MANY = 10, 200_000

MAX_COMPACT = 1_450
MAX_SPELLING_RATIO = 1.4
MAX_PID_RATIO = 1.5

PIDS = {"local_pids": "Between local pids", "named_pids": "Between pids of a named node"}


def count_instructions(build, path, n_events):
    counts = path.with_name("cachegrind.out")
    info = measure(build, "valgrind", "--tool=cachegrind", "--cache-sim=no",
                   f"--cachegrind-out-file={counts}", build / "src/cli/seqview-cli", "info", "--strict",
                   "--format", "jsonl", path).output
    if json.loads(info)["events"] != n_events:
        sys.exit(f"expected {n_events} events, but got {info}")
    path.unlink()
    return int(re.search(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[1])


def count_for_each_event(build, write):
    """write(count) returns the path of a file with so many events."""
    few, many = (count_instructions(build, write(count), count) for count in (FEW, MANY))
    return (many - few) / (MANY - FEW)


def judge_ratio(what, cost, base, limit):
    return judge(what, f"{cost / base:.2f}x", f"<= {limit}", cost / base <= limit, f"{cost:,.0f}")


def judge_records(build, folder):
    def cost(spelling):
        return count_for_each_event(build, partial(write_records, build, folder / "records.jsonl", spelling))

    print("Instructions for a record, and against the compact one")
    compact = cost(COMPACT)
    return all([
        judge(COMPACT.title, f"{compact:,.0f}", f"< {MAX_COMPACT:,}", compact < MAX_COMPACT),
        *[judge_ratio(spelling.title, cost(spelling), compact, MAX_SPELLING_RATIO)
          for spelling in [*OTHERS, ORDINARY]],
    ])


def write_et_log(folder, actors, count):
    log = folder / "events.etrace"
    subprocess.run(["erl", "-noshell", "-pa", folder, "-eval",
                    f'ok = et_log:write("{log}", {count}, {actors}), halt().'], check=True)
    return log


def judge_et_logs(build, folder):
    def cost(actors):
        return count_for_each_event(build, partial(write_et_log, folder, actors))

    subprocess.run(["erlc", "-o", folder, Path(__file__).parent / "et_log.erl"], check=True)
    print("Instructions for an event of an et log, and against one between atoms")
    atoms = cost("atoms")
    show("Between atoms", f"{atoms:,.0f}")
    return all([judge_ratio(title, cost(actors), atoms, MAX_PID_RATIO) for actors, title in PIDS.items()])


def run(build, folder):
    return all([judge_records(build, folder), judge_et_logs(build, folder)])
