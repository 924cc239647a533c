// The social-media tasks: scroll through a feed and act on one user's posts.
/* global ACTIONS */
(({ one, all, boxOf, buckets, bestBuckets, distance, click, pointer, key, marking, teach, ...advisor }) => {
  const { isInScrollport, isScrolledToEnd, scrollContainer } = advisor;
  const SCROLL_STEP = 120; // about two posts, so that successive frames have similar layouts
  const MENU_SCROLL_STEP = 60;
  const SCROLL_TO_TOP = -500;
  const ICON_SELECTOR = ".reply, .retweet, .like, .share";
  const MARGIN_POINT = { x: 136, y: 130 }; // right of the icons and left of the scroll bar

  const readBoldTexts = () => all("#query .bold").map((span) => span.textContent);
  const getUsername = (element) => element.closest(".media").querySelector(".username");
  const isInFeed = (element) => isInScrollport(element, one("#area"));
  const isReadable = (icon) => isInFeed(icon) && isInFeed(getUsername(icon));
  const clickIcons = (icons) => marking(click(icons), [...icons, ...icons.map(getUsername)]);

  const hoverInMargin = () => {
    const { top, bottom } = boxOf(one("#area"));
    const marginBuckets = buckets.filter(({ x, y }) => Math.abs(x - MARGIN_POINT.x) < 5 && y > top && y < bottom);
    return pointer("hover")(bestBuckets((bucket) => -distance(bucket, MARGIN_POINT), Infinity, marginBuckets));
  };
  const scrollFeed = (cursor, dy) => {
    const step = scrollContainer(one("#area"), cursor, dy);
    return step.right ? hoverInMargin() : step;
  };

  teach("social-media", (cursor) => {
    const [user, label] = readBoldTexts();
    const className = Object.keys(ACTIONS).find((name) => ACTIONS[name] === label);
    const isByUser = (element) => getUsername(element).textContent === user;
    const isMenuItem = one(`#area .${className}`).matches("li");
    const menu = one("#area ul:not(.hide)");
    if (menu && [menu.previousElementSibling, ...menu.children].some(isInFeed)) {
      if (isMenuItem && isByUser(menu)) {
        const item = menu.querySelector(`.${className}`);
        if (isInFeed(item)) return click(item);
        return scrollFeed(cursor, boxOf(item).top < boxOf(one("#area")).top ? -MENU_SCROLL_STEP : MENU_SCROLL_STEP);
      }
      // Any other menu covers the posts below it.
      return click(menu.previousElementSibling) ?? scrollFeed(cursor, -MENU_SCROLL_STEP);
    }
    const icons = all(isMenuItem ? ".more" : `.${className}`).filter((icon) => isByUser(icon) && isReadable(icon));
    return clickIcons(icons) ?? scrollFeed(cursor, isScrolledToEnd(one("#area")) ? SCROLL_TO_TOP : SCROLL_STEP);
  });

  // One pass from top to bottom. `count` is compared with the visible posts only, as earlier ones cannot be recalled.
  const activateIcons = (cursor, label, user, count) => {
    const submitButton = one("#submitRow button");
    if (submitButton.matches(":focus-visible") && isInFeed(submitButton)) return click(submitButton);
    // A hovered icon looks active in either state.
    if (document.elementFromPoint(cursor.x, cursor.y).matches(ICON_SELECTOR)) return hoverInMargin();
    const isActive = (icon) => icon.matches(".active");
    const icons = all(ICON_SELECTOR).filter(isReadable);
    const isByUser = (icon) => getUsername(icon).textContent === user;
    const matches = icons.filter((icon) => icon.matches(`.${label.toLowerCase()}`) && isByUser(icon));
    const activeMatches = matches.filter(isActive);
    const incorrectIcons = icons.filter((icon) => isActive(icon) && !matches.includes(icon));
    if (activeMatches.length > count) incorrectIcons.push(...activeMatches);
    if (activeMatches.length < count) incorrectIcons.push(...matches.filter((icon) => !isActive(icon)));
    if (incorrectIcons.length) return clickIcons(incorrectIcons);
    if (isInFeed(submitButton)) return click(submitButton);
    // Tab focuses Submit and scrolls to it, past the user's remaining posts.
    if (activeMatches.length === count) return marking(key("Tab"), activeMatches);
    return scrollFeed(cursor, SCROLL_STEP);
  };

  teach("social-media-all", (cursor) => activateIcons(cursor, ...readBoldTexts(), Infinity));

  teach("social-media-some", (cursor) => {
    const [label, count, user] = readBoldTexts();
    return activateIcons(cursor, label, user, Number(count));
  });
})(pix2act.advisor);
