unsigned <- function(found) {
  for (name in intersect(c("rotation", "x"), names(found))) found[[name]] <- abs(found[[name]])
  found
}

test_that("prcomp() agrees with stats, up to signs", {
  skip_without_device()
  arguments <- list(
    list(), list(scale. = TRUE), list(center = FALSE, retx = FALSE),
    list(rank. = 2), list(tol = 0.1), list(center = FALSE, scale. = TRUE),
    list(center = 1:4), list(scale. = 4:1)
  )
  for (given in arguments) {
    found <- do.call(prcomp, c(list(vclMatrix(USArrests)), given))
    wanted <- do.call(prcomp, c(list(USArrests), given))
    expect_alike(unsigned(found), unsigned(wanted))
  }
})

for (type in real_types) {
  test_that(paste("prcomp() agrees with stats over shapes, families and magnitudes in", type), {
    skip_without_device(type)
    far <- if (type == "float") 2^80 else 2^600
    for (shape in list(c(2, 1), c(9, 30), c(32768, 3), c(32769, 3))) {
      for (size in c(1, 2^-20, far, 1 / far)) {
        x <- size * stored_as((random_matrix(shape[[1L]], shape[[2L]]) + 3) * rep(
          seq_len(shape[[2L]]),
          each = shape[[1L]]
        ), type)
        wanted <- unsigned(prcomp(x, rank. = 1))
        for (family in matrix_families) {
          found <- unsigned(prcomp(family(x, type = type), rank. = 1))
          for (name in c("sdev", "center", "x")) {
            expect_alike(found[[name]] / size, wanted[[name]] / size, type)
          }
          expect_alike(found$rotation, wanted$rotation, type)
        }
      }
    }
  })
}

test_that("prcomp() refuses constant and missing data", {
  skip_without_device()
  expect_error(prcomp(vclMatrix(cbind(0.1, 1:3)), scale. = TRUE), class = "clstats_error_argument")
  expect_error(prcomp(vclMatrix(airquality)), class = "clstats_error_nonfinite")
})

test_that("a small prcomp() builds none of the programs for large factorisations", {
  skip_without_device()
  built <- in_fresh_r(function() {
    stats::prcomp(clstats::vclMatrix(matrix(sin(seq_len(2000 * 50)^2), 2000)), scale. = TRUE)
    clstats:::built_programs()
  })
  expect_match(grep("linalg/", built, value = TRUE), "linalg/(two_sided|standardise)$")
  expect_lte(length(built), 5L)
})
