test_that("the members of R arrays keep the names that base R gives one matrix", {
  skip_without_device()
  x <- definite_batch(3L, 2L)
  dimnames(x) <- list(letters[1:3], letters[4:6], c("p", "q"))
  b <- array(random_batch(3L, 2L, 2L), c(3, 2, 2), list(NULL, c("u", "v"), NULL))
  each <- function(f) sapply(c(p = 1, q = 2), f, simplify = "array")
  expect_alike(cholBatch(x), each(function(k) chol(x[, , k])))
  expect_alike(solveBatch(x), each(function(k) solve(x[, , k])))
  expect_alike(solveBatch(x, b), each(function(k) solve(x[, , k], b[, , k])))
  expect_alike(solveBatch(x, 1:3), each(function(k) solve(x[, , k], 1:3)))
  expect_alike(backsolveBatch(x, 1:3), each(function(k) backsolve(x[, , k], 1:3)))
  expect_alike(gemmBatch(x, b), each(function(k) x[, , k] %*% b[, , k]))
  expect_alike(gemmBatch(x, x, TRUE, TRUE), each(function(k) t(x[, , k]) %*% t(x[, , k])))
  expect_same(diagBatch(x), each(function(k) diag(x[, , k])))
  colnames(x) <- rownames(x)
  expect_same(diagBatch(x), each(function(k) diag(x[, , k])))
})

test_that("one factor of gemmBatch() serves every member, on either side", {
  skip_without_device()
  x <- random_batch(2L, 2L, 3L, "integer")
  first <- x[, , 1L, drop = FALSE]
  wanted <- map_members(function(a) crossprod(1:2, a), x)
  expect_equal(gemmBatch(1:2, x, transA = TRUE), wanted)
  expect_equal(gemmBatch(1:2, x, transA = TRUE, batch = 3), wanted)
  expect_equal(gemmBatch(first, x, batch = 3), map_members(`%*%`, first, x))
  expect_equal(gemmBatch(x, first, batch = 3), map_members(`%*%`, x, first))
  expect_equal(gemmBatch(x, first[, , 1L], batch = c(3, 1)), map_members(`%*%`, x, first))
})

test_that("errors name the way to a batch", {
  skip_without_device()
  x <- array(diag(2), c(2, 2, 3))
  expect_error(gemmBatch(x, diag(2)), "array of one member", class = "clstats_error_shape")
  for (call in alist(cholBatch(list(1)), diagBatch(list(1)), solveBatch(x, list(1:2)))) {
    expect_error(eval(call), "simplify2array", class = "clstats_error_type")
  }
})
