for (type in c("integer", types_to_try())) {
  real <- if (type == "integer") "double" else type
  test_that(paste("apply() sorts each row and column as base R does in", type), {
    skip_without_device(real)
    for (shape in list(c(1, 1), c(1, 5), c(6, 33), c(200, 3), c(16500, 2))) {
      values <- list(
        x = random_matrix(shape[1], shape[2], type),
        y = matrix(awkward_values(prod(shape), type), shape[1])
      )
      for (m in if (shape[1] > 200) 2 else 1:2) {
        expect_exactly_base(values = values, type = real, families = c("vcl", "gpu"), expression(
          apply(x, m, sort), apply(y, m, sort, TRUE, na.last = TRUE), apply(y, m, sort),
          apply(y, m, order, decreasing = TRUE), apply(y, m, rank),
          apply(y, m, base::rank, "keep", "min"), apply(x, m, median), apply(y, m, median),
          apply(y, m, median, na.rm = TRUE), apply(x, m, quantile), apply(x, m, mad),
          apply(y, m, quantile, 0.3, na.rm = TRUE), apply(x, m, stats::mad, low = TRUE)
        ))
      }
    }
  })

  test_that(paste("scans of all elements and of each line follow base R in", type), {
    skip_without_device(real)
    for (shape in list(c(1, 3), c(256, 2), c(257, 3), c(4097, 2), c(530001, 2))) {
      x <- stored_as(whole_matrix(shape[1], shape[2]), type)
      x[length(x) - 1] <- NA
      for_each_sort_form(expect_exactly_base(values = list(x = x), type = real, expression(
        cumsum(x), apply(x, 2, cumsum), apply(t(x), 1, cumsum)
      )))
    }
  })
}

test_that("the other scans run on each line too", {
  skip_without_device()
  values <- list(x = with_labels(1 + random_matrix(300, 3) / 9))
  for (f in c("cumprod", "cummin", "cummax")) {
    expect_like_base(expression(apply(x, 1, f), apply(x, 2, f)), values, views = TRUE)
  }
})

test_that("a line's sum of integers stays NA once it has overflowed", {
  skip_without_device()
  big <- .Machine$integer.max
  values <- list(x = cbind(c(big, 1L, -5L), 1:3), y = cbind(c(1L, NA, 1L), 1:3))
  calls <- expression(apply(x, 2, cumsum), apply(y, 2, cumsum), apply(x, 1, cumsum))
  expect_like_base(calls, values)
})

test_that("the results have base R's names", {
  skip_without_device()
  labels <- list(letters[1:5], LETTERS[1:3])
  named <- list(labels, list(a = labels[[1]], b = NULL), list(a = NULL, b = labels[[2]]))
  for (x in list(whole_matrix(5, 3), matrix(15:1, 5), cbind(1:5, 1:5, 5:1))) {
    for (given in c(named, list(stats::setNames(labels, c("a", "b"))))) {
      dimnames(x) <- given
      for (f in c("sort", "order", "rank", "median", "quantile", "cumsum")) {
        expect_like_base(expression(apply(x, 1, f), apply(x, 2, f)), list(x = x), families = "vcl")
      }
    }
  }
})

test_that("arguments that the device does not know go to the host, and bad ones are refused", {
  skip_without_device()
  expect_like_base(list(x = whole_matrix(5, 3)), calls = expression(
    apply(x, 2, order, 5:1), apply(x, 2, mad, 0), apply(x, 2, sort, dec = TRUE),
    apply(x, 2, sort, partial = 2), apply(x, 2, quantile, numeric()), apply(x, 2, quantile, 2),
    apply(x, 2, sort, simplify = FALSE), apply(x, 2, function(v, keep) v[keep], keep = 2)
  ))
})

test_that("`keep` leaves the result in the family", {
  skip_without_device()
  values <- with_labels(random_matrix(300, 40))
  for (family in names(matrix_families)) {
    x <- matrix_families[[family]](values)
    for (f in c("sort", "order", "rank", "median", "quantile", "mad", "cumsum", "range")) {
      used <- usage_of(kept <- apply(x, 2, f, keep = TRUE))
      expect_match(class(kept), substr(family, 1, 3))
      expect_equal(kept[], apply(values, 2, f), tolerance = tolerance_for("double"), info = f)
      if (family == "vclMatrix") expect_lt(used$downloaded, length(values))
    }
  }
})

test_that("lines go through in batches under a memory limit", {
  skip_without_device()
  values <- whole_matrix(300, 250)
  x <- gpuMatrix(values)
  limit <- local_memory_limit(1e5)
  for (f in c("sort", "rank", "quantile", "cumsum")) {
    for (m in 1:2) {
      used <- usage_of(expect_same(apply(x, m, f), apply(values, m, f), f))
      expect_gt(used$launches, 10)
      expect_lte(used$peak, limit)
    }
  }
  for_each_sort_form(expect_same(cumsum(x)[], cumsum(values)))
})
