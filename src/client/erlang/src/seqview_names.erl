%% The registered names of processes, also of those that have ended by the time their events are sent.
-module(seqview_names).

-export([new/0, refresh/1, learn/2, find/2]).

-export_type([names/0]).

-define(MAX_REMEMBERED, 100000).

%% [] is for a process with no name.
-opaque names() :: #{pid() => atom() | []}.

-spec new() -> names().
new() ->
    refresh(#{}).

-spec refresh(names()) -> names().
refresh(Names) ->
    Current = [{Pid, Name} || Name <- registered(), Pid <- [whereis(Name)], is_pid(Pid)],
    maps:merge(Names, maps:from_list(Current)).

-spec learn([{erlang:timestamp(), seqview_event:trace()}], names()) -> names().
learn([{_, {_, Pid, register, Name, _}} | Rest], Names) -> learn(Rest, Names#{Pid => Name});
learn([_ | Rest], Names) -> learn(Rest, Names);
learn([], Names) -> Names.

%% Returns those of the processes that have a name.
-spec find([pid()], names()) -> {[{pid(), atom()}], names()}.
find(Pids, Names) ->
    Known = lists:foldl(fun look_up/2, Names, Pids),
    Named = [{Pid, Name} || Pid <- Pids, Name <- [map_get(Pid, Known)], Name =/= []],
    {Named, if map_size(Known) > ?MAX_REMEMBERED + length(Pids) -> new(); true -> Known end}.

look_up(Pid, Names) when is_map_key(Pid, Names) ->
    Names;
look_up(Pid, Names) ->
    case node(Pid) =:= node() andalso process_info(Pid, registered_name) of
        {registered_name, Name} -> Names#{Pid => Name};
        _ -> Names#{Pid => []}
    end.
