// Tasks in which something must be opened before the target shows. What is still hidden never guides the search.
(({ one, all, named, quoted, boxOf, centreOf, distance, bucketsOn, click, marking, teach }) => {
  const shownNamed = (selector, text) => named(selector, text).filter((element) => element.checkVisibility());
  const textOf = (element) => {
    const range = new Range();
    range.selectNodeContents(element);
    return range;
  };

  // The one after the open one, going round, so that the search can go on from any frame.
  const nextOf = (headers) => {
    const open = headers.findIndex((header) => header.closest(".ui-state-active"));
    return headers[(open + 1) % headers.length];
  };
  const findLink = (headers) => {
    const links = shownNamed(".alink", quoted()[0]);
    return click(links.length ? links : nextOf(all(headers)));
  };

  teach(["click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard"], () => findLink("#area ul a"));
  teach(["click-collapsible-2", "click-collapsible-2-nodelay"], () => findLink("#area h3"));
  teach(["click-collapsible", "click-collapsible-nodelay"], () =>
    click(one(one("#area h3.ui-state-active") ? "#subbtn" : "#area h3")),
  );

  teach(["click-pie", "click-pie-nodelay"], () => {
    const spreader = all("#divWheel [id*='-spreader']");
    const [letter] = shownNamed("#divWheel [id*='-title-']", quoted()[0]);
    const slice = document.getElementById(letter.id.replace("title", "slice"));
    const isOpen = boxOf(slice).width > boxOf(spreader[0]).width / 2;
    return isOpen ? marking(click([letter, slice]), letter) : click(spreader);
  });

  // A tree row takes clicks across its width and on its plus sign. Those on the name come first.
  const rowBuckets = (name) => {
    const parts = [...name.parentElement.querySelectorAll(":scope > span, :scope > .hitarea")];
    const centre = centreOf(textOf(name));
    return parts.flatMap(bucketsOn).sort((a, b) => distance(a, centre) - distance(b, centre));
  };

  // Folders inside folders are always empty, so only the outer ones are worth opening.
  teach("navigate-tree", () => {
    const found = shownNamed("#tree span", quoted()[0]);
    const names = found.length ? found : all("#tree > .expandable > span");
    return marking(click(names.flatMap(rowBuckets)), names.map(textOf));
  });
})(pix2act.advisor);
