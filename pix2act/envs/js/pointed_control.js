// Finds the control that was pointed at, and the buckets where a click would do the same.
(() => {
  const { boxOf, bucketsOn, bucketsOnControl, controlOf, elementAt, click, marking, teach } = pix2act.advisor;
  const ICON_SIZE = 40;

  // Here the exact place matters: it sets a value, or puts the caret.
  const isPositional = (element) =>
    element.matches("canvas, input[type=range], [role=slider]") ||
    element.isContentEditable ||
    (typeof element.selectionStart === "number" && element.value !== "");

  // Listeners cannot be seen, so a piece of text or an icon is taken to be a control too.
  const hasOwnText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const isIcon = (element) => Math.max(boxOf(element).width, boxOf(element).height) <= ICON_SIZE;

  teach("pointed", () => {
    const under = elementAt(pix2act.pointedAt);
    if (!under || under.matches("html, body") || isPositional(under)) return null;
    const control = controlOf(under);
    if (control) return marking(click(bucketsOnControl(control)) ?? click(under), control);
    if (!hasOwnText(under) && !isIcon(under)) return null;
    return marking(click(bucketsOn(under).filter((at) => elementAt(at) === under)), under);
  });
})();
