%% Sets and clears the VM's trace flags and patterns, and remembers which are ours.
%%
%% report_event/5 is hooked by meta tracing, which needs no flag on any process. It so reaches every process,
%% while calls are traced only in the chosen ones. Meta tracing stamps with erlang:now/0, so the flags ask for
%% the same stamp, which puts all of the node's events in one strict order.
-module(seqview_patterns).

-export([new/2, add/3, follow/2, set_report_level/2, clear/1]).
-export([pause/1, exempt/1, find_process/1]).

-export_type([patterns/0]).

%% In OTP 25 the spec of erlang:trace_pattern/3 leaves out send and 'receive'.
-dialyzer({[no_fail_call, no_return], [set_message_pattern/2]}).

%% While this bit of the trace control word is set, no pattern matches.
-define(PAUSE_BIT, (1 bsl 26)).
-define(IS_RUNNING, {'=:=', {'band', {get_tcw}, ?PAUSE_BIT}, 0}).
-define(PLAIN, [{'_', [?IS_RUNNING], []}]).
-define(CLEARING_ROUNDS, 10).
-define(HOOKS, [report_event, trace_me]).
-define(PROBES, [p, pn, put_tag, spread_tag, restore_tag]).

-record(patterns, {tracer :: pid(),
                   level :: -1..100,
                   hooks = [] :: [mfa()],
                   calls = [] :: [{module(), atom(), arity() | '_'}],
                   replaced = #{} :: #{send | 'receive' => term()}}).

-opaque patterns() :: #patterns{}.

-spec new(pid(), -1..100) -> patterns().
new(Tracer, ReportLevel) ->
    #patterns{tracer = Tracer, level = ReportLevel}.

%% The processes in `Own' are never traced.
-spec add(seqview_options:what(), [pid()], patterns()) -> {[seqview_warning:warning()], patterns()}.
add(#{report := Reporting, modules := Functions, applications := Applications} = What, Own, Patterns) ->
    Found = [{Application, find_modules(Application)} || Application <- Applications],
    Calls = [to_mfa(Function) || Function <- Functions ++ lists:append([Modules || {_, Modules} <- Found])],
    Probes = [{dyntrace, Name, '_'} || map_get(dyntrace, What), Name <- ?PROBES],
    %% All is loaded first, so that the loading is not traced.
    lists:foreach(fun code:ensure_loaded/1, Reporting ++ [Module || {Module, _, _} <- Calls ++ Probes]),
    Hooks = [{Module, find_hooks(Module)} || Module <- [seqview | Reporting]],
    Unmatched = [Call || Call <- Calls, set_local(Call, call_spec(What)) =:= 0]
        ++ lists:usort([{dyntrace, '_', '_'} || Probe <- Probes, set_local(Probe, ?PLAIN) =:= 0]),
    NewHooks = [Hook || {_, OfModule} <- Hooks, Hook <- OfModule],
    Added = Patterns#patterns{hooks = lists:usort(Patterns#patterns.hooks ++ NewHooks),
                              calls = lists:usort(Patterns#patterns.calls ++ Calls ++ Probes)},
    set_hooks(Added),
    spare_hooks(Added),
    Complete = lists:foldl(fun set_message_pattern/2, Added, directions(What)),
    Warnings = [seqview_warning:new("there is no application ~tp with modules", [A]) || {A, []} <- Found]
        ++ [explain_miss(Module, "report_event/5 or trace_me/5") || {Module, []} <- Hooks]
        ++ [explain_miss(M, io_lib:format("~tw/~s", [F, format_arity(A)])) || {M, F, A} <- Unmatched]
        ++ set_flags(What, Own, Patterns#patterns.tracer),
    {Warnings, Complete}.

%% Makes the spawns and the exit of a process, and of its children, known to the tracer.
-spec follow(pid(), patterns()) -> ok | {error, no_process | has_other_tracer}.
follow(Pid, #patterns{tracer = Tracer}) ->
    flag_process(Pid, [procs, set_on_spawn], Tracer).

%% A call above the level then costs no trace message.
-spec set_report_level(-1..100, patterns()) -> patterns().
set_report_level(Level, #patterns{level = Level} = Patterns) ->
    Patterns;
set_report_level(Level, Patterns) ->
    Changed = Patterns#patterns{level = Level},
    set_hooks(Changed),
    Changed.

%% Leaves the flags of other tracers alone.
-spec clear(patterns()) -> patterns().
clear(#patterns{tracer = Tracer, level = Level} = Patterns) ->
    lists:foreach(fun(Hook) -> erlang:trace_pattern(Hook, false, [meta]) end, Patterns#patterns.hooks),
    clear_flags(Tracer, ?CLEARING_ROUNDS),
    lists:foreach(fun(Call) -> set_local(Call, false) end, Patterns#patterns.calls),
    maps:foreach(fun set_message_spec/2, Patterns#patterns.replaced),
    pause(false),
    new(Tracer, Level).

%% Takes one step however much is traced, and keeps the flags that children have inherited.
-spec pause(boolean()) -> ok.
pause(IsPaused) ->
    Others = erlang:system_info(trace_control_word) band bnot ?PAUSE_BIT,
    _ = erlang:system_flag(trace_control_word, if IsPaused -> Others bor ?PAUSE_BIT; true -> Others end),
    ok.

-spec exempt(pid()) -> ok.
exempt(Pid) ->
    _ = erlang:trace(Pid, false, [all]),
    ok.

-spec find_process(term()) -> pid() | undefined.
find_process(Pid) when is_pid(Pid), node(Pid) =:= node() -> Pid;
find_process(Name) when is_atom(Name), Name =/= undefined -> find_process(whereis(Name));
find_process(_) -> undefined.

%%% Functions

find_modules(Application) ->
    _ = application:load(Application),
    case application:get_key(Application, modules) of
        {ok, Modules} -> Modules;
        undefined -> []
    end.

to_mfa({_, _, _} = Function) -> Function;
to_mfa({Module, Name}) -> {Module, Name, '_'};
to_mfa(Module) -> {Module, '_', '_'}.

find_hooks(Module) ->
    [{Module, Name, 5} || Name <- ?HOOKS,
                          erlang:trace_info({Module, Name, 5}, traced) =/= {traced, undefined}].

call_spec(#{msg_trigger := after_traced_call, msg := Directions}) ->
    [{'_', [?IS_RUNNING], [{exception_trace} | [{enable_trace, Direction} || Direction <- Directions]]}];
call_spec(#{}) ->
    [{'_', [?IS_RUNNING], [{exception_trace}]}].

set_local(Function, Spec) ->
    erlang:trace_pattern(Function, Spec, [local]).

set_hooks(#patterns{tracer = Tracer, level = Level, hooks = Hooks}) ->
    %% The tracer judges a detail that is no whole number from 0 to 100.
    IsWanted = {'orelse', {'=<', '$1', Level}, {'>', '$1', 100}},
    Spec = [{['$1', '_', '_', '_', '_'], [?IS_RUNNING, IsWanted, Level >= 0], []}],
    lists:foreach(fun(Hook) -> erlang:trace_pattern(Hook, Spec, [{meta, Tracer}]) end, Hooks).

%% In a traced module, a report is still one event: not two, and with no call or return around it.
spare_hooks(#patterns{hooks = Hooks, calls = Calls}) ->
    Spare = fun({Module, Name, 5} = Hook) ->
                _ = set_local({Module, Name, 4}, false),
                set_local(Hook, not lists:member(Hook, Hooks) andalso ?PLAIN)
            end,
    Modules = lists:usort([Module || {Module, _, _} <- Calls]),
    lists:foreach(Spare, [Hook || Module <- Modules, Hook <- find_hooks(Module),
                                  erlang:trace_info(Hook, traced) =:= {traced, local}]).

explain_miss(Module, Wanted) ->
    case erlang:module_loaded(Module) of
        true -> seqview_warning:new("nothing matches: the module ~tp has no ~ts", [Module, Wanted]);
        false -> seqview_warning:new("nothing matches: the module ~tp cannot be loaded", [Module])
    end.

format_arity('_') -> "_";
format_arity(Arity) -> integer_to_list(Arity).

%%% Messages

%% Tags spread with messages, so those are traced for dyntrace even if they are not shown.
directions(#{dyntrace := true}) -> [send, 'receive'];
directions(#{msg := Directions}) -> Directions.

set_message_pattern(Direction, #patterns{replaced = Replaced} = Patterns) ->
    {match_spec, Before} = erlang:trace_info(Direction, match_spec),
    set_message_spec(Direction, case Direction of
                                    send -> ?PLAIN;
                                    'receive' -> [{['_', '$1', '_'], [?IS_RUNNING], [{message, '$1'}]}]
                                end),
    Patterns#patterns{replaced = maps:merge(#{Direction => Before}, Replaced)}.

set_message_spec(Direction, Spec) ->
    _ = erlang:trace_pattern(Direction, Spec, []),
    ok.

%%% Processes

set_flags(#{modules := [], applications := [], msg := [], procs := false, dyntrace := false}, _, _) ->
    [];
set_flags(#{pids := all} = What, Own, Tracer) ->
    Taken = [Pid || Pid <- processes() -- Own, has_other_tracer(Pid, Tracer)],
    _ = erlang:trace(processes, true, [timestamp, {tracer, Tracer} | flags(What)]),
    lists:foreach(fun exempt/1, Own),
    [seqview_warning:new("not traced, because they have another tracer: ~P", [Taken, 10]) || Taken =/= []];
set_flags(#{pids := Processes, children := WithChildren} = What, Own, Tracer) ->
    Flags = [set_on_spawn || WithChildren] ++ flags(What),
    Results = [{Process, flag_process(Pid, Flags, Tracer)}
               || Process <- Processes, Pid <- [find_process(Process)], not lists:member(Pid, Own)],
    [seqview_warning:new("nothing matches: there is no process ~tp", [P])
     || {P, {error, no_process}} <- Results]
        ++ [seqview_warning:new("~tp is not traced, because it has another tracer", [P])
            || {P, {error, has_other_tracer}} <- Results].

%% The tracer needs `procs' for names and routes, whether or not those events are shown.
flags(#{msg_trigger := after_traced_call, dyntrace := false}) -> [call, procs];
flags(What) -> [call, procs | directions(What)].

flag_process(undefined, _, _) ->
    {error, no_process};
flag_process(Pid, Flags, Tracer) ->
    try has_other_tracer(Pid, Tracer) orelse erlang:trace(Pid, true, [timestamp, {tracer, Tracer} | Flags]) of
        true -> {error, has_other_tracer};
        _ -> ok
    catch
        error:badarg -> {error, no_process}
    end.

has_other_tracer(Pid, Tracer) ->
    not lists:member(erlang:trace_info(Pid, tracer), [undefined, {tracer, []}, {tracer, Tracer}]).

%% One by one, because newer releases clear the flags of every tracer when they are asked for all processes.
%% Children that inherit flags meanwhile are caught by the next round, or else forgotten with the tracer.
clear_flags(Tracer, Rounds) ->
    Traced = [Pid || Pid <- [new_processes | processes()],
                     erlang:trace_info(Pid, tracer) =:= {tracer, Tracer}],
    lists:foreach(fun clear_flags/1, Traced),
    case Traced =/= [] andalso Rounds > 1 of
        true -> clear_flags(Tracer, Rounds - 1);
        false -> ok
    end.

clear_flags(Process) ->
    try
        erlang:trace(Process, false, [all])
    catch
        error:badarg -> 0 % it has ended
    end.
