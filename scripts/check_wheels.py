"""Check that the pins are complete, and install without a compiler on every supported Python and platform.

    .venv/bin/python scripts/check_wheels.py

uv resolves the pins for all platforms at once, and lists each package's marker and wheels. Each target is then
matched against that list as pip would match it there. Nothing is installed.
"""

import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging import tags
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

ROOT = Path(__file__).resolve().parent.parent
FILES = ["requirements.txt", "requirements-dev.txt"]
PYTHONS = ["3.15"]
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS = (11, 0)


class Platform(NamedTuple):
    name: str
    system: str
    machine: str


PLATFORMS = [
    Platform("Linux on Intel", "Linux", "x86_64"),
    Platform("Linux on Arm", "Linux", "aarch64"),
    Platform("macOS on Intel", "Darwin", "x86_64"),
    Platform("macOS on Arm", "Darwin", "arm64"),
    Platform("Windows on Intel", "Windows", "AMD64"),
    Platform("Windows on Arm", "Windows", "ARM64"),
]


def read_pins(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith(("#", "-"))]


def uv_compile(*arguments: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--universal", "--python-version", PYTHONS[0]]
    done = subprocess.run([*command, "--no-header", *arguments], cwd=ROOT, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"uv could not resolve the requirements:\n{done.stderr}")
    return done.stdout


def platform_tags(platform: Platform) -> list[str]:
    if platform.system == "Darwin":
        return list(tags.mac_platforms(OLDEST_MACOS, platform.machine))
    if platform.system == "Windows":
        return [f"win_{platform.machine.lower()}"]
    major, newest_minor = OLDEST_GLIBC
    versions = ["1", "2010", "2014", *(f"_{major}_{minor}" for minor in range(newest_minor + 1))]
    return [f"manylinux{version}_{platform.machine}" for version in versions]


def accepted_tags(python: str, platform: Platform) -> set[tags.Tag]:
    version = tuple(int(part) for part in python.split("."))
    interpreter = "cp" + python.replace(".", "")
    compiled = tags.cpython_tags(version, [interpreter], platform_tags(platform))
    pure = tags.compatible_tags(version, interpreter, platform_tags(platform))
    return {*compiled, *pure}


def applies(marker: Marker | None, python: str, platform: Platform) -> bool:
    """Whether a marker holds on the target, in an early or a late patch release of its Python."""
    target = {
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "os_name": "nt" if platform.system == "Windows" else "posix",
        "sys_platform": "win32" if platform.system == "Windows" else platform.system.lower(),
        "platform_system": platform.system,
        "platform_machine": platform.machine,
        "python_version": python,
    }
    releases = [f"{python}.0", f"{python}.99"]
    return marker is None or any(marker.evaluate(target | {"python_full_version": release}) for release in releases)


def wheel_tags(package: dict) -> set[tags.Tag]:
    names = [wheel.get("name") or wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", [])]
    return {tag for name in names for tag in parse_wheel_filename(name)[3]}


def problems(packages: list[dict], pins: list[Requirement], python: str, platform: Platform) -> Iterator[str]:
    accepted = accepted_tags(python, platform)
    pinned = {f"{pin.name}{pin.specifier}" for pin in pins if applies(pin.marker, python, platform)}
    for package in packages:
        marker = Marker(package["marker"]) if "marker" in package else None
        if "directory" in package or not applies(marker, python, platform):  # the directory is the course itself
            continue
        release = f"{package['name']}=={package['version']}"
        if release not in pinned:
            yield f"{release} is needed but not pinned for Python {python}, {platform.name}"
        if accepted.isdisjoint(wheel_tags(package)):
            yield f"{release} has no wheel for Python {python}, {platform.name}"


def main() -> int:
    targets = [(python, platform) for platform in PLATFORMS for python in PYTHONS]
    found = set()
    for files in (FILES[:1], FILES):  # a learner installs only the first
        # --no-config leaves out the constraints in pyproject.toml, which pip never sees.
        packages = tomllib.loads(uv_compile(*files, "--no-config", "--format", "pylock.toml"))["packages"]
        pins = [Requirement(line) for name in files for line in read_pins(ROOT / name)]
        for python, platform in targets:
            found.update(problems(packages, pins, python, platform))
    if found:
        print(*sorted(found), sep="\n")
        print(
            "For a missing wheel, add a constraint under [tool.uv] in pyproject.toml. Then run scripts/renew_pins.py."
        )
        return 1
    print(f"Every pin has a wheel on all {len(targets)} pairs of Python and platform.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
