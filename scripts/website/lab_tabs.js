// A notebook is open in one browser tab at a time, so that no two versions of it arise. The latest tab gets it.
const otherTabs = new BroadcastChannel(location.pathname.replace(/index\.html$/, ""));
const claimedAt = new Map();
const notices = new Map();

function claim(path, what) {
  claimedAt.set(path, Date.now());
  otherTabs.postMessage({ path, what, claimedAt: claimedAt.get(path) });
}

function takeBackNotice(app, path) {
  if (notices.has(path)) app.commands.execute("apputils:dismiss-notification", { id: notices.get(path) });
  notices.delete(path);
}

async function handOver(app, notebook, what) {
  if (hasUnsavedWork(notebook)) await notebook.save(); // if this fails, the notebook stays open
  const isRunning = notebook.sessionContext.kernelDisplayStatus === "busy";
  const advice = isRunning ? " A cell was still running, so run it again to see its result." : "";
  const message = `${notebook.path} was closed here, since another tab has ${what}.${advice}`;
  const views = [...app.shell.widgets("main")].filter((one) => one.context === notebook);
  await inTurn(() => views.forEach((view) => view.dispose())); // not in the middle of a save
  otherTabs.postMessage({ path: notebook.path, isHandedOver: true });
  notices.set(notebook.path, await tell(app, message));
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
      if (data.claimedAt > (claimedAt.get(notebook.path) ?? 0)) handOver(app, notebook, data.what);
    }
  };
  app.serviceManager.contents.fileChanged.connect((_, { type, oldValue, newValue }) => {
    if (type === "rename") claim(oldValue.path, `renamed ${oldValue.path} to ${newValue.path}`);
    if (type === "delete") claim(oldValue.path, "deleted it");
  });
}
