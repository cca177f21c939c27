%% Evaluates each line of standard input, prints the result on one line, and halts at the end of the input.
-module(driver).

-export([main/0, await/1]).

main() ->
    loop(erl_eval:new_bindings()).

await(Condition) ->
    Condition() orelse (timer:sleep(2) =:= ok andalso await(Condition)).

loop(Bindings) ->
    case io:get_line("") of
        eof ->
            halt();
        Line ->
            {Value, Next} = evaluate(Line, Bindings),
            io:format("~0p~n", [Value]),
            loop(Next)
    end.

evaluate(Line, Bindings) ->
    try
        {ok, Tokens, _} = erl_scan:string(Line ++ "."),
        {ok, Expressions} = erl_parse:parse_exprs(Tokens),
        {value, Value, Next} = erl_eval:exprs(Expressions, Bindings),
        {Value, Next}
    catch
        Class:Reason:Stack -> {{raised, Class, Reason, Stack}, Bindings}
    end.
