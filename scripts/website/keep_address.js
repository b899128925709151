// JupyterLite takes the notebook's name out of the address once it is open, so a reload would come back to no notebook.
setInterval(() => {
  const path = window.jupyterapp?.shell.currentWidget?.context?.path;
  const address = new URL(location.href);
  if (path && address.searchParams.get("path") !== path) {
    address.searchParams.set("path", path);
    history.replaceState(history.state, "", address);
  }
}, 250);
