// What the site changes in JupyterLite's page. The build puts SAVED, from toolcourse.widgets.saved, before this.
const NARROW = 700; // pixels
let hasActed = false;
for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (hasActed = true), true);

// JupyterLite takes the notebook's name out of the address, so a reload would come back to no notebook.
function keepInAddress(path) {
  const address = new URL(location.href);
  if (address.searchParams.get("path") === path) return;
  address.searchParams.set("path", path);
  history.replaceState(history.state, "", address);
}

// It also gives the keyboard to the file browser, which on a phone fills the screen.
function bringForward(shell) {
  if (innerWidth < NARROW && !shell.leftCollapsed) shell.collapseLeft();
  if (!shell.currentWidget.node.contains(document.activeElement)) shell.currentWidget.activate();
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

function adjust(app) {
  const { contents } = app.serviceManager;
  const save = contents.save.bind(contents);
  contents.save = async (path, file) => {
    if (file?.type !== "notebook" || !file.content?.cells) return save(path, file);
    keepPlainCopies(file.content);
    // Opening a notebook changes its metadata. Saving just that would hide the site's later releases of it.
    const stored = await contents.get(path, { content: true }).catch(() => null);
    const isUnchanged = stored?.content?.cells && workIn(stored.content) === workIn(file.content);
    return isUnchanged ? { ...stored, content: null, format: null } : save(path, file);
  };
  // The stop button can't reach a busy kernel here, so it offers what can.
  app.commands.commandExecuted.connect((_, { id }) => {
    const isStop = id === "notebook:interrupt-kernel";
    if (isStop && app.shell.currentWidget?.sessionContext?.kernelDisplayStatus === "busy") {
      app.commands.execute("notebook:restart-kernel");
    }
  });
}

let isAdjusted = false;
setInterval(() => {
  const app = window.jupyterapp;
  if (!app) return;
  if (!isAdjusted) adjust(app);
  isAdjusted = true;
  const path = app.shell.currentWidget?.context?.path;
  if (path) keepInAddress(path);
  if (path && !hasActed) bringForward(app.shell);
}, 250);
