"""What the learner is told: where the work is kept, and in one line, why a cell can't run here."""

import ast
import errno
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from IPython.display import display

ABSENT = ("matplotlib", "mcp", "pandas")  # the course installs these on a computer, and not on the site
WELCOME = (
    "This notebook runs in your browser. Only the stand-in answers here: a real model and the toolcourse commands need "
    "the course on your computer. Your work is saved in this browser alone, until its site data is cleared. "
    "To keep a copy, choose File → Download."
)


class Notice(BaseException):
    """Shown as one line. Not an Exception, so that a loop's `except Exception` doesn't take it for a tool's failure."""


class NotInBrowser(Notice):
    def __init__(self, need: str) -> None:
        super().__init__(
            f"Not in the browser: this needs {need}. "
            "To run it, download the course from the site's front page, and run `python start.py`."
        )


def install(shell: Any) -> None:
    sys.meta_path.append(_AbsentPackages())
    cells = _Cells(shell.showtraceback)
    shell.events.register("pre_run_cell", cells.begin)
    shell.showtraceback = cells.show_error


class _Cells:
    def __init__(self, show_traceback: Any) -> None:
        self.show_traceback = show_traceback
        self.source: str | None = None
        self.never_set: dict[str, Notice] = {}  # the names that a stopped cell would have set

    def begin(self, cell: Any) -> None:
        if self.source is None:
            display({"text/plain": WELCOME, "text/html": f"<p><i>{WELCOME}</i></p>"}, raw=True)
        self.source = cell.raw_cell

    def show_error(self, *arguments: Any, **options: Any) -> None:
        notice = self._notice_for(sys.exception())
        if isinstance(notice, NotInBrowser):
            print(notice)  # and not an error, so that Run All goes on
            self.never_set |= dict.fromkeys(_names_set_in(self.source or ""), notice)
        else:
            self.show_traceback(*arguments, **options)

    def _notice_for(self, error: BaseException | None) -> BaseException | None:
        if isinstance(error, NameError):
            return self.never_set.get(error.name or "")
        if isinstance(error, OSError) and (error.errno == errno.ENOTSUP or error.args == ("Not available",)):
            return NotInBrowser("a terminal or a second process")
        if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
            return NotInBrowser(f"{error.name}, which was not found here (check its spelling)")
        if type(error).__name__ == "PiplitePyPIDisabled":
            return NotInBrowser("pip")
        return error


def _names_set_in(source: str) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # IPython's own syntax, such as !ls
        return []
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return assigned + [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]


class _AbsentPackages:
    """Lets their imports pass, so that only the cells which use them are lost, and not a lesson's first."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in ABSENT else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Absent(ModuleType):
    def __getattr__(self, name: str) -> _Absent:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Absent(f"{self.__name__}.{name}")

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise NotInBrowser(f"the package {self.__name__.partition('.')[0]}")
