# Completion for seqview and seqview-cli. It does not need the bash-completion package's functions.
# shellcheck shell=bash

# Prints the options of the window or of a command. Those that take a value end in "=".
_seqview_options() {
  local view='--detail= --actors= --stubs --focus= --exclude= --pin= --max-actors= --hide-actions --order='
  local input='--ts-unit= --strict' listen='--listen= --token-file='
  case $1 in
    window) echo "$view $listen --title= --scale= --time= --ts-unit= --follow --version" ;;
    events) echo "$view $input --format= --time= --follow" ;;
    info) echo "$input --format=" ;;
    export) echo "$view $input --output= --format= --title= --scale= --time= --force" ;;
    record) echo "$input $listen --output= --force" ;;
    report) echo '--address=' ;;
    control) echo '--address= --source= --format=' ;;
  esac
}

# _seqview_offer WORD COMPGEN-OPTION...
_seqview_offer() {
  mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

# Readline's own file completion handles quotes, "~" and spaces.
_seqview_offer_files() {
  compopt -o default
}

# _seqview_offer_value COMMAND OPTION WORD
_seqview_offer_value() {
  case $1$2 in
    *--order) _seqview_offer "$3" -W 'event arrival' ;;
    *--time) _seqview_offer "$3" -W 'start previous clock' ;;
    *--ts-unit) _seqview_offer "$3" -W 's ms us ns' ;;
    events--format) _seqview_offer "$3" -W 'text jsonl csv' ;;
    info--format | control--format) _seqview_offer "$3" -W 'text jsonl' ;;
    export--format) _seqview_offer "$3" -W 'svg pdf png mmd puml msc txt jsonl' ;;
    *--output | *--token-file) _seqview_offer_files ;;
    *--listen | *--address)
      _seqview_offer "$3" -W 'unix: tcp:'
      compopt -o nospace
      ;;
  esac
}

# _seqview_offer_operand WORD-BEFORE WORD, for control
_seqview_offer_operand() {
  local operations='list detail enable disable set handover' given
  if [[ $1 == handover ]]; then
    _seqview_offer_value control --address "$2"
    return
  fi
  for given in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
    [[ " $operations " == *" $given "* ]] && return
  done
  _seqview_offer "$2" -W "$operations"
}

_seqview() {
  local word=$2 before=$3 command=window options i
  COMPREPLY=()
  if [[ ${1##*/} == seqview-cli ]]; then
    if ((COMP_CWORD == 1)); then
      _seqview_offer "$word" -W 'events info export record report control --help --version'
      return
    fi
    command=${COMP_WORDS[1]}
  fi

  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    if [[ $command == record ]] && ((i == COMP_CWORD - 1)) && [[ $word != */* ]]; then
      _seqview_offer "$word" -c
    else
      _seqview_offer_files
    fi
    return
  done

  # Bash makes words of the "=" in --option=value and of the ":" in unix:PATH.
  if [[ $before == = || $before == : ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi
  [[ $before == -o ]] && before=--output
  options=$(_seqview_options "$command")

  if [[ " $options" == *" $before="* ]]; then
    _seqview_offer_value "$command" "$before" "$word"
  elif [[ $word == -* ]]; then
    _seqview_offer "$word" -W "${options//=/} --help"
  elif [[ $command == control && $before != unix ]]; then
    _seqview_offer_operand "$before" "$word"
  elif [[ $command != report || $before == unix ]]; then
    _seqview_offer_files
  fi
}

complete -F _seqview seqview seqview-cli
