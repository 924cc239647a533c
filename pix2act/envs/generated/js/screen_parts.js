// Random content that several kinds of screen share.
pix2act.screen = (({ ui, practice }) => {
  const { chance, between, pick, times, sample } = ui.random;
  const { text, createElement } = ui;

  const getColumnCount = (minimumWidth, maximum, width = innerWidth) =>
    Math.max(1, Math.min(maximum, Math.floor(width / (minimumWidth * ui.theme.fontSize))));
  const createColor = () => ui.formatColor(between(0, 359), between(30, 75), between(35, 58));
  const createTile = (width, height, content) =>
    createElement("div.g-tile", { style: `width: ${width}; height: ${height}; background: ${createColor()}` }, content);
  const createAvatar = (name) => {
    const avatar = createTile("2.2em", "2.2em", name[0]);
    avatar.style.borderRadius = "50%";
    return avatar;
  };
  const createMutedText = (content) => createElement("span.g-muted", {}, content);
  const createNavigationCaption = () => text.createCaption(text.NAVIGATION);

  // An icon beside a caption often depicts it, as on real pages.
  const createItems = (count, { hasIcons = chance(0.5), createCaption = createNavigationCaption } = {}) => {
    const [icons, activeIndex] = [ui.sampleIcons(count), between(-1, count - 1)];
    return text.createCaptions(count, createCaption).map((caption, index) => {
      const item = { text: caption, icon: hasIcons ? icons[index] : undefined, isActive: index === activeIndex };
      const meaning = hasIcons && chance(0.3) && ui.iconMeanings.find(({ icons: names }) => names.includes(item.icon));
      if (meaning && meaning.names.length > 0) item.text = practice.fresh(() => text.capitalize(pick(meaning.names)));
      return item;
    });
  };
  const createNavigationItems = (count, isVertical) =>
    createItems(count).map((item) => {
      if (chance(0.1)) return { ...item, badge: between(1, 99) };
      if (!chance(0.18)) return item;
      return {
        ...item,
        children: createItems(between(2, 5), { hasIcons: false }),
        isOpen: chance(isVertical ? 0.5 : 0.1),
      };
    });

  const createIconButtons = (count, size = pick([14, 16, 16, 18, 20, 20, 24, 24, 28, 32])) =>
    ui.sampleIcons(count).map((name) => ui.createIconButton(name, { size }));
  const createButtons = (count) => {
    const [icons, isSmall] = [chance(0.3) ? ui.sampleIcons(count) : [], chance(0.3)];
    return text.createCaptions(count).map((caption, index) => {
      const variant = pick(["primary", "primary", "secondary", "secondary", "secondary", "danger", "link"]);
      return ui.createButton(caption, { variant, icon: icons[index], isSmall });
    });
  };
  const createLinks = (count) =>
    text.createCaptions(count, createNavigationCaption).map((caption) => ui.createLink(caption));
  const createSearchField = () =>
    ui.createField({
      label: pick(["Search", "Search...", "Search for...", "Filter", "Type to search", `Search ${pick(text.NOUNS)}s`]),
      type: pick(["search", "text"]),
      labelPosition: "placeholder",
      suffix: chance(0.3) && ui.createIconButton("search"),
    });
  const createProse = (sentenceCount) =>
    ui.createParagraph(
      times(sentenceCount, () => [
        `${text.createSentence(between(4, 14))} `,
        chance(0.4) && [
          ui.createLink(pick([text.createPhrase, text.createWord])()),
          ` ${text.createSentence(3).toLowerCase()} `,
        ],
      ]),
    );

  const createShortcut = (isMac) =>
    (isMac ? pick(["⌘", "⌘", "⇧⌘", "⌥⌘"]) : pick(["Ctrl+", "Ctrl+", "Ctrl+Shift+", "Alt+"])) +
    pick("ABCDEFGHKLNOPQRSTVWXYZ");
  const createActionMenu = ({ hasShortcuts = chance(0.3), isMac = false } = {}) => {
    const count = between(3, Math.max(3, Math.min(16, Math.floor(innerHeight / 45))));
    const items = createItems(count, { hasIcons: chance(0.35), createCaption: text.createAction }).flatMap(
      (item, index) => {
        if (hasShortcuts && chance(0.5)) item.shortcut = createShortcut(isMac);
        else if (chance(0.12)) item.children = [];
        else if (hasShortcuts && chance(0.3)) item.text += pick(["...", "…"]);
        return index > 0 && chance(0.2) ? [null, item] : [item];
      },
    );
    return ui.createMenu(items);
  };

  const createDataTable = (rowCount, width = innerWidth) => {
    const detailCount = between(1, getColumnCount(13, 5, width));
    const kinds = [pick(practice.NAMING_KINDS), ...sample(practice.DETAIL_KINDS, detailCount - 1)];
    const columns = kinds.map((kind) => [practice.label(kind.captions, 0.9), kind.style()]);
    const createKey = columns[0][1];
    const isLinked = chance(0.3);
    columns[0][1] = () => (isLinked ? ui.createLink(practice.fresh(createKey)) : practice.fresh(createKey));
    if (width > 600 && chance(0.4))
      columns.push([text.createCaption(["State", "Stage"]), () => ui.createBadge(pick(text.OPTIONS))]);
    if (chance(0.3)) columns.unshift(["", () => ui.createCheckbox("", { isChecked: chance(0.2) })]);
    const actionCount = between(1, getColumnCount(17, 3, width));
    const [captions, icons] = [sample(practice.VERBS, actionCount), ui.sampleIcons(actionCount)];
    const createActions = pick([
      () => captions.map((caption) => ui.createLink(caption)),
      () => captions.map((caption) => ui.createButton(caption, { isSmall: true })),
      () => icons.map((name) => ui.createIconButton(name)),
      () => icons.map((name) => ui.createIconButton(name)),
    ]);
    if (chance(0.85)) columns.push([pick(["Actions", "Action", ""]), createActions]);
    const rows = times(rowCount, () => columns.map(([, createCell]) => createCell()));
    return createElement(
      "div",
      { style: "overflow: hidden" },
      ui.createTable(
        columns.map(([heading]) => heading),
        rows,
      ),
    );
  };
  const createPager = () => {
    const [previous, next] = pick([
      ["Previous", "Next"],
      ["Prev", "Next"],
      ["«", "»"],
      ["Newer", "Older"],
    ]);
    const captions = [previous, ...times(between(2, 6), (index) => String(index + 1)), next];
    return ui.createPagination(captions.map((caption) => ({ text: caption, isActive: caption === "1" })));
  };

  // Appends a shell that suits the viewport, and returns its main element.
  const appendShell = () => {
    const isWide = innerWidth >= 560;
    const layout = pick(
      isWide ? ["left", "left", "right", "top", "top", "both", "both", "none"] : ["none", "none", "top"],
    );
    const isVertical = layout !== "top";
    const itemCount = isVertical ? between(4, 16) : between(2, 1 + getColumnCount(11, 7));
    const tools = (layout === "both" || (layout !== "none" && isWide && chance(0.6))) && [
      innerWidth > 800 && chance(0.5) && createSearchField(),
      createIconButtons(between(1, 5), ui.theme.iconSize + 2),
      chance(0.3) && createButtons(1),
    ];
    const items = createNavigationItems(itemCount, isVertical);
    const shell = ui.createShell({ layout, title: isWide && text.createPhrase(), items, tools: tools || [] });
    document.body.append(shell);
    // Removes items from a top bar that wraps.
    const topItems = [...shell.querySelectorAll(".g-top > .g-nav > li")];
    while (topItems.length > 2 && shell.firstElementChild.offsetHeight > 2.2 * topItems[0].offsetHeight)
      topItems.pop().remove();
    return shell.main;
  };
  const createPageHeader = () => [
    innerHeight > 400 && chance(0.3) && ui.createBreadcrumbs(createItems(between(2, 4))),
    innerHeight > 220 &&
      chance(0.8) &&
      ui.createRow(
        ui.createHeading(createNavigationCaption(), innerWidth > 500 ? between(1, 2) : 3),
        ui.createSpacer(),
        innerWidth > 400 && chance(0.5) && pick([createButtons, createIconButtons])(between(1, 3)),
      ),
    innerHeight > 300 && chance(0.25) && ui.createTabs(createItems(between(2, 1 + getColumnCount(14, 5)))),
  ];
  const appendAll = (parent, ...children) => parent.append(...children.flat(Infinity).filter(Boolean));

  return {
    ...{ getColumnCount, createColor, createTile, createAvatar, createMutedText, createItems, createNavigationItems },
    ...{ createIconButtons, createButtons, createLinks, createSearchField, createProse, createActionMenu },
    ...{ createDataTable, createPager, appendShell, createPageHeader, appendAll },
  };
})(pix2act);
