%% The memory cap, which the tracer's mailbox and the viewers' backlogs share.
%%
%% The backlogs may take half of it, in equal parts, so a stalled viewer costs the others nothing. The mailbox
%% may take what they leave. As it nears that, the tracer drops and counts, which is faster than encoding. If
%% the mailbox still fills, tracing is paused.
-module(seqview_budget).

-export([new/1, share/2, is_shedding/1, check/3]).

-export_type([budget/0, pressure/0]).

%% Measuring a mailbox walks it, so a long one is measured less often.
-define(MESSAGES_PER_MS, 5000).

-type pressure() :: none | shedding | paused.

-record(budget, {cap :: pos_integer(),
                 is_shedding :: atomics:atomics_ref(),
                 pressure = none :: pressure(),
                 message_size = 0 :: non_neg_integer(),
                 measure_time :: integer()}).

-opaque budget() :: #budget{}.

-spec new(pos_integer()) -> budget().
new(Cap) ->
    #budget{cap = Cap, is_shedding = atomics:new(1, []), measure_time = erlang:monotonic_time(millisecond)}.

%% The bytes that may wait for each of so many viewers.
-spec share(pos_integer(), budget()) -> non_neg_integer().
share(ViewerCount, #budget{cap = Cap}) ->
    Cap div 2 div ViewerCount.

%% Any copy of the budget gives the latest answer.
-spec is_shedding(budget()) -> boolean().
is_shedding(#budget{is_shedding = Flag}) ->
    atomics:get(Flag, 1) =:= 1.

%% Not for the tracer, which cannot look up while it is behind. Also returns the mailbox's length.
-spec check(pid(), [atomics:atomics_ref()], budget()) -> {pressure(), non_neg_integer(), budget()}.
check(Tracer, Backlogs, #budget{cap = Cap, pressure = Before} = Budget) ->
    {Length, Measured} = measure(Tracer, Budget),
    Room = Cap - min(Cap div 2, lists:sum([atomics:get(Backlog, 1) || Backlog <- Backlogs])),
    Pressure = case Length * Measured#budget.message_size / Room of
                   Used when Used < 0.5 -> none;
                   Used when Used >= 1; Before =:= paused -> paused;
                   Used when Used >= 0.8 -> shedding;
                   _ -> Before
               end,
    %% Once tracing is paused the mailbox cannot grow, so what is in it is kept.
    atomics:put(Budget#budget.is_shedding, 1, if Pressure =:= shedding -> 1; true -> 0 end),
    {Pressure, Length, Measured#budget{pressure = Pressure}}.

measure(Tracer, #budget{measure_time = Due} = Budget) ->
    Now = erlang:monotonic_time(millisecond),
    Sizes = [Item || Now >= Due, Item <- [memory, total_heap_size]],
    case process_info(Tracer, [message_queue_len | Sizes]) of
        [{_, Length}, {_, Bytes}, {_, HeapWords}] when Length > 0 ->
            Size = max(0, Bytes - HeapWords * erlang:system_info(wordsize)) div Length,
            {Length, Budget#budget{message_size = Size, measure_time = Now + Length div ?MESSAGES_PER_MS}};
        [{_, Length} | _] ->
            {Length, Budget};
        undefined ->
            {0, Budget}
    end.
