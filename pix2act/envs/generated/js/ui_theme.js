// Resets the document, and applies a seeded theme: a framework's style sheet and the variables of layout.css.
(({ ui, practice }) => {
  const { chance, between, pick } = ui.random;
  const SYSTEM_FONTS = [
    ...["Liberation Sans", "Liberation Sans", "Liberation Sans", "DejaVu Sans", "DejaVu Sans Condensed"],
    ...["WenQuanYi Micro Hei", "WenQuanYi Micro Hei", "Liberation Serif", "DejaVu Sans Mono"],
  ];
  const MIN_CONTRAST = 0.25; // a difference in luminance
  const colorContext = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

  const setVariables = (variables) => {
    for (const [name, value] of Object.entries(variables)) {
      document.documentElement.style.setProperty(`--${name}`, value);
    }
  };
  const formatPixels = (...values) => values.map((value) => `${Math.round(value)}px`).join(" ");
  const formatColor = (hue, saturation, lightness) => `hsl(${hue} ${saturation}% ${lightness}%)`;
  const mixColors = (color, percent, base) => `color-mix(in srgb, ${color} ${percent}%, ${base})`;
  // Returns the luminance in [0, 1] of `colors`, drawn in order over white.
  const measureLuminance = (...colors) => {
    for (const fill of ["#fff", ...colors]) Object.assign(colorContext, { fillStyle: fill }).fillRect(0, 0, 1, 1);
    const [red, green, blue] = colorContext.getImageData(0, 0, 1, 1).data;
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
  };
  const getContrastColor = (color) => (measureLuminance(color) > 0.58 ? "#16181b" : "#fff");
  const isTransparent = (color) => color === "rgba(0, 0, 0, 0)";

  const createPalette = (isDark) => {
    const [hue, saturation] = [chance(0.4) ? between(195, 235) : between(0, 359), pick([0, 0, 8, 15, 30])];
    const lightness = isDark ? between(6, 20) : pick([100, 100, 98, 96, 93, 90]);
    const createGray = (value) => formatColor(hue, saturation, value);
    return {
      page: createGray(lightness),
      surface: createGray(isDark ? lightness + between(0, 6) : pick([100, 100, lightness])),
      text: createGray(isDark ? between(76, 98) : between(0, 30)),
      accent: formatColor(hue, between(45, 95), between(32, 52)),
      link: formatColor(chance(0.5) ? hue : 215, between(55, 95), isDark ? 72 : between(27, 38)),
      field: createGray(isDark ? lightness + between(-5, 8) : pick([100, 100, 98])),
      "field-line": createGray(isDark ? between(34, 60) : between(45, 84)),
    };
  };

  // Some themes' outlined or link buttons are illegible on `page`. Those variants take the primary style.
  const replaceIllegibleButtons = (page) => {
    const buttons = ["secondary", "danger", "link"].map((variant) => [variant, ui.createButton("x", { variant })]);
    document.body.append(...buttons.map(([, button]) => button));
    for (const [variant, button] of buttons) {
      const { color, backgroundColor } = getComputedStyle(button);
      const contrast = Math.abs(
        measureLuminance(page, backgroundColor, color) - measureLuminance(page, backgroundColor),
      );
      if (contrast < MIN_CONTRAST) ui.theme.classes[variant] = ui.theme.classes.primary;
    }
  };

  // Reads a framework's colors from probe elements, so that the components which it lacks match it.
  const measurePalette = (fallback) => {
    const [button, field] = [ui.createButton("x", { variant: "primary" }), ui.createField({ label: "x" })];
    document.body.append(button, field);
    const backgrounds = [document.body, document.documentElement].map((node) => getComputedStyle(node).backgroundColor);
    const page =
      backgrounds.find((color) => !isTransparent(color)) ?? (ui.theme.classes.isClassic ? "#d9d6cf" : "#fff");
    const accent = getComputedStyle(button).backgroundColor;
    const hasAccent = !isTransparent(accent) && Math.abs(measureLuminance(accent) - measureLuminance(page)) > 0.2;
    const palette = {
      ...{ page, surface: page, text: getComputedStyle(document.body).color },
      accent: hasAccent ? accent : fallback.accent,
      "field-text": getComputedStyle(field.control).color,
    };
    replaceIllegibleButtons(page);
    document.body.replaceChildren();
    return palette;
  };

  const applyPalette = (palette) => {
    const { surface, text, accent } = palette;
    const createBar = () =>
      pick([surface, surface, mixColors(text, 6, surface), accent, formatColor(between(190, 260), between(0, 35), 17)]);
    const [top, side] = [createBar(), createBar()];
    document.documentElement.style.background = palette.page;
    ui.theme.isDark = measureLuminance(surface) < 0.5;
    setVariables({
      ...{ "field-text": text, ...palette, top, side, "on-accent": getContrastColor(accent) },
      ...{ "top-text": getContrastColor(top), "side-text": getContrastColor(side) },
      line: mixColors(text, between(14, 36), surface),
      tint: mixColors(text, between(7, 13), surface),
      danger: ui.theme.isDark ? "#ff8a8a" : "#cc2936",
    });
  };

  const applyMetrics = (fontSize, density) => {
    const radius = pick([0, 0, 2, 3, 4, 4, 6, 8, 12]);
    const createPadding = (low, high, ratio) => {
      const padding = between(low, high) * density;
      return formatPixels(padding, Math.max(4, padding * ratio));
    };
    setVariables({
      ...{ size: formatPixels(fontSize), radius: formatPixels(radius), "line-height": between(120, 155) / 100 },
      ...{ gap: formatPixels(between(8, 20) * density), padding: formatPixels(between(12, 26) * density) },
      "control-padding": createPadding(3, 10, 1.4),
      "button-padding": createPadding(4, 10, 2.2),
      "item-padding": createPadding(5, 11, 1.6),
      "cell-padding": createPadding(3, 11, 1.4),
      "menu-padding": formatPixels(between(2, 8) * density, between(8, 18)),
      "icon-padding": formatPixels(between(2, 9) * density),
      "icon-radius": pick([formatPixels(radius), formatPixels(radius), "50%"]),
      "button-radius": chance(0.15) ? "2em" : formatPixels(radius),
      "badge-radius": pick(["1em", formatPixels(radius)]),
      "item-radius": pick(["0", formatPixels(radius)]),
      "border-width": pick(["1px", "1px", "1px", "2px"]),
      "focus-width": pick(["1px", "2px", "3px"]),
      "card-border": pick(["0", "1px", "1px"]),
      "card-shadow": pick(["none", "0 1px 2px #0004", "0 1px 5px #0003"]),
      shadow: pick(["none", "2px 2px 0 #0003", "0 2px 8px #0004"]),
      backdrop: pick([0.15, 0.3, 0.5, 0.6]),
      "label-gap": formatPixels(between(1, 9) * density),
      "label-distance": formatPixels(between(5, 22) * density),
      "label-width": `${pick([7, 8, 9, 10, 12, 15, 19])}em`,
      "label-weight": pick([400, 400, 700]),
      "field-width": pick(["none", "none", "none", "13em", "18em", "26em"]),
      "choice-gap": formatPixels(between(4, 12)),
      "active-weight": pick([400, 700]),
      "button-weight": pick([400, 400, 700]),
      "button-case": chance(0.12) ? "uppercase" : "none",
      "link-decoration": pick(["none", "underline"]),
      "actions-alignment": pick(["flex-start", "flex-start", "flex-end", "flex-end", "center", "space-between"]),
      "dialog-width": `${between(22, 38)}em`,
      "side-width": `${between(11, 18)}em`,
      separator: pick(['"/"', '">"', '"›"', '"»"']),
    });
    Object.assign(document.documentElement.dataset, {
      field: pick(["outlined", "outlined", "outlined", "underlined", "material", "filled", "inset", "pill"]),
      button: pick(["solid", "solid", "outlined", "text", "raised"]),
      iconButton: pick(["plain", "plain", "plain", "plain", "plain", "outlined", "filled", "accent"]),
      floating: pick(["raised", "notched", "resting"]),
      active: pick(["tint", "accent", "bar"]),
      tabs: pick(["underline", "underline", "boxed", "pills"]),
      table: pick(["lines", "lines", "grid", "striped"]),
    });
  };

  const clearDocument = () => {
    document.activeElement?.blur();
    getSelection().removeAllRanges();
    document.body.replaceChildren();
    for (const style of document.querySelectorAll("style")) style.remove();
    for (const element of [document.documentElement, document.body]) {
      for (const name of element.getAttributeNames()) {
        if (name !== "lang" && name !== "spellcheck") element.removeAttribute(name);
      }
    }
    scrollTo(0, 0);
  };

  const createTheme = (framework) => {
    const isSmall = Math.min(innerWidth, innerHeight * 1.3) < 420;
    const entries = Object.entries(ui.FRAMEWORKS[framework]);
    const classes = Object.fromEntries(entries.map(([part, name]) => [part, Array.isArray(name) ? pick(name) : name]));
    const fontSize = classes.isClassic
      ? 12
      : isSmall
        ? between(11, 14)
        : pick([12, 13, 13, 14, 14, 14, 15, 16, 16, 18]);
    const sidePositions = innerWidth < 280 ? [] : ["left", "left", "right-aligned"];
    return {
      ...{ framework, classes, fontSize },
      density: (isSmall ? 0.55 : 1) * pick([0.6, 0.8, 1, 1, 1.2]),
      iconSize: Math.max(14, fontSize + pick([0, 2, 2, 4, 6])),
      strokeWidth: pick([1.25, 1.5, 1.75, 2, 2, 2, 2.5]),
      labelPosition: pick(["above", "above", "above", "above", "floating", ...sidePositions]),
      labelSuffix: chance(0.25) ? ":" : "",
      requiredMark: pick(["*", " *", " *"]),
      hasTrailingSwitches: chance(0.4),
      hasInlineRadios: chance(0.4),
      toastPosition: `${pick(["top", "bottom"])}: 8px; ${pick(["left", "right", "right"])}: 8px`,
    };
  };

  ui.installStyleSheet = (key, css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    ui.assets.set(key, sheet);
  };
  ui.installData = (key, data) => void ui.assets.set(key, data);

  // `styleSheets`, `iconSet` and `words` are keys of `ui.assets`. `font` is a family that one of the sheets defines.
  ui.beginPage = async ({ seed, framework, styleSheets, font, iconSet, words }) => {
    clearDocument();
    practice.reseed(seed);
    practice.forgetText();
    Object.assign(ui, { nextId: 0, words: ui.assets.get(words), theme: createTheme(framework) });
    ui.useIconSet(ui.assets.get(iconSet));
    document.adoptedStyleSheets = styleSheets.map((key) => ui.assets.get(key));

    const { classes, fontSize, density } = ui.theme;
    const { classList, dataset, style } = document.documentElement;
    const isDark = chance(0.25);
    const palette = createPalette(isDark);
    applyMetrics(fontSize, density);
    setVariables({ font: `"${font ?? pick(SYSTEM_FONTS)}", sans-serif` });
    classList.toggle("g-font", framework !== "unstyled" && !(classes.isClassic && chance(0.4)));
    // Spectre's rem is 20px for 16px text.
    style.fontSize = formatPixels(fontSize * (framework === "spectre" ? 1.25 : 1));
    document.body.className = classes.body ?? "";
    if (classes.isClassic) document.body.style.fontSize = formatPixels(fontSize);
    dataset.framework = framework;
    dataset.theme = dataset.bsTheme = isDark ? "dark" : "light";
    if (framework === "procedural") style.colorScheme = dataset.theme;
    applyPalette(framework === "procedural" ? palette : measurePalette(palette));

    document.body.getBoundingClientRect(); // registers the sheets' font faces
    await Promise.allSettled([...document.fonts].map((face) => face.load()));
  };
  Object.assign(ui, { setVariables, formatColor });
})(pix2act);
