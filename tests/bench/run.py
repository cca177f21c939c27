"""Prints seqview's speed figures, and exits with 1 if a target is missed. See docs/performance.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import client_cost

FEW = 1_000
LOADED = 1_000_000
BROWSED = 10_000_000
LOAD_REPEATS = 5
JQ_REPEATS = 2

MIN_SPEEDUP = 25
MAX_BYTES_PER_EVENT = 48
MAX_FRAME_RATIO = 1.3
MAX_EMPTY_TURNS = 2
MAX_SHARE_OF_LTTNG = 1 / 3
MAX_CLOCK_READINGS = 4.5

OTHER_SHAPES = {
    "shuffled": "shuffled timestamps",
    "calls": "calls and returns",
    "sends": "sends never received",
    "client": "the C client's records",
}

Usage = namedtuple("Usage", "seconds peak_bytes output")
Load = namedtuple("Load", "seconds bytes_per_event")


class Bench:
    def __init__(self, build, folder):
        self.cli = build / "src/cli/seqview-cli"
        self.programs = build / "tests/bench"
        self.records = folder / "records.jsonl"

    def generate(self, shape, count):
        """Replaces the file of records, and returns the size of their contents."""
        self.records.unlink(missing_ok=True)
        env = {name: value for name, value in os.environ.items() if not name.startswith("SEQVIEW_")}
        env.update(SEQVIEW_ADDRESS=f"file:{self.records}" if shape == "client" else "off",
                   SEQVIEW_ON_FULL="block")
        command = [self.programs / "generate", shape, str(count), self.records]
        return int(subprocess.check_output(command, env=env))

    def measure(self, *command, stdout=subprocess.PIPE):
        done = subprocess.run([self.programs / "measure", *command], stdout=stdout, stderr=subprocess.PIPE,
                              text=True)
        if done.returncode != 0:
            sys.exit(f"{command[0]} failed:\n{done.stderr}")
        seconds, peak_bytes = done.stderr.splitlines()[-1].split()
        return Usage(float(seconds), int(peak_bytes), done.stdout)

    def load_once(self, count):
        usage = self.measure(self.cli, "info", "--strict", "--format", "jsonl", self.records)
        if json.loads(usage.output)["events"] != count:
            sys.exit(f"expected {count} events, but got {usage.output}")
        return usage

    def load(self, shape):
        """Leaves the large file in place."""
        few_contents = self.generate(shape, FEW)
        base = self.load_once(FEW).peak_bytes - few_contents
        contents = self.generate(shape, LOADED)
        runs = [self.load_once(LOADED) for _ in range(LOAD_REPEATS)]
        growth = max(run.peak_bytes for run in runs) - contents - base
        return Load(min(run.seconds for run in runs), growth / (LOADED - FEW))

    def time_jq(self):
        return min(self.measure("jq", "-c", ".", self.records, stdout=subprocess.DEVNULL).seconds
                   for _ in range(JQ_REPEATS))

    def browse(self):
        return json.loads(subprocess.check_output([self.programs / "browse", str(FEW), str(BROWSED)]))


def show(what, figure, remark=""):
    print(f"  {what:<44}{figure:<16}{remark}".rstrip(), flush=True)


def judge(what, figure, target, is_met, parts=""):
    show(what, figure, f"target {target:<9}{'met' if is_met else 'MISSED':<8}{parts}")
    return is_met


def milliseconds(seconds):
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def report_targets(bench, browsing):
    load, jq = bench.load("plain"), bench.time_jq()
    few, many = browsing["frame_few"], browsing["frame_many"]
    print("Targets (CPU time)")
    return all([
        judge("Load 1 million records, against jq -c .", f"{jq / load.seconds:.1f}x faster",
              f">= {MIN_SPEEDUP}", jq / load.seconds >= MIN_SPEEDUP,
              f"{milliseconds(load.seconds)} against {milliseconds(jq)}"),
        judge("Peak memory an event, beyond its contents", f"{load.bytes_per_event:.1f} bytes",
              f"<= {MAX_BYTES_PER_EVENT}", load.bytes_per_event <= MAX_BYTES_PER_EVENT),
        judge("Frame at 10 million events, against 1,000", f"{many / few:.2f}x",
              f"<= {MAX_FRAME_RATIO}", many / few <= MAX_FRAME_RATIO,
              f"{milliseconds(many)} against {milliseconds(few)}"),
    ])


def report_others(bench, browsing):
    print("No target")
    for shape, description in OTHER_SHAPES.items():
        load = bench.load(shape)
        show(f"Load 1 million: {description}", milliseconds(load.seconds),
             f"{load.bytes_per_event:.1f} bytes an event")
    show("Level change at 10 million events", milliseconds(browsing["level"]))
    show("Text search at 10 million events", milliseconds(browsing["search"]))


def report_client(costs):
    def compare(what, cost, base, limit):
        ratio = costs[cost] / costs[base]
        return judge(what, f"{ratio:.3f}x", f"<= {limit:.3g}", ratio <= limit,
                     f"{costs[cost]:.2f} ns against {costs[base]:.2f} ns")

    print("The C client (CPU time a call)")
    are_met = all([
        compare("Disabled, against an empty loop turn", "disabled", "empty", MAX_EMPTY_TURNS),
        compare("Enabled, against an LTTng-UST tracepoint", "enabled", "lttng", MAX_SHARE_OF_LTTNG),
        compare("Enabled, against clock_gettime", "enabled", "clock", MAX_CLOCK_READINGS),
    ])
    for what, cost in [("Above the detail level", "above_level"), ("In a disabled category", "category_off"),
                       ("Enabled and flat out, the caller", "flood"),
                       ("Enabled and flat out, the background thread", "background")]:
        show(what, f"{costs[cost]:.1f} ns")
    show("Events that arrived", "all", f"{costs['reported']:,} by seqview, {costs['traced']:,} by LTTng")
    return are_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a release build's folder")
    build = parser.parse_args().build.resolve()
    if shutil.which("jq") is None:
        sys.exit("the benchmark needs jq")
    with tempfile.TemporaryDirectory(prefix="seqview-bench-") as folder:
        bench = Bench(build, Path(folder))
        if not (bench.programs / "browse").exists():
            sys.exit(f"{bench.programs} is not built; run: meson compile -C {build}")
        browsing = bench.browse()
        are_met = report_targets(bench, browsing)
        report_others(bench, browsing)
    are_met &= report_client(client_cost.measure(build))
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
