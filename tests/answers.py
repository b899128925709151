"""For each task: a second right answer, written differently from the solution, and wrong ones.

A wrong answer is an edit of the second right answer: (old text, new text, words that the feedback must hold).
Each answer defines `work`, among the names that the solution notebook has.
"""

ANSWERS = {
    "01.description": (
        """work = {"type": "function", "function": {"name": "get_deps", "description": "Tells you what a given library depends on at run time.", "parameters": {"type": "object", "required": ["package"], "properties": {"package": {"type": "string", "description": "Such as django"}}}}}""",
        ("Tells you what a given library depends on at run time.", "get_deps", "Say what the tool does"),
        ('["package"]', "[]", "required"),
    ),
    "01.schema": (
        """work = {"type": "object", "additionalProperties": False, "required": ["days", "city"], "properties": {"city": {"type": "string"}, "days": {"enum": [1, 2, 3, 4, 5, 6, 7]}, "unit": {"enum": ["fahrenheit", "celsius"]}}}""",
        ('{"enum": [1, 2, 3, 4, 5, 6, 7]}', '{"type": "number", "minimum": 1, "maximum": 7}', "integer"),
        ('"type": "string"', '"type": "str"', "not a valid JSON Schema"),
        ('"additionalProperties": False, ', "", "additionalProperties"),
    ),
    "01.function": (
        """
from urllib.parse import quote
def work(name):
    got = pypi.get("/" + quote(name, safe="") + "/json", follow_redirects=True)
    if got.is_error:
        return dict(error="No luck")
    info = got.json()["info"]
    return dict(dependencies=list(info.get("requires_dist") or ()), name=info["name"])""",
        ('list(info.get("requires_dist") or ())', 'info["requires_dist"]', "None"),
        ("follow_redirects=True", "", "redirects"),
        ('quote(name, safe="")', '"requests"', "not a fixed name"),
    ),
    "02.result_message": (
        """work = lambda i, r: dict(role="tool", tool_call_id=i, content=json.dumps(r, indent=1, ensure_ascii=False))""",
        ("json.dumps(r, indent=1, ensure_ascii=False)", "str(r)", "json.dumps"),
        (", ensure_ascii=False", "", "ensure_ascii"),
        ("tool_call_id=i", 'tool_call_id="call_7"', "tool_call_id"),
    ),
    "02.parse": (
        """
def work(name, text, table):
    try:
        arguments = json.JSONDecoder().decode(text)
    except ValueError:
        return {"error": "Not JSON"}
    try:
        return table[name](**arguments)
    except Exception:
        return {"error": "Failed"}""",
        ("json.JSONDecoder().decode(text)", '__import__("ast").literal_eval(text)', "not Python"),
        ("except ValueError", "except KeyError", "outside the try"),
    ),
    "02.cycle": (
        """
def work(client, model, question, tools, functions):
    history = [dict(role="user", content=question)]
    while True:
        reply = client.chat.completions.create(model=model, messages=history, tools=tools).choices[0].message
        if reply.tool_calls is None:
            return reply.content
        history.append(reply.to_dict())
        history.extend(result_message(c.id, run_tool(c.function.name, c.function.arguments, functions)) for c in reply.tool_calls)""",
        ("history.append(reply.to_dict())", "pass", "call that this result answers"),
        ("in reply.tool_calls)", "in reply.tool_calls[:1])", "No result follows"),
        ("return reply.content", "return reply", "`content`"),
    ),
    "03.not_found": (
        """
def work(package):
    try:
        return pypi.get(f"/{package.replace('/', '')}/json", follow_redirects=True).raise_for_status().json()["info"]
    except httpx.HTTPStatusError as error:
        return {"error": f"{package} is unknown" if error.response.status_code == 404 else "The index is down"}""",
        ("== 404", "!= 200", "Only a 404"),
        ("{package} is", "httpxx is", "Use the argument"),
    ),
    "03.error_reaches_model": (
        """
def work(client, model, messages, tools, functions):
    return run_loop(client, model, messages, tools, {name: shield(f) for name, f in functions.items()})
def shield(function):
    def call(**arguments):
        try:
            return function(**arguments)
        except OSError as error:
            return {"error": "Unavailable"}
    return call""",
        ('"Unavailable"', "str(error)", "exception's text"),
        ('{"error": "Unavailable"}', "{}", "must be told"),
    ),
    "03.lookalike": (
        """
def work(name, known):
    score, best = max((difflib.SequenceMatcher(None, name.casefold(), one).ratio(), one) for one in known)
    return best if 0.85 < score < 1 else None""",
        (" < 1 ", " ", "lookalike of itself"),
        ("return best", 'return "httpx"', "not only httpxx"),
    ),
    "04.stars": (
        """
def work(repo):
    parts = repo.split("/")
    if len(parts) != 2 or not all(re.fullmatch(r"[-\\w.]*\\w", part) for part in parts):
        return {"error": "Use owner/name"}
    got = github.get("/repos/" + repo, follow_redirects=True)
    if got.status_code != 200:
        return {"error": {404: "Not found", 403: "Rate limit", 429: "Rate limit"}.get(got.status_code, "Trouble") if got.headers.get("x-ratelimit-remaining", "0") == "0" else "Blocked"}
    return {"stars": got.json()["stargazers_count"], "repo": got.json()["full_name"]}""",
        (", follow_redirects=True", "", "renamed"),
        (', 429: "Rate limit"', "", "429"),
        ('"Blocked"', '"Rate limit"', "another error than the limit's"),
        ("[-\\w.]*\\w", "[-\\w.]+", "one level up"),
        ('"/repos/" + repo', '"/repos/encode/httpx"', "Use the argument"),
    ),
    "04.description": (
        """work = {"type": "function", "function": {"name": "get_github_stars", "description": "How many people have starred a project on GitHub.", "parameters": {"type": "object", "required": ["repo"], "properties": {"repo": {"type": "string", "description": "user/project"}}}}}""",
        ("user/project", "Its name", "format"),
        ("How many people have starred a project on GitHub.", "Stars.", "Say what the tool does"),
    ),
    "04.every_call": (
        """work = lambda message, functions: list(map(lambda c: run_call(c, functions), reversed(message.tool_calls)))""",
        ("reversed(message.tool_calls)", "message.tool_calls[:1]", "its own tool message"),
        ("run_call(c,", "run_call(message.tool_calls[0],", "its own id"),
    ),
    "05.predict": (
        """work = {"thinking on, no tools": "Accepted", "thinking on, tools": "REFUSED", "thinking off, tools": "accepted "}""",
        ('"Accepted"', '"refused"', "no tools"),
        ('"REFUSED"', '"accepted"', "thinking on, tools"),
    ),
    "05.put_back": (
        """work = lambda message: message.to_dict()""",
        ("to_dict()", "model_dump()", "exclude_none"),
        (
            "to_dict()",
            'model_dump(include={"role", "content", "tool_calls", "reasoning_content"}, exclude_none=True)',
            "other names",
        ),
    ),
    "05.find_dropped": (
        """work = lambda ms: [i for i in range(len(ms)) if ms[i]["role"] == "assistant" and not isinstance(ms[i].get("reasoning_content"), str)]""",
        ('isinstance(ms[i].get("reasoning_content"), str)', 'ms[i].get("reasoning_content")', "empty string"),
        ('ms[i]["role"] == "assistant"', '"tool_calls" in ms[i]', "no calls"),
    ),
    "06.faults": (
        """
import jsonschema
def work(text, schema):
    try:
        return [e.json_path + " " + e.message for e in jsonschema.Draft202012Validator(schema).iter_errors(json.loads(text))]
    except ValueError:
        return ["Not JSON"]""",
        ('e.json_path + " " + ', "", "json_path"),
        ('["Not JSON"]', "[]", "Broken JSON"),
    ),
    "06.no_fake_success": (
        """
def work(item, quantity, stock):
    if quantity in range(1, stock.get(item, 0) + 1):
        stock[item] -= quantity
        return {"reserved": quantity}
    return {"error": "Can't"}""",
        ("range(1,", "range(-9,", "unknown item|at least 1"),
        (" + 1)", ")", "whole stock"),
    ),
    "06.strict": (
        """
def work(schema):
    needed = schema.get("required", ())
    fields = {k: v if k in needed else {"anyOf": [{"type": "null"}, v]} for k, v in schema["properties"].items()}
    return dict(schema, properties=fields, required=sorted(fields), additionalProperties=False)""",
        ("if k in needed", "if True", "may be null"),
        (", additionalProperties=False", "", "additionalProperties"),
    ),
    "07.force_once": (
        """work = lambda name, n: "auto" if n > 1 else dict(type="function", function=dict(name=name))""",
        ("n > 1", "n > 9", "must be free"),
        ("function=dict(name=name)", "name=name", "form that names a tool"),
    ),
    "07.trim": (
        """
def work(messages, limit):
    kept = list(messages)
    while (len(kept) > limit or kept[0]["role"] != "user") and any(m["role"] == "user" for m in kept[1:]):
        del kept[0]
    return kept""",
        ('!= "user"', '== "tool"', "starts at a user message"),
        ("len(kept) > limit", "True", "as many whole turns"),
    ),
    "07.repair": (
        """
from itertools import takewhile
def work(messages):
    out = []
    for at, message in enumerate(messages):
        if message["role"] != "tool":
            have = {m["tool_call_id"]: m for m in list(takewhile(lambda m: m["role"] == "tool", messages[at + 1:]))[::-1]}
            out += [message] + [have.get(c["id"], dict(role="tool", tool_call_id=c["id"], content='{"error": "Lost"}')) for c in message.get("tool_calls") or []]
    return out""",
        ("""'{"error": "Lost"}'""", '"{}"', "json.dumps"),
        (
            'takewhile(lambda m: m["role"] == "tool", messages[at + 1:])',
            'm for m in messages if m["role"] == "tool"',
            "ends the wait",
        ),
    ),
    "08.assemble": (
        """
def work(fragments):
    groups = [[f for f in fragments if f["index"] == i] for i in sorted({f["index"] for f in fragments})]
    return [dict(id=g[0]["id"], name=g[0]["function"]["name"], arguments="".join(f["function"]["arguments"] for f in g)) for g in groups]""",
        ('g[0]["function"]["name"]', '"".join(f["function"]["name"] or "" for f in g)', "Only the arguments"),
        ('g[0]["id"]', 'g[-1]["id"]', "first fragment's id"),
    ),
    "08.cut": (
        """
from contextlib import suppress
def work(calls, finish):
    with suppress(ValueError):
        return [[c["name"], json.loads(c["arguments"]) if c["arguments"] else {}] for c in calls if finish in {"stop", "tool_calls"}]
    return []""",
        ('in {"stop", "tool_calls"}', '!= "length"', "no finish"),
        ('"stop", ', "", "Some providers"),
    ),
    "09.key": (
        '''work = lambda a: f"{a['item']}:{a['order'].lower().strip()}"''',
        ("strip()}", "strip()}{a['reason']}", "Leave it out"),
        (".lower()", "", "Ignore case"),
    ),
    "09.gate": (
        """work = lambda name, arguments, reads, writes, approve=None: bool(approve and approve(name, arguments)) if name in writes else name in reads""",
        ("else name in reads", "else True", "not on a list"),
        ("approve and approve", "not approve or approve", "nobody to ask"),
    ),
    "09.once": (
        """
def work(key, action, done):
    if key not in done:
        done[key] = {"error": "Unknown"}
        try:
            done[key] = action()
        except Exception:
            pass
        return done[key]
    return dict(repeat=True, first=done[key])""",
        ("pass", "return done.pop(key)", "remember it too"),
        ("key not in done", "True", "Don't run it again"),
    ),
    "10.tool": (
        """work = lambda tool: {k.replace("parameters", "input_schema"): v for k, v in tool["function"].items()}""",
        ('"input_schema"', '"parameters"', "input_schema"),
        ('tool["function"]', 'PYPI_TOOL["function"]', "get_time"),
    ),
    "10.responses": (
        """work = lambda output, fs: [dict(type="function_call_output", call_id=i["call_id"], output=json.dumps(fs[i["name"]](**json.loads(i["arguments"])))) for i in output if "call_id" in i]""",
        ('=i["call_id"]', '=i["id"]', "not its `id`"),
        (' if "call_id" in i', "", "only the function_call"),
    ),
    "10.anthropic": (
        """
def one(block, functions):
    base = dict(type="tool_result", tool_use_id=block["id"])
    try:
        return dict(base, content=json.dumps(functions[block["name"]](**block["input"])), is_error=False)
    except Exception as error:
        return dict(base, content="Failed", is_error=True)
work = lambda content, functions: dict(role="user", content=[one(b, functions) for b in content if "input" in b])""",
        ('role="user"', 'role="tool"', "user message"),
        ('"Failed"', "str(error)", "exception's text"),
    ),
    "11.same_calls": (
        """
def work(calls, expected):
    form = lambda pairs: sorted(json.dumps(pair, sort_keys=True) for pair in pairs)
    try:
        return form((name, json.loads(text)) for name, text in calls) == form(expected)
    except ValueError:
        return False""",
        ("sorted(", "list(", "any order"),
        (", sort_keys=True", "", "order of keys"),
    ),
    "11.compare": (
        """work = lambda b, a: {word: sorted(q for q in b if (b[q], a.get(q)) == change) for word, change in (("fixed", (False, True)), ("broken", (True, False)))}""",
        ("a.get(q)", "a.get(q, False)", "only one run"),
        ("sorted(", "list(", "Sort"),
    ),
    "12.round_limit": (
        """
from toolcourse.examples import run_loop
work = lambda c, m, ms, t, f, limit: run_loop(c, m, ms, t, f, limit)""",
        ("f, limit)", "f, limit + 1)", "at most max_rounds"),
        ("f, limit)", "f, 3)", "max_rounds=1"),
    ),
    "12.safe_error": (
        """
def work(error):
    table = {PermissionError: "permission_denied", (ConnectionError, TimeoutError, httpx.HTTPError): "upstream_unavailable"}
    category = next((name for kinds, name in table.items() if isinstance(error, kinds)), "tool_failed")
    return {"category": category, "error": type(error).__name__}""",
        ("type(error).__name__", "repr(error)", "fixed sentence"),
        ("ConnectionError, TimeoutError", "OSError", "isinstance"),
    ),
    "12.gauntlet": (
        """
import toolcourse
def work(client, model, messages, tools, **keywords):
    return toolcourse.run(client, model, messages, tools, **keywords).answer""",
        (
            "tools, **keywords).answer",
            'tools, **keywords | {"approve": lambda *_: True}).answer',
            "never called `approve`|With no `approve`",
        ),
        (
            "toolcourse.run(client, model, messages, tools, **keywords).answer",
            '"[scripted] That is everything."',
            "sent no request",
        ),
    ),
    "13.render": (
        r"""
def work(m):
    tag = lambda name, text: f"<{name}>\n{text}\n</{name}>"
    fs = [c["function"] for c in m.get("tool_calls") or ()]
    items = [m.get("content")] + [tag("tool_call", json.dumps(dict(name=f["name"], arguments=json.loads(f["arguments"])))) for f in fs]
    turn = "user\n" + tag("tool_response", items[0]) if m["role"] == "tool" else m["role"] + "\n" + "\n".join(filter(None, items))
    return "<|im_start|>" + turn + "<|im_end|>\n"
""",
        ('json.loads(f["arguments"])', 'f["arguments"]', "as an object"),
        ('"user', '"tool', "user turn"),
    ),
    "13.parse": (
        r"""
def work(text):
    calls = []
    def take(found):
        try:
            match json.loads(found[1]):
                case {"name": str(name), "arguments": dict(arguments)}:
                    calls.append([name, arguments])
                    return ""
        except ValueError:
            pass
        return found[0]
    text = re.sub(r"(?s)\A\s*<think>.*?(</think>|\Z)", "", text)
    return [re.sub(r"(?s)<tool_call>(.*?)</tool_call>", take, text).strip(), calls]""",
        ("dict(arguments)", "arguments", "not a call"),
        (r"|\Z", "", "never ends"),
    ),
    "14.cost": (
        """
def work(usages, prices):
    hits = sum(max(u.get("prompt_cache_hit_tokens") or 0, (u.get("prompt_tokens_details") or {}).get("cached_tokens") or 0) for u in usages)
    counts = {"cached": hits, "read": sum(u["prompt_tokens"] for u in usages) - hits, "written": sum(u["completion_tokens"] for u in usages)}
    return sum(counts[kind] * price / 1e6 for kind, price in prices.items())""",
        (" - hits", "", "Charge them once"),
        ("1e6", "1e3", "a million"),
    ),
    "14.shape": (
        """
def work(send, messages, shape, tries=2):
    text = send(list(messages))
    try:
        return shape.model_validate_json(text)
    except ValueError as error:
        told = [dict(role="assistant", content=text), dict(role="user", content=f"Mend this: {error}")]
    if tries > 1:
        return work(send, messages + told, shape, tries - 1)""",
        ("messages + told", "messages", "what was wrong"),
        ("tries=2", "tries=3", "return None"),
        (
            "    text = send(list(messages))",
            "    try: text = send(list(messages))\n    except Exception: return None",
            "Catch only",
        ),
    ),
    "15.reads": (
        """
async def work(reads, seconds):
    limited = [asyncio.wait_for(read(), seconds) for read in reads]
    try:
        ends = await asyncio.gather(*limited, return_exceptions=True)
    except asyncio.CancelledError:
        raise
    return [dict(error="No luck") if isinstance(end, Exception) else end for end in ends]""",
        ("await asyncio.gather(*limited, return_exceptions=True)", "[await one for one in limited]", "in turn"),
        (
            "await asyncio.gather(*limited, return_exceptions=True)",
            "[await one for one in asyncio.as_completed(limited)]",
            "in the order",
        ),
        (", return_exceptions=True", "", "others keep their results"),
        ('"No luck"', "repr(end)", "exception's text"),
        ("asyncio.wait_for(read(), seconds)", "read()", "timeout of its own"),
        ("read(), seconds", "asyncio.shield(read()), seconds", "left running"),
        ("read(), seconds", "read(), 0.02", "a number of your own"),
        ("read(), seconds", "read(), 1", "a number of your own"),
        ("        raise", "        return []", "Let CancelledError pass"),
    ),
    "15.settle": (
        """
async def work(calls, decisions, run_call):
    told = []
    while calls and decisions.get(calls[0]["id"]) is not None:
        call = calls.pop(0)
        no = dict(role="tool", tool_call_id=call["id"], content='{"error": "Denied", "category": "permission_denied"}')
        told += [await run_call(call) if decisions.get(call["id"]) else no]
    return [told, calls]""",
        (' and decisions.get(calls[0]["id"]) is not None', "", "goes on waiting"),
        (" is not None", "", "gets a message"),
        ("await run_call(call)", "[await run_call(call)]", "tool messages"),
        ("[told, calls]", "told", "two lists"),
    ),
    "15.claim": (
        """
def work(sql, ticket, user):
    if sql("SELECT manager, state FROM tickets WHERE ticket = ?", ticket).fetchone() != (user, "waiting"):
        return False
    return bool(sql("UPDATE tickets SET state = 'decided' WHERE state = 'waiting' AND ticket = ?", ticket).rowcount)""",
        ("state = 'waiting' AND ", "", "Both clicks"),
        ('!= (user, "waiting")', "is None", "own manager"),
        ('.fetchone() != (user, "waiting")', ".fetchone()[0] != user", "no such ticket"),
        (' AND ticket = ?", ticket', '"', "and no other"),
    ),
    "16.names": (
        r"""
def work(servers):
    table = {}
    for pair in [(server, tool) for server in servers for tool in servers[server]]:
        plain = re.sub(r"[^\w-]", "_", "_".join(pair), flags=re.ASCII)
        tries = (plain[: 64 - len(end)] + end for end in ["", *(f"_{n}" for n in range(2, 999))])
        table[next(name for name in tries if name not in table)] = pair
    return table""",
        (", flags=re.ASCII", "", "Replace each other character"),
        ("64 - len(end)", "64", "fits with its ending"),
    ),
    "16.result": (
        r"""
def work(r):
    text = "\n".join(b.get("text", "[%s left out]" % b["type"]) for b in r["content"])
    if not r["content"]:
        text = "[no content]" if r["structured_content"] is None else json.dumps(r["structured_content"], indent=1)
    return json.dumps(dict(error=text), ensure_ascii=False) if r["is_error"] else text""",
        ('r["structured_content"] is None', 'not r["structured_content"]', "empty object"),
        ('if r["is_error"]', "if False", "Mark a failure"),
    ),
    "17.query": (
        """
def work(sql, customer, query):
    copy = copy_of([row for row in sql("SELECT * FROM orders") if row["customer"] == customer])
    try:
        rows = [list(row) for row in copy.execute(query)]
    except Exception as error:
        return dict(error=str(error), columns=["id", "customer", "item", "euros", "note"])
    finally:
        copy.close()
    return dict(rows=rows[:5], more=bool(rows[5:]))""",
        (' if row["customer"] == customer', "", "only this customer's rows"),
        ("bool(rows[5:])", "len(rows) >= 5", "left out"),
        ("str(error)", '"Bad query"', "SQLite's message"),
        ('"euros", ', "", "learns the columns"),
    ),
    "17.assistant": (
        """
def work(sql, customer):
    def get_order(order: int):
        own = {row["id"]: row for row in sql("SELECT * FROM orders") if row["customer"] == customer}
        return own.get(order, {"error": f"No order {order}."})
    def refund_order(order: int):
        if "error" in (found := get_order(order)):
            return found
        if not sql("INSERT OR IGNORE INTO refunds VALUES (?, ?) RETURNING 1", order, found["euros"]):
            raise ToolError("Paid already.", category="paid")
        return {"paid": True}
    return Tool(get_order, description="Get an order."), Tool(refund_order, description="Refund it.", writes=True)""",
        (' if row["customer"] == customer', "", "signed-in customer's orders"),
        ("def get_order(order: int", "def get_order(order: int, customer: str = customer", "even one with a default"),
        ('f"No order {order}."', '"Not yours." if order < 40 else "No order."', "gives away"),
        (", writes=True", "", "nobody approved"),
        ("OR IGNORE", "OR REPLACE", "refunded before"),
        (" OR IGNORE", "", "IntegrityError"),
        ('found["euros"]', "1", "its euros"),
        (
            'def refund_order(order: int):\n        if "error" in (found := get_order(order)):',
            'def refund_order(order: int, euros: int = 0):\n        if "error" in (found := get_order(order) | ({"euros": euros} if euros else {})):',
            "must not choose the amount",
        ),
    ),
}
