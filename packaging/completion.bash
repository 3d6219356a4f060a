# shellcheck shell=bash
# Completion of rootwalk's commands for bash. The tool itself says what may come next.
_rootwalk() {
  local words=() answers=() word last
  # Bash's own COMP_WORDS has `--stage=ir` as three words, so split the line again.
  # shellcheck disable=SC2162  # A backslash quotes a space.
  read -a words <<<"${COMP_LINE:0:COMP_POINT}_"
  last=${words[${#words[@]} - 1]%_}
  words[${#words[@]} - 1]=$last
  for word in "${!words[@]}"; do words[word]=${words[word]/#\~\//$HOME/}; done

  while IFS= read -r word; do
    answers+=("$word")
  done < <("${words[0]}" --complete "${words[@]:1}" 2>/dev/null)

  COMPREPLY=()
  case ${answers[0]-} in
    :files) compopt -o default ;;
    :folders) compopt -o dirnames ;;
    "") ;;
    *)
      # Bash replaces only $2, which is the end of the last word.
      for word in "${answers[@]}"; do COMPREPLY+=("${word:${#last}-${#2}}"); done
      ;;
  esac
}
complete -F _rootwalk rootwalk
