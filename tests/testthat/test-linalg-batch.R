# Every member has LAPACK's test ratio below 30.
expect_factors <- function(r, x, type) {
  r <- array(r, dim(x))
  map_members(function(r, x) {
    expect_reproduces(crossprod(r), x, type, nrow(x))
    expect_true(all(r[lower.tri(r)] == 0) && all(diag(r) > 0))
  }, r, x)
}

expect_solutions <- function(a, found, b, type) {
  map_members(function(a, x, b) {
    expect_small_ratio(a %*% x - b, nrow(a), type, norm(a, "1") * norm(x, "1"), nrow(a))
    0
  }, a, array(found, dim(b)), b)
}

upper_part <- function(x) x * upper.tri(x, diag = TRUE)

check_batches <- function(orders, type, make = vclMatrix) {
  put <- function(x) make(side_by_side(x), type = type)
  for (n in orders) {
    x <- definite_batch(n, 3L, type)
    unread <- map_members(function(x) replace(x, lower.tri(x), NaN), x)
    r <- cholBatch(put(unread))
    expect_identical(class(r), class(put(x)))
    expect_factors(r[], x, type)

    a <- random_batch(n, n, 3L, type)
    b <- random_batch(n, 2L, 3L, type, seed = 2L)
    expect_solutions(a, solveBatch(put(a), put(b), tol = 0)[], b, type)
    expect_solutions(a, solveBatch(put(a))[], array(diag(n), dim(a)), type)
    upper <- map_members(upper_part, x)
    expect_solutions(upper, backsolveBatch(put(unread), put(b))[], b, type)
    expect_solutions(map_members(t, upper), backsolveBatch(put(unread), put(b), TRUE)[], b, type)
  }
}

for (type in real_types) {
  test_that(paste("every member is factored and solved in", type), {
    skip_without_device(type)
    check_batches(c(1:7, 16L, 17L, 33L, 65L), type)
    check_batches(9L, type, gpuMatrix)
  })

  test_that(paste("gemmBatch() multiplies each pair of members in", type), {
    skip_without_device(type)
    shapes <- list(c(1, 1, 1), c(5, 3, 7), c(4, 9, 1), c(2, 2, 300), c(50, 47, 49))
    cases <- expand.grid(shape = shapes, flip_a = c(FALSE, TRUE), flip_b = c(FALSE, TRUE))
    .mapply(dots = cases, MoreArgs = NULL, function(shape, flip_a, flip_b) {
      a <- random_batch(shape[[1L]], shape[[3L]], 5L, "integer")
      b <- random_batch(shape[[3L]], shape[[2L]], 5L, "integer", seed = 2L)
      put <- function(x, flip) {
        vclMatrix(side_by_side(if (flip) map_members(t, x) else x), type = type)
      }
      got <- gemmBatch(put(a, flip_a), put(b, flip_b), flip_a, flip_b, batch = 5)
      expect_same(got[], side_by_side(map_members(`%*%`, a, b)), toString(shape))
    })
  })
}

test_that("work-groups that share a member agree, on any device", {
  skip_without_device("float")
  withr::local_options(clstats.form = "portable")
  check_batches(if (every_variant()) c(1L, 16L, 17L, 32L, 33L, 64L, 65L) else c(3L, 19L), "float")
  x <- definite_batch(300L, 2L, "float")
  expect_factors(cholBatch(vclMatrix(side_by_side(x), type = "float"))[], x, "float")
})

test_that("many tiny members take a work-item each, and the first to fail is found", {
  skip_without_device("float")
  withr::local_options(clstats.form = "portable")
  few <- definite_batch(3L, 7L, "float")
  count <- 70007L
  many <- function(x) matrix(x, 3L, length(x) / 21L * count)
  x <- vclMatrix(many(few), type = "float")
  expect_equal(cholBatch(x)[], many(map_members(chol, few)), tolerance = 1e-5)
  wanted <- many(map_members(function(a) solve(a, 1:3), few))
  expect_equal(solveBatch(x, 1:3), wanted, tolerance = 1e-5)
  x[1L, 3L * c(50000L, count) - 2L] <- -1
  expect_error(cholBatch(x), "^member 50000: ", class = "clstats_error_indefinite")
})

test_that("members that are too large for a work-group go one by one", {
  skip_without_device()
  in_blocks(check_batches(6L, "double", gpuMatrix))
})

test_that("a small matrix takes one launch, its checks included", {
  skip_without_device()
  a <- vclMatrix(definite_batch(5L, 1L)[, , 1L])
  b <- vclVector(as.double(1:5))
  for (call in alist(chol(a), solve(a), solve(a, b), solve(a, 1:5), backsolve(a, b), det(a))) {
    before <- clstats:::usage()$launches
    eval(call)
    expect_equal(clstats:::usage()$launches - before, 1, info = deparse(call))
  }
})

test_both_ways("a member that fails is named, or is NA and spares the rest", {
  skip_without_device()
  good <- rbind(c(4, 2), c(2, 10))
  cases <- list(
    list(cholBatch, chol, rbind(c(1, 2), c(2, 1)), "indefinite", "order 2 "),
    list(cholBatch, chol, matrix(NA, 2, 2), "indefinite", "order 1 "),
    list(solveBatch, solve, matrix(1, 2, 2), "singular", "U\\[2,2\\]"),
    list(solveBatch, solve, diag(c(1, 2^-60)), "singular", "number = 8.67"),
    list(solveBatch, solve, diag(c(1, Inf)), "nonfinite", "infinite"),
    list(
      function(r, ...) backsolveBatch(r, vclVector(c(1, 2)), ...), function(r) backsolve(r, 1:2),
      diag(1:0), "singular", "diagonal \\[2\\]"
    )
  )
  for (case in cases) {
    x <- vclMatrix(cbind(good, case[[3L]], good, case[[3L]]))
    pattern <- paste0("^member 2: .*", case[[5L]])
    error <- expect_error(case[[1L]](x), pattern, class = paste0("clstats_error_", case[[4L]]))
    expect_equal(error$member, 2)
    one <- as.matrix(case[[2L]](good))
    expect_close(case[[1L]](x, errors = "NA")[], cbind(one, one + NA, one, one + NA))
  }
})

test_that("each member's condition is estimated as base R estimates it", {
  skip_without_device()
  for (n in c(1L, 2L, 5L, 12L, 40L)) {
    a <- random_matrix(n, n, seed = n)
    error <- expect_error(solveBatch(a, tol = 2), class = "clstats_error_singular")
    expect_equal(error$rcond / rcond(a), 1, tolerance = 1e-8)
  }
})

test_that("members at the ends of the range are scaled each by itself", {
  skip_without_device("double")
  a <- rbind(c(1, 1), c(-1, 1))
  scales <- 2^c(1023, 0, -1070)
  found <- solveBatch(outer(a, scales), outer(cbind(c(1, 1)), scales))
  expect_same(found, array(c(0, 1), c(2, 1, 3)))
})

test_that("arrays give arrays, and one right side serves every member", {
  skip_without_device()
  x <- definite_batch(4L, 3L)
  dimnames(x) <- list(NULL, NULL, LETTERS[1:3])
  named <- function(values) `dimnames<-`(values, list(NULL, NULL, LETTERS[1:3]))
  b <- random_batch(4L, 2L, 3L)
  expect_alike(cholBatch(x), array(map_members(chol, x), dim(x), dimnames(x)))
  expect_alike(solveBatch(x), named(map_members(solve, x)))
  expect_alike(solveBatch(x, b), named(map_members(solve, x, b)))
  expect_alike(gemmBatch(x, b), named(map_members(`%*%`, x, b)))
  first <- b[, , 1L, drop = FALSE]
  expect_alike(backsolveBatch(x, first), named(map_members(backsolve, x, first)))
  expect_alike(gemmBatch(first, x, TRUE), named(map_members(crossprod, first, x)))
  expect_same(diagBatch(x), apply(x, 3L, diag))

  wanted <- side_by_side(map_members(function(a) solve(a, 1:4), x))
  on_device <- vclMatrix(side_by_side(x))
  expect_alike(solveBatch(on_device, 1:4), wanted)
  expect_alike(solveBatch(x, gpuVector(1:4))[], wanted)
  expect_alike(gemmBatch(on_device, wanted)[], matrix(1:4, 4, 3))
  expect_alike(gemmBatch(solveBatch(on_device), 1:4)[], wanted)
})

test_that("views, integers and triangles are batches too", {
  skip_without_device()
  x <- map_members(function(z) crossprod(z) + diag(3), random_batch(3L, 3L, 4L, "integer"))
  padded <- stored_as(rbind(NA, cbind(NA, side_by_side(x), NA), NA), "integer")
  for (make in matrix_families) {
    for (type in c("integer", "double")) {
      view <- block(make(padded, type = type), 2, 4, 2, 13)
      expect_factors(cholBatch(view)[], x, "double")
      expect_alike(solveBatch(view, view)[], matrix(diag(3), 3, 12))
      expect_same(gemmBatch(view, view)[], side_by_side(map_members(`%*%`, x, x)))
      expect_same(diagBatch(view)[], stored_as(apply(x, 3L, diag), type))
    }
  }
  kernel <- exp(-dist(vclMatrix(c(0, 1, 3))))
  expect_alike(cholBatch(kernel)[], chol(kernel[]))
})

test_that("`diagBatch<-` recycles, and assigns as `diag<-` does", {
  skip_without_device()
  withr::local_options(clstats.assign = "copy")
  with_diagonals <- function(x, value) {
    diagBatch(x) <- value
    x
  }
  environment(with_diagonals) <- globalenv()
  values <- array(0L, c(2, 2, 3))
  for (x in list(values, vclMatrix(side_by_side(values)), gpuMatrix(side_by_side(values)))) {
    for (value in list(0.5, 1:2, vclMatrix(1:6, 2))) {
      y <- with_diagonals(x, value)
      expect_equal(c(y[]), c(map_members(function(v) diag(c(v)), array(value[], c(2, 1, 3)))))
    }
    expect_identical(c(x[]), c(values))
    expect_error(diagBatch(x) <- 1:3, class = "clstats_error_shape")
  }
})

test_that("a batch that is larger than the memory limit goes through in parts", {
  skip_without_device()
  x <- definite_batch(8L, 200L)
  all_of <- function() list(cholBatch(x), solveBatch(x, 1:8), gemmBatch(x, x))
  whole <- all_of()
  gc()
  withr::local_options(clstats.memory_limit = clstats:::usage()$in_use + 5e4)
  expect_identical(all_of(), whole)
  x[, , 177L] <- 0
  expect_error(solveBatch(x), "^member 177: ", class = "clstats_error_singular")
})

test_that("what is not a batch is refused", {
  skip_without_device()
  x <- vclMatrix(1, 2, 6)
  shapes <- alist(
    cholBatch(vclMatrix(1, 2, 5)), cholBatch(array(1, c(2, 4, 2))), cholBatch(array(1, rep(2, 4))),
    cholBatch(array(1, c(2, 2, 0))), diagBatch(1:3), solveBatch(x, 1:3),
    solveBatch(x, matrix(1, 2, 2)), solveBatch(x, array(1, c(2, 1, 2))), solveBatch(x, numeric()),
    gemmBatch(x, x, batch = 4), gemmBatch(x, x, batch = 2), gemmBatch(x, matrix(1, 4, 3)),
    gemmBatch(array(1, c(2, 2, 3)), array(1, c(2, 2, 2)))
  )
  for (call in shapes) expect_error(eval(call), class = "clstats_error_shape", info = deparse(call))
  arguments <- alist(
    cholBatch(x, errors = "skip"), solveBatch(x, tol = NA), backsolveBatch(x, 1:2, "yes"),
    gemmBatch(x, x, transA = TRUE), gemmBatch(x, x, batch = 0), gemmBatch(x, x, batch = 1:3)
  )
  for (call in arguments) expect_error(eval(call), class = "clstats_error_argument")
  for (call in alist(cholBatch("a"), diagBatch(list(1)), gemmBatch(x, NULL), cholBatch(1i))) {
    expect_error(eval(call), class = "clstats_error_type")
  }
})
