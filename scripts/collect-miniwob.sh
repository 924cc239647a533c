#!/bin/sh
# Collects about 300,000 frames for `pix2act fit -c miniwob`, in a little over an hour of one core.
# An argument multiplies every count; episodes that are already stored are skipped.
set -eu
scale=${1:-1}
pix2act=${PIX2ACT:-.venv/bin/pix2act}

collect_episodes() {
    "$pix2act" collect --tasks "$2" --episodes $(($1 * scale)) --slips 0.07 --first_episode 3000000 \
        --out data/miniwob/episodes
}

# DAgger: the shipped agent selects the actions, so the labeled states are those that it reaches.
collect_dagger() {
    "$pix2act" collect --tasks "$2" --episodes $(($1 * scale)) --agent shipped --slips 0 --first_episode 7000000 \
        --out data/miniwob/episodes
}

# Where the difficulty lies in the first frame or two, more problems are worth more than whole episodes.
collect_first_frames() {
    "$pix2act" collect --tasks "$3" --episodes $(($1 * scale)) --frames "$2" --slips 0 --first_episode 4000000 \
        --out data/miniwob/openings
}

collect_episodes 500 paper
collect_episodes 1000 choose-date-nodelay,click-tab-2-hard
collect_episodes 1200 click-collapsible-2-nodelay,click-pie-nodelay
collect_episodes 1500 drag-items,enter-text,tic-tac-toe
collect_episodes 2000 click-checkboxes-soft,drag-items-grid,use-slider-2
collect_episodes 2800 drag-shapes,drag-sort-numbers,use-autocomplete-nodelay
collect_episodes 3500 use-slider
collect_episodes 4600 practice
collect_dagger 60 paper
collect_dagger 190 click-button-sequence,click-checkboxes-soft,text-transform,tic-tac-toe
collect_dagger 330 use-autocomplete-nodelay,use-slider-2
collect_dagger 420 choose-date-nodelay,click-collapsible-2-nodelay,click-tab-2-hard,drag-shapes
collect_dagger 630 drag-sort-numbers,use-slider
collect_first_frames 250 1 click-option,click-widget,drag-items-grid,grid-coordinate
collect_first_frames 400 1 click-button,click-button-sequence,click-checkboxes,click-test-2,click-test-transfer,identify-shape
collect_first_frames 750 1 circle-center,click-checkboxes-large,click-color,click-link
collect_first_frames 1300 1 bisect-angle,find-midpoint,right-angle
collect_first_frames 6500 1 click-shape
collect_first_frames 13000 1 click-checkboxes-soft,count-shape,letters
collect_first_frames 280 2 enter-text-2,enter-time
collect_first_frames 600 2 click-pie-nodelay,visual-addition
collect_first_frames 1050 2 simple-arithmetic
collect_first_frames 4400 2 simple-algebra
collect_first_frames 9300 2 text-transform
