"""Dicts and lists that stand for files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from collsim._arguments import items_of, nested

# The arguments that name a YAML file, and the format of each.
_FORMAT_VERSIONS: dict[str, int] = {"platform": 2, "scenario": 1, "workload": 1, "library": 1}
_KEYS_OF_FILES: set[str] = {"based_on", "platform", "workload", "library", "hostfile", "fit", "model", "gpu.model"}


def _with_whole_paths(value: object, key: str = "") -> object:
    """A file's paths are relative to it, and a dict's to the working folder."""
    if isinstance(value, dict):
        return {name: _with_whole_paths(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_paths(item, key) for item in value]
    return (
        os.path.abspath(value) if key in _KEYS_OF_FILES and isinstance(value, str) and os.path.exists(value) else value
    )


def as_file(name: str, value: object, folder: Path) -> object:
    """The value itself, unless it is the content of the file that the argument names."""
    if name == "workload" and items_of(value) is not None:
        value = {"workload": value}
    if name not in _FORMAT_VERSIONS or not isinstance(value, Mapping):
        return value
    content: dict[object, object] = {"format_version": _FORMAT_VERSIONS[name]}
    for key, item in value.items():
        content[key] = as_file(key, item, folder) if name == "scenario" and key in ("platform", "library") else item
    path: Path = folder / str(len(list(folder.iterdir()))) / f"{name}.yaml"
    path.parent.mkdir()
    path.write_text(json.dumps(_with_whole_paths(nested(content)), ensure_ascii=False, indent=1), encoding="utf-8")
    return path
