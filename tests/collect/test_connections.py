"""Many clients, and clients that misbehave."""
import random
import resource
import signal
import socket
import time

import pytest

from cli.harness import T0, count_diagnostics, encode, event, labels, wait_until

MIB = 1024 * 1024


def sized(label, size):
    """A line of exactly this size, without its newline."""
    return encode(event(label, contents="x" * (size + 1 - len(encode(event(label, contents=""))))))


def nested(label, levels):
    return b'{"from":"a","label":"%s","contents":%s%s}\n' % (label, b"[" * (levels - 1), b"]" * (levels - 1))


def test_interleaved_pieces_of_many_clients_stay_apart(cli):
    recorder = cli.record()
    clients = [recorder.connect() for _ in range(20)]
    streams = [encode(*[event(f"é{n}", f"c{c:02}") for n in range(50)]) for c in range(20)]
    for start in range(0, len(streams[0]), 37):
        for client, stream in zip(clients, streams):
            client.send(stream[start:start + 37])
    records = recorder.stop()
    for c in range(20):
        assert labels(r for r in records if r["from"] == f"c{c:02}") == [f"é{n}" for n in range(50)]


def test_late_events_land_by_time_and_equal_times_by_arrival(cli):
    recorder = cli.record()
    recorder.connect().send(event("c", ts=T0 + 5), event("d", ts=T0 + 5), event("f", ts=T0 + 9)).finish()
    recorder.connect().send(event("e", ts=T0 + 5), event("a", ts=T0)).finish()
    recorder.stop()
    assert [(e["label"], e["index"]) for e in cli.events("out.jsonl")] == list(zip("acdef", [5, 1, 2, 4, 3]))
    assert labels(cli.events("--order", "arrival", "out.jsonl")) == list("cdfea")


def test_a_live_record_without_a_time_gets_its_arrival(cli):
    recorder = cli.record()
    before = time.time_ns() - 1000
    recorder.connect().send(event()).finish()
    after = time.time_ns()
    recorder.stop()
    assert before <= cli.events("out.jsonl")[0]["ts"] <= after


def test_each_connection_has_its_own_time_unit(cli):
    recorder = cli.record()
    recorder.connect().send(event(ts=1790000001)).finish()
    recorder.connect().send(event(ts="1790000002000.5")).finish()
    recorder.connect().greet(unit="us", clock="monotonic").send(event(ts=7)).say_goodbye(0)
    recorder.stop()
    assert "as seconds" in recorder.errors and "as milliseconds" in recorder.errors
    assert [e["ts"] for e in cli.events("out.jsonl")] == [7000, T0 + 10**9, T0 + 2 * 10**9 + 500_000]


def test_a_bad_line_spares_its_neighbours_and_its_connection(cli):
    recorder = cli.record("--strict")
    recorder.connect().send(event("1"), b'{"from":"a",\n', event("2"), {"to": "b"}, b"\x1b[2Jlog\n", b"\r\n",
                            b'{"from":"a"}{"from":"a"}\n', b'{"from":"a","label":"3\xff"}\r\n',
                            b'{"from":"a","label":"no newline"}').finish()
    assert labels(recorder.stop(status=1)) == ["1", "2", "3\ufffd", "no newline"]
    for expected in [":2: record skipped: it is cut short", ':4: record skipped: "from" is missing',
                     ":5: skipped text", ":7: record skipped: a socket takes one", ":8: bytes that are not"]:
        assert expected in recorder.errors
    assert "\x1b" not in recorder.errors


def test_dying_stalling_and_garbage_clients_harm_no_one(cli):
    recorder = cli.record()
    good = recorder.connect().send(event("before"))
    recorder.connect().send(b'{"from":"a","label":"never ends')
    recorder.connect().send(b'{"from":"a","lab').close()
    recorder.connect().send(b"\x1f\x8b" + random.Random(1).randbytes(MIB) + b"\n", event("sane")).finish()
    good.send(event("after")).finish()
    assert labels(recorder.stop()) == ["before", "sane", "after"]


def test_a_line_without_end_is_refused_before_it_ends(cli):
    recorder = cli.record()
    endless = recorder.connect().send(b'{"from":"a","label":"', b"x" * (20 * MIB))
    recorder.connect().send(event("other")).finish()
    assert ":1: record skipped: it is larger than 16 MiB" in recorder.process.stderr.readline().decode()
    endless.send(b'"}\n', event("next")).finish()
    assert labels(recorder.stop()) == ["other", "next"]


def test_limits_refuse_one_record_alone(cli):
    recorder = cli.record()
    recorder.connect().send(sized("too large", 16 * MIB + 1), sized("large", 16 * MIB),
                            nested(b"too deep", 513), nested(b"deep", 512),
                            event("too long", "n" * 4097), event("long", "n" * 4096)).finish()
    assert labels(recorder.stop()) == ["large", "deep", "long"]
    assert recorder.errors.count("record skipped") == 3


@pytest.mark.parametrize("key, filler", [("contents", b"x"), ("label", b"\x7f\xff" + b"x" * 30)],
                         ids=["plain", "escaped"])
def test_a_recording_of_the_largest_record_opens_again(cli, key, filler):
    head = b'{"from":"a","%s":"' % key.encode()
    recorder = cli.record()
    recorder.connect().send((head + filler * (16 * MIB // len(filler)))[:16 * MIB - 2] + b'"}\n',
                            event("next")).finish()
    recorder.stop()
    cli.run("export", "--strict", "-o", "again.jsonl", "out.jsonl")
    assert cli.info("--strict", "again.jsonl")["events"] == 2


def test_looking_like_a_recording_does_not_lift_the_limit(cli):
    line = b'{"kind":"message","detail":50,"from":"a","label":"%s"}\n' % (b"x" * 16 * MIB)
    assert count_diagnostics(cli.info(cli.write("in", line, event()))) == {"over_limit": 1}


def test_a_source_with_too_long_a_name_is_refused(cli):
    recorder = cli.record()
    assert "4 KiB" in recorder.connect().greet(name="n" * 4097).answer()["sv_refused"]["reason"]
    recorder.connect().send(event("no", sv_source={"name": "n" * 4097})).finish()
    recorder.connect().greet(name="n" * 4096).send_numbered(1, 3).say_goodbye(3)
    recorder.stop()
    assert labels(cli.events("--order", "arrival", "out.jsonl")) == ["n1", 1, "n3"]


def test_the_1025th_connection_alone_is_refused(cli):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 2048:
        pytest.skip("too few file descriptors are allowed")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    recorder = cli.record(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard)))
    clients = [recorder.connect() for _ in range(1024)]
    assert recorder.connect().answers.read() == b""
    clients.pop().send(event("leaves")).finish()
    clients.append(recorder.connect())
    for n, client in enumerate(clients):
        client.send(event(str(n))).close()
    assert sorted(labels(recorder.stop())) == sorted(["leaves", *map(str, range(1024))])
    assert recorder.errors.count("already 1,024 connections") == 1


def test_stopping_keeps_what_waiting_clients_have_sent(cli):
    recorder = cli.record()
    recorder.process.send_signal(signal.SIGSTOP)
    for n in range(50):
        recorder.connect().send(event(str(n))).close()
    recorder.process.terminate()
    assert sorted(labels(recorder.stop(signal.SIGCONT))) == sorted(map(str, range(50)))


def test_a_slow_output_loses_nothing_of_a_client_that_has_left(cli):
    recorder = cli.record(output="-")
    client = recorder.connect()
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MIB)
    recorder.process.send_signal(signal.SIGSTOP)
    client.send(*[event(contents="x" * 3000)] * 100).close()
    recorder.process.terminate()
    recorder.process.send_signal(signal.SIGCONT)
    out = b""
    while (cli.folder / "seqview" / "socket").exists():
        out += recorder.process.stdout.read(512)
        time.sleep(0.001)
    time.sleep(1.1)  # Longer than the receiver waits for clients that are still there.
    out += recorder.process.stdout.read()
    recorder.wait()
    assert (out.count(b'"message"'), out.count(b'"loss"')) == (100, 0)


def test_a_client_that_never_pauses_cannot_hold_up_the_stop(cli):
    recorder = cli.record()
    client = recorder.connect().greet().send(event())
    wait_until(lambda: cli.read("out.jsonl"))
    recorder.process.terminate()
    with pytest.raises(ConnectionError):
        for _ in range(30_000):
            client.send(event())
            time.sleep(0.001)
    recorder.wait()
    assert "still sending when the receiver stopped" in cli.read("out.jsonl").splitlines()[-1]
