"""events --follow, on files that grow, shrink and rotate, and on pipes."""
import json
import os
import signal
import subprocess

import pytest

from cli.harness import PATIENCE, T0, encode, event, read_line


def follow(cli, *names, **options):
    return cli.start("events", "--follow", "--format", "jsonl", *names, **options)


def take(process, count):
    return [json.loads(read_line(process.stdout))["label"] for _ in range(count)]


def append(path, *lines):
    with open(path, "ab") as file:
        file.write(encode(*lines))


def stop(process, number=signal.SIGTERM):
    process.send_signal(number)
    out, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (0, b""), errors
    return errors.decode()


def test_a_growing_file_is_printed_once_in_arrival_order(cli):
    process = follow(cli, cli.write("log", event("1", ts=T0 + 9), b'{"from":"a","la'), cli.write("empty"))
    assert take(process, 1) == ["1"]
    append(cli.folder / "log", b'bel":"2"}\n', event("late", ts=T0))
    assert take(process, 2) == ["2", "late"]
    append(cli.folder / "empty", event("other"))
    assert take(process, 1) == ["other"]
    assert stop(process, signal.SIGINT) == ""


@pytest.mark.parametrize("count", [1, 2, 5], ids=["shorter", "as long", "longer"])
def test_a_rewritten_file_is_read_from_its_start(cli, count):
    process = follow(cli, cli.write("log", event("old0"), event("old1")))
    assert take(process, 2) == ["old0", "old1"]
    cli.write("log", *[event(f"new{n}") for n in range(count)])
    assert take(process, count) == [f"new{n}" for n in range(count)]
    assert stop(process) == "seqview-cli: log: it was replaced or emptied, and is read again from its start\n"


def test_a_rotated_file_is_read_until_its_writer_moves_on(cli):
    process = follow(cli, cli.write("log", event("1")))
    assert take(process, 1) == ["1"]
    (cli.folder / "log").rename(cli.folder / "log.1")
    cli.write("log")
    for label in "23":
        append(cli.folder / "log.1", event(label))
        assert take(process, 1) == [label]
    append(cli.folder / "log", event("4"))
    assert take(process, 1) == ["4"]
    assert "replaced" in stop(process)


def test_a_pipe_is_live_and_its_end_is_the_end(cli):
    process = follow(cli, "-", stdin=subprocess.PIPE)
    process.stdin.write(encode(event("1")))
    assert "ts" in json.loads(read_line(process.stdout))
    out, _ = process.communicate(encode(event("2")), timeout=PATIENCE)
    assert (process.returncode, json.loads(out)["label"]) == (0, "2")


def test_a_named_pipe_waits_for_its_writer(cli):
    os.mkfifo(cli.folder / "pipe")
    process = cli.start("events", "--format", "jsonl", "pipe")
    append(cli.folder / "pipe", event("1"))
    assert take(process, 1) == ["1"]
    assert process.wait(PATIENCE) == 0


def test_following_a_missing_file_fails(cli):
    assert "missing: No such file" in cli.run("events", "--follow", "missing", status=1).stderr
