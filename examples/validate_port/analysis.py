"""Does one drug give more sleep than the other? The port of analysis.R."""

import numpy as np

import pyboot as pb


def analyse(sleep):
    before = np.asarray(sleep["extra"][sleep["group"] == "1"])
    gain = np.asarray(sleep["extra"][sleep["group"] == "2"]) - before
    b = pb.boot(gain, lambda d, i: pb.mean(d[i]), R=199)
    interval = pb.boot_ci(b, conf=0.9, type="perc").percent
    return {
        "spread": pb.sd(before),
        "gain": pb.mean(gain),
        "se": b.se[0],
        "interval": [interval.lower, interval.upper],
    }
