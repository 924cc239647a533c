// Tasks whose target is on one of several numbered pages.
(({ one, all, named, query, quoted, click, marking, findTextBoxes, fillFrom, teach }) => {
  const RESULTS_PER_PAGE = 3;

  teach("search-engine", () => {
    const [searchText] = quoted();
    const field = one("#search-text");
    const titles = all(".search-title");
    if (field.value !== searchText) return fillFrom(field, searchText);
    if (!titles.length || document.activeElement === field) return click(one("#search"));
    const position = all("#query .bold")[1];
    const resultIndex = parseInt(position.textContent) - 1;
    const pageLink = named("#pagination a", String(Math.floor(resultIndex / RESULTS_PER_PAGE) + 1))[0];
    if (!pageLink.closest(".active")) return marking(click(pageLink), [position, pageLink]);
    const title = titles[resultIndex % RESULTS_PER_PAGE];
    // The expected result's title is the search text. Any other title remains from an earlier search.
    return title.textContent === searchText ? marking(click(title), [position, title]) : click(one("#search"));
  });

  teach("phone-book", (cursor) => {
    const [, name, property] = query().match(/^Find (.*) in the contact book and click on their (\w+)/);
    const heading = one("#contact .name");
    const headingBoxes = findTextBoxes(heading, heading.textContent);
    const link = one(`#contact .${property}`);
    if (heading.textContent === name) return marking(click(link), [...headingBoxes, link]);
    // The search reverses on the last page. The cursor then stays on the back link, which shows the direction.
    const [previousLink, nextLink] = ["prev", "next"].map((side) => one(`#pagination .${side}:not(.disabled) a`));
    const isReversed = !nextLink || document.elementFromPoint(cursor.x, cursor.y) === previousLink;
    const pageLink = isReversed ? previousLink : nextLink;
    return marking(click(pageLink), [...headingBoxes, pageLink]);
  });
})(pix2act.advisor);
