// The application's shell, menus and pages, and the start and reward of an episode.
(() => {
  const { ui, app } = pix2act;
  const { between, chance, pick, times } = ui.random;
  const { createCaption, createSentence } = ui.text;

  const replaceShell = (options) => {
    const { state } = app;
    app.closePopups();
    state.shell?.remove();
    document.body.prepend((state.shell = ui.createShell(options)));
    scrollTo(0, 0);
  };

  // Empties the page, and returns its new heading.
  const replaceContent = (title) => {
    const { state } = app;
    Object.assign(state, { form: null, detail: null, heading: ui.createHeading(title, state.headingLevel) });
    state.shell.main.replaceChildren(state.heading);
    scrollTo(0, 0);
    return state.heading;
  };

  const appendContent = (...children) => {
    const stack = ui.createStack(...children.filter(Boolean));
    app.state.shell.main.append(app.state.hasCards ? ui.createCard(null, stack) : stack);
  };

  const createFiller = () => {
    const createWords = (count) => times(count, () => ui.text.createWord());
    const createText = () => ui.createParagraph(createSentence(between(5, 22)));
    const createTable = (columnCount) =>
      ui.createTable(
        createWords(columnCount),
        times(between(2, 4), () => createWords(columnCount)),
      );
    const createCards = (count) =>
      ui.createGrid(count, ...times(count, () => ui.createCard(createWords(1)[0], `${between(1, 9999)}`)));
    return times(between(1, 2), () => pick([createText, createTable, createCards])(between(2, 3)));
  };

  const showStaticPage = (title) => {
    const heading = replaceContent(title);
    appendContent(...createFiller());
    return heading;
  };

  const isGroupOpen = (group) =>
    app.state.popups.some(({ owner }) => owner === group) || Boolean(group.submenu?.checkVisibility());

  const openGroup = (group) => {
    const { style, closesOtherGroups } = app.plan.menu;
    if (style === "sidebar") {
      const isOpen = !isGroupOpen(group);
      for (const item of app.state.groups)
        if (item === group || closesOtherGroups) item.isOpen = item === group && isOpen;
      return renderShell({ keepsContent: true });
    }
    const { right, top } = group.element.getBoundingClientRect();
    if (style === "button") app.openPopup(group, group.children, { x: right, y: top }, { depth: 1 });
    else app.openPopup(group, group.children, group.element);
  };

  const navigate = (page, tab) => {
    Object.assign(app.state, { page, tab, list: null });
    renderShell();
    showPage();
  };

  // Without a path in the instruction, no frame would show the way back from another page, so the links are inert.
  const createMenuItem = ({ text, children }) => {
    const item = {
      text,
      icon: app.state.hasIcons ? pick(ui.iconNames) : undefined,
      children: children?.map(createMenuItem),
    };
    item.onClick = () => (children ? openGroup(item) : app.plan.path && navigate(text, app.plan.tabs?.[0] ?? null));
    return item;
  };

  const listMenuItems = () => app.state.items.flatMap((item) => [item, ...(item.children ?? [])]);

  const renderShell = ({ keepsContent = false } = {}) => {
    const { state, plan } = app;
    const { style, layout } = plan.menu;
    const [content, offset] = keepsContent ? [[...state.shell.main.childNodes], scrollY] : [[], 0];
    for (const item of listMenuItems()) item.isActive = item.text === state.page;
    const onClick = () => app.openPopup(null, state.items, state.menuButton);
    state.menuButton = style === "button" ? ui.createIconButton("menu", { onClick }) : null;
    const [items, tools] = state.menuButton ? [[], [state.menuButton]] : [state.items, []];
    replaceShell({ layout, title: plan.title, items, tools });
    state.shell.main.append(...content);
    scrollTo(0, offset);
  };

  const isOnTargetPage = () => app.state.page === app.plan.page;
  const isAtTarget = () => app.state.isLoggedIn && isOnTargetPage() && app.state.tab === app.plan.tab;

  const showPage = () => {
    const { state, plan } = app;
    replaceContent(state.page);
    if (isOnTargetPage() && plan.tabs) {
      state.tabs = plan.tabs.map((text) => ({
        text,
        isActive: text === state.tab,
        onClick: () => navigate(state.page, text),
      }));
      state.shell.main.append(ui.createTabs(state.tabs));
    }
    if (isAtTarget() && plan.form) app.showFormPage(plan.form);
    else if (isAtTarget() && plan.records) app.showListPage();
    else appendContent(...createFiller());
  };

  const enterApplication = () => {
    const { state, plan } = app;
    Object.assign(state, { isLoggedIn: true, page: plan.startPage, tab: plan.tabs?.[0] ?? null });
    renderShell();
    showPage();
    if (plan.obstacle?.followsLogin) app.showObstacle();
  };

  // Layout changes fire `mouseover` at uncertain times, so hover menus follow real pointer events only.
  const updateHoverMenu = ({ target }) => {
    const { state, plan } = app;
    if (plan.menu.style !== "hover" || !state.isLoggedIn) return;
    const group = state.groups.find(({ element }) => element.contains(target));
    const [popup] = state.popups;
    if (group && !isGroupOpen(group)) openGroup(group);
    else if (!group && state.groups.includes(popup?.owner) && !popup.element.contains(target)) app.closePopups();
  };
  app.addListener("mousemove", updateHoverMenu);

  // The evidence of success for a job that is complete as soon as the page is in some state; otherwise null.
  const findEvidence = () => {
    const { state, plan } = app;
    if (!isAtTarget() || app.isObstaclePending()) return null;
    if (plan.records) return app.findRecordEvidence();
    if (plan.form) {
      const isInstant = !plan.form.submit && !plan.form.submitKey;
      return isInstant && app.isFormCorrect(state.form) ? app.listFormMarks(state.form) : null;
    }
    const activeItems = [...listMenuItems(), ...(state.tabs ?? [])].filter(({ isActive }) => isActive);
    return [state.heading, ...activeItems.map(({ element }) => element)];
  };

  pix2act.reward = () => {
    const evidence = app.state.reward === null && findEvidence();
    if (evidence) app.finishEpisode(true, evidence);
    return app.state.reward;
  };

  const isInViewport = ({ left, top, right, bottom, width }) =>
    width > 0 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;

  // A caption's element may span the page, so its text is measured.
  const getMarkBox = (element) => {
    if (!element.matches("label, legend, .g-heading") || !element.textContent) return element.getBoundingClientRect();
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  };

  // The boxes of those `elements` that are in view, clipped to the viewport.
  const listVisibleBoxes = (elements) =>
    [...new Set(elements)]
      .map((element) => element && getMarkBox(element))
      .filter((box) => box && isInViewport(box))
      .map(({ left, top, right, bottom }) => ({
        left: Math.max(left, 0),
        top: Math.max(top, 0),
        right: Math.min(right, innerWidth),
        bottom: Math.min(bottom, innerHeight),
      }));

  const readSuccessMarks = () =>
    listVisibleBoxes(app.state.evidence).map(({ left, top, right, bottom }) =>
      [left, top, right, bottom].map(Math.round),
    );

  const createVocabulary = () => ({
    title: ui.text.createName(),
    fields: ui.text.createFields(14).map(({ label, type, options }) => ({ label, type, options })),
    pages: times(26, () => createCaption(ui.text.NAVIGATION)),
    settings: times(14, () => createCaption(ui.text.SETTINGS)),
    options: times(24, () => createCaption(ui.text.OPTIONS)),
  });

  const begin = (plan) => {
    pix2act.openDropDown()?.select.dispatchEvent(new Event("focusout"));
    delete pix2act.advisor; // it holds the buckets of the previous viewport
    app.plan = plan;
    const styles = { headingLevel: between(2, 4), hasCards: chance(0.4), hasIcons: chance(0.4) };
    const state = (app.state = { ...app.createState(), ...styles });
    state.items = plan.menu.items.map(createMenuItem);
    state.groups = state.items.filter(({ children }) => children);
    if (!plan.login) enterApplication();
    else app.showLoginPage((isCorrect) => (isCorrect ? enterApplication() : app.finishEpisode(false)));
    if (plan.obstacle && !plan.obstacle.followsLogin) app.showObstacle();
  };

  Object.assign(app, {
    replaceShell,
    replaceContent,
    appendContent,
    showStaticPage,
    showPage,
    listMenuItems,
    isGroupOpen,
  });
  Object.assign(app, { isOnTargetPage, isAtTarget, listVisibleBoxes, readSuccessMarks, createVocabulary, begin });
})();
