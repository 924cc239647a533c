// The class names that each CSS framework gives to a component. A missing entry selects the styles in pages/.
(({ ui }) => {
  // `choice` names the markup of a checkbox: see `createChoice` in ui_forms.js.
  const bootstrap = {
    button: "btn",
    primary: ["btn-primary", "btn-primary", "btn-success", "btn-dark", "btn-info"],
    secondary: ["btn-secondary", "btn-light", "btn-outline-primary"],
    danger: ["btn-danger", "btn-outline-danger"],
    link: "btn-link",
    small: "btn-sm",
    input: ["form-control", "form-control", "form-control form-control-sm"],
    textarea: "form-control",
    select: "form-select",
    label: ["form-label", "form-label fw-bold"],
    choice: "sibling",
    checkbox: "form-check",
    radio: "form-check",
    switch: "form-check form-switch",
    choiceInput: "form-check-input",
    choiceLabel: "form-check-label",
    table: ["table", "table table-striped", "table table-bordered", "table table-sm", "table table-sm table-striped"],
    card: "card",
    badge: ["badge text-bg-primary", "badge rounded-pill text-bg-secondary"],
  };
  const windows = { choice: "sibling", checkbox: "field-row", radio: "field-row", isClassic: true };

  ui.FRAMEWORKS = {
    procedural: {
      ...{ button: "p-button", primary: "p-primary", secondary: "p-secondary", danger: "p-danger", link: "p-link" },
      ...{ small: "p-small", input: "p-control", textarea: "p-control", select: "p-control" },
    },
    unstyled: {},
    bootstrap,
    tabler: { ...bootstrap, secondary: ["", "btn-secondary", "btn-outline-primary"], badge: "badge bg-blue-lt" },
    bulma: {
      button: ["button", "button", "button is-rounded"],
      primary: ["is-primary", "is-link", "is-info", "is-success"],
      secondary: ["", "is-light"],
      ...{ danger: "is-danger", link: "is-ghost", small: "is-small", label: "label", textarea: "textarea" },
      ...{ input: ["input", "input", "input is-rounded"], select: "input", card: "box", badge: "tag is-info" },
      table: ["table", "table is-striped", "table is-bordered is-narrow"],
      ...{ heading: "title" },
    },
    pico: {
      ...{ secondary: ["secondary", "outline", "outline secondary"], danger: "contrast", link: "outline" },
      ...{ small: "g-small", choice: "sibling", checkbox: "", radio: "", switch: "", table: ["", "striped"] },
    },
    fomantic: {
      ...{ body: "ui form", button: "ui button", primary: ["primary", "teal", "positive", "black"] },
      ...{ secondary: ["", "basic"], danger: "negative", link: "tertiary", small: "mini", field: "field" },
      ...{ choice: "sibling", checkbox: "ui checkbox", radio: "ui radio checkbox", switch: "ui toggle checkbox" },
      table: ["ui unstackable celled table", "ui unstackable compact striped table", "ui unstackable basic table"],
      ...{ card: ["ui segment", "ui raised segment"], badge: "ui tiny label" },
    },
    uikit: {
      button: ["uk-button", "uk-button uk-button-small"],
      primary: ["uk-button-primary", "uk-button-secondary"],
      ...{ secondary: "uk-button-default", danger: "uk-button-danger", link: "uk-button-link" },
      ...{ small: "uk-button-small", input: ["uk-input", "uk-input uk-form-small"], textarea: "uk-textarea" },
      ...{ select: "uk-select", label: "uk-form-label", checkboxInput: "uk-checkbox", radioInput: "uk-radio" },
      table: ["uk-table uk-table-divider uk-table-small", "uk-table uk-table-striped uk-table-small"],
      ...{ card: "uk-card uk-card-default", badge: "uk-label" },
    },
    pure: {
      ...{ body: "pure-form", button: "pure-button", primary: "pure-button-primary", small: "g-small" },
      table: ["pure-table", "pure-table pure-table-bordered", "pure-table pure-table-horizontal pure-table-striped"],
    },
    spectre: {
      ...{ button: "btn", primary: ["btn-primary", "btn-success"], danger: "btn-error", link: "btn-link" },
      ...{ small: "btn-sm", input: "form-input", textarea: "form-input", select: "form-select", label: "form-label" },
      ...{ choice: "nested", checkbox: "form-checkbox", radio: "form-radio", switch: "form-switch" },
      ...{ choiceMark: "form-icon", table: ["table", "table table-striped"], card: "card", badge: "label" },
    },
    materialize: {
      ...{ button: "btn", primary: "filled", secondary: ["tonal", "outlined"], danger: "elevated", link: "text" },
      ...{
        small: "btn-small",
        input: "g-material",
        textarea: "g-material",
        select: "browser-default",
        choice: "nested",
        checkbox: "",
        radio: "",
      },
      ...{ table: ["", "striped"], card: "card-panel" },
    },
    windows98: windows,
    windowsXp: windows,
    windows7: windows,
  };
})(pix2act);
