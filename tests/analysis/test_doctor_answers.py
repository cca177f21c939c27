"""The commands give erlang_doctor's answers. test-doctor.c asks the library all of its queries."""
import gzip
import json

import pytest

from analysis_records import ask, times
from cli.harness import FIXTURES

DOCTOR = FIXTURES / "doctor"
FLAGS = {"output": "--output", "format": "--shape", "limit": "--limit", "max_depth": "--max-depth",
         "min_count": "--min-count", "max_size": "--limit", "min_time_ns": "--min-time"}


def read_tsv(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def list_trees(cli, *arguments):
    return [[row["total_ns"], row["count"], row["label"], row["contents"]]
            for row in ask(cli, "trees", *arguments)]


def list_tables(suffix):
    return sorted(path.name.removesuffix(suffix) for path in DOCTOR.glob("*" + suffix))


@pytest.mark.parametrize("name", list_tables(".stats.tsv"))
def test_statistics(cli, name):
    found = times(cli, DOCTOR / f"{name}.jsonl.gz")
    expected = {key: tuple(map(int, rest)) for key, *rest in read_tsv(DOCTOR / f"{name}.stats.tsv")}
    assert found == expected
    assert [row[1] for row in found.values()] == [row[1] for row in expected.values()]


@pytest.mark.parametrize("name", list_tables(".trees.tsv"))
def test_trees(cli, name):
    found = list_trees(cli, DOCTOR / f"{name}.jsonl.gz")
    assert [list(map(str, row)) for row in found] == read_tsv(DOCTOR / f"{name}.trees.tsv")


def answer(cli, trace, query):
    op, options = query["op"], dict(query["options"])
    flags = ["--outermost-first"] if options.pop("order", None) == "bottom_up" else []
    if op == "top_call_trees" and options.pop("output", None) == "complete":
        flags.append("--complete")
    flags += [f"{FLAGS[name]}={value}" for name, value in options.items()]
    match = " and ".join(f"{key} = {json.dumps(value)}" for key, value in query["match"].items())
    if op == "top_call_trees":
        return list_trees(cli, trace, *flags)
    if op in ("tracebacks", "ranges"):
        return ask(cli, op, trace, "--match", match, *flags)
    if op in ("traceback", "range"):
        flags += ["--output=all"] if op == "traceback" else []
        return (ask(cli, op + "s", trace, "--match", match, "--limit=1", *flags) or [None])[0]
    flags += ["--back"] * op.endswith("prev") + ["--same-actor"] * op.startswith("seq")
    found = ask(cli, "step", trace, f"--from={query['match']['index']}", *flags,
                status=int(not query["answer"]))
    return found[0]["index"] if found else None


def list_queries(name):
    """For each operation and set of options, the query with the longest answer."""
    queries = json.loads(gzip.decompress((DOCTOR / f"{name}.queries.json.gz").read_bytes()))
    queries.sort(key=lambda query: len(str(query.get("intended", query["answer"]))) * bool(query["answer"]))
    return {f"{query['op']} {query['options']}": query for query in queries
            if query["op"] not in ("filter", "call_stat")}


@pytest.mark.parametrize("query", list_queries("shop").values(), ids=list(list_queries("shop")))
def test_query(cli, query):
    assert answer(cli, DOCTOR / "shop.jsonl.gz", query) == query.get("intended", query["answer"])
