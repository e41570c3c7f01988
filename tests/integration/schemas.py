"""Checking what the server says against the API's schema.

With HERDR_REFERENCE_SCHEMA set to a copy of the original Herdr's schema, whatever that one also
describes is checked against it too.
"""

import functools
import json
import os
from pathlib import Path

import jsonschema

from herdr.protocol.schema import api_schema

REFERENCE = os.environ.get("HERDR_REFERENCE_SCHEMA")


@functools.cache
def _documents():
    return [api_schema(), *([json.loads(Path(REFERENCE).read_text())] if REFERENCE else [])]


def _resolve(document, part):
    while "$ref" in part:
        part = functools.reduce(dict.get, part["$ref"].split("/")[1:], document)
    return part


def _is_tagged(document, part, field, name):
    tag = _resolve(document, part)["properties"][field]
    return name in tag.get("enum", [tag.get("const")])


def _branch(document, name, tag):
    """The one alternative that the tag selects, since trying every one of them is slow."""
    schema = document["schemas"][name]
    if name == "success_response":
        options = _resolve(document, schema["properties"]["result"])["oneOf"]
        chosen = [part for part in options if _is_tagged(document, part, "type", tag)]
        return chosen and {**schema, "properties": {**schema["properties"], "result": chosen[0]}}
    if name == "error_response":
        return schema
    options = schema.get("oneOf", [schema])
    return next((part for part in options if _is_tagged(document, part, "event", tag)), None)


@functools.cache
def _validators(name, tag):
    branches = [(document, _branch(document, name, tag)) for document in _documents()]
    assert branches[0][1], f"our schema has no {name} for {tag}"
    return [
        jsonschema.Draft202012Validator({**branch, "schemas": document["schemas"]})
        for document, branch in branches
        if branch
    ]


def checked(message):
    """A reply or a pushed line, once it has been found valid."""
    if "event" in message:
        key = ("subscription_event" if "." in message["event"] else "event", message["event"])
    elif "error" in message:
        key = ("error_response", None)
    else:
        key = ("success_response", message["result"]["type"])
    for validator in _validators(*key):
        validator.validate(message)
    return message
