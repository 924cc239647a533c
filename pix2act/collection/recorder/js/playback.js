// The agent's panel of the recorder's page, and its proposed action on the frame.
const describePlayback = ({ canPlay, isPlaying, hasControl, proposal }) => {
  if (!hasControl) return "You have control.";
  if (proposal && !proposal.action) return "The agent has no untried action here. Take over.";
  if (proposal && !proposal.isExecutable) return "The agent would stop, but the task is not won. Take over.";
  if (!canPlay) return "This host is not in safe_hosts, so each action needs your approval.";
  return `${isPlaying ? "Playing" : "Paused"}. Click or type on the picture to take over.`;
};

let countdown = null;
const renderCountdown = ({ isPlaying, proposal, stepSeconds }) => {
  const id = isPlaying && proposal ? `proposal ${proposal.id}` : undefined;
  if (id === countdown?.id) return;
  countdown?.cancel();
  const options = { id, duration: stepSeconds * 1000, fill: "forwards" };
  countdown = id ? document.getElementById("countdown").animate({ width: ["0", "100%"] }, options) : null;
};

const renderPlayback = (playback) => {
  const [panel, status, play, step, caption, marker] = ["agent", "agent_status", "play", "step", "proposal", "marker"].map(
    (id) => document.getElementById(id),
  );
  const { canPlay, isPlaying, hasControl, proposal } = playback;
  const isBlocked = Boolean(proposal) && !proposal.isExecutable;
  panel.hidden = false;
  status.textContent = describePlayback(playback);
  play.hidden = !canPlay;
  play.textContent = isPlaying ? "Pause" : hasControl ? "Play" : "Hand back";
  play.disabled = isBlocked;
  step.textContent = !hasControl ? "Ask the agent" : canPlay ? "Step" : "Approve";
  step.disabled = hasControl && !proposal?.isExecutable;
  if (proposal?.action) caption.textContent = `${proposal.action} (${Math.round(proposal.probability * 100)}%)`;
  else caption.textContent = hasControl && !proposal ? "…" : "";
  marker.hidden = !proposal?.position;
  for (const [side, fraction] of Object.entries(proposal?.position ?? {})) marker.style[side] = `${fraction * 100}%`;
  renderCountdown(playback);
  for (const index of playback.stepIndices) document.getElementById("actions").children[index]?.classList.add("by_agent");
};
