// The kinds of generated page. A scene takes `count(low, high)`, which shrinks when a page did not fit, and returns:
//   content, instruction   what to show
//   settings               [{control, value, label}] to make first
//   target                 the action that then wins
//   opener, evidence       the tab that reveals the target, and the text that singles it out, if any
((practice) => {
  const { chance, between, pick, times, shuffled, some, list, fresh, label, anyWord } = practice;
  const { VERBS, PLACES, OPTIONS, NAMING_KINDS, DETAIL_KINDS } = practice;
  const { make, input, action, actions, note, avatar, quote, joined, clickOn, caption, mention } = practice;
  const { textQuestion, radioQuestion, selectQuestion, flagQuestion, formOf, confirmation, submitRow } = practice;
  const MAX_STEPS = 6;

  const then = () => pick([" and ", ", then ", " and then "]);
  const grid = (columns, children) => {
    const element = make("div.cards", children);
    element.style.setProperty("--columns", columns);
    return element;
  };

  const namedThing = (count) => {
    const words = () => pick([VERBS, PLACES, PLACES, OPTIONS]);
    const values = (name) => {
      const makeValue = pick(NAMING_KINDS).style();
      return times(count(2, 6), () => action(name, fresh(makeValue)));
    };
    const prose = () => make("p", times(count(5, 14), () => [chance(0.3) ? action("a", label(words(), 0.4)) : anyWord(), " "]).flat());
    const groups = [
      () => make(pick(["div.line.wrap", "div.line.wrap.end", "div.line.wrap.spread"]), actions(pick(["button", "a"]), words(), count(2, 6))),
      () => make("div.line.tabs", actions("span", PLACES, count(2, 4))),
      () => make("div", values("div.item")),
      () => make("div.stack.start", values(pick(["a", "button"]))),
      () => grid(between(2, 3), actions("div.card.tile", words(), count(3, 6))),
      () => make("div.line.start", make("div.stack.sidebar", actions(pick(["a", "div"]), PLACES, count(3, 6))), prose()),
      prose,
    ];
    const content = make("div.stack", some(groups, count(1, 2)).map((group) => group()));
    const target = pick(content.querySelectorAll(".action"));
    if (!target) return namedThing(count);
    const [text, noun] = [target.textContent, { A: "link", BUTTON: "button" }[target.tagName] ?? "item"];
    const instruction = pick([
      clickOn(text), clickOn(text), `click the ${quote(text)} ${noun}`, `click on the ${noun} ${quote(text)}`,
      `${pick(list("open go_to show"))} ${quote(text)}`, `find ${quote(text)} and click it`,
    ]);
    return { content, instruction, target };
  };

  const tabs = (count) => {
    const isMenu = chance(0.4);
    const openers = times(count(2, 4), () => make(isMenu ? "button.opener" : "span.opener", label(PLACES)));
    const itemName = isMenu ? "div.item" : pick(["button", "a"]);
    for (const opener of openers) {
      opener.panel = make(isMenu ? "div.card" : "div.line.wrap", actions(itemName, pick([VERBS, OPTIONS]), count(2, 5)));
      opener.panel.hidden = true;
    }
    const bar = make(isMenu ? "div.line" : "div.line.tabs", openers);
    if (!isMenu) practice.reveal(openers[0]);
    const opener = pick(openers);
    const target = pick(opener.panel.children);
    const [place, noun] = [quote(opener.textContent), isMenu ? "menu" : "tab"];
    const instruction = pick([
      `open the ${place} ${noun}${then()}${clickOn(target.textContent)}`, `${clickOn(target.textContent)} under ${place}`,
      `in the ${place} ${noun}, ${clickOn(target.textContent)}`, `go to ${place} > ${quote(target.textContent)}`,
    ]);
    const content = make(isMenu ? "div.stack.start" : "div.stack", bar, openers.map((each) => each.panel));
    return { content, instruction, target, opener };
  };

  // Rows of values with `controls(key)` at their start or end, as a table, a list or cards.
  const records = (count, controls, controlsFirst) => {
    const [naming, details] = [pick(NAMING_KINDS), some([...NAMING_KINDS, ...DETAIL_KINDS, ...DETAIL_KINDS], count(0, 2))];
    const kinds = chance(0.7) ? [naming, ...details] : shuffled([naming, ...details]);
    const [captions, makers] = [kinds.map((kind) => caption(kind.captions)), kinds.map((kind) => kind.style())];
    const keyColumn = kinds.indexOf(naming);
    const detailStyle = pick(["span", "span", "span.muted", "span.badge"]);
    const rows = times(count(3, 7), () => {
      const texts = makers.map((maker, column) => (NAMING_KINDS.includes(kinds[column]) ? fresh(maker) : maker()));
      const cells = texts.map((text, column) => make(column === keyColumn ? "span" : detailStyle, text));
      return { cells, key: cells[keyColumn], controls: controls(cells[keyColumn].textContent) };
    });
    const arranged = (cells, own) => (controlsFirst ? [own, ...cells] : [...cells, own]);
    const [hasHead, hasAvatar, stacked] = [chance(0.8), chance(0.25), chance(0.3)];
    const table = () =>
      make(
        "table",
        hasHead && make("tr", arranged(captions, pick(["", "", controlsFirst ? "" : "Actions"])).map((text) => make("th", text))),
        rows.map((row) => make("tr", arranged(row.cells, make("div.line", row.controls)).map((cell) => make("td", cell)))),
      );
    const item = (row) =>
      make("div.item.line", arranged([hasAvatar && avatar(), make(stacked ? "div.above.grow" : "div.line.grow", row.cells)], make("div.line", row.controls)));
    const card = (row) => make("div.card.stack.start", arranged(row.cells, make("div.line", row.controls)));
    const columns = Math.max(1, Math.min(between(2, 4), Math.floor(innerWidth / 130)));
    const content = pick([table, table, table, () => make("div", rows.map(item)), () => make("div", rows.map(item)), () => grid(columns, rows.map(card))])();
    const name = (row) => (chance(0.35) ? `${mention(captions[keyColumn])} ` : "") + quote(row.key.textContent);
    return { content, rows, name };
  };

  const rowAction = (count) => {
    const verbs = times(count(1, 3), () => label(VERBS, 0.85));
    const names = chance(0.3) ? verbs.map(() => "a") : verbs.map(() => pick(["button", "button", "button", "button.primary", "button.danger"]));
    const asks = chance(0.3);
    const control = (key) => (verb, index) => Object.assign(action(names[index], verb), { asks: asks && confirmation(verb, key) });
    const { content, rows, name } = records(count, (key) => verbs.map(control(key)), chance(0.1));
    const row = pick(rows);
    const target = pick(row.controls);
    const [verb, whom] = [target.textContent, name(row)];
    const order = pick([
      `${verb} ${whom}`, `${verb} ${whom}`, `${mention(verb)} ${whom}`, `${clickOn(verb)} for ${whom}`, `${clickOn(verb)} next to ${whom}`,
      `${verb} the ${pick(list("row entry record item order request"))} ${pick(list("for of with from"))} ${whom}`,
      `find ${whom}${then()}${clickOn(verb)}`, `in the row of ${whom}, ${clickOn(verb)}`,
    ]);
    return { content, instruction: order + (asks && chance(0.5) ? `${then()}confirm` : ""), target, evidence: row.key };
  };

  const tickedRows = (count) => {
    const { content, rows, name } = records(count, () => [input("checkbox")], chance(0.8));
    const chosen = some(rows, between(1, 3));
    const buttons = actions("button", VERBS, count(1, 3));
    const target = pick(buttons);
    target.asks = chance(0.15) && confirmation(target.textContent);
    const whom = joined(chosen.map((row, index) => (index ? quote(row.key.textContent) : name(row))));
    const instruction = chance(0.3)
      ? `${target.textContent} ${whom}`
      : `${pick(list("select tick check mark"))} ${whom}${then()}${clickOn(target.textContent)}`;
    const settings = rows.map((row) => ({ control: row.controls[0], value: chosen.includes(row), label: row.key }));
    return { content: make("div.stack", shuffled([content, make("div.line", buttons)])), instruction, settings, target };
  };

  const editedRow = (count) => {
    const field = () => {
      const element = input("text");
      element.style.width = "3.6em";
      return element;
    };
    const [isFilled, verb] = [chance(0.5), fresh(() => pick(list("Save Update Set Add Apply Order")))];
    const amount = () => String(between(1, pick([9, 99, 999])));
    const { content, rows, name } = records(count, () => [Object.assign(field(), { value: isFilled ? amount() : "" }), action("button", verb)], false);
    const row = pick(rows);
    const [[control, target], value] = [row.controls, amount()];
    const order = pick([`set ${name(row)} to ${quote(value)}`, `enter ${quote(value)} for ${name(row)}`, `change the amount of ${name(row)} to ${quote(value)}`]);
    const instruction = order + pick(["", `${then()}${clickOn(verb)}`]);
    return { content, instruction, settings: [{ control, value, label: row.key }], target, evidence: row.key };
  };

  // The ways to ask for a form's answers: as orders, as a list, or as a sentence about something new.
  const formInstruction = (asked, submit) => {
    const text = submit.textContent;
    const ending = pick(["", `${then()}${clickOn(text)}`, `${then()}${clickOn(text)}`, `${then()}${text.toLowerCase()}`, `${then()}submit`]);
    const [named, flags] = [asked.filter(({ value }) => value), asked.filter(({ value }) => !value)];
    if (!named.length || chance(0.5)) return joined(asked.map(({ order }) => order)) + ending;
    const pairs = (separator) => named.map(({ caption: name, value }) => `${mention(name)}${separator}${value}`);
    const verb = pick(list("add add create create register book save send"));
    const thing = pick(list("a_contact a_user an_account an_order a_ticket an_entry a_booking a_new_record"));
    const [first, ...rest] = pairs(" ");
    // The first field's value needs no caption where it can only mean that field.
    const subject = named[0].isFirstField ? named[0].value : first;
    const main = pick([
      `${verb} ${thing} with ${joined(pairs(" "))}`, `${verb} ${thing}: ${pairs(" ").join(", ")}`, pairs(": ").join(pick([", ", "; "])),
      `${verb} ${subject}${rest.length ? ` with ${joined(rest)}` : ""}`,
    ]);
    return [main, ...flags.map(({ order }) => order)].join(pick([", ", " and "])) + pick(["", ending]);
  };

  const form = (makeQuestions) => (count) => {
    const questions = makeQuestions(count);
    const placing = pick(["above", "above", "beside", "beside", "inside", ...(innerWidth >= 300 ? ["pairs"] : [])]);
    const fields = questions.filter(({ prefill }) => prefill);
    if (placing !== "inside" && chance(0.15)) fields.forEach((question) => question.prefill());
    const focused = fields.length && chance(0.2) ? fields[0] : null;
    const { submit, row } = submitRow();
    submit.asks = chance(0.1) && confirmation(submit.textContent);
    const content = make("div.stack", formOf(questions, placing), row);

    let stepsLeft = MAX_STEPS - (submit.asks ? 2 : 1);
    const affordable = (question) => {
      const steps = question.steps + Number(Boolean(question.prefill && question.widget.value)) - Number(question === focused);
      return steps <= stepsLeft && (stepsLeft -= steps) >= 0;
    };
    const chosen = some(questions, pick([1, 2, 2, 3, 3, 4])).filter(affordable);
    const asked = questions.filter((question) => chosen.includes(question));
    const answers = asked.map((question) => ({ ...question, ...question.ask(), isFirstField: question === fields[0] }));
    const settings = answers.map(({ setting, label: captionElement }) => ({ ...setting, label: captionElement }));
    const instruction = formInstruction(chance(0.7) ? answers : shuffled(answers), submit);
    return { content, instruction, settings, target: submit, focused: focused?.widget };
  };
  const mixedQuestions = (count) => {
    const extras = some([radioQuestion, radioQuestion, selectQuestion, () => flagQuestion(false), () => flagQuestion(false)], count(0, 2));
    const questions = [...times(count(1, 3), () => textQuestion()), ...extras.map((question) => question())];
    return chance(0.8) ? questions : shuffled(questions);
  };
  const optionQuestions = (count) => {
    const isToggle = chance(0.5);
    const choices = times(count(0, 2), () => pick([radioQuestion, radioQuestion, selectQuestion])());
    return shuffled([choices, times(count(choices.length ? 0 : 2, 4), () => flagQuestion(isToggle))]).flat();
  };

  const searchBar = (count) => {
    const [control, value] = [input("text", "input.grow"), fresh(pick(NAMING_KINDS).style())];
    const [verb, order] = pick([["Search", "search for"], ["Go", "look up"], ["Find", "find"], ["Add", "add"], ["Send", "send"], ["Filter", "filter by"]]);
    control.placeholder = pick(["", `${verb}...`, "Type here"]);
    const target = action(pick(["button", "button.primary"]), fresh(() => verb));
    const below = chance(0.5) ? records(count, () => [], false).content : note();
    const instruction = pick([`${order} ${quote(value)}`, `${pick(list("type enter"))} ${quote(value)}${then()}${clickOn(target.textContent)}`]);
    return { content: make("div.stack", make("div.line", control, target), below), instruction, settings: [{ control, value }], target };
  };

  const weighted = (pairs) => pairs.flatMap(([weight, scene]) => times(weight, () => scene));
  practice.SCENES = weighted([
    [3, namedThing], [1, tabs], [6, rowAction], [2, tickedRows], [1, editedRow],
    [6, form(mixedQuestions)], [2, form(optionQuestions)], [1, searchBar],
  ]);
})(pix2act.practice);
