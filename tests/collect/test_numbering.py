"""Greetings, acknowledgements, gaps, repeats and hand-over."""
import itertools
import signal
import socket

import pytest

from cli.harness import T0, count_diagnostics, event, labels


def record_stretch(cli, output, numbers, last_seq=None, **greeting):
    recorder = cli.record(output=output)
    recorder.connect().greet(**greeting).send_numbered(*numbers).say_goodbye(last_seq or numbers[-1])
    recorder.stop()
    return output


def assert_in_any_order(cli, names, expected):
    """Also after saving the merged recordings and opening them again."""
    for order in itertools.permutations(names):
        assert labels(cli.events(*order)) == expected, order
        cli.run("export", "-o", "merged.jsonl", *order)
        assert labels(cli.events("merged.jsonl")) == expected, order


def test_records_are_written_before_they_are_acknowledged(cli):
    recorder = cli.record()
    client = recorder.connect().greet(pid=42, first_seq=7, later_member=1)
    assert client.answer() == {"sv_ack": 6}
    client.send({"sv_later_message": {}}).send_numbered(7, 8).wait_for_ack(8)
    assert cli.read("out.jsonl").count("\n") == 2
    client.say_goodbye(8)
    assert labels(recorder.stop()) == ["n7", "n8"]
    info = cli.info("out.jsonl")
    assert info["sources"] == [{"name": "shop", "pid": 42, "instance": "i1", "events": 2, "lost": 0}]
    assert info["diagnostics"] == []


def test_nothing_is_acknowledged_that_could_not_be_written(cli):
    recorder = cli.record(output="/dev/full")
    answers = recorder.connect().greet().send_numbered(1).finish()
    assert [answer["sv_ack"] for answer in answers if "sv_ack" in answer] == [0]
    recorder.wait(1)


def test_a_client_without_a_greeting_is_never_written_to(cli):
    recorder = cli.record()
    client = recorder.connect().send_numbered(1, 2)
    assert labels(recorder.stop()) == ["n1", "n2"]
    assert client.answers.read() == b""


@pytest.mark.parametrize("greeting, cause", [({"protocol": 2}, "update seqview"), ({"unit": "days"}, "unit"),
                                             ({"clock": "sundial"}, "clock")])
def test_a_bad_greeting_is_told_why(cli, greeting, cause):
    assert cause in cli.record().connect().greet(**greeting).answer()["sv_refused"]["reason"]


def test_gaps_become_losses_in_their_place(cli):
    record_stretch(cli, "out.jsonl", [3, 4, 8], last_seq=9)
    assert labels(cli.events("out.jsonl")) == [2, "n3", "n4", 3, "n8", 1]
    assert labels(cli.events("--detail", "0", "--exclude", "shop,a", "out.jsonl")) == [2, 3, 1]
    assert cli.info("out.jsonl")["lost"] == 6


def test_a_returning_client_may_repeat_itself(cli):
    recorder = cli.record()
    recorder.connect().greet().send_numbered(1, 2, 3).say_goodbye(3)
    recorder.connect().greet(first_seq=2).send_numbered(2, 3, 4).wait_for_ack(4).say_goodbye(4)
    recorder.connect().greet(first_seq=7).send_numbered(7).say_goodbye(7)
    recorder.connect().greet(instance="another").send_numbered(1).say_goodbye(1)
    assert labels(recorder.stop()) == ["n1", "n2", "n3", "n4", 2, "n7", "n1"]


def test_an_end_without_a_goodbye_is_a_possible_loss(cli):
    recorder = cli.record()
    recorder.connect().greet().send_numbered(1).send(b'{"from":"a","sv_s').finish()
    assert labels(recorder.stop()) == ["n1", 0]
    assert count_diagnostics(cli.info("out.jsonl")) == {"possible_loss": 1}


@pytest.mark.parametrize("rest, losses", [(b"", []), (b'{"from":"a","sv_s', [0])])
def test_an_end_right_behind_a_backlog_is_acknowledged_and_judged(cli, rest, losses):
    recorder = cli.record()
    client = recorder.connect().greet().wait_for_ack(0)
    recorder.process.send_signal(signal.SIGSTOP)
    client.send(*[event(f"n{n}", sv_seq=n, ts=T0 + n) for n in range(1, 1001)],
                {"sv_flushed": {"last_seq": 1000}}, rest)
    client.socket.shutdown(socket.SHUT_WR)
    recorder.process.send_signal(signal.SIGCONT)
    assert client.finish()[-1] == {"sv_ack": 1000}
    assert labels(recorder.stop()) == [f"n{n}" for n in range(1, 1001)] + losses


def test_a_stopping_receiver_says_goodbye_and_reads_on(cli):
    recorder = cli.record()
    polite = recorder.connect().greet().wait_for_ack(0)
    recorder.connect().greet(name="frozen", instance="i2").wait_for_ack(0)
    recorder.process.terminate()
    assert polite.answer() == {"sv_goodbye": {}}
    assert polite.send_numbered(1).say_goodbye(1) == [{"sv_ack": 1}]
    recorder.wait()
    assert [e["from"] for e in cli.events("out.jsonl") if e["kind"] == "loss"] == ["frozen"]
    assert cli.info("out.jsonl")["events"] == 2


def test_a_stretch_that_was_handed_over_is_no_loss(cli):
    home = cli.record(output="home.jsonl")
    home.connect().greet().send_numbered(1, 2).say_goodbye(2)
    home.connect().greet(first_seq=4, handed_over=True).say_goodbye(3)
    home.connect().greet(first_seq=5, handed_over=True).send_numbered(5).say_goodbye(5)
    home.stop()
    record_stretch(cli, "away.jsonl", [3, 4], first_seq=3, handed_over=True)
    assert labels(cli.events("home.jsonl")) == ["n1", "n2", "n5"]
    assert labels(cli.events("away.jsonl")) == ["n3", "n4"]
    assert_in_any_order(cli, ["home.jsonl", "away.jsonl"], ["n1", "n2", "n3", "n4", "n5"])


def test_a_loss_before_a_hand_over_stays_a_loss(cli):
    names = [record_stretch(cli, "home", [1], last_seq=3),
             record_stretch(cli, "away", [4], first_seq=4, handed_over=True)]
    assert_in_any_order(cli, names, ["n1", 2, "n4"])


def test_overlapping_recordings_keep_each_record_once(cli):
    names = [record_stretch(cli, "1", [1, 2, 3]), record_stretch(cli, "2", [2, 3, 4], first_seq=2)]
    assert_in_any_order(cli, names, ["n1", "n2", "n3", "n4"])
    assert count_diagnostics(cli.info(*names)) == {"repeated_record": 2}


def test_the_stretch_between_two_recordings_is_a_loss(cli):
    names = [record_stretch(cli, "1", [1, 2]), record_stretch(cli, "2", [6], first_seq=6)]
    assert_in_any_order(cli, names, ["n1", "n2", 3, "n6"])


@pytest.mark.parametrize("found, expected", [([2, 3, 4], ["n1", "n2", "n3", "n4", "n5"]),
                                             ([2], ["n1", "n2", 2, "n5"])])
def test_one_recording_makes_good_the_loss_of_another(cli, found, expected):
    names = [record_stretch(cli, "1", [1, 5]), record_stretch(cli, "2", found, first_seq=2)]
    assert_in_any_order(cli, names, expected)


def test_a_loss_at_the_start_stays_there(cli):
    names = [record_stretch(cli, "1", [3]), record_stretch(cli, "2", [4], first_seq=4)]
    assert_in_any_order(cli, names, [2, "n3", "n4"])


def test_a_recording_opened_twice_counts_its_loss_once(cli):
    name = record_stretch(cli, "1", [1, 5])
    assert labels(cli.events(name, name)) == ["n1", 3, "n5"]


def test_a_filtered_export_has_no_false_gaps(cli):
    cli.write("in", event("1", sv_seq=1), event("2", sv_seq=2, detail=90), event("3", sv_seq=3))
    cli.run("export", "--detail", "50", "-o", "out.jsonl", "in")
    assert labels(cli.events("out.jsonl")) == ["1", "3"]
