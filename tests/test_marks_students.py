"""Whose each handed-in file is. No kernel is started."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from toolcourse.commands.marking import files
from toolcourse.commands.marking.exercises import known_exercises
from toolcourse.commands.marking.students import find_students
from toolcourse.errors import SetupError

KNOWN = known_exercises(ROOT)
THREE, FOUR = "03_httpxx", "04_github_stars"


def blank(exercise=THREE, folder="exercises"):
    return (ROOT / folder / f"{exercise}.ipynb").read_bytes()


def work(author, exercise=THREE, metadata=True):
    """An exercise with one more cell, which says who wrote it."""
    notebook = json.loads(blank(exercise))
    notebook["cells"].append({"cell_type": "code", "source": f"# {author}", "metadata": {}, "outputs": []})
    if not metadata:
        notebook["metadata"] = {}
    return json.dumps(notebook).encode()


def zipped(contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()


def under(folder, contents):
    return {f"{folder}/{name}": content for name, content in contents.items()}


def roll_of(contents, *paths):
    with tempfile.TemporaryDirectory() as temporary:
        folder, scratch = Path(temporary).resolve() / "handins", Path(temporary).resolve() / "scratch"
        scratch.mkdir()
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        roll = find_students([folder / path for path in paths or [""]], KNOWN, scratch)
        assert sorted(path.name for path in Path(temporary).iterdir()) == ["handins", "scratch"]
        return roll


def author_of(handin):
    return "unreadable" if handin.problem else "blank" if handin.untouched else handin.code[-1].removeprefix("# ")


def rows(roll):
    return {student.name: [author_of(handin) for handin in student.work.values()] for student in roll.students}


def left_out(roll):
    everyones = [roll.left_out, *(student.left_out for student in roll.students)]
    return {handin.file.shown.name: reason for found in everyones for handin, reason in found.items()}


COPY = {
    f"exercises/{THREE}.ipynb": blank(),
    f"exercises/{FOUR}.ipynb": blank(FOUR),
    f"solutions/{THREE}.ipynb": blank(folder="solutions"),
    "notebooks/03_the_loop.ipynb": blank("03_the_loop", "notebooks"),
}
CLONE = COPY | {"docs/a.md": b"", "src/toolcourse/a.py": b"", "tests/released/old.ipynb": work("us"), ".git/HEAD": b""}
ANA, BEN = {f"{THREE}.ipynb": work("ana")}, {f"{FOUR}.ipynb": work("ben", FOUR)}
TWO = under("ana", ANA) | under("ben", BEN)
BOTH = {"ana": ["ana"], "ben": ["ben"]}
TRIED_IN_A_LESSON = json.dumps(
    {"cells": [{"cell_type": "code", "source": 'check("03.lookalike", f)'}], "metadata": {}}
).encode()
LAYOUTS = {
    "folders": (TWO, BOTH),
    "one more folder": (under("download/week 1", TWO) | {"index.html": b""}, BOTH),
    "a zip of the class, and unpacked too": ({"all.zip": zipped(under("all", TWO))} | under("all", TWO), BOTH),
    "blank exercises beside the students": (TWO | {f"exercises/{THREE}.ipynb": blank()}, BOTH),
    "the teacher's whole course": (CLONE | under("handins", TWO), BOTH),
    "flat": (
        {
            f"ana_123_{THREE}.ipynb": work("ana"),
            f"ana_123_{FOUR}.ipynb": work("ana", FOUR),
            f"{FOUR} ben.ipynb": work("ben", FOUR),
        },
        {"ana_123": ["ana", "ana"], "ben": ["ben"]},
    ),
    "flat and renamed": ({"ana.IPYNB": work("ana"), "ben.ipynb.json": work("ben", metadata=False)}, BOTH),
    "canvas": (
        {
            f"ana_12_901_{THREE}.ipynb": work("first try"),
            f"ana_LATE_12_950_{THREE}-1.ipynb": work("ana"),
            "ana_12_902_more.zip": zipped({"stars.ipynb": work("ana", FOUR)}),
            "ben_34_903_homework.ipynb": work("ben"),
            f"cy_56_904_{THREE}.pdf": b"",
        },
        {"ana_12": ["ana", "ana"], "ben_34": ["ben"], "cy_56": []},
    ),
    "moodle": (
        {
            "Ana Ñ_12_assignsubmission_file/a.zip": zipped(ANA),
            "Ana Ñ_12_assignsubmission_file/b.zip": zipped({"b.ipynb": work("ana", FOUR)}),
            "Ana Ñ_12_assignsubmission_onlinetext/onlinetext.html": b"",
            f"Ben_34_assignsubmission_file_{FOUR}.ipynb": work("ben", FOUR),
        },
        {"Ana Ñ_12": ["ana", "ana"], "Ben_34": ["ben"]},
    ),
    "blackboard": (
        {
            f"HW_ana_attempt_2026-01-02-10-00-00_{THREE}.ipynb": work("first try"),
            f"HW_ana_attempt_2026-01-03-09-00-00_{THREE}.ipynb": work("ana"),
            "HW_ben_attempt_2026-01-02-11-00-00.txt": b"No files",
        },
        {"HW_ana": ["ana"], "HW_ben": []},
    ),
    "clones": (
        under("ana", CLONE | under("my-course", COPY | under("exercises", ANA)))
        | under("ben", CLONE | under("exercises", BEN))
        | under("cy", CLONE | under("mine", COPY | {f"exercises/{THREE}.ipynb": work("cy")})),
        {"ana": ["ana", "blank"], "ben": ["blank", "ben"], "cy": ["cy", "blank"]},
    ),
    "mail": (
        {
            "ana.ZIP": zipped(
                {
                    "hw\\final.ipynb": work("ana"),
                    "__MACOSX/hw/._final.ipynb": b"\0",
                    "hw/.ipynb_checkpoints/final-checkpoint.ipynb": work("old"),
                    "hw/env/pyvenv.cfg": b"",
                    "hw/env/share/example.ipynb": work("library"),
                }
            ),
            "ben/solutions/stars.txt": work("ben", FOUR),
            "cy.zip": b"PK, cut short",
            f"di/{THREE}.ipynb": b"{",
            f"ed/{THREE}.py": b"",
        },
        BOTH | {"cy": [], "di": ["unreadable"], "ed": []},
    ),
    "a learner's clone": (CLONE | under("my-course", COPY | under("exercises", ANA)), {"handins": ["ana", "blank"]}),
    "a learner's folder": (ANA | {"data/a.csv": b"", "Untitled.ipynb": b"", "helper.py": b""}, {"handins": ["ana"]}),
    "one renamed notebook": (under("ana", {"homework.ipynb": work("ana")}), {"ana": ["ana"]}),
    "a copy beside the original": (ANA | {f"{THREE}-Copy1.ipynb": work("a try")}, {"handins": ["ana"]}),
    "work in the copy": ({f"{THREE}.ipynb": blank(), f"{THREE}-Copy1.ipynb": work("ana")}, {"handins": ["ana"]}),
    "a task tried in a lesson": (
        under("exercises", ANA) | {"notebooks/03_the_loop.ipynb": TRIED_IN_A_LESSON},
        {"handins": ["ana"]},
    ),
    "work zipped beside itself": (TWO | {"ana/all.zip": zipped(ANA)}, BOTH),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_student_gets_their_own_row(layout):
    contents, expected = LAYOUTS[layout]
    assert rows(roll_of(contents)) == expected


def test_a_shell_pattern_gives_the_same_rows_as_its_folder():
    for layout in ("folders", "flat", "canvas", "blackboard"):
        contents, expected = LAYOUTS[layout]
        assert rows(roll_of(contents, *{name.split("/")[0] for name in contents})) == expected


def test_two_classes_with_one_name_in_both_stay_apart():
    found = rows(roll_of(under("a", TWO) | under("b", TWO), "a", "b"))
    assert list(found) == ["a/ana", "a/ben", "b/ana", "b/ben"]
    assert len(rows(roll_of(under("a/ana", ANA) | under("b/ana", BEN), "a/ana", "b/ana"))) == 2


def test_a_section_that_is_added_as_a_path_is_a_class():
    contents = under("monday", TWO) | {f"cy/{THREE}.ipynb": work("cy")} | {"di/a.pdf": b""}
    assert list(rows(roll_of(contents, "", "monday"))) == ["handins/cy", "handins/di", "monday/ana", "monday/ben"]


def test_what_is_not_marked_is_named():
    assert left_out(roll_of(LAYOUTS["canvas"][0] | {"list.csv": b""})) == {
        f"ana_12_901_{THREE}.ipynb": f"ana_LATE_12_950_{THREE}-1.ipynb counts in its place",
        f"cy_56_904_{THREE}.pdf": "not a notebook",
        "list.csv": "no student's exercise",
    }


UNCLEAR = {
    "sections": (under("monday", TWO) | under("friday/cy", ANA), "monday has exercises in several folders"),
    "flat sections": (
        {f"a/ana_{THREE}.ipynb": work("ana"), f"a/ben_{FOUR}.ipynb": work("ben", FOUR)} | under("b", ANA),
        "different names on them",
    ),
    "saved from mail": (ANA | {f"{THREE} (1).ipynb": work("ben")}, "different answers"),
    "no name": (under("ben", BEN) | ANA, "Nothing says whose"),
    "renamed": ({"one.ipynb": work("ana"), "two.ipynb": work("ben", FOUR)}, "from one student or from several"),
    "in place and in the copy": (
        under("exercises", ANA) | {f"my-course/exercises/{THREE}.ipynb": work("again")},
        "different answers",
    ),
}


@pytest.mark.parametrize("layout", UNCLEAR)
def test_an_unclear_layout_stops_and_names_its_files(layout):
    contents, cause = UNCLEAR[layout]
    with pytest.raises(SetupError, match=cause) as stop:
        roll_of(contents)
    assert next(iter(contents)) in str(stop.value)


def test_zips_have_limits_and_stay_in_the_scratch_folder(monkeypatch):
    monkeypatch.setattr(files, "MAX_ZIP_BYTES", 100_000)
    deep = zipped(ANA)
    for name in ("d.zip", "c.zip", "b.zip"):
        deep = zipped({name: deep})
    bad = {
        "deep.zip": deep,
        "big.zip": zipped({"a": bytes(100_001)}),
        "out.zip": zipped({"../../../a.ipynb": work("a")}),
    }
    roll = roll_of(TWO | bad)
    assert rows(roll) == BOTH | {"deep": [], "big": [], "out": []}
    reasons = left_out(roll)
    assert "3 deep" in reasons["d.zip"] and "over" in reasons["big.zip"] and "outside" in reasons["out.zip"]


def test_an_exercise_is_known_by_its_content():
    mistyped = work("ana", FOUR).replace(b'check(\\"04.stars', b'check(\\"03.lookalike')
    no_checks = work("ben", metadata=False).replace(b'check(\\"03.', b'print(\\"')
    pasted = json.loads(work("cy"))
    pasted["cells"] += json.loads(work("cy", FOUR))["cells"]
    contents = {f"ana/{THREE}.ipynb": mistyped, "ben/a.ipynb": no_checks, "cy/all.ipynb": json.dumps(pasted).encode()}
    found = {student.name: [exercise.name for exercise in student.work] for student in roll_of(contents).students}
    assert found == {"ana": [FOUR], "ben": [THREE], "cy": [THREE, FOUR]}


def flat(pattern):
    return lambda who, own: {pattern.format(who=who, n=n, file=name): own[name] for n, name in enumerate(own)}


# Each takes a student's name and their files, and gives what the teacher ends up with.
WAYS_TO_HAND_IN = [
    under,
    lambda who, own: under(f"{who}/homework", own),
    lambda who, own: under(who, CLONE | under("my-course/exercises", own)),
    lambda who, own: {f"{who}.zip": zipped(own)},
    lambda who, own: {f"{who}/sent.zip": zipped(under("sent", own))},
    lambda who, own: under(f"{who}_7_assignsubmission_file", own),
    flat("{who}_{file}"),
    flat("{who}_LATE_17_90{n}_{file}"),
    flat("HW_{who}_attempt_2026-01-02-10-00-00_{file}"),
]
FILE_NAMES = ["{}.ipynb", "{}.IPYNB", "{}.ipynb.json", "{}-Copy1.ipynb", "{} (1).ipynb", "{}_final.ipynb"]
students = st.fixed_dictionaries(
    {
        "way": st.sampled_from(WAYS_TO_HAND_IN),
        "section": st.sampled_from(["", "", "", "monday/", "friday/"]),
        "files": st.lists(
            st.tuples(st.sampled_from([THREE, FOUR]), st.sampled_from(FILE_NAMES)),
            min_size=1,
            max_size=2,
            unique_by=lambda file: file[1].format(file[0]).lower(),
        ),
    }
)


@settings(max_examples=120)
@given(st.lists(students, min_size=1, max_size=4), st.sampled_from(["as it is", "folder", "zip"]), st.booleans())
def test_no_layout_merges_two_students_or_loses_a_notebook(class_, wrapping, blanks_beside):
    contents, written = {f"exercises/{THREE}.ipynb": blank()} if blanks_beside else {}, []
    for who, student in zip(["ana", "ben", "cy", "di"], class_, strict=False):
        own = {}
        for exercise, pattern in student["files"]:
            written.append(f"{who} {len(written)}")
            own[pattern.format(exercise)] = work(written[-1], exercise)
        contents |= {student["section"] + name: content for name, content in student["way"](who, own).items()}
    contents = {"as it is": contents, "folder": under("all", contents), "zip": {"all.zip": zipped(contents)}}[wrapping]
    try:
        roll = roll_of(contents)
    except SetupError as stop:
        assert "Nothing was run" in str(stop) and "handins/" in str(stop)
        assert any(student["section"] or len(student["files"]) > 1 for student in class_)  # a plain class never stops
        return

    def worked_in(handins):
        return [author_of(handin) for handin in handins if handin.is_worked_in]

    by_row = [worked_in([*student.work.values(), *student.left_out]) for student in roll.students]
    assert sorted([*worked_in(roll.left_out), *(mark for row in by_row for mark in row)]) == sorted(written)
    assert all(len({mark.split()[0] for mark in row}) == 1 for row in by_row)
    assert len(by_row) == len(class_)
