#compdef sweep
_sweep() {
  local text
  local -a offers
  if text=$(${~words[1]} --complete "${(@Q)words[2,CURRENT]/#\~\//$HOME/}" 2>/dev/null); then
    offers=(${(f)${${text//:/\\:}//$'\t'/:}})
    _describe sweep offers
  else
    compset -P '--*='
    _files
  fi
}

# It is either loaded from fpath, in the middle of a completion, or sourced.
if [[ $funcstack[1] == _sweep ]]; then _sweep "$@"; else compdef _sweep sweep; fi
