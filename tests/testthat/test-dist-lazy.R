is_lazy <- function(x) clstats:::describe(x@address)$lazy

# Each call gives for a lazy `d` what it gives for the R matrix, and leaves `d` lazy.
expect_like_square <- function(calls, d, square, type = "double", envir = parent.frame()) {
  for (call in calls) {
    got <- suppressMessages(as_host(eval(call, list(d = d), envir)))
    wanted <- eval(call, list(d = square), envir)
    expect_close(got, wanted, type, deparse1(call))
    labels <- function(x) list(names(x), dimnames(x))
    expect_same(labels(got), labels(wanted), deparse1(call))
  }
  testthat::expect_true(is_lazy(d))
}

sum_calls <- alist(rowSums(d), colSums(d < 2), sum(d < 2), exp(-d^2) %*% w, mean(d))

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("a lazy matrix gives the answers of the stored one, for a", family), {
    skip_without_device()
    x <- with_labels(random_matrix(300L, 3L))
    for (y in list(NULL, with_labels(random_matrix(131L, 3L, seed = 2L)))) {
      d <- distLazy(make(x), y)
      square <- (if (is.null(y)) dist(make(x)) else distance(make(x), y))[]
      expect_s4_class(d, family)
      w <- abs(random_matrix(ncol(d), 3L))
      v <- abs(random_matrix(nrow(d), 2L))
      expect_like_square(alist(
        d[], d[c(5, 2, 2, NA), c(2, 130, 5)], d["r7", ], d[-1, 3:4], d[c(1, 9000, NA)],
        d[cbind(1:100, 100:1)], diag(d), t(d)[1:3, ], head(d), as.matrix(sqrt(d) * v[, 1L]),
        sum(d), range(d), any(d > 5), all(d < 5), anyNA(d), rowMeans(d), colSums(d / 2),
        apply(d, 2L, max), d %*% w, crossprod(v, d), crossprod(d, v[, 1L]), tcrossprod(t(w), d),
        colSums(ifelse(d < 1, d, 0) * v[, 1L]), sweep(d, 2L, w[, 1L])[2:3, ], rowSums(d * square),
        rowSums(gamma(d + 1))
      ), d, square)
      expect_same(d[-1, 3:4, keep = TRUE][], square[-1, 3:4])
    }
  })
}

test_that("it comes at once at any size, and what cannot be stored is refused with its size", {
  skip_without_device()
  x <- random_matrix(1e6L, 2L)
  d <- distLazy(x)
  k <- exp(-d^2)
  expect_identical(dim(k), c(1e6L, 1e6L))
  expect_close(k[999999:1e6, 1:2], unname(exp(-pair_distances(x[999999:1e6, ], x[1:2, ])^2)))
  expect_close(d[1e12 - 1], c(stats::dist(x[999999:1e6, ])))
  expect_output(print(k), "never stored")
  calls <- alist(
    k[], as.dist(d), as.matrix(d), chol(k), d[1, 1] <- 2, d[, -1], median(d), cov(d), cor(k),
    cov.wt(d), prcomp(k)
  )
  for (call in calls) {
    expect_error(eval(call), "needs [48] TB.*rowSums", class = "clstats_error_memory")
  }
  expect_true(is_lazy(d) && is_lazy(k))
  expect_error(dist(gpuMatrix(x)), "distLazy", class = "clstats_error_memory")
})

test_that("as.dist() is that of dist(), and other work stores the matrix", {
  skip_without_device()
  withr::local_options(clstats.assign = "reference")
  d <- distLazy(USArrests, method = "minkowski", p = 3)
  stored <- dist(gpuMatrix(USArrests), "minkowski", p = 3)
  expect_same(without_call(as.dist(d)), without_call(as.dist(stored)))
  half <- d / 2
  expect_identical(which.max(d), which.max(stored))
  expect_false(is_lazy(d))
  d[1, 2] <- 0
  expect_same(half[], stored[] / 2)
})

test_that("later writes to the data or to an operand do not reach it", {
  skip_without_device()
  withr::local_options(clstats.assign = "reference")
  x <- vclMatrix(random_matrix(5L, 2L))
  w <- vclVector(as.double(1:5))
  wanted <- dist(x)[] * 1:5
  d <- distLazy(x) * w
  x[1, 1] <- 100
  w[2] <- 100
  expect_same(d[], wanted)
})

for (form in device_forms()) {
  for (type in types_to_try()) {
    form_tester(form, type)("sums inside the tiled loop are right", {
      withr::local_options(clstats.fusion = "always")
      for (cols in c(3L, 40L)) {
        x <- random_matrix(261L, cols, type) / 4
        x[200L, ] <- x[3L, ] # A fast formula leaves these to direct sums.
        w <- abs(random_matrix(261L, 1L, type))
        d <- distLazy(vclMatrix(x, type = type))
        calls <- if (every_variant()) sum_calls else sum_calls[if (cols == 3L) 4L else 2L]
        expect_like_square(calls, d, d[], type)
        # A work-group that writes past its tile races with the next, and so errs only at times.
        again <- replicate(40L, as_host(eval(calls[[1L]])), simplify = FALSE)
        expect_length(unique(again), 1L)
      }
      expect_match(clstats:::built_programs(), paste0("row_sums.*forms/", form), all = FALSE)
    })
  }
}

test_that("every method serves, with missing values, and the diagonal is zero", {
  skip_without_device()
  x <- sprinkle(abs(random_matrix(140L, 5L)), c(NA, 0), 0.05)
  x[9L, ] <- NA
  methods <- clstats:::metrics()$name
  for (mode in c("auto", "always")) {
    withr::local_options(clstats.fusion = mode)
    for (method in if (every_variant()) methods else c(auto = "cosine", always = "binary")[mode]) {
      square <- dist(vclMatrix(x), method, p = 3)[]
      calls <- alist(d[8:10, 8:10], rowSums(d, na.rm = TRUE))
      if (mode == "auto") {
        calls <- c(calls, alist(
          rowSums(d), colMeans(d, na.rm = TRUE), mean(d, na.rm = TRUE), max(d), max(d, na.rm = TRUE)
        ))
      }
      expect_like_square(calls, distLazy(vclMatrix(x), method = method, p = 3), square)
    }
  }
})

test_that("it stays within the memory limit, and sums in the loop do not depend on that", {
  skip_without_device()
  x <- random_matrix(1500L, 3L)
  w <- abs(random_matrix(1500L, 2L))
  k <- exp(-distLazy(x)^2)
  square <- exp(-dist(gpuMatrix(x))[]^2)
  in_loop <- function() withr::with_options(list(clstats.fusion = "always"), (k %*% w[, 1L])[])
  unlimited <- in_loop()
  limit <- local_memory_limit(2e6)
  used <- usage_of(expect_like_square(alist(d %*% w, range(d), d[1:400, ]), k, square))
  expect_lte(used$peak, limit)
  local_memory_limit(2e5)
  expect_same(in_loop(), unlimited)
  expect_close(unlimited, square %*% w[, 1L])
})

test_that("long chains stay lazy", {
  skip_without_device()
  x <- random_matrix(9L, 2L)
  chain <- function(d) {
    for (step in 1:300) d <- d / (1 + d * d) + step / 64
    d
  }
  d <- chain(distLazy(x))
  expect_like_square(alist(d[], rowSums(d), t(d * 1:9)[2, ]), d, chain(dist(gpuMatrix(x))[]))
  mixed <- distLazy(gpuMatrix(x, type = "float")) * 2 + distLazy(x)
  expect_like_square(alist(d[2:3, ]), mixed, 3 * dist(gpuMatrix(x))[], "float")
})

test_that("a warning comes when the elements are computed", {
  skip_without_device()
  k <- expect_silent(sqrt(distLazy(c(1, 5, 9)) - 1))
  expect_silent(k[1, 2])
  expect_warning(rowSums(k), "NaNs produced")
})

test_that("empty tables give empty matrices", {
  skip_without_device()
  none <- matrix(0, 0L, 2L)
  some <- random_matrix(3L, 2L)
  calls <- alist(d[], sum(d), rowSums(d), colSums(d), d %*% numeric(ncol(d)))
  expect_like_square(calls, distLazy(none), matrix(0, 0L, 0L))
  expect_like_square(calls, distLazy(some, none), matrix(0, 3L, 0L))
})

test_that("saving keeps the data and the method, not the distances", {
  skip_without_device()
  x <- random_matrix(400L, 3L)
  k <- t(exp(-distLazy(x, x[1:300, ], "minkowski", p = 3)) * seq_len(400L))
  for (version in 2:3) {
    saved <- serialize(k, NULL, version = version)
    expect_lt(length(saved), 4 * 8 * length(x))
    restored <- unserialize(saved)
    expect_true(is_lazy(restored))
    expect_same(restored[1:9, ], k[1:9, ])
  }
})

test_that("workers give identical results", {
  skip_without_device()
  x <- random_matrix(701L, 3L)
  w <- abs(random_matrix(701L, 2L))
  k <- exp(-distLazy(vclMatrix(x))^2)
  calls <- alist(
    k %*% w, colSums(k * w[, 1L]), max(k), apply(k, 1L, min),
    withr::with_options(list(clstats.fusion = "always"), k %*% w[, 1L])
  )
  run <- function() lapply(calls, function(call) list(class(out <- eval(call)), as_host(out)))
  alone <- run()
  local_workers()
  launches <- usage_of(shared <- run())$launches
  expect_same(shared, alone)
  expect_lt(launches, 10)
})

test_that("progress rises to the end, and an interrupt leaves the matrix usable", {
  skip_without_device()
  d <- distLazy(random_matrix(3000L, 3L))
  seen <- numeric()
  local_memory_limit(2e6)
  wanted <- clstats:::with_progress_listener(function(share) seen <<- c(seen, share), max(d))
  expect_false(is.unsorted(seen) || any(seen > 1))
  stop_soon <- function() {
    setTimeLimit(elapsed = 0.05, transient = TRUE)
    on.exit(setTimeLimit())
    max(distLazy(random_matrix(3e4L, 3L)))
  }
  expect_error(stop_soon(), "time limit")
  expect_identical(max(d), wanted)
})

test_that("bad arguments are refused", {
  skip_without_device()
  expect_error(distLazy(iris), "Species", class = "clstats_error_type")
  expect_error(distLazy(cars, "manhattan"), "method = ", class = "clstats_error_type")
  expect_error(distLazy(USArrests, cars), "4 columns", class = "clstats_error_shape")
  expect_error(distLazy(cars, method = "nearest"), class = "clstats_error_argument")
  expect_error(distLazy(cars) %*% 1:3, "50 x 50", class = "clstats_error_shape")
})

test_that("sums in the loop see the very distances that subscripts give", {
  skip_without_device()
  withr::local_options(clstats.fusion = "always")
  wide <- random_matrix(140L, 50L)
  wide[2L, ] <- wide[1L, ] # A fast formula leaves this pair, and serves the rest of its cell.
  d <- distLazy(vclMatrix(wide))
  counts <- suppressMessages(vapply(3:20, function(j) sum(d == d[j, 1L]), 0))
  expect_same(counts, rep(4, 18L))
  for (seed in 1:12) {
    d <- distLazy(vclMatrix(random_matrix(200L, 3L, seed = seed)))
    expect_false(anyNA(rowSums(sqrt(max(d) - d))))
  }
})

test_that("a product leaves both factors as they were", {
  skip_without_device()
  withr::local_options(clstats.assign = "copy")
  d <- distLazy(random_matrix(10L, 3L))
  expect_like_square(alist(d %*% d, crossprod(d), tcrossprod(exp(-d), d)), d, d[])
  w <- vclVector(as.double(1:10))
  expect_false(clstats:::describe((d %*% w)@address)$has_views)
  expect_false(clstats:::describe(w@address)$has_views)
  expect_false(clstats:::describe(rowSums(d)@address)$has_views)
})

test_that("a chain that is too long to stay lazy is stored", {
  skip_without_device()
  d <- distLazy(c(1, 5), c(2, 4, 9))
  wanted <- d[] + 5000
  for (step in 1:5000) d <- d + 1
  expect_same(t(d)[], t(wanted))
})
