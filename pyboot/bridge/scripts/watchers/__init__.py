"""What runs inside a script's own process: ``watch.R`` for R, and `watch` for Python.

Both append two lines of JSON to ``steps.jsonl`` for each top-level statement: ``{"begin": [first
line, last line]}``, and then the fields of a `trace.Step`. What the script prints goes to
``printed.txt``, and each step says how far that file has grown. The constants in `values` have
twins in ``watch.R``, and are part of the format of recordings.
"""
