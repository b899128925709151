"""Small changes to Python source, of the kinds that a learner makes by mistake."""

import ast
import copy
import re
from dataclasses import dataclass

COMPARISONS = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
ARITHMETIC = {ast.Add: ast.Sub, ast.Sub: ast.Add}
LOOKALIKES = {"strip": ["lstrip", "rstrip"], "fullmatch": ["match"], "sorted": ["list"], "deepcopy": ["copy"]}


@dataclass(frozen=True)
class Mutant:
    function: str
    change: str  # "function: before -> after", which is how the list of equivalents names it
    source: str


def code(text):
    return ast.parse(text, mode="eval").body


def changed(node, **fields):
    made = copy.copy(node)
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def without_each(items):
    return [items[:at] + items[at + 1 :] for at in range(len(items))]


def of_constant(node):
    if isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
    elif isinstance(node.value, str):
        yield ast.Constant("XX")
        for members in re.finditer(r"\[([^]]+)\]", node.value):  # a regular expression that forgets a character
            for member in re.finditer(r"\\w|\w-\w|.", members[1]):
                start, end = (members.start(1) + place for place in member.span())
                yield ast.Constant(node.value[:start] + node.value[end:])


def of_comparison(node):
    for at, operator in enumerate(node.ops):
        for other in COMPARISONS[type(operator)]:
            yield changed(node, ops=[*node.ops[:at], other(), *node.ops[at + 1 :]])
    left, right = ast.unparse(node.left), ast.unparse(node.comparators[0])
    if isinstance(node.ops[0], ast.Is) and right == "None":
        yield code(f"not {left}")
    if isinstance(node.ops[0], ast.In) and isinstance(node.comparators[0], ast.Name):
        yield code(f"{right}.get({left})")


def of_call(node):
    yield from (changed(node, keywords=fewer) for fewer in without_each(node.keywords))
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
    for other in LOOKALIKES.get(name, []):
        yield code(ast.unparse(node).replace(f"{name}(", f"{other}(", 1))
    if isinstance(node.func, ast.Attribute) and not node.args and not node.keywords:
        yield node.func.value  # the method is forgotten
    if len(node.args) == 1 and not node.keywords:
        yield node.args[0]  # the function is forgotten
    if name == "get" and node.args and not node.keywords:
        yield ast.Subscript(node.func.value, node.args[0])
    if name == "dumps":
        yield code(f"str({ast.unparse(node.args[0])})")
    if name == "isinstance":
        yield code(f"type({ast.unparse(node.args[0])}) in [{ast.unparse(node.args[1]).replace(' |', ',')}]")
    if name == "range":
        yield from (code(f"range({ast.unparse(node.args[0])} {step})") for step in ("+ 1", "- 1"))


def of_expression(node):
    match node:
        case ast.Constant():
            yield from of_constant(node)
        case ast.Compare():
            yield from of_comparison(node)
        case ast.Call():
            yield from of_call(node)
        case ast.BoolOp():
            yield changed(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
            yield from (changed(node, values=fewer) for fewer in without_each(node.values))
        case ast.UnaryOp():
            yield node.operand
        case ast.Await():
            yield node.value
        case ast.BinOp():
            yield from (node.left, node.right)
            if type(node.op) in ARITHMETIC:
                yield changed(node, op=ARITHMETIC[type(node.op)]())
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.Dict():
            for keys, values in zip(without_each(node.keys), without_each(node.values), strict=True):
                yield changed(node, keys=keys, values=values)
        case ast.List(ctx=ast.Load()) | ast.Tuple(ctx=ast.Load()) | ast.Set():
            yield from (changed(node, elts=fewer) for fewer in without_each(node.elts))
        case ast.Attribute(attr="__name__"):
            yield node.value.args[0]  # the exception's text in place of its kind


def of_statement(node):
    match node:
        case ast.If():
            yield from (changed(node, test=ast.Constant(always)) for always in (True, False))
        case ast.For() | ast.comprehension():
            yield changed(node, iter=code(f"list({ast.unparse(node.iter)})[:1]"))
            yield changed(node, iter=code(f"list({ast.unparse(node.iter)})[-1:]"))
            if getattr(node, "ifs", None):
                yield changed(node, ifs=[])
        case ast.ExceptHandler():
            for other in (
                {"ValueError", "OSError", "KeyError"} if ast.unparse(node.type) == "Exception" else {"KeyError"}
            ):
                yield changed(node, type=code(other))
        case ast.AsyncWith():
            yield ast.If(ast.Constant(True), node.body, [])
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
        case ast.Expr(value=ast.Constant()):
            pass  # a docstring
        case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Return():
            yield ast.Pass()
            if isinstance(node, ast.AugAssign):
                yield ast.Assign([node.target], node.value, lineno=0)


def is_part_of_a_sentence(node, parent):
    """A sentence may be worded in any way."""
    if not isinstance(node, ast.Constant):
        return False
    pieces = parent.values if isinstance(parent, ast.JoinedStr) else [node]
    return any(isinstance(piece, ast.Constant) and " " in str(piece.value) for piece in pieces)


def places(node, function="top"):
    """Each node that can be changed, with the name of its function and its place in its parent."""
    function = node.name if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else function
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns"):
            continue
        for at, child in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(child, ast.AST) and not is_part_of_a_sentence(child, node):
                yield function, node, field, at, child
                yield from places(child, function)


def put(parent, field, at, node):
    if isinstance(getattr(parent, field), list):
        getattr(parent, field)[at] = node
    else:
        setattr(parent, field, node)


def first_line(node):
    return ast.unparse(node).strip().split("\n")[0]


def mutants_of(source):
    """Each differs from the source in one place."""
    tree = ast.parse(source)
    known = {ast.unparse(tree)}
    for function, parent, field, at, node in list(places(tree)):
        for other in sorted([*of_expression(node), *of_statement(node)], key=ast.unparse):
            # A constant means little alone, so it is named by what holds it.
            named = parent if isinstance(node, ast.Constant) and not isinstance(parent, ast.arguments) else node
            before = first_line(named)
            put(parent, field, at, other)
            after, mutated = first_line(other if named is node else parent), ast.unparse(tree)
            put(parent, field, at, node)
            if mutated not in known:
                known.add(mutated)
                yield Mutant(function, f"{function}: {before} -> {after}", mutated)
