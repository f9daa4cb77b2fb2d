# Data for clustering.

# Rows round `count` centres, which lie `apart` times as far apart as the rows spread.
blobs <- function(rows, cols, count, apart = 4, seed = 1L) {
  withr::with_seed(seed, {
    centres <- matrix(stats::rnorm(count * cols, sd = apart), count)
    centres[sample(count, rows, TRUE), , drop = FALSE] + stats::rnorm(rows * cols)
  })
}

# Whole numbers below `side`, with masses of ties and duplicates.
lattice <- function(rows, cols, side, seed = 1L) {
  withr::with_seed(seed, matrix(sample(side, rows * cols, TRUE) - 1, rows))
}

# The values of `clstats.narrow` that choose each filter of the searches, and none.
search_filters <- function() c("none", if (deviceHasDouble()) narrow_forms())
