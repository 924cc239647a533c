// Tasks that read, select or format a range of text.
/* global editor, COLOR_MAP, ACTION_KEY, currentFiles */
((advisor) => {
  const { one, all, query, buckets, bestBuckets, distance, centreOf } = advisor;
  const { click, doubleClick, beginDrag, endDrag, submit, key, keys, marking, fill, teach } = advisor;

  const listWords = (text) => [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({ word, index }));
  const removeWhitespace = (text) => text.replace(/\s/g, "");

  // The box of `length` characters from `index` in the text node that is `element`'s first child.
  const getTextBox = (element, index, length) => {
    const range = new Range();
    range.setStart(element.firstChild, index);
    range.setEnd(element.firstChild, index + length);
    return range.getBoundingClientRect();
  };

  // The buckets on the line of `box` with x in [minX, maxX], nearest to `idealX` first.
  const listBucketsOnLine = (box, minX, maxX, idealX) => {
    const candidates = buckets.filter(({ x, y }) => x >= minX && x <= maxX && y >= box.top && y < box.bottom);
    const ideal = { x: idealX, y: (box.top + box.bottom) / 2 };
    return bestBuckets((bucket) => -distance(bucket, ideal), Infinity, candidates);
  };

  teach("find-word", () => {
    const [paragraph, field] = [one("#area p"), one("#answer-input")];
    const { word, index } = listWords(paragraph.textContent)[query().match(/\d+/)[0] - 1];
    const removePunctuation = (text) => text.replace(/[^a-z\d]/gi, "");
    const answer = removePunctuation(word);
    const label = removePunctuation(field.value) === answer ? submit() : fill(field, answer);
    return marking(label, getTextBox(paragraph, index, word.length));
  });

  teach(["highlight-text", "highlight-text-2"], (cursor) => {
    const paragraph = all("#randomText p")[query().match(/\d/)?.[0] - 1] ?? one("#randomText");
    const text = paragraph.textContent.trimEnd();
    const [firstBox, lastBox] = [0, text.length - 1].map((index) => getTextBox(paragraph, index, 1));
    if (cursor.pressed) {
      const ends = listBucketsOnLine(lastBox, lastBox.right, innerWidth, lastBox.right + 10);
      return marking(endDrag(ends), lastBox);
    }
    const selectedText = removeWhitespace(getSelection().toString());
    if (selectedText === removeWhitespace(text)) return marking(submit(), paragraph);
    // A press inside a selection does not start a new one, so a click clears it first.
    const starts = listBucketsOnLine(firstBox, 0, firstBox.left, firstBox.left - 4);
    return marking((selectedText ? click : beginDrag)(starts), firstBox);
  });

  // The next step towards a selection of one of `spans` ({index, length}) in the editor, or null if there is one.
  const selectSpan = (spans, isWholeText) => {
    const selection = editor.getSelection();
    const span = spans.find(({ index }) => index === selection?.index);
    if (span && span.length === selection.length) return null;
    if (isWholeText) return editor.hasFocus() ? key("ctrl a") : click(one(".ql-editor"));
    // A double click selects a word without its punctuation.
    const countLetters = ({ index, length }) => editor.getText(index, length).match(/^\w*/)[0].length;
    if (span && selection.length >= countLetters(span) && selection.length < span.length) {
      return key("shift ArrowRight");
    }
    const origin = editor.container.getBoundingClientRect();
    const boxes = spans.map((candidate) => {
      const { left, top, width, height } = editor.getBounds(candidate.index, countLetters(candidate));
      return new DOMRect(origin.left + left, origin.top + top, width, height);
    });
    const targets = boxes.flatMap((box) => listBucketsOnLine(box, box.left, box.right - 1, box.left + box.width / 2));
    return marking(doubleClick(targets), boxes);
  };

  teach("text-editor", () => {
    const [subject, style] = all("#query .bold").map((element) => element.textContent.trim());
    const [colors, isWholeText] = [COLOR_MAP[style], subject === "everything"];
    const text = editor.getText().trimEnd();
    const expectedText = isWholeText ? text : subject;
    const isExpectedRun = ({ insert, attributes }) =>
      insert.trim() === expectedText &&
      Object.keys(attributes).length === 1 &&
      (colors ? colors.includes(attributes.color) : attributes[ACTION_KEY[style]]);
    const formattedRuns = editor.getContents().ops.filter(({ attributes }) => attributes);
    const [pickerButton, isPickerOpen] = [one(".ql-picker-label"), Boolean(one(".ql-picker.ql-expanded"))];
    const spans = (isWholeText ? [{ word: text, index: 0 }] : listWords(text))
      .filter(({ word }) => word === expectedText)
      .map(({ word, index }) => ({ index, length: word.length }));

    if (isPickerOpen) {
      const { savedRange } = editor.selection; // the range that the toolbar formats
      const isSelected = spans.some(({ index, length }) => index === savedRange.index && length === savedRange.length);
      if (!colors || !isSelected || formattedRuns.length) return click(pickerButton);
      return click(colors.map((color) => one(`.ql-picker-item[data-value="${color}"]`)));
    }
    if (formattedRuns.length === 1 && isExpectedRun(formattedRuns[0])) return marking(submit(), one(".ql-editor p"));
    if (formattedRuns.length || !spans.length) return editor.hasFocus() ? key("ctrl z") : click(one(".ql-editor"));
    return selectSpan(spans, isWholeText) ?? click(colors ? pickerButton : one(`button.ql-${ACTION_KEY[style]}`));
  });

  teach("terminal", () => {
    // The frame does not show the focus, but only a click outside the terminal removes it, and the cursor shows that.
    if (document.activeElement !== one("#terminal-target")) return click(one("#terminal-contents"));
    const extension = query().match(/extension (\.\S+)$/)?.[1];
    const hasExtension = (name) => (extension ? name.endsWith(extension) : !name.includes("."));
    const commandLine = one("#active-input");
    if (commandLine.textContent) {
      // A mistyped command only prints an error, unless it names another file.
      const [program, name] = commandLine.textContent.split(" ");
      const isFatal = program === "exit" || (program === "rm" && currentFiles.includes(name) && !hasExtension(name));
      return marking(key(isFatal ? "Backspace" : "Enter"), commandLine);
    }
    const listing = all(".output").findLast((output) => output.textContent === currentFiles.join(" "));
    if (!listing || centreOf(listing).y < one("#terminal-contents").getBoundingClientRect().top + 10) {
      return keys("ls");
    }
    const files = listWords(listing.textContent).filter(({ word }) => hasExtension(word));
    // The page rejects a name that also contains its extension earlier, such as "shark.sh".
    const file = files.find(({ word }) => !extension || word.split(extension.slice(1)).length === 2) ?? files[0];
    return marking(keys(`rm ${file.word}`), getTextBox(listing, file.index, file.word.length));
  });
})(pix2act.advisor);
