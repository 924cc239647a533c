// The state of a generated application, and its layers above the page: pop-up menus, dialogs and messages.
(() => {
  const { ui } = pix2act;
  const { chance, pick } = ui.random;
  const app = (pix2act.app = { plan: null, state: null }); // app_plan.py describes `plan`

  const createState = () => ({
    reward: null,
    evidence: [], // the elements that show the outcome of the last action
    isLoggedIn: !app.plan.login,
    page: null,
    tab: null,
    form: null,
    list: null,
    detail: null,
    obstacle: null,
    popups: [], // outermost first
    dialogs: [], // topmost last
    pressedPoints: [],
  });

  const isObstaclePending = () => Boolean(app.state.obstacle && app.plan.obstacle.isNamed);

  const finishEpisode = (isCorrect, evidence = []) => {
    if (app.state.reward !== null) return;
    Object.assign(app.state, { reward: isCorrect && !isObstaclePending() ? 1 : -1, evidence });
  };

  const closePopups = (depth = 0) => {
    for (const { element, onClose } of app.state.popups.splice(depth)) {
      element.remove();
      onClose?.();
    }
  };

  // `owner` is the field, record or menu item that the pop-up belongs to. An item with `children` keeps it open.
  const openPopup = (owner, items, anchor, { depth = 0, onClose } = {}) => {
    closePopups(depth);
    const element = ui.createMenu(items);
    for (const item of items.filter(({ children }) => !children)) {
      item.element.addEventListener("click", () => closePopups());
    }
    element.style.position = "fixed"; // a framework may position its own menus
    ui.showPopup(element, anchor);
    app.state.popups.push({ owner, items, element, onClose });
  };

  const closeDialog = () => {
    const dialog = app.state.dialogs.pop();
    dialog?.element.remove();
    dialog?.onClose?.();
  };

  const openDialog = (title, children, buttons, { hasCloseButton = chance(0.6), ...properties } = {}) => {
    const element = ui.createDialog(title, children, buttons, { hasCloseButton });
    element.closeButton?.addEventListener("click", closeDialog);
    document.activeElement?.blur();
    document.body.append(element);
    const dialog = { element, ...properties };
    app.state.dialogs.push(dialog);
    return dialog;
  };

  // Calls `onConfirm` at once if `confirmation` is null. An unexpected action's dialog always shows `subject`.
  const requestConfirmation = (confirmation, { verb, subject, isExpected, onConfirm }) => {
    if (!confirmation) return onConfirm();
    const question = !isExpected || confirmation.showsSubject ? `${verb} ${subject}?` : confirmation.question;
    const message = ui.createElement("span", {}, question);
    const onClick = () => {
      closeDialog();
      onConfirm();
    };
    const variant = verb === "Delete" ? "danger" : "primary";
    const confirmButton = ui.createButton(confirmation.confirm ?? verb, { variant, onClick });
    const cancelButton = ui.createButton(confirmation.cancel, { variant: "secondary", onClick: closeDialog });
    const buttons = ui.random.shuffle([confirmButton, cancelButton]);
    const answer = { button: isExpected ? confirmButton : cancelButton, message };
    openDialog(confirmation.title, [ui.createParagraph(message)], buttons, { answer });
  };

  // `style` is "toast" or "alert". Returns the message's element.
  const showMessage = (style, text, kind = "success") => {
    if (style === "toast") return document.body.appendChild(ui.createToast(text, kind));
    const alert = ui.createAlert(text, kind);
    app.state.shell.main.prepend(alert);
    scrollTo(0, 0);
    return alert;
  };

  const createBanner = (text, buttons) => {
    const colors = pick([
      "background: #222; color: #fff",
      "background: #fff; color: #222",
      "background: #eef; color: #113",
    ]);
    const position = pick(["inset: auto 0 0 0", "inset: auto 12px 12px 12px", "inset: auto 12px 12px 35%"]);
    const style = `position: fixed; z-index: 90; padding: 12px; border: 1px solid #888; ${colors}; ${position}`;
    return ui.createElement("div", { style }, ui.createRow(ui.createElement("span", {}, text), ...buttons));
  };

  // A banner or a modal dialog. Where the instruction names a button, any other way of closing it loses.
  const showObstacle = () => {
    const { state, plan } = app;
    const { isModal, title, text, buttons, expectedButtons, isNamed, allowsClose, hasCloseButton } = plan.obstacle;
    let pressedText = null;
    const onClose = () => {
      const isCorrect = pressedText === null ? allowsClose : expectedButtons.includes(pressedText);
      if (isNamed && !isCorrect) finishEpisode(false);
      state.obstacle.element.remove();
      state.obstacle = null;
    };
    const elements = buttons.map((buttonText, index) => {
      const onClick = () => {
        pressedText = buttonText;
        (isModal ? closeDialog : onClose)();
      };
      return ui.createButton(buttonText, { variant: index ? "secondary" : "primary", isSmall: !isModal, onClick });
    });
    const targets = expectedButtons.map((buttonText) => elements[buttons.indexOf(buttonText)]);
    const element = isModal
      ? openDialog(title, [ui.createParagraph(text)], elements, { hasCloseButton, onClose }).element
      : document.body.appendChild(createBanner(text, elements));
    if (allowsClose && element.closeButton) targets.unshift(element.closeButton);
    state.obstacle = { element, targets };
  };

  const isRunning = () => app.state?.reward === null;
  const addListener = (type, listener) => addEventListener(type, (event) => isRunning() && listener(event));

  addListener("mousedown", ({ target, clientX, clientY }) => {
    app.state.pressedPoints.push({ x: clientX, y: clientY });
    if (!app.state.popups.some(({ element }) => element.contains(target))) closePopups();
  });
  addListener("keydown", ({ key }) => {
    if (key === "Escape") (app.state.popups.length ? closePopups : closeDialog)();
  });
  addEventListener("contextmenu", (event) => event.preventDefault());

  const isTextControl = (element) => Boolean(element?.matches("textarea, input:not([type=checkbox], [type=radio])"));

  // No listener here can tell inserted text from key events, and inserting is several times faster.
  const { settle } = pix2act;
  pix2act.settle = async (x, y) => ({ ...(await settle(x, y)), plain: isTextControl(document.activeElement) });

  Object.assign(app, { createState, finishEpisode, isObstaclePending, addListener, isTextControl });
  Object.assign(app, {
    openPopup,
    closePopups,
    openDialog,
    closeDialog,
    requestConfirmation,
    showMessage,
    showObstacle,
  });
})();
