"""Small traces of calls and messages. Times are nanoseconds after T0."""
from cli.harness import T0, parse


def record(kind, at, label="", origin="a", to=None, **keys):
    return {"ts": T0 + at, "kind": kind, "from": origin, "to": to or origin, "label": label, **keys}


def call(at, label, origin="a", to=None, **keys):
    return record("call", at, label, origin, to, **keys)


def back(at, origin="a", to=None, **keys):
    return record("return", at, "", origin, to, **keys)


def ask(cli, *arguments, **options):
    return parse(cli.run(*arguments, "--format", "jsonl", **options).stdout)


def times(cli, *arguments):
    """The count, accumulated time and own time of each key."""
    rows = ask(cli, "stats", *arguments)
    return {row["key"]: (row["count"], row["total_ns"], row["own_ns"]) for row in rows}
