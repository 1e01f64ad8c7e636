"""Turns the manual's pages into HTML, for the dialogs' Help buttons: FOLDER PAGE.md…"""

import html
import re
import sys
from pathlib import Path

import markdown

STYLE = """
body { max-width: 56em; margin: 2em auto; padding: 0 1em; font: 16px/1.5 sans-serif }
img { max-width: 100% }
table { border-collapse: collapse }
td, th { border: 1px solid #8886; padding: 0.3em 0.6em; text-align: left; vertical-align: top }
pre { background: #8882; padding: 0.6em; overflow-x: auto }
"""

for page in map(Path, sys.argv[2:]):
    text = page.read_text(encoding="utf-8")
    title = html.escape(text.partition("\n")[0].lstrip("# "))
    linked = re.sub(r"\]\(([\w-]+)\.md([#)])", r"](\1.html\2", text)
    body = markdown.markdown(linked, extensions=["tables", "fenced_code", "toc"])
    Path(sys.argv[1], f"{page.stem}.html").write_text(
        f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta name="color-scheme" content="light dark">\n'
        f"<title>{title} – Sparse Denoise</title>\n<style>{STYLE}</style>\n{body}\n</html>\n",
        encoding="utf-8",
    )
