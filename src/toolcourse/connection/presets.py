"""The presets: one row for each provider."""

from dataclasses import dataclass, field
from typing import Any

FEATURES = ("thinking", "tool_choice", "strict")
_DEEPSEEK_ON = {"extra_body": {"thinking": {"type": "enabled"}}}
_DEEPSEEK_OFF = {"extra_body": {"thinking": {"type": "disabled"}}}


@dataclass(frozen=True)
class Preset:
    base_url: str = ""
    model: str = ""
    key_variable: str | None = None
    features: tuple[str, ...] = ()
    thinking_on: dict[str, Any] = field(default_factory=dict)
    thinking_off: dict[str, Any] = field(default_factory=dict)
    switchable_models: str = ""  # a regular expression; other models are sent neither keyword
    strict_path: str | None = None  # where strict mode needs an address of its own


PRESETS = {
    "practice": Preset(model="practice", features=FEATURES, thinking_on=_DEEPSEEK_ON, thinking_off=_DEEPSEEK_OFF),
    "ollama": Preset(
        base_url="http://127.0.0.1:11434/v1",
        model="qwen3:4b",
        features=("thinking",),  # if the model has it, which Ollama is asked
        thinking_on={"reasoning_effort": "low"},
        thinking_off={"reasoning_effort": "none"},
    ),
    "deepseek": Preset(
        base_url="https://api.deepseek.com",
        model="deepseek-flash",
        key_variable="DEEPSEEK_API_KEY",
        features=FEATURES,
        thinking_on=_DEEPSEEK_ON,
        thinking_off=_DEEPSEEK_OFF,
        strict_path="/beta",
    ),
    "openai": Preset(
        base_url="https://api.openai.com/v1",
        model="gpt-5.4-mini",
        key_variable="OPENAI_API_KEY",
        features=("tool_choice", "strict"),  # Chat Completions never shows its reasoning
        thinking_off={"reasoning_effort": "none"},
        switchable_models=r"gpt-(5\.|6)",
    ),
    "custom": Preset(key_variable="TOOLCOURSE_API_KEY"),
}
