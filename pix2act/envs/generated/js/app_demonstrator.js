// The demonstrator for generated applications. It searches for whatever the frame and the instruction do not locate.
(({ click, doubleClick, pointer, key, keys, fill, teach, isVisible, scrollTowards, scanDownwards }) => {
  const { app } = pix2act;
  const [hover, rightClick] = ["hover", "right_click"].map(pointer);
  let cursor = null;

  const addMarks = (advice, elements) => {
    if (!advice) return null;
    const [ownElements, ownBoxes] = [true, false].map((isElement) =>
      (advice.marks ?? []).filter((mark) => mark instanceof Element === isElement),
    );
    return { ...advice, marks: [...ownBoxes, ...app.listVisibleBoxes([...ownElements, ...elements])] };
  };

  const getOpenPopup = () => app.state.popups.at(-1)?.element ?? pix2act.openDropDown()?.list;
  const closePopup = () => addMarks(key("Escape"), [getOpenPopup()]);

  const dismissObstacle = () => {
    const { targets } = app.state.obstacle;
    if (app.plan.obstacle.usesEscape) return addMarks(key("Escape"), targets);
    return targets.some(isVisible) ? click(targets) : getOpenPopup() ? closePopup() : scrollTowards(targets[0], cursor);
  };

  // A pop-up or a banner may hide what is missing from the frame, so they are closed before any search.
  const uncoverPage = () => (getOpenPopup() ? closePopup() : app.state.obstacle && dismissObstacle());

  // Uses the visible `targets`, or else brings the first into view.
  const reachTargets = (targets, marks = [], useTargets = click) => {
    const visibleTargets = targets.filter(isVisible);
    if (visibleTargets.length) return addMarks(useTargets(visibleTargets), marks);
    return uncoverPage() || addMarks(scrollTowards(targets[0], cursor), marks);
  };

  const chooseItem = ({ items }, text, marks) =>
    addMarks(click(items.find((item) => item.text === text).element), marks);

  // Dots do not show a typing error, so any password counts as entered until the login fails.
  const isPending = (field) =>
    field.definition.kind === "password" ? !field.getValue() : !app.hasExpectedValue(field);

  const chooseOption = (pendingFields) => {
    const [dropDown, popup] = [pix2act.openDropDown(), app.state.popups.at(-1)];
    const field = pendingFields.find((field) => (dropDown ? field.control === dropDown.select : field === popup.owner));
    if (!field) return closePopup();
    const { expected } = field.definition;
    if (!dropDown) return chooseItem(popup, expected, [field.label]);
    const [, row] = [...dropDown.rows].find(([option]) => option.value === expected);
    return isVisible(row) ? addMarks(click(row), [field.label]) : scanDownwards(dropDown.list, cursor);
  };

  const submitForm = (form) => {
    const { submitKey } = form.definition;
    const marks = app.listFormMarks(form);
    if (!submitKey) return form.submitButton && reachTargets([form.submitButton], marks);
    const inputs = form.namedFields.filter(({ isText, control }) => isText && control.localName === "input");
    const hasFocus = form.fields.some(({ isText, control }) => isText && control.matches("input:focus"));
    return submitKey !== "Enter" || hasFocus ? addMarks(key(submitKey), marks) : reachTargets([inputs.at(-1).control]);
  };

  const fillForm = (form) => {
    const pendingFields = form.isExpected ? form.namedFields.filter(isPending) : [];
    if (getOpenPopup()) return chooseOption(pendingFields);
    if (!form.isExpected) {
      return reachTargets([form.backLink, form.cancelButton, form.dialog?.element.closeButton].filter(Boolean), [
        form.heading,
      ]);
    }
    const focusedField = pendingFields.find(({ isText, control }) => isText && control === document.activeElement);
    if (focusedField && isVisible(focusedField.control)) {
      const { control, label, definition } = focusedField;
      const advice = definition.typedText ? keys(definition.typedText) : fill(control, definition.expected);
      return addMarks(advice, [control, label]);
    }
    if (!pendingFields.length) return submitForm(form);
    const visibleFields = pendingFields.filter((field) => field.getTargets().some(isVisible));
    if (!visibleFields.length) {
      const topmostField = form.fields.find((field) => pendingFields.includes(field));
      return reachTargets(topmostField.getTargets(), app.listFormMarks(form));
    }
    const targets = visibleFields.flatMap((field) => field.getTargets());
    return reachTargets(
      targets,
      visibleFields.map(({ label }) => label),
    );
  };

  // Where the instruction does not name the group, the groups are opened in order.
  const followMenu = () => {
    const { state, plan } = app;
    if (app.isOnTargetPage()) return reachTargets([state.tabs.find(({ text }) => text === plan.tab).element]);
    const pageItem = app.listMenuItems().find(({ text }) => text === plan.page);
    if (pageItem.element?.checkVisibility()) return reachTargets([pageItem.element]);
    if (state.menuButton && !state.popups.length) return reachTargets([state.menuButton]);
    const lastOpenIndex = state.groups.findLastIndex(app.isGroupOpen);
    const group =
      state.groups.find(({ text }) => text === plan.path.group) ??
      state.groups[lastOpenIndex + 1] ??
      state.groups.find((group) => !app.isGroupOpen(group));
    return reachTargets([group.element], [state.groups[lastOpenIndex]?.element], plan.path.usesHover ? hover : click);
  };

  const searchRecords = () => {
    const { searchControl, searchButton } = app.state.list;
    const [targetKey] = app.plan.records.targetKeys;
    if (!isVisible(searchControl)) return reachTargets([searchControl]);
    const advice = fill(searchControl, targetKey);
    if (advice) return addMarks(advice, [searchControl]);
    if (searchButton) return reachTargets([searchButton], [searchControl]);
    return searchControl.matches(":focus") ? addMarks(key("Enter"), [searchControl]) : click(searchControl);
  };

  const findRecord = () => {
    const { searchControl, query, pager, panel, records } = app.state.list;
    const [targetKey] = app.plan.records.targetKeys;
    if (isVisible(searchControl) && (query !== targetKey || searchControl.value !== targetKey)) return searchRecords();
    if (app.state.obstacle) return dismissObstacle();
    const lastKey = records.map(({ keyElement }) => keyElement).findLast(isVisible);
    if (pager?.targets.some(isVisible)) return reachTargets(pager.targets, [pager.current]);
    return addMarks(pager ? scrollTowards(pager.targets[0], cursor) : scanDownwards(panel, cursor), [lastKey]);
  };

  const tickRecords = (targetRecords) => {
    const { records, controls } = app.state.list;
    const { action, usesDeleteKey, fitsViewport } = app.plan.records;
    const extraRecords = records.filter(
      (record) => record.checkbox?.checked && isVisible(record.keyElement) && !app.isTarget(record),
    );
    const untickedRecords = targetRecords.filter(({ checkbox }) => !checkbox?.checked);
    const locatedRecords = untickedRecords.filter(({ keyElement }) => fitsViewport || isVisible(keyElement));
    const pendingRecords = [...extraRecords, ...locatedRecords];
    const listKeys = (rows) => rows.map(({ keyElement }) => keyElement);
    const listBoxes = (rows) => rows.flatMap(({ checkbox, checkboxLabel }) => [checkbox, checkboxLabel]);
    if (pendingRecords.length) return reachTargets(listBoxes(pendingRecords), listKeys(pendingRecords));
    if (untickedRecords.length) return findRecord();
    const marks = [...listBoxes(targetRecords), ...listKeys(targetRecords)];
    if (usesDeleteKey) return addMarks(key("Delete"), marks);
    return controls[action] ? reachTargets([controls[action]], marks) : null;
  };

  const operateRecords = () => {
    const { list, detail, popups } = app.state;
    const { action, style, targetKeys } = app.plan.records;
    const targetRecords = targetKeys.map((targetKey) => list.records.find((record) => record.key === targetKey));
    const [record] = targetRecords;
    const popup = popups.at(-1);
    if (popup && record && popup.owner === record && popup.items.some(({ text }) => text === action)) {
      return chooseItem(popup, action, [record.keyElement]);
    }
    if (popup) return closePopup();
    if (detail)
      return reachTargets([(detail.record === record && detail.controls[action]) || detail.backLink], [detail.heading]);
    if (action === "Create") return reachTargets([list.createButton]);
    if (action === "Search") return searchRecords();
    if (style === "checkbox") return tickRecords(targetRecords);
    const { keyElement, menuButton, controls } = record;
    if (!isVisible(keyElement)) return findRecord();
    const useKey = { key: click, double_click: doubleClick, right_click: rightClick }[style];
    return useKey ? useKey(keyElement) : reachTargets([menuButton ?? controls[action]], [keyElement]);
  };

  teach("app", (currentCursor) => {
    cursor = currentCursor;
    const { state, plan } = app;
    const answer = state.dialogs.at(-1)?.answer;
    if (answer) return reachTargets([answer.button], [answer.message]);
    if (state.obstacle && (plan.obstacle.isModal || plan.obstacle.isNamed)) return dismissObstacle();
    if (state.form) return fillForm(state.form);
    return app.isAtTarget() ? operateRecords() : followMenu();
  });
})(pix2act.advisor);
