"""Draws docs/demo.svg from a real run of `memjog demo`: `make reference`."""

import re
import tempfile
import textwrap
from html import escape
from pathlib import Path

from memjog.fronts.cli.demo import story

PATH = Path(__file__).parents[1] / "docs" / "demo.svg"
COLUMNS, CHARACTER_WIDTH, LINE_HEIGHT, MARGIN = 104, 8.5, 20, 22
STYLE = """text { font: 14px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre }
.heading { fill: #7dcfff; font-weight: bold }
.typed { fill: #ffffff; font-weight: bold }
.agent { fill: #a3abc2; font-style: italic }
.shown { fill: #e8c580 }"""


def _rows(parts):
    """What the person sees. A conversation's code differs from one scratch home to the next, so it is left out."""
    for part in parts:
        if part.kind == "heading":
            yield part.kind, ""
            yield part.kind, f"# {part.text}"
        elif part.kind == "typed":
            yield part.kind, part.text
        elif part.kind == "agent":
            yield part.kind, f"  The agent {part.text}."
        elif part.kind == "shown":
            for line in re.sub(r" \w{10}:i\d+", "", part.text).splitlines():
                rows = textwrap.wrap(f"  {line}", COLUMNS, subsequent_indent="  ", break_on_hyphens=False)
                yield from ((part.kind, row) for row in rows)


def picture(parts):
    rows = list(_rows(parts))
    width, height = round(COLUMNS * CHARACTER_WIDTH) + 2 * MARGIN, len(rows) * LINE_HEIGHT + MARGIN + 10
    texts = [
        f'<text class="{kind}" x="{MARGIN}" y="{12 + LINE_HEIGHT * number}">{escape(text)}</text>'
        for number, (kind, text) in enumerate(rows)
        if text
    ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve">'
    background = '<rect width="100%" height="100%" rx="10" fill="#1a1b26"/>'
    return "\n".join([opening, f"<style>{STYLE}</style>", background, *texts, "</svg>\n"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PATH.write_text(picture(story(Path(scratch).resolve())), encoding="utf-8")
