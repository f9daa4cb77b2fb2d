for (form in narrow_forms()) {
  test_form <- form_tester(form, "double", "clstats.narrow")

  test_form("distances from residues keep their accuracy on hard data", {
    used <- usage_of(expect_dist(random_matrix(140L, 130L)))
    expect_identical(used[c("narrow", "narrow_cells")], list(narrow = form, narrow_cells = 3))
    for (type in if (every_variant()) real_types else "double") {
      cases <- hard_data(40L, type)
      for (name in names(cases)) expect_dist(cases[[name]], type = type, info = name)
    }
    x <- random_matrix(20L, 40L)
    expect_dist(x * rep_len(c(1e-140, 1, 1e140), 20L))
    expect_dist(round(x * 2^52))
  })

  test_form("angles from residues are right, and NA for rows without a direction", {
    x <- random_matrix(130L, 50L)
    x[3L, ] <- 0
    x[5L, ] <- x[4L, ] + 1e-7 * x[6L, ]
    used <- usage_of(got <- distance(vclMatrix(x), x[c(1:3, 7:9), ], "cosine")[])
    expect_identical(used$narrow, form)
    expect_close(got, base_angles(x, x[c(1:3, 7:9), ], "cosine"), "double")
  })

  test_form("small whole numbers and binary data take one product, and keep their bits", {
    x <- sprinkle(random_matrix(140L, 200L, "integer") + 1990L, NA, 1e-4)
    x[7L, ] <- x[9L, ]
    for (method in c("euclidean", "binary")) {
      if (method == "binary") x <- x > 1995L
      used <- usage_of(got <- device_pairs(x, method, type = typeof(x)))
      expect_identical(used[c("narrow", "moduli")], list(narrow = form, moduli = 0))
      expect_identical(got, base_pairs(x, method))
    }
  })

  test_form("the device lists every pair of cells, in several strips", {
    x <- random_matrix(2200L, 33L, "integer") %% 5L
    used <- usage_of(got <- device_pairs(x, "euclidean", type = "integer"))
    expect_identical(used$narrow_cells, choose(19, 2))
    expect_identical(got, base_pairs(x, "euclidean"))
    some <- 2001:2200
    squares <- outer(rowSums(x[some, ]^2), rowSums(x^2), "+") - 2 * tcrossprod(x[some, ], x)
    expect_identical(distance(vclMatrix(x[some, ]), x)[], sqrt(squares))
  })

  test_form("a pair's bits depend neither on the family, nor the limit, nor the other queries", {
    x <- rbind(random_matrix(200L, 60L, "integer"), sprinkle(random_matrix(100L, 60L), NA, 0.002))
    whole <- dist(vclMatrix(x))[]
    for (rows in list(1:100, 250:260)) {
      expect_identical(distance(vclMatrix(x[rows, ]), x)[], whole[rows, ])
    }
    local_memory_limit(3e6)
    expect_identical(dist(gpuMatrix(x))[], whole)
  })

  test_form("a block on the diagonal has the memory of both sides", {
    x <- random_matrix(130L, 500L)
    x[c(3L, 129L), 7L] <- NA
    x[c(2L, 130L), ] <- x[c(1L, 1L), ]
    local_memory_limit(8.4e6)
    expect_dist(x, make = gpuMatrix)
  })

  test_form("slices of the columns may differ in kind", {
    x <- cbind(random_matrix(9L, 4096L, "integer"), random_matrix(9L, 4100L))
    x[2L, ] <- x[1L, ]
    expect_dist(x)
    expect_dist(x[, 8196:1], make = gpuMatrix)
  })
}

test_that("the fast formula serves any number of columns", {
  skip_without_device("double")
  withr::local_options(clstats.narrow = "none")
  x <- random_matrix(12L, 9000L) + 5
  on_device <- vclMatrix(x)
  launches <- function(data) {
    dist(data)
    usage_of(dist(data))$launches
  }
  expect_dist(x)
  y <- x[12:1, ] + 1
  expect_close(distance(on_device, y, "cosine")[], base_angles(x, y, "cosine"), "double")
  # Only equal rows need the second pass.
  expect_lt(launches(on_device), launches(vclMatrix(x[c(1L, 1:11), ])))
})

test_that("many rows with NA are multiplied, with the bits that other pairs have without them", {
  skip_without_device("double")
  withr::local_options(clstats.narrow = NULL)
  x <- random_matrix(3300L, 100L)
  some <- seq(1L, 3300L, 25L)
  x[1:1650, ] <- sprinkle(x[1:1650, ], c(NA, NaN), 0.2)
  x[some[[2L]], ] <- x[some[[3L]], ]
  x[some[[4L]], 1:2] <- c(Inf, 1e200)
  x[some[[5L]], ] <- NA
  d <- dist(vclMatrix(x))
  expect_match(clstats:::built_programs(), "gram_missing", all = FALSE)
  expect_close(as.vector(as.dist(d[some, some])), base_pairs(x[some, ]), "double")
  expect_identical(distance(vclMatrix(x[3201:3300, ]), x)[], d[3201:3300, ])

  whole <- round(3 * x)
  got <- dist(vclMatrix(whole))[some, some]
  expect_identical(as.vector(as.dist(got)), base_pairs(whole[some, ]))
})

test_that("slices that run on int8 and in double add up the same pairs", {
  skip_without_device("double")
  # At these rates int8 pays only for whole numbers, and not for the short last slice.
  rates <- withr::local_tempfile(lines = "any,portable,3,5e-3,1e-3,1e-3,1000")
  withr::local_options(clstats.rates = rates, clstats.narrow = NULL)
  x <- random_matrix(130L, 4100L, "integer")
  some <- c(1:5, 126:130)
  for (method in c("euclidean", "binary")) {
    used <- usage_of(got <- dist(vclMatrix(x), method)[some, some])
    expect_identical(used[c("moduli", "narrow_cells")], list(moduli = 0, narrow_cells = 3))
    expect_identical(as.vector(as.dist(got)), base_pairs(x[some, ], method))
  }
})

test_that("values that only centring makes whole are not taken for exact", {
  skip_without_device("double")
  x <- matrix(1, 5L, 40L)
  x[1:2, 1L] <- c(1e-20, 3e-20)
  expect_dist(x)
})
