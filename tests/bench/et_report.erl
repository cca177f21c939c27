%% Reports events to an et_collector in the same node, and prints how many it holds.
-module(et_report).

-export([run/2]).

%% The Way is pid or handle. The handle that a report returns lets the next one skip the collector's process.
run(Count, Way) ->
    {ok, Collector} = et_collector:start_link([]),
    report(Collector, Count, Way),
    {ok, Size} = et_collector:get_table_size(Collector),
    io:format("~b~n", [Size]).

report(_, 0, _) ->
    ok;
report(Target, N, Way) ->
    Actors = {gateway, auth, orders, billing, kitchen, db},
    {ok, Handle} = et_collector:report_event(Target, N rem 100, element(N rem 6 + 1, Actors),
                                             element(N div 6 rem 6 + 1, Actors), order_food,
                                             [{order, N}, {table, N rem 1000}, {dish, <<"soup">>}, {paid, true}]),
    report(case Way of pid -> Target; handle -> Handle end, N - 1, Way).
