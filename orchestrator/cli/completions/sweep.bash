# shellcheck shell=bash
_sweep() {
  local word words=() offers glued=''
  # Bash cuts words at = and :, and replaces only the last piece, $2.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ ${#words[@]} -gt 0 && ($glued || $word == [=:]) ]]; then words[-1]+=$word; else words+=("$word"); fi
    [[ $word == [=:] ]] && glued=yes || glued=''
  done
  words=("${words[@]%=}")
  words=("${words[@]/=\~\//=$HOME/}")
  COMPREPLY=()
  if ! offers=$("${1/#\~\//$HOME/}" --complete "${words[@]/#\~\//$HOME/}" "${2//\\/}" 2>/dev/null); then
    compopt -o default 2>/dev/null
    return 0
  fi
  while IFS=$'\t' read -r word _; do
    [[ ${COMP_WORDS[COMP_CWORD]} == [\"\']* ]] || word=${word:+$(printf %q "$word")}
    [ -z "$word" ] || COMPREPLY+=("${word//\\,/,}")
  done <<<"$offers"
}
complete -F _sweep sweep
