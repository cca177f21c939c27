"""The summary, for people and for scripts."""
import gzip

from cli.harness import T0, encode, event

LINES = [event(ts=T0), b"{oops\n", event(to="c", ts=T0 + 2 * 10**9),
         {"kind": "loss", "from": "a", "ts": T0, "contents": {"count": 1200}}]


def test_json_has_every_member(cli):
    info = cli.info(cli.write("in.gz", gzip.compress(encode(*LINES))))
    malformed, lost = info.pop("diagnostics")
    assert info == {"events": 3, "actors": 3, "lost": 1200, "skipped": 1, "first_ts": T0,
                    "last_ts": T0 + 2 * 10**9,
                    "files": [{"name": "in.gz", "format": "jsonl, gzip", "records": 3}],
                    "sources": [{"name": "in.gz", "events": 3, "lost": 1200}]}
    assert malformed.pop("message").startswith("record skipped") and malformed.pop("hint")
    assert malformed == {"name": "malformed_record", "count": 1, "input": "in.gz", "line": 2}
    assert (lost["name"], lost["count"]) == ("events_lost", 1200)


def test_text_says_the_same(cli):
    text = " ".join(cli.run("info", cli.write("in", *LINES)).stdout.split())
    for expected in ["File in (jsonl): 3 records", "Events 3", "Actors 3", "Time 2026-09-21T14:13:20",
                     "in: 3 events, 1,200 lost", "in:2: record skipped"]:
        assert expected in text


def test_a_file_without_times_has_no_range(cli):
    assert "first_ts" not in cli.info(cli.write("in", event()))
    assert "no clock" in cli.run("info", "in").stdout
