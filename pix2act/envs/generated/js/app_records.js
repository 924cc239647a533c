// A list of records, with its search, pages and row actions, and each record's detail page and editor.
(() => {
  const { ui, app } = pix2act;
  const { chance, pick } = ui.random;
  const ICONS = { Edit: "pencil", View: "eye", Delete: "trash", Download: "download", Star: "star" };
  const HIGHLIGHT_OUTLINE = "2px solid #4d8fe0";

  const getPlan = () => app.plan.records;
  const isTarget = (record) => getPlan().targetKeys.includes(record.key);
  const listTicked = () =>
    app.state.list.records.filter((record) => record.checkbox?.checked && record.row.isConnected);
  const areAllTargets = (records) => records.length === getPlan().targetKeys.length && records.every(isTarget);

  const finishWithMessage = (isCorrect, text, silentEvidence) => {
    const { outcome } = getPlan();
    const isSilent = outcome === "list" && !app.state.list.hasHiddenColumns;
    app.finishEpisode(
      isCorrect,
      isSilent ? silentEvidence : [app.showMessage(outcome === "alert" ? outcome : "toast", text)],
    );
  };

  const runCommand = (verb, records) => {
    const { action, confirmation, message, noun } = getPlan();
    const isExpected = verb === action && areAllTargets(records);
    const onConfirm = () => {
      const { list, detail } = app.state;
      if (["Delete", "Remove", "Archive"].includes(verb))
        list.records = list.records.filter((row) => !records.includes(row));
      (detail ? app.showPage : renderRows)();
      finishWithMessage(isExpected, message, [list.container]);
    };
    const subject = records.length > 1 ? records.map(({ key }) => key).join(", ") : `${noun} "${records[0].key}"`;
    app.requestConfirmation(confirmation, { verb, subject, isExpected, onConfirm });
  };

  const commitRecord = (record, isCorrect, form) => {
    const { list } = app.state;
    const { headings, message } = getPlan();
    const getValue = (heading) => form.fields.find(({ definition }) => definition.label === heading)?.getValue();
    const cells = headings.map((heading, index) => getValue(heading) ?? record?.cells[index] ?? "");
    const savedRecord = Object.assign(record ?? {}, { key: cells[0], cells });
    if (!record) Object.assign(list, { records: [savedRecord, ...list.records], query: "", pageIndex: 0 });
    if (form.dialog) app.closeDialog();
    app.showPage();
    finishWithMessage(isCorrect, message, [savedRecord.row]);
  };

  // `record` is null for a new one.
  const showEditor = (record) => {
    const { editor, headings, noun, action, hasModalEditor } = getPlan();
    const values = record ? Object.fromEntries(headings.map((heading, index) => [heading, record.cells[index]])) : {};
    const isExpected = record ? action === "Edit" && isTarget(record) : action === "Create";
    const title = record
      ? `${pick(["Edit", "Change", "Editing"])} ${record.key}`
      : `${pick(["New", "Add", "Create"])} ${noun}`;
    const heading = hasModalEditor ? ui.createElement("span", {}, title) : app.replaceContent(title);
    const onCommit = (isCorrect, form) => commitRecord(record, isCorrect, form);
    const onCancel = hasModalEditor ? app.closeDialog : app.showPage;
    const form = Object.assign(app.createForm(editor, { values, isExpected, onCommit, onCancel }), { heading });
    if (hasModalEditor) {
      form.dialog = app.openDialog(heading, [form.element], [], { onClose: () => (app.state.form = null) });
    } else {
      form.backLink = createBackLink();
      heading.before(ui.createElement("div", {}, form.backLink));
      app.appendContent(form.element);
    }
    app.activateForm(form);
  };

  const createBackLink = () => ui.createLink(pick(["Back", "« Back", "Back to list"]), { onClick: app.showPage });

  const showDetail = (record) => {
    const { headings, actions } = getPlan();
    const heading = app.replaceContent(record.key);
    const verbs = actions.filter((verb) => verb !== "View");
    const controls = Object.fromEntries(verbs.map((verb) => [verb, createActionButton(verb, () => [record])]));
    const backLink = createBackLink();
    const rows = headings.map((label, index) => [label, record.cells[index]]).slice(1);
    app.appendContent(ui.createRow(backLink, ...Object.values(controls)), ui.createTable(["Field", "Value"], rows));
    app.state.detail = { record, heading, controls, backLink };
  };

  const runAction = (verb, records) => {
    if (!records.length) return;
    if (verb === "View") showDetail(records[0]);
    else if (verb === "Edit") showEditor(records[0]);
    else runCommand(verb, records);
  };

  const createActionButton = (verb, listRecords, style = "buttons") => {
    const onClick = () => runAction(verb, listRecords());
    if (style === "icons") return ui.createIconButton(ICONS[verb], { onClick });
    if (style === "links") return ui.createLink(verb, { onClick });
    return ui.createButton(verb, { variant: verb === "Delete" ? "danger" : "secondary", isSmall: true, onClick });
  };

  // The outline shows which row an open menu belongs to.
  const openRowMenu = (record, anchor) => {
    const items = getPlan().actions.map((text) => ({ text, onClick: () => runAction(text, [record]) }));
    app.openPopup(record, items, anchor, { onClose: () => (record.row.style.outline = "") });
    Object.assign(record.row.style, { outline: HIGHLIGHT_OUTLINE, outlineOffset: "-2px" });
  };

  const createRowControls = (record) => {
    const { style, actions } = getPlan();
    record.controls = {};
    if (style === "menu") {
      record.menuButton = ui.createIconButton("more vertical", {
        onClick: () => openRowMenu(record, record.menuButton),
      });
      return record.menuButton;
    }
    if (!["buttons", "links", "icons"].includes(style)) return null;
    for (const verb of actions) record.controls[verb] = createActionButton(verb, () => [record], style);
    const css = "display: flex; gap: 10px; align-items: center; white-space: nowrap";
    return ui.createElement("div", { style: css }, ...Object.values(record.controls));
  };

  const createRowCells = (record) => {
    const { style, keyAction } = getPlan();
    record.keyElement =
      style === "key"
        ? ui.createLink(record.key, { onClick: () => runAction(keyAction, [record]) })
        : ui.createElement("span", {}, record.key);
    const checkbox = style === "checkbox" ? ui.createCheckbox("") : null;
    Object.assign(record, { checkbox: checkbox?.control, checkboxLabel: checkbox?.label }); // some themes draw on the label
    return [checkbox, record.keyElement, ...record.cells.slice(1), createRowControls(record)].filter(
      (cell) => cell !== null,
    );
  };

  const attachRow = (record) => {
    const { style, keyAction } = getPlan();
    record.row = record.keyElement.closest("tr, li") ?? record.keyElement.parentElement;
    if (style === "double_click") record.row.addEventListener("dblclick", () => runAction(keyAction, [record]));
    if (style !== "right_click") return;
    record.row.addEventListener("contextmenu", ({ clientX, clientY }) =>
      openRowMenu(record, { x: clientX, y: clientY }),
    );
  };

  const getBackgroundColor = (element) => {
    if (!element) return "Canvas";
    const color = getComputedStyle(element).backgroundColor;
    return /^rgb\(/.test(color) ? color : getBackgroundColor(element.parentElement);
  };

  // A sideways scroll must leave the keys in view, or no frame would show which row is the target.
  const freezeKeyColumn = (table, columnIndex) => {
    const background = getBackgroundColor(table);
    for (const { cells } of table.rows) {
      const { style, localName } = cells[columnIndex];
      Object.assign(style, { position: "sticky", left: 0, zIndex: 1 });
      if (localName === "td" || getBackgroundColor(cells[columnIndex]) === background)
        style.backgroundColor = background;
    }
  };

  // A wide table scrolls if its keys and actions fit side by side. Any other loses columns until it fits.
  const fitTable = (table, keyIndex) => {
    const { list } = app.state;
    const { isWide, headings } = getPlan();
    const headerCells = [...table.rows[0].cells];
    if (isWide) {
      Object.assign(table.style, { whiteSpace: "nowrap", minWidth: "140%" });
      const requiredWidth = headerCells[keyIndex].offsetWidth + headerCells.at(-1).offsetWidth;
      if (requiredWidth <= list.panel.clientWidth) return freezeKeyColumn(table, keyIndex);
      Object.assign(table.style, { whiteSpace: "", minWidth: "" });
    }
    const overflows = () => list.panel.scrollWidth > list.panel.clientWidth;
    for (let index = keyIndex + headings.length - 1; index > keyIndex && overflows(); index--) {
      for (const row of table.rows) row.deleteCell(index);
      list.hasHiddenColumns = true;
    }
    if (overflows()) table.style.overflowWrap = "anywhere";
  };

  const createPager = (pageCount) => {
    const { list } = app.state;
    const createItem = (text, pageIndex) => {
      const onClick = () => {
        list.pageIndex = Math.max(0, Math.min(pageIndex, pageCount - 1));
        renderRows();
        scrollTo(0, 0);
      };
      return { text, onClick };
    };
    const numbers = ui.random.times(pageCount, () => null).map((_, index) => createItem(`${index + 1}`, index));
    numbers[list.pageIndex].isActive = true;
    const [previous, next] = getPlan().pagerTexts.map((text, index) =>
      createItem(text, list.pageIndex + (index ? 1 : -1)),
    );
    const element = ui.createPagination([previous, ...numbers, next].filter(Boolean));
    const isLastPage = list.pageIndex === pageCount - 1;
    if (isLastPage && next) next.element.style.opacity = 0.4;
    const targets = isLastPage ? [numbers[0]] : [next, numbers[list.pageIndex + 1]].filter(Boolean);
    list.pager = { targets: targets.map((item) => item.element), current: numbers[list.pageIndex].element };
    return element;
  };

  const renderRows = () => {
    const { list } = app.state;
    const { headings, style, pageSize, isTable, hasPanel } = getPlan();
    const matches = list.records.filter(({ key }) => key.toLowerCase().includes(list.query.toLowerCase()));
    const pageCount = pageSize ? Math.ceil(matches.length / pageSize) : 1;
    const records = pageCount > 1 ? matches.slice(list.pageIndex * pageSize, (list.pageIndex + 1) * pageSize) : matches;
    const rows = records.map(createRowCells);
    const titles = [...(style === "checkbox" ? [""] : []), ...headings];
    if (rows[0]?.length > titles.length) titles.push(list.actionHeading);
    const table = isTable ? ui.createTable(titles, rows) : ui.createList(rows);
    records.forEach(attachRow);
    list.pager = null;
    list.panel = ui.createElement("div", { style: "overflow: auto; contain: inline-size" }, table);
    const footer = pageCount > 1 ? createPager(pageCount) : !rows.length && ui.createParagraph("No results");
    list.container.replaceChildren(...[list.panel, footer].filter(Boolean));
    if (hasPanel)
      list.panel.style.maxHeight = `${Math.max(150, innerHeight - list.panel.getBoundingClientRect().top - 24)}px`;
    if (isTable && rows.length) fitTable(table, style === "checkbox" ? 1 : 0);
  };

  const createSearch = ({ placeholder, button, isLive }) => {
    const { list } = app.state;
    const wrapper = ui.createField({ label: placeholder, labelPosition: "placeholder", value: list.query });
    const applyQuery = () => {
      Object.assign(list, { query: wrapper.control.value, pageIndex: 0 });
      renderRows();
    };
    if (isLive) wrapper.control.addEventListener("input", applyQuery);
    wrapper.control.addEventListener("keydown", ({ key }) => key === "Enter" && applyQuery());
    list.searchControl = wrapper.control;
    list.searchButton = button && ui.createButton(button, { variant: "secondary", onClick: applyQuery });
    wrapper.style.width = "16em";
    return [wrapper, list.searchButton];
  };

  const showListPage = () => {
    const { rows, search, style, actions, createText, fitsViewport } = getPlan();
    const list = (app.state.list ??= {
      records: rows.map((cells) => ({ key: cells[0], cells })),
      query: "",
      pageIndex: 0,
      actionHeading: pick(["", "Actions"]),
    });
    const verbs = style === "checkbox" ? actions : [];
    list.controls = Object.fromEntries(verbs.map((verb) => [verb, createActionButton(verb, listTicked)]));
    const icon = chance(0.4) ? "plus" : undefined;
    list.createButton =
      createText && ui.createButton(createText, { variant: "primary", icon, onClick: () => showEditor(null) });
    const tools = [...(search ? createSearch(search) : []), ...Object.values(list.controls), list.createButton].filter(
      Boolean,
    );
    list.container = ui.createElement("div");
    app.appendContent(tools.length && ui.createRow(...tools), list.container);
    renderRows();
    while (fitsViewport && app.state.reward === null && !app.isAboveFold(list.container)) {
      const index = list.records.findLastIndex((record) => !isTarget(record));
      if (index < 0 || list.records.length <= 2) break;
      list.records.splice(index, 1)[0].row?.remove();
    }
  };

  // The evidence of success for the jobs that no click commits; null while they are incomplete.
  const findRecordEvidence = () => {
    const { action, targetKeys } = getPlan();
    const { list, detail } = app.state;
    if (action === "View") return detail && isTarget(detail.record) ? [detail.heading] : null;
    if (action === "Search") return list.query === targetKeys[0] ? [list.searchControl, list.container] : null;
    const ticked = listTicked();
    return action === "Tick" && areAllTargets(ticked) ? ticked.flatMap((row) => [row.checkbox, row.keyElement]) : null;
  };

  app.addListener("keydown", ({ key }) => {
    const { list, dialogs } = app.state;
    if (key === "Delete" && list && !dialogs.length && getPlan().usesDeleteKey) runAction("Delete", listTicked());
  });

  Object.assign(app, { showListPage, findRecordEvidence, isTarget });
})();
