// Tasks won by typing an answer, or by picking one for a field.
(({ one, all, query, quoted, boxOf, buckets, nearest, click, submit, key, keys, marking, fill, teach }) => {
  const focused = (field) => document.activeElement === field;
  const shown = (element) => Boolean(element?.checkVisibility());

  // Types `text` and submits it. `source` is what the text was read from.
  const answer = (field, text, source) => {
    const step = fill(field, String(text));
    if (!step) return submit();
    return focused(field) ? marking(step, source) : step;
  };

  teach(["enter-text", "enter-text-dynamic"], () => answer(one("#tt"), quoted()[0], all("#query .bold")));

  teach("enter-text-2", () => {
    const [name] = quoted();
    const text = query().includes("upper case") ? name.toUpperCase() : name.toLowerCase();
    return answer(one("#tt"), text, all("#query .bold"));
  });

  teach("text-transform", () => answer(one("#tt"), one("#captcha").textContent, all("#captcha span")));

  teach("visual-addition", () => {
    const blocks = all(".addition-block");
    return answer(one("#math-answer"), blocks.length, blocks);
  });

  const solving = (solve) => () => {
    const problem = one("#math-problem");
    return answer(one("#math-answer"), solve(problem.textContent.split(" ")), problem);
  };
  const calculate = (a, sign, b) => ({ "+": a + b, "-": a - b, x: a * b })[sign];
  const arithmetic = ([a, sign, b]) => calculate(Number(a), sign, Number(b));
  const algebra = ([a, sign, b, , result]) => {
    if (sign === "+") return result - (a === "x" ? b : a);
    return a === "x" ? Number(result) + Number(b) : a - result;
  };
  teach("simple-arithmetic", solving(arithmetic));
  teach("simple-algebra", solving(algebra));

  // The frame shows which part of a date or time input is highlighted, but the DOM does not tell.
  // The latest press stands in for that, until a key moves the highlight on.
  let latestPress = null;
  addEventListener("mousedown", (event) => (latestPress = { x: event.clientX, y: event.clientY }), true);
  addEventListener("keydown", () => (latestPress = null), true);

  // Typing from the first part overwrites every part, so a mistake needs no clearing.
  const enterParts = (value, strokes) => {
    const field = one("#tt");
    if (field.value === value) return submit();
    const { left, top, bottom } = boxOf(field);
    const onFirstPart = ({ x, y }) => x > left + 3 && x < left + 18 && y > top + 3 && y < bottom - 3;
    if (focused(field) && latestPress && onFirstPart(latestPress)) return keys(strokes);
    const firstPart = buckets.filter(onFirstPart);
    const middle = nearest({ x: left + 11, y: (top + bottom) / 2 }, firstPart);
    return marking(click([...new Set([middle, ...firstPart])]), field);
  };
  const askedDate = () => query().match(/(\d\d)\/(\d\d)\/(\d{4})/);
  const twoDigits = (number) => String(number).padStart(2, "0");

  teach("enter-date", () => {
    const [, month, day, year] = askedDate();
    return enterParts(`${year}-${month}-${day}`, month + day + year);
  });

  // Full parts advance by themselves. A colon does not advance, and a space opens the browser's picker.
  teach("enter-time", () => {
    const [, hour, minute, half] = query().match(/(\d+):(\d\d) ([AP]M)/);
    const hourOfDay = (hour % 12) + (half === "PM" ? 12 : 0);
    return enterParts(`${twoDigits(hourOfDay)}:${minute}`, twoDigits(hour) + minute + half);
  });

  teach(["choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay"], () => {
    const [date, month, day] = askedDate();
    const field = one("#datepicker");
    if (!shown(one(".ui-datepicker-calendar"))) {
      if (field.value === date) return submit();
      return click(focused(field) ? one("#query") : field); // the calendar opens only as the focus arrives
    }
    const days = all(".ui-datepicker-calendar td[data-month]");
    const monthsAhead = month - 1 - days[0].dataset.month;
    if (monthsAhead) return click(one(monthsAhead > 0 ? ".ui-datepicker-next" : ".ui-datepicker-prev"));
    return marking(click(days[day - 1]), [days[day - 1], one(".ui-datepicker-title")]);
  });

  teach(["use-autocomplete", "use-autocomplete-nodelay"], () => {
    const [start, end = ""] = quoted();
    const fits = (text) => text.startsWith(start) && text.endsWith(end);
    const [field, menu, typed] = [one("#tags"), one(".ui-autocomplete"), start.trim()];
    const openMenu = () => fill(field, typed) ?? (focused(field) ? key("ArrowDown") : click(field));
    if (!shown(menu)) return fits(field.value) ? submit() : openMenu();

    const fitting = all(".ui-autocomplete li").filter((item) => fits(item.textContent));
    const readable = fitting.filter((item) => boxOf(item).bottom <= innerHeight + 4);
    if (readable.length) return click(readable);
    if (fits(field.value)) return key("Enter");
    // A long list runs off the page. Going up from its end shows each hidden item in the field.
    if (fitting.length && field.value.startsWith(typed)) return key("ArrowUp");
    return openMenu();
  });
})(pix2act.advisor);
