// Starts, runs and scores episodes on generated pages.
((practice) => {
  const { reseed, chance, between, pick, capital, make, title, note, header, dialogOf } = practice;
  const SMALLEST_FONT = 10;
  const MAX_ATTEMPTS = 200;
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  let reward = null;

  const isTextField = (control) => control.matches("input[type=text], textarea");
  const valueOf = (control) => (control.matches("[type=checkbox], [type=radio]") ? control.checked : control.value);

  const unmet = () => practice.goal.settings.filter(({ control, value }) => valueOf(control) !== value);

  const reveal = (opener) => {
    for (const each of opener.parentElement.children) {
      each.classList.toggle("current", each === opener);
      each.panel.hidden = each !== opener;
    }
  };

  const finish = (pressed) => {
    reward = pressed === practice.goal.target && !unmet().length ? 1 : -1;
    practice.showFeedback(pressed);
  };

  addEventListener("click", ({ target }) => {
    const { dialog } = practice;
    const pressed = target.closest(".action");
    if (reward !== null) return;
    if (target === dialog?.confirm) finish(dialog.opener);
    else if (target === dialog?.cancel) {
      dialog.element.remove();
      practice.dialog = null;
    } else if (dialog) return;
    else if (target.closest(".opener")) reveal(target.closest(".opener"));
    else if (pressed?.asks && !unmet().length) {
      practice.dialog = { ...dialogOf(pressed.asks), opener: pressed };
      document.body.append(practice.dialog.element);
    } else if (pressed) finish(pressed);
  });

  // Whether everything is in view, with room for each value to be read and each drop-down to open.
  const fits = ({ settings, opener }) => {
    const main = document.querySelector("main");
    const inView = () => document.body.scrollWidth <= innerWidth && main.getBoundingClientRect().bottom <= innerHeight;
    const holds = ({ control, value }) => {
      ruler.font = getComputedStyle(control).font;
      return ruler.measureText(value).width + 12 <= control.clientWidth;
    };
    const opens = (select) => {
      const { top, bottom, height } = select.getBoundingClientRect();
      return Math.max(top, innerHeight - bottom) >= select.length * height + 8;
    };
    const fitsOpened = () => {
      const panels = [...opener.parentElement.children].map((each) => [each.panel, each.panel.hidden]);
      panels.forEach(([panel]) => (panel.hidden = panel !== opener.panel));
      const result = inView();
      panels.forEach(([panel, hidden]) => (panel.hidden = hidden));
      return result;
    };
    const fields = settings.filter(({ control }) => isTextField(control));
    return inView() && fields.every(holds) && [...main.querySelectorAll("select")].every(opens) && (!opener || fitsOpened());
  };

  // `room` is the share of its usual items that the page may have.
  const build = (scene, room) => {
    practice.forgetText();
    practice.chooseQuotes();
    const count = (low, high) => between(low, Math.max(low, Math.round(low + (high - low) * room)));
    const goal = { settings: [], ...scene(count) };
    const extra = (share, part) => chance(share * Math.min(room, 1)) && part();
    const top = extra(0.4, header);
    const main = make("main", !top && extra(0.5, title), extra(0.1, note), make("div.panel", goal.content), extra(0.12, note));
    document.body.replaceChildren(...[top, main].filter(Boolean));
    return goal;
  };

  // A short page would otherwise leave the lower rows of a tall viewport unused in every episode.
  const lower = (goal) => {
    const main = document.querySelector("main");
    main.style.marginTop = `${between(0, Math.floor(innerHeight - main.getBoundingClientRect().bottom))}px`;
    if (!fits(goal)) main.style.marginTop = "";
  };

  const generate = (seed) => {
    reseed(seed);
    const [size, scene] = [practice.chooseLooks(), pick(practice.SCENES)];
    const room = Math.min(1.6, Math.sqrt((innerWidth * innerHeight) / (320 * 240)));
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      // First drop items, then shrink the font, and only then give up the looks.
      if (attempt && attempt % 40 === 0) practice.chooseLooks();
      document.documentElement.style.setProperty("--size", `${Math.max(SMALLEST_FONT, size - Math.floor(attempt / 5))}px`);
      const goal = build(scene, room * 0.9 ** attempt);
      if (fits(goal)) return goal;
    }
    throw new Error(`no page of seed ${seed} fits ${innerWidth}x${innerHeight}`);
  };

  pix2act.reward = () => reward;
  pix2act.begin = (seed) => {
    // A new body has no focus, selection or scroll position left from the last episode.
    document.body = document.createElement("body");
    getSelection().removeAllRanges();
    [reward, practice.dialog, pix2act.clipboard] = [null, null, {}];
    const goal = (practice.goal = generate(seed));
    if (chance(innerHeight > 300 ? 0.6 : 0.25)) lower(goal);
    goal.focused?.focus();
    const polite = chance(0.06) ? `please ${goal.instruction}` : goal.instruction;
    return capital(polite) + pick([".", ".", ""]);
  };

  Object.assign(practice, { unmet, isTextField, reveal });
})(pix2act.practice);
