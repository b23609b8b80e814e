"""Where does a port first differ from its R script?

Each script runs under one of the `watchers`, which writes down a `trace` of its statements. The
traces are then matched by `streams`, `variables` and `printed`; `verdict` picks the earliest
difference, `causes` explains it, and `report` words it. `comparing` is the entry.
"""
