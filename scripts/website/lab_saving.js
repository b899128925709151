// How the site saves notebooks. The build puts SAVED, from toolcourse.widgets.saved, before this.
const lastStored = new WeakMap(); // for each open notebook, its work as this tab last read or saved it
const beingSaved = new WeakSet();
const SAVE_EVERY = 1500; // milliseconds

// Two saves that overlapped would each take the other for another tab's.
let queue = Promise.resolve();
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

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

function tell(app, message) {
  return app.commands.execute("apputils:notify", { message, type: "warning", options: { autoClose: false } });
}

const read = (app, path) => app.serviceManager.contents.get(path, { content: true }).catch(() => null);
const openNotebooks = (app) => [...app.shell.widgets("main")].map((tab) => tab.context).filter((one) => one?.model.cells);

function workShownIn(notebook) {
  const content = notebook.model.toJSON();
  keepPlainCopies(content);
  return workIn(content);
}

const hasUnsavedWork = (notebook) => lastStored.get(notebook) && lastStored.get(notebook) !== workShownIn(notebook);

async function noteStored(app, notebook) {
  const stored = await read(app, notebook.path);
  const isWhatItRead = stored?.content?.cells && stored.last_modified === notebook.contentsModel.last_modified;
  lastStored.set(notebook, isWhatItRead ? workIn(stored.content) : workShownIn(notebook));
}

function watchNewNotebooks(app) {
  for (const notebook of openNotebooks(app).filter((one) => one.isReady && !lastStored.has(one))) {
    lastStored.set(notebook, null);
    inTurn(() => noteStored(app, notebook));
    const [save, revert] = [notebook.save.bind(notebook), notebook.revert.bind(notebook)];
    notebook.save = () =>
      inTurn(() => {
        if (notebook.isDisposed) return; // it was closed while this save waited
        beingSaved.add(notebook);
        return save().finally(() => beingSaved.delete(notebook));
      });
    notebook.revert = () => inTurn(() => revert().then(() => noteStored(app, notebook)));
    // We keep both versions. JupyterLite would ask instead, and its question swallows what is being typed.
    notebook.lastModifiedCheckMargin = Infinity;
    claim(notebook.path, "opened it, with all your work");
    takeBackNotice(app, notebook.path);
  }
}

// JupyterLite's own autosave waits longer after each slow save.
function saveWork(app) {
  if (document.querySelector(".jp-Dialog")) return;
  for (const notebook of openNotebooks(app).filter(hasUnsavedWork)) {
    notebook.save().catch(() => {}); // it shows its own errors
  }
}

// For when another tab could not hand a notebook over.
async function keepAside(app, path) {
  const copy = await app.serviceManager.contents.copy(path, path.replace(/\/?[^/]*$/, ""));
  tell(app, `Another tab changed this notebook. Its version is kept as ${copy.name}.`);
  claim(path, `saved its own version. This one is kept as ${copy.name}`); // or each save would make another copy
}

function guardSaving(app) {
  const { contents } = app.serviceManager;
  const [save, rename] = [contents.save.bind(contents), contents.rename.bind(contents)];

  contents.save = async (path, file) => {
    if (file?.content?.cells) keepPlainCopies(file.content);
    const notebook = openNotebooks(app).find((one) => one.path === path);
    const isItsOwn =
      notebook && file?.content?.cells && (beingSaved.has(notebook) || workIn(file.content) === workShownIn(notebook));
    if (!isItsOwn) {
      const written = await save(path, file); // an upload, say, which may come in parts
      if (!(file?.chunk > 0)) {
        claim(path, "replaced it");
        notebook?.revert();
      }
      return written;
    }

    const stored = await read(app, path);
    const [before, now] = [stored?.content?.cells && workIn(stored.content), workIn(file.content)];
    const expected = lastStored.get(notebook);
    if (before === now) lastStored.set(notebook, now);
    // Opening a notebook changes its metadata. Saving just that would hide another tab's work, or a later release.
    if (before && (now === before || now === expected)) return { ...stored, content: null, format: null };

    if (before && expected && before !== expected) await keepAside(app, path);
    const saved = await save(path, file);
    lastStored.set(notebook, now);
    return saved;
  };
  setInterval(() => saveWork(app), SAVE_EVERY);
  // A right click may lead to Download or Duplicate, which read the saved file.
  addEventListener("contextmenu", () => saveWork(app), true);
  addEventListener("blur", () => saveWork(app));

  // JupyterLite would replace the other file without asking.
  contents.rename = async (path, newPath) => {
    if (!(await read(app, newPath))) return rename(path, newPath);
    const message = `${newPath} exists already. Choose another name.`;
    tell(app, message); // the File menu's Rename shows no error
    throw Object.assign(new Error(message), { response: { status: 400 } });
  };
}
