"""The private memory that commands and the window take for 900 MB of JSON Lines.

Private memory is RssAnon, which is sampled every few milliseconds. The peak resident size also counts mapped
files, whose pages the kernel can take back. BENCH_MEMORY_MB sets another size.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from bench_live import count_shown, read_frames
from figures import judge
from spellings import FIRST_ORDER, ORDINARY, write_records

SIZE = int(os.environ.get("BENCH_MEMORY_MB", 900)) * 1_000_000
SAMPLED_RECORDS = 100_000
SAMPLE_INTERVAL = 0.002
# The window goes on to audit the pairing and to look for findings.
IDLE_SECONDS = 1
TIMEOUT = 600

MAX_PRIVATE_BYTES = 300_000_000
MAX_FIRST_ROWS_SECONDS = 1


class Peaks(threading.Thread):
    """Samples a process's memory until it ends."""

    def __init__(self, pid):
        super().__init__(daemon=True)
        self.status = Path(f"/proc/{pid}/status")
        self.private = self.resident = 0
        self.start()

    def read_sizes(self):
        try:
            return dict(re.findall(r"(RssAnon|VmHWM):\s*(\d+)", self.status.read_text()))
        except OSError:
            return {}

    def run(self):
        while sizes := self.read_sizes():
            self.private = max(self.private, int(sizes["RssAnon"]) * 1024)
            self.resident = int(sizes["VmHWM"]) * 1024
            time.sleep(SAMPLE_INTERVAL)

    def judge(self, what, remark=""):
        self.join()
        return judge(what, f"{self.private / 1e6:.0f} MB", f"< {MAX_PRIVATE_BYTES / 1e6:.0f} MB",
                     0 < self.private < MAX_PRIVATE_BYTES, f"{self.resident / 1e6:.0f} MB resident{remark}")


def write_ordinary(build, path, count):
    write_records(build, path, ORDINARY, count)


def write_calls(build, path, count):
    with path.open("w") as out:
        subprocess.run([build / "tests/bench/write-service", "contents", str(count)], stdout=out, check=True)


def fill(build, path, write):
    """Writes about SIZE bytes, and returns the number of records."""
    write(build, path, SAMPLED_RECORDS)
    count = SIZE * SAMPLED_RECORDS // path.stat().st_size
    write(build, path, count)
    return count


def judge_command(build, trace, arguments, is_right):
    """is_right() gets the lines of the output."""
    output, title = trace.with_name("output"), " ".join(arguments)
    command = [build / "src/cli/seqview-cli", *arguments, "--strict", "--format", "jsonl", trace]
    env = {**os.environ, "XDG_CACHE_HOME": str(trace.with_name("cache"))}
    start = time.monotonic()
    with output.open("w") as out, subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE, text=True,
                                                   env=env) as process:
        peaks = Peaks(process.pid)
        errors = process.stderr.read()
    seconds = time.monotonic() - start
    with output.open() as lines:
        if process.returncode != 0 or not is_right(map(json.loads, lines)):
            sys.exit(f"{title} failed, or its answer is wrong:\n{errors}")
    return peaks.judge(title, f", {seconds:.1f} s")


def read_cpu_ticks(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def is_idle(pid):
    before = read_cpu_ticks(pid)
    time.sleep(IDLE_SECONDS)
    return read_cpu_ticks(pid) - before < IDLE_SECONDS * os.sysconf("SC_CLK_TCK") / 10


def judge_window(build, trace, count):
    from gui_harness import Desktop, Viewer, wait_for

    folder = trace.with_suffix("")
    folder.mkdir(0o700)
    frames = folder / "frames"
    desktop = Desktop(folder)
    try:
        start = time.monotonic()
        viewer = Viewer(desktop, build, folder, trace, G_SLICE="", FRAME_LOG=str(frames),
                        LD_PRELOAD=str(build / "tests/bench/frame-log.so"),
                        XDG_CACHE_HOME=str(trace.with_name("cache")))
        try:
            peaks = Peaks(viewer.process.pid)
            wait_for(lambda: is_idle(viewer.process.pid) and count_shown(viewer) == count, "all the events",
                     TIMEOUT)
        finally:
            viewer.close()
    finally:
        desktop.close()
    first_rows = next(moment for moment, has_rows in read_frames(frames) if has_rows) - start
    return all([
        peaks.judge("The window"),
        judge("The window's first rows", f"{first_rows:.2f} s", f"< {MAX_FIRST_ROWS_SECONDS} s",
              first_rows < MAX_FIRST_ROWS_SECONDS),
    ])


def judge_trace(build, trace, title, write, has_calls):
    count = fill(build, trace, write)
    order = FIRST_ORDER + count // 100

    def has_lines_if_calls(lines):
        return any(lines) == has_calls

    def counts_all(groups):
        """A call and its return count once, and the last calls have no return."""
        return round(count / sum(group["count"] for group in groups), 1) == (2 if has_calls else 1)

    commands = [
        (["info"], lambda lines: next(lines)["events"] == count),
        (["events", "--where", f"contents.order = {order}"],
         lambda events: {event["contents"]["order"] for event in events} == {order}),
        (["stats", "--by", "label"], counts_all),
        (["stats", "--by", "contents.dish"], counts_all),
        (["trees"], has_lines_if_calls),
        (["findings"], has_lines_if_calls),
        (["conversations"], has_lines_if_calls),
    ]
    print(f"Peak private memory for {count:,} {title}, in {trace.stat().st_size / 1e6:.0f} MB")
    verdicts = [judge_command(build, trace, *command) for command in commands]
    verdicts.append(judge_window(build, trace, count))
    trace.unlink()
    return all(verdicts)


def run(build, folder):
    return all([
        judge_trace(build, folder / "ordinary.jsonl", "ordinary records", write_ordinary, has_calls=False),
        judge_trace(build, folder / "calls.jsonl", "tagged calls and returns", write_calls, has_calls=True),
    ])
