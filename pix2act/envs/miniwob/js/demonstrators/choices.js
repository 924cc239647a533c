// Tasks won by ticking the right boxes and submitting.
(({ one, all, query, bucketsOn, click, submit, marking, teach }) => {
  const labels = () => all("#area label");
  const listed = () => query().match(/^Select (?:words similar to )?(.*) and click Submit/)[1].split(", ");
  const listedLabels = () => labels().filter((label) => listed().includes(label.textContent));

  // A click on the text does what a click on the box does.
  const bucketsOnLabel = (label) => [...new Set([label.control, label].flatMap(bucketsOn))];
  const toggle = (targets) => click(targets.flatMap(bucketsOnLabel));

  const tickOnly = (wanted) => {
    const wrong = labels().filter((label) => label.control.checked !== wanted.includes(label));
    return marking(wrong.length ? toggle(wrong) : submit(), wanted);
  };

  teach(["click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer"], () => tickOnly(listedLabels()));

  teach("click-checkboxes-soft", () => {
    const words = listed();
    const similar = SYNONYMS.filter((group) => group.some((word) => words.includes(word))).flat();
    return tickOnly(labels().filter((label) => similar.includes(label.textContent)));
  });

  teach("click-option", () => {
    const wanted = listedLabels();
    return marking(wanted.some((label) => label.control.checked) ? submit() : toggle(wanted), wanted);
  });

  teach("click-shades", () => {
    const wanted = all(`#area span[data-color=${query().match(/shades of (\w+)/)[1]}]`);
    const wrong = all("#area span").filter((shade) => shade.matches(".selected") !== wanted.includes(shade));
    return marking(click(wrong.length ? wrong : one("#submit")), wanted);
  });
})(pix2act.advisor);
