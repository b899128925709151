"""Time what a learner waits for: lessons, the first cell, the stepper in a browser, and long histories."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import psutil
from jupyter_client.manager import KernelManager

from toolcourse import connect, diagnose
from toolcourse.checks.tasks.support.messages import asking, result, user
from toolcourse.commands import notebooks
from toolcourse.examples import PYPI_TOOL

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
HISTORY = """
from toolcourse import step_through
from toolcourse.checks.tasks.support.messages import asking, result, user
def history(size):
    return [user("?"), *[m for n in range(size // 2 - 1) for m in (asking(f"c{n}"), result(f"c{n}"))], user("!")]
"""
CLICK_TO_PAINT = """async panel => {
    const caption = () => panel.querySelector(".tc-caption").textContent, times = [];
    const press = label => [...panel.querySelectorAll("button")].find(b => b.textContent === label).click();
    for (const label of ["Last", ...Array(10).fill(["Back", "Next"]).flat()]) {
        const before = caption(), start = performance.now();
        press(label);
        while (caption() === before) await new Promise(requestAnimationFrame);
        await new Promise(setTimeout);
        times.push(performance.now() - start);
        await new Promise(done => setTimeout(done, 100));
    }
    return times;
}"""


@contextmanager
def kernel():
    """Yields a function that runs code and returns its seconds, and one that gives the kernel's megabytes."""
    manager = notebooks.kernel_manager(KernelManager)
    manager.start_kernel(cwd=str(ROOT / "notebooks"), env=notebooks.offline_environment(), stderr=subprocess.DEVNULL)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready()

    def seconds(source):
        start = time.perf_counter()
        assert client.execute_interactive(source, output_hook=lambda _: None)["content"]["status"] == "ok"
        return time.perf_counter() - start

    yield seconds, lambda: psutil.Process(manager.provisioner.pid).memory_info().rss / 1e6
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def lessons():
    def first_cell(source):
        with kernel() as (seconds, _):
            return seconds(source)

    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        sources = [cell.source for cell in notebooks.code_cells(notebooks.read(path))]
        # In turns, and the best of each, because a shared machine's speed drifts.
        pairs = [(first_cell(sources[0]), first_cell("import openai, httpx, ipywidgets")) for _ in range(9)]
        first, bare = map(min, zip(*pairs, strict=True))
        with kernel() as (seconds, megabytes):
            print(
                f"{path.stem:28} all {sum(map(seconds, sources)):.2f} s  first cell x{first / bare:.2f}  {megabytes():.0f} MB"
            )


def long_histories():
    client = connect("practice").client

    def ask(messages):
        client.post("/chat/completions", body={"messages": messages, "tools": [PYPI_TOOL]}, cast_to=object)

    for name, work in (("diagnose", diagnose), ("practice server", ask)):
        times = []
        for size in (2_000, 20_000):
            messages = [user("?"), *[m for n in range(size // 2) for m in (asking(f"c{n}"), result(f"c{n}"))]]
            runs = []
            for _ in range(15):
                start = time.perf_counter()
                work(messages)
                runs.append(time.perf_counter() - start)
            times.append(statistics.median(runs) * 1000)
        print(f"{name}: {times[0]:.1f} ms at 2,000 messages, {times[1]:.1f} ms at 20,000, x{times[1] / times[0]:.1f}")


def stepper():
    from lab import jupyter_lab

    big = 'step_through([user("?"), asking("a"), result("a") | {"content": "x" * 5_000_000}])'
    cases = {"10 messages": "step_through(history(10))", "2,000 messages": "step_through(history(2000))", "5 MB": big}
    with tempfile.TemporaryDirectory() as scratch, jupyter_lab(Path(scratch)) as lab:
        for name, source in cases.items():
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in (HISTORY, source)])
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            notebooks.write(notebook, lab.folder / "timing.ipynb")
            lab.open("timing.ipynb")
            lab.command("notebook:run-cell-and-select-next")
            start = time.perf_counter()
            lab.command("notebook:run-cell")
            lab.page.locator(".tc-caption").wait_for()
            opened = time.perf_counter() - start
            times = lab.widget("stepper").evaluate(CLICK_TO_PAINT)
            print(
                f"stepper, {name}: opens in {opened:.2f} s; click {statistics.median(times):.0f} ms, worst {max(times):.0f}"
            )


if __name__ == "__main__":
    for part in (lessons, long_histories, stepper):
        if len(sys.argv) == 1 or part.__name__ in sys.argv:
            part()
