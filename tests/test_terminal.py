"""The shell that JupyterLab's terminal starts, on a terminal device, with start-up files that get in its way."""

import os
import shutil
import sys

import pytest

from toolcourse.commands import terminal

pexpect = pytest.importorskip("pexpect", reason="IPython brings it, except on Windows")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a terminal device")

POSIX = """
export PATH="$HOME/conda:/usr/bin:/bin" PYTHONHOME=/nowhere MINE=loaded
alias python="$HOME/conda/python"
cd ~
"""
FISH = """
set -gx PATH $HOME/conda /usr/bin /bin
set -gx MINE loaded
set -gx PYTHONHOME /nowhere
alias python=$HOME/conda/python
cd ~
"""
POWERSHELL = """
$env:PATH = "$HOME/conda:/usr/bin:/bin"; $env:MINE = 'loaded'; $env:PYTHONHOME = '/nowhere'
Set-Alias python "$HOME/conda/python"
Set-Location ~
"""
CASES = {
    "bash": ("bash", {".bashrc": POSIX}),
    "bash, PATH set at each prompt": ("bash", {".bashrc": POSIX + "PROMPT_COMMAND='PATH=$HOME/conda:/bin'"}),
    "bash that hands over to zsh": ("zsh bash", {".bashrc": "exec zsh", ".zshrc": POSIX}),
    "zsh": ("zsh", {".zshrc": POSIX + "precmd_functions=()"}),
    "zsh, files elsewhere": ("zsh", {".zshenv": "ZDOTDIR=~/z", "z/.zshrc": POSIX}),
    "fish": ("fish", {".config/fish/config.fish": FISH}),
    "sh": ("sh", {".shrc": POSIX}),
    "PowerShell": ("pwsh", {".config/powershell/Microsoft.PowerShell_profile.ps1": POWERSHELL}),
    "another shell gives way to bash": ("bash true", {".bashrc": POSIX}),
}
PROBE = "import os, sys, httpx; print('seen', os.getcwd(), sys.executable, os.environ['MINE'], sep='|')"


@pytest.mark.parametrize(("programs", "files"), CASES.values(), ids=CASES)
def test_the_terminal_has_the_last_word(tmp_path, programs, files):
    *_, shell = found = [shutil.which(name) for name in programs.split()]
    if not all(found):
        pytest.skip(f"needs {programs}")
    home, folder = tmp_path / "home", tmp_path / "Zoë's $course [1]"
    for name, text in (files | {"conda/python": "#!/bin/sh\necho another Python"}).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text + "\n")
    (home / "conda" / "python").chmod(0o755)
    for name in ("notebooks", "exercises"):
        (folder / name).mkdir(parents=True)
    (folder / "probe.py").write_text(PROBE)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHELL", shell)
        program, *arguments = terminal.shell_command()
    kept = {name: os.environ[name] for name in ("PYTHONPATH", "DOTNET_ROOT") if name in os.environ}
    given = {"HOME": str(home), "SHELL": shell, "ENV": str(home / ".shrc"), "TERM": "dumb", "LANG": "C.UTF-8"}
    options = {"cwd": tmp_path, "env": kept | given | terminal.environment(folder), "encoding": "utf-8", "timeout": 60}
    with pexpect.spawn(program, arguments, dimensions=(24, 500), **options) as session:
        session.send("python probe.py; toolcourse new mine\r")
        while session.expect_exact(["Edit them", "\x1b[6n"]):  # PowerShell asks for the cursor, and wants Enter again
            session.send("\x1b[1;1R\r")
        assert f"seen|{folder.resolve()}|{sys.executable}|loaded" in session.before
    assert (folder / "tasks" / "mine.py").exists()
