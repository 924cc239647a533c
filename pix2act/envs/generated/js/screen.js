// Chooses and builds a static screen.
(({ ui, screen }) => {
  const { chance, between, pick } = ui.random;
  // Each scene's relative frequency and builder. The first five, half of the weight, are forms.
  const SCENES = {
    form: [25, screen.buildFormPage],
    card: [10, screen.buildCardForm],
    dialog: [5, screen.buildFormDialog],
    filters: [4, screen.buildFilterPage],
    settings: [6, screen.buildSettingsPage],
    dashboard: [6, screen.buildDashboard],
    table: [6, screen.buildTablePage],
    shop: [3, screen.buildShop],
    mailbox: [3, screen.buildMailbox],
    article: [5, screen.buildArticle],
    phone: [3, screen.buildPhoneScreen],
    desktop: [24, screen.buildDesktop],
  };
  const SCENES_WITH_OVERLAYS = ["dashboard", "table", "shop", "mailbox", "article"];

  const addOverlay = () => {
    const anchor = pick([...document.querySelectorAll("button")]) ?? { x: between(0, innerWidth), y: 0 };
    const percentile = between(0, 99);
    if (percentile < 20) ui.showPopup(screen.createActionMenu(), anchor);
    else if (percentile < 28)
      document.body.append(ui.createToast(ui.text.createSentence(4), pick(["success", "error", "info"])));
    else if (percentile < 36) {
      const buttons = screen.createButtons(between(1, 3));
      document.body.append(
        ui.createDialog(ui.text.createAction(), screen.createProse(1), buttons, { hasCloseButton: true }),
      );
    }
  };

  // Removes each form's last fields until its buttons are in the viewport, so that it can be filled and submitted.
  const fitForms = () => {
    for (const form of document.querySelectorAll("form:has(> .g-grid)")) {
      const grid = form.firstElementChild;
      const columns = grid.querySelectorAll(":scope > .g-stack, :scope > .g-card > .g-stack");
      const containers = columns.length > 0 ? [...columns] : [grid];
      const measureHeight = (container) => container.offsetHeight;
      while (form.getBoundingClientRect().bottom > innerHeight - 4) {
        const tallest = containers.toSorted((first, second) => measureHeight(second) - measureHeight(first))[0];
        if (tallest.childElementCount <= (innerHeight < 240 ? 1 : 2)) break;
        tallest.lastElementChild.remove();
      }
    }
  };

  // Returns the scene's name.
  screen.build = () => {
    const name = pick(Object.entries(SCENES).flatMap(([key, [weight]]) => Array(weight).fill(key)));
    SCENES[name][1]();
    if (chance(0.9)) fitForms();
    if (SCENES_WITH_OVERLAYS.includes(name)) addOverlay();
    return name;
  };
})(pix2act);
