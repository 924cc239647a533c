"""Runs each benchmark and its baseline, and prints the ratio. Use an idle machine.

python -m benchmarks [NAME ...]
python -m benchmarks grounding [OPTION ...]
"""

import argparse
import sys
from importlib import import_module

BENCHMARKS = {
    "clicks": "environment.measure_clicks",
    "steps": "environment.measure_steps",
    "idle-steps": "environment.measure_idle_steps",
    "episodes": "environment.measure_episodes",
    "search": "search.measure_confident",
    "search-unsure": "search.measure_unsure",
    "search-unsure-long": "search.measure_unsure_long",
    "training": "training.measure_training",
    "loading": "training.measure_loading",
    "pix2struct": "pix2struct.measure",
    "vlm": "vlm.measure_decoding",
    "vlm-steps": "vlm.measure_steps",
    "webshop": "webshop.measure",
    "own-page": "own_page.measure_steps",
    "commands": "interfaces.measure_commands",
    "agent": "interfaces.measure_agent",
    "million-frames": "interfaces.measure_million_frames",
}


def main() -> None:
    if sys.argv[1:2] == ["grounding"]:  # it measures accuracy, and has options of its own
        import_module("benchmarks.grounding").main(sys.argv[2:])
        return
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown_names := set(names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {unknown_names.pop()!r}")
    for name in names:
        module, function = BENCHMARKS[name].split(".")
        results = getattr(import_module(f"benchmarks.{module}"), function)()
        if "baseline" in results:
            times = ", ".join(f"{side} {1000 * seconds:.2f} ms" for side, seconds in results.items())
            print(f"{name}: {results['baseline'] / results['ours']:.1f}x ({times})", flush=True)
        else:
            print(f"{name}:", *(f"  {label}: {value:.3g}" for label, value in results.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
