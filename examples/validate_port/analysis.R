# Does one drug give more sleep than the other? Ten patients took both.
analyse <- function(sleep) {
  before <- sleep$extra[sleep$group == 1]
  gain <- sleep$extra[sleep$group == 2] - before
  b <- boot::boot(gain, function(d, i) mean(d[i]), R = 199)
  list(spread = sd(before), gain = mean(gain), se = sd(b$t),
       interval = boot::boot.ci(b, conf = 0.9, type = "perc")$percent[4:5])
}
