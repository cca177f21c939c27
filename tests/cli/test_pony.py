"""Traces of the Pony runtime. Each .truth.tsv is the traced program's own log of what it sent."""
from collections import Counter

import pytest

from cli.harness import FIXTURES, count_diagnostics, labels
from cli.trace_events import entry, of_kind, pairs, parse_counts, read_expected, unpack, write_trace

PONY = FIXTURES / "pony"
EXPECTED = read_expected(PONY / "EXPECTED.tsv")
START = entry("i", 1, "start_trace", cat="tracing")


def type_of(lane):
    return lane.partition("#")[0]


def of_behaviours(events):
    return [event for event in events if event["cat"] in ("behaviour", "system")]


@pytest.mark.parametrize("name", EXPECTED)
def test_counts(cli, name):
    facts, events, info = EXPECTED[name], cli.events(PONY / f"{name}.gz"), cli.info(PONY / f"{name}.gz")
    sends, receives = pairs(of_behaviours(events), "send"), of_kind(of_behaviours(events), "receive")
    own = [send for send, _ in sends if send["cat"] == "behaviour"]
    actors = {e["to"] for e in events if e["cat"] not in ("scheduler", "tracing")}
    between_schedulers = Counter(e["kind"] for e in events if e["cat"] == "scheduler")
    found = {
        "sends": len(sends),
        "sends_app": len(own),
        "sends_from_nil": sum(send["from"] == "runtime" for send, _ in sends),
        "sends_linked_to_run": sum(receive is not None for _, receive in sends),
        "runs_without_send": sum("pair" not in receive for receive in receives),
        "gc_spans": labels(of_kind(events, "call")).count("actor_gc"),
        "sched_SEND/RECEIVE": f"{between_schedulers['send']}/{between_schedulers['receive']}",
        "ts_max_us": events[-1]["ts"] // 1000,
    }
    assert {fact: str(value) for fact, value in found.items()} == {fact: facts[fact] for fact in found}
    assert info["files"][0]["format"].startswith("pony")
    assert Counter(map(type_of, actors)) == parse_counts(facts["actors_seen"])
    assert Counter(f"{type_of(e['from'])}>{e['label']}" for e in own) == parse_counts(facts["app_edges"])
    assert all(
        end is None or (send["from"], send["to"], send["label"]) == (end["from"], end["to"], end["label"])
        for send, end in sends
    )
    assert events[0]["ts"] > 0

    # Half of the metadata names threads, and a run gives both a receive and a call.
    names = parse_counts(facts["phases"])["M"] // 2
    without_row = count_diagnostics(info).get("not_an_event", 0)
    assert len(events) - len(receives) + names + without_row == int(facts["events"])


@pytest.mark.parametrize("name", EXPECTED)
def test_arrows_are_what_the_program_sent(cli, name):
    log = [
        line.split("\t") for line in (PONY / f"{name.split('.')[0]}.truth.tsv").read_text().splitlines()[1:]
    ]
    truth = Counter((origin, to, behaviour) for origin, _, to, _, behaviour in log)
    sends = of_kind(cli.events("--detail", "50", PONY / f"{name}.gz"), "send")
    lanes = {(e["to"], e["contents"]["id"]) for e in sends} | {
        (e["from"], e["contents"]["from_actor_id"]) for e in sends
    }
    addresses = dict(lanes)
    arrows = Counter((addresses[e["from"]], addresses[e["to"]], e["label"]) for e in sends)

    assert len(lanes) == len(addresses) == len(set(addresses.values()))
    assert (
        f"{len(log)}/{(truth - arrows).total()}/{(arrows - truth).total()}"
        == EXPECTED[name]["truth_sends/missing_from_trace/extra_in_trace"]
    )


def test_runs_are_bars_and_actors_live_and_die(cli):
    events = cli.events("--strict", PONY / "file_all.json.gz")
    assert all(end is not None and end["label"] == call["label"] for call, end in pairs(events, "call"))
    assert len(pairs(of_behaviours(events), "call")) == 67
    born = ["Cook", "Cashier", "Waiter", "Customer", "Customer#2"]
    assert [e["to"] for e in of_kind(events, "spawn") if e["from"] == "Main"] == ["Main", *born]
    assert {e["from"] for e in of_kind(events, "exit")} == {"cycle detector", "Main", *born}
    assert {e["cat"] for e in events if e["detail"] <= 50} == {"behaviour", "lifetime"}
    assert {e["cat"] for e in events if e["detail"] > 60} == {
        "system",
        "state",
        "gc",
        "scheduler",
        "counter",
        "tracing",
    }


@pytest.mark.parametrize("name", ["flight_abort.json", "flight_stderr.log", "flight_wrapped.json"])
def test_a_fatal_signal_ends_the_failing_behaviour(cli, name):
    failed = [
        (call, end)
        for call, end in pairs(cli.events(PONY / f"{name}.gz"), "call")
        if end and end["kind"] == "exception"
    ]
    assert [(call["to"], call["label"], end["label"]) for call, end in failed] == [
        ("Cashier", "Cashier.pay", "fatal_signal 6 (Aborted) in Cashier.pay")
    ]


def test_unknown_events_are_kept(cli):
    events = cli.events("--strict", PONY / "pony_newer_events_SYNTHETIC.json")
    assert [(e["kind"], e["from"], e["label"]) for e in events] == [
        ("message", "runtime", "start_trace"),
        ("message", "thread 10", "steal_successful"),
        ("message", "thread 10", "steal_failure_round"),
        ("message", "Waiter", "actor_batch_size_changed"),
        ("message", "Waiter", "actor_gc_threshold_changed"),
    ]


def test_what_a_trace_lacks_is_told(cli):
    assert "--ponytracingforceactortracing all" in cli.run("events", PONY / "file_not_forced.json.gz").stderr
    killed = unpack(PONY / "file_killed.json.gz")
    for cut in (killed, killed[: killed.rindex(b",\n")]):
        assert count_diagnostics(cli.info("-", input=cut)) == {"damaged_input": 1}


def test_the_programs_own_output_may_share_the_stream(cli):
    trace = unpack(PONY / "file_behavior.json.gz")
    mixed = b"[INFO] open\nready\n" + trace.replace(b"},\n{", b"}soup's \"up\n,\n{", 3) + b"bye\n"
    assert cli.events("-", input=mixed) == cli.events("-", input=trace)
    assert count_diagnostics(cli.info("-", input=mixed)) == {"not_a_record": 6}


def actor(phase, ts, name, address, tid=1, **args):
    return entry(phase, ts, name, tid, cat="ACTOR: A", id=address, args={"type_name": "A", **args})


def test_an_address_that_is_used_again_is_another_actor(cli):
    life = [actor("n", ts, name, "0x1") for ts, name in enumerate(["ACTOR: A", "A destroyed"] * 2, 2)]
    assert [e["from"] for e in cli.events(write_trace(cli, START, *life))[1:]] == ["A", "A", "A#2", "A#2"]


def test_a_send_comes_before_its_run_and_stays_within_its_own(cli):
    first, second = (
        {"msg_id": name, "behavior_id": 1, "behavior_name": name} for name in ("first", "second")
    )
    path = write_trace(
        cli,
        START,
        actor("b", 5, "actor_behavior_run", "0x2", 2, **second),
        actor("b", 5, "actor_behavior_run", "0x1", **first),
        actor("n", 5, "actor_behavior_schedule", "0x2", from_actor_id="0x1", **second),
    )
    assert [(e["kind"], e["label"], e.get("pair")) for e in cli.events(path)[1:]] == [
        ("receive", "first", None),
        ("call", "first", None),
        ("send", "second", 5),
        ("receive", "second", 4),
        ("call", "second", None),
    ]
