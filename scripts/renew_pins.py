"""Write requirements.txt and requirements-dev.txt from pyproject.toml, then check their wheels.

    .venv/bin/python scripts/renew_pins.py              change only the pins that pyproject.toml forces
    .venv/bin/python scripts/renew_pins.py --upgrade    take the newest of everything

Options go to `uv pip compile`, so `--upgrade-package NAME` renews one pin.
"""

import sys
import tempfile
from pathlib import Path

import check_wheels

COURSE, DEV = (check_wheels.ROOT / name for name in check_wheels.FILES)
COURSE_HEADER = "# Every version that the course was tested with. docs/contributing.md says how to update them.\n-e .\n"
DEV_HEADER = "# What the full test suite and the linters need, on top of requirements.txt.\n"


def resolve(preferred: list[str], *options: str) -> list[str]:
    """Pin what pyproject.toml asks for. uv keeps the versions that it finds in its output file, where it can."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "pins.txt"
        output.write_text("\n".join(preferred), encoding="utf-8")
        check_wheels.uv_compile("pyproject.toml", "--no-annotate", "--output-file", str(output), *options)
        return check_wheels.read_pins(output)


def main(options: list[str]) -> int:
    current = check_wheels.read_pins(COURSE) + check_wheels.read_pins(DEV)
    everything = resolve(current, "--extra", "test", "--extra", "dev", *options)
    course = resolve(everything, "--extra", "test")
    dev = [pin for pin in everything if pin not in course]
    COURSE.write_text(COURSE_HEADER + "\n".join(course) + "\n", encoding="utf-8", newline="\n")
    DEV.write_text(DEV_HEADER + "\n".join(dev) + "\n", encoding="utf-8", newline="\n")
    return check_wheels.main()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
