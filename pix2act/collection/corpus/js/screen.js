// Turns the current page into one random screen.
(() => {
  const { chance, between, pick, reseed } = pix2act.practice;
  const { corpus } = pix2act;
  const TRANSITION_MS = 700;
  const CHROME = "nav, header, aside, .navbar, [class*=sidebar]:not(body)";

  // Resize, scroll and observer callbacks run in real frames, and the timers that they start in virtual time.
  const waitUntilStable = async () => {
    await new Promise(pix2act.realAnimationFrame);
    await pix2act.advance(TRANSITION_MS);
    for (const animation of document.getAnimations()) {
      if (animation.effect?.getComputedTiming().endTime === Infinity) animation.cancel();
      else if (animation.playState === "running") animation.finish();
    }
    await Promise.all([document.fonts.ready, pix2act.imagesLoaded()]);
  };

  const isInViewport = (element) => element.getBoundingClientRect().bottom < innerHeight;

  // Scrolls to a field or another control, so that the screen is not an empty part of the page.
  const scrollRandomly = (topProbability) => {
    scrollTo(0, 0);
    const isContent = (element) => !element.closest(CHROME) && corpus.isRendered(element);
    const field = pick(corpus.findTextFields().filter(isContent));
    const showsField = field && chance(0.75);
    if (showsField ? isInViewport(field) && chance(0.7) : chance(topProbability)) return;
    const anchor = showsField ? field : pick([...document.querySelectorAll("a, button, input, td")].filter(isContent));
    anchor?.scrollIntoView({ block: "center", inline: "nearest" });
    scrollBy(0, (innerHeight * between(-25, 25)) / 100);
  };

  // options:
  //   seed: a string.
  //   words: dictionary words for text and field values.
  //   style: null to keep the previous screen's, or {font}: a regular and a bold face, or null for the page's own.
  //   variesPage: whether to vary text, theme, photographs, sections and menus; a generated page varies its own.
  //   replacesText: whether to replace the page's words.
  //   mayOpenDialog: whether the screen is the page's last.
  const varyScreen = async ({ seed, words, style, variesPage, replacesText, mayOpenDialog }) => {
    reseed(seed);
    if (variesPage) {
      corpus.resetForms();
      corpus.closeMenus();
      if (chance(0.4)) corpus.toggleSections();
    }
    if (style) await corpus.varyStyle(style.font, variesPage);
    if (variesPage) corpus.varyText(replacesText, words);
    await pix2act.advance(TRANSITION_MS);
    if (variesPage) corpus.varyPhotos(chance(0.92));
    // A generated page positions its pop-ups for the top of the page.
    scrollRandomly(variesPage ? 0.45 : 0.85);
    if (mayOpenDialog && chance(0.6) && corpus.openDialog()) await pix2act.advance(TRANSITION_MS);
    await waitUntilStable();

    const isPristine = chance(1 / 3);
    if (!isPristine) corpus.randomizeForms(words);
    const hasPopup = (chance(0.12) && corpus.openSelect()) || (variesPage && chance(0.22) && corpus.openMenu());
    if (!isPristine && !hasPopup && chance(0.65)) corpus.focusField(words);
    await waitUntilStable();
  };

  Object.assign(corpus, { varyScreen });
})();
