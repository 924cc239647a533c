// A short hash of how the default font families measure. It changes when another font stands in for one of them.
(() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  let hash = 0;
  for (const family of ["Arial", "serif", "sans-serif", "monospace"]) {
    context.font = `100px ${family}`;
    for (const sample of ["Hamburgefonstiv 0123", "确定ヘルプ♥"]) {
      const { width, actualBoundingBoxAscent } = context.measureText(sample);
      hash = (Math.imul(hash, 31) + Math.round(width) * 128 + Math.round(actualBoundingBoxAscent)) >>> 0;
    }
  }
  return hash.toString(16).padStart(8, "0");
})();
