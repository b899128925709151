"""The process that runs the model. `launcher` starts it; it tells its address and key in a file, and ends when idle."""

import json
import os
import re
import secrets
import sys
import time
from pathlib import Path
from typing import Any

import filelock
import psutil

from .model_file import short_name, text_field

STATE, RUNNING = "server.json", "running.lock"
CONTEXT_TOKENS = 8192
REPLY_TOKENS = 1024  # where a reply is cut, unless its request sets `max_tokens`
SMOLLM3_ADDITION = Path(__file__).parents[2] / "data" / "smollm3.jinja"


def identity(model: Path) -> str:
    """Changes when the file is replaced."""
    return f"{model} {model.stat().st_size} {model.stat().st_mtime_ns}"


def _load(model: Path, key: str, is_smollm3: bool) -> Any:
    import xllamacpp

    options = xllamacpp.CommonParams()
    options.model.path, options.model_alias = str(model), {short_name(model)}
    if is_smollm3:
        own = text_field(model, "tokenizer.chat_template")
        options.chat_template = SMOLLM3_ADDITION.read_text(encoding="utf-8") + own

    options.hostnames, options.port, options.api_keys = ["127.0.0.1"], 0, [key]
    options.cors_origins, options.cors_origins_explicit, options.cors_credentials = "", True, False
    options.ui, options.endpoint_slots, options.endpoint_metrics = False, False, True

    options.n_ctx, options.n_predict = CONTEXT_TOKENS, REPLY_TOKENS
    # A request that nobody waits for may still be open, and must not hold up the next. They share the one context.
    options.n_parallel, options.kv_unified = 4, True
    options.cache_ram_mib = 512  # left alone, old prompts take up to 8 GB
    # Mapped, the weights count twice: as the file, and again as rearranged for the processor.
    options.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    options.warmup = False
    options.sampling.temp = 0.6  # as SmolLM3's makers advise; a file that names its own temperature gets that
    options.enable_reasoning = 0  # thinking takes minutes on a small computer, so a request has to ask for it
    options.default_template_kwargs = {"enable_thinking": "false"}
    options.verbosity = 2  # warnings and errors
    return xllamacpp.Server(options)


def _wait_until_unwanted(server: Any, state: Path, idle_seconds: float) -> None:
    """Removing the state file asks the process to end. A request that is under way is finished first."""
    counters, last_used = "", time.monotonic()
    while True:
        # llama.cpp drops an abandoned request only after a second in which it has answered nobody, not even us.
        time.sleep(1.5)
        before, counters = counters, server.handle_metrics()
        is_busy = re.search(r"^llamacpp:requests_(processing|deferred) [1-9]", counters, re.MULTILINE)
        if is_busy or counters != before:
            last_used = time.monotonic()
        if not is_busy and (not state.exists() or time.monotonic() - last_used > idle_seconds):
            return


def serve(model: Path, folder: Path, idle_seconds: float) -> None:
    state, key = folder / STATE, secrets.token_urlsafe(32)
    is_smollm3 = text_field(model, "general.architecture") == "smollm3"
    with filelock.FileLock(folder / RUNNING, timeout=5):
        file = identity(model)
        server = _load(model, key, is_smollm3)
        told = {"url": server.listening_address, "key": key, "file": file, "is_smollm3": is_smollm3}
        told |= {"pid": os.getpid(), "born": psutil.Process().create_time()}
        draft = state.with_suffix(".part")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(told), encoding="utf-8")
        draft.replace(state)
        _wait_until_unwanted(server, state, idle_seconds)
        state.unlink(missing_ok=True)
        os._exit(0)  # so that the lock is free only once the memory is


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
