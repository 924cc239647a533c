// Follows a page's work that makes no request for a step to wait for: IndexedDB, and messages to itself.
(() => {
  const PATIENCE_MS = 2000;
  // Frames of the page's own origin add to its account.
  const work = frameElement ? parent.pix2act.work : { open: new Set(), hasPosted: false, followsPosts: true };
  const { open } = work;

  const follow = (prototype, name, endings) => {
    const start = prototype[name];
    prototype[name] = function (...rest) {
      const started = start.apply(this, rest);
      const ended = new Promise((resolve) => endings.forEach((kind) => started.addEventListener(kind, resolve)));
      open.add(ended);
      ended.then(() => open.delete(ended));
      return started;
    };
  };
  follow(IDBDatabase.prototype, "transaction", ["complete", "abort"]);
  follow(IDBFactory.prototype, "open", ["success", "error", "blocked"]);
  follow(IDBFactory.prototype, "deleteDatabase", ["success", "error", "blocked"]);

  // React and others split their rendering into tasks, each of which posts a message to start the next.
  const notePost = () => (work.hasPosted = work.followsPosts);
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (...rest) {
    notePost();
    return postMessage.apply(this, rest);
  };
  addEventListener("message", ({ source }) => source === window && notePost());

  const hasWork = () => open.size > 0 || work.hasPosted;

  // Calls `draw`, and again after each wait, since what the page then draws may start more work.
  const drawAfterWork = async (draw) => {
    const isBusyAfterDrawing = async () => {
      work.hasPosted = false;
      await draw();
      return hasWork();
    };
    if (!(await isBusyAfterDrawing())) return;
    let isPatient = true;
    const tooLong = new Promise((resolve) => pix2act.realSetTimeout(resolve, PATIENCE_MS));
    tooLong.then(() => (isPatient = false));
    do await Promise.race([Promise.all(open), tooLong]);
    while ((await isBusyAfterDrawing()) && isPatient);
    // What never ends is waited for only once.
    open.clear();
    work.followsPosts &&= !work.hasPosted;
  };

  Object.assign(pix2act, { work, hasWork, drawAfterWork });
})();
