"""Say in a line why a file's content was refused."""

import pydantic


def first_fault(error: Exception) -> str:
    if isinstance(error, pydantic.ValidationError):
        fault = error.errors()[0]
        if not fault["loc"]:
            return "it is not a JSON object"
        return f"`{'.'.join(map(str, fault['loc']))[:100]}`: {fault['msg']}"
    return str(error).splitlines()[0][:200]
