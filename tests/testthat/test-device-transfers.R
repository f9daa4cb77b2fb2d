# Past 16 MiB, every device's data go by threads, in pieces and chunks of a few MiB.

test_that("large vectors travel whole, wherever they begin and end", {
  skip_without_device("double")
  x <- withr::with_seed(1, sample.int(5 * 2^20 + 3))
  for (type in c("integer", "float", "double")) {
    v <- vclVector(x, type = type)
    expect_true(all(v[] == x))
    for (ends in list(c(2, length(x)), c(6, 4 * 2^20 + 7))) {
      part <- slice(v, ends[[1L]], ends[[2L]])
      expect_true(all(gpuVector(part)[] == x[ends[[1L]]:ends[[2L]]]))
    }
  }
})

test_that("a download into a block of a host matrix leaves the rest alone", {
  skip_without_device("double")
  # Long and short columns, which begin at every place in a cache line, and whole ones.
  for (shape in list(c(1501, 1500, 2), c(37, 60000, 2), c(1501, 1500, 0))) {
    rows <- shape[[1L]]
    cols <- shape[[2L]]
    margin <- shape[[3L]]
    wanted <- matrix(-1 / 3, rows + 2 * margin, cols + 2)
    whole <- gpuMatrix(wanted)
    inner <- block(whole, margin + 1, margin + rows, 2, cols + 1)
    u <- matrix(as.double(seq_len(rows)))
    v <- matrix(as.double(seq_len(cols)), 1L)
    gemm(gpuMatrix(u), gpuMatrix(v), inner)
    wanted[margin + seq_len(rows), 1 + seq_len(cols)] <- u %*% v
    expect_true(identical(whole[], wanted))
  }
})

test_that("small uploads that queue behind other work keep their own values", {
  skip_without_device("double")
  busy <- vclMatrix(random_matrix(500L, 500L))
  # More than are kept between two waits, and on both sides of the largest that does not wait.
  # Floats are converted in memory that is freed before the call returns.
  for (size in c(8L, 1024L, 1025L)) {
    wanted <- lapply(1:600, function(k) k + as.double(seq_len(size)))
    busy %*% busy
    sent <- lapply(wanted, vclVector, type = "float")
    expect_identical(lapply(sent, as.vector), wanted)
  }
})

test_that("dropped buffers of many sizes are each lent again, and only once", {
  skip_without_device("double")
  gc()
  clstats:::usage(reset = TRUE)
  sizes <- withr::with_seed(1, sample(40L, 300L, replace = TRUE))
  make_all <- function(order) lapply(order, function(k) vclVector(rep(k + 0.5, sizes[[k]])))
  first <- make_all(seq_along(sizes))
  held <- clstats:::usage()$held
  rm(first)
  gc()
  order <- rev(seq_along(sizes))
  second <- make_all(order)
  expect_identical(clstats:::usage()$held, held)
  expect_identical(unlist(lapply(second, as.vector)), rep(order + 0.5, sizes[order]))
})
