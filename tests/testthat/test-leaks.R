# Runs `count` of these operations of the catalogue in a new R, in random order, families and sizes,
# and with errors among them. Returns the bytes held after each fifth. `drip` is called after each
# operation.
memory_over <- function(count, operations, drip = function() NULL) {
  environment(drip) <- globalenv()
  in_faulty_r(function(count, operations, drip) {
    supported <- supported_operations(catalogue[operations])
    jobs <- list()
    for (family in names(matrix_families)) {
      for (rows in c(7L, 21L, 40L)) {
        data <- catalogue_data(rows, order = rows %/% 4L + 1L)
        jobs <- c(jobs, lapply(supported, prepare_operation, family, "double", data))
      }
    }
    operate <- function(job) {
      inputs <- job$inputs()
      fails <- stats::runif(1L) < 0.1
      with_fault("launch", sample.int(3L, 1L), if (fails) 3L else 0L, job$run(inputs))
      drip()
    }
    held <- function(fifth) {
      for (job in sample(jobs, count / 5, replace = TRUE)) operate(job)
      gc()
      cells <- gc()[, "used"]
      pages <- scan("/proc/self/statm", quiet = TRUE)
      c(
        device = device_holdings(), r = sum(cells * c(56, 8)),
        heap = .C("heap_in_use", 0, PACKAGE = "heap")[[1L]], resident = 4096 * pages[[2L]]
      )
    }
    set.seed(1)
    for (job in jobs) job$run(job$inputs())
    # A GPU builds its fast kernel for small products only after some hundreds of them.
    small <- vclMatrix(1, 2L, 2L)
    for (round in 1:300) small %*% small
    for (job in jobs) job$run(job$inputs())
    vapply(1:5, held, numeric(5L))
  }, list(count, operations, drip), also = "heap")
}

# What has grown since the second fifth. By then R has compiled its functions and sized its heap.
growing <- function(held) {
  growth <- held[, 5L] - held[, 2L]
  names(which(growth > c(0, 0, 2e4, 2e5, 2e7)))
}

common_operations <- c("save", "extract", "assign", "arithmetic", "product", "euclidean", "uniform")

test_that("the measure of memory notices small leaks", {
  skip_without_device()
  held <- memory_over(200, "copy", function() {
    kept <- list(get0("kept", globalenv()), vclVector(1L), numeric(1e3) + 1)
    assign("kept", kept, globalenv())
  })
  expect_identical(growing(held), c("device1", "device2", "r", if (held["heap", 1L] > 0) "heap"))
})

test_that("the measure of the C heap leaves out the pages of R's small objects", {
  growth <- in_faulty_r(function() {
    heap <- function() {
      gc()
      .C("heap_in_use", 0, PACKAGE = "heap")[[1L]]
    }
    before <- c(heap(), heap(), heap())[[3L]] # R compiles a function at its second call.
    cells <- vector("pairlist", 2e5)
    with_cells <- heap()
    numbers <- numeric(1e5)
    c(cells = with_cells - before, numbers = heap() - with_cells, all = before)
  }, also = "heap")
  skip_if(growth[["all"]] == 0, "the C library does not tell")
  expect_lt(abs(growth[["cells"]]), 2e5)
  expect_gte(growth[["numbers"]], 8e5)
})

test_that("2,000 mixed operations leave memory flat", {
  skip_without_device()
  expect_identical(growing(memory_over(2000, common_operations)), character())
})

test_that("100,000 mixed operations leave memory flat", {
  skip_unless_large()
  skip_without_device()
  held <- memory_over(1e5, names(catalogue))
  expect_identical(growing(held), character())
  message(paste(utils::capture.output(held), collapse = "\n"))
})
