// Two demonstrators for both shops' pages: a shopper, and one that finds whatever a recorded person clicked.
(() => {
  const { one, all, boxOf, click, key, keys, scroll, teach } = pix2act.advisor;
  const HALF_SCREEN = innerHeight / 2;
  const MAX_QUERY_CHARS = 240;

  const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim().toLowerCase();
  const named = (selector, text) => all(selector).filter((element) => textOf(element) === text);
  const inView = (element) => boxOf(element).top >= 0 && boxOf(element).bottom <= innerHeight;

  // Clicks an element, or scrolls half a screen towards it.
  const reach = (element) => {
    if (!element) return null;
    const up = boxOf(element).top < 0;
    const canScroll = up ? scrollY > 0 : scrollY + innerHeight < document.documentElement.scrollHeight - 1;
    return !inView(element) && canScroll ? scroll(up ? -HALF_SCREEN : HALF_SCREEN) : click(element);
  };
  const press = (label) => reach(named("button", label)[0]);

  const wish = () => pix2act.shop.instruction().toLowerCase().split(", and price lower than")[0];

  // One unbroken stretch of the instruction, which is the easiest thing to learn to type.
  const query = () => {
    const text = wish().replace(/^find me /, "").replace(/\p{Cc}/gu, " ");
    const whole = new TextEncoder().encodeInto(text, new Uint8Array(MAX_QUERY_CHARS)).read;
    return whole === text.length ? text : text.slice(0, whole).replace(/ \S*$/, "");
  };

  // A query with a slip in it still finds much the same, so it is never typed again.
  const search = (box) => {
    if (document.activeElement !== box) return box.value ? press("search") : reach(box);
    return box.value ? key("Enter") : keys(query());
  };

  // How well an option's value fits: its length if the instruction has its words in a row, and otherwise 0.
  const fit = (radio) => {
    const spaced = (text) => ` ${text.replace(/[,.]( |$)/g, " ").replace(/\s+/g, " ").trim()} `;
    const stated = wish().split(` ${radio.name}: `)[1]?.split(/, and [^:,]+: /)[0];
    return spaced(stated ?? wish()).includes(spaced(radio.value)) ? radio.value.length : 0;
  };

  // Takes the best value in view of each option, and scrolls on until Buy Now appears below them.
  const chooseAndBuy = () => {
    for (const group of all(".radio-toolbar")) {
      const radios = [...group.querySelectorAll("input")];
      const visible = radios.filter((radio) => inView(radio.labels[0]));
      const candidates = [...radios.filter((radio) => radio.checked), ...visible];
      const best = candidates.sort((a, b) => fit(b) - fit(a))[0];
      if (best && fit(best) && !best.checked) return click(best.labels[0]);
    }
    return press("buy now");
  };

  teach("shopper", () => {
    if (one("#search_input")) return search(one("#search_input"));
    if (one(".purchase")) return chooseAndBuy();
    // Both a tab of an item and a later page of results lead back.
    return press("< prev") ?? reach(one(".product-link")) ?? press("back to search");
  });

  // `wanted` is a clickable's text, or null for the search box.
  teach("replay", () => {
    const target = pix2act.shop.wanted;
    if (target === null) return reach(one("#search_input"));
    const found = ["button", ".product-link", "label"].flatMap((selector) => named(selector, target));
    return reach(found.find((element) => !element.control?.checked) ?? found[0]);
  });
})();
