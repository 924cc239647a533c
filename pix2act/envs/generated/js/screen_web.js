// Screens of web sites and phone applications.
(({ ui, screen }) => {
  const { chance, between, pick, times } = ui.random;
  const { text, createElement, createRow, createSpacer } = ui;
  const { appendAll, appendShell, createPageHeader, createIconButtons, createButtons, createMutedText } = screen;
  const { getColumnCount } = screen;

  const createChart = () => {
    const createBar = () =>
      createElement("div", { style: `flex: 1; height: ${between(10, 100)}%; background: var(--accent)` });
    const style = `display: flex; align-items: end; gap: 6px; height: ${between(5, 11)}em`;
    return createElement("div", { style }, times(between(5, 12), createBar));
  };
  const createPeopleList = (count) => {
    const [icons, caption, hasAvatars] = [ui.sampleIcons(between(0, 3)), text.createAction(), chance(0.6)];
    return ui.createList(
      times(count, text.createName).map((name) => [
        hasAvatars && screen.createAvatar(name),
        createElement("span.g-spacer", {}, name),
        icons.length ? icons.map((icon) => ui.createIconButton(icon)) : ui.createButton(caption, { isSmall: true }),
      ]),
    );
  };

  const buildDashboard = () => {
    const main = appendShell();
    const [statisticCount, panelCount] = [
      getColumnCount(12, 4, main.clientWidth),
      getColumnCount(24, 3, main.clientWidth),
    ];
    const createStatistic = () =>
      ui.createCard(
        null,
        createMutedText(text.createPhrase()),
        ui.createHeading(between(1, 99999).toLocaleString()),
        screen.createLinks(1),
      );
    const contents = [
      createChart,
      () => createPeopleList(between(3, 5)),
      () => screen.createDataTable(between(3, 5), main.clientWidth / panelCount - 40),
      () => times(between(3, 5), () => ui.createCheckbox(screen.createSetting(), { isChecked: chance(0.3) })),
      () => [screen.createProse(2), createRow(createButtons(between(1, 4)))],
      () => createRow(createButtons(between(4, 9))),
    ];
    const createPanel = () =>
      ui.createCard(
        null,
        createRow(ui.createHeading(text.createPhrase(), 3), createSpacer(), createIconButtons(between(0, 3), 16)),
        pick(contents)(),
      );
    const statistics =
      innerHeight > 400 && chance(0.7) && ui.createGrid(statisticCount, times(statisticCount, createStatistic));
    appendAll(main, createPageHeader(), statistics, ui.createGrid(panelCount, times(panelCount * 2, createPanel)));
  };

  const buildTablePage = () => {
    const main = appendShell();
    const toolbar = createRow(
      chance(0.6) && screen.createSearchField(),
      createSpacer(),
      pick([createButtons, createIconButtons])(between(1, 4)),
    );
    const table = screen.createDataTable(between(3, Math.max(4, Math.floor(innerHeight / 55))), main.clientWidth);
    appendAll(main, createPageHeader(), innerHeight > 260 && toolbar, table, chance(0.7) && screen.createPager());
  };

  const buildShop = () => {
    const main = appendShell();
    const columnCount = getColumnCount(between(12, 18), 6, main.clientWidth);
    const [caption, icons] = [
      pick(["Add to cart", "Buy now", "View", "Details", "Add"]),
      ui.sampleIcons(between(0, 2)),
    ];
    const [imageHeight, isLinked] = [`${between(2, innerHeight > 400 ? 9 : 3)}em`, chance(0.5)];
    const createProduct = () =>
      ui.createCard(
        null,
        screen.createTile("100%", imageHeight),
        isLinked ? ui.createLink(text.createCaption()) : ui.createHeading(text.createCaption(), 4),
        createMutedText(`$${between(2, 499)}.${between(10, 99)}`),
        createRow(
          ui.createButton(caption, { variant: "primary", isSmall: true }),
          icons.map((icon) => ui.createIconButton(icon)),
        ),
      );
    appendAll(
      main,
      createPageHeader(),
      ui.createGrid(columnCount, times(columnCount * between(2, 3), createProduct)),
      screen.createPager(),
    );
  };

  const buildMailbox = () => {
    const main = appendShell();
    const [hasCheckboxes, [icon], isWide] = [chance(0.6), ui.sampleIcons(1), main.clientWidth > 500];
    const createMessage = () => [
      hasCheckboxes && ui.createCheckbox(""),
      createElement("b", { style: "flex: 0 0 9em" }, text.createName()),
      isWide ? createElement("span.g-spacer", {}, ui.createLink(text.createSentence(between(2, 5)))) : createSpacer(),
      isWide && createMutedText(`${between(1, 12)}:${between(10, 59)}`),
      ui.createIconButton(icon),
    ];
    const list = ui.createList(times(between(4, 18), createMessage));
    const preview =
      main.clientWidth > 1000 && ui.createCard(text.createPhrase(), screen.createProse(5), createRow(createButtons(3)));
    appendAll(
      main,
      createRow(createButtons(1), createIconButtons(between(3, 10))),
      ui.createGrid(preview ? 2 : 1, list, preview),
    );
  };

  const buildArticle = () => {
    const main = appendShell();
    const columnCount = getColumnCount(13, 5, main.clientWidth);
    const createLinkColumn = () =>
      createElement(
        "div",
        {},
        ui.createHeading(text.createPhrase(), 4),
        screen.createLinks(between(3, 6)).map((link) => createElement("div", {}, link)),
      );
    const sections = [
      () => [ui.createHeading(text.createPhrase(), between(2, 3)), screen.createProse(between(2, 7))],
      () => screen.createProse(between(2, 8)),
      () => ui.createGrid(columnCount, times(columnCount, createLinkColumn)),
      () => createRow(pick([createButtons, createIconButtons, screen.createLinks])(between(2, 7))),
      () => ui.createAlert([`${text.createSentence(6)} `, screen.createLinks(1)], pick(["info", "error", "success"])),
    ];
    appendAll(
      main,
      createPageHeader(),
      times(between(4, 8), () => pick(sections)()),
    );
  };

  const buildPhoneScreen = () => {
    const size = pick([20, 24, 24, 28]);
    const topBar = createElement(
      "div.g-top.g-row.g-nowrap",
      {},
      createIconButtons(1, size),
      ui.createHeading(text.createPhrase(), 3),
      createSpacer(),
      createIconButtons(between(1, 3), size),
    );
    topBar.querySelector("h3").style.color = "inherit";
    const content = pick([
      () => createPeopleList(between(4, 12)),
      () => ui.createNav(screen.createItems(between(5, 14), { hasIcons: true }), { isVertical: true }),
      () => screen.createSettings(between(4, 10)),
      () =>
        ui.createGrid(
          4,
          createIconButtons(between(8, 24), 32).map((button) => createElement("div", {}, button)),
        ),
    ])();
    const main = createElement("main.g-main.g-stack", { style: "min-height: 0; overflow: hidden" }, content);
    const bottomBar = createElement(
      "div.g-top.g-row",
      { style: "justify-content: space-around" },
      createIconButtons(between(3, 5), size),
    );
    const style = "height: 100vh; max-width: 460px; margin: auto; outline: 1px solid var(--line)";
    document.body.append(createElement("div.g-shell", { style }, topBar, main, bottomBar));
  };

  Object.assign(screen, { buildDashboard, buildTablePage, buildShop, buildMailbox, buildArticle, buildPhoneScreen });
})(pix2act);
