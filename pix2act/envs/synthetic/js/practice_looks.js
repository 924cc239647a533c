// Chooses a generated page's fonts, colours and spacing, as the variables and classes that practice.css reads.
(({ chance, between, pick }) => {
  const FONTS = [
    ...["Liberation Sans", "Liberation Sans", "Liberation Sans", "Liberation Sans", "DejaVu Sans", "DejaVu Sans"],
    ...["WenQuanYi Micro Hei", "Liberation Serif", "Liberation Serif", "DejaVu Serif", "Liberation Mono", "DejaVu Sans Mono"],
  ];
  const SIZES = [10, 11, 11, 12, 12, 12, 13, 13, 13, 13, 14, 14, 14, 14, 15, 16, 16, 17, 18];
  const px = (low, high) => `${between(low, high)}px`;

  const colours = () => {
    const dark = chance(0.22);
    const [hue, tint] = [between(0, 359), pick([0, 0, 10, 20, 45])];
    const accentHue = pick([hue, between(195, 235), between(0, 359)]);
    // `depth` is the distance from the paper's end of the scale, so one recipe serves light and dark.
    const grey = (depth) => `hsl(${hue} ${tint}% ${dark ? 8 + 0.88 * depth : 100 - depth}%)`;
    const accent = `hsl(${accentHue} ${between(45, 90)}% ${dark ? between(58, 70) : between(26, 42)}%)`;
    const [ink, accentInk, shade] = [grey(between(78, 100)), grey(0), grey(between(6, 12))];
    const [bar, barInk] = pick([[accent, accentInk], [accent, accentInk], [grey(82), grey(0)], [shade, ink]]);
    const [button, buttonInk, buttonLine] = pick([
      [shade, ink, grey(35)], [shade, ink, shade], [grey(0), ink, grey(30)], [grey(0), accent, accent], [accent, accentInk, accent],
    ]);
    return {
      ...{ scheme: dark ? "dark" : "light", paper: grey(pick([0, 0, 2, 4, 6])), surface: grey(0), shade, ink },
      ...{ muted: grey(between(52, 68)), line: grey(between(12, 28)), "field-line": grey(between(24, 55)) },
      ...{ accent, "accent-ink": accentInk, link: chance(0.8) || dark ? accent : "#00e", danger: `hsl(${between(-10, 10)} 70% 45%)` },
      ...{ bar, "bar-ink": barInk, button, "button-ink": buttonInk, "button-line": buttonLine },
      backdrop: `rgb(0 0 0 / ${pick([0, 25, 40, 50, 70])}%)`,
    };
  };

  const shapes = () => {
    const [font, radius] = [pick(FONTS), pick([0, 0, 2, 3, 4, 4, 6, 8])];
    const width = chance(innerWidth > 400 ? 0.6 : 0.15) ? between(55, 90) : 100;
    return {
      ...{ font: `"${font}"`, weight: chance(0.07) ? 700 : 400, leading: pick([1.15, 1.2, 1.3, 1.4, 1.5]) },
      ...{ "title-font": `"${chance(0.8) ? font : pick(FONTS)}"`, "title-weight": pick([700, 700, 400]) },
      ...{ "title-size": `min(18px, ${pick([1, 1.15, 1.3])}em)`, "caption-weight": pick([400, 400, 700]) },
      ...{ margin: px(3, 14), gap: px(3, 10), "pad-x": px(4, 12), "pad-y": px(1, 5), "row-pad": px(1, 5) },
      ...{ radius: `${radius}px`, "button-radius": `${chance(0.1) ? 16 : radius}px`, resize: pick(["both", "none"]) },
      ...{ width: `${width}%`, indent: `${pick([0, 0.5, 0.5, 1]) * (100 - width)}%` },
      ...{ "field-width": pick(["100%", "100%", `min(100%, ${between(9, 16)}em)`]), "table-width": pick(["100%", "100%", "auto"]) },
      ...{ "caption-side": pick(["start", "start", "end"]), underline: pick(["underline", "none"]) },
    };
  };

  const CLASS_SHARES = {
    ...{ boxed: 0.25, "plain-buttons": 0.25, "plain-fields": 0.25, "lined-fields": 0.08, "accent-focus": 0.4 },
    ...{ "shaded-head": 0.5, "filled-tabs": 0.4 },
  };

  // Returns the font size, which the caller lowers if the page does not fit.
  pix2act.practice.chooseLooks = () => {
    const root = document.documentElement;
    root.style.cssText = Object.entries({ ...colours(), ...shapes() }).map(([name, value]) => `--${name}: ${value}`).join(";");
    const rows = pick(["ruled", "ruled", "ruled", "striped", "striped", "gridded", "bare"]);
    root.className = [rows, ...Object.keys(CLASS_SHARES).filter((name) => chance(CLASS_SHARES[name]))].join(" ");
    return pick(SIZES);
  };
})(pix2act.practice);
