"""Builds a page from a design system's component fixtures."""

import json
import random
import re
from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader

_FIELD_COMPONENTS = (*("input",) * 5, "password-input", "textarea", "select", "checkboxes", "radios", "date-input")
_HEADER_COMPONENTS = ("header", "service-navigation", "breadcrumbs", "breadcrumb", "back-link")
_CONTENT_COMPONENTS = (
    *("accordion", "action-link", "card", "contents-list", "details", "error-summary", "notification-banner"),
    *("pagination", "summary-list", "summary-list", "table", "tables", "tabs", "task-list", "cookie-banner"),
)
_ID_ATTRIBUTE_PATTERN = re.compile(r'(?<=\s)((?:id|for|name|aria-controls|aria-labelledby)="[^"]*)"')
_TEMPLATES = Environment(loader=PackageLoader(__package__, "pages"))  # no escaping: the values are HTML


def render_components(fixture_paths: Sequence[Path], rng: random.Random) -> str:
    """The body of a page with a header, forms and other content. Each path is `COMPONENT/fixtures.json`."""
    paths_by_component = {path.parent.name: path for path in fixture_paths}
    id_suffixes = count()

    def sample_components(names: Sequence[str], component_count: int) -> list[str]:
        paths = [paths_by_component[name] for name in names if name in paths_by_component]
        fragments = [rng.choice(_load_fixtures(rng.choice(paths))) for _ in range(component_count if paths else 0)]
        # Fixtures reuse ids, which would associate a label with another component's field.
        return [_ID_ATTRIBUTE_PATTERN.sub(rf'\1-{next(id_suffixes)}"', fragment) for fragment in fragments]

    sections = [
        {
            "form": sample_components(_FIELD_COMPONENTS, rng.randint(1, 4)) + sample_components(["button"], 1),
            "content": sample_components(_CONTENT_COMPONENTS, rng.randint(0, 2)),
        }
        for _ in range(rng.randint(4, 6))
    ]
    return _TEMPLATES.get_template("components.html").render(
        header=sample_components(_HEADER_COMPONENTS, rng.randint(1, 2)),
        sections=sections,
        footer=sample_components(["footer"], 1),
        width=rng.randint(700, 1400),
        column_width=rng.choice([300, 420, 2000]),
    )


@cache
def _load_fixtures(path: Path) -> list[str]:
    """Hidden fixtures test edge cases, such as escaping, and are no examples of use."""
    fixtures = json.loads(path.read_text(encoding="utf-8"))["fixtures"]
    return [fixture["html"] for fixture in fixtures if not fixture.get("hidden")] or [""]
