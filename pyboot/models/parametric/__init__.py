"""What `nls` and `mle2` share: formulas whose names are parameters as well as variables.

`layout` lines the parameters up as one vector, `variables` finds the rest of the names and picks
the rows, and `expression` turns a formula's side into a function of the parameters.
"""
