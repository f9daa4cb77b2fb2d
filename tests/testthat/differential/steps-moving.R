# Steps that move values without changing them.

recipes$read <- function(x) {
  subscripts <- subscripts_for(x)
  options <- if (length(subscripts) == 2L && chance(0.4)) list(drop = FALSE)
  step(as.call(c(quote(`[`), x, subscripts, options)), object = FALSE)
}

recipes$write <- function(x) {
  place <- as.call(c(quote(`[`), x, subscripts_for(x)))
  chosen <- attempt(place, case$host)
  count <- if (chosen$failed) 1L else length(chosen$value)
  shape <- if (is.matrix(chosen$value)) dim(chosen$value) else count
  value <- partner(pick(list(1L, count, shape, random_extent()), c(4, 2, 3, 1)))
  # Base R does not look at the subscripts if both are empty.
  if (length(host(x)) + length(host(value)) > 0L) {
    write_step(call("<-", place, value), x, typed_by = c(x, value))
  }
}

recipes$element <- function(x) {
  place <- as.call(c(quote(`[[`), x, lapply(shape_of(x), function(n) pick(seq_len(n + 1L)))))
  if (chance(0.5)) {
    return(step(place, object = FALSE))
  }
  write_step(call("<-", place, partner(mostly(1L))), x)
}

# Between two parts of one object, which may overlap.
recipes$shift <- function(x) {
  shape <- shape_of(x)
  if (any(shape == 0L)) {
    return(NULL)
  }
  part <- vapply(shape, sample.int, 0L, size = 1L)
  views <- lapply(1:2, function(k) {
    first <- vapply(shape - part + 1L, sample.int, 0L, size = 1L)
    view_into(x, first, first + part - 1L)
  })
  write_step(bquote(.(views[[1L]])[] <- .(views[[2L]])), views[[1L]])
  x
}

recipes$alias <- function(x) {
  names <- c(x, alias_step(x))
  for (turn in 1:2) {
    pick(recipes[c("write", "element", "label", "diagonal", "permute")])(pick(names))
  }
  pick(names)
}

# The case's own records make every variable count as shared. A function's variables need not be,
# so this writes in place, between statements that may give the object another name.
recipes$program <- function(x) {
  n <- length(host(x))
  if (case$mode != "copy" || n == 0L) {
    return(NULL)
  }
  statements <- lapply(seq_len(pick(4:12)), function(k) {
    places <- sample(expression(a, b, l$a, l[[2L]], e$a), 2L, prob = c(4, 2, 1, 1, 1))
    to <- places[[1L]]
    from <- places[[2L]]
    at <- sample.int(n, 2L, replace = TRUE)
    switch(pick(1:7, c(4, 2, 3, 1, 1, 1, 1)),
      bquote(.(to)[.(at[[1L]])] <- .(from)[.(at[[2L]])]),
      bquote(.(to)[[.(at[[1L]])]] <- NA),
      bquote(.(to) <- .(from)),
      bquote(.(to) <- blank(.(from), .(at[[1L]]))),
      bquote(.(to) <- `[<-`(.(from), .(at[[1L]]), value = NA)),
      bquote(kept <- c(kept, list(.(to)))),
      quote(kept <- c(kept, l))
    )
  })
  program <- bquote(splice = TRUE, function(a) {
    blank <- function(x, at) {
      x[at] <- NA
      x
    }
    b <- a
    l <- list(a = a, a)
    e <- list2env(l["a"])
    kept <- list()
    ..(statements)
    lapply(c(list(a, b, e$a), l, kept), as.vector)
  })
  if (chance(0.5)) program <- bquote(compiler::cmpfun(.(program)))
  step(bquote(unlist(.(program)(.(x)), use.names = FALSE)), object = FALSE)
}

recipes$replace <- function(x) {
  value <- partner(1L)
  mask <- new_object(shape_of(x), "logical")
  step(call("replace", x, mask, value), typed_by = c(x, value), target = x)
}

recipes$view <- function(x) {
  shape <- shape_of(x)
  if (all(shape > 0L)) {
    ends <- vapply(shape, function(n) sort(sample.int(n, 2L, replace = TRUE)), 1:2)
    view_into(x, ends[1L, ], ends[2L, ])
  }
}

recipes$bind <- function(x) {
  side <- pick(1:2)
  shape <- shape_of(x)
  shared <- if (length(shape) == 2L) shape[[3L - side]] else shape
  inputs <- lapply(seq_len(pick(0:2)), function(k) {
    extents <- c(random_extent(), mostly(shared))[c(side, 3L - side)]
    partner(pick(list(extents, mostly(shared), 1L), c(3, 2, 1)))
  })
  inputs <- sample(c(x, inputs))
  if (chance(0.2)) names(inputs) <- sample(c("p", "q", ""), length(inputs), replace = TRUE)
  level <- if (chance(0.3)) list(deparse.level = 0)
  step(as.call(c(as.name(c("rbind", "cbind")[[side]]), inputs, level)))
}

recipes$reshape <- function(x) {
  n <- length(host(x))
  switch(pick(1:4, c(3, 2, 1, 1)),
    step(call("t", x)),
    step(call(pick(c("drop", "unname")), x)),
    step(call("dim<-", x, pick(list(NULL, c(1L, n), rev(shape_of(x))[1:2], c(2L, n %/% 2L))))),
    step(bquote(unserialize(serialize(.(x), NULL))))
  )
}

recipes$convert <- function(x) converted(x, pick(case$palette$types))

recipes$refill <- function(x) {
  shape <- list(nrow = random_extent() + 1L, ncol = random_extent() + 1L)[pick(list(1L, 2L, 1:2))]
  make <- as.name(paste0(family_of(x), "Matrix"))
  options <- c(shape, byrow = chance(0.5))
  # Base R's warnings about recycling differ between versions, and one shape keeps its names here.
  if (length(host(x)) > 0L && is.null(dimnames(host(x)))) {
    quietly <- function(make) call("suppressWarnings", as.call(c(make, x, options)))
    step(quietly(make), like = quietly(quote(matrix)))
  }
}

recipes$line <- function(x) {
  x <- as_matrix(x)
  make <- as.name(paste0(family_of(x), "Vector"))
  k <- pick(1:3)
  if (chance(0.5)) {
    like <- bquote(structure(c(.(x)[.(k), ]), names = colnames(.(x))))
    return(step(bquote(.(make)(.(x), row = .(k))), like = like))
  }
  like <- bquote(structure(c(.(x)[, .(k)]), names = rownames(.(x))))
  step(bquote(.(make)(.(x), col = .(k))), like = like)
}

recipes$label <- function(x) {
  shape <- vapply(shape_of(x), mostly, 0L)
  statement <- if (length(shape) == 1L) {
    bquote(names(.(x)) <- .(if (chance(0.8)) random_labels(shape)))
  } else {
    pick(list(
      bquote(dimnames(.(x)) <- .(if (chance(0.8)) random_dimnames(shape))),
      bquote(rownames(.(x)) <- .(random_labels(shape[[1L]]))),
      bquote(colnames(.(x)) <- .(if (chance(0.8)) random_labels(shape[[2L]])))
    ))
  }
  # Base R's `colnames<-` assigns nothing then, so an alias stays one.
  idle <- statement[[2L]][[1L]] == "colnames" && is.null(c(statement[[3L]], dimnames(host(x))))
  if (!idle) write_step(statement, x)
}

recipes$diagonal <- function(x) {
  shape <- shape_of(x)
  if (length(shape) == 2L && chance(0.5)) {
    value <- partner(pick(c(1L, mostly(min(shape)))))
    return(write_step(bquote(diag(.(x)) <- .(value)), x, typed_by = c(x, if (all(shape)) value)))
  }
  if (length(shape) == 2L || (shape != 1L && shape <= 130L)) step(call("diag", x))
}

recipes$permute <- function(x) {
  shape <- shape_of(x)
  margin <- pick(seq_along(shape))
  order <- lapply(shape, seq_len)
  order[[margin]] <- sample.int(shape[[margin]])
  like <- bquote(.(x) <- .(x)[..(order), drop = FALSE], splice = TRUE)
  write_step(call("permute", x, margin, order[[margin]]), x, like)
}

recipes$to_host <- function(x) {
  name <- pick(c(
    "as.matrix", "as.vector", "as.numeric", "as.logical", "c", "rev", "head", "tail", "sort", "dim",
    "length", "NROW", "NCOL", "is.numeric", "unique", "lower.tri"
  ))
  step(call(name, x), object = FALSE)
}
