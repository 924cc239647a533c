// A clock that moves only when told to, so that no frame depends on how long the agent thought.
(() => {
  const START = Date.UTC(2024, 0, 15, 12);
  const FRAME_MS = 16;
  const MAX_CALLBACKS = 10000; // per advance: a timer that keeps re-arming itself must not hang a step
  const [READINGS_PER_NUDGE, NUDGE_MS] = [200000, 100];
  const timers = new Map();
  let elapsed = 0;
  let readings = 0;
  let lastId = 0;

  const schedule = (callback, delay, args, repeats) => {
    const wait = Math.max(Number(delay) || 0, 1);
    const run = typeof callback === "function" ? () => callback(...args) : () => (0, eval)(callback);
    timers.set(++lastId, { run, due: elapsed + wait, period: repeats ? wait : 0 });
    return lastId;
  };

  const earliest = () => {
    let first = null;
    for (const entry of timers) if (!first || entry[1].due < first[1].due) first = entry;
    return first;
  };

  // Yields after each timer, so that the promises which it resolved can run before the next.
  function* runTimers(milliseconds) {
    const end = elapsed + milliseconds;
    for (let count = 0, next; count < MAX_CALLBACKS && (next = earliest()) && next[1].due <= end; count++) {
      const [id, timer] = next;
      elapsed = Math.max(elapsed, timer.due);
      if (timer.period) timer.due += timer.period;
      else timers.delete(id);
      try {
        timer.run();
      } catch (error) {
        reportError(error);
      }
      yield;
    }
    [elapsed, readings] = [Math.max(elapsed, end), 0];
  }
  const advance = async (milliseconds) => {
    for (const _ of runTimers(milliseconds)) await null;
  };

  // A loop that does nothing but wait for the time would otherwise never end.
  const read = () => (++readings % READINGS_PER_NUDGE ? elapsed : (elapsed += NUDGE_MS));

  const realSetTimeout = window.setTimeout.bind(window);
  const realAnimationFrame = window.requestAnimationFrame.bind(window);
  window.setTimeout = (callback, delay, ...args) => schedule(callback, delay, args, false);
  window.setInterval = (callback, delay, ...args) => schedule(callback, delay, args, true);
  window.requestAnimationFrame = (callback) => schedule(() => callback(elapsed), FRAME_MS, [], false);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = (id) => void timers.delete(id);
  performance.now = read;

  const RealDate = Date;
  RealDate.now = () => START + read();
  window.Date = new Proxy(RealDate, {
    construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [RealDate.now()], kind),
    apply: () => new RealDate(RealDate.now()).toString(),
  });

  window.pix2act = { advance, runTimers, realSetTimeout, realAnimationFrame };
})();
