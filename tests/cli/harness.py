"""Runs seqview-cli, and talks to its recorder over real sockets."""
import gzip
import json
import os
import select
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
# Sanitizers exit with 1 by default, which would pass for an expected failure.
CHECKS = {
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:halt_on_error=1",
    "LSAN_OPTIONS": f"suppressions='{ROOT / '.ci' / 'lsan.supp'}':print_suppressions=0",
    "G_DEBUG": "fatal-warnings",
    "G_SLICE": "always-malloc",
}
PATIENCE = 60
T0 = 1_790_000_000_000_000_000


def event(label="", origin="a", to="b", **keys):
    return {"from": origin, "to": to, "label": label, **keys}


def encode(*lines):
    """Bytes pass as they are, and anything else becomes a line of JSON."""
    return b"".join(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n" for line in lines)


def write_large_trace(path):
    """Writes more than fits in memory's budget, packed so that it takes no time. Returns how many events."""
    count, filler = 230, gzip.compress(b"x" * (1 << 20) + b'"}}\n')
    with path.open("wb") as out:
        for n in range(count):
            out.write(gzip.compress(b'{"from":"a","to":"b","contents":{"n":%d,"text":"' % n) + filler)
    return count


def parse(text):
    return [json.loads(line) for line in text.split("\n") if line]


def labels(events):
    """A loss shows as its count."""
    return [e["contents"]["count"] if e["kind"] == "loss" else e["label"] for e in events]


def count_diagnostics(info):
    return {diagnostic["name"]: diagnostic["count"] for diagnostic in info["diagnostics"]}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def read_line(pipe):
    """A line of an unbuffered pipe, or a failure rather than a hang."""
    assert select.select([pipe], [], [], PATIENCE)[0], "no line came"
    return pipe.readline().decode()


class Client:
    def __init__(self, address):
        kind, _, place = address.partition(":")
        if kind == "unix":
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(place)
        else:
            host, _, port = place.rpartition(":")
            self.socket = socket.create_connection((host.strip("[]"), int(port)))
        self.socket.settimeout(PATIENCE)
        self.answers = self.socket.makefile("rb")

    def send(self, *lines):
        self.socket.sendall(encode(*lines))
        return self

    def greet(self, **members):
        return self.send({"sv_hello": {"name": "shop", "instance": "i1", "first_seq": 1, **members}})

    def send_numbered(self, *numbers):
        return self.send(*[event(f"n{n}", sv_seq=n, ts=T0 + n) for n in numbers])

    def answer(self):
        return json.loads(self.answers.readline())

    def wait_for_ack(self, number):
        while self.answer() != {"sv_ack": number}:
            continue
        return self

    def finish(self):
        """Ends the connection, and returns the remaining answers once the receiver has read everything."""
        self.socket.shutdown(socket.SHUT_WR)
        answers = parse(self.answers.read().decode())
        self.close()
        return answers

    def say_goodbye(self, last_seq):
        return self.send({"sv_goodbye": {"last_seq": last_seq}}).finish()

    def close(self):
        self.answers.close()
        self.socket.close()


class Program:
    """The real C client in tests/client/scenarios. Calling it runs one of that program's commands."""

    def __init__(self, cli, address, name, **variables):
        env = {"SEQVIEW_ADDRESS": address, "SEQVIEW_SOURCE": name, **variables}
        self.process = subprocess.Popen([cli.program.parents[2] / "tests" / "client" / "scenarios"], cwd="/",
                                        env={**os.environ, **CHECKS, **env}, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self.process.pid
        cli.processes.append(self.process)

    def __call__(self, command):
        self.process.stdin.write(command.encode() + b"\n")
        return int(read_line(self.process.stdout))

    def report(self, label, detail=50, is_category=False):
        """With is_category, the label is the event's category too. Returns once it is delivered."""
        self(f"event {detail} {int(is_category)} {label}")
        assert self("flush") == 0
        return self

    def report_in(self, *categories):
        for category in categories:
            self.report(category, is_category=True)
        return self

    def finish(self):
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0


class Recorder:
    def __init__(self, cli, arguments, output, **options):
        self.cli, self.output, self.errors = cli, output, None
        self.process = cli.start("record", "-o", output, *arguments, **options)
        lines = [read_line(self.process.stderr) for _ in range(max(arguments.count("--listen"), 1))]
        assert all(line.startswith("listening on ") for line in lines), lines
        self.addresses = [line.removeprefix("listening on ").strip() for line in lines]

    def connect(self, index=0):
        self.cli.clients.append(Client(self.addresses[index]))
        return self.cli.clients[-1]

    def start_program(self, name, **variables):
        """It is connected by then, and has reported one event with its name as the label."""
        return Program(self.cli, self.addresses[0], name, **variables).report(name)

    def control(self, *arguments, **options):
        return self.cli.run("control", "--address", self.addresses[0], *arguments, **options)

    def sources(self, *arguments):
        return parse(self.control("list", "--format", "jsonl", *arguments).stdout)

    def wait(self, status=0):
        self.errors = self.process.communicate(timeout=PATIENCE)[1].decode()
        assert self.process.returncode == status, self.errors

    def stop(self, number=signal.SIGTERM, status=0):
        """Returns the records as they were written."""
        self.process.send_signal(number)
        self.wait(status)
        return parse(self.cli.read(self.output))


class Cli:
    """Every command runs in one private folder."""

    def __init__(self, program, folder):
        self.program, self.folder, self.processes, self.clients = program, folder, [], []

    def start(self, *arguments, env=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([self.program, *arguments], cwd=self.folder, bufsize=0,
                                   env={**os.environ, **CHECKS, **(env or {})}, **{**streams, **options})
        self.processes.append(process)
        return process

    def run(self, *arguments, status=0, input=b"", **options):
        """Also checks that all output is UTF-8."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **options)
        out, errors = process.communicate(input, timeout=PATIENCE)
        assert process.returncode == status, errors.decode(errors="replace")
        return subprocess.CompletedProcess(arguments, status, (out or b"").decode(), errors.decode())

    def write(self, name, *lines):
        (self.folder / name).write_bytes(encode(*lines))
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def list_files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def events(self, *arguments, **options):
        return parse(self.run("events", "--format", "jsonl", *arguments, **options).stdout)

    def info(self, *arguments, **options):
        return json.loads(self.run("info", "--format", "jsonl", *arguments, **options).stdout)

    def record(self, *arguments, output="out.jsonl", **options):
        return Recorder(self, arguments, output, **options)

    def close(self):
        for client in self.clients:
            client.close()
        for process in self.processes:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
                pipe.close()
