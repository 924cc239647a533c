// Tasks whose answer is not in the first frame. Each policy is memoryless: it uses only the current frame.
((advisor) => {
  const { one, all, named, query, boxOf, bucketsOn, nearest, distance, pointer } = advisor;
  const { click, submit, key, keys, marking, teach } = advisor;
  const hover = pointer("hover");

  teach("generate-number", () => {
    const display = one("#display-number");
    const number = Number(display.textContent); // NaN before the first click, which satisfies no condition
    const [, condition, bound] = query().match(/(less|greater|odd|even)(?: than (\d+))?/);
    const results = { less: number < bound, greater: number > bound, odd: number % 2 === 1, even: number % 2 === 0 };
    return marking(click(one(results[condition] ? "#submit" : "#generate")), display);
  });

  // The feedback shows only the latest guess, so the search is linear, from the middle of the range.
  const [FIRST_GUESS, SPIN_BUTTON_WIDTH] = [5, 20];
  teach("guess-number", () => {
    const [field, feedback] = [one("#tt"), one("#lower:not(.hide), #higher:not(.hide)")];
    const guess = feedback ? Number(feedback.firstElementChild.textContent) + (feedback.id === "lower" ? -1 : 1) : NaN;
    const expected = guess >= 0 && guess <= 9 ? guess : FIRST_GUESS;
    const isFocused = document.activeElement === field;
    const chooseLabel = () => {
      if (field.value === String(expected)) return isFocused ? key("Enter") : submit();
      if (!isFocused) return click(bucketsOn(field).filter(({ x }) => x < boxOf(field).right - SPIN_BUTTON_WIDTH));
      if (/^\d$/.test(field.value)) return key(field.value < expected ? "ArrowUp" : "ArrowDown");
      const isEmpty = !field.value && !field.validity.badInput;
      return isEmpty || getSelection().type === "Range" ? keys(expected) : key("ctrl a");
    };
    return marking(chooseLabel(), [feedback, field]);
  });

  // One card is visible at a time, so this is optimal stopping: a card is submitted if it reaches its threshold.
  const CARD_THRESHOLDS = [12, 9, 0];
  teach("find-greatest", () => {
    const cards = all(".card");
    const index = cards.findIndex((card) => !card.matches(".hidden"));
    if (index < 0) return click(cards[0]);
    const isAccepted = Number(cards[index].textContent) >= CARD_THRESHOLDS[index];
    return marking(click(isAccepted ? one("#submit") : cards[index + 1]), cards[index]);
  });

  // The first click replaces the other numbers by identical squares. A wrong square still earns partial credit.
  teach("ascending-numbers", () => {
    const squares = all("svg rect").sort((a, b) => boxOf(a).top - boxOf(b).top); // document order is the answer
    return click(squares.length ? squares : named("svg text", "1"));
  });

  // Every point of the area is within 40 pixels of a probe, where a click earns at least partial credit.
  const PROBES = [
    ...[30, 80, 130].map((x) => nearest({ x, y: 84 })),
    ...[130, 80, 30].map((x) => nearest({ x, y: 141 })),
  ];
  teach("hot-cold", (cursor) => {
    const signal = one("#signal");
    const isInArea = document.elementFromPoint(cursor.x, cursor.y) === one("#touch-area");
    if (!signal || !isInArea) return hover(PROBES[0]);
    if (!signal.matches(".ice-cold")) return marking(click(nearest(cursor)), signal);
    const probe = nearest(cursor, PROBES);
    const nextProbe = distance(cursor, probe) > 12 ? probe : PROBES[(PROBES.indexOf(probe) + 1) % PROBES.length];
    return marking(hover(nextProbe), signal);
  });
})(pix2act.advisor);
