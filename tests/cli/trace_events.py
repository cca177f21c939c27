"""Helpers for the tests of Chrome and Pony traces."""
import gzip
import json
from collections import Counter, defaultdict


def read_expected(path, prefix=""):
    """What another program counted: {file: {fact: value}}."""
    facts = defaultdict(dict)
    for name, fact, value, *_ in (line.split("\t") for line in path.read_text().splitlines() if "\t" in line):
        if name.startswith(prefix):
            facts[name][fact] = value
    return facts


def parse_counts(text):
    """From "a=1; b=2"."""
    parts = [part.rpartition("=") for part in text.split("; ") if part != "-"]
    return Counter({name: int(count) for name, _, count in parts})


def unpack(path):
    return gzip.decompress(path.read_bytes())


def entry(phase, ts, name="n", tid=1, **keys):
    return {"ph": phase, "ts": ts, "name": name, "pid": 1, "tid": tid, **keys}


def write_trace(cli, *entries):
    return cli.write("trace.json", json.dumps(entries).encode())


def of_kind(events, *kinds):
    return [event for event in events if event["kind"] in kinds]


def pairs(events, kind):
    """Each call or send with what closed it, or with None."""
    by_index = {event["index"]: event for event in events}
    return [(event, by_index.get(event.get("pair"))) for event in of_kind(events, kind)]


def count_pairs(events):
    """As "pairs/unclosed/stray ends"."""
    calls = Counter("pair" in event for event in of_kind(events, "call"))
    return calls[True], calls[False], sum("pair" not in event for event in of_kind(events, "return"))


def without_source(events):
    return [{key: value for key, value in event.items() if key != "sv_source"} for event in events]
