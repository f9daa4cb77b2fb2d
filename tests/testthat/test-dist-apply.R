whole_block <- function(d, rows) list(class = class(d)[[1L]], rows = rows, values = d[])

for (type in real_types) {
  test_that(paste("the blocks make up the matrix of distances, in", type), {
    skip_without_device(type)
    x <- with_labels(random_matrix(700L, 5L, type))
    for (make in matrix_families) {
      data <- make(x, type = type)
      local({
        limit <- local_memory_limit(2e6)
        blocks <- distApply(data, FUN = whole_block)
        expect_lte(usage()$peak, limit)
        expect_gt(length(blocks), 3L)
        expect_identical(unlist(lapply(blocks, `[[`, "rows")), 1:700)
        expect_identical(blocks[[1L]]$class, class_name(type, "vclMatrix"))
        joined <- do.call(rbind, lapply(blocks, `[[`, "values"))
        expect_identical(dimnames(joined), list(rownames(x), rownames(x)))
        expect_close(joined, as.matrix(stats::dist(x)), type)
      })
    }
  })
}

test_that("y, the method and further arguments are used, and NULL results are kept", {
  skip_without_device()
  x <- random_matrix(9L, 3L)
  y <- random_matrix(4L, 3L, seed = 2L)
  seen <- distApply(
    as.data.frame(x), y, function(d, rows, ...) list(unname(d[]), ...), quote(a + b),
    last = NULL, method = "mink", p = 3
  )
  wanted <- as.matrix(stats::dist(rbind(x, y), "minkowski", p = 3))[1:9, 10:13]
  expect_close(seen[[1L]][[1L]], wanted)
  expect_identical(seen[[1L]][-1L], list(quote(a + b), last = NULL))
  nothing <- function(d, rows) NULL
  expect_identical(distApply(x, FUN = "nothing"), list(NULL))
})

test_that("vectors are columns, and either side may be empty", {
  skip_without_device()
  values <- function(d, rows) d[]
  wanted <- abs(outer(c(1, 5), c(0, 2, 9), "-"))
  expect_identical(distApply(c(1, 5), c(0, 2, 9), values), list(wanted))
  expect_identical(distApply(vclVector(c(1, 5)), gpuVector(c(0, 2, 9)), values), list(wanted))
  expect_identical(distApply(numeric(), 1:3, values), list())
  expect_identical(distApply(c(1, 5), numeric(), values), list(matrix(0, 2, 0)))
})

test_that("ten times the rows stay within the same limit, with room for FUN", {
  skip_without_device()
  y <- random_matrix(2000L, 3L)
  limit <- local_memory_limit(16e6)
  near <- function(d, rows) rowSums(exp(-d) > 0.5)[]
  for (rows in c(300L, 3000L)) {
    x <- random_matrix(rows, 3L, seed = 2L)
    counts <- unlist(distApply(x, y, near))
    expect_lte(usage()$peak, limit)
    expect_length(counts, rows)
    expect_equal(counts[[rows]], sum(sqrt(colSums((t(y) - x[rows, ])^2)) < log(2)))
  }
})

test_that("a y that fits is uploaded once, and one that does not streams", {
  skip_without_device()
  y <- random_matrix(5000L, 30L)
  x <- y[1:120, ]
  sums <- function(d, rows) rowSums(d)[]
  local_memory_limit(6e6)
  used <- usage_of(kept <- distApply(x, y, sums))
  expect_gt(length(kept), 3L)
  expect_lt(used$uploaded, 2 * 8 * length(y))
  limit <- local_memory_limit(1e6)
  expect_close(unlist(distApply(x[1:12, ], y, sums)), unlist(kept)[1:12])
  expect_lte(usage()$peak, limit)
  local_memory_limit(1e4)
  expect_error(distApply(x, y, sums), "memory_limit", class = "clstats_error_memory")
})

test_that("progress counts the rows of the whole call", {
  skip_without_device()
  x <- random_matrix(700L, 5L)
  local_memory_limit(4e6)
  shares <- NULL
  ends <- with_progress_listener(function(share) shares <<- c(shares, share), {
    distApply(x, FUN = function(d, rows) {
      show_progress(0.01, 100)
      max(rows)
    })
  })
  expect_identical(shares, unlist(ends) / 700)

  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  failing <- function(d, rows) if (rows[[1L]] > 1L) stop(errorCondition("no", class = "mine"))
  shown <- capture_messages(expect_error(distApply(x, FUN = failing), class = "mine"))
  expect_match(shown[[1L]], "clstats.*%")
  expect_null(state$bar)
  expect_null(state$listener)
})

test_that("bad arguments are named, before any device is used", {
  x <- diag(3)
  expect_refusal(distApply(x, identity), "FUN")
  expect_refusal(distApply(x, FUN = 1), "FUN")
  expect_refusal(distApply(x, FUN = "no such function"), "FUN")
  for (summary in list(max, sum, rowMeans, stats::median, function(d) d)) {
    expect_refusal(distApply(x, FUN = summary), "FUN")
  }
  expect_refusal(distApply(iris, FUN = whole_block), "x", "type")
  expect_refusal(distApply(x, letters, whole_block), "y", "type")
  expect_refusal(distApply(x, diag(2), whole_block), "y", "shape")
  expect_refusal(distApply(Titanic, FUN = whole_block), "x", "shape")
  expect_error(distApply(x, FUN = whole_block, method = "m"), class = "clstats_error_argument")
})
