"""The presets. All that is particular to a provider is in its row."""

from dataclasses import dataclass, field
from typing import Any

FEATURES = ("thinking", "tool_choice", "strict", "raw_text")  # the last: it shows its prompt, and continues any text
_OF_THE_API = ("thinking", "tool_choice", "strict")
_DEEPSEEK_ON = {"extra_body": {"thinking": {"type": "enabled"}}}
_DEEPSEEK_OFF = {"extra_body": {"thinking": {"type": "disabled"}}}


@dataclass(frozen=True)
class Preset:
    base_url: str = ""
    model: str = ""
    is_live: bool = True
    is_hosted: bool = False  # then it needs a key, and its address can't be changed, so the key goes nowhere else
    is_run_by_us: bool = False  # then its address and key come from the process that `connect()` starts
    key_variable: str | None = None
    features: tuple[str, ...] = ()
    thinking_on: dict[str, Any] = field(default_factory=dict)
    thinking_off: dict[str, Any] = field(default_factory=dict)
    switchable_models: str = ""  # a regular expression; other models are sent neither keyword
    strict_path: str | None = None  # where strict mode needs an address of its own
    capabilities_path: str | None = None  # where the server says what a model can do
    token_limit: str = "max_tokens"  # the name of that field
    gets_openai_variables: bool = False  # the headers that the SDK makes from OPENAI_ORG_ID and the like
    # Advice, in which {url} and {model} are filled in.
    if_unreachable: str = "Can't reach {url}. Check the address and your network, or set TOOLCOURSE_PROVIDER=practice."
    if_no_model: str = (
        "{url} doesn't serve the model {model}; it may be retired. Set TOOLCOURSE_MODEL to a current one."
    )
    note: str = ""  # shown by `toolcourse setup`


PRESETS = {
    "practice": Preset(
        model="practice", is_live=False, features=_OF_THE_API, thinking_on=_DEEPSEEK_ON, thinking_off=_DEEPSEEK_OFF
    ),
    "local": Preset(
        model="ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf",
        is_run_by_us=True,
        # Not tool_choice: llama.cpp ignores a named tool, and under "none" the call arrives as text.
        features=("thinking", "strict", "raw_text"),
        thinking_on={"extra_body": {"chat_template_kwargs": {"enable_thinking": True}}},
        thinking_off={"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}},
        if_unreachable="The local model stopped before it had answered. Run the cell again, which starts it anew. "
        "If that keeps happening, it probably lacks memory, so close some programs.",
        if_no_model="The local model's server has nothing at that path. It speaks Chat Completions.",
        note="The model starts when a notebook needs it, and ends after ten idle minutes.",
    ),
    "ollama": Preset(
        base_url="http://127.0.0.1:11434/v1",
        model="qwen3:8b",
        features=("thinking",),
        thinking_on={"reasoning_effort": "low"},
        thinking_off={"reasoning_effort": "none"},
        # These always think. Told not to, they write their reasoning into the answer.
        switchable_models=r"(?!qwen3:4b$|.*-thinking)",
        capabilities_path="/api/show",
        if_unreachable="Ollama is not answering at {url}. Start it with `ollama serve`, then try again.",
        if_no_model="Ollama doesn't have {model}. Run `ollama pull {model}`, or set TOOLCOURSE_MODEL to one in `ollama list`.",
        note="On most computers Ollama keeps only 4,096 tokens, and silently drops older messages. "
        "For longer conversations, start it with OLLAMA_CONTEXT_LENGTH=16384.",
    ),
    "deepseek": Preset(
        base_url="https://api.deepseek.com",
        model="deepseek-flash",
        is_hosted=True,
        key_variable="DEEPSEEK_API_KEY",
        features=_OF_THE_API,
        thinking_on=_DEEPSEEK_ON,
        thinking_off=_DEEPSEEK_OFF,
        strict_path="/beta",
    ),
    "openai": Preset(
        base_url="https://api.openai.com/v1",
        model="gpt-5.4-mini",
        is_hosted=True,
        key_variable="OPENAI_API_KEY",
        features=("tool_choice", "strict"),  # Chat Completions never shows its reasoning
        thinking_off={"reasoning_effort": "none"},
        switchable_models=r"gpt-(5\.|6)",
        token_limit="max_completion_tokens",
        gets_openai_variables=True,
    ),
    "custom": Preset(
        key_variable="TOOLCOURSE_API_KEY",
        if_no_model="{url} doesn't serve the model {model}; it may be retired. Set TOOLCOURSE_MODEL to a current one, "
        "and check that TOOLCOURSE_BASE_URL ends as the server's docs say, often in /v1.",
    ),
}
