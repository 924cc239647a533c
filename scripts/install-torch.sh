#!/bin/sh
# On Linux without an NVIDIA GPU, installs the pinned torch's CPU build for the given Python, since the default build
# brings gigabytes of CUDA. Otherwise, or if PyTorch's index cannot be reached, the default comes with the package.
set -eu
python=$1
pinned=$(grep '^torch==' constraints.txt)

if [ "$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then
    "$python" -m pip install --quiet --retries 1 --constraint constraints.txt \
        --extra-index-url https://download.pytorch.org/whl/cpu "$pinned+cpu" ||
        echo "torch's CPU build is unavailable; installing the default build, which is 6 GB larger."
fi
