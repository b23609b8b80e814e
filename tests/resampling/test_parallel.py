"""Runs on joblib's workers and on a local Dask cluster."""

import contextlib
import os
import pickle
import random
import threading
import time

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyboot as pb
from pyboot.resampling.execution import parallel, worker
from pyboot.resampling.statistic.evaluator import make_evaluator
from tests.helpers import seeded
from tests.resampling.helpers import GROUPS, X

pytestmark = pytest.mark.slow


def local_client(workers, **options):
    from distributed import Client

    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # any free port
    return Client(n_workers=workers, host="127.0.0.1", dashboard_address=None, **options)


@pytest.fixture(scope="module")
def client():
    with local_client(2, threads_per_worker=2, silence_logs=50) as running:
        yield running


@pytest.fixture(params=["joblib", "dask"])
def workers(request):
    if request.param == "dask":
        return {"cl": request.getfixturevalue("client")}
    return {"parallel": "multicore", "ncpus": 2}


def normals(d, *parameters):
    return pb.rnorm(len(d))


RUNS = {
    "strata": lambda **where: pb.boot(
        X, lambda d, i, k: d[i] ** k, 70, strata=GROUPS, k=2, **where
    ),
    "summary": lambda **where: pb.boot(X, pb.median, 200, **where),
    "cluster": lambda **where: pb.boot(X, lambda d, i: d.sum(), 9, cluster=X // 50, **where),
    "predictions": lambda **where: pb.boot(
        X, lambda d, f, j: d[j] @ f[:2], 9, stype="f", m=2, **where
    ),
    "vectorized": lambda **where: pb.boot(X, lambda d, i: d[i], 140, vectorized=True, **where),
    "parametric": lambda **where: pb.boot(X, pb.sd, 9, "parametric", ran_gen=normals, **where),
    "model fit": lambda **where: pb.Boot(pb.lm("dist ~ speed", pb.data("cars")), R=30, **where),
    "blocks": lambda **where: pb.tsboot(X, lambda y: y[:2], 9, 3, "geom", orig_t=False, **where),
    "model": lambda **where: pb.tsboot(X, pb.sd, 9, ran_gen=normals, **where),
}


@pytest.mark.parametrize("name", RUNS)
def test_results_and_state_equal_the_serial_ones(workers, name):
    serial = seeded(RUNS[name])
    state = pb.get_rng_state()
    assert_array_equal(seeded(RUNS[name], **workers).t, serial.t)
    assert_array_equal(pb.get_rng_state(), state)


def test_several_waves(workers, monkeypatch):
    monkeypatch.setattr(parallel, "_WAVE_CELLS", 0)
    assert_array_equal(seeded(RUNS["strata"], **workers).t, seeded(RUNS["strata"]).t)


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_statistic_that_draws_repeats_for_any_number_of_workers(client, vectorized):
    def run(**where):
        with pytest.warns(pb.RDifferenceWarning, match="not those of a serial run"):
            b = seeded(
                pb.boot, X, lambda d, i: pb.rnorm(i.size // 12), 130, vectorized=vectorized, **where
            )
        return np.append(b.t, pb.runif())

    on_two = run(parallel="snow", ncpus=2)
    assert len(set(on_two)) == 131
    assert_array_equal(run(parallel="snow", ncpus=1), on_two)
    assert_array_equal(run(cl=client), on_two)


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
def test_successive_runs_share_no_draws(kind):
    def run():
        b = pb.boot(X, lambda d: pb.runif(5), 4, "parametric", parallel="snow")
        return set(b.t.ravel())

    with pb.with_seed(1, kind=kind), pytest.warns(pb.RDifferenceWarning):
        assert not run() & run()


def test_the_data_reach_each_worker_once(workers, tmp_path):
    log = str(tmp_path / "arrivals")

    def arrive():
        with open(log, "a") as arrivals:
            print(os.getpid(), file=arrivals)
        return Cargo()

    class Cargo:
        def __reduce__(self):
            return arrive, ()

    b = pb.boot(X, lambda d, i, cargo: (os.getpid(), i[0]), 200, cargo=Cargo(), **workers)
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert os.getpid() not in b.t[:, 0]
    assert 1 <= len(arrivals) == len(set(arrivals))


def test_an_exception_comes_back_as_itself(workers):
    last = seeded(pb.boot, X, lambda d, i: i, 150).t[-1]

    class StubbornError(Exception):
        def __init__(self, code, reason):
            super().__init__(reason)
            self.code = code

    def statistic(d, i):
        if (i == last).all():
            raise StubbornError(7, "in the last one")
        return i

    with pytest.raises(StubbornError, match=r"(?s)in the last one.*replicate 150 of 150") as caught:
        seeded(pb.boot, X, statistic, 150, **workers)
    assert caught.value.code == 7
    partial = caught.value.partial
    assert partial.R > 0
    assert_array_equal(pb.boot_array(partial, indices=True), partial.t)


def test_workers_in_this_process_leave_the_stream_alone_after_an_error(tmp_path):
    log = tmp_path / "calls"

    def statistic(d, i):
        if (i == np.arange(12)).all():
            return 0
        with log.open("a") as calls:
            calls.write(".")
        time.sleep(0.05)
        raise OSError

    in_process = {"processes": False, "protocol": "tcp://", "silence_logs": 50}
    with local_client(2, threads_per_worker=2, **in_process) as threads:
        with pytest.raises(OSError, match="replicate"):
            pb.boot(X, statistic, 50, cl=threads)
        calls = log.read_text()
        pb.set_seed(1)
        state = pb.get_rng_state()
    assert log.read_text() == calls
    assert_array_equal(pb.get_rng_state(), state)


def test_warnings_come_back_with_their_count(workers):
    with pytest.warns(pb.PybootWarning, match=r"\(10 times\)"):
        pb.boot(X, lambda d, i: (pb.dnorm(0, sd=-1), i[0])[1], 9, **workers)


def test_a_worker_that_dies_once_costs_nothing(workers, tmp_path):
    serial = seeded(pb.boot, X, lambda d, i: i, 150)
    fatal, marker = serial.t[100], tmp_path / "died"

    def statistic(d, i):
        if (i == fatal).all() and not marker.exists():
            marker.touch()
            os._exit(1)
        return i

    assert_array_equal(seeded(pb.boot, X, statistic, 150, **workers).t, serial.t)
    assert marker.exists()


def test_deaths_at_several_places_do_not_end_a_run(monkeypatch):
    def pool(chunks, receive):  # finishes three chunks, and then dies
        for chunk in chunks[:3]:
            receive(worker.run_chunk(task, chunk))

    task = make_evaluator(X, lambda d, i: i)
    monkeypatch.setattr(parallel.JoblibPlan, "open_pool", lambda *_: contextlib.nullcontext(pool))
    b = seeded(pb.boot, X, task.statistic, 30, parallel="snow", ncpus=2)
    assert_array_equal(b.t, seeded(pb.boot, X, task.statistic, 30).t)


def test_workers_that_die_only_in_company_go_on_alone(monkeypatch):
    def pool(chunks, receive):  # two workers run out of memory, and one does not
        if len(chunks) == 1:
            receive(worker.run_chunk(task, chunks[0]))
        else:
            deaths.append(chunks[0].first)

    task, deaths = make_evaluator(X, lambda d, i: i), []
    monkeypatch.setattr(parallel.JoblibPlan, "open_pool", lambda *_: contextlib.nullcontext(pool))
    with pytest.warns(pb.PybootWarning, match="one at a time"):
        b = seeded(pb.boot, X, task.statistic, 30, parallel="snow", ncpus=2)
    assert_array_equal(b.t, seeded(pb.boot, X, task.statistic, 30).t)
    assert deaths == [0, 0, 1, 1, 2, 2]


def test_a_parallel_run_inside_a_parallel_run(workers):
    def run(**inner):
        with pytest.warns(pb.RDifferenceWarning, match="not those of a serial run"):
            return seeded(
                pb.boot, X, lambda d, i: pb.boot(d[i], pb.mean, 5, **inner).se, 4, **workers
            ).t

    assert_array_equal(run(parallel="multicore", ncpus=2), run())


def test_the_callers_joblib_backend_does_not_matter():
    with joblib.parallel_config(backend="multiprocessing"):
        b = seeded(RUNS["summary"], parallel="multicore", ncpus=2)
    assert_array_equal(b.t, seeded(RUNS["summary"]).t)


def test_a_replicate_that_always_kills_its_worker():
    serial = seeded(pb.boot, X, lambda d, i: i, 150)
    fatal = serial.t[100]

    def statistic(d, i):
        return os._exit(1) if (i == fatal).all() else i

    with pytest.raises(pb.PybootError, match="worker died") as caught:
        seeded(pb.boot, X, statistic, 150, parallel="multicore", ncpus=2)
    assert_array_equal(caught.value.partial.t[:100], serial.t[:100])


def test_a_cluster_without_workers_causes_no_hang(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 0.5)
    with local_client(0) as empty, pytest.raises(pb.PybootError, match="no workers"):
        pb.boot(X, pb.mean, 5, cl=empty)


def test_a_statistic_that_cannot_travel():
    lock = threading.Lock()
    with pytest.raises(pb.PybootError, match="sent to the workers"):
        pb.boot(X, lambda d, i: lock.locked(), 5, parallel="snow", ncpus=2)


MODULE_RNG = np.random.default_rng()


def draw_from_module(d, i):
    return MODULE_RNG.random()


def drawing_statistics(seed):
    from scipy import stats

    rng, old, python = np.random.default_rng(seed), np.random.RandomState(seed), random.Random(seed)
    normal, frozen = np.random.Generator(np.random.Philox(seed)).normal, stats.norm()
    MODULE_RNG.bit_generator.state = np.random.PCG64(seed + 9).state
    np.random.seed(seed)
    random.seed(seed)

    def statistic(d, i, given):
        legacy = [old.rand(), np.random.rand(), frozen.rvs(), python.random()]
        spawned = rng.spawn(1)[0].random()
        return [rng.random(), spawned, normal(), given.random(), draw_from_module(d, i), *legacy]

    return {"statistic": statistic, "given": np.random.default_rng(seed + 5)}


def test_no_draw_of_another_generator_repeats(client):
    def run(arguments, **where):
        with pytest.warns(pb.RDifferenceWarning, match="not those of a serial run"):
            return seeded(pb.boot, X, R=70, **arguments, **where).t

    arguments = drawing_statistics(1)
    on_two = run(arguments, parallel="snow", ncpus=2)
    next_run = run(arguments, parallel="snow", ncpus=2)
    other_seed = run(drawing_statistics(2), parallel="snow", ncpus=1)
    assert len(np.unique([on_two, next_run, other_seed])) == 3 * on_two.size
    assert_array_equal(run(drawing_statistics(1), parallel="snow", ncpus=1), on_two)
    assert_array_equal(run(drawing_statistics(1), cl=client), on_two)


SCRIPT = """
power, cars = 2, pb.data("cars")
formula = "dist ~ I(speed^power) + poly(noise, 1, raw = T)"
noise = np.sin(np.arange(50))

def fit(d):
    return pb.lm(formula, d)

statistic = lambda d, i: pb.coef(fit(d.iloc[i]))
"""


def test_a_formula_finds_the_globals_of_a_script(workers):
    script = {"__name__": "__main__", "pb": pb, "np": np}
    exec(SCRIPT, script)
    serial = seeded(pb.boot, script["cars"], script["statistic"], 9)
    on_workers = seeded(pb.boot, script["cars"], script["statistic"], 9, **workers)
    assert_array_equal(on_workers.t, serial.t)


def test_extra_arguments_follow_their_clusters_on_workers(workers):
    def run(**where):
        return seeded(pb.boot, X, lambda d, i, y: d @ y, 9, cluster=X // 50, y=X[::-1], **where).t

    assert_array_equal(run(**workers), run())


def test_the_jackknife_uses_the_workers_and_the_bar_of_its_run(capsys):
    def mean_and_process(d, i):
        return pb.mean(d[i]), os.getpid()

    x = np.arange(30.0) ** 2
    b = pb.boot(x, mean_and_process, 9, parallel="multicore", ncpus=2, progress=True)
    assert pb.empinf(b) == pytest.approx(x - x.mean())
    assert (pb.empinf(b, index=1) != 0).all()
    assert "Jackknife" in capsys.readouterr().err
    assert (pb.empinf(pickle.loads(pickle.dumps(b)), index=1) == 0).all()
