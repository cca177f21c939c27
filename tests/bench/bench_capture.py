"""Opening and scrolling a capture file. It needs 11 GB of disk; BENCH_CAPTURE_EVENTS sets another size."""

import json
import os
import subprocess
import sys
from statistics import median

from figures import judge, measure, milliseconds, show

FEW = 1_000
MANY = int(os.environ.get("BENCH_CAPTURE_EVENTS", 100_000_000))
SEARCHED = 10_000_000
PLACES = (0, 0.13, 0.5, 0.77, 1)
REPEATS = 5

MAX_OPENING_RATIO = 3
MAX_PRIVATE_BYTES = 300_000_000
MAX_FRAME_RATIO = 1.3


def call(build, *arguments):
    return json.loads(subprocess.check_output([build / "tests/bench/capture", *map(str, arguments)]))


def drop_from_cache(path):
    with open(path) as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def time_opening(build, few, many):
    """For each file, the median seconds at its slowest place; and the most private memory."""
    seconds, private = {few: 0, many: 0}, 0
    for place in PLACES:
        runs = [{path: call(build, "open", few, path, place) for path in seconds} for _ in range(REPEATS)]
        if any((run[few]["rows"], run[many]["rows"]) != (FEW, MANY) for run in runs):
            sys.exit(f"events are missing: {runs}")
        for path in seconds:
            seconds[path] = max(seconds[path], median(run[path]["cpu"] for run in runs))
        private = max(private, *(run[many]["private"] for run in runs))
    return seconds[few], seconds[many], private


def compare(what, few, many, limit):
    return judge(what, f"{many / few:.2f} x", f"<= {limit}", many / few <= limit,
                 f"{milliseconds(many)} against {milliseconds(few)} at {FEW:,}")


def show_searching(build, path):
    call(build, "write", SEARCHED, path)
    runs = [call(build, "search", path) for _ in range(REPEATS)]
    first, again = (median(run[search] for run in runs) for search in ("first", "again"))
    show(f"Text search, {SEARCHED:,} events just opened", milliseconds(first),
         f"and {milliseconds(again)} for the next")


def run(build, folder):
    few, many = folder / "few.seqv", folder / "many.seqv"
    print(f"A capture file of {MANY:,} events", flush=True)
    call(build, "write", FEW, few)
    indexing = call(build, "write", MANY, many)["index"]

    open_few, open_many, private = time_opening(build, few, many)
    frames = call(build, "scroll", few, many)
    private = max(private, frames["private"])
    are_met = [
        compare("Open and show any page", open_few, open_many, MAX_OPENING_RATIO),
        judge("Private memory", f"{private / 1e6:.0f} MB", "< 300 MB", private < MAX_PRIVATE_BYTES),
        compare("Scrolling frame", frames["few"], frames["many"], MAX_FRAME_RATIO),
    ]
    infos = [median(measure(build, build / "src/cli/seqview-cli", "info", "--strict", path).seconds
                    for _ in range(REPEATS)) for path in (few, many)]
    show("info", milliseconds(infos[1]), f"against {milliseconds(infos[0])} at {FEW:,}")
    drop_from_cache(many)
    show("Open and show a page, from the disk", milliseconds(call(build, "open", few, many, 0.5)["wall"]),
         "by the clock")
    show("Size", f"{many.stat().st_size / MANY:.0f} B/event")
    show("Indexing, when a recording ends", f"{indexing:.1f} s")
    show_searching(build, many)
    return all(are_met)
