test_that("permute() reorders in place", {
  skip_without_device()
  m <- with_labels(whole_matrix(3, 4))
  for (family in c("vcl", "gpu")) {
    x <- as_device(m, family = family, view = TRUE)
    expect_invisible(permute(x, order = c(3, 1, 2)))
    permute(x, 2, 4:1)
    permute(x, 2, 1:4)
    expect_same(x[], m[c(3, 1, 2), 4:1])
    v <- as_device(c(10, 20, 30), family = family)
    permute(v, order = c(3, 1, 2))
    expect_same(v[], c(30, 10, 20))
    for (order in list(1:2, c(1, 1, 2), c(1, 2, NA), "a")) {
      expect_error(permute(v, order = order), class = "clstats_error_index")
    }
  }
})
