"""Build the course's website: pages to read, and the notebooks in JupyterLite.

python scripts/build_site.py DIR

It needs Node.js with npm, and downloads about 60 MB. The site itself needs no network.
"""

import argparse
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
import start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or one that holds an earlier build")
    folder = parser.parse_args().folder
    if Path(sys.prefix).resolve() != start.VENV.resolve():
        start.install("requirements.txt")
        return subprocess.call([start.PYTHON, *sys.argv])

    start.check_python()
    from website.build import build  # only now is the course sure to be installed

    from toolcourse import SetupError

    try:
        build(folder)
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
