// Decides which elements and words a screenshot shows. For training labels only.
(() => {
  const VISIBLE = { visibilityProperty: true, opacityProperty: true };
  // Other off-screen elements are entered, because they may contain a fixed or overflowing descendant.
  const SKIPPED_OFF_SCREEN = new Set(["tr", "p", "li", "dd", "dt", "pre", "a", "svg", "select", "table"]);
  const OPAQUE_TAGS = new Set(["img", "canvas", "video", "iframe"]);
  const ICON_FONT = /icon|symbols|awesome/i;
  const MIN_TEXT_SIZE = 4; // pixels; screen-reader-only text is clipped to less
  const FAR_OFF_SCREEN = -900; // pixels; another way to hide text from all but screen readers
  const range = document.createRange();

  const memoize = (compute) => {
    const cache = new Map();
    return (key) => (cache.has(key) ? cache : cache.set(key, compute(key))).get(key);
  };
  const createBox = (left, top, right, bottom) => ({ left, top, right, bottom, width: right - left, height: bottom - top });
  const combineBoxes = (pickStart, pickEnd) => (a, b) =>
    createBox(pickStart(a.left, b.left), pickStart(a.top, b.top), pickEnd(a.right, b.right), pickEnd(a.bottom, b.bottom));
  const intersectBoxes = combineBoxes(Math.max, Math.min);
  const uniteBoxes = combineBoxes(Math.min, Math.max);
  const hasArea = (box) => box.width > 0 && box.height > 0;
  const roundBox = (box) => [box.left, box.top, box.right, box.bottom].map(Math.round);
  const isTransparent = (color) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);
  const hasBackground = (style) => !isTransparent(style.backgroundColor) || style.backgroundImage !== "none";

  const transformText = (text, { textTransform }) => {
    // Each character keeps its offset, so one that would expand, such as "ß", is left as it is.
    const convert = (method) => (char) => (char[method]().length === char.length ? char[method]() : char);
    if (textTransform === "uppercase") return text.replace(/\p{Ll}/gu, convert("toUpperCase"));
    if (textTransform === "lowercase") return text.replace(/\p{Lu}/gu, convert("toLowerCase"));
    if (textTransform === "capitalize") return text.replace(/(?<![\p{L}\p{N}'’_])\p{Ll}/gu, convert("toUpperCase"));
    return text;
  };

  const selectText = (node, start, length) => {
    range.setStart(node, start);
    range.setEnd(node, start + length);
    return range;
  };

  // The result caches styles and boxes, so it is valid only until the page changes.
  const inspectScreen = () => {
    const { outerOf, isDrawnIn, innermostAt, nodesDrawnIn } = pix2act;
    const viewport = createBox(0, 0, visualViewport.width, visualViewport.height); // without scroll bars
    const getStyle = memoize((element) => getComputedStyle(element));
    const getBox = memoize((element) => element.getBoundingClientRect());
    const isRendered = memoize((element) =>
      getStyle(element).display === "contents" ? isRendered(outerOf(element)) : element.checkVisibility(VISIBLE),
    );
    const isOnScreen = (box) => hasArea(intersectBoxes(box, viewport));

    const entries = [];
    const collectEntries = (element) => {
      const box = getBox(element);
      const isInViewport = isOnScreen(box);
      if (!isInViewport && hasArea(box) && SKIPPED_OFF_SCREEN.has(element.localName)) return;
      const display = hasArea(box) ? "" : getStyle(element).display;
      entries.push({ element, box, isInView: isInViewport && isRendered(element) });
      if (display === "none") return;
      const isComponent = element.shadowRoot || element.getRootNode() !== document;
      for (const child of isComponent ? nodesDrawnIn(element) : element.childNodes) {
        if (child.nodeType === Node.ELEMENT_NODE) collectEntries(child);
        else if (child.nodeType === Node.TEXT_NODE && (isInViewport || display)) entries.push({ element, textNode: child });
      }
    };
    if (document.body) collectEntries(document.body);

    // The rectangle that the element's own box is clipped to.
    const getOuterClip = (element) => {
      const { position } = getStyle(element);
      if (position === "fixed") return viewport;
      return getClip(position === "absolute" ? element.offsetParent : outerOf(element));
    };
    // The rectangle that the element's content is clipped to.
    const getClip = memoize((element) => {
      if (!element || element === document.body || element === document.documentElement) return viewport;
      const [style, outerClip] = [getStyle(element), getOuterClip(element)];
      if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) return outerClip;
      let { left, top, right, bottom } = getBox(element);
      if (style.textOverflow === "ellipsis" && element.scrollWidth > element.clientWidth) {
        right -= (parseFloat(style.paddingRight) + 0.9 * parseFloat(style.fontSize)) * element.currentCSSZoom;
      }
      if (style.overflowX === "visible") [left, right] = [-Infinity, Infinity];
      if (style.overflowY === "visible") [top, bottom] = [-Infinity, Infinity];
      return intersectBoxes(outerClip, { left, top, right, bottom });
    });

    const isOpaque = memoize(
      (element) =>
        getStyle(element).opacity !== "0" && (OPAQUE_TAGS.has(element.localName) || hasBackground(getStyle(element))),
    );

    // A hit test takes up to a millisecond on a large page. These find the few points that need one.
    const createLayer = ({ element, box: { left, top, right, bottom } }) => ({ element, left, top, right, bottom });
    const layers = entries.filter(({ isInView }) => isInView).map(createLayer);
    const opaqueLayers = layers.filter(({ element }) => isOpaque(element));
    const overlapsOther = (element, { left, top, right, bottom }, candidates = layers) =>
      candidates.some(
        (layer) =>
          layer.left < right && layer.right > left && layer.top < bottom && layer.bottom > top &&
          !isDrawnIn(element, layer.element) && !isDrawnIn(layer.element, element),
      );
    const hasModalDialog = Boolean(document.querySelector("dialog:modal"));
    // Whether boxes alone tell where the element shows.
    const hasPlainGeometry = memoize((element) => {
      if (!element) return !hasModalDialog;
      if (element instanceof SVGElement || element.shadowRoot || element.matches("details:not([open])")) return false;
      const { clip, clipPath, contain, backfaceVisibility, zIndex } = getStyle(element);
      const isClipped = clip !== "auto" || clipPath !== "none" || (contain !== "none" && element !== document.body);
      return !isClipped && backfaceVisibility === "visible" && !(zIndex < 0) && hasPlainGeometry(outerOf(element));
    });

    // False where something else is painted over the center of `box`, or an ancestor clips it.
    const isUncovered = (element, box) => {
      const { left, top, width, height } = intersectBoxes(box, viewport);
      const [x, y] = [left + width / 2, top + height / 2];
      const point = createBox(x, y, x, y);
      const isInside = (clip) => x > clip.left && x < clip.right && y > clip.top && y < clip.bottom;
      const isPlain = hasPlainGeometry(element) && isInside(getOuterClip(element));
      if (isPlain && !overlapsOther(element, point, opaqueLayers)) return true;
      const hit = innermostAt(x, y);
      if (!hit) return false;
      if (isDrawnIn(hit, element) || (element instanceof SVGElement && hit instanceof SVGElement)) return true;
      if (getStyle(element).pointerEvents === "none") {
        // Hit testing skips the element, so the nearest ancestor that it does not skip stands in.
        while (element && getStyle(element).pointerEvents === "none") element = outerOf(element);
        return isDrawnIn(hit, element);
      }
      if (isOpaque(hit)) return false;
      return document.elementsFromPoint(x, y).find((layer) => layer === element || isOpaque(layer)) === element;
    };

    const hasVisibleText = memoize((element) => {
      const style = getStyle(element);
      if (!isRendered(element) || element.localName === "textarea") return false;
      if (element instanceof SVGElement || !isTransparent(style.webkitTextFillColor)) return true;
      return style.backgroundClip === "text";
    });
    // An icon font draws a whole word as one glyph. If the font did not load, the word shows as text.
    const isLigature = (element, box) => {
      const style = getStyle(element);
      return ICON_FONT.test(style.fontFamily) && box.width < 1.4 * parseFloat(style.fontSize) * element.currentCSSZoom;
    };

    // The words of a text node as drawn, each {text, node, parent, offset, box, clip, isShown, isComplete}.
    // `isShown` is false for one that is covered or scrolled away, and `isComplete` also for one that is cut.
    const readWords = (node, parent) => {
      if (!/\S/.test(node.data) || !hasVisibleText(parent)) return [];
      const [clip, words] = [getClip(parent), []];
      if (Math.min(clip.width, clip.height) < MIN_TEXT_SIZE) return words;
      for (const { 0: text, index: offset } of transformText(node.data, getStyle(parent)).matchAll(/[^\s\p{Co}]+/gu)) {
        const lines = [...selectText(node, offset, text.length).getClientRects()].filter(hasArea);
        if (!lines.length) continue;
        const box = lines.reduce(uniteBoxes);
        if (box.height < MIN_TEXT_SIZE || box.right < FAR_OFF_SCREEN || isLigature(parent, box)) continue;
        const [visible, firstLine] = [intersectBoxes(box, clip), intersectBoxes(lines[0], clip)];
        const isShown = firstLine.width > 0 && firstLine.height >= lines[0].height / 2 && isUncovered(parent, firstLine);
        const isComplete = isShown && visible.width > box.width - 1.5 && visible.height > 0.75 * box.height;
        words.push({ text, node, parent, offset, box, clip, isShown, isComplete });
      }
      return words;
    };

    // In document order, calls `onElement(element, box, isInView)`, and `onText(node, parent)` for text in view.
    const visitNodes = (onElement, onText) => {
      for (const { element, box, isInView, textNode } of entries) {
        if (textNode) onText(textNode, element);
        else onElement(element, box, isInView);
      }
    };

    return { getStyle, getBox, getOuterClip, isRendered, overlapsOther, isUncovered, isLigature, readWords, visitNodes };
  };

  pix2act.visibility = {
    ...{ inspectScreen, memoize, transformText, selectText, isTransparent, hasBackground },
    ...{ createBox, intersectBoxes, uniteBoxes, hasArea, roundBox },
  };
})();
