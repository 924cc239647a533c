// Prepares a third-party page: it starts without stored state, and stays on its document whatever is clicked.
(() => {
  const STARTUP_MS = 2000;
  const { between, times, sentence, reseed } = pix2act.practice;
  const RANDOM_RANGE = 2 ** 30;
  Math.random = () => between(0, RANDOM_RANGE - 1) / RANDOM_RANGE;
  if (window === top && location.protocol === "http:") {
    for (const storage of [localStorage, sessionStorage]) storage.clear();
  }
  window.open = window.print = () => null;
  navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());
  addEventListener("submit", (event) => event.preventDefault(), true);

  const loadAsset = (url) =>
    new Promise((resolve, reject) => {
      const element = url.endsWith(".css")
        ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: url })
        : Object.assign(document.createElement("script"), { src: url });
      Object.assign(element, { onload: resolve, onerror: () => reject(new Error(`cannot load ${url}`)) });
      document.head.append(element);
    });

  // An application whose only text field has autofocus, such as a to-do list, is empty until entries are typed.
  const enterEntries = () => {
    const [field, ...otherFields] = document.querySelectorAll("input:not([type=checkbox])");
    if (!field?.autofocus || otherFields.length) return;
    times(between(2, 7), () => {
      field.value = sentence(between(1, 5));
      for (const type of ["keydown", "keypress", "change", "keyup"]) {
        field.dispatchEvent(new KeyboardEvent(type, { key: "Enter", keyCode: 13, which: 13, bubbles: true }));
      }
    });
  };

  const preparePage = async (seed, bodyHtml, assetUrls) => {
    reseed(seed);
    if (bodyHtml) document.body.innerHTML = bodyHtml;
    for (const url of assetUrls) await loadAsset(url);
    for (const image of document.images) image.loading = "eager"; // a lazy image could move labels after a screenshot
    await pix2act.advance(STARTUP_MS);
    enterEntries();
    pix2act.corpus.markIconFonts();
    await pix2act.imagesLoaded();
  };

  Object.assign((pix2act.corpus ??= {}), { preparePage });
})();
