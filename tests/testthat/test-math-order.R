for (type in c("integer", types_to_try())) {
  real <- if (type == "integer") "double" else type
  test_that(paste("sort() and order() are base R's at any length in", type), {
    skip_without_device(type)
    for (count in c(0, 1, 2, 32, 33, 193, 2048, 4097, 16384, 40001)) {
      values <- list(x = awkward_values(count, type))
      for_each_sort_form(forced = count > 2048 || every_variant(), {
        expect_exactly_base(values = values, type = real, expression(
          sort(x), sort(x, TRUE, TRUE), 1 / sort(x, na.last = FALSE)[], order(x),
          order(x, decreasing = TRUE), order(x, decreasing = TRUE, na.last = FALSE)
        ))
      })
    }
  })

  test_that(paste("rank() treats ties and missing values as base R does in", type), {
    skip_without_device(type)
    x <- awkward_values(300, type)
    names(x) <- paste0("n", seq_along(x))
    for (ties in c("average", "first", "last", "max", "min")) {
      for (na in list(TRUE, FALSE, NA, "keep")) {
        expect_exactly_base(expression(rank(x, na, ties)), list(x = x), real)
      }
    }
  })
}

test_that("the sort is right however the keys' bits are spread", {
  skip_without_device()
  z <- c(random_matrix(5000, 1))
  runs <- function(size) sample(rep(seq_len(5000 / size), each = size) + 1e-13 * rev(seq_len(size)))
  inputs <- withr::with_seed(1, c(lapply(c(5, 63, 64, 65, 66, 100, 127, 129, 250), runs), list(
    sign(z) + 1e-12 * z, 1e9 + z, round(z), round(z, 1), 2^round(100 * z), sort(z), rep(pi, 5000),
    rep(NA_real_, 5000), c(NA, rep(0, 4999)), -abs(z), c(0, 3 + z^2, NA),
    c(1e-3 * z + 1, 1e5), c(1e300, 1 + 1e-9 * z), c(5e-324 * round(9 * z), NA),
    c(1 + 2^-52, rep(1, 200), z), c(rep(1, 100), 1 + 2^-52, rep(1, 3), z)
  )))
  for (x in inputs) {
    for_each_sort_form(expect_exactly_base(values = list(x = x), expression(
      order(x), order(x, decreasing = TRUE, na.last = FALSE)
    )))
  }
})

test_that("ordinary data, and few distinct values, need only their leading digits", {
  skip_without_device()
  z <- c(random_matrix(5000, 1))
  launches <- function(values) usage_of(sort(vclVector(values), keep = TRUE))$launches
  all_digits <- launches(c(1e5, 1 + 1e-9 * z))
  for (values in list(z, round(9 * z) / 7, c(NA, 1e9 + z), round(z))) {
    expect_lt(launches(values), all_digits / 2)
  }
})

test_that("matrices, views, logicals, names and distances sort as their R values do", {
  skip_without_device()
  values <- list(x = with_labels(whole_matrix(9, 7)), v = c(3, NA, 1), l = c(TRUE, NA, FALSE, TRUE))
  calls <- expression(sort(x), order(x), rank(x), sort(v), sort(l), order(l), rank(l))
  for (views in c(FALSE, TRUE)) expect_exactly_base(calls, values, "double", c("vcl", "gpu"), views)
  expect_like_base(list(v = c(a = 3, b = 1, c = NA, d = 3)), calls = expression(
    sort(v), sort(v, TRUE, FALSE), sort(v, method = "radix"),
    sort(v, NA), rank(v, "some"), rank(v, ties.method = "m"), order(v, method = "none"),
    sort(v, method = "none"), order(v, NULL)
  ))
  d <- dist(vclMatrix(whole_matrix(9, 2)))
  expect_same(suppressMessages(sort(d)), sort(d[]))
})

test_that("order() takes several keys, of which some may be R's", {
  skip_without_device()
  values <- list(
    a = sprinkle(c(whole_matrix(500, 1)), NA), b = c(random_matrix(500, 1, "logical")),
    c = sprinkle(c(random_matrix(500, 1, "integer", 3)), NA, seed = 4)
  )
  f <- factor(rep_len(c("z", "y", NA), 500))
  expect_like_base(values = values, families = c("vcl", "mixed"), expression(
    order(a, b, c), order(b, a, decreasing = TRUE), order(a, c, na.last = NA), order(f, a),
    order(a, c, decreasing = c(TRUE, FALSE), method = "radix"), order(as.character(f), a),
    order(a, 500:1 / 7, na.last = FALSE), order(a, 1:3), order(a, decreasing = NA)
  ))
})

test_that("`keep` leaves the result in the family, and moves nothing", {
  skip_without_device()
  values <- awkward_values(5000)
  for (family in c("vcl", "gpu")) {
    x <- as_device(values, family = family)
    used <- usage_of(kept <- list(
      sort(x, keep = TRUE), order(x, na.last = NA, keep = TRUE), rank(x, keep = TRUE)
    ))
    expect_identical(vapply(kept, class, ""), paste0(c("d", "i", "d"), family, "Vector"))
    expect_same(in_r(kept), list(sort(values), order(values, na.last = NA), rank(values)))
    if (family == "vcl") expect_lt(used$downloaded + used$uploaded, 1000)
  }
  expect_error(sort(x, keep = NA), class = "clstats_error_argument")
})

test_that("what the device cannot sort is sorted on the host", {
  skip_without_device()
  values <- c(whole_matrix(20000, 1))
  x <- gpuVector(values)
  expect_same(sort(x, partial = 5), sort(values, partial = 5))
  expect_same(sort(x, index.return = TRUE), sort(values, index.return = TRUE))
  at_random <- function(x) withr::with_seed(1, rank(x, ties.method = "random"))
  expect_same(at_random(x), at_random(values))
  z <- matrix(c(2i, 1, 1i, 0), 2)
  expect_same(list(sort(vclMatrix(z)), order(vclMatrix(z))), list(sort(z), order(z)))
  local_memory_limit(1e5)
  expect_same(list(order(x), rank(x)), list(order(values), rank(values)))
  expect_s4_class(sort(x, keep = TRUE), "dgpuVector")
})

test_that("a sort fits the memory that its help page asks for", {
  skip_without_device()
  values <- c(random_matrix(50000, 1))
  x <- gpuVector(values)
  limit <- local_memory_limit(50 * length(x))
  used <- usage_of(found <- list(sort(x), order(x, x, x), rank(x)))
  expect_same(found, list(sort(values), order(values), rank(values)))
  expect_gt(used$launches, 30)
  expect_lte(used$peak, limit)
})

test_that("R's objects get base R's order() and rank()", {
  table <- data.frame(keep = c(2, 1, 2), b = c("z", "y", "x"))
  expect_identical(do.call(order, table), c(2L, 3L, 1L))
  expect_identical(order(), base::order())
  expect_identical(rank(table$keep, ties = "max"), c(3L, 1L, 3L))
})
