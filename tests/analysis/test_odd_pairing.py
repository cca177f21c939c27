"""Events that pair up oddly give sensible results and a named diagnostic."""
import pytest

from analysis_records import ask, back, call, record, times
from cli.harness import count_diagnostics

DEEP = 100_000
CASES = {
    "unmatched_return": ([back(0), call(1, "x"), back(3), back(4)], 2,
                         "event 1 ends a call", {"x": (1, 2, 2)}),
    "reused_id": ([call(0, "x", id=1), call(1, "y", id=1), back(3, id=1), back(7, id=1)], 1,
                  'event 2 (y) has the id "1"', {"x": (1, 7, 5), "y": (1, 2, 2)}),
    "parent_cycle": ([call(0, "x", id=1, parent=2), call(1, "y", id=2, parent=1), back(3, id=2),
                      back(7, id=1), call(8, "z", id=3, parent=3), back(9, id=3)], 2,
                     'event 1 (x) has the parent "2"', {"x": (1, 7, 5), "y": (1, 2, 2), "z": (1, 1, 1)}),
    "unknown_parent": ([call(0, "x", id=1, parent=9), back(2, id=1), call(3, "y", parent=1), back(4)], 2,
                       '"9", which is no call\'s id', {"x": (1, 2, 2), "y": (1, 1, 1)}),
    "receive_before_send": ([record("send", 5, "m", "a", "b", id=1),
                             record("receive", 0, "m", "a", "b", id=1)],
                            1, "event 2 (m) is received before event 1", {"m": (2, 0, 0)}),
    "loss_in_call": ([call(0, "x"), record("loss", 1, contents={"count": 3}), back(5),
                      record("loss", 6, contents={"count": 1})], 1, "while 1 call is open", {"x": (1, 5, 5)}),
}


@pytest.mark.parametrize("name", CASES)
def test_finding(cli, name):
    records, count, message, expected = CASES[name]
    trace = cli.write("t.jsonl", *records)
    [finding] = [found for found in cli.info(trace)["diagnostics"] if found["name"] != "events_lost"]
    assert (finding["name"], finding["count"]) == (name, count)
    assert message in finding["message"] and finding["hint"]
    assert message in cli.run("info", trace).stdout
    assert message in cli.run("trees", trace, "--strict").stderr
    assert times(cli, trace) == expected


def test_what_is_usual_is_no_finding(cli):
    trace = cli.write("t.jsonl", call(0, "x", id=1), back(1, id=1), call(2, "x", id=1),
                      record("send", 3, "m", "a", "b", id=1), record("receive", 4, "timeout", "b"))
    assert cli.info(trace)["diagnostics"] == []


def test_deep_recursion(cli):
    trace = cli.write("t.jsonl", *[call(n, f"f{n % 50_000}") for n in range(DEEP)],
                      *[back(DEEP + n) for n in range(DEEP)])
    assert count_diagnostics(cli.info(trace)) == {"deep_recursion": 1}
    assert times(cli, trace, "--limit=1") == {"f0": (2, 2 * DEEP - 1, 4)}
    assert ask(cli, "trees", trace, "--min-count=1")[0]["calls"] == DEEP
    every_call = ["--match=kind = call", trace]
    assert ask(cli, "tracebacks", *every_call, "--output=longest") == [list(range(DEEP, 0, -1))]
    assert ask(cli, "ranges", *every_call) == [list(range(1, 2 * DEEP + 1))]
    assert len(cli.run("tracebacks", *every_call, "--output=longest", "--shape=tree").stdout) < 120 * DEEP


def test_a_long_cycle(cli):
    count = 30_000
    trace = cli.write("t.jsonl", *[line for n in range(count)
                                   for line in (call(2 * n, "x", id=n, parent=(n + 1) % count),
                                                back(2 * n + 1, id=n))])
    assert count_diagnostics(cli.info(trace)) == {"parent_cycle": 1}
