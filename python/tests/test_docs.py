"""The examples of the docs run, and give what the docs say."""

import re
import subprocess
from typing import Any

import pytest
from support import ROOT, assert_close


def examples(page: str, program: str) -> dict[str, Any]:
    """Run a page's Python in order, and return its variables."""
    subprocess.run([program, "init", "family"], check=True)
    variables: dict[str, Any] = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(code, variables)
    return variables


def test_guide_calibrates_a_family(program: str) -> None:
    pytest.importorskip("scipy")
    assert_close(examples("guide.md", program)["fit"].x, [0.03, 0.4], 2e-3)


def test_python_page(program: str) -> None:
    variables = examples("python.md", program)
    assert variables["u"].shape == (11, 101)
    assert list(variables["slopes"]) == ["u_a", "u_v"]
