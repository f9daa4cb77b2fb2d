for (type in real_types) {
  for (family in names(matrix_families)) {
    make <- function(x, ...) matrix_families[[family]](x, ..., type = complex_of[[type]])
    label <- paste("a", complex_of[[type]], family)

    test_that(paste(label, "reads back as base R's matrix does"), {
      skip_without_device(type)
      z <- with_labels(random_complex(4L, 3L, type))
      z[2L, 2L] <- NA
      x <- make(z)
      expect_s4_class(x, paste0(c(float = "c", double = "z")[[type]], family))
      expect_s4_class(x, family)
      expect_identical(typeof(x), complex_of[[type]])
      readers <- list(
        dim, length, dimnames, is.numeric, as.matrix, as.vector, as.complex, function(m) m[],
        function(m) m[2L, ], function(m) m[-1L, c("c3", "c1")], function(m) m[c(5L, NA, 1L)],
        function(m) m[, 2L, drop = FALSE], function(m) m[[3L, 1L]], function(m) m[0L, ],
        function(m) t(m)[], function(m) Conj(m)[], function(m) (-m)[], function(m) Re(m)[],
        function(m) Im(m)[]
      )
      for (read in readers) expect_same(read(x), read(z), info = deparse(read))
      expect_error(x[5L, 1L], class = "clstats_error_index")
    })
  }
}

test_that("constructors shape, convert and refuse as they do for real data", {
  skip_without_device()
  values <- 1:6 + 1i
  expect_same(vclMatrix(values, 2, byrow = TRUE)[], matrix(values, 2, byrow = TRUE))
  expect_same(gpuMatrix(nrow = 2, ncol = 3, type = "dcomplex")[], matrix(0i, 2, 3))
  expect_same(vclMatrix(vclMatrix(1:4, 2), type = "fcomplex")[], matrix(1:4 + 0i, 2))
  expect_same(gpuMatrix(vclMatrix(values))[], matrix(values))
  expect_same((vclMatrix(complex(), 0, 3) * 2i)[], matrix(0i, 0, 3))
  expect_length(capture_warnings(vclMatrix(values, 4, 2)), 1L)
  expect_warning(x <- vclMatrix(values, type = "complex"), class = "clstats_warning")
  expect_identical(typeof(x), "dcomplex")
  expect_error(vclMatrix(values, type = "double"), "complex data", class = "clstats_error_type")
  for (make in vector_families) expect_error(make(values), class = "clstats_error_type")
  withr::local_options(gpuR.default.type = "float")
  expect_identical(typeof(gpuMatrix(values)), "fcomplex")
})

test_that("a complex matrix is a reference, and its copies and parts are separate", {
  skip_without_device()
  z <- random_complex(2L, 2L)
  x <- vclMatrix(z)
  alias <- x
  copy <- deepcopy(x)
  colnames(alias) <- c("a", "b")
  part <- Re(x)
  part[] <- 0
  expect_same(x[], `colnames<-`(z, c("a", "b")))
  expect_same(copy[], z)
  for (version in 2:3) {
    restored <- unserialize(serialize(x, NULL, version = version))
    expect_same((restored + x)[], x[] + x[])
    expect_error(sum(restored), class = "clstats_error_type")
  }
  expect_error(new("zvclMatrix")[], class = "clstats_error_saved")
})

test_that("a complex matrix prints its type and its corner", {
  skip_without_device()
  z <- matrix(1:14 + 2i, 7L)
  shown <- capture.output(vclMatrix(z))
  expect_match(shown[[1L]], "<zvclMatrix> 7 x 2 dcomplex, on ", fixed = TRUE)
  expect_identical(shown[-1L], c(capture.output(z[1:5, ]), "... and 2 more rows"))
  expect_output(str(vclMatrix(z)), "cplx [1:7, 1:2] 1+2i", fixed = TRUE)
})

test_that("other operations refuse a complex matrix, instead of using its real part", {
  skip_without_device()
  x <- vclMatrix(random_complex(2L, 2L))
  real <- vclMatrix(1, 2, 2)
  calls <- expression(
    x^2, x == x, exp(x), sum(x), mean(x), colSums(x), dist(x), cov(x), crossprod(real, x), diag(x),
    cbind(real, x), pmax(x, 0), as.double(x), block(x, 1, 1, 1, 1), x[1L] <- 0, real[] <- x,
    inplace(`+`, real, x), gemm(real, x), vclVector(x), dim(x) <- c(4, 1)
  )
  for (call in calls) {
    expect_error(eval(call), "complex", class = "clstats_error_type", info = deparse(call))
  }
})

test_that("the class clComplex tells complex objects from real ones", {
  skip_without_device("float")
  for (make in matrix_families) {
    expect_true(inherits(make(1i, type = "fcomplex"), "clComplex"))
    expect_false(inherits(make(1L), "clComplex"))
  }
})
