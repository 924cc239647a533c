// Replaces a page's words with random ones of the same case style and about the same length.
(() => {
  const { chance, between, pick, times, capital, madeUp, anyWord } = pix2act.practice;
  const { VERBS, PLACES, OPTIONS, FLAGS, NAMING_KINDS, DETAIL_KINDS } = pix2act.practice;
  const VALUE_KINDS = [...NAMING_KINDS, ...DETAIL_KINDS];
  const INTERFACE_WORDS = [VERBS, PLACES, OPTIONS, FLAGS, ...VALUE_KINDS.map((kind) => kind.captions)].flat();
  const ACCENTS = { a: "áàâäå", c: "ç", e: "éèêë", i: "íï", n: "ñ", o: "óôöø", u: "úü" };
  const TOKEN_PATTERN = /\p{Script=Latin}{2,}|\d{2,}/gu;
  // Not drawn, or an icon font's ligature.
  const PRESERVED = `script, style, noscript, textarea, .sr-only, .visually-hidden, [class*=material-icons],
    [class*=material-symbols]`;
  const UPPER_CASE_TARGETS = ["button, .btn", "nav, aside", "th, h1, h2, h3, h4", "label"];
  const CANDIDATE_COUNT = 4;

  const addAccent = (word) => word.replace(/(?<=.)[aceinou]/, (letter) => pick(ACCENTS[letter]));
  const createString = (length) => times(length, () => pick("abcdefghijkmnopqrstuvwxyz0123456789")).join("");

  const createWord = (dictionary) => {
    if (dictionary.length && chance(0.5)) return pick(dictionary);
    if (chance(0.45)) return pick(INTERFACE_WORDS);
    if (chance(0.35)) return pick(NAMING_KINDS.slice(1, 3)).style()();
    return pick([madeUp, madeUp, anyWord, () => addAccent(madeUp()), () => createString(between(2, 8))])();
  };

  const sampleWordOfLength = (length, dictionary) => {
    const getDistance = (word) => Math.abs(word.length - length);
    const candidates = times(CANDIDATE_COUNT, () => createWord(dictionary));
    const word = candidates.reduce((best, other) => (getDistance(other) < getDistance(best) ? other : best));
    return word.length > length + 3 ? word.slice(0, length + 1).trim() : word;
  };

  const matchCase = (word, original) => {
    if (original === original.toUpperCase()) return word.toUpperCase();
    return original[0] === original[0].toUpperCase() ? capital(word) : word.toLowerCase();
  };

  // Equal words get equal replacements, so a caption that repeats in every row still does.
  const createTranslator = (dictionary, replacedFraction) => {
    const replacements = new Map();
    const createReplacement = (token) => {
      if (!chance(replacedFraction)) return token;
      if (/\d/.test(token)) return times(token.length, (index) => between(index ? 0 : 1, 9)).join("");
      return matchCase(sampleWordOfLength(token.length, dictionary), token);
    };
    const replaceToken = (token) => {
      if (!replacements.has(token)) replacements.set(token, createReplacement(token));
      return replacements.get(token);
    };
    return (text) => text.replace(TOKEN_PATTERN, replaceToken);
  };

  // Each slot is a property that holds drawn text.
  function* findTextSlots() {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.data.trim() && !node.parentElement.closest(PRESERVED)) yield [node, "data"];
    }
    for (const field of document.querySelectorAll("input[placeholder], textarea[placeholder]")) {
      yield [field, "placeholder"];
    }
    for (const button of document.querySelectorAll("input:is([type=submit], [type=button], [type=reset])[value]")) {
      yield [button, "value"];
    }
  }

  // Upper case is applied to the text itself and not through `text-transform`, so that the DOM has what is drawn.
  const originalTexts = new WeakMap();
  const varyText = (replacesText, dictionary) => {
    const translate = replacesText ? createTranslator(dictionary, chance(0.75) ? 1 : 0.5) : (text) => text;
    const upperCaseTarget = chance(0.15) && pick(UPPER_CASE_TARGETS);
    for (const [node, property] of findTextSlots()) {
      if (!originalTexts.has(node)) originalTexts.set(node, node[property]);
      let text = translate(originalTexts.get(node));
      if (upperCaseTarget && node.parentElement.closest(upperCaseTarget)) text = text.toUpperCase();
      if (node[property] !== text) node[property] = text;
    }
  };

  Object.assign((pix2act.corpus ??= {}), { varyText, createWord, addAccent, VALUE_KINDS });
})();
