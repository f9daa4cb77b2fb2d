# The values of a %*% b, and the device's counters.
multiplied <- function(a, b, type = "double", make = vclMatrix) {
  a <- make(a, type = type)
  b <- make(b, type = type)
  used <- usage_of(values <- (a %*% b)[])
  c(used, list(values = values))
}

expect_served <- function(a, b, type = "double", info = NULL) {
  a <- stored_as(a, type)
  b <- stored_as(b, type)
  got <- multiplied(a, b, type)
  expect_identical(got$narrow_cells, prod(ceiling(dim(got$values) / 128)), info = info)
  expect_lte(max(shares_of_bound(got$values, a, b, type)), 1)
  invisible(got)
}

# One element sets the scale of a's rows. The others are `size` times as large, and rounding them
# for 14 moduli and `extra` more bits takes nearly half a unit off each, which b adds up.
on_the_edge <- function(size, extra, depth = 256L) {
  moduli <- c(256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199)
  room <- 0.99 * sqrt(prod(moduli) / 2)
  unit <- 2^-(floor(log2(room / sqrt(1 + (depth - 2) * size^2))) + extra)
  small <- (floor(size / unit) + 0.49) * unit
  list(
    a = cbind(1, matrix(small, 2L, depth - 2L), 2^-100), # The last keeps it from being exact.
    b = rbind(0, matrix(1, depth - 2L, 2L), 0)
  )
}

test_that("the oracle sees an error in the last bit, and none in an exact product", {
  a <- matrix(c(1 + 2^-30, 1), 1L)
  b <- matrix(c(1 + 2^-30, -1), 2L)
  expect_identical(product_error(2^-29, a, b), matrix(-2^-60))
  expect_identical(product_error(2^-29 + 2^-60, a, b), matrix(0))
})

for (form in narrow_forms()) {
  test_form <- form_tester(form, "double", "clstats.narrow")

  test_form("products keep their bound, at the edges of cells and panels", {
    for (type in real_types) {
      for (shape in list(c(2L, 127L, 3L), c(129L, 128L, 5L), c(7L, 385L, 258L))) {
        a <- random_matrix(shape[[1L]], shape[[2L]])
        got <- expect_served(a, random_matrix(shape[[2L]], shape[[3L]], seed = 2L), type)
        expect_identical(got$narrow, form)
        expect_true(got$moduli %in% if (type == "double") 14:16 else 7:9)
      }
    }
  })

  test_form("the largest sums of residues are exact, however much of the last panel is used", {
    for (depth in c(32L, 33L, 96L, 97L, 256L, 512L, 513L)) {
      values <- random_matrix(130L, 1L)
      a <- matrix(round(values / sqrt(depth) * 2^24), 130L, depth)
      got <- multiplied(a, t(a[1:3, ]))
      expect_identical(got$moduli, 7, info = depth)
      expect_identical(got$values, outer(a[, 1L], a[1:3, 1L]) * depth, info = depth)
    }
  })

  test_form("transposes, views, alpha, beta and symmetry work", {
    a <- random_matrix(140L, 150L)
    b <- random_matrix(150L, 135L, seed = 2L)
    view <- function(x, transposed) {
      if (transposed) x <- t(x)
      padded <- vclMatrix(rbind(NA, cbind(NA, x, NA), NA, NA))
      block(padded, 2L, nrow(x) + 1L, 2L, ncol(x) + 1L)
    }
    plain <- multiplied(a, b)$values
    for (flags in list(c(FALSE, FALSE), c(FALSE, TRUE), c(TRUE, FALSE), c(TRUE, TRUE))) {
      start <- random_matrix(140L, 135L, seed = 3L)
      out <- view(start, FALSE)
      used <- usage_of(gemm(
        view(a, flags[[1L]]), view(b, flags[[2L]]), out, 2, -0.5, flags[[1L]], flags[[2L]]
      ))
      expect_identical(used$narrow_cells, 4)
      expect_identical(out[], 2 * plain - 0.5 * start)
    }
    for (make in matrix_families) {
      used <- usage_of(got <- crossprod(make(b))[])
      expect_identical(used$narrow_cells, 3)
      expect_identical(got, t(got))
      expect_lte(max(shares_of_bound(got, t(b), b)), 1)
    }
  })

  test_form("rows and columns may come in any units", {
    a <- random_matrix(30L, 200L)
    b <- random_matrix(200L, 20L, seed = 2L)
    units <- function(count) 10^(40 * sin(seq_len(count)))
    expect_served(a * units(30L), t(t(b) * units(20L)))
    expect_served(t(t(a) * units(200L)), b / units(200L))
  })

  test_form("the guard serves up to its edge, and no further", {
    seen <- NULL
    for (extra in c(0, 3, 7)) {
      for (size in 2^-seq(1, 13, 0.25)) {
        data <- on_the_edge(size, extra)
        got <- multiplied(data$a, data$b)
        share <- max(shares_of_bound(got$values, data$a, data$b))
        seen <- rbind(seen, data.frame(share, moduli = got$moduli * got$narrow_cells))
      }
    }
    served <- seen[seen$moduli > 0, ]
    expect_lte(max(served$share), 1)
    expect_gt(max(served$share), 0.5)
    expect_setequal(setdiff(seen$moduli, 16), c(0, 14, 15))
  })

  test_form("whole numbers are exact, with no more moduli than their size asks", {
    signs <- sign(random_matrix(130L, 200L))
    cases <- list(
      list(x = 127 * signs, moduli = 0), list(x = 150 * signs + 1, moduli = 3),
      list(x = 2^60 * signs, moduli = 0), list(x = (2^22 + 1) * signs + 2, moduli = 7)
    )
    for (case in cases) {
      got <- multiplied(case$x, t(case$x[1:3, ]))
      expect_identical(got$values, tcrossprod(case$x, case$x[1:3, ]))
      expect_identical(c(got$moduli, got$narrow_cells), c(case$moduli, 2))
    }
    counts <- random_matrix(300L, 4L, "integer")
    expect_identical(crossprod(vclMatrix(counts))[], crossprod(counts))
    design <- cbind(1, counts, random_matrix(300L, 2L))
    expect_identical(crossprod(vclMatrix(design))[1:5, 1:5], crossprod(design[, 1:5]))
  })

  test_form("NA, infinities and extreme rows leave only their cells to the wide type", {
    b <- random_matrix(100L, 3L, seed = 2L)
    for (odd in list(NA, NaN, Inf, 1e300)) {
      a <- random_matrix(260L, 100L)
      a[130L, 7L] <- odd
      got <- multiplied(a, b)
      expect_identical(got$narrow_cells, 2)
      expect_equal(got$values, a %*% b, tolerance = 1e-14)
      expect_identical(is.nan(got$values), is.nan(a %*% b))
    }
    tiny <- random_matrix(3L, 100L) * 1e-310
    expect_equal(multiplied(tiny, b * 1e100)$values * 1e210, tiny %*% (b * 1e100) * 1e210)
  })

  test_form("graded, sparse and triangular data are right in every element", {
    x <- random_matrix(140L, 140L)
    cases <- list(
      graded = exp(8 * x), sparse = x * (abs(t(x)) > 2), triangular = x * lower.tri(x, TRUE),
      zero_rows = x * (seq_len(140L) %% 2L)
    )
    for (name in names(cases)) {
      a <- cases[[name]]
      b <- t(a[140:1, ])
      got <- multiplied(a, b)$values
      # Plain sums are allowed k roundings, and not only their root.
      expect_lte(max(shares_of_bound(got, a, b)), 3, label = name)
      expect_identical(got == 0, a %*% b == 0, info = name)
    }
  })

  test_form("the workspace keeps to the memory limit, in slices of the columns", {
    a <- random_matrix(20L, 3000L)
    b <- random_matrix(3000L, 20L, seed = 2L)
    multiplied(a[, 1:100], b[1:100, ])
    limit <- local_memory_limit(8e6)
    got <- multiplied(a, b)
    expect_gt(got$narrow_cells, 1)
    expect_lte(got$peak, limit)
    expect_lte(max(shares_of_bound(got$values, a, b)), 1)

    local_memory_limit(1.5e6)
    got <- multiplied(a, b)
    expect_identical(got$narrow_cells, 0)
    expect_equal(got$values, a %*% b, tolerance = 1e-13)
  })

  test_form("the largest residues do not overflow the longest sums", {
    a <- matrix(c(-128, 127), 2L, 70000L)
    got <- multiplied(a * 257, t(a) + 256)
    expect_identical(got$narrow_cells, 2)
    expect_identical(got$values, (a * 257) %*% (t(a) + 256))
  })
}

test_that("the rates choose the path, and hopeless data skip the guard", {
  skip_without_device("double")
  x <- random_matrix(130L, 300L)
  withr::local_options(clstats.narrow = NULL)
  expect_identical(multiplied(x, t(x))$narrow, "")
  local_cheap_narrow("portable")
  expect_identical(multiplied(x, t(x))$narrow_cells, 4)
  expect_identical(multiplied(exp(20 * x), t(exp(20 * x)))$narrow, "")
  for (off in list(list(clstats.narrow = "none"), list(clstats.form = "portable"))) {
    expect_identical(withr::with_options(off, multiplied(x, t(x))$narrow), "")
  }
})

test_that("a sample of the cells decides for data that are likely to defeat the guard", {
  skip_without_device("double")
  local_cheap_narrow("portable")
  a <- cbind(random_matrix(1800L, 60L), matrix(0, 1800L, 60L))
  apart <- multiplied(a, t(a[, 120:1]))
  expect_identical(apart[c("narrow", "narrow_cells")], list(narrow = "portable", narrow_cells = 0))
  expect_true(all(apart$values == 0))
})

test_that("a form that does not build gives way, and one with wrong answers is never used", {
  skip_without_device("double")
  local_cheap_narrow(c("wgmma", "mma", "portable"))
  with_fault <- function(files, from, to) {
    in_r_with_helpers(function(folder, rates, files, from, to) {
      local_kernels(folder, files, function(lines) sub(from, to, lines, fixed = TRUE))
      options(clstats.rates = rates)
      x <- random_matrix(20L, 300L, "integer")
      used <- usage_of(got <- tcrossprod(vclMatrix(x))[])
      options(clstats.narrow = "portable")
      forced <- tryCatch(class(tcrossprod(vclMatrix(x))[]), error = class)[[1L]]
      list(right = identical(got, tcrossprod(x)), form = used$narrow, forced = forced)
    }, list(withr::local_tempdir(), getOption("clstats.rates"), files, from, to))
  }
  expect_identical(
    with_fault(c("tile/narrow/forms/wgmma", "tile/narrow/forms/mma"), "#if HALF", "#if"),
    list(right = TRUE, form = "portable", forced = "matrix")
  )
  expect_identical(
    with_fault("tile/narrow/sums", "= sums.w;", "= sums.w + (row == 77);"),
    list(right = TRUE, form = "", forced = "clstats_error_device")
  )
})

test_that("an unknown form or a bad table of rates is named", {
  skip_without_device("double")
  x <- vclMatrix(diag(3))
  withr::with_options(list(clstats.narrow = "fastest"), {
    expect_error(x %*% x, "clstats.narrow", class = "clstats_error_option")
  })
  withr::local_options(clstats.rates = withr::local_tempfile(lines = "any,portable,1,9,0,1,1"))
  expect_error(x %*% x, "rates table", class = "clstats_error_option")
})
