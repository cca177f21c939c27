%% Traces some work with OTP's own tools, as their users do.
-module(tools).

-export([dbg/4, start_dbg/3, stop_dbg/0, et_log/2, et_convert/2, ttb/2]).

dbg(Port, Flags, Modules, Work) ->
    start_dbg(Port, Flags, Modules),
    Work(),
    stop_dbg().

start_dbg({Type, Where}, Flags, Modules) ->
    [{module, _} = code:ensure_loaded(Module) || Module <- [gen, gen_server, proc_lib, family, shop | Modules]],
    {ok, _} = dbg:tracer(port, dbg:trace_port(Type, Where)),
    [{ok, _} = dbg:tpl(Pattern, x) || Pattern <- Modules, Pattern =/= restaurant],
    [{ok, _} = dbg:tpl(restaurant, report_event, 5, []) || lists:member(restaurant, Modules)],
    [{ok, _} = dbg:p(Name, Flags) || Name <- [w, shop], whereis(Name) =/= undefined],
    ok.

stop_dbg() ->
    Reference = erlang:trace_delivered(all),
    receive {trace_delivered, all, Reference} -> ok end,
    _ = dbg:flush_trace_port(),
    _ = dbg:ctp(),
    dbg:stop().

%% Each of Reports is {Detail, From, To, Label, Contents}.
et_log(Path, Reports) ->
    {ok, Collector} = et_collector:start_link([]),
    [{ok, _} = apply(et_collector, report_event, [Collector | tuple_to_list(Report)]) || Report <- Reports],
    save(Collector, Path).

%% What et_viewer saves after it has loaded a trace port's file.
et_convert(Trace, Path) ->
    {ok, Collector} = et_collector:start_link([]),
    file_loaded = et_collector:start_trace_client(Collector, file, Trace),
    save(Collector, Path).

save(Collector, Path) ->
    %% Saving to a name that does not exist yet fails in some releases of et.
    ok = file:write_file(Path, <<>>),
    ok = et_collector:save_event_file(Collector, Path, [existing, write, keep]),
    et_collector:stop(Collector).

ttb(File, Work) ->
    Leader = group_leader(),
    group_leader(whereis(standard_error), self()),
    {ok, _} = ttb:tracer(all, [{file, File}]),
    {ok, _} = ttb:p([w, shop], [m, timestamp]),
    Work(),
    stopped = ttb:stop([{fetch_dir, "fetched"}]),
    group_leader(Leader, self()),
    ok.
