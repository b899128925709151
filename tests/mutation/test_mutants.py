"""Every small change to a solution must fail its check, or be listed in equivalent.toml with the reason why not."""

import copy
import logging
import tomllib
from itertools import groupby
from pathlib import Path

import pytest
from mutants import mutants_of
from support import SOLUTIONS, run_cell

from toolcourse.checks.check_and_hint import mark
from toolcourse.checks.gauntlet import CASES, judge
from toolcourse.checks.registry import all_tasks
from toolcourse.commands import notebooks

pytestmark = pytest.mark.filterwarnings("ignore")  # mutants crash in threads, and compile with warnings
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8"))


def solved_tasks():
    """Each task, with the name of its work, the code that comes before its solution, and that solution."""
    for path in SOLUTIONS:
        before, solution = [], []
        for cell in notebooks.code_cells(notebooks.read(path)):
            checked = notebooks.checks_in(cell.source)
            for task_id, name in checked.items():
                yield task_id, name, "\n".join(before), "\n".join(solution)
                before, solution = before + solution, []
            if "solution" in cell.metadata.get("tags", []):
                solution.append(cell.source)
            elif not checked and not solution:
                before.append(cell.source)


def passes_the_gauntlet(loop, cases):
    """Stops at the first failure, and tries that case first next time, since the next mutant is much like this one."""
    for case in cases:
        if judge(loop, case).fault:
            cases.insert(0, cases.pop(cases.index(case)))
            return False
    return True


def mutated_functions():
    """A test for each function, so that the gauntlet's many mutants are spread over the cores."""
    for task_id, name, before, source in solved_tasks():
        for function, mutants in groupby(mutants_of(source), key=lambda mutant: mutant.function):
            yield pytest.param(task_id, name, before, source, list(mutants), id=f"{task_id}-{function}")


def listed_for(task_id, by_chance=False):
    groups = [group for group in EQUIVALENT.get(task_id, []) if group.get("by_chance", False) == by_chance]
    return {change for group in groups for change in group["changes"] if group["reason"]}


@pytest.mark.parametrize(("task_id", "name", "before", "source", "mutants"), list(mutated_functions()))
def test_only_equivalent_mutants_pass(task_id, name, before, source, mutants):
    names, cases = {"display": print}, list(CASES)
    run_cell(before, names)

    def passes(source):
        logging.getLogger("shop").handlers.clear()  # a mutant must not inherit the last one's
        own = names | {name: copy.deepcopy(names[name])}
        try:
            exec(source, own)
        except Exception:
            return False
        return passes_the_gauntlet(own[name], cases) if task_id == "12.gauntlet" else bool(mark(task_id, own[name]))

    assert passes(source)
    tried = [mutant for mutant in mutants if mutant.change not in listed_for(task_id, by_chance=True)]
    survivors = {mutant.change for mutant in tried if passes(mutant.source)}
    listed = listed_for(task_id) & {mutant.change for mutant in tried}
    report = [f"Passes, so sharpen the check or list it: {change}" for change in sorted(survivors - listed)]
    report += [f"Is listed as equivalent, but fails: {change}" for change in sorted(listed - survivors)]
    if report:
        pytest.fail("\n".join(report), pytrace=False)


def test_every_task_has_mutants_and_every_listed_one_exists():
    changes = {task_id: {mutant.change for mutant in mutants_of(source)} for task_id, *_, source in solved_tasks()}
    assert changes.keys() == all_tasks().keys() and all(changes.values())
    for task_id in EQUIVALENT:
        assert listed_for(task_id) | listed_for(task_id, by_chance=True) <= changes[task_id]
