"""How often each page is tried. Loading a page without a target is wasted time, so its source is checked first."""

import re
from functools import cache

from pix2act.envs.site.task import Site

_MAX_FIELD_COUNT = 5
_LARGE_PAGE_BYTES = 100_000
_UNLIKELY_FORM_FACTOR = 0.02  # not 0, since the pattern knows only English captions
_FIELD_PATTERN = re.compile(
    rb"""<(?:textarea|input(?![^>]*(?:search|type=["']?(?:hidden|checkbox|radio|submit|button|range|file))))""",
    re.IGNORECASE,
)
_SUBMIT_PATTERN = re.compile(
    rb"""(?:<button[^>]*>|(?:btn|button)[^>]*>|type="submit" value=")\s*"""
    rb"(?:submit|save|send|(?:sign|log) ?(?:in|up)|register|create|update|reset pass|subscribe|validate|continue)",
    re.IGNORECASE,
)


@cache
def compute_page_weights(site: Site, job: str) -> list[float]:
    """For a job on fields, by each page's fields. Otherwise a site's pages share its package's weight."""
    if job in ("field", "form"):
        return [_compute_field_weight(page.read_bytes(), needs_submit=job == "form") for page in site.pages]
    return [(site.package.weight if site.package else 1) / len(site.pages)] * len(site.pages)


def _compute_field_weight(html: bytes, needs_submit: bool) -> float:
    content = html.partition(b'class="modal ')[0]  # dialogs are closed, and usually end the source
    weight = min(len(_FIELD_PATTERN.findall(content)), _MAX_FIELD_COUNT) / max(1, len(html) / _LARGE_PAGE_BYTES) ** 2
    return weight * _UNLIKELY_FORM_FACTOR if needs_submit and not _SUBMIT_PATTERN.search(content) else weight
