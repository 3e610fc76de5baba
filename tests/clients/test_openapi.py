"""Holds api/openapi.json and the daemon to each other."""

import re

import jsonschema
import numpy as np
import pytest
from daemon import ROOT
from spec import SPEC, resolved, validate, validate_reply
from test_cases import CASES

BODIES = {
    path: item["post"]["requestBody"]["content"]["application/json"]
    for path, item in SPEC["paths"].items()
    if "post" in item
}
GPU_ONLY = ("/v1/probe", "/v1/norm/compare")


def offered(reply):
    """The names that a refusal lists."""
    return set(reply.json["detail"].split("Use one of: ")[1].removesuffix(".").split(", "))


def methods_of(path):
    return [name for name in SPEC["paths"][path] if name != "parameters"]


def fields_of(path):
    schema = BODIES[path]["schema"]
    return resolved(schema.get("anyOf", [schema])[0])["properties"]


def examples_of(path):
    return [example["value"] for example in BODIES[path]["examples"].values()]


def test_the_daemon_serves_the_spec_of_its_version(server):
    assert server.call("/openapi.json").json == SPEC
    assert SPEC["info"]["version"] == server.devices()["version"]


def test_every_route_is_described_with_its_methods(server):
    paths = offered(server.call("/nowhere")) - {"/assets/"}
    assert set(BODIES) <= paths
    for path in paths:
        allowed = server.call(path, curl=("-X", "PUT")).headers["allow"].lower().split(", ")
        assert set(allowed) - {"head"} == set(methods_of(path))
        if "get" in allowed:
            parameters = SPEC["paths"][path]["get"].get("parameters", [])
            reply = server.call(path, **{each["name"]: each["example"] for each in parameters if "example" in each})
            assert reply.status == 200
            validate_reply(path, "get", reply)


def test_every_problem_code_is_described():
    codes = re.findall(r'X\(\w+, \d+, "(\w+)"\)', (ROOT / "server/base/problem.h").read_text())
    assert codes
    assert set(codes) <= set(SPEC["components"]["schemas"]["Problem"]["properties"]["code"]["enum"])


@pytest.mark.parametrize("path", BODIES)
def test_the_fields_are_the_daemons(server, path):
    assert offered(server.call(path, {"no_such_field": 1})) == set(fields_of(path))
    if "get" in SPEC["paths"][path]:
        assert [each["name"] for each in SPEC["paths"][path]["get"]["parameters"]] == list(fields_of(path))


@pytest.mark.parametrize("path", BODIES)
def test_the_choices_are_the_daemons(server, path):
    choices = {
        name: resolved(field)["enum"] for name, field in fields_of(path).items() if "enum" in resolved(field)
    }
    assert choices
    example = {name: value for name, value in examples_of(path)[0].items() if name not in choices}
    for name, values in choices.items():
        assert offered(server.call(path, example | {name: "?"})) == set(map(str, values)), name


@pytest.mark.parametrize("path", BODIES)
def test_the_examples_are_valid_and_answered(server, path):
    status = 501 if path in GPU_ONLY and not server.devices()["devices"] else 200
    for example in examples_of(path):
        validate(example, BODIES[path]["schema"])
        reply = server.call(path, example)
        assert reply.status == status, reply.content
        validate_reply(path, "post", reply)


@pytest.mark.parametrize("path", ["/v1/map", "/v1/norm"])
def test_every_format_is_described(server, path):
    body = np.ones((2, 3)) if path == "/v1/norm" else examples_of(path)[0]
    replies = [server.call(path, body, format=name) for name in resolved(fields_of(path)["format"])["enum"]]
    types = {reply.headers["content-type"].split(";")[0] for reply in replies}
    assert types == set(SPEC["paths"][path]["post"]["responses"]["200"]["content"])


@pytest.mark.parametrize("file", sorted({name.split("/")[0] for name in CASES} - {"check-huge", "check-ordering"}))
def test_the_replies_to_the_cases_are_described(server, file):
    for name, case in CASES.items():
        path, body = case["path"].split("?")[0], case.get("body", case.get("request"))
        if name.startswith(f"{file}/") and path in SPEC["paths"]:
            validate_reply(path, methods_of(path)[0], server.call(case["path"], body))


def test_an_undescribed_member_would_be_noticed(server):
    with pytest.raises(jsonschema.ValidationError, match="surprise"):
        validate(server.devices() | {"surprise": 1}, {"$ref": "#/components/schemas/DevicesReply"})


def test_inspect_describes_parameters_on_request(server):
    source = (
        "struct P { const char **s; float w[2]; }; __global__ void k(const float4 *x, size_t n, bool b, P p) {}"
    )
    assert "parameters" not in server.call("/v1/inspect", {"source": source}).json["kernels"][0]
    reply = server.call("/v1/inspect", {"source": source}, parameters="true")
    validate_reply("/v1/inspect", "post", reply)
    members = [
        {"name": "s", "type": "char **", "kind": "pointer"},
        {"name": "w", "type": "float[]", "kind": "array"},
    ]
    assert reply.json["kernels"][0]["parameters"] == [
        {"name": "x", "type": "float4 *", "kind": "pointer"},
        {"name": "n", "type": "unsigned long", "kind": "integer"},
        {"name": "b", "type": "bool", "kind": "boolean"},
        {"name": "p", "type": "P", "kind": "struct", "members": members},
    ]


def test_a_kernels_table_gives_the_size_of_its_elements(server):
    request = {
        "grid": 1,
        "block": 1,
        "source": "__global__ void k(double3 *x) { x->y = 0; }",
        "args": [{"length": 1}],
    }
    assert server.call("/v1/map", request).json["element_bytes"] == 24


def test_assets_come_with_a_policy_and_only_from_the_binary(server):
    for path in ("/", "/assets/codemirror/lib/codemirror.js"):
        assert server.call(path).headers["content-security-policy"].startswith("default-src 'none'; ")
    for path in ("/assets/", "/assets/missing.js", "/assets/../openapi.json"):
        server.call(path, curl=("--path-as-is",)).problem(404, "not_found")
