"""Level, categories and hand-over of the C client, from its code and by command."""
import pytest

from client_harness import DONE, NOT_AVAILABLE, OPEN_FAILED, labels, numbers_by_thread, wait_until


def passing(program):
    """Which of the categories default, a and b are reported."""
    return [name for name in ["default", "a", "b"] if program(f"event 0 {int(name != 'default')} {name}")]


def connected(start, receiver, **variables):
    program = start(**variables)
    program("event 0 0 hello")
    wait_until(lambda: receiver.said("sv_state"))
    return program


def test_steering_from_the_environment_and_from_code(start, listen):
    listen()
    program = start(detail=40, categories=" a ,default")
    assert (program("event 40 0 x"), program("event 41 0 x")) == (1, 0)
    assert (program("detail 41"), program("event 41 0 x"), program("detail 101")) == (DONE, 1, NOT_AVAILABLE)
    assert passing(program) == ["default", "a"]
    for command, expected in [("disable default", ["a"]), ("enable b", ["a", "b"]), ("set", []),
                              ("set b", ["b"]), ("enable *", ["default", "a", "b"])]:
        assert (program(command), passing(program)) == (DONE, expected)
    assert program("enable " + ",".join(f"c{n}" for n in range(255))) == NOT_AVAILABLE


def test_steering_by_command(start, listen):
    receiver = listen()
    program = connected(start, receiver)
    assert receiver.said("sv_state") == [{"detail": 100, "categories": {"default": True}}]
    assert receiver.command("detail", level=40)["result"] == "done"
    assert program("event 41 0 x") == 0
    for op, names, expected in [("disable", ["a", "é😀"], ["default", "b"]), ("set", [], []),
                                ("enable", ["a"], ["a"])]:
        assert (receiver.command(op, categories=names)["result"], passing(program)) == ("done", expected)
    assert receiver.said("sv_state")[-1] == {
        "detail": 40, "categories": {"default": False, "a": True, "b": False, "é😀": False}}

    receiver.connections[-1].sendall(b'not json\n{"sv_later":1}\n' + b"[" * 300000 + b"\n")
    for op, members in [("dance", {}), ("detail", {"level": -1}), ("set", {"categories": [1]}),
                        ("handover", {}), ("handover", {"address": "file:out"})]:
        reply = receiver.command(op, **members)
        assert reply["result"] == "not_available" and reply["message"]
    assert passing(program) == ["a"]


def test_nothing_is_available_when_off(start):
    program = start(address="off")
    assert [program(command) for command in ["detail 1", "enable a", "dump", "hand_over unix:x"]] == [
        NOT_AVAILABLE] * 4
    assert program("event 0 0 x") == 0


def test_a_hundred_hand_overs_under_load(start, listen):
    receivers = [listen(), listen("other")]
    program = connected(start, receivers[0], on_full="block")
    for turn in range(100):
        old, new = receivers[turn % 2], receivers[1 - turn % 2]
        program("start 2 1500")
        if turn % 3:
            assert old.command("handover", address=new.address)["result"] == "done"
        else:
            assert program(f"hand_over {new.address}") == DONE
        program("join")
    program.finish()
    records = sorted(receivers[0].all_records() + receivers[1].all_records(), key=lambda r: r["sv_seq"])
    assert [record["sv_seq"] for record in records] == list(range(1, 300002))
    assert numbers_by_thread(records) == {name: list(range(1500)) * 100 for name in ["t0", "t1"]}
    assert [len(receiver.said("sv_goodbye")) for receiver in receivers] == [51, 50]
    hellos = receivers[1].said("sv_hello")
    assert all(hello["handed_over"] for hello in hellos)
    assert ["first_seq" in hello for hello in hellos] == [False, True] * 50


@pytest.mark.parametrize("options, reason", [
    (None, "No such file"), ({"refusal": "no room"}, "no room"), ({"acks": "none"}, "did not answer")])
def test_a_failed_hand_over_leaves_the_source_in_place(start, listen, run_dir, options, reason):
    receiver = listen()
    address = listen("other", **options).address if options else f"unix:{run_dir}/nobody"
    program = connected(start, receiver)
    reply = receiver.command("handover", address=address)
    assert reply["result"] == "open_failed" and reason in reply["message"]
    assert program(f"hand_over unix:{run_dir}/nobody") == OPEN_FAILED
    program.finish("event 0 0 still here")
    assert labels(receiver.all_records()) == ["hello", "still here"]
