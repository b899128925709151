"""Take the key out of what a provider sends back. Some quote it in an error."""

import json
import re
from typing import Any
from urllib.parse import quote

MARK = "[key]"
UNMISTAKABLE = 9  # characters; a shorter key, such as "test", may also be a word or a part of one


def without_key(text: str, key: str) -> str:
    for form in {key, quote(key, safe="")} if key else ():
        edge = "" if len(key) >= UNMISTAKABLE else "[A-Za-z0-9]"
        pattern = f"(?<!{edge}){re.escape(form)}(?!{edge})" if edge else re.escape(form)
        text = re.sub(pattern, MARK, text)
    return text


def error_without_key(body: str, key: str) -> str:
    """JSON is cleaned a value at a time, because it can spell a key with escapes, and must stay JSON."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cleaned(item) for name, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        return without_key(value, key) if isinstance(value, str) else value

    try:
        return json.dumps(cleaned(json.loads(body)))
    except ValueError, RecursionError:
        return without_key(body, key)
