// Makes any page repeatable, and gives Python one call for each part of a step.
(() => {
  const STEP_MS = 1000;

  // Adopted sheets stay out of the DOM, where the page's own scripts would find them.
  let sheets = [];
  const addStyle = (css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    sheets.push(sheet);
    document.adoptedStyleSheets.push(sheet);
    return sheet;
  };
  const { get, set } = Object.getOwnPropertyDescriptor(Document.prototype, "adoptedStyleSheets");
  const adoptBesideOurs = (theirs) => set.call(document, [...new Set([...sheets, ...theirs])]);
  const protectSheets = () =>
    Object.defineProperty(document, "adoptedStyleSheets", { get, set: adoptBesideOurs, configurable: true });
  protectSheets();
  // A constructed sheet belongs to one document, so a window's next document needs copies.
  const copyStyles = () => {
    const enabledSheets = sheets.filter((sheet) => !sheet.disabled);
    sheets = [];
    for (const { cssRules } of enabledSheets) addStyle([...cssRules].map((rule) => rule.cssText).join("\n"));
    protectSheets();
  };
  addStyle("* { caret-animation: manual !important; scroll-behavior: auto !important }");
  pix2act.noMotion = addStyle(`*, *::before, *::after {
    transition: none !important; animation-duration: 0s !important; animation-delay: 0s !important }`);

  // The native date pop-up shows the real date, and takes the keys that follow a space.
  const hasPicker = (element) => ["date", "time", "datetime-local", "month", "week"].includes(element.type);
  addEventListener("click", (event) => hasPicker(event.target) && event.preventDefault(), true);
  addEventListener("keydown", (event) => event.key === " " && hasPicker(event.target) && event.preventDefault(), true);

  // Spelling is checked in the background, so its red lines would come and go.
  addEventListener("DOMContentLoaded", () => (document.documentElement.spellcheck = false));

  const loaded = (image) =>
    new Promise((resolve) => ["load", "error"].forEach((kind) => image.addEventListener(kind, resolve)));
  const imagesLoaded = (images = document.images) =>
    Promise.all([...images].filter((image) => !image.complete && image.loading !== "lazy").map(loaded));

  // Key strokes cost two messages a character. Where no script could tell the difference, a text goes in at once.
  const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "textInput", "input", "selectionchange"];
  const PLAIN_FIELD = "input:is([type=text], [type=search], :not([type]), [type=password]):not([list]), textarea";
  let hearsTyping = false;
  const wheelTargets = new WeakSet(); // their listeners can cancel a scroll
  const canCancelWheel = (node) => wheelTargets.has(node) || Boolean(node.onwheel ?? node.onmousewheel);
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function addEventListener(kind, ...rest) {
    hearsTyping ||= TYPING_EVENTS.includes(kind);
    if ((kind === "wheel" || kind === "mousewheel") && !rest[1]?.passive) wheelTargets.add(this ?? window);
    return listen.call(this, kind, ...rest);
  };
  const hears = (node) => node && (TYPING_EVENTS.some((kind) => node[`on${kind}`]) || hears(node.parentNode));
  const takesWholeText = () => {
    const field = document.activeElement;
    return Boolean(field?.matches(PLAIN_FIELD)) && !(hearsTyping || hears(field) || hears(window));
  };

  // Input reaches the page by another route than calls do, so a call that is sent behind it may overtake it.
  let inputsHeard = 0;
  const isOfAStep = (event) => event.isTrusted && !(event.clientX < 0); // a reset takes the pointer off the page
  for (const kind of ["mousemove", "mousedown", "mouseup", "keydown", "keyup"]) {
    addEventListener(kind, (event) => (inputsHeard += isOfAStep(event)), true);
  }
  const settleAfter = async (inputs, x, y) => {
    if (inputsHeard < inputs) await new Promise(pix2act.realAnimationFrame);
    return inputsHeard === inputs ? pix2act.settle(x, y) : null;
  };

  const settle = async (x, y) => {
    inputsHeard = 0;
    const scrolled = await pix2act.hearScrollBars(x, y);
    await pix2act.advance(STEP_MS);
    const waited = (await imagesLoaded()).length > 0 || scrolled;
    const reward = await pix2act.reward();
    const under = document.elementFromPoint(x, y);
    const crosshair = Boolean(under) && getComputedStyle(under).cursor === "crosshair";
    const done = reward !== null && reward !== undefined;
    return { done, reward: reward ?? null, crosshair, waited, plain: takesWholeText() };
  };

  // An environment replaces `reward`: null while the episode runs, then a number in [-1, 1].
  Object.assign(pix2act, { addStyle, copyStyles, canCancelWheel, imagesLoaded, settle, settleAfter, reward: () => null });
})();
