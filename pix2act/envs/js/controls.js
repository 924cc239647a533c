// Which control a click lands on, and which buckets land on the same one.
(() => {
  const { bucketsOn, isElement } = pix2act.advisor;
  const ROLES = ["button", "link", "checkbox", "radio", "switch", "tab", "option", "menuitem", "treeitem"];
  const CONTROL = [
    "a[href], button, input, select, textarea, label, option, summary, [onclick]",
    ...ROLES.map((role) => `[role=${role}]`),
  ].join();

  // The cursor is inherited, so the control is the outermost element that shows a hand.
  const showsHand = (element) => isElement(element) && getComputedStyle(element).cursor === "pointer";
  const isControl = (element) => element.matches(CONTROL) || (showsHand(element) && !showsHand(element.parentNode));

  // A click on a label is a click on its field.
  const controlOf = (element) => {
    while (element && !isControl(element)) element = element.parentElement;
    return element?.localName === "label" ? (element.control ?? element) : element;
  };

  // As seen from where `beside` is: a component's own parts count as the component.
  const elementAt = (point, beside = document) => {
    const { x, y } = pix2act.hitTest(point).find((hit) => hit.element?.ownerDocument === beside.ownerDocument) ?? point;
    return beside.getRootNode().elementFromPoint(x, y);
  };

  // The buckets on an element, the most central first, without those on another control inside it. The label of a
  // checkbox or radio button is as good as the box.
  const bucketsOnControl = (element) => {
    const labels = element.matches("[type=checkbox], [type=radio]") ? (element.labels ?? []) : [];
    const hits = [...new Set([element, ...labels].flatMap(bucketsOn))];
    const own = hits.filter((at) => controlOf(elementAt(at, element)) === controlOf(element));
    return own.length ? own : hits;
  };

  Object.assign(pix2act.advisor, { controlOf, elementAt, bucketsOnControl });
})();
