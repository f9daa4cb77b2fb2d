complex_of <- c(float = "fcomplex", double = "dcomplex")

from_parts <- function(re, im) `dim<-`(complex(real = re, imaginary = im), dim(re))

random_complex <- function(rows, cols, type = "double", seed = 1L) {
  from_parts(random_matrix(rows, cols, type, seed), random_matrix(rows, cols, type, seed + 100L))
}

# The error of each element is small beside `scale`, by default its own modulus.
expect_near <- function(object, expected, type, scale = Mod(expected), info = NULL) {
  expect_identical(attributes(object[]), attributes(expected), info = info)
  expect_true(all(Mod(object[] - expected) <= tolerance_for(type) * scale), info = info)
}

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

    test_that(paste("arithmetic on", label, "agrees with base R"), {
      skip_without_device(type)
      z <- with_labels(random_complex(33L, 5L, type))
      w <- random_complex(33L, 5L, type, seed = 2L)
      real <- random_matrix(33L, 5L, type, seed = 3L)
      others <- list(make(w), w, w[, 1L], 2 - 3i, real, 2L, gpuMatrix(real, type = type))
      for (name in c("+", "-", "*", "/")) {
        f <- get(name)
        for (other in others) {
          expect_near(f(make(z), other), f(z, other[]), type, info = name)
          expect_near(f(other, make(z)), f(other[], z), type, info = name)
        }
      }
      expect_s4_class(make(z) * 2i, class(make(z)))
      expect_near(matrix_families[[family]](real, type = type) * 2i, real * 2i, type)
      expect_close(Mod(make(z))[], Mod(z), type)
      expect_close(Arg(make(z))[], Arg(z), type)
    })

    test_that(paste("products of", label, "agree with base R"), {
      skip_without_device(type)
      z <- with_labels(random_complex(9L, 33L, type))
      w <- random_complex(33L, 9L, type, seed = 2L)
      for (other in list(make(w), w, Re(w), Re(make(w)))) {
        expect_near(make(z) %*% other, z %*% other[], type, Mod(z) %*% Mod(other[]))
        expect_near(other %*% make(z), other[] %*% z, type, Mod(other[]) %*% Mod(z))
      }
      expect_near(make(z) %*% w[, 1L], z %*% w[, 1L], type, Mod(z) %*% Mod(w[, 1L]))
      expect_near(Re(make(z)) %*% w, Re(z) %*% w, type, abs(Re(z)) %*% Mod(w))
      expect_error(make(z) %*% make(z), class = "clstats_error_shape")
    })
  }

  test_that(paste("division and Mod() serve the whole range of", type), {
    skip_without_device(type)
    make <- function(x) vclMatrix(x, type = complex_of[[type]])
    top <- c(float = 127, double = 1023)[[type]]
    z <- matrix(c(1.5 + 1.25i, 1 - 1.5i, 1.75i, -1.5 + 0i))
    w <- matrix(c(1.5 - 1.5i, 1.25 + 1.75i, 1.5 + 0i, 1 + 1i))
    for (powers in list(c(top, top), c(top - 1, 0), c(top / 2 + 9.5, top), -c(top, top) + 2)) {
      scaled <- make(z * 2^powers[[1L]]) / make(w * 2^powers[[2L]])
      expect_near(scaled, z / w * 2^(powers[[1L]] - powers[[2L]]), type, info = toString(powers))
    }
    expect_close(Mod(make(z * 2^(top - 1)))[], Mod(z) * 2^(top - 1), type)
    lopsided <- matrix(complex(real = 2^(top - 9), imaginary = 2^(9 - top)))
    expect_same((make(lopsided) / 2)[], lopsided / 2)
  })
}

test_that("zeros, infinities and missing values give what they give in base R", {
  skip_without_device()
  parts <- expand.grid(rep(list(c(0, 2, -1, Inf, -Inf, NaN)), 4L))
  z <- from_parts(matrix(parts[[1L]]), parts[[2L]])
  w <- from_parts(matrix(parts[[3L]]), parts[[4L]])
  for (name in c("+", "-", "*", "/")) {
    got <- get(name)(vclMatrix(z), w)
    for (part in c(Re, Im)) expect_close(part(got)[], part(get(name)(z, w)), info = name)
    expect_same(get(name)(vclMatrix(NA_complex_), 1i)[], matrix(NA_complex_), info = name)
  }
  expect_close(Mod(vclMatrix(z))[], Mod(z))
})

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

test_that("mixed operands promote, and shapes are checked once", {
  skip_without_device()
  x <- gpuMatrix(1i, 2, 3, type = "fcomplex")
  expect_s4_class(x + vclMatrix(1, 2, 3), "zvclMatrix")
  expect_s4_class(x + gpuMatrix(1L, 2, 3), "cgpuMatrix")
  expect_length(capture_warnings(out <- x * 1:4), 1L)
  expect_same(out[], suppressWarnings(x[] * 1:4))
  expect_error(x + t(x), class = "clstats_error_shape")
  expect_error(vclVector(1:3) * 1i, "complex vector", class = "clstats_error_type")
})

test_that("a complex gpuMatrix streams through a small device", {
  skip_without_device()
  z <- random_complex(300L, 70L)
  x <- gpuMatrix(z)
  limit <- local_memory_limit(1e5)
  used <- usage_of(out <- x / (x + 1))
  expect_lte(used$peak, limit)
  expect_near(out, z / (z + 1), "double")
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
