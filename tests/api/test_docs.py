"""Runs each example in the docs, and compares its output with the text block after it. There, ... is any text."""

import re
import subprocess
import sys

import pytest
from daemon import COMMAND, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples_in(pages):
    return {
        f"{page.relative_to(ROOT)}:{number}": example
        for page in pages
        for number, example in enumerate(
            re.findall(r"```(sh|python)\n(.*?)```\s*```text\n(.*?)```", page.read_text(), re.S)
        )
    }


def assert_prints(server, example, cwd=ROOT, env=None):
    language, code, shown = example
    code = code.replace("localhost:8470", server.url.removeprefix("http://"))
    command = [sys.executable if language == "python" else "sh", "-c", code]
    output = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=True).stdout
    assert re.fullmatch(".*".join(map(re.escape, re.split(r"(?:, )?\.\.\.(?:, )?", shown))), output), output


EXAMPLES = examples_in(PAGES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(request, server, name):
    code = EXAMPLES[name][1]
    if "/v1/probe" in code or "/v1/norm/compare" in code:
        request.getfixturevalue("gpu")
    assert_prints(server, EXAMPLES[name])


def test_the_example_script_gets_only_answers(server):
    output = subprocess.check_output([ROOT / "api/examples.sh", server.url], text=True)
    assert '"norms":[7,0.3]' in output


def test_every_flag_is_documented():
    flags = re.findall(r"^  (--[a-z-]+) ", subprocess.check_output([*COMMAND, "--help"], text=True), re.M)
    assert flags == re.findall(r"^\| `(--[a-z-]+)`", (ROOT / "docs/running.md").read_text(), re.M)
