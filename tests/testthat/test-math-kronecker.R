for (type in types_to_try()) {
  test_that(paste("kronecker() follows base R in", type), {
    skip_without_device(type)
    values <- list(
      x = with_labels(sprinkle(random_matrix(3, 4), NA)), y = random_matrix(5, 2, "integer"),
      v = c(a = 1, b = 2), e = matrix(0, 0, 2), h = `rownames<-`(diag(2), 1:2)
    )
    expect_like_base(values = values, type = type, families = c("vcl", "mixed"), expression(
      kronecker(x, y), y %x% y, diag(2) %x% x, kronecker(x, 2), kronecker(v, x), kronecker(v, v),
      kronecker(x, e), kronecker(x, y, make.dimnames = TRUE), kronecker(y, h, make.dimnames = TRUE),
      kronecker(v, v, make.dimnames = TRUE), kronecker(x, v, make.dimnames = TRUE),
      kronecker(y, y, make.dimnames = TRUE), kronecker(x, y, "+"),
      kronecker(y, array(1:8, c(2, 2, 2)))
    ))
  })
}

test_that("`keep` leaves the product in the family, and an absurd one is refused", {
  skip_without_device()
  m <- whole_matrix(3, 2)
  expect_s4_class(kronecker(gpuMatrix(m), vclMatrix(m), keep = TRUE), "dvclMatrix")
  expect_s4_class(kronecker(m, gpuMatrix(m), "-", keep = TRUE), "dgpuMatrix")
  expect_same(kronecker(vclMatrix(m), m, keep = TRUE)[], kronecker(m, m))
  long <- vclMatrix(1, 1e5, 1)
  expect_error(kronecker(long, long), class = "clstats_error_shape")
  square <- vclMatrix(1, 1000, 1000)
  expect_error(kronecker(square, square), class = "clstats_error_memory")
})

test_that("either factor may be larger than the device", {
  skip_without_device()
  small <- whole_matrix(2, 3)
  limit <- local_memory_limit(1e5)
  for (large in list(whole_matrix(150, 100), whole_matrix(9000, 2))) {
    used <- usage_of({
      expect_same(kronecker(gpuMatrix(large), small), kronecker(large, small))
      expect_same(kronecker(small, gpuMatrix(large)), kronecker(small, large))
    })
    expect_lte(used$peak, limit)
  }
})

test_that("a product that R receives is computed in double", {
  skip_without_device()
  x <- vclMatrix(2^100, 1L, 1L, type = "float")
  expect_identical(kronecker(x, matrix(1e10)), matrix(2^100 * 1e10))
})
