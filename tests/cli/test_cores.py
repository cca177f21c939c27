"""A listing that several cores write is the one that one core writes."""
import os

import pytest

from cli.harness import T0, encode, event

COUNT = 90_000

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is only one core")


def keep_to_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def make_record(n):
    """One record is larger than a thread holds back, and one declares a clock, which changes all after it."""
    clock = {"sv_clock": "monotonic"} if n == 50_000 else {"sv_clock": "wall"} if n == 50_001 else {}
    return event(f"op{n % 7}", ts=T0 + n * n, contents={"n": "x" * 1_200_000 if n == 30_000 else n}, **clock)


@pytest.mark.parametrize("options", [["--format", "jsonl"], ["--time", "previous"]], ids=["jsonl", "text"])
def test_listings_are_the_same(cli, options):
    name = cli.write("in", encode(*map(make_record, range(COUNT))))
    alone = cli.run("events", *options, name, preexec_fn=keep_to_one_core).stdout.splitlines()
    shared = cli.run("events", *options, name).stdout.splitlines()
    assert len(alone) == len(shared) == COUNT
    assert [n for n in range(COUNT) if alone[n] != shared[n]] == []
    assert "jsonl" not in options or ("sv_clock" in shared[-1] and "sv_clock" not in shared[49_999])
