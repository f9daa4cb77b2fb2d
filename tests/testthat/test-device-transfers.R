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
