# Instruction templates, one a line. `<name>` expands another section, `(a|b|)` is a choice, `{name}` is a field, and
# a leading `3* ` is a weight. Templates are in lower case and have no final period.

# Nouns by control role.
noun_link: |
  6* link
  (hyperlink|text|item|entry|option|button)
noun_button: |
  10* button
  (option|control|btn|command)
noun_tab: |
  8* tab
  (section|view|option|button)
noun_menuitem: |
  3* menu (item|entry|option)
  3* (item|entry|option|menu)
  (command|link|button)
noun_option: |
  3* option
  (item|entry|choice)
noun_field: |
  6* field
  2* (box|input)
  2* (text box|text field|input field|input box|textbox|entry field)
noun_password: |
  3* field
  (box|input|input field)
noun_textarea: |
  3* (field|box)
  2* (text area|textarea|text box|input)
noun_select: |
  4* (dropdown|drop-down)
  2* (dropdown menu|drop-down list|list|menu|selector|select box|combo box|field|picker)
noun_checkbox: |
  4* checkbox
  3* (box|check box|option|option|setting)
noun_radio: |
  (radio button|option|option|radio|choice)
noun_switch: |
  (switch|toggle|switch|toggle|option|setting)
noun_slider: |
  3* slider
  (control|range)
noun_cell: |
  (cell|entry|item|text|row)
noun_any: |
  (button|link|item|option|element|control)
noun_icon: |
  6* icon
  3* button
  (symbol|icon button|control)

click_verb: |
  10* click
  5* click on
  2* press
  2* select
  (tap|tap on|hit|choose|pick)
  (left-click|left click|single-click|activate|find and click|locate and click|go ahead and click|push)
fill_verb: |
  4* (enter|type)
  (input|write|put|type in|key in|insert)
into: |
  (in|into|in|into|in|into|inside|under)

# Clauses. {target} is a label with or without an article and a noun, and {label} is the label alone.
click: |
  <click_verb> {target}
hover: |
  5* hover (over|over|on) {target}
  2* move the (mouse|cursor|pointer) (over|to|onto) {target}
  (mouse over|point at|point to|hover) {target}
  (rest|put|hold|position) the (mouse|cursor|pointer) (on|over) {target}
right_click: |
  6* (right-click|right click) (on|) {target}
  2* (open|show|bring up) the context menu (of|for|on) {target}
  (secondary-click|context-click) {target}
  click {target} with the right (mouse|) button
double_click: |
  8* (double-click|double click) (on|) {target}
  (doubleclick|double-tap) {target}
  (do|perform) a double click on {target}
fill: |
  8* <fill_verb> {value} <into> {target}
  3* (enter|type|use|put|give) {value} (as|for) (the|the|) {label}
  4* set (the|) {label} to {value}
  set {target} to {value}
  3* fill (in|out|) {target} with {value}
  2* (in|into) {target}(,|) <fill_verb> {value}
  2* (for|as|under) {label}, <fill_verb> {value}
  2* (enter|type|use) (the|the|) {label} {token}
  (populate|complete) {target} with {value}
  (make sure|ensure) (that|) {target} (says|reads|contains|is) {value}
  (the|) {label} (should be|must be|is) {value}
fill_unlabeled: |
  4* <fill_verb> {value}
  3* <fill_verb> {value} (in|into) the <noun_field>
  (enter|type) the text {value}
  fill (in|) the <noun_field> with {value}
replace: |
  5* (change|update|set) (the|the|) {label} to {value}
  2* (change|update|edit|correct) {target} to {value}
  2* replace the (text|value|contents) (in|of) {target} with {value}
  (replace|overwrite) {target} with {value}
  make (the|) {label} {token}
  (enter|type|use) {value} as the new {label}
  (enter|type|put) {value} (in|into) {target} instead
clear: |
  4* clear {target}
  2* (empty|clear out|erase|blank out) {target}
  2* (delete|remove|erase|clear) the (text|value|contents) (in|of|from) {target}
  leave {target} (empty|blank)
check: |
  6* check {target}
  2* (tick|select|enable) {target}
  (mark|turn on|activate) {target}
  (check|tick) the box (for|next to|beside|labeled) {label}
  (make sure|ensure) (that|) {target} is (checked|ticked|selected|on|enabled)
uncheck: |
  6* uncheck {target}
  3* (untick|deselect|unselect|disable|turn off) {target}
  (uncheck|untick|clear) the box (for|next to|beside|labeled) {label}
  (make sure|ensure) (that|) {target} is (unchecked|not checked|off|disabled)
check_switch: |
  6* (turn on|enable) {target}
  2* (switch on|activate|toggle on) {target}
  (turn|switch|toggle) {label} on
  set {label} to on
  (make sure|ensure) (that|) {target} is (on|enabled)
uncheck_switch: |
  6* (turn off|disable) {target}
  2* (switch off|deactivate|toggle off) {target}
  (turn|switch|toggle) {label} off
  set {label} to off
  (make sure|ensure) (that|) {target} is (off|disabled)
check_radio: |
  6* (select|choose|pick) {target}
  (check|tick|mark|go with|opt for|switch to) {target}
choose: |
  5* (select|choose|pick) {value} (from|in) {target}
  3* (select|choose|pick) {value} (as|for) (the|) {label}
  3* (set|change|switch) (the|) {label} to {value}
  (in|from) {target}, (select|choose|pick) {value}
  (for|under) {label}, (select|choose|pick) {value}
choose_unlabeled: |
  3* (select|choose|pick) {value}
  (select|choose|pick) the (option {value}|{value} option)
  (select|choose|pick) {value} from the (list|dropdown|options)
submit: |
  8* (click|click|click on|press|press|hit) {target}
  (submit|confirm|finish) (with|using) {target}
  (click|press) {target} to (submit|finish|confirm|continue)
submit_unlabeled: |
  4* submit
  3* submit (the form|the form|it)
  3* save
  2* save (the changes|your changes|the form|it|changes)
  send the form

# Several clauses with one verb. A `pairs` section has the verb, a slash, and the pattern of each item.
fill_pairs: |
  3* (enter|type) / {value} (as|for|in|into) {label}
  (enter|type) / {value} (in|into) {target}
  3* set / {label} to {value}
  fill (in|) / {label} with {value}
  2* (enter|use) / (the|) {label} {token}
  (fill in|complete|fill out) the form with / {label} {token}
list_prefix: |
  2* (fill in|fill out|complete) the form(:| with)
  (enter|use|set) (these values|the following|these details):
  (enter|set|fill in)(:|)
list_item: |
  6* {label}: {value}
  {label} = {value}
  {label} - {value}
# {action} is a submit button's text that is a verb, such as "log in".
submit_with: |
  3* {action} (with|with|using) {steps}
submit_before: |
  before you {submit}, {steps}
submit_after: |
  {submit} (after you|once you|but first) {steps}
submit_last: |
  {steps} before you {submit}
  {steps}(,|;) (when done|after that|finally|afterwards), {submit}
  {steps} before (clicking|pressing) {target}

# Whole instructions about one control.
single_click: |
  14* <click_verb> {target}
  3* {label}
  {target}
  <click_verb> the {noun} (labeled|labelled|named|called|titled|that says|that reads|with the text|marked) {label}
  (find|locate|look for) {target} and (click|press|select) it
single_navigation: |
  5* (open|go to) {target}
  2* (navigate to|view|show|visit|switch to|see|display|access|browse|check out|jump to|take me to|show me) (the|) {label}
  2* (open|go to|view|show|navigate to|visit) the {label} (page|section|view|screen)
single_field: |
  10* (click|click|click on|click in|click into|select|tap) {target}
  3* (focus|focus on|activate|go to) {target}
  2* {target}
  (put|place) the (cursor|caret) in {target}
  (click|select|focus) the {noun} (labeled|labelled|named|called|for|marked|for entering) {label}
  click where (I can|to|you would) (enter|type) (the|) {label}
single_select: |
  6* (click|click on|open|expand) {target}
  {target}
  (show|open|view) the (options|choices) (for|of) {label}
  (click|open) the {noun} (labeled|for|next to) {label}
single_toggle: |
  6* (click|click on|toggle) {target}
  {target}
  (click|toggle) the {noun} (labeled|labelled|for|next to|beside) {label}
single_slider: |
  (click|click on|select) {target}
icon_target: |
  8* the {name} <noun_icon>
  2* {name} <noun_icon>
  2* {name}
  the (icon|button) for {name}
single_icon: |
  6* <click_verb> {target}
  {target}
single_purpose: |
  10* {purpose}
  (click|press) (the <noun_icon>|) to {purpose}
  (I want to|I need to|I'd like to|help me) {purpose}

# {action} is a whole clause or a purpose. {row}, {column} and {neighbor} are visible texts.
in_row: |
  5* {action} (for|of|next to|beside) {row}
  2* {action} (in|on) the (row|line|entry|item) (for|of|with|containing) {row}
  2* {action} in the {row} (row|entry|item)
  (for|next to|in the row of) {row}, {action}
  (find|locate) {row} and {action}
row_verb: |
  {verb} (the entry|the item|the row|the record||||) {row}
in_cell: |
  3* <click_verb> the {column} (of|for) {row}
  2* <click_verb> the {column} (cell|value|entry) (of|for|in the row of) {row}
  <click_verb> the cell in row {row}(,| and) column {column}
  in the {row} row, click the {column} (column|cell)
in_column: |
  {action} (in|under) the {column} column
  {action} under {column}
neighbor_right: |
  (to the right of|right of|just right of|after) {neighbor}
neighbor_left: |
  (to the left of|left of|just left of|before) {neighbor}
neighbor_below: |
  (below|under|just below|directly below|beneath) {neighbor}
neighbor_above: |
  (above|just above|directly above) {neighbor}
press_key: |
  8* (press|press|press|hit) {key}
  2* (press|hit|tap) the {key} key
  (press|hit) {key} on the keyboard
press_shortcut: |
  6* (press|press|hit) {key}
  2* (use|press|send) the (shortcut|keyboard shortcut|key combination) {key}
polite: |
  6* please {text}
  2* {text}(,|) please
  2* (can|could|would) you (please|) {text}
  2* (now|next,|just|first,) {text}
  (I want you to|I need you to|I'd like you to|your task is to|you should|task:) {text}
  on this (page|screen), {text}
