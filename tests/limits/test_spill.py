"""A trace that is larger than the memory which seqview allows itself."""
import resource
import signal
from pathlib import Path

from cli.harness import wait_until, write_large_trace


def test_it_moves_to_the_cache_folder_and_nothing_outlives_the_program(cli):
    cache = cli.folder / "cache"
    count = write_large_trace(cli.folder / "large.jsonl.gz")
    # The listing is not read, so the program waits with its events loaded.
    process = cli.start("events", "large.jsonl.gz", env={"XDG_CACHE_HOME": str(cache)})
    wait_until(lambda: f"{cache}/seqview/" in Path(f"/proc/{process.pid}/maps").read_text())
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert list((cache / "seqview").iterdir()) == []

    done = cli.run("events", "--where", f"contents.n = {count - 1} or contents.n = 0", "large.jsonl.gz",
                   env={"XDG_CACHE_HOME": str(cache)})
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["1", str(count)]
    assert done.stderr == ""


def test_a_full_disk_is_reported_once_and_loses_nothing(cli):
    cache = cli.folder / "cache"
    count = write_large_trace(cli.folder / "large.jsonl.gz")
    done = cli.run("stats", "--format", "csv", "--by", "contents.n", "large.jsonl.gz",
                   env={"XDG_CACHE_HOME": str(cache)},
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20 << 20, 20 << 20)))
    assert [line.split(",")[0] for line in done.stdout.splitlines()[1:]] == list(map(str, range(count)))
    assert done.stderr.count(f"cannot move a large trace out of memory to {cache}/seqview: File too") == 1
    assert list((cache / "seqview").iterdir()) == []
