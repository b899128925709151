# With ZDOTDIR put back, zsh goes on to read the user's own files.
if [[ -n $TOOLCOURSE_OLD_ZDOTDIR ]]; then ZDOTDIR=$TOOLCOURSE_OLD_ZDOTDIR; else unset ZDOTDIR; fi
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi

# This runs just before the first prompt. Unlike a precmd hook, a .zshrc can't drop it by accident.
if [[ -o interactive ]]; then sched +0 'source "$TOOLCOURSE_SCRIPTS/activate.sh"'; fi
