"""Named extension points, and the loading of plug-ins."""

import logging
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from pix2act.errors import Pix2ActError, format_suggestion

ENTRY_POINT_GROUP = "pix2act.plugins"

log = logging.getLogger(__name__)


class Registry[T]:
    """Maps names to entries. A module registers its entries when it is imported, whether built-in or a plug-in.

    Args:
        kind: what an entry is, for error messages.
        built_in_modules: imported in order until a requested name is found, since some take seconds to import.
    """

    def __init__(self, kind: str, built_in_modules: Sequence[str]) -> None:
        self._kind = kind
        self._built_in_modules = built_in_modules
        self._entries: dict[str, T] = {}

    def register(self, name: str, entry: T) -> None:
        """Raises `Pix2ActError` if `name` is taken, since stored agents and episodes would change their meaning."""
        if not name or any(character in ":," or character.isspace() for character in name):
            raise Pix2ActError(f"a {self._kind} name must be non-empty, without ':', ',' or spaces, got {name!r}")
        existing = self._entries.get(name, entry)
        if _get_identity(existing) != _get_identity(entry):
            raise Pix2ActError(f"the {self._kind} name {name!r} is already registered, for {_get_identity(existing)}")
        self._entries[name] = entry

    def get_entry(self, name: str) -> T:
        for module in self._built_in_modules:
            if name not in self._entries:
                import_module(module)
        if name not in self._entries:
            load_plugins()
        if name not in self._entries:
            hint = format_suggestion(name, self._entries) or "; install or import the plug-in that registers it"
            raise Pix2ActError(f"unknown {self._kind} {name!r}{hint}")
        return self._entries[name]

    def get_entries(self) -> dict[str, T]:
        """Every entry, including those of installed plug-ins."""
        self.load_built_ins()
        load_plugins()
        return dict(self._entries)

    def load_built_ins(self) -> None:
        for module in self._built_in_modules:
            import_module(module)


@cache
def load_plugins() -> None:
    """Imports each module in the entry-point group. A broken plug-in must not disable commands that do not need it."""
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except Exception as error:
            log.warning("Cannot load the plug-in %s (%s): %r", entry_point.name, entry_point.value, error)


def _get_identity(entry: object) -> object:
    """Classes are compared by name, so that a notebook cell can run twice and a worker can import `__main__` again."""
    if isinstance(entry, tuple):
        return entry
    entry_type = entry if isinstance(entry, type) else type(entry)
    return f"{entry_type.__module__.replace('__mp_main__', '__main__')}.{entry_type.__qualname__}"
