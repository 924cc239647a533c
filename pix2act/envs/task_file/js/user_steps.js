// Lets a page's time pass. The clock stops wherever the page needs real turns or a drawn frame to go on.
(() => {
  const TICK_MS = 10; // so that two animation frames in a row never share a tick
  const ANIMATION_MS = 100; // looking for animations is slow on a large page
  const QUIET_MS = 100;
  const FRAME_PATIENCE_MS = 250; // a hidden document draws no frames

  // A script that navigates before the <body> aborts the parser. If a download follows, the document never renders.
  const isAborted = () =>
    document.readyState === "complete" &&
    document.contentType === "text/html" &&
    !document.body &&
    performance.getEntriesByType("navigation")[0]?.domContentLoadedEventStart === 0;

  // Only in a drawn frame do observers fire, animations tell of their end, and styles load their images.
  const draw = () => {
    for (const view of pix2act.views()) view.pix2act.moveSvgToClock();
    if (matchMedia("(scripting: none)").matches) return null; // a sandbox runs no callbacks
    // A cross-origin iframe outside the viewport gets no animation frames, so the caller draws the top document.
    if (window !== top || window.closed || isAborted()) {
      return new Promise((resolve) => pix2act.realSetTimeout(resolve));
    }
    pix2act.flicker();
    return new Promise((resolve) => {
      pix2act.realAnimationFrame(() => pix2act.realSetTimeout(resolve));
      pix2act.realSetTimeout(resolve, FRAME_PATIENCE_MS);
    });
  };

  // Says whether any timer ran. All awaiting is done here, since a removed frame's promises never settle.
  const tick = async (views) => {
    let hasRun = false;
    for (const view of views) {
      if (view.closed) continue;
      for (const _ of view.pix2act.runTimers(TICK_MS)) {
        hasRun = true;
        await null;
      }
      if (hasRun) view.document.getAnimations(); // applies styles, or a transition has nothing to start from
    }
    return hasRun;
  };

  const runClock = async (left, mayStop) => {
    const views = pix2act.views();
    let [animations, quietFor] = [null, Infinity];
    while (left > 0) {
      [left, quietFor] = [left - TICK_MS, quietFor + TICK_MS];
      if (await tick(views)) [animations, quietFor] = [null, 0];
      let hasEnded = false;
      if (left % ANIMATION_MS === 0) {
        animations ??= views.flatMap((view) => (view.closed ? [] : view.pix2act.timedAnimations()));
        hasEnded = pix2act.moveAnimations(animations, ANIMATION_MS);
      }
      // Timers that never pause, as in a game's loop, would otherwise cost a frame each.
      if (mayStop && (hasEnded || pix2act.hasWork() || quietFor === QUIET_MS)) break;
    }
    return left;
  };

  // Moves the clock by up to `milliseconds`, and draws; 0 only draws. Returns a `_PassResult` of window.py.
  pix2act.pass = async (milliseconds, mayStop) => {
    const left = milliseconds && (await runClock(milliseconds, mayStop));
    await pix2act.drawAfterWork(draw);
    const { copiedTexts = null } = pix2act.work;
    delete pix2act.work.copiedTexts;
    return { remaining_ms: left, copied_texts: copiedTexts, is_closed: window.closed, is_aborted: isAborted() };
  };
})();
