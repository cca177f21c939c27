"""What every benchmark shares: measuring a command, and printing a figure beside its target."""

import subprocess
import sys
from collections import namedtuple

Usage = namedtuple("Usage", "seconds peak_bytes output")


def measure(build, *command, stdout=subprocess.PIPE):
    """The CPU time, peak memory and output of a command, which must succeed."""
    done = subprocess.run([build / "tests/bench/measure", *command], stdout=stdout, stderr=subprocess.PIPE,
                          text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    seconds, peak_bytes = done.stderr.splitlines()[-1].split()
    return Usage(float(seconds), int(peak_bytes), done.stdout)


def show(what, figure, remark=""):
    print(f"  {what:<50}{figure:<16}{remark}".rstrip(), flush=True)


def judge(what, figure, target, is_met, parts=""):
    show(what, figure, f"target {target:<9}{'met' if is_met else 'MISSED':<8}{parts}")
    return is_met


def milliseconds(seconds):
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
