# Small whole numbers times a power of two are exact, and f(k x) is k^degree f(x). So base R on
# the small numbers gives the right value also where its own arithmetic would overflow.
small <- list(
  x = cbind(c(-15, rep(c(15, 14), 20)), 3 * whole_matrix(41, 2)),
  s = matrix(c(15, 9, -7, 9, 14, -2, -7, -2, 13), 3),
  g = matrix(c(15, -14, 13, 14, 15, -3, 2, 9, 15), 3)
)
small$gaps <- replace(small$x, c(2, 50), NA)

by_degree <- list(
  "0" = expression(
    scale(x), scale(gaps, FALSE), scale(x, k * 9:11), scale(x, k * 9:11, k * 2:4), cor(x),
    cor(x, x), cor(gaps, use = "pairwise"), cov2cor(s), prcomp(x, scale. = TRUE)$sdev,
    rcond(g), rcond(x), solve(g, s), backsolve(s, g), isSymmetric(g) + 1,
    c(determinant(g)$modulus) / 1000 - 0.003 * log(k) + 1
  ),
  "1" = expression(
    mean(x), sd(x), apply(gaps, 2, sd, na.rm = TRUE), attr(scale(x), "scaled:scale"),
    norm(x, "F"), norm(x, "2"), prcomp(x)$sdev, abs(prcomp(x)$x), svd(x)$d
  ),
  "2" = expression(var(x), cov(x, x), cov(gaps, use = "pairwise"), apply(x, 2, var))
)

exponent_ranges <- list(float = c(-126, 128), double = c(-1022, 1024))

expect_homogeneous <- function(call, degree, exponent, type, make) {
  wanted <- eval(call, c(small, k = 1))
  size <- max(abs(wanted), na.rm = TRUE)
  if (findInterval(log2(size) + degree * exponent, exponent_ranges[[type]]) != 1L) {
    return()
  }
  k <- 2^exponent
  got <- as_host(eval(call, c(lapply(small, function(x) make(k * x, type = type)), k = k)))
  error <- max(abs(got / k^(degree / 2) / k^(degree / 2) - wanted), na.rm = TRUE) / size
  info <- paste(deparse1(call), "at 2 ^", exponent)
  expect_same(which(is.na(got)), which(is.na(wanted)), info)
  expect_lt(error, tolerance_for(type), info)
}

for (type in real_types) {
  test_that(paste("statistics are right at both ends of the range of", type), {
    skip_without_device(type)
    ends <- exponent_ranges[[type]]
    # The values themselves, and then their squares, reach each end.
    for (exponent in c(ends[[1L]] + 8, ends[[2L]] - 4, ends / 2 - c(1, 4))) {
      for (degree in 0:2) {
        for (call in by_degree[[degree + 1L]]) {
          expect_homogeneous(call, degree, exponent, type, vclMatrix)
        }
      }
    }
    expect_homogeneous(quote(scale(x)), 0, ends[[2L]] - 4, type, gpuMatrix)
    expect_homogeneous(quote(cov(x)), 2, ends[[2L]] / 2 - 4, type, gpuMatrix)
  })
}

test_that("each column has a unit of its own", {
  skip_without_device()
  x <- stored_as(small$x %*% diag(c(1e36, 1, 1e-36)), "float")
  on_device <- vclMatrix(x, type = "float")
  expect_close(cor(on_device)[], cor(x), "float")
  expect_close(cov(on_device, x[, 3])[1:2, ], c(cov(x[, 1:2], x[, 3])), "float")
  expect_close(apply(t(on_device), 1, sd), apply(x, 2, sd), "float")
  x <- stored_as(cbind(rep(c(1e18, 3e18), 500)), "float")
  expect_close(scale(vclMatrix(x, type = "float"))[], scale(x), "float")
})

test_that("room at the top costs the smallest values nothing", {
  skip_without_device()
  x <- vclMatrix(diag(2^c(127, -125)), type = "float")
  expect_close(det(x), 4)
  expect_same(solve(vclMatrix(diag(2), type = "float"), x)[], x[])
})

test_that("least squares stop where R does not fit the type", {
  skip_without_device()
  x <- vclMatrix(2^124 * small$g, type = "float")
  expect_error(qr.solve(x, 1:3), "Scale the data down", class = "clstats_error_nonfinite")
})
