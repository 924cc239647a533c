// The email-inbox tasks: find a sender's email, then delete, star, answer or forward it.
/* global core */
(({ one, all, named, query, quoted, click, marking, fillFrom, teach, ...advisor }) => {
  const { isInScrollport, isScrolledToEnd, scrollContainer } = advisor;
  const SCROLL_STEP = 100;
  const SCROLL_TO_TOP = -500;
  const ICON_SELECTORS = { delete: ".trash", star: ".star" };

  const isVisible = (element) => Boolean(element?.checkVisibility());
  const selectText = (element) => {
    const range = new Range();
    range.selectNodeContents(element);
    return range;
  };

  // The pages with free-form instructions publish the instruction's fields.
  const parseInstruction = () => {
    if (core.currentFields) return { task: "forward", ...core.currentFields };
    const [by, to] = all("#query .bold").map((span) => span.textContent);
    if (quoted().length) return { task: "reply", by, message: quoted()[0] };
    if (to) return { task: "forward", by, to };
    return { task: query().includes("trash icon") ? "delete" : "star", by };
  };

  const goBack = () => click(all("#close-email, #close-reply, #close-forward, #search-cancel").filter(isVisible));

  const sendReply = ({ task, by, message }) => {
    if (task !== "reply" || one(".reply-sender").textContent !== by) return goBack();
    return fillFrom(one("#reply-text"), message) ?? click(one("#send-reply"));
  };

  const sendForward = ({ task, by, to }) => {
    if (task !== "forward") return goBack();
    // This view shows neither the sender nor the original body, so an error in either has no visible cue.
    const isOriginalBody = one("#forward-text").value === one("#email .email-body").textContent;
    if (one("#email .email-sender").textContent !== by || !isOriginalBody) return null;
    return fillFrom(one(".forward-sender"), to) ?? click(one("#send-forward"));
  };

  // The icons work in the inbox and in the opened email.
  const clickForSenders = (senders, task) => {
    const targets = senders.map((sender) => {
      const email = sender.closest(".email-thread, #email");
      if (task in ICON_SELECTORS) return email.querySelector(ICON_SELECTORS[task]);
      return email.querySelector(email.id ? `.email-${task}` : ".email-left");
    });
    return marking(click(targets), [...senders.map(selectText), ...targets]);
  };

  const handleEmail = (cursor) => {
    const instruction = parseInstruction();
    if (isVisible(one("#reply"))) return sendReply(instruction);
    if (isVisible(one("#forward"))) return sendForward(instruction);
    const view = all("#main, #email").find(isVisible);
    if (!view) return goBack();
    const senders = named(`#${view.id} .email-sender`, instruction.by).filter((sender) => isInScrollport(sender, view));
    if (!senders.length && view.id === "email") return goBack();
    const scrollDistance = isScrolledToEnd(view) ? SCROLL_TO_TOP : SCROLL_STEP;
    return clickForSenders(senders, instruction.task) ?? scrollContainer(view, cursor, scrollDistance);
  };

  teach(["email-inbox", "email-inbox-noscroll", "email-inbox-delete", "email-inbox-important"], handleEmail);
  teach(["email-inbox-reply", "email-inbox-star-reply", "email-inbox-nl-turk"], handleEmail);
  teach(["email-inbox-forward", "email-inbox-forward-nl", "email-inbox-forward-nl-turk"], handleEmail);
})(pix2act.advisor);
