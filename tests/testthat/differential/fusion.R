# Random scripts of element-wise calls, reductions and writes, whose values are read only at the
# end. Each runs in every mode of fusion, and must give the same bits, warnings and errors.

fusion_operands <- function(rows, cols, types) {
  make <- function(shape, kind) {
    values <- round(stats::rnorm(prod(shape), sd = 3), pick(0:2))
    specials <- c(NA, NaN, Inf, -Inf, 0, 2^30)
    if (chance(0.5)) values[sample.int(length(values), 2L, TRUE)] <- sample(specials, 2L)
    type <- pick(types)
    if (type %in% c("logical", "integer")) values[!is.finite(values)] <- NA
    family <- paste0(pick(c("vcl", "gpu"), c(3, 1)), kind)
    call(family, if (kind == "Matrix") matrix(values, rows) else values, type = type)
  }
  family <- pick(c("vclMatrix", "gpuMatrix"))
  points <- call(family, matrix(stats::rnorm(2 * rows), rows), type = pick(types))
  square <- rows == cols
  list(
    m1 = make(c(rows, cols), "Matrix"), m2 = make(c(rows, cols), "Matrix"),
    m3 = if (square) call("dist", points) else make(c(rows, cols), "Matrix"),
    column = make(rows, "Vector")
  )
}

fusion_step <- function(names, rows, cols) {
  recent <- function() as.name(pick(names, seq_along(names)^2))
  other <- function() {
    scalar <- pick(list(2, 0.5, -1, 3L, NA, TRUE))
    pick(list(recent(), recent(), quote(column), scalar, seq_len(rows)))
  }
  x <- recent()
  switch(pick(1:6, c(8, 5, 1, 1, 1, 1)),
    as.call(c(as.name(pick(operators)), sample(list(x, other())))),
    call(pick(c("-", "abs", "exp", "sqrt", "log", "floor", "is.na", "is.nan", "!", "cos")), x),
    call("ifelse", call(">", x, 0), other(), other()),
    call(pick(c("pmax", "pmin")), x, other()),
    call("sweep", x, 2, seq_len(cols), pick(c("-", "/"))),
    call("^", x, 2)
  )
}

fusion_script <- function(number) {
  set.seed(number)
  rows <- pick(c(1L, 3L, 17L, 70L))
  cols <- if (chance(0.4)) rows else pick(c(1L, 4L, 33L))
  types <- pick(list("double", "float", c("integer", "logical"), all_types))
  if (!deviceHasDouble()) types <- c(setdiff(types, "double"), "float")
  operands <- fusion_operands(rows, cols, types)
  script <- unname(Map(call, "<-", lapply(names(operands), as.name), operands))
  names <- c("m1", "m2", "m3")
  for (k in seq_len(pick(c(3L, 6L, 12L, 70L), c(4, 4, 2, 0.2)))) {
    x <- as.name(pick(names, seq_along(names)^2))
    name <- paste0("v", k)
    if (chance(0.1)) {
      script <- c(script, bquote(.(x)[.(pick(seq_len(rows))), 1] <- .(pick(list(7, NA, 1L)))))
    } else if (chance(0.15)) {
      reduced <- pick(list(
        call(pick(c("sum", "mean", "max", "min", "rowSums", "colMeans")), x, na.rm = chance(0.5)),
        call("which.max", x), call("%*%", x, seq_len(cols))
      ))
      script <- c(script, call("<-", as.name(name), reduced))
    } else {
      script <- c(script, call("<-", as.name(name), fusion_step(names, rows, cols)))
      names <- c(names, name)
    }
  }
  script
}

# The conditions of each statement, and then the variables, the newest first.
run_fusion_script <- function(script, mode, scope) {
  old <- options(clstats.fusion = mode, clstats.assign = "reference")
  on.exit(options(old))
  frame <- new.env(parent = scope)
  conditions <- lapply(script, function(statement) {
    seen <- character()
    note <- function(condition) seen <<- c(seen, conditionMessage(condition))
    tryCatch(
      withCallingHandlers(suppressMessages(eval(statement, frame)), warning = function(warning) {
        note(warning)
        invokeRestart("muffleWarning")
      }),
      error = note
    )
    seen
  })
  assigned <- unique(rev(vapply(script, function(statement) all.vars(statement)[[1L]], "")))
  values <- lapply(mget(intersect(assigned, names(frame)), frame), function(x) {
    if (isS4(x)) list(typeof(x), x[]) else x
  })
  c(list(conditions = conditions), values)
}

run_fusion_case <- function(number, modes, scope) {
  script <- fusion_script(number)
  wanted <- run_fusion_script(script, "never", globalenv())
  for (mode in modes) {
    got <- run_fusion_script(script, mode, scope)
    same <- mapply(identical, got[names(wanted)], wanted, MoreArgs = list(num.eq = FALSE))
    if (!all(same)) {
      return(c(
        sprintf("Fusion case %d, \"%s\": %s differ.", number, mode, toString(names(wanted)[!same])),
        paste0("  ", strtrim(vapply(script, deparse1, ""), 300L))
      ))
    }
  }
}

# A report for each case that fails.
run_fusion_cases <- function(numbers, modes = c("auto", "always"), scope = globalenv()) {
  Filter(length, lapply(numbers, run_fusion_case, modes, scope))
}
