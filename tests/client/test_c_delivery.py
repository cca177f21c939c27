"""Every event of the C client arrives or is counted, whatever the receiver does."""
import time

import pytest

from client_harness import DONE, OPEN_FAILED, labels, lost, numbers_by_thread, wait_until


def test_threads_that_come_and_go_lose_nothing(start, listen):
    receiver = listen()
    start().finish("start 30 10\njoin\n" * 20)
    assert numbers_by_thread(receiver.all_records()) == {f"t{n}": list(range(10)) * 20 for n in range(30)}


def test_attaches_on_demand_and_detaches_on_a_goodbye(start, listen):
    program = start()
    assert program("event 50 0 unheard") == 0
    first = listen()
    wait_until(lambda: program("event 50 0 first") == 1)
    wait_until(first.records)
    first.stop_listening()
    first.send({"sv_goodbye": {}})
    assert labels(first.all_records()) == ["first"]
    assert first.said("sv_goodbye") == [{"last_seq": 1}]
    assert program("event 50 0 unheard") == 0

    second = listen()
    wait_until(lambda: program("event 50 0 second") == 1)
    assert program.finish() == ""
    assert labels(second.all_records()) == ["second"]
    assert second.said("sv_hello") == [dict(first.said("sv_hello")[0], first_seq=2, handed_over=True)]


def test_what_a_vanished_receiver_did_not_acknowledge_is_sent_again(start, listen):
    first, program = listen(acks="greeting"), start()
    program("event 50 0 safe")
    program("event 50 0 unconfirmed")
    wait_until(lambda: len(first.records()) == 2)
    first.send({"sv_ack": 1})
    first.vanish()
    assert program("flush") == OPEN_FAILED
    assert program("event 50 0 outage") == 1
    second = listen()
    assert program.finish() == ""
    assert [(record["sv_seq"], record["label"]) for record in second.all_records()] == [
        (2, "unconfirmed"), (3, "outage")]


def test_an_outage_that_overflows_the_buffer_is_counted(start, listen):
    first, program = listen(), start(on_full="block")
    program("event 50 0 before")
    assert program("flush") == DONE
    first.vanish()
    program("start 2 100000")
    program("join")
    second = listen()
    program.finish()
    records = second.all_records()
    assert lost(records) > 0 and labels(records).count("n") + lost(records) == 200000


def test_events_that_never_found_a_receiver_are_reported(start, listen):
    receiver, program = listen(), start()
    program("event 50 0 before")
    program("flush")
    receiver.vanish()
    assert "7 events were not delivered" in program.finish("start 1 7\njoin")


@pytest.mark.parametrize("policy, resumes", [("wait", True), ("drop", True), ("wait", False)])
def test_a_stopped_receiver_does_not_stop_the_program(start, listen, policy, resumes):
    receiver = listen()
    receiver.reading.clear()
    program = start(on_full=policy)
    program("start 2 100000")
    assert program("join") == 200000
    if resumes:
        receiver.reading.set()
        wait_until(lambda: program("flush") == DONE)
    assert program.finish() == ""
    receiver.reading.set()
    records = receiver.all_records()
    assert lost(records) > 0 and labels(records).count("n") + lost(records) == 200000
    assert [record["sv_seq"] for record in records] == list(range(1, len(records) + 1))
    assert receiver.said("sv_goodbye") == [{"last_seq": len(records)}]


def test_block_outlasts_a_stall(start, listen):
    receiver = listen()
    receiver.reading.clear()
    program = start(on_full="block")
    program("start 1 150000")
    time.sleep(1)
    receiver.reading.set()
    program.finish("join")
    assert numbers_by_thread(receiver.all_records()) == {"t0": list(range(150000))}


def test_a_listener_that_never_answers_gets_everything(start, listen):
    receiver = listen(acks="none")
    start(on_full="block").finish("start 1 150000\njoin")
    assert numbers_by_thread(receiver.all_records()) == {"t0": list(range(150000))}


def test_tcp_with_a_token(start, listen):
    receiver = listen(None)
    start(address=receiver.address, token='s"ecret', source="named").finish("event 50 0 first")
    assert labels(receiver.all_records()) == ["first"]
    hello, = receiver.said("sv_hello")
    assert (hello["token"], hello["name"], hello["first_seq"]) == ('s"ecret', "named", 1)


def test_a_refusal_is_explained(start, listen):
    listen(refusal="wrong token")
    program = start()
    wait_until(lambda: program("event 50 0 x") == 0)
    assert "refused: wrong token" in program.finish()
