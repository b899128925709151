"""Print the marks: for one learner, for a class, as CSV or as JSON."""

import csv
import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass

from ...checks.verdict import FAILED, NOT_ATTEMPTED, PASSED
from .exercises import Exercise
from .handin import HandIn
from .kernel import STATUSES, Marks
from .work import Student, listed

UNREADABLE = "unreadable"


@dataclass
class Result:
    student: Student
    marks: dict[Exercise, Marks]

    def notes(self) -> list[str]:
        notes = [] if self.marks else ["No exercise could be marked."]
        for exercise, marks in self.marks.items():
            if marks.problems:
                notes.append(f"{self.student.work[exercise].file.shown.name}: {'; '.join(marks.problems)}.")
        return notes + left_out_notes(self.student.left_out)

    def status(self, exercise: Exercise, task: str) -> str:
        if exercise not in self.marks:
            return NOT_ATTEMPTED
        return UNREADABLE if self.student.work[exercise].problem else self.marks[exercise].statuses[task]


def left_out_notes(left_out: dict[HandIn, str]) -> list[str]:
    """A line for each reason. The course's own files come by the dozen, so only a few of those are named."""
    groups = defaultdict(list)
    for handin, reason in left_out.items():
        is_routine = handin.in_course_folder and not (handin.is_worked_in or handin.problem)
        groups[reason, 2 if is_routine else len(left_out)].append(handin)
    return [f"Left out {listed(handins, most)}: {reason}." for (reason, most), handins in groups.items()]


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _columns(results: list[Result]) -> list[tuple[Exercise, str]]:
    """The tasks of every exercise that anyone handed in."""
    exercises = {exercise for result in results for exercise in result.marks}
    columns = [(exercise, task) for exercise in exercises for task in exercise.tasks]
    return sorted(columns, key=lambda column: (column[1], column[0].name))


def _counts(statuses: list[str]) -> list[int]:
    return [statuses.count(status) for status in STATUSES]


def _print_counts(heading: str, rows: list[tuple[str, list[str], str]]) -> None:
    lines = [(heading, *STATUSES, ""), *((printable(name), *_counts(statuses), note) for name, statuses, note in rows)]
    width = max(len(str(line[0])) for line in lines)
    for name, passed, failed, untouched, note in lines:
        print(f"{name:<{width}}  {passed:>6}  {failed:>6}  {untouched:>13}  {note}".rstrip())


def print_learner(result: Result) -> None:
    rows, todo = [], []
    for exercise, marks in result.marks.items():
        handin = result.student.work[exercise]
        statuses = [result.status(exercise, task) for task in exercise.tasks]
        rows.append((handin.file.shown.name, statuses, UNREADABLE if handin.problem else ""))
        todo += [(status, task, handin) for task, status in marks.statuses.items() if status != PASSED]
    _print_counts("notebook", rows)
    total = sum(len(exercise.tasks) for exercise in result.marks)
    print(f"\n{total - len(todo)} of {total} tasks passed.")
    if doable := [item for item in todo if not item[2].problem]:
        status, task, handin = min(doable, key=lambda item: STATUSES.index(item[0]))
        verb = "fix" if status == FAILED else "start"
        print(printable(f'Next: {verb} {task} in {handin.file.shown}. If stuck, run hint("{task}") there.'))


def print_class(results: list[Result]) -> None:
    columns = _columns(results)
    rows = [
        (result.student.name, [result.status(*column) for column in columns], "see the notes" if result.notes() else "")
        for result in results
    ]
    _print_counts("student", rows)
    failures = Counter(
        task for result in results for exercise, task in columns if result.status(exercise, task) == FAILED
    )
    if failures:
        print("\nFailed most often: " + ", ".join(f"{task} ({count})" for task, count in failures.most_common(3)))


def print_csv(results: list[Result]) -> None:
    def text(cell: str) -> str:  # a spreadsheet would run a cell that starts like a formula
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1].isspace() else cell

    columns = _columns(results)
    uses = Counter(task for _, task in columns)
    headings = [task if uses[task] == 1 else f"{task} in {exercise.name}" for exercise, task in columns]
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["student", *STATUSES, *map(text, headings), "notes"])
    for result in results:
        statuses = [result.status(*column) for column in columns]
        notes = printable(" ".join(result.notes()))
        writer.writerow([text(result.student.name), *_counts(statuses), *statuses, text(notes)])


def print_json(results: list[Result]) -> None:
    rows = [
        {
            "notebook": result.student.work[exercise].file.shown.as_posix(),
            "task": task,
            "status": status,
            "student": result.student.name,
            "problem": "; ".join(marks.problems) or None,
        }
        for result in results
        for exercise, marks in result.marks.items()
        for task, status in marks.statuses.items()
    ]
    print(json.dumps(rows, indent=1))
