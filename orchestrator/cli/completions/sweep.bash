# shellcheck shell=bash
_sweep() {
  local word words=() offers
  # Bash makes the = of --format=json a word of its own.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [ "$word" = = ] || words+=("${word/#\~\//$HOME/}"); done
  COMPREPLY=()
  if ! offers=$("${1/#\~\//$HOME/}" --complete "${words[@]}" "$2" 2>/dev/null); then
    compopt -o default 2>/dev/null
    return 0
  fi
  while IFS=$'\t' read -r word _; do
    [ -z "$word" ] || COMPREPLY+=("$(printf %q "$word")")
  done <<<"$offers"
}
complete -F _sweep sweep
