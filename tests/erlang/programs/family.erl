%% A process that runs what it is told to, and trees of processes that each report once.
-module(family).

-export([start/1, run/2, tree/2]).

start(Name) ->
    register(Name, spawn(fun serve/0)).

run(Process, Work) ->
    Process ! {run, self(), Work},
    receive
        {ran, Result} -> Result
    end.

%% Each parent ends at once, which races its exit and its spawns against its children's first events.
tree(Label, Depth) ->
    Root = self(),
    spawn(fun() -> grow(Root, Label, Depth) end),
    length([receive grown -> ok end || _ <- lists:seq(1, (1 bsl Depth) - 1)]).

grow(Root, Label, Depth) ->
    seqview:report_event(50, tree, Label, Depth),
    [spawn(fun() -> grow(Root, Label, Depth - 1) end) || Depth > 1, _ <- [left, right]],
    Root ! grown.

serve() ->
    receive
        {run, From, Work} -> From ! {ran, Work()}
    end,
    serve().
