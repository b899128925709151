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
    {"cells": [{"cell_type": "code", "source": 'check("03.lookalike", f)', "metadata": {}}], "metadata": {}}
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
    "a lone name in a folder": (TWO | {f"late/cy_{THREE}.ipynb": work("cy")}, BOTH | {"late/cy": ["cy"]}),
    "a rubric beside the class": (
        {"submissions/ana.ipynb": work("ana"), "submissions/ben.ipynb": work("ben"), "rubric/rubric.pdf": b""},
        BOTH,
    ),
    "words for the work are no names": (
        {
            f"ana/{THREE}_final.ipynb": work("ana"),
            "ana/week 4/stars done.ipynb": work("ana", FOUR),
            "Ben_ex3.ipynb": work("ben"),
            "ben_04.ipynb": work("ben", FOUR),
            f"{THREE} (1) - Cy Wu.ipynb": work("cy"),
            "group-3.ipynb": work("3"),
            "group-4.ipynb": work("4", FOUR),
        },
        {"ana": ["ana", "ana"], "Ben": ["ben", "ben"], "Cy Wu": ["cy"], "group-3": ["3"], "group-4": ["4"]},
    ),
    "a later upload under a new name": (
        {
            f"HW_ana_attempt_2026-01-02-10-00-00_{THREE}.ipynb": work("first try"),
            "HW_ana_attempt_2026-01-03-09-00-00_again.ipynb": work("ana"),
            "ben_34_903_hw.ipynb": work("first try"),
            "ben_34_1003_hw again.ipynb": work("ben"),
            "cy_56_link.html": b"",
            f"1-2 - Di - Jan 2, 2026 1005 AM - {THREE}.ipynb": work("first try"),
            "1-2 - Di - Jan 2, 2026 115 PM/again.ipynb": work("di"),
        },
        {"HW_ana": ["ana"], "ben_34": ["ben"], "cy_56": [], "1-2 - Di": ["di"]},
    ),
    "files that the class shares": (
        {"ana.ipynb": work("ana\nimport tools"), "ben.ipynb": work("ben"), "tools.py": b"", "ben_more.py": b""}
        | {"marks.csv": b"", "data/books.json": b"", ".env": b""},
        {"ana": ["ana\nimport tools"], "ben": ["ben"]},
    ),
    "the teacher's @": (
        {"@ana/one.ipynb": work("ana"), "@ana/two.ipynb": work("ana", FOUR), "@ana b.zip": zipped(BEN)},
        {"ana": ["ana", "ana"], "ana b": ["ben"]},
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


def test_a_folder_that_only_holds_the_added_paths_is_no_student():
    contents = under("2026/mon", TWO) | under("tue", TWO) | {"index.html": b""}
    assert list(rows(roll_of(contents, "", "2026/mon", "tue"))) == ["mon/ana", "mon/ben", "tue/ana", "tue/ben"]


def test_what_is_not_marked_is_named():
    roll = roll_of(LAYOUTS["canvas"][0] | {"list.csv": b"", "di/.git/HEAD": b""})
    assert [folder.name for folder in roll.passed_over[".git"]] == ["di"]
    reasons = left_out(roll)
    replaced = reasons.pop(f"ana_12_901_{THREE}.ipynb")
    assert replaced.endswith(f"handins/ana_LATE_12_950_{THREE}-1.ipynb counts in its place")
    assert reasons == {
        f"cy_56_904_{THREE}.pdf": "not a notebook",
        "list.csv": "no student's exercise",
    }


UNCLEAR = {
    "sections": (under("monday", TWO) | under("friday/cy", ANA), "monday may hold several students"),
    "flat sections": (
        {f"a/ana_{THREE}.ipynb": work("ana"), f"a/ben_{FOUR}.ipynb": work("ben", FOUR)} | under("b", ANA),
        "a may hold several students",
    ),
    "saved from mail": (ANA | {f"{THREE} (1).ipynb": work("ben")}, "different answers"),
    "no name": (under("ben", BEN) | ANA, "Nothing says whose"),
    "a notebook and a document": ({"late/cy.ipynb": work("cy"), "late/di.pdf": b""} | TWO, "late may hold several"),
    "downloaded twice": ({"ana.zip": zipped(ANA), "ana (1).zip": zipped(BEN)}, "one student's, or two"),
    "a longer name": ({"ana_redo.ipynb": work("ana")} | TWO, "one student's, or two"),
    "typed like canvas": ({"cs_1_101_hw.ipynb": work("a"), "cs_1_102_final.ipynb": work("b")}, "or a group's"),
    "sections typed like canvas": (
        {"mon_1_101_ana.ipynb": work("ana"), "mon_1_102_ben.ipynb": work("ben"), "tue_2_103_cy.ipynb": work("cy")},
        "or a group's",
    ),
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
    no_checks = work("ben").replace(b'check(\\"03.', b'print(\\"')
    pasted = json.loads(work("cy"))
    pasted["cells"] += json.loads(work("cy", FOUR))["cells"]
    contents = {f"ana/{THREE}.ipynb": mistyped, "ben/hw.ipynb": no_checks, "cy/all.ipynb": json.dumps(pasted).encode()}
    found = {student.name: [exercise.name for exercise in student.work] for student in roll_of(contents).students}
    assert found == {"ana": [FOUR], "ben": [THREE], "cy": [THREE, FOUR]}


def flat(pattern):
    return lambda who, own: {pattern.format(who=who, n=n, file=name): own[name] for n, name in enumerate(own)}


def short(pattern):
    """Named by the student, with the exercise's number at most."""
    return lambda who, own: {pattern.format(who=who, number=int(name[:2])): own[name] for name in own}


# Each takes a student's name and their files, and gives what the teacher ends up with.
WAYS_TO_HAND_IN = [
    under,
    lambda who, own: under(f"{who}/homework", own),
    lambda who, own: under(who, CLONE | under("my-course/exercises", own)),
    lambda who, own: {f"{who}.zip": zipped(own)},
    lambda who, own: {f"{who}/sent.zip": zipped(under("sent", own))},
    lambda who, own: under(f"{who}_7_assignsubmission_file", own),
    lambda who, own: {f"{spelling}_{name}": own[name] for spelling, name in zip([who, who.title()], own, strict=False)},
    flat("{who}_{file}"),
    flat("HW_{who}_attempt_2026-01-02-1{n}-00-00_{file}"),
    flat("17-5 - {who} - Jan 2, 2026 90{n} AM - {file}"),
    short("{who}_0{number}.ipynb"),
    short("{who}-ex{number}.ipynb"),
]
WAYS_THAT_MAY_STOP = [
    flat("{who}_LATE_17_90{n}_{file}"),
    lambda who, own: {
        f"{who}{again}.zip": zipped({name: own[name]}) for again, name in zip(["", " (1)"], own, strict=False)
    },
]
FILE_NAMES = ["{}.ipynb", "{}.IPYNB", "{}.ipynb.json", "{}-Copy1.ipynb", "{} (1).ipynb", "{}_final.ipynb"]
NOT_NOTEBOOKS = ["{}.pdf", "{}.py", "{}.7z", "{}.tar.gz", "{}_105_link.html", "{}/report.docx"]
PEOPLE = ["ana", "ben", "cyd", "dee"]
students = st.fixed_dictionaries(
    {
        "way": st.sampled_from([*WAYS_TO_HAND_IN, *WAYS_THAT_MAY_STOP]),
        "section": st.sampled_from(["", "", "monday/", "late/"]),
        "answers": st.sampled_from(["their own", "the same as others", "none"]),
        "files": st.dictionaries(st.sampled_from([THREE, FOUR]), st.sampled_from(FILE_NAMES), min_size=1),
    }
)


def people_in(text):
    return {who for who in [*PEOPLE, "eve"] if who in text.lower()}


@settings(max_examples=300)
@given(
    class_=st.lists(students, min_size=1, max_size=4),
    not_a_notebook=st.sampled_from([None, *NOT_NOTEBOOKS]),
    beside=st.sampled_from([{}, {f"exercises/{THREE}.ipynb": blank()}, {"rubric/rubric.pdf": b""}]),
    wrapping=st.sampled_from(["as it is", "folder", "zip"]),
)
@pytest.mark.slow
def test_every_layout_gives_each_student_one_row_in_their_name_or_stops(class_, not_a_notebook, beside, wrapping):
    contents, expected = dict(beside), {}
    for who, student in zip(PEOPLE, class_, strict=False):
        own = {}
        for exercise, pattern in student["files"].items():
            answers = {"their own": work(who, exercise), "the same as others": work("right", exercise)}
            own[pattern.format(exercise)] = answers.get(student["answers"], blank(exercise))
        contents |= {student["section"] + name: content for name, content in student["way"](who, own).items()}
        expected[who] = set(student["files"])
    if not_a_notebook:
        contents[not_a_notebook.format("eve")], expected["eve"] = b"", set()
    contents = {"as it is": contents, "folder": under("all", contents), "zip": {"all.zip": zipped(contents)}}[wrapping]
    try:
        roll = roll_of(contents)
    except SetupError as stop:
        assert "Nothing was run" in str(stop) and "handins/" in str(stop)
        assert any(student["section"] or student["way"] in WAYS_THAT_MAY_STOP for student in class_)
        return

    assert sorted(sorted(people_in(student.name)) for student in roll.students) == [[who] for who in expected]
    for student in roll.students:
        [who] = people_in(student.name)
        assert people_in(" ".join("/".join(handin.file.parts) for handin in student.files)) == {who}
        assert {exercise.name for exercise in student.work} >= expected[who]
    assert not any(handin.is_worked_in for handin in roll.left_out)


@pytest.mark.parametrize(("first", "second"), [("Tom New", "Tom Old"), ("My Tran", "Tran"), ("Jo", "Jo_Stars")])
def test_a_name_that_is_also_a_word_for_work_joins_nobody(first, second):
    with pytest.raises(SetupError, match="two students'"):
        roll_of({f"{first}_03.ipynb": work("one"), f"{second}_04.ipynb": work("another", FOUR)})


def test_a_file_that_a_comment_mentions_is_still_its_students():
    roll = roll_of({"ana_03.ipynb": work("see ben.pdf, and 'jordan.pdf'"), "ben.pdf": b"", "dan.pdf": b""})
    assert list(rows(roll)) == ["ana", "ben", "dan"]


def test_of_the_copies_that_renew_leaves_the_latest_counts():
    copies = {f"exercises/{THREE}-Copy{number}.ipynb": work(f"try {number}") for number in (1, 2, 10)}
    assert list(rows(roll_of(COPY | copies, "exercises")).values()) == [["try 10", "blank"]]
