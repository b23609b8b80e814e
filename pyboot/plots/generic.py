"""The generic ``plot``. Each kind of result registers its own picture."""

from __future__ import annotations

from typing import Any

from pyboot.core.errors import bad_type
from pyboot.core.generics import generic


@generic
def plot(x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Draw the usual picture of a result. R: ``plot``.

    Nothing is shown or saved: call matplotlib's ``show``, or the figure's ``savefig``.

    Parameters
    ----------
    x : result
        What is drawn, and the further arguments, depend on it.

        - `boot`, `tsboot`, `Boot`: a histogram and a Q-Q plot of the replicates. ``index=0`` is the
          statistic's position or name; ``t0`` and ``t`` replace its estimate and replicates;
          ``jack=True`` adds `jack_after_boot`; ``qdist`` is "norm", or "chisq" with ``df``;
          ``nclass`` is the number of bins.
        - `envelope`: the pointwise and the overall band. ``at`` gives the places of the curve's
          points, by default 0, 1, ...; ``t0`` adds the estimated curve.
        - `fitdistr`: the fitted density over a histogram of ``nclass`` bins, or the fitted
          probabilities over the observed shares, and a Q-Q plot against the fit.
        - `lm`, `glm`: residual diagnostics. ``which=(1, 2, 3, 5)`` picks among R's six, by R's
          numbers; ``id_n=3`` extreme rows are labelled, by ``labels_id`` or else the data's index;
          also ``qqline=True``, ``cook_levels=(0.5, 1)``, ``add_smooth=True``, ``iter_smooth``.
        - `boxcox`: the log-likelihood, with its maximum and 95% limits.
        - `profile`: a panel for each parameter, or for those in ``which``, with intervals at
          ``conf=(0.99, 0.95, 0.9, 0.8, 0.5)`` or at signed roots of ``levels``; ``absVal=True``.
        - `TukeyHSD`: the intervals, in a panel for each term.
        - `density`: the curve; ``zero_line=True``.
        - `ecdf`: the steps; ``verticals=False``, ``do_points``.
        - `acf`, `pacf`: the correlogram, with limits at level ``ci=0.95`` for white noise or, with
          ``ci_type="ma"``, for a moving average.
    ax : Axes or sequence of Axes, optional
        Where to draw; by default a new figure. A picture of several panels takes one Axes for
        each, or divides the place of a single one.
    **kwargs
        R's ``main``, ``col``, ``lty``, ``lwd``, ``pch`` and ``cex``; for a single panel ``xlab``,
        ``ylab``, ``xlim`` and ``ylim``; and the properties of a matplotlib line, such as ``alpha``.

    Returns
    -------
    Axes for a single panel, Figure for several

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("aircondit")["hours"], pb.mean, R=999)
    >>> [ax.get_xlabel() for ax in pb.plot(b).axes]
    ['t*', 'Quantiles of Standard Normal']
    """
    rule = (
        "be a result of boot, tsboot, envelope, fitdistr, profile, lm, glm, TukeyHSD, density, "
        "ecdf or acf"
    )
    raise bad_type("The first argument of plot()", rule, x, "For data, use pairs or matplotlib.")
