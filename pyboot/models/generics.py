"""R's generic functions for fitted models. Each model's module registers its methods."""

from __future__ import annotations

from typing import Any

from pyboot.core.generics import generic, no_method
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray


@generic
def fitted(object: Any, /, *args: Any, **kwargs: Any) -> FloatArray:
    """The fitted values, as an array with one for each row used. R: ``stats::fitted``.

    Parameters
    ----------
    object : a fitted model
    model, effect : str, optional
        For `plm` only, as in R.

    Examples
    --------
    >>> pb.fitted(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(3)
    array([-1.849, -1.849,  9.948])
    """
    raise no_method("fitted", object)


@generic
def residuals(object: Any, /, *args: Any, **kwargs: Any) -> FloatArray:
    """The residuals, as an array; also called `resid`. R: ``stats::residuals``.

    Parameters
    ----------
    object : a fitted model
    type : {"working", "response", "deviance", "pearson", "partial"}
        The default is "working" for `lm` and "deviance" for `glm`.

    Examples
    --------
    >>> pb.residuals(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(3)
    array([ 3.849, 11.849, -5.948])
    """
    raise no_method("residuals", object)


resid = residuals


@generic
def predict(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Predictions for the fitted rows or for new data. R: ``stats::predict``.

    Parameters
    ----------
    object : a fitted model, or a result of `poly`
    newdata : DataFrame or dict, optional
        A row with a missing value is predicted as NaN.
    se_fit : bool, default False
        Return a result with ``.fit``, ``.se_fit``, ``.df`` and ``.residual_scale``.
    scale, df : float, optional
        A residual standard deviation to use instead of the fit's, and its degrees of freedom.
    interval : {"none", "confidence", "prediction"}
        For `lm` and `rlm`: return a DataFrame with the columns "fit", "lwr" and "upr".
    level : float, default 0.95
    type : str
        "response" or "terms" for `lm`; "link", "response" or "terms" for `glm`.
    terms : names or positions, optional
        The terms to give with ``type="terms"``.
    na_action : {"na.pass", "na.omit", "na.exclude", "na.fail"}
    pred_var, weights : float or array_like, optional
        The variance of a future response, or the weights that divide the residual variance.

    Examples
    --------
    >>> fit = pb.lm("dist ~ speed", data=pb.data("cars"))
    >>> pb.predict(fit, {"speed": [10, 20]}, interval="confidence").round(2)
        fit   lwr   upr
    1 21.74 15.46 28.03
    2 61.07 55.25 66.89
    """
    raise no_method("predict", object)


@generic
def anova(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Test a fit's terms in turn, or compare nested fits. R: ``stats::anova``.

    Parameters
    ----------
    object, *others : fitted models
    scale : float, default 0
        For several `lm` fits, the residual variance; 0 takes that of the largest model.
    test : {"F", "Chisq", "Cp", None}

    Examples
    --------
    >>> pb.anova(pb.lm("dist ~ speed", data=pb.data("cars")))["F value"].round(3).tolist()
    [89.567, nan]
    """
    raise no_method("anova", object)


@generic
def drop1(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Refit without each term that no other term contains. R: ``stats::drop1``.

    Parameters
    ----------
    object : a fitted model
    scope : formula or list of term labels, optional
        The terms to drop; ``"~ ."`` is all of them.
    scale : float, default 0
        A residual variance, which turns AIC into Mallows' Cp.
    test : {"none", "Chisq", "F"}
    k : float, default 2
        The penalty for each parameter.

    Examples
    --------
    >>> pb.drop1(pb.lm("mpg ~ wt + hp", data=pb.data("mtcars")))["AIC"].round(2).tolist()
    [63.84, 88.43, 73.22]
    """
    raise no_method("drop1", object)


@generic
def update(object: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Fit again with a changed formula or changed arguments. R: ``stats::update``.

    Parameters
    ----------
    object : a fitted model
    formula : str, optional
        A dot on either side stands for what was there.
    **arguments
        Arguments of the fitting function to replace; None removes one.

    Examples
    --------
    >>> fit = pb.lm("mpg ~ wt + hp", data=pb.data("mtcars"))
    >>> pb.coef(pb.update(fit, ". ~ . - hp"))
    (Intercept)          wt
      37.285126   -5.344472
    """
    raise no_method("update", object)


@generic
def deviance(object: Any, /) -> Any:
    """The deviance; for `lm`, the weighted residual sum of squares. R: ``stats::deviance``.

    Parameters
    ----------
    object : a fitted model

    Examples
    --------
    >>> round(pb.deviance(pb.lm("dist ~ speed", data=pb.data("cars"))), 2)
    11353.52
    """
    raise no_method("deviance", object)


@generic
def df_residual(object: Any, /) -> Any:
    """The residual degrees of freedom. R: ``stats::df.residual``.

    Parameters
    ----------
    object : a fitted model

    Examples
    --------
    >>> pb.df_residual(pb.lm("dist ~ speed", data=pb.data("cars")))
    48
    """
    raise no_method("df_residual", object)


@generic
def model_matrix(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """The model matrix of a fit or of a formula. R: ``stats::model.matrix``.

    Parameters
    ----------
    object : a fitted model, or a formula
    data : DataFrame or dict, optional
    contrasts_arg : dict, optional
        For a formula: as `contrasts` in `lm`.
    xlev : dict, optional
        For a formula: the levels that each factor is to have.
    env : dict, optional
        For a formula: more variables and functions.

    Returns
    -------
    pandas.DataFrame
        ``.attrs["assign"]`` holds the term of each column, 0 for the intercept.

    Examples
    --------
    >>> pb.model_matrix("~ g * x", {"g": ["a", "b", "b"], "x": [1, 2, 3]})
      (Intercept) gb x gb:x
    1           1  0 1    0
    2           1  1 2    2
    3           1  1 3    3
    """
    raise no_method("model_matrix", object)


@generic
def hatvalues(model: Any, /) -> FloatArray:
    """The leverage of each row with a positive weight. R: ``stats::hatvalues``.

    Parameters
    ----------
    model : a fit from `lm`, `glm` or `rlm`

    Examples
    --------
    >>> pb.hatvalues(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(4)
    array([0.1149, 0.1149, 0.0715])
    """
    raise no_method("hatvalues", model)


@generic
def rstandard(model: Any, /, *args: Any, **kwargs: Any) -> FloatArray:
    """Residuals scaled to unit variance. R: ``stats::rstandard``.

    Parameters
    ----------
    model : a fitted model
    sd : float, optional
        For `lm`: a residual standard deviation to use instead of the fit's.
    type : str
        For `lm`, "sd.1" or "predictive" (leave-one-out errors); for `glm`, "deviance" or "pearson".

    Examples
    --------
    >>> pb.rstandard(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(4)
    array([ 0.266 ,  0.8189, -0.4013])
    """
    raise no_method("rstandard", model)


@generic
def simulate(object: Any, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Draw new responses from a fitted model. R: ``stats::simulate``.

    Parameters
    ----------
    object : a fitted model
    nsim : int, default 1
    seed : int, optional
        Draw from this seed, and leave the session's random stream as it was.

    Returns
    -------
    pandas.DataFrame
        The columns "sim_1", "sim_2" and so on.

    Examples
    --------
    >>> pb.simulate(pb.lm("dist ~ speed", data=pb.data("cars")), 2, seed=1).shape
    (50, 2)
    """
    raise no_method("simulate", object)


@generic
def profile(fitted: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Hold each parameter away from its estimate, and fit the others again. R: ``profile``.

    Parameters
    ----------
    fitted : a result of `mle`, `mle2`, `nls` or `fitdistr`
    which : names or positions, optional
    maxsteps, alpha, zmax, del_ : optional
        For a likelihood: up to 100 steps of `del_` standard errors (``zmax / 5``) on each side,
        until the signed root of the deviance is `zmax`, which follows from ``alpha=0.01``.
    std_err : float or array_like, optional
        For a likelihood: standard errors to size the steps by, instead of the fit's.
    maxpts, alphamax, delta_t : optional
        For `nls`: the same as `maxsteps`, `alpha` and `del_`.

    Returns
    -------
    Profile
        For `plot`, `confint` and `tidy`. ``pr["a"]`` or ``pr.a`` is the table for a: the signed
        root, "z" or for `nls` "tau", and the value of every parameter.

    Examples
    --------
    >>> treated = pb.data("Puromycin").query("state == 'treated'")
    >>> pr = pb.profile(pb.nls("rate ~ SSmicmen(conc, Vm, K)", treated))
    >>> pb.confint(pr).round(3)
           2.5%    97.5%
    Vm  197.303  229.290
    K     0.047    0.086
    """
    raise no_method("profile", fitted)


@generic
def surface_of(fit: Any, /) -> Any:
    """The deviance of a fit, as a `ProfileSurface` of `profiling`."""
    raise no_method("profile", fit)


@generic
def sigma(object: Any, /) -> Any:
    """The residual standard deviation. R: ``stats::sigma``.

    Parameters
    ----------
    object : a fit from `lm`, `aov`, `glm` or `nls`
        For `glm`, it is the root of the dispersion.

    Examples
    --------
    >>> round(pb.sigma(pb.lm("dist ~ speed", data=pb.data("cars"))), 3)
    15.38
    """
    raise no_method("sigma", object)


@generic
def rstudent(model: Any, /) -> FloatArray:
    """Residuals, each scaled by a fit that leaves its row out. R: ``stats::rstudent``.

    Parameters
    ----------
    model : a fit from `lm`, `aov` or `glm`

    Examples
    --------
    >>> pb.rstudent(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(4)
    array([ 0.2635,  0.8161, -0.3978])
    """
    raise no_method("rstudent", model)


@generic
def cooks_distance(model: Any, /) -> FloatArray:
    """How far the coefficients move when each row is left out. R: ``stats::cooks.distance``.

    Parameters
    ----------
    model : a fit from `lm`, `aov` or `glm`

    Examples
    --------
    >>> pb.cooks_distance(pb.lm("dist ~ speed", data=pb.data("cars")))[:3].round(4)
    array([0.0046, 0.0435, 0.0062])
    """
    raise no_method("cooks_distance", model)
