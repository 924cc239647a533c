// Whether the wheel has the same effect at two [x, y] points. `getEventListeners` is DevTools' console function.
function hasSameScrollTarget(first, second, getEventListeners) {
  const MAX_JITTER_PIXELS = 24;
  const POSITION_SENSITIVE_SELECTOR = "iframe, frame, object, embed, canvas"; // their content is opaque to this script

  // Hidden overflow counts, since a script may scroll it.
  const hasOverflow = (element, axis) =>
    getComputedStyle(element)[axis.overflow] !== "visible" && element[axis.contentSize] > element[axis.clientSize] + 1;
  const handlesWheel = (element) =>
    element.matches(POSITION_SENSITIVE_SELECTOR) ||
    pix2act.SCROLL_AXES.some((axis) => hasOverflow(element, axis)) ||
    ["wheel", "mousewheel"].some((type) => type in getEventListeners(element));
  const findTarget = ([x, y]) => {
    let element = pix2act.innermostAt(x, y);
    while (element && !handlesWheel(element)) element = pix2act.outerOf(element);
    return element && element !== document.body ? element : document.documentElement;
  };

  const target = findTarget(first);
  const isNear = Math.hypot(first[0] - second[0], first[1] - second[1]) <= MAX_JITTER_PIXELS;
  return target === findTarget(second) && (isNear || !target.matches(POSITION_SENSITIVE_SELECTOR));
}
