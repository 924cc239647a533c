// Puts the rarer ways to tell the time on the clock of clock.js.
(() => {
  const read = (prototype, name, get) => Object.defineProperty(prototype, name, { get, configurable: true });

  // Frameworks compare an event's time with `performance.now`, and drop an event that seems older than its listener.
  read(Event.prototype, "timeStamp", () => performance.now());
  read(Performance.prototype, "timeOrigin", () => Date.now() - performance.now());
  read(DocumentTimeline.prototype, "currentTime", () => performance.now());

  // Idle time runs out as it is asked for, since a loop may wait for that.
  const idleTime = (left = 50) => ({ didTimeout: false, timeRemaining: () => Math.max(left--, 0) });
  const { requestAnimationFrame, cancelAnimationFrame } = window;
  window.requestIdleCallback = (callback) => requestAnimationFrame(() => callback(idleTime()));
  window.cancelIdleCallback = cancelAnimationFrame;

  // Given no date, a formatter takes the real one.
  const formatter = Intl.DateTimeFormat.prototype;
  const { format, formatToParts } = Object.getOwnPropertyDescriptors(formatter);
  read(formatter, "format", function () {
    return (date = Date.now()) => format.get.call(this)(date);
  });
  formatter.formatToParts = function (date = Date.now()) {
    return formatToParts.value.call(this, date);
  };

  if (!window.Temporal) return;
  const instant = () => Temporal.Instant.fromEpochMilliseconds(Date.now());
  const zoned = (zone = Temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  });
})();
