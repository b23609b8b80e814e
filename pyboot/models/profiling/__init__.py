"""Profiles, and their confidence limits, for any fit that registers a `ProfileSurface`.

A profile holds one parameter at a time away from its estimate and fits the others again. `grids`
choose where to hold it, as R's packages do; `limits` interpolates there, and solves for the limits
where that is not good enough. Bates and Watts (1988), *Nonlinear Regression Analysis*, section 6.1.
"""
