// The browser's clipboard is shared by all tabs and outlives the episode, so a page sees only `pix2act.clipboard`.
(() => {
  pix2act.clipboard = {}; // text, by its media type

  // Gives the page an event like `real` that holds `clipboardData`. Says whether the page left the work to the browser.
  const relay = (real, clipboardData) => {
    real.stopImmediatePropagation();
    const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
    return real.composedPath()[0].dispatchEvent(new ClipboardEvent(real.type, options));
  };

  const copy = (event) => {
    const data = new DataTransfer();
    if (relay(event, data)) pix2act.clipboard = { "text/plain": getSelection().toString() };
    else {
      event.preventDefault();
      pix2act.clipboard = Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
    }
  };

  const paste = (event) => {
    event.preventDefault();
    const data = new DataTransfer();
    for (const [type, text] of Object.entries(pix2act.clipboard)) data.setData(type, text);
    const text = data.getData("text/plain");
    if (relay(event, data) && text) document.execCommand("insertText", false, text);
  };

  for (const [kind, handle] of Object.entries({ copy, cut: copy, paste })) {
    addEventListener(kind, (event) => event.isTrusted && handle(event), true);
  }
})();
