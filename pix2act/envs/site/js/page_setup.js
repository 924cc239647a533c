// Makes a third-party page repeatable, keeps it on its document, and chooses its scroll position.
(() => {
  const SETTLE_MS = 1500;
  const TEXT_FIELD = `:is(textarea, input:not([type]),
    input:is([type=text], [type=email], [type=password], [type=tel], [type=url], [type=number], [type=search])
  ):read-write`;
  const TOP_PROBABILITY = 0.6;

  if (window === top && location.protocol === "http:") {
    for (const storage of [localStorage, sessionStorage]) storage.clear();
    history.scrollRestoration = "manual";
  }
  window.open = window.print = () => null;
  navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());
  addEventListener("submit", (event) => event.preventDefault(), true);
  addEventListener("invalid", (event) => event.preventDefault(), true); // its bubble follows the real clock
  addEventListener("click", (event) => event.target.closest?.("a[target], [type=file], [type=color]") && event.preventDefault());

  // Scroll and observer callbacks run in real frames, and the timers that they start in virtual time.
  const waitUntilStable = async () => {
    await new Promise(pix2act.realAnimationFrame);
    await pix2act.advance(SETTLE_MS);
    await Promise.all([document.fonts.ready, pix2act.imagesLoaded()]);
  };

  const isRendered = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const hasButtonNearby = (field) =>
    field.closest(".card, .box, body").querySelector("button, [type=submit], .btn, .button");
  // Search boxes in a page's frame have no labels, and would be chosen on every page.
  const listFields = (job) =>
    [...document.querySelectorAll(TEXT_FIELD)].filter(
      (field) =>
        isRendered(field) &&
        (field.labels.length || !/search/i.test(field.cloneNode().outerHTML)) &&
        (job !== "form" || hasButtonNearby(field)),
    );
  const needsField = (job) => job === "field" || job === "form";

  // Returns whether the page can have a target for `job`.
  const preparePage = async (job) => {
    for (const image of document.images) image.loading = "eager";
    await waitUntilStable();
    return !needsField(job) || listFields(job).length > 0;
  };

  // For training frames: another font, and other words as the fields' labels, so that a page cannot be memorized.
  const varyPage = (fontFamily, labels) => {
    if (fontFamily) pix2act.addStyle(`body, label, input, textarea, button { font-family: "${fontFamily}" !important }`);
    const isLabelText = (node) => node.nodeType === Node.TEXT_NODE && /\p{L}/u.test(node.data);
    const nodes = [...document.querySelectorAll("label, .form-label")].map((label) => [...label.childNodes].find(isLabelText));
    nodes.filter(Boolean).forEach((node, index) => (node.data = labels.length ? ` ${labels[index % labels.length]} ` : node.data));
  };

  // `choice` and `position` are random numbers in [0, 1).
  const scrollPage = async (job, choice, position) => {
    const selectItem = (items, fraction) => items[Math.floor(fraction * items.length)];
    const anchor = needsField(job)
      ? selectItem(listFields(job), choice)
      : choice > TOP_PROBABILITY && selectItem([...document.querySelectorAll("a, button")].filter(isRendered), position);
    if (anchor && anchor.getBoundingClientRect().bottom > (needsField(job) ? 0.8 : 1) * innerHeight) {
      anchor.scrollIntoView({ block: "center" });
      scrollBy(0, Math.round(position * 0.25 * innerHeight));
    }
    await waitUntilStable();
  };

  pix2act.site = { waitUntilStable, preparePage, varyPage, scrollPage };
})();
