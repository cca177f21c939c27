"""Fixtures that start traced programs and mock receivers, and end them after the test."""
import pytest

from client_harness import Program, Receiver


@pytest.fixture
def start(build, run_dir):
    programs = []

    def start_program(executable=build / "tests" / "client" / "scenarios", **variables):
        programs.append(Program(executable, run_dir, **variables))
        return programs[-1]

    yield start_program
    for program in programs:
        if program.process.returncode is None:
            program.process.kill()
            program.process.communicate()


@pytest.fixture
def listen(run_dir):
    """Listens on the default address, on a socket of another name, or on TCP for the name None."""
    receivers = []

    def start_receiver(name="seqview/socket", **options):
        receivers.append(Receiver(run_dir / name if name else None, **options))
        return receivers[-1]

    yield start_receiver
    for receiver in receivers:
        receiver.vanish()
