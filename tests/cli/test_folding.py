"""--fold, --fold-call, --call and --hide-receives."""
import csv
import re

import pytest

from cli.harness import event, labels
from cli.kitchen import KITCHEN, call, timed


def indexes(cli, *options):
    return [e["index"] for e in cli.events(*options, cli.write("in.jsonl", *KITCHEN))]


def folds(cli, records, *options):
    events = cli.events("--fold", *options, cli.write("in.jsonl", *timed(records)))
    return [(e["label"], e["sv_fold"]["count"], e["sv_fold"]["events"]) if "sv_fold" in e else e["label"]
            for e in events]


@pytest.mark.parametrize("length", [1, 2, 8, 16])
def test_a_repeated_sequence_becomes_one_row(cli, length):
    sequence = [event(f"m{i}") for i in range(length)]
    assert folds(cli, [event("start"), *sequence * 5, event("end")]) == [
        "start", ("m0", 5, 5 * length), "end"]


def test_a_call_counts_as_one_step_however_much_it_holds(cli):
    steps = [r for i in range(8)
             for r in call(f"f{i}", "a", "b", *[event(f"m{k}", "b", "b") for k in range(9)])]
    assert folds(cli, steps * 3) == [("f0", 3, 3 * 8 * 11)]


def test_contents_may_differ_but_labels_actors_and_kinds_may_not(cli):
    assert folds(cli, [event("m", contents=i) for i in range(4)]) == [("m", 4, 4)]
    assert folds(cli, [event("m"), event("m", "a", "c"), event("m", "a", "c", kind="spawn")]) == ["m"] * 3


def test_a_fold_hides_no_loss_and_takes_no_half_of_a_call(cli):
    loss = event("", kind="loss", contents={"count": 1})
    assert folds(cli, [event("m"), loss] * 2) == ["m", ""] * 2
    assert folds(cli, call("f", "a", "a", call("f", "a", "a"))) == ["f", "f", "ok", "ok"]


def test_repeats_are_those_of_the_rows_that_pass(cli):
    records = [r for i in range(3) for r in (event("m"), event(f"noise{i}", detail=90))]
    assert folds(cli, records, "--detail", "50") == [("m", 3, 3)]


def test_every_listing_tells_the_count_and_the_time(cli):
    name = cli.write("in.jsonl", *KITCHEN)
    assert cli.events("--fold", name)[10]["sv_fold"] == {
        "count": 3, "events": 6, "last": 16, "total_ns": 5000}
    row = list(csv.DictReader(cli.run("events", "--fold", "--format", "csv", name).stdout.splitlines()))[10]
    assert (row["fold_count"], row["fold_events"], row["fold_ns"]) == ("3", "6", "5000")
    assert "3 × refill, thanks" in cli.run("events", "--fold", name).stdout


def test_saving_a_folded_view_keeps_every_event(cli):
    cli.run("export", "--fold", "--fold-call", "2", "-o", "out.jsonl", cli.write("in.jsonl", *KITCHEN))
    assert labels(cli.events("out.jsonl")) == [record["label"] for record in KITCHEN]


def test_a_folded_call_hides_only_its_own_events(cli):
    records = timed(call("f", "a", "b", event("mine", "b", "b"), event("other", "c", "d")))
    assert labels(cli.events("--fold-call", "1", cli.write("two.jsonl", *records))) == ["f", "other"]
    assert indexes(cli, "--fold-call", "4")[:5] == [1, 2, 3, 4, 10]


@pytest.mark.parametrize("depth, expected", [
    ([], list(range(2, 11))),
    (["--call-depth", "1"], [2, 10]),
    (["--call-depth", "2"], [2, 3, 4, 9, 10]),
])
def test_only_one_call(cli, depth, expected):
    assert indexes(cli, "--call", "2", *depth) == expected


def test_one_call_has_its_lanes_in_the_order_that_it_meets_them(cli):
    request = call("request", "client", "worker", *call("query", "worker", "db"))
    name = cli.write("in.jsonl", *timed([event("start", "db", "worker"), *request]))

    def list_lanes(*options):
        cli.run("export", *options, "-o", "out.mmd", name)
        return re.findall(r"participant .*?(client|worker|db)", cli.read("out.mmd"))

    assert list_lanes() == ["db", "worker", "client"]
    assert list_lanes("--call", "2") == ["client", "worker", "db"]
    assert list_lanes("--call", "2", "--pin", "db") == ["db", "client", "worker"]


def test_a_return_is_listed_with_its_duration(cli):
    name = cli.write("in.jsonl", event("f", kind="call", ts=1_790_000_000),
                     event("", "b", "a", kind="return", ts=1_790_000_002))
    assert cli.run("events", name).stdout.splitlines()[1].endswith("b -> a  (2.00 s)")


def test_an_index_that_is_no_call_is_pointed_out(cli):
    name = cli.write("in.jsonl", *KITCHEN)
    assert "--call: event 3 is no call; it happens in event 2" in cli.run("events", "--call=3", name).stderr
    assert "--call: event 9 is no call; it ends event 4" in cli.run("events", "--call=9", name).stderr
    assert "--fold-call: there is no event 99" in cli.run("events", "--fold-call", "99", name).stderr


def test_hiding_receives_keeps_one_that_has_no_send(cli):
    assert 19 not in indexes(cli, "--hide-receives") and 17 in indexes(cli, "--hide-receives")
    assert labels(cli.events("--hide-receives", cli.write("lone.jsonl", event("m", kind="receive")))) == ["m"]


def test_recursion_100000_deep_folds_and_draws(cli):
    depth = 100_000
    records = [event("f", "a", "a", kind="call")] * depth + [event("ok", "a", "a", kind="return")] * depth
    name = cli.write("deep.jsonl", *timed(records))
    assert cli.events("--fold", "--fold-call", "2", name)[1]["sv_fold"]["events"] == 2 * depth - 2
    assert len(cli.events("--call", "1", "--call-depth", "3", name)) == 6
    cli.run("export", "--where", f"index >= {depth - 5} and index <= {depth + 5}", "-o", "deep.svg", name)
    assert cli.read("deep.svg").count(">f<") == 6
