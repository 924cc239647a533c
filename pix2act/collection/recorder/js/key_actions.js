// Converts keyboard events to `key` actions, and identifies the browser's own shortcuts.
const NAMED_KEY_PATTERN = /^(Enter|Tab|Backspace|Arrow\w+|Escape|Delete|Home|End|PageUp|PageDown|F([1-9]|1[0-2]))$/;
const BROWSER_SHORTCUT_PATTERNS = [
  /^(shift )?F(5|11|12)$/,
  /^ctrl (shift )?(Tab|PageUp|PageDown|F4|F5)$/,
  /^ctrl [^abciuvxyz]$/, // the exceptions edit text
  /^ctrl shift ([abcdeghijkmnopqrtw+_{}[\]]|Delete)$/,
  /^alt (shift )?(Tab|ArrowLeft|ArrowRight|Home|F4|Space|[def\d])$/,
  /^ctrl alt ([cij]|ArrowLeft|ArrowRight)$/, // Cmd+Option on macOS
];

const getKeyName = ({ key, code }) => {
  if (key === " ") return "Space";
  if (/^[!-~]$/.test(key)) return key.toLowerCase();
  if (NAMED_KEY_PATTERN.test(key)) return key;
  return key.length === 1 && /^Key[A-Z]$/.test(code) ? code.at(-1).toLowerCase() : null; // a non-Latin layout
};

// AltGr and Option type characters that are not the key's own. Windows reports AltGr as Ctrl+Alt.
const isTyping = (event) => {
  if (event.key.length > 1 || event.metaKey) return false;
  if (event.getModifierState("AltGraph")) return true;
  return event.altKey ? !/^[a-z\d ]$/i.test(event.key) : !event.ctrlKey;
};

// Returns the arguments of the `key` action, such as "ctrl shift z"; null for text or a key that agents lack.
// Cmd alone becomes ctrl, so that episodes from macOS match the others.
const formatKeyCombination = (event) => {
  const { ctrlKey, altKey, shiftKey, metaKey } = event;
  const name = isTyping(event) ? null : getKeyName(event);
  const modifiers = { ctrl: ctrlKey || metaKey, alt: altKey, shift: shiftKey, meta: ctrlKey && metaKey };
  return name && [...Object.keys(modifiers).filter((modifier) => modifiers[modifier]), name].join(" ");
};

const isBrowserShortcut = (combination) =>
  BROWSER_SHORTCUT_PATTERNS.some((pattern) => pattern.test(combination));
