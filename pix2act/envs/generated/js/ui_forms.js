// Form components.
(({ ui }) => {
  const { createElement, createId, getClass } = ui;

  const createControl = ({ type, value, options = [] }, attributes) => {
    const tag = type === "select" || type === "textarea" ? type : "input";
    const children = tag === "select" ? options.map((option) => createElement("option", {}, option)) : [];
    const extra = { input: { type, autocomplete: "off" }, textarea: { rows: 3 }, select: { placeholder: null } }[tag];
    const control = createElement(`${tag}.g-control.${getClass(tag)}`, { ...attributes, ...extra }, children);
    if (value !== undefined) control.value = value;
    return control;
  };

  // `prefix` and `suffix` are text or elements attached to the control. The position "addon" attaches the label.
  const createField = (settings) => {
    const { label: text, type = "text", help, error, isRequired, prefix, suffix } = settings;
    let position = settings.labelPosition ?? ui.theme.labelPosition;
    if (position === "placeholder" && type === "select") position = "above";
    const id = createId();
    // A blank placeholder lets `:placeholder-shown` select an empty field.
    const placeholder = { placeholder: text, floating: " " }[position] ?? settings.placeholder;
    const control = createControl({ ...settings, type }, { id, placeholder, "aria-invalid": error && "true" });
    const label =
      text && position !== "placeholder"
        ? createElement(
            position === "addon" ? "label.g-addon" : `label.g-label.${getClass("label")}`,
            { for: id },
            text + (position === "floating" ? "" : ui.theme.labelSuffix),
            isRequired && createElement("span.g-required", {}, ui.theme.requiredMark),
          )
        : null;
    const createAddon = (content) => content && (content.type ? content : createElement("span.g-addon", {}, content));
    const parts = [position === "addon" ? label : createAddon(prefix), control, createAddon(suffix)].filter(Boolean);
    const body = createElement(
      "div.g-field-body",
      {},
      parts.length > 1 ? createElement("div.g-input-group", {}, parts) : control,
      help && createElement("div.g-help.g-muted", {}, help),
      error && createElement("div.g-help.g-error", {}, error),
    );
    const field = createElement(
      `div.g-field.g-${position}.${getClass("field")}`,
      {},
      position !== "addon" && label,
      body,
    );
    return Object.assign(field, { control, label });
  };

  const createChoice = (kind, text, { name, isChecked } = {}) => {
    const id = createId();
    const attributes = { id, name, type: kind === "radio" ? kind : "checkbox", role: kind === "switch" && kind };
    const wrapperClass = ui.theme.classes[kind];
    const isOwn = wrapperClass === undefined;
    const inputClass = isOwn && kind === "switch" ? "g-switch" : getClass(`${kind}Input`, getClass("choiceInput"));
    const control = createElement(`input.${inputClass}`, { ...attributes, checked: Boolean(isChecked) });
    if (!isOwn && ui.theme.classes.choice === "nested") {
      const mark = getClass("choiceMark") && createElement(`i.${getClass("choiceMark")}`);
      const label = createElement(`label.${wrapperClass}`, { for: id }, control, mark, createElement("span", {}, text));
      return Object.assign(createElement("div.g-choice", {}, label), { control, label });
    }
    const label = createElement(`label.${getClass("choiceLabel")}`, { for: id }, text);
    const ownClass = `g-own-choice.${kind === "switch" && ui.theme.hasTrailingSwitches ? "g-trailing" : ""}`;
    return Object.assign(createElement(`div.g-choice.${wrapperClass ?? ownClass}`, {}, control, label), {
      control,
      label,
    });
  };
  const [createCheckbox, createSwitch, createRadio] = ["checkbox", "switch", "radio"].map(
    (kind) => (text, settings) => createChoice(kind, text, settings),
  );

  const createFieldset = (legend, choices) => {
    const list = (ui.theme.hasInlineRadios ? ui.createRow : ui.createStack)(choices);
    const fieldset = createElement("fieldset.g-fieldset", {}, legend && createElement("legend", {}, legend), list);
    return Object.assign(fieldset, { controls: choices.map((choice) => choice.control) });
  };
  const createRadioGroup = (legend, labels, { checkedIndex = -1 } = {}) => {
    const name = createId();
    return createFieldset(
      legend,
      labels.map((text, index) => createRadio(text, { name, isChecked: index === checkedIndex })),
    );
  };

  const createForm = (children, buttons = [], { columnCount = 1 } = {}) =>
    createElement(
      "form.g-stack",
      { novalidate: true },
      ui.createGrid(columnCount, children),
      buttons.length > 0 && createElement("div.g-row.g-actions", {}, buttons),
    );

  Object.assign(ui, {
    createField,
    createCheckbox,
    createSwitch,
    createRadio,
    createFieldset,
    createRadioGroup,
    createForm,
  });
})(pix2act);
