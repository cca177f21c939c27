import pytest

from erlang_harness import CLIENT, PROGRAMS, Cluster, Node, compile_into


@pytest.fixture(scope="session")
def erlang_library(tmp_path_factory):
    return compile_into(tmp_path_factory.mktemp("library"), CLIENT / "src")


@pytest.fixture(scope="session")
def erlang_programs(tmp_path_factory):
    return compile_into(tmp_path_factory.mktemp("programs"), PROGRAMS)


@pytest.fixture
def erl(cli, erlang_library, erlang_programs):
    """Starts a node, which ends with the test. Keywords are environment variables."""
    def start(*arguments, has_library=True, **env):
        return Node(cli, ["-pa", erlang_programs, *[erlang_library] * has_library, *arguments], env)
    return start


@pytest.fixture
def cluster(cli, erl):
    return Cluster(cli, erl)
