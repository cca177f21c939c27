"""Exports to OTLP and Zipkin JSON."""
import json
import re
import time

import pytest

from cli.harness import event
from span_harness import SHOP, SHOP_DIAGRAM, TRACE, Span, arrows, diagram, ns, otlp, span_id, us

RECORDS = [
    event("order", "fred", "bob", kind="call", ts=ns(0), tag="table 7",
          contents={"dish": "soup", "error": None}),
    event("think", "bob", "bob", ts=ns(10), contents="hm"),
    event("cook", "bob", "hank", kind="call", ts=ns(20), cat="kitchen", contents=[1, 2.5, 2**70]),
    event("burnt", "hank", "bob", kind="exception", ts=ns(30)),
    event("bell", "bob", "hank", kind="send", id="m", ts=ns(40)),
    event("sorry", "bob", "fred", kind="return", ts=ns(50), contents={"coins": 0}),
    event("bell", "bob", "hank", kind="receive", id="m", ts=ns(60)),
    event("wave", "fred", "renee", ts=ns(70)),
    event("wait", "fred", "renee", kind="call", ts=ns(80)),
    event("", "fred", "fred", kind="loss", ts=ns(90), contents={"count": 3}),
]
both_formats = pytest.mark.parametrize("name", ["otlp", "zipkin"])


def export(cli, name, *arguments):
    cli.run("export", "-o", f"out.{name}.json", *arguments)
    return json.loads(cli.read(f"out.{name}.json"))


def list_otlp_spans(document):
    return [span for resource in document["resourceSpans"] for scope in resource["scopeSpans"]
            for span in scope["spans"]]


@both_formats
def test_a_trace_comes_back_the_same(cli, name):
    before = cli.events(cli.write("trace", otlp(SHOP)))
    export(cli, name, "trace")
    after = cli.events("--strict", f"out.{name}.json")
    assert diagram(after) == SHOP_DIAGRAM
    assert [(e["tag"], e.get("id"), e.get("parent")) for e in after] == \
        [(e["tag"], e.get("id"), e.get("parent")) for e in before]
    assert [(e.get("contents"), e.get("sv_span")) for e in after[:3]] == \
        [(e.get("contents"), e.get("sv_span")) for e in before[:3]]


@both_formats
def test_the_public_samples_come_back_with_the_same_arrows(cli, samples, name):
    paths = [path for kind in ("otlp", "jaeger", "zipkin") for path in (samples / "public").glob(f"{kind}_*")]
    assert paths
    for path in paths:
        export(cli, name, path)
        assert sorted(arrows(cli.events(f"out.{name}.json"))) == sorted(arrows(cli.events(path))), path


@both_formats
def test_a_view_with_less_detail_keeps_its_arrows_in_one_trace(cli, name):
    export(cli, name, "--detail", "50", cli.write("trace", otlp(SHOP)))
    done = cli.run("events", f"out.{name}.json")
    assert "price" not in done.stdout and "cache miss" not in done.stdout and done.stderr == ""
    assert arrows(cli.events(f"out.{name}.json")) == arrows(cli.events("trace"))


def test_recorded_times_are_exported_and_not_the_mended_ones(cli):
    spans = [Span(1, None, "a", "client", "ask", 100, 200), Span(2, 1, "b", "server", "ask", 0, 50),
             Span(3, 2, "b", "internal", "work", 10, 20)]
    assert [(s["id"], s["timestamp"], s["duration"])
            for s in export(cli, "zipkin", cli.write("t", otlp(spans)))] == \
        [(span_id(s.number), us(s.start), s.end - s.start) for s in spans]


def test_events_become_zipkin_spans(cli):
    spans = export(cli, "zipkin", cli.write("records", *RECORDS))
    places = {span["id"]: place for place, span in enumerate(spans)}
    assert [(s.get("kind"), s["localEndpoint"]["serviceName"], s["name"], places.get(s.get("parentId")),
             s["timestamp"] - us(0), s["duration"]) for s in spans] == [
        ("CLIENT", "fred", "order", None, 0, 50), ("SERVER", "bob", "order", 0, 0, 50),
        ("CLIENT", "bob", "cook", 1, 20, 10), ("SERVER", "hank", "cook", 2, 20, 10),
        ("PRODUCER", "bob", "bell", 1, 40, 1), ("CONSUMER", "hank", "bell", 4, 60, 1),
        ("PRODUCER", "fred", "wave", None, 70, 1), ("CONSUMER", "renee", "wave", 6, 70, 1),
        ("CLIENT", "fred", "wait", None, 80, 10), ("SERVER", "renee", "wait", 8, 80, 10),
        (None, "seqview", "events lost", None, 90, 1)]
    assert len({s["traceId"] for s in spans[:6]}) == len({s["traceId"] for s in spans[6:]}) == 1
    assert all(re.fullmatch("[0-9a-f]{32} [0-9a-f]{16}", f"{s['traceId']} {s['id']}") for s in spans)
    assert spans[1]["tags"] == {"dish": "soup", "contents.error": "null", "seqview.tag": "table 7",
                                "seqview.result": '{"coins":0}', "seqview.return": "sorry"}
    assert spans[1]["annotations"] == [{"timestamp": us(10), "value": '"think":{"contents":"hm"}'}]
    assert spans[3]["tags"]["error"] == "burnt"
    assert spans[9]["tags"] == {"seqview.unfinished": "true"}
    assert "3 events lost" in spans[10]["tags"]["error"]


def test_events_become_otlp_spans(cli):
    spans = list_otlp_spans(export(cli, "otlp", cli.write("records", *RECORDS)))
    cook = next(span for span in spans if (span["name"], span["kind"]) == ("cook", 2))
    assert len(spans) == 11
    assert (cook["startTimeUnixNano"], cook["endTimeUnixNano"]) == (str(ns(20)), str(ns(30)))
    assert cook["status"] == {"code": 2, "message": "burnt"}
    assert cook["attributes"] == [{"key": "contents", "value": {"arrayValue": {"values": [
        {"intValue": "1"}, {"doubleValue": 2.5}, {"stringValue": str(2**70)}]}}}]
    assert cli.events("--where", "label = cook", "out.otlp.json")[0]["cat"] == "kitchen"


def test_two_machines_share_a_trace_by_its_tag_but_no_span_ids(cli):
    first, second = (export(cli, "zipkin", cli.write(name, event("x", name, name, ts=ns(0), tag="order 7"),
                                                     event("y", name, name, ts=ns(1), tag=TRACE)))
                     for name in "ab")
    assert [s["traceId"] for s in first] == [s["traceId"] for s in second]
    assert first[1]["traceId"] == TRACE
    assert len({s["id"] for s in first + second}) == 4


def test_events_with_no_clock_get_times_that_a_server_keeps(cli):
    done = cli.run("export", "--format", "zipkin", "-o", "-",
                   cli.write("r", event("1", to="a"), event("2", to="a")))
    first, second = (span["timestamp"] for span in json.loads(done.stdout))
    assert first < second and abs(second / 1e6 - time.time()) < 600
    assert "have no date" in done.stderr


@both_formats
def test_awkward_text_stays_text(cli, name):
    text = '"\\\0\n\u2028é😀'
    export(cli, name, cli.write("r", event(text, text, "b", kind="call", ts=ns(0), contents={text: text})))
    call = cli.events("--strict", f"out.{name}.json")[0]
    assert (call["from"], call["label"], call["contents"][text]) == (text, text, text)
