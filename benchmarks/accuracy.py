"""Score the chosen provider's first reply to each question in a file, with lesson 11's scorer.

Each line is a JSON object with `question`, `tools`, `expected` and, if you like, `category`.
"""

import argparse
import json
import sys

import pandas as pd
from tqdm import tqdm

from toolcourse import connect
from toolcourse.checks.scoring import first_reply, load_questions, score

OUTCOMES = ["right", "no call", "wrong call"]


def judged(course, one):
    options = {"temperature": 0, "max_tokens": 400, **course.thinking(False)}
    reply = first_reply(course.client, course.model, one["question"], one["tools"], **options)
    detail = score(reply, one["expected"])
    calls = [f"{call['function']['name']} {call['function']['arguments']}" for call in reply.get("tool_calls") or []]
    return one | {
        "category": one.get("category", "no category"),
        "outcome": detail if detail in OUTCOMES else "wrong call",
        "detail": detail,
        "reply": "; ".join(calls) or reply.get("content"),
    }


def table(rows):
    results = pd.DataFrame(rows)
    counts = pd.crosstab(results["category"], results["outcome"]).reindex(columns=OUTCOMES, fill_value=0)
    counts.loc["all"] = counts.sum()
    totals = counts.sum(axis="columns")
    shown = pd.DataFrame({"questions": totals})
    for outcome in OUTCOMES:
        shown[outcome] = [
            f"{count} ({count / total:.1%})" for count, total in zip(counts[outcome], totals, strict=True)
        ]
    return shown.rename_axis(None).to_string()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--wrong", action="store_true", help="list the wrong calls")
    parser.add_argument("--no-call", action="store_true", help="list the questions that needed a call and got none")
    args = parser.parse_args()
    try:
        questions = load_questions(args.file)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    for one in questions:
        if not isinstance(one.get("tools"), list):
            sys.exit(f"The question {one['question']!r} has no `tools`. Give each line its list of tool definitions.")

    course = connect()
    rows = [judged(course, one) for one in tqdm(questions, leave=False, disable=None)]
    print(table(rows))
    for row in rows:
        if (args.wrong and row["outcome"] == "wrong call") or (args.no_call and row["outcome"] == "no call"):
            print(f"\n{row['detail']} ({row['category']}): {row['question']}")
            print(f"  expected: {json.dumps(row['expected'], ensure_ascii=False)}\n  got:      {row['reply']}")


if __name__ == "__main__":
    main()
