// Turns the elements that a task file's expert_js returned into advice: the next action towards pointing at one.
(() => {
  const { boxOf, bucketsOnControl, isElement, planApproach, getElementAt } = pix2act.advisor;
  const { click, pointer, marking, teach } = pix2act.advisor;
  const VERBS = ["click", "double_click", "right_click", "hover", "begin_drag", "end_drag"];
  const MAX_REPEATS = 3; // scrolls and hovers that leave the element at a position where it has already been

  // An answer is elements to click, or an object such as {hover: elements}.
  const parseAnswer = (answer) => {
    const keys = answer?.constructor === Object ? Object.keys(answer) : [];
    const hasVerb = keys.length === 1 && VERBS.includes(keys[0]);
    const value = hasVerb ? answer[keys[0]] : answer;
    const isCollection = /NodeList|HTML\w*Collection/.test(Object.prototype.toString.call(value));
    const elements = (isCollection ? [...value] : [value]).flat().filter(Boolean);
    if (!elements.every(isElement)) {
      const description = keys.length ? `an object with the keys ${keys.join(", ")}` : pix2act.describe(answer);
      pix2act.fail(`it gave ${description}, not an element, an action's text or {${VERBS.join(" | ")}: element}`);
    }
    if (elements.some(({ ownerDocument: { defaultView } }) => defaultView && defaultView.top !== window)) {
      pix2act.fail("it gave an element of another window than the visible one");
    }
    return { verb: hasVerb ? keys[0] : "click", elements };
  };

  // An option is clicked in its drop-down's list, which must be opened first.
  const resolveOption = (element) => {
    const select = element.localName === "option" && element.closest("select");
    return pix2act.isDropDown(select) ? (pix2act.openDropDown()?.rows.get(element) ?? select) : element;
  };

  // The consecutive scrolls and hovers that were advised and then performed. Any other action starts a new approach.
  let approach = null;
  const trackApproach = ({ step_count: stepCount, last_action: lastAction }, target, cursor) => {
    if (approach?.stepCount === stepCount) return;
    const [verb] = lastAction.split(" ");
    const action = verb === "hover" ? verb : lastAction; // any of the advised buckets is as good
    const wasFollowed = approach?.stepCount === stepCount - 1 && action === approach.action;
    if (!wasFollowed) approach = { startStep: stepCount, repeatCount: 0, states: new Set(), blockedElements: [] };
    const position = String([boxOf(target).x, boxOf(target).y]);
    if (wasFollowed && verb === "scroll" && position === approach.position) {
      approach.blockedElements.push(getElementAt(cursor));
    }
    approach.repeatCount += approach.states.has(`${verb} ${position}`);
    approach.states.add(`${verb} ${position}`);
    Object.assign(approach, { stepCount, position, action: null });
  };

  const adviseApproach = (target, cursor, history) => {
    trackApproach(history, target, cursor);
    if (approach.repeatCount >= MAX_REPEATS) return null;
    const advice = planApproach(target, { cursor, blockedElements: approach.blockedElements });
    approach.action = advice?.action.replace(/^hover.*/, "hover");
    return advice;
  };

  teach("expert_js", (cursor) => {
    const { answer, history } = pix2act.expert;
    const { verb, elements } = parseAnswer(answer);
    if (!elements.length) {
      return history.step_count ? null : pix2act.fail(`it gave ${pix2act.describe(answer)} before any action`);
    }
    const targets = elements.map(resolveOption).filter((target) => target.ownerDocument.defaultView);
    const reachable = targets.filter((target) => bucketsOnControl(target).length);
    if (reachable.length) return marking(pointer(verb)(reachable.flatMap(bucketsOnControl)), reachable);

    const rendered = targets.find((target) => target.getClientRects().length);
    const dropDown = pix2act.openDropDown();
    const closeAdvice = dropDown && !dropDown.list.contains(rendered ?? null) && click(dropDown.select);
    const advice = closeAdvice || (rendered && adviseApproach(rendered, cursor, history));
    if (advice) return advice;

    const cause = "which is hidden, covered, under 8 pixels wide or cannot be scrolled into view";
    pix2act.expert.warning = `no ${verb} reaches its <${elements[0].localName}>, ${cause}`;
    // Another action, such as action noise, may have made it unreachable. Without one, the script is wrong.
    const isFromStart = !history.step_count || (approach?.stepCount === history.step_count && !approach.startStep);
    return isFromStart ? pix2act.fail(pix2act.expert.warning) : null;
  });
})();
