%% Writes an et log, and loads one as et_viewer does.
-module(et_log).

-export([write/3, load/1]).

%% The items and the kind of log are those of et_collector:save_event_file/3, which is many times slower.
write(Path, Count, Kind) ->
    Actors = list_to_tuple(actors(Kind)),
    {ok, Log} = disk_log:open([{name, ?MODULE}, {file, Path}]),
    [ok = disk_log:log_terms(Log, [event(N, Actors) || N <- lists:seq(First, min(First + 9999, Count))])
     || First <- lists:seq(1, Count, 10000)],
    disk_log:close(Log).

actors(atoms) ->
    [fred, bob, hank, renee, till];
actors(local_pids) ->
    [spawn(fun() -> ok end) || _ <- actors(atoms)];
actors(named_pids) ->
    %% A node that does not listen needs no epmd.
    {ok, _} = net_kernel:start('shop@127.0.0.1', #{dist_listen => false}),
    actors(local_pids).

event(N, Actors) ->
    Stamp = {1790, N * 7 div 1000000, N * 7 rem 1000000},
    Labels = {order_food, serve_wine, pickup, serve_feed, pay, stir, wipe},
    {event, N rem 10 * 10, Stamp, Stamp, element(N rem 5 + 1, Actors), element(N div 5 rem 5 + 1, Actors),
     element(N rem 7 + 1, Labels), [{order, N}, {dish, <<"pea soup">>}, {table, N rem 40}]}.

load(Path) ->
    {ok, Collector} = et_collector:start_link([]),
    {ok, 0} = et_collector:start_trace_client(Collector, event_file, Path),
    {ok, Size} = et_collector:get_table_size(Collector),
    io:format("~b~n", [Size]).
