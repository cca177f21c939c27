"""The reader of a node's frames, given bytes that no node would send."""
import struct

import pytest

from cli.harness import T0, count_diagnostics, encode, event, labels, wait_until

HELLO = b'{"sv_hello":{"frames":"erlang","name":"shop","instance":"i1","first_seq":1}}\n'


def atom(name):
    return bytes([119, len(name)]) + name.encode()


def tuple_of(*elements):
    return bytes([104, len(elements)]) + b"".join(elements)


def frame(body):
    return struct.pack(">I", len(body)) + body


PID = b"X" + atom("n@h") + struct.pack(">III", 85, 0, 1)


def report(label, tag=b""):
    arguments = b"l\0\0\0\5a\x32" + PID + atom("bob") + atom(label) + b"jj"
    call = tuple_of(atom("m"), atom("report_event"), arguments)
    stamp = tuple_of(b"b" + struct.pack(">i", 1790), b"a\0", b"a\0")
    trace = tuple_of(atom("trace_ts"), PID, atom("call"), call, stamp)
    return frame(b"E\0" + bytes([len(tag)]) + tag + b"\x83" + trace)


def goodbye(last_seq):
    return encode({"sv_goodbye": {"last_seq": last_seq}})


def test_frames_may_be_cut_anywhere(cli):
    recorder = cli.record()
    client = recorder.connect()
    stream = (HELLO + frame(b"N\x83" + tuple_of(PID, atom("fred"))) + report("one", b"caf\xe9")
              + encode({"sv_state": {"detail": 7}}) + frame(b"L" + struct.pack(">QQ", 12, T0) + b'a "gap"')
              + report("two") + goodbye(3))
    for start in range(0, len(stream), 3):
        client.send(stream[start:start + 3])
        # The recorder has read those bytes by the time it answers another client.
        recorder.connect().send({"sv_hello": {"control": {"op": "list"}}}).finish()
    assert client.finish()[-1] == {"sv_ack": 3}
    one, loss, two = recorder.stop()
    assert (one["from"], one["tag"], one["ts"], two["sv_seq"]) == ("fred", "caf\ufffd", T0, 3)
    assert loss["contents"] == {"count": 12, "reason": 'a "gap"'}


@pytest.mark.parametrize("body", [b"E", b"E\5ab", b"E\0\0\x83h\2a", b"E\0\0\x83" + atom("stray"), b"L\0"])
def test_a_bad_record_keeps_its_number_and_is_a_loss(cli, body):
    recorder = cli.record()
    answers = recorder.connect().send(HELLO, report("one"), frame(body), report("two"), goodbye(3)).finish()
    assert answers[-1] == {"sv_ack": 3}
    assert labels(recorder.stop()) == ["one", 1, "two"]
    assert "record 2 skipped" in recorder.errors


@pytest.mark.parametrize("length, cause", [(0, "empty"), (2**24 + 1, "larger than 16 MiB")])
def test_a_wrong_length_ends_that_connection_alone(cli, length, cause):
    recorder = cli.record()
    client = recorder.connect().send(HELLO, report("one")).wait_for_ack(1)
    assert client.send(struct.pack(">I", length)).answers.read() == b""
    recorder.connect().send(event("other")).finish()
    assert [label for label in labels(recorder.stop()) if label != 0] == ["one", "other"]
    assert f"a frame is {cause}" in recorder.errors


def test_frames_need_the_token_first(cli):
    cli.write("token", b"sesame\n")
    recorder = cli.record("--listen", "tcp:127.0.0.1:0", "--token-file", "token")
    assert "sv_refused" in recorder.connect().send(HELLO + report("sneaked")).answer()
    assert recorder.connect().send(HELLO[:30] + b"\n" + report("sneaked")).answers.read() == b""
    assert recorder.stop() == []


def test_a_cut_file_gives_its_whole_frames(cli):
    cli.write("cut", HELLO, report("one"), frame(b"?"), frame(b"N\x83j"), report("two")[:-1])
    assert labels(cli.events("cut")) == ["one"]
    assert sorted(count_diagnostics(cli.info("cut")).values()) == [1, 2]


def test_a_short_line_of_records_is_not_kept_waiting(cli):
    recorder = cli.record()
    assert recorder.connect().send(b'{"sv_hello":{}}\n').answer() == {"sv_ack": 0}
    recorder.connect().send(b'{"from":"a"}\n')
    wait_until(lambda: '"from":"a"' in cli.read(recorder.output))
