// Runs a task file's scripts, and suppresses the browser's own user interface.
(() => {
  const evaluate = window.eval;

  // The page's own first error is often why a task's script fails.
  let firstError = null;
  addEventListener(
    "error",
    ({ target, message, filename, lineno }) => {
      const name = (url) => decodeURIComponent(url.split("/").pop());
      if (target === window) firstError ??= `the page threw ${message} at ${name(filename)}:${lineno}`;
      else if (target.localName === "script") firstError ??= `the page could not load ${name(target.src)}`;
    },
    true,
  );
  const fail = (cause) => {
    throw new Error(`${cause}, on ${decodeURIComponent(location.pathname)}${firstError ? ` (${firstError})` : ""}`);
  };
  const describe = (value) => (typeof value === "string" ? JSON.stringify(value) : String(value));

  // The value of a script's last statement: called if it is a function, and awaited if it is a promise.
  const run = async (source) => {
    try {
      const value = evaluate(source);
      return await (typeof value === "function" ? value() : value);
    } catch (error) {
      return fail(error);
    }
  };

  let setUpResult = () => true;
  const setUp = (source) => {
    setUpResult = () => false;
    run(source).then(
      () => (setUpResult = () => true),
      (error) => (setUpResult = () => Promise.reject(error)),
    );
  };

  const readInstruction = async (source) => {
    const text = await run(source);
    return typeof text === "string" ? text : fail(`it gave ${describe(text)}, not text`);
  };

  // An agent may wander to another site or an error page, which the task's scripts were not written for.
  const isAstray = (home) => origin !== home || performance.getEntriesByType("navigation")[0]?.responseStatus >= 400;
  const runAnywhere = (source, home) => run(source).catch((error) => (isAstray(home) ? null : Promise.reject(error)));

  // An element cannot travel to Python, so the answer waits here for the demonstrator's script.
  // An action's text is returned instead.
  const askExpert = async (source, home, history) => {
    const answer = await runAnywhere(source, home);
    pix2act.expert = { answer, history };
    return typeof answer === "string" ? answer : null;
  };

  const readReward = async (source, home) => {
    const reward = await runAnywhere(source, home);
    if (reward === null || reward === undefined) return null;
    if (typeof reward === "boolean") return reward ? 1 : -1;
    if (typeof reward === "number" && Math.abs(reward) <= 1) return reward;
    return fail(`it gave ${describe(reward)}, not null, a boolean or a number from -1 to 1`);
  };

  // Ends an episode. The page must not hear that it is going, or it could save something for the next one.
  let isLeaving = false;
  for (const kind of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
    addEventListener(kind, (event) => isLeaving && event.stopImmediatePropagation(), true);
  }
  const leave = () => {
    isLeaving = true;
    window.name = "";
    history.scrollRestoration = "manual";
    History.prototype.replaceState.call(history, null, "");
    if (origin !== "null") sessionStorage.clear();
  };

  window.print = () => {};

  // Playwright would size a pop-up's viewport by these features, but an agent sees every window at the task's size.
  const { open } = window;
  const SIZE_FEATURES = /\b(inner)?(width|height)\s*=\s*[^,\s]*/gi;
  window.open = (url, name, features) =>
    open.call(window, url, name, String(features ?? "").replace(SIZE_FEATURES, "popup"));

  // No screenshot shows the native context menu, which would take the following input. The page's listeners run first.
  const preventDefault = (event) => event.preventDefault();
  addEventListener("contextmenu", () => window.addEventListener("contextmenu", preventDefault, { once: true }), true);

  // The browser's bubble for an invalid field fades by the real clock.
  addEventListener("invalid", preventDefault, true);

  Object.assign(pix2act, { fail, describe, setUp, readInstruction, readReward, askExpert });
  Object.assign(pix2act, { leave, isSetUp: () => setUpResult() });
})();
