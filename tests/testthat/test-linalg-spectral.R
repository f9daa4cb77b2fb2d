expect_eigen <- function(x, type, info = NULL) {
  on_device <- vclMatrix(x, type = type)
  found <- lapply(eigen(on_device), `[`)
  expect_orthonormal(found$vectors, type, info)
  expect_reproduces(found$vectors %*% (found$values * t(found$vectors)), x, type, info)
  expect_false(is.unsorted(-found$values), info = info)
  alone <- eigen(on_device, only.values = TRUE)$values[]
  expect_small_ratio(max(abs(alone - found$values)), nrow(x), type, norm(x, "1"), info)
}

expect_svd <- function(x, type, info = NULL) {
  on_device <- vclMatrix(x, type = type)
  found <- lapply(svd(on_device), `[`)
  expect_orthonormal(found$u, type, info)
  expect_orthonormal(found$v, type, info)
  expect_reproduces(found$u %*% (found$d * t(found$v)), x, type, info)
  expect_true(!is.unsorted(-found$d) && all(found$d >= 0), info = info)
  alone <- svd(on_device, 0, 0)$d[]
  expect_small_ratio(max(abs(alone - found$d)), max(dim(x)), type, norm(x, "1"), info)
}

# Wilkinson's matrix, whose eigenvalues come in nearly equal pairs, and others that deflate.
structured <- function(n) {
  wilkinson <- diag(abs(seq_len(n) - (n + 1) / 2)) + (abs(outer(1:n, 1:n, "-")) == 1)
  list(
    wilkinson = wilkinson, identity = diag(n), ones = matrix(1, n, n), zero = matrix(0, n, n),
    deficient = with_spectrum(c(3, -2, 1), n, symmetric = TRUE),
    graded = with_spectrum(10^-seq(0, 30, length.out = n), symmetric = TRUE)
  )
}

for (type in real_types) {
  test_that(paste("eigen() reproduces hard matrices in", type), {
    skip_without_device(type)
    for_hard_matrices(type, function(x, info) expect_eigen(x, type, info), symmetric = TRUE)
    cases <- structured(135)
    for (name in names(cases)) expect_eigen(stored_as(cases[[name]], type), type, name)
  })

  test_that(paste("svd() reproduces hard matrices in", type), {
    skip_without_device(type)
    for_hard_matrices(type, function(x, info) expect_svd(x, type, info))
    cases <- structured(70)
    for (name in names(cases)) expect_svd(stored_as(cases[[name]], type), type, name)
    for (shape in list(c(300, 40), c(40, 300), c(1, 5), c(5, 1))) {
      expect_svd(random_matrix(shape[[1L]], shape[[2L]], type), type, toString(shape))
    }
  })
}

# Wilkinson's matrices, barely joined: the secular equations have roots very near their poles.
glued <- function(n, glue) {
  x <- diag(abs(rep_len(-10:10, n)))
  x[cbind(2:n, 2:n - 1L)] <- rep_len(c(rep(1, 20L), glue), n - 1L)
  x + t(x) - diag(diag(x))
}

for (type in real_types) {
  test_that(paste("the kernels for GPUs reproduce hard matrices in", type), {
    skip_without_device(type)
    withr::local_options(clstats.form = "portable")
    cases <- c(structured(135), list(glued = glued(135, 1e-7), random = with_spectrum(
      c(random_matrix(259L, 1L)),
      symmetric = TRUE
    )))
    for (name in names(cases)) {
      expect_eigen(stored_as(cases[[name]], type), type, name)
      expect_svd(stored_as(cases[[name]][, 1:70], type), type, name)
    }
    expect_svd(random_matrix(259L, 259L, type), type)
    expect_svd(random_matrix(700L, 37L, type), type)
  })
}

test_that("svd() is right on either side of the limits for few columns", {
  skip_without_device("double")
  most <- if (deviceType() == "cpu") 4096 else 32768
  for (shape in list(c(64, 64), c(65, 64), c(66, 65), c(most, 3), c(most + 1, 3))) {
    x <- random_matrix(shape[[1L]], shape[[2L]])
    expect_svd(x, "double", toString(shape))
    if (nrow(x) < 100L) expect_orthonormal(svd(vclMatrix(x), nrow(x), 0)$u[], "double")
  }
})

test_that("small singular values of graded columns keep their digits", {
  skip_without_device("double")
  for (cols in c(20L, 80L)) {
    x <- random_matrix(200L, cols) %*% diag(10^-seq(0, 40, length.out = cols))
    wanted <- svd(qr.R(qr(x, tol = 0)), 0, 0)$d
    for (form in list(NULL, "portable")) {
      found <- withr::with_options(list(clstats.form = form), svd(vclMatrix(x), 0, 0)$d[])
      expect_lt(max(abs(found / wanted - 1)), 1e-12)
    }
  }
  x <- x[, 1:60]
  expect_identical(svd(vclMatrix(x))$d[], svd(vclMatrix(x), 0, 0)$d[])
})

for (type in real_types) {
  test_that(paste("columns whose squares would underflow keep their singular values in", type), {
    skip_without_device(type)
    smallest <- if (type == "float") 1e-24 else 1e-230
    for (shape in list(c(200L, 2L), c(200L, 9L), c(12L, 12L), c(200L, 70L))) {
      sizes <- smallest^seq(0, 1, length.out = shape[[2L]])
      plain <- with_spectrum(seq(2, 1, length.out = shape[[2L]]), shape[[1L]], shape[[2L]])
      x <- stored_as(plain %*% diag(sizes), type)
      expect_svd(x, type, toString(shape))
      wanted <- svd(qr.R(qr(x, tol = 0)), 0, 0)$d
      for (form in list(NULL, "portable")) {
        withr::local_options(clstats.form = form)
        expect_close(svd(vclMatrix(x, type = type), 0, 0)$d[] / wanted, 1 + 0 * wanted, type)
      }
      if (shape[[2L]] > 9L) next
      sdev <- prcomp(vclMatrix(x, type = type), center = FALSE)$sdev
      expect_close(sdev * sqrt(nrow(x) - 1) / wanted, 1 + 0 * wanted, type)
    }
  })
}

test_that("the values alone are right for a tridiagonal matrix whose squares underflow", {
  skip_without_device("double")
  n <- 60L
  for (seed in 1:3) {
    x <- matrix(0, n, n)
    x[cbind(2:n, 2:n - 1L)] <- random_matrix(n - 1L, 1L, seed = seed) * 1e-300^((n - 2L):0 / n)
    expect_eigen(x + t(x), "double", seed)
  }
})

test_that("bisection gives the values of a diagonal matrix exactly", {
  skip_without_device("double")
  withr::local_options(clstats.form = "portable")
  values <- c(3, 3, 0.1, 1e-200, 0, 0, -1e-250, -7)
  x <- vclMatrix(diag(rev(values)))
  expect_identical(eigen(x, only.values = TRUE)$values[], values)
  expect_identical(svd(x, 0, 0)$d[], sort(abs(values), TRUE))
  # On a small device, more values get fewer trials in a launch.
  for (n in c(140L, 700L)) {
    many <- sort(c(values, random_matrix(n - 8L, 1L)), TRUE)
    expect_identical(eigen(vclMatrix(diag(many)), TRUE, TRUE)$values[], many)
  }
})

test_that("singular vectors are orthonormal whatever the condition number", {
  for (type in real_types) {
    skip_without_device(type)
    # Cholesky QR serves down to 1e-4 in float, and to 2e-13 in double.
    for (smallest in c(1e-3, 2e-4, 1e-4, 1e-12, 3e-13, 2e-13)) {
      x <- with_spectrum(c(1, smallest * seq(1.01, 1, length.out = 69L)))
      expect_svd(stored_as(x, type), type, smallest)
    }
  }
})

test_that("a reduction takes at most two launches for each reflector", {
  skip_without_device()
  x <- vclMatrix(with_spectrum(1:200, symmetric = TRUE))
  clstats:::usage(reset = TRUE)
  eigen(x, TRUE, only.values = TRUE)
  expect_lt(clstats:::usage()$launches, 2 * 200 + 60)
})

test_that("values come in base R's order, in the family of the input", {
  skip_without_device()
  found <- eigen(gpuMatrix(c(2, 1, 1, 2), 2), symmetric = TRUE)
  expect_s4_class(found$values, "dgpuVector")
  expect_s4_class(found$vectors, "dgpuMatrix")
  expect_close(found$values[], c(3, 1))
  expect_close(eigen(cov(vclMatrix(iris[1:4])))$values[], eigen(cov(iris[1:4]))$values)
  expect_close(svd(vclMatrix(rbind(c(3L, 0L), c(0L, 4L), 0L)))$d[], c(4, 3))
})

test_that("`symmetric = TRUE` reads the lower triangle only", {
  skip_without_device()
  x <- matrix(c(2, 1, 1e300, 2), 2)
  expect_close(eigen(vclMatrix(x), symmetric = TRUE)$values[], c(3, 1))
})

test_that("a matrix that is not symmetric gets base R's answer, with a message", {
  skip_without_device()
  x <- matrix(c(0, 1, -1, 0), 2)
  expect_false(isSymmetric(vclMatrix(x)))
  expect_true(isSymmetric(vclMatrix(c(1, 2, 2 + 1e-15, NA), 2)))
  expect_message(found <- eigen(vclMatrix(x)), class = "clstats_message")
  expect_same(found, eigen(x))
})

test_that("svd() takes `nu` and `nv`", {
  skip_without_device()
  for (x in list(random_matrix(7, 4), random_matrix(4, 7))) {
    for (counts in list(c(0, 2), c(2, 0), dim(x))) {
      found <- lapply(svd(vclMatrix(x), counts[[1L]], counts[[2L]]), `[`)
      wanted <- svd(x, counts[[1L]], counts[[2L]])
      expect_identical(lapply(found, dim), lapply(wanted, dim))
      for (side in setdiff(names(found), "d")) {
        expect_orthonormal(found[[side]], "double")
        expect_alike(abs(found[[side]][, 1:2]), abs(wanted[[side]][, 1:2]))
      }
    }
  }
})

test_that("eigen() and svd() refuse bad input", {
  skip_without_device()
  expect_error(eigen(vclMatrix(c(1, NA, NA, 1), 2)), class = "clstats_error_nonfinite")
  expect_error(svd(vclMatrix(c(1, Inf), 2)), class = "clstats_error_nonfinite")
  expect_error(eigen(vclMatrix(1, 2, 3)), class = "clstats_error_shape")
  expect_error(svd(vclMatrix(1, 0, 3)), class = "clstats_error_shape")
  expect_error(svd(vclMatrix(1, 2, 3), nu = -1), class = "clstats_error_argument")
})
