# The meaning of a distance. test-dist-forms.R has shapes, hard data and the forms of the loop.

test_that("large offsets do not cancel", {
  skip_without_device()
  expect_identical(device_pairs(rbind(20000, 20001), type = "float"), 1)
  expect_identical(device_pairs(rbind(1e8 + c(0, 0), 1e8 + c(3, 4))), 5)
  expect_identical(device_pairs(rbind(c(1e200, 0), c(1e200, 5))), 5)
  expect_dist(1e8 + random_matrix(50, 4))
  coordinates <- rbind(c(500000, 4800000), c(500003, 4800004), c(500030, 4800040))
  expect_identical(device_pairs(coordinates, type = "float"), c(5, 50, 45))
})

test_that("equal rows are exactly 0 apart", {
  skip_without_device()
  x <- random_matrix(50, 10)
  expect_identical(dist(vclMatrix(rbind(x, x)))[cbind(1:50, 51:100)], numeric(50))

  a <- rbind(c(-412.7, 2981.3, 1777.1), c(655.9, -3120.4, 2404.8), c(98.6, 3333.3, -1505.2))
  got <- distance(vclMatrix(a), vclMatrix(rbind(a, 1:3)))[]
  expect_identical(diag(got), numeric(3))
  expect_close(got, base_distance(a, rbind(a, 1:3)))
})

test_that("sqEuclidean is the square of euclidean", {
  skip_without_device()
  x <- vclMatrix(rbind(c(0, 0), c(1, 1)))
  y <- vclMatrix(rbind(c(3, 4), c(1, 1), c(0, 2)))
  expect_identical(distance(x, y, method = "sqEuclidean")[], matrix(c(25, 13, 2, 0, 4, 2), 2))
})

edge_pairs <- list(
  rbind(c(1, NA, 3), c(2, 5, 7)),
  rbind(c(1, NaN, 3), c(2, 5, 7)),
  rbind(c(NA, 1), c(1, NA)),
  rbind(c(Inf, 1), c(Inf, 4)),
  rbind(c(Inf, 1), c(-Inf, 4)),
  rbind(c(Inf, 1), c(2, 4)),
  rbind(Inf, Inf),
  rbind(c(0, 1), c(0, 3)),
  rbind(c(0, 0), c(0, 0)),
  rbind(c(-1, -2), c(-3, 1)),
  rbind(c(TRUE, FALSE, NA), c(FALSE, FALSE, TRUE)),
  rbind(c(1e200, 0), c(0, 1e200)),
  rbind(c(1e-200, 0), c(0, 1e-200))
)

for (method in base_methods) {
  test_that(paste(method, "treats NA, Inf, zeros and extremes as stats::dist() does"), {
    skip_without_device()
    for (pair in edge_pairs) expect_dist(pair, method, p = 3, info = toString(t(pair)))
  })

  test_that(paste("distance() agrees with stats::dist() for", method), {
    skip_without_device()
    x <- sprinkle(random_matrix(9, 6), c(0, NA), 0.3)
    y <- sprinkle(random_matrix(14, 6, seed = 2), 0, 0.3)
    got <- distance(gpuMatrix(x), gpuMatrix(y), method, p = 3)
    expect_close(got[], base_distance(x, y, method, p = 3))
  })
}

test_that("canberra drops tiny terms, and lets its denominator overflow", {
  skip_without_device()
  expect_dist(rbind(c(0, 1), c(1e-308, 3)), "canberra")
  expect_dist(rbind(c(0, 1), c(3e-308, 3)), "canberra")
  expect_dist(rbind(1e308, 9e307), "canberra")
})

test_that("canberra has stats' bits on both sides of the values that it divides untested", {
  skip_without_device("double")
  edges <- c(outer(2^c(-800, -799, -400, 0, 400), c(1 - 2^-53, 1, 1 + 2^-52, 3)), 0)
  x <- withr::with_seed(1, matrix(sample(c(edges, -edges, numeric(20)), 240, TRUE), 80))
  for (form in list(NULL, "portable")) {
    withr::local_options(clstats.form = form)
    expect_identical(device_pairs(x, "canberra"), base_pairs(x, "canberra"))
  }
})

test_that("canberra has stats' bits on counts of any width", {
  skip_without_device("double")
  x <- floor(exp(4 * abs(random_matrix(60L, 100L)))) %% 2^21
  expect_identical(device_pairs(x, "canberra"), base_pairs(x, "canberra"))
})

test_that("a few long rows have the distances that they have among many", {
  skip_without_device()
  x <- random_matrix(33L, 4100L)
  x[3L, 7L] <- NA
  expect_dist(x[1:19, ], "canberra")
  among_many <- dist(gpuMatrix(x), "canberra")[1:19, 1:19]
  expect_identical(dist(gpuMatrix(x[1:19, ]), "canberra")[1:19, 1:19], among_many)
})

test_that("binary warns of an infinity only where it meets a value", {
  skip_without_device()
  for (make in matrix_families) {
    expect_warning(
      dist(make(rbind(c(Inf, 1), c(2, 4))), "binary"), "treating non-finite values as NA",
      class = "clstats_warning"
    )
    expect_warning(distance(make(cbind(1)), make(cbind(-Inf)), "binary"), class = "clstats_warning")
    expect_silent(dist(make(rbind(c(Inf, 1), c(NA, 4))), "binary"))
    expect_silent(dist(make(rbind(c(NaN, 1), c(2, 4))), "binary"))
  }
})

test_that("minkowski takes any positive power, and overflows as stats::dist() does", {
  skip_without_device()
  for (p in c(0.5, 1, 2, 2.5, 3, 1000)) {
    expect_dist(rbind(c(0, 0), c(3, 4), c(0.3, 0.4)), "minkowski", p, info = p)
  }
})

test_that("p is checked for minkowski alone", {
  skip_without_device()
  x <- vclMatrix(rbind(c(0, 0), c(3, 4)))
  for (p in list(0, -1, NA, NaN, Inf, NULL)) {
    expect_error(dist(x, "minkowski", p = p), "invalid p", class = "clstats_error_argument")
    expect_error(distance(x, x, "minkowski", p = p), class = "clstats_error_argument")
    expect_identical(dist(x, p = p)[2, 1], 5)
  }
})

test_that("methods are matched partly", {
  skip_without_device()
  x <- random_matrix(3, 2)
  for (method in c("e", "max", "man", "mi", "c", "b", "euclidi", "euclidian")) {
    got <- as.dist(dist(gpuMatrix(x), method))
    expect_identical(attr(got, "method"), attr(stats::dist(x, method), "method"))
  }
  expect_identical(attr(as.dist(dist(gpuMatrix(x), "sq")), "method"), "sqEuclidean")
})

test_that("unknown and ambiguous methods are refused", {
  skip_without_device("float")
  x <- gpuMatrix(1:4, 2)
  for (method in list("m", "ma", "", NA, "Euclidean", NULL, 1, c("euclidean", "binary"))) {
    expect_error(dist(x, method), "invalid distance method", class = "clstats_error_argument")
  }
})

test_that("integers and logicals give doubles, and never overflow", {
  skip_without_device()
  most <- .Machine$integer.max
  inputs <- list(
    rbind(c(0L, 0L), c(50000L, 50000L)), rbind(c(most, NA), c(-most, 1L)),
    rbind(c(TRUE, FALSE, NA), c(FALSE, FALSE, TRUE))
  )
  for (x in inputs) {
    d <- dist(vclMatrix(x))
    expect_s4_class(d, "dvclMatrix")
    expect_close(as.vector(as.dist(d)), base_pairs(x))
  }
})

test_that("the result has the family and type of the input", {
  skip_without_device()
  x <- random_matrix(4, 3)
  expect_s4_class(dist(gpuMatrix(x)), "dgpuMatrix")
  expect_s4_class(dist(vclMatrix(x)), "dvclMatrix")
  expect_s4_class(dist(gpuMatrix(x, type = "float")), "fgpuMatrix")
  expect_s4_class(distance(gpuMatrix(x), gpuMatrix(x)), "dgpuMatrix")
})

test_that("mixed operands promote, and end on the device", {
  skip_without_device()
  x <- random_matrix(4, 3, "float")
  y <- random_matrix(5, 3, seed = 2)
  got <- distance(gpuMatrix(x, type = "float"), vclMatrix(y))
  expect_s4_class(got, "dvclMatrix")
  expect_close(got[], base_distance(x, y))
})

test_that("one operand of distance() may be an R matrix or data frame", {
  skip_without_device()
  x <- random_matrix(4, 3)
  y <- random_matrix(5, 3, seed = 2)
  expect_close(distance(vclMatrix(x), y)[], base_distance(x, y))
  expect_close(distance(as.data.frame(x), gpuMatrix(y))[], base_distance(x, y))
  expect_s4_class(distance(x, y), "gpuMatrix")
  expect_close(distance(x, as.data.frame(y))[], base_distance(x, y))
  expect_error(distance(x, letters), class = "clstats_error_type")
})

test_that("distance() refuses differing column counts", {
  skip_without_device("float")
  expect_error(distance(vclMatrix(0L, 2, 3), vclMatrix(0L, 2, 4)), class = "clstats_error_shape")
})

test_that("a vector is one column, and its names are the labels", {
  skip_without_device()
  x <- c(a = 0, b = 1, c = 10, d = 100)
  for (make in vector_families) {
    expect_identical(without_call(as.dist(dist(make(x)))), without_call(stats::dist(x)))
  }
})

test_that("distance() labels rows by x and columns by y", {
  skip_without_device()
  x <- gpuMatrix(USArrests[1:2, ])
  expect_identical(
    dimnames(distance(x, gpuMatrix(USArrests[3:5, ]))),
    list(rownames(USArrests)[1:2], rownames(USArrests)[3:5])
  )
  expect_identical(dimnames(distance(x, gpuMatrix(0, 1, 4))), list(rownames(x), NULL))
})

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("as.dist() has the attributes of stats::dist(), in order, for a", family), {
    skip_without_device()
    plain <- random_matrix(5, 3)
    for (x in list(plain, with_labels(plain))) {
      for (arguments in list(list(), list(diag = TRUE), list("mi", upper = TRUE, p = 3))) {
        got <- as.dist(do.call(dist, c(list(make(x)), arguments)))
        wanted <- do.call(stats::dist, c(list(x), arguments))
        expect_identical(names(attributes(got)), names(attributes(wanted)))
        expect_identical(attributes(without_call(got)), attributes(without_call(wanted)))
        expect_close(got, wanted)
      }
    }
  })

  test_that(paste("no rows, one row and no columns work for a", family), {
    skip_without_device()
    for (x in list(matrix(0, 0, 3), matrix(7), matrix(0, 3, 0))) {
      d <- dist(make(x))
      expect_identical(dim(d), rep(nrow(x), 2))
      expect_same(without_call(as.dist(d)), without_call(stats::dist(x)))
    }
    expect_identical(dist(make(matrix(7)))[], matrix(0))
    expect_identical(distance(make(0, 0, 3), make(1, 2, 3))[], matrix(0, 0, 2))
    expect_same(distance(make(0, 1, 0), make(0, 2, 0))[], matrix(NA_real_, 1, 2))
  })

  test_that(paste("the result reads as a symmetric matrix for a", family), {
    skip_without_device()
    withr::local_seed(1)
    x <- with_labels(random_matrix(9, 3))
    x[4, ] <- NA
    d <- dist(make(x))
    square <- as.matrix(as.dist(d))
    expect_close(square, as.matrix(stats::dist(x)))
    expect_same(d[], square)
    expect_same(as.matrix(d), square)
    expect_same(d[c(1, 2, 10, 81)], square[c(1, 2, 10, 81)])
    expect_same(block(d, 2, 5, 3, 9)[], square[2:5, 3:9])
    for (trial in 1:20) {
      i <- random_subscript(9, rownames(x))
      j <- random_subscript(9, rownames(x))
      expect_same(d[i, j], square[i, j], info = deparse1(list(i, j)))
    }
  })

  test_that(paste("a write changes one side of the diagonal for a", family), {
    skip_without_device()
    d <- dist(make(random_matrix(5, 3)))
    view <- block(d, 1, 2, 1, 5)
    square <- d[]
    d[2, 4] <- square[2, 4] <- -1
    expect_identical(d[], square)
    expect_identical(view[], square[1:2, ])
    expect_identical(as.vector(as.dist(d)), as.vector(as.dist(square)))
  })

  test_that(paste("as.dist() is not changed by a later write for a", family), {
    skip_without_device()
    d <- dist(make(c(0, 1, 10, 100)))
    triangle <- as.dist(d)
    d[] <- 0
    expect_identical(as.vector(triangle), c(1, 10, 100, 9, 99, 90))
  })

  test_that(paste("views and results serve as input for a", family), {
    skip_without_device()
    x <- random_matrix(140, 45)
    whole <- make(x)
    view <- block(whole, 4, 135, 3, 40)
    expect_close(as.vector(as.dist(dist(view))), base_pairs(x[4:135, 3:40]))
    got <- distance(block(whole, 2, 6, 8, 45), view)
    expect_close(got[], base_distance(x[2:6, 8:45], x[4:135, 3:40]))
    d <- dist(block(whole, 1, 10, 1, 3))
    expect_close(as.vector(as.dist(dist(d))), base_pairs(d[]))
    expect_identical(whole[], x)
  })

  test_that(paste("a million rows are refused before any work for a", family), {
    skip_without_device()
    x <- make(0, 1e6, 1)
    used <- usage_of(
      expect_error(dist(x), "needs 4 TB.*distApply", class = "clstats_error_memory")
    )
    expect_identical(used$launches, 0)
    expect_error(distance(x, x), "needs 8 TB", class = "clstats_error_memory")
    expect_dist(random_matrix(5, 3), make = make)
  })

  test_that(paste("an interrupted call leaves the next one working for a", family), {
    skip_without_device()
    skip_if(deviceType() != "cpu", "the job is too short to interrupt")
    small <- random_matrix(5, 3)
    expect_dist(small, "canberra", make = make)
    values <- random_matrix(100, 1000)[rep(1:100, 50), ]
    x <- make(values)
    gc()
    before <- usage()$in_use
    withr::defer(setTimeLimit())
    expect_error(
      {
        setTimeLimit(elapsed = 0.3, transient = TRUE)
        dist(x, "canberra")
      },
      gettext("reached elapsed time limit", domain = "R")
    )
    setTimeLimit()
    gc()
    expect_identical(usage()$in_use, before)
    expect_same(x[], values)
    expect_dist(small, "canberra", make = make)
  })
}

test_that("the call is recorded", {
  skip_without_device()
  x <- gpuMatrix(random_matrix(3, 2))
  expect_identical(attr(as.dist(dist(x, "man")), "call"), quote(dist(x = x, method = "man")))
})

test_that("as.dist() of a double gpuMatrix makes no copy", {
  skip_without_device()
  d <- dist(gpuMatrix(random_matrix(1000, 2)))
  cells <- function() gc()["Vcells", "used"]
  before <- min(cells(), cells())
  triangles <- list(as.dist(d), as.dist(d))
  expect_lt(cells() - before, length(triangles[[1]]) / 2)
})

test_that("changing what as.dist() gave leaves the matrix and other results alone", {
  skip_without_device()
  d <- dist(gpuMatrix(c(0, 1, 10)))
  first <- as.dist(d)
  first[1] <- 99
  second <- as.dist(d)
  expect_true(attr(as.dist(d, upper = TRUE), "Upper"))
  expect_false(attr(second, "Upper"))
  expect_identical(d[2, 1], 1)
})

test_that("as.dist() takes any square matrix", {
  skip_without_device()
  x <- with_labels(random_matrix(4, 4))
  expect_identical(without_call(as.dist(vclMatrix(x))), without_call(as.dist(x)))
})

test_that("as.dist() serves cmdscale()", {
  skip_without_device()
  got <- cmdscale(as.dist(dist(gpuMatrix(USArrests))))
  expect_equal(got, cmdscale(stats::dist(USArrests)), tolerance = tolerance_for("double"))
})

test_that("as.dist() serves cluster::pam()", {
  skip_without_device()
  skip_if_not_installed("cluster")
  got <- cluster::pam(as.dist(dist(gpuMatrix(USArrests))), 3)
  wanted <- cluster::pam(stats::dist(USArrests), 3)
  expect_identical(got[c("medoids", "clustering")], wanted[c("medoids", "clustering")])
})

test_that("plain R objects go to stats::dist()", {
  expect_identical(dist(USArrests, "man"), stats::dist(USArrests, "man"), ignore_attr = "call")
  expect_identical(dist(1:4, diag = TRUE), stats::dist(1:4, diag = TRUE), ignore_attr = "call")
})

variants <- loop_variants()
for (name in names(variants)) {
  test_that(sprintf("powers and quotients hold over the type's whole range (%s)", name), {
    type <- local_variant(variants[[name]])
    most <- if (type == "float") 36 else 307
    x <- stored_as(cbind(c(0, 10^seq(-most, most, length.out = 60L), Inf)), type)
    for (p in c(0.7, 2.5, if (type == "double") 40.5)) {
      # A power that is subnormal has few digits.
      powers <- base_pairs(x, "maximum")^p
      kept <- powers == 0 | powers > 1e-300
      got <- device_pairs(x, "minkowski", p, type)
      expect_close(got[kept], base_pairs(x, "minkowski", p)[kept], type)
    }
    expect_dist(cbind(c(x, 0), c(-16 * rev(x), 0)), "canberra", type = type)
  })
}
