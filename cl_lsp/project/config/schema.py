"""The JSON schema of cl-lsp.toml. To publish: `python -m cl_lsp.project.config.schema > docs/cl-lsp.schema.json`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from cl_lsp.base.rule_files import rule_files
from cl_lsp.project.config import options
from cl_lsp.project.config.options import Option


def schema(codes: Iterable[str]) -> dict[str, Any]:
    shared = {name: _reference(name) for name in (*options.PER_FILE, "rules")}
    device = {
        "description": "Device profiles, by id.",
        "type": "object",
        "additionalProperties": _table(_properties(options.DEVICE)),
    }
    files = {
        "description": "Settings for some files only.",
        "type": "array",
        "items": {**_table(_properties(options.FILES) | shared), "required": ["match"]},
    }
    launch = {
        "description": "How kernels are launched, where no host says.",
        "type": "array",
        "items": {**_table(_properties(options.LAUNCH)), "required": ["kernel"]},
    }
    rules = {"description": "A severity, or off, by rule code.", **_table(dict.fromkeys(codes, _reference("level")))}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "cl-lsp.toml",
        **_table({**_properties(options.TOP_LEVEL), **shared, "device": device, "files": files, "launch": launch}),
        "definitions": {**_properties(options.PER_FILE), "rules": rules, "level": options.LEVEL.schema},
    }


def _table(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def _properties(known: Mapping[str, Option]) -> dict[str, Any]:
    return {name: {"description": option.description, **_value(option)} for name, option in known.items()}


def _value(option: Option) -> Mapping[str, Any]:
    one = option.type.schema
    return {"anyOf": [{"type": "array", "items": one}, one]} if option.is_list else one


def _reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/definitions/{name}"}


if __name__ == "__main__":
    print(json.dumps(schema(list(rule_files())), indent=2))
