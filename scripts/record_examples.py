"""Remake the shipped recordings and lesson 11's experiment, on the provider that the settings name.

The lessons' prose describes what these hold, and names the model, so read it again afterwards. Each file says which
model made it. Lesson 13's recording is made by `toolcourse record`, as docs/contributing.md says.
"""

import argparse
import datetime
import json
from dataclasses import replace

from tqdm import tqdm

from toolcourse.checks.scoring import DATA, EXPERIMENTS, first_reply, load_experiment, load_questions
from toolcourse.connection.course import open_course
from toolcourse.connection.recording import SHIPPED
from toolcourse.connection.settings import load_settings
from toolcourse.examples import PYPI_TOOL, pypi_lookup, run_loop


def tool(name, description, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


CLEAR_TOOLS = load_experiment()["tools"]["clear"]
REPO = {"type": "string", "description": "The repository as owner/name, for example 'psf/requests'."}
ROLE = {"role": "system", "content": "You are the office assistant. You look after the meeting rooms."}
STARS = tool("get_github_stars", "Count the stars of a GitHub repository.", repo=REPO)
BARE_STARS = tool("get_github_stars", "Count the stars of a GitHub repository.", repo={"type": "string"})
MODULE = {"type": "string", "description": "The name after `import`, for example 'sklearn'."}
FIND = tool("find_package", "Find which package provides a module that is imported in Python code.", module=MODULE)
# For each: the question, the tools, and whether the calls are answered.
CONVERSATIONS = {
    "guessed_version": ("What is the latest version of httpx?", [], False),
    "claimed_booking": ("Book the room Oak for 10:00 tomorrow, and confirm that it is done.", [], False),
    "missing_unit": ("I land in Nairobi in an hour. What is it like outside, in centigrade?", CLEAR_TOOLS, False),
    "two_calls": ("What are the versions and Python requirements of httpx and requests?", [PYPI_TOOL], True),
    "httpxx_not_found": ("What is the latest version of httpxx?", [PYPI_TOOL], True),
    "httpxx_found": ("What is the latest version of httpxx?", [PYPI_TOOL], True),
    "stars_and_version": (
        "How many stars does encode/httpx have, and what is httpx's latest version?",
        [PYPI_TOOL, STARS],
        True,
    ),
    "version_and_stars": (
        "What is the latest version of httpx, and how many stars does encode/httpx have?",
        [PYPI_TOOL, STARS],
        True,
    ),
    "chain": (
        "Find the package behind `import yaml`. Once you know its name, look up its latest version.",
        [PYPI_TOOL, FIND],
        True,
    ),
    "thinking": ("What is the latest version of httpx?", [PYPI_TOOL], True),
    "self_correction": ("How many stars does flask have?", [BARE_STARS], True),
}


def record(name, question, tools, answer_calls):
    path = SHIPPED / f"{name}.json"
    path.unlink(missing_ok=True)
    course = open_course(replace(load_settings(), data="sample", record_to=path))
    messages = [ROLE] * (name == "claimed_booking") + [{"role": "user", "content": question}]
    options = {"temperature": 0, **course.thinking(name == "thinking")}
    if not answer_calls:
        offer = {"tools": tools} if tools else {}
        course.client.chat.completions.create(model=course.model, messages=messages, **options, **offer)
        return

    def get_github_stars(repo):
        if "/" not in repo:
            return {
                "error": "repo must be written as owner/name, for example 'python/cpython'. Correct it and call again."
            }
        response = course.github.get(f"/repos/{repo}")
        if response.status_code == 404:
            return {"error": f"No repository {repo!r} was found. Write it as owner/name."}
        return {"repo": repo, "stars": response.json()["stargazers_count"]}

    def find_package(module):
        return {"package": "PyYAML"} if module == "yaml" else {"error": f"{module!r} is not in my table."}

    if name == "httpxx_found":
        course.pypi.base_url = course.pypi.base_url.join("with-lookalike")
    functions = {"get_pypi_info": pypi_lookup(course.pypi), "get_github_stars": get_github_stars}
    functions["find_package"] = find_package
    run_loop(course.client, course.model, messages, tools, functions, **options)


def rerun_experiment(name):
    course, experiment = open_course(replace(load_settings(), data="sample")), load_experiment()
    experiment |= {"model": course.model, "date": str(datetime.date.today())}
    options = experiment["options"] | course.thinking(False)
    for wording, tools in experiment["tools"].items():
        experiment["replies"][wording] = {
            one["question"]: first_reply(course.client, course.model, one["question"], tools, **options)
            for one in tqdm(load_questions(), desc=wording)
        }
    (DATA / "experiments" / f"{name}.json").write_text(
        json.dumps(experiment, indent=1, ensure_ascii=False), encoding="utf-8"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=[*CONVERSATIONS, *EXPERIMENTS])
    names = parser.parse_args().names
    if load_settings().provider in ("practice", "replay"):
        parser.error("these must come from a real model; set TOOLCOURSE_PROVIDER")
    for name in names:
        rerun_experiment(name) if name in EXPERIMENTS else record(name, *CONVERSATIONS[name])
