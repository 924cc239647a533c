// The recorder's page. It shows frames, and gathers raw mouse and keyboard events into whole actions.
/* global formatKeyCombination, isBrowserShortcut -- from key_actions.js */
/* global renderPlayback -- from playback.js */
const DOUBLE_CLICK_MS = 250;
const WHEEL_PAUSE_MS = 200;
const PASTE_TIMEOUT_MS = 100;
const DRAG_PIXELS = 6; // of the frame: a hand that slips less than this has clicked
const SCROLL_UNIT = 50; // round amounts are far easier to learn than a wheel's own
const MAX_SCROLL = 9950;
const LINE_PIXELS = 16;
const MAX_SCALE = 3;

const byId = (id) => document.getElementById(id);
const [frame, keyboard, notice] = ["frame", "keyboard", "notice"].map(byId);
const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
let state = null;

// As of the start of the latest gesture, so that the server can reject input on a frame that the agent has changed.
let agentActionCount;
const addContext = (message) => ({ ...message, seed: state.seed, agentActionCount });

// A gesture that may yet grow: a click into a double click, or a turn of the wheel into a longer one.
let held = null;
const transmit = (message) => socket.send(JSON.stringify(message));
const release = () => {
  if (!held) return;
  clearTimeout(held.timer);
  const { type, dx, dy } = held.message;
  if (type !== "scroll" || dx || dy) transmit(held.message); // opposite wheel turns can cancel out
  held = null;
};
const hold = (gesture, message, milliseconds) => {
  if (held?.message.type === message.type && gesture.extends) clearTimeout(held.timer);
  else release();
  held = { ...gesture, message: addContext(message), timer: setTimeout(release, milliseconds) };
};
const send = (message) => {
  release();
  transmit(addContext(message));
};

// The agent pauses as a gesture begins, since a click is sent only once it cannot become a double click.
const pauseAgent = () => state?.playback?.isPlaying && transmit({ type: "pause" });
const beginGesture = () => {
  agentActionCount = state?.playback?.actionCount;
  pauseAgent();
};
for (const type of ["pointerdown", "wheel", "keydown", "beforeinput"]) {
  byId("screen").addEventListener(type, beginGesture, { capture: true, passive: true });
}
document.addEventListener("visibilitychange", () => document.hidden && pauseAgent());

// In the page's pixels, which begin below the header.
const getPagePosition = (event) => {
  const box = frame.getBoundingClientRect();
  const scale = frame.naturalWidth / box.width;
  return {
    x: Math.floor((event.clientX - box.left) * scale),
    y: Math.floor((event.clientY - box.top) * scale) - state.header,
  };
};
const areApart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) >= DRAG_PIXELS;

let press = null;
// The hidden field keeps the focus, and the middle button neither scrolls nor pastes.
for (const type of ["mousedown", "mouseup", "auxclick"]) frame.addEventListener(type, (event) => event.preventDefault());
frame.addEventListener("contextmenu", (event) => {
  event.preventDefault();
  press = null; // Ctrl+click on macOS starts as a primary press
  const position = getPagePosition(event);
  if (position.y >= 0) send({ type: "right_click", ...position });
});
frame.addEventListener("pointerdown", (event) => {
  keyboard.focus({ preventScroll: true });
  const position = getPagePosition(event);
  if (position.y < 0) return;
  // A hover needs a gesture of its own: the pointer crosses and rests on many elements that are not part of the task.
  const isHover = event.button === 1 || (event.button === 0 && event.altKey);
  if (isHover) send({ type: "hover", ...position });
  if (isHover || event.button !== 0) return;
  frame.setPointerCapture(event.pointerId);
  press = { position, isSecond: held?.message.type === "click" && !areApart(position, held.message) };
  if (press.isSecond) clearTimeout(held.timer);
});
frame.addEventListener("pointermove", (event) => {
  if (!press) return;
  press.latestPosition = getPagePosition(event);
  if (press.isDrag || !areApart(press.position, press.latestPosition)) return;
  press.isDrag = true;
  send({ type: "begin_drag", ...press.position });
});
frame.addEventListener("pointerup", (event) => {
  if (!press) return;
  if (press.isDrag) send({ type: "end_drag", ...getPagePosition(event) });
  else if (press.isSecond && held) {
    held.message.type = "double_click";
    release();
  } else hold({}, { type: "click", ...press.position }, DOUBLE_CLICK_MS);
  press = null;
});

// A touchpad drifts across the direction of a swipe, so the minor axis counts only if it is half of the major one.
const roundScrollDistance = (distance, otherDistance) => {
  if (Math.abs(distance) < Math.abs(otherDistance) / 2) return 0;
  const unitCount = Math.max(Math.round(Math.abs(distance) / SCROLL_UNIT), 1);
  return Math.sign(distance) * Math.min(unitCount * SCROLL_UNIT, MAX_SCROLL);
};
const onWheel = (event) => {
  if (event.ctrlKey || event.metaKey) return; // the browser's zoom
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
  // Some platforms swap the axes for Shift themselves.
  const [deltaX, deltaY] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
  if (!deltaX && !deltaY) return;
  const position = getPagePosition(event);
  const isContinued = held?.message.type === "scroll" && !areApart(position, held.message);
  const previousTotal = isContinued ? held.total : { x: 0, y: 0 };
  const total = { x: previousTotal.x + deltaX * unit, y: previousTotal.y + deltaY * unit };
  const distances = { dx: roundScrollDistance(total.x, total.y), dy: roundScrollDistance(total.y, total.x) };
  hold({ total, extends: isContinued }, { type: "scroll", ...position, ...distances }, WHEEL_PAUSE_MS);
};
frame.addEventListener("wheel", onWheel, { passive: false });

keyboard.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Alt" && press?.isDrag && !event.repeat) send({ type: "hover", ...press.latestPosition });
  if (event.repeat && event.key === " ") event.preventDefault();
  const combination = formatKeyCombination(event);
  if (!combination || (isBrowserShortcut(combination) && !byId("capture_shortcuts").checked)) return;
  if (combination === "ctrl v" && !event.repeat) {
    hold({}, { type: "paste", text: "" }, PASTE_TIMEOUT_MS); // no paste event may follow if the clipboard is empty
    return;
  }
  event.preventDefault();
  if (combination === "shift Escape") keyboard.blur();
  else if (!event.repeat) send({ type: "action", text: `key ${combination}` });
  else if (event.key === "Backspace") send({ type: "repeat_backspace" });
});
keyboard.addEventListener("paste", (event) => {
  if (held?.message.type !== "paste") return;
  event.preventDefault();
  held.message.text = event.clipboardData.getData("text/plain");
  release();
});
// The hidden field's own undo history would type earlier text again.
keyboard.addEventListener("beforeinput", (event) => event.inputType.startsWith("history") && event.preventDefault());

// Text is read from a hidden field, not from keys, so that accents and input methods work.
const onText = (event) => {
  if (event.isComposing || !keyboard.value) return;
  send({ type: "text", text: keyboard.value });
  keyboard.value = "";
};
keyboard.addEventListener("input", onText);
keyboard.addEventListener("compositionend", onText);

const bindButton = (id, createMessage) =>
  byId(id).addEventListener("click", (event) => {
    if (event.detail <= 1) send(createMessage()); // a double click acts once
    keyboard.focus({ preventScroll: true });
  });
for (const type of ["discard", "take_back", "undo_delete", "retry_save", "finish"]) {
  bindButton(type, () => ({ type, latestSeed: state.latest?.seed }));
}
bindButton("play", () => ({ type: state.playback.isPlaying ? "pause" : "play" }));
bindButton("step", () => ({
  type: state.playback.hasControl ? "step" : "propose",
  proposalId: state.playback.proposal?.id,
}));
byId("capture_shortcuts").addEventListener("change", () => keyboard.focus({ preventScroll: true }));

// A small frame grows by a whole multiple, which keeps its pixels sharp. A large one shrinks to fit the window.
const fit = () => {
  if (!frame.naturalWidth) return;
  const main = document.querySelector("main");
  const width = main.clientWidth - document.querySelector("aside").offsetWidth - parseFloat(getComputedStyle(main).gap);
  // Two header lines are always reserved, so that a header that grows rarely changes the scale.
  const frameHeight = frame.naturalHeight + Math.max(40 - state.header, 0);
  const maxScale = Math.min(width / frame.naturalWidth, main.clientHeight / frameHeight, MAX_SCALE);
  const scale = maxScale < 1 ? maxScale : Math.floor(maxScale);
  frame.style.width = `${Math.floor(frame.naturalWidth * scale)}px`;
  frame.style.imageRendering = scale < 1 ? "auto" : "pixelated";
};
frame.addEventListener("load", fit);
addEventListener("resize", fit);

const OUTCOME_LABELS = { won: "Won", lost: "Lost", replay_failed: "Won, but failed its replay" };
const describe = ({ reward, outcome }) =>
  reward === null ? "Lost: out of steps" : `${OUTCOME_LABELS[outcome]}: reward ${Number(reward.toFixed(2))}`;
const countSaved = () => Object.values(state.outcomeCounts).reduce((sum, count) => sum + count, 0);

socket.addEventListener("message", (event) => {
  const previousSeed = state?.seed;
  state = JSON.parse(event.data);
  if (state.seed !== previousSeed) press = null; // the next episode's frame may have another size
  const { unsavedCount, deletedCount } = state;
  const { won = 0, replay_failed: replayFailedCount = 0 } = state.outcomeCounts;
  const latest = unsavedCount ? null : state.latest;
  frame.src = state.frame;
  notice.textContent = state.notice;
  byId("task").textContent = state.task;
  byId("count").textContent = `${countSaved()} saved, ${won} won`;
  byId("replay_failed").textContent = replayFailedCount ? `${replayFailedCount} failed the replay, not imitated` : "";
  byId("latest").textContent = unsavedCount ? "Not saved" : latest ? describe(latest) : "None yet";
  byId("latest").className = unsavedCount ? "lost" : (latest?.outcome ?? "");
  byId("take_back").disabled = !state.canDelete;
  byId("undo_delete").disabled = !deletedCount;
  byId("unsaved").hidden = !unsavedCount;
  byId("save_error").textContent = `${unsavedCount} not saved: ${state.saveError}`;
  byId("secrets_hint").textContent = state.secretsHint;
  byId("steps").textContent = `${state.actions.length} of ${state.maxSteps} actions`;
  const item = (text) => Object.assign(document.createElement("li"), { textContent: text });
  byId("actions").replaceChildren(...state.actions.map(item));
  if (state.playback) renderPlayback(state.playback);
});
socket.addEventListener("close", () => {
  const counts = state ? ` ${countSaved()} saved${state.unsavedCount ? `, ${state.unsavedCount} not saved` : ""}.` : "";
  notice.textContent = `The recorder has stopped.${counts}`;
  document.querySelector("main").inert = true;
});
