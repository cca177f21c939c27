"""The default socket, in a folder of the test's own, against the account nobody; and captures' modes."""
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from cli.harness import CHECKS, PATIENCE, ROOT, event, labels

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@contextmanager
def acting_as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture
def default_path(cli):
    """Where the default socket lies. As in /tmp, anyone may make its folder first."""
    recorder = cli.record(output="first.jsonl")
    recorder.stop()
    path = cli.folder / recorder.addresses[0].removeprefix("unix:")
    assert path.parent.parent == cli.folder
    for leftover in path.parent.iterdir():
        leftover.unlink()
    path.parent.rmdir()
    cli.folder.chmod(0o1777)
    return path


@pytest.fixture
def impostor(default_path):
    with acting_as_nobody(), socket.socket(socket.AF_UNIX) as listener:
        default_path.parent.mkdir(0o777)
        listener.bind(str(default_path))
        listener.listen()
        kept = listener.dup()
    with kept:
        yield kept


def gather(listener):
    """All that anyone has sent to it."""
    listener.setblocking(False)
    received = b""
    while True:
        try:
            connection = listener.accept()[0]
        except BlockingIOError:
            return received
        with connection:
            received += connection.recv(65536)


@as_root
def test_another_user_cannot_connect_or_take_its_place(cli, default_path):
    recorder = cli.record(preexec_fn=lambda: os.umask(0))
    with acting_as_nobody(), socket.socket(socket.AF_UNIX) as client:
        with pytest.raises(PermissionError):
            client.connect(str(default_path))
        with pytest.raises(PermissionError):
            default_path.unlink()
    assert recorder.stop() == []


@as_root
def test_a_receiver_does_not_listen_in_another_users_folder(cli, impostor, default_path):
    assert str(default_path.parent) in cli.run("record", "-o", "out.jsonl", status=1).stderr
    assert default_path.stat().st_uid == NOBODY


@as_root
@pytest.mark.parametrize("command", [["report", "50", "a", "b", "secret"], ["control", "list"]],
                         ids=["report", "control"])
def test_commands_tell_an_impostor_nothing(cli, impostor, command):
    assert "another user" in cli.run(*command, status=1).stderr
    assert gather(impostor) == b""


@as_root
@pytest.mark.parametrize("language", ["c", "python"])
@pytest.mark.parametrize("is_impostor", [True, False], ids=["impostor", "own"])
def test_clients_report_to_their_own_user_alone(request, build, cli, default_path, language, is_impostor):
    if is_impostor:
        listener = request.getfixturevalue("impostor")
    else:
        recorder = cli.record()
    command = {"c": [build / "tests" / "client" / "scenarios"],
               "python": [sys.executable, "-c",
                          "import seqview; seqview.report_event(50, 'a', 'b', 'secret')"]}
    subprocess.run(command[language], input=b"event 50 0 secret\n", timeout=PATIENCE, check=True,
                   env={**os.environ, **CHECKS, "PYTHONPATH": str(ROOT / "src" / "client" / "python")})
    if is_impostor:
        assert gather(listener) == b""
    else:
        assert labels(recorder.stop()) == ["secret"]


@pytest.mark.parametrize("name", ["out.seqv", "out.jsonl"])
def test_captures_are_private_whatever_the_umask(cli, name):
    no_umask = {"preexec_fn": lambda: os.umask(0)}
    for options in [(), ("--keep", "1M")]:
        recorder = cli.record("--force", *options, output=name, **no_umask)
        recorder.connect().send(*[event(contents="x" * 1000)] * 3000).finish()
        assert {path.stat().st_mode & 0o777 for path in cli.folder.iterdir() if path.is_file()} == {0o600}
        recorder.process.terminate()
        recorder.wait()
    cli.run("export", "-o", f"copy-{name}", name, **no_umask)
    assert {(cli.folder / file).stat().st_mode & 0o777 for file in (name, f"copy-{name}")} == {0o600}
