"""Spot a call that the server failed to parse, and so passed on as the text of an answer."""

import json
import re
from collections.abc import Collection

CALL_MARKUP = re.compile(
    r"""
      <(\w+:)?tool_?calls?(:\w+)?>                    # Qwen, Hermes, SmolLM, GLM, MiniMax, Nemotron
    | <[|｜]\s*tool[_▁]calls?[\w▁]*[|｜]?>            # Kimi, DeepSeek V3, Granite, Phi, LFM, Gemma 4
    | <[|｜]+\s*DSML                                  # DeepSeek V4
    | \[TOOL_CALLS\]                                  # Mistral
    | <function= | <\|python_(tag|start)\|>           # Llama, Qwen Coder
    | \bto=functions\.\w                              # gpt-oss
    | <start_function_call>                           # FunctionGemma
    | <function_calls?> | <invoke\ name= | <tool_use> # Claude
    | <\|START_ACTION\|> | <\|action_start\|>         # Command, InternLM
    | \bfunctools\[\{                                 # Phi-4 mini
    """,
    re.VERBOSE | re.IGNORECASE,
)


def holds_a_call(text: str, tool_names: Collection[str]) -> bool:
    text = text.strip()
    if "```tool_code" in text:  # Gemma 3, Gemini
        return True
    if fenced := re.fullmatch(r"```\w*\s([^`]*)```", text):  # nothing but a block of code
        text = fenced[1].strip()
    if CALL_MARKUP.search(re.sub(r"`[^`]+`", "", text)):  # quoted as code in a sentence, it is only being discussed
        return True
    return _called_without_markup(text) in tool_names


def _called_without_markup(text: str) -> str | None:
    """Llama and many small models write only [f(city="Oslo")], or {"name": "f", "arguments": {...}}."""
    if as_python := re.fullmatch(r"\[([\w-]+)\(.*\)\]", text, re.DOTALL):
        return as_python[1]
    try:
        value, _ = json.JSONDecoder().raw_decode(text.removeprefix("[").lstrip())  # the first, if there are several
    except ValueError, RecursionError:
        return None
    is_call = isinstance(value, dict) and value.keys() & {"arguments", "parameters"} and "description" not in value
    return str(value.get("name")) if is_call else None
