# Data for clustering, and the check of a tree with ties.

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

# Replays the joins by the method's formula: each must be of a closest pair, at its distance.
expect_valid_tree <- function(tree, d) {
  squared <- tree$method == "ward.D2"
  d <- if (squared) d^2 else d
  diag(d) <- Inf
  sizes <- rep(1, nrow(d))
  slots <- joined <- least <- numeric()
  for (step in seq_along(tree$height)) {
    ends <- vapply(tree$merge[step, ], function(name) if (name < 0) -name else slots[name], 0)
    a <- slots[step] <- ends[1]
    b <- ends[2]
    h <- joined[step] <- d[a, b]
    least[step] <- min(d)
    both <- sizes[a] + sizes[b]
    d[a, ] <- d[, a] <- switch(tree$method,
      single = pmin(d[a, ], d[b, ]),
      complete = pmax(d[a, ], d[b, ]),
      average = (sizes[a] * d[a, ] + sizes[b] * d[b, ]) / both,
      mcquitty = (d[a, ] + d[b, ]) / 2,
      median = (d[a, ] + d[b, ]) / 2 - h / 4,
      centroid = (sizes[a] * d[a, ] + sizes[b] * d[b, ] - sizes[a] * sizes[b] * h / both) / both,
      ((sizes[a] + sizes) * d[a, ] + (sizes[b] + sizes) * d[b, ] - sizes * h) / (both + sizes)
    )
    d[b, ] <- d[, b] <- d[a, a] <- Inf
    sizes[a] <- both
  }
  expect_close(joined, least, info = tree$method)
  expect_close(if (squared) tree$height^2 else tree$height, joined, info = tree$method)
  expect_identical(tree$order, stats::order.dendrogram(stats::as.dendrogram(tree)))
}
