# For sh, bash and zsh, after the user's start-up files.
\cd "$TOOLCOURSE_FOLDER"
export PATH="${TOOLCOURSE_PYTHON%/*}:$PATH"
unset PYTHONHOME

# Functions, because some tools set PATH again at every prompt.
unalias python 2>/dev/null || true
unalias toolcourse 2>/dev/null || true
python() { "$TOOLCOURSE_PYTHON" "$@"; }
toolcourse() { "$TOOLCOURSE_PYTHON" -P -m toolcourse "$@"; }

# A shell that the user starts from here is an ordinary one.
if [ "${ENV-}" = '${TOOLCOURSE_SCRIPTS}/shrc' ]; then ENV="$TOOLCOURSE_OLD_ENV"; fi
if [ "${ZDOTDIR-}" = "$TOOLCOURSE_SCRIPTS" ]; then ZDOTDIR="$TOOLCOURSE_OLD_ZDOTDIR"; fi
if [ -z "${ZDOTDIR-}" ]; then unset ZDOTDIR; fi
