// Describes the first screen of an episode to Python, which refers to its controls by their index in `site.controls`.
(() => {
  const { site, findControls, serializeControl } = pix2act;
  const UNLIMITED_LENGTH = 1000;
  const FILTERED_FIELD = "[data-mask], [data-inputmask], [list], [class*=picker], [id*=picker], [role=combobox], [aria-autocomplete]";
  const TOOLBAR_MARGIN = 16;

  const getMaxLength = ({ element }) => {
    if (element.matches(FILTERED_FIELD) || !element.matches("input, textarea")) return 0;
    return element.maxLength > 0 ? element.maxLength : UNLIMITED_LENGTH;
  };

  const listSubmitButtons = (controls, isInForm) =>
    controls.filter((control) => control.isSubmit && !control.isDisabled && isInForm(control));

  // The controls of the next view down. No script of the page runs before the scroll position is restored.
  const readControlsBelow = () => {
    const top = scrollY;
    scrollBy(0, innerHeight * 0.7);
    const controls = scrollY === top ? [] : findControls().controls;
    scrollTo(scrollX, top);
    return controls;
  };

  // Returns each control's submit button, if its form has exactly one. One below the viewport is added to `controls`.
  const findSubmitButtons = (controls) => {
    const visibleControls = [...controls];
    let controlsBelow = null;
    return visibleControls.map(({ element, form, inputType, role }) => {
      if (!form || !(inputType || role === "textarea")) return null;
      let buttons = listSubmitButtons(visibleControls, (control) => control.form === form);
      if (!buttons.length && element.form && !element.closest("nav, header, aside")) {
        controlsBelow ??= readControlsBelow();
        const isUnambiguous = ({ text }) => !visibleControls.some((control) => control.isSubmit || control.text === text);
        buttons = listSubmitButtons(controlsBelow, (control) => element.form.contains(control.element)).filter(isUnambiguous);
      }
      if (buttons.length !== 1) return null;
      return controls.includes(buttons[0]) ? controls.indexOf(buttons[0]) : controls.push(buttons[0]) - 1;
    });
  };

  // Returns JSON with the fields of `Screen`.
  const readScreen = (findsSubmitButtons) => {
    const { controls, phrases } = findControls();
    site.controls = controls;
    const visibleCount = controls.length;
    // These texts have no text node, and so no phrase.
    const fields = controls.filter(({ element, role }) => element.matches("input, textarea, select") && role !== "password");
    const texts = [
      ...phrases.filter(({ isShown }) => isShown).map(({ text }) => text),
      ...fields.flatMap(({ text, value, placeholder }) => [text, value, placeholder].filter(Boolean)),
    ];
    const submitIndices = findsSubmitButtons ? findSubmitButtons(controls) : [];
    return JSON.stringify({
      ...{ controls: controls.map(serializeControl), texts, max_lengths: controls.map(getMaxLength) },
      ...{ submit_indices: submitIndices, visible_count: visibleCount },
    });
  };

  // Floats a row of icon buttons over the page, at the fractions `x` and `y` of the free space. Returns their indices.
  const addToolbar = (svgs, { x, y, size, isDark }) => {
    const toolbar = document.createElement("pix2act-toolbar"); // a custom tag, which the page's selectors do not match
    toolbar.style.cssText = `position: fixed; z-index: 2147483647; display: flex; padding: 4px; border-radius: 6px;
      border: 1px solid #8886; background: ${isDark ? "#24292f" : "#fff"}; color: ${isDark ? "#e6edf3" : "#374151"}`;
    const indices = svgs.map((svg) => {
      const element = toolbar.appendChild(document.createElement("pix2act-button"));
      Object.assign(element, { innerHTML: svg, role: "button" }).style.cssText = "display: flex; padding: 6px";
      const icon = element.querySelector("svg");
      icon.style.cssText = `width: ${size}px; height: ${size}px; fill: ${icon.getAttribute("fill") ?? "currentColor"}`;
      return site.controls.push({ element }) - 1;
    });
    document.documentElement.append(toolbar);
    const computeOffset = (fraction, freeSpace) => Math.round(Math.max(fraction * (freeSpace - TOOLBAR_MARGIN), 0));
    toolbar.style.left = `${computeOffset(x, innerWidth - toolbar.offsetWidth)}px`;
    toolbar.style.top = `${computeOffset(y, innerHeight - toolbar.offsetHeight)}px`;
    return indices;
  };

  Object.assign(site, { controls: [], readScreen, addToolbar });
})();
