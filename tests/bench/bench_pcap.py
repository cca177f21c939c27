"""Loading a capture of a million packets.

The capture is shaped like a server's: 64 TCP connections at a time, each with a handshake, requests and
replies of mixed sizes, bare ACKs, a rare retransmission and a close, and a tenth of UDP. Its ports are ones
that tshark has no dissector for, which spares it work. `seqview-cli info` loads all of it, payloads
included. `tshark -n -r` reads the same file once. The two are compared by CPU time.
"""

import json
import random
import struct
import subprocess
import sys
from itertools import islice

from figures import judge, measure, median_of, show

N_PACKETS = 1_000_000
N_CONNECTIONS = 64
REPEATS = 3
MIN_SPEEDUP = 10

FIN, SYN, PSH, ACK = 1, 2, 8, 16
SERVER = (0x0A000001, 47791)
TEXT = b"ORDER soup for table 7, with bread and a glass of wine\n" * 30


def frame(origin, to, protocol, body):
    header = struct.pack(
        "!12xH2B3H2BH2I", 0x800, 0x45, 0, 20 + len(body), 0, 0x4000, 64, protocol, 0, origin[0], to[0]
    )
    return header + body


def connection(chance, client):
    ends, seqs = (client, SERVER), [chance.getrandbits(31), chance.getrandbits(31)]

    def segment(side, flags, size=0):
        origin, to = ends[side], ends[1 - side]
        header = struct.pack(
            "!2H2I2B3H",
            origin[1],
            to[1],
            seqs[side],
            seqs[1 - side] if flags & ACK else 0,
            0x50,
            flags,
            65535,
            0,
            0,
        )
        seqs[side] += size + bool(flags & (SYN | FIN))
        return frame(origin, to, 6, header + TEXT[:size])

    yield from (segment(0, SYN), segment(1, SYN | ACK), segment(0, ACK))
    for _ in range(chance.randrange(5, 100)):
        yield from [segment(0, PSH | ACK, chance.randrange(20, 200))] * (2 if chance.random() < 0.01 else 1)
        yield segment(1, PSH | ACK, chance.choice([40, 120, 500, 1448]))
        yield segment(0, ACK)
    yield from (segment(0, FIN | ACK), segment(1, FIN | ACK), segment(0, ACK))


def make_frames(chance):
    connections, port = [iter(()) for _ in range(N_CONNECTIONS)], 50000
    while True:
        slot = chance.randrange(N_CONNECTIONS)
        if chance.random() < 0.1:
            yield frame(
                (0x0A000100 + slot, 49000),
                SERVER,
                17,
                struct.pack("!4H", 49000, SERVER[1], 68, 0) + TEXT[:60],
            )
        elif packet := next(connections[slot], None):
            yield packet
        else:
            port += 1
            connections[slot] = connection(chance, (0x0A000100 + slot, port))


def generate(path, count):
    with open(path, "wb") as out:
        out.write(struct.pack("<I2H4I", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1))
        for number, packet in enumerate(islice(make_frames(random.Random(1)), count)):
            seconds, micros = divmod(number * 100, 10**6)
            out.write(struct.pack("<4I", 1_790_000_000 + seconds, micros, len(packet), len(packet)) + packet)


def run(build, folder, count=N_PACKETS):
    path = folder / "capture.pcap"
    generate(path, count)
    command = [build / "src/cli/seqview-cli", "info", "--strict", "--format", "jsonl", path]
    loads = [measure(build, *command) for _ in range(REPEATS)]
    if json.loads(loads[0].output)["events"] != count:
        sys.exit(f"expected {count} events, but got {loads[0].output}")
    peer = measure(build, "tshark", "-n", "-r", path, stdout=subprocess.DEVNULL)

    seconds = median_of(loads).seconds
    print(f"Targets (CPU time), for a capture of {count:,} packets and {path.stat().st_size / 1e6:.0f} MB")
    is_met = judge(
        "Load, against tshark -r",
        f"{peer.seconds / seconds:.1f}x faster",
        f">= {MIN_SPEEDUP}",
        peer.seconds / seconds >= MIN_SPEEDUP,
        f"{seconds:.2f} s against {peer.seconds:.1f} s",
    )
    show("Peak memory", f"{loads[0].peak_bytes / 1e6:.0f} MB", f"tshark: {peer.peak_bytes / 1e6:.0f} MB")
    return is_met
