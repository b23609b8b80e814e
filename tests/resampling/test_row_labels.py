"""What a replaced index must not change."""

import numpy as np
import pytest

import pyboot as pb

CARS = pb.data("cars")
LABELLED = {
    "reversed": CARS.iloc[::-1],
    "filtered": CARS[CARS["speed"] > 10],
    "text": CARS.rename(index="car {}".format),
}


def slope(d):
    return pb.coef(pb.lm("dist ~ speed", d))


def parametric(data, fit):
    def simulate(d, fit):
        return d.assign(dist=pb.simulate(fit)["sim_1"])

    return pb.boot(data, slope, 5, sim="parametric", ran_gen=simulate, mle=fit)


def model_based(data, fit):
    return pb.tsboot(data, slope, 5, ran_gen=lambda d, *_: d.assign(dist=pb.simulate(fit)["sim_1"]))


def by_model_matrix(data, fit):
    def loss(d, i):
        return pb.mean((d["dist"] - pb.model_matrix(fit) @ pb.coef(fit)).iloc[i] ** 2)

    return pb.boot(data, loss, 5)


@pytest.mark.parametrize("run", [parametric, model_based, by_model_matrix])
@pytest.mark.parametrize("data", LABELLED.values(), ids=LABELLED)
def test_the_tables_of_an_earlier_fit_line_up_with_the_bootstraps_data(run, data):
    def replicates(d):
        pb.set_seed(1)
        return run(d, pb.lm("dist ~ speed", d)).t

    np.testing.assert_array_equal(replicates(data), replicates(data.reset_index(drop=True)))
    assert pb.simulate(pb.lm("dist ~ speed", data)).index.equals(data.index)


def test_a_panel_whose_index_is_replaced_is_not_indexed_by_its_first_columns():
    panel = pb.data("Grunfeld").set_index(["firm", "year"])
    with pytest.raises(pb.PybootError, match="reset_index"):
        pb.boot(panel, lambda d, i: pb.coef(pb.plm("inv ~ capital", d)), 2)
    with pytest.raises(pb.PybootError, match="reset_index"):
        pb.boot(panel, lambda d, i: len(d), 2, cluster="firm")
