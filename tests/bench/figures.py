"""What every benchmark shares: measuring a command, and printing a figure beside its target."""

import subprocess
import sys
from collections import namedtuple
from statistics import median

Usage = namedtuple("Usage", "seconds peak_bytes output elapsed")


def measure(build, *command, stdout=subprocess.PIPE):
    """The CPU time, peak memory, output and elapsed time of a command, which must succeed."""
    done = subprocess.run([build / "tests/bench/measure", *command], stdout=stdout, stderr=subprocess.PIPE,
                          text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    seconds, peak_bytes, elapsed = done.stderr.splitlines()[-1].split()
    return Usage(float(seconds), int(peak_bytes), done.stdout, float(elapsed))


def median_of(usages):
    """The median of each figure, with the first run's output."""
    seconds, peak_bytes, outputs, elapsed = zip(*usages)
    return Usage(median(seconds), int(median(peak_bytes)), outputs[0], median(elapsed))


def show(what, figure, remark=""):
    print(f"  {what:<50}{figure:<16}{remark}".rstrip(), flush=True)


def judge(what, figure, target, is_met, parts=""):
    show(what, figure, f"target {target:<9}{'met' if is_met else 'MISSED':<8}{parts}")
    return is_met


def milliseconds(seconds):
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"


def judge_load(what, loads, peers, target, peer_scale=1):
    """The median of each. Loading uses a second thread, so the ratio of CPU times is told too."""
    def compare(clock):
        return median(map(clock, loads)), median(map(clock, peers)) * peer_scale

    ours, theirs = compare(lambda usage: usage.elapsed)
    our_cpu, their_cpu = compare(lambda usage: usage.seconds)
    return judge(what, f"{theirs / ours:.1f}x faster", f">= {target}", theirs / ours >= target,
                 f"{ours:.3f} s against {theirs:.2f} s elapsed; {their_cpu / our_cpu:.1f}x in CPU time")
