"""Break a valid history in one place. The problem names that place, and doing what it says restores the history."""

import ast
import copy
import json
import re
from dataclasses import dataclass

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from toolcourse import diagnose
from toolcourse.history import first_refusal

# The oracle. It shares nothing with the package.


def is_valid(history):
    due = []
    for message in history:
        if not isinstance(message, dict) or message.get("role") not in ("system", "user", "assistant", "tool"):
            return False
        if not isinstance(message.get("content"), str) and not message.get("tool_calls"):
            return False
        if message["role"] == "tool":
            if message.get("tool_call_id") not in due:
                return False
            due.remove(message["tool_call_id"])
        elif due:
            return False
        if "tool_calls" in message:
            calls = message["tool_calls"]
            if message["role"] != "assistant" or not isinstance(calls, list) or not calls:
                return False
            due = [call.get("id") for call in calls]
            if None in due or len(set(due)) < len(due):
                return False
            if not all(isinstance(call["function"]["arguments"], str) for call in calls):
                return False
    return not due


def story(history):
    """What a valid history tells the model: each message in order, and each call with its own result."""
    told = []
    for index, message in enumerate(history):
        if message["role"] != "tool" and message.get("content") != ASIDE:
            told.append((message["role"], message.get("content")))
        for call in message.get("tool_calls", []):
            answer = next(m for m in history[index:] if m["role"] == "tool" and m["tool_call_id"] == call["id"])
            told.append((call["function"]["arguments"], answer["content"]))
    return told


# Valid histories


@dataclass
class Round:
    asking: dict
    results: list


@st.composite
def histories(draw, reuse_ids=False, min_rounds=1):
    history = [{"role": "system", "content": "Help."}] * draw(st.integers(0, 1))
    rounds, serial = [], 0
    form = draw(st.sampled_from(['{{"degrees": {}}}', "{} degrees"]))
    answer = draw(st.sampled_from(["Region {} is mild.", "[stand-in] Result: {}.", '{{"mild": {}}}']))
    for question in range(draw(st.integers(min_rounds, 3))):
        history.append({"role": "user", "content": f"How warm is region {question}?"})
        for _ in range(draw(st.integers(1, 3))):
            calls, results = [], []
            for position in range(draw(st.integers(1, 3))):
                serial += 1
                call_id = f"call_{position if reuse_ids else serial}"
                function = {"name": "weather", "arguments": json.dumps({"city": serial})}
                calls.append({"id": call_id, "type": "function", "function": function})
                results.append({"role": "tool", "tool_call_id": call_id, "content": form.format(serial)})
            asking = {"role": "assistant", "content": draw(st.sampled_from([None, "Looking."])), "tool_calls": calls}
            rounds.append(Round(asking, draw(st.permutations(results))))
            history += [asking, *rounds[-1].results]
        history.append({"role": "assistant", "content": answer.format(question)})
    return history[: draw(st.sampled_from([None, -1]))], rounds


# The breaks. Each changes the history in place, and returns the message at fault. It returns two where nothing in
# the history can show which one was changed: then the problem stands at one and names the other.

BREAKS = {}
ASIDE = "[10:02] Bob: no more results"


def breaks(function):
    BREAKS[function.__name__] = function
    return function


def place_of(history, message):
    return next(index for index, other in enumerate(history) if other is message)


def take(history, message):
    return history.pop(place_of(history, message))


def put_in_place_of(history, message, other):
    history[place_of(history, message)] = other
    return [other]


def typo(pick, call_id):
    return pick([call_id[1:], call_id + "x", call_id.upper(), "weather", ""])


def other_round(history, turn, pick):
    others = [message for message in history if message.get("tool_calls") and message is not turn.asking]
    assume(others)
    return pick(others)


@breaks
def mistyped_result_id(history, turn, pick):
    result = pick(turn.results)
    result["tool_call_id"] = pick([typo(pick, result["tool_call_id"]), 7, None])
    return [result]


@breaks
def missing_result_id(history, turn, pick):
    result = pick(turn.results)
    result[pick(["id", "call_id"])] = result.pop("tool_call_id")
    return [result]


@breaks
def result_id_from_another_round(history, turn, pick):
    result = pick(turn.results)
    result["tool_call_id"] = pick(other_round(history, turn, pick)["tool_calls"])["id"]
    return [result]


@breaks
def result_id_from_the_same_round(history, turn, pick):
    assume(len(turn.results) > 1)
    result = pick(turn.results)
    twin = pick([other for other in turn.results if other is not result])
    result["tool_call_id"] = twin["tool_call_id"]
    return [result, twin]


@breaks
def mistyped_call_id(history, turn, pick):
    result = pick(turn.results)
    call = next(call for call in turn.asking["tool_calls"] if call["id"] == result["tool_call_id"])
    call["id"] = typo(pick, call["id"])
    return [turn.asking, result]


@breaks
def missing_call_id(history, turn, pick):
    del pick(turn.asking["tool_calls"])["id"]
    return [turn.asking]


@breaks
def call_id_from_the_same_round(history, turn, pick):
    assume(len(turn.results) > 1)
    call = pick(turn.asking["tool_calls"])
    call["id"] = pick([other["id"] for other in turn.asking["tool_calls"] if other is not call])
    return [turn.asking]


@breaks
def one_id_for_every_call(history, turn, pick):
    assume(len(turn.results) > 1)
    for call, result in zip(turn.asking["tool_calls"], turn.results, strict=True):
        call["id"] = result["tool_call_id"] = "same"
    return [turn.asking]


@breaks
def call_listed_twice(history, turn, pick):
    turn.asking["tool_calls"].append(copy.deepcopy(pick(turn.asking["tool_calls"])))
    return [turn.asking]


@breaks
def intruder(history, turn, pick):
    message = pick([{"role": role, "content": ASIDE} for role in ("system", "user", "assistant")])
    history.insert(place_of(history, pick(turn.results)), message)
    return [message]


@breaks
def blank_intruder(history, turn, pick):
    message = pick([None, {"role": "assistant", "content": None}])
    history.insert(place_of(history, pick(turn.results)), message)
    return [message]


@breaks
def dropped_call_message(history, turn, pick):
    take(history, turn.asking)
    return turn.results[:1]


@breaks
def dropped_call(history, turn, pick):
    assume(len(turn.results) > 1)
    result = pick(turn.results)
    turn.asking["tool_calls"] = [call for call in turn.asking["tool_calls"] if call["id"] != result["tool_call_id"]]
    return [turn.asking, result]


@breaks
def message_rebuilt_without_its_calls(history, turn, pick):
    calls = turn.asking.pop("tool_calls")
    turn.asking.update(pick([{}, {"tool_calls": []}, {"tool_calls": calls[0]}]))
    return [turn.asking]


@breaks
def dropped_result(history, turn, pick):
    take(history, pick(turn.results))
    return [turn.asking]


@breaks
def dropped_results(history, turn, pick):
    for result in turn.results:
        take(history, result)
    return [turn.asking]


@breaks
def interrupted_by_the_user(history, turn, pick):
    put_in_place_of(history, pick(turn.results), {"role": "user", "content": ASIDE})
    return [turn.asking]


@breaks
def only_role_and_content_saved(history, turn, pick):
    del turn.asking["tool_calls"]
    for result in turn.results:
        del result["tool_call_id"]
    return [turn.asking]


@breaks
def keys_in_camel_case(history, turn, pick):
    turn.asking["toolCalls"] = turn.asking.pop("tool_calls")
    for result in turn.results:
        result["toolCallId"] = result.pop("tool_call_id")
    return [turn.asking]


@breaks
def results_under_another_key(history, turn, pick):
    key = pick(["output", "result"])
    for result in turn.results:
        result[key] = result.pop("content")
    return turn.results[:1]


@breaks
def calls_saved_as_text(history, turn, pick):
    turn.asking["tool_calls"] = json.dumps(turn.asking["tool_calls"])
    return [turn.asking]


@breaks
def wrapped_in_records(history, turn, pick):
    history[:] = [{"ts": 1, "message": message} for message in history]
    return history[:1]


@breaks
def extended_with_its_pieces(history, turn, pick):
    place = place_of(history, turn.asking)
    pieces = pick([turn.asking["tool_calls"], list(turn.asking.items())])
    history[place : place + 1] = pieces
    return pieces[:1]


@breaks
def result_before_its_call(history, turn, pick):
    result = take(history, pick(turn.results))
    history.insert(pick(range(place_of(history, turn.asking) + 1)), result)
    return [result]


@breaks
def calls_after_their_results(history, turn, pick):
    take(history, turn.asking)
    history.insert(place_of(history, turn.results[-1]) + 1, turn.asking)
    return [turn.asking] if len(turn.results) > 1 else [turn.asking, *turn.results]


@breaks
def result_moved_later(history, turn, pick):
    end = place_of(history, turn.results[-1])
    assume(end + 1 < len(history))
    result = take(history, pick(turn.results))
    place = pick(range(end + 1, len(history) + 1))
    history.insert(place, result)
    # Moving a result past one message is the same as moving that message up.
    return [result, history[end]] if place == end + 1 and "tool_calls" not in history[end] else [result]


@breaks
def result_appended_twice(history, turn, pick):
    result = pick(turn.results)
    history.insert(place_of(history, pick([result, turn.results[-1]])) + 1, twin := dict(result))
    return [twin]


@breaks
def result_appended_again_later(history, turn, pick):
    result = pick(turn.results)
    history.insert(pick(range(place_of(history, result) + 1, len(history) + 1)), twin := dict(result))
    return [twin]


@breaks
def call_message_appended_twice(history, turn, pick):
    history.insert(place_of(history, pick([turn.asking, *turn.results])) + 1, twin := copy.deepcopy(turn.asking))
    return [twin]


@breaks
def call_message_appended_for_each_result(history, turn, pick):
    assume(len(turn.results) > 1)
    for result in turn.results[1:]:
        history.insert(place_of(history, result), copy.deepcopy(turn.asking))
    return [history[place_of(history, turn.results[0]) + 1]]


@breaks
def result_under_another_role(history, turn, pick):
    result = pick(turn.results)
    result["role"] = pick(["user", "assistant", "system", "function", "Tool", "tool_result", None])
    return [result]


@breaks
def result_under_another_role_without_its_id(history, turn, pick):
    result = pick(turn.results)
    message = {"role": pick(["user", "assistant", "function"]), "content": result["content"]}
    return [turn.asking, *put_in_place_of(history, result, message)]


@breaks
def calls_under_another_role(history, turn, pick):
    turn.asking["role"] = pick(["user", "tool", "model", None])
    return [turn.asking]


@breaks
def trimmed_from_the_front(history, turn, pick):
    result = pick(turn.results)
    assume(history[place_of(history, turn.asking) - 1] is history[history[0]["role"] == "system"])
    del history[place_of(history, turn.asking) - 1 : place_of(history, result)]
    return [result]


@breaks
def bare_result(history, turn, pick):
    result = pick(turn.results)
    return put_in_place_of(history, result, result["content"])


@breaks
def content_not_text(history, turn, pick):
    result = pick(turn.results)
    assume(result["content"].startswith("{"))
    result["content"] = json.loads(result["content"])
    return [result]


@breaks
def arguments_not_text(history, turn, pick):
    for call in turn.asking["tool_calls"]:
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return [turn.asking]


@breaks
def something_in_place_of_the_message(history, turn, pick):
    choice = {"index": 0, "message": turn.asking}
    others = [{"choices": [choice]}, choice, turn.asking["tool_calls"], json.dumps(turn.asking), [turn.asking]]
    return put_in_place_of(history, turn.asking, pick(others))


@breaks
def results_appended_as_a_list(history, turn, pick):
    for result in turn.results[1:]:
        take(history, result)
    return put_in_place_of(history, turn.results[0], turn.results)


# The reader, who has the printed problem and nothing else of the package's.


class Reader:
    """Like the program's author, it knows which call gave which result, and can fetch what the model said."""

    def __init__(self, original):
        self.original = copy.deepcopy(original)
        told = story(original)
        self.result_of = {arguments: content for arguments, content in told if arguments.startswith("{")}

    def answers(self, result, call):
        return self.result_of[call["function"]["arguments"]] == result["content"]

    def result_for(self, call):
        return {"role": "tool", "tool_call_id": call["id"], "content": self.result_of[call["function"]["arguments"]]}

    def message_that_asked_for(self, result):
        asking = (m for m in self.original if any(self.answers(result, call) for call in m.get("tool_calls", [])))
        return copy.deepcopy(next(asking))

    def follow(self, printed, history):
        at, why, repair = re.fullmatch(r"messages\[(\d+)\]: (.*)\n  Repair: (.*)", printed).groups()
        at, here = int(at), history[int(at)]

        def says(pattern):
            self.found = re.match(pattern, repair)
            return self.found

        def meant(words):
            numbers = [int(number) for number in re.findall(r"\d+", words)] or [at]
            return range(numbers[0], numbers[1] + 1) if " to " in words else numbers

        if says(r"Remove tool_calls\[(\d+)\]"):
            del here["tool_calls"][int(self.found[1])]
        elif says(r"Remove (it|messages[^.]*)[.,]"):
            history[:] = [message for index, message in enumerate(history) if index not in meant(self.found[1])]
        elif says(r"Move (.*) to right (after|before) messages\[(\d+)\]\.$"):
            moved, anchor = [history[index] for index in meant(self.found[1])], history[int(self.found[3])]
            for message in moved:
                take(history, message)
            place = place_of(history, anchor) + (self.found[2] == "after")
            history[place:place] = moved
        elif says(r"Set its role to '(\w+)'\.$"):
            here["role"] = self.found[1]
        elif says(r"Set its `tool_call_id` to '(.*?)', if it is the result of 'weather' with '(.*?)'\."):
            if self.result_of[self.found[2]] != here["content"]:
                here = history[int(re.search(r"If messages\[(\d+)\] is that result, set the id there", repair)[1])]
            here["tool_call_id"] = self.found[1]
        elif says(r"Set the `id` of tool_calls\[(\d+)\] to '(.*)'\.$"):
            here["tool_calls"][int(self.found[1])]["id"] = self.found[2]
        elif says(r"Give each call an id of its own, and put that id in the `tool_call_id` of its result\.$"):
            for number, call in enumerate(here["tool_calls"]):
                result = next(m for m in history[at + 1 :] if self.answers(m, call))
                call["id"] = result["tool_call_id"] = f"new_{number}"
        elif says(r"If it is that result, send it as (\{.*\})\."):
            text = here if isinstance(here, str) else here["content"]
            history[at] = ast.literal_eval(self.found[1].replace("<its text>", repr(text)))
        elif says(r"Add a tool message for \w+ right after messages\[(\d+)\]"):
            place = int(self.found[1]) + 1
            moved = re.search(r"Move (.*?) there too", repair)
            suspect = re.search(r"If a tool's output is in (.*?), make that", repair)
            leaving = [*meant(moved[1])] if moved else []
            arriving = [history[index] for index in leaving]
            leaving += (
                [i for i in meant(suspect[1]) if history[i]["content"] in self.result_of.values()] if suspect else []
            )
            for call in (call for call in here["tool_calls"] if repr(call["id"]) in why):
                arriving.append(self.result_for(call))
            history[place:] = arriving + [history[i] for i in range(place, len(history)) if i not in leaving]
        elif says(r"Put back the model's message that made the call, and any of its other results that are gone"):
            asking = self.message_that_asked_for(here)
            named = re.search(r"If that is messages\[(\d+)\]", repair)
            if named and history[int(named[1])]["tool_calls"][0] in asking["tool_calls"]:
                history[int(named[1])] = asking
            else:
                results = [self.result_for(call) for call in asking["tool_calls"]]
                history[at:at] = [asking, *(result for result in results if result not in history)]
        elif says(r"Put the model's message back whole|Append `response.choices\[0\].message`|Add the message with"):
            end = max(meant(spread[1])) if (spread := re.search(r"(?:stands in|spread over) ([^.,]*)", why)) else at
            history[at : end + 1] = [self.message_that_asked_for(history[end + 1])]
            nameless = re.search(r"In (.*), set `tool_call_id` to the id of the call that it answers", repair)
            for result in [history[index] for index in meant(nameless[1])] if nameless else []:
                result["tool_call_id"] = next(c["id"] for c in history[at]["tool_calls"] if self.answers(result, c))
        elif says(r"In (messages.*?): (.*)"):
            for index in meant(self.found[1]):
                if key := re.search(r"unwrap the message from the key '(\w+)'", repair):
                    history[index] = history[index][key[1]]
                for old, new in re.findall(r"rename `(\w+)` to `(\w+)`", repair):
                    history[index] = {new if key == old else key: value for key, value in history[index].items()}
                if "parse the message's JSON text" in repair:
                    history[index] = json.loads(history[index])
                if "parse the text in `tool_calls`" in repair:
                    history[index]["tool_calls"] = json.loads(history[index]["tool_calls"])
        elif says(r"Add its messages with `extend`"):
            history[at : at + 1] = here
        elif says(r"Send a string, such as `json.dumps"):
            here["content"] = json.dumps(here["content"])
        elif says(r"In each call, store `json.dumps"):
            for call in here["tool_calls"]:
                call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
        else:
            pytest.fail(f"The reader can't follow: {printed}")


def picker(data):
    return lambda options: options[data.draw(st.integers(0, len(options) - 1))]


def names(problem, history, at_fault):
    places = {place_of(history, message) for message in at_fault}
    return problem.index in places and all(f"messages[{place}]" in str(problem) for place in places)


# Where every round uses the same ids, these either leave a valid history or can't be told from other breaks.
NEED_UNIQUE_IDS = {
    "result_id_from_another_round",
    "dropped_call_message",
    "result_before_its_call",
    "calls_after_their_results",
    "result_moved_later",
    "result_appended_again_later",
}


@given(st.booleans().flatmap(histories))
def test_a_valid_history_has_no_problem(made):
    history, _ = made
    assert is_valid(history) and diagnose(history) == [] and first_refusal({"messages": history}) is None


@pytest.mark.parametrize("kind", BREAKS)
@given(data=st.data())
def test_one_break_gives_one_problem_whose_repair_works(kind, data):
    reuse_ids = kind not in NEED_UNIQUE_IDS and data.draw(st.booleans())
    history, rounds = data.draw(histories(reuse_ids))
    reader, pick = Reader(history), picker(data)
    at_fault = BREAKS[kind](history, rounds[0] if kind == "trimmed_from_the_front" else pick(rounds), pick)
    assert not is_valid(history) and first_refusal({"messages": history})

    untouched = copy.deepcopy(history)
    problems = diagnose(history)
    assert history == untouched
    assert len(problems) == 1 and names(problems[0], history, at_fault), str(problems)

    reader.follow(str(problems), history)
    assert is_valid(history), str(problems)
    expected = story(reader.original)
    if kind == "trimmed_from_the_front":
        expected.remove(("user", "How warm is region 0?"))
    assert story(history) == expected, str(problems)
    if kind in ("intruder", "interrupted_by_the_user"):
        assert any(message["role"] != "tool" and message.get("content") == ASIDE for message in history)


@given(data=st.data())
def test_the_other_repair_for_a_trimmed_history_works_too(data):
    history, rounds = data.draw(histories())
    history = history[place_of(history, picker(data)(picker(data)(rounds).results)) :]
    (problem,) = diagnose(history)
    last = int(re.search(r"Or drop the turn instead: remove .*?(\d+)\]\.$", problem.repair)[1])
    assert problem.index == 0 and is_valid(history[last + 1 :])
    assert all(message["role"] == "tool" for message in history[: last + 1])


# These reach outside their own round, so a second break could change what they mean.
FAR_REACHING = NEED_UNIQUE_IDS - {"dropped_call_message", "calls_after_their_results"}
FAR_REACHING |= {"trimmed_from_the_front"}
# However many messages these touch, they are told as one problem.
SAVED_FORMS = {"keys_in_camel_case", "results_under_another_key", "calls_saved_as_text", "wrapped_in_records"}
LOCAL = [kind for kind in BREAKS if kind not in FAR_REACHING | SAVED_FORMS]


@pytest.mark.parametrize("kind", LOCAL)
@given(data=st.data())
def test_two_breaks_give_two_problems(kind, data):
    history, rounds = data.draw(histories(min_rounds=2))
    reader, pick = Reader(history), picker(data)
    first = BREAKS[kind](history, rounds[0], pick)
    second = BREAKS[pick(LOCAL)](history, rounds[-1], pick)
    assume(first != [None] or second != [None])  # `place_of` can't tell one None from another

    problems = diagnose(history)
    assert len(problems) == 2, str(problems)
    assert names(problems[0], history, first) and names(problems[1], history, second), str(problems)
    for problem in reversed(problems):  # from the end, so that the indexes stay true
        reader.follow(str(problem), history)
    assert is_valid(history) and story(history) == story(reader.original)
