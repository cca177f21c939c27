"""Loading, filtering, counting and listing records as users write them, beside simdjson and DuckDB.

Each figure is a whole command's elapsed time: the median of five runs, in which the contenders take turns.
simdjson only parses. DuckDB loads the records into a table, and answers questions from Parquet, where each
key of the contents is a column. BENCH_ORDINARY_RECORDS sets another size.
"""

import json
import os
import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

from figures import judge, measure, median_of, milliseconds, show
from spellings import COMPACT, FIRST_ORDER, ORDINARY, write_records

COUNT = int(os.environ.get("BENCH_ORDINARY_RECORDS", 2_000_000))
RUNS = 5
# jq reads so many times fewer records, and is scaled up.
JQ_SHARE = 10

MAX_LOAD_RATIO = 1
MAX_FILTER_RATIO = 1.5
MAX_STATISTICS_RATIO = 4
MAX_LISTING_RATIO = 3


def build_simdjson_program(folder):
    program = folder / "simdjson-parse"
    # With threads, as Debian builds the library, parse_many indexes the next batch on a second core.
    subprocess.run(["c++", "-std=c++17", "-O3", "-DNDEBUG", "-DSIMDJSON_THREADS_ENABLED=1", "-pthread", "-o",
                    program, Path(__file__).parent / "simdjson-parse.cpp", "-lsimdjson"], check=True)
    return program


def expect_same(what, *answers):
    if not answers[0] or any(answer != answers[0] for answer in answers):
        sys.exit(f"{what}: the answers are empty or differ: {[str(answer)[:200] for answer in answers]}")


def judge_ratio(what, ours, theirs, limit):
    return judge(what, f"{ours / theirs:.2f}x", f"<= {limit}", ours / theirs <= limit,
                 f"{milliseconds(ours)} against {milliseconds(theirs)}")


def show_ratio(what, ours, theirs):
    show(what, f"{ours / theirs:.2f}x", f"{milliseconds(ours)} against {milliseconds(theirs)}")


class Bench:
    def __init__(self, build, folder):
        self.build, self.folder = build, folder
        self.cli = build / "src/cli/seqview-cli"
        self.duckdb = os.environ.get("SEQVIEW_DUCKDB") or shutil.which("duckdb")
        if self.duckdb is None:
            sys.exit("there is no duckdb on PATH or in SEQVIEW_DUCKDB; ./dev bench installs one")
        self.simdjson = build_simdjson_program(folder)
        self.capture, self.parquet = folder / "records.seqv", folder / "records.parquet"

    def sql(self, statements):
        return [self.duckdb, "-init", os.devnull, "-jsonlines", "-c", statements]

    def ask(self, command):
        return [json.loads(line) for line in measure(self.build, *command).output.splitlines()]

    def time_in_turns(self, *commands):
        rounds = [[measure(self.build, *command, stdout=subprocess.DEVNULL) for command in commands]
                  for _ in range(RUNS)]
        return [median_of(runs).elapsed for runs in zip(*rounds)]

    def count_lines(self, command):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            return sum(1 for _ in process.stdout)

    def judge_reading(self, spelling):
        """Returns the verdict, the file and the seconds of its load."""
        records = write_records(self.build, self.folder / "records.jsonl", spelling, COUNT)
        info = [self.cli, "info", "--strict", "--format", "jsonl", records]
        listing = [self.cli, "events", "--format", "jsonl", records]
        parse = [self.simdjson, records]
        table = self.sql(f"CREATE TABLE records AS FROM read_ndjson('{records}'); "
                         "SELECT count(*) AS events FROM records")
        expect_same("the number of records", COUNT, self.ask(info)[0]["events"], self.ask(parse)[0],
                    self.ask(table)[0]["events"], self.count_lines(listing))
        load, simdjson, duckdb, listed = self.time_in_turns(info, parse, table, listing)

        print(f"{spelling.title}, {COUNT:,} records in {records.stat().st_size / 1e6:.0f} MB (elapsed time)")
        is_met = judge_ratio("Load, against simdjson's parsing", load, simdjson, MAX_LOAD_RATIO)
        show_ratio("Load, against DuckDB's", load, duckdb)
        is_met &= judge_ratio("List as JSON Lines, against the load", listed, load, MAX_LISTING_RATIO)
        return is_met, records, load

    def show_jq(self, load):
        sample = write_records(self.build, self.folder / "sample.jsonl", ORDINARY, COUNT // JQ_SHARE)
        jq = self.time_in_turns(["jq", "-c", ".", sample])[0] * JQ_SHARE
        show("Load, against jq -c .", f"{jq / load:.1f}x faster", f"{milliseconds(load)} against {jq:.1f} s")

    def convert(self, records):
        measure(self.build, self.cli, "export", "-o", self.capture, records)
        measure(self.build, *self.sql(f"COPY (FROM read_ndjson('{records}')) TO '{self.parquet}'"))

    def time_filter(self, path, value):
        commands = ([self.cli, "events", "--format", "jsonl", "--where", f"{path} = {value}", self.capture],
                    self.sql(f"FROM '{self.parquet}' WHERE {path} = {value}"))
        essence = itemgetter("from", "to", "label", "contents", "host")
        expect_same(f"{path} = {value}", *(list(map(essence, self.ask(each))) for each in commands))
        return self.time_in_turns(*commands)

    def time_statistics(self, path):
        commands = ([self.cli, "stats", "--format", "jsonl", "--by", path, self.capture],
                    self.sql(f"SELECT {path} AS key, count(*) AS count FROM '{self.parquet}' GROUP BY key"))
        expect_same(f"statistics by {path}",
                    *({group["key"]: group["count"] for group in self.ask(each)} for each in commands))
        return self.time_in_turns(*commands)

    def judge_questions(self):
        print("A capture of the ordinary records, against DuckDB on Parquet (elapsed time)")
        is_met = judge_ratio("Filter by a value that one event has",
                             *self.time_filter("contents.order", FIRST_ORDER + COUNT // 2), MAX_FILTER_RATIO)
        show_ratio("Filter by one that a fifth have, and list them",
                   *self.time_filter("contents.dish", "'tea'"))
        return is_met & judge_ratio("Statistics by a contents path", *self.time_statistics("contents.dish"),
                                    MAX_STATISTICS_RATIO)


def run(build, folder):
    bench = Bench(build, folder)
    is_compact_met, _, _ = bench.judge_reading(COMPACT)
    is_ordinary_met, records, load = bench.judge_reading(ORDINARY)
    bench.show_jq(load)
    bench.convert(records)
    return all([is_compact_met, is_ordinary_met, bench.judge_questions()])
