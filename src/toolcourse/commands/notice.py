"""The page in a working copy that lists the files which have a newer version."""

import os
from pathlib import Path

from . import versions
from .folder import NOTICE
from .updating import is_untouched, remember, write_whole

TEXT = """\
# Some of your files have a newer version

The course was updated. Files that you have worked in are never replaced, so these are as you left them.
Most will still run, but one may stop with an error. You can deal with them later, and
[go to the lessons](notebooks/00_start_here.ipynb).

To get the new version of one, close its tab, open a terminal (*File → New → Terminal*) and run its line:

```
{commands}
```

Nothing is lost: your file stays beside the new one, with `-Copy1` in its name. Copy your answers from there into
the new exercise, because only one of the two is marked.

If JupyterLab says that a file has changed on disk, choose *Overwrite* to keep what you typed.

Unless you edit it, this page is rewritten at each start, and goes away when no file is left on it.
"""


def write_notice(folder: Path, behind: list[str]) -> bool:
    """Returns whether the page says something that it has not said before."""
    path, earlier = folder / NOTICE, versions.read_versions(folder / versions.HANDED_OUT).get(NOTICE, [])
    if os.path.lexists(path) and not is_untouched(path, earlier):
        return False  # it is the learner's own
    if not behind:
        path.unlink(missing_ok=True)
        return False
    commands = "\n".join(f'toolcourse renew "{name}"' for name in behind)
    # The hidden mark makes it news when a file that is already listed gets yet another version.
    originals = versions.originals()
    mark = versions.digest(" ".join(versions.fingerprint_of(originals[name]) for name in behind).encode())
    content = (TEXT.format(commands=commands) + f"\n<!-- {mark} -->\n").encode()
    version = versions.fingerprint(NOTICE, content)
    if versions.fingerprint_of(path) != version:
        remember(folder, {NOTICE: version})
        write_whole(path, content)
    return version not in earlier
