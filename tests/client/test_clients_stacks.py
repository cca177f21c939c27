"""Calls that threads or tasks report at the same time stay on their own stacks."""
import json

import pytest

STEPS = """
    import asyncio, threading
    def take_step(own, step):
        name = ["first", "second"][own]
        if step % 2 == own:
            [lambda: seqview.report_call(50, "client", "gateway", name),
             lambda: seqview.report_call(50, "gateway", "db", name),
             lambda: seqview.report_exception(50, "db", "gateway", name),
             lambda: seqview.report_return(50, "gateway", "client", name)][step // 2]()
"""
THREADS = """
    turns = threading.Barrier(2)
    def serve(own):
        for step in range(8):
            take_step(own, step)
            turns.wait()
    for own in range(2):
        threading.Thread(target=serve, args=[own]).start()
"""
TASKS = """
    async def serve(own):
        for step in range(8):
            take_step(own, step)
            await asyncio.sleep(0)
    async def main():
        await asyncio.gather(serve(0), serve(1))
    asyncio.run(main())
"""


@pytest.mark.parametrize("script", [None, THREADS, TASKS], ids=["c", "python-threads", "python-tasks"])
def test_overlapping_requests_keep_their_own_calls(cli, start, start_python, script):
    recorder = cli.record()
    if script is None:
        start().finish("overlap\n")
    else:
        start_python(STEPS + script).finish()
    recorder.stop()
    names = {event["index"]: event["label"] for event in cli.events(recorder.output)}
    ranges = cli.run("ranges", "--match=from = client", "--format=jsonl", recorder.output).stdout.splitlines()
    labels = [[names[index] for index in json.loads(line)] for line in ranges]
    assert labels == [["first"] * 4, ["second"] * 4]
