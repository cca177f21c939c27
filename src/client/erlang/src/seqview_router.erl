%% Decides, for each event in order, whether it is shown and which viewer gets it. Runs in the tracer.
-module(seqview_router).

-export([new/2, change/2, route/3, owes_loss/1]).

-export_type([router/0, change/0]).

-define(BATCH_EVENTS, 1000).

-type change() ::
    {add_sink, pid(), seqview_filter:filter(), atomics:atomics_ref()}
    | {remove_sink, pid()}
    | {filter, Sink :: pid(), seqview_filter:filter()}
    | {route, pid(), Sink :: pid()}
    | {trace, seqview_options:what()}
    | {gap, erlang:timestamp()}
    | {tell, Sink :: pid(), seqview_sink:message()}
    | {tell_all, seqview_sink:message()}.
-type stamped() :: {erlang:timestamp(), seqview_event:trace()}.

-record(router, {session :: pid(),
                 budget :: seqview_budget:budget(),
                 own :: #{pid() => true},
                 home :: pid() | undefined, % the sink of every process that has no route
                 outlets = #{} :: #{pid() => seqview_outlet:outlet()},
                 routes = #{} :: #{pid() => pid()},
                 %% When these kinds of event are shown. They may be traced for other ends.
                 shown = #{} :: #{send | 'receive' | procs => always | after_traced_call},
                 callers = #{} :: #{pid() => true},
                 remaining = infinity :: non_neg_integer() | infinity,
                 names = seqview_names:new() :: seqview_names:names(),
                 tags = seqview_tags:new() :: seqview_tags:tags()}).

-opaque router() :: #router{}.

-spec new(pid(), seqview_budget:budget()) -> router().
new(Session, Budget) ->
    #router{session = Session, budget = Budget, own = #{Session => true, self() => true}}.

-spec change(change(), router()) -> router().
change({add_sink, Sink, Filter, Backlog}, #router{home = Home, own = Own, outlets = Outlets} = Router) ->
    Router#router{home = if Home =:= undefined -> Sink; true -> Home end, own = Own#{Sink => true},
                  outlets = Outlets#{Sink => seqview_outlet:new(Sink, Filter, Backlog)}};
change({remove_sink, Sink}, #router{own = Own, outlets = Outlets} = Router) ->
    Router#router{own = maps:remove(Sink, Own), outlets = maps:remove(Sink, Outlets)};
change({filter, Sink, Filter}, #router{outlets = Outlets} = Router) ->
    Router#router{outlets = Outlets#{Sink := seqview_outlet:set_filter(Filter, map_get(Sink, Outlets))}};
change({route, Pid, Sink}, #router{routes = Routes} = Router) ->
    Router#router{routes = Routes#{Pid => Sink}};
change({trace, #{msg := Directions, procs := Procs, msg_trigger := Trigger} = What}, Router) ->
    Added = maps:from_keys([procs || Procs] ++ Directions, Trigger),
    Remaining = case Router#router.remaining of 0 -> infinity; Count -> Count end,
    Router#router{shown = maps:merge_with(fun(_, always, _) -> always; (_, _, New) -> New end,
                                          Router#router.shown, Added),
                  remaining = maps:get(limit, What, Remaining),
                  names = seqview_names:refresh(Router#router.names)};
change({gap, Stamp}, Router) ->
    map_outlets(fun(Outlet) -> seqview_outlet:mark_gap(Stamp, Outlet) end, Router);
change({tell, Sink, Message}, #router{outlets = Outlets} = Router) ->
    Router#router{outlets = Outlets#{Sink := seqview_outlet:tell(Message, map_get(Sink, Outlets))}};
change({tell_all, Message}, Router) ->
    map_outlets(fun(Outlet) -> seqview_outlet:tell(Message, Outlet) end, Router).

%% The later events are only looked at for names, so that a process has its own from its first event.
-spec route([stamped()], [stamped()], router()) -> router().
route(Due, Later, #router{names = Names} = Router) ->
    route_batches(Due, Router#router{names = seqview_names:learn(Later, seqview_names:learn(Due, Names))}).

-spec owes_loss(router()) -> boolean().
owes_loss(#router{outlets = Outlets}) ->
    lists:any(fun seqview_outlet:owes_loss/1, maps:values(Outlets)).

map_outlets(Change, #router{outlets = Outlets} = Router) ->
    Router#router{outlets = maps:map(fun(_, Outlet) -> Change(Outlet) end, Outlets)}.

route_batches(Events, #router{budget = Budget, outlets = Outlets} = Router) ->
    Share = seqview_budget:share(max(1, map_size(Outlets)), Budget),
    IsShedding = seqview_budget:is_shedding(Budget),
    Opened = map_outlets(fun(Outlet) -> seqview_outlet:open_batch(Share, IsShedding, Outlet) end, Router),
    {Rest, Filled} = fill(Events, ?BATCH_EVENTS, Opened),
    Sent = maps:fold(fun send_batch/3, Filled, Filled#router.outlets),
    case Rest of
        [] -> Sent;
        _ -> route_batches(Rest, Sent)
    end.

send_batch(Sink, Outlet, #router{outlets = Outlets, names = Names} = Router) ->
    {Named, Known} = seqview_names:find(seqview_outlet:processes(Outlet), Names),
    Router#router{outlets = Outlets#{Sink := seqview_outlet:send_batch(Named, Outlet)}, names = Known}.

fill([{_, Trace} | Rest], Count, Router) when Count > 0 ->
    Processes = seqview_event:processes(Trace),
    case is_own(Processes, Trace, Router#router.own) of
        true -> fill(Rest, Count - 1, Router);
        false -> fill(Rest, Count - 1, follow(Trace, take(Trace, Processes, Router)))
    end;
fill(Rest, _, Router) ->
    {Rest, Router}.

%% Talk between a traced process and this library is left out too.
is_own([Pid, Other], Trace, Own) when element(3, Trace) =/= call ->
    is_map_key(Pid, Own) orelse is_map_key(Other, Own);
is_own([Pid | _], _, Own) ->
    is_map_key(Pid, Own).

take(Trace, [Pid | _] = Processes, #router{outlets = Outlets, remaining = Remaining} = Router) ->
    {Tag, Tags} = seqview_tags:take(Trace, Router#router.tags),
    Sink = maps:get(Pid, Router#router.routes, Router#router.home),
    Outlet = map_get(Sink, Outlets),
    case seqview_event:classify(Trace) of
        {Category, Detail} when Remaining =/= 0 ->
            case is_shown(Category, Trace, Router) andalso seqview_outlet:wants(Category, Detail, Outlet) of
                true ->
                    Sent = if Category =:= probes -> seqview_event:from_probe(Trace); true -> Trace end,
                    Added = seqview_outlet:add(Category, Tag, Sent, Processes, Outlet),
                    Router#router{tags = Tags, outlets = Outlets#{Sink := Added},
                                  remaining = count_down(Router)};
                false ->
                    Router#router{tags = Tags}
            end;
        _ ->
            Router#router{tags = Tags}
    end.

is_shown(messages, Trace, Router) when element(3, Trace) =:= 'receive' -> is_due('receive', Trace, Router);
is_shown(messages, Trace, Router) -> is_due(send, Trace, Router);
is_shown(processes, Trace, Router) -> is_due(procs, Trace, Router);
is_shown(_, _, _) -> true.

is_due(Kind, Trace, #router{shown = Shown, callers = Callers}) ->
    case Shown of
        #{Kind := always} -> true;
        #{Kind := after_traced_call} -> is_map_key(element(2, Trace), Callers);
        #{} -> false
    end.

count_down(#router{remaining = infinity}) -> infinity;
count_down(#router{remaining = 1, session = Session}) -> Session ! limit_reached, 0;
count_down(#router{remaining = Remaining}) -> Remaining - 1.

%% Whichever of `spawn' and `spawned' is stamped first gives a child its route.
follow({_, Parent, spawn, Child, _, _}, Router) when node(Child) =:= node() ->
    inherit(Parent, Child, Router);
follow({_, Child, spawned, Parent, _, _}, Router) ->
    inherit(Parent, Child, Router);
follow({_, Pid, exit, _, _}, #router{routes = Routes, callers = Callers} = Router) ->
    Router#router{routes = maps:remove(Pid, Routes), callers = maps:remove(Pid, Callers)};
follow({_, Pid, call, _, _} = Trace, #router{callers = Callers} = Router) when not is_map_key(Pid, Callers) ->
    case seqview_event:classify(Trace) of
        {calls, _} -> Router#router{callers = Callers#{Pid => true}};
        _ -> Router
    end;
follow(_, Router) ->
    Router.

inherit(Parent, Child, #router{routes = Routes} = Router) ->
    case Routes of
        #{Parent := Sink} when not is_map_key(Child, Routes) ->
            Router#router{routes = Routes#{Child => Sink}};
        #{} ->
            Router
    end.
