"""Loading an et log of a million events, beside et_collector.

Each event's contents take about 60 bytes. "seqview-cli info" loads the log into its store, as every command
does, and et_collector loads it as et_viewer does. Both print how many events they hold. Times are CPU
seconds, the median of three runs each, less the time that Erlang takes to start; its schedulers do not spin.
Memory is the peak resident size.
"""

import json
import subprocess
from pathlib import Path

from figures import judge, measure, median_of

COUNT = 1_000_000
RUNS = 3


def run(build, folder):
    subprocess.run(["erlc", "-o", folder, Path(__file__).parent / "et_log.erl"], check=True)
    log = folder / "million.etrace"

    def erl(expression):
        return measure(build, "erl", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none", "-noshell",
                       "-pa", folder, "-eval", f"{expression}, halt().")

    erl(f'ok = et_log:write("{log}", {COUNT}, atoms)')
    start = erl("ok")
    cli = build / "src/cli/seqview-cli"
    runs = [(measure(build, cli, "info", "--strict", "--format=jsonl", log), erl(f'et_log:load("{log}")'))
            for _ in range(RUNS)]
    ours, theirs = map(median_of, zip(*runs))
    assert int(theirs.output) == json.loads(ours.output)["events"] == COUNT
    assert f"{{order,{COUNT}}}" in measure(build, cli, "events", f"--where=index = {COUNT}", log).output

    their_seconds, cpu_speed = theirs.elapsed - start.elapsed, (theirs.seconds - start.seconds) / ours.seconds
    speed, memory = their_seconds / ours.elapsed, ours.peak_bytes / theirs.peak_bytes
    print(f"An et log of 1 million events, {log.stat().st_size >> 20} MiB")
    return all([
        judge("Loading speed, against et_collector", f"{speed:.1f}x", ">= 8x", speed >= 8,
              f"{ours.elapsed:.2f} s against {their_seconds:.2f} s elapsed; {cpu_speed:.1f}x in CPU time"),
        judge("Peak memory, against et_collector", f"{memory:.2f}x", "<= 0.5x", memory <= 0.5,
              f"{ours.peak_bytes >> 20} MiB against {theirs.peak_bytes >> 20} MiB"),
    ])
