%% Tells the user of what went wrong without stopping the trace.
-module(seqview_warning).

-export([new/2, warn/2, print/1]).

-export_type([warning/0, result/0]).

-type warning() :: unicode:chardata().
-type result() :: {ok, [warning()]} | {error, term()}.

-spec new(io:format(), [term()]) -> warning().
new(Format, Arguments) ->
    io_lib:format(Format, Arguments).

%% Not through logger, whose handlers may be traced, and which a halt leaves no time to write.
-spec warn(io:format(), [term()]) -> ok.
warn(Format, Arguments) ->
    io:format(standard_error, "seqview: " ++ Format ++ "~n", Arguments).

-spec print(result()) -> seqview:result().
print({ok, Warnings}) -> lists:foreach(fun(Warning) -> warn("~ts", [Warning]) end, Warnings);
print({error, _} = Error) -> Error.
