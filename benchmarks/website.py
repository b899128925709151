"""Time the built website from a cold page: `python benchmarks/website.py DIR`."""

import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from visiting import visiting

LESSONS = ["00_start_here", "03_the_loop", "06_bad_parameters", "15_async_and_approval"]
TRIES = 3

with visiting(Path(sys.argv[1])) as visit:
    for lesson in LESSONS:
        reading, running = [], []
        for _ in range(TRIES):
            visitor = visit()
            start = time.perf_counter()
            visitor.read(f"notebooks/{lesson}.html").evaluate("new Promise(requestAnimationFrame)")
            reading.append(time.perf_counter() - start)
            start = time.perf_counter()
            visitor.open(f"notebooks/{lesson}.ipynb")
            visitor.run_all()
            running.append(time.perf_counter() - start)
            visitor.page.context.close()
        print(
            f"{lesson}: readable in {statistics.median(reading):.2f} s, run in {statistics.median(running):.1f} s "
            f"(slowest {max(running):.1f}), {sum(visitor.served) / 1e6:.1f} MB"
        )
