// After a frame with nothing new to draw, Chromium idles for a sixtieth of a second, and a screenshot must wait.
// This speck is too faint to alter a pixel, but changing it gives the next frame something to draw.
(() => {
  const SHADES = 16; // so that several changes before one frame do not cancel out
  const [FAINTEST, STRONGEST] = [0.0005, 0.0015];

  // It is the head, which pages do not show. What is important in a layer beats a page's rules for all elements.
  pix2act.addStyle(`@layer {
    head {
      display: block !important; position: fixed !important; inset: 0 auto auto 0 !important;
      width: 1px !important; height: 1px !important; z-index: 2147483647 !important;
      content-visibility: hidden !important; pointer-events: none !important;
      background: rgb(128 128 128 / 0.01) !important; will-change: opacity !important; opacity: ${FAINTEST} } }`);

  // An animation that never plays. Observers would hear of an attribute, and changing a sheet is slow on a large page.
  const fade = new Animation(new KeyframeEffect(null, { opacity: [FAINTEST, STRONGEST] }, SHADES));
  const { getAnimations } = Document.prototype;
  Document.prototype.getAnimations = function () {
    return getAnimations.call(this).filter((animation) => animation !== fade);
  };

  pix2act.flicker = () => {
    fade.effect.target = document.head;
    fade.currentTime = (fade.currentTime + 1) % SHADES;
  };
})();
