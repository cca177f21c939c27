"""strace's output. EXPECTED.tsv holds what regular expressions counted."""
import json
import re
import subprocess
from collections import Counter

import pytest

from cli.harness import FIXTURES, count_diagnostics, labels
from cli.trace_events import of_kind, pairs, parse_counts, read_expected
from packets import ends, needs, payload_of

STRACE = FIXTURES / "strace"
EXPECTED = read_expected(STRACE / "EXPECTED.tsv")
FAMILY = sorted((STRACE / "ff").iterdir())


def read(cli, *lines):
    return cli.events(cli.write("in.strace", "".join(line + "\n" for line in lines).encode()))


def summarize(events):
    """What must not depend on the spelling: each lane's story, without its pids and times."""
    lanes = {}
    for event in events:
        if event["kind"] in ("call", "exception", "spawn", "exit"):
            lanes.setdefault(event["from"], []).append((event["kind"], re.sub(r"\d{4,}", "", event["label"])))
    return sorted(lanes.values())


@pytest.mark.parametrize("name", EXPECTED)
def test_counts(cli, name):
    facts, events, info = EXPECTED[name], cli.events("--strict", STRACE / name), cli.info(STRACE / name)
    calls = pairs(events, "call")

    assert info["files"][0]["format"] == facts["format"]
    assert len(calls) == int(facts["syscalls_entered"])
    assert Counter(call["label"] for call, _ in calls) == parse_counts(facts["by_name"])
    assert all(
        end["from"] == call["to"] and end["label"].startswith(call["label"] + " = ") for call, end in calls
    )
    assert len(of_kind(events, "exception")) == int(facts["returned_minus_1"])
    assert Counter(labels(of_kind(events, "message"))) == parse_counts(facts["signals"])
    assert Counter(labels(of_kind(events, "exit"))) == parse_counts(facts["exits"])
    assert len({e["from"] for e in events}) == max(int(facts["pids_in_prefixes"]), 1)
    assert len(of_kind(events, "spawn")) == sum(call["label"].startswith("clone") for call, _ in calls)
    assert set(count_diagnostics(info)) == ({"not_an_event"} if "summary" in name else set())


@pytest.mark.parametrize(
    "paths", [*([path] for path in sorted(STRACE.glob("f_*"))), FAMILY], ids=lambda p: p[0].name
)
def test_every_spelling_tells_the_same_story(cli, paths):
    story = summarize(cli.events(*paths))
    assert story == summarize(cli.events(STRACE / "f_o.strace")) and len(story) == 4


def test_midnight(cli):
    first, second = of_kind(cli.events(STRACE / "strace_midnight.strace"), "call")
    assert (payload_of(first), payload_of(second), second["ts"] - first["ts"]) == (b"a", b"b", 200_000)


def test_a_call_that_is_resumed_without_its_start(cli):
    path = STRACE / "strace_resumed_without_start.strace"
    calls = pairs(cli.events(path), "call")
    assert [(call["to"], call["label"], end and end["label"]) for call, end in calls] == [
        ("pid 71", "read", "read = 2"),
        ("pid 71", "close", "close = 0"),
        ("pid 72", "accept", None),
    ]
    assert calls[0][0]["contents"] == {"start": "unknown"}
    assert count_diagnostics(cli.info(path)) == {"incomplete_entry": 1}


@pytest.mark.parametrize(
    "first, second, gap",
    [
        ("10:00:01", "10:00:03", 2 * 10**9),
        ("10:00:01.000001", "10:00:01.000004", 3000),
        ("1790000000.000000001", "1790000000.000000003", 2),
        ("     0.000000", "     0.000250", 250_000),
        ("10:00:01.000001 (+     0.000000)", "10:00:01.000004 (+     0.000003)", 3000),
    ],
)
def test_times(cli, first, second, gap):
    events = read(cli, f"{first} close(3) = 0", f"{second} close(4) = 0")
    assert events[2]["ts"] - events[0]["ts"] == gap


def test_a_string_that_looks_like_the_end_of_a_line(cli):
    for name in ("f_o.strace", "f_ttt_i_n_xx.strace"):
        call, end = next(
            pair for pair in pairs(cli.events(STRACE / name), "call") if pair[0]["label"] == "write"
        )
        assert (
            payload_of(call).startswith(b'a") = 5 <unfinished ...>\n\0\xff\xc3\xa9')
            and end["label"] == "write = 58"
        )


def test_a_failure_names_its_error(cli):
    [failure] = of_kind(cli.events(STRACE / "plain.strace"), "exception")
    assert failure["label"] == "openat = ENOENT"
    assert failure["contents"] == {"result": -1, "error": "ENOENT", "remark": "No such file or directory"}


def test_a_signal_comes_from_its_sender(cli):
    events = cli.events(STRACE / "f_o.strace")
    signal = next(e for e in events if e["label"] == "SIGUSR1")
    assert ends(signal) == ends(of_kind(events, "spawn")[0])


def test_network_and_process_calls_come_before_the_rest(cli):
    def shown(detail):
        return set(
            labels(of_kind(cli.events("--detail", detail, FIXTURES / "one-run" / "session.strace"), "call"))
        )

    assert shown("75") == {"execve", "clone", "wait4", "exit_group"}
    assert shown("80") - shown("75") == {
        "socket",
        "bind",
        "listen",
        "accept",
        "connect",
        "sendto",
        "recvfrom",
        "close",
    }
    assert shown("90") - shown("80") == {"openat", "write", "clock_nanosleep"}
    assert {"brk", "mprotect", "arch_prctl"} < shown("100") - shown("90")


def test_other_text_on_standard_error(cli):
    events = read(
        cli,
        'write(2, "oops\\n", 5oops',
        ") = 5",
        "warning: low on soup",
        json.dumps({"from": "cook", "label": "stir"}),
        "close(2) = 0",
    )
    assert labels(events) == ["write", "write = 5", "stir", "close", "close = 0"]
    assert count_diagnostics(cli.info("in.strace")) == {"not_a_record": 1}


def test_a_cut_line_is_told(cli):
    path = cli.write("cut.strace", b'close(3) = 0\nwrite(1, "ab')
    assert labels(cli.events(path)) == ["close", "close = 0"]
    assert "cut.strace:2: the trace is cut short" in cli.run("events", "--strict", path, status=1).stderr


def test_a_last_line_needs_no_newline(cli):
    for last, notes in [
        ("close(4) = -1 EBADF (Bad file descriptor)", {}),
        ("close(4) = 0", {"incomplete_entry": 1}),
    ]:
        path = cli.write("pasted.strace", f"close(3) = 0\n{last}".encode())
        assert len(cli.events("--strict", path)) == 4 and count_diagnostics(cli.info(path)) == notes


@needs("strace")
@pytest.mark.parametrize(
    "options",
    [
        "-f",
        "-f -qq",
        "-f -ttt -T -yy -v -s99",
        "-f -r -i -n -xx",
        "-f -tt -Y -C",
        "-f -k",
        "-f -e write=1 -X verbose",
        "-ff -ttt -o out",
        "-f -t -y -o out",
    ],
)
def test_the_real_strace(cli, options):
    script = "/bin/echo soup; /bin/cat /no/such/file 2>&-; exit 7"
    done = subprocess.run(
        ["strace", *options.split(), "/bin/sh", "-c", script], cwd=cli.folder, capture_output=True
    )
    if done.returncode != 7 and (b"ermi" in done.stderr or b"not supported" in done.stderr):
        pytest.skip(done.stderr.decode())
    events = cli.events("--strict", *(cli.list_files() or [cli.write("err", done.stderr)]))
    shell, calls = events[0]["from"], pairs(events, "call")
    echo, cat = [e["to"] for e in of_kind(events, "spawn")]

    assert {e["from"] for e in events} == {shell, echo, cat}
    assert all(end is not None for _, end in calls)
    assert [call["to"] for call, _ in calls if payload_of(call) == b"soup\n"] == [echo]
    assert [
        (call["to"], call["contents"]["arguments"]) for call, _ in calls if call["label"] == "exit_group"
    ] == [(echo, "0"), (cat, "1"), (shell, "7")]
    assert [e["from"] for e in of_kind(events, "exit")] == ([] if "-qq" in options else [echo, cat, shell])


@pytest.mark.parametrize("entered, resumed, moment", [
    ("", "10:00:01 ", (None, None)),
    ("10:00:01 ", "", (36_001 * 10**9, "relative")),
    ("1790000000.5 ", "10:00:01 ", (1_790_000_000_500_000_000, "wall")),
])
def test_a_spawn_has_the_time_and_the_clock_of_its_call(cli, entered, resumed, moment):
    events = read(cli, f"7 {entered}clone(child_stack=NULL, flags=SIGCHLD <unfinished ...>",
                  f"7 {resumed}<... clone resumed>) = 8")
    assert {e["kind"]: (e.get("ts"), e.get("sv_clock")) for e in events if e["kind"] != "return"} == {
        "call": moment, "spawn": moment}
