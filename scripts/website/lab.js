// What the site changes in JupyterLite's page. The build puts lab_saving.js and lab_tabs.js before this.
const NARROW = 700; // pixels
let hasActed = false;
for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (hasActed = true), true);

// After a release, a browser could go on for hours with its cached notebooks and settings. This makes it ask first.
const fetchAsUsual = fetch;
window.fetch = (resource, options) => fetchAsUsual(resource, { cache: "no-cache", ...options });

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

// The stop button can't reach a busy kernel here, so it offers what can.
function offerRestartOnStop(app) {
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
  if (!isAdjusted) {
    guardSaving(app);
    shareWithOtherTabs(app);
    offerRestartOnStop(app);
    isAdjusted = true;
  }
  watchNewNotebooks(app);
  const [firstTab] = app.shell.widgets("main");
  if (!app.shell.currentWidget && !hasActed) firstTab?.activate(); // the page loaded in the background
  const path = app.shell.currentWidget?.context?.path;
  if (path) keepInAddress(path);
  if (path && !hasActed) bringForward(app.shell);
}, 250);
