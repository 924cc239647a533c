// Reports the focused field and the text drawn on canvases. Secret values are matched in Python, never sent here.
(() => {
  const getFocusedElement = () => {
    let element = document.activeElement;
    const findInner = () => [...pix2act.roots].find((root) => root.host === element) ?? element.shadowRoot;
    while (element && findInner()?.activeElement) element = findInner().activeElement;
    return element;
  };

  // Null for any other element. A "show password" toggle changes the type but not the autocomplete attribute.
  const getPasswordValue = (element) => {
    const isPassword =
      element.matches("input:is([type=password], [autocomplete$=-password])") ||
      (element.matches("input, textarea") && getComputedStyle(element).webkitTextSecurity !== "none");
    return isPassword ? element.value : null;
  };

  // Canvas text is in no DOM node, so it is recorded as it is drawn, until the whole canvas is cleared.
  const canvasTexts = new WeakMap();
  {
    const { prototype } = CanvasRenderingContext2D;
    for (const name of ["fillText", "strokeText"]) {
      const draw = prototype[name];
      prototype[name] = function (text, ...rest) {
        canvasTexts.set(this.canvas, (canvasTexts.get(this.canvas) ?? new Set()).add(String(text)));
        return draw.call(this, text, ...rest);
      };
    }
    const { clearRect } = prototype;
    prototype.clearRect = function (x, y, width, height) {
      const coversCanvas = x <= 0 && y <= 0 && x + width >= this.canvas.width && y + height >= this.canvas.height;
      if (coversCanvas && this.getTransform().isIdentity) canvasTexts.delete(this.canvas);
      return clearRect.call(this, x, y, width, height);
    };
  }
  const getCanvasText = (canvas) => [...(canvasTexts.get(canvas) ?? [])].join("");

  Object.assign(pix2act, { getFocusedElement, getPasswordValue, getCanvasText });
})();
