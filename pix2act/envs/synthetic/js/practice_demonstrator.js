// Generated pages: answer what is open, make the settings from top to bottom, then press the goal's control.
(({ one, click, marking, fill, teach }) => {
  const toClick = ({ control }) => [control, control.closest("label.choice")];

  teach("practice", () => {
    const { goal, dialog, unmet, isTextField } = pix2act.practice;
    if (dialog) return click(dialog.opener === goal.target && !unmet().length ? dialog.confirm : dialog.cancel);

    const open = one("select:open");
    if (open) {
      const wanted = goal.settings.find(({ control }) => control === open)?.value ?? open.value;
      return click([...open.options].find((option) => option.value === wanted));
    }

    const waiting = unmet();
    const focused = waiting.find(({ control }) => control === document.activeElement && isTextField(control));
    if (focused) return fill(focused.control, focused.value);
    if (waiting.length) {
      const evidence = waiting.flatMap((setting) => [...toClick(setting), setting.label]);
      return marking(click(waiting.flatMap(toClick)), evidence);
    }

    if (!goal.target.checkVisibility()) return click(goal.opener);
    return marking(click(goal.target), [goal.target, goal.evidence]);
  });
})(pix2act.advisor);
