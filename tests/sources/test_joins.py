"""One diagram from a program's records, its system calls and its packets."""
from itertools import permutations

import pytest

from cli.harness import FIXTURES, labels
from packets import SECOND, TCP, UDP, ends, ip, payload_of, pcap, tcp, udp

RUN = FIXTURES / "one-run"
RECORDS, CALLS, PACKETS = RUN / "events.jsonl", RUN / "session.strace", RUN / "session.pcap"
PAYLOADS = {
    "order_wine": b"ORDER wine\n",
    "serve_wine": b"WINE red\n",
    "order_food": b"ORDER soup\n",
    "serve_food": b"FOOD soup\n",
    "pay": b"PAY 12\n",
    "receipt": b"RECEIPT 12\n",
    "ping": b"ping\n",
    "pong": b"pong\n",
}
LOOPBACK = ("127.0.0.1", "127.0.0.1")


def lanes(events):
    return {lane for event in events for lane in ends(event)}


def packet_ends(events):
    return [ends(event) for event in events if event.get("cat") == "pcap"]


@pytest.mark.parametrize(
    "paths", [*permutations([RECORDS, CALLS, PACKETS]), (RECORDS, CALLS, RUN / "session.pcapng")]
)
def test_each_payload_is_an_event_a_call_and_a_packet(cli, paths):
    events = cli.events("--strict", *paths)
    assert lanes(events) == {"pid 13773", "server", "client"} and len(events) == 20 + 168 + 16
    assert [e["ts"] for e in events] == sorted(e["ts"] for e in events)
    for label, payload in PAYLOADS.items():
        event, call, packet = [
            e for e in events if e["label"] == label or (payload_of(e) == payload and e["kind"] != "return")
        ]
        assert (event["label"], call["label"], packet["cat"]) == (label, "sendto", "pcap")
        assert call["from"] == event["from"] and ends(packet) == ends(event)


def test_the_detail_level_peels_the_layers(cli):
    def layers(detail):
        return {e.get("cat", "own") for e in cli.events("--detail", detail, RECORDS, CALLS, PACKETS)}

    assert [layers(detail) for detail in ("50", "70", "80")] == [
        {"own"},
        {"own", "pcap"},
        {"own", "pcap", "strace"},
    ]


def test_joining_can_be_turned_off(cli):
    assert lanes(cli.events("--no-join", RECORDS, CALLS, PACKETS)) == {
        "server",
        "client",
        "pid 13773",
        "pid 13774",
        "pid 13775",
        "127.0.0.1:47791",
        "127.0.0.1:34798",
        "127.0.0.1:49728",
    }


def test_a_saved_file_keeps_the_recorded_names_and_joins_again(cli):
    cli.run("export", "-o", "saved.jsonl", RECORDS, CALLS, PACKETS)
    for options in ([], ["--no-join"]):
        assert list(map(ends, cli.events(*options, "saved.jsonl"))) == list(
            map(ends, cli.events(*options, RECORDS, CALLS, PACKETS))
        )


def test_options_and_rules_name_the_joined_lanes(cli):
    cli.write("view.json", {"rules": [{"actor": "^server$", "rename": "kitchen"}]})
    events = cli.events("--view", "view.json", "--actors", "kitchen,client", RECORDS, CALLS, PACKETS)
    assert set(packet_ends(events)) == {("kitchen", "client"), ("client", "kitchen")}
    assert len(packet_ends(events)) == 16 and "accept" in labels(events)


def test_a_rule_joins_where_there_is_no_evidence(cli):
    cli.write(
        "view.json",
        {"rules": [{"actor": ":47791$", "rename": "server"}, {"actor": "^127", "rename": "client"}]},
    )
    assert len(lanes(cli.events(RECORDS, PACKETS))) == 5
    assert lanes(cli.events("--view", "view.json", RECORDS, PACKETS)) == {"server", "client"}


def write_calls(cli, *lines):
    """Each line is "PID MILLISECONDS CALL"."""
    parts = [line.split(" ", 2) for line in lines]
    return cli.write(
        "in.strace",
        "".join(f"{pid} {SECOND + int(ms) / 1000:.6f} {call}\n" for pid, ms, call in parts).encode(),
    )


def address(port, host="127.0.0.1"):
    return f'{{sa_family=AF_INET, sin_port=htons({port}), sin_addr=inet_addr("{host}")}}, 16'


def write_syns(cli, *ports):
    return cli.write(
        "in.pcap", pcap(*[ip(TCP, tcp("S", 1, ports=(port, 80)), LOOPBACK) for port in ports], gap_ms=100)
    )


def test_a_clients_port_is_found_by_time_without_yy(cli):
    calls = write_calls(
        cli,
        f"1 -50 bind(3, {address(80, '0.0.0.0')}) = 0",
        f"2 -1 connect(3, {address(80)}) = 0",
        f"3 99 connect(3, {address(80)}) = 0",
    )
    assert packet_ends(cli.events(calls, write_syns(cli, 5002, 5003))) == [
        ("pid 2", "pid 1"),
        ("pid 3", "pid 1"),
    ]


def test_a_port_that_two_processes_could_own_joins_neither(cli):
    calls = write_calls(
        cli,
        *[f"{pid} -9 bind(3, {address(80)}) = 0" for pid in (1, 4)],
        *[f"{pid} -1 connect(3, {address(80)}) = 0" for pid in (2, 3)],
    )
    assert packet_ends(cli.events(calls, write_syns(cli, 5002, 5003))) == [
        ("127.0.0.1:5002", "127.0.0.1:80"),
        ("127.0.0.1:5003", "127.0.0.1:80"),
    ]


def test_the_same_port_of_another_host_stays_apart(cli):
    calls = write_calls(cli, f"1 -9 bind(3, {address(4002, '0.0.0.0')}) = 0")
    assert packet_ends(cli.events(calls, cli.write("in.pcap", pcap(ip(UDP, udp(b"")))))) == [
        ("192.0.2.1:4001", "192.0.2.2:4002")
    ]


def test_threads_join_only_a_process_that_another_source_knows(cli):
    calls = write_calls(cli, "1 0 clone(flags=CLONE_VM|CLONE_THREAD) = 2", "2 1 close(3) = 0")
    assert lanes(cli.events(calls)) == {"pid 1", "pid 2"}

    def report(*actors):
        return cli.write(
            "in.jsonl",
            *[
                {"from": actor, "ts": SECOND * 10**9, "sv_source": {"name": "shop", "pid": 1}}
                for actor in actors
            ],
        )

    assert lanes(cli.events(calls, report("cook"))) == {"cook"}
    assert lanes(cli.events(calls, report("cook", "waiter"))) == {"cook", "waiter", "pid 1", "pid 2"}
