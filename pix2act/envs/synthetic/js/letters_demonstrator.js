// Reading drills: type the string, or click it.
(({ one, click, marking, fill, teach }) => {
  teach("letters", () => {
    const { wanted, field, targets } = pix2act.drill;
    return field ? marking(fill(field, wanted), one("#query span")) : click(targets);
  });
})(pix2act.advisor);
