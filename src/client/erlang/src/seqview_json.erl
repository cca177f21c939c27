%% As much JSON as the protocol's messages need. OTP has a module for it only from release 27.
-module(seqview_json).

-export([encode/1, decode/1]).

-export_type([value/0]).

-type value() :: atom() | number() | binary() | [value()] | #{atom() | binary() => value()}.

-define(MAX_DEPTH, 512).

-spec encode(value()) -> iodata().
encode(Value) when is_boolean(Value) -> atom_to_binary(Value);
encode(Value) when is_atom(Value) -> encode(atom_to_binary(Value));
encode(Value) when is_integer(Value) -> integer_to_binary(Value);
encode(Value) when is_binary(Value) -> [$", [escape(Byte) || <<Byte>> <= Value], $"];
encode(Value) when is_map(Value) ->
    [${, lists:join($,, [[encode(K), $:, encode(V)] || {K, V} <- lists:sort(maps:to_list(Value))]), $}].

escape(Byte) when Byte < $\s; Byte =:= $"; Byte =:= $\\ -> io_lib:format("\\u~4.16.0b", [Byte]);
escape(Byte) -> Byte.

%% Keys stay binaries, so that a peer cannot fill the atom table.
-spec decode(binary()) -> {ok, value()} | error.
decode(Text) ->
    try
        {Value, Rest} = value(skip(Text), ?MAX_DEPTH),
        <<>> = skip(Rest),
        {ok, Value}
    catch
        error:_ -> error
    end.

skip(<<Space, Rest/binary>>) when Space =:= $\s; Space =:= $\t; Space =:= $\r; Space =:= $\n -> skip(Rest);
skip(Text) -> Text.

value(<<"true", Rest/binary>>, _) -> {true, Rest};
value(<<"false", Rest/binary>>, _) -> {false, Rest};
value(<<"null", Rest/binary>>, _) -> {null, Rest};
value(<<$", Rest/binary>>, _) -> string(Rest, <<>>);
value(<<$[, Rest/binary>>, Depth) when Depth > 0 ->
    children(skip(Rest), $], fun(Text) -> value(Text, Depth - 1) end, []);
value(<<${, Rest/binary>>, Depth) when Depth > 0 ->
    {Members, After} = children(skip(Rest), $}, fun(Text) -> member(Text, Depth - 1) end, []),
    {maps:from_list(Members), After};
value(Text, _) ->
    {match, [{0, Size}]} = re:run(Text, "^-?[0-9][-+.eE0-9]{0,40}"),
    <<Digits:Size/binary, Rest/binary>> = Text,
    %% The protocol has no fractions, so one is as good as an absent value.
    {try binary_to_integer(Digits) catch error:badarg -> null end, Rest}.

children(<<Close, Rest/binary>>, Close, _, []) ->
    {[], Rest};
children(Text, Close, Read, Done) ->
    {Child, After} = Read(Text),
    case skip(After) of
        <<$,, Rest/binary>> -> children(skip(Rest), Close, Read, [Child | Done]);
        <<Close, Rest/binary>> -> {lists:reverse(Done, [Child]), Rest}
    end.

member(<<$", Text/binary>>, Depth) ->
    {Key, AfterKey} = string(Text, <<>>),
    <<$:, AfterColon/binary>> = skip(AfterKey),
    {Value, Rest} = value(skip(AfterColon), Depth),
    {{Key, Value}, Rest}.

string(<<$", Rest/binary>>, Done) ->
    {Done, Rest};
string(<<"\\u", Hex:4/binary, Rest/binary>>, Done) ->
    case {binary_to_integer(Hex, 16), Rest} of
        {High, <<"\\u", Low:4/binary, After/binary>>} when High >= 16#D800, High < 16#DC00 ->
            <<Char/utf16>> = <<High:16, (binary_to_integer(Low, 16)):16>>,
            string(After, <<Done/binary, Char/utf8>>);
        {Char, _} ->
            string(Rest, <<Done/binary, Char/utf8>>)
    end;
string(<<$\\, Letter, Rest/binary>>, Done) ->
    Char = maps:get(Letter, #{$b => $\b, $f => $\f, $n => $\n, $r => $\r, $t => $\t}, Letter),
    string(Rest, <<Done/binary, Char>>);
string(<<Char/utf8, Rest/binary>>, Done) ->
    string(Rest, <<Done/binary, Char/utf8>>).
