site_name: pyboot
site_description: "R's bootstrap and maximum likelihood in Python: same seed, same digits"
use_directory_urls: false
exclude_docs: |
  draw.py
  __pycache__/
validation: {anchors: warn}
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions: [pymdownx.superfences, tables, {toc: {permalink: true}}]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warnings: false}
            heading_level: 2
            show_root_toc_entry: false
            show_source: false
            show_bases: false
            separate_signature: true
nav:
  - Home: index.md
  - Learn: [resampling.md, likelihood.md, porting.md, compare.md, python-users.md, validating.md]
  - Look up: [r-to-python.md, differences.md, limits.md, formulas.md, datasets.md, coverage.md, performance.md]
  - Reference:
      - reference/resampling.md
      - reference/likelihood.md
      - reference/models.md
      - reference/tests.md
      - reference/random.md
      - reference/distributions.md
      - reference/summaries.md
      - reference/plots.md
      - reference/general.md
      - reference/bridge.md
  - architecture.md
