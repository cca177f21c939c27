%% The registered process that owns the tracer and the sinks. It sets what is traced, obeys the viewers, and
%% watches the tracer's mailbox. It is the caller that waits for a viewer, so the watch goes on meanwhile.
-module(seqview_session).
-behaviour(gen_server).

-export([start/2, trace/1, steer/1, handover/2, flush/0, stop/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).

-define(BUSY_TICK_MS, 10).
-define(IDLE_TICK_MS, 200).

-record(viewer, {address :: seqview_address:address(),
                 filter :: seqview_filter:filter(),
                 backlog :: atomics:atomics_ref(),
                 is_used = false :: boolean()}).

-record(session, {settings :: seqview_options:settings(),
                  tracer :: pid(),
                  patterns :: seqview_patterns:patterns(),
                  budget :: seqview_budget:budget(),
                  viewers = #{} :: #{Sink :: pid() => #viewer{}},
                  is_paused = false :: boolean(),
                  timer :: {busy | idle, reference()} | undefined}).

%%% In the caller

-spec start(seqview_options:settings(), seqview_options:what()) -> seqview_warning:result().
start(#{address := off}, _) ->
    {ok, []};
start(#{address := Address} = Settings, What) ->
    %% Loading them later would be traced, and would wait for a code server that may be.
    lists:foreach(fun code:ensure_loaded/1, [queue, io_lib_format | seqview_remote:modules()]),
    case gen_server:start({local, seqview}, ?MODULE, Settings, [{spawn_opt, [{priority, high}]}]) of
        {ok, _} ->
            Absence = [seqview_warning:new("~ts: ~ts; events wait for a viewer there",
                                           [seqview_address:format(Address), Problem])
                       || {ok, Sink} <- [call({open, Address})], call({use, Sink}) =:= ok,
                          {error, Problem} <- [seqview_sink:await_viewer(Sink)]],
            case trace(What) of
                {ok, Warnings} -> {ok, Absence ++ Warnings};
                Error -> Error
            end;
        {error, {already_started, _}} ->
            {error, already_started}
    end.

-spec trace(seqview_options:what()) -> seqview_warning:result().
trace(What) ->
    call({trace, What}).

-spec steer(term()) -> seqview:result().
steer(Change) ->
    case seqview_filter:is_change(Change) of
        true -> call({steer, Change});
        false -> {error, badarg}
    end.

-spec handover(pid(), seqview_address:address()) -> seqview:result().
handover(Pid, Address) ->
    case call({open, Address}) of
        {ok, Sink} ->
            Result = case seqview_sink:await_viewer(Sink) of
                         ok -> call({route, Pid, Sink});
                         {error, Problem} -> {error, {open_failed, Problem}}
                     end,
            _ = Result =:= ok orelse call({close_if_unused, Sink}),
            Result;
        Error ->
            Error
    end.

-spec flush() -> seqview:result().
flush() ->
    Reference = make_ref(),
    case call({flush, self(), Reference}) of
        {ok, Sinks} -> to_result(lists:sum([await_flush(Sink, Reference) || Sink <- Sinks]));
        Error -> Error
    end.

-spec stop() -> seqview:result().
stop() ->
    Monitor = monitor(process, seqview),
    Result = call(stop),
    receive
        {'DOWN', Monitor, _, _, _} when Result =:= {error, not_started} -> ok;
        {'DOWN', Monitor, _, _, _} -> Result
    end.

call(Request) ->
    try
        gen_server:call(seqview, Request, infinity)
    catch
        exit:{Reason, _} when Reason =:= noproc; Reason =:= normal -> {error, not_started}
    end.

await_flush(Sink, Reference) ->
    Monitor = monitor(process, Sink),
    receive
        {Reference, Sink, Undelivered} -> demonitor(Monitor, [flush]), Undelivered;
        {'DOWN', Monitor, _, _, Reason} -> count_undelivered(Reason)
    end.

count_undelivered({shutdown, Count}) when is_integer(Count) -> Count;
count_undelivered(_) -> 0.

to_result(0) -> ok;
to_result(Undelivered) -> {error, {undelivered, Undelivered}}.

%%% In the session

-spec init(seqview_options:settings()) -> {ok, #session{}}.
init(#{max_memory := Cap, filter := Filter} = Settings) ->
    process_flag(trap_exit, true),
    %% An application that stops ends every process that has its group leader.
    group_leader(whereis(init), self()),
    _ = [monitor_node(Owner, true) || #{owner := Owner} <- [Settings], Owner =/= node()],
    Budget = seqview_budget:new(Cap),
    Tracer = seqview_tracer:start_link(Budget),
    Patterns = seqview_patterns:new(Tracer, seqview_filter:report_level(Filter)),
    Session = #session{settings = Settings, tracer = Tracer, patterns = Patterns, budget = Budget},
    {ok, set_timer(idle, Session)}.

-spec handle_call(term(), gen_server:from(), #session{}) ->
    {reply, term(), #session{}} | {stop, normal, seqview:result(), stopped}.
handle_call({trace, What}, _, #session{tracer = Tracer, viewers = Viewers} = Session) ->
    change([{trace, What}], Session),
    Own = [self(), Tracer | maps:keys(Viewers)],
    {Warnings, Patterns} = seqview_patterns:add(What, Own, Session#session.patterns),
    {reply, {ok, Warnings}, Session#session{patterns = Patterns}};
handle_call({steer, Change}, _, #session{settings = #{filter := Filter} = Settings} = Session) ->
    ForLater = Session#session{settings = Settings#{filter := seqview_filter:change(Change, Filter)}},
    {reply, ok, lists:foldl(fun(Sink, S) -> steer(Sink, Change, S) end, ForLater, sinks(Session))};
handle_call({open, Address}, _, #session{viewers = Viewers} = Session) ->
    case [Sink || {Sink, Viewer} <- maps:to_list(Viewers), Viewer#viewer.address =:= Address] of
        [Sink | _] -> {reply, {ok, Sink}, Session};
        [] -> add_viewer(Address, Session)
    end;
handle_call({use, Sink}, _, Session) ->
    {reply, ok, mark_used(Sink, Session)};
handle_call({route, Pid, Sink}, _, #session{viewers = Viewers} = Session) when is_map_key(Sink, Viewers) ->
    case seqview_patterns:follow(Pid, Session#session.patterns) of
        ok ->
            change([{route, Pid, Sink}], Session),
            {reply, ok, mark_used(Sink, Session)};
        {error, Problem} ->
            {reply, {error, {Problem, Pid}}, Session}
    end;
handle_call({route, _, _}, _, Session) ->
    {reply, {error, {open_failed, <<"it did not answer">>}}, Session};
handle_call({close_if_unused, Sink}, _, #session{viewers = Viewers} = Session) ->
    case Viewers of
        #{Sink := #viewer{is_used = false}} ->
            change([{tell, Sink, stop}, {remove_sink, Sink}], Session),
            {reply, ok, set_report_level(Session#session{viewers = maps:remove(Sink, Viewers)})};
        #{} ->
            {reply, ok, Session}
    end;
handle_call({flush, _, _} = Flush, _, Session) ->
    change([{tell_all, Flush}], Session),
    {reply, {ok, sinks(Session)}, Session};
handle_call(stop, _, Session) ->
    {stop, normal, finish(Session), stopped}.

-spec handle_cast(term(), #session{}) -> {noreply, #session{}}.
handle_cast(_, Session) ->
    {noreply, Session}.

-spec handle_info(term(), #session{}) -> {noreply, #session{}} | {stop, term(), #session{}}.
handle_info(wake, #session{timer = {idle, _}} = Session) ->
    {noreply, set_timer(busy, Session)};
handle_info({timeout, Timer, tick}, #session{timer = {Pace, Timer}} = Session) ->
    _ = Pace =:= busy andalso seqview_tracer:cut(Session#session.tracer),
    {noreply, watch(Session)};
handle_info(limit_reached, #session{patterns = Patterns} = Session) ->
    Cleared = Session#session{patterns = seqview_patterns:clear(Patterns), is_paused = false},
    seqview_warning:warn("the limit of events is reached, so tracing has ended", []),
    {noreply, Cleared};
handle_info({command, Sink, Ticket, Command}, #session{viewers = Viewers} = Session)
  when is_map_key(Sink, Viewers) ->
    {noreply, obey(parse_command(Command), Sink, Ticket, Session)};
handle_info({listening, Sink, IsListening}, #session{viewers = Viewers} = Session)
  when is_map_key(Sink, Viewers) ->
    Changed = set_filter(Sink, {listening, IsListening}, Session),
    _ = IsListening orelse change([{tell, Sink, muted}], Changed),
    {noreply, Changed};
handle_info({moved, Sink, Address}, #session{viewers = Viewers} = Session) when is_map_key(Sink, Viewers) ->
    Moved = (map_get(Sink, Viewers))#viewer{address = Address},
    {noreply, Session#session{viewers = Viewers#{Sink := Moved}}};
handle_info({nodedown, _}, Session) ->
    {stop, normal, Session};
handle_info({'EXIT', Pid, Reason}, #session{tracer = Tracer, viewers = Viewers} = Session)
  when Pid =:= Tracer; is_map_key(Pid, Viewers) ->
    {stop, {crashed, Pid, Reason}, Session};
handle_info(_, Session) ->
    {noreply, Session}.

%% After a crash the links end without a goodbye, which the viewers mark as a possible loss.
-spec terminate(term(), #session{} | stopped) -> ok.
terminate(_, stopped) -> ok;
terminate(normal, Session) -> _ = finish(Session), ok;
terminate(_, Session) -> _ = seqview_patterns:clear(Session#session.patterns), ok.

sinks(#session{viewers = Viewers}) ->
    maps:keys(Viewers).

change(Changes, #session{tracer = Tracer}) ->
    seqview_tracer:change(Tracer, Changes).

add_viewer(Address, #session{settings = #{filter := Filter} = Settings, viewers = Viewers} = Session) ->
    Backlog = atomics:new(1, []),
    {ok, Sink} = seqview_sink:start_link(Settings#{address := Address}, Backlog),
    seqview_tracer:add_sink(Session#session.tracer, Sink, Filter, Backlog),
    Viewer = #viewer{address = Address, filter = Filter, backlog = Backlog},
    {reply, {ok, Sink}, set_report_level(Session#session{viewers = Viewers#{Sink => Viewer}})}.

mark_used(Sink, #session{viewers = Viewers} = Session) ->
    Session#session{viewers = Viewers#{Sink := (map_get(Sink, Viewers))#viewer{is_used = true}}}.

finish(#session{tracer = Tracer, settings = Settings} = Session) ->
    _ = seqview_patterns:clear(Session#session.patterns),
    seqview_tracer:stop(Tracer),
    Result = case await_exit(Tracer) of
                 normal -> to_result(lists:sum([await_sink(Sink, Session) || Sink <- sinks(Session)]));
                 Reason -> exit({crashed, Tracer, Reason})
             end,
    lists:foreach(fun code:delete/1, maps:get(loaded, Settings, [])),
    Result.

await_sink(Sink, #session{viewers = Viewers}) ->
    {shutdown, Undelivered} = await_exit(Sink),
    #viewer{address = Address} = map_get(Sink, Viewers),
    _ = Undelivered > 0 andalso seqview_warning:warn("~ts: ~b events were not delivered",
                                                     [seqview_address:format(Address), Undelivered]),
    Undelivered.

await_exit(Pid) ->
    receive
        {'EXIT', Pid, Reason} -> Reason
    end.

%%% Steering

parse_command(#{<<"op">> := <<"handover">>, <<"address">> := Text}) when is_binary(Text) ->
    case seqview_address:parse_socket(Text) of
        {ok, Address} -> {handover, Address};
        Error -> Error
    end;
parse_command(#{<<"op">> := <<"detail">>, <<"level">> := Level}) -> {detail, Level};
parse_command(#{<<"op">> := <<"enable">>, <<"categories">> := Names}) -> {enable, Names};
parse_command(#{<<"op">> := <<"disable">>, <<"categories">> := Names}) -> {disable, Names};
parse_command(#{<<"op">> := <<"set">>, <<"categories">> := Names}) -> {set, Names};
parse_command(#{}) -> unknown.

obey({handover, Address}, Sink, Ticket, Session) ->
    change([{tell, Sink, {handover, Ticket, Address}}], Session),
    Session;
obey({error, Problem}, Sink, Ticket, Session) ->
    Sink ! {reply, Ticket, not_available, Problem},
    Session;
obey(Change, Sink, Ticket, Session) ->
    case seqview_filter:is_change(Change) of
        true ->
            Steered = steer(Sink, Change, Session),
            Sink ! {reply, Ticket, done, <<>>},
            Steered;
        false ->
            obey({error, <<"the command is unknown or malformed">>}, Sink, Ticket, Session)
    end.

steer(Sink, Change, Session) ->
    #session{viewers = #{Sink := #viewer{filter = Filter}}} = Changed = set_filter(Sink, Change, Session),
    Sink ! {state, seqview_filter:state(Filter)},
    Changed.

set_filter(Sink, Change, #session{viewers = Viewers} = Session) ->
    #{Sink := #viewer{filter = Before} = Viewer} = Viewers,
    Filter = seqview_filter:change(Change, Before),
    Changed = set_report_level(Session#session{viewers = Viewers#{Sink := Viewer#viewer{filter = Filter}}}),
    change([{filter, Sink, Filter}], Changed),
    Changed.

set_report_level(#session{viewers = Viewers, patterns = Patterns} = Session) ->
    Level = lists:max([seqview_filter:report_level(Viewer#viewer.filter) || Viewer <- maps:values(Viewers)]),
    Session#session{patterns = seqview_patterns:set_report_level(Level, Patterns)}.

%%% The watch

set_timer(Pace, Session) ->
    Delay = case Pace of busy -> ?BUSY_TICK_MS; idle -> ?IDLE_TICK_MS end,
    Session#session{timer = {Pace, erlang:start_timer(Delay, self(), tick)}}.

watch(#session{tracer = Tracer, viewers = Viewers, is_paused = WasPaused} = Session) ->
    Backlogs = [Backlog || #viewer{backlog = Backlog} <- maps:values(Viewers)],
    {Pressure, Length, Budget} = seqview_budget:check(Tracer, Backlogs, Session#session.budget),
    IsPaused = Pressure =:= paused,
    _ = IsPaused =/= WasPaused andalso seqview_patterns:pause(IsPaused),
    _ = IsPaused andalso not WasPaused andalso seqview_tracer:mark_gap(Tracer),
    Pace = if Length > 0 -> busy; true -> idle end,
    set_timer(Pace, Session#session{budget = Budget, is_paused = IsPaused}).
