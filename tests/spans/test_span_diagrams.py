"""What spans become, whatever their format."""
import csv
import random
from collections import Counter

import pytest

from cli.harness import count_diagnostics, parse
from span_harness import (CASES, FORMATS, SHOP, SHOP_DIAGRAM, TRACE, Span, arrows, count_spans, diagram,
                          jaeger, ns,
                          otlp, span_id, zipkin)


def show(cli, spans, write=otlp):
    return cli.events("--strict", cli.write("trace", write(spans)))


def notes(cli):
    return count_diagnostics(cli.info("trace"))


@pytest.mark.parametrize("name", FORMATS)
def test_a_trace_gives_its_diagram_in_any_order(cli, name):
    for seed in range(3):
        events = show(cli, random.Random(seed).sample(SHOP, len(SHOP)), FORMATS[name])
        assert diagram(events) == SHOP_DIAGRAM
    assert {e["tag"] for e in events} == {TRACE}
    assert all("pair" in e for e in events if e["kind"] != "message")
    assert events[2]["contents"] == {"key": "k7"}
    assert count_spans(events) == len(SHOP)
    assert cli.info("trace")["files"][0]["format"] == name
    assert notes(cli) == {}


def test_one_call_keeps_what_both_sides_said(cli):
    call = show(cli, SHOP)[1]
    assert call["contents"] == {"http.status_code": "201", "side": "callee", "server.address": "cart.local"}
    assert call["sv_span"] == {
        "kind": "server", "start": ns(120), "end": ns(480), "resource": {"service.name": "cart"},
        "client": {"id": span_id(2), "name": "POST", "attributes": {"side": "caller"}}}


def test_a_saved_trace_reads_the_same(cli):
    events = show(cli, SHOP)
    for name in ("saved.jsonl", "saved.seqv"):
        cli.run("export", "-o", name, "trace")
        assert [{**e, "sv_source": 0} for e in cli.events(name)] == [{**e, "sv_source": 0} for e in events]


def test_the_files_of_several_services_join(cli):
    names = [cli.write(service, write([span for span in SHOP if span.service == service]))
             for service, write in [("mail", zipkin), ("web", otlp), ("cart", jaeger)]]
    assert diagram(cli.events("--strict", *names)) == SHOP_DIAGRAM
    cli.run("export", "-o", "other.seqv", cli.write("other", {"from": "a", "ts": ns(9999)}))
    assert diagram(cli.events("--strict", *names, "other.seqv"))[:-1] == SHOP_DIAGRAM


def test_requests_that_overlap_do_not_nest_even_with_equal_ids(cli):
    later = [span._replace(trace="ab" * 16, start=span.start + 5, end=span.end + 5) for span in SHOP]
    events = {e["index"]: e for e in show(cli, SHOP + later)}
    assert all(events[e["pair"]]["tag"] == e["tag"] for e in events.values() if "pair" in e)
    stacks = parse(cli.run("tracebacks", "--match", "label = SELECT", "--format", "jsonl", "trace").stdout)
    assert [[events[index]["label"] for index in stack][-3:] for stack in stacks] == \
        [["price", "POST /add", "GET /buy"]] * 2
    assert all(len({events[index]["tag"] for index in stack}) == 1 for stack in stacks)


def test_calls_that_touch_keep_their_order(cli):
    spans = [Span(9 - n, 1, "a", "internal", f"step {n}", 10 * n, 10 * n + 10) for n in (2, 1, 0)]
    events = show(cli, spans + [Span(1, None, "a", "internal", "all", 0, 30)])
    assert [e["label"] or "end" for e in events] == \
        ["all", "step 0", "end", "step 1", "end", "step 2", "end", "end"]


@pytest.mark.parametrize("attributes, lane", [
    ({"peer.service": "billing", "db.system": "mysql"}, "billing"),
    ({"server.address": "db7", "db.system.name": "redis"}, "redis"),
    ({"server.address": "api.example.org", "server.port": "443"}, "api.example.org"),
    ({"server.address": "::1", "server.port": "81"}, "[::1]:81"),
    ({"http.url": "https://me:secret@example.org:8443/a?b"}, "example.org:8443"),
    ({}, "a"),
])
def test_a_peer_with_no_spans_gets_a_lane(cli, attributes, lane):
    assert show(cli, [Span(1, None, "a", "client", "ask", 0, 9, attributes)])[0]["to"] == lane


def test_a_lone_client_in_another_service_is_called_and_calls_on(cli):
    events = show(cli, [Span(1, None, "a", "server", "all", 0, 9),
                        Span(2, 1, "b", "client", "get", 2, 5, {"peer.service": "cache"})])
    assert [(e["from"], e["to"], e["pair"]) for e in events[1:5]] == \
        [("a", "b", 5), ("b", "cache", 4), ("cache", "b", 3), ("b", "a", 2)]


def test_a_broker_stands_in_for_the_missing_end(cli):
    events = show(cli, [SHOP[5]._replace(parent=None), SHOP[6]._replace(parent=None)])
    assert [(e["kind"], e["from"], e["to"]) for e in events if e["from"] != e["to"]] == \
        [("send", "web", "kafka"), ("receive", "kafka", "mail")]


def test_a_batch_consumer_receives_from_each_producer_that_it_links_to(cli):
    events = show(cli, [Span(1, None, "a", "producer", "one", 10, 11),
                        Span(2, None, "b", "producer", "two", 20, 21),
                        Span(3, None, "c", "consumer", "poll", 0, 50, links=[1, 2], trace="cd" * 16)])
    assert arrows(events) == [("a", "c", "one"), ("b", "c", "two")]
    receives = [e for e in events if e["kind"] == "receive"]
    assert [(e["ts"], e["sv_recorded_ts"], "pair" in e) for e in receives] == \
        [(ns(10), ns(0), True), (ns(20), ns(0), True)]


def test_a_client_with_several_servers_is_a_bar_with_an_arrow_to_each(cli):
    events = show(cli, [Span(1, None, "a", "client", "retry", 0, 90),
                        Span(2, 1, "b", "server", "one", 10, 20), Span(3, 1, "b", "server", "two", 30, 40)])
    assert arrows(events) == [("a", "b", "one"), ("a", "b", "two")]
    assert count_spans(events) == 3


@pytest.mark.parametrize("offset, word", [(-5000, "later"), (5000, "earlier")])
def test_a_wrong_clock_still_draws_cause_before_effect(cli, offset, word):
    spans = [span._replace(start=span.start + offset, end=span.end + offset,
                           events=[(time + offset, *rest) for time, *rest in span.events])
             if span.service == "cart" else span for span in SHOP]
    events = show(cli, spans)
    assert diagram(events) == SHOP_DIAGRAM
    assert events[1]["sv_span"]["start"] == ns(120 + offset)
    assert events[1]["sv_span"]["moved"] == f"drawn 5.00 ms {word} than recorded"
    assert [e["sv_recorded_ts"] for e in events if "sv_recorded_ts" in e] == \
        [ns(time + offset) for time in (130, 140, 150, 300, 400)]
    assert notes(cli) == {"clock_skew": 1}


def test_a_server_that_outlasts_a_timeout_is_not_moved(cli):
    show(cli, [Span(1, None, "a", "client", "ask", 0, 90, error="timeout"),
               Span(2, 1, "b", "server", "ask", 95, 99)])
    assert notes(cli) == {}


def test_a_span_that_comes_twice_is_shown_once(cli):
    assert diagram(show(cli, SHOP + SHOP)) == SHOP_DIAGRAM
    assert notes(cli) == {"repeated_record": len(SHOP)}


@pytest.mark.parametrize("length", [1, 2, 20_000])
def test_a_cycle_keeps_every_span(cli, length):
    spans = [Span(n + 1, n or length, "ab"[n % 2], "internal", "turn", n, 2 * length - n)
             for n in range(length)]
    info = cli.info(cli.write("trace", zipkin(spans)))
    assert info["events"] == 2 * length
    assert count_diagnostics(info)["missing_parent"] == 1


@pytest.mark.parametrize("name", FORMATS)
def test_any_tangle_keeps_every_span_and_pairs_every_call(cli, name):
    chance = random.Random(name)
    spans = [Span(chance.randrange(40), chance.randrange(45), chance.choice("abc"),
                  chance.choice(["internal", "server", "client", "producer", "consumer"]), "x",
                  start := chance.randrange(10**6), start + chance.randrange(10**5),
                  links=[chance.randrange(40)], trace=chance.choice([TRACE, "", *"123456789"]))
             for _ in range(600)]
    events = show(cli, spans, FORMATS[name])
    assert count_spans(events) == len(spans)
    assert all("pair" in e for e in events if e["kind"] == "call")


@pytest.mark.parametrize("name, n_spans, n_lanes, calls", [
    ("otlp_child_line_first.jsonl", 2, 2, [("waiter", "kitchen", "cook")]),
    ("otlp_empty_ids.jsonl", 2, 2, []),
    ("jaeger_link_cycle.json", 2, 2, [("waiter", "kitchen", "op-b2")]),
    ("zipkin_many_roots.json", 3, 3, []),
    ("zipkin_server_clock_behind.json", 2, 2, [("waiter", "kitchen", "op1")]),
])
def test_the_cases_that_trip_other_viewers(cli, name, n_spans, n_lanes, calls):
    events = cli.events("--strict", CASES / name)
    assert (count_spans(events), len({e["to"] for e in events}), arrows(events)) == (n_spans, n_lanes, calls)
    assert (events[0]["kind"], events[0]["from"], events[0]["parent"]) == ("call", "waiter", "")


def test_the_public_samples_give_their_cross_service_calls(cli, samples):
    facts = {}
    with open(samples / "EXPECTED.tsv") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            facts.setdefault(row["file"], {})[row["fact"]] = row["value"]
    traces = {name: fact for name, fact in facts.items() if "cross_service_edges" in fact}
    assert len(traces) >= 13

    def counts(text):
        return {name: int(n) for name, n in (part.split("=") for part in text.split("; ") if part != "-")}

    for name, fact in traces.items():
        events = cli.events("--strict", samples / name)
        services = counts(fact["spans_by_service"])
        edges = Counter(f"{origin}>{to}" for origin, to, _ in arrows(events) if to in services)
        assert edges == counts(fact["cross_service_edges"]), name
        assert count_spans(events) == int(fact["spans"]), name
        assert int(fact["start_min_ns"]) == min(min(e["ts"], e["sv_span"].get("start", e["ts"]))
                                                for e in events if e["kind"] == "call"), name
        if "leaf_client_calls_to_named_remote" in fact:
            leaves = Counter(f"{e['from']}>{e['to']}" for e in events
                             if e["kind"] == "call" and "peer" in e["sv_span"])
            assert leaves == counts(fact["leaf_client_calls_to_named_remote"]), name


def test_the_ten_route_calls_of_hotrod_stand_out(cli, samples):
    path = samples / "public" / "otlp_hotrod.json"
    assert "10 × GET /route" in cli.run("export", "--detail", "60", "--fold", "-o", "-", path).stdout
    rows = parse(cli.run("stats", "--sort", "own", "--format", "jsonl", path).stdout)
    assert (rows[0]["key"], rows[0]["count"]) == ("GET /route", 10)
