"""Draws the README's animation: the shipped agent's first episode of a few tasks, whether or not it wins."""

from PIL import Image

from pix2act import Agent
from pix2act.episodes import Seeds
from pix2act.evaluation.outcomes import create_evaluation_keys
from pix2act.imaging.annotation import draw_actions
from pix2act.search.rollout import run_agent_episodes

COLUMNS = (("click-checkboxes", "click-dialog"), ("enter-date", "click-option"), ("drag-box", "click-tab-2"))

episodes = {}
keys = create_evaluation_keys([task for column in COLUMNS for task in column], 1, Seeds.EVALUATION)
run_agent_episodes(Agent.load(), keys, lambda key, rollout: episodes.update({key.task: rollout.episode}))
column_images = [
    [draw_actions(step.observation, [step.action]) for task in column for step in episodes[task].steps]
    for column in COLUMNS
]
width, height = column_images[0][0].size
frames = [
    Image.new("RGB", (len(column_images) * (width + 8) - 8, height), "grey")
    for _ in range(max(map(len, column_images)))
]
for index, frame in enumerate(frames):
    for column, images in enumerate(column_images):
        frame.paste(images[index % len(images)], (column * (width + 8), 0))
frames[0].save("docs/agent.gif", save_all=True, append_images=frames[1:], duration=1100, loop=0)
