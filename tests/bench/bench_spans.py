"""Loading a million spans, in each of OTLP, Jaeger and Zipkin JSON, and in OTLP's protobuf.

The traces are a shop's: 20 spans in 6 services, with HTTP calls, database queries, internal work, a message
through a broker, span events and an error, and attributes as the usual instrumentations give them. Several
overlap at any time. OTLP comes as a collector writes it, a batch of one service on each line. `seqview-cli
info` loads all of it, which includes linking, ordering and pairing. `jq -c .` needs many times a document's
size in memory, so it reads a file of the same shape that is a twenty-fifth as large. The two are compared by
CPU time for each span, as medians of several runs. Protobuf is compared with the same spans in JSON.
"""

import json
import random
import re
import struct
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

from figures import judge, judge_load, measure, median_of

sys.path.append(str(Path(__file__).parents[1] / "spans"))

from otlp_protobuf import encode, field, with_length  # noqa: E402

N_SPANS = 1_000_000
SAMPLE_SHARE = 25
SMALL_SHARE = 4
REPEATS = 5
MIN_SPEEDUP = 15
MAX_GROWTH = 1.3

TRACES_IN_BATCH = 100
TRACE_INTERVAL_US = 3000
START_US = 1_790_000_000_000_000
KINDS = ["", "internal", "server", "client", "producer", "consumer"]
EVENTS_IN_TRACE = 34

Span = namedtuple("Span", "number parent service kind name start end attributes event error")


def make_trace():
    spans = []

    def add(parent, service, kind, name, start, end, attributes, event=None, error=None):
        spans.append(Span(len(spans), parent, service, kind, name, start, end, attributes, event, error))
        return len(spans) - 1

    def serve(parent, service, route, start, end):
        return add(parent, service, "server", f"GET {route}", start, end, {
            "http.request.method": "GET", "http.route": route, "url.path": route, "url.scheme": "http",
            "client.address": "10.0.3.17", "user_agent.original": "Go-http-client/1.1",
            "network.protocol.version": "1.1", "http.response.status_code": 200})

    def call(parent, service, route, start, end):
        client = add(parent, spans[parent].service, "client", "GET", start, end, {
            "http.request.method": "GET", "url.full": f"http://{service}:8080{route}",
            "server.address": service,
            "server.port": 8080, "network.protocol.version": "1.1", "http.response.status_code": 200})
        return serve(client, service, route, start + 90, end - 90)

    def query(parent, system, text, start, end, **outcome):
        add(parent, spans[parent].service, "client", text.split()[0], start, end, {
            "db.system.name": system, "db.query.text": text, "server.address": f"{system}.internal",
            "server.port": 5432}, **outcome)

    def work(parent, name, start, end, **outcome):
        return add(parent, spans[parent].service, "internal", name, start, end, {"shop.items": 3}, **outcome)

    root = serve(None, "frontend", "/checkout", 0, 12000)
    cart = call(root, "cart", "/cart", 100, 2000)
    query(cart, "redis", "HGETALL cart:?", 300, 700)
    query(cart, "redis", "EXPIRE cart:? ?", 800, 1500, error="timeout", event="exception")
    for start in (2100, 4100):
        query(call(root, "catalog", "/product", start, start + 1900), "postgresql",
              "SELECT name, price FROM products WHERE id = ?", start + 300, start + 1500)
    payment = call(root, "payment", "/charge", 6100, 10000)
    call(work(payment, "check limits", 6300, 9000, event="limits loaded"), "fraud", "/score", 6500, 8500)
    topic = {"messaging.system": "kafka", "messaging.destination.name": "orders"}
    add(add(root, "frontend", "producer", "send orders", 10100, 10300, topic), "mail", "consumer",
        "process orders", 10900, 14000, topic)
    work(root, "render", 10400, 11000)
    work(root, "compress", 11100, 11900)
    return spans


TRACE = make_trace()
SERVICES = sorted({span.service for span in TRACE})


def describe_resource(service):
    return {"host.name": f"{service}-7d9c5b6f4-x2k8p", "service.version": "1.4.2",
            "telemetry.sdk.language": "go",
            "telemetry.sdk.name": "opentelemetry", "telemetry.sdk.version": "1.31.0"}


def span_id(number):
    return f"<ids[{number}]>"


def otlp_attributes(attributes):
    return [{"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
            for key, value in attributes.items()]


def otlp_span(span):
    events = [{"timeUnixNano": f"<t+{span.start + 10}>417", "name": span.event}]
    return {"traceId": "<trace>", "spanId": span_id(span.number),
            "parentSpanId": "" if span.parent is None else span_id(span.parent), "flags": 257,
            "name": span.name,
            "kind": KINDS.index(span.kind), "startTimeUnixNano": f"<t+{span.start}>123",
            "endTimeUnixNano": f"<t+{span.end}>789", "attributes": otlp_attributes(span.attributes),
            **({"events": events} if span.event else {}),
            "status": {"code": 2, "message": span.error} if span.error else {}}


def jaeger_tags(attributes):
    types = {int: "int64", str: "string", bool: "bool"}
    return [{"key": key, "type": types[type(value)], "value": value} for key, value in attributes.items()]


def jaeger_span(span):
    references = [{"refType": "CHILD_OF", "traceID": "<trace>", "spanID": span_id(span.parent)}]
    logs = [{"timestamp": f"#<t+{span.start + 10}>#", "fields": jaeger_tags({"event": span.event or ""})}]
    return {"traceID": "<trace>", "spanID": span_id(span.number), "operationName": span.name,
            "references": [] if span.parent is None else references, "startTime": f"#<t+{span.start}>#",
            "duration": span.end - span.start,
            "tags": jaeger_tags({**span.attributes, "span.kind": span.kind,
                                 **({"error": True} if span.error else {})}),
            "logs": logs if span.event else [], "processID": f"p{SERVICES.index(span.service)}",
            "warnings": None}


def zipkin_span(span):
    annotations = [{"timestamp": f"#<t+{span.start + 10}>#", "value": span.event}]
    return {"traceId": "<trace>", **({} if span.parent is None else {"parentId": span_id(span.parent)}),
            "id": span_id(span.number), **({} if span.kind == "internal" else {"kind": span.kind.upper()}),
            "name": span.name, "timestamp": f"#<t+{span.start}>#", "duration": span.end - span.start,
            "localEndpoint": {"serviceName": span.service, "ipv4": "10.0.3.17"},
            **({"annotations": annotations} if span.event else {}),
            "tags": {**{key: str(value) for key, value in span.attributes.items()},
                     **({"error": span.error} if span.error else {})}}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def make_template(values):
    """A function of a trace's ids and start that gives the values as JSON, which makes writing them quick."""
    text = compact(values)[1:-1].replace('"#', "").replace('#"', "").replace("{", "{{").replace("}", "}}")
    return eval("lambda trace, ids, t: f" + repr(re.sub("<(.*?)>", r"{\1}", text)))


def list_traces(n_spans):
    chance = random.Random(1)
    return [(f"{chance.getrandbits(128):032x}", [f"{chance.getrandbits(64):016x}" for _ in TRACE],
             START_US + n * TRACE_INTERVAL_US + chance.randrange(1000)) for n in range(n_spans // len(TRACE))]


def write_otlp(out, traces):
    templates = {name: make_template([otlp_span(span) for span in reversed(TRACE) if span.service == name])
                 for name in SERVICES}
    for first in range(0, len(traces), TRACES_IN_BATCH):
        for name, template in templates.items():
            resource = compact({"attributes": otlp_attributes({"service.name": name,
                                                               **describe_resource(name)})})
            spans = ",".join(template(*trace) for trace in traces[first:first + TRACES_IN_BATCH])
            out.write(f'{{"resourceSpans":[{{"resource":{resource},"scopeSpans":[{{"scope":{{"name":"shop"}},'
                      f'"spans":[{spans}]}}]}}]}}\n')


def make_protobuf_template(span):
    """As make_template(). The fields are in the order of their numbers."""
    fields = otlp_span(span)
    name, attributes, ending = [encode({key: fields[key] for key in keys}, "span")
                                for keys in (["name", "kind"], ["attributes"], ["status", "flags"])]
    event = encode({"name": span.event}, "event") if span.event else None

    def time(tag, us, ns):
        return struct.pack("<BQ", tag, 1000 * us + ns)

    return lambda trace, ids, t: b"".join([
        b"\x0a\x10", bytes.fromhex(trace), b"\x12\x08", bytes.fromhex(ids[span.number]),
        b"" if span.parent is None else b"\x22\x08" + bytes.fromhex(ids[span.parent]), name,
        time(0x39, t + span.start, 123), time(0x41, t + span.end, 789), attributes,
        field(11, time(0x09, t + span.start + 10, 417) + event) if event else b"", ending])


def write_otlp_protobuf(out, traces):
    templates = {name: [make_protobuf_template(span) for span in reversed(TRACE) if span.service == name]
                 for name in SERVICES}
    for first in range(0, len(traces), TRACES_IN_BATCH):
        for name in SERVICES:
            resource = {"attributes": otlp_attributes({"service.name": name, **describe_resource(name)})}
            spans = [template(*trace) for trace in traces[first:first + TRACES_IN_BATCH]
                     for template in templates[name]]
            out.write(with_length(encode({"resourceSpans": {
                "resource": resource, "scopeSpans": {"scope": {"name": "shop"}, "spans": spans}}})))


def write_list(out, opening, template, traces, closing):
    for number, trace in enumerate(traces):
        out.write(("," if number > 0 else opening) + template(*trace))
    out.write(closing)


def write_jaeger(out, traces):
    processes = {f"p{number}": {"serviceName": name, "tags": jaeger_tags(describe_resource(name))}
                 for number, name in enumerate(SERVICES)}
    trace = {"traceID": "<trace>", "spans": [jaeger_span(span) for span in TRACE], "processes": processes}
    write_list(out, '{"data":[', make_template([trace]), traces, '],"errors":null}\n')


def write_zipkin(out, traces):
    write_list(out, "[", make_template([[zipkin_span(span) for span in TRACE]]), traces, "]\n")


def load(build, path, n_spans):
    usage = measure(build, build / "src/cli/seqview-cli", "info", "--strict", "--format", "jsonl", path)
    info = json.loads(usage.output)
    if info["events"] != n_spans // len(TRACE) * EVENTS_IN_TRACE or info["diagnostics"]:
        sys.exit(f"{n_spans} spans gave {usage.output}")
    return usage


def run_format(build, folder, name, write, traces):
    paths = {share: folder / f"spans-{share}.json" for share in (1, SMALL_SHARE, SAMPLE_SHARE)}
    n_spans = len(traces) * len(TRACE)
    for share, path in paths.items():
        with open(path, "w") as out:
            write(out, traces[:len(traces) // share])
    loads, small_loads, peers = [], [], []
    for _ in range(REPEATS):
        loads.append(load(build, paths[1], n_spans))
        small_loads.append(load(build, paths[SMALL_SHARE], n_spans // SMALL_SHARE))
        peers.append(measure(build, "jq", "-c", ".", paths[SAMPLE_SHARE], stdout=subprocess.DEVNULL))
    size = paths[1].stat().st_size
    for path in paths.values():
        path.unlink()

    seconds = median_of(loads).elapsed
    growth = seconds / (median_of(small_loads).elapsed * SMALL_SHARE)
    print(f"Targets for {n_spans:,} spans in {size / 1e6:.0f} MB of {name}")
    return all([
        judge_load("Load, against jq -c .", loads, peers, MIN_SPEEDUP, SAMPLE_SHARE),
        judge("Cost of a span, against a quarter as many", f"{growth:.2f}x", f"<= {MAX_GROWTH}",
              growth <= MAX_GROWTH, f"peak memory {max(usage.peak_bytes for usage in loads) / 1e6:.0f} MB"),
    ])


def run_protobuf(build, folder, traces):
    paths, n_spans = [folder / "spans.pb", folder / "spans.json"], len(traces) * len(TRACE)
    with open(paths[0], "wb") as binary, open(paths[1], "w") as text:
        write_otlp_protobuf(binary, traces)
        write_otlp(text, traces)
    rounds = [[load(build, path, n_spans) for path in paths] for _ in range(REPEATS)]
    own, other = [median_of(usages).seconds for usages in zip(*rounds)]
    print(f"Targets for {n_spans:,} spans in {paths[0].stat().st_size / 1e6:.0f} MB of OTLP protobuf")
    for path in paths:
        path.unlink()
    return judge("CPU time, against the same spans in JSON", f"{own / other:.2f}x", "<= 1", own <= other,
                 f"{own:.2f} s and {other:.2f} s")


def run(build, folder, n_spans=N_SPANS):
    traces = list_traces(n_spans)
    formats = [("OTLP JSON", write_otlp), ("Jaeger JSON", write_jaeger), ("Zipkin JSON", write_zipkin)]
    return all([*[run_format(build, folder, name, write, traces) for name, write in formats],
                run_protobuf(build, folder, traces)])
