// Reads the visible characters and elements, as the rows of `Layout`. For training labels only.
(() => {
  // In the order of ELEMENT_KINDS; the first selector that matches names the kind.
  const KINDS = [
    ":not(*)",
    "button, input[type=submit], input[type=button], input[type=reset], [role=button], .ui-slider-handle",
    "a, .alink",
    "input:not([type=checkbox], [type=radio])",
    "input[type=checkbox]",
    "input[type=radio]",
    "select",
    "textarea",
    "img",
    "circle",
    "rect",
    "polygon",
    "text",
    "line, path",
  ];
  const [PANEL, ITEM] = [KINDS.length, KINDS.length + 1];
  const ANY_KIND = KINDS.join(",");
  const TEXT_TYPES = ["text", "search", "email", "number", "url", "tel", "textarea"];
  const BUTTON_TYPES = ["submit", "reset", "button"];
  const DEFAULT_CAPTIONS = { submit: "Submit", reset: "Reset" };
  const DROP_DOWN_INDENT = 4; // Chromium's own, inside the padding
  const { inspectScreen, transformText, selectText, isTransparent, createBox, roundBox } = pix2act.visibility;
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");

  const parseColor = (css) => {
    const [red, green, blue, alpha] = (css.match(/[\d.]+/g) ?? []).map(Number);
    return blue === undefined || alpha === 0 ? null : (red << 16) | (green << 8) | blue;
  };

  const readElement = (screen, element, box) => {
    const style = screen.getStyle(element);
    const isShape = element instanceof SVGElement;
    const fill = isShape ? (parseColor(style.fill) ?? parseColor(style.stroke)) : parseColor(style.backgroundColor);
    let kind = element.matches(ANY_KIND) ? KINDS.findIndex((selector) => element.matches(selector)) : 0;
    if (!kind && !isShape && (fill !== null || parseFloat(style.borderTopWidth) > 0 || style.content !== "normal")) {
      kind = box.width * box.height > 2500 ? PANEL : ITEM;
    }
    if (!kind || !screen.isUncovered(element, box)) return [];
    const state = (element.checked ? 1 : 0) + (element === element.getRootNode().activeElement ? 2 : 0);
    return [...roundBox(box), kind, fill ?? 0xffffff, state];
  };

  // The first line that an <input>, <textarea> or drop-down draws, and its style; null for any other element.
  const findFieldText = (field, style) => {
    if (field.localName === "option") return { text: field.label, style }; // a row of a list box
    if (field.localName === "select") {
      return field.type === "select-one" && field.size <= 1 ? { text: field.selectedOptions[0]?.label, style } : null;
    }
    if (field.localName !== "input" && field.localName !== "textarea") return null;
    if (BUTTON_TYPES.includes(field.type)) return { text: field.getAttribute("value") ?? DEFAULT_CAPTIONS[field.type], style };
    if (field.matches(":placeholder-shown")) {
      return { text: field.placeholder, style: getComputedStyle(field, "::placeholder"), isPlaceholder: true };
    }
    return TEXT_TYPES.includes(field.type) ? { text: field.value.split("\n")[0], style } : null;
  };

  // A field's text has no node to measure, so it is laid out here. Returns {text, chars, isPlaceholder, isComplete}
  // or null. `chars` has a {char, box} for each character that fits on the first line.
  const measureFieldText = (field, box, fieldStyle) => {
    const { text: rawText, style, isPlaceholder = false } = findFieldText(field, fieldStyle) ?? {};
    if (!rawText?.trim() || isTransparent(style.color) || style.opacity === "0" || field.scrollTop) return null;
    if (fieldStyle.direction === "rtl" || (fieldStyle.webkitTextSecurity !== "none" && !isPlaceholder)) return null;
    const text = transformText(rawText, style);
    ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    ruler.letterSpacing = `${parseFloat(style.letterSpacing) || 0}px`;
    const [paddingLeft, paddingTop, paddingRight, paddingBottom] = ["Left", "Top", "Right", "Bottom"].map((side) =>
      parseFloat(fieldStyle[`padding${side}`]),
    );
    const indent = field.localName === "select" && fieldStyle.appearance !== "none" ? DROP_DOWN_INDENT : 0;
    const contentWidth = field.clientWidth - paddingLeft - paddingRight - indent;
    const spareWidth = contentWidth - ruler.measureText(text).width;
    const [isComplete, isMultiline] = [spareWidth > -1.5, field.localName === "textarea"];
    const alignment = /center/.test(fieldStyle.textAlign) ? 0.5 : /right|end/.test(fieldStyle.textAlign) ? 1 : 0;
    const contentLeft = field.clientLeft + paddingLeft + indent;
    const left = contentLeft + alignment * Math.max(spareWidth, 0) - field.scrollLeft;
    const height = parseFloat(style.fontSize) * 1.15;
    const lineHeight = isMultiline ? parseFloat(style.lineHeight) || height : field.clientHeight - paddingTop - paddingBottom;
    const top = field.clientTop + paddingTop + (lineHeight - height) / 2;
    const hasEllipsis = !isComplete && fieldStyle.textOverflow === "ellipsis";
    const [maxRight, zoom] = [contentLeft + contentWidth + (hasEllipsis ? -height : 1.5), field.currentCSSZoom];
    const chars = [];
    let [prefix, start] = ["", left];
    for (const char of text) {
      const end = left + ruler.measureText((prefix += char)).width;
      if (end > maxRight) break;
      const [x, y] = [box.left + zoom * start, box.top + zoom * top];
      if (start > contentLeft - 1) chars.push({ char, box: createBox(x, y, box.left + zoom * end, y + zoom * height) });
      start = end;
    }
    // The word that does not fit wraps to the next line.
    if (isMultiline && !isComplete) chars.length = chars.findLastIndex(({ char }) => char === " ") + 1;
    return { text, chars, isPlaceholder, isComplete };
  };

  const layout = () => {
    const screen = inspectScreen();
    const [chars, elements] = [[], []];
    let wordIndex = 0;

    const addChar = (char, box, clip, inInstruction) => {
      const x = (box.left + box.right) / 2;
      if (x >= clip.left && x <= clip.right) chars.push(...roundBox(box), char.codePointAt(0), wordIndex, inInstruction);
    };

    const addText = (node, parent) => {
      for (let { text, offset, clip, isShown } of screen.readWords(node, parent)) {
        if (!isShown) continue;
        const inInstruction = pix2act.instructionSelector && parent.closest(pix2act.instructionSelector) ? 1 : 0;
        wordIndex++;
        for (const char of text) {
          addChar(char, selectText(node, offset, char.length).getBoundingClientRect(), clip, inInstruction);
          offset += char.length;
        }
      }
    };

    const addFieldText = (field, fieldBox) => {
      const fieldChars = measureFieldText(field, fieldBox, screen.getStyle(field))?.chars ?? [];
      if (!fieldChars.length) return;
      const clip = screen.getOuterClip(field);
      wordIndex++;
      for (const { char, box } of fieldChars) {
        const y = (box.top + box.bottom) / 2;
        if (/\s/.test(char)) wordIndex++;
        else if (y > clip.top && y < clip.bottom && !/\p{Co}/u.test(char) && screen.isUncovered(field, box)) {
          addChar(char, box, clip, 0);
        }
      }
    };

    screen.visitNodes((element, box, isInView) => {
      if (!isInView) return;
      elements.push(...readElement(screen, element, box));
      addFieldText(element, box);
    }, addText);
    return [chars.join(), elements.join()];
  };

  // An environment whose pages draw their own instruction sets `instructionSelector`.
  Object.assign(pix2act, { layout, measureFieldText, instructionSelector: null });
})();
