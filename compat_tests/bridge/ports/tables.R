library(dplyr)
set.seed(10)
df <- data.frame(id = rep(c(7, 2, 9, 4), each = 5), count = rpois(20, 4), x = runif(20))
df$x[c(3, 11)] <- NA
df <- df %>% mutate(dens = count / 2^2, xc = x - mean(x, na.rm = TRUE))
mean(df$x)
top <- df %>% filter(!is.na(x)) %>% arrange(x) %>% head(5)
top
who <- unique(df$id)
chosen <- sample(who, 2)
sub <- df[df$id %in% chosen, ]
total <- sum(sub$count)
cat(sprintf("total = %d of %d\n", total, sum(df$count)))
w <- c(1, 1, 2, 4)
w2 <- w
w2[1] <- 0.5
weighted.mean(who, w) - weighted.mean(who, w2)
perm <- df
perm$count <- df$count[sample(20)]
cor(perm$count, df$count)
