// Random captions, sentences and form fields.
(({ ui, practice }) => {
  const { text } = ui;
  const { chance, between, pick, times, sample } = ui.random;
  const { capital: capitalize, fresh: createUnique } = practice;
  const FUNCTION_WORDS = text.parseList(
    "the, a, of, to, and, in, for, with, on, your, is, are, this, from, by, can, we",
  );
  const FIELD_TYPES = [
    [/password|secret/i, "password"],
    [/e-?mail/i, "email"],
    [/phone/i, "tel"],
    [/website/i, "url"],
    [/^(quantity|age|port|width|height)$/i, "number"],
    [/^(message|description|comments|notes|bio|summary|reason)$/i, "textarea"],
  ];

  const createWord = () =>
    chance(0.85) && ui.words ? pick(ui.words) : chance(0.4) ? pick(text.NOUNS) : practice.madeUp();
  const createPhrase = () => {
    const words = times(pick([1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3]), createWord);
    return capitalize((chance(0.4) ? words.map(capitalize) : words).join(" "));
  };
  const createCaption = (list) => createUnique(() => (list && chance(0.68) ? pick(list) : createPhrase()));
  const createAction = () =>
    chance(0.25)
      ? createUnique(() => `${pick(text.ACTIONS).split(" ")[0]} ${pick(text.NOUNS)}`)
      : createCaption(text.ACTIONS);
  const createSentence = (wordCount) =>
    `${capitalize(times(wordCount, () => (chance(0.4) ? pick(FUNCTION_WORDS) : createWord())).join(" "))}.`;

  // Returns `count` captions, which may include a group of near-duplicates.
  const createCaptions = (count, createOne = createAction) => {
    const captions = times(count, () => createOne());
    if (count < 3 || chance(0.65)) return captions;
    const base = captions[0];
    const variants = [`${base}s`, `${base} ${createWord()}`, `${base} ${between(2, 9)}`, `All ${base.toLowerCase()}`];
    const group = sample(chance(0.5) ? pick(text.SIMILAR_GROUPS) : variants, between(2, Math.min(3, count - 1)));
    captions.splice(
      between(1, count - group.length),
      group.length,
      ...group.map((caption) => createUnique(() => caption)),
    );
    return captions;
  };

  const findKind = (label) => {
    const words = label.toLowerCase().split(" ");
    const matches = (kind) => kind.captions.some((caption) => words.includes(caption.toLowerCase()));
    return [...practice.DETAIL_KINDS, ...practice.NAMING_KINDS].find(matches);
  };
  const createName = () => findKind("Customer").style()();

  const describeField = (caption) => {
    const label = createUnique(() => caption);
    const type = FIELD_TYPES.find(([pattern]) => pattern.test(label))?.[1] ?? "text";
    const kind = findKind({ number: "Quantity", email: "Email", password: "Password" }[type] ?? label);
    return { label, type, createValue: kind?.style() ?? createPhrase };
  };
  const createOptionGroup = () => {
    const [caption, ...options] = chance(0.7) ? pick(text.OPTION_GROUPS) : times(between(3, 5), () => createCaption());
    return { label: createUnique(() => caption), options };
  };
  const createFields = (count) => {
    const fields = [];
    for (const group of sample(text.FIELD_GROUPS, count)) {
      if (fields.length >= count) break;
      if (chance(0.12)) {
        const { label, options } = createOptionGroup();
        fields.push({ label, type: "select", options, createValue: () => pick(options) });
      } else if (chance(0.2)) {
        const [phrase, word] = [createPhrase(), createWord()];
        fields.push(...(chance(0.25) ? [phrase, `${phrase} ${word}`] : [phrase]).map(describeField));
      } else fields.push(...group.map(describeField));
    }
    return fields.slice(0, count);
  };

  Object.assign(text, {
    capitalize,
    createWord,
    createPhrase,
    createCaption,
    createCaptions,
    createAction,
    createName,
  });
  Object.assign(text, { createSentence, describeField, createOptionGroup, createFields });
})(pix2act);
