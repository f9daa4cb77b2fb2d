rank_methods <- c("spearman", "kendall")

common_part <- function(rows) c(random_matrix(rows, 1, seed = 9L))

# Correlated columns with ties.
tied <- function(rows, cols, seed = 1L) {
  with_labels(round(random_matrix(rows, cols, seed = seed) + 2 * common_part(rows)))
}

for (type in types_to_try()) {
  test_that(paste("Spearman's and Kendall's methods follow base R in", type), {
    skip_without_device(type)
    for (rows in c(7, 64, 301)) {
      values <- list(x = tied(rows, 4), y = tied(rows, 2, 2), v = common_part(rows))
      for (m in rank_methods) {
        expect_like_base(values = values, type = type, families = c("vcl", "mixed"), expression(
          cor(x, method = m), cov(x, method = m), cor(x, y, method = m), cov(y, x, method = m),
          cor(v, -v^3, method = m), cor(x, v, method = m)
        ))
      }
    }
  })
}

test_that("each `use` ranks the rows that base R ranks", {
  skip_without_device()
  values <- list(x = tied(40, 3), y = tied(40, 2, 2))
  values$x[c(3, 47, 50, 5)] <- c(NA, NaN, NA, Inf)
  values$y[9] <- NA
  for (use in c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise")) {
    for (m in rank_methods) {
      both <- c("cov", "cor")
      calls <- c(calls_to(both, x, NULL, use, m), calls_to(both, x, y, use, m))
      if (m == "kendall" && use == "everything") {
        # With NA, base R warns at random. The test of constant columns sees that we do not.
        calls <- lapply(calls, function(one) call("suppressWarnings", one))
      }
      expect_like_base(calls, values, families = "gpu")
    }
  }
})

test_that("constant columns and too few rows give what base R gives", {
  skip_without_device()
  for (x in list(cbind(c(1, 2, 4), 0.1), cbind(1, 2), cbind(c(1, 2, NA), c(5, 5, 1)))) {
    for (use in c("everything", "complete.obs", "pairwise.complete.obs")) {
      for (m in rank_methods) {
        calls <- calls_to(c("cov", "cor"), x, NULL, use, m)
        if (m == "kendall" && use == "everything" && anyNA(x)) {
          # Base R warns here in some calls and not in others, so it judges only the values.
          got <- expect_silent(cor(vclMatrix(x), NULL, use, m))
          expect_close(got[], suppressWarnings(stats::cor(x, NULL, use, m)))
          calls <- calls[1L]
        }
        expect_like_base(calls, list(x = x), families = "vcl")
      }
    }
  }
  expect_error(cor(vclMatrix(1, 2, 2), method = "other"), class = "clstats_error_argument")
})

test_that("Kendall's score is exact where there are more pairs than an integer holds", {
  skip_without_device()
  n <- 1e5
  turned <- c(30001:n, 1:30000)
  score <- choose(n, 2) - 2 * 30000 * 70000
  expect_identical(cov(vclVector(1:n), turned, method = "kendall"), 2 * score)
})

test_that("rank correlations keep to a memory limit", {
  skip_without_device()
  values <- tied(400, 12)
  limit <- local_memory_limit(1.5e5)
  for (m in rank_methods) {
    used <- usage_of(expect_close(cor(gpuMatrix(values), method = m)[], cor(values, method = m)))
    expect_lte(used$peak, limit)
  }
  long <- tied(20000, 2)
  expect_close(cor(gpuMatrix(long), method = "spearman")[], cor(long, method = "spearman"))
  expect_error(cor(gpuMatrix(long), method = "kendall"), class = "clstats_error_memory")
})
