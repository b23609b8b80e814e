import time

import numpy as np
import pandas as pd

import pyboot as pb


def statistics(frame, rows):
    shares = frame["each"].to_numpy()[rows]
    return [pb.mean(shares), pb.sd(shares), pb.median(shares)]


def main():
    started = time.time()
    pb.set_seed(21)
    amounts = pb.runif(30, 10, 50).round(1)
    guests = pb.rpois(30, 2) + 1
    bills = pd.DataFrame({"total": amounts, "size": guests})
    bills["each"] = bills["total"] / bills["size"]
    result = pb.boot(bills, statistics, R=120)
    interval = pb.boot_ci(result, index=1, type="perc")

    line = pb.lm("total ~ size", bills)
    errors = pd.Series(pb.resid(line))
    order = pb.sample(range(30))
    response = pd.Series(pb.fitted(line)) + errors.to_numpy()[order]
    refit = pb.lm("total ~ size", bills.assign(total=response))

    stderr = pb.sd(bills["each"]) / np.sqrt(len(bills))
    incomplete = pd.Series([*amounts[:5], np.nan])
    average = pb.mean(incomplete)

    pb.set_seed(4)
    pairs = pb.mvrnorm(20, [0, 1], np.array([[2, 1], [1, 3]]))

    print(bills["each"].describe())
    print("SEs:", result.se.round(3))
    print(f"95% interval: [{interval.percent.lower:.2f}, {interval.percent.upper:.2f}]")
    print(pb.coef(refit))
    print(f"s.e. = {stderr:.3f}; mean with a gap = {average}")
    print("Correlation:", pb.cor(pairs[:, 0], pairs[:, 1]))
    print(f"Took {time.time() - started:.3f} s")


if __name__ == "__main__":
    main()
