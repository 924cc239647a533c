// Forms and menus from outside the paper's 59 tasks, which the shipped agent has never been trained on.
(({ one, all, named, query, quoted, click, submit, marking, fill, fillFrom, teach }) => {
  const bold = () => all("#query .bold, #query b").map((word) => word.textContent);

  // Dots do not show a typing error, so only their number is checked.
  const fillHidden = (field, text) => (field.value.length === text.length ? null : fillFrom(field, text));

  teach(["login-user", "login-user-popup"], () => {
    if (one("#popup")) return click(one("#popup-cancel"));
    const [user, password] = quoted();
    return fillFrom(one("#username"), user) ?? fillHidden(one("#password"), password) ?? submit();
  });

  teach("enter-password", () => {
    const [password] = quoted();
    return fillHidden(one("#password"), password) ?? fillHidden(one("#verify"), password) ?? submit();
  });

  teach("read-table", () => {
    const cell = named("td:first-child", bold()[0])[0].nextElementSibling;
    return marking(fill(one("#tt"), cell.textContent), cell) ?? submit();
  });

  teach("read-table-2", () => {
    const steps = all("#form label").map((label) => {
      const cell = named("td:first-child", label.dataset.key)[0].nextElementSibling;
      return marking(fill(label.nextElementSibling, cell.textContent), [label, cell]);
    });
    return steps.find(Boolean) ?? submit();
  });

  teach("multi-layouts", () => {
    const [genre, director, year] = bold();
    const steps = all("#area input").map((field) => {
      const label = field.closest("p, tr, .row, .field, .ui-entry").textContent;
      if (label.includes("Genre")) return fillFrom(field, genre);
      return fillFrom(field, label.includes("Director") ? director : year);
    });
    return steps.find(Boolean) ?? click(one("#area button, .final, .ui-submit"));
  });

  teach("multi-orderings", () => {
    const [Genre, Director, Year] = bold();
    const steps = all("#area tr").map(({ cells }) => fill(cells[1].firstChild, { Genre, Director, Year }[cells[0].textContent]));
    return steps.find(Boolean) ?? click(one(".final"));
  });

  teach("form-sequence-2", () => {
    const [radio, box] = query().match(/\d(?=st|nd|rd)/g).map((place) => place - 1);
    const choice = all("[type=radio]")[radio];
    if (!choice.checked) return click(choice);
    return all("[type=text]").map((field, index) => fill(field, index === box ? quoted()[0] : "")).find(Boolean) ?? submit();
  });

  teach("odd-or-even", () => {
    const right = all(".row").map((row) => row.querySelector(row.querySelector(".display-number").textContent % 2 ? ".odd" : ".even"));
    return click(right.filter((button) => !button.matches(".selected"))) ?? click(one("#submit"));
  });

  teach("click-menu-2", () => {
    if (!one("#menu").checkVisibility()) return click(one("#open-menu"));
    const icon = one("#query .ui-icon");
    const item = icon ? one(`#menu .${icon.classList[1]}`).parentElement : named("#menu div", quoted()[1])[0];
    return click(item.checkVisibility() ? item : named("#menu div", "Playback"));
  });

  teach("use-spinner", () => {
    const gap = query().match(/-?\d+/)[0] - one("#spinner").value;
    return gap ? click(one(gap > 0 ? ".ui-spinner-up" : ".ui-spinner-down")) : submit();
  });
})(pix2act.advisor);
