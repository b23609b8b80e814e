from pathlib import Path

from analysis import analyse

import pyboot as pb


def test_the_port_gives_the_figures_of_the_original(r):
    sleep = pb.data("sleep")
    r.assert_matches(
        lambda: analyse(sleep),
        "source(script, local = TRUE); analyse(sleep)",
        seed=2024,
        script=Path(__file__).with_name("analysis.R"),
        sleep=sleep,
    )
