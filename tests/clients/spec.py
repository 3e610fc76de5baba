"""Validates documents against api/openapi.json, more strictly than it is written: no member may be undescribed."""

import json

import jsonschema
from daemon import ROOT

SPEC = json.loads((ROOT / "api/openapi.json").read_text())


def resolved(node):
    while "$ref" in node:
        reference, node = node["$ref"], SPEC
        for key in reference.split("/")[1:]:
            node = node[key]
    return node


def closed(node):
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    closing = {"additionalProperties": False} if "properties" in node else {}
    return closing | {key: closed(value) for key, value in node.items()}


COMPONENTS = closed(SPEC["components"])


def validate(document, schema):
    jsonschema.Draft202012Validator(schema | {"components": COMPONENTS}).validate(document)


def validate_reply(path, method, reply):
    responses = SPEC["paths"][path][method]["responses"]
    response = resolved(responses.get(str(reply.status), responses["default"]))
    media_type = reply.headers["content-type"].split(";")[0]
    assert media_type in response["content"]
    assert {name.lower() for name in response.get("headers", {})} <= set(reply.headers)
    if media_type.endswith("json"):
        validate(reply.json, response["content"][media_type]["schema"])
