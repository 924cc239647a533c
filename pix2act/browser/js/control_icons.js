// Names the icon that a control shows, from the conventions of the common icon sets.
(() => {
  const { hasArea, selectText } = pix2act.visibility;
  const CLASS_PREFIX =
    /^(?:icon-tabler|glyphicon|lucide|feather|ion(?:-(?:ios|md|android|logo|social))?|fa|bi|ti|fe|ri|mdi|bxs?|ph|la|ni|octicon|codicon|icon)-(.+)$/;
  // Class suffixes that set a size, a style or a position.
  const MODIFIER =
    /^(\d*x[sl]?|\d+|sm|md|lg|fw|li|ul|spin|pulse|solid|regular|light|thin|brands|duotone|border|inverse|stack.*|(rotate|flip|pull)-(\d+|horizontal|vertical|left|right)|tabler|inline|filled|left|right|only|button|btn|wrapper|shape|bar|text|circle-bg)$/;
  const SEMANTIC_UI_MODIFIER =
    /^(icon|ui|outline|alternate|mini|tiny|small|large|big|huge|massive|link|fitted|circular|bordered|inverted|disabled|loading|red|orange|yellow|olive|green|teal|blue|violet|purple|pink|brown|grey|black)$/;
  const NAMES_BY_SELECTOR = {
    ".btn-close, button.close, button.delete, a.delete:empty, .modal-close": "close",
    ".navbar-toggler-icon, .navbar-burger, .navbar-toggle:has(.icon-bar), .sidebar-toggle": "menu",
    ".carousel-control-prev-icon": "chevron left",
    ".carousel-control-next-icon": "chevron right",
  };
  const NAMES_BY_SYMBOL = { "×": "close", "✕": "close", "✖": "close", "☰": "menu", "⋮": "dots vertical", "⋯": "dots" };
  const MAX_ICON_SIZE = 72;

  const normalizeName = (name) =>
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .replace(/[^a-z\d]+/g, " ")
      .replace(/( (o|alt|fill|filled|line|outline|sharp|\d+))+ *$/, "")
      .replace(/ o /, " ")
      .trim();

  const hasPseudoContent = (element) => !/^(none|normal)$/.test(getComputedStyle(element, "::before").content);
  const isGraphic = (screen, element) => {
    if (element.matches("svg, img")) return true;
    const { maskImage, backgroundImage } = screen.getStyle(element);
    return maskImage !== "none" || backgroundImage.startsWith("url") || hasPseudoContent(element);
  };

  const findClassName = (element) => {
    const classes = [...element.classList];
    const names = classes.map((name) => name.match(CLASS_PREFIX)?.[1]);
    const name = names.find((suffix) => suffix && (suffix === "x" || !MODIFIER.test(suffix)));
    if (name || !element.matches("i.icon")) return name;
    return classes.filter((word) => !SEMANTIC_UI_MODIFIER.test(word)).join(" ");
  };

  // Tabler's pages name each inline icon in a comment before it.
  const findCommentName = (element) => {
    let node = element.previousSibling;
    while (node?.nodeType === Node.TEXT_NODE && !node.data.trim()) node = node.previousSibling;
    return node?.nodeType === Node.COMMENT_NODE ? node.data.match(/icon.*\/([\w-]+)\s*$/)?.[1] : null;
  };

  const findElementIcon = (screen, element) => {
    const node = element.firstChild;
    if (node?.nodeType === Node.TEXT_NODE && /^\s*[a-z][a-z\d_]+\s*$/.test(node.data)) {
      if (screen.isLigature(element, selectText(node, 0, node.length).getBoundingClientRect())) return node.data;
    }
    const name =
      element.dataset?.icon ??
      element.dataset?.lucide ??
      (findClassName(element) ||
        (element.localName === "use" && element.href.baseVal.match(/#(?:(?:icon|tabler|bi|i)-)?(.+)/)?.[1]) ||
        (element.localName === "img" && element.getAttribute("src")?.match(/icons?\/(?:.*\/)?([\w-]+)\.svg$/)?.[1]) ||
        (element.localName === "svg" && findCommentName(element)));
    if (name && (element.localName === "use" || element.querySelector("svg") || isGraphic(screen, element))) return name;
    return Object.entries(NAMES_BY_SELECTOR).find(([selector]) => element.matches(selector))?.[1];
  };

  // `caption` is the control's text. Returns the name in lower-case words, or "".
  const findIcon = (screen, control, caption) => {
    if (Object.hasOwn(NAMES_BY_SYMBOL, caption)) return NAMES_BY_SYMBOL[caption];
    const isShown = (element) => {
      const box = screen.getBox(element);
      if (!hasArea(box) || (element !== control && box.height > MAX_ICON_SIZE)) return false;
      return screen.isRendered(element);
    };
    const elements = [control, ...control.querySelectorAll(":not(svg *), use")].filter(isShown);
    for (const element of elements) {
      const name = findElementIcon(screen, element);
      if (name && screen.isUncovered(control, screen.getBox(element))) return normalizeName(name);
    }
    // The accessible name of an unnamed drawing is usually its meaning.
    const title = normalizeName(control.ariaLabel ?? control.title ?? "");
    return !caption && title.split(" ").length <= 2 && elements.some(({ localName }) => localName === "svg") ? title : "";
  };

  pix2act.controlIcons = { findIcon, isIconSymbol: (text) => Object.hasOwn(NAMES_BY_SYMBOL, text) };
})();
