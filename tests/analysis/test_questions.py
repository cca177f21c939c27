"""tracebacks, ranges and step, for calls between actors."""
import pytest

from analysis_records import ask, back, call, record


@pytest.fixture
def lunch(cli):
    return cli.write(
        "lunch.jsonl",
        call(0, "order", "fred", "bob"),
        call(10, "cook", "bob", "hank", contents={"dish": "soup"}),
        record("message", 15, "chat", "fred", "renee"),
        record("message", 20, "stir", "hank", detail=90),
        record("send", 25, "more", "hank", "pantry", id="m"),
        call(30, "fetch", "pantry", parent="m"),
        record("receive", 35, "more", "hank", "pantry", id="m"),
        back(40, "hank", "bob"),
        back(50, "bob", "fred"),
    )


def test_a_traceback_goes_on_through_a_send(cli, lunch):
    assert ask(cli, "tracebacks", lunch, "--match=fetch") == [[6, 2, 1]]


def test_a_traceback_keeps_hidden_calls_but_a_hidden_event_does_not_match(cli, lunch):
    assert ask(cli, "tracebacks", lunch, "--match=stir", "--exclude=fred") == [[2, 1]]
    done = cli.run("tracebacks", lunch, "--match=stir", "--detail=50")
    assert (done.stdout, done.stderr) == ("", "seqview-cli: no event matches\n")


def test_tracebacks_as_text(cli, lunch):
    assert cli.run("tracebacks", lunch, "--match=stir or chat", "--output=all").stdout.splitlines() == [
        "Traceback of event 3: it is in no call",
        "",
        "Traceback of event 4:",
        '     2  call  bob -> hank  cook  {"dish":"soup"}  (30 ns)',
        "     1  call  fred -> bob  order  (50 ns)",
    ]


def test_a_range_follows_its_calls_to_other_actors(cli, lunch):
    assert ask(cli, "ranges", lunch, "--match=order") == [[1, 2, 4, 5, 6, 7, 8, 9]]
    assert ask(cli, "ranges", lunch, "--match=order", "--detail=50", "--max-depth=3") == [[1, 2, 5, 6, 8, 9]]


def test_ranges_as_text(cli, lunch):
    assert cli.run("ranges", lunch, "--match=fetch").stdout.splitlines() == [
        "Range of event 6: 2 events, never finished",
        "     6  call  pantry  fetch",
        "     7    receive  hank -> pantry  more",
    ]


def test_overlapping_ranges_come_as_they_end(cli):
    trace = cli.write("t.jsonl", call(0, "get", to="s", id=1), call(1, "get", to="s", id=2),
                      call(2, "get", to="s", id=3), back(3, "s", id=3), back(4, "s", id=2))
    assert ask(cli, "ranges", trace, "--match=get") == [[3, 4], [2, 5], [1]]


@pytest.mark.parametrize("arguments, expected", [
    (["--from=2"], [3, 4, 5, 6, 7, 8, 9]),
    (["--from=2", "--same-actor"], [8, 9]),
    (["--from=7", "--same-actor", "--back"], [6]),
    (["--from=4", "--same-actor", "--detail=50"], [5, 8]),
    (["--from=9", "--back", "--match=kind = call"], [6, 2, 1]),
])
def test_steps(cli, lunch, arguments, expected):
    assert [event["index"] for event in ask(cli, "step", lunch, "--limit=9", *arguments)] == expected


def test_a_long_step(cli):
    records = [record("message", n, origin="b" if n % 5000 else "a") for n in range(5001)]
    trace = cli.write("t.jsonl", *records)
    assert ask(cli, "step", trace, "--from=1", "--same-actor")[0]["index"] == 5001
    assert ask(cli, "step", trace, "--from=5001", "--same-actor", "--back")[0]["index"] == 1


def test_a_step_to_nowhere_fails(cli, lunch):
    assert "no such event after event 9" in cli.run("step", lunch, "--from=9", status=1).stderr
    assert "no event 10; the last is 9" in cli.run("step", lunch, "--from=10", status=1).stderr


def test_a_shared_traceback_is_named_for_its_innermost_match(cli, lunch):
    assert cli.run("tracebacks", lunch, "--match=order or cook", "--output=longest").stdout.startswith(
        "Traceback of event 2 and 1 more:")
