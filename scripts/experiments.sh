#!/bin/sh
# The four experiments of docs/results.md, after scripts/collect-miniwob.sh. Finished training is not repeated.
set -eu
bin=${BIN:-.venv/bin}
out=runs/experiments

evaluate_agent() {
    "$bin/pix2act" evaluate --agent "$out/$1" --tasks "$2" --episodes "$3" --out "$out/$1/evaluation"
}

"$bin/pix2act" fit -c experiment-pretrain
"$bin/pix2act" fit -c experiment-clone --out $out/cloned-pretrained --model.start_from $out/pretrained
"$bin/pix2act" fit -c experiment-clone
evaluate_agent cloned-pretrained paper 20
evaluate_agent cloned paper 20

"$bin/pix2act" fit -c experiment-search
"$bin/pix2act" fit -c experiment-search --out $out/control --search.episodes 0
evaluate_agent searched unseen 50
evaluate_agent control unseen 50
"$bin/python" scripts/plot_rounds.py $out/searched $out/control docs/rounds.png
