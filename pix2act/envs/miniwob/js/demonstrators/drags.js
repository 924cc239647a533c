// Tasks won by dragging.
((advisor) => {
  const { one, all, query, boxOf, centreOf, distance, buckets, nearest, bucketsOn } = advisor;
  const { click, beginDrag, endDrag, marking, teach } = advisor;

  const between = (value, low, high) => value >= low && value <= high;
  const within = (at, box, margin = 0) =>
    between(at.x, box.left + margin, box.right - margin) && between(at.y, box.top + margin, box.bottom - margin);
  const nearestFirst = (point, among) => among.toSorted((a, b) => distance(a, point) - distance(b, point));
  const under = (at) => document.elementFromPoint(at.x, at.y);
  const submit = () => click(one("#area button"));

  // Ends a wrong grab without moving anything. A release on a pressed button would click it.
  const letGo = (cursor) => {
    if (under(cursor)?.tagName !== "BUTTON") return endDrag(nearest(cursor));
    return endDrag(one("#query"));
  };

  teach("drag-box", (cursor) => {
    const [small, large] = [one("#draggableSmall"), one("#draggableLarge")];
    const [from, to] = [centreOf(small), centreOf(large)];
    // The page allows the centres to be 14 pixels apart each way.
    const near = (a, b, limit) => Math.abs(a.x - b.x) <= limit && Math.abs(a.y - b.y) <= limit;
    if (!cursor.pressed) return near(from, to, 12) ? submit() : beginDrag(small);
    if (under(cursor) !== small) return letGo(cursor);
    const ideal = { x: cursor.x + to.x - from.x, y: cursor.y + to.y - from.y };
    const drops = buckets.filter((at) => near(at, ideal, 9));
    return marking(endDrag(nearestFirst(ideal, drops)), large);
  });

  // A dragged shape follows the pointer even where the drawing's edge hides it.
  const heldShape = (cursor, shapes) =>
    shapes.find((shape) => shape === under(cursor)) ??
    shapes.find((shape) => shape.hasAttribute("transform") && distance(centreOf(shape), cursor) < 6);

  // No frame shows where the shape began, so it goes to an edge that it never begins near.
  teach(["drag-circle", "drag-single-shape"], (cursor) => {
    const [shape, area] = [one("svg :is(circle, rect, polygon)"), boxOf(one("svg"))];
    const direction = query().split(" ")[3];
    const past = (at) =>
      ({
        left: area.left + 33 - at.x,
        right: at.x - area.left - 126,
        up: area.top + 33 - at.y,
        down: at.y - area.top - 86,
      })[direction];
    if (!cursor.pressed) return past(centreOf(shape)) >= 6 ? submit() : beginDrag(shape);
    if (!heldShape(cursor, [shape])) return letGo(cursor);
    const drops = buckets.filter((at) => past(at) >= 14 && within(at, area, 4));
    const awkwardness = (at) => 3 * Math.abs(past(at) - 22) + distance(at, cursor);
    return endDrag(drops.sort((a, b) => awkwardness(a) - awkwardness(b)));
  });

  // The page counts a shape as inside when its top left corner is.
  const getCorner = (shape) => ({ x: boxOf(shape).left, y: boxOf(shape).top });
  const SHAPE_TAGS = { rectangles: "rect", circles: "circle", triangles: "polygon" };
  const dropInto = (container) => {
    const drops = buckets.filter((at) => within(at, boxOf(container), 14));
    return marking(endDrag(nearestFirst(centreOf(container), drops)), container);
  };

  teach("drag-shapes", (cursor) => {
    const container = one("#shape-container");
    const box = boxOf(container);
    const shapes = all("rect, circle, polygon").filter((shape) => shape !== container);
    const tag = SHAPE_TAGS[query().split(" ")[2]];
    const isPlaced = (shape) =>
      within(getCorner(shape), { ...box.toJSON(), right: box.right - 6, bottom: box.bottom - 6 }, 2);
    const intrudes = (shape) => within(getCorner(shape), { ...box.toJSON(), left: box.left - 6, top: box.top - 6 });

    if (!cursor.pressed) {
      // Intruders go first, before another shape is dropped over them.
      const intruders = shapes.filter((shape) => shape.tagName !== tag && intrudes(shape));
      const waiting = shapes.filter((shape) => shape.tagName === tag && !isPlaced(shape));
      return intruders.length + waiting.length ? beginDrag(intruders.length ? intruders : waiting) : submit();
    }
    const held = heldShape(cursor, shapes);
    if (!held) return letGo(cursor);
    if (held.tagName === tag) return dropInto(container);
    const area = boxOf(one("#area_svg"));
    const taken = [container, one("#subbtn"), ...shapes.filter((shape) => shape !== held)].map(boxOf);
    const free = buckets.filter((at) => within(at, area, 8) && !taken.some((other) => within(at, other, -13)));
    return endDrag(nearestFirst(cursor, free));
  });

  teach("drag-shapes-2", (cursor) => {
    const [leftContainer, rightContainer] = all("#shape-container");
    const shapes = all("rect:not(#shape-container), circle, polygon");
    const category = query().split(" ")[2];
    const isInCategory = (shape) => shape.tagName === SHAPE_TAGS[category] || shape.getAttribute("fill") === category;
    const getContainer = (shape) => (isInCategory(shape) ? leftContainer : rightContainer);
    if (!cursor.pressed) {
      const isPlaced = (shape) => within(getCorner(shape), boxOf(getContainer(shape)), 2);
      const remainingShapes = shapes.filter((shape) => !isPlaced(shape));
      return beginDrag(remainingShapes) ?? submit();
    }
    const held = heldShape(cursor, shapes);
    return held ? dropInto(getContainer(held)) : letGo(cursor);
  });

  // The textarea's first size is not shown either, so it ends outside the range that first sizes are drawn from.
  teach("resize-textarea", (cursor) => {
    const [dimension, change] = all("#query .bold").map((word) => word.textContent);
    const [frame, grip] = [one(".ui-wrapper"), one(".ui-resizable-se")];
    const [smallest, largest] = { width: [56, 101], height: [56, 76] }[dimension];
    const past = (size) => (change === "larger" ? size[dimension] - largest : smallest - size[dimension]);
    const box = boxOf(frame);
    if (!cursor.pressed) return past(box) >= 8 ? marking(submit(), frame) : beginDrag(grip);
    if (under(cursor) !== grip) return letGo(cursor);
    const sizeAfter = (at) => ({ width: box.width + at.x - cursor.x, height: box.height + at.y - cursor.y });
    const usable = ({ width, height }) => width >= 20 && height >= 20;
    const drops = buckets.filter((at) => past(sizeAfter(at)) >= 15 && usable(sizeAfter(at)));
    const awkwardness = (at) => 3 * Math.abs(past(sizeAfter(at)) - 26) + distance(at, cursor);
    return marking(endDrag(drops.sort((a, b) => awkwardness(a) - awkwardness(b))), frame);
  });

  // Sortable lists. Once an item has moved, a blank keeps its place among the slots.
  const lifted = () => one(".ui-sortable-helper");
  const slots = () => all("#sortable li:not(.ui-sortable-helper)");
  const itemIn = (slot) => (slot.matches(".ui-sortable-placeholder") ? lifted() : slot);
  const heldSlot = (cursor) => one(".ui-sortable-placeholder") ?? under(cursor)?.closest("#sortable li");

  // Where jQuery UI puts the item in slot `from` after one move of the pointer. The pointer must reach the far half of
  // another item. In a grid, any move to the right or down lands after that item, even one that also goes up.
  const landing = (boxes, inGrid, from, start, at) => {
    const over = boxes.findIndex((box) => at.x >= box.left && at.x < box.right && at.y >= box.top && at.y < box.bottom);
    if (over < 0 || over === from) return from;
    const [box, dx, dy] = [boxes[over], at.x - start.x, at.y - start.y];
    const [moved, pastMiddle] =
      inGrid && dx ? [dx, at.x - box.left - box.width / 2] : [dy, at.y - box.top - box.height / 2];
    if (moved * pastMiddle <= 0) return from;
    const after = dy > 0 || (inGrid && dx > 0);
    return over + after - (over > from);
  };

  // The drops that take the item in slot `from` to slot `to`, those with the most such neighbours first.
  const dropsInto = (from, to, start) => {
    const boxes = slots().map(boxOf);
    const inGrid = getComputedStyle(slots()[0]).float !== "none";
    // The page rounds boxes, so a drop counts only if it would land the same a pixel to either side.
    const shifted = (shift) => boxes.map((box) => new DOMRect(box.x + shift, box.y + shift, box.width, box.height));
    const layouts = [shifted(-0.75), shifted(0.75)];
    const drops = buckets.filter((at) => layouts.every((layout) => landing(layout, inGrid, from, start, at) === to));
    const support = (at) => drops.reduce((sum, other) => sum + Math.exp(-distance(at, other) / 10), 0);
    const supports = new Map(drops.map((at) => [at, support(at)]));
    return drops.sort((a, b) => supports.get(b) - supports.get(a));
  };

  const slotNamed = (place, from, inGrid) => {
    const [word] = place.split(" ");
    const row = inGrid ? 3 : 1;
    if (word !== "to") return from + { up: -row, down: row, left: -1, right: 1 }[word];
    if (!inGrid) return /top/.test(place) ? 0 : /bottom/.test(place) ? 4 : place.match(/\d/)[0] - 1;
    return 4 + 3 * (/bottom/.test(place) - /top/.test(place)) + /right/.test(place) - /left/.test(place);
  };

  teach(["drag-items", "drag-items-grid"], (cursor) => {
    const [, name, place] = query().match(/^Drag (.+?) (to the .+|\w+ by one.*)$/);
    const inGrid = slots().length === 9;
    const from = slots().findIndex((slot) => itemIn(slot).textContent === name);
    const to = slotNamed(place, lifted() ? OLDIX - 1 : from, inGrid);
    const slot = slots()[from];
    if (!cursor.pressed) {
      // From near a cell's edge, some other cells cannot be reached in one move.
      const grips = bucketsOn(slot).filter((at) => !inGrid || within(at, boxOf(slot), 10));
      return marking(beginDrag(grips), slot);
    }
    if (heldSlot(cursor) !== slot) return lifted() ? null : letGo(cursor); // any finished drag ends the episode
    const drop = endDrag(from === to ? nearest(cursor) : dropsInto(from, to, cursor));
    return marking(drop, slots()[to]) ?? (lifted() ? null : letGo(cursor));
  });

  // A number that is smaller than the one above it moves up. One place is taught, since that takes one comparison.
  teach("drag-sort-numbers", (cursor) => {
    const numbers = slots().map((slot) => Number(itemIn(slot).textContent));
    if (!cursor.pressed) {
      const misplaced = slots().filter((_, index) => numbers[index] < numbers[index - 1]);
      return misplaced.length ? beginDrag(misplaced) : submit();
    }
    const from = slots().indexOf(heldSlot(cursor));
    const better = [];
    for (let to = from - 1; numbers[to] > numbers[from]; to--) better.push(to);
    if (!better.length) return letGo(cursor);
    const drops = better.flatMap((to) => dropsInto(from, to, cursor));
    return marking(endDrag(drops), slots()[better[0]]);
  });
})(pix2act.advisor);
