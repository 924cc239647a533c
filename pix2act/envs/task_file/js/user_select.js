// A native drop-down's list is a window of its own, which no screenshot shows. This draws the list in the top document,
// where no iframe clips it. The <select> keeps its style, size, focus and keys, unlike with `appearance: base-select`.
//
// Messages pass through each enclosing iframe: "show", "update" and "hide" upwards, "choose" and "dismiss" downwards.
(() => {
  const ROW_HEIGHT = 20;
  const MESSAGE_KEY = "pix2act drop-down";
  let anchor = null; // the open <select>, or the iframe that contains it
  let options = []; // of the open <select>, in its own document
  let list = null; // in the top document

  const isDropDown = (element) => element?.localName === "select" && !element.multiple && element.size <= 1;

  // A custom tag, so that the page's selectors do not match it.
  const createBox = (css, text = "") => {
    const element = Object.assign(document.createElement("drop-down"), { textContent: text });
    element.style.cssText = `all: initial; display: block; box-sizing: border-box; ${css}`;
    return element;
  };

  const highlightRows = (rows) => {
    for (const [index, { isSelected, isDisabled }] of rows.entries()) {
      const color = isSelected ? "#fff" : isDisabled ? "#888" : "#000";
      Object.assign(list.children[index].style, { color, background: isSelected ? "#1967d2" : "#fff" });
      if (isSelected) list.children[index].scrollIntoView({ block: "nearest" });
    }
  };

  const drawList = ({ box, font, rows }) => {
    list = createBox("position: fixed; overflow: hidden auto; max-width: 100vw; border: 1px solid #767676");
    const rowCss = `font: ${font}; line-height: ${ROW_HEIGHT}px; height: 1lh; padding: 0 6px; white-space: pre`;
    for (const { label } of rows) list.append(createBox(rowCss, label));
    // Outside a modal dialog it could not be clicked, and a <frameset> renders only frames.
    (anchor.closest("dialog") ?? document.querySelector("body") ?? document.documentElement).append(list);
    list.popover = "manual";
    list.showPopover();
    list.style.minWidth = `${box.width}px`;

    const [fullHeight, spaceBelow, spaceAbove] = [list.offsetHeight, innerHeight - box.bottom, box.top];
    const opensDown = fullHeight <= spaceBelow || spaceBelow >= spaceAbove;
    const height = Math.min(fullHeight, opensDown ? spaceBelow : spaceAbove);
    Object.assign(list.style, { maxHeight: `${height}px`, top: `${opensDown ? box.bottom : box.top - height}px` });
    list.style.left = `${Math.max(0, Math.min(box.left, innerWidth - list.offsetWidth))}px`;
  };

  const sendMessage = (view, isSameOrigin, message) => {
    if (isSameOrigin) view?.pix2act.receiveDropDownMessage(message, window);
    else view?.postMessage({ [MESSAGE_KEY]: message }, "*");
  };

  const sendUp = (message) => {
    if (window !== top) return sendMessage(parent, frameElement, message);
    if (message.type !== "update") list?.remove();
    if (message.type === "show") drawList(message);
    if (message.type === "hide") list = null;
    else highlightRows(message.rows);
  };

  const sendDown = (message) => {
    if (anchor.localName !== "select") return sendMessage(anchor.contentWindow, anchor.contentDocument, message);
    const [select, option] = [anchor, options[message.index]];
    if (message.type === "dismiss" || !option?.matches("option:enabled")) return;
    closeList();
    if (option.selected) return;
    option.selected = true;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  };

  const dismissAnchor = () => {
    if (anchor) sendDown({ type: "dismiss" });
    anchor = null;
  };

  const closeList = () => {
    if (!anchor) return;
    dismissAnchor();
    sendUp({ type: "hide" });
  };

  const findIframe = (view) =>
    [...(pix2act.roots ?? [document])]
      .flatMap((root) => [...root.querySelectorAll("iframe, frame, object")])
      .find((iframe) => iframe.contentWindow === view);

  const receiveDropDownMessage = (message, source) => {
    if (window !== top && source === parent) {
      if (message.type === "dismiss") dismissAnchor();
      else if (anchor) sendDown(message);
      return;
    }
    const iframe = source ? findIframe(source) : anchor; // an unloaded document's message has no source
    if (iframe && message.type === "show") {
      if (anchor !== iframe) dismissAnchor();
      anchor = iframe;
      sendUp({ ...message, box: pix2act.mapBoxOutOfIframe(iframe, message.box) });
    } else if (anchor && anchor === (iframe ?? anchor)) {
      if (message.type === "hide") anchor = null;
      sendUp(message);
    }
  };
  const onMessage = (event) => {
    if (!event.data?.[MESSAGE_KEY]) return;
    event.stopImmediatePropagation();
    if (pix2act.work) pix2act.work.hasPosted = true; // the step must draw again
    receiveDropDownMessage(event.data[MESSAGE_KEY], event.source);
  };
  addEventListener("message", onMessage, true);

  const describeRows = () =>
    options.map((option) => ({
      label: option.label,
      isSelected: option.selected,
      isDisabled: option.matches(":disabled, optgroup"),
    }));

  const openList = (select) => {
    closeList();
    [anchor, options] = [select, [...select.querySelectorAll("optgroup, option:not([hidden])")]];
    const { font } = getComputedStyle(select);
    sendUp({ type: "show", box: select.getBoundingClientRect(), font, rows: describeRows() });
  };

  const toggleList = (select) => (anchor === select ? closeList() : openList(select));

  const onPointer = (event) => {
    const [target] = event.composedPath();
    if (list && target instanceof Node && list.contains(target)) {
      event.stopImmediatePropagation(); // the page would take it for a click outside its own menus
      if (event.type === "mousedown") event.preventDefault();
      if (event.type === "click") sendDown({ type: "choose", index: [...list.children].indexOf(target) });
    } else if (event.type === "mousedown" && event.button === 0 && isDropDown(target) && !target.disabled) {
      event.preventDefault();
      target.focus({ preventScroll: true });
      toggleList(target);
    } else if (event.type === "mousedown") closeList();
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, onPointer, true);
  }

  // A space within typed text is part of the type-ahead search.
  let isTyping = false;
  const onKey = (event) => {
    const [[target], { key }] = [event.composedPath(), event];
    if (!isDropDown(target)) return;
    const isAltArrow = event.altKey && (key === "ArrowDown" || key === "ArrowUp");
    if (key === "Enter" || key === "F4" || isAltArrow || (key === " " && !isTyping)) {
      event.preventDefault();
      toggleList(target);
    } else if (key === "Escape" && anchor === target) {
      event.preventDefault(); // a native list consumes the key, so an enclosing dialog stays open
      event.stopImmediatePropagation();
      closeList();
    } else isTyping = key.length === 1;
  };
  addEventListener("keydown", onKey, true);
  addEventListener("focusin", () => (isTyping = false), true);
  addEventListener("input", () => isDropDown(anchor) && sendUp({ type: "update", rows: describeRows() }), true);
  addEventListener("focusout", (event) => event.composedPath()[0] === anchor && closeList(), true);
  addEventListener("scroll", (event) => event.target.contains?.(anchor) && closeList(), true);
  addEventListener("pagehide", closeList, true);
  HTMLSelectElement.prototype.showPicker = function () {
    openList(this);
  };

  // Null for a <select> in a cross-origin iframe.
  const getOpenSelect = () =>
    isDropDown(anchor) ? { select: anchor, options } : anchor?.contentDocument?.defaultView.pix2act.getOpenSelect();

  // Returns {select, list, rows: a Map from each option to its row}, or null.
  const openDropDown = () => {
    const opened = list && getOpenSelect();
    if (!opened) return null;
    const rows = new Map(opened.options.map((option, index) => [option, list.children[index]]));
    return { select: opened.select, list, rows };
  };

  Object.assign(pix2act, { isDropDown, openDropDown, getOpenSelect, receiveDropDownMessage });
})();
