%% A program written for et, which knows nothing of seqview.
-module(restaurant).

-export([dine/0, burst/1, report_event/4, report_event/5]).

dine() ->
    report_event(50, fred, bob, order_food, #{dish => soup}),
    report_event(50, bob, hank, order_food, []),
    ?MODULE:report_event(50, bob, fred, serve_wine, "red"),
    report_event(80, hank, stir, []),
    report_event(50, hank, bob, pickup, []),
    report_event(50, bob, fred, serve_feed, []),
    report_event(50, fred, renee, pay, 12).

burst(Count) ->
    burst(1, Count).

burst(Number, Count) when Number > Count ->
    ok;
burst(Number, Count) ->
    report_event(50, fred, bob, order_food, Number),
    burst(Number + 1, Count).

report_event(Detail, Actor, Label, Contents) ->
    report_event(Detail, Actor, Actor, Label, Contents).

report_event(_Detail, _From, _To, _Label, _Contents) ->
    hopefully_traced.
