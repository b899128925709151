import json

from hypothesis import given
from hypothesis import strategies as st
from support import QUESTION, playing, yes

from toolcourse import Tool, diagnose, tool_call
from toolcourse.practice.stream import as_events

ARGUMENTS = st.dictionaries(
    st.sampled_from("ab"), st.text('{}"\\ 多😀x', max_size=6) | st.just({"n": {}}) | st.integers(), min_size=1
)
MAYBE = lambda values: st.none() | values  # noqa: E731


@st.composite
def streams(draw):
    """A reply, and one of the many ways in which a server may split it."""

    def split(text):
        cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=4)))
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]

    calls = [
        (f"id{n}", draw(st.sampled_from("fg")), json.dumps(a, ensure_ascii=False))
        for n, a in enumerate(draw(st.lists(ARGUMENTS, min_size=1, max_size=3)))
    ]
    reasoning, indexes, repeats = (
        draw(st.text(min_size=1, max_size=8)),
        draw(st.sampled_from(["own", "zero", "none"])),
        draw(st.booleans()),
    )
    placeholder, new_ids = draw(st.sampled_from([[], ["{}"]])), not repeats and draw(st.booleans())
    queues = []
    for number, (call_id, name, text) in enumerate(calls):
        index = {"own": {"index": number}, "zero": {"index": 0}, "none": {}}[indexes]
        queues.append(
            [
                index
                | (
                    {"id": call_id, "function": {"name": name, "arguments": piece}}
                    if repeats or not at
                    else {"id": f"{call_id}-{at}" if new_ids else None, "function": {"arguments": piece}}
                )
                for at, piece in enumerate(placeholder + split(text))
            ]
        )
    deltas = [{"reasoning_content": piece} for piece in split(reasoning)]
    while queues:
        at = draw(st.integers(0, len(queues) - 1)) if indexes == "own" else 0
        deltas.append({"tool_calls": [queues[at].pop(0)]})
        queues = [queue for queue in queues if queue]
    return reasoning, calls, deltas


@given(streams())
def test_however_a_reply_is_split_it_assembles_the_same(talk, stream):
    reasoning, calls, deltas = stream
    message = talk(anything_goes([]), as_events(deltas, "tool_calls"), stream=True).messages[1]
    assert message["reasoning_content"] == reasoning
    assert [
        (call["id"], call["function"]["name"], call["function"]["arguments"]) for call in message["tool_calls"]
    ] == calls


def anything_goes(ran):
    return [Tool(lambda **arguments: ran.append(arguments), name=name, parameters={"type": "object"}) for name in "fg"]


@given(streams(), st.data())
def test_wherever_a_stream_is_cut_nothing_runs(driver, stream, data):
    response, ran = as_events(stream[2], "tool_calls"), []
    response.body = response.body[: data.draw(st.integers(0, response.body.index(b'"finish_reason": "tool_calls"')))]
    response.dropped = data.draw(st.booleans())
    with playing(response) as client:
        result = driver(client, "m", QUESTION, anything_goes(ran), stream=True)
    assert (ran, result.stop, diagnose(result.messages, "llamacpp")) == ([], "cut_off", [])


ODD = (
    st.none()
    | st.integers()
    | st.text(max_size=5)
    | st.sampled_from(["", "{}", "null", '"{}"', "[]", "{", "f", {}, [1]])
)
CALLS = st.fixed_dictionaries(
    {},
    optional={
        "id": ODD,
        "type": ODD,
        "function": ODD | st.fixed_dictionaries({}, optional={"name": st.just("f") | ODD, "arguments": ODD}),
    },
)
REPLIES = st.fixed_dictionaries(
    {
        "content": ODD,
        "tool_calls": MAYBE(st.lists(CALLS, max_size=4)),
        "finish_reason": st.sampled_from(["stop", "tool_calls", "length", None]),
    }
)


@given(st.lists(REPLIES, max_size=3))
def test_whatever_the_model_sends_the_history_stays_valid(driver, replies):
    with playing(*replies) as client:
        result = driver(client, "m", QUESTION, anything_goes([]))
    assert diagnose(result.messages, "llamacpp") == []
    assert len(result.audit) == sum(message["role"] == "tool" for message in result.messages)
    assert (result.answer is None) == (result.stop != "answered")


def test_pieces_of_reasoning_details_and_of_one_character_are_joined(talk):
    text = {"type": "reasoning.text", "index": 0}
    deltas = [
        {"reasoning_details": [text | {"text": "a"}], "content": "\ud83d"},
        {"reasoning_details": [text | {"text": "b"}], "content": "\ude00"},
        {"reasoning_details": [text | {"signature": "s"}, {"type": "reasoning.encrypted", "data": "x"}]},
    ]
    pieces = []
    message = talk([], as_events(deltas, "stop"), stream=True, on_text=pieces.append).messages[1]
    assert message["content"] == "😀" and pieces == ["😀"]
    assert message["reasoning_details"] == [
        text | {"text": "ab", "signature": "s"},
        {"type": "reasoning.encrypted", "data": "x"},
    ]


ASKS = st.lists(st.tuples(st.sampled_from(["look", "pay"]), st.integers(1, 3)), min_size=1, max_size=4)


@given(st.lists(st.lists(ASKS, max_size=2), min_size=1, max_size=2))
def test_approving_later_does_what_approving_at_once_does(talk, turns):
    def conversation(approve):
        ran, messages = [], []
        tools = [
            Tool(lambda n: len(ran), name="look"),
            Tool(lambda n: ran.append(n), name="pay", writes=True),
        ]
        for rounds in turns:
            messages = [*messages, *QUESTION]
            for asks in rounds:
                reply = [tool_call(name, {"n": n}) for name, n in asks]
                result = talk(tools, reply, messages=messages, approve=approve, max_rounds=1)
                while result.pending:
                    saved, decisions = json.loads(json.dumps(result.messages)), {result.pending[0].id: True}
                    result = talk(tools, messages=saved, approve=approve, decisions=decisions, max_rounds=0)
                messages = result.messages
        return ran, {m["tool_call_id"]: m["content"] for m in messages if m["role"] == "tool"}

    once_a_turn = [dict.fromkeys(n for asks in rounds for name, n in asks if name == "pay") for rounds in turns]
    at_once = conversation(yes)
    assert at_once[0] == [n for turn in once_a_turn for n in turn]
    assert conversation("later") == at_once
