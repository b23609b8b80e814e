"""Well-known functions of R that pyboot lacks, and what to use instead.

The table answers ``pb.nlm``, and `as_markdown` makes the manual's table of it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

SAME = "the same, up to rounding"
CLOSE = "close, but not the same"
SAME_ESTIMATES = "the same in the estimates, but perhaps not in their standard errors"
OTHER = "not the same"
NO_FIGURES = ""


class Absent(NamedTuple):
    """R's `names`, what to `use`, and how its `digits` compare with R's."""

    names: str
    use: str
    digits: str


TABLE = (
    Absent("nlm nlminb optimx maxLik", "`pb.optim` or `pb.mle`", CLOSE),
    Absent("constrOptim", "`scipy.optimize.minimize` with `constraints=`", CLOSE),
    Absent("fitdist", "`pb.fitdistr`", CLOSE),
    Absent("simplex", "`scipy.optimize.linprog`", SAME),
    Absent("feols felm", "`pb.plm` or pyfixest", SAME_ESTIMATES),
    Absent("lm_robust", "`pb.lm`, then `pb.coeftest` with `pb.vcovHC` of type HC2", SAME),
    Absent("lm.wfit", "`pb.lm` with `weights=`", SAME),
    Absent("ivreg", "linearmodels' `IV2SLS`", SAME_ESTIMATES),
    Absent("pgmm", "pydynpd", OTHER),
    Absent("NeweyWest vcovHAC", 'statsmodels\' `cov_type="HAC"`', OTHER),
    Absent("hccm sandwich", '`pb.vcovHC` with `type="HC3"` or `"HC0"`', SAME),
    Absent("lmer lme", "statsmodels' `MixedLM`", CLOSE),
    Absent("glmer", "statsmodels' `BinomialBayesMixedGLM` or `GEE`", OTHER),
    Absent("gls", "statsmodels' `GLS` or `GLSAR`", OTHER),
    Absent("glm.nb", "statsmodels' `NegativeBinomial`", CLOSE),
    Absent("polr multinom", "statsmodels' `OrderedModel` or `MNLogit`", CLOSE),
    Absent("zeroinfl tobit censReg survreg", "`pb.mle` with the likelihood written out", CLOSE),
    Absent("rq", "statsmodels' `QuantReg`", CLOSE),
    Absent("coxph", 'statsmodels\' `PHReg` with `ties="efron"`', CLOSE),
    Absent("survfit Surv survdiff", "statsmodels' `SurvfuncRight` and `survdiff`", SAME),
    Absent("gam", "statsmodels' `GLMGam`", OTHER),
    Absent("spline splinefun", "`scipy.interpolate.CubicSpline`, whose ends differ", OTHER),
    Absent("ksmooth", "statsmodels' `KernelReg`, whose bandwidth differs", OTHER),
    Absent("glmnet cv.glmnet randomForest rpart kmeans knn lda", "scikit-learn", OTHER),
    Absent(
        "prcomp princomp",
        "`numpy.linalg.svd` of the centred data",
        "the same, up to signs and the divisor",
    ),
    Absent("step stepAIC add1", "`pb.drop1` and `pb.AIC` in a loop", SAME),
    Absent("vif", "statsmodels' `variance_inflation_factor`, for terms of one column", SAME),
    Absent("dwtest durbinWatsonTest", "statsmodels' `durbin_watson`, which has no p-value", SAME),
    Absent("arima auto.arima", "statsmodels' `ARIMA`", OTHER),
    Absent("ccf adf.test Box.test", "`statsmodels.tsa`, whose defaults differ", OTHER),
    Absent("ts", "a pandas Series with dates", NO_FIGURES),
    Absent("bartlett.test friedman.test", "`scipy.stats.bartlett` or `friedmanchisquare`", SAME),
    Absent("leveneTest", "`scipy.stats.levene`", SAME),
    Absent("mcnemar.test", "statsmodels' `mcnemar` with `exact=False`", SAME),
    Absent("oneway.test", "statsmodels' `anova_oneway`", SAME),
    Absent("pairwise.t.test", "`pb.p_adjust` of `pb.t_test`, which pools no variances", OTHER),
    Absent("power.t.test", "statsmodels' `TTestIndPower`", CLOSE),
    Absent("ptukey qtukey", "`scipy.stats.studentized_range`", CLOSE),
    Absent("rWishart rmvt", "`scipy.stats`, which has its own random stream", OTHER),
    Absent(
        "specify hypothesize generate calculate",
        "`pb.rep_sample_n` or `pb.sample`, as in the porting guide",
        "the same, if the draws keep their order",
    ),
    Absent("rep_slice_sample", "`pb.rep_sample_n`", SAME),
    Absent(
        "vfold_cv",
        "`pb.sample` of the folds' numbers, as in the porting guide",
        "the same, without strata",
    ),
    Absent("initial_split createFolds", "`pb.sample` of the row positions", OTHER),
    Absent("control saddle saddle.distn EEF.profile EL.profile", "`pb.bridge.call`", SAME),
    Absent("glm.diag.plots", "`pb.glm_diag`, and `pb.plot` of the fit", SAME),
    Absent(
        "c seq rep matrix cbind rbind length nrow ncol which order sort unique cumsum diff "
        "ifelse apply sapply lapply outer rev sweep scale",
        "NumPy, as in the porting guide",
        SAME,
    ),
    Absent(
        "exp log sqrt abs min max cumprod solve chol diag det crossprod",
        "NumPy and `numpy.linalg`",
        SAME,
    ),
    Absent("combn rle", "`itertools`, as in the porting guide", SAME),
    Absent("gamma lgamma beta choose factorial digamma trigamma", "`scipy.special`", SAME),
    Absent(
        "data.frame factor table tapply aggregate merge subset cut head na.omit read.csv "
        "prop.table rank duplicated expand.grid mutate filter group_by summarise crossing unnest",
        "pandas, as in the porting guide",
        SAME,
    ),
    Absent("readRDS load", "the package rdata", SAME),
    Absent("cat paste sprintf", "Python's `print` and f-strings", NO_FIGURES),
    Absent(
        "hist boxplot barplot lines points abline curve legend matplot contour ggplot",
        "matplotlib or plotnine",
        NO_FIGURES,
    ),
)


def advice(name: str, public: Iterable[str]) -> str:
    """What to tell someone who asks for a name that pyboot lacks; empty if nothing helps."""
    for row in TABLE:
        if name in row.names.replace(".", "_").split():
            digits = f" Its digits and R's are {row.digits}." if row.digits else ""
            return f"Use {row.use}.{digits} Where R is installed, pb.bridge.call runs the original."
    from pyboot.core.checks import suggestion

    return "" if name.startswith("_") else suggestion(name, public)


def as_markdown() -> str:
    """The table as the manual has it."""
    lines = ["| R | In Python | Its digits and R's |", "|---|---|---|"]
    for row in TABLE:
        names = ", ".join(f"`{name}`" for name in row.names.split())
        lines.append(f"| {names} | {row.use} | {row.digits} |")
    return "\n".join(lines)
