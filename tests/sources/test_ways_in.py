"""Captures and system calls read alike from a file, gzip, a pipe, a socket and a saved file."""
import gzip
import json
import subprocess

import pytest

from cli.harness import FIXTURES, labels, read_line, wait_until
from cli.trace_events import without_source
from packets import UDP, Pcapng, ip, pcap, udp

RUN = FIXTURES / "one-run"
STARTS = {
    "pcap": (pcap(ip(UDP, udp(b"hi"))), 'UDP len=2 "hi"'),
    "pcapng": (Pcapng().interface().packet(ip(UDP, udp(b"hi"))).bytes, 'UDP len=2 "hi"'),
    "strace": (b"7 1790000000.000100 accept(4, NULL, NULL <unfinished ...>\n", "accept"),
}


@pytest.mark.parametrize("name", ["session.pcap", "session.pcapng", "session.strace"])
def test_every_way_in_gives_the_same_events(cli, name):
    data, events = (RUN / name).read_bytes(), without_source(cli.events(RUN / name))
    assert len(events) >= 16
    assert without_source(cli.events(cli.write("misnamed.json", gzip.compress(data)))) == events
    assert without_source(cli.events("-", input=data)) == events
    assert without_source(cli.events("-", input=gzip.compress(data))) == events

    cli.run("export", "-o", "saved.jsonl", RUN / name)
    assert without_source(cli.events("--strict", "saved.jsonl")) == events

    for output, sent in [("plain.jsonl", data), ("packed.jsonl", gzip.compress(data))]:
        recorder = cli.record(output=output)
        recorder.connect().send(sent).finish()
        recorder.stop()
        assert without_source(cli.events(output)) == events


@pytest.mark.parametrize("name", STARTS)
def test_a_stream_is_shown_before_it_ends(cli, name):
    start, label = STARTS[name]
    process = cli.start("events", "--follow", "--format", "jsonl", "-", stdin=subprocess.PIPE)
    process.stdin.write(start)
    assert json.loads(read_line(process.stdout))["label"] == label

    recorder = cli.record()
    recorder.connect().send(start)
    wait_until(lambda: json.dumps(label) in cli.read("out.jsonl"))
    assert labels(recorder.stop()) == [label]


@pytest.mark.parametrize(
    "data", [b"\x7fELF\2\1\1" + bytes(99), b"name,price\nsoup,3\n", gzip.compress(b"<xml/>\n")]
)
def test_an_unknown_format_lists_those_that_are_read(cli, data):
    message = cli.run("events", cli.write("odd.pcap", data), status=1).stderr.splitlines()[-1]
    assert "odd.pcap: nothing in it can be read" in message
    assert all(
        f" {name}" in message for name in ["jsonl", "pcap,", "pcapng", "strace", "chrome", "pony", "gzip"]
    )


def test_a_known_format_without_events_is_not_called_unknown(cli):
    path = cli.write(
        "names.json", {"traceEvents": [{"ph": "M", "name": "process_name", "args": {"name": "a"}}]}
    )
    assert "its format is known (chrome)" in cli.run("events", path, status=1).stderr
