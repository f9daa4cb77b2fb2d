# The error of each element is small relative to `scale`, by default its own modulus.
expect_near <- function(object, expected, type, scale = Mod(expected), info = NULL) {
  expect_identical(attributes(object[]), attributes(expected), info = info)
  expect_true(all(Mod(object[] - expected) <= tolerance_for(type) * scale), info = info)
}

for (type in real_types) {
  for (family in names(matrix_families)) {
    make <- function(x, ...) matrix_families[[family]](x, ..., type = complex_of[[type]])
    label <- paste("a", complex_of[[type]], family)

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

test_that("the group Complex takes real objects", {
  skip_without_device()
  values <- list(x = with_labels(matrix(c(-2, 0, 3, NA, NaN, -Inf), 2)), v = c(a = -1L, b = NA))
  group <- getGroupMembers("Complex")
  expect_like_base(c(calls_to(group, x), calls_to(group, v)), values)
  x <- vclVector(-1, type = "float")
  for (name in group) expect_s4_class(get(name)(x), "fvclVector")
})
