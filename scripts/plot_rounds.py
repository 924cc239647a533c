"""Plots a run's greedy and search scores round by round, beside a control's: `plot_rounds.py RUN CONTROL PICTURE`."""

import sys
from pathlib import Path

from matplotlib import pyplot
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

run, control, image_path = map(Path, sys.argv[1:])
figure, axes = pyplot.subplots(figsize=(6, 3.4), layout="constrained")
for directory, metric_prefix, label, style in (
    (run, "search", "Tree search", "o:"),
    (run, "greedy", "Greedy, trained on the search's wins", "o-"),
    (control, "greedy", "Greedy, demonstrations only", "s-"),
):
    scores = [
        event.value for event in EventAccumulator(str(directory / "logs")).Reload().Scalars(f"{metric_prefix}/score")
    ]
    axes.plot(scores, style, label=label)
    print(f"{label}: {', '.join(f'{score:.1f}' for score in scores)}")
axes.set(xlabel="Search rounds trained on", ylabel="Score", ylim=(0, 100))
axes.grid(alpha=0.3)
axes.legend(loc="lower right")
figure.savefig(image_path, dpi=110)
