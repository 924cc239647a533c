// Puts the forms on a screen into a random state.
(() => {
  const { chance, between, pick, times, capital, NAMING_KINDS, DETAIL_KINDS } = pix2act.practice;
  const { createWord, addAccent, VALUE_KINDS } = pix2act.corpus;
  const TEXT_FIELD = `:is(textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=password],
    [type=number], [type=tel], [type=url])):read-write`;
  const CHECKABLE = "input:is([type=checkbox], [type=radio]):enabled";
  const CAPTIONS_BY_TYPE = { email: "Email", password: "Password", number: "Quantity", tel: "Phone" };

  const isRendered = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && element.offsetWidth > 4;

  // Whether a click at the element's center reaches it or one of its labels.
  const isReachable = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (!width || y > innerHeight || y + height < 0) return false;
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    return [element, ...(element.labels ?? [])].some((target) => target.contains(hit));
  };

  const findTextFields = () => [...document.querySelectorAll(TEXT_FIELD)].filter(isRendered);

  const createValue = (field, dictionary) => {
    const caption = CAPTIONS_BY_TYPE[field.type];
    if (caption) return VALUE_KINDS.find((kind) => kind.captions.includes(caption)).style()();
    const createWords = (count) => times(count, () => createWord(dictionary));
    return pick([
      pick(NAMING_KINDS).style(),
      pick(NAMING_KINDS).style(),
      pick(DETAIL_KINDS).style(),
      () => createWord(dictionary),
      () => capital(createWords(between(1, field.localName === "textarea" ? 5 : 3)).join(" ")),
      () => createWords(2).map(capital).join("-"),
      () => capital(addAccent(createWord(dictionary))),
    ])();
  };

  // A click, unlike an assignment, also updates a widget that a script draws for the input.
  const setChecked = (input, isChecked) => {
    if (input.checked !== isChecked && (isChecked || input.type === "checkbox")) input.click();
  };

  const undoCallbacks = [];
  const resetForms = () => {
    document.activeElement?.blur();
    getSelection().removeAllRanges();
    for (const undo of undoCallbacks.splice(0).reverse()) undo();
  };
  const assignProperty = (element, property, value) => {
    const previousValue = element[property];
    undoCallbacks.push(() => (element[property] = previousValue));
    element[property] = value;
  };

  const randomizeForms = (dictionary) => {
    const filledFraction = pick([0.15, 0.4, 0.6, 0.9]);
    for (const field of findTextFields()) {
      assignProperty(field, "value", chance(filledFraction) ? createValue(field, dictionary) : "");
    }
    for (const select of [...document.querySelectorAll("select:enabled")].filter(isRendered)) {
      const options = select.querySelectorAll("option:enabled");
      if (options.length && chance(0.6)) assignProperty(select, "selectedIndex", pick(options).index);
    }
    const isShown = (input) => [input, ...input.labels].some(isReachable);
    for (const input of [...document.querySelectorAll(CHECKABLE)].filter(isShown)) {
      const wasChecked = input.checked;
      undoCallbacks.push(() => input.isConnected && setChecked(input, wasChecked));
      setChecked(input, chance(input.type === "radio" ? 0.3 : 0.45));
    }
  };

  // The focused field is empty, filled, or filled with its whole value selected.
  const focusField = (dictionary) => {
    const field = pick(findTextFields().filter(isReachable));
    if (!field) return;
    assignProperty(field, "value", chance(0.4) ? "" : createValue(field, dictionary));
    field.focus({ preventScroll: true });
    if (field.value && chance(0.4)) field.select();
  };

  Object.assign(pix2act.corpus, { isRendered, isReachable, findTextFields, resetForms, randomizeForms, focusField });
})();
