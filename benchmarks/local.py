"""Time the provider `local`: the first cell, and whole questions. It stops the model process first."""

import os
import statistics
import subprocess
import sys
import time

import psutil

from toolcourse import connect
from toolcourse.connection.local.launcher import running, state_folder
from toolcourse.connection.settings import load_settings
from toolcourse.examples import PYPI_TOOL, pypi_lookup, run_loop

FIRST_CELL = "from toolcourse import connect, self_test, step_through; connect()"
QUESTIONS = [
    "What is the latest version of httpx?",
    "Which Python does flask need?",
    "Is there a newer pandas than 2.0?",
    "What is the package rich for?",
    "Can I install numpy on Python 3.9?",
    "Tell me the current release of requests.",
    "Quelle est la dernière version de pydantic ?",
    "What does pillow do, and how new is it?",
    "I use tqdm 4.50. Am I behind?",
]


def first_cell():
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_CELL], check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    os.environ |= {"TOOLCOURSE_PROVIDER": "local", "TOOLCOURSE_DATA": "sample"}
    folder = state_folder(load_settings().model_file.cache)
    starts = []
    for _ in range(3):
        if server := running(folder):
            process = psutil.Process(server.pid)
            process.kill()
            process.wait()
        starts.append(f"{first_cell():.1f}")
    print(f"First cell: {', '.join(starts)} s. In a second kernel: {first_cell():.1f} s.")

    course = connect()
    functions, times = {"get_pypi_info": pypi_lookup(course.pypi)}, []
    for question in QUESTIONS:
        messages, started = [{"role": "user", "content": question}], time.perf_counter()
        run_loop(course.client, course.model, messages, [PYPI_TOOL], functions, **course.thinking(False))
        times.append(time.perf_counter() - started)
        print(f"{times[-1]:5.1f} s, {len(messages)} messages: {question}")
    memory = psutil.Process(running(folder).pid).memory_info().rss / 1e9
    print(f"From question to answer: a median of {statistics.median(times):.1f} s. Memory: {memory:.1f} GB.")


if __name__ == "__main__":
    main()
