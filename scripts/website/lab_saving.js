// How the site saves notebooks. The build puts SAVED, from toolcourse.widgets.saved, before this.
const lastStored = new WeakMap(); // for each open notebook, its work as this tab last read or saved it
const unsavedSince = new WeakMap();
const OVERDUE = 6000; // milliseconds, well past the autosave

// A widget lives in its kernel, so a saved notebook keeps only its plain HTML. On a computer, the server does this.
function keepPlainCopies(notebook) {
  const shown = notebook.cells.flatMap((cell) => cell.outputs ?? []).map((output) => output.data ?? {});
  for (const data of shown) {
    const panel = [data["text/html"]].flat().join("").match(new RegExp(SAVED.panel, "s"))?.groups;
    if (panel && SAVED.view in data) {
      data["text/html"] = `<p><b>${panel.name}:</b> <i>${SAVED.runAgain}</i></p>${panel.static}`;
      delete data[SAVED.view];
    }
  }
  if (!shown.some((data) => SAVED.view in data)) delete notebook.metadata.widgets;
}

function workIn(notebook) {
  const settings = ({ trusted, ...others }) => Object.entries(others).sort();
  const work = (cell) => [cell.cell_type, [cell.source].flat().join(""), settings(cell.metadata), cell.outputs ?? []];
  return JSON.stringify(notebook.cells.map(work));
}

const read = (app, path) => app.serviceManager.contents.get(path, { content: true }).catch(() => null);
const openNotebooks = (app) => [...app.shell.widgets("main")].map((tab) => tab.context).filter((one) => one?.model.cells);

async function noteOpenNotebooks(app) {
  for (const notebook of openNotebooks(app).filter((one) => !lastStored.has(one))) {
    lastStored.set(notebook, null);
    const stored = await read(app, notebook.path);
    if (stored?.content?.cells) lastStored.set(notebook, workIn(stored.content));
  }
}

// JupyterLite's own autosave stops for good once a save has ended in "Reload from Disk".
function saveOverdueNotebooks(app) {
  for (const notebook of openNotebooks(app)) {
    const isWaiting = notebook.model.dirty && !document.querySelector(".jp-Dialog");
    if (!isWaiting || !unsavedSince.has(notebook)) unsavedSince.set(notebook, Date.now());
    if (Date.now() - unsavedSince.get(notebook) > OVERDUE) {
      unsavedSince.delete(notebook);
      notebook.save().catch(() => {}); // it shows its own errors
    }
  }
}

// JupyterLite asks before it overwrites another tab's work, but the next Shift+Enter answers yes.
async function keepAside(app, path) {
  const copy = await app.serviceManager.contents.copy(path, path.replace(/\/?[^/]*$/, ""));
  const message = `Another tab changed this notebook. Its version is kept as ${copy.name}.`;
  app.commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: false } });
}

function guardSaving(app) {
  const { contents } = app.serviceManager;
  const [save, rename] = [contents.save.bind(contents), contents.rename.bind(contents)];

  contents.save = async (path, file) => {
    if (file?.type !== "notebook" || !file.content?.cells) return save(path, file);
    keepPlainCopies(file.content);
    const stored = await read(app, path);
    const [before, now] = [stored?.content?.cells && workIn(stored.content), workIn(file.content)];
    const notebook = openNotebooks(app).find((one) => one.path === path);
    unsavedSince.delete(notebook);
    const expected = lastStored.get(notebook);
    if (before && expected && before !== expected && before !== now) await keepAside(app, path);
    // Opening a notebook changes its metadata. Saving just that would hide the site's later releases of it.
    const saved = before === now ? { ...stored, content: null, format: null } : await save(path, file);
    if (notebook) lastStored.set(notebook, now);
    return saved;
  };

  // JupyterLite would replace the other file without asking.
  contents.rename = async (path, newPath) => {
    if (!(await read(app, newPath))) return rename(path, newPath);
    throw Object.assign(new Error(`${newPath} exists already. Choose another name.`), { response: { status: 400 } });
  };
}
