%% Numbers one viewer's batches, and keeps each until it is acknowledged.
-module(seqview_outbox).

-export([new/0, add/3, take/1, acknowledge/2, rewind/1]).
-export([acknowledged/1, sent/1, last/1, bytes/1, count_events/1]).

-export_type([outbox/0]).

%% No further batch is sent while this much awaits acknowledgement.
-define(WINDOW_BYTES, (4 bsl 20)).

-type batch() :: {First :: pos_integer(), Last :: pos_integer(), Frames :: binary()}.

-record(outbox, {in_flight = queue:new() :: queue:queue(batch()),
                 waiting = queue:new() :: queue:queue(batch()),
                 in_flight_bytes = 0 :: non_neg_integer(),
                 waiting_bytes = 0 :: non_neg_integer(),
                 acknowledged = 0 :: non_neg_integer(),
                 sent = 0 :: non_neg_integer(),
                 last = 0 :: non_neg_integer()}).

-opaque outbox() :: #outbox{}.

-spec new() -> outbox().
new() ->
    #outbox{}.

-spec add(pos_integer(), binary(), outbox()) -> outbox().
add(Count, Frames, #outbox{waiting = Waiting, waiting_bytes = Bytes, last = Last} = Outbox) ->
    Outbox#outbox{waiting = queue:in({Last + 1, Last + Count, Frames}, Waiting),
                  waiting_bytes = Bytes + byte_size(Frames), last = Last + Count}.

%% The next batch to send, if the window has room.
-spec take(outbox()) -> {binary(), outbox()} | none.
take(#outbox{in_flight = InFlight, in_flight_bytes = Bytes} = Outbox) ->
    case Bytes < ?WINDOW_BYTES andalso queue:out(Outbox#outbox.waiting) of
        {{value, {_, Last, Frames} = Batch}, Waiting} ->
            {Frames, Outbox#outbox{in_flight = queue:in(Batch, InFlight), waiting = Waiting, sent = Last,
                                   in_flight_bytes = Bytes + byte_size(Frames),
                                   waiting_bytes = Outbox#outbox.waiting_bytes - byte_size(Frames)}};
        _ ->
            none
    end.

-spec acknowledge(integer(), outbox()) -> outbox().
acknowledge(Number, #outbox{in_flight = InFlight, in_flight_bytes = Bytes} = Outbox) ->
    case queue:out(InFlight) of
        {{value, {_, Last, Frames}}, Rest} when Last =< Number ->
            acknowledge(Number, Outbox#outbox{in_flight = Rest, in_flight_bytes = Bytes - byte_size(Frames)});
        _ ->
            Outbox#outbox{acknowledged = max(Outbox#outbox.acknowledged, min(Number, Outbox#outbox.sent))}
    end.

%% For a new connection, which starts right after the last acknowledged record.
-spec rewind(outbox()) -> outbox().
rewind(#outbox{acknowledged = Acknowledged} = Outbox) ->
    Again = [trim(Batch, Acknowledged) || Batch <- queue:to_list(Outbox#outbox.in_flight)],
    Bytes = lists:sum([byte_size(Frames) || {_, _, Frames} <- Again]),
    Outbox#outbox{in_flight = queue:new(), in_flight_bytes = 0, sent = Acknowledged,
                  waiting = queue:join(queue:from_list(Again), Outbox#outbox.waiting),
                  waiting_bytes = Outbox#outbox.waiting_bytes + Bytes}.

-spec acknowledged(outbox()) -> non_neg_integer().
acknowledged(Outbox) -> Outbox#outbox.acknowledged.

-spec sent(outbox()) -> non_neg_integer().
sent(Outbox) -> Outbox#outbox.sent.

-spec last(outbox()) -> non_neg_integer().
last(Outbox) -> Outbox#outbox.last.

-spec bytes(outbox()) -> non_neg_integer().
bytes(Outbox) -> Outbox#outbox.in_flight_bytes + Outbox#outbox.waiting_bytes.

%% Those that are not acknowledged.
-spec count_events(outbox()) -> non_neg_integer().
count_events(Outbox) ->
    #outbox{waiting = Waiting} = rewind(Outbox),
    lists:sum([seqview_wire:count_events(Frames) || {_, _, Frames} <- queue:to_list(Waiting)]).

trim({First, Last, Frames}, Acknowledged) when First =< Acknowledged ->
    {Acknowledged + 1, Last, iolist_to_binary(seqview_wire:drop_numbered(Acknowledged + 1 - First, Frames))};
trim(Batch, _) ->
    Batch.
