import re
import sys
from pathlib import Path

import pytest
from conftest import CHECKOUT, output

import damzero


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


MANUAL = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if "import damzero" in "".join(examples(page))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page):
    Path("examples.py").write_text("\n".join(examples(page)))
    output(sys.executable, "examples.py")


def test_the_manual_covers_the_installed_package():
    assert {"python.md", "ray.md"} <= {page.name for page in PAGES} and CHECKOUT not in Path(damzero.__file__).parents
    manual = (CHECKOUT / "docs/python.md").read_text()
    assert [name for name in damzero.__all__ if name not in manual] == []
