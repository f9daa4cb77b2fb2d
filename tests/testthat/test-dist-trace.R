expect_function <- function(f, x, y, type = "double", make = vclMatrix) {
  x <- stored_as(x, type)
  y <- stored_as(y, type)
  got <- distance(make(x, type = type), make(y, type = type), f)[]
  wanted <- by_function(x, y, f)
  expect_equal(got, wanted, tolerance = if (type == "float") 1e-5 else 1e-12, info = deparse1(f))
}

inner <- function(a, b) -sum(a * b)

variants <- loop_variants()
for (name in names(variants)) {
  test_that(sprintf("a function has R's values across cells and slices (%s)", name), {
    type <- local_variant(variants[[name]])
    for (shape in list(c(1, 2), c(131, 33), c(9, 520))) {
      x <- sprinkle(random_matrix(shape[1], shape[2]), NA, 0.3 / shape[2])
      y <- random_matrix(shape[1] + 2, shape[2], seed = 2L)
      w <- seq_len(shape[2]) / 8
      four <- function(a, b) {
        mean(w * abs(a - b), na.rm = TRUE) - max(a * b, na.rm = TRUE) + min(rev(w) + a) +
          sum(ifelse(a > b & !is.na(a), 1, 0.5)) / length(a)
      }
      expect_function(four, x, y, type, matrix_families[[1 + shape[1] %% 2]])
    }
  })
}

test_that("a reduction of one row may be used inside another", {
  skip_without_device()
  for (shape in list(c(130, 3), c(5, 600))) {
    x <- random_matrix(shape[1], shape[2])
    x[2L, 2L] <- NA
    w <- seq_len(shape[2])
    f <- function(a, b) {
      centred <- a - mean(a)
      result <- sum(w * abs(centred / sqrt(sum(centred^2)) - b / max(abs(b), na.rm = TRUE)))
      a * 7 # A step after the result changes nothing.
      result
    }
    expect_function(f, x, x[1:4, ], make = gpuMatrix)
  }
  expect_equal(t(distLazy(x, x[1:4, ], f))[], t(by_function(x, x[1:4, ], f)))
  expect_identical(dim(distance(x[0L, ], x, f)), c(0L, 5L))
  nearest <- apply(by_function(x, x, f)[-2L, ], 1L, which.min)
  expect_identical(knnGpu(x, x, 1, f)$nn.index[-2L], nearest)
})

test_that("the rows' totals stand for sum(a + b) only where that is safe", {
  skip_without_device()
  x <- abs(random_matrix(20L, 5L))
  x[1:2, ] <- rbind(c(1e17, 1, -1e17, 0, 0), c(-1e17, 1, 1e17, 0, 0))
  x[3:5, 1L] <- c(NA, Inf, -1)
  bray <- function(a, b) sum(abs(a - b)) / sum(a + b)
  expect_function(bray, x[-(1:2), ], x[-(1:2), ])
  expect_identical(distance(x, x, bray)[1L, 2L], 2e17)
})

test_that("element-wise functions of every kind are traced, in helpers and behind ::", {
  skip_without_device()
  x <- abs(random_matrix(6L, 3L)) + 0.1
  beta <- 3
  shared <- function(u, v) pmin(u, v, 1.5)
  expect_function(function(a, b) {
    terms <- shared(a, b)^beta + base::pmax(0.5, a, na.rm = TRUE) %% 0.3 + log(a, 3) + round(b, 1)
    if (beta > 2) terms <- terms + pnorm(a, b, lower.tail = FALSE) + atan2(a, b) + xor(a > 1, b > 1)
    max(0, sum(terms + dgamma(a, 2, rate = b)), -1) + sum(as.numeric(is.finite(a)), b, 2)
  }, x, x)
})

test_that("a helper that is kept in a list sees numbers too", {
  skip_without_device()
  x <- random_matrix(6L, 3L)
  parts <- list(unit = 2, inner = list(gap = function(u) if (is.numeric(u)) abs(u) else u))
  expect_function(function(a, b) sum(parts$inner$gap(a - b)) * parts$unit, x, x)
})

test_that("results may be negative or infinite, stored, lazy and as neighbours", {
  skip_without_device()
  x <- round(random_matrix(300L, 4L))
  x[5L, ] <- Inf
  wanted <- by_function(x, x, inner)
  expect_true(all(c(-1, -2, -Inf) %in% wanted))
  expect_identical(distance(x, x, inner)[], wanted)
  near <- knnGpu(x, x, 7, inner)
  expect_identical(near$nn.index, t(apply(wanted, 1L, order))[, 1:7])
  expect_identical(near$nn.dist, t(apply(wanted, 1L, sort, na.last = TRUE))[, 1:7])
  expect_identical(distApply(x, FUN = function(d, rows) d[], method = inner)[[1L]], wanted)
  diag(wanted) <- 0
  for (d in list(dist(vclMatrix(x), inner), distLazy(x, method = inner))) {
    expect_equal(rowSums(d)[], rowSums(wanted))
    expect_warning(sqrt(d)[], "NaNs produced")
    expect_identical(unname(d[]), wanted)
  }
})

test_that("neighbours are right where the first pass leaves rows to the second", {
  skip_without_device()
  x <- sprinkle(round(abs(random_matrix(300L, 6L)) * 9), c(NA, -1), 0.03)
  d <- suppressWarnings(distance(x, x, "bray")[])
  near <- suppressWarnings(knnGpu(x, x, 5, "bray"))
  expect_identical(near$nn.index, t(apply(d, 1L, order))[, 1:5])
})

test_that("dist() takes the lower triangle, and distLazy() refuses an asymmetric function", {
  skip_without_device()
  x <- random_matrix(5L, 3L)
  gap <- function(a, b) sum(a - b)
  wanted <- by_function(x, x, gap)
  expect_equal(device_pairs(x, gap), wanted[lower.tri(wanted)])
  expect_error(distLazy(x, method = gap), "not symmetric", class = "clstats_error_argument")
  expect_equal(t(distLazy(x, x, gap))[], t(wanted))
  expect_equal(rowSums(t(distLazy(x, x, gap)))[], colSums(wanted))
})

test_that("a function is called once, and its numbers are data that a saved matrix keeps", {
  skip_without_device()
  x <- random_matrix(5L, 3L)
  calls <- 0
  w <- c(1, 2, 3)
  power <- 1.2345
  f <- function(a, b) {
    calls <<- calls + 1
    sum(w * abs(a - b))^power
  }
  saved <- serialize(distLazy(x, method = f), NULL)
  expect_identical(calls, 1)
  wanted <- by_function(x, x, f)
  programs <- built_programs()
  w <- c(7, 8, 9)
  power <- 3
  changed <- by_function(x, x, f)
  w <- vclVector(w)
  expect_equal(distance(x, x, f)[], changed)
  expect_identical(grep("traced", setdiff(built_programs(), programs), value = TRUE), character())
  expect_equal(unserialize(saved)[], wanted)
})

test_that("what cannot be traced is an error that names the call and the remedy", {
  refused <- function(body, pattern) {
    f <- as.function(c(formals(inner), substitute(body)), globalenv())
    expect_error(trace_distance(f, list(diag(3))), pattern, class = "clstats_error_argument")
  }
  refused(if (sum(a) > 0) sum(b) else 0, "if \\(sum\\(a\\) > 0\\).*ifelse")
  refused(sum(a) > 0 && sum(b) > 0, "&&.*Write &")
  refused(sum(a[1:2] - b[1:2]), "`a\\[1:2\\]`.*zeros and ones")
  refused(a %*% b, "%\\*%.*sum\\(a \\* b\\)")
  refused(1 - cor(a, b), "`cor`")
  refused(norm(a - b, "2"), "`norm\\(a - b.*sqrt")
  refused(sum(diff(a)), "`diff\\(a\\)`")
  refused(a[is.na(a)] <- 0, "is.na.*ifelse")
  refused(sum(cumsum(a)), "`cumsum`")
  refused(any(a > b), "`any`.*max")
  refused(if (identical(a, b)) 0 else sum(a), "`identical`")
  refused(sum(sapply(a, abs)), "`sapply")
  refused(sum(a / sum(a + b) - b), "both rows.*outside")
  refused(sum(a * 1:2), "length 2.*3 columns")
  refused(sum(a + "); evil("), "one number")
  refused(sum(a) + sum(b) + max(a) + max(b) + min(a), "more than 4")
  refused(abs(a - b), "one number")
  refused(1, "one number")
  refused(sum(Reduce(function(u, k) u * a + k, 1:200, b)), "256 steps")
  refused(no_such_function(a), "no_such_function")
  one_row <- function(a) sum(a)
  expect_error(trace_distance(one_row, list(diag(3))), class = "clstats_error_argument")
})

test_that("workers give the same results, without the function", {
  skip_without_device()
  x <- abs(random_matrix(300L, 4L))
  everything <- function(method) {
    list(
      knnGpu(x, k = 3, method = method), rowSums(distLazy(x, method = method))[],
      unlist(distApply(x, FUN = function(d, rows) d[, 7L], method = method))
    )
  }
  methods <- list(inner, "gower")
  alone <- lapply(methods, everything)
  local_workers()
  expect_identical(lapply(methods, everything), alone)
})

test_that("a function that would take another way with real rows is refused", {
  skip_without_device()
  x <- vclMatrix(abs(random_matrix(20L, 3L)))
  methods <- list(
    function(a, b) sum(ifelse(sum(a) > 0, abs(a - b), 0)),
    function(a, b) sum(ifelse(TRUE, abs(a - b), 0)),
    function(a, b) if (is.double(a)) sum(abs(a - b)) else sum(a != b),
    function(a, b) sum(abs(a - b)) + length(names(a)),
    function(a, b) sum(abs(a - b)) * tryCatch(a[1], error = function(error) 1)
  )
  for (method in methods) {
    expect_error(dist(x, method), "cannot use", class = "clstats_error_argument")
  }
  alike_at_first <- rbind(matrix(0, 8L, 3L), x[])
  one_sided <- function(a, b) sum(pmax(a - b, 0))
  expect_error(distLazy(alike_at_first, method = one_sided), "not symmetric")
})
