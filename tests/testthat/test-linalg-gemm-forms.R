# Whole numbers make every result exact, whatever the order of the sum.

transposes <- list(c(FALSE, FALSE), c(TRUE, FALSE), c(FALSE, TRUE), c(TRUE, TRUE))

# `x` with `margin` rows and columns of NaN on each side, and `extra` more rows below.
framed <- function(x, margin, extra) {
  whole <- matrix(NaN, nrow(x) + 2 * margin + extra, ncol(x) + 2 * margin)
  whole[margin + seq_len(nrow(x)), margin + seq_len(ncol(x))] <- x
  whole
}

# gemm() of views gives the right m x n result at depth k, and leaves the frame of C alone.
expect_gemm <- function(m, n, k, trans, type, beta = 0, make = vclMatrix, margin = 0, extra = 0) {
  a <- whole_matrix(m, k)
  b <- whole_matrix(k, n, 2)
  start <- if (beta == 0) matrix(NaN, m, n) else whole_matrix(m, n, 3)
  view <- function(x, flip) {
    if (flip) x <- t(x)
    whole <- make(framed(x, margin, extra), type = type)
    block(whole, margin + 1, margin + nrow(x), margin + 1, margin + ncol(x))
  }
  out <- view(start, FALSE)
  gemm(view(a, trans[1]), view(b, trans[2]), out, 2, beta, trans[1], trans[2])
  wanted <- 2 * a %*% b + if (beta == 0) 0 else beta * start
  expect_same(
    deepcopy(out, source = TRUE)[], framed(wanted, margin, extra),
    toString(c(m, n, k, trans, beta, margin, extra))
  )
}

for (form in device_forms()) {
  for (type in real_types) {
    test_form <- form_tester(form, type)

    test_form("with beta = 0, NaN in C does not reach the result", {
      for (make in matrix_families) expect_gemm(130, 67, 35, transposes[[1]], type, make = make)
    })

    test_form("all transposes are right on sizes that divide no tile", {
      for (trans in transposes) {
        for (size in list(c(1, 1, 1), c(2, 3, 1), c(130, 259, 67), c(257, 127, 129))) {
          expect_gemm(size[1], size[2], size[3], trans, type, beta = -3)
        }
      }
    })

    test_form("products are right across the edges of tiles", {
      for (n in c(127:129, 255:257)) expect_gemm(n, n, n, transposes[[1]], type)
    })

    test_form("nothing outside a view is read or written, at any alignment", {
      for (trans in transposes) {
        for (frame in list(c(4, 0), c(4, 1), c(1, 2), c(3, 1))) {
          expect_gemm(132, 68, 36, trans, type, 1, margin = frame[1], extra = frame[2])
          expect_gemm(131, 65, 33, trans, type, 0, margin = frame[1], extra = frame[2])
        }
      }
    })

    test_form("deep, thin products use split-K and slices", {
      for (trans in transposes) {
        expect_gemm(5, 7, 3001, trans, type, margin = 1)
        expect_gemm(3, 2, 70001, trans, type, beta = 2)
      }
      expect_gemm(131, 3, 16500, transposes[[2]], type, beta = 2)
    })

    test_form("above the memory limit all three sides are split, and beta applies once", {
      limit <- local_memory_limit(2e5)
      for (trans in transposes) expect_gemm(301, 277, 523, trans, type, 3, gpuMatrix, margin = 1)
      expect_gemm(301, 277, 523, transposes[[1]], type, 0, gpuMatrix)
      x <- whole_matrix(523, 301)
      expect_same(crossprod(gpuMatrix(x, type = type))[], crossprod(x))
      expect_lte(usage()$peak, limit)
    })

    test_form("C may overlap A or B", {
      m <- whole_matrix(140, 140)
      for (make in matrix_families) {
        x <- make(m, type = type)
        expect_same(gemm(x, x, x, beta = 1)[], m %*% m + m)
        x <- make(m, type = type)
        gemm(m[1:130, 1:130], block(x, 1, 130, 1, 130), block(x, 6, 135, 4, 133))
        expect_same(x[6:135, 4:133], m[1:130, 1:130] %*% m[1:130, 1:130])
      }
    })

    test_form("a matrix times its transpose is accurate and exactly symmetric", {
      for (shape in list(c(67, 259), c(3001, 9), c(17000, 130))) {
        x <- abs(random_matrix(shape[1], shape[2], type))
        across <- tcrossprod(vclMatrix(t(x), type = type))
        for (got in list(crossprod(vclMatrix(x, type = type))[], across[])) {
          expect_close(got, crossprod(x), type, toString(shape))
          expect_same(got, t(got))
        }
      }
    })

    test_form("an unsymmetric C is added to a symmetric product", {
      m <- whole_matrix(140, 140)
      x <- vclMatrix(m, type = type)
      expect_same(gemm(x, x, deepcopy(x), beta = 1, transA = TRUE)[], crossprod(m) + m)
    })

    test_form("an empty depth leaves beta C", {
      none <- vclMatrix(0, 2, 0, type = type)
      out <- vclMatrix(3, 2, 2, type = type)
      expect_same(gemm(none, none, out, beta = 2, transB = TRUE)[], matrix(6, 2, 2))
    })

    if (every_variant()) {
      test_form("products with enough tiles to fill a GPU are right", {
        for (trans in transposes) {
          expect_gemm(3072, 3072, 512, trans, type, beta = 1)
          expect_gemm(3075, 3073, 515, trans, type, margin = 1)
        }
        x <- whole_matrix(515, 3075)
        expect_same(crossprod(vclMatrix(x, type = type))[], crossprod(x))
        expect_gemm(900, 900, 16500, transposes[[1]], type, beta = 2)
      })
    }
  }
}

test_that("the first small products of a process have the bits of later ones", {
  skip_without_device()
  operands <- list(random_matrix(70L, 301L), random_matrix(301L, 45L, seed = 2L))
  products <- in_fresh_r(function(a, b) {
    objects <- lapply(list(a, b, t(a), t(b)), vclMatrix)
    unique(lapply(1:150, function(round) {
      transposed <- gemm(objects[[3L]], objects[[4L]], transA = TRUE, transB = TRUE)
      list((objects[[1L]] %*% objects[[2L]])[], transposed[])
    }))
  }, operands)
  expect_length(products, 1L)
  expect_equal(products[[1L]][[2L]], operands[[1L]] %*% operands[[2L]], tolerance = 1e-13)
})
