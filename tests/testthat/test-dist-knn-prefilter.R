# Returns the cells of queries that the prefilter searched to the end.
expect_same_neighbours <- function(x, query = NULL, k = 4L, method = "euclidean", info = NULL) {
  used <- usage_of(got <- knnGpu(x, query, k, method))
  wanted <- withr::with_options(list(clstats.narrow = "none"), knnGpu(x, query, k, method))
  expect_identical(got, wanted, info = info)
  invisible(used$narrow_cells)
}

for (form in c(narrow_forms(), "float")) {
  test_form <- form_tester(form, "double", "clstats.narrow")

  test_form("the prefilter finds the same neighbours, at the edges of cells and panels", {
    for (shape in list(c(127L, 8L), c(385L, 61L), c(260L, 62L))) {
      x <- random_matrix(shape[[1L]], shape[[2L]])
      expect_identical(expect_same_neighbours(x), ceiling(nrow(x) / 128))
      expect_identical(clstats:::usage()$narrow, form)
      expect_same_neighbours(x, x[1:3, ] + 0.5, k = nrow(x))
    }
    for (method in c("sqEuclidean", "cosine")) {
      expect_identical(expect_same_neighbours(x, method = method), 3)
    }
  })

  test_form("it loses no neighbour that only unrounded rows tell apart", {
    # All rows round alike, or to points on the wrong side of each other.
    centres <- random_matrix(3L, 20L, seed = 2L)[rep_len(1:3, 600L), ]
    for (spread in 2^-c(5, 8, 11, 14, 21, 24, 27)) {
      x <- centres + spread * random_matrix(600L, 20L)
      expect_identical(expect_same_neighbours(x, info = spread), 5)
    }
    shell <- random_matrix(500L, 12L)
    shell <- shell / sqrt(rowSums(shell^2)) * (1 + 1e-9 * seq_len(500L) %% 7L)
    expect_same_neighbours(shell, matrix(0, 1L, 12L))
    expect_same_neighbours(random_matrix(500L, 9L, "integer") %/% 10L)
  })

  test_form("it holds at any scale, with outliers, and gives way to NA", {
    cases <- hard_data(10L, "double")
    cases$underflowing <- cases$offset * 1e-200
    cases$overflowing <- cases$offset * 1e150
    cases$constant <- matrix(1, 140L, 10L)
    for (name in names(cases)) expect_same_neighbours(cases[[name]], info = name)
    zero_row <- rbind(0, cases$duplicates)
    expect_identical(expect_same_neighbours(zero_row, method = "cosine"), 0)
  })

  test_form("cells that defeat it start again, in any block", {
    loose <- random_matrix(1400L, 8L)
    x <- rbind(loose, 1e4 + 1e-4 * loose, loose[1:100, ] + 0.1)
    queries <- x[c(1:128, 1401:1528), ]
    expect_identical(expect_same_neighbours(x, queries), 1)

    # A second block of rows, all as far as the query's second or third neighbour in the first.
    first <- random_matrix(131072L, 8L)
    query <- matrix(0, 1L, 8L)
    radius <- mean(sort(sqrt(rowSums(first^2)))[2:3])
    x <- rbind(first, radius * loose / sqrt(rowSums(loose^2)))
    expect_identical(expect_same_neighbours(x, query), 1)
  })
}
