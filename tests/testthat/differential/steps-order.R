# Steps that sort, rank or group values.

recipes$sort <- function(x) {
  name <- pick(c("sort", "order", "rank"))
  options <- if (name == "rank") {
    list(
      na.last = pick(list(TRUE, FALSE, NA, "keep")),
      ties.method = pick(c("average", "first", "last", "max", "min"))
    )
  } else {
    list(decreasing = chance(0.5), na.last = pick(c(TRUE, FALSE, NA)))
  }
  second_key <- if (name == "order" && chance(0.4)) partner(length(host(x)))
  like <- as.call(c(as.name(name), x, second_key, options))
  keep <- chance(0.5) && is.null(second_key)
  # Ranks are never rounded to float.
  type <- if (name == "rank") "double" else real_type(c(x))
  step(as.call(c(as.list(like), if (keep) c(keep = TRUE))), like, object = keep, type = type)
}

recipes$quantile <- function(x) {
  name <- pick(c("median", "quantile", "mad"))
  options <- if (name == "quantile") list(round(stats::runif(3L), 2L), type = pick(1:9))
  if (is_moderate(x)) {
    call <- like <- as.call(c(as.name(name), x, options, na.rm = chance(0.6)))
    # Base R's mad() overflows for integers. Its median of nothing has the name NA if x had names.
    if (name == "mad") like[[2L]] <- bquote(.(x) + 0)
    if (name == "mad" || (name == "median" && length(host(x)) == 0L)) {
      like <- call("unname", like)
      call <- call("unname", call)
    }
    step(call, like, object = FALSE, ulps = 4, size = max(0, sizes(host(x))))
  }
}

recipes$rank_correlation <- function(x) {
  x <- as_matrix(x)
  if (ncol(host(x)) %in% 2:7 && nrow(host(x)) > 1L && !anyNA(host(x))) {
    call <- call("cor", x, method = pick(c("spearman", "kendall")))
    step(call, ulps = nrow(host(x)) + 8, size = 1)
  }
}

recipes$rowsum <- function(x) {
  if (is.logical(host(x)) || length(host(x)) == 0L) {
    return(NULL)
  }
  group <- literal(sample(pick(list(1:3, factor(c("b", "a")), 50:1)), mostly(NROW(host(x))), TRUE))
  options <- list(reorder = chance(0.5), na.rm = chance(0.4))
  size <- function() do.call(rowsum, c(list(sizes(host(x)), host(group)), options))
  # Base R's sum of integers is NA once a partial sum overflows.
  if (is.double(host(x)) || sum(sizes(host(x))) < 2^31) {
    call <- as.call(c(quote(rowsum), x, group, options))
    step(call, ulps = length(host(group)), size = size(), typed_by = c(x))
  }
}

recipes$keep <- function(x) {
  like <- as.call(c(quote(`[`), x, subscripts_for(x)))
  step(as.call(c(as.list(like), keep = TRUE)), like, typed_by = c(x), target = x)
}
