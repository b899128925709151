# Starts the user's shell so that it runs their start-up files first, and activate.sh or activate.fish last.
cd "$TOOLCOURSE_FOLDER"
export TOOLCOURSE_SCRIPTS="${0%/*}"

# zsh is told through ZDOTDIR and sh through ENV. Both are always set, because a .bashrc may end in `exec zsh`.
export TOOLCOURSE_OLD_ZDOTDIR="$ZDOTDIR" ZDOTDIR="$TOOLCOURSE_SCRIPTS"
export TOOLCOURSE_OLD_ENV="$ENV" ENV='${TOOLCOURSE_SCRIPTS}/shrc'

if [ -x "$SHELL" ]; then
    case "${SHELL##*/}" in
        bash) exec "$SHELL" --rcfile "$TOOLCOURSE_SCRIPTS/bashrc" -i ;;
        fish) ZDOTDIR="$TOOLCOURSE_OLD_ZDOTDIR" ENV="$TOOLCOURSE_OLD_ENV"
              [ -n "$ZDOTDIR" ] || unset ZDOTDIR
              exec "$SHELL" --init-command 'source $TOOLCOURSE_SCRIPTS/activate.fish' -i ;;
        zsh | sh | dash | ash | ksh) exec "$SHELL" -i ;;
    esac
fi

# We can't have the last word in any other shell.
command -v bash >/dev/null && exec bash --rcfile "$TOOLCOURSE_SCRIPTS/bashrc" -i
exec /bin/sh -i
