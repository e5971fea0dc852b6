"""Builds the manual as a searchable site: sphinx-build -W docs site"""

from importlib.metadata import version

project = "unified_factuality"
release = version(project)
extensions = ["myst_parser"]
myst_heading_anchors = 3
highlight_language = "text"
html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_show_sourcelink = False
