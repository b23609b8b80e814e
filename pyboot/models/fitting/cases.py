"""The cases of a fitted distribution: the values in its sample."""

from pyboot.core.types import FloatArray, IntArray
from pyboot.models.fitting.result import FitdistrResult
from pyboot.models.refittable import Refittable, refittable


@refittable.register(FitdistrResult)
class SampleCases(Refittable):
    fit: FitdistrResult
    supports, is_one_sample = ("parametric", "case"), True

    def __init__(self, fit: FitdistrResult) -> None:
        super().__init__(fit, fit.n)
        self.response = fit.data

    def refit(self, rows: IntArray) -> FitdistrResult:
        return self.fit.refit(self.response[rows])

    def refit_response(self, response: FloatArray) -> FitdistrResult:
        return self.fit.refit(response)

    def simulate(self) -> FloatArray:
        return self.fit.simulate()
