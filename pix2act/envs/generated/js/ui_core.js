// Seeded randomness, element construction and icons for generated pages.
pix2act.ui = (() => {
  const { chance, between, pick, times, shuffled: shuffle, some: sample } = pix2act.practice;
  const ui = { random: { chance, between, pick, times, shuffle, sample }, nextId: 0 };
  // Style sheets, fonts, icon sets and words by key. Each is sent once for a document.
  ui.assets = new Map();

  // `selector` is a tag name followed by classes. A class part may be empty, or hold several space-separated classes.
  ui.createElement = (selector, attributes = {}, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag);
    if (classes.length) element.className = classes.join(" ");
    for (const [name, value] of Object.entries(attributes ?? {})) {
      if (value === undefined || value === null || value === false) continue;
      if (name === "onClick") element.addEventListener("click", value);
      else element.setAttribute(name, value === true ? "" : value);
    }
    element.append(...children.flat(Infinity).filter(Boolean));
    return element;
  };
  ui.createId = () => `g${ui.nextId++}`;

  const createCircle = (x, y, radius) =>
    `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
  const BUILT_IN_PATHS = {
    search: `${createCircle(10, 10, 6.5)}M15 15l6 6`,
    plus: "M12 4v16M4 12h16",
    minus: "M4 12h16",
    x: "M5 5l14 14M19 5L5 19",
    check: "M4 13l5 5L20 6",
    menu: "M3 6h18M3 12h18M3 18h18",
    trash: "M4 6h16M9 6V3h6v3M6 6l1 15h10l1-15M10 10v7M14 10v7",
    pencil: "M3 21l1-5L16 4l4 4L8 20zM13.500 6.500l4 4",
    eye: `M2 12q10-14 20 0q-10 14-20 0${createCircle(12, 12, 2.5)}`,
    download: "M12 3v12M7 10l5 5l5-5M4 17v4h16v-4",
    upload: "M12 15V3M7 8l5-5l5 5M4 17v4h16v-4",
    home: "M2 12l10-9l10 9M5 10v11h5v-6h4v6h5V10",
    user: `${createCircle(12, 7.5, 4)}M4 21q0-6 8-6t8 6`,
    star: "M12 2.500l2.800 6.500l6.700.5l-5 4.700l1.500 6.800l-6-3.600l-6 3.600l1.500-6.800l-5-4.700l6.700-.5z",
    settings: `${createCircle(12, 12, 7)}${createCircle(12, 12, 2.5)}M12 2v3M12 19v3M2 12h3M19 12h3M5 5l2 2M17 17l2 2M19 5l-2 2M7 17l-2 2`,
    folder: "M3 5h6l2 3h10v11H3z",
    file: "M6 3h8l5 5v13H6zM14 3v5h5",
    square: "M5 5h14v14H5z",
    "chevron left": "M15 5l-7 7l7 7",
    "chevron right": "M9 5l7 7l-7 7",
    "chevron up": "M5 15l7-7l7 7",
    "chevron down": "M5 9l7 7l7-7",
    "more vertical": [5, 12, 19].map((y) => createCircle(12, y, 0.8)).join(""),
  };
  const BUILT_IN_ICONS = Object.fromEntries(
    Object.entries(BUILT_IN_PATHS).map(([name, path]) => [
      name,
      `<svg viewBox="0 0 24 24" fill="none" stroke="currentColor" stroke-linecap="round"><path d="${path}"/></svg>`,
    ]),
  );
  let icons = BUILT_IN_ICONS;
  const parsedIcons = new Map();

  // `iconSet` is {icons: SVG source by name, meanings: [{icons, names}]}, or undefined for the built-in icons.
  ui.useIconSet = (iconSet) => {
    icons = { ...BUILT_IN_ICONS, ...iconSet?.icons };
    ui.iconNames = Object.keys(iconSet?.icons ?? icons);
    ui.iconMeanings = iconSet?.meanings ?? ui.iconNames.map((name) => ({ icons: [name], names: [name] }));
  };
  ui.hasIcon = (name) => Object.hasOwn(icons, name);
  // Returns `count` icon names, which have distinct meanings while there are enough meanings.
  ui.sampleIcons = (count) => {
    const meanings = shuffle(ui.iconMeanings);
    return times(count, (index) => pick(chance(0.06) ? ui.iconNames : meanings[index % meanings.length].icons));
  };

  ui.createIcon = (name, size = ui.theme.iconSize) => {
    if (!ui.hasIcon(name)) throw new Error(`no icon is named "${name}"`);
    if (!parsedIcons.has(icons[name])) {
      const template = Object.assign(document.createElement("template"), { innerHTML: icons[name] });
      parsedIcons.set(icons[name], template.content.querySelector("svg"));
    }
    const icon = parsedIcons.get(icons[name]).cloneNode(true);
    const attributes = { class: "g-icon", "data-icon": name, "aria-hidden": "true", width: size, height: size };
    if (icon.hasAttribute("stroke")) attributes["stroke-width"] = ui.theme.strokeWidth;
    else attributes.fill = "currentColor";
    for (const [attribute, value] of Object.entries(attributes)) icon.setAttribute(attribute, value);
    return icon;
  };

  // The document is reused, so it must never navigate.
  addEventListener("submit", (event) => event.preventDefault(), true);
  addEventListener("click", (event) => event.target.closest?.("a") && event.preventDefault(), true);
  return ui;
})();
