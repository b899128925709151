"""The `toolcourse` command. Each command's module is imported only when it runs."""

import argparse
import sys
from pathlib import Path

from ..errors import SetupError
from ..history.request_rules import PROVIDERS
from .folder import NOTICE, announce, chosen_folder, default_copy, is_working_copy, point_out_originals
from .notebooks import shipped_course
lazy from ..history import diagnose
lazy from ..practice.provider import practice_app
lazy from ..practice.server import Server
lazy from .handouts import handouts
lazy from .marking.command import check
lazy from .record import record
lazy from .refresh import refresh
lazy from .setup import setup
lazy from .versions import originals
lazy from .workspace import init, lab, new, renew


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="toolcourse", description="Tool Calling, Step by Step")
    course_help = "the course folder to work in (default: the one that you are in)"
    parser.add_argument("--course", type=Path, metavar="DIR", help=course_help)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str, more: str = "") -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}. {more}")
        if name not in ("serve", "diagnose"):  # one given after the command wins over start.py's
            added.add_argument("--course", type=Path, metavar="DIR", help=course_help, default=argparse.SUPPRESS)
        return added

    lab = command(
        "lab", "open a working copy in JupyterLab", "Further options go to JupyterLab, written as --name=value."
    )
    lab.add_argument("dir", type=Path, nargs="?", help="default: my-course")
    init = command("init", "make a working copy, or bring it up to date", "It keeps every file that you worked in.")
    init.add_argument("dir", type=Path, nargs="?", help="default: my-course")
    renew = command("renew", "get the latest version of a file that you worked in", "Yours is kept beside it.")
    renew.add_argument("files", type=Path, nargs="+", metavar="FILE", help="such as exercises/03_httpxx.ipynb")
    command("setup", "choose a provider, try one request and write .env")
    serve = command("serve", "run the practice provider for any client")
    serve.add_argument("--port", type=int, default=8765)
    serve.add_argument("--rules", choices=PROVIDERS, default="practice", help="whose refusals and defaults to apply")
    check = command("check", "mark exercises", "This executes the code in the notebooks, with your permissions.")
    check_help = "notebooks, a learner's folder, or a class's folder or zip (default: your exercises)"
    check.add_argument("paths", type=Path, nargs="*", metavar="PATH", help=check_help)
    check.add_argument("--timeout", type=float, default=120, help="seconds for each notebook (default: 120)")
    formats = check.add_mutually_exclusive_group()
    for name in ("json", "csv"):
        formats.add_argument(f"--{name}", dest="output", action="store_const", const=name, help=f"print {name.upper()}")
    diagnose = command("diagnose", "say what is wrong with a history or request saved as JSON")
    diagnose.add_argument("file", type=Path)
    diagnose.add_argument("--provider", choices=PROVIDERS)
    record = command("record", "run notebooks on your live provider and record the traffic")
    record.add_argument("paths", type=Path, nargs="*", metavar="PATH", help="default: the course folder's lessons")
    record.add_argument("--to", type=Path, metavar="FILE", help="default: recording.json in the course folder")
    handouts = command(
        "handouts",
        "export the lessons and exercises to HTML",
        "This executes the code of new and edited notebooks, with your permissions.",
    )
    handouts.add_argument("dir", type=Path, nargs="?", help="default: handouts in the course folder")
    command("new", "start a lesson of your own from the template").add_argument("name")
    command("refresh", "for authors: re-execute, tidy, regenerate exercises/").add_argument(
        "paths", type=Path, nargs="*", metavar="PATH"
    )
    return parser


def _serve(port: int, rules: str) -> int:
    try:
        server = Server(practice_app(rules), port)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Can't listen on port {port}: {error}. Choose another with --port.") from None
    print(f'The stand-in, not a language model: base URL {server.url}/v1, model "practice", any key.')
    print(f"Samples: {server.url}/pypi and {server.url}/github. Ctrl+C stops it.", flush=True)
    with server:
        server.serve_forever()
    return 0


def _diagnose(file: Path, provider: str | None) -> int:
    try:
        problems = diagnose(file, provider)
    except ValueError as error:
        raise SetupError(str(error)) from None
    print(problems)
    return 1 if problems else 0


def _own_exercises(course: Path) -> Path:
    if not (course / "exercises").is_dir():
        raise SetupError(f"{course} has no exercises/. Run this in your working copy, or say what to mark.")
    if (course / NOTICE).is_file():
        print(f"Some of your files have a newer version. See {course / NOTICE}.", file=sys.stderr)
    exercises = [name for name in originals() if name.startswith("exercises/")]
    if is_working_copy(course) and not all((course / name).exists() for name in exercises):
        print("The course has exercises that your copy lacks. The next start adds them.", file=sys.stderr)
    return course / "exercises"


def _dispatch(args: argparse.Namespace, jupyter_options: list[str]) -> int:
    match args.command:
        case "serve":
            return _serve(args.port, args.rules)
        case "diagnose":
            return _diagnose(args.file, args.provider)
        case "lab" | "init":
            copy = (args.dir or args.course or default_copy()).resolve()
            announce(copy)
            return lab(copy, jupyter_options) if args.command == "lab" else init(copy)
        case "refresh":
            return refresh(args.paths or [chosen_folder(args.course)])  # it announces the folder of each path
    course = chosen_folder(args.course)
    announce(course)
    point_out_originals(getattr(args, "paths", []), course)
    return _run_in(course, args)


def _run_in(course: Path, args: argparse.Namespace) -> int:
    match args.command:
        case "setup":
            return setup(course)
        case "check":
            return check(args.paths or [_own_exercises(course)], course, args.output or "table", args.timeout)
        case "record":
            return record(args.paths, args.to or course / "recording.json", course)
        case "handouts":
            target = args.dir or course / "handouts"
            if not args.course and not (course / "notebooks").is_dir():
                print("It has no lessons, so the course's originals are used.", file=sys.stderr)
                course = shipped_course()
            return handouts(target, course)
        case "renew":
            return renew(args.files, course)
    return new(args.name, course)


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    if rest and args.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # jsonschema would spend 0.8 s on this optional checker of IRIs, which no command needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        return _dispatch(args, rest)
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt, EOFError:
        return 130
