#!/usr/bin/env escript
%% Traces running nodes from the command line. See seqview-attach(1).
-module(seqview_attach).
-mode(compile).

-export([main/1]).

-define(USAGE,
"Usage: seqview-attach [OPTION...] NODE...

Traces running Erlang nodes, and sends their events to a seqview viewer.
Enter or Ctrl+C detaches.

What is traced (lists take commas, and may be repeated):
  --report MODULES        Their report_event/5 and trace_me/5
  --modules FUNCTIONS     Calls of each MODULE, MODULE:NAME or MODULE:NAME/ARITY
  --applications NAMES    Calls of all their modules
  --pids NAMES            Only these registered processes, and their children
  --no-children           Not their children
  --msg WHICH             Messages: none (default), send, receive or all
  --msg-trigger WHEN      always (default) or after_traced_call
  --procs                 Spawns, exits and links, also without --msg
  --dyntrace              dyntrace's probes and tags
  --limit N               End the tracing after N events on each node

Where it goes:
  --address ADDRESS       The viewer, as the nodes reach it
  --detail N              The highest detail that is reported
  --max-memory MIB        The cap on what each node queues (default: 512)

The nodes:
  --cookie COOKIE         Default: the one in ~/.erlang.cookie
  --connected             Also every node that they are connected to
  --duration SECONDS      Detach after this long
  -h, --help              Show this help
").

-spec main([string()]) -> no_return().
main(Arguments) ->
    {Names, Options} = parse(Arguments, [], #{}),
    Names =/= [] orelse fail(2, "name a node; see --help", []),
    Code = load_library(),
    Nodes = connect(Names, Options),
    case seqview_remote:attach(Nodes, maps:without([cookie, connected, duration], Options), Code) of
        ok -> ok;
        {error, {bad_option, Key, Value}} -> fail(2, "~tp is no valid value for ~ts", [Value, Key]);
        {error, {bad_address, Problem}} -> fail(2, "bad address: ~ts", [Problem]);
        {error, Problem} -> fail_on_node(Problem)
    end,
    io:format(standard_error, "attached to ~ts~n", [lists:join(", ", [atom_to_list(N) || N <- Nodes])]),
    case seqview_remote:detach(await_end(Nodes, maps:get(duration, Options, infinity))) of
        ok -> halt(0);
        {error, Failure} -> fail_on_node(Failure)
    end.

-spec fail(1..2, io:format(), [term()]) -> no_return().
fail(Status, Format, Arguments) ->
    io:format(standard_error, "seqview-attach: " ++ Format ++ "~n", Arguments),
    halt(Status).

-spec fail_on_node({node(), term()}) -> no_return().
fail_on_node({Node, already_started}) ->
    fail(1, "~ts: seqview is already running there", [Node]);
fail_on_node({Node, {undelivered, Count}}) ->
    fail(1, "~ts: ~b events did not reach a viewer", [Node, Count]);
fail_on_node({Node, {cannot_load, _, _}}) ->
    fail(1, "~ts cannot load code from OTP ~ts; run this with its release",
         [Node, erlang:system_info(otp_release)]);
fail_on_node({Node, Problem}) ->
    fail(1, "~ts: ~tp", [Node, Problem]).

%%% Arguments

parse([], Names, Options) ->
    {lists:reverse(Names), Options};
parse([Help | _], _, _) when Help =:= "-h"; Help =:= "--help" ->
    io:put_chars(?USAGE),
    halt(0);
parse(["--no-children" | Rest], Names, Options) ->
    parse(Rest, Names, Options#{children => false});
parse(["--" ++ Flag | Rest], Names, Options)
  when Flag =:= "procs"; Flag =:= "dyntrace"; Flag =:= "connected" ->
    parse(Rest, Names, Options#{list_to_atom(Flag) => true});
parse(["-" ++ _ = Option | Rest], Names, Options) ->
    case {string:split(Option, "="), Rest} of
        {[Name, Text], _} -> parse(Rest, Names, add(Name, Text, Options));
        {_, [Text | After]} -> parse(After, Names, add(Option, Text, Options));
        {_, []} -> fail(2, "~ts is unknown or needs a value; see --help", [Option])
    end;
parse([Name | Rest], Names, Options) ->
    parse(Rest, [Name | Names], Options).

add("--modules", Text, Options) -> append(modules, fun to_function/1, Text, Options);
add("--" ++ Key, Text, Options) when Key =:= "report"; Key =:= "applications"; Key =:= "pids" ->
    append(list_to_atom(Key), fun erlang:list_to_atom/1, Text, Options);
add("--msg", Text, Options) -> Options#{msg => list_to_atom(Text)};
add("--msg-trigger", Text, Options) -> Options#{msg_trigger => list_to_atom(Text)};
add("--cookie", Text, Options) -> Options#{cookie => list_to_atom(Text)};
add("--address", Text, Options) -> Options#{address => Text};
add("--limit", Text, Options) -> Options#{limit => to_count(Text)};
add("--detail", Text, Options) -> Options#{detail => to_count(Text)};
add("--max-memory", Text, Options) -> Options#{max_memory => to_count(Text) bsl 20};
add("--duration", Text, Options) -> Options#{duration => to_count(Text) * 1000};
add(Option, _, _) -> fail(2, "unknown option ~ts; see --help", [Option]).

append(Key, Convert, Text, Options) ->
    Options#{Key => maps:get(Key, Options, []) ++ lists:map(Convert, string:lexemes(Text, ","))}.

to_function(Text) ->
    case string:lexemes(Text, ":/") of
        [Module, Name, Arity] -> {list_to_atom(Module), list_to_atom(Name), to_count(Arity)};
        [Module, Name] -> {list_to_atom(Module), list_to_atom(Name)};
        _ -> list_to_atom(Text)
    end.

to_count(Text) ->
    case string:to_integer(Text) of
        {Count, ""} when is_integer(Count), Count >= 0 -> Count;
        _ -> fail(2, "expected a whole number, not \"~ts\"", [Text])
    end.

%%% The library

%% It is installed as source, so that it suits whichever release runs this script.
load_library() ->
    Folder = filename:dirname(follow_links(filename:absname(escript:script_name()))),
    Places = [filename:join(Folder, Place) || Place <- ["@SOURCES@", "src"]],
    case [Place || Place <- Places, filelib:is_regular(filename:join(Place, "seqview.erl"))] of
        [Place | _] -> [load(filename:join(Place, Name)) || Name <- filelib:wildcard("*.erl", Place)];
        [] -> fail(1, "the library's sources are not in ~ts", [hd(Places)])
    end.

follow_links(Path) ->
    case file:read_link(Path) of
        {ok, Target} -> follow_links(filename:absname(Target, filename:dirname(Path)));
        {error, _} -> Path
    end.

load(File) ->
    {ok, Module, Binary} = compile:file(File, [binary, report_errors]),
    {module, Module} = code:load_binary(Module, File, Binary),
    {Module, Binary, File}.

%%% The nodes

%% This node is hidden and listens nowhere, so the cluster does not take it for a member.
connect([First | _] = Names, Options) ->
    {ok, LocalHost} = inet:gethostname(),
    Host = lists:last([LocalHost | tl(string:split(First, "@"))]),
    Domain = case lists:member($., Host) of true -> longnames; false -> shortnames end,
    Own = list_to_atom(lists:concat(["seqview-attach-", os:getpid(), "@", Host])),
    case net_kernel:start(Own, #{name_domain => Domain, dist_listen => false, hidden => true}) of
        {ok, _} -> ok;
        {error, Reason} -> fail(1, "cannot start distribution: ~tp", [Reason])
    end,
    _ = [erlang:set_cookie(Cookie) || #{cookie := Cookie} <- [Options]],
    Named = [reach(list_to_atom(Name ++ [Char || not lists:member($@, Name), Char <- [$@ | Host]]))
             || Name <- Names],
    Peers = [Peer || is_map_key(connected, Options), Node <- Named,
                     Peer <- erpc:call(Node, erlang, nodes, [])],
    lists:usort(Named ++ lists:map(fun reach/1, Peers)).

reach(Node) ->
    net_kernel:connect_node(Node) =:= true
        orelse fail(1, "cannot connect to ~ts; is it running, and is the cookie right?", [Node]),
    Node.

%% Returns the nodes that are left. A signal ends this node, and the others then detach by themselves.
await_end(Nodes, Duration) ->
    Main = self(),
    _ = spawn(fun() -> is_list(io:get_line("")) andalso (Main ! done) end),
    _ = Duration =:= infinity orelse erlang:send_after(Duration, Main, done),
    lists:foreach(fun(Node) -> monitor(process, {seqview, Node}) end, Nodes),
    await_end(Nodes).

await_end([]) ->
    [];
await_end(Nodes) ->
    receive
        done ->
            Nodes;
        {'DOWN', _, process, {seqview, Node}, _} ->
            io:format(standard_error, "seqview-attach: tracing has ended on ~ts~n", [Node]),
            await_end(Nodes -- [Node])
    end.
