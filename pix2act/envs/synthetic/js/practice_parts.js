// The parts that generated pages are made of, and the words that instructions use for them.
((practice) => {
  const { chance, between, pick, times, shuffled, list, capital, fresh, label, sentence } = practice;
  const { PLACES, OPTIONS, FLAGS, NAMING_KINDS, DETAIL_KINDS } = practice;

  // `make("div.line.wrap", child, ...)`; a string child becomes text, and a false one is left out.
  const make = (name, ...children) => {
    const [tag, ...classes] = name.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    element.append(...children.flat().filter(Boolean));
    return element;
  };
  const input = (type, name = "input") => Object.assign(make(name), { type });

  // Pressing an `.action` ends the episode, or opens its dialog.
  const action = (name, text) => make(`${name}.action`, text);
  const actions = (name, words, count) => times(count, () => action(name, label(words)));
  const title = () => make("h1", label(PLACES));
  const note = () => make(pick(["p", "p.muted", "p.muted.small"]), sentence(between(2, 5)));
  const header = () => make("header.line.spread", title(), make("nav.line", actions(pick(["a", "a", "button"]), PLACES, between(0, 2))));
  const avatar = () => {
    const element = make("span.avatar");
    element.style.background = `hsl(${between(0, 359)} 55% 55%)`;
    return element;
  };

  // One page quotes all its values alike, or none of them.
  let quotes = "";
  const chooseQuotes = () => (quotes = pick(["", "", "", "", '""', '""', '""', '""', "''", "“”"]));
  const quote = (text) => (quotes ? quotes[0] + text + quotes[1] : text);
  const joined = (parts) => (parts.length < 2 ? parts[0] : `${parts.slice(0, -1).join(", ")}${pick([" and ", " and ", ", "])}${parts.at(-1)}`);
  const clickOn = (text) => `${pick(list("click click click press choose select hit click_on"))} ${quote(text)}`;
  const caption = (words) => fresh(() => (chance(0.85) ? pick(words) : capital(practice.madeUp())));
  const mention = (text) => (chance(0.5) && /^[A-Z][a-z]/.test(text) ? text.toLowerCase() : text);

  // A form's question has a `caption`, a `widget`, the `steps` that answering takes, and `ask()`, which returns the
  // wanted `setting`, and the `value` and the `order` for the instruction.
  const textQuestion = (kind = pick([...NAMING_KINDS, ...NAMING_KINDS, ...DETAIL_KINDS])) => {
    const [text, makeValue] = [caption(kind.captions), kind.style()];
    const widget = chance(0.05) ? Object.assign(make("textarea"), { rows: 2 }) : input("text");
    const ask = () => {
      const wanted = fresh(makeValue);
      const [name, value] = [mention(text), quote(wanted)];
      const order = pick([
        `enter ${value} as the ${name}`, `type ${value} into ${text}`, `set ${name} to ${value}`, `enter ${name} ${value}`,
        `put ${value} in the ${name} field`, `fill in ${text} with ${value}`, `use ${value} for ${name}`, `enter the ${name} ${value}`,
      ]);
      return { setting: { control: widget, value: wanted }, value, order };
    };
    return { caption: text, widget, ask, steps: 2, prefill: () => (widget.value = fresh(makeValue)) };
  };

  const choice = (control, text) => make("label.choice", control, text);
  const chooseOrder = (name, value) =>
    pick([`choose ${value}`, `select ${value}`, `set ${name} to ${value}`, `pick ${value} as the ${name}`, `select the ${value} ${name}`]);
  const choiceCaption = () => caption(list("Plan Size Priority Role Type Colour Shipping Language Status Team Mode Category"));

  const radioQuestion = () => {
    const text = choiceCaption();
    const radios = times(between(2, 4), () => Object.assign(input("radio"), { name: text, value: label(OPTIONS) }));
    if (chance(0.5)) pick([radios[0], pick(radios)]).checked = true;
    const ask = () => {
      const control = pick(radios);
      const value = quote(control.value);
      return { setting: { control, value: true }, value, order: chooseOrder(mention(text), value) };
    };
    const widget = make(pick(["div.line.wrap", "div.line.wrap", "div.above"]), radios.map((radio) => choice(radio, radio.value)));
    return { caption: text, widget, ask, steps: 1 };
  };

  const selectQuestion = () => {
    const text = choiceCaption();
    const widget = make("select", times(between(2, 4), () => make("option", label(OPTIONS))));
    const ask = () => {
      const wanted = pick(widget.options).value;
      const [name, value] = [mention(text), quote(wanted)];
      // A closed drop-down hides its options, so the order must name it.
      const order = pick([`set ${name} to ${value}`, `choose ${value} for ${name}`, `select the ${name} ${value}`]);
      return { setting: { control: widget, value: wanted }, value, order };
    };
    return { caption: text, widget, ask, steps: 2 };
  };

  const flagQuestion = (isToggle) => {
    const text = label(FLAGS);
    const control = Object.assign(input("checkbox", isToggle ? "input.toggle" : "input"), { checked: chance(0.25) });
    const ask = () => {
      const value = chance(0.88) ? !control.checked : control.checked;
      const verbs = isToggle
        ? ["turn_off disable switch_off", "turn_on enable switch_on"]
        : ["untick uncheck clear disable", "tick check check select enable"];
      return { setting: { control, value }, order: `${pick(list(verbs[Number(value)]))} ${quote(text)}` };
    };
    return { widget: isToggle ? make("label.choice.spread", text, control) : choice(control, text), ask, steps: 1 };
  };

  // Captions go above their widgets, beside them, or inside them as placeholders.
  const formOf = (questions, placing) => {
    const suffix = pick(["", "", ":", ":", " *"]);
    const cells = questions.map((question) => {
      const { caption: text, widget, prefill } = question;
      if (placing === "inside" && prefill) widget.placeholder = text;
      else if (text) question.label = make("span.caption", text + suffix);
      if (placing === "beside") return [question.label ?? make("span"), widget];
      return text ? make("div.above", question.label, widget) : widget;
    });
    return make({ beside: "div.beside", pairs: "div.pairs" }[placing] ?? "div.stack", cells.flat());
  };

  // What a dialog will say. Its confirming button is known by the usual words, or by the action's own.
  const confirmation = (verb, subject) => ({
    question: subject
      ? pick([`${verb} ${subject}?`, `Really ${verb.toLowerCase()} "${subject}"?`, `Are you sure? ${verb}: ${subject}`])
      : pick(["Are you sure?", "Do you want to continue?", "Please confirm.", "This cannot be undone."]),
    yes: pick(["OK", "Yes", "Confirm", "Continue", verb]),
    no: pick(["Cancel", "Cancel", "No", "Not now", "Go back"]),
    yesFirst: chance(0.5),
    placing: pick(["end", "end", "centre", "spread"]),
    style: pick(["button", "button.primary", "button.danger"]),
  });

  const dialogOf = ({ question, yes, no, yesFirst, placing, style }) => {
    const [confirm, cancel] = [make(style, yes), make("button", no)];
    const buttons = make(`div.line.wrap.${placing}`, yesFirst ? [confirm, cancel] : [cancel, confirm]);
    return { element: make("div.backdrop", make("div.dialog.stack", make("p", question), buttons)), confirm, cancel };
  };

  // A submit button with a usual word, among buttons whose words are as plainly wrong.
  const submitRow = () => {
    const words = list("Submit Submit Save Save Send Apply Continue Create Add OK Done Register Sign_up Update Confirm Save_changes");
    const submit = action(pick(["button.primary", "button.primary", "button"]), fresh(() => pick(words)));
    const others = times(pick([0, 0, 1, 1, 2]), () => action(pick(["button", "button", "a"]), fresh(() => pick(list("Cancel Reset Back Clear Discard Close")))));
    return { submit, row: make(pick(["div.line", "div.line", "div.line.end", "div.line.centre", "div.line.spread"]), shuffled([submit, ...others])) };
  };

  Object.assign(practice, {
    ...{ make, input, action, actions, title, note, header, avatar, chooseQuotes, quote, joined, clickOn, caption, mention },
    ...{ textQuestion, radioQuestion, selectQuestion, flagQuestion, formOf, confirmation, dialogOf, submitRow },
  });
})(pix2act.practice);
