// Opens menus, drop-down lists, collapsed sections and dialogs through the page's own handlers.
(() => {
  const { chance, between, pick, some } = pix2act.practice;
  const { isRendered, isReachable } = pix2act.corpus;
  const selectToggles = (...names) => names.map((name) => `[data-toggle=${name}], [data-bs-toggle=${name}]`).join();
  const DIALOG_TOGGLE = `${selectToggles("modal")}, [aria-haspopup=dialog], [uk-toggle]`;
  const SIDE_PANEL_TOGGLE = selectToggles("offcanvas", "control-sidebar"); // often the same on a site's every page
  const MENU_TOGGLE = `${selectToggles("dropdown")}, [aria-haspopup=true], [aria-haspopup=menu], .ui.dropdown,
    [popovertarget]`;
  const SECTION_TOGGLE = `${selectToggles("collapse", "tab", "pill")}, summary, .treeview > a, .uk-parent > a,
    .uk-accordion-title, [role=tab], .accordion-header`;

  // Following a link to "#" would scroll to the top.
  const clickToggle = (toggle) => {
    const preventNavigation = (event) => event.target.closest("a") && event.preventDefault();
    addEventListener("click", preventNavigation);
    toggle.click();
    removeEventListener("click", preventNavigation);
  };
  const findToggles = (selector, predicate) => [...document.querySelectorAll(selector)].filter(predicate);

  // Each of these returns whether the page has such a toggle.
  const clickRandomToggle = (selector, predicate) => {
    const toggle = pick(findToggles(selector, predicate));
    if (toggle) clickToggle(toggle);
    return Boolean(toggle);
  };
  const openDialog = () =>
    clickRandomToggle(DIALOG_TOGGLE, isRendered) || (chance(0.15) && clickRandomToggle(SIDE_PANEL_TOGGLE, isRendered));
  const openMenu = () => clickRandomToggle(MENU_TOGGLE, isReachable);
  const openSelect = () => {
    const isUsable = (select) => pix2act.isDropDown(select) && isRendered(select) && isReachable(select);
    const select = pick(findToggles("select:enabled", isUsable));
    select?.focus({ preventScroll: true });
    select?.showPicker();
    // The drawn list's rows are plain boxes, and are labeled as controls only with a role.
    for (const [option, row] of pix2act.openDropDown()?.rows ?? []) {
      if (option.matches("option:enabled")) row.role = "option";
    }
    return Boolean(select);
  };

  const toggleSections = () => some(findToggles(SECTION_TOGGLE, isRendered), between(1, 3)).forEach(clickToggle);
  const closeMenus = () => document.body.click();

  Object.assign(pix2act.corpus, { openDialog, openMenu, openSelect, toggleSections, closeMenus });
})();
