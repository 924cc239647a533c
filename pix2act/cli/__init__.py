"""The `pix2act` command. `--help` imports every command's module, so those import the library lazily."""

from pix2act.cli.entry_point import main
from pix2act.cli.process import configure_process

__all__ = ["configure_process", "main"]
