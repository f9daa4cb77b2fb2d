# Element-wise steps.

operators <- c("-", "*", "^", "%%", "%/%", "==", "!=", ">", "<=", ">=", "&", "|")

math_functions <- c(
  setdiff(methods::getGroupMembers("Math"), c("cumsum", "cumprod", "cummax", "cummin")),
  "round", "signif"
)

# All functions share the code that widens and locates operands. So only `+`, `/` and `<` meet
# every mixture of types, and the rest get operands of one type, which needs far fewer kernels.
in_type <- function(x, type) {
  if (!is_object(x)) {
    literal(suppressWarnings(held_as(host(x), type)))
  } else if (typeof(actual(x)) == type) {
    x
  } else {
    converted(x, type)
  }
}

# An operator and its operands, of which one is x and the other has this shape.
random_operation <- function(x, shape = recycled_shape(x)) {
  if (chance(0.5)) {
    return(list(name = pick(c("+", "/", "<")), x = x, y = partner(shape)))
  }
  type <- typeof(actual(x))
  list(name = pick(case$palette$operators), x = x, y = in_type(partner(shape, type), type))
}

# OpenCL allows 2.5 units for the division of floats, and 16 for pow().
operator_ulps <- function(name, ...) {
  switch(name, "/" = if (real_type(c(...)) == "float") 2.5 else 0, "^" = 17, "%%" = 1, 0)
}

# Base R's own remainders and quotients are unreliable once the quotient is not exact.
is_judgeable <- function(name, x, y) {
  if (!name %in% c("%%", "%/%")) {
    return(TRUE)
  }
  sizes <- abs(as.double(c(host(x), host(y))))
  sizes <- sizes[is.finite(sizes) & sizes > 0]
  length(sizes) == 0L || max(sizes) / min(sizes) < 2^11
}

recipes$operator <- function(x) {
  operation <- random_operation(x)
  name <- operation$name
  both <- sample(c(x, operation$y))
  # Base R is withdrawing its exception for a matrix of one element.
  lone <- vapply(both, function(one) identical(shape_of(one), c(1L, 1L)), NA)
  if (any(lone) && !all(vapply(both, function(one) is.matrix(host(one)), NA))) {
    return(NULL)
  }
  if (is_judgeable(name, x, operation$y)) {
    step(as.call(c(as.name(name), both)), ulps = operator_ulps(name, both))
  }
}

recipes$unary <- function(x) step(call(pick(c("-", "abs")), x))

recipes$predicate <- function(x) {
  step(call(pick(c("!", "is.na", "is.nan", "is.finite", "is.infinite")), x))
}

# What an error is measured against, where that is not the result. Base R multiplies by pi before
# it takes a sine, and sums logarithms for gamma().
math_size <- function(name, x) {
  suppressWarnings(switch(name,
    sinpi = ,
    cospi = 1,
    tanpi = 1 + tanpi(x)^2,
    gamma = abs(gamma(x)) * (1 + abs(lgamma(x)) + sizes(x * digamma(x))),
    lgamma = 1 + abs(lgamma(x)) + sizes(x * digamma(x)),
    digamma = 3 + abs(digamma(x)) + sizes((x < 0) * x * trigamma(x)),
    trigamma = trigamma(x) * (1 + abs(log(abs(x))) + sizes((x < 0) * x / sinpi(x)))
  ))
}

recipes$math <- function(x) {
  name <- if (chance(0.2)) "sqrt" else pick(case$palette$functions)
  if (name != "sqrt") x <- converted(x, real_type(c(x)))
  if (grepl("gamma", name) && !(is_moderate(x) && all(abs(host(x)) < 1e6 | !is.finite(host(x))))) {
    return(NULL)
  }
  extras <- switch(name, round = , signif = -1:4, log = c(2, 10, 3, 0.5))
  extra <- if (!is.null(extras) && chance(0.6)) pick(extras)
  ulps <- switch(name,
    abs = , sign = , floor = , ceiling = , trunc = 0,
    sqrt = if (real_type(c(x)) == "float") 3 else 0,
    round = , signif = if (is_moderate(x)) 2.5 else 17,
    gamma = , lgamma = , digamma = , trigamma = 17,
    8
  )
  step(as.call(c(as.name(name), x, extra)), ulps = ulps, size = math_size(name, host(x)))
}

# The bounds are those of helper-distributions.R. Each function is a slow build, so a hundred cases
# share one.
recipes$distribution <- function(x) {
  name <- case$palette$distribution
  x <- converted(x, real_type(c(x)))
  # Some of R's functions drop the shape of an empty matrix.
  if (length(host(x)) == 0L || any(sizes(host(x)) > 30) || !is_moderate(x)) {
    return(NULL)
  }
  type <- real_type(c(x))
  call <- call(name, x, pick(c(0.5, 1, 3)))
  step(
    call,
    ulps = c(double = 1e-12, float = 3e-5)[[type]] / epsilon[[type]],
    size = base::pmax(abs(suppressWarnings(eval(call, case$host))), 1e-30)
  )
}

recipes$extreme <- function(x) {
  type <- typeof(actual(x))
  others <- lapply(seq_len(pick(1:2)), function(k) in_type(partner(recycled_shape(x), type), type))
  step(as.call(c(as.name(pick(c("pmax", "pmin"))), x, others, na.rm = chance(0.4))), ulps = 0)
}

recipes$ifelse <- function(x) {
  test <- if (chance(0.3)) x else new_object(recycled_shape(x), "logical")
  type <- typeof(actual(x))
  other <- if (chance(0.5)) new_plain(1L) else in_type(partner(shape_of(x), type), type)
  branches <- sample(c(x, other))
  values <- lapply(branches, host)
  if (any(lengths(values) == 0L)) {
    return(NULL)
  }
  # The type does not depend on the test.
  call <- as.call(c(quote(ifelse), test, branches))
  step(call, like = call("storage.mode<-", call, typeof(unlist(values))), typed_by = branches)
}

recipes$inplace <- function(x) {
  shape <- shape_of(x)
  operation <- random_operation(x, pick(list(shape, 1L)))
  name <- operation$name
  y <- operation$y
  arithmetic <- name %in% methods::getGroupMembers("Arith")
  if (arithmetic && length(host(x)) > 1L && is_judgeable(name, x, y)) {
    like <- bquote(.(x)[] <- .(call(name, x, y)))
    write_step(call("inplace", as.name(name), x, y), x, like, ulps = operator_ulps(name, x, y))
  }
}
