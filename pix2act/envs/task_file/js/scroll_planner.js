// Plans the next scroll towards an element, or the hover that must precede it, since a scroll acts under the pointer.
(() => {
  const { boxOf, centreOf, buckets, nearest, pointer, scroll } = pix2act.advisor;
  const { listAncestors, listContainingBlocks, isScroller, clampDelta, getScrollport } = pix2act.scrollers;
  const { SCROLL_AXES, hitTest, isCrossOriginIframe, stopsScrollChaining } = pix2act;
  const [COARSE_STEP, FINE_STEP] = [50, 10];
  // What lies between the pointer and the intended scroller, from best to worst.
  const Obstacle = { NONE: 0, SCROLLER_AT_LIMIT: 1, WHEEL_LISTENER: 2, BLOCKING: 3 };

  const getElementAt = (point) => hitTest(point).findLast((hit) => hit.element)?.element ?? document.documentElement;
  const isInRange = (box, axis, position) => position >= box[axis.start] && position < box[axis.end];
  const containsPoint = (box, point) => SCROLL_AXES.every((axis) => isInRange(box, axis, point[axis.coordinate]));

  const findObstacle = (hitElement, { element, scroller, axis, delta }) => {
    const [path, ancestors] = [listAncestors(hitElement), listAncestors(element)];
    if (!path.includes(scroller) || isCrossOriginIframe(hitElement)) return Obstacle.BLOCKING;
    const obstacles = path.slice(0, path.indexOf(scroller)).map((node) => {
      if (clampDelta(node, axis, delta) || stopsScrollChaining(node, axis)) return Obstacle.BLOCKING;
      const canCancel = node.ownerDocument.defaultView.pix2act?.canCancelWheel(node);
      if (canCancel && !ancestors.includes(node)) return Obstacle.WHEEL_LISTENER;
      return isScroller(node, axis) ? Obstacle.SCROLLER_AT_LIMIT : Obstacle.NONE;
    });
    return Math.max(Obstacle.NONE, ...obstacles);
  };

  // Returns the scroll, a hover if the pointer is over something else, or null if no point scrolls `plan.scroller`.
  const createAdvice = (plan, { cursor, blockedElements }) => {
    const obstacles = new Map(blockedElements.map((element) => [element, Obstacle.BLOCKING]));
    const getObstacle = (point) => {
      const element = getElementAt(point);
      if (!obstacles.has(element)) obstacles.set(element, findObstacle(element, plan));
      return obstacles.get(element);
    };
    const scrollAdvice = plan.axis.coordinate === "y" ? scroll(plan.delta) : scroll(0, plan.delta);
    if (getObstacle(cursor) === Obstacle.NONE) return scrollAdvice;
    const scrollport = getScrollport(plan.scroller);
    const groups = Object.groupBy(
      buckets.filter((bucket) => containsPoint(scrollport, bucket)),
      getObstacle,
    );
    const best = Math.min(getObstacle(cursor), ...Object.keys(groups));
    if (best === Obstacle.BLOCKING) return null;
    if (best === getObstacle(cursor)) return scrollAdvice;
    const points = groups[best];
    const getMean = (name) => points.reduce((sum, point) => sum + point[name], 0) / points.length;
    const central = nearest({ x: getMean("x"), y: getMean("y") }, points);
    return pointer("hover")([central, ...points.filter((point) => point !== central)]);
  };

  // Moves the innermost scroller whose scrollport excludes the element's center, by half of that scrollport.
  const planScrollIntoView = (element, state) => {
    const center = centreOf(element);
    for (const scroller of listContainingBlocks(element)) {
      const scrollport = getScrollport(scroller);
      for (const axis of SCROLL_AXES) {
        const [position, size] = [center[axis.coordinate], scrollport[axis.end] - scrollport[axis.start]];
        if (isInRange(scrollport, axis, position)) continue;
        const distance =
          size < COARSE_STEP ? Math.ceil(size / 2) : COARSE_STEP * Math.max(1, Math.floor(size / 2 / COARSE_STEP));
        const delta = position < scrollport[axis.start] ? -distance : distance;
        if (!clampDelta(scroller, axis, delta)) continue;
        const advice = createAdvice({ element, scroller, axis, delta }, state);
        if (advice) return advice;
        // The scroller is itself out of view.
        const outer = scroller.parentNode === scroller.ownerDocument ? listAncestors(scroller)[1] : scroller;
        return outer ? planApproach(outer, state) : null;
      }
    }
    return null;
  };

  // Whether scrolling `scroller` moves `hitElement` together with `element`. A sticky or fixed header stays.
  const movesWithElement = (hitElement, { element, scroller, axis }) => {
    const [blocks, ancestors] = [[hitElement, ...listContainingBlocks(hitElement)], listAncestors(element)];
    if (!blocks.includes(scroller)) return false;
    const inner = blocks.slice(0, blocks.indexOf(scroller));
    return !inner.slice(inner.findLastIndex((block) => isScroller(block, axis)) + 1).some((block) => {
      const style = getComputedStyle(block);
      const hasInset = style[axis.start] !== "auto" || style[axis.end] !== "auto";
      return style.position === "sticky" && hasInset && !ancestors.includes(block);
    });
  };

  // The shortest scroll that brings a covered element to a bucket where the scroller's content is visible.
  const findUncoveringDelta = (plan) => {
    const { element, scroller, axis } = plan;
    const [box, scrollport] = [boxOf(element), getScrollport(scroller)];
    const crossAxis = SCROLL_AXES.find((other) => other !== axis);
    const visibleBuckets = buckets
      .filter((bucket) => containsPoint(scrollport, bucket) && isInRange(box, crossAxis, bucket[crossAxis.coordinate]))
      .filter((bucket) => movesWithElement(getElementAt(bucket), plan));
    const isVisibleAfter = (delta) => {
      const shift = clampDelta(scroller, axis, delta);
      return visibleBuckets.some((bucket) => isInRange(box, axis, bucket[axis.coordinate] + shift));
    };
    if (!visibleBuckets.length || isVisibleAfter(0)) return undefined; // what covers it would move with it
    const listDeltas = (step) => {
      const length = Math.ceil((scrollport[axis.end] - scrollport[axis.start]) / step);
      return Array.from({ length }, (_, index) => [-step * (index + 1), step * (index + 1)]).flat();
    };
    return [COARSE_STEP, FINE_STEP].flatMap(listDeltas).find(isVisibleAfter);
  };

  const planUncovering = (element, state) => {
    for (const scroller of listContainingBlocks(element)) {
      for (const axis of SCROLL_AXES.filter((axis) => isScroller(scroller, axis))) {
        const delta = findUncoveringDelta({ element, scroller, axis });
        const advice = delta && createAdvice({ element, scroller, axis, delta }, state);
        if (advice) return advice;
      }
    }
    return null;
  };

  // `state` is {cursor, blockedElements: those over which a scroll had no effect}. Null if no scroll helps.
  const planApproach = (element, state) => planScrollIntoView(element, state) ?? planUncovering(element, state);

  Object.assign(pix2act.advisor, { planApproach, getElementAt });
})();
