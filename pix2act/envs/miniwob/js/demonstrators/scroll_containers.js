// Tasks inside a scroll container. A scroll acts on the element under the cursor.
((advisor) => {
  const { one, query, quoted, boxOf, bucketsOn, nearest, pointer } = advisor;
  const { click, beginDrag, endDrag, submit, scroll, marking, fill, teach } = advisor;
  const hover = pointer("hover");
  const TEXTAREA_SCROLL_DISTANCE = 500;
  const [LONG_SCROLL_DISTANCE, SHORT_SCROLL_DISTANCE] = [160, 40]; // about four hours and one hour of the calendar

  const scrollContainer = (container, cursor, dy) =>
    container.contains(document.elementFromPoint(cursor.x, cursor.y)) ? scroll(dy) : hover(container);

  // The next step towards the top (`direction` -1) or the bottom (1) of `textarea`, or null once it is there.
  const scrollToEnd = (textarea, cursor, direction) => {
    const { scrollTop, scrollHeight, clientHeight } = textarea;
    if ((direction < 0 ? scrollTop : scrollHeight - clientHeight - scrollTop) <= 2) return null;
    return marking(scrollContainer(textarea, cursor, direction * TEXTAREA_SCROLL_DISTANCE), textarea);
  };

  // A Range cannot address a textarea's text, so the last `length` characters are measured in a temporary copy.
  const getSuffixBox = (textarea, length) => {
    const { font, letterSpacing, padding } = getComputedStyle(textarea);
    const { left, top } = boxOf(textarea);
    const [copy, suffix] = [document.createElement("div"), document.createElement("span")];
    copy.style.cssText = `position: fixed; visibility: hidden; box-sizing: border-box; white-space: pre-wrap;
      left: ${left + textarea.clientLeft}px; top: ${top + textarea.clientTop - textarea.scrollTop}px;
      width: ${textarea.clientWidth}px; padding: ${padding}; font: ${font}; letter-spacing: ${letterSpacing}`;
    suffix.textContent = textarea.value.slice(-length);
    copy.append(textarea.value.slice(0, -length), suffix);
    document.documentElement.append(copy);
    const box = suffix.getBoundingClientRect();
    copy.remove();
    return box;
  };

  teach("scroll-text", (cursor) => {
    const textarea = one("#text-area");
    if (textarea.value !== textarea.defaultValue) return null;
    const lastWord = textarea.value.split(" ").at(-1);
    const enterWord = () => fill(one("#answer-input"), lastWord.replace(/\W/g, "")) ?? submit();
    return scrollToEnd(textarea, cursor, 1) ?? marking(enterWord(), getSuffixBox(textarea, lastWord.length));
  });

  teach("scroll-text-2", (cursor) => {
    const textarea = one("#text-area");
    return scrollToEnd(textarea, cursor, query().includes("bottom") ? 1 : -1) ?? marking(submit(), textarea);
  });

  // The calendar consists of half-hour slots. `duration`, `firstSlot` and `endSlot` (exclusive) count them.
  const parseEventRequest = () => {
    const [, amount, unit, hour, period] = query().match(/a ([\d.]+) (min|hour).* between (\d+)([AP]M)/);
    const firstSlot = 2 * ((hour % 12) + (period === "PM" ? 12 : 0));
    return { duration: unit === "min" ? amount / 30 : amount * 2, firstSlot, endSlot: firstSlot + 8 };
  };
  const getSlot = (index) => one(`#hh-${index}`);

  // The release must land on the new event, which is narrower than a slot and offset by up to 2 pixels.
  const listSlotBuckets = (index) => {
    const box = boxOf(getSlot(index));
    return bucketsOn(getSlot(index)).filter(
      ({ x, y }) => x > box.left + 6 && x < box.left + 92 && y > box.top + 1 && y < box.bottom - 3,
    );
  };

  const completeDialog = (dialog, cursor, { duration, firstSlot, endSlot }) => {
    const [area, box] = [one("#area"), boxOf(dialog)];
    const direction = box.top < boxOf(area).top - 4 ? -1 : Number(box.bottom > boxOf(area).bottom + 4);
    if (direction) return marking(scrollContainer(area, cursor, direction * SHORT_SCROLL_DISTANCE), dialog);
    const [start, end] = [Number(one("#newEvent").dataset.start), Number(one("#newEvent").dataset.end)];
    const times = [one("#time-start"), one("#time-end")];
    if (end - start !== duration || start < firstSlot || end > endSlot) return marking(click(one(".cancel")), times);
    return fill(one("#event-name"), quoted()[0]) ?? marking(click(one(".create")), [one("#event-name"), ...times]);
  };

  teach("daily-calendar", (cursor) => {
    const request = parseEventRequest();
    const { duration, firstSlot, endSlot } = request;
    const [area, dialog, newEvent] = [one("#area"), one("#create-event"), one("#newEvent")];
    if (cursor.pressed) {
      const pressedSlot = document.elementFromPoint(cursor.x, cursor.y).id.match(/^hh-(\d+)$/);
      const lastSlot = Number(pressedSlot?.[1]) + duration - 1;
      const label = getSlot(lastSlot) && marking(endDrag(listSlotBuckets(lastSlot)), getSlot(lastSlot));
      return label ?? endDrag(nearest(cursor));
    }
    if (dialog) return completeDialog(dialog, cursor, request);
    if (newEvent && click(newEvent)) return click(newEvent); // a release missed the event; this one opens the dialog

    const [areaBox, windowTop] = [boxOf(area), boxOf(getSlot(firstSlot)).top];
    if (windowTop >= areaBox.bottom) return scrollContainer(area, cursor, LONG_SCROLL_DISTANCE);
    if (boxOf(getSlot(endSlot)).top <= areaBox.top) return scrollContainer(area, cursor, -LONG_SCROLL_DISTANCE);
    const slots = Array.from({ length: endSlot - firstSlot }, (_, offset) => firstSlot + offset);
    const freeSlots = slots.filter((index) => listSlotBuckets(index).length >= 8); // visible and not under an event
    const starts = freeSlots.filter((index, position) => freeSlots[position + duration - 1] === index + duration - 1);
    if (starts.length) return marking(beginDrag(starts.flatMap(listSlotBuckets)), getSlot(starts[0]));
    const direction = windowTop < areaBox.top - SHORT_SCROLL_DISTANCE ? -1 : 1;
    return scrollContainer(area, cursor, direction * SHORT_SCROLL_DISTANCE);
  });
})(pix2act.advisor);
