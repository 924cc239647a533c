// Forms with a control that has to be scrolled.
(({ one, named, query, quoted, boxOf, click, fillFrom, isInScrollport, isScrolledToEnd, scrollContainer, teach }) => {
  const LIST_SCROLL_STEP = 60; // the list height minus one option, so that each option is fully visible once
  const SCROLL_TO_END = 3000;

  teach("form-sequence-3", (cursor) => {
    const optionText = query().match(/^Choose (.*) from the dropdown/)[1];
    if (!one(".selectric-open")) {
      return click(one("#dropdown").value === optionText ? named("#buttons button", quoted()[0]) : one(".selectric"));
    }
    const list = one(".selectric-scroll");
    const [option] = named(".selectric-items li", optionText);
    if (isInScrollport(option, list)) return click(option);
    return scrollContainer(list, cursor, boxOf(option).top < boxOf(list).top ? -LIST_SCROLL_STEP : LIST_SCROLL_STEP);
  });

  teach("sign-agreement", (cursor) => {
    const [name, buttonText] = quoted();
    if (!name) return click(one("#cancel"));
    const [agreement, field] = [one("#text-area"), one("#name")];
    if (field.disabled && !isScrolledToEnd(agreement)) return scrollContainer(agreement, cursor, SCROLL_TO_END);
    return fillFrom(field, name) ?? click(named("#area button", buttonText));
  });
})(pix2act.advisor);
