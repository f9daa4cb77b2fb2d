# Each method, type and form is a kernel of its own, with variants for missing values and for many
# columns. A CPU driver takes seconds over each, so the tests share kernels where they can.

for (form in device_forms()) {
  for (type in real_types) {
    test_form <- form_tester(form, type)

    test_form("the form that is asked for runs", {
      expect_identical(usage_of(device_pairs(random_matrix(5, 40), type = type))$form, form)
    })

    test_form("dist() is right across the edges of tiles", {
      for (rows in c(2, 127:129, 255:257)) {
        for (cols in c(1, 32, 33, 300)) {
          make <- matrix_families[[1 + rows %% 2]]
          expect_dist(random_matrix(rows, cols), type = type, make = make)
        }
      }
    })

    test_form("distance() is right across the edges of tiles", {
      for (shape in list(c(1, 257, 33), c(129, 1, 1), c(130, 259, 67), c(256, 127, 32))) {
        x <- random_matrix(shape[1], shape[3], type)
        y <- random_matrix(shape[2], shape[3], type, seed = 2)
        for (make in matrix_families) {
          got <- distance(make(x, type = type), make(y, type = type))
          expect_close(got[], base_distance(x, y), type, info = toString(shape))
        }
      }
    })

    test_form("euclidean is accurate on hard data", {
      for (cols in c(5, 70)) {
        data <- hard_data(cols, type)
        for (name in names(data)) expect_dist(data[[name]], type = type, info = name)
      }
    })

    test_form("more than 4096 columns are summed in slices", {
      x <- random_matrix(20, 4100)
      expect_dist(x + 1000, type = type)
      expect_dist(sprinkle(x, NA), type = type, make = gpuMatrix)
    })

    test_form("small whole numbers give exact squares, and so exact ties", {
      x <- random_matrix(140, 70, "integer") %/% 8 + 1000
      squares <- round(base_pairs(x)^2)
      expect_same(device_pairs(x, "sqEuclidean", type = type), squares)
      roots <- device_pairs(x, type = type)
      expect_same(match(roots, roots), match(squares, squares))
    })

    test_form("bits depend neither on the family nor on the memory limit", {
      x <- random_matrix(900, 40, type)
      x[c(300, 700), ] <- x[c(1, 2), ]
      x[500, 3] <- NA
      y <- gpuMatrix(x[1:300, ], type = type)
      pairs <- device_pairs(x, type = type)
      across <- distance(vclMatrix(x, type = type), y)[]
      expect_close(pairs, base_pairs(x), type)
      expect_same(device_pairs(x, type = type, make = gpuMatrix), pairs)

      limit <- local_memory_limit(1.5e6)
      expect_same(device_pairs(x, type = type, make = gpuMatrix), pairs)
      expect_same(distance(gpuMatrix(x, type = type), y)[], across)
      expect_lte(usage()$peak, limit)
    })

    if (type == "double") {
      test_form("up to 32 columns give the bits of stats::dist()", {
        skip_if_not(R.version$arch == "x86_64", "other processors may fuse the sum")
        for (cols in c(1, 7, 32)) {
          x <- random_matrix(130, cols)
          expect_same(device_pairs(x), base_pairs(x))
          expect_same(device_pairs(sprinkle(x, NA)), base_pairs(sprinkle(x, NA)))
        }
      })

      test_form("a fractional power is summed in slices past 512 columns", {
        expect_dist(random_matrix(20, 520), "minkowski", p = 1.5)
      })
    }

    # The other forms compute floats in double.
    if (every_variant() || form == "portable" || type == "double") {
      for (method in setdiff(base_methods, "euclidean")) {
        test_form(paste(method, "is accurate across tiles and on hard data"), {
          for (shape in list(c(127, 1), c(129, 33), c(257, 32), c(40, 300))) {
            x <- sprinkle(random_matrix(shape[1], shape[2]), c(0, 0, 0, NA), 0.3)
            expect_dist(x, method, p = 3, type = type, make = gpuMatrix)
          }
          data <- hard_data(35, type)
          for (name in names(data)) {
            # A row of NA selects the kernel that is already built.
            x <- if (every_variant()) data[[name]] else rbind(data[[name]], NA)
            expect_dist(x, method, p = 3, type = type, info = name)
          }
        })
      }
    }
  }
}

test_that("a form that does not build gives way to the portable one", {
  skip_without_device()
  skip_if(deviceType() != "cpu", "the mma form may build")
  table <- readLines(system.file("kernels", "tuning.csv", package = "clstats"))
  # "matrix" is another name for "mma".
  table <- c("cpu,small,matrix,128,64,64,32,8,3,1", grep("^any,", table, value = TRUE))
  withr::local_options(clstats.tuning = withr::local_tempfile(lines = table))
  expect_identical(offered_forms(), c("mma", "portable"))
  expect_identical(usage_of(expect_dist(random_matrix(130, 40)))$form, "portable")
  for (name in c("mma", "matrix")) {
    withr::local_options(clstats.form = name)
    expect_identical(usage_of(expect_dist(random_matrix(130, 40)))$form, "portable")
  }
})

test_that("a gpuMatrix and its result may both be larger than the memory limit", {
  skip_without_device()
  x <- random_matrix(6000, 40)
  y <- random_matrix(200, 40, seed = 2)
  limit <- local_memory_limit(1.5e6)
  got <- distance(gpuMatrix(x), gpuMatrix(y))
  expect_lte(usage()$peak, limit)
  rows <- c(seq(1, 6000, by = 61), 6000)
  expect_close(got[rows, ], base_distance(x[rows, ], y))
})

test_that("a result on the device must fit the memory limit", {
  skip_without_device()
  x <- vclMatrix(0, 2000, 2)
  local_memory_limit(2e6)
  expect_error(dist(x), "16 MB.*memory_limit.*gpuMatrix", class = "clstats_error_memory")
})

test_that("a limit too small for one tile is an error", {
  skip_without_device()
  local_memory_limit(1000)
  expect_error(dist(gpuMatrix(random_matrix(200, 40))), class = "clstats_error_memory")
})
