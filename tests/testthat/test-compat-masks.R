test_that("a method on the host gives base R's result, with the user's words in its labels", {
  skip_without_device()
  on_host <- clstats:::host_method("chisq.test", c("x", "y"), "stats")
  counts <- matrix(c(10L, 20L, 30L, 25L), 2)
  wanted <- stats::chisq.test(t(counts), correct = FALSE)
  counts <- gpuMatrix(counts)
  expect_identical(on_host(t(counts), correct = FALSE), wanted)
  expect_identical((function(...) on_host(...))(t(counts), correct = FALSE), wanted)
  expect_identical(do.call(on_host, list(t(counts), correct = FALSE))$p.value, wanted$p.value)
})

test_that("a method on the host evaluates each argument once, and keeps equal expressions apart", {
  skip_without_device()
  on_host <- clstats:::host_method("setdiff", c("x", "y"), "base")
  calls <- 0L
  next_pair <- function() gpuVector((calls <<- calls + 1L) + 0:1)
  expect_identical(on_host(next_pair(), next_pair()), 1L)
  expect_identical(calls, 2L)
})

test_that("a method on the host evaluates its other arguments among the caller's variables", {
  skip_without_device()
  n <- gpuVector(c(5, 6, 7))
  from_year <- function(..., n) ts(..., start = n)
  expect_identical(from_year(n, n = 2000), ts(c(5, 6, 7), start = 2000))
  expect_identical(append(n, 0, after = (place <- 1L)), c(5, 0, 6, 7))
  expect_identical(place, 1L)
  expect_identical((function(...) append(..1, 0, after = 2L))(n), c(5, 6, 0, 7))
})

test_that("kronecker() takes an object on either side", {
  skip_without_device()
  m <- matrix(1:4, 2, dimnames = list(c("a", "b"), NULL))
  expect_identical(kronecker(vclMatrix(m), m, "+", TRUE), kronecker(m, m, "+", TRUE))
  expect_identical(m %x% gpuMatrix(m), m %x% m)
  expect_identical(base::kronecker(gpuVector(1:2), vclMatrix(m)), kronecker(1:2, m))
})

test_that("a mask leaves the calls and classes of conditions as they are", {
  call_of <- function(code) tryCatch(code, condition = conditionCall)
  expect_identical(call_of(chisq.test(diag(2))), quote(chisq.test(diag(2))))
  expect_error(append(1, stop(errorCondition("mine", class = "mine"))), class = "mine")
})

test_that("a masked function of numbers takes missing arguments and edited formals", {
  passing <- function(x, df, ncp) list(pt(x, df, ncp), dchisq(x, df, ncp))
  expect_identical(passing(1, 3), list(stats::pt(1, 3), stats::dchisq(1, 3)))
  expect_identical(passing(1, 3, 0), list(stats::pt(1, 3, 0), stats::dchisq(1, 3, 0)))
  by_mean <- function(prob, mu) dnbinom(1, 3, prob, mu)
  expect_identical(by_mean(mu = 2), stats::dnbinom(1, 3, mu = 2))
  expect_error(dgamma(1, 2, rate = 2, scale = 3), "not both")

  edits <- list(
    function(f) `formals<-`(f, value = replace(formals(f), "rate", 3)),
    function(f) `formals<-`(f, value = replace(formals(f), "scale", 3)),
    function(f) `formals<-`(f, value = formals(f)[c(1L, 3L, 2L, 4L, 5L)])
  )
  for (edit in edits) {
    expect_identical(edit(dgamma)(2, shape = 4), edit(stats::dgamma)(2, shape = 4))
  }

  skip_without_device()
  expect_close(passing(vclVector(1), 3)[[1L]][], stats::pt(1, 3))
  expect_length((function(ncp) rtGpu(2, 3, ncp))(), 2L)
})

test_that("apply() knows our functions behind their relays", {
  skip_without_device()
  relay <- clstats:::new_relay("rank", clstats::rank, "x")
  x <- random_matrix(9L, 2L)
  expect_identical(apply(vclMatrix(x), 2L, relay, keep = TRUE)[], base::apply(x, 2L, base::rank))
})

test_that("masks have no table for loading to merge, and a user can still add methods", {
  own <- setdiff(names(clstats:::masks), clstats:::shared_generics)
  expect_identical(intersect(own, getGenerics(asNamespace("clstats"))), character())
  seen <- in_fresh_r(function() {
    setClass("tally", representation(n = "numeric"), where = globalenv())
    setMethod("noquote", "tally", function(obj, right) "mine", where = globalenv())
    list(noquote(new("tally")), noquote("a"))
  })
  expect_identical(seen, list("mine", noquote("a")))
})

test_that("isTRUE() and isFALSE() read a single value", {
  skip_without_device()
  calls <- alist(isTRUE(x > 1), isFALSE(x > 1), isTRUE(x), isFALSE(x))
  for (x in list(matrix(2), c(a = 1), 0, NA_real_, c(2, 2), c(0, 0), numeric())) {
    expect_like_base(calls, list(x = x), "float")
  }
  x <- vclMatrix(1:6, 3L)
  expect_true(isTRUE(crossprod(x %*% 1:2) > 1))
  expect_false(isTRUE(qr(x)))
})
