// Tasks that move text through the clipboard.
(({ one, query, boxOf, bucketsOn, click, submit, key, marking, fill, teach }) => {
  const RESIZER_WIDTH = 15; // also covers the scroll bar; a click on either does not reliably focus the textarea

  // A copy does not change the frame, so the text is cut: an empty source shows that the clipboard holds it.
  teach(["copy-paste", "copy-paste-2"], () => {
    const source = one("#to-copy") ?? one(`#text-${query().match(/\d/)[0]}`);
    const field = one("#answer-input");
    if (!source.value) {
      const clipboardText = pix2act.clipboard["text/plain"];
      if (!clipboardText) return null;
      if (field.value === clipboardText) return marking(submit(), field);
      const paste = document.activeElement === field ? key("ctrl v") : click(field);
      return fill(field, "") ?? marking(paste, [source, field]);
    }
    if (field.value) return fill(field, "");
    if (document.activeElement !== source) {
      return marking(click(bucketsOn(source).filter(({ x }) => x < boxOf(source).right - RESIZER_WIDTH)), source);
    }
    const isSelected = source.selectionEnd - source.selectionStart === source.value.length;
    return marking(key(isSelected ? "ctrl x" : "ctrl a"), source);
  });
})(pix2act.advisor);
