import copy
import math
from typing import Any

from pydantic import BaseModel

from ..registry import task
from ..requiring import attempt, expect
from .support.messages import user
from .support.trying import call

PRICES = {"read": 3, "cached": 0.25, "written": 11}


@task("14.cost", hints=[
    "For each usage, first find its number of cached tokens, which is 0 if it gives none.",
    'usage.get("prompt_tokens_details") or {} is a dict even when that key is missing or None.',
    "Add (prompt_tokens - cached) * read + cached * cached price + completion_tokens * written, and divide by a million.",
])  # fmt: skip
def cost(work: Any) -> None:
    plain = {"prompt_tokens": 1000, "completion_tokens": 70, "total_tokens": 1070}
    openai_cache = {"prompt_tokens_details": {"cached_tokens": 800}}
    deepseek_cache = {"prompt_cache_hit_tokens": 800}
    uncached, cached = 0.00377, 0.00157
    once = "Cached tokens are part of prompt_tokens. Charge them once, at the cached price."
    cases: list[tuple[list[dict[str, Any]], float, str]] = [
        ([plain], uncached, "Each price is for a million tokens. Don't round."),
        ([], 0, "No requests cost nothing."),
        ([plain | openai_cache], cached, once),
        ([plain | deepseek_cache], cached, "DeepSeek gives the number as prompt_cache_hit_tokens."),
        ([plain | openai_cache | deepseek_cache], cached, "Both places hold the same tokens, so count them once."),
        ([plain | {"prompt_tokens_details": None}], uncached, "prompt_tokens_details may be None."),
        ([plain | {"prompt_tokens_details": {"cached_tokens": None}}], uncached, "cached_tokens may be None."),
        ([plain | {"prompt_tokens_details": {"audio_tokens": 0}}], uncached, "cached_tokens may be missing."),
        ([plain | openai_cache, plain, plain], cached + 2 * uncached, "Add up all the requests, each with its own cache."),
    ]  # fmt: skip
    for usages, due, cause in cases:
        _require_cost(work, usages, PRICES, due, cause)
    _require_cost(
        work,
        [plain | openai_cache],
        {"read": 1, "cached": 0, "written": 0.011},
        0.00020077,
        "Use the given prices, and don't round.",
    )


def _require_cost(work: Any, usages: list[dict[str, Any]], prices: dict[str, Any], due: float, cause: str) -> None:
    tried = call(work, usages, prices, cause=cause)
    tried.require(isinstance(tried.value, int | float) and math.isclose(tried.value, due), f"{due:.8g}")


class Order(BaseModel):
    item: str
    quantity: int


FITS, OTHER_SHAPE, NOT_JSON = '{"item": "tea", "quantity": 2}', '{"item": "tea"}', "Two teas, coming up."
CHAT = [user("Two teas, please."), {"role": "assistant", "content": "Certainly."}, user("Give that as JSON.")]


@task("14.shape", hints=[
    "shape.model_validate_json(reply) raises ValidationError if the reply doesn't fit. Catch it.",
    "Make a new list for the second try, with [*messages, ...]. `append` and `+=` would change the caller's list.",
    'The two new messages are {"role": "assistant", "content": reply} and {"role": "user", "content": str(error)}.',
])  # fmt: skip
def shape(work: Any) -> None:
    order = Order(item="tea", quantity=2)
    _try_replies(work, [FITS], order, "A reply that fits is returned as an object, after one request.")
    _try_replies(work, [OTHER_SHAPE, FITS], order, "JSON of another shape gets a second try.", error="quantity")
    _try_replies(work, [NOT_JSON, FITS], order, "Text that is not JSON gets a second try.", error="Invalid JSON")
    _try_replies(
        work, [OTHER_SHAPE, NOT_JSON], None, "After two replies that don't fit, return None.", error="quantity"
    )
    _a_failed_request_is_not_a_bad_reply(work)


def _a_failed_request_is_not_a_bad_reply(work: Any) -> None:
    def send(_messages: Any) -> str:
        raise ConnectionError("The provider can't be reached.")

    def outcome() -> str:
        try:
            return f"it returned {work(send, list(CHAT), Order)!r}"
        except ConnectionError:
            return "ConnectionError"

    when, cause = "`send` raises ConnectionError", "Catch only ValidationError. Other errors are for the caller."
    expect(attempt(outcome, when=when, cause=cause), "ConnectionError", when=when, cause=cause)


def _try_replies(work: Any, replies: list[str], due: Order | None, cause: str, error: str = "") -> None:
    sent: list[Any] = []

    def send(messages: Any) -> str:
        sent.append(copy.deepcopy(messages))
        return replies[len(sent) - 1] if len(sent) <= len(replies) else FITS

    tried = call(work, send, CHAT, Order, cause=cause, about=f"The model replies {', then '.join(map(repr, replies))}")
    tried.require(len(sent) == len(replies), f"{len(replies)} sent", actual=f"{len(sent)} sent")
    tried.gives(due)
    tried.require(sent[0] == CHAT, "the messages as given", actual=sent[0], cause="The first try adds nothing.")
    left = tried.arguments[1]
    tried.require(left == CHAT, "the messages as they were", actual=left, cause="Make a new list for the second try.")
    if error:
        *before, last = sent[1] or [None]
        is_told = isinstance(last, dict) and last.get("role") == "user" and error in str(last.get("content"))
        tried.require(
            before == [*CHAT, {"role": "assistant", "content": replies[0]}]
            and is_told
            and isinstance(last["content"], str),
            "the messages, the reply as an assistant message, and a user message with the error's text",
            actual=sent[1],
            cause="The second try must show the model its reply, and what was wrong with it.",
        )
