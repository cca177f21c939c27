"""What the installed Erlang's own tools write, to files and to an ip trace port."""
import signal
import socket

import pytest

from analysis.analysis_records import ask
from cli.harness import PATIENCE, labels, parse, read_line, wait_until
from erlang_harness import arrows, unify_binaries

BUY = """fun() -> family:run(w, fun() ->
    shop:buy(shop, tea), gen_server:cast(shop, {restock, 1}), sys:get_state(shop) end) end"""


@pytest.fixture
def node(erl):
    return erl(has_library=False).do("family:start(w), shop:start(shop)")


def burst(count):
    return f"family:run(w, fun() -> restaurant:burst({count}) end)"


def numbers(events):
    return [int(e["contents"]) for e in events]


@pytest.mark.parametrize("encoding", ["[]", "[compressed]", "[{minor_version, 0}]", "[{minor_version, 2}]"])
def test_terms_print_as_erlang_prints_them(cli, node, encoding):
    node.do(f"Terms = terms:awkward() ++ terms:random(1, 1500), terms:write_calls(trace, Terms, {encoding})",
            "terms:write_printed(printed, Terms)")
    found = [e["contents"] for e in cli.events("--strict", "trace")]
    assert [pair for pair in zip(found, cli.read("printed").split("\n")[:-1], strict=True)
            if unify_binaries(pair[0]) != unify_binaries(pair[1])] == []


def test_replay_gives_the_exact_arguments(cli, node):
    node.do("Terms = terms:awkward() ++ terms:random(2, 500), terms:write_calls(trace, [Terms, 1], [])")
    cli.run("export", "-o", "saved.jsonl", "trace")
    cli.write("call", cli.run("replay", "--index", "1", "saved.jsonl").stdout.encode())
    assert node("terms:repeat(call) =:= Terms") == "true"
    assert cli.run("replay", "--index", "2", "trace").stdout == "terms:echo(1)\n"


def test_replay_refuses_what_is_no_plain_call(cli, node):
    node.do("terms:write_trace(trace, [{trace, self(), call, {m, f, []}}, {trace, self(), exit, normal},"
            "{trace, self(), call, {m, f, 2}}])")
    assert cli.run("replay", "--index=1", "trace").stdout == "m:f()\n"
    for index, cause in [(2, "it is no call"), (3, "were not recorded"), (4, "there is no event 4")]:
        assert cause in cli.run("replay", f"--index={index}", "trace", status=1).stderr
    cli.write("edited", {**cli.events("trace")[0], "label": "halt(), m:f/0"})
    assert "its label is no Module:Function/Arity" in cli.run("replay", "--index=1", "edited",
                                                              status=1).stderr
    cli.write("edited", {**cli.events("trace")[0], "label": "m:f(), halt(), 'g/0"})
    assert cli.run("replay", "--index=1", "edited").stdout == "m:'f(), halt(), \\'g'()\n"
    cli.run("replay", "trace", status=2)


def test_trees_tell_apart_closures_that_print_alike(cli, node):
    node.do("""Make = fun(N) -> fun() -> N end end,
        Call = fun(T, N) -> [{trace_ts, self(), call, {m, f, [Make(N)]}, T},
                             {trace_ts, self(), return_from, {m, f, 1}, ok, T + 1}] end,
        terms:write_trace(trace, Call(10, a) ++ Call(20, b) ++ Call(30, a))""")
    assert len({e["contents"] for e in cli.events("--where=kind = call", "trace")}) == 1
    assert [tree["count"] for tree in ask(cli, "trees", "trace")] == [2]


@pytest.mark.parametrize("stamp", ["timestamp", "monotonic_timestamp", "strict_monotonic_timestamp", "m"])
def test_a_servers_messages_are_unwrapped_and_paired(cli, node, stamp):
    node.do(f'tools:dbg({{file, "trace"}}, [m, {stamp}], [], {BUY})')
    events = cli.events("--strict", "--focus=shop", "trace")
    sends = [e for e in events if e["kind"] == "send"]
    assert labels(sends[:2]) == ["call buy", "reply ok"] and "cast restock" in labels(sends)
    assert len({(e["from"], e["to"]) for e in events}) == 2
    assert all("pair" in e and ("ts" in e) == (stamp != "m") for e in events)


def test_an_et_log_of_a_raw_trace_reads_like_the_trace(cli, node):
    node.do(f'tools:dbg({{file, "trace"}}, [m, c, p, timestamp], [shop], {BUY})',
            'tools:et_convert("trace", "log")')

    def essence(name):
        return [(e["ts"], e["kind"], e["detail"], e["from"], e["to"], e["label"], e["contents"], "pair" in e)
                for e in cli.events("--strict", name)]
    assert essence("log") == essence("trace")
    assert {"shop:price/1", "call buy"} <= set(labels(cli.events("log")))


def test_an_et_log_holds_large_entries_and_text_of_any_type(cli, node):
    node.do("""tools:et_log("log", [{10, "Ann", <<"B", 248/utf8>>, [955], binary:copy(<<"x">>, Size)}
                                    || Size <- [1, 65400, 66000, 2]])""")
    events = cli.events("--strict", "log")
    assert [len(e["contents"]) - len('<<"">>') for e in events] == [1, 65400, 66000, 2]
    assert set(arrows(events)) == {("Ann", "Bø", "λ")}


@pytest.mark.parametrize("count", [30, 100, 140, 400])
def test_a_wrap_set_gives_the_latest_events_in_order(cli, node, count):
    node.do(f'tools:dbg({{file, {{"run", wrap, ".log", 2000, 5}}}}, [c], [restaurant],'
            f'fun() -> {burst(count)} end)')
    found = numbers(cli.events("--strict", "--order=arrival",
                               min(name for name in cli.list_files() if "run" in name)))
    assert len(found) >= 30 and found == list(range(count - len(found) + 1, count + 1))


@pytest.mark.parametrize("file", ['"ttb"', '{wrap, "ttb"}'])
def test_ttb_names_its_processes(cli, node, file):
    node.do(f"tools:ttb({file}, {BUY})")
    assert ("w", "shop", "call buy") in arrows(cli.events("--strict", "fetched"))


def test_ttb_of_two_nodes_pairs_across_them_and_groups_by_node(cli, cluster):
    a, _ = [cluster.node(name, has_library=False).do("family:start(w), shop:start(shop)") for name in "ab"]
    a.do("pong = net_adm:ping('b@127.0.0.1'), ok",
         """tools:ttb("ttb", fun() -> family:run(w, fun() ->
            shop:buy({shop, 'b@127.0.0.1'}, tea) end) end)""")
    paired = "--where=kind = send and not unpaired"
    assert arrows(cli.events("--strict", paired, "fetched")) == [
        ("w@a@127.0.0.1", "shop@b@127.0.0.1", "call buy"), ("shop@b@127.0.0.1", "w@a@127.0.0.1", "reply ok")]
    assert arrows(cli.events("--group=node", paired, *(cli.folder / "fetched").iterdir())) == [
        ("a@127.0.0.1", "b@127.0.0.1", "call buy"), ("b@127.0.0.1", "a@127.0.0.1", "reply ok")]


@pytest.mark.parametrize("where, name", [('"run"', "run"), ('{"run", wrap, ".wrp", 500, 20}', "run0.wrp")])
def test_a_trace_is_followed_as_it_grows(cli, node, where, name):
    node.do(f"tools:start_dbg({{file, {where}}}, [c, timestamp], [restaurant])")
    follower = cli.start("events", "--follow", "--format=jsonl", name)
    for _ in range(3):
        node.do(burst(7), "dbg:flush_trace_port()")
        assert numbers(parse("".join(read_line(follower.stdout) for _ in range(7)))) == list(range(1, 8))


def test_an_ip_trace_port_is_read_again_after_it_comes_back(cli, erl):
    """dbg cannot be told to listen on loopback alone. Its port only sends, and is open for a moment."""
    node = erl(has_library=False).do("family:start(w), ok")
    if node("erlang:system_info(version)") == '"17.0.1"':
        pytest.skip("OTP 29.0.1 dies of SIGBUS here as soon as any client connects to the port")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    recorder = cli.start("record", "--connect", f"tcp:127.0.0.1:{port}", "-o", "out.jsonl")
    assert read_line(recorder.stderr).startswith(f"waiting for tcp:127.0.0.1:{port}")
    recorder.send_signal(signal.SIGSTOP)
    start = f"tools:start_dbg({{ip, {{{port}, 5}}}}, [c, timestamp], [restaurant])"
    node.do(start, burst(12))
    recorder.send_signal(signal.SIGCONT)
    wait_until(lambda: cli.read("out.jsonl").count('"label"') == 6)
    node.do("tools:stop_dbg()", start, burst(2))
    wait_until(lambda: cli.read("out.jsonl").count('"label"') == 8)
    recorder.terminate()
    assert recorder.wait(PATIENCE) == 0
    assert labels(cli.events("out.jsonl")) == ["order_food"] * 5 + [7] + ["order_food"] * 2


def test_connect_takes_only_a_tcp_port(cli):
    assert "it is tcp:HOST:PORT" in cli.run("record", "--connect", "unix:x", "-o", "out.jsonl",
                                            status=2).stderr
    assert cli.list_files() == []


def test_an_et_log_gives_the_same_events_as_a_trace_of_the_same_reports(cli, node):
    """Plain items of a log take a shortcut through the reader."""
    node.do("""Names = [a, 'B c', '', list_to_atom([229]), "text", {table, 7}, 'end'],
        Terms = terms:awkward() ++ terms:random(3, 300)
            ++ [[{label, x}], {a, [b, "c", <<"d">>, -300], #{[] => {}}}],
        Reports = [[N rem 101, lists:nth(N rem 7 + 1, Names), bob, lists:nth(N rem 5 + 1, Names), Term]
                   || {N, Term} <- lists:enumerate(Terms)],
        terms:write_trace(trace, [{trace, self(), call, {m, report_event, Report}} || Report <- Reports])""",
            'tools:et_log("log", lists:map(fun erlang:list_to_tuple/1, Reports))')

    def essence(name):
        return [[e[key] for key in ("kind", "detail", "from", "to", "label", "contents", "sv_term")]
                for e in cli.events("--strict", "--order=arrival", name)]
    assert essence("log") == essence("trace")


def test_an_et_log_between_pids_gives_the_same_events_as_a_trace(cli, node):
    """There are more of them than the reader's queue holds."""
    node.do("""Far = fun(Node) -> binary_to_term(<<131, 88, 119, 3, Node/binary, 7:32, 0:32, 1:32>>) end,
        Actors = {self(), whereis(shop), Far(<<"a@h">>), Far(<<"b@h">>), bob, hd(erlang:ports()), "text"},
        Contents = fun(N) -> element(N rem 3 + 1, {{N, binary:copy(<<"x">>, 900)}, N / 2, [ok, N]}) end,
        Reports = [[N rem 101, element(N rem 7 + 1, Actors), element(N rem 5 + 1, Actors), go, Contents(N)]
                   || N <- lists:seq(1, 25000)],
        terms:write_trace(trace, [{trace, self(), call, {m, report_event, Report}} || Report <- Reports])""",
            'tools:et_log("log", lists:map(fun erlang:list_to_tuple/1, Reports))')

    def essence(name):
        return [[e.get(key) for key in ("detail", "from", "to", "from_node", "to_node", "label", "contents")]
                for e in cli.events("--strict", "--order=arrival", name)]
    events = essence("log")
    assert events[1][1:] == ["<0.7.0>@a@h", "<0.7.0>@a@h", "a@h", "a@h", "go", "[ok,2]"]
    assert events == essence("trace")


def test_later_items_of_an_et_log_tell_an_earlier_event_its_lane_and_language(cli, node):
    node.do("""Raw = [{label, register}, {detail_level, 70}, {from, self()}, {to, self()},
               {name, 'Elixir.Shop'}],
        tools:et_log("log", [{50, self(), bob, go, {ok, 1}}, {70, self(), self(), register, Raw}])""")
    first = cli.events("--strict", "--order=arrival", "log")[0]
    assert (first["from"], first["contents"]) == ("Shop", "{:ok, 1}")


def test_a_report_that_et_passes_on_is_one_event(cli, node):
    node.do("""tools:dbg({file, "trace"}, [c], [et], fun() -> family:run(w, fun() ->
        et:report_event(50, a, b, one, []), et:trace_me(50, a, b, one, []) end) end)""")
    assert labels(cli.events("--where", "kind = message", "trace")) == ["one", "one"]
