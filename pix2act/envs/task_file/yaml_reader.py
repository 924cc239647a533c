"""Reads a task file's YAML into a mapping whose scalars are all strings."""

import re
from pathlib import Path
from typing import Any

import yaml

from pix2act.errors import Pix2ActError
from pix2act.system.yaml_errors import describe_paste_error

_MAX_FILE_BYTES = 1 << 20


def read_yaml_mapping(path: Path) -> dict[str, Any]:
    """Every scalar stays text, so that `null` is JavaScript source and an instruction of `no` is not a boolean."""
    if not path.is_file():
        raise Pix2ActError("there is no such task file")
    if (byte_count := path.stat().st_size) > _MAX_FILE_BYTES:
        raise Pix2ActError(f"a task file must be at most {_MAX_FILE_BYTES} bytes, got {byte_count}")
    try:
        loader = yaml.BaseLoader(path.read_bytes())
        document = loader.get_single_node()
        if not isinstance(document, yaml.MappingNode):
            raise Pix2ActError("a task file holds lines of `key: value`, for at least url, viewport, reward_js")
        _reject_dropped_content(document)
        return loader.construct_mapping(document, deep=True)
    except yaml.MarkedYAMLError as error:
        raise Pix2ActError(_describe_syntax_error(error)) from error
    except yaml.reader.ReaderError as error:
        raise Pix2ActError(f"it is not UTF-8 text: {error.reason} at byte {error.position}") from error


def _reject_dropped_content(mapping: yaml.MappingNode, is_nested: bool = False) -> None:
    """YAML silently drops the first of two equal keys, and the `#12` of `Delete order #12`."""
    seen_keys = set()
    for key_node, node in mapping.value:
        if (key := str(key_node.value)) in seen_keys:
            raise Pix2ActError(f"line {key_node.start_mark.line + 1}: {key} is given twice")
        seen_keys.add(key)
        if key in ("secrets", "http_credentials") and isinstance(node, yaml.MappingNode) and not is_nested:
            _reject_dropped_content(node, is_nested=True)
        is_plain_scalar = isinstance(node, yaml.ScalarNode) and node.value and not node.style
        if is_plain_scalar and (comment := re.match(r" (#\w+)", node.end_mark.buffer[node.end_mark.pointer :])):
            text = "#" if is_nested else comment[1]  # a nested value may be a password
            raise Pix2ActError(
                f"{key}: YAML reads {text!r} as a comment; put the value in quotes, or a space after the #"
            )


def _describe_syntax_error(error: yaml.MarkedYAMLError) -> str:
    if (mark := error.problem_mark) is None:
        return str(error.problem)
    if paste_error := describe_paste_error(mark.buffer):
        return paste_error
    keys = re.findall(r"^(\w+):", (mark.buffer or "")[: mark.pointer], re.MULTILINE)
    position = f"line {mark.line + 1}" + (f", in or after {keys[-1]}" if keys else "")
    hint = "a value with quotes, brackets or ': ' in it is safe on its own lines below `|`"
    return f"{position}: {error.problem}; {hint}"
