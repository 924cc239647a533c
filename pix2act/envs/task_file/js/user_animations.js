// Moves animations by the page's clock. The browser's own timeline stands still; see `Window.enable_events`.
(() => {
  pix2act.noMotion.disabled = true;
  pix2act.addStyle(`
    :root { image-animation: paused }
    progress:indeterminate { appearance: none }`);

  // A screenshot of a real view transition may never come. This one only makes its change.
  const changeAtOnce = (options) => {
    const update = typeof options === "function" ? options : options?.update;
    const done = Promise.resolve().then(async () => void (await update?.()));
    const types = new Set(options?.types);
    return { updateCallbackDone: done, ready: done, finished: done, types, skipTransition() {}, waitUntil() {} };
  };
  Document.prototype.startViewTransition = Element.prototype.startViewTransition = changeAtOnce;

  // Shadow roots are noted as they come, since looking for them in each step is slow on a large page.
  const roots = new Set([document]);
  const note = (root) => {
    roots.add(root);
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) note(shadowRoot);
    return root;
  };
  // A same-origin navigation from a window's initial blank document keeps the window, and runs no init script again.
  const adoptDocument = () => {
    if (roots.has(document)) return;
    pix2act.copyStyles();
    for (const root of roots) if ((root.ownerDocument ?? root) !== document) roots.delete(root);
    note(document);
  };
  addEventListener("readystatechange", adoptDocument, true);
  addEventListener("DOMContentLoaded", () => note(document), true);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return note(attachShadow.call(this, options));
  };
  const everywhere = (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);

  // This window, and those of the frames in it that are of its origin.
  const viewsIn = (frame) => frame.contentDocument?.defaultView.pix2act?.views() ?? [];
  const views = () => {
    adoptDocument();
    return [window, ...everywhere("iframe, frame, object").flatMap(viewsIn)];
  };

  // A root lists only the animations of its elements, but a script may wait for one whose element is gone.
  const started = new Set();
  const [{ animate }, { play }] = [Element.prototype, Animation.prototype];
  Element.prototype.animate = function (...rest) {
    const animation = animate.apply(this, rest);
    started.add(animation);
    return animation;
  };
  Animation.prototype.play = function () {
    started.add(this);
    play.call(this);
  };

  // What never ends is cancelled, so that a page on which nothing happens keeps its pixels.
  const timedAnimations = () => {
    for (const animation of started) if (animation.playState !== "running") started.delete(animation);
    const all = new Set([...started, ...[...roots].flatMap((root) => root.getAnimations())]);
    const timed = [...all].filter(({ timeline }) => timeline instanceof DocumentTimeline); // others follow a scroll
    for (const animation of timed) if (animation.effect?.getComputedTiming().endTime === Infinity) animation.cancel();
    return timed;
  };

  // Says whether one ended. A start time that a script took from the clock lies in the timeline's future.
  const moveAnimations = (animations, milliseconds) => {
    const running = animations.filter(({ playState }) => playState === "running");
    for (const animation of running) {
      animation.currentTime = Math.max(animation.currentTime, 0) + milliseconds * animation.playbackRate;
    }
    const ended = running.filter(({ playState }) => playState === "finished");
    for (const animation of ended) animation.finish(); // back to its very end, from where it may be reversed
    return ended.length > 0;
  };

  // A pop-up's timeline runs in real time until its DevTools session stops it.
  const rewindAnimations = () => {
    for (const animation of views().flatMap((view) => view.pix2act.timedAnimations())) {
      if (animation.playState === "running" && animation.playbackRate > 0) animation.currentTime = 0;
    }
  };

  const moveSvgToClock = () => {
    for (const { ownerSVGElement: picture } of everywhere("animate, animateMotion, animateTransform, set")) {
      picture?.pauseAnimations();
      picture?.setCurrentTime(performance.now() / 1000);
    }
  };

  Object.assign(pix2act, { roots, views, timedAnimations, moveAnimations, rewindAnimations, moveSvgToClock });
})();
