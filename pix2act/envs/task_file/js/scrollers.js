// Describes the scrollers around an element, across same-origin iframes. A root element represents its window.
(() => {
  const { outerOf, hasScrollableOverflow, isScrollLocked, mapBoxFromDocument } = pix2act;

  const isRoot = (element) => element === element.ownerDocument.documentElement;
  const getIframe = (element) => element.ownerDocument.defaultView.frameElement;
  const getScrollingElement = (element) => (isRoot(element) && element.ownerDocument.scrollingElement) || element;

  // The element and its ancestors, innermost first: the order in which they are offered a scroll.
  const listAncestors = (element) =>
    element ? [element, ...listAncestors(outerOf(element) ?? getIframe(element))] : [];

  const containsFixedDescendants = (style) =>
    ["transform", "translate", "scale", "rotate", "filter", "perspective"].some((name) => style[name] !== "none") ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform/.test(style.willChange);

  const getContainingBlock = (element) => {
    if (isRoot(element)) return getIframe(element);
    const { position } = getComputedStyle(element);
    if (position !== "fixed" && position !== "absolute") return outerOf(element);
    let block = element.matches(":modal, :popover-open") ? null : outerOf(element);
    for (; block; block = outerOf(block)) {
      const style = getComputedStyle(block);
      if (containsFixedDescendants(style) || (position === "absolute" && style.position !== "static")) return block;
    }
    return position === "fixed" ? getIframe(element) : element.ownerDocument.documentElement;
  };

  // The ancestors whose scrolling moves the element, innermost first.
  const listContainingBlocks = (element) => {
    const block = getContainingBlock(element);
    return block ? [block, ...listContainingBlocks(block)] : [];
  };

  const isScroller = (element, axis) => {
    const [owner, box] = [element.ownerDocument, getScrollingElement(element)];
    if (box[axis.contentSize] <= box[axis.clientSize]) return false;
    if (isRoot(element)) return !isScrollLocked(owner, axis);
    const isPropagatedToWindow =
      element === owner.body && getComputedStyle(owner.documentElement).overflow === "visible";
    return !isPropagatedToWindow && hasScrollableOverflow(element, axis);
  };

  // Offsets are negative where content starts at the right or the bottom.
  const hasNegativeOffsets = (scroller, axis) => {
    const style = getComputedStyle((isRoot(scroller) && scroller.ownerDocument.body) || scroller);
    const flexDirection = !isRoot(scroller) && style.display.endsWith("flex") ? style.flexDirection : "";
    if (axis.coordinate === "y") return flexDirection === "column-reverse";
    return style.writingMode.endsWith("-rl") || (style.direction === "rtl") !== (flexDirection === "row-reverse");
  };

  // The part of `delta` that `scroller` can still move by.
  const clampDelta = (scroller, axis, delta) => {
    if (!isScroller(scroller, axis)) return 0;
    const box = getScrollingElement(scroller);
    const [offset, range] = [Math.round(box[axis.offset]), box[axis.contentSize] - box[axis.clientSize]];
    const minOffset = offset < 0 || (offset === 0 && hasNegativeOffsets(scroller, axis)) ? -range : 0;
    return Math.min(Math.max(offset + delta, minOffset), minOffset + range) - offset;
  };

  // The area in which `scroller` shows its content, in the top document's coordinates.
  const getScrollport = (scroller) => {
    const { clientWidth, clientHeight, clientLeft, clientTop } = getScrollingElement(scroller);
    const { left, top } = scroller.getBoundingClientRect();
    const origin = isRoot(scroller) ? [0, 0] : [left + clientLeft, top + clientTop];
    return mapBoxFromDocument(scroller.ownerDocument, new DOMRect(...origin, clientWidth, clientHeight));
  };

  pix2act.scrollers = { listAncestors, listContainingBlocks, isScroller, clampDelta, getScrollport };
})();
