#compdef rootwalk
# Completion of rootwalk's commands for zsh. The tool itself says what may come next.
local -a typed answers
typed=("${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")
typed=("${(@)typed/#\~\//$HOME/}")
answers=(${(f)"$($typed[1] --complete "${(@)typed[2,-1]}" 2>/dev/null)"})

case $answers[1] in
  :files) compset -P '--*='; _files ;;
  :folders) compset -P '--*='; _files -/ ;;
  *) compadd -a answers ;;
esac
