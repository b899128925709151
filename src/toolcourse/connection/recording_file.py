"""Add to a recording, while other kernels may be adding to it too.

The file is one JSON object that ends with its list of exchanges. A new exchange is written over the closing brackets,
which are then written again. So the file is always whole, and adding to it takes the same time however long it is.
"""

import datetime
import json
import textwrap
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import SetupError
from ..practice.server import Request, Response
from .recording import FORMAT, Recording, key_of

CLOSING = b"\n ]\n}\n"


class RecordingFile:
    def __init__(self, path: Path, about: dict[str, Any]) -> None:
        if not path.parent.is_dir():
            raise SetupError(
                f"There is no folder {path.parent} to hold the recording. Make it, or choose another path."
            )
        if path.is_dir():
            raise SetupError(f"{path} is a folder. Name a file for the recording, such as recording.json.")
        self.path, self.about = path.resolve(), about | {"date": str(datetime.date.today())}
        self._lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        self._recording = Recording(self.about, [])
        self._last_bytes = b""  # before the closing brackets, as we last saw them
        self._end = 0  # where those brackets began; 0 if the file can't be added to as it is
        try:
            with self._lock:
                self._catch_up()
        except OSError as error:
            raise SetupError(f"Can't record to {path}: {error.strerror}. Choose another path.") from None

    def find(self, request: Request) -> Response | None:
        """A refusal is asked again, since what a provider refused once it may now accept."""
        with self._lock:
            self._catch_up()
            found = self._recording.find(request)
        return found if found and found.status != 400 else None

    def add(self, request: Request, response: Response) -> Response:
        """Returns the reply that counts. If another kernel got one first, the requests that follow build on that."""
        exchange = {"path": request.path, "request": request.body, "status": response.status}
        exchange |= {"headers": response.headers, "response": response.body.decode()}
        with self._lock:
            if first := self.find(request):
                return first
            if response.status == 400 and self._recording.find(request):
                return response
            if self._end:
                self._append(exchange)
            else:
                self._write_whole([*self._recording.exchanges.values(), exchange])
        return response

    def _catch_up(self) -> None:
        """Read what has been added since we last looked, or all of the file if it has changed in another way."""
        if not self.path.exists():
            self._recording, self._end = Recording(self.about, []), 0
            return
        with self.path.open("rb") as file:
            file.seek(self._end and self._end - len(self._last_bytes))
            rest = file.read()
        if self._end and rest.startswith(self._last_bytes) and rest.endswith(CLOSING):
            added = rest[len(self._last_bytes) : -len(CLOSING)]
            for exchange in json.loads(b"[" + added.removeprefix(b",") + b"]"):
                self._recording.exchanges[key_of(exchange["path"], exchange["request"])] = exchange
            self._end += len(added)
        else:
            self._load_whole()
            rest = self.path.read_bytes()
            can_be_added_to = rest.endswith(CLOSING) and list(json.loads(rest))[-1] == "exchanges"
            self._end = len(rest) - len(CLOSING) if can_be_added_to else 0
        self._last_bytes = rest.removesuffix(CLOSING)[-1000:]

    def _load_whole(self) -> None:
        found = Recording.load(self.path)
        if any(found.about[name] != self.about[name] for name in ("provider", "model", "data")):
            raise SetupError(f"{self.path} is {found.label}, on {found.about['data']} data. Record to another file.")
        self._recording = found

    def _append(self, exchange: dict[str, Any]) -> None:
        addition = b",\n" + textwrap.indent(json.dumps(exchange, indent=1), "  ").encode() + CLOSING
        with self.path.open("r+b", buffering=0) as file:
            file.seek(self._end)
            try:
                if file.write(addition) != len(addition):
                    raise OSError("the disk is full")
            except OSError:  # what was recorded before must stay readable
                file.seek(self._end)
                file.write(CLOSING)
                file.truncate()
                raise

    def _write_whole(self, exchanges: list[dict[str, Any]]) -> None:
        content = {"format": FORMAT, **self._recording.about, "exchanges": exchanges}
        draft = self.path.with_name(f".{self.path.name}.part")
        draft.write_bytes(json.dumps(content, indent=1).encode() + b"\n")
        draft.replace(self.path)
