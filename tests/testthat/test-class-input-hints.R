expect_hint <- function(lines, hint, ...) {
  frame <- utils::read.csv(text = lines, ...)
  testthat::expect_error(gpuMatrix(frame), hint, class = "clstats_error_type")
}

test_that("decimal commas are recognised", {
  skip_without_device("float")
  expect_hint(c("a;b", "1;1,5", "2;-2,25"), "`b`.*decimal commas.*read.csv2", sep = ";")
  expect_hint(c("a;b", "1;1.234,5", "2;7"), "`b`.*decimal commas", sep = ";")
  expect_hint(c("a,b", "1,\"1,5\"", "2,"), "`b`.*decimal commas", stringsAsFactors = TRUE)
  expect_hint(c("a,b", "1,\"1,500\"", "2,7"), "`b`.*thousands")
})

test_that("a stray word among numbers is named", {
  skip_without_device("float")
  expect_hint(c("a,b", "1,2.5", "2,n/a", "3,4"), "`b`.*\"n/a\".*na.strings")
})

test_that("a wrong separator is recognised", {
  skip_without_device("float")
  expect_hint(c("a;b", "1;2", "3;4"), "separator")
  expect_hint(c("a\tb", "1\t2", "3\t4"), "separator")
})

test_that("a number in another notation is not taken for a missing one", {
  skip_without_device("float")
  for (odd in c("(5.25)", "5.25-", "5 kg")) {
    expect_hint(c("a,b", "1,2.5", paste0("2,", odd), "3,4"), "`b`.*plain number")
  }
  expect_hint(c("a,b", "1,2.5", "2,#DIV/0!", "3,4"), "`b`.*na.strings")
})

test_that("logical values in text are recognised", {
  skip_without_device("float")
  expect_hint(c("a, b", "1, TRUE", "2, FALSE"), "`b`.*logical")
  expect_hint(c("a,b", "1,Yes", "2,no"), "`b`.*logical")
})

test_that("a title or a row of units is recognised", {
  skip_without_device("float")
  expect_hint(c("Report,", "a,b", "1,2", "3,4"), "first row.*skip")
  expect_hint(c("a,b", "kg,cm", "1,2", "3,4"), "first row.*skip")
})

test_that("the empty column that a trailing separator leaves gives a warning", {
  skip_without_device("integer")
  stray <- utils::read.csv(text = c("a,b,", "1,2,", "3,4,"))
  expect_warning(x <- gpuMatrix(stray), "`X`", class = "clstats_warning")
  expect_identical(x[], as.matrix(stray))
  expect_silent(gpuMatrix(data.frame(a = 1:2, b = NA)))
})

test_that("the empty rows that lines of separators leave give a warning", {
  skip_without_device("integer")
  stray <- utils::read.csv(text = "a,b\n1,2\n3,4\n,\n,\n")
  expect_warning(x <- gpuMatrix(stray), "ends in 2 empty rows", class = "clstats_warning")
  expect_identical(x[], as.matrix(stray))
  expect_silent(gpuMatrix(data.frame(a = c(1L, NA, NA), b = c(1L, NA, 2L))))
  expect_silent(gpuMatrix(data.frame(a = c(1L, NA), b = c(1L, NA), row.names = c("p", "q"))))
  expect_silent(gpuMatrix(stray[0L, ]))
  expect_silent(gpuMatrix(data.frame(a = integer(), b = integer())))
})
