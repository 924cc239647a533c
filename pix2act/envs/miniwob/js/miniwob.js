// Starts and scores episodes on MiniWoB++'s own pages.
(() => {
  const NEVER_MS = 1e9;

  // Keys and drags near an edge would otherwise scroll the task away, towards the reward panel.
  pix2act.addStyle(`
    html { overflow: hidden }
    body { width: 160px; height: 210px; contain: paint }
    #reward-display, #click-canvas { display: none !important }`);
  // A fresh document draws this ring, but not one where the mouse has ever focused something else.
  pix2act.addStyle(".ui-slider-handle:focus { outline: -webkit-focus-ring-color auto 1px }");
  const looks = pix2act.addStyle("");

  // The browser's own dragging of links and selected text races with the events that follow. No task needs it.
  addEventListener("dragstart", (event) => event.preventDefault(), true);

  // Style sheets fetch an image only when it is first shown, which would be a frame too late.
  const sheetImages = () =>
    [...document.styleSheets].flatMap((sheet) =>
      [...sheet.cssRules].flatMap((rule) =>
        [...rule.cssText.matchAll(/url\("([^"]+)"\)/g)].map(([, url]) =>
          Object.assign(new Image(), { src: new URL(url, sheet.href ?? location.href) }),
        ),
      ),
    );
  let preloaded = null;

  // The pages keep these widgets, and their state, from one episode to the next.
  const resetWidgets = () => {
    window.jQuery?.(".ui-slider").slider?.("destroy").removeAttr("style");
    window.jQuery?.(".hasDatepicker").datepicker?.("hide");
    window.jQuery?.(".ui-autocomplete-input").autocomplete?.("close");
    window.jQuery?.("input.error").removeClass("error"); // book-flight's validation
    document.querySelector("#display > #signal")?.remove(); // hot-cold's latest reading
    for (const { jscolor: picker, defaultValue } of document.querySelectorAll("input.jscolor")) {
      picker.hide();
      picker.fromString(defaultValue);
    }
  };

  // An edited textarea ignores the text that the page writes into it until a form resets it. A resize sets its style.
  // The previous text's scroll bar would also stay for a text that fits only without one.
  const initialTextareas = new Map();
  const resetTextareas = () => {
    for (const [textarea, { text, style }] of initialTextareas) {
      if (!textarea.isConnected) continue;
      const form = document.createElement("form");
      textarea.replaceWith(form);
      form.append(textarea);
      textarea.defaultValue = text;
      form.reset();
      form.replaceWith(textarea);
      textarea.style.cssText = style;
    }
  };

  // What an earlier episode on this document may have left behind.
  const forget = () => {
    pix2act.clipboard = {};
    document.body.tabIndex = -1;
    document.body.focus({ preventScroll: true });
    document.body.blur();
    document.body.removeAttribute("tabindex");
    resetWidgets();
    resetTextareas();
    // Taking a field out of the document, if only for an instant, is the one way to drop its undo history.
    for (const field of document.querySelectorAll("input, textarea")) {
      field.parentNode.insertBefore(field, field.nextSibling);
    }
    for (const element of document.querySelectorAll("body, body *")) {
      if (element.scrollTop || element.scrollLeft) element.scrollTo(0, 0);
    }
  };

  // Every frame that input starts gets something to draw; see speck.js.
  const { flicker, settle } = pix2act;
  const isTyping = () => document.activeElement.matches(":read-write");
  addEventListener("mousemove", flicker, true);
  addEventListener("mousedown", flicker, true);
  addEventListener("keydown", () => isTyping() || flicker(), true);
  pix2act.settle = (x, y) => {
    if (isTyping()) flicker(); // once for a whole text
    return settle(x, y);
  };

  pix2act.instructionSelector = "#query";
  pix2act.begin = async (seed, css, hasBinaryReward) => {
    const readReward = () => (hasBinaryReward && WOB_RAW_REWARD_GLOBAL !== 1 ? -1 : Number(WOB_RAW_REWARD_GLOBAL));
    pix2act.reward = () => (WOB_DONE_GLOBAL ? readReward() : null);
    if (preloaded) forget();
    else {
      await pix2act.imagesLoaded((preloaded = sheetImages()));
      for (const textarea of document.querySelectorAll("textarea")) {
        initialTextareas.set(textarea, { text: textarea.defaultValue, style: textarea.style.cssText });
      }
      console.log = () => {}; // each line would travel to the driver, and stay there
      core.countdownTimer = core.updateDisplay = core.canvasClear = () => {}; // they draw only what is hidden
      core.prepareCanvas = () => false;
    }
    if (css !== looks.css) looks.replaceSync((looks.css = css));
    Math.seedrandom(seed);
    core.EPISODE_MAX_TIME = NEVER_MS;
    core.startEpisodeReal();
    await pix2act.settle(-1, -1);
  };
})();
