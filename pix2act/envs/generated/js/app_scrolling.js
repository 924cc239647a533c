// What the application demonstrator can see, and the scrolls that bring the rest into view.
((advisor) => {
  const { buckets, centreOf, nearest, pointer, scroll } = advisor;
  const [VERTICAL, HORIZONTAL] = pix2act.SCROLL_AXES;
  const VERTICAL_DISTANCES = [500, 300, 200, 100];
  const [HORIZONTAL_DISTANCE, TO_TOP_DISTANCE] = [300, 3000];
  const OVERLAP = 130; // pixels of consecutive views: a sticky header, and a field with its label
  const SCROLL_BAR_MARK = { width: 16, length: 48 };

  const isVisible = (element) => {
    if (!element?.isConnected) return false;
    const [{ x, y }, { height }] = [centreOf(element), element.getBoundingClientRect()];
    const offset = Math.min(height / 4, 6);
    return height > 0 && [y - offset, y + offset].every((top) => element.contains(document.elementFromPoint(x, top)));
  };

  const getRoot = () => document.scrollingElement;
  const canScroll = (box, axis, direction) =>
    direction < 0 ? box[axis.offset] > 0 : box[axis.offset] + box[axis.clientSize] < box[axis.contentSize] - 1;

  // The box that a wheel event over `element` moves; null if there is none.
  const findScroller = (element, axis, direction) => {
    for (let box = element; box && box !== document.body && box !== getRoot(); box = box.parentElement) {
      if (pix2act.hasScrollableOverflow(box, axis) && canScroll(box, axis, direction)) return box;
    }
    return canScroll(getRoot(), axis, direction) ? getRoot() : null;
  };

  const getScrollport = (scroller) =>
    scroller === getRoot()
      ? { left: 0, top: 0, right: innerWidth, bottom: innerHeight }
      : pix2act.app.listVisibleBoxes([scroller])[0];

  // The wheel acts under the pointer, so a hover comes first where that is over another scroller.
  const scrollBox = (scroller, axis, direction, cursor, distance) => {
    const port = scroller && getScrollport(scroller);
    if (!port) return null;
    const movesScroller = ({ x, y }) => findScroller(document.elementFromPoint(x, y), axis, direction) === scroller;
    if (!movesScroller(cursor)) {
      const center = { x: (port.left + port.right) / 2, y: (port.top + port.bottom) / 2 };
      const points = buckets
        .filter(({ x, y }) => Math.abs(x - center.x) < 80 && Math.abs(y - center.y) < 40)
        .filter(movesScroller);
      return points.length ? { ...pointer("hover")([nearest(center, points), ...points]), marks: [port] } : null;
    }
    const { width, length } = SCROLL_BAR_MARK;
    const { right, bottom } = port;
    if (axis === HORIZONTAL) {
      const marks = [{ left: right - length, top: bottom - width, right, bottom }];
      return { ...scroll(0, direction * HORIZONTAL_DISTANCE), marks };
    }
    const fittingDistance =
      VERTICAL_DISTANCES.find((step) => step <= bottom - port.top - OVERLAP) ?? VERTICAL_DISTANCES.at(-1);
    const marks = [{ left: right - width, top: bottom - length, right, bottom }];
    return { ...scroll(direction * (distance ?? fittingDistance)), marks };
  };

  const scrollVertically = (element, direction, cursor, distance) =>
    scrollBox(findScroller(element, VERTICAL, direction), VERTICAL, direction, cursor, distance);

  const scrollTowards = (element, cursor) => {
    const { x, y } = centreOf(element);
    const port = getScrollport(findScroller(element, VERTICAL, 1) ?? findScroller(element, VERTICAL, -1) ?? getRoot());
    const isRowInView = port && y > port.top + 6 && y < port.bottom - 6;
    const sidewaysScroller = findScroller(element, HORIZONTAL, 1) ?? findScroller(element, HORIZONTAL, -1);
    if (isRowInView && sidewaysScroller) {
      const direction = x >= getScrollport(sidewaysScroller).right - SCROLL_BAR_MARK.width ? 1 : -1;
      const advice = scrollBox(findScroller(element, HORIZONTAL, direction), HORIZONTAL, direction, cursor);
      if (advice) return advice;
    }
    return scrollVertically(element, y > innerHeight / 2 ? 1 : -1, cursor);
  };

  // One step of a cyclic scan: down to the end of `element`'s scroller, and from there back to the top.
  const scanDownwards = (element, cursor) => {
    const { bottom } = element.getBoundingClientRect();
    const isEndInView = bottom <= innerHeight && !canScroll(element, VERTICAL, 1);
    return (
      (!isEndInView && scrollVertically(element, 1, cursor)) || scrollVertically(element, -1, cursor, TO_TOP_DISTANCE)
    );
  };

  Object.assign(advisor, { isVisible, scrollTowards, scanDownwards });
})(pix2act.advisor);
