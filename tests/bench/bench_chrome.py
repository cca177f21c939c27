"""Loading a large Chrome trace.

The trace is shaped like a browser's: 24 threads of 6 processes, written in chunks that interleave, with tasks
of nested spans (X, each written when it ends, and some B and E), flows between threads, async spans, instants
and counters. The names of the threads come last. `seqview-cli info` loads all of it, which includes sorting
and pairing. `jq -c .` needs many times a file's size in memory, so it reads a whole trace of the same shape
that is a twenty-fifth as large. The two are compared by CPU time for each byte, as medians of several runs.
"""

import json
import random
import subprocess
import sys

from figures import judge, judge_load, measure

SIZE = 500_000_000
SAMPLE_SHARE = 25
REPEATS = 5
MIN_SPEEDUP = 15

THREADS = [(4100 + 40 * (n // 4), 4100 + 40 * (n // 4) + n % 4) for n in range(24)]
TASKS_IN_CHUNK = 8
ROUND_US = 20_000
NAMES = [
    ("blink,devtools.timeline", "UpdateLayoutTree"),
    ("v8", "v8.callFunction"),
    ("v8", "V8.Execute"),
    ("cc,benchmark", "LayerTreeHostImpl::PrepareToDraw"),
    ("gpu", "CommandBufferStub::OnAsyncFlush"),
    ("ipc,toplevel", "ChannelMojo::OnMessageReceived"),
    ("blink", "LocalFrameView::layout"),
]


class Round:
    """One chunk of each thread. Rounds differ only in their times and ids, which makes writing them quick."""

    def __init__(self, chance):
        self.chance, self.lines, self.offsets, self.n_events = chance, [], [], 0
        for thread in chance.sample(THREADS, len(THREADS)):
            for task in range(TASKS_IN_CHUNK):
                self.add_task(thread, task * 2000 + chance.randrange(500))
        self.template = "".join(self.lines)

    def add(self, thread, ts, phase, cat, name, rest):
        self.lines.append(
            f'{{"pid":{thread[0]},"tid":{thread[1]},"ts":%d,"ph":"{phase}","cat":"{cat}",'
            f'"name":"{name}",{rest}}},\n'
        )
        self.offsets.append(ts)
        self.n_events += 2 if phase == "X" else 1

    def add_span(self, thread, ts, duration, cat, name, args):
        self.add(
            thread,
            ts,
            "X",
            cat,
            name,
            f'"dur":{duration},"tdur":{duration - 1},"tts":{self.chance.randrange(10**7)},"args":{args}',
        )

    def add_task(self, thread, ts):
        chance, own_id = self.chance, f'"id":"0xROUND{len(self.lines):04x}"'
        self.add(
            thread, ts + 1, "B", "devtools.timeline", "FunctionCall", '"args":{"data":{"scriptId":"42"}}'
        )
        for step in range(3):
            start = ts + 10 + 300 * step
            self.add_span(
                thread, start + chance.randrange(20), chance.randrange(5, 200), *chance.choice(NAMES), "{}"
            )
            self.add_span(thread, start, 250, *chance.choice(NAMES), f'{{"elementCount":{step * 7}}}')
        self.add(thread, ts + 950, "E", "devtools.timeline", "FunctionCall", '"args":{}')
        if chance.random() < 0.5:
            self.add(thread, ts + 960, "s", "toplevel.flow", "PostTask", own_id + ',"args":{}')
            self.add(
                chance.choice(THREADS),
                ts + 1400,
                "f",
                "toplevel.flow",
                "PostTask",
                own_id + ',"bp":"e","args":{}',
            )
        elif chance.random() < 0.5:
            self.add(thread, ts + 970, "b", "netlog", "URL_REQUEST", own_id + ',"args":{"priority":"LOW"}')
            self.add(thread, ts + 3000, "e", "netlog", "URL_REQUEST", own_id + ',"args":{}')
        else:
            self.add(thread, ts + 980, "I", "cc", "BeginFrame", '"s":"t","args":{"layerTreeId":1}')
            self.add(thread, ts + 990, "C", "memory", "Heap", f'"args":{{"used":{chance.randrange(10**8)}}}')
        self.add_span(
            thread,
            ts,
            1000,
            "toplevel",
            "ThreadControllerImpl::RunTask",
            '{"src_file":"../../mojo/public/cpp/system/simple_watcher.cc","src_func":"Notify"}',
        )

    def write(self, out, number):
        start = 438_877_834_451 + number * ROUND_US
        return out.write(
            self.template.replace("ROUND", f"{number:x}") % tuple(start + n for n in self.offsets)
        )


def generate(path, size):
    """Returns the number of events that the trace gives."""
    chance = random.Random(1)
    rounds = [Round(chance) for _ in range(8)]
    names = [
        {"pid": pid, "tid": tid, "ph": "M", "name": "thread_name", "args": {"name": f"Worker{tid}"}}
        for pid, tid in THREADS
    ]
    n_events = number = 0
    with open(path, "w") as out:
        written = out.write('{"traceEvents":[\n')
        while written < size:
            written += rounds[number % len(rounds)].write(out, number)
            n_events += rounds[number % len(rounds)].n_events
            number += 1
        out.write(json.dumps(names)[1:] + "}\n")
    return n_events


def run(build, folder, size=SIZE):
    trace, sample = folder / "chrome.json", folder / "chrome-sample.json"
    n_events = generate(trace, size)
    generate(sample, size // SAMPLE_SHARE)
    loads, peers = [], []
    for _ in range(REPEATS):
        loads.append(
            measure(build, build / "src/cli/seqview-cli", "info", "--strict", "--format", "jsonl", trace)
        )
        peers.append(measure(build, "jq", "-c", ".", sample, stdout=subprocess.DEVNULL))
    if json.loads(loads[0].output)["events"] != n_events:
        sys.exit(f"expected {n_events} events, but got {loads[0].output}")

    size = trace.stat().st_size
    peer_scale = size / sample.stat().st_size
    peak = max(load.peak_bytes for load in loads)
    trace.unlink()
    sample.unlink()
    print(f"Targets for a Chrome trace of {size / 1e6:.0f} MB and {n_events:,} events")
    return all(
        [
            judge_load("Load, against jq -c . byte for byte", loads, peers, MIN_SPEEDUP, peer_scale),
            judge(
                "Peak memory, against the file's size",
                f"{peak / size:.2f}x",
                "< 1",
                peak < size,
                f"{peak / 1e6:.0f} MB",
            ),
        ]
    )
