"""Make sure that a live model can be used, before a lesson leans on it."""

from dataclasses import dataclass
from typing import Any

import openai

from ..errors import SetupError
from ..history import diagnose
from ..practice import OWNER
from .failures import provider_failure
from .settings import Settings


@dataclass(frozen=True)
class Found:
    features: tuple[str, ...]
    is_the_stand_in: bool = False  # `toolcourse serve` is at that address


def probe(settings: Settings, client: openai.OpenAI) -> Found:
    """A listed model costs no tokens."""
    preset, model = settings.preset, settings.model
    sample = {"model": model, "messages": [], "tools": [{"type": "probe"}]}
    if any(problem.rule == "responses_only" for problem in diagnose(sample, settings.provider)):
        raise SetupError(f"{model} takes tools only through the Responses API. Set TOOLCOURSE_MODEL to another model.")
    client = client.with_options(max_retries=0, timeout=20)
    try:
        if preset.is_run_by_us:
            from .local.client import features

            return Found(features(settings, client.with_options(max_retries=1)))
        if preset.capabilities_path:
            return Found(_capabilities(settings, client))
        listed = _listed_models(client)
    except openai.APIError as error:
        raise _explained(error, settings) from None
    if model not in listed:  # an alias may still work, so ask
        say_hello(settings, client, extra_body={preset.token_limit: 16})
    return Found(preset.features, OWNER in listed.values())


def say_hello(settings: Settings, client: openai.OpenAI, **options: Any) -> None:
    """Send one short request, and make sure that a model answers it."""
    question: Any = [{"role": "user", "content": "Say hello in three words."}]
    try:
        client.chat.completions.create(model=settings.model, messages=question, **options)
    except openai.APIError as error:
        raise _explained(error, settings) from None


def _explained(error: openai.APIError, settings: Settings) -> SetupError:
    # The request is a plain one, so if it is refused, the model's name is the likely cause.
    no_model = settings.preset.if_no_model.format(url=settings.base_url, model=settings.model)
    return SetupError(provider_failure(error, settings) or f"{no_model}\nIt said: {error.message[:300]}")


def _capabilities(settings: Settings, client: openai.OpenAI) -> tuple[str, ...]:
    preset = settings.preset
    url = f"{settings.base_url.removesuffix('/v1')}{preset.capabilities_path}"
    try:
        shown = client.post(url, body={"model": settings.model}, cast_to=object)
    except ValueError:  # it claimed to be JSON, and wasn't
        shown = None
    if not isinstance(shown, dict):
        raise SetupError(f"What answers at {settings.base_url} is not {settings.provider}. Check TOOLCOURSE_BASE_URL.")
    able = shown.get("capabilities") or []
    if "tools" not in able:
        raise SetupError(
            f"{settings.model} can't call tools. Set TOOLCOURSE_MODEL to one that can, such as {preset.model}."
        )
    return tuple(feature for feature in preset.features if feature in able)


def _listed_models(client: openai.OpenAI) -> dict[str, Any]:
    """Each model's owner, by its name. Not every server has such a list."""
    try:
        listing = client.get("/models", cast_to=object)
    except openai.APIStatusError, ValueError:  # a key may be allowed to chat, and not to list
        return {}
    entries = listing.get("data") if isinstance(listing, dict) else None
    entries = entries if isinstance(entries, list) else []
    return {str(entry.get("id")): entry.get("owned_by") for entry in entries if isinstance(entry, dict)}
