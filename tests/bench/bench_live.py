"""Receiving from a socket, beside et_collector, and the window's frames meanwhile."""

import os
import re
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

from figures import judge, measure, milliseconds, show

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "gui"))

RECEIVED = 2_000_000
REPORTED = 1_000_000
CAPTURED = 10_000_000
RUNS = 3
WAYS = ("pid", "handle")
WHEEL_CLICKS = 800
PASSERS_BY = 50_000

MIN_SPEEDUP = 6
MAX_GAP_RATIO = 4


def send(build, address, count):
    """From the real C client, flat out."""
    env = {"SEQVIEW_ADDRESS": address, "SEQVIEW_ON_FULL": "block"}
    subprocess.run([build / "tests/bench/generate", "client", str(count), "-"], env=env, check=True,
                   stdout=subprocess.DEVNULL)


def time_receiving(build, folder):
    address = f"unix:{folder}/socket"
    command = [build / "tests/bench/measure", build / "tests/bench/receive", address]
    with subprocess.Popen(command, env={"HOME": str(folder)}, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as receiver:
        assert receiver.stderr.readline().startswith("listening on ")
        send(build, address, RECEIVED)
        counts, usage = receiver.communicate()
    assert counts.split() == [str(RECEIVED), "0"], counts + usage
    return float(usage.splitlines()[-1].split()[0])


def time_et(build, folder, way):
    def erl(expression):
        return measure(build, "erl", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none", "-noshell",
                       "-pa", folder, "-eval", f"{expression}, halt().")

    usage = erl(f"et_report:run({REPORTED}, {way})")
    assert int(usage.output) == REPORTED
    return usage.seconds - erl("ok").seconds


def judge_receiving(build, folder):
    subprocess.run(["erlc", "-o", folder, Path(__file__).parent / "et_report.erl"], check=True)
    runs = [(time_receiving(build, folder), *(time_et(build, folder, way) for way in WAYS))
            for _ in range(RUNS)]
    seconds, *peer_seconds = map(statistics.median, zip(*runs))
    ours = RECEIVED / seconds
    return all([
        judge(f"Socket to store, against et_collector by {way}", f"{ours / theirs:.1f}x", f">= {MIN_SPEEDUP}",
              ours / theirs >= MIN_SPEEDUP, f"{ours:,.0f} against {theirs:,.0f} a CPU second")
        for way, theirs in zip(WAYS, (REPORTED / each for each in peer_seconds))
    ])


def report_once(path, number):
    """As a process does that reports one event and ends."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(b'{"sv_hello":{"name":"job","pid":%d,"instance":"%016x","first_seq":1}}\n'
                           b'{"from":"a","to":"b","label":"done","sv_seq":1}\n'
                           b'{"sv_goodbye":{"last_seq":1}}\n' % (number + 1, number))
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(4096):
            pass


def show_memory_for_sources(build, folder):
    path, sizes = f"{folder}/socket", []
    command = [build / "src/cli/seqview-cli", "record", "--listen", f"unix:{path}", "--keep", "1M", "-o",
               folder / "kept.seqv"]
    with subprocess.Popen(command, text=True, stderr=subprocess.PIPE) as recorder:
        assert recorder.stderr.readline().startswith("listening on ")
        for first in (0, PASSERS_BY):
            for number in range(first, first + PASSERS_BY):
                report_once(path, number)
            status = Path(f"/proc/{recorder.pid}/status").read_text()
            sizes.append(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) * 1024)
        recorder.terminate()
        recorder.communicate()
    show(f"Memory after {2 * PASSERS_BY:,} processes, with --keep 1M", f"{sizes[1] / 1e6:.0f} MB",
         f"and {sizes[0] / 1e6:.0f} MB after half of them")


def read_frames(log):
    """Pairs of a frame's time and whether it has rows, from frame-log.c."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [(float(moment), has_rows == "1") for moment, has_rows in map(str.split, lines)]


def find_longest_gap(log, work):
    """From the first frame of the work to its end."""
    start = time.monotonic()
    work()
    end = time.monotonic()
    frames = [moment for moment, _ in read_frames(log) if start <= moment <= end] + [end]
    assert len(frames) > 20, "the window hardly drew"
    return max(later - earlier for earlier, later in zip(frames, frames[1:]))


def count_shown(viewer):
    """The client's waits are among them."""
    counts = [re.match(r"([\d,]+) events", text) for text in viewer.texts()]
    return max((int(count[1].replace(",", "")) for count in counts if count), default=0)


def measure_gaps(build, folder):
    from gui_harness import Desktop, Viewer, wait_for

    log = folder / "frames"
    desktop = Desktop(folder)
    try:
        viewer = Viewer(desktop, build, folder, G_SLICE="", FRAME_LOG=str(log),
                        LD_PRELOAD=str(build / "tests/bench/frame-log.so")).wait_until_shown()
        capturing = find_longest_gap(log, lambda: send(build, f"unix:{viewer.socket}", CAPTURED))
        wait_for(lambda: count_shown(viewer) >= CAPTURED, "all the events")
        viewer.xdotool("mousemove", *map(int, viewer.row_point(5)))
        wheel_up = ["click", "--repeat", WHEEL_CLICKS, "--delay", 5, 4]
        scrolling = find_longest_gap(log, lambda: viewer.xdotool(*wheel_up))
        viewer.close()
    finally:
        desktop.close()
    return capturing, scrolling


def judge_frames(build, folder):
    gaps = []
    for number in range(RUNS):
        os.mkdir(folder / str(number), 0o700)
        gaps.append(measure_gaps(build, folder / str(number)))
    capturing, scrolling = map(statistics.median, zip(*gaps))
    return judge("Longest frame gap, capturing against scrolling", f"{capturing / scrolling:.1f}x",
                 f"<= {MAX_GAP_RATIO}", capturing / scrolling <= MAX_GAP_RATIO,
                 f"{milliseconds(capturing)} against {milliseconds(scrolling)}, wall time")


def run(build, folder):
    print("Live capture")
    show_memory_for_sources(build, folder)
    return all([judge_receiving(build, folder), judge_frames(build, folder)])
