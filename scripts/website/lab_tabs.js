// A notebook is open in one browser tab at a time, so that no two versions of it arise. The latest tab gets it.
const otherTabs = new BroadcastChannel(location.pathname.replace(/index\.html$/, ""));
const claimedAt = new Map();

function claim(path) {
  claimedAt.set(path, Date.now());
  otherTabs.postMessage({ path, claimedAt: claimedAt.get(path) });
}

async function handOver(app, notebook) {
  if (hasUnsavedWork(notebook)) await notebook.save(); // if this fails, the notebook stays open
  otherTabs.postMessage({ path: notebook.path, isHandedOver: true });
  const message = `${notebook.path} was saved and closed here, since another tab has taken it over.`;
  for (const view of [...app.shell.widgets("main")].filter((one) => one.context === notebook)) view.dispose();
  tell(app, message);
}

// This tab may have read the notebook just before the other one's last save.
async function catchUp(app, notebook) {
  const stored = (await read(app, notebook.path))?.content;
  if (!stored?.cells || workIn(stored) === lastStored.get(notebook) || hasUnsavedWork(notebook)) return;
  notebook.model.fromJSON(stored); // `revert` would read again, and drop what is typed meanwhile
  lastStored.set(notebook, workIn(stored));
}

function shareWithOtherTabs(app) {
  otherTabs.onmessage = ({ data }) => {
    for (const notebook of new Set(openNotebooks(app))) {
      if (!`${notebook.path}/`.startsWith(`${data.path}/`)) continue; // the path may be a folder's
      if (data.isHandedOver) inTurn(() => catchUp(app, notebook));
      if (data.claimedAt > (claimedAt.get(notebook.path) ?? 0)) handOver(app, notebook);
    }
  };
  app.serviceManager.contents.fileChanged.connect((_, { type, oldValue }) => {
    if (type === "rename" || type === "delete") claim(oldValue.path);
  });
}
