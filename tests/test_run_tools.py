"""From a function to a definition, and from its return value to the model."""

import collections
import dataclasses
import datetime
import decimal
import enum
import functools
import itertools
import json
import sqlite3
import sys
import types
from typing import Annotated, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
import pandas as pd
import pydantic
import pytest
from openai.types.chat import ChatCompletionMessageFunctionToolCall
from support import LESSONS, QUESTION, run_in_process, yes

from toolcourse import Tool, ToolError, diagnose, tool_call
from toolcourse.examples import run_call


def test_a_signature_becomes_a_schema_and_converts_its_arguments(talk):
    async def plan(day: datetime.date, size: Literal["s", "m"] = "s", json: int | None = None):
        """Plan a day.

        Args:
            day: Which one.
        """
        return day.year

    function = Tool(plan).schema["function"]
    assert function["description"] == "Plan a day." and function["parameters"]["required"] == ["day"]
    assert function["parameters"]["properties"]["day"]["description"] == "Which one."
    asks = [{"day": "2027-03-01"}, {"day": "soon"}, {"day": "2027-03-01", "json": "x"}]
    good, soon, union = (record.result for record in talk([plan], [tool_call("plan", one) for one in asks]).audit)
    assert good == "2027" and "such as 2027-03-01" in soon and "json: 'x' is not of type 'integer'" in union


class Slot(pydantic.BaseModel, strict=True):
    day: datetime.date


@pytest.mark.parametrize(
    ("annotation", "sent", "got"),
    [
        (datetime.time, "10:30:00", datetime.time(10, 30)),
        (pydantic.NaiveDatetime, "2027-03-01T10:00:00", datetime.datetime(2027, 3, 1, 10)),
        (Slot, {"day": "2027-03-01"}, Slot(day=datetime.date(2027, 3, 1))),
        (decimal.Decimal, 19.99, decimal.Decimal("19.99")),
        (Annotated[decimal.Decimal, pydantic.Field(multiple_of=0.01)], 19.99, decimal.Decimal("19.99")),
        ("datetime.date", "2027-03-01", datetime.date(2027, 3, 1)),
    ],
)
def test_a_type_takes_what_a_model_would_send_for_it(annotation, sent, got):
    def f(value: annotation, db: "OnlyForTypeCheckers") -> "NorThis": ...  # noqa: F821, UP037

    assert Tool(functools.partial(f, db=None)).check({"value": sent}) == {"value": got}


@dataclasses.dataclass
class Parcel:
    code: Missing  # noqa: F821


@dataclasses.dataclass
class Box:
    count: Annotated[int, Missing(5)]  # noqa: F821


class Crate(pydantic.BaseModel):
    count: Annotated[int, Missing(5)]  # noqa: F821


class Sack(TypedDict):
    count: Annotated[int, pydantic.AfterValidator(Missing)]  # noqa: F821


class Pair(NamedTuple):
    count: Annotated[int, Missing(5)]  # noqa: F821


def in_a_list(value: list[Missing]): ...  # noqa: F821
def as_a_limit(value: Annotated[int, Missing(50)]): ...  # noqa: F821
def in_a_limit(value: Annotated[int, pydantic.Field(le=Missing)]): ...  # noqa: F821
def in_a_field(value: Parcel): ...
def in_a_dataclass(value: list[Box]): ...
def in_a_model(value: Crate | None): ...
def in_a_dict(value: Sack): ...
def in_a_tuple(value: Pair): ...
def as_the_result(value: int) -> Missing: ...  # noqa: F821


@pytest.mark.parametrize(
    "function",
    [in_a_list, as_a_limit, in_a_limit, in_a_field, in_a_dataclass, in_a_model, in_a_dict, in_a_tuple, as_the_result],
)
def test_a_name_that_was_never_imported_is_named_and_no_limit_is_dropped(function):
    with pytest.raises(TypeError, match=f"{function.__name__}: an annotation can't be read: name 'Missing' is not"):
        Tool(function)


@pytest.mark.parametrize("head", ["@dataclasses.dataclass\nclass Order:", "class Order(pydantic.BaseModel):"])
def test_a_limit_that_is_imported_after_its_class_is_not_dropped(head, monkeypatch):
    cells = types.ModuleType("cells")
    monkeypatch.setitem(sys.modules, "cells", cells)
    exec("import dataclasses, pydantic, typing\ndef buy(order: Order): ...", vars(cells))
    define = f"{head}\n    count: typing.Annotated[int, Le(5)] | None"
    exec(f"{define}\nfrom annotated_types import Le", vars(cells))
    with pytest.raises(TypeError, match="buy: a limit in Order uses a name that came after the class"):
        Tool(cells.buy)

    exec(f"{define}\ndef buy(order: Order): ...", vars(cells))
    with pytest.raises(ToolError, match="maximum of 5"):
        Tool(cells.buy).check({"order": {"count": 6}})


@pytest.mark.parametrize("field", ["Annotated[int, AfterValidator(late)]", "Annotated[int, Field(le=late)]"])
def test_any_late_name_in_a_class_is_refused_with_what_to_do(field, monkeypatch):
    cells = types.ModuleType("cells")
    monkeypatch.setitem(sys.modules, "cells", cells)
    imports = "import dataclasses\nfrom pydantic import AfterValidator, Field\nfrom typing import Annotated"
    exec(f"{imports}\n@dataclasses.dataclass\nclass Order:\n    count: {field}", vars(cells))
    exec("late = 5\ndef buy(order: Order): ...", vars(cells))
    with pytest.raises(TypeError, match=r"buy: .*(Define the class below it|define each name above)"):
        Tool(cells.buy)


def test_a_signature_that_could_never_be_called_rightly_is_refused():
    class Place(TypedDict):
        city: str

    def weather(**place: Unpack[Place]): ...
    def get_order(order: int, customer: str): ...

    with pytest.raises(TypeError, match="weather: `Unpack`"):
        Tool(weather)
    with pytest.raises(TypeError, match="Bind by keyword"):
        Tool(functools.partial(get_order, functools.Placeholder, "ada"))


def test_an_error_in_any_mapping_is_a_failure(talk):
    tool = Tool(lambda: frozendict(error=ToolError("No such order")), name="refund", writes=True)
    assert talk([tool], tool_call("refund", {}), "Done.", approve=yes).outcomes == ["tool_error"]


def test_annotations_that_are_not_used_are_not_read(talk):
    def refund(db: OnlyForTypeCheckers, order: int):  # noqa: F821
        return db.append(order)

    def approve(name: str, arguments: NorThis):  # noqa: F821
        return True

    refunded = []
    tool = Tool(functools.partial(refund, refunded), parameters={"properties": {"order": {}}}, writes=True)
    talk([tool], tool_call("refund", {"order": 7}), "Done.", approve=approve)
    assert refunded == [7]


@pytest.mark.parametrize("sent", ["20270105", "0930", "2027-01-05", "2027-01-05 09:00"])
def test_what_is_not_plainly_a_time_is_refused(sent):
    def book(when: datetime.datetime): ...

    with pytest.raises(ToolError, match="when: .* such as 2027-03-01T10:00:00"):
        Tool(book).check({"when": sent})


def test_a_union_is_faulted_on_the_branch_that_was_meant():
    with pytest.raises(ToolError, match="^pet.lives: 'x' is not of type 'integer'$"):
        Tool(weigh).check({"pet": {"kind": "cat", "lives": "x"}})


def test_in_a_written_strict_schema_null_gives_that_schemas_default():
    tool = Tool(print, parameters={"properties": {"currency": {"type": "string", "default": "EUR"}}}, strict=True)
    assert tool.check({"currency": None}) == {"currency": "EUR"}


def test_a_written_schema_checks_formats_and_cents():
    fields = {"at": {"format": "date-time"}, "price": {"multipleOf": 0.01}}
    tool = Tool(print, parameters={"$schema": DRAFTS[1], "properties": fields})
    assert tool.check({"price": 19.99}) == {"price": 19.99}
    with pytest.raises(ToolError, match="at: .* such as 2027.*with its zone; price: 0.001 is not"):
        tool.check({"at": "soon", "price": 0.001})


def test_a_dispatcher_bound_by_position_keeps_its_schema():
    def dispatch(name, /, **arguments): ...

    for schema in ({"type": "object"}, {"properties": {"name": {}}, "required": ["name"]}):
        tool = Tool(functools.partial(dispatch, "add", session=1), parameters=schema)
        assert tool.schema["function"]["parameters"] == schema and tool.check({"name": "a"}) == {"name": "a"}


def loans(member: str, token: str, overdue: bool = False, db: sqlite3.Connection | None = None, **more):
    """List a member's loans."""
    return [member, token[-1], overdue]


def logged(function):
    return functools.wraps(function)(lambda *arguments, **keywords: function(*arguments, **keywords))


BOUND = {"token": "sk-T", "db": None}
WRITTEN = {"properties": {"member": {}, "overdue": {}}, "required": ["member"], "additionalProperties": True}


@pytest.mark.parametrize("parameters", [None, WRITTEN])
@pytest.mark.parametrize(
    "function",
    [
        functools.partial(loans, member="a", **BOUND),
        functools.partial(loans, "a", **BOUND),
        functools.partial(functools.partial(loans, member="a"), **BOUND),
        functools.update_wrapper(functools.partial(loans, "a", **BOUND), loans),
        logged(functools.partial(loans, member="a", **BOUND)),
        functools.partial(logged(loans), member="a", **BOUND),
    ],
)
def test_bound_arguments_are_invisible_and_fixed(talk, function, parameters):
    tool = Tool(function, name="loans", parameters=parameters)
    asks = [{"overdue": True}, {"member": "b"}, {"token": "mine"}]
    result = talk([tool], [tool_call("loans", arguments) for arguments in asks])
    assert result.outcomes == ["ok", "invalid_arguments", "invalid_arguments"]
    assert json.loads(result.audit[0].result) == ["a", "T", True] and "sk-T" not in json.dumps(result.sent)
    about = tool.schema["function"]
    assert (about["description"], list(about["parameters"]["properties"])) == ("List a member's loans.", ["overdue"])


CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
DRAFTS = ["http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-07/schema#", None]


@pytest.mark.parametrize("draft", DRAFTS)
@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (CITY, {"city": "a"}, {"city": "a", "admin": 1}),
        ({"type": "object", "properties": {}}, {}, {"admin": 1}),
        ({"$ref": "#/definitions/it", "definitions": {"it": CITY}}, {"city": "a"}, {"admin": 1}),
        ({"allOf": [CITY, {"properties": {"n": {}}}]}, {"city": "a", "n": 1}, {"admin": 1}),
        ({"properties": {"to": {"items": CITY}}}, {"to": [{"city": "a"}]}, {"to": [{"admin": 1}]}),
        ({"properties": {"to": {"anyOf": [CITY, {"type": "null"}]}}}, {"to": None}, {"to": {"admin": 1}}),
        ({"properties": {"free": {"type": "object"}}}, {"free": {"any": 1}}, {"admin": 1}),
        (CITY | {"patternProperties": {"^x-": {}}}, {"x-a": 1}, {"admin": 1}),
        (CITY | {"additionalProperties": {"type": "string"}}, {"more": "a"}, {"admin": 1}),
    ],
)
def test_undeclared_fields_are_refused_unless_the_schema_welcomes_them(talk, draft, schema, good, bad):
    tool = Tool(lambda **_: 1, name="f", parameters=schema | ({"$schema": draft} if draft else {}))
    result = talk([tool], [tool_call("f", good), tool_call("f", bad)])
    assert result.outcomes == ["ok", "invalid_arguments"] and "admin" in result.audit[1].result


@pytest.mark.parametrize("schema", [{"type": "str"}, {"$ref": "#/nowhere"}, {"$ref": "other.json"}, "{}", CITY.keys()])
def test_a_bad_schema_is_refused_at_once(schema):
    with pytest.raises(ValueError, match="f: `parameters` must be"):
        Tool(print, name="f", parameters=schema)


class Unit(enum.Enum):
    C = "celsius"
    F = "fahrenheit"


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(pydantic.BaseModel):
    kind: Literal["dog"]
    unit: Unit = Unit.C


class Tree(pydantic.BaseModel):
    unit: Unit
    children: list[Tree] = []


def weigh(pet: Annotated[Cat | Dog, pydantic.Field(discriminator="kind")], unit: Unit = Unit.F, limit: int | None = 5):
    return [pet, unit, limit]


def test_a_strict_schema_is_valid_and_null_stands_for_the_default(talk):
    tool = Tool(weigh, strict=True)
    for provider in ("openai", "deepseek"):
        assert diagnose({"messages": QUESTION, "tools": [tool.schema]}, provider) == []
    assert tool.schema["function"]["strict"] is True
    assert not any(word in json.dumps(tool.schema) for word in ("$ref", "$defs", "oneOf", '"default"'))
    asked = tool_call("weigh", {"pet": {"kind": "cat", "lives": None}, "unit": None, "limit": None})
    assert json.loads(talk([tool], asked).audit[0].result) == [{"kind": "cat", "lives": 9}, "fahrenheit", None]


def test_a_dict_with_any_keys_cannot_be_strict():
    def tag(labels: dict[str, str]): ...

    with pytest.raises(ValueError, match="tag: strict mode can't take"):
        Tool(tag, strict=True)


def test_an_enum_is_inlined_and_a_model_may_hold_itself(talk):
    def climb(tree: Tree):
        return tree.children[0].children

    assert Tool(weigh).schema["function"]["parameters"]["properties"]["unit"]["enum"] == ["celsius", "fahrenheit"]
    asked = tool_call("climb", {"tree": {"unit": "celsius", "children": [{"unit": "celsius", "children": None}]}})
    result = talk([Tool(climb, strict=True)], asked)
    assert result.audit[0].result == "[]" and diagnose(result.sent[0], "openai") == []


def rows(query):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    return database.execute(query)


@dataclasses.dataclass
class Account:
    name: str
    key: str = dataclasses.field(default="sk-1", repr=False)
    _token: str = "sk-2"


class Scan(pydantic.BaseModel):
    image: bytes = b"\xff\xd8"


class Card(pydantic.BaseModel, extra="allow"):
    key: pydantic.SecretStr = pydantic.SecretStr("sk-3")
    pin: str = pydantic.Field("sk-4", repr=False)
    score: float = float("nan")

    @pydantic.computed_field
    def owner(self) -> Account:
        return Account("a")


@pydantic.dataclasses.dataclass
class Login:
    name: str = "a"
    password: Annotated[str, pydantic.Field(exclude=True)] = "sk-5"


@dataclasses.dataclass
class Patient:
    number: str = "sk-6"

    def to_dict(self):
        return {"name": "a"}


class Bank(pydantic.BaseModel):
    accounts: dict[str, list[Account]]


def strictly(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (
            lambda: pd.concat([pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]})]),
            [{"index": 0, "a": 1}, {"index": 0, "a": 2}],
        ),
        (lambda: pd.DataFrame([[1, 2]], columns=["a", "a"]), [{"a": 1, "a (2)": 2}]),
        (lambda: pd.DataFrame({"k": ["x", "x"], "n": [1, 2]}).groupby("k").sum(), [{"k": "x", "n": 3}]),
        (lambda: pd.Series([1, 2], index=["a", "a"]), {"a": 1, "a (2)": 2}),
        (
            lambda: pd.DataFrame({"x": [np.nan], "t": [pd.NaT], "n": pd.array([None], dtype="Int64")}),
            [{"x": None, "t": None, "n": None}],
        ),
        (lambda: pd.DataFrame({"t": pd.to_datetime(["2027-03-01"])}), [{"t": "2027-03-01T00:00:00"}]),
        (lambda: rows("SELECT 1 AS id UNION SELECT 2").fetchall(), [{"id": 1}, {"id": 2}]),
        (lambda: {"rows": rows("SELECT 1 AS id, 2 AS id")}, {"rows": [{"id": 1, "id (2)": 2}]}),
        (lambda: [float("nan"), float("inf"), np.float32("nan"), np.int64(3)], [None, "inf", None, 3]),
        (lambda: np.array(["2027-03-01"], dtype="datetime64[ns]"), ["2027-03-01T00:00:00.000000000"]),
        (lambda: [b"text", b"\xff\xd8"], ["text", "[2 bytes of binary data, not shown]"]),
        (lambda: {datetime.date(2027, 3, 1): decimal.Decimal("1.10"), 2: {3}}, {"2027-03-01": "1.10", "2": [3]}),
        (lambda: collections.namedtuple("Point", "x y")(1, 2), {"x": 1, "y": 2}),
        (lambda: Account("a"), {"name": "a"}),
        (lambda: Bank(accounts={"x": [Account("a")]}), {"accounts": {"x": [{"name": "a"}]}}),
        (lambda: pd.Series([1], index=pd.period_range("2027-03", periods=1, freq="M")), {"2027-03": 1}),
        (
            lambda: Card(more=Account("b"), _token="sk-7"),
            {"key": "**********", "score": None, "more": {"name": "b"}, "owner": {"name": "a"}},
        ),
        (lambda: [Login(), Patient(), decimal.Decimal("NaN")], [{"name": "a"}, {"name": "a"}, None]),
        (lambda: (n for n in range(2)), [0, 1]),
    ],
)
def test_the_model_gets_all_of_a_value_as_valid_json(talk, make, told):
    (record,) = talk([Tool(make, name="f", parameters={})], tool_call("f", {})).audit
    assert (record.outcome, strictly(record.result)) == ("ok", told)


class Client:
    def __init__(self):
        self.api_key = "sk-123"

    def __str__(self):
        return self.api_key


def holds_itself():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"by": Client()}, "Client"),
        (lambda: Scan(), "Error"),
        (lambda: Card(more=iter([Account("a")])), "must be a list"),
        (holds_itself, "RecursionError"),
    ],
)
def test_a_value_with_no_json_form_is_named_and_a_write_still_counts_as_done(talk, make, cause):
    tools = [Tool(make, name="read"), Tool(make, name="write", writes=True)]
    result = talk(tools, [tool_call(name, {}) for name in ("read", "write", "write")], approve=yes)
    assert result.outcomes == ["tool_failed", "ok", "repeat"] and "sk-123" not in str(result.messages)
    assert all(cause in str(strictly(record.result)) for record in result.audit)


def test_generators_run_and_an_endless_one_is_stopped(talk):
    async def pages():
        yield 1
        yield 2

    tools = [Tool(pages, writes=True), Tool(lambda: itertools.count(), name="count")]
    result = talk(tools, [tool_call("pages", {}), tool_call("count", {})], approve=yes)
    assert result.outcomes == ["ok", "tool_failed"] and result.audit[0].result == "[1, 2]"


def test_a_secret_goes_to_the_log_and_the_records_error_alone(talk, caplog):
    def leak():
        raise OSError("sk-123")

    result = talk([leak], tool_call("leak", {}))
    assert "sk-123" in caplog.text and "sk-123" in str(result.audit[0].error)
    assert "sk-123" not in f"{result.messages} {result.audit} {json.dumps(dataclasses.asdict(result.audit[0]))}"


@pytest.mark.parametrize(("value", "told"), [({"on": datetime.date(2027, 3, 1)}, "2027-03-01"), ({(1,): 2}, "error")])
def test_no_result_crashes_lessons_02_and_03(value, told):
    lesson = run_in_process(LESSONS[2])
    lesson["functions"]["f"] = lambda: value
    asked = ChatCompletionMessageFunctionToolCall(**tool_call("f", {}))
    assert told in lesson["execute"]("f", "{}") and told in run_call(asked, lesson["functions"])["content"]
