// Layout, navigation and content components.
(({ ui }) => {
  const { createElement, createIcon } = ui;
  const HEADING_SCALES = [1.75, 1.4, 1.15, 1];
  const ALERT_COLORS = { success: "#2e9e5b", error: "#d64045", info: "#2f7fd6" };
  // The framework's classes for `part`, or `fallback` if it has no such component.
  const getClass = (part, fallback = "") => ui.theme.classes[part] ?? fallback;

  const createRow = (...children) => createElement("div.g-row", {}, children);
  const createStack = (...children) => createElement("div.g-stack", {}, children);
  const createGrid = (columnCount, ...children) =>
    createElement("div.g-grid", { style: `grid-template-columns: repeat(${columnCount}, minmax(0, 1fr))` }, children);
  const createSpacer = () => createElement("span.g-spacer");
  const createHeading = (text, level = 2) =>
    createElement(
      `h${level}.g-heading.${getClass("heading")}`,
      { style: `--scale: ${HEADING_SCALES[level - 1]}` },
      text,
    );
  const createParagraph = (...children) => createElement("p", {}, children);
  const createLink = (text, { onClick } = {}) => createElement("a", { href: "#", onClick }, text);
  const createBadge = (text) => createElement(`span.${getClass("badge", "g-badge")}`, {}, String(text));

  const createButton = (text, { variant = "secondary", icon, isSmall, type = "button", onClick } = {}) => {
    const classes = [getClass("button"), getClass(variant), isSmall ? getClass("small") : ""].join(".");
    return createElement(`button.g-button.${classes}`, { type, onClick }, icon && createIcon(icon), text);
  };
  const createIconButton = (name, { size, onClick } = {}) =>
    createElement(
      "button.g-plain.g-icon-button",
      { type: "button", "aria-label": name, onClick },
      createIcon(name, size),
    );

  const createItem = (item, role) => {
    const { text, icon, badge, shortcut, isActive, onClick, children, isOpen } = item;
    const trailer = children ? createIcon(isOpen ? "chevron down" : "chevron right", 12) : badge && createBadge(badge);
    trailer?.removeAttribute?.("data-icon"); // the chevron does not name the item
    item.element = createElement(
      `a.g-item.${isActive ? "g-active" : ""}`,
      { href: "#", role, onClick, "aria-current": isActive && "true" },
      icon && createIcon(icon),
      text && createElement("span", {}, text),
      trailer && createElement("span.g-trailer", { "aria-hidden": "true" }, trailer),
      shortcut && createElement("span.g-trailer.g-muted", { "aria-hidden": "true" }, shortcut),
    );
    if (children)
      item.submenu = createElement(
        "ul",
        { hidden: !isOpen },
        children.map((child) => createItem(child)),
      );
    return createElement("li", {}, item.element, children && item.submenu);
  };
  const createItemList = (className, items, listRole, itemRole) => {
    const rows = items.map((item) => (item ? createItem(item, itemRole) : createElement("li", { role: "separator" })));
    return createElement(`ul.${className}`, { role: listRole }, rows);
  };
  // Not a <nav>, which several frameworks style as their top bar.
  const createNav = (items, { isVertical } = {}) => createItemList(`g-nav.${isVertical ? "g-vertical" : ""}`, items);
  const createTabs = (items) => createItemList("g-tabs", items, "tablist", "tab");
  const createPagination = (items) => createItemList("g-pages", items);
  const createMenu = (items) => createItemList("g-menu", items, "menu", "menuitem");
  const createBreadcrumbs = (items) => {
    for (const item of items) item.element = createLink(item.text, item);
    return createElement(
      "ul.g-crumbs",
      {},
      items.map((item) => createElement("li", {}, item.element)),
    );
  };

  const showPopup = (popup, anchor) => {
    const box = anchor.getBoundingClientRect?.() ?? { left: anchor.x, bottom: anchor.y };
    popup.classList.add("g-popup");
    document.body.append(popup);
    const { clientWidth, clientHeight } = document.documentElement;
    popup.style.left = `${Math.max(0, Math.min(box.left, clientWidth - popup.offsetWidth))}px`;
    popup.style.top = `${Math.max(0, Math.min(box.bottom, clientHeight - popup.offsetHeight))}px`;
    return popup;
  };

  const createTable = (headings, rows) => {
    const createCell = (content) => createElement("td", {}, Array.isArray(content) ? createRow(content) : content);
    return createElement(
      `table.g-table.${getClass("table", "g-own-table")}`,
      {},
      createElement(
        "thead",
        {},
        createElement(
          "tr",
          {},
          headings.map((heading) => createElement("th", {}, heading)),
        ),
      ),
      createElement(
        "tbody",
        {},
        rows.map((row) => createElement("tr", {}, row.map(createCell))),
      ),
    );
  };
  const createList = (rows) =>
    createElement(
      "ul.g-list",
      {},
      rows.map((row) => createElement("li.g-row", {}, row)),
    );
  const createCard = (title, ...children) =>
    createElement(
      `div.g-card.${getClass("card", "g-own-card")}`,
      {},
      createStack(title && createHeading(title, 3), children),
    );

  const createDialog = (title, children, buttons = [], { hasCloseButton } = {}) => {
    const closeButton = hasCloseButton ? createIconButton("x") : null;
    const dialog = createElement(
      "div.g-dialog.g-stack",
      { role: "dialog", "aria-modal": "true" },
      createElement("div.g-row.g-nowrap", {}, createHeading(title, 3), createSpacer(), closeButton),
      children,
      buttons.length > 0 && createElement("div.g-row.g-actions", {}, buttons),
    );
    return Object.assign(createElement("div.g-backdrop", {}, dialog), { closeButton });
  };
  const createAlert = (text, kind = "success") =>
    createElement("div.g-alert", { role: "alert", style: `--kind: ${ALERT_COLORS[kind]}` }, text);
  const createToast = (text, kind) => {
    const toast = createAlert(text, kind);
    toast.classList.add("g-toast");
    toast.style.cssText += ui.theme.toastPosition;
    return toast;
  };

  const createShell = ({ layout = "none", title, items = [], tools = [] }) => {
    const main = createElement("main.g-main.g-stack");
    if (layout === "card") {
      main.style.padding = "0";
      const card = createElement("div.g-centered", {}, createCard(title, main));
      return Object.assign(createElement("div.g-shell", {}, card), { main });
    }
    const brand = title && createElement("div.g-brand", {}, title);
    const hasTopBar = layout === "top" || layout === "both" || tools.length > 0;
    const topBar =
      hasTopBar &&
      createElement(
        "div.g-top.g-row",
        { role: "banner" },
        brand,
        layout === "top" && createNav(items),
        createSpacer(),
        tools,
      );
    const sidebar =
      ["left", "right", "both"].includes(layout) &&
      createElement(
        "div.g-side.g-stack",
        { role: "navigation" },
        !hasTopBar && brand,
        createNav(items, { isVertical: true }),
      );
    const columns = createElement("div.g-columns", {}, layout === "right" ? [main, sidebar] : [sidebar, main]);
    return Object.assign(createElement("div.g-shell", {}, topBar, columns), { main });
  };

  Object.assign(ui, { getClass, createRow, createStack, createGrid, createSpacer, createHeading, createParagraph });
  Object.assign(ui, {
    createLink,
    createBadge,
    createButton,
    createIconButton,
    createNav,
    createTabs,
    createPagination,
  });
  Object.assign(ui, { createMenu, createBreadcrumbs, showPopup, createTable, createList, createCard, createDialog });
  Object.assign(ui, { createAlert, createToast, createShell });
})(pix2act);
