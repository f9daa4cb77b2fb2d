restored <- function(x, version = 3) unserialize(serialize(x, NULL, version = version))

for (version in 2:3) {
  test_that(paste("every class survives serialisation version", version), {
    skip_without_device()
    for (type in all_types) {
      for (make in c(matrix_families, vector_families)) {
        x <- make(with_labels(sprinkle(random_matrix(5, 3, type), NA)), type = type)
        copy <- restored(x, version)
        expect_identical(class(copy), class(x))
        expect_same(copy[], x[])
        expect_identical(capture.output(copy), capture.output(x))
      }
    }
  })

  for (family in names(matrix_families)) {
    make <- matrix_families[[family]]
    label <- sprintf("(%s, version %d)", family, version)

    test_that(paste("what is saved is the present values", label), {
      skip_without_device()
      x <- make(1:4, 2, 2)
      early <- restored(x, version)
      x[1, 1] <- 9L
      later <- restored(x, version)
      x[2, 2] <- 0.5
      expect_identical(early[], matrix(1:4, 2))
      expect_identical(later[], matrix(c(9L, 2:4), 2))
      expect_identical(restored(x, version)[], matrix(c(9, 2, 3, 0.5), 2))
    })

    test_that(paste("a restored object can be saved again, used or not", label), {
      skip_without_device("integer")
      x <- restored(restored(make(1:2), version), version)
      x[1] <- 5L
      expect_identical(restored(x, version)[], cbind(c(5L, 2L)))
    })

    test_that(paste("a view comes back as a copy of its part", label), {
      skip_without_device()
      x <- with_labels(random_matrix(5, 4))
      whole <- make(x)
      both <- restored(list(whole, block(whole, 2, 4, 2, 3)), version)
      both[[1]][] <- 0
      expect_identical(both[[2]][], x[2:4, 2:3])
    })

    test_that(paste("distances are saved as a triangle", label), {
      skip_without_device()
      d <- dist(make(with_labels(random_matrix(200, 2))), upper = TRUE)
      expect_lt(length(serialize(d, NULL, version = version)), 0.6 * 8 * length(d))
      expect_same(as.dist(restored(d, version)), as.dist(d))
      expect_identical(restored(block(d, 2, 5, 1, 3), version)[], d[2:5, 1:3])
    })

    test_that(paste("empty objects survive", label), {
      skip_without_device()
      expect_identical(restored(make(0, 0, 3), version)[], matrix(0, 0, 3))
      expect_identical(restored(dist(make(7)), version)[], matrix(0))
    })
  }
}

test_that("saveRDS() and save() need no special call", {
  skip_without_device()
  file <- withr::local_tempfile()
  x <- y <- vclMatrix(USArrests)
  saveRDS(x, file)
  expect_identical(readRDS(file)[], as.matrix(USArrests))

  save(x, y, file = file)
  loaded <- new.env()
  load(file, loaded)
  loaded$x[1, 1] <- 0
  expect_identical(c(loaded$y[1, 1], x[1, 1]), c(0, USArrests[1, 1]))
})

test_that("objects travel to a fresh R and back", {
  skip_without_device()
  x <- with_labels(random_matrix(6, 3))
  d <- in_fresh_r(function(x) clstats::dist(x), list(vclMatrix(x)), attach = FALSE)
  expect_s4_class(d, "dvclMatrix")
  expect_close(d[], as.matrix(stats::dist(x)))
})

test_that("saved device slots are not trusted", {
  skip_without_device("integer")
  x <- vclMatrix(1:2)
  x@.context_index <- 99L
  expect_identical(deepcopy(restored(x))@.context_index, currentContext())
})

test_that("any damaged byte of the values or their header is an error", {
  skip_without_device("integer")
  bytes <- serialize(vclMatrix(1:4, 2), NULL)
  signatures <- grepRaw(c(charToRaw("clstats"), as.raw(0:1)), bytes, fixed = TRUE, all = TRUE)
  expect_length(signatures, 1)
  header_bytes <- 48
  for (at in signatures - 1 + seq_len(header_bytes + 4 * 4)) {
    damaged <- replace(bytes, at, xor(bytes[at], as.raw(0x41)))
    expect_error(unserialize(damaged)[], class = "clstats_error_saved")
  }
})

test_that("a later format asks for an update", {
  skip_without_device("integer")
  bytes <- serialize(vclMatrix(1:4, 2), NULL)
  format_at <- grepRaw(c(charToRaw("clstats"), as.raw(0:1)), bytes, fixed = TRUE) + 8
  bytes[format_at] <- as.raw(99)
  expect_error(unserialize(bytes)[], "format 99.*Update", class = "clstats_error_saved")
})

test_that("an object without values is an error", {
  expect_error(new("dvclMatrix")[], class = "clstats_error_saved")
})

test_that("files of format 1 can be read", {
  skip_without_device()
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  values <- matrix(c(1.5, 0, NA, -4, 5.25, 6), 2, dimnames = list(row = c("a", "b"), col = NULL))
  for (type in all_types) {
    for (family in names(c(matrix_families, vector_families))) {
      x <- saved[[type]][[family]]
      wanted <- stored_as(if (endsWith(family, "Matrix")) values else values[, 2], type)
      expect_s4_class(deepcopy(x), paste0(substr(type, 1, 1), family))
      expect_identical(x[], wanted)
    }
  }
  wanted <- stats::dist(rbind(a = c(0, 0), b = c(3, 4), c = c(6, 8)), "manhattan")
  for (family in names(matrix_families)) {
    expect_identical(without_call(as.dist(saved$dist[[family]])), without_call(wanted))
  }
  expect_identical(saved$block[], values[2, 2:3, drop = FALSE])
})

test_that("files of format 2 can be read", {
  skip_without_device()
  saved <- readRDS(test_path("fixtures", "format-2.rds"))
  steps <- as.matrix(stats::dist(c(a = 0, b = 1, c = 2)))
  expect_identical(saved$triangle[], 1 + 5 * steps)
  expect_identical(saved$logical[], 5 * steps < 6)
  expect_identical(saved$lazy[], 7 * steps)
  expect_identical(saved$steps[], t(pmin((7 * steps[, 1:2])^2, 50) * 1:3))
})
