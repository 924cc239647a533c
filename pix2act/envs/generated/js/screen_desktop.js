// Screens of desktop programs, in the styles of Windows, macOS and GNOME. pages/desktop.css has their styles.
(({ ui, screen }) => {
  const { chance, between, pick, times, sample } = ui.random;
  const { text, createElement, createSpacer } = ui;
  const { createIconButtons, createMutedText } = screen;
  const EXTENSIONS = text.parseList("txt, pdf, png, docx, xlsx, zip, py, js, md, json, mp3, csv");

  const createBar = (className, ...children) => createElement(`div.d-bar.${className}`, {}, children);
  const createSeparator = () => createElement("span.d-separator");
  const createFileName = () => `${text.createWord()}${pick(["", "", `_${between(1, 30)}`])}.${pick(EXTENSIONS)}`;
  const createTextButton = (caption, role) =>
    createElement("button.g-plain.d-text-button", { type: "button", role }, caption);
  // In some programs each icon has its own color.
  const colorIcons = (root) =>
    root.querySelectorAll("svg").forEach((icon) => (icon.style.color = screen.createColor()));
  const createLargeButton = (icon, caption, size) =>
    createElement(
      "button.g-plain.d-large-button",
      { type: "button" },
      ui.createIcon(icon, size),
      createElement("span", {}, caption),
    );

  const createTitleBar = (platform) => {
    const title = createElement(
      "span",
      {},
      chance(0.5) ? `${createFileName()} - ${text.createPhrase()}` : text.createPhrase(),
    );
    const createWindowButtons = (names) => names.map((name) => ui.createIconButton(name, { size: 14 }));
    if (platform === "windows") {
      return createBar(
        "d-title",
        chance(0.4) && createIconButtons(3, 16),
        title,
        createSpacer(),
        createWindowButtons(["minus", "square", "x"]),
      );
    }
    const lights = ["#f25c54", "#f5b82e", "#3bbf4a"].map((color) =>
      createElement("span.d-light", { style: `background: ${color}` }),
    );
    const [left, right] =
      platform === "mac" ? [lights, []] : [createIconButtons(between(1, 3), 16), createWindowButtons(["x"])];
    return createBar(
      "d-title",
      left,
      createSpacer(),
      title,
      createSpacer(),
      createIconButtons(between(0, 4), 16),
      right,
    );
  };
  const createMenuBar = () => {
    const captions = text.MENUS.filter((_, index) => index < 3 || chance(0.35)).map((caption) =>
      chance(0.85) ? caption : text.capitalize(text.createWord()),
    );
    return createElement(
      "div.d-bar",
      { role: "menubar" },
      captions.map((caption) => createTextButton(caption, "menuitem")),
    );
  };

  // `takeIcons` returns icons that no other toolbar of the window has.
  const createToolbar = (takeIcons, width, size) => {
    const count = Math.max(3, Math.min(36, Math.floor((width / (size + 16)) * pick([0.4, 0.6, 0.9]))));
    const buttons = takeIcons(count).map((name) => [
      ui.createIconButton(name, { size }),
      chance(0.2) && createSeparator(),
    ]);
    const select =
      width > 600 &&
      chance(0.3) &&
      ui.createField({ type: "select", options: text.createOptionGroup().options, labelPosition: "above" });
    const search = width > 600 && chance(0.3) && [createSpacer(), screen.createSearchField()];
    return createElement("div.d-bar", { role: "toolbar" }, select, buttons, search);
  };
  const createRibbon = (takeIcons, width) => {
    const createLabeledButton = (icon) => createTextButton([ui.createIcon(icon, 16), text.createAction()]);
    const contents = [
      () => takeIcons(between(1, 3)).map((icon) => createLargeButton(icon, text.createAction(), pick([24, 28, 32]))),
      () => createElement("div.d-column", {}, takeIcons(3).map(createLabeledButton)),
      () =>
        createElement(
          "div.d-icon-grid",
          {},
          takeIcons(2 * between(2, 5)).map((name) => ui.createIconButton(name, { size: 16 })),
        ),
    ];
    const createGroup = () =>
      createElement(
        "div.d-group",
        {},
        createElement("div.d-group-body", {}, pick(contents)()),
        createMutedText(text.createPhrase()),
      );
    const tabs = ui.createTabs(
      screen.createItems(between(3, 9), { hasIcons: false, createCaption: () => text.createCaption(text.MENUS) }),
    );
    return [tabs, createBar("d-ribbon", times(Math.ceil(width / 170), createGroup))];
  };

  const createTree = () => {
    const createNodes = (depth, count) =>
      times(count, () =>
        depth < 2 && chance(0.35)
          ? {
              text: text.createCaption(text.NAVIGATION),
              icon: "folder",
              isOpen: chance(0.6),
              children: createNodes(depth + 1, between(2, 4)),
            }
          : { text: createFileName(), icon: "file", isActive: chance(0.05) },
      );
    const items = chance(0.5) ? createNodes(0, between(5, 12)) : screen.createItems(between(6, 16), { hasIcons: true });
    return createElement("div.d-panel", {}, ui.createNav(items, { isVertical: true }));
  };
  const createFileGrid = () => {
    const size = pick([32, 40, 48]);
    const createEntry = () =>
      chance(0.4)
        ? createLargeButton("folder", text.createCaption(text.NAVIGATION), size)
        : createLargeButton("file", createFileName(), size);
    return [
      ui.createBreadcrumbs(screen.createItems(between(2, 4))),
      createElement("div.d-files", {}, times(between(6, 36), createEntry)),
    ];
  };
  const createEditor = () => {
    const createLine = (index) =>
      createElement(
        "div.d-line",
        {},
        createMutedText(`${index + 1}`.padEnd(between(4, 5) + 2 * between(0, 2))),
        text.createSentence(between(1, 9)),
      );
    const tabs = ui.createTabs(times(between(2, 5), (index) => ({ text: createFileName(), isActive: index === 0 })));
    return [tabs, createElement("div", {}, times(between(5, 24), createLine))];
  };
  const createPreferences = (width, height) => {
    const columnCount = screen.getColumnCount(26, 2, width);
    const sections = times(columnCount, () =>
      ui.createStack(screen.createSettings(Math.max(2, Math.min(10, Math.floor(height / 70))))),
    );
    const tabs = chance(0.6) && ui.createTabs(screen.createItems(between(2, 6)));
    return [tabs, ui.createForm(sections, screen.createFormButtons(["OK", "Apply", "Save"]), { columnCount })];
  };
  const createContent = (width, height) =>
    pick([
      createFileGrid,
      createEditor,
      () => createPreferences(width, height),
      () => createPreferences(width, height),
      () => screen.createDataTable(between(5, 18), width),
      () => (chance(0.4) ? screen.createTile("70%", "60%") : screen.createRandomForm(width, height)),
    ])();

  const createWindow = (platform, width, height) => {
    const icons = ui.sampleIcons(300);
    const takeIcons = (count) => icons.splice(0, count);
    const size = pick([16, 16, 16, 18, 20, 22, 24]);
    const hasRibbon = platform === "windows" && height > 300 && chance(0.4);
    const bars = hasRibbon
      ? createRibbon(takeIcons, width)
      : times(pick([1, 1, 2, height > 400 ? 3 : 1]), () => createToolbar(takeIcons, width, size));
    const palette =
      chance(0.4) &&
      createElement(
        "div.d-palette",
        { role: "toolbar" },
        takeIcons(between(4, 14)).map((name) => ui.createIconButton(name, { size })),
      );
    const inspector =
      width > 900 &&
      chance(0.4) &&
      createElement(
        "div.d-panel.g-stack",
        { style: "padding: 8px; width: 21em" },
        screen.createSettings(between(4, 9)),
      );
    const tree = width > 420 && chance(0.7) && createTree();
    const content = createContent(width - (tree ? 200 : 0) - (inspector ? 270 : 0), height - 150);
    const statusBar =
      chance(0.7) &&
      createBar(
        "d-status",
        createMutedText(`${between(1, 300)} ${pick(text.NOUNS)}s`),
        createSpacer(),
        text.createCaptions(between(0, 3)).map((caption) => createTextButton(caption)),
        takeIcons(between(0, 4)).map((name) => ui.createIconButton(name, { size: 14 })),
      );
    const element = createElement(
      `div.d-window.d-${platform}`,
      { style: `width: ${width}px; height: ${height}px` },
      createTitleBar(platform),
      platform !== "mac" && !hasRibbon && chance(0.8) && createMenuBar(),
      bars,
      createElement("div.d-body", {}, palette, tree, createElement("div.d-content.g-stack", {}, content), inspector),
      statusBar,
    );
    if (chance(0.3)) colorIcons(element);
    return element;
  };

  const buildDesktop = () => {
    const platform = ui.theme.classes.isClassic ? "windows" : pick(["windows", "windows", "mac", "mac", "gnome"]);
    const isWindowed = innerWidth > 700 && innerHeight > 450 && chance(0.4);
    const systemBar = platform === "mac" && createMenuBar();
    systemBar?.append?.(createSpacer(), ...createIconButtons(between(2, 6), 16));
    const taskBar = isWindowed && createBar("d-tasks", createIconButtons(between(5, 14), pick([22, 24, 32])));
    if (taskBar) colorIcons(taskBar);
    const [width, height] = [innerWidth, innerHeight - (systemBar ? 28 : 0)].map((length) =>
      Math.round(length * (isWindowed ? between(62, 86) / 100 : 1)),
    );
    ui.setVariables({
      "item-padding": `${between(2, 5)}px 8px`,
      "cell-padding": `${between(1, 4)}px 8px`,
      "icon-padding": `${between(2, 6)}px`,
    });
    ui.setVariables({
      gap: `${between(6, 12)}px`,
      "menu-padding": `${between(2, 5)}px ${between(10, 24)}px`,
      wallpaper: screen.createColor(),
    });
    document.documentElement.dataset.iconButton = pick(["plain", "plain", "plain", "plain", "plain", "outlined"]);
    document.body.style.fontSize = `${Math.min(ui.theme.fontSize, between(12, 14))}px`;
    document.body.append(createElement("div.d-desktop", {}, systemBar, createWindow(platform, width, height), taskBar));

    const [menuTitle] = sample([...document.querySelectorAll("[role=menubar] > [role=menuitem]")], 1);
    if (!chance(0.45)) return;
    const anchor = menuTitle && chance(0.75) ? menuTitle : { x: between(0, innerWidth), y: between(0, innerHeight) };
    const createMenu = () => screen.createActionMenu({ hasShortcuts: chance(0.8), isMac: platform === "mac" });
    const { right, top, bottom } = ui.showPopup(createMenu(), anchor).getBoundingClientRect();
    if (right + 250 < innerWidth && chance(0.3)) ui.showPopup(createMenu(), { x: right, y: between(top, bottom - 20) });
  };

  Object.assign(screen, { buildDesktop });
})(pix2act);
