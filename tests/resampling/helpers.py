"""Data and shortcuts shared by the tests of boot and tsboot."""

import numpy as np

import pyboot as pb

X = np.array([3.0, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487])
GROUPS = np.array([1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2])


def mean_at(d, i):
    return pb.mean(np.asarray(d)[i])


def failing_at(call, error, statistic=mean_at):
    """A statistic that raises `error` on its call number `call`, counted from 0."""
    calls = iter(range(10**9))

    def failing(*args):
        if next(calls) == call:
            raise error
        return statistic(*args)

    return failing
