test_that("an error has the common class and the user's call", {
  skip_without_device("float")
  from_r <- expect_error(vclMatrix(0L, nrow = -1), class = "clstats_error")
  from_native <- expect_error(vclMatrix(0L, 1e6, 1e6), class = "clstats_error")
  expect_identical(conditionCall(from_r), quote(vclMatrix(0L, nrow = -1)))
  expect_identical(conditionCall(from_native), quote(vclMatrix(0L, 1e6, 1e6)))
})

test_that("an error in an argument of a generic keeps its message", {
  skip_without_device("float")
  expect_error(dist(gpuMatrix(iris)), "Column `Species` is a factor")
})

test_that("the call of an error holds no objects", {
  skip_without_device("integer")
  x <- vclMatrix(1:9, 3)
  arguments <- function(code) as.list(tryCatch(code, clstats_error = conditionCall))[-1L]
  expect_identical(arguments(sum(x, na.rm = "a")), alist(`<ivclMatrix>`, na.rm = "a"))
  expect_identical(arguments(do.call("+", list(x, 1:18))), alist(`<ivclMatrix>`, `<integer>`))
  expect_identical(arguments(x[4, ]), as.list(quote(x[4, ]))[-1L])
})

test_that("a decimal comma draws no warning from printing or from a refusal", {
  skip_without_device("float")
  withr::local_options(OutDec = ",")
  x <- vclMatrix(0.5, 1200, 2, type = "float")
  expect_warning(regexp = NA, {
    expect_output(print(x), "1,200 x 2.*0,5.*1,195 more rows")
    expect_output(show(gpuVector(1:2000)), "1,990 more")
    expect_output(str(x), "0,5")
    expect_error(x[1201, ], "1,200 rows", class = "clstats_error_index")
  })
})

test_that("a refusal of memory gives only advice that would help", {
  skip_without_device("float")
  refusal <- function(code) conditionMessage(expect_error(code, class = "clstats_error_memory"))
  advice <- function(code) {
    text <- refusal(code)
    Filter(function(word) grepl(word, text), c("gpuMatrix", "Raise", "Remove", "part", "distApply"))
  }
  column <- gpuMatrix(0, 1e6, 1, type = "float")
  expect_identical(advice(svd(column, nu = 1e6)), "part")
  expect_identical(advice(dist(vclMatrix(column))), "distApply")

  withr::local_options(clstats.memory_limit = 3e6)
  expect_identical(advice(qr(column)), c("Raise", "part"))
  expect_identical(advice(vclVector(integer(1e6))), c("gpuMatrix", "Raise", "part"))
  kept <- vclVector(integer(5e5))
  expect_identical(advice(deepcopy(kept)), c("Raise", "Remove", "part"))
})

test_that("an error keeps its class inside a step that goes to an S4 generic", {
  fails <- function(...) clstats:::abort("memory", "No room.")
  expect_error(clstats:::eagerly(colSums, fails()), class = "clstats_error_memory")
})
