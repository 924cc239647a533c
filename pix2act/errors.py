"""The errors that users are meant to read."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


class Pix2ActError(Exception):
    """A problem with the user's input or machine. The command line prints it as one line."""


class PageError(Pix2ActError):
    """An environment failed, as when a page crashes, hangs or throws. It ends one episode, not the run."""


class TransientError(PageError):
    """A failure that the episode did not cause, such as a killed process. The episode is retried."""


@contextmanager
def add_error_context(
    context: str,
    catch: type[Exception] | tuple[type[Exception], ...] = Pix2ActError,
    create_error: Callable[[str], Exception] = Pix2ActError,
) -> Iterator[None]:
    """Raises `create_error("CONTEXT: CAUSE")` in place of an exception of a type in `catch`."""
    try:
        yield
    except catch as error:
        cause = f"no entry {error}" if isinstance(error, KeyError) else getattr(error, "strerror", None) or error
        raise create_error(f"{context}: {cause}") from error


def format_suggestion(word: str, known_words: Iterable[str]) -> str:
    """A hint to append to a message, or "" if no known word is similar."""
    matches = difflib.get_close_matches(word, list(known_words), n=1)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
