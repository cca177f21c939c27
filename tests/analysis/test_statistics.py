"""stats and trees."""
import csv
import io

import pytest

from analysis_records import ask, back, call, record, times


@pytest.fixture
def lunch(cli):
    return cli.write(
        "lunch.jsonl",
        call(0, "order", "fred", "bob", cat="orders", tag="t7", contents={"dish": "soup"}),
        call(10, "cook", "bob", "hank", tag="t7", thread="stove", contents={"dish": "soup"}),
        call(20, "take", "hank", "pantry", detail=90, contents={"dish": 7}),
        back(50, "pantry", "hank"),
        back(70, "hank", "bob", thread="stove"),
        record("send", 75, "bill", "bob", "fred", id="m"),
        record("receive", 95, "bill", "bob", "fred", id="m"),
        back(100, "bob", "fred"),
    )


@pytest.mark.parametrize("key, expected", [
    ("label", {"order": (1, 100, 40), "cook": (1, 60, 30), "take": (1, 30, 30)}),
    ("actor", {"bob": (1, 100, 40), "hank": (1, 60, 30), "pantry": (1, 30, 30)}),
    ("thread", {"bob": (1, 100, 40), "stove": (1, 60, 30), "pantry": (1, 30, 30)}),
    ("category", {"orders": (1, 100, 40), "default": (2, 60, 60)}),
    ("tag", {"t7": (2, 100, 70)}),
    ("pair", {"fred -> bob": (1, 100, 40), "bob -> hank": (1, 60, 30), "hank -> pantry": (1, 30, 30)}),
    ("contents.dish", {"soup": (2, 100, 70), "7": (1, 30, 30)}),
])
def test_keys(cli, lunch, key, expected):
    assert times(cli, lunch, "--by", key) == expected


def test_calls_with_no_key_are_counted(cli, lunch):
    assert "left out: 1 call with no tag" in cli.run("stats", lunch, "--by=tag").stderr


def test_a_hidden_call_is_no_part_of_its_callers_own_time(cli, lunch):
    assert times(cli, lunch, "--detail=50") == {"order": (1, 100, 40), "cook": (1, 60, 30)}


def test_sorting_and_limit(cli):
    trace = cli.write("t.jsonl", call(0, "outer"), call(1, "slow"), back(90), call(91, "often"), back(92),
                      call(93, "often"), back(94), back(100))
    first = [list(times(cli, trace, "--sort", order, "--limit=1")) for order in ("total", "own", "count")]
    assert first == [["outer"], ["slow"], ["often"]]
    trace = cli.write("u.jsonl", call(0, "once"), back(5), call(10, "twice"), back(13),
                      call(20, "twice"), back(23))
    assert list(times(cli, trace, "--sort=longest")) == ["once", "twice"]


def test_children_that_overlap_and_outlive_their_parent(cli):
    trace = cli.write("t.jsonl", call(0, "request", id=1), call(10, "fetch", id=2, parent=1),
                      call(20, "fetch", id=3, parent=1), back(40, id=2), back(50, id=3),
                      call(90, "log", id=4, parent=1), back(100, id=1), back(500, id=4))
    assert times(cli, trace) == {"log": (1, 410, 410), "request": (1, 100, 50), "fetch": (2, 60, 60)}


def test_threads_of_one_actor_have_their_own_stacks(cli):
    trace = cli.write("t.jsonl", call(0, "x", id=1, thread=1, to="p"), call(10, "x", thread=2, to="p"),
                      back(30, "p", thread=1), back(70, "p", thread=2))
    assert times(cli, trace) == {"x": (2, 90, 90)}


def test_latencies(cli):
    pairs = [record(kind, 1000 * n + delay, "ping", "a", "b", id=n)
             for n in range(1, 101) for kind, delay in [("send", 0), ("receive", n * 37 % 101)]]
    trace = cli.write("t.jsonl", *pairs, record("send", 10**6, "ping", "a", "b"), record("message", 0, "hi"))
    assert ask(cli, "stats", trace) == [
        {"key": "ping", "count": 101, "total_ns": 5050, "own_ns": 0, "p50_ns": 50, "p90_ns": 90, "p99_ns": 99,
         "max_ns": 100, "timed": 100, "unreceived": 1},
        {"key": "hi", "count": 1, "total_ns": 0, "own_ns": 0, "p50_ns": None, "p90_ns": None, "p99_ns": None,
         "max_ns": None, "timed": 0, "unreceived": 0},
    ]


def test_text_has_calls_and_messages(cli, lunch):
    assert cli.run("stats", lunch, "--limit=1").stdout.splitlines() == [
        "     Calls       Total         Own     Longest  Unfinished  label",
        "         1      100 ns       40 ns      100 ns           0  order",
        "",
        "  Messages   In flight      Median         90%         99%     Longest  Unreceived  label",
        "         1       20 ns       20 ns       20 ns       20 ns       20 ns           0  bill",
    ]
    assert times(cli, lunch, "--of=messages") == {"bill": (1, 20, 0)}


def test_no_clock_gives_no_times(cli):
    trace = cli.write("t.jsonl", {"from": "a", "kind": "call", "label": "x"}, {"from": "a", "kind": "return"})
    assert times(cli, trace) == {"x": (1, 0, 0)}


def test_times_saturate(cli):
    ends = [{"from": actor, "kind": kind, "ts": ts, "sv_unit": "ns"}
            for actor in "ab" for kind, ts in [("call", -2**63 + 1), ("return", 2**63 - 1)]]
    assert times(cli, cli.write("t.jsonl", *ends)) == {"": (2, 2**63 - 1, 2**63 - 1)}


def test_more_labels_than_are_interned(cli):
    records = [line for n in range(70_000) for line in (call(2 * n, f"GET /{n % 69_999}"), back(2 * n + 1))]
    trace = cli.write("t.jsonl", *records, call(10**6, "GET /69998"), back(10**6 + 5))
    assert times(cli, trace, "--limit=2") == {"GET /69998": (2, 6, 6), "GET /0": (2, 2, 2)}


def work(at, argument=1, result="ok", inner="read", kind="return", actor="a"):
    return [call(at, "work", actor, contents=argument), call(at + 1, inner, actor), back(at + 2, actor),
            record(kind, at + 5, origin=actor, contents=result)]


@pytest.mark.parametrize("change", [{"argument": 1.0}, {"result": "no"}, {"inner": "x"},
                                    {"kind": "exception"}])
def test_trees_differ_in_any_part(cli, change):
    trace = cli.write("t.jsonl", *work(0), *work(10, actor="b"), *work(20, **change))
    assert [row for row in ask(cli, "trees", trace) if row["label"] == "work"] == [
        {"total_ns": 10, "count": 2, "label": "work", "contents": 1, "exit": "return", "result": "ok",
         "calls": 2, "index": 1}]


def test_trees_count_only_what_is_shown(cli):
    trace = cli.write("t.jsonl", *work(0), *work(10), *work(20, actor="b"))
    assert [row["count"] for row in ask(cli, "trees", trace, "--exclude=b")] == [2]
    assert [len(ask(cli, "trees", trace, "--min-time", t)) for t in ("15", "0.015us", "16 ns")] == [1, 1, 0]


@pytest.mark.parametrize("command", [["stats"], ["trees"], ["tracebacks", "--match=kind = call"],
                                     ["ranges", "--match=kind = call"], ["step", "--from=2"]])
def test_labels_stay_text(cli, command):
    label = '=1,"2"\x1b[31m'
    trace = cli.write("t.jsonl", *[line for at in (0, 2) for line in (call(at, label), back(at + 1))])
    assert "\x1b" not in cli.run(*command, trace).stdout
    first = next(csv.DictReader(io.StringIO(cli.run(*command, trace, "--format=csv").stdout), strict=True))
    assert None not in first and first.get("key", first.get("label")) == '\'=1,"2"␛[31m'


@pytest.mark.parametrize("arguments, message", [
    (["stats", "--by=lable"], "did you mean label?"),
    (["stats", "--sort=name"], "one of: total, own, count"),
    (["stats", "--limit=-1"], "a whole number from 1"),
    (["trees", "--min-time=soon"], "a time such as"),
    (["tracebacks"], "--match"),
    (["ranges", "--match=label ="], "--match: "),
    (["ranges", "--match=x", "--max-depth=0"], "a whole number from 1"),
    (["step"], "--from"),
])
def test_wrong_usage(cli, lunch, arguments, message):
    assert message in cli.run(*arguments, lunch, status=2).stderr


def test_an_unreadable_file_prints_no_table(cli):
    done = cli.run("stats", "missing.jsonl", status=1)
    assert done.stdout == "" and "missing.jsonl" in done.stderr


def test_folds_change_no_answer(cli):
    trace = cli.write("t.jsonl", *[line for n in range(5) for line in (call(10 * n, "x"), back(10 * n + 3))])
    assert times(cli, trace, "--fold") == times(cli, trace, "--fold-call=3") == {"x": (5, 15, 15)}
    assert ask(cli, "step", trace, "--fold", "--from=3")[0]["index"] == 4
