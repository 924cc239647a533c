"""Decides whether `pix2act learn` may use an output directory that it has used before."""

import contextlib
import json
import logging
from pathlib import Path

from pix2act.errors import Pix2ActError
from pix2act.evaluation.results import RESULTS_FILE
from pix2act.system.files import move_to_archive, write_text

_INPUTS_FILE = "inputs.json"

log = logging.getLogger(__name__)


def prepare_directory(directory: Path, inputs: dict[str, str], derived_paths: list[Path]) -> None:
    """Records `inputs` in `directory`, and ensures that nothing made from other inputs is trained on or reported.

    Args:
        directory: the run directory.
        inputs: a digest of each input, by the name that an error message uses.
        derived_paths: data made from the inputs before training. It is archived if they changed.

    Raises:
        Pix2ActError: if `directory` holds a finished run, or training that began from other inputs.
    """
    path, changed = directory / _INPUTS_FILE, []
    with contextlib.suppress(FileNotFoundError):
        try:
            recorded = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise Pix2ActError(
                f"{path} is corrupt or was not written by `pix2act learn`; choose another --out"
            ) from error
        changed = [name for name, digest in inputs.items() if recorded.get(name) != digest]
    reason = f" ({' and '.join(changed)} changed since then)" if changed else ""
    if (directory / RESULTS_FILE).exists():
        raise Pix2ActError(
            f"{directory} holds a finished run{reason}, so nothing was trained; choose another --out, "
            f"and add --agent {directory} to start from its agent"
        )
    if changed and any((directory / name).exists() for name in ("checkpoints", "search", "agent")):
        raise Pix2ActError(f"{directory} holds an unfinished run that cannot resume{reason}; choose another --out")
    if changed and (stale_paths := [path for path in derived_paths if path.exists()]):
        log.info("Moved the earlier data to %s%s", move_to_archive(stale_paths, directory), reason)
    write_text(path, json.dumps(inputs, indent=2) + "\n")
