for (type in types_to_try()) {
  x <- with_labels(5 + random_matrix(50, 3) + 3 * c(random_matrix(50, 1, seed = 9L)))
  w <- c(0, abs(random_matrix(49, 1, seed = 2L)))

  test_that(paste("weighted.mean() follows base R in", type), {
    skip_without_device(type)
    values <- list(x = x, v = c(Inf, NA, 1:48), w = w, k = 1:50)
    expect_like_base(values = values, type = type, families = c("vcl", "mixed"), expression(
      weighted.mean(x), weighted.mean(x, x), weighted.mean(x, 1:150), weighted.mean(v, w),
      weighted.mean(v, w, na.rm = TRUE), weighted.mean(k, k), weighted.mean(w, v),
      weighted.mean(w, 0 * w), weighted.mean(x, w)
    ))
  })

  test_that(paste("cov.wt() gives base R's list in", type), {
    skip_without_device(type)
    plain <- list(x = stored_as(x, type), w = stored_as(w, type))
    calls <- expression(
      cov.wt(x), cov.wt(x, w, cor = TRUE), cov.wt(x, 1:50, center = FALSE, method = "ML"),
      cov.wt(x, center = 1:3), cov.wt(plain$x, w)
    )
    for (family in c("vcl", "gpu")) {
      objects <- lapply(plain, as_device, type, family)
      for (call in calls) {
        found <- eval(call, objects)
        expect_s4_class(found$cov, "clMatrix")
        expect_equal(in_r(found), eval(call, plain), tolerance = tolerance_for(type))
      }
    }
    expect_like_base(values = plain, type = type, expression(
      cov.wt(w), cov.wt(x / 0), cov.wt(x, -w), cov.wt(x, 0 * w), cov.wt(x, 1:2),
      cov.wt(x, center = 1:2), cov.wt(x, method = "other")
    ))
  })

  test_that(paste("mahalanobis() follows base R in", type), {
    skip_without_device(type)
    s <- diag(3) + 0.25
    values <- list(x = x, m = c(1, 2, 4), v = s)
    expect_like_base(values = values, type = type, families = c("vcl", "mixed"), expression(
      mahalanobis(x, m, v), mahalanobis(x, 1:3, s), mahalanobis(x, FALSE, v, TRUE),
      mahalanobis(m, 0, v), mahalanobis(s, m, s), mahalanobis(3:1, 0, v, tol = 1e-5),
      mahalanobis(x, m, diag(2)), mahalanobis(x, m, 0 * v), mahalanobis(x, m, 0 * s),
      mahalanobis(x, m, 2)
    ))
    expect_s4_class(mahalanobis(vclMatrix(x, type = type), 1:3, s, keep = TRUE), "vclVector")
  })
}

test_that("weights may lie outside the range of a float", {
  skip_without_device("float")
  x <- vclVector(c(1, 2), type = "float")
  for (size in c(1e-50, 1e50)) expect_close(weighted.mean(x, c(1, 3) * size), 1.75, "float")
})
