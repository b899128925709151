"""Score the chosen provider on a question file whose rows bring their own tools, with lesson 11's scorer."""

import sys

import pandas as pd
from tqdm import tqdm

from toolcourse import connect
from toolcourse.checks.scoring import first_reply, load_questions, score

course, rows = connect(), []
for one in tqdm(load_questions(sys.argv[1]), leave=False):
    reply = first_reply(course.client, course.model, one["question"], one["tools"], temperature=0, max_tokens=400)
    rows.append({"category": one["category"], "outcome": score(reply, one["expected"])})
results = pd.DataFrame(rows)
print(pd.crosstab(results["category"], results["outcome"], margins=True).to_string())
