"""Locates a pre-trained model, and reports a failure to load it as one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pix2act.errors import Pix2ActError


def locate_model(name: str, description: str) -> tuple[str, str]:
    """The directory or hub name to load, and the context for its errors. `description` is such as "a Pix2Struct"."""
    directory = Path(name).expanduser()
    if directory.exists() or name.startswith(("/", ".", "~")):
        if not (directory / "config.json").is_file():
            raise Pix2ActError(f"{name} is not {description}: it is not a directory with a config.json")
        return str(directory), f"{name} is damaged or is not {description}"
    return name, f"{name} is not a local directory, and the Hugging Face hub cannot be reached or does not serve it"


@contextmanager
def wrap_library_errors(context: str) -> Iterator[None]:
    """Unlike `add_error_context`, truncates the libraries' multi-line messages and lets a `Pix2ActError` through."""
    try:
        yield
    except Pix2ActError:
        raise
    except Exception as error:  # the tokenizers library raises bare `Exception`
        cause = str(error).strip().partition("\n")[0][:200]
        raise Pix2ActError(f"{context} ({type(error).__name__}: {cause})") from error
