# Within the relative tolerance or the absolute one of the help page, with NA in the same places.
expect_angles <- function(got, wanted, type, info) {
  floor <- if (type == "float") 1e-7 else 1e-18
  near <- which(abs(got - wanted) <= floor)
  expect_close(replace(got, near, wanted[near]), wanted, type, info)
}

variants <- loop_variants()
for (name in names(variants)) {
  for (method in c("cosine", "correlation")) {
    test_that(sprintf("%s is accurate across tiles and on hard data (%s)", method, name), {
      type <- local_variant(variants[[name]])
      data <- c(hard_data(35, type), list(
        two = random_matrix(129, 2), wide = random_matrix(257, 300),
        positive = abs(random_matrix(130, 70)) + 3
      ))
      if (every_variant() || type == "double") data$sliced <- random_matrix(9, 4100) + 1:9
      for (case in names(data)) {
        x <- stored_as(data[[case]], type)
        wanted <- base_angles(x, x, method)
        got <- device_pairs(x, method, type = type, make = matrix_families[[1 + nrow(x) %% 2]])
        expect_angles(got, wanted[lower.tri(wanted)], type, case)
        expect_true(all(got >= 0 & got <= 2, na.rm = TRUE))
      }
    })
  }

  test_that(sprintf("equal rows give 0, and rows with no column in common 1 (%s)", name), {
    type <- local_variant(variants[[name]])
    x <- random_matrix(2, 40, type) * 0:1
    x <- rbind(x[2, ] * 0:1, x[2, ] * 1:0)[c(1, 2, 1), ]
    expect_same(device_pairs(x, "cosine", type = type), c(1, 0, 1))
    expect_same(device_pairs(x, "correlation", type = type)[[2]], 0)
  })
}

test_that("correlation is one minus cor(), in dist() and distance()", {
  skip_without_device()
  x <- with_labels(random_matrix(40, 12, "integer"))
  y <- random_matrix(7, 12, seed = 2)
  expect_equal(dist(gpuMatrix(x), "correlation")[], 1 - stats::cor(t(x)), tolerance = 1e-14)
  got <- distance(block(vclMatrix(x), 3, 30, 1, 12), y, "correlation")
  expect_close(got[], 1 - stats::cor(t(x[3:30, ]), t(y)))
})

test_that("a row without a direction is at distance NA", {
  skip_without_device()
  x <- rbind(1:3, 0, 0.1, c(1, NA, 2), c(1, Inf, 2))
  missing <- function(method) is.na(distance(gpuMatrix(x), rbind(c(2, 1, 5)), method)[, 1])
  expect_identical(missing("cosine"), c(FALSE, TRUE, FALSE, TRUE, TRUE))
  expect_identical(missing("correlation"), c(FALSE, TRUE, TRUE, TRUE, TRUE))
})

test_that("angles depend neither on the scale of a row nor on the memory limit", {
  skip_without_device()
  x <- random_matrix(600, 40)
  for (method in c("cosine", "correlation")) {
    wanted <- device_pairs(x, method)
    expect_same(device_pairs(x * 2^c(-1000, 0, 1000), method), wanted)
    local({
      local_memory_limit(1.5e6)
      expect_same(device_pairs(x, method, make = gpuMatrix), wanted)
    })
  }
})

test_that("abbreviations match the methods of stats first", {
  short <- c(c = "canberra", cos = "cosine", cor = "correlation", s = "sqEuclidean")
  expect_identical(vapply(names(short), check_method, ""), short)
  expect_error(check_method("co"), class = "clstats_error_argument")
})
