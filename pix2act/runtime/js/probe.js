// Observes one document during a run. `dispose` removes every trace of it.
// `installScripts` runs the scripts shared with training, with a removable `addEventListener`.
const createProbe = (installScripts) => {
  const CONTROLS = "a, button, label, select, [role=button]";
  const MAX_OPAQUE_DISTANCE = 32; // pixels; a canvas or a cross-origin iframe may hold many controls
  const controller = new AbortController();
  const listen = (type, listener, options) => {
    const base = typeof options === "object" ? options : { capture: options };
    window.addEventListener(type, listener, { ...base, signal: controller.signal });
  };

  // A drop-down in an iframe finds the top document's list through this global.
  const shared = {};
  Object.defineProperty(window, "pix2act", { value: shared, configurable: true });
  const { showPicker } = HTMLSelectElement.prototype;
  installScripts(listen);
  HTMLSelectElement.prototype.showPicker = showPicker;

  // The caret is visible in every training frame.
  const caretSheet = new CSSStyleSheet();
  caretSheet.replaceSync("* { caret-animation: manual !important }");
  document.adoptedStyleSheets.push(caretSheet);

  let hasChanged = true;
  const markChanged = () => (hasChanged = true);
  const observer = new MutationObserver(markChanged);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  listen("scroll", markChanged, { capture: true, passive: true });

  // Whether the document is loading or animating, or has changed since the previous call.
  const pollActivity = () => {
    const willFinish = ({ playState, timeline, effect }) =>
      playState === "running" && timeline === document.timeline && effect?.getComputedTiming().endTime < Infinity;
    const isActive = hasChanged || document.readyState !== "complete" || document.getAnimations().some(willFinish);
    hasChanged = false;
    return isActive;
  };

  const findElement = (x, y) => {
    const { element } = shared.hitTest({ x, y }).at(-1);
    return element?.closest(CONTROLS) ?? element;
  };

  // For each point, whether it is on the same control as the first.
  const matchPoints = (points) => {
    const [[firstX, firstY]] = points;
    const element = findElement(firstX, firstY);
    const maxDistance = element?.matches("canvas, iframe, html, body") ? MAX_OPAQUE_DISTANCE : Infinity;
    return points.map(([x, y]) => findElement(x, y) === element && Math.hypot(x - firstX, y - firstY) <= maxDistance);
  };

  // The element's tag and label, and the text around it, which tells one row's button from another's.
  // Python truncates them after redaction, since a truncated secret would no longer match.
  const describeElement = (element) => {
    if (!element) return ["", "", ""];
    const normalize = (text) => text.replace(/\s+/g, " ").trim().slice(0, 2000);
    const readText = (node) => normalize(node.innerText ?? node.textContent);
    const attributes = ["aria-label", "alt", "title", "placeholder", ...(element.type === "password" ? [] : ["value"])];
    const attribute = attributes.map((name) => element.getAttribute(name)).find(Boolean);
    let outer = shared.outerOf(element);
    while (outer && readText(outer) === readText(element)) outer = shared.outerOf(outer);
    const context = outer && outer.localName !== "html" ? readText(outer) : "";
    return [element.localName, readText(element) || normalize(attribute ?? ""), context];
  };

  let target = null;
  const describeTarget = (x, y) => {
    const element = findElement(x, y);
    target = { x, y, element, description: describeElement(element) };
    return target.description;
  };

  // A re-rendered element is a new node with the same description.
  const isTargetUnchanged = () => {
    if (!target) return false;
    const element = findElement(target.x, target.y);
    return element === target.element || String(describeElement(element)) === String(target.description);
  };

  const dispose = () => {
    if (window === top) shared.receiveDropDownMessage({ type: "hide" }, null);
    delete window.pix2act;
    controller.abort();
    observer.disconnect();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== caretSheet);
  };

  return { pollActivity, matchPoints, describeTarget, isTargetUnchanged, dispose };
};
