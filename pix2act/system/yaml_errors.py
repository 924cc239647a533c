"""Diagnoses causes of YAML syntax errors that PyYAML's own messages do not name."""

import re


def describe_paste_error(text: str | None) -> str | None:
    """Names the first Markdown fence or structural no-break space in `text`, as left by pasting; else None."""
    for line_number, line in enumerate((text or "").splitlines(), 1):
        if line.startswith("```"):
            return f"line {line_number}: remove this Markdown fence"
        if re.match(r" *(\w+:)?\xa0", line):
            return f"line {line_number} has a no-break space where YAML needs a plain one"
    return None
