"""When a provider or a service fails, say the cause and the fix, in place of a traceback through the SDK."""

import sys
from types import TracebackType
from typing import Any

import httpx
import openai

from ..errors import explanation
from .replies import NOT_A_REPLY
from .secrets import without_key
from .settings import Settings

NOT_IN_RECORDING, UNREACHABLE = "not_in_recording", "unreachable"  # the codes of our own relay's errors


def provider_failure(error: Any, settings: Settings) -> str | None:
    """None for a refusal of the request itself, whose cause is in the learner's code."""
    if not isinstance(error, openai.APIError):
        return None
    provider, preset, status = settings.provider, settings.preset, getattr(error, "status_code", None)
    if isinstance(error, openai.APITimeoutError):
        return f"{provider} didn't answer in time. Run the cell again, or allow a longer `timeout`."
    if type(error.__cause__).__name__ in ("RemoteProtocolError", "ReadError") and not preset.is_run_by_us:
        return (
            f"The connection to {settings.base_url} broke off. Check that it is still running, and run the cell again."
        )
    if isinstance(error, openai.APIConnectionError) or error.code == UNREACHABLE:
        return preset.if_unreachable.format(url=settings.base_url)
    said = f"It said: {_its_own_words(error, settings.key)}"
    if error.code == NOT_A_REPLY:
        return (
            f"{settings.base_url} answered, but not with a model's reply. If this is a web page, sign in to your network, "
            f"or use the address of the server's API, which often ends in /v1. If it is an error, try again.\n{said}"
        )
    if error.type == "exceed_context_size_error":  # this and the next are llama.cpp's
        return f"The request is longer than the model can read. Trim the history, as in lesson 07, or shorten a result.\n{said}"
    if "Failed to parse tool call arguments" in error.message:
        return (
            "A call in the history has arguments that are not JSON, which this server refuses. The reply that held it may "
            f'have been cut off. Start the conversation again, or replace them with "{{}}", as in lesson 06.\n{said}'
        )
    if status == 403:
        return f"{provider} doesn't allow this request (403). Check what your key and account may use.\n{said}"
    if status == 401 and preset.key_variable:
        name = preset.key_variable
        wins = f"{name} in the environment wins over .env."
        return f"{provider} refused the key in {name}. Run `toolcourse setup` with a new one. {wins}"
    if status == 404 or error.code == "model_not_found":
        return preset.if_no_model.format(url=settings.base_url, model=settings.model)
    if status in (402, 429):
        return f"{provider} reports no credit or too many requests ({status}). Check your account, or wait a minute.\n{said}"
    if status in (400, 413, 422):
        return None
    how = f"answered with status {status}" if status else "broke off its reply"
    return f"{provider} {how}. Run the cell again in a moment, or set TOOLCOURSE_PROVIDER=practice.\n{said}"


def _its_own_words(error: openai.APIError, key: str) -> str:
    return " ".join(without_key(error.message, key).split())[:300]


def service_failure(error: Any, service: str) -> str | None:
    status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else 0
    if isinstance(error, httpx.TransportError) or status >= 500:
        return f"Can't reach the live {service}. Check your network, or put TOOLCOURSE_DATA=sample in .env and run the first cell again."
    return None


def replay_failure(error: Any) -> str | None:
    if isinstance(error, openai.APIStatusError) and error.code == NOT_IN_RECORDING and isinstance(error.body, dict):
        return str(error.body["message"])
    return None


def show_failures_briefly() -> None:
    """Only the display changes, so `except openai.APIError` works as ever."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not shell.custom_exceptions:  # a handler of the learner's own stays
        shell.set_custom_exc((openai.APIError, httpx.HTTPError), _show)


def _show(shell: Any, kind: type, error: Any, trace: TracebackType, tb_offset: int | None = None) -> None:
    if text := explanation(error):
        error.args = (text,)  # a saved notebook keeps these too
        error._render_traceback_ = lambda: [f"{kind.__name__}: {text}"]
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset, running_compiled_code=True)
