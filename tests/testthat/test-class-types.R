test_that("a device without double precision defaults to float, and says so once", {
  skip_without_device("float")
  seen <- in_fresh_r(function() {
    messages <- testthat::capture_messages(made <- list(vclMatrix(0.5), gpuVector(0.5)))
    list(
      has_double = deviceHasDouble(), messages = messages, types = vapply(made, typeof, ""),
      errors = list(
        tryCatch(vclMatrix(0.5, type = "double"), error = identity),
        tryCatch(assert_has_double(), error = identity),
        tryCatch(dist(vclMatrix(1:3), "minkowski", p = 0.25), error = identity)
      )
    )
  }, env = c(CLSTATS_HIDE_FP64 = "1"))
  expect_false(seen$has_double)
  expect_length(seen$messages, 1)
  expect_identical(seen$types, c("float", "float"))
  for (error in seen$errors) expect_s3_class(error, "clstats_error_type")
})

test_that("distances are accurate without double precision", {
  skip_without_device("float")
  inputs <- c(
    lapply(hard_data(70, "float"), stored_as, "float"),
    list(integers = random_matrix(10, 3, "integer"))
  )
  got <- in_fresh_r(
    function(inputs) lapply(inputs, function(x) c(as.dist(dist(gpuMatrix(x))))),
    list(inputs),
    env = c(CLSTATS_HIDE_FP64 = "1")
  )
  for (name in names(inputs)) expect_close(got[[name]], base_pairs(inputs[[name]]), "float", name)
})

test_that("saved doubles stay readable without double precision", {
  skip_without_device()
  x <- random_matrix(3, 2)
  got <- in_fresh_r(function(x) x[], list(vclMatrix(x)), env = c(CLSTATS_HIDE_FP64 = "1"))
  expect_identical(got, x)
})

test_that("everyday functions run in float on a device without double precision", {
  skip_without_device("float")
  calls <- expression(
    x / 2L, x * 0.5, sqrt(x), x %*% t(x), x %*% 1:2, colMeans(x), sum(x), mean(x), prod(x),
    which.max(x), cumsum(x / 2L), var(x), ifelse(x > 2.5, 0.5, x), cbind(x, 0.5)
  )
  x <- matrix(c(1L, 2L, 4L, 3L, 6L, 8L), 3)
  got <- in_fresh_r(function(x, calls) {
    lapply(calls, function(call) suppressMessages(eval(call, list(x = vclMatrix(x))))[])
  }, list(x, calls), env = c(CLSTATS_HIDE_FP64 = "1"))
  for (k in seq_along(calls)) {
    expect_close(got[[k]], eval(calls[[k]]), "float", info = deparse1(calls[[k]]))
  }
})
