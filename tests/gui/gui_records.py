"""Records for the window tests."""
import json
import socket

START = 1_790_000_000_000_000_000


def record(number, source="fred", target="bob", **fields):
    """Event number N fires N ms after START, and is labelled mN."""
    return {
        "ts": START + round(number * 1_000_000),
        "from": source,
        "to": target,
        "label": f"m{number}",
        **fields,
    }


def lines(records):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in records).encode()


def write(path, records):
    path.write_bytes(lines(records))
    return path


def send(viewer, records):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(viewer.socket))
        connection.sendall(lines(records))


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
