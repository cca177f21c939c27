"""The ways in which programs spell the same records. write-records.c writes them."""

import subprocess
from collections import namedtuple

Spelling = namedtuple("Spelling", "title traits")

COMPACT = Spelling("Compact", [])
ORDINARY = Spelling("Ordinary: spaces, dates and an own key", ["spaces", "dates", "own-key"])
OTHERS = [
    Spelling("With spaces", ["spaces"]),
    Spelling("With a key of the user's own", ["own-key"]),
    Spelling("With RFC 3339 times", ["dates"]),
    Spelling("With the keys in another order", ["sorted"]),
    Spelling("With the keys shuffled on each line", ["shuffled"]),
]
# Each record's contents have an order number of their own, counted from here.
FIRST_ORDER = 1_000_000


def write_records(build, path, spelling, count):
    with path.open("w") as out:
        subprocess.run([build / "tests/bench/write-records", str(count), *spelling.traits], stdout=out,
                       check=True)
    return path
