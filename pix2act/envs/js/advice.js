// What a scripted demonstrator is written with. A demonstrator looks at the page's current state and returns advice:
// the action to teach, the other buckets that would be as right, and the boxes that the decision rests on.
// It returns null where the episode can no longer be won.
pix2act.makeAdvisor = (xs, ys) => {
  const demonstrators = {};

  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const named = (selector, text) => all(selector).filter((element) => element.textContent === text);
  const query = () => one("#query").textContent.replace(/\s+/g, " ").trim();
  const quoted = () => [...query().matchAll(/"([^"]*)"/g)].map((match) => match[1]);
  const boxOf = (element) => pix2act.mapBoxFromDocument(element.ownerDocument, element.getBoundingClientRect());
  const isElement = (value) => value?.nodeType === Node.ELEMENT_NODE; // `instanceof` fails for an iframe's elements
  const centreOf = (element) => {
    const box = boxOf(element);
    return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  };
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  // A bucket is {column, row} on the grid and {x, y} in pixels.
  const buckets = ys.flatMap((y, row) => xs.map((x, column) => ({ column, row, x, y })));
  const findNearestIndex = (values, target) =>
    values.reduce((best, value, index) => (Math.abs(value - target) < Math.abs(values[best] - target) ? index : best), 0);
  const nearest = (point, among) =>
    among
      ? among.reduce((a, b) => (distance(b, point) < distance(a, point) ? b : a))
      : buckets[findNearestIndex(ys, point.y) * xs.length + findNearestIndex(xs, point.x)];

  // In row-major order. It does not scan `buckets`, of which a large page has tens of thousands.
  const listIndicesIn = (values, start, end) => [...values.keys()].filter((i) => values[i] >= start && values[i] < end);
  const listBucketsIn = ({ left, top, right, bottom }) => {
    const columns = listIndicesIn(xs, left, right);
    return listIndicesIn(ys, top, bottom).flatMap((row) => columns.map((column) => buckets[row * xs.length + column]));
  };

  // The buckets whose click lands on an element or inside it, the most central first.
  const bucketsOn = (element) => {
    const box = boxOf(element);
    const isHit = (at) => pix2act.hitTest(at).some((hit) => pix2act.isDrawnIn(hit.element, element));
    const hits = listBucketsIn(box).filter(isHit);
    const mean = (axis) => hits.reduce((sum, at) => sum + at[axis], 0) / hits.length;
    const middle = { x: mean("x"), y: mean("y") };
    return hits.sort((a, b) => distance(a, middle) - distance(b, middle));
  };

  // The buckets that score within `slack` of the best one, best first.
  const bestBuckets = (scoreOf, slack = 0, among = buckets) => {
    const scored = among.map((at) => [scoreOf(at), at]).filter(([score]) => Number.isFinite(score));
    scored.sort((a, b) => b[0] - a[0]);
    return scored.filter(([score]) => score >= scored[0][0] - slack).map(([, at]) => at);
  };

  // `targets` are elements or buckets. All are right, and the first is the one to teach.
  const pointer = (verb) => (targets) => {
    const list = [targets].flat().filter(Boolean);
    const right = list.flatMap((target) => (isElement(target) ? bucketsOn(target) : target));
    if (!right.length) return null;
    const marks = list.filter(isElement);
    return { action: `${verb} ${right[0].column} ${right[0].row}`, right, marks };
  };
  const [click, doubleClick, beginDrag, endDrag] = ["click", "double_click", "begin_drag", "end_drag"].map(pointer);
  const submit = () => click(one("#subbtn")); // MiniWoB++'s usual button
  const key = (name) => ({ action: `key ${name}` });
  const keys = (text) => ({ action: `keys ${text}` });
  const scroll = (dy, dx = 0) => ({ action: dx ? `scroll ${dy} ${dx}` : `scroll ${dy}` });

  // Replaces the boxes that the advice rests on: elements, ranges or {left, top, right, bottom}.
  const marking = (advice, marks) => advice && { ...advice, marks: [marks].flat().filter(Boolean) };

  // The next step towards `field` holding `text`, or null when it does.
  const fill = (field, text) => {
    if (field.value === text) return null;
    if (document.activeElement !== field) return click(field);
    const allSelected = field.selectionStart === 0 && field.selectionEnd === field.value.length;
    if (!allSelected) return key("ctrl a");
    return text ? keys(text) : key("Backspace");
  };

  // The boxes of the first whole-word occurrence of `text` in a text node of `element`, one per line.
  const findTextBoxes = (element, text) => {
    const pattern = new RegExp(`(?<!\\w)${text.replace(/\W/g, "\\$&")}(?!\\w)`);
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const start = walker.currentNode.data.search(pattern);
      if (start < 0) continue;
      const range = new Range();
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + text.length);
      return [...range.getClientRects()];
    }
    return [];
  };

  // `fill`, with the occurrence of `text` in the element `source` marked at the step that types it.
  const fillFrom = (field, text, source = one("#query")) => {
    const step = fill(field, text);
    return step?.action.startsWith("keys ") ? marking(step, findTextBoxes(source, text)) : step;
  };

  // Whether `element` is rendered and `container` clips at most 2 pixels of its top or bottom.
  const isInScrollport = (element, container) => {
    const [box, scrollport] = [boxOf(element), boxOf(container)];
    const bottom = Math.min(scrollport.top + container.clientTop + container.clientHeight, innerHeight);
    return element.checkVisibility() && box.top >= scrollport.top - 2 && box.bottom <= bottom + 2;
  };
  const isScrolledToEnd = (container) => container.scrollTop + container.clientHeight >= container.scrollHeight - 1;

  // Scrolls `container` by `dy`, after a hover if `cursor` is outside it.
  const scrollContainer = (container, cursor, dy) =>
    container.contains(document.elementFromPoint(cursor.x, cursor.y))
      ? scroll(dy)
      : pointer("hover")(bucketsOn(container));

  const teach = (tasks, demonstrator) => [tasks].flat().forEach((task) => (demonstrators[task] = demonstrator));
  const knows = (task) => task in demonstrators;

  // `cursor` is {x, y, pressed}: what the frame shows of the pointer.
  const advise = (task, cursor) => {
    const advice = demonstrators[task](cursor);
    if (!advice) return null;
    const boxes = (advice.marks ?? []).map((mark) => (mark.getBoundingClientRect ? boxOf(mark) : mark));
    return JSON.stringify({
      action: advice.action,
      buckets: (advice.right ?? []).flatMap((at) => [at.column, at.row]),
      marks: boxes.map((box) => [box.left, box.top, box.right, box.bottom].map(Math.round)),
    });
  };

  return {
    ...{ one, all, named, query, quoted, boxOf, centreOf, distance, buckets, nearest, bucketsOn, bestBuckets },
    ...{ click, doubleClick, beginDrag, endDrag, submit, key, keys, scroll, marking, fill, teach, knows, advise },
    ...{ findTextBoxes, fillFrom, isInScrollport, isScrolledToEnd, scrollContainer },
    ...{ isElement, pointer, listBucketsIn },
  };
};
