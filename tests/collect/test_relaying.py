"""The receiver's side of the messages that are not records, with clients that say exactly what is needed."""
import signal
import socket

import pytest

from cli.harness import event, labels

STATE = {"sv_state": {"detail": 100, "categories": {"default": True}}}


def flushed(last_seq):
    return {"sv_flushed": {"last_seq": last_seq}}


def ask(recorder, request):
    return recorder.connect().send({"sv_hello": {"control": request}})


def connect_steerable(recorder, state=STATE):
    return recorder.connect().greet(pid=7).send(state).send_numbered(1).wait_for_ack(1)


def test_a_flush_before_exec_is_no_loss(cli, build):
    cli.run("record", "-o", "out.jsonl", "--", build / "tests/client/scenarios", input=b"fork_and_exec\n")
    assert labels(cli.events("out.jsonl")) == ["before", "inside", "after"]


@pytest.mark.parametrize("ending, expected", [
    ([flushed(1)], ["n1"]),
    ([flushed(3)], ["n1", 2]),
    ([flushed(1), event("n2", sv_seq=2)], ["n1", "n2", 0]),
    ([flushed(1), b'{"from":"a","lab'], ["n1", 0]),
])
def test_a_flush_is_a_goodbye_until_more_comes(cli, ending, expected):
    recorder = cli.record()
    recorder.connect().greet().send_numbered(1).send(*ending).finish()
    assert labels(recorder.stop()) == expected


def test_a_second_greeting_gives_the_first_number(cli):
    recorder = cli.record()
    client = recorder.connect().greet(first_seq=None, handed_over=True).wait_for_ack(0)
    client.greet(first_seq=8, handed_over=True).wait_for_ack(7).send_numbered(8).say_goodbye(8)
    assert labels(recorder.stop()) == ["n8"]


def test_records_are_read_after_an_acknowledgement_fails(cli):
    recorder = cli.record()
    client = recorder.connect()
    client.socket.shutdown(socket.SHUT_RD)
    client.greet().send_numbered(*range(1, 10001)).send({"sv_goodbye": {"last_seq": 10000}}).close()
    assert labels(recorder.stop()) == [f"n{n}" for n in range(1, 10001)]


def test_replies_find_their_controllers_in_any_order(cli):
    recorder = cli.record()
    source = connect_steerable(recorder)
    first = ask(recorder, {"op": "detail", "level": 4})
    assert source.answer() == {"sv_command": {"id": 1, "op": "detail", "level": 4}}
    second = ask(recorder, {"op": "set", "categories": ["a\x1f"], "source": "7"})
    assert source.answer() == {"sv_command": {"id": 2, "op": "set", "categories": ["a\x1f"]}}
    source.send({"sv_reply": {"id": 9, "result": "done"}}, {"sv_reply": [1]},
                {"sv_reply": {"id": 2, "result": "maybe", "message": "why"}},
                {"sv_reply": {"id": 1, "result": "done"}})
    who = {"name": "shop", "pid": 7, "instance": "i1"}
    assert first.finish() == [{"sv_answer": {"sources": [{**who, "result": "done", "message": ""}]}}]
    assert second.finish() == [
        {"sv_answer": {"sources": [{**who, "result": "not_available", "message": "why"}]}}]
    source.say_goodbye(1)
    assert labels(recorder.stop()) == ["n1"]


@pytest.mark.parametrize("who_leaves", ["source", "receiver"])
def test_a_waiting_controller_is_answered_when_a_connection_ends(cli, who_leaves):
    recorder = cli.record()
    source = connect_steerable(recorder)
    ask(recorder, {"op": "detail", "level": 1}).close()
    controller = ask(recorder, {"op": "detail", "level": 2})
    assert "sv_command" in source.answer() and "sv_command" in source.answer()
    if who_leaves == "source":
        source.close()
    else:
        recorder.process.send_signal(signal.SIGTERM)
    entry, = controller.answer()["sv_answer"]["sources"]
    assert (entry["result"], entry["message"]) == ("no_answer", "its connection ended first")
    recorder.stop()


def test_a_malformed_request_is_refused_and_reaches_no_source(cli):
    recorder = cli.record()
    source = connect_steerable(recorder)
    for request, cause in [("list", "object"), ({}, "op"), ({"op": "detail", "level": "4"}, "level"),
                           ({"op": "set", "categories": [1]}, "categories"), ({"op": "handover"}, "address"),
                           ({"op": "set", "categories": [], "source": 7}, "source"),
                           ({"op": "list", "source": "\ud800\0"}, "no source"),
                           ({"op": "set", "categories": ["x" * 2**20]}, "1 MiB")]:
        assert cause in ask(recorder, request).answer()["sv_refused"]["reason"]
    assert source.say_goodbye(1) == []


def test_an_odd_state_is_taken_as_far_as_it_makes_sense(cli):
    recorder = cli.record()
    source = connect_steerable(recorder, {"sv_state": {"detail": 3, "categories": {"\udc00\0": True, "": 1}}})
    source.send({"sv_state": {"categories": {"x" * 2**20: True}}}).send_numbered(2).wait_for_ack(2)
    assert recorder.sources()[0]["categories"] == {"": False, "\ufffd" * 3: True}
    source.send({"sv_state": {"detail": "high", "categories": []}}).send_numbered(3).wait_for_ack(3)
    assert "detail" not in recorder.sources()[0]
    recorder.stop()
    assert "steering message skipped" in recorder.errors
