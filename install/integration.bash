# shellcheck shell=bash
# Loads bash's login files, then marks prompts and commands (OSC 133) for `forge pane read --last-command`.
#
# Bash has no way to run a file after its login files. In POSIX mode it reads only $ENV, so Forge
# starts it that way, and this file leaves the mode and does what bash would have done.

set +o posix
shopt -u inherit_errexit 2>/dev/null
[[ $HISTFILE == "$HOME/.sh_history" ]] && HISTFILE=$HOME/.bash_history
if [[ -v FORGE_USER_ENV ]]; then ENV=$FORGE_USER_ENV; else unset ENV; fi
unset FORGE_USER_ENV

# shellcheck source=/dev/null
[[ -r /etc/profile ]] && source /etc/profile
for __forge_file in ~/.bash_profile ~/.bash_login ~/.profile; do
  # shellcheck source=/dev/null
  [[ -r $__forge_file ]] && { source "$__forge_file"; break; }
done
unset __forge_file

# Runs before every prompt, because prompt themes and virtual environments rewrite PS1.
__forge_mark() {
  local ended='\[\e]133;D;$?\a\]' ready='\[\e]133;B\a\]' started='\e]133;C\a'
  printf '\e]133;A\a'
  PS1=${PS1//"$ended"/}
  PS1=$ended${PS1//"$ready"/}$ready
  PS0=${PS0-}
  PS0=${PS0//"$started"/}$started
}

# The variable may be exported to shells that do not have the function.
__forge_hook='__forge_mark 2>/dev/null'
if [[ -v PROMPT_COMMAND[1] ]]; then
  PROMPT_COMMAND+=("$__forge_hook")
else
  # shellcheck disable=SC2128,SC2178 # It is an array only in the branch above.
  PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$__forge_hook
fi
unset __forge_hook
