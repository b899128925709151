# For fish, after the user's start-up files. activate.sh gives the reasons.
cd $TOOLCOURSE_FOLDER
set -gx PATH (string replace -r '/[^/]*$' '' -- $TOOLCOURSE_PYTHON) $PATH
set -e PYTHONHOME

function python
    $TOOLCOURSE_PYTHON $argv
end

function toolcourse
    $TOOLCOURSE_PYTHON -P -m toolcourse $argv
end
