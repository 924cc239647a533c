// Reads the controls that are visible and that a click can reach, as the fields of `Control`. For training labels only.
(() => {
  const { outerOf, innermostAt, measureFieldText } = pix2act;
  const { inspectScreen, memoize, createBox, intersectBoxes, hasArea, roundBox } = pix2act.visibility;
  const { createPhraseCollector, selectCaption, assignLabels, TOGGLE_ROLES } = pix2act.controlText;
  const { findIcon, isIconSymbol } = pix2act.controlIcons;

  // The first selector that matches gives the role.
  const ROLES_BY_SELECTOR = Object.entries({
    "[role=switch], :is([class*=switch], .toggle) > [type=checkbox], [type=checkbox][class*=switch]": "switch",
    "input[type=checkbox], [role=checkbox], [role=menuitemcheckbox]": "checkbox",
    "input[type=radio], [role=radio], [role=menuitemradio]": "radio",
    "input[type=range], [role=slider]": "slider",
    "input[type=password]": "password",
    "input:is([type=submit], [type=button], [type=reset], [type=image], [type=file], [type=color])": "button",
    input: "field",
    "textarea, [contenteditable=true], [contenteditable='']": "textarea",
    "select, [role=combobox], .ui.selection.dropdown": "select",
    "option, [role=option], .ui.selection.dropdown .item": "option",
    "[role=tab], .nav-tabs a, .tabs li > a, .tabular.menu > .item": "tab",
    "[role=menuitem], [role=treeitem], :is(a, button).dropdown-item, .dropdown-menu a, .dropdown .menu > .item": "menuitem",
    "button, summary, [role=button], a.btn, a.button, .ui.button": "button",
    "a[href], [role=link]": "link",
    "[onclick]": "button",
  });
  const ANY_CONTROL = ROLES_BY_SELECTOR.map(([selector]) => selector).join();
  const TOGGLE = "input:is([type=checkbox], [type=radio])";
  const LABELED_ROLES = ["field", "password", "textarea", "select", "slider", ...TOGGLE_ROLES];
  const [MIN_SIZE, MAX_CELL_TEXT_LENGTH, MAX_UNMARKED_HEIGHT] = [6, 60, 120];
  const [MAX_SAMPLE_COLUMNS, MAX_SAMPLE_ROWS] = [12, 4];
  const CORNER_INSET = 0.3; // of a corner's radius: the square that lies within the curve

  const getRole = (element) =>
    element.matches(ANY_CONTROL) ? ROLES_BY_SELECTOR.find(([selector]) => element.matches(selector))[1] : null;

  // The checkbox or radio button that a click on `label` toggles.
  const getToggle = (label) => [label.control, label.previousElementSibling].find((input) => input?.matches(TOGGLE));

  // The largest part of `box` whose sampled points all satisfy `isHit`, or null.
  const findLargestHitBox = (box, isHit) => {
    const columnCount = Math.min(Math.ceil(box.width / MIN_SIZE) + 1, MAX_SAMPLE_COLUMNS);
    const rowCount = Math.min(Math.ceil(box.height / MIN_SIZE) + 1, MAX_SAMPLE_ROWS);
    const xs = Array.from({ length: columnCount }, (_, i) => box.left + 1 + (i * (box.width - 2)) / (columnCount - 1));
    const ys = Array.from({ length: rowCount }, (_, i) => box.top + 1 + (i * (box.height - 2)) / (rowCount - 1));
    const hits = ys.map((y) => xs.map((x) => isHit(x, y)));
    let best = null;
    for (let top = 0; top < rowCount; top++) {
      for (let bottom = top + 1; bottom < rowCount; bottom++) {
        for (let left = 0, right = 0; right < columnCount; right++) {
          if (!hits.slice(top, bottom + 1).every((row) => row[right])) left = right + 1;
          const candidate = right > left && createBox(xs[left], ys[top], xs[right], ys[bottom]);
          if (candidate && (!best || candidate.width * candidate.height > best.width * best.height)) best = candidate;
        }
      }
    }
    return best;
  };

  // The part of `surface` where `isHit` holds. `surface` is the control, or the label of a hidden input.
  const findReachableBox = (screen, surface, isHit, hasInnerControl) => {
    const style = screen.getStyle(surface);
    const lines = style.display === "inline" ? [...surface.getClientRects()] : [];
    // An inline element's line box does not include the images and blocks in it.
    if (lines.length) lines.push(...[...surface.children].filter((child) => child.matches("img, svg, div")).map(screen.getBox));
    const bounds = lines.reduce((a, b) => (b.width * b.height > a.width * a.height ? b : a), lines[0] ?? screen.getBox(surface));
    const radii = [style.borderTopLeftRadius, style.borderBottomRightRadius];
    const radius = Math.max(...radii.map((value) => (value.includes("%") ? Infinity : parseFloat(value))));
    const inset = CORNER_INSET * Math.min(radius * surface.currentCSSZoom, bounds.width / 2, bounds.height / 2);
    const inner = createBox(bounds.left + inset, bounds.top + inset, bounds.right - inset, bounds.bottom - inset);
    const box = intersectBoxes(inner, screen.getOuterClip(surface));
    const isLargeEnough = (part) => Boolean(part) && Math.min(part.width, part.height) >= MIN_SIZE;
    if (!isLargeEnough(box)) return null;
    const [left, top, right, bottom] = [box.left + 1, box.top + 1, box.right - 1.5, box.bottom - 1.5];
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const hits = [isHit(x, y)];
    if (!hits[0] || screen.overlapsOther(surface, createBox(left, top, right, bottom))) {
      hits.push(isHit(left, top), isHit(right, bottom));
      if (!hits.includes(false)) hits.push(isHit(right, top), isHit(left, bottom));
    }
    if (!hits.includes(true)) return null;
    const reachable = hits.includes(false) || hasInnerControl ? findLargestHitBox(box, isHit) : box;
    return isLargeEnough(reachable) ? reachable : null;
  };

  // Whether the first and last of `boxes`, which are on one line of `element`, are neither cut nor covered.
  const isFullyShown = (screen, element, boxes) =>
    [boxes[0], boxes.at(-1)].every(
      (box) =>
        box && intersectBoxes(box, screen.getOuterClip(element)).height > 0.75 * box.height && screen.isUncovered(element, box),
    );

  // Words are tested at their centers, so a menu over one end of a caption would go unnoticed.
  const isPartlyCovered = (screen, { element, box: { left, top, right, bottom, height } }, reachableBox) => {
    const isOneLine = height < 2 * parseFloat(screen.getStyle(element).fontSize) * element.currentCSSZoom;
    if (!isOneLine || (left > reachableBox.left - 2 && right < reachableBox.right + 2)) return false;
    return !isFullyShown(screen, element, [createBox(left, top, left + 4, bottom), createBox(right - 4, top, right, bottom)]);
  };

  const readState = (screen, { element, role }, caption) => {
    const isFocused = element === element.getRootNode().activeElement;
    const state = { isFocused, isDisabled: element.matches(":disabled, .disabled, .disabled > a, [aria-disabled=true]") };
    if (TOGGLE_ROLES.includes(role)) return { ...state, isChecked: element.checked ?? element.ariaChecked === "true" };
    const drawn = measureFieldText(element, screen.getBox(element), screen.getStyle(element));
    const isShown = drawn?.isComplete && isFullyShown(screen, element, drawn.chars.map(({ box }) => box));
    const drawnText = isShown ? drawn.text.replace(/\s+/g, " ").trim() : "";
    if (role === "select") return { ...state, value: drawnText || caption };
    if (role === "slider") return { ...state, value: element.value ?? element.ariaValueNow };
    if (!LABELED_ROLES.includes(role)) {
      const text = drawnText || caption;
      const icon = role === "cell" ? "" : findIcon(screen, element, text);
      return { ...state, text: isIconSymbol(text) ? "" : text, icon, isChecked: element.selected ?? element.ariaSelected === "true" };
    }
    const value = element.value ?? element.innerText.trim();
    // Some input types, such as email, do not expose their selection range.
    const selectionLength = element.selectionEnd - element.selectionStart || getSelection().toString().length;
    return {
      ...{ ...state, value, placeholder: drawn?.isPlaceholder ? drawnText : "" },
      inputType: element.localName === "input" ? element.type : "",
      isSelected: isFocused && value !== "" && selectionLength === value.length,
      isDisabled: state.isDisabled || Boolean(element.readOnly),
    };
  };

  // Returns {controls, phrases}. A control has the fields of `Control` in camel case, `element`, and its full `bounds`.
  const findControls = () => {
    const screen = inspectScreen();
    const hasPointerCursor = (element) => Boolean(element) && screen.getStyle(element).cursor === "pointer";
    // The control that a click on `element` activates, unless it is a label. The cursor is inherited, so an element
    // without a control's markup counts only if it is the outermost one with a pointer cursor.
    const findOwner = memoize((element) => {
      if (!element || element === document.body) return null;
      if (element.matches(ANY_CONTROL)) return element;
      const outerOwner = findOwner(outerOf(element));
      if (outerOwner || !hasPointerCursor(element) || hasPointerCursor(outerOf(element))) return outerOwner;
      const isWrapper = element.closest("label") || element.querySelector("input, select, textarea");
      return isWrapper || screen.getBox(element).height > MAX_UNMARKED_HEIGHT ? null : element;
    });
    const findClickTarget = memoize((element) => {
      const [owner, label] = [findOwner(element), element?.closest("label")];
      return owner && (!label || label.contains(owner)) ? owner : ((label && getToggle(label)) ?? owner);
    });

    const { phrases, addText, endPhrase } = createPhraseCollector(screen, findOwner);
    const candidates = [];
    screen.visitNodes((element, box, isInView) => {
      if (element.matches("input, select, textarea") || (element.localName === "br" && !findOwner(element))) endPhrase();
      if (element.matches(TOGGLE) || (isInView && findOwner(element) === element)) {
        candidates.push({ element, role: getRole(element) ?? (element.localName === "a" ? "link" : "button") });
      } else if (isInView && element.matches("td, tbody th, li, [role=gridcell]") && !findOwner(element)) {
        candidates.push({ element, role: "cell" });
      }
    }, addText);

    const containers = new Set();
    for (const { element } of candidates) {
      for (let outer = outerOf(element); outer && !containers.has(outer); outer = outerOf(outer)) containers.add(outer);
    }
    const phrasesByOwner = Map.groupBy(phrases, ({ owner, element }) => owner ?? element.closest("td, th, li, [role=gridcell]"));

    const locateControl = ({ element, role }) => {
      const isHit = (x, y) => {
        const hit = innermostAt(x, y);
        return role === "cell" ? pix2act.isDrawnIn(hit, element) : findClickTarget(hit) === element;
      };
      const labels = element.matches(TOGGLE) ? [...element.labels].filter(screen.isRendered) : [];
      // A transparent input counts where its parent draws a substitute.
      const isDrawn = screen.isRendered(element) || (hasArea(screen.getBox(element)) && screen.isRendered(outerOf(element)));
      const isInsideSubstitute = !screen.isRendered(element) && labels.some((label) => label.contains(element));
      for (const surface of isDrawn && !isInsideSubstitute ? [element, ...labels] : labels) {
        const box = findReachableBox(screen, surface, isHit, containers.has(element));
        if (box) return { box, bounds: screen.getBox(surface) };
      }
      return null;
    };

    const controls = candidates.flatMap((candidate) => {
      const { element, role } = candidate;
      let caption = selectCaption(screen, phrasesByOwner.get(element) ?? []);
      if (role === "cell" && (containers.has(element) || !caption || caption.text.length > MAX_CELL_TEXT_LENGTH)) return [];
      const location = locateControl(candidate);
      if (!location) return [];
      if (caption && isPartlyCovered(screen, caption, location.box)) caption = null;
      const control = { ...candidate, ...location, ...readState(screen, candidate, caption?.text ?? "") };
      if (caption && TOGGLE_ROLES.includes(role)) Object.assign(control, { label: caption.text, labelBox: caption.box });
      const isWrapper = containers.has(element) && !caption && role !== "select";
      const isBlank = !element.matches(ANY_CONTROL) && !control.text && !control.icon;
      return isWrapper || isBlank ? [] : [control];
    });
    assignLabels(screen, controls.filter(({ role, labelBox }) => LABELED_ROLES.includes(role) && !labelBox), phrases);
    pix2act.addControlContext(screen, controls, phrases);
    return { controls, phrases };
  };

  const INTERNAL_FIELDS = ["element", "bounds"];
  const serializeControl = (control) =>
    Object.fromEntries(
      Object.entries(control)
        .filter(([name, value]) => value && !INTERNAL_FIELDS.includes(name))
        .map(([name, value]) => [
          name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
          typeof value === "object" ? roundBox(value) : value,
        ]),
    );

  // Returns JSON for `decode_controls`.
  const readControls = () => JSON.stringify(findControls().controls.map(serializeControl));

  Object.assign(pix2act, { findControls, serializeControl, readControls });
})();
