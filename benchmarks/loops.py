"""Time `run` and `arun` beside other frameworks' loops, on one scripted server in a process of its own.

The peers are optional: pip install -e ".[peers]"
"""

import asyncio
import gc
import inspect
import json
import multiprocessing
import os
import statistics
import sys
import time
from functools import cache
from importlib.metadata import version

import openai
import pandas as pd

from toolcourse import Tool, arun, run
from toolcourse.practice.server import Response, Server
from toolcourse.practice.stream import as_events

# The peers would otherwise call home.
os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")
os.environ.update(LANGSMITH_TRACING="false", NO_PROXY="127.0.0.1")
AT_ONCE, ROUNDS_EACH = 200, 3
# The model's name picks the script. For each: the tool runs due, the time's divisor, and the repeats.
SCENARIOS = {
    "rounds-20": (20, 20, 31),
    "rounds-200": (200, 200, 7),
    "reads-1": (1, 1, 5),
    "reads-8": (8, 1, 5),
    "stream-1MB": (1, 1, 5),
    f"async-{ROUNDS_EACH}": (AT_ONCE * ROUNDS_EACH, 1, 5),
}
QUESTION = [{"role": "user", "content": "Go"}]
ran = []
loop = asyncio.new_event_loop()


def echo(text: str) -> str:
    """Say how long the text is."""
    ran.append(len(text))
    return str(len(text))


async def async_echo(text: str) -> str:
    """Say how long the text is."""
    return echo(text)


def read(text: str) -> str:
    """Wait for 200 ms."""
    time.sleep(0.2)
    return echo(text)


def call(number, name, arguments):
    return {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": arguments}}


@cache
def megabyte():
    text = json.dumps({"text": "x" * 1_000_000})
    pieces = [{"index": 0, "function": {"arguments": text[at : at + 50]}} for at in range(0, len(text), 50)]
    first = {"role": "assistant", "tool_calls": [call(0, "echo", "") | {"index": 0}]}
    return as_events([first, *({"tool_calls": [piece]} for piece in pieces)], "tool_calls")


def script(request):
    kind, size = request.body["model"].split("-")
    done = sum(message["role"] == "tool" for message in request.body["messages"])
    if kind == "stream":
        return as_events([{"role": "assistant", "content": "Done."}], "stop") if done else megabyte()
    numbers = range(done, int(size))[: None if kind == "reads" else 1]
    name = {"rounds": "echo", "reads": "read", "async": "async_echo"}[kind]
    calls = [call(n, name, json.dumps({"text": str(n)})) for n in numbers]
    message = (
        {"role": "assistant", "content": None, "tool_calls": calls}
        if calls
        else {"role": "assistant", "content": "Done."}
    )
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    envelope = {"id": f"c{done}", "object": "chat.completion", "created": 1, "model": "m"}
    return Response(200, envelope | {"choices": [choice], "usage": usage})


def serve(addresses):
    Server.request_queue_size = 2 * AT_ONCE  # a connection that overflows the queue is tried again a second later
    server = Server(script)
    addresses.put(server.url + "/v1")
    server.serve_forever()


# Each builds its client and agent once, untimed, and returns a function that holds one conversation.
def with_run(url, model, stream, functions):
    client, tools = openai.OpenAI(api_key="x", base_url=url), [Tool(function) for function in functions]
    return lambda: run(client, model, QUESTION, tools, stream=stream, max_rounds=300).answer


def with_arun(url, model, stream, functions):
    client, tools = openai.AsyncOpenAI(api_key="x", base_url=url), [Tool(function) for function in functions]

    async def go():
        return (await arun(client, model, QUESTION, tools, stream=stream, max_rounds=300)).answer

    return go


def pydantic_ai(url, model, stream, functions):
    from pydantic_ai import Agent, UsageLimits
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(OpenAIChatModel(model, provider=OpenAIProvider(base_url=url, api_key="x")), tools=functions)
    limits = UsageLimits(request_limit=300)

    async def go():
        if not stream:
            return (await agent.run("Go", usage_limits=limits)).output
        async with agent.run_stream("Go") as result:
            return await result.get_output()

    return go


def openai_agents(url, model, stream, functions):
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool

    chat = OpenAIChatCompletionsModel(model, openai.AsyncOpenAI(api_key="x", base_url=url))
    agent = Agent("a", model=chat, tools=[function_tool(function) for function in functions])

    async def go():
        if not stream:
            return (await Runner.run(agent, "Go", max_turns=300)).final_output
        result = Runner.run_streamed(agent, "Go")
        async for _ in result.stream_events():
            pass
        return result.final_output

    return go


def langchain(url, model, stream, functions):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model=model, base_url=url, api_key="x", streaming=stream), functions)
    asked = {"messages": [("user", "Go")]}, {"recursion_limit": 1000}

    async def go():
        return (await agent.ainvoke(*asked))["messages"][-1].content

    return go if async_echo in functions else lambda: agent.invoke(*asked)["messages"][-1].content


def no_checks(url, model, stream, functions):
    """The floor: what the SDK and the server cost, with no loop to speak of."""
    client = openai.AsyncOpenAI(api_key="x", base_url=url)

    async def go():
        messages = list(QUESTION)
        while True:
            body = {"model": model, "messages": messages}
            message = (await client.post("/chat/completions", body=body, cast_to=object))["choices"][0]["message"]
            if not message.get("tool_calls"):
                return message["content"]
            messages += [message, {"role": "tool", "tool_call_id": "call", "content": echo("")}]

    return go


async def together(go, conversations):
    return await asyncio.gather(*(go() for _ in range(conversations)))


def milliseconds(loops, url, scenario):
    """The loops take turns, because a shared machine's speed drifts."""
    runs, divisor, repeats = SCENARIOS[scenario]
    kind = scenario.split("-")[0]
    conversations, functions = (AT_ONCE, [async_echo]) if kind == "async" else (1, [echo, read])
    left_out = {"async": [with_run], "rounds": []}.get(kind, [no_checks])
    ready = {
        name: build(url, scenario, kind == "stream", functions)
        for name, build in loops.items()
        if build not in left_out
    }
    times = {name: [] for name in ready}
    for _ in range(repeats + 1):
        for name, go in ready.items():
            ran.clear()
            gc.collect()  # so that no loop pays for the garbage of the one before
            start = time.perf_counter()
            is_async = inspect.iscoroutinefunction(go)
            answers = loop.run_until_complete(together(go, conversations)) if is_async else [go()]
            times[name].append(time.perf_counter() - start)
            assert (answers, len(ran)) == (["Done."] * conversations, runs)
    return {name: statistics.median(taken[1:]) * 1000 / divisor for name, taken in times.items()}


if __name__ == "__main__":
    addresses = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(addresses,), daemon=True).start()
    url, loops = addresses.get(), {"run": with_run, "arun": with_arun}
    peers = {"pydantic-ai-slim": pydantic_ai, "openai-agents": openai_agents, "langchain": langchain}
    for package, build in peers.items():
        try:
            loops[f"{package} {version(package)}"] = build
        except ImportError:
            print(f"{package} is not installed")
    loops["no checks"] = no_checks
    print(f"Median ms after a warm-up; for rounds, ms a round. async-{ROUNDS_EACH} is {AT_ONCE} conversations at once.")
    table = {scenario: milliseconds(loops, url, scenario) for scenario in sys.argv[1:] or SCENARIOS}
    print(pd.DataFrame(table).round(2).to_string())
