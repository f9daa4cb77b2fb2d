# The environments of tests descend from the package's namespace, whose code writes in place.

# Evaluates `code` as the user's own, with options(clstats.assign = mode).
as_user <- function(mode, code, ...) {
  withr::local_options(list(clstats.assign = mode))
  eval(substitute(code), list2env(list(...), parent = globalenv()))
}

# `f` as a function of a package with these lines in its DESCRIPTION.
in_package <- function(f, description, envir = parent.frame()) {
  path <- withr::local_tempdir(.local_envir = envir)
  writeLines(c("Package: client", description), file.path(path, "DESCRIPTION"))
  namespace <- new.env(parent = .BaseNamespaceEnv)
  namespace$.__NAMESPACE__. <- list2env(list(spec = c(name = "client", version = "1"), path = path))
  namespace$`diag<-` <- `diag<-`
  `environment<-`(f, namespace)
}

# How many copies `code` makes for assignments.
copies_in <- function(code) {
  count <- 0L
  original <- deepcopy
  utils::assignInNamespace("deepcopy", ns = "clstats", function(...) {
    count <<- count + 1L
    original(...)
  })
  on.exit(utils::assignInNamespace("deepcopy", original, "clstats"))
  force(code)
  count
}

statements <- expression(
  y[1] <- 0, y[2, ] <- 7:8, y[] <- 0.5, y[y > 2] <- NA, y[[2]] <- 0, y[[1, 2]] <- 0, diag(y) <- 9,
  dimnames(y) <- list(1:2, 3:4), colnames(y) <- c("a", "b"), row.names(y) <- 1:2, is.na(y) <- 3,
  y <- `[<-`(y, 1, value = 0), y <- `dimnames<-`(y, list(1:2, NULL)), y <- `rownames<-`(y, 1:2),
  (function() y[1] <<- 0)(), for (m in list(y)) y <- (function(z) `diag<-`(z, 0))(m)
)

# A function of x that runs the statement on an alias, and returns the values under both names.
on_alias <- function(statement) {
  eval(bquote(function(x) {
    y <- x
    .(statement)
    list(x = x[], y = y[])
  }), globalenv())
}

start <- matrix(c(1, 2, 3, 4), 2)

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("the option decides what assignment does to the alias of a", family), {
    skip_without_device()
    for (statement in statements) {
      for (f in list(on_alias(statement), compiler::cmpfun(on_alias(statement)))) {
        wanted <- f(start)
        info <- deparse1(statement)
        expect_same(as_user("copy", f(x), f = f, x = make(start)), wanted, info)
        wanted$x <- wanted$y
        expect_same(as_user("reference", f(x), f = f, x = make(start)), wanted, info)
      }
    }
  })

  test_that(paste("copy on write separates a", family, "from its views, in both directions"), {
    skip_without_device()
    got <- as_user("copy", make = make, {
      x <- make(0, 2, 2)
      column <- block(x, 1, 2, 1, 1)
      x[1] <- 1
      row <- block(x, 1, 1, 1, 2)
      row[2] <- 2
      lapply(list(x, column, row), as.vector)
    })
    expect_identical(got, list(c(1, 0, 0, 0), c(0, 0), c(1, 2)))
  })

  test_that(paste("a plain loop copies a", family, "only if it is shared, and then once"), {
    skip_without_device()
    requireNamespace("Matrix", quietly = TRUE) # Its S4 methods change how R dispatches `[`.
    steps <- expression(
      x[i] <- i, x[i] <- x[i] + 1, x[i, 2] <- x[i, 1], x[[i]] <- x[[i]], x[i, ] <- x[i, ] * 2,
      diag(x) <- diag(x) + i, x[x > i] <- 0, x[i] <- nrow(x), dimnames(x) <- list(1:4, NULL)
    )
    for (step in steps) {
      loop <- compiler::cmpfun(eval(bquote(function(make, shared) {
        x <- make(1L, 4, 4)
        if (shared) alias <- x
        for (i in 1:4) .(step)
      }), globalenv()))
      count <- function(shared) {
        copies_in(as_user("copy", loop(make, shared), loop = loop, make = make, shared = shared))
      }
      expect_identical(c(count(FALSE), count(TRUE)), 0:1, info = deparse1(step))
    }
  })
}

test_that("a package gets references only if it names clstats, whatever the option", {
  skip_without_device()
  changes_alias <- function(description, mode, statement = statements[[1L]]) {
    f <- in_package(on_alias(statement), description)
    !identical(as_user(mode, f(x), f = f, x = gpuMatrix(start))$x, start)
  }
  for (statement in statements) {
    expect_false(changes_alias("Imports: stats", "reference", statement))
    expect_true(changes_alias("Imports: stats,\n  clstats (>= 0.1)", "copy", statement))
  }
  for (field in c("Depends", "LinkingTo", "Suggests", "Enhances")) {
    expect_true(changes_alias(paste0(field, ": clstats"), "copy"))
  }
  expect_length(messages_of(expect_false(changes_alias("Imports: clstats.extra", NULL))), 0L)
  expect_length(messages_of(expect_true(changes_alias("Imports: clstats", NULL))), 0L)
})

test_that("Matrix::nearPD() leaves its argument alone", {
  skip_without_device()
  skip_if_not_installed("Matrix")
  x <- gpuMatrix(cor(mtcars))
  try(Matrix::nearPD(x), silent = TRUE)
  expect_identical(x[], cor(mtcars))
})

test_that("a setter under another name, or in a pipe, changes only its result", {
  skip_without_device()
  skip_if_not_installed("magrittr")
  x <- gpuMatrix(diag(2))
  v <- gpuVector(c(1, 2))
  got <- as_user("reference", x = x, v = v, `%>%` = magrittr::`%>%`, list(
    colnames(magrittr::set_colnames(x, c("p", "q"))),
    colnames(x %>% magrittr::set_colnames(c("p", "q"))),
    colnames(x %>% `colnames<-`(c("p", "q"))),
    names(magrittr::set_names(v, c("p", "q"))),
    names(lapply(list(v), `names<-`, c("p", "q"))[[1L]]),
    names(magrittr::inset(v, c("p", "q"), value = 0))[3:4]
  ))
  expect_identical(got, rep(list(c("p", "q")), 6L))
  expect_identical(list(x[], v[]), list(diag(2), c(1, 2)))
})

test_that("scripts that rely on R's copies get R's values", {
  skip_without_device()
  ridge <- as_user("copy", C = vclMatrix(diag(2)), sapply(1:3 / 10, function(t) {
    S <- C
    diag(S) <- diag(S) + t
    det(S)
  }))
  expect_equal(ridge, c(1.21, 1.44, 1.69))
  sums <- as_user("copy", {
    x <- vclVector(c(0, 0))
    out <- list()
    for (i in 1:3) {
      x[1] <- i
      out[[i]] <- x
    }
    sapply(out, sum)
  })
  expect_identical(sums, c(1, 2, 3))
})

test_that("every way to a second name is noticed", {
  skip_without_device()
  ways <- expression(
    inplace(`+`, x, 0), gemm(diag(0, 2), diag(2), x, beta = 1), permute(x, order = 1:2),
    as.vclVector(x, shared = TRUE), rapply(list(x), identity, how = "list")[[1L]],
    withr::with_options(list(clstats.assign = "reference"), `[<-`(x, 1, value = 1))
  )
  for (way in ways) {
    f <- eval(bquote(function() {
      x <- vclMatrix(1, 2, 2)
      other <- .(way)
      x[1] <- 5
      x <- vclMatrix(1, 2, 2)
      changed <- .(way)
      changed[1] <- 5
      c(other[1], x[1])
    }), globalenv())
    expect_identical(as_user("copy", f(), f = f), c(1, 1), info = deparse1(way))
  }
})

test_that("restored aliases are separated too, even those of the first release", {
  skip_without_device()
  x <- vclVector(c(1, 2))
  for (old in c(FALSE, TRUE)) {
    if (old) attr(x, ".token") <- NULL
    got <- as_user("copy", bytes = serialize(list(x, x), NULL), {
      both <- unserialize(bytes)
      both[[1L]][1] <- 0
      both[[1L]][2] <- 0
      lapply(both, as.vector)
    })
    expect_identical(got, list(c(0, 0), c(1, 2)))
  }
})

test_that("names of vectors and of complex matrices follow the option", {
  skip_without_device()
  for (mode in c("copy", "reference")) {
    got <- as_user(mode, {
      v <- w <- vclVector(1:2)
      names(w) <- c("a", "b")
      y <- z <- vclMatrix(1i, 2, 2)
      rownames(z) <- c("a", "b")
      list(names(w), rownames(Im(z)), names(v), rownames(y))
    })
    expect_identical(got, rep(list(c("a", "b"), if (mode != "copy") c("a", "b")), each = 2L))
  }
})

test_that("assignment keeps other attributes, and references stay identical", {
  skip_without_device()
  for (mode in c("copy", "reference")) {
    got <- as_user(mode, x = structure(vclMatrix(1L, 2, 2), unit = "m"), {
      y <- x
      colnames(y) <- c("a", "b")
      y[1] <- 0L
      list(attr(y, "unit"), identical(x, y))
    })
    expect_identical(got, list("m", mode == "reference"))
  }
})

test_that("without the option, the first write to a shared object gives the only message", {
  skip_without_device()
  for (statement in statements) {
    f <- on_alias(statement)
    said <- messages_of(as_user(NULL, f = f, for (k in 1:2) f(vclMatrix(1, 2, 2))))
    expect_length(said, 1L)
    expect_match(said, "options(clstats.assign = \"copy\")", fixed = TRUE)
  }
  expect_length(messages_of(as_user("reference", f(vclMatrix(1, 2, 2)), f = f)), 0L)
})

test_that("an object with one name gives no message", {
  skip_without_device()
  said <- messages_of(as_user(NULL, {
    a <- vclMatrix(1:4, 2)
    a[1] <- 0
    diag(a) <- 2
    colnames(a) <- c("p", "q")
    v <- gpuVector(c(a = 1))
    v[["b"]] <- 2
    names(v) <- NULL
    b <- cbind(a, 1)
    b[1] <- 0
    z <- vclMatrix(1i)
    dimnames(z) <- list("a", "b")
  }))
  expect_identical(said, character())
})

test_that("another value of the option is refused", {
  skip_without_device()
  x <- vclVector(1)
  expect_error(as_user("cow", x[1] <- 0, x = x), "clstats.assign", class = "clstats_error_option")
})

test_that("the option holds on workers", {
  skip_without_device()
  local_workers()
  withr::local_options(list(clstats.assign = "copy"))
  first_after_write <- detached(function(d, rows) {
    x <- y <- gpuVector(1)
    y[1] <- 2
    rep(x[1], length(rows))
  })
  expect_equal(unlist(distApply(matrix(1:10 + 0, 5L), FUN = first_after_write)), rep(1, 5L))
})
