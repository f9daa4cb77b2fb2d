others <- c("spam", "proxy", "fastcluster", "permute")

their_calls <- expression(
  backsolve(chol(as.spam(diag(3) + 1)), 1:3), forwardsolve(t(chol(diag(3) + 1)), 1:3),
  diag(as.spam(diag(2))), dist(USArrests, "cosine"), dist(head(USArrests), y = tail(USArrests)),
  lapply(list(trees), dist), hclust(dist(scale(USArrests)), "average"), hclust(d = dist(trees)),
  withr::with_seed(1, permute(1, 10, how())), withr::with_seed(1, permute(n = 5, 1, how())),
  withr::with_seed(1, list(dist(matrix(runif(6), 3)), runif(1))),
  tryCatch(hclust(stop(errorCondition("mine", class = "mine"))), mine = conditionMessage)
)

test_that("other packages' calls and ours both work, and the doctor names what is hidden", {
  skip_without_device()
  for (package in others) skip_if_not_installed(package)
  seen <- in_fresh_r(function(others, calls) {
    attach_all <- function() for (package in others) library(package, character.only = TRUE)
    masks <- function() {
      utils::capture.output(report <- clstats_doctor(self_test = FALSE))
      grep(" masks ", report$remedies, value = TRUE)
    }
    theirs <- function() lapply(calls, eval, globalenv())
    attach_all()
    out <- list(without = theirs())

    library(clstats)
    out$last <- theirs()
    out$none <- masks()
    m <- matrix(c(1L, 0L, 2L, 4L), 2)
    x <- vclMatrix(m)
    d <- dist(x, "manhattan")
    out$dist <- as.dist(d)
    out$tree <- hclust(d)
    out$solved <- backsolve(m, vclVector(1:2))[]
    out$kronecker <- list(kronecker(diag(2), x), as.matrix(kronecker(as.spam(diag(2)), x)))
    out$visible <- withVisible(permute(order = 2:1, x = x))$visible
    out$permuted <- x[]

    for (package in others) detach(paste0("package:", package), character.only = TRUE)
    out$detached <- dist(trees)
    attach_all()
    out$first <- theirs()
    out$hidden <- masks()
    eval(str2expression(sub(".*\n", "", out$hidden[[1L]])))
    c(out, list(cured = masks()))
  }, list(others, their_calls), attach = FALSE)

  expect_identical(seen$last, seen$without)
  expect_identical(seen$first, seen$without)
  expect_identical(seen$detached, dist(trees))

  m <- matrix(c(1L, 0L, 2L, 4L), 2)
  expect_identical(c(seen$dist), 3)
  expect_identical(attr(seen$dist, "call"), quote(dist(x = x, method = "manhattan")))
  expect_identical(seen$tree$call, quote(hclust(d = d)))
  expect_identical(seen$solved, backsolve(m, 1:2))
  expect_identical(seen$kronecker, rep(list(kronecker(diag(2), m)), 2L))
  expect_identical(seen$permuted, m[2:1, ])
  expect_false(seen$visible)

  expect_identical(c(seen$none, seen$cured), character())
  expect_identical(sub(" of clstats.*", "", seen$hidden), paste("The package", c(
    "permute masks permute()", "fastcluster masks hclust()", "proxy masks dist()",
    "spam masks backsolve(), forwardsolve()"
  )))
})

test_that("a relay evaluates only the operands, and passes on what does not suit our function", {
  skip_without_device()
  theirs <- function(.data, ...) list(.data, substitute(list(...)))
  place <- match("package:clstats", search()) + 1L
  attach(list(slice = theirs, pmax = function(...) "theirs"), place, "another", FALSE)
  withr::defer(detach("another"))

  relay <- clstats:::new_relay("slice", slice, "object")
  expect_identical(relay(1, n()), theirs(1, n()))
  expect_identical(relay(n(), .data = 1), theirs(n(), .data = 1))
  expect_identical(relay(1, a, b, c, .by = g), theirs(1, a, b, c, .by = g))
  expect_identical(relay(end = 3, gpuVector(4:7), 2)[], 5:6)
  expect_error(relay(gpuVector(4:7), 0, 1), class = "clstats_error_index")

  relay <- clstats:::new_relay("pmax", pmax, "...")
  expect_identical(c(relay(), relay(1, 2)), c("theirs", "theirs"))
  expect_identical(relay(2L, gpuVector(c(1L, 3L)))[], 2:3)
})

test_that("only another package's function needs a relay, also if it is made from R's", {
  needs_relay <- clstats:::needs_relay
  for (name in c("var", "pmax", "kronecker", "show")) {
    ours <- getExportedValue("clstats", name)
    expect_false(needs_relay(name, ours, clstats:::masked_function(name)))
  }
  expect_false(needs_relay("slice", slice, NULL))
  extended <- stats::var
  formals(extended)$weights <- 1
  expect_true(needs_relay("var", var, extended))
})

test_that("the table of operands names arguments of exported functions", {
  for (name in names(clstats:::operand_names)) {
    arguments <- names(formals(getExportedValue("clstats", name)))
    expect_identical(setdiff(clstats:::operand_names[[name]], arguments), character())
  }
})

test_that("a mask gets a relay if a package attached earlier has its name", {
  skip_without_device()
  seen <- in_fresh_r(function() {
    attach(list(append = function(x, values) "theirs"), name = "another", warn.conflicts = FALSE)
    library(clstats)
    list(append(1, 2), append(1, gpuVector(2:3)))
  }, attach = FALSE)
  expect_identical(seen, list("theirs", c(1, 2, 3)))
})

test_that("methods work after loading again, and beside a generic that was made earlier", {
  skip_without_device()
  seen <- in_fresh_r(function() {
    setClass("tally", representation(n = "numeric"), where = globalenv())
    suppressMessages(setMethod("sd", "tally", function(x, na.rm) "mine", where = globalenv()))
    calls <- expression(sd(new("tally")), sd(gpuVector(1:3)), which.max(gpuVector(1:3)), var(1:3))
    lapply(1:2, function(time) {
      library(clstats)
      on.exit(unloadNamespace("clstats"))
      lapply(calls, eval, globalenv())
    })
  }, attach = FALSE)
  expect_identical(seen, rep(list(list("mine", 1, 3L, 1)), 2L))
})
