// Compile the folders `library` and `packages` with the browser's own Python, since bytecode differs by version.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const scratch = process.argv[2];
const { loadPyodide } = await import(pathToFileURL(join(scratch, "package", "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/scratch", scratch);
pyodide.runPython(`
import py_compile
from pathlib import Path

UNCHECKED = py_compile.PycInvalidationMode.UNCHECKED_HASH
for folder, home in (("library", "/lib/python314.zip"), ("packages", "/lib/python3.14/site-packages")):
    root = Path("/scratch", folder)
    for source in sorted(root.rglob("*.py")):
        name = source.relative_to(root)
        keeps_source = name.parts[0] in ("toolcourse", "anyio")  # for the learner to read; anyio reads its own
        target = None if keeps_source else source.with_suffix(".pyc")
        py_compile.compile(source, target, f"{home}/{name}", doraise=True, invalidation_mode=UNCHECKED)
        if not keeps_source:
            source.unlink()
`);
