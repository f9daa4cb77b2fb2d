# Random data, objects, views and subscripts. A shape is a length, or two extents.

random_extent <- function() {
  if (case$tight) {
    return(pick(c(3L, 65L, 130L)))
  }
  pick(c(0L, 1L, 2L, 3L, 4L, 5L, 7L, 17L, 33L, 65L, 130L), c(5, 12, 20, 20, 15, 10, 8, 4, 2, 1, 1))
}

random_shape <- function() {
  n <- random_extent()
  pick(list(n, pick(c(257L, 1025L, 4099L)), c(n, random_extent()), c(n, n)), c(25, 1, 50, 24))
}

shape_of <- function(x) if (is.matrix(host(x))) dim(host(x)) else length(host(x))

random_reals <- function(n, type) {
  float <- type == "float"
  normal <- stats::rnorm(n)
  switch(pick(1:7, c(6, 6, 3, 2, 1, 1, 1)),
    normal,
    round(2 * normal),
    round(20 * normal) / 8,
    abs(normal),
    normal + if (float) 1e3 else 1e7,
    normal * 10^(stats::runif(n, -1, 1) * if (float) 36 else 300),
    rep(pick(c(0, 1, 0.1, -2.5)), n)
  )
}

random_integers <- function(n) {
  most <- .Machine$integer.max
  pool <- pick(list(-3:3, -100:100, c(-most, most, most - 1L, 46341L, -1:2)), c(5, 3, 1))
  pool[sample.int(length(pool), n, replace = TRUE)]
}

random_labels <- function(n) {
  labels <- sprintf("%s%d", pick(c("a", "b")), seq_len(n))
  if (chance(0.15)) sample(c(labels, ""), n, replace = TRUE) else labels
}

random_dimnames <- function(shape) {
  labels <- lapply(shape, function(n) if (chance(0.7)) random_labels(n))
  if (chance(0.15)) names(labels) <- c("down", "across")
  labels
}

random_values <- function(shape, type) {
  n <- prod(shape)
  x <- switch(type,
    logical = stats::runif(n) < pick(c(0.5, 0.5, 0, 1)),
    integer = random_integers(n),
    stored_as(random_reals(n, type), type)
  )
  if (chance(0.35)) {
    odd <- if (is.double(x)) pick(list(NA, NaN, c(Inf, -Inf), c(NA, NaN, Inf, -Inf, 0))) else NA
    at <- which(stats::runif(n) < pick(c(1 / max(n, 1), 0.3, 1), c(5, 4, 1)))
    x[at] <- odd[sample.int(length(odd), length(at), replace = TRUE)]
  }
  if (length(shape) == 2L) dim(x) <- shape
  if (chance(0.3)) {
    if (is.matrix(x)) dimnames(x) <- random_dimnames(shape) else names(x) <- random_labels(n)
  }
  x
}

new_plain <- function(shape, type = pick(case$palette$types)) literal(random_values(shape, type))

family_of <- function(x) if (grepl("vcl", class(actual(x)), fixed = TRUE)[[1L]]) "vcl" else "gpu"

as_matrix <- function(x) if (is.matrix(host(x))) x else step(call("cbind", x))

# A copy of any variable as an object of this type.
converted <- function(x, type) {
  family <- if (is_object(x)) family_of(x) else pick(case$families)
  make <- as.name(paste0(family, if (is.matrix(host(x))) "Matrix" else "Vector"))
  like <- bquote(`storage.mode<-`(.(x), .(if (type == "float") "double" else type)))
  step(bquote(.(make)(.(x), type = .(type))), like = like, type = type, typed_by = NULL)
}

view_into <- function(x, first, last) {
  if (length(first) == 1L) {
    call <- bquote(slice(.(x), .(first), .(last)))
    return(view_step(call, x, bquote(.(x)[.(first):.(last)])))
  }
  ends <- as.list(rbind(first, last))
  spans <- list(call(":", first[[1L]], last[[1L]]), call(":", first[[2L]], last[[2L]]))
  call <- bquote(block(.(x), ..(ends)), splice = TRUE)
  view_step(call, x, bquote(.(x)[..(spans), drop = FALSE], splice = TRUE))
}

new_object <- function(shape, type = pick(case$palette$types)) {
  if (all(shape > 0L) && chance(0.25)) {
    before <- sample(0:2, length(shape), replace = TRUE)
    whole <- new_object(shape + if (chance(0.3)) 2L else before + pick(0:1), type)
    return(view_into(whole, before + 1L, before + shape))
  }
  if (length(shape) == 2L && shape[[1L]] == shape[[2L]] && type %in% real_types && chance(0.3)) {
    packed <- recipes$dist(converted(new_plain(c(shape[[1L]], pick(1:3)), type), type))
    if (!is.null(packed)) {
      return(packed)
    }
  }
  converted(new_plain(shape, type), type)
}

# Another operand of this shape: one that is already in use, R values, an object, or an expression.
partner <- function(shape, type = pick(case$palette$types)) {
  shape <- as.integer(shape)
  if (chance(0.2)) {
    suits <- function(x) identical(shape_of(x), shape) && !is.factor(host(x))
    fits <- Filter(suits, names(case$places))
    if (length(fits) > 0L) {
      return(as.name(pick(fits)))
    }
  }
  switch(pick(1:4, c(7, 10, length(shape) - 1, 1)),
    new_plain(shape, type),
    new_object(shape, type),
    step(call("t", new_object(rev(shape), type))),
    recipes$unary(new_object(shape, type))
  )
}

# A shape that is recycled to that of x, and now and then one that does not fit.
recycled_shape <- function(x) {
  shape <- shape_of(x)
  pick(list(shape, 1L, shape[[1L]], prod(shape), random_shape()), c(10, 5, 2, 1, 2))
}

# `usual` nearly always.
mostly <- function(usual) if (chance(0.93)) usual else random_extent()

# Whether squares and their sums are well within the range of the type.
is_moderate <- function(...) {
  variables <- c(...)
  sizes <- abs(as.double(unlist(lapply(variables, host), use.names = FALSE)))
  limit <- if (real_type(variables) == "float") 1e12 else 1e100
  all(sizes[is.finite(sizes) & sizes > 0] < limit, sizes[is.finite(sizes) & sizes > 0] > 1 / limit)
}

# Any subscript along `extent`, valid or not. It is a value or the name of a variable.
any_subscript <- function(extent, labels) {
  if (extent > 0L && chance(0.8)) {
    return(random_subscript(extent, labels))
  }
  if (chance(0.3)) {
    return(new_object(extent, "logical"))
  }
  pick(list(
    extent + 1L, c(1, extent + 3), -(extent + 1), c(-1, 1), c(-1, NA), NA, NA_integer_, integer(),
    logical(), 0, -0.5, "a1", c("new", "a2", "new"), rep(TRUE, extent + 1L), FALSE, factor(2:1)
  ))
}

# The subscripts of a call to `[` or `[<-`.
subscripts_for <- function(x) {
  values <- host(x)
  nothing <- list(quote(expr = )) # nolint: spaces_inside_linter.
  if (is.matrix(values) && chance(0.6)) {
    along <- function(k) {
      if (chance(0.25)) nothing else list(any_subscript(dim(values)[[k]], dimnames(values)[[k]]))
    }
    return(c(along(1L), along(2L)))
  }
  pairs <- function(n) sample(c(seq_len(n), if (!n || chance(0.2)) c(NA, 0L, n + 1L)), 3L, TRUE)
  switch(pick(1:4, c(6, 1, 3, is.matrix(values))),
    list(any_subscript(length(values), names(values))),
    nothing,
    list(if (chance(0.5)) step(call("is.na", x)) else new_object(shape_of(x), "logical")),
    list(cbind(pairs(nrow(values)), pairs(ncol(values))))
  )
}
