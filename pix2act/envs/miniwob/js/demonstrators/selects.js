// Tasks won by selecting from a drop-down, a list box or a nested menu.
(({ one, all, named, query, boxOf, bucketsOn, pointer, click, endDrag, key, scroll, marking, teach }) => {
  const SCROLL_DISTANCE = 50; // less than a list's height, so that every row is shown whole
  const SCROLL_TO_TOP_DISTANCE = -200;
  const MAX_CLIPPED_PIXELS = 3;
  const hover = pointer("hover");

  const releaseFirst = (demonstrator) => (cursor) => (cursor.pressed ? endDrag(one("#query")) : demonstrator(cursor));
  const isUnderCursor = (element, { x, y }) => element.contains(document.elementFromPoint(x, y));
  const clickSubmit = () => click(one("#area button"));

  const isRowLegible = (row, list) =>
    boxOf(row).top >= boxOf(list).top - MAX_CLIPPED_PIXELS &&
    boxOf(row).bottom <= boxOf(list).bottom + MAX_CLIPPED_PIXELS;

  // Clicks the first legible one of `targetRows`. Otherwise scrolls down, and from the end back to the top.
  const findRow = (list, rows, targetRows, cursor) => {
    const targetRow = targetRows.find((row) => isRowLegible(row, list));
    if (targetRow) return click(targetRow);
    if (!isUnderCursor(list, cursor)) return marking(hover(list), []);
    return scroll(isRowLegible(rows.at(-1), list) ? SCROLL_TO_TOP_DISTANCE : SCROLL_DISTANCE);
  };

  const chooseFromDropDown = (cursor) => {
    const [, label] = query().match(/^Select (.*) from the list/);
    const [select, dropDown] = [one("#options"), pix2act.openDropDown()];
    if (!dropDown) return marking(select.value === label ? clickSubmit() : click(select), select);
    const rows = [...dropDown.rows.values()];
    const targetRows = rows.filter((row) => row.textContent === label);
    return findRow(dropDown.list, rows, targetRows, cursor);
  };
  teach("choose-list", releaseFirst(chooseFromDropDown));

  // No action is a ctrl-click, so the first option is clicked and the second is reached with ctrl+ArrowDown.
  // That draws an outline, which shows that the first is selected even after it has scrolled out of view.
  const chooseFromListBox = (cursor) => {
    const [, labels] = query().match(/^Select (.*) from the scroll list/);
    const [select, options] = [one("#options"), all("#options option")];
    const targets = options.filter((option) => `, ${labels}, `.includes(`, ${option.label}, `));
    const legibleOptions = options.filter((option) => isRowLegible(option, select));
    const legibleTargets = targets.filter((option) => legibleOptions.includes(option));
    const isCorrect = options.every((option) => option.selected === targets.includes(option));
    const submitIfCorrect = () => (isCorrect ? clickSubmit() : null); // null where a hidden row makes the frame mislead

    const getNextAction = () => {
      if (legibleOptions.some((option) => option.selected && !targets.includes(option))) {
        return findRow(select, options, targets, cursor);
      }
      const selectedCount = legibleTargets.filter((option) => option.selected).length;
      if (selectedCount === targets.length) return submitIfCorrect();
      const isFocused = document.activeElement === select;
      const outlined = legibleOptions.find((option) => getComputedStyle(option).outlineStyle !== "none");
      if (!isFocused || !outlined || targets.length === 1) {
        const continues = isFocused && legibleTargets[0]?.selected;
        return continues ? advanceOutline(legibleTargets[0]) : findRow(select, options, targets, cursor);
      }
      const pendingTarget = legibleTargets.find((option) => !option.selected);
      if (pendingTarget?.index < outlined.index) return click(legibleTargets[0]);
      if (pendingTarget === outlined) return key("ctrl Space");
      return outlined.selected && !pendingTarget ? submitIfCorrect() : advanceOutline(outlined);
    };
    const advanceOutline = (option) => key(option === options.at(-1) ? "Home" : "ctrl ArrowDown");
    return marking(getNextAction(), legibleTargets);
  };
  teach("click-scroll-list", releaseFirst(chooseFromListBox));

  // A click on an item with a submenu loses the episode, so submenus are opened by hovering.
  const followMenuPath = (cursor) => {
    const path = query().replace("Select ", "").split(">");
    const items = path.map((name) => named("#menu li > div", name)[0]);
    const item = items.findLast((element) => bucketsOn(element).length);
    if (item === items.at(-1)) return click(item);
    // If another submenu covers the item, or its own has closed under the cursor, the pointer must leave the menu.
    return hover(item && !isUnderCursor(item, cursor) ? item : one("#query"));
  };
  teach("click-menu", releaseFirst(followMenuPath));
})(pix2act.advisor);
