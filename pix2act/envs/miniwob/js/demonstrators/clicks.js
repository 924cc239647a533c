// Tasks won by clicking what the instruction names.
(({ one, all, named, query, quoted, nearest, bucketsOn, click, endDrag, marking, teach }) => {
  teach(["click-button", "unicode-test"], () => click(named("#area button", quoted()[0])));
  teach("click-link", () => click(named(".alink", quoted()[0])));
  teach("click-tab", () => click(named("#area ul a", query().match(/Tab #\d/)[0])));
  teach("click-test", () => click(one("#subbtn")));
  teach(["click-test-2", "click-test-transfer"], () => click(named("#area button", query().match(/ONE|TWO/)[0])));
  teach("focus-text", () => click(one("#tt")));
  teach("focus-text-2", () => click(one(`#tt${query().match(/\d/)[0]}`)));

  // Only the cursor resting on ONE shows that it was pushed. Where the frame misleads, there is nothing to teach.
  teach("click-button-sequence", ({ x, y, pressed }) => {
    const looksPushed = !pressed && document.elementFromPoint(x, y) === one("#subbtn");
    if (buttonsPushed.join() !== (looksPushed ? "subbtn" : "")) return null;
    return click(one(looksPushed ? "#subbtn2" : "#subbtn"));
  });

  teach("click-color", () => {
    const sample = one("#query .bold, #query-color");
    const box = one(`#area [data-color=${sample.textContent || sample.style.backgroundColor}]`);
    return marking(click(box), [sample, box]);
  });

  teach(["click-dialog", "click-dialog-2"], (cursor) => {
    const [label] = quoted();
    const button = label === "x" ? one(".ui-dialog-titlebar-close") : named(".ui-dialog-buttonset button", label);
    if (!cursor.pressed) return click(button);
    // Letting go on a wrong button would push it. Anywhere else, the dialog may follow a moving pointer.
    return endDrag(document.elementFromPoint(cursor.x, cursor.y).closest("button") ? button : nearest(cursor));
  });

  // A widget's whole row takes the click.
  teach("click-widget", () => {
    const widgets = all(`#area [data-type=${quoted()[0]}]`);
    const rows = widgets.map((widget) => widget.closest(".widget"));
    return marking(click([...new Set([...widgets, ...rows].flatMap(bucketsOn))]), widgets);
  });
})(pix2act.advisor);
