// Drills in exact reading: type a random string, or click it among strings that differ from it by one character.
(({ reseed, chance, between, pick, times, shuffled, madeUp }) => {
  const [LOWER, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"];
  const MIXED = LOWER + LOWER.toUpperCase() + DIGITS;
  // Browsers' defaults and the smallest sizes come most often, since pages use them most and they are hardest to read.
  const SIZES = [10, 10, 10, 10, 10, 11, 12, 12, 13.333, 13.333, 14, 16];
  const FONTS = [...times(12, () => "Liberation Sans"), "Liberation Serif", "DejaVu Sans", "DejaVu Sans Mono"];
  let outcome = () => null;

  const from = (alphabet, low, high) => times(between(low, high), () => pick(alphabet)).join("");
  const KINDS = [
    () => from(MIXED, 2, 7),
    () => from(MIXED, 2, 7),
    () => from(MIXED, 2, 7),
    () => from(LOWER, 2, 8),
    () => madeUp(),
    () => String(between(-99, pick([99, 99, 999]))),
  ];

  const nearMiss = (text) => {
    const at = between(0, text.length - 1);
    const other = pick(/^-?\d+$/.test(text) ? DIGITS : text === text.toLowerCase() ? LOWER : MIXED);
    return text.slice(0, at) + pick([other, other, text[at] + other, text.length > 2 ? "" : other]) + text.slice(at + 1);
  };

  const make = (tag, css, ...children) => {
    const element = document.createElement(tag);
    element.style.cssText = css;
    element.append(...children);
    return element;
  };
  const font = () => `font: ${pick(SIZES)}px "${pick(FONTS)}"`;
  const padding = () => `padding: ${between(1, 8)}px ${between(1, 8)}px 0`;

  const instruction = (verb, wanted, others) => {
    const [weight, mark] = [pick([400, 700]), pick(['"', '"', ""])];
    const quote = (text) => [mark, make("span", `font-weight: ${weight}`, text), mark];
    const rest = others.flatMap((text, index) => [index ? " or " : ", not ", ...quote(text)]);
    const looks = `${font()}; ${padding()}; background: ${chance(0.85) ? "#ff0" : "#eee"}`;
    return Object.assign(make("div", looks, `${verb} `, ...quote(wanted), ...rest, "."), { id: "query" });
  };

  const paragraph = (words) => {
    const looks = pick(["", "", "", "font-weight: 700", "color: #00e; text-decoration: underline", "color: #444"]);
    const spans = words.map((text) => make("span", chance(0.7) ? looks : "", text));
    const paper = pick(["#fff", "#fff", "#fff", "#efefef"]);
    return make("div", `${font()}; ${padding()}; background: ${paper}`, ...spans.flatMap((span) => [span, " "]));
  };

  const build = () => {
    const [wanted, ...others] = new Set(times(between(1, 4), pick(KINDS)));
    const typing = chance(0.6);
    const decoys = [...times(2, () => nearMiss(wanted)), ...others.map((text) => (chance(0.5) ? nearMiss(text) : text))];
    const words = shuffled([wanted, ...decoys, ...times(between(8, 16), () => pick(KINDS)())]);
    const cut = between(1, words.length - 1);
    const field = make("input", `margin: ${between(1, 8)}px; width: ${between(70, 130)}px`);
    const parts = shuffled([paragraph(words.slice(0, cut)), paragraph(words.slice(cut)), ...(typing ? [field] : [])]);
    document.body = make("body", "margin: 0", instruction(typing ? "Type" : "Click", wanted, others), ...parts);
    const targets = [...document.querySelectorAll("div:not(#query) > span")].filter((span) => span.textContent === wanted);
    return { wanted, field: typing && field, targets, bottom: parts.at(-1).getBoundingClientRect().bottom };
  };

  pix2act.instructionSelector = "#query";
  pix2act.reward = () => outcome();
  pix2act.begin = (seed) => {
    reseed(`letters ${seed}`);
    do pix2act.drill = build();
    while (pix2act.drill.bottom > innerHeight);
    const { wanted, field, targets } = pix2act.drill;
    let clicked = null;
    document.body.onclick = ({ target }) => (clicked = target.closest("span"));
    if (field) field.focus();
    const typed = () => (field.value ? (field.value === wanted ? 1 : -1) : null);
    outcome = field ? typed : () => clicked && (targets.includes(clicked) ? 1 : -1);
  };
})(pix2act.practice);
