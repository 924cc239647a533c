// Emulates the mouse wheel synchronously, because the browser's own scrolling follows the real clock.
(() => {
  const { innermostAt, outerOf, hitTest, isCrossOriginIframe, mapPointIntoIframe } = pix2act;
  const LEGACY_UNITS_PER_PIXEL = -1.2; // of `wheelDelta`, which some scripts still prefer

  // The names of each axis's properties.
  const SCROLL_AXES = [
    {
      ...{ coordinate: "y", start: "top", end: "bottom", offset: "scrollTop" },
      ...{ contentSize: "scrollHeight", clientSize: "clientHeight" },
      ...{ overflow: "overflowY", overscroll: "overscrollBehaviorY" },
    },
    {
      ...{ coordinate: "x", start: "left", end: "right", offset: "scrollLeft" },
      ...{ contentSize: "scrollWidth", clientSize: "clientWidth" },
      ...{ overflow: "overflowX", overscroll: "overscrollBehaviorX" },
    },
  ];

  const isCanceledByScript = (target, clientX, clientY, deltaY, deltaX) => {
    const legacy = { wheelDeltaY: LEGACY_UNITS_PER_PIXEL * deltaY, wheelDeltaX: LEGACY_UNITS_PER_PIXEL * deltaX };
    const options = { clientX, clientY, deltaY, deltaX, view: window, bubbles: true, cancelable: true, composed: true };
    return !target.dispatchEvent(new WheelEvent("wheel", { ...options, ...legacy }));
  };

  const scrollIframe = (iframe, point, dy, dx) => {
    const { x, y } = mapPointIntoIframe(iframe, point);
    return iframe.contentDocument?.defaultView.pix2act?.scroll(x, y, dy, dx);
  };

  const changeOffset = (box, axis, delta) => {
    const previousOffset = box[axis.offset];
    box[axis.offset] += delta;
    return box[axis.offset] !== previousOffset;
  };

  const hasScrollableOverflow = (box, axis) => /auto|scroll/.test(getComputedStyle(box)[axis.overflow]);
  const stopsScrollChaining = (box, axis) =>
    hasScrollableOverflow(box, axis) &&
    getComputedStyle(box)[axis.overscroll] !== "auto" &&
    box !== box.ownerDocument.body;
  const scrollBox = (box, axis, delta) =>
    (hasScrollableOverflow(box, axis) && changeOffset(box, axis, delta)) || stopsScrollChaining(box, axis);

  // A page locks its scrolling while a dialog is open. The body's overflow is the window's unless the root has its own.
  const isScrollLocked = (owner, axis) => {
    const overflows = [owner.documentElement, owner.body].map((box) => box && getComputedStyle(box)[axis.overflow]);
    return /hidden|clip/.test(overflows.find((overflow) => overflow !== "visible"));
  };
  const scrollWindow = (axis, delta) =>
    !isScrollLocked(document, axis) && changeOffset(document.scrollingElement ?? document.documentElement, axis, delta);

  // Offers the scroll to the page's scripts, then to each box around the pointer. Returns whether one consumed it.
  const scroll = (x, y, dy, dx = 0) => {
    const target = innermostAt(x, y) ?? document.documentElement;
    if (target.contentWindow ? scrollIframe(target, { x, y }, dy, dx) : isCanceledByScript(target, x, y, dy, dx)) {
      return true;
    }
    const deltas = { x: dx, y: dy };
    const axes = SCROLL_AXES.filter((axis) => deltas[axis.coordinate]);
    const scrollAxes = (scrollAxis) => axes.map((axis) => scrollAxis(axis, deltas[axis.coordinate])).includes(true);
    for (let box = target; box; box = outerOf(box)) {
      if (scrollAxes((axis, delta) => scrollBox(box, axis, delta))) return true;
    }
    return scrollAxes(scrollWindow);
  };

  // No script here can enter a cross-origin iframe, so the caller runs `scroll` in it, at the returned `point`.
  const findCrossOriginIframe = (x, y) => {
    const { element, ...point } = hitTest({ x, y }).at(-1);
    return isCrossOriginIframe(element) ? { iframe: element, point: mapPointIntoIframe(element, point) } : null;
  };

  Object.assign(pix2act, { scroll, findCrossOriginIframe });
  Object.assign(pix2act, { SCROLL_AXES, hasScrollableOverflow, stopsScrollChaining, isScrollLocked });
})();
