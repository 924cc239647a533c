// Shows that a generated page's last action took effect, in the ways that applications do.
((practice) => {
  const { chance, between, pick, list, make, note } = practice;

  const setStyle = (element, cssText) => {
    element.style.cssText += cssText;
    return element;
  };

  const createMessage = ({ verb, subject }) => {
    const genericMessages = list(
      "Done Success Saved Completed Submitted Updated Changes_saved Thank_you All_set Request_sent Saved_successfully",
    );
    const specificMessages = subject
      ? [`${verb}: ${subject}`, `${subject} was updated`, `${verb} "${subject}" succeeded`]
      : [`${verb}: done`, `${verb} succeeded`, `"${verb}" completed`];
    return pick(["", "", "✓ "]) + pick(pick([genericMessages, specificMessages])) + pick(["", ".", "!"]);
  };

  const pickColors = () =>
    pick([
      `background: hsl(${between(95, 160)} 60% ${between(82, 94)}%); color: hsl(140 60% 18%);`,
      `background: hsl(${between(95, 160)} 55% ${between(26, 38)}%); color: white;`,
      `background: hsl(${between(195, 220)} 80% 90%); color: hsl(215 60% 22%);`,
      "background: var(--ink); color: var(--paper);",
      "background: var(--accent); color: var(--accent-ink);",
    ]);

  const createNotice = (outcome) => setStyle(make("p.notice", createMessage(outcome)), pickColors());

  const showToast = (outcome) => {
    const horizontalPosition = pick(["left: 6px", "right: 6px", "left: 50%; translate: -50%"]);
    const position = `position: fixed; ${pick(["top", "bottom"])}: ${between(4, 16)}px; ${horizontalPosition};`;
    document.body.append(setStyle(createNotice(outcome), `${position} width: max-content; max-width: 90vw`));
  };

  const showBanner = (outcome) => pick([document.body, document.querySelector("main")]).prepend(createNotice(outcome));

  const showDialog = (outcome) => {
    const buttons = make(`div.line.${pick(["end", "centre"])}`, make("button", pick(["OK", "Close"])));
    document.body.append(make("div.backdrop", make("div.dialog.stack", make("p", createMessage(outcome)), buttons)));
  };

  const replaceMain = (...children) => {
    const main = document.querySelector("main");
    main.style.marginTop = "";
    main.replaceChildren(...children.filter(Boolean));
  };

  const showConfirmationPage = (outcome) => {
    const message = chance(0.5) ? createNotice(outcome) : setStyle(make("h1", createMessage(outcome)), "white-space: normal");
    replaceMain(message, chance(0.6) && note(), chance(0.4) && make("a", pick(list("Back Home Return_to_list"))));
  };

  const openDestinationPage = ({ verb }) =>
    replaceMain(chance(0.4) && make("p.muted.small", `Home / ${verb}`), make("h1", verb), note(), chance(0.6) && note());

  const replaceControlWithStatus = ({ control }) => {
    const status = make("span.badge", pick(["", "✓ "]) + pick(list("Done Saved Sent Completed Updated")));
    control.replaceWith(setStyle(status, pickColors()));
  };

  // A missing row alone could also be one that is scrolled out of view, so a notice accompanies it.
  const removeRow = (outcome) => {
    outcome.row.remove();
    pick([showToast, showBanner])(outcome);
  };

  const clearForm = (outcome) => {
    for (const field of document.querySelectorAll("input[type=text], textarea")) field.value = "";
    showBanner(outcome);
  };

  // `control` ended the episode. The feedback is the same for a wrong control, so it reveals no reward.
  practice.showFeedback = (control) => {
    const { settings, evidence } = practice.goal;
    const row = evidence && control.closest("tr, .item, .card");
    const subject = row?.contains(evidence) && evidence.textContent;
    const effects = [showToast, showToast, showBanner, showDialog];
    if (row) effects.push(removeRow, removeRow, replaceControlWithStatus, replaceControlWithStatus);
    else if (settings.length) effects.push(showConfirmationPage, showConfirmationPage, replaceControlWithStatus, clearForm);
    else effects.push(openDestinationPage, openDestinationPage, openDestinationPage, openDestinationPage);
    practice.dialog?.element.remove();
    practice.dialog = null;
    pick(effects)({ control, row, subject, verb: control.textContent });
  };
})(pix2act.practice);
