# With this, Mix builds the library itself and needs no rebar3.
defmodule Seqview.MixProject do
  use Mix.Project

  {:ok, [{:application, :seqview, keys}]} = :file.consult(Path.join(__DIR__, "src/seqview.app.src"))
  @version List.to_string(keys[:vsn])

  def project, do: [app: :seqview, version: @version, language: :erlang]
end
