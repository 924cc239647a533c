// Finds the row, column, group and form of each control.
(() => {
  const { memoize } = pix2act.visibility;
  const { hasLetter } = pix2act.controlText;
  const ROW = "tr, [role=row], li, [role=listitem], .list-group-item";
  const PANEL = "dialog, [role=dialog], fieldset, article, .modal-content, .modal, .card, .box, .panel, .window, .toast";
  const TITLE = "h1, h2, h3, h4, h5, h6, legend, [class*=title], .header, .card-header, .panel-heading";
  const GROUP = [
    "ul, ol, nav, menu, select, .btn-group, .btn-list, .buttons, .dropdown-menu, .list-group, .nav, .menu, .toolbar",
    ...["menu", "menubar", "toolbar", "tablist", "listbox", "radiogroup", "group"].map((role) => `[role=${role}]`),
  ].join();
  const SUBMIT_CAPTION =
    /^(submit|save|send|(sign|log) ?(in|up|on)|register|create|update|apply|continue|next|confirm|search|go|ok|add|subscribe|reset password|pay|post|publish)\b/i;
  const OTHER_CAPTION = /^(cancel|close|back|clear|discard|delete|remove|reset$|reset form)|\b(with|using|via)\b/i;
  const ENTRY_ROLES = ["field", "password", "textarea", "select"];
  const [MAX_ROW_HEIGHT, MAX_ROW_TEXT_LENGTH, MAX_FORM_DEPTH, MAX_FORM_HEIGHT] = [160, 60, 6, 1100];

  // Returns a function that numbers its distinct argument lists from 1.
  const createIdAllocator = () => {
    const ids = new Map();
    const getId = (key) => (ids.has(key) ? ids : ids.set(key, ids.size + 1)).get(key);
    return (...keys) => getId(keys.map(getId).join());
  };

  const assignRowsAndColumns = (screen, controls, phrases) => {
    const buttons = new Set(controls.filter(({ role }) => role === "button").map(({ element }) => element));
    const names = phrases.filter((phrase) => !phrase.isBadge && phrase.text.length <= MAX_ROW_TEXT_LENGTH);
    const listNames = memoize((container) => names.filter((phrase) => container.contains(phrase.element)));
    const findRowName = memoize((container) => {
      if (container.matches(ROW)) {
        if (screen.getBox(container).height > MAX_ROW_HEIGHT || container.closest("thead")) return null;
        return listNames(container).find((phrase) => hasLetter(phrase) && !buttons.has(phrase.owner));
      }
      const isOwnTitle = ({ element }) => container.contains(element.closest(TITLE)) && element.closest(PANEL) === container;
      return listNames(container).find((phrase) => hasLetter(phrase) && isOwnTitle(phrase));
    });
    const findHeading = (cell) => {
      const table = cell.closest("table");
      const headerRow = [...(table?.tHead?.rows ?? [])].at(-1) ?? table?.querySelector("tr:first-child:not(:has(td))");
      if (!headerRow || headerRow === cell.parentElement || cell.colSpan > 1) return null;
      const { left, right } = screen.getBox(cell);
      const isAbove = (heading) => screen.getBox(heading).left <= left + 2 && screen.getBox(heading).right >= right - 2;
      const heading = [...headerRow.cells].find(isAbove);
      return heading && listNames(heading)[0];
    };
    for (const control of controls) {
      const { element } = control;
      const row = element.closest(ROW);
      const container = row && (row.localName === "tr" || findRowName(row)) ? row : element.closest(PANEL);
      const name = container && findRowName(container);
      const isOwnText = name && (element.contains(name.element) || name.text === control.label);
      if (name?.isComplete && !isOwnText && !container.matches("li:has(ul, ol, [class*=menu])")) {
        Object.assign(control, { row: name.text, rowBox: name.box });
      }
      const cell = element.closest("td, th");
      const heading = cell && findHeading(cell);
      if (heading?.isComplete) Object.assign(control, { column: heading.text, columnBox: heading.box });
    }
  };

  const assignGroups = (controls) => {
    const getId = createIdAllocator();
    const itemCounts = new Map();
    // Rows with several controls each form one group for each position.
    const takeIndexIn = (item) => itemCounts.set(item, (itemCounts.get(item) ?? 0) + 1).get(item);
    const getGroupKey = ({ element, role }) => {
      if (role === "radio" && element.name) return getId(element.form, element.name);
      const [cell, container] = [element.closest("tbody td, tbody th"), element.parentElement?.closest(GROUP)];
      if (cell && !(cell.contains(container) && role === "menuitem")) {
        return getId(cell.closest("table"), cell.cellIndex, role, takeIndexIn(cell));
      }
      if (!container) return getId(role === "button" ? element.parentElement : element, role);
      const item = element.closest(ROW);
      const kind = ["button", "link"].includes(role) ? "command" : role; // a menu mixes the two
      return getId(container, kind, item && item !== container && container.contains(item) ? takeIndexIn(item) : 1);
    };
    const groups = [...Map.groupBy(controls, getGroupKey).values()].filter((members) => members.length > 1);
    groups.forEach((members, index) => members.forEach((control) => (control.group = index + 1)));
  };

  // The first non-empty tier: buttons that both look like and are submit buttons, then those that do either.
  const selectSubmitButtons = (controls) => {
    const buttons = controls.filter(({ role, text }) => role === "button" && !OTHER_CAPTION.test(text));
    const isNative = ({ element }) => element.type === "submit" && Boolean(element.form);
    const hasCaption = ({ text }) => SUBMIT_CAPTION.test(text);
    const isDeclared = (button) => isNative(button) && button.element.hasAttribute("type");
    const tiers = [(button) => isNative(button) && hasCaption(button), isDeclared, hasCaption];
    tiers.push((button) => isNative(button) && button.text && buttons.length === 1);
    return tiers.map((isInTier) => buttons.filter(isInTier)).find((tier) => tier.length) ?? [];
  };

  const assignForms = (controls) => {
    const getFormElement = ({ element }) => element.form ?? element.closest("form, [role=form], [role=search]");
    const members = controls.filter(({ role }) => !["cell", "link", "tab", "menuitem", "option"].includes(role));
    const forms = Map.groupBy(members, getFormElement);
    const unassigned = new Set(forms.get(null));
    forms.delete(null);
    const listUnassignedIn = (container) => [...unassigned].filter(({ element }) => container.contains(element));
    // The nearest ancestor with a submit button that follows `field`, within the field's panel.
    const findContainer = (field, start) => {
      const followsField = ({ bounds }) => bounds.bottom > field.bounds.top;
      let container = start.parentElement;
      for (let depth = 0; container && depth < MAX_FORM_DEPTH; depth++, container = container.parentElement) {
        if (container.offsetHeight > MAX_FORM_HEIGHT && !container.matches(PANEL)) break; // a page of unrelated fields
        if (selectSubmitButtons(listUnassignedIn(container).filter(followsField)).length) return container;
        if (container.matches(`header, nav, ${PANEL}`) && container.localName !== "fieldset") break;
      }
      return null;
    };
    const takeControlsIn = (container) => listUnassignedIn(container).filter((control) => unassigned.delete(control));
    for (const [form, formControls] of forms) {
      // A dialog's or card's footer is often outside its <form>.
      const lacksButton = !form.querySelector("button, [type=submit]") && form.closest(PANEL);
      const container = lacksButton && findContainer(formControls[0], form);
      if (container) formControls.push(...takeControlsIn(container));
    }
    for (const field of [...unassigned].filter(({ role }) => ENTRY_ROLES.includes(role))) {
      const container = unassigned.has(field) && findContainer(field, field.element);
      if (container && !container.querySelector("table thead")) forms.set(container, takeControlsIn(container));
    }
    [...forms.values()].forEach((formControls, index) => {
      for (const control of formControls) control.form = index + 1;
      for (const button of selectSubmitButtons(formControls)) button.isSubmit = true;
    });
  };

  pix2act.addControlContext = (screen, controls, phrases) => {
    assignRowsAndColumns(screen, controls, phrases);
    assignGroups(controls);
    assignForms(controls);
  };
})();
