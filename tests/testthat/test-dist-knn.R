# The first k of order() in each row of `pairs`. With `own`, the diagonal is left out.
first_in_order <- function(pairs, k, own) {
  index <- vapply(seq_len(nrow(pairs)), function(i) {
    setdiff(order(pairs[i, ]), if (own) i)[seq_len(k)]
  }, integer(k))
  index <- matrix(index, ncol = k, byrow = TRUE)
  list(nn.index = index, nn.dist = matrix(pairs[cbind(c(row(index)), c(index))], ncol = k))
}

base_square <- function(x, y, method, p) {
  if (method %in% c("cosine", "correlation")) {
    base_angles(y %||% x, x, method)
  } else if (method == "sqEuclidean") {
    base_square(x, y, "euclidean", 2)^2
  } else if (is.null(y)) {
    unname(as.matrix(suppressWarnings(stats::dist(x, method, p = p))))
  } else {
    base_distance(y, x, method, p)
  }
}

# Where the package has the bits of stats, it must have its order. Elsewhere rounding may exchange
# neighbours that are within the tolerance of each other.
expect_knn <- function(x, y = NULL, k = 10, method = "euclidean", p = 2, type = "double",
                       make = vclMatrix, info = NULL) {
  x <- stored_as(x, type)
  if (!is.null(y)) y <- stored_as(y, type)
  got <- suppressWarnings(
    knnGpu(make(x, type = type), if (!is.null(y)) make(y, type = type), k, method, p),
    classes = "clstats_warning"
  )
  pairs <- base_square(x, y, method, p)
  wanted <- first_in_order(pairs, k, is.null(y))
  info <- paste(c(info, method, type, nrow(x), "x", ncol(x), "k =", k), collapse = " ")
  if (type != "float" && method %in% base_methods[1:5] && R.version$arch == "x86_64") {
    return(expect_same(got, wanted, info))
  }
  index <- got$nn.index
  expect_close(got$nn.dist, wanted$nn.dist, type, info)
  expect_close(matrix(pairs[cbind(c(row(index)), c(index))], ncol = k), wanted$nn.dist, type, info)
  expect_false(anyDuplicated(cbind(c(row(index)), c(index))) > 0, info = info)
  if (is.null(y)) expect_false(any(index == row(index)), info = info)
}

other_methods <- setdiff(metrics()$name, "euclidean")
if (!every_variant()) other_methods <- c("manhattan", "binary", "cosine", "correlation")

variants <- loop_variants()
for (name in names(variants)) {
  test_that(sprintf("neighbours are right across tiles and rounds (%s)", name), {
    type <- local_variant(variants[[name]])
    shapes <- list(c(2, 1, 1), c(128, 7, 127), c(129, 33, 10), c(700, 8, 3), c(257, 300, 200))
    for (shape in shapes) {
      x <- random_matrix(shape[1], shape[2])
      make <- matrix_families[[1 + shape[1] %% 2]]
      expect_knn(x, NULL, shape[3], type = type, make = make)
      expect_knn(x, random_matrix(130, shape[2], seed = 2), shape[3] + 1, type = type, make = make)
    }
    expect_identical(usage()$form, variants[[name]]$form)
  })

  test_that(sprintf("neighbours are right on hard data (%s)", name), {
    type <- local_variant(variants[[name]])
    data <- hard_data(40, type)
    data$overflowing <- data$offset * if (type == "float") 1 else 1e146
    data$decimal <- round(random_matrix(300, 40) / 10, 1) + 0.3
    for (case in names(data)) expect_knn(data[[case]], k = 5, type = type, info = case)
  })

  test_that(sprintf("ties go to the lower index, however many there are (%s)", name), {
    type <- local_variant(variants[[name]])
    x <- random_matrix(3, 9, "integer")[rep_len(c(1, 1, 1, 1, 1, 2, 1, 3), 1200), ]
    for (x in list(x, random_matrix(900, 9, "logical") + 0)) {
      wanted <- first_in_order(base_square(x, NULL, "euclidean", 2), 4, own = TRUE)
      expect_same(knnGpu(vclMatrix(x, type = type), k = 4)$nn.index, wanted$nn.index)
    }
  })

  test_that(sprintf("results depend neither on the family nor on the memory limit (%s)", name), {
    type <- local_variant(variants[[name]])
    x <- random_matrix(900, 40, type)
    x[c(300, 700), ] <- x[c(1, 2), ]
    x[500, 3] <- NA
    for (k in c(3, 300)) {
      wanted <- knnGpu(vclMatrix(x, type = type), k = k)
      local({
        limit <- local_memory_limit(2e6)
        expect_same(knnGpu(gpuMatrix(x, type = type), k = k), wanted)
        expect_lte(usage()$peak, limit)
      })
    }
  })

  if (every_variant() || variants[[name]]$type == "double") {
    for (method in other_methods) {
      test_that(sprintf("%s neighbours are right, with NA last (%s)", method, name), {
        type <- local_variant(variants[[name]])
        x <- sprinkle(random_matrix(300, 12), c(0, 0, 0, 0, 0, 0, NA), 0.2)
        x[c(5, 200), ] <- NA
        for (k in c(6, 299)) expect_knn(x, NULL, k, method, p = 3, type = type)
      })
    }

    test_that(sprintf("more than 4096 columns are searched in slices (%s)", name), {
      type <- local_variant(variants[[name]])
      x <- random_matrix(140, 4100)[c(1:139, 1), ]
      expect_knn(sprinkle(x, NA, 1e-5), k = 3, type = type, make = gpuMatrix)
      if (every_variant()) expect_knn(x, k = 3, method = "correlation", type = type)
    })
  }
}

test_that("lists that overflow lose no neighbour", {
  skip_without_device()
  # Each round of the search meets only rows that are nearer than all before them.
  cells <- 0:63
  rank <- vapply(cells, function(cell) sum(as.integer(intToBits(cell))[1:6] * 2^(5:0)), 0)
  for (cols in c(2, 9)) {
    x <- random_matrix(64 * 128, cols) + rep(10 * (64 - rank), each = 128)
    y <- random_matrix(3, cols, seed = 2)
    wanted <- first_in_order(t(apply(y, 1, function(row) sqrt(colSums((t(x) - row)^2)))), 7, FALSE)
    expect_same(knnGpu(x, y, k = 7)$nn.index, wanted$nn.index)
  }
})

test_that("k may be every row of large data", {
  skip_without_device()
  x <- random_matrix(5000, 1)
  got <- knnGpu(x, c(0, 1), k = 5000)
  expect_same(got$nn.index, rbind(order(abs(x)), order(abs(x - 1))))
})

test_that("cosine neighbours of near rows are ranked by direct sums", {
  skip_without_device()
  x <- random_matrix(700, 12) + 1e9
  pairs <- dist(gpuMatrix(x), "cosine")[]
  expect_same(knnGpu(x, k = 4, method = "cosine"), first_in_order(pairs, 4, own = TRUE))
})

test_that("a row is not its own neighbour, though its copy is", {
  skip_without_device()
  x <- c(a = 0, b = 5, c = 0)
  wanted <- list(nn.index = cbind(c(3L, 1L, 1L)), nn.dist = cbind(c(0, 5, 0)))
  expect_identical(knnGpu(x, k = 1), wanted)
  expect_identical(knnGpu(x, x, k = 1)$nn.index, cbind(c(1L, 2L, 1L)))
})

test_that("data frames, integers, views and mixed families are taken", {
  skip_without_device()
  x <- random_matrix(60, 9, "integer")
  wanted <- knnGpu(x[11:50, 2:9] + 0, x[1:5, 1:8] + 0)
  expect_same(knnGpu(as.data.frame(x[11:50, 2:9]), as.data.frame(x[1:5, 1:8])), wanted)
  for (make in matrix_families) {
    expect_same(knnGpu(block(make(x), 11, 50, 2, 9), block(vclMatrix(x), 1, 5, 1, 8)), wanted)
    expect_same(knnGpu(x[11:50, 2:9], make(x[1:5, 1:8])), wanted)
  }
})

test_that("no queries give no rows, and no columns give NA", {
  skip_without_device()
  x <- random_matrix(4, 2)
  expect_identical(knnGpu(x, x[0, ], k = 2)$nn.index, matrix(0L, 0, 2))
  expect_identical(
    knnGpu(x[, 0], k = 1),
    list(nn.index = cbind(c(2L, 1L, 1L, 1L)), nn.dist = matrix(NA_real_, 4, 1))
  )
})

test_that("binary warns of infinities, as dist() does", {
  skip_without_device()
  expect_warning(knnGpu(cbind(c(1, Inf, 0), 1), k = 1, method = "binary"), "non-finite")
})

test_that("knnGpu() refuses what it cannot search", {
  skip_without_device()
  x <- random_matrix(8, 2)
  expect_error(knnGpu(x, k = 8), "is 8.*is 7", class = "clstats_error_argument")
  expect_error(knnGpu(x, x, k = 9), "is 9.*is 8", class = "clstats_error_argument")
  expect_error(knnGpu(x[0, ], k = 1), "is 1.*is 0", class = "clstats_error_argument")
  for (k in list(0, 1.5, NA, "2", 1:2, NULL)) {
    expect_error(knnGpu(x, k = k), "`k`", class = "clstats_error_argument")
  }
  expect_error(knnGpu(x, 1:3, k = 1), "`data` has 2.*`query` has 1", class = "clstats_error_shape")
  expect_error(knnGpu(iris), "Species", class = "clstats_error_type")
  expect_error(knnGpu(x, "a", k = 1), "`query`", class = "clstats_error_type")
  expect_error(knnGpu(x, k = 1, method = "nearest"), class = "clstats_error_argument")
  expect_error(knnGpu(x, k = 1, method = "minkowski", p = 0), class = "clstats_error_argument")
  expect_error(knnGpu(numeric(1e6), k = 999999), "fewer neighbours", class = "clstats_error_memory")
  local_memory_limit(1000)
  expect_error(knnGpu(x, k = 1), class = "clstats_error_memory")
})

test_that("host data that leave room are sent once, however many blocks of queries there are", {
  skip_without_device("double")
  x <- random_matrix(3000L, 40L)
  wanted <- knnGpu(x, k = 3L)
  limit <- local_memory_limit(8e6)
  used <- usage_of(got <- knnGpu(gpuMatrix(x), k = 3L))
  expect_identical(got, wanted)
  expect_lt(used$uploaded, 1.5 * 8 * length(x))
  expect_lte(used$peak, limit)
})
