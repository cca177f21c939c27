"""Tracing nodes that are already running, and several at once."""
import os
import subprocess

from cli.harness import PATIENCE, labels, read_line, wait_until
from erlang_harness import CLIENT, arrows, shown

A, B = "'a@127.0.0.1'", "'b@127.0.0.1'"
LOADED = '[M || {M, _} <- code:all_loaded(), lists:prefix("seqview", atom_to_list(M))]'


def start_script(cli, cluster, *arguments):
    process = subprocess.Popen([CLIENT / "seqview-attach.escript", *arguments], cwd=cli.folder, bufsize=0,
                               env={**os.environ, **cluster.env}, stdin=subprocess.PIPE,
                               stderr=subprocess.PIPE)
    cli.processes.append(process)
    return process


def test_attach_and_detach_leave_nothing_behind(cli, cluster):
    recorder = cli.record()
    target, console = cluster.node("a", has_library=False), cluster.node("console")
    attach = """seqview:attach(%s,
        #{report => [restaurant], modules => [shop], msg => all, dyntrace => true})""" % A
    console.do(attach)
    assert target.traces() != "[]"
    assert console(attach) == "{error,{%s,already_started}}" % A
    assert [source["name"] for source in recorder.sources()] == ["a@127.0.0.1"]
    target.do("restaurant:burst(1), shop:price(tea), ok")
    console.do(f"seqview:detach({A})")
    assert (target.traces(), target(LOADED)) == ("[]", "[]")
    events = shown(recorder)
    assert {"order_food", "shop:price/1"} <= set(labels(events))
    assert "loss" not in {e["kind"] for e in events}
    assert not any("@" in e["from"] for e in events), "a lone node needs no naming"


def test_a_node_that_cannot_be_reached_undoes_the_others(cli, cluster):
    cli.record()
    target, console = cluster.node("a", has_library=False), cluster.node("console")
    assert console("seqview:attach([%s, %s], #{modules => [shop]})" % (A,
                                                                       B)) == "{error,{%s,noconnection}}" % B
    assert (target.traces(), target(LOADED)) == ("[]", "[]")


def test_two_nodes_keep_their_lanes_apart_and_their_messages_pair(cli, cluster):
    recorder = cli.record()
    a, b = [cluster.node(name, has_library=False).do("shop:start(shop), family:start(w), ok")
            for name in "ab"]
    console = cluster.node("console")
    console.do(f"pong = net_adm:ping({A}), pong = net_adm:ping({B}), global:sync()",
               "seqview:attach(all, #{pids => [shop, w], msg => all})")
    a.do("family:run(w, fun() -> shop:buy(shop, tea), shop:buy({shop, %s}, tea) end)" % B)
    console.do("seqview:detach(all)")
    events = shown(recorder)
    assert {source["name"] for source in cli.info(recorder.output)["sources"]} == {"a@127.0.0.1",
                                                                                   "b@127.0.0.1"}
    orders = [e for e in events if "{buy,tea}" in e["contents"] and "#Fun" not in e["contents"]]
    sends = [e for e in orders if e["kind"] == "send" and "pair" in e]
    assert arrows(sends) == [("w@a@127.0.0.1", f"shop@{name}@127.0.0.1", "call buy") for name in "ab"]
    replies = cli.events("--where", 'label = "reply ok" and kind = send and not unpaired', "--group=node",
                         recorder.output)
    assert arrows(replies) == [(f"{name}@127.0.0.1", "a@127.0.0.1", "reply ok") for name in "ab"]


def test_the_script_detaches_on_enter_and_when_it_is_killed(cli, cluster):
    recorder = cli.record()
    a, b = cluster.node("a", has_library=False), cluster.node("b", has_library=False)
    a.do(f"pong = net_adm:ping({B}), ok")
    for is_killed in (False, True):
        script = start_script(cli, cluster, "--report=restaurant", "--modules", "shop:price/1", "--connected",
                              "a@127.0.0.1")
        assert read_line(script.stderr) == "attached to a@127.0.0.1, b@127.0.0.1\n"
        a.do("restaurant:burst(1)")
        b.do("shop:price(tea), ok")
        if is_killed:
            script.kill()
            wait_until(lambda: a("whereis(seqview)") == b("whereis(seqview)") == "undefined")
        else:
            assert (script.communicate(b"\n", timeout=PATIENCE)[1], script.returncode) == (b"", 0)
        assert [a.traces(), a(LOADED), b.traces(), b(LOADED)] == ["[]"] * 4
    assert sorted(e["kind"] for e in shown(recorder)) == sorted(["message", "call", "return"] * 2)


def test_the_script_explains_wrong_usage(cli, cluster):
    script = start_script(cli, cluster, "--limit", "many", "a@127.0.0.1")
    assert b'not "many"' in script.communicate(timeout=PATIENCE)[1] and script.returncode == 2
