// Keeps the clipboard of clipboard.js from one document to the next, and lets the page's scripts use it.
(() => {
  const KEY = "pix2act clipboard"; // in session storage, which ends with the episode
  let localTexts = {}; // for a sandboxed document, which has no storage
  const hasStorage = origin !== "null";
  const getClipboard = () => (hasStorage ? JSON.parse(sessionStorage.getItem(KEY) ?? "{}") : localTexts);
  const setClipboard = (texts) => {
    if (hasStorage) sessionStorage.setItem(KEY, JSON.stringify(texts));
    else localTexts = texts;
  };
  // `pix2act.pass` reports each copy, so that a paste in another window or origin can be given it.
  const copy = (texts) => setClipboard((pix2act.work.copiedTexts = texts));
  Object.defineProperty(pix2act, "clipboard", { get: getClipboard, set: copy });
  pix2act.setClipboard = setClipboard;

  if (!navigator.clipboard) return; // as on any page that is neither local nor served by https
  const readText = async () => pix2act.clipboard["text/plain"] ?? "";
  const writeText = async (text) => void (pix2act.clipboard = { "text/plain": String(text) });
  const read = async () => (Object.keys(pix2act.clipboard).length ? [new ClipboardItem(pix2act.clipboard)] : []);
  const write = async ([item]) => {
    const entryOf = async (type) => [type, await (await item.getType(type)).text()];
    const entries = await Promise.all(item.types.filter((type) => type.startsWith("text/")).map(entryOf));
    pix2act.clipboard = Object.fromEntries(entries);
  };
  Object.assign(navigator.clipboard, { readText, writeText, read, write });
})();
