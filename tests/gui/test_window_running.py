"""Running a program from the window, and the other ways in that the empty window offers."""
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from cli.harness import ROOT, Client, labels
from gui_harness import Viewer, wait_for
from gui_records import record, send, write

CLOSING = "Save Before Closing?"
# Each run has one step more than the one before. It leaves at once, so its events wait in the socket.
GROWING = """
import json, os, socket, sys
with open("count", "a") as count:
    number = count.tell() + count.write("x")
print(f"\\033[1mrun\\033[0m {number}\\t<b>&", flush=True)
os.write(2, b"10%\\r99% \\xff\\n")
with socket.socket(socket.AF_UNIX) as link:
    link.connect(os.environ["SEQVIEW_ADDRESS"][5:])
    for label in ["knock"] * 2000 + ["enter", "sit"][:number]:
        link.sendall(json.dumps({"from": "fred", "to": "bob", "label": label}).encode() + b"\\n")
os._exit(3)
"""
# The first hides in every way but its session, and the second in every way but its environment.
FAMILY = """
(env -i sleep 300 & echo $! >> pids)
(setsid sleep 300 & echo $! >> pids)
setsid env -i sleep 300 & echo $! >> pids
(trap '' TERM; exec sleep 300) & echo $! >> pids
trap '"$1" report 50 fred bob farewell; exit 0' TERM
echo $$ >> pids
wait
"""


def output(viewer):
    return viewer.widget("Output").text


def shows_a_long_line(viewer):
    x, y, _, height = viewer.box("Output")
    strip = viewer.desktop.screenshot().crop((x + 300, y, x + 400, y + height))
    return strip.convert("L").getextrema()[0] < 128


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def read_pids(run_dir, count):
    path = run_dir / "pids"
    pids = wait_for(lambda: path.exists() and len(words := path.read_text().split()) == count and words, path)
    path.unlink()
    return pids


def test_a_command_runs_again_and_is_compared(open_viewer, run_dir):
    (run_dir / "growing.py").write_text(GROWING)
    viewer = open_viewer("--", sys.executable, "growing.py", find_leaks=True)
    viewer.expect("Exited with status 3", "2,001 events", "Not saved", "python3 growing.py")
    assert output(viewer) == "run 1\t<b>&\n99% \ufffd"
    assert not viewer.socket.exists() and "Compare with Run 1" not in viewer.texts()
    viewer.press("F5")
    viewer.expect("Exited with status 3", "2,002 events", "Compare with Run 1")
    assert output(viewer).startswith("run 2")
    viewer.open_window("F7")
    viewer.expect("run 1 → run 2", "1 difference")
    viewer.expect_part("sit")
    viewer.leave_dialog("ctrl+w")
    viewer.press("ctrl+w")
    viewer.answer(CLOSING, "alt+d")
    assert viewer.process.wait(30) == 0, viewer.log.read_text()


def test_stopping_ends_the_children_and_no_others(open_viewer, run_dir, build, cli):
    viewer = open_viewer("--", "sh", "-c", FAMILY, "sh", build / "src/cli/seqview-cli")
    pids = read_pids(run_dir, 5)
    with subprocess.Popen(["sleep", "300"], env=viewer.env) as stranger:
        try:
            viewer.expect("Running")
            viewer.click("Stop", "button")
            viewer.expect("Exited with status 0", "1 event")
            assert not any(map(is_alive, pids)) and stranger.poll() is None
        finally:
            stranger.kill()

    viewer.click("Run Again", "button")
    pids = read_pids(run_dir, 5)
    viewer.press("ctrl+w")
    viewer.answer(CLOSING, "Escape")
    assert not any(map(is_alive, pids))

    viewer.press("F5")
    pids = read_pids(run_dir, 5)
    viewer.close()
    assert not any(map(is_alive, pids))
    assert labels(cli.events(*run_dir.glob("state/seqview/*"))) == ["farewell"]


def test_the_dialog_refuses_what_cannot_run_and_output_is_bounded(open_viewer, run_dir):
    script = run_dir / "script"
    script.write_text("#!/no/such/shell\n")
    script.chmod(0o700)
    viewer = open_viewer()

    def ask_for(line):
        viewer.open_window("ctrl+shift+r")
        viewer.type(line)

    ask_for("no-such-program 1")
    viewer.press("Return")
    viewer.expect("Cannot run no-such-program: command not found")
    viewer.press("ctrl+a")
    viewer.type("./script")
    viewer.leave_dialog("Return")
    viewer.expect("cannot run ./script: its interpreter is missing", "Could not start")
    viewer.answer("The Program Did Not Start", "Return")

    ask_for("seq 300000; printf %080d 0; sleep 300 & kill -SEGV $$")
    viewer.leave_dialog("Return")
    viewer.expect("Ended by signal 11 (Segmentation fault) · 1 child still runs")
    viewer.press("shift+F5")
    viewer.expect("Ended by signal 11 (Segmentation fault)", "The Program Reported No Events")
    note, *lines, last = output(viewer).split("\n")
    assert last == "0" * 80
    first = int(lines[0])
    assert lines == [str(n) for n in range(first, 300001)] and 9000 < len(lines) < 19000
    assert note == f"[The first {sum(len(str(n)) + 1 for n in range(1, first)):,} bytes are left out]"
    wait_for(lambda: shows_a_long_line(viewer), "the last line to be in view")
    viewer.press("ctrl+j")
    viewer.expect_gone("Output")
    viewer.press("ctrl+7")
    wait_for(lambda: viewer.has_focus("Output"), "the output to get the focus")

    send(viewer, [record(1)])
    viewer.expect("1 event")
    viewer.press("F5")
    viewer.answer("Clear All Events and Run?", "Escape")
    viewer.expect("1 event")


def test_system_calls_and_packets_come_while_it_runs(open_viewer, run_dir, cli):
    with socket.socket(type=socket.SOCK_DGRAM) as target:
        target.bind(("127.0.0.1", 0))
        port = target.getsockname()[1]
        taps = ["--strace", "--pcap", f"udp port {port}", "--interface", "lo"]
        if not all(map(shutil.which, ["strace", "tcpdump"])) or os.geteuid() != 0:
            pytest.skip("needs strace, tcpdump and the right to capture")
        viewer = open_viewer(*taps, "--", "bash", "-c", f"echo hello > /dev/udp/127.0.0.1/{port}; sleep 300")
        viewer.expect("Running", "strace", "tcpdump")
        viewer.press("ctrl+w")
        viewer.answer(CLOSING, "Return")
    viewer.choose_file(run_dir / "run.seqv")
    assert viewer.process.wait(30) == 0
    events = cli.events("--strict", "run.seqv")
    assert "killed by SIGTERM" in labels(events)
    assert [event["sv_source"]["name"] for event in events].count("tcpdump") == 1


def test_spans_that_wait_for_a_parent_are_shown_when_it_ends(open_viewer):
    span = dict(traceId="1" * 32, spanId="2" * 16, parentSpanId="3" * 16, name="pay", kind=2,
                startTimeUnixNano="1000", endTimeUnixNano="2000")
    viewer = open_viewer("--listen", "otlp:127.0.0.1:0", "--", sys.executable, "-c", f"""
import json, os, urllib.request as web
body = json.dumps({ {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]} }).encode()
url = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"] + "/v1/traces"
web.urlopen(web.Request(url, body, {{"Content-Type": "application/json"}}))""")
    viewer.expect("Exited with status 0")
    viewer.press("F5")
    viewer.expect("Compare with Run 1", "Exited with status 0", "2 events")


@pytest.mark.parametrize("arguments, status, said", [
    (["--", "no-such-program"], 127, "cannot run no-such-program: command not found"),
    (["--", "a.jsonl"], 127, 'to open the file, leave out "--"'),
    (["--", "./a.jsonl"], 126, 'to open the file, leave out "--"'),
    (["a.jsonl", "--", "true"], 2, "a command does not go with files"),
    (["--strace"], 2, "--strace needs a command"),
    (["--pcap", "port 1"], 2, "--pcap needs a command"),
    (["--interface", "lo", "--", "true"], 2, "--interface needs --pcap"),
])
def test_a_wrong_command_is_told_in_the_terminal(build, run_dir, arguments, status, said):
    write(run_dir / "a.jsonl", [record(1)])
    result = subprocess.run([build / "src/app/seqview", *arguments], cwd=run_dir, capture_output=True,
                            text=True, timeout=30)
    assert (result.returncode, said in result.stderr) == (status, True), result.stderr


def test_the_empty_window_offers_recent_files_lines_and_an_example(open_viewer, run_dir):
    files = [write(run_dir / name, [record(1), record(2)]) for name in ("a <b>.jsonl", "gone.jsonl")]
    earlier = open_viewer(*files)
    earlier.expect("4 events")
    earlier.close()
    files[1].unlink()

    viewer = open_viewer()
    viewer.expect("a <b>.jsonl")
    assert "gone.jsonl" not in viewer.texts()
    viewer.click("Python", "button")
    line = viewer.expect_part("import seqview")
    viewer.click("Copy the Line", "button")
    assert viewer.desktop.run("xclip", "-o", "-selection", "clipboard").decode() == line
    subprocess.run([sys.executable, "-Bc", line], check=True,
                   env={**viewer.env, "PYTHONPATH": ROOT / "src/client/python"})
    viewer.expect("1 event")
    viewer.press("ctrl+k")
    viewer.answer("Clear All Events?", "alt+l")
    viewer.click("a <b>.jsonl")
    viewer.expect("2 events")
    viewer.press("ctrl+k")
    viewer.expect("See an Example")
    viewer.press("alt+e")
    viewer.expect("seqview-demo bakery", "Exited with status 0", "600 events")


def test_a_run_leaves_a_file_its_window(open_viewer, run_dir):
    viewer = open_viewer(write(run_dir / "a.jsonl", [record(1)]))
    viewer.expect("1 event")
    viewer.click("Run…", "button")
    wait_for(lambda: viewer.active_title() == "Run a Program", "the dialog")
    viewer.type("pwd")
    viewer.press("alt+f")
    viewer.type("/usr")
    viewer.press("Return")
    viewer.expect("a.jsonl", "1 event", "Exited with status 0")
    assert output(viewer) == "/usr"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_second_window_takes_over_the_address(open_viewer, desktop, build, run_dir, number):
    first = Viewer(desktop, build, run_dir)
    try:
        second = first.wait_until_shown() and open_viewer()
        second.expect("Not Listening")
    finally:
        first.process.send_signal(number)
        first.process.wait()
    second.expect("Waiting for Events", f"Listening on unix:{second.socket}")
    send(second, [record(1)])
    second.expect("1 event")


@pytest.mark.parametrize("size", [1, 200_000], ids=["small", "large"])
def test_recovery_joins_what_the_program_reports_to_the_new_window(desktop, build, run_dir, cli, size):
    def report(viewer, first, last):
        client = Client(f"unix:{viewer.socket}").greet(first_seq=first, instance="survivor")
        client.send(*[record(n, sv_seq=n, contents="x" * size) for n in range(first, last + 1)])
        client.wait_for_ack(last)
        client.say_goodbye(last)

    for first, last in ((1, 100), (101, 103)):
        viewer = Viewer(desktop, build, run_dir)
        try:
            viewer.expect("Listening")
            report(viewer, first, last)
            if first > 1:
                viewer.answer("Recover Unsaved Capture?", "Return")
                viewer.expect("Recovered capture", "103 events", "Listening · Not saved")
                assert viewer.texts().count("Diagram") == 1
                viewer.press("ctrl+s")
                viewer.choose_file(run_dir / "all.seqv")
                viewer.expect("Saved all.seqv")
        finally:
            viewer.process.send_signal(signal.SIGKILL if first == 1 else signal.SIGTERM)
            viewer.process.wait()
    assert labels(cli.events("all.seqv")) == [f"m{n}" for n in range(1, 104)]
    assert [path.name for path in run_dir.glob("state/seqview/*")] == ["views"]
