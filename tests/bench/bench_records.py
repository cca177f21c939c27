"""Loading and browsing records."""

import json
import os
import subprocess
import sys
from collections import namedtuple

from figures import judge, judge_load, measure, median_of, milliseconds, show

FEW = 1_000
LOADED = 1_000_000
BROWSED = 10_000_000
LOAD_REPEATS = 5
JQ_REPEATS = 3

MIN_SPEEDUP = 40
MAX_BYTES_PER_EVENT = 48
MAX_FRAME_RATIO = 1.3
MAX_PASSES = {"level": ("Level change", 1), "actors": ("Actor list change", 1), "search": ("Text search", 3)}

OTHER_SHAPES = {
    "shuffled": "shuffled timestamps",
    "calls": "calls and returns",
    "sends": "sends never received",
    "client": "the C client's records",
}

Load = namedtuple("Load", "seconds bytes_per_event runs")


class Bench:
    def __init__(self, build, folder):
        self.build = build
        self.cli = build / "src/cli/seqview-cli"
        self.programs = build / "tests/bench"
        self.records = folder / "records.jsonl"
        self.n_waits = 0  # which the C client adds to the file

    def generate(self, shape, count):
        """Replaces the file of records, and returns the size of their contents."""
        self.records.unlink(missing_ok=True)
        env = {name: value for name, value in os.environ.items() if not name.startswith("SEQVIEW_")}
        env.update(SEQVIEW_ADDRESS=f"file:{self.records}" if shape == "client" else "off",
                   SEQVIEW_ON_FULL="block")
        command = [self.programs / "generate", shape, str(count), self.records]
        size = int(subprocess.check_output(command, env=env))
        with self.records.open("rb") as lines:
            self.n_waits = sum(b'"label":"seqview waited"' in line for line in lines)
        return size

    def load_once(self, count):
        usage = measure(self.build, self.cli, "info", "--strict", "--format", "jsonl", self.records)
        if json.loads(usage.output)["events"] != count + self.n_waits:
            sys.exit(f"expected {count} events, but got {usage.output}")
        return usage

    def load(self, shape):
        """Leaves the large file in place."""
        few_contents = self.generate(shape, FEW)
        base = self.load_once(FEW).peak_bytes - few_contents
        contents = self.generate(shape, LOADED)
        runs = [self.load_once(LOADED) for _ in range(LOAD_REPEATS)]
        growth = max(run.peak_bytes for run in runs) - contents - base
        return Load(median_of(runs).seconds, growth / (LOADED - FEW), runs)

    def time_jq(self):
        return [measure(self.build, "jq", "-c", ".", self.records, stdout=subprocess.DEVNULL)
                for _ in range(JQ_REPEATS)]

    def browse(self):
        return json.loads(subprocess.check_output([self.programs / "browse", str(FEW), str(BROWSED)]))


def report_targets(bench, browsing):
    load, jq = bench.load("plain"), bench.time_jq()
    few, memchr = browsing["frame_few"], browsing["memchr"]
    frames = {"at 10 million events": browsing["frame_many"], "with 10,000 actors": browsing["frame_actors"]}
    print("Targets (CPU time, but for the load)")
    return all([
        judge_load("Load 1 million records, against jq -c .", load.runs, jq, MIN_SPEEDUP),
        judge("Peak memory an event, beyond its contents", f"{load.bytes_per_event:.1f} bytes",
              f"<= {MAX_BYTES_PER_EVENT}", load.bytes_per_event <= MAX_BYTES_PER_EVENT),
        *[judge(f"Frame {what}, against a small one", f"{many / few:.2f}x", f"<= {MAX_FRAME_RATIO}",
                many / few <= MAX_FRAME_RATIO, f"{milliseconds(many)} against {milliseconds(few)}")
          for what, many in frames.items()],
        *[judge(f"{what} at 10 million, against memchr", f"{browsing[key] / memchr:.2f}x", f"<= {limit}",
                browsing[key] / memchr <= limit,
                f"{milliseconds(browsing[key])} against {milliseconds(memchr)}")
          for key, (what, limit) in MAX_PASSES.items()],
    ])


def report_others(bench, browsing):
    print("No target")
    for shape, description in OTHER_SHAPES.items():
        load = bench.load(shape)
        show(f"Load 1 million: {description}", milliseconds(load.seconds),
             f"{load.bytes_per_event:.1f} bytes an event")
    show("First hit of that search", milliseconds(browsing["first_hit"]))


def run(build, folder):
    bench = Bench(build, folder)
    browsing = bench.browse()
    are_met = report_targets(bench, browsing)
    report_others(bench, browsing)
    return are_met
