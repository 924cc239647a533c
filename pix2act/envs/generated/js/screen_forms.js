// Screens that are dominated by forms.
(({ ui, screen }) => {
  const { chance, between, pick, times } = ui.random;
  const { text, createElement } = ui;
  const { appendAll, appendShell, getColumnCount } = screen;

  const createSetting = () => text.createCaption(text.SETTINGS);
  const spanColumns = (element) => {
    element.classList.add("g-wide");
    return element;
  };
  const createChoices = () => {
    const { label, options } = text.createOptionGroup();
    if (chance(0.5)) return ui.createRadioGroup(label, options, { checkedIndex: between(-1, options.length - 1) });
    if (chance(0.3))
      return ui.createFieldset(
        label,
        options.map((option) => ui.createCheckbox(option, { isChecked: chance(0.3) })),
      );
    return pick([ui.createCheckbox, ui.createCheckbox, ui.createSwitch])(createSetting(), { isChecked: chance(0.3) });
  };

  // Returns a function from a field's description to its element. The fields of one form share a style.
  const createFieldFactory = (position) => {
    const labelPosition =
      position ?? pick([...times(12, () => ui.theme.labelPosition), "placeholder", "placeholder", "addon", "inline"]);
    const [requiredRate, helpRate, placeholderRate, addonRate] = [0.6, 0.4, 0.85, 0.4].map((rate) =>
      chance(0.3) ? rate : 0,
    );
    const [errorRate, valueRate] = [chance(0.1) ? 0.4 : 0, chance(0.15) ? 0.7 : 0];
    const placeholderStyle = between(0, 3);
    const hasAddons = ["above", "left", "right-aligned", "placeholder"].includes(labelPosition);
    return ({ label, type, options, createValue }) => {
      const example = type === "password" ? label : createValue();
      const placeholder = [`Enter ${label.toLowerCase()}`, label, example, `e.g. ${example}`][placeholderStyle];
      const addon =
        hasAddons &&
        type !== "textarea" &&
        chance(addonRate * 0.6) &&
        pick(["@", "$", "#", "%", ui.createIcon(ui.sampleIcons(1)[0])]);
      const field = ui.createField({
        ...{ label, type, options, labelPosition, [pick(["prefix", "prefix", "suffix"])]: addon },
        placeholder: chance(placeholderRate) ? placeholder : undefined,
        value: chance(valueRate) ? createValue() : undefined,
        isRequired: chance(requiredRate),
        help: chance(helpRate) && (chance(0.6) ? pick(text.HELP) : text.createSentence(between(3, 8))),
        error: chance(errorRate) && pick(text.ERRORS),
      });
      return type === "textarea" ? spanColumns(field) : field;
    };
  };

  const createFormButtons = (captions = text.SUBMIT) => {
    const submitCaption = chance(0.9) ? pick(captions) : text.createAction();
    const buttons = [ui.createButton(submitCaption, { variant: "primary", type: "submit" })];
    if (chance(0.55))
      buttons.push(ui.createButton(pick(text.CANCEL), { variant: pick(["secondary", "secondary", "link"]) }));
    if (innerWidth > 500 && chance(0.12))
      buttons.push(ui.createButton(pick(["Preview", "Delete", "Help", "Save draft"])));
    return chance(0.4) ? buttons.reverse() : buttons;
  };

  // A form of approximately `width` by `height` pixels. `fitForms` in screen.js removes any excess.
  const createRandomForm = (width, height) => {
    const { labelPosition, fontSize, density } = ui.theme;
    const isBeside = labelPosition === "left" || labelPosition === "right-aligned";
    const columnCount = Math.min(pick([1, 1, 2, 2, 3]), getColumnCount(isBeside ? 24 : 14, 3, width));
    const rowHeight = fontSize * (labelPosition === "above" ? 3.7 : 2.6) + 18 * density;
    const maxRowCount = Math.max(3, Math.min(10, Math.round(height / rowHeight)));
    const choiceCount = maxRowCount > 4 ? pick([0, 0, 1, 1, 2]) : 0;
    const rowCount = Math.max(2, between(Math.ceil(maxRowCount * 0.6), maxRowCount) - choiceCount);
    const children = text.createFields(rowCount * columnCount).map(createFieldFactory());
    if (columnCount > 1) children.forEach((field) => chance(0.15) && spanColumns(field));
    if (rowCount > 4 && chance(0.25)) {
      children.splice(
        between(1, 3) * columnCount,
        0,
        spanColumns(ui.createHeading(text.createCaption(text.NAVIGATION), 4)),
      );
    }
    for (const choices of times(choiceCount, createChoices)) {
      children.splice(chance(0.7) ? children.length : between(0, children.length), 0, choices);
    }
    return ui.createForm(children, createFormButtons(), { columnCount });
  };
  // The height left for content below the children that `main` already has.
  const getFreeHeight = (main) =>
    innerHeight - (main.lastElementChild?.getBoundingClientRect().bottom ?? main.offsetTop) - 30;

  const buildFormPage = () => {
    const main = appendShell();
    appendAll(main, screen.createPageHeader(), innerHeight > 500 && chance(0.2) && screen.createProse(1));
    const width = Math.min(main.clientWidth, pick([480, 640, 900, 2000, 2000]));
    const panelCount = Math.min(pick([1, 1, 2, 2, 3]), getColumnCount(24, 3, width));
    const [hasCards, height] = [innerWidth > 400 && chance(0.55), getFreeHeight(main)];
    const panels = times(panelCount, (index) => {
      if (index > 0 && chance(0.3))
        return ui.createCard(text.createPhrase(), screen.createProse(3), ui.createRow(screen.createButtons(2)));
      const form = createRandomForm(width / panelCount, height - (hasCards ? 80 : 0));
      return hasCards ? ui.createCard(chance(0.6) && text.createPhrase(), form) : form;
    });
    const grid = ui.createGrid(panelCount, panels);
    grid.style.cssText += `width: 100%; max-width: ${width}px; align-self: ${pick(["start", "start", "center"])}`;
    main.append(grid);
  };

  const createAccountForm = () => {
    const identifier = pick([
      "Username",
      "Email",
      "Email address",
      "User ID",
      "Login",
      "Username or email",
      "Phone number",
    ]);
    const names = pick([["First name", "Last name"], ["Full name"], ["Name", "Company"], []]);
    const [captions, labels] = pick([
      [
        ["Log in", "Login", "Sign in", "Sign In", "Continue"],
        [identifier, "Password"],
      ],
      [
        ["Log in", "Login", "Sign in", "Submit"],
        [identifier, "Password"],
      ],
      [
        ["Register", "Sign up", "Create account", "Join"],
        [...names, identifier, "Password", pick(["Confirm password", "Repeat password"])],
      ],
      [
        ["Sign up", "Create Account", "Get started"],
        [...names, identifier, "Password"],
      ],
      [["Reset password", "Send link", "Subscribe"], [identifier]],
    ]);
    const fields = labels.map(text.describeField).map(createFieldFactory(chance(0.25) ? "placeholder" : undefined));
    const extras = ui.createRow(
      chance(0.6) && ui.createCheckbox(pick(text.SETTINGS.slice(0, 6))),
      ui.createSpacer(),
      chance(0.5) && ui.createLink(pick(["Forgot password?", "Forgot your password?", "Need help?"])),
    );
    const form = ui.createForm([fields, innerHeight > 260 && extras], createFormButtons(captions));
    form.lastElementChild.classList.toggle("g-block-actions", chance(0.5));
    return [pick(captions), form];
  };
  const buildCardForm = () => {
    const [title, form] = chance(0.55)
      ? createAccountForm()
      : [text.createPhrase(), createRandomForm(Math.min(innerWidth, 440), innerHeight - 110)];
    const shell = ui.createShell({ layout: "card", title: innerHeight > 240 && title });
    if (chance(0.5)) shell.style.background = pick([screen.createColor(), "var(--tint)", "var(--side)"]);
    const prompt = pick(["New here? ", "Already have an account? ", "No account yet? ", ""]);
    appendAll(shell.main, form, chance(0.5) && ui.createParagraph(prompt, screen.createLinks(1)));
    document.body.append(shell);
  };

  const buildFormDialog = () => {
    const main = appendShell();
    appendAll(main, screen.createPageHeader(), screen.createDataTable(between(3, 10), main.clientWidth));
    const form = createRandomForm(Math.min(innerWidth, 480), innerHeight - 130);
    document.body.append(ui.createDialog(text.createAction(), form, [], { hasCloseButton: chance(0.7) }));
  };

  const buildFilterPage = () => {
    const main = appendShell();
    const createField = createFieldFactory(pick(["inline", "inline", "above", "placeholder", "floating", "addon"]));
    const fields = text
      .createFields(between(1, 5))
      .filter(({ type }) => type !== "textarea")
      .map(createField);
    const buttons = createFormButtons(["Search", "Filter", "Apply", "Go", "Apply filters", "Find"]);
    const form = createElement("form.g-row", { style: "align-items: flex-end" }, fields, buttons);
    appendAll(
      main,
      screen.createPageHeader(),
      form,
      screen.createDataTable(between(3, 12), main.clientWidth),
      screen.createPager(),
    );
  };

  const createSettings = (count) => {
    const [createToggle, createField] = [pick([ui.createSwitch, ui.createCheckbox]), createFieldFactory()];
    const hasDescriptions = chance(0.25);
    return text.createCaptions(count, createSetting).map((caption) => {
      if (chance(0.2)) return createField(text.createFields(1)[0]);
      if (chance(0.1))
        return createField({ ...text.createOptionGroup(), type: "select", createValue: text.createWord });
      if (chance(0.08)) return ui.createField({ label: text.createPhrase(), type: "range", labelPosition: "left" });
      if (chance(0.1)) return createChoices();
      const description =
        hasDescriptions && createElement("div.g-help.g-muted", {}, text.createSentence(between(3, 9)));
      return createElement("div", {}, createToggle(caption, { isChecked: chance(0.45) }), description);
    });
  };
  const buildSettingsPage = () => {
    const main = appendShell();
    appendAll(main, screen.createPageHeader());
    const columnCount = between(1, getColumnCount(24, 3, main.clientWidth));
    const count = Math.max(2, Math.min(12, Math.floor(getFreeHeight(main) / (ui.theme.fontSize * 4.6))));
    const wrapSection =
      chance(0.5) && innerWidth > 400 ? (rows) => ui.createCard(text.createPhrase(), rows) : ui.createStack;
    const sections = times(columnCount, () => wrapSection(createSettings(count)));
    main.append(ui.createForm(sections, createFormButtons(), { columnCount }));
  };

  Object.assign(screen, { createRandomForm, createSettings, createFormButtons, createSetting });
  Object.assign(screen, { buildFormPage, buildCardForm, buildFormDialog, buildFilterPage, buildSettingsPage });
})(pix2act);
