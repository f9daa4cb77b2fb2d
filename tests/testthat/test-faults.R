test_that("the sweep notices a wrong class, a changed input, a wrong result and a leak", {
  skip_without_device()
  found <- in_faulty_r(function() {
    kept <- list()
    keep <- function(x) kept[[length(kept) + 1L]] <<- x
    operations <- list(
      class = new_operation(tryCatch(t(x), error = function(error) stop("plain"))),
      input = new_operation(t(inplace(`+`, x, 1)), t(x + 1)),
      result = new_operation(tryCatch(t(x), error = function(error) t(x[]) + 1e-9)),
      leak = new_operation(keep(t(x)), t(x))
    )
    operations$leak$call[[1L]] <- keep
    sweep_faults(operations, "vclMatrix", "double", "launch")$found
  })
  for (finding in c("^class.*plain", "^input.*changed", "^result.*wrong", "^leak.*leaks")) {
    expect_match(found, finding, all = FALSE)
  }
})

test_that("the sweep reaches deferred work and the look-ahead", {
  skip_without_device()
  launches <- in_faulty_r(function() {
    operations <- c(
      catalogue[c("arithmetic", "look_ahead")],
      list(in_turn = new_operation(in_blocks(chol(three_blocks))))
    )
    vapply(names(operations), function(name) {
      swept <- sweep_faults(operations[name], "vclMatrix", "double", "launch")
      if (length(swept$found) > 0L) stop(swept$found[[1L]])
      swept$faults[["launch"]]
    }, 0L)
  })
  expect_gt(launches[["arithmetic"]], 0L)
  expect_gt(launches[["look_ahead"]], launches[["in_turn"]])
})

test_that("a fault at any point of some common calls does no harm", {
  skip_without_device()
  swept <- in_faulty_r(function() {
    on_device <- catalogue[c("widen", "euclidean", "cholesky", "uniform")]
    on_host <- c(catalogue["product"], large_operations["large_transfer"])
    list(
      sweep_faults(on_device, "vclMatrix", "double"),
      sweep_faults(on_host, "gpuMatrix", "double")
    )
  })
  expect_identical(c(swept[[1L]]$found, swept[[2L]]$found), character())
  faults <- swept[[1L]]$faults + swept[[2L]]$faults
  expect_identical(names(which(faults == 0L)), character())
})

test_that("the guard of a narrow product and the tracing of a metric survive faults", {
  skip_without_device("double")
  found <- in_faulty_r(function() {
    c(
      sweep_faults(catalogue["residue_product"], "vclMatrix", "double", "cpp_memory")$found,
      sweep_faults(catalogue["bray"], "vclMatrix", "double", "launch")$found
    )
  })
  expect_identical(found, character())
})

test_that("a form that does not build gives way to the next, or is tried again", {
  skip_without_device()
  seen <- in_faulty_r(function() {
    options(clstats.cache_dir = "")
    x <- vclMatrix(c(1, 2, 3, 4), 2)
    list(
      none = with_fault("build", 1, 1e6, crossprod(x))$outcome,
      next_one = with_fault("build", 1, 1, crossprod(x))$outcome[],
      builds = with_fault("build", 1, 1e6, crossprod(x))$calls
    )
  })
  expect_s3_class(seen$none, "clstats_error_build")
  expect_identical(seen$next_one, matrix(c(5, 11, 11, 25), 2))
  expect_identical(seen$builds, 0L)
})

test_that("a vector that R refuses to allocate gives an error of ours", {
  skip_without_device()
  classes <- in_fresh_r(function() {
    calls <- expression(gpuMatrix(0, 4000, 4000), gpuVector(1:4e7), createStreamsCpu(1e7))
    vapply(calls, function(call) tryCatch(class(eval(call)), error = function(e) class(e)[1L]), "")
  }, env = c(R_MAX_VSIZE = "100M"))
  expect_identical(classes, rep("clstats_error_memory", 3L))
})

test_that("a list that R refuses to allocate gives one too", {
  skip_without_device()
  seen <- in_faulty_r(function() {
    clstats:::usage()
    with_fault("r_memory", 1, 1, clstats:::usage())
  })
  expect_s3_class(seen$outcome, "clstats_error_memory")
})

test_that("a fault while the device opens does no harm", {
  skip_unless_large()
  skip_without_device("integer")
  found <- in_faulty_r(function() {
    first_use <- function(at) {
      seen <- with_fault("cpp_memory", at, at, vclMatrix(1:4))
      fine <- inherits(seen$outcome, c("clstats_error_memory", "ivclMatrix"))
      list(reached = seen$calls >= at, fine = fine && identical(vclMatrix(1:4)[], cbind(1:4)))
    }
    fine <- logical()
    repeat {
      seen <- parallel::mccollect(parallel::mcparallel(first_use(length(fine) + 1L)))[[1L]]
      fine <- c(fine, is.list(seen) && seen$fine)
      if (is.list(seen) && !seen$reached) break
    }
    fine
  })
  expect_gt(length(found), 10L)
  expect_identical(which(!found), integer())
})

# Each operation has an R of its own, in which none of its kernels has been built.
for (family in names(matrix_families)) {
  test_that(paste("a fault at any point of any call does no harm to a", family), {
    skip_unless_large()
    skip_without_device()
    faults <- 0
    for (name in names(c(catalogue, large_operations, slow_operations))) {
      swept <- in_faulty_r(function(name, family) {
        kinds <- if (name %in% names(slow_operations)) "interrupt" else names(fault_kinds)
        sweep_faults(c(catalogue, large_operations, slow_operations)[name], family, "double", kinds)
      }, list(name, family))
      expect_identical(swept$found, character())
      faults <- faults + swept$faults
    }
    expect_true(all(faults > 0))
    message(family, " faults: ", toString(paste(faults, names(faults))))
  })
}
