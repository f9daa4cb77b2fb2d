# Base R's distances as the oracle, and data that defeat fast formulas.

base_methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")

# The lower triangle, from base R and from the package.
base_pairs <- function(x, method = "euclidean", p = 2) {
  if (method == "sqEuclidean") {
    return(base_pairs(x)^2)
  }
  as.vector(suppressWarnings(stats::dist(x, method, p = p)))
}

device_pairs <- function(x, method = "euclidean", p = 2, type = "double", make = vclMatrix) {
  as.vector(as.dist(dist(make(x, type = type), method, p = p)))
}

base_distance <- function(x, y, method = "euclidean", p = 2) {
  square <- unname(as.matrix(suppressWarnings(stats::dist(rbind(x, y), method, p = p))))
  square[seq_len(nrow(x)), nrow(x) + seq_len(nrow(y)), drop = FALSE]
}

expect_dist <- function(x, method = "euclidean", p = 2, type = "double", make = vclMatrix,
                        info = NULL) {
  x <- stored_as(x, type)
  got <- suppressWarnings(device_pairs(x, method, p, type, make), classes = "clstats_warning")
  label <- paste(c(info, method, type, nrow(x), "x", ncol(x)), collapse = " ")
  expect_close(got, base_pairs(x, method, p), type, info = label)
}

# Data on which |x|^2 + |y|^2 - 2xy fails, scaled to what `type` can hold.
hard_data <- function(cols, type) {
  x <- random_matrix(140L, cols)
  far <- if (type == "float") 1e4 else 1e8
  centres <- far * random_matrix(3L, cols, seed = 3L)
  outlier <- x
  outlier[1L, ] <- far^2
  list(
    offset = x + far,
    clusters = x + centres[rep_len(1:3, nrow(x)), ],
    duplicates = x[rep_len(1:45, nrow(x)), ],
    near_duplicates = x[rep_len(1:45, nrow(x)), ] + x / far,
    outlier = outlier,
    tiny = x * 1e-30,
    huge = x * 1e30,
    mixed_scales = x * rep_len(c(1e-30, 1, 1e30), nrow(x)),
    few_missing = sprinkle(x, c(NA, NaN), 0.002),
    many_missing = sprinkle(x, NA, 0.3),
    infinite = sprinkle(x, c(Inf, -Inf), 0.01)
  )
}

without_call <- function(x) `attr<-`(x, "call", NULL)

# Cosine or correlation distances from x's rows to y's, by differences, which do not cancel.
base_angles <- function(x, y, method) {
  direction <- function(rows) {
    if (method == "correlation") {
      rows <- rows - rowMeans(rows)
      rows <- rows - rowMeans(rows)
    }
    rows <- rows / apply(abs(rows), 1L, max)
    t(rows / sqrt(rowSums(rows^2)))
  }
  x <- direction(x)
  halves <- apply(direction(y), 2L, function(row) colSums((x - row)^2) / 2)
  matrix(replace(halves, is.na(halves), NA), ncol(x))
}

# The forms and types in which to test a job of the tiled loop. The quick choice is the device's own
# form in double, and in float the portable one, because the others compute floats in double.
loop_variants <- function() {
  all <- expand.grid(form = device_forms(), type = real_types, stringsAsFactors = FALSE)
  if (!every_variant()) {
    all <- all[all$form == ifelse(all$type == "float", "portable", all$form[[1L]]), ]
  }
  split(all, paste0(all$form, " form, ", all$type))
}

local_variant <- function(variant, envir = parent.frame()) {
  skip_without_device(variant$type)
  withr::local_options(list(clstats.form = variant$form), .local_envir = envir)
  variant$type
}

# f(x[i, ], y[j, ]) for all pairs, in R.
by_function <- function(x, y, f) {
  found <- suppressWarnings(apply(y, 1L, function(b) apply(x, 1L, function(a) f(a, b))))
  matrix(replace(as.double(found), is.na(found), NA), nrow(x))
}
