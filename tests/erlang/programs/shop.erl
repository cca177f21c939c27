-module(shop).
-behaviour(gen_server).

-export([start/1, buy/2, price/1, in_child/1]).
-export([init/1, handle_call/3, handle_cast/2]).

start(Name) ->
    {ok, _} = gen_server:start({local, Name}, ?MODULE, [], []),
    ok.

buy(Shop, Item) ->
    gen_server:call(Shop, {buy, Item}).

price(tea) -> 3;
price(Item) -> error({unknown, Item}).

in_child(Work) ->
    {Pid, Monitor} = spawn_monitor(Work),
    receive
        {'DOWN', Monitor, _, _, normal} -> Pid
    end.

init([]) ->
    {ok, 0}.

handle_call({buy, Item}, _, Takings) ->
    {reply, ok, Takings + price(Item)}.

handle_cast(_, Takings) ->
    {noreply, Takings}.
