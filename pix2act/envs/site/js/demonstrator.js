// The scripted demonstrator of the family `site`.
(({ teach, boxOf, bucketsOn, click, key, keys, scroll, marking }) => {
  const { site } = pix2act;
  const SCROLL_DISTANCES = [500, 300, 200, 100];
  const SCROLL_OVERLAP = 130; // pixels that consecutive views share, which also covers a sticky header
  const MIN_VISIBLE_HEIGHT = 16;

  // The label's box was measured on the first screen, and has since moved with its control.
  const listMarks = ({ element, bounds, labelBox }) => {
    if (!labelBox) return [element];
    const [dx, dy] = [boxOf(element).left - bounds.left, boxOf(element).top - bounds.top];
    const { left, top, right, bottom } = labelBox;
    return [element, { left: left + dx, top: top + dy, right: right + dx, bottom: bottom + dy }];
  };

  const clickControl = (control) => {
    const buckets = bucketsOn(control.element).filter(({ x, y }) => site.reachesControl(control.index, x, y));
    if (buckets.length) return marking(click(buckets), listMarks(control));
    const { top, height } = boxOf(control.element);
    const direction = top > innerHeight - MIN_VISIBLE_HEIGHT ? 1 : top < SCROLL_OVERLAP && scrollY > 0 ? -1 : 0;
    if (!height || !direction) return null; // hidden or covered, by a click that was not the demonstrator's
    return scroll(direction * SCROLL_DISTANCES.find((distance) => distance <= innerHeight - SCROLL_OVERLAP));
  };

  // Some input types, such as email, do not expose their selection range.
  const isAllSelected = ({ value, selectionStart, selectionEnd }) =>
    (selectionEnd - selectionStart || getSelection().toString().length) === value.length;

  teach("site", () => {
    const { target, fields } = site.goal;
    const pendingFields = fields.filter(({ element, value }) => element.value !== value);
    // A screenshot shows neither an accidental change nor a mistyped password as wrong.
    if (site.hasChangedOtherField() || pendingFields.some(({ element, role }) => role === "password" && element.value)) return null;
    const focusedField = pendingFields.find(({ element }) => element.matches(":focus"));
    if (!focusedField) return clickControl(pendingFields[0] ?? target);
    const { element, value } = focusedField;
    return marking(!element.value || isAllSelected(element) ? keys(value) : key("ctrl a"), listMarks(focusedField));
  });
})(pix2act.advisor);
