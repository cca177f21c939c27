"""Opening, merging, saving, exporting and printing."""
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from cli.harness import write_large_trace
from gui_harness import wait_for
from gui_records import lines, read, record, write


def test_open_and_merge(open_viewer, run_dir):
    first, second = write(run_dir / "a.jsonl", [record(1), record(3)]), write(
        run_dir / "b.jsonl", [record(2)]
    )
    viewer = open_viewer()
    viewer.press("ctrl+o")
    viewer.choose_file(first)
    viewer.expect("2 events", "a.jsonl")
    viewer.press("ctrl+shift+o")
    viewer.choose_file(second)
    viewer.expect("3 events")
    viewer.click_row(1)
    assert viewer.selected()["label"] == "m2"

    viewer.press("ctrl+o")
    viewer.choose_file(write(run_dir / "notes.txt", ["not a trace"]))
    viewer.expect("3 events", "No Events")
    viewer.expect_part("notes.txt: nothing in it can be read as an event")


def test_a_dropped_file_is_merged(open_viewer, desktop, run_dir):
    viewer = open_viewer(write(run_dir / "a.jsonl", [record(1)]))
    viewer.expect("1 event")
    target = viewer.row_point(8)
    source = subprocess.Popen(
        [
            "/usr/bin/python3",
            Path(__file__).with_name("drag_source.py"),
            write(run_dir / "b.jsonl", [record(2)]),
        ],
        env={**desktop.env, "GTK_A11Y": "none"},
    )
    try:
        wait_for(lambda: viewer.active_pid() == source.pid, "the window to drag from")
        viewer.xdotool("getactivewindow", "windowmove", "--sync", 0, 0)
        viewer.drag((80, 100), target)
        viewer.expect("2 events")
    finally:
        source.terminate()
        source.wait()


def test_save_keeps_everything_and_export_what_is_shown(open_viewer, build, run_dir):
    source = write(
        run_dir / "in.jsonl", [record(2, detail=90, extra=[1]), record(1, detail=10), record(3, detail=10)]
    )
    viewer = open_viewer("--detail", 50, source)
    viewer.expect("2 of 3 events shown · 1 above detail 50")
    viewer.press("ctrl+s")
    viewer.choose_file(run_dir / "saved.jsonl")
    wait_for((run_dir / "saved.jsonl").exists, "the file")
    assert read(run_dir / "saved.jsonl") == [{**event, "kind": "message"} for event in read(source)]

    viewer.export(run_dir / "window.svg")
    subprocess.run(
        [build / "src/cli/seqview-cli", "export", "--detail", "50", "-o", run_dir / "cli.svg", source],
        check=True,
    )
    assert (run_dir / "window.svg").read_text() == (run_dir / "cli.svg").read_text()


@pytest.fixture
def half_loaded(open_viewer):
    """A window that has loaded 2 of 4 events, and a function that lets it have the rest."""
    start, rest = lines([record(1), record(2), *[" " * 1023] * 1024]), lines([record(3), record(4)])
    with socket.create_server(("127.0.0.1", 0)) as server:
        viewer = open_viewer(f"http://127.0.0.1:{server.getsockname()[1]}/api/traces/1",
                             SEQVIEW_HTTP_TIMEOUT="600")
        with server.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(start + rest) + start)
            viewer.expect("2 events", "Loading")
            yield viewer, lambda: connection.sendall(rest)


@pytest.mark.parametrize("activity", ["Saving", "Exporting"])
def test_writing_during_a_load_waits_for_every_event(half_loaded, run_dir, activity):
    viewer, finish_loading = half_loaded
    if activity == "Saving":
        viewer.press("ctrl+s")
        viewer.choose_file(run_dir / "out.jsonl")
    else:
        viewer.start_export(run_dir / "out.jsonl")
    viewer.expect(f"Loading, Then {activity}")
    finish_loading()
    wait_for((run_dir / "out.jsonl").exists, "the file")
    assert [event["label"] for event in read(run_dir / "out.jsonl")] == ["m1", "m2", "m3", "m4"]


def test_waiting_can_be_cancelled_and_a_part_is_called_a_part(half_loaded, run_dir):
    viewer, _ = half_loaded
    viewer.press("ctrl+p")
    viewer.expect("Loading, Then Laying Out Pages")
    viewer.click("Cancel", "button")
    viewer.expect("Cancelled", "Loading")
    viewer.click("Cancel", "button")
    viewer.expect_gone("Loading")
    viewer.press("ctrl+s")
    viewer.choose_file(run_dir / "part.jsonl")
    viewer.expect_part("loading was cancelled, so this holds only the events that were read")


def test_a_failed_save_says_why(open_viewer, run_dir):
    viewer = open_viewer(write(run_dir / "in.jsonl", [record(1)]))
    viewer.expect("1 event")
    viewer.press("ctrl+s")
    viewer.choose_file("/proc/out.jsonl")
    viewer.expect("Saving Failed")
    viewer.expect_part("cannot write /proc/out.jsonl")


def test_a_long_export_shows_progress_and_can_be_cancelled(open_viewer, run_dir):
    viewer = open_viewer(write(run_dir / "in.jsonl", (record(number) for number in range(200_000))))
    viewer.expect("200,000 events")
    viewer.start_export(run_dir / "out.pdf")
    viewer.expect("Exporting")
    viewer.press("End")
    viewer.expect("m199999")
    viewer.click("Cancel", "button")
    viewer.expect_gone("Exporting")
    assert sorted(path.name for path in run_dir.glob("*.pdf")) + list(run_dir.glob(".seqview-*")) == []


def test_print_to_a_file(open_viewer, run_dir):
    source = write(run_dir / "in.jsonl", [record(number) for number in range(60)])
    viewer = open_viewer(source, HOME=str(run_dir))
    viewer.expect("60 events")
    viewer.open_window("ctrl+p")
    viewer.click("Print to File")
    viewer.expect_part("output.pdf")
    viewer.press("alt+p")
    output = run_dir / "output.pdf"
    wait_for(lambda: output.exists() and b"%%EOF" in output.read_bytes(), "the printout")
    pages = subprocess.run(
        ["pdftotext", output, "-"], check=True, capture_output=True, text=True
    ).stdout.split("\f")[:-1]
    assert len(pages) > 1 and all("fred" in page for page in pages)
    assert {f"m{number}" for number in range(60)} <= set(" ".join(pages).split())


def test_the_dump_of_a_real_segfault_opens(open_viewer, build, run_dir):
    crash = subprocess.run(
        [build / "tests/client/scenarios"],
        input=b"crash\n",
        env={"SEQVIEW_ADDRESS": f"flight:{run_dir}/dump", "ASAN_OPTIONS": "handle_segv=0"},
    )
    assert crash.returncode == -signal.SIGSEGV
    viewer = open_viewer(run_dir / "dump")
    viewer.expect("2 events")
    viewer.press("End")
    viewer.expect("SIGSEGV")
    viewer.press("Up")
    viewer.expect("last words")


def test_a_cache_folder_that_takes_nothing_is_reported(open_viewer, run_dir):
    count = write_large_trace(run_dir / "large.jsonl.gz")
    viewer = open_viewer(run_dir / "large.jsonl.gz", XDG_CACHE_HOME=str(run_dir / "large.jsonl.gz"))
    viewer.expect_part("large.jsonl.gz/seqview: Not a directory. No event is lost")
    viewer.answer("The Trace Stays in Memory", "Return")
    viewer.expect_part(f"{count} events")
