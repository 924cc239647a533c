// Scroll bars are worked by the thread that draws. It knows only the last frame, and tells the page in a later one.
(() => {
  const FRAMES = 3; // one may already have been under way when the input came

  const isOnScrollBar = (x, y) => {
    if (x >= visualViewport.width || y >= visualViewport.height) return true;
    const box = document.elementFromPoint(x, y);
    if (!box || (box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth)) return false;
    const { left, top } = box.getBoundingClientRect();
    const [across, down] = [x - left - box.clientLeft, y - top - box.clientTop];
    return across < 0 || across >= box.clientWidth || down >= box.clientHeight;
  };

  // If the step may have worked a scroll bar, waits until the page knows of it, and says so.
  let wasOnScrollBar = false; // a drag may end elsewhere
  const hearScrollBars = async (x, y) => {
    const isOn = isOnScrollBar(x, y);
    const waits = isOn || wasOnScrollBar;
    wasOnScrollBar = isOn;
    for (let frame = 0; waits && frame < FRAMES; frame++) {
      pix2act.flicker?.();
      await new Promise(pix2act.realAnimationFrame);
    }
    return waits;
  };

  Object.assign(pix2act, { isOnScrollBar, hearScrollBars });
})();
