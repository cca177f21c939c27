"""How time and memory grow from 1 to 10 million records."""

from bench_records import Bench
from figures import judge, median_of, milliseconds

FEWER, MORE = 1_000_000, 10_000_000
RUNS = 3
MAX_TIME_RATIO = 13
MAX_MEMORY_RATIO = 11

SHAPES = {"plain": "in order", "shuffled": "shuffled timestamps", "labels": "every label distinct"}


def load(bench, shape, count):
    bench.generate(shape, count)
    return median_of(bench.load_once(count) for _ in range(RUNS))


def run(build, folder):
    bench, verdicts = Bench(build, folder), []
    print("Ten times the events (elapsed time, peak memory)")
    for shape, description in SHAPES.items():
        fewer, more = load(bench, shape, FEWER), load(bench, shape, MORE)
        time, memory = more.elapsed / fewer.elapsed, more.peak_bytes / fewer.peak_bytes
        verdicts += [
            judge(f"Time: {description}", f"{time:.1f}x", f"<= {MAX_TIME_RATIO}", time <= MAX_TIME_RATIO,
                  f"{milliseconds(more.elapsed)} against {milliseconds(fewer.elapsed)}"),
            judge(f"Memory: {description}", f"{memory:.1f}x", f"<= {MAX_MEMORY_RATIO}",
                  memory <= MAX_MEMORY_RATIO,
                  f"{more.peak_bytes >> 20} MiB against {fewer.peak_bytes >> 20} MiB"),
        ]
    return all(verdicts)
