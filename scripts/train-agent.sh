#!/bin/sh
# Collects the data of agents/real-pages, and runs its training stages in order. Finished work is not repeated.
# An argument multiplies the amount of data.
set -eu
scale=${1:-1}
pix2act=${PIX2ACT:-.venv/bin/pix2act}

"$pix2act" corpus --out data/corpus --screens $((6000 * scale))
"$pix2act" collect --tasks app --episodes $((1400 * scale)) --pages 2 --out data/apps
"$pix2act" collect --tasks site:training:form --episodes $((100 * scale)) --pages 2 --out data/sites
"$(dirname "$0")/collect-miniwob.sh" "$scale"

"$pix2act" fit -c real-pages
"$pix2act" fit -c real-forms
