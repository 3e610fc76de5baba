"""Runs the examples in the clients' manuals."""

import pytest
from command_line import environment
from daemon import ROOT
from test_docs import assert_prints, examples_in

EXAMPLES = examples_in([ROOT / "clients/cli/README.md", ROOT / "clients/python/README.md"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(server, tmp_path, name):
    assert_prints(
        server, EXAMPLES[name], tmp_path, environment(server.url, PYTHONPATH=str(ROOT / "clients/python"))
    )
