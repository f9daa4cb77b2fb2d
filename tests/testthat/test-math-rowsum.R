for (type in c("integer", types_to_try())) {
  real <- if (type == "integer") "double" else type
  test_that(paste("rowsum() follows base R for groups of any size in", type), {
    skip_without_device(real)
    for (rows in c(1, 33, 5000)) {
      x <- stored_as(with_labels(sprinkle(whole_matrix(rows, 3), NA, 0.001)), type)
      values <- list(x = x, v = x[, 1], g = c(random_matrix(rows, 1, "integer")))
      expect_like_base(values = values, type = real, views = rows == 33, expression(
        rowsum(x, g), rowsum(x, g > 0, na.rm = TRUE), rowsum(x, g, reorder = FALSE),
        rowsum(x, rows:1), rowsum(v, rep("all", rows))
      ))
    }
  })
}

test_that("rowsum() treats groups, overflow and bad input as base R does", {
  skip_without_device()
  values <- list(x = whole_matrix(4, 2), big = c(.Machine$integer.max, 1L, 2L))
  expect_like_base(values = values, expression(
    rowsum(x, factor(c("b", "a", "b", "a"), c("c", "b", "a"))), rowsum(x, c(2, NA, 1, NA)),
    rowsum(x, as.Date("2020-01-01") + c(1, 0, 1, 0)), rowsum(big, c(1, 1, 2)), rowsum(x, 1:3),
    rowsum(x > 0, 1:4)
  ))
  expect_identical(dim(rowsum(vclMatrix(0, 0, 2), integer())), c(0L, 2L))
  expect_error(rowsum(1:2, vclVector(1:2)), "x[]", fixed = TRUE, class = "clstats_error_type")
  expect_s4_class(rowsum(gpuMatrix(1, 2, 2, type = "float"), 1:2), "fgpuMatrix")
})

test_that("a group's sum carries over from block to block", {
  skip_without_device()
  values <- whole_matrix(6000, 3)
  limit <- local_memory_limit(1e5)
  for (g in list(rep_len(1:7, 6000), 6000:1)) {
    used <- usage_of(expect_same(rowsum(gpuMatrix(values), g)[], rowsum(values, g)))
    expect_lte(used$peak, limit)
  }
})
