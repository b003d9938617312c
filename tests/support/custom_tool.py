"""The docs' example of an owner's own tool."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs/adding-a-tool.md"


def write(folder):
    """Copies the `word_count` tool from the docs into the folder, and returns the folder."""
    folder.mkdir(exist_ok=True)
    [source] = [
        code for code in re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL) if "word_count" in code
    ]
    (folder / "word_count.py").write_text(source)
    return folder
