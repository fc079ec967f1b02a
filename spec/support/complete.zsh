# usage: complete.zsh SHELL SETUP LINE...
# Types each line and a tab into an interactive bash or zsh, and prints the words that it then holds.
zmodload zsh/zpty
shell=$1 setup=$2
shift 2
[[ $shell == bash ]] && start='bash --norc --noprofile' || start='zsh -f'
zpty terminal "TERM=dumb HISTFILE= INPUTRC=/dev/null $start"
zpty -w terminal "$setup; show() { local IFS='|'; echo \"\$*\" >> completed; }"
[[ $shell == zsh ]] && zpty -w terminal 'bindkey -e'
for line; do
  zpty -w terminal "$line"$'\t\C-a'"show "
done
zpty -w terminal exit
zpty -r terminal >/dev/null
cat completed
