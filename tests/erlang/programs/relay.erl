%% A process that forwards numbers at full speed while it is handed back and forth, and polled.
-module(relay).

-export([run/3]).

%% Returns how many numbers were forwarded. Each hand-over happens while a round of them is on its way.
run(Addresses, Rounds, RoundSize) ->
    Main = self(),
    Relay = spawn(fun() -> forward(Main) end),
    Poller = spawn(fun() -> poll(Relay) end),
    ok = seqview:trace(#{pids => [Relay], msg => all, procs => false}),
    lists:foreach(fun(Round) ->
                      Numbers = lists:seq((Round - 1) * RoundSize + 1, Round * RoundSize),
                      spawn(fun() -> [Relay ! Number || Number <- Numbers] end),
                      receive First when First =:= hd(Numbers) -> ok end,
                      ok = seqview:handover(Relay, lists:nth(Round rem length(Addresses) + 1, Addresses)),
                      [receive Number -> ok end || Number <- tl(Numbers)]
                  end,
                  lists:seq(1, Rounds)),
    exit(Poller, kill),
    Rounds * RoundSize.

forward(To) ->
    receive
        Number -> To ! Number
    end,
    forward(To).

poll(Pid) ->
    {messages, _} = process_info(Pid, messages),
    poll(Pid).
