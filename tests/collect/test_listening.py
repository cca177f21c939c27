"""Addresses, the default folder, stale and live sockets, and tokens."""
import os
import socket
import stat

import pytest

from cli.harness import event, labels


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_default_socket_is_private_and_is_removed(cli):
    recorder = cli.record()
    folder = cli.folder / "seqview"
    assert recorder.addresses == [f"unix:{folder}/socket"]
    assert (mode(folder), mode(folder / "socket"), mode(cli.folder / "out.jsonl")) == (0o700, 0o600, 0o600)
    assert recorder.connect().send(event("hi")).finish() == []
    assert labels(recorder.stop()) == ["hi"]
    assert list(folder.iterdir()) == []


def test_an_open_default_folder_is_made_private(cli):
    (cli.folder / "seqview").mkdir()
    (cli.folder / "seqview").chmod(0o777)
    cli.record().stop()
    assert mode(cli.folder / "seqview") == 0o700


def test_a_link_is_refused_as_the_default_folder(cli):
    (cli.folder / "elsewhere").mkdir()
    (cli.folder / "seqview").symlink_to("elsewhere")
    assert "not a folder of this user's" in cli.run("record", "-o", "out.jsonl", status=1).stderr


def test_the_default_address_falls_back_in_order(cli):
    temporary = cli.record(output="1", env={"XDG_RUNTIME_DIR": "", "TMPDIR": str(cli.folder)})
    assert temporary.addresses == [f"unix:{cli.folder}/seqview-{os.getuid()}/socket"]
    assert mode(cli.folder / f"seqview-{os.getuid()}") == 0o700
    chosen = f"unix:{cli.folder}/chosen"
    assert cli.record(output="2", env={"SEQVIEW_ADDRESS": chosen}).addresses == [chosen]


def test_a_stale_socket_is_replaced(cli):
    killed = cli.record(output="first.jsonl")
    killed.process.kill()
    killed.process.wait()
    assert (cli.folder / "seqview" / "socket").is_socket()
    recorder = cli.record()
    recorder.connect().send(event("hi")).finish()
    assert labels(recorder.stop()) == ["hi"]


@pytest.mark.parametrize("kind", ["unix", "tcp"])
def test_a_live_socket_is_never_stolen(cli, kind):
    recorder = cli.record("--listen", f"unix:{cli.folder}/s" if kind == "unix" else "tcp:127.0.0.1:0")
    assert "in use" in cli.run("record", "--listen", recorder.addresses[0], "-o", "2", status=1).stderr
    assert "2" not in cli.list_files()
    recorder.connect().send(event("hi")).finish()
    assert labels(recorder.stop()) == ["hi"]
    assert recorder.errors == "seqview-cli: wrote 1 event to out.jsonl\n"


def test_a_file_is_not_taken_for_a_stale_socket(cli):
    cli.write("notes", b"precious")
    assert "not a socket" in cli.run("record", "--listen", "unix:notes", "-o", "out", status=1).stderr
    assert cli.read("notes") == "precious"


@pytest.mark.parametrize("address", ["path", "unix:", "tcp:127.0.0.1", "tcp::1", "tcp:127.0.0.1:65536",
                                     "unix:" + "x" * 108])
def test_a_bad_address_is_wrong_usage(cli, address):
    assert address in cli.run("record", "--listen", address, "-o", "out", status=2).stderr
    assert cli.list_files() == []


def test_any_host_but_loopback_needs_a_token(cli):
    # An address reserved for documentation, which no interface has.
    assert "--token-file" in cli.run("record", "--listen", "tcp:192.0.2.1:0", "-o", "out", status=2).stderr


def test_unix_and_tcp_feed_one_recording(cli):
    recorder = cli.record("--listen", f"unix:{cli.folder}/s", "--listen", "tcp:127.0.0.1:0")
    assert not recorder.addresses[1].endswith(":0")
    for index in (0, 1):
        recorder.connect(index).send(event(f"via {index}")).finish()
    assert labels(recorder.stop()) == ["via 0", "via 1"]


def test_tcp_clients_must_greet_with_the_token(cli):
    cli.write("token", b"\xef\xbb\xbfsesame\r\n")
    recorder = cli.record("--listen", "tcp:127.0.0.1:0", "--listen", f"unix:{cli.folder}/s",
                          "--token-file", "token")
    assert recorder.connect().send(event("no greeting")).answers.read() == b""
    assert "missing" in recorder.connect().greet().answer()["sv_refused"]["reason"]
    assert "wrong" in recorder.connect().greet(token="sesam").answer()["sv_refused"]["reason"]
    recorder.connect().greet(token="sesame").send_numbered(1).say_goodbye(1)
    recorder.connect(1).send(event("unix")).finish()
    assert labels(recorder.stop()) == ["n1", "unix"]
    assert recorder.errors.count("connection refused") == 3
    assert "sesam" not in recorder.errors + cli.read("out.jsonl")


def test_a_silent_client_cannot_hold_a_place_without_the_token(cli):
    recorder = cli.record("--listen", "tcp:127.0.0.1:0", "--token-file", cli.write("token", b"sesame"))
    admitted = recorder.connect().greet(token="sesame")
    assert recorder.connect().answers.read() == b""
    admitted.send_numbered(1).say_goodbye(1)
    assert labels(recorder.stop()) == ["n1"]
    assert "no greeting with the token came in time" in recorder.errors


@pytest.mark.parametrize("text", [b"", b" \n", b"one\ntwo\n"])
def test_a_token_file_holds_one_line(cli, text):
    arguments = ["--listen", "tcp:127.0.0.1:0", "--token-file", cli.write("token", text)]
    assert "token: a token file holds" in cli.run("record", *arguments, "-o", "out", status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
def test_another_user_is_refused(cli):
    recorder = cli.record("--listen", f"unix:{cli.folder}/s")
    cli.folder.chmod(0o711)
    (cli.folder / "s").chmod(0o777)
    with socket.socket(socket.AF_UNIX) as client:
        os.seteuid(65534)
        try:
            client.connect(f"{cli.folder}/s")
        finally:
            os.seteuid(0)
        assert client.recv(1) == b""
    assert recorder.stop() == []
    assert "another user (uid 65534)" in recorder.errors
