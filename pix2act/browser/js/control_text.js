// Groups a screen's words into phrases, and finds the phrase that is a control's caption or a field's label.
(() => {
  const { uniteBoxes, intersectBoxes, hasArea, hasBackground, memoize } = pix2act.visibility;
  const BADGE = "[class*=badge], [class*=count], .label, .tag, .avatar, .pill, kbd";
  const HELP_TEXT = "small, [class*=help], .form-text, .form-hint, [class*=feedback], [class*=hint], [class*=error]";
  const LABEL_LIKE = "label, dt, [class*=label]";
  const TOGGLE_ROLES = ["checkbox", "radio", "switch"];
  const MAX_LABEL_LENGTH = 60;
  const NON_LABEL_PENALTY = 40; // pixels added to the distance of text that is not marked up as a label

  const hasLetter = ({ text }) => /\p{L}/u.test(text);
  const findCommonAncestor = (element, other) =>
    !element || pix2act.isDrawnIn(other, element) ? element : findCommonAncestor(pix2act.outerOf(element), other);

  // Collects phrases: runs of words in one block and one control, without a wide gap or a field between them.
  // Each is {text, box, element, block, owner, isBadge, isShown, isComplete}. `findOwner` maps an element to its control.
  const createPhraseCollector = (screen, findOwner) => {
    const phrases = [];
    let [lastWord, hasSpace] = [null, false];
    const findBlock = memoize((element) => {
      const isInline = /^(inline|contents)$/.test(screen.getStyle(element).display);
      return isInline && element.localName !== "label" ? findBlock(pix2act.outerOf(element)) : element;
    });
    const isInBadge = memoize((element) => {
      const badge = element.closest(BADGE);
      if (!badge || badge.contains(findOwner(element)) || badge.localName === "label") return false;
      if (screen.getBox(badge).height > 64 || badge.textContent.trim().length > 20) return false;
      return hasBackground(screen.getStyle(badge)) || /^[\s\d+()]+$/.test(badge.textContent);
    });

    const addWord = (word) => {
      const { text, box, parent, isShown, isComplete } = word;
      const [block, owner, isBadge] = [findBlock(parent), findOwner(parent), isInBadge(parent)];
      const phrase = phrases.at(-1);
      const isSameLine = lastWord && intersectBoxes(box, lastWord.box).height > box.height / 2;
      const gap = isSameLine ? Math.abs(box.left - lastWord.box.right) : 0;
      const isSameBlock = block === phrase?.block;
      const isAdjacent = isSameBlock ? gap < 1.2 * box.height : Boolean(owner) && isSameLine && gap < 0.4 * box.height;
      if (lastWord && isAdjacent && owner === phrase.owner && isBadge === phrase.isBadge) {
        phrase.text += (hasSpace || word.offset > 0 || !isSameLine || gap > 2 ? " " : "") + text;
        phrase.box = uniteBoxes(phrase.box, box);
        phrase.isShown ||= isShown;
        phrase.isComplete &&= isComplete;
      } else {
        phrases.push({ text, box, element: parent, block, owner, isBadge, isShown, isComplete });
      }
      [lastWord, hasSpace] = [word, false];
    };
    const addText = (node, parent) => {
      screen.readWords(node, parent).forEach(addWord);
      hasSpace ||= /\s$/.test(node.data);
    };
    return { phrases, addText, endPhrase: () => (lastWord = null) };
  };

  // Of several phrases, such as a title and a description, the caption is the first one in the largest font.
  const selectCaption = (screen, phrases) => {
    const texts = phrases.filter((phrase) => !phrase.isBadge);
    const candidates = texts.some(hasLetter) ? texts.filter(hasLetter) : texts;
    const getFontSize = (phrase) => parseFloat(screen.getStyle(phrase.element).fontSize);
    const caption = candidates.reduce((a, b) => (getFontSize(b) > getFontSize(a) + 1 ? b : a), candidates[0]);
    return caption?.isComplete ? caption : null;
  };

  // The text of a <label>, which may contain links, as one phrase.
  const readLabelElement = (label, phrases) => {
    const inside = phrases.filter((phrase) => label.contains(phrase.element) && !phrase.isBadge);
    const first = inside.find(hasLetter) ?? inside[0];
    const parts = inside.filter((phrase) => phrase.block === first.block);
    if (!first || !parts.every((phrase) => phrase.isComplete)) return null;
    const text = parts.map((phrase) => phrase.text).join(" ").replace(/ ([.,])/g, "$1");
    return { text, box: parts.map((phrase) => phrase.box).reduce(uniteBoxes), parts };
  };

  const listLabelElements = (field) => {
    const ids = field.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    return [...(field.labels ?? []), ...ids.map((id) => field.getRootNode().getElementById(id))].filter(Boolean);
  };

  // Templates repeat ids, so a `for` attribute counts only if the label is beside its field.
  const findDeclaredLabel = ({ element, bounds }, phrases) => {
    const isNear = ({ box }) => {
      const overlap = intersectBoxes(box, bounds);
      return overlap.height > 0 ? overlap.width > -500 : overlap.height > -48 && overlap.width > -24;
    };
    const labels = listLabelElements(element).map((label) => readLabelElement(label, phrases));
    const getDistance = ({ box }) => Math.abs(box.top - bounds.top) + (box.top >= bounds.bottom ? 100 : 0);
    return labels.filter((label) => label && isNear(label)).sort((a, b) => getDistance(a) - getDistance(b))[0];
  };

  // How far `phrase` is from being the label of `control`, in pixels; Infinity if it cannot be.
  const measureLabelDistance = (screen, { element, bounds, role }, phrase, fields) => {
    const { box } = phrase;
    const overlap = intersectBoxes(box, bounds);
    if (overlap.height < -32 || overlap.width < -400) return Infinity;
    const isLabel = Boolean(phrase.element.closest(LABEL_LIKE));
    const penalty = isLabel ? 0 : NON_LABEL_PENALTY;
    const isToggle = TOGGLE_ROLES.includes(role);
    if (isToggle && element.closest("td, th") !== phrase.element.closest("td, th")) return Infinity;
    if (hasArea(overlap) && overlap.width > box.width / 2) return isLabel ? 0 : Infinity; // a floating label
    const ancestorBox = screen.getBox(findCommonAncestor(element, phrase.element) ?? document.body);
    if (overlap.height > Math.min(box.height, bounds.height) / 2) {
      const gap = -overlap.width;
      if (box.left > bounds.left) return isToggle && gap < 32 ? gap - NON_LABEL_PENALTY : Infinity;
      const isBetween = (other) =>
        other.bounds.left >= box.right && other.bounds.right <= bounds.left && intersectBoxes(other.bounds, box).height > 0;
      const isOwnRow = ancestorBox.height < bounds.height + 64;
      if (fields.some(isBetween) || !(isOwnRow || gap < 24 || (isLabel && gap < 200))) return Infinity;
      if (!isLabel && gap > 24 && (element.placeholder || phrase.element.closest("h1, h2, h3, h4, h5"))) return Infinity;
      return Math.min(gap / 4, 30) + penalty;
    }
    const { left } = screen.getBox(element.closest(".input-group") ?? element); // a prefix moves the field right
    if (isToggle || box.top > bounds.top || Math.abs(box.left - left) > (isLabel ? 56 : 16)) return Infinity;
    if (!isLabel && (phrase.element.closest(`h1, h2, h3, h4, th, ${HELP_TEXT}`) || /[.!]$/.test(phrase.text))) return Infinity;
    return -overlap.height + penalty + (overlap.height < -20 && !isLabel ? Infinity : 0);
  };

  // Sets `label` and `labelBox` on each of `fields` that has a visible label. No phrase labels two fields.
  const assignLabels = (screen, fields, phrases) => {
    const usedPhrases = new Set();
    const setLabel = (field, label) => {
      Object.assign(field, { label: label.text.replace(/^\*\s*|[\s:*]+$/g, ""), labelBox: label.box });
      for (const phrase of label.parts ?? [label]) usedPhrases.add(phrase);
    };
    for (const field of fields) {
      const label = findDeclaredLabel(field, phrases);
      if (label && !label.parts.some((phrase) => usedPhrases.has(phrase))) setLabel(field, label);
    }
    const candidates = phrases.filter(
      (phrase) => !phrase.owner && !phrase.isBadge && hasLetter(phrase) && phrase.text.length <= MAX_LABEL_LENGTH,
    );
    const pairs = fields
      .filter((field) => !field.labelBox)
      .flatMap((field) =>
        candidates.map((phrase) => ({ field, phrase, distance: measureLabelDistance(screen, field, phrase, fields) })),
      )
      .filter(({ distance }) => distance < Infinity)
      .sort((a, b) => a.distance - b.distance);
    const matchedFields = new Set();
    for (const { field, phrase } of pairs) {
      if (matchedFields.has(field) || usedPhrases.has(phrase)) continue;
      matchedFields.add(field); // if its label is cut, no other text takes its place
      if (phrase.isComplete) setLabel(field, phrase);
    }
  };

  pix2act.controlText = { createPhraseCollector, selectCaption, assignLabels, hasLetter, TOGGLE_ROLES };
})();
