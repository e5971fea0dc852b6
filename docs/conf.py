"""Builds the manual as a searchable site. In the checkout's root: sphinx-build -W -c docs . site"""

from importlib import metadata

project = "unified_factuality"
release = metadata.version(project)
root_doc = "docs/index"
include_patterns = [
    "docs/*.md",
    "CHANGELOG.md",
    "converters/*/README.md",
    "unified_factuality/models/packaged/*/README.md",
    "benchmarks/contrasts/README.md",
]
exclude_patterns = [".*", "site"]
extensions = ["myst_parser"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes = False  # they would turn the hyphens of an option into a dash
html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_show_sourcelink = False
