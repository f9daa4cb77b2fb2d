# Steps that add or multiply many values. The error of a sum is measured against the sum of the
# sizes of its terms. Plain sums are compensated, so theirs does not grow with the number of terms.

# The sizes of the finite values, and 0 for the others.
sizes <- function(x) {
  x <- abs(x + 0)
  replace(x, !is.finite(x), 0)
}

# Base R multiplies in extended precision, whose range is all that a product may rely on.
has_tame_product <- function(x) sum(abs(log2(sizes(host(x))[sizes(host(x)) > 0]))) < 16000

recipes$summary <- function(x) {
  name <- pick(c("sum", "prod", "min", "max", "range", "any", "all", "mean"))
  if (name == "prod" && !has_tame_product(x)) {
    return(NULL)
  }
  more <- if (!name %in% c("mean", "prod") && chance(0.25)) partner(random_shape())
  all <- sizes(c(host(x), if (!is.null(more)) host(more)))
  types <- vapply(c(x, more), function(one) real_type(c(one)), "")
  step(
    as.call(c(as.name(name), x, more, na.rm = chance(0.4))),
    object = FALSE, type = if ("float" %in% types) "float" else "double",
    ulps = switch(name, sum = , mean = 2, prod = length(all), 0),
    size = switch(name, sum = sum(all), mean = mean(all))
  )
}

recipes$search <- function(x) {
  options <- pick(list(
    "which.min", "which.max", "anyNA", "which", list("which", arr.ind = TRUE),
    list("which", useNames = FALSE)
  ))
  if (options[[1L]] == "which" && chance(0.9)) x <- in_type(x, "logical")
  step(as.call(c(as.name(options[[1L]]), x, as.list(options)[-1L])), object = FALSE)
}

recipes$cumulate <- function(x) {
  name <- pick(c("cumsum", "cumprod", "cummax", "cummin"))
  if (name != "cumprod" || has_tame_product(x)) {
    step(
      call(name, x),
      ulps = switch(name, cumsum = 2, cumprod = seq_along(host(x)), 0),
      size = if (name == "cumsum") cumsum(sizes(host(x)))
    )
  }
}

recipes$margin <- function(x) {
  x <- as_matrix(x)
  name <- pick(c("rowSums", "colSums", "rowMeans", "colMeans"))
  size <- get(sub("Means", "Sums", name))(sizes(host(x)))
  if (endsWith(name, "Means")) size <- size / get(sub("Means", "Sums", name))(!is.na(host(x)))
  step(call(name, x, na.rm = chance(0.4)), ulps = 2, size = size)
}

# For each column: the length of its deviations from the mean, in which the rounding of that mean
# counts as far as it can reach a sum of squares.
centred_norms <- function(x, type) {
  x <- replace(as.matrix(x) + 0, !is.finite(x), NA)
  means <- colMeans(x, na.rm = TRUE)
  squares <- colSums(sweep(x, 2L, means)^2, na.rm = TRUE)
  list(plain = sqrt(squares), padded = sqrt(squares + nrow(x) * epsilon[[type]] * means^2))
}

recipes$apply <- function(x) {
  x <- as_matrix(x)
  name <- pick(c("sum", "mean", "prod", "min", "max", "range", "any", "all", "var", "sd"))
  if (name %in% c("any", "all")) x <- in_type(x, "logical")
  if (!is_moderate(x) || !has_tame_product(x)) {
    return(NULL)
  }
  margin <- pick(1:2)
  lines <- if (margin == 1L) t(host(x)) else host(x)
  norms <- function() centred_norms(lines, real_type(c(x)))
  step(
    call("apply", x, margin, as.name(name), na.rm = chance(0.4)),
    object = FALSE, ulps = switch(name, sum = , mean = 2, prod = nrow(lines), var = , sd = 6, 0),
    size = switch(name,
      sum = ,
      mean = colSums(sizes(lines)),
      var = norms()$padded^2,
      sd = with(norms(), padded^2 / (plain + sqrt(epsilon[[real_type(c(x))]]) * padded))
    )
  )
}

recipes$sweep <- function(x) {
  x <- as_matrix(x)
  margin <- pick(1:2)
  operation <- random_operation(x, pick(c(shape_of(x)[[margin]], 1L), c(5, 1)))
  name <- operation$name
  if (is_judgeable(name, x, operation$y)) {
    step(call("sweep", x, margin, operation$y, name), ulps = operator_ulps(name, x, operation$y))
  }
}

# Whether each column is constant, or varies by far more than its mean's rounding.
is_well_spread <- function(x, type) {
  norms <- centred_norms(host(x), type)
  all(norms$plain == 0 | norms$padded < 2 * norms$plain, na.rm = TRUE)
}

recipes$scale <- function(x) {
  values <- as.matrix(host(x))
  choice <- function() if (chance(0.75)) chance(0.7) else new_plain(mostly(ncol(values)), "float")
  call <- call("scale", x, choice(), choice())
  variables <- lapply(operands_of(call), as.name)
  if (!is_moderate(variables) || !is_well_spread(x, real_type(c(x)))) {
    return(NULL)
  }
  # The centre's rounding is divided by the scale.
  size <- function() {
    wanted <- eval(call, case$host)
    by <- c(attr(wanted, "scaled:scale"), rep(1, ncol(values)))[seq_len(ncol(values))]
    centres <- colSums(sizes(values)) / colSums(!is.na(values))
    sizes(wanted) + rep(centres / abs(by), each = nrow(values))
  }
  if (chance(0.2)) {
    used <- call("attr", call, pick(c("scaled:center", "scaled:scale")))
    total <- sum(sizes(unlist(lapply(variables, host))))
    return(step(used, object = FALSE, ulps = 8, size = total))
  }
  step(call, ulps = 8, size = size())
}

recipes$covary <- function(x) {
  rows <- shape_of(x)[[1L]]
  y <- if (chance(0.5)) partner(c(mostly(rows), if (chance(0.7)) pick(1:3)))
  type <- unrounded_type(c(x, y))
  if (!is_moderate(x, y) || NCOL(host(x)) > 7L || !all(vapply(c(x, y), is_well_spread, NA, type))) {
    return(NULL)
  }
  name <- pick(c("cov", "cor", "var", "sd"))
  if (name == "sd") {
    size <- centred_norms(c(host(x)), real_type(c(x)))$padded
    return(step(call("sd", x, na.rm = chance(0.5)), object = FALSE, ulps = 8, size = size))
  }
  # Base R looks for a constant column only when it has another to pair it with.
  if (name == "cor" && is.null(y) && sum(!is.na(colSums(as.matrix(host(x))))) < 2L) name <- "cov"
  use <- pick(c("everything", "all.obs", "complete", "na.or", "pairwise"), c(4, 1, 2, 1, 2))
  norms <- lapply(c(x, y), function(one) centred_norms(host(one), type)$padded)
  step(
    as.call(c(as.name(name), x, y, use = use)),
    object = any(vapply(c(x, y), function(one) is.matrix(host(one)), NA)), ulps = rows + 8,
    type = type, size = if (name == "cor") 4 else outer(norms[[1L]], norms[[length(norms)]])
  )
}
