"""Loading logs through a mapping, against the same events as records."""

import json
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Callable

from figures import judge, measure, median_of, milliseconds, show

COUNT = 1_000_000
REPEATS = 5
MAX_RATIO = 3

MAP = ["--map", "ts={time}", "--map", "from={service}", "--map", "label={msg}", "--map", "detail={verbosity}"]
FLAT = [*MAP, "--map", "to={peer}"]
TEXT = "{time} {verbosity} {service} -> {peer}: {msg} (order {order}, table {table}, {dish})"
PATTERN = r"^(?<ts>\S+) (?<detail>\d+) (?<from>\w+) -> (?<to>\w+): (?<label>[^(]+) \((?<rest>.*)\)"

Fields = dict[str, Any]


def to_fields(record: Fields) -> Fields:
    """As a logging library writes it: with a date, and its other fields beside the usual ones."""
    seconds, ns = divmod(record["ts"], 10**9)
    time = datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S") + f".{ns // 1000:06}Z"
    return {"time": time, "verbosity": record["detail"], "service": record["from"], "peer": record["to"],
            "msg": record["label"], **record["contents"]}


def to_json(fields: Fields) -> str:
    return json.dumps({**fields, "peer": {"name": fields["peer"]}}, separators=(",", ":"))


def to_logfmt(fields: Fields) -> str:
    return " ".join(f'{key}="{value}"' if " " in str(value) else f"{key}={value}" for key,
                    value in fields.items())


def to_csv(fields: Fields) -> str:
    return ",".join(map(str, fields.values()))


def to_text(fields: Fields) -> str:
    return TEXT.format(**fields)


def write_log(records: Path, log: Path, spell: Callable[[Fields], str]) -> None:
    with records.open() as lines, log.open("w") as out:
        for number, line in enumerate(lines):
            fields = to_fields(json.loads(line))
            if number == 0 and spell is to_csv:
                print(",".join(fields), file=out)
            print(spell(fields), file=out)


def load(build: Path, *arguments: object) -> tuple[float, float]:
    """The medians of the elapsed time and of the CPU time."""
    runs = [measure(build, build / "src/cli/seqview-cli", "info", "--strict", "--format", "jsonl", *arguments)
            for _ in range(REPEATS)]
    if json.loads(runs[0].output)["events"] != COUNT:
        sys.exit(f"expected {COUNT} events, but got {runs[0].output}")
    return median_of(runs).elapsed, median_of(runs).seconds


def run(build: Path, folder: Path) -> bool:
    records, log = folder / "records.jsonl", folder / "app.log"
    subprocess.run([build / "tests/bench/generate", "plain", str(COUNT), records], check=True,
                   stdout=subprocess.DEVNULL)
    write_log(records, log, to_json)
    own, own_cpu = load(build, records)
    mapped, mapped_cpu = load(build, *MAP, "--map", "to={peer.name}", log)
    print("Targets")
    is_met = judge("Load 1 million JSON lines, against records", f"{mapped / own:.2f}x", f"<= {MAX_RATIO}",
                   mapped / own <= MAX_RATIO,
                   f"{milliseconds(mapped)} against {milliseconds(own)}; "
                   f"{mapped_cpu / own_cpu:.2f}x in CPU time")
    print("No target")
    for name, spell, options in [("logfmt", to_logfmt, FLAT), ("CSV", to_csv, FLAT),
                                 ("text", to_text, ["--pattern", PATTERN])]:
        write_log(records, log, spell)
        show(f"Load 1 million lines of {name}", milliseconds(load(build, *options, log)[0]))
    return bool(is_met)
