// Holds an episode's goal, and judges clicks and form submissions against it.
(() => {
  const { site, innermostAt, isDrawnIn } = pix2act;
  const INNER_CONTROL = "a[href], button, input, select, textarea";
  let reward = null;
  let initialStates = new Map();

  const finishEpisode = (isWin) => void (reward ??= isWin ? 1 : -1);

  // A click on a field's <label> focuses the field, so it counts.
  const reachesControl = (index, x, y) => {
    const [{ element }, hit] = [site.controls[index], innermostAt(x, y)];
    const innerControl = hit?.closest(INNER_CONTROL);
    if (innerControl && innerControl !== element && element.contains(innerControl)) return false;
    return isDrawnIn(hit, element) || (!innerControl && hit?.closest("label")?.control === element);
  };

  // With the events of typing, since a page may move a floating label in response.
  const setValue = (field, value) => {
    field.focus({ preventScroll: true });
    field.value = value;
    for (const type of ["input", "keyup", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    field.blur();
  };

  const readState = (field) => (field.matches("[type=checkbox], [type=radio]") ? field.checked : field.value);
  const hasChangedOtherField = () =>
    [...initialStates].some(
      ([field, state]) => readState(field) !== state && !site.goal.fields.some(({ element }) => element === field),
    );

  const submitForm = () => {
    if (reward !== null) return;
    const { fields, reloads } = site.goal;
    finishEpisode(fields.every(({ element, value }) => element.value === value) && !hasChangedOtherField());
    if (!reloads) return;
    setTimeout(() => {
      for (const { element } of fields) setValue(element, initialStates.get(element));
      document.activeElement?.blur();
    });
  };

  // A page may repeat its submit button outside the form, and then an instruction fits both.
  const isSubmitButton = ({ element, role, text, form }) =>
    element === site.goal.target.element || (role === "button" && !form && Boolean(text) && text === site.goal.target.text);

  // The button's click is also how Enter submits a form. It is canceled, so the browser validates nothing.
  const onClick = (event) => {
    const isClicked = ({ element }) => event.composedPath().includes(element);
    if (!site.goal?.fields.length || !site.controls.filter(isClicked).some(isSubmitButton)) return;
    event.preventDefault();
    submitForm();
  };
  addEventListener("click", onClick, true);

  // `fieldGoals` has the [control index, value, initial value] of each field to fill.
  const setGoal = async (targetIndex, fieldGoals, reloads) => {
    for (const [index, , initialValue] of fieldGoals) {
      if (initialValue !== null) setValue(site.controls[index].element, initialValue);
    }
    if (fieldGoals.length) await site.waitUntilStable();
    const fields = fieldGoals.map(([index, value]) => ({ ...site.controls[index], index, value }));
    site.goal = { target: { ...site.controls[targetIndex], index: targetIndex }, fields, reloads };
    const allFields = [...document.querySelectorAll("input:not([type=hidden]), select, textarea")];
    initialStates = new Map([...allFields, ...fields.map(({ element }) => element)].map((field) => [field, readState(field)]));
  };

  Object.assign(site, { goal: null, setGoal, finishEpisode, reachesControl, hasChangedOtherField });
  pix2act.reward = () => reward;
})();
