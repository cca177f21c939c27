"""A burst of report_event calls on a live Erlang node.

One process calls report_event/5 a million times with no pause, under the default memory cap, and the node
then calls seqview:stop(). The recording must hold each number once, in order, and no loss. The peer is
et_collector in the same node, fed by dbg as in et's own examples, and awaited until it holds every event.
Times are the node's CPU seconds, and memory is its peak resident size.
"""

import json
import subprocess
from pathlib import Path

from figures import judge, measure, show

ROOT = Path(__file__).resolve().parents[2]
COUNT = 1_000_000
WITH_SEQVIEW = f"""
    ok = seqview:start(#{{report => [restaurant]}}), restaurant:burst({COUNT}),
    ok = seqview:stop(), halt()."""
WITH_ET = f"""
    {{ok, Collector}} = et_collector:start_link([{{trace_pattern, {{restaurant, max}}}}]),
    Report = fun(Trace, Handle) -> {{ok, Next}} = et_collector:report(Handle, Trace), Next end,
    {{ok, _}} = dbg:tracer(process, {{Report, Collector}}),
    {{ok, _}} = dbg:p(self(), [call, timestamp]),
    {{ok, _}} = dbg:tpl(restaurant, report_event, 5, []),
    restaurant:burst({COUNT}),
    driver:await(fun() -> timer:sleep(50), et_collector:get_table_size(Collector) =:= {{ok, {COUNT}}} end),
    halt()."""


def count_in_order(recording):
    """How many records there are, and whether they are the numbers from 1."""
    count, is_exact = 0, True
    with open(recording) as lines:
        for count, line in enumerate(lines, 1):
            is_exact &= json.loads(line).get("contents") == str(count)
    return count, is_exact


def run(build, folder):
    sources = [*(ROOT / "src/client/erlang/src").glob("*.erl"),
               *(ROOT / "tests/erlang/programs").glob("*.erl")]
    subprocess.run(["erlc", "-o", folder, *sources], check=True)
    erl = ["erl", "+sbwt", "none", "-noshell", "-pa", folder, "-eval"]
    recording, address = folder / "burst.jsonl", f"unix:{folder}/socket"

    with subprocess.Popen([build / "src/cli/seqview-cli", "record", "--listen", address, "-o", recording],
                          stderr=subprocess.PIPE) as recorder:
        try:
            recorder.stderr.readline()
            ours = measure(build, "env", f"SEQVIEW_ADDRESS={address}", *erl, WITH_SEQVIEW)
        finally:
            recorder.terminate()
    count, is_exact = count_in_order(recording)
    theirs = measure(build, *erl, WITH_ET)

    print("A live Erlang node")
    is_met = judge("A burst of 1 million report_event calls", f"{count:,} came", "all",
                   is_exact and count == COUNT,
                   "each once and in order" if is_exact else "NOT each once and in order")
    show("The node's CPU time, against et_collector", f"{ours.seconds / theirs.seconds:.2f}x",
         f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s")
    show("Its peak memory, against et_collector", f"{ours.peak_bytes / theirs.peak_bytes:.2f}x",
         f"{ours.peak_bytes >> 20} MiB against {theirs.peak_bytes >> 20} MiB")
    return is_met
