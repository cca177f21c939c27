%% Reports events to an et_collector in the same node, and prints how many it holds.
-module(et_report).

-export([run/1]).

run(Count) ->
    {ok, Collector} = et_collector:start_link([]),
    %% The handle that a report returns lets the next one skip the collector's process.
    report(Collector, Count),
    {ok, Size} = et_collector:get_table_size(Collector),
    io:format("~b~n", [Size]).

report(_, 0) ->
    ok;
report(Handle, N) ->
    Actors = {gateway, auth, orders, billing, kitchen, db},
    {ok, Next} = et_collector:report_event(Handle, N rem 100, element(N rem 6 + 1, Actors),
                                           element(N div 6 rem 6 + 1, Actors), order_food,
                                           [{order, N}, {table, N rem 1000}, {dish, <<"soup">>}, {paid, true}]),
    report(Next, N - 1).
