// Forms: their fields, validation, submission and outcomes.
(() => {
  const { ui, app } = pix2act;
  const { chance, pick } = ui.random;
  const TEXT_KINDS = ["text", "textarea", "password"];

  // Each builder returns {wrapper, label, getValue, getTargets}; the targets are what a click must reach.
  const createInput = ({ label, kind, options, placeholder, labelPosition }, value) => {
    const wrapper = ui.createField({ label, type: kind, options, placeholder, labelPosition });
    const { control } = wrapper;
    control.value = value;
    return { wrapper, control, label: wrapper.label, getValue: () => control.value, getTargets: () => [control] };
  };

  const createToggle = ({ label, kind }, isChecked) => {
    const wrapper = (kind === "switch" ? ui.createSwitch : ui.createCheckbox)(label, { isChecked });
    const getTargets = () => [wrapper.control, wrapper.label];
    return { wrapper, label: wrapper.label, getValue: () => wrapper.control.checked, getTargets };
  };

  const createRadios = ({ label, options, expected }, value) => {
    const wrapper = ui.createRadioGroup(label, options, { checkedIndex: options.indexOf(value) });
    const getValue = () => options[wrapper.controls.findIndex(({ checked }) => checked)] ?? "";
    const target = wrapper.controls[options.indexOf(expected)];
    return { wrapper, label: wrapper.querySelector("legend"), getValue, getTargets: () => [target, ...target.labels] };
  };

  const createCustomDropDown = ({ label, options }, initialValue) => {
    const wrapper = ui.createField({
      label,
      labelPosition: ui.theme.labelPosition === "floating" ? "above" : undefined,
    });
    const caption = ui.createElement("span", { style: "margin-right: 0.6em" }, initialValue);
    const openOptions = () => {
      const items = options.map((text) => ({ text, onClick: () => (caption.textContent = text) }));
      app.openPopup(field, items, button);
    };
    const button = ui.createButton("", { variant: "secondary", onClick: openOptions });
    button.replaceChildren(caption, ui.createIcon("chevron down"));
    wrapper.control.replaceWith(ui.createElement("div", {}, button));
    const field = { wrapper, label: wrapper.label, getValue: () => caption.textContent, getTargets: () => [button] };
    return field;
  };

  const BUILDERS = { checkbox: createToggle, switch: createToggle, radio: createRadios, custom: createCustomDropDown };

  const createField = (definition, initialValue) => {
    const field = (BUILDERS[definition.kind] ?? createInput)(definition, initialValue);
    return Object.assign(field, { definition, initialValue, isText: TEXT_KINDS.includes(definition.kind) });
  };

  const hasExpectedValue = (field) => field.getValue() === field.definition.expected;

  // Unnamed options are not checked: no frame shows what they were at first.
  const isFormCorrect = ({ fields, namedFields, isExpected }) =>
    isExpected &&
    namedFields.every(hasExpectedValue) &&
    fields.every((field) => !field.isText || namedFields.includes(field) || field.getValue() === field.initialValue);

  const showFormError = (form, text) => {
    form.error?.remove();
    form.error = ui.createAlert(text, "error");
    form.element.before(form.error);
    form.error.scrollIntoView({ block: "end" });
  };

  const submitForm = (form) => {
    const emptyField = form.namedFields.find((field) => field.isText && field.definition.expected && !field.getValue());
    if (emptyField)
      return showFormError(form, `${emptyField.definition.label} ${pick(["is required.", "cannot be empty."])}`);
    const isCorrect = isFormCorrect(form);
    // The dialog hides the values, so it could not be answered for a form with wrong ones.
    const confirmation = isCorrect ? form.definition.confirmation : null;
    const onConfirm = () => form.onCommit(isCorrect, form);
    app.requestConfirmation(confirmation, { verb: "Save", subject: "these changes", isExpected: true, onConfirm });
  };

  // `values` replace the initial values, by label. `isExpected` is false for a form that the instruction does not ask for.
  const createForm = (definition, { values = {}, isExpected = true, onCommit, onCancel }) => {
    const fields = definition.fields.map((field) => createField(field, values[field.label] ?? field.value));
    const submitButton =
      definition.submit && ui.createButton(definition.submit, { variant: "primary", type: "submit" });
    const cancelButton =
      definition.cancel &&
      ui.createButton(definition.cancel, { variant: pick(["secondary", "link"]), onClick: onCancel });
    const buttons = [submitButton, cancelButton].filter(Boolean);
    const wrappers = fields.map(({ wrapper }) => wrapper);
    const element = ui.createForm(wrappers, chance(0.3) ? buttons.reverse() : buttons, definition);
    const namedFields = definition.order.map((index) => fields[index]);
    const form = { definition, element, fields, namedFields, submitButton, cancelButton, isExpected, onCommit };
    element.addEventListener("submit", () => submitForm(form));
    const textLength = Math.max(0, ...namedFields.map(({ definition }) => definition.expected.length ?? 0));
    for (const { isText, control } of fields) if (isText) control.style.minWidth = `min(100%, ${textLength + 4}ch)`;
    return (app.state.form = form);
  };

  const isAboveFold = (element) => element.getBoundingClientRect().bottom + scrollY <= innerHeight - 8;

  // Call it once the form is in the document. Without a submit button to scroll to, all of a form must be in view.
  const activateForm = (form) => {
    const optionalFields = form.fields.filter((field) => !form.namedFields.includes(field));
    while (form.definition.fitsViewport && optionalFields.length && !isAboveFold(form.element)) {
      optionalFields.pop().wrapper.remove();
    }
    if (form.definition.hasAutofocus && !app.state.obstacle && form.fields[0].isText) form.fields[0].control.focus();
  };

  const listFormMarks = ({ namedFields }) => namedFields.flatMap((field) => [...field.getTargets(), field.label]);

  // Whether the cursor alone distinguishes the frame after the click on `button` from the frame before it.
  const hasCursorMovedOnto = (button) => {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    const isInside = (point) => point?.x >= left && point.x <= right && point.y >= top && point.y <= bottom;
    return isInside(app.state.pressedPoints.at(-1)) && !isInside(app.state.pressedPoints.at(-2));
  };

  const resetFields = ({ fields }) => {
    for (const { isText, control, initialValue } of fields) if (isText) control.value = initialValue;
  };

  // Returns the elements that show the outcome.
  const showFormOutcome = (form) => {
    const { outcome, message } = form.definition;
    const isSilent = outcome === "none" || outcome === "reset";
    if (isSilent && !form.error && hasCursorMovedOnto(form.submitButton)) {
      if (outcome === "reset") resetFields(form);
      return [form.submitButton, ...listFormMarks(form)];
    }
    form.error?.remove();
    if (outcome === "page") return [app.showStaticPage(message)];
    if (outcome === "dialog") {
      const text = ui.createElement("span", {}, message);
      app.openDialog(pick(["Success", "Done", "Thank you"]), [ui.createParagraph(text)], []);
      return [text];
    }
    if (outcome === "row") {
      const text = ui.createElement("span", {}, form.namedFields[0].getValue());
      form.element.nextElementSibling.replaceWith(
        ui.createList([[text], ...form.definition.items.map((item) => [item])]),
      );
      resetFields(form);
      return [text, ...listFormMarks(form)];
    }
    return [app.showMessage(isSilent ? "toast" : outcome, message)];
  };

  const showFormPage = (definition) => {
    const onCommit = (isCorrect, form) => app.finishEpisode(isCorrect, showFormOutcome(form));
    const form = createForm(definition, { onCommit, onCancel: app.showPage });
    const list = definition.items && ui.createList(definition.items.map((item) => [item]));
    app.appendContent(form.element, list);
    activateForm(form);
  };

  // Wrong credentials commit nothing. The password is cleared, since its dots would not show a typing error.
  const showLoginPage = (onLogin) => {
    const onCommit = (isCorrect, form) => {
      if (form.namedFields.every((field) => !field.isText || hasExpectedValue(field))) return onLogin(isCorrect);
      form.fields.find(({ definition }) => definition.kind === "password").control.value = "";
      showFormError(form, pick(["Incorrect username or password.", "Login failed. Try again.", "Invalid credentials"]));
    };
    const { login, title } = app.plan;
    app.replaceShell({ layout: pick(["card", "card", "none"]), title, items: [] });
    const form = createForm(login, { onCommit });
    const link =
      chance(0.5) && ui.createParagraph(ui.createLink(pick(["Forgot password?", "Create an account", "Help"])));
    app.state.shell.main.append(
      ...[ui.createHeading(login.title, pick([2, 3, 4])), form.element, link].filter(Boolean),
    );
    activateForm(form);
  };

  app.addListener("keydown", (event) => {
    const { form, dialogs } = app.state;
    const shortcut = `${event.ctrlKey ? "ctrl " : ""}${event.key}`;
    if (!event.ctrlKey || shortcut !== form?.definition.submitKey || dialogs.at(-1) !== form.dialog) return;
    event.preventDefault();
    submitForm(form);
  });

  Object.assign(app, { createForm, activateForm, showFormPage, showLoginPage, isAboveFold });
  Object.assign(app, { hasExpectedValue, isFormCorrect, listFormMarks });
})();
