# What a program written for a release can rely on, from the files of fixtures/make-released.R.
# Anything may be added, and a generic may become a plain function, or the reverse.
released <- do.call(rbind, lapply(
  Sys.glob(test_path("fixtures", "released-*.tsv")), utils::read.delim,
  quote = "", colClasses = "character"
))
namespace <- asNamespace("clstats")
words <- function(text) strsplit(text, " ", fixed = TRUE)[[1L]]

# Later versions of R make some functions primitive, and then only methods are exported.
exported <- function(name) {
  if (name %in% getNamespaceExports(namespace)) {
    getExportedValue(namespace, name)
  } else if (is.primitive(get0(name, baseenv()))) {
    get(name, baseenv())
  }
}

if_ours <- function(f) {
  if (typeof(f) == "closure" && identical(topenv(environment(f)), namespace)) f
}

s3_method <- function(generic, class) {
  found <- lapply(extends(class), function(parent) {
    if_ours(utils::getS3method(generic, parent, optional = TRUE, envir = globalenv()))
  })
  Find(Negate(is.null), found)
}

# The package's function that serves a call with these classes, by whichever dispatch.
serving_function <- function(name, classes) {
  front <- exported(name)
  generic <- if (is.primitive(front)) getGeneric(name) else front
  if (!is(generic, "genericFunction")) {
    return(Find(Negate(is.null), list(s3_method(name, classes[[1L]]), if_ours(front))))
  }
  classes <- utils::head(classes, length(generic@signature))
  method <- selectMethod(name, classes, optional = TRUE, fdef = generic)
  if (is.null(if_ours(method))) s3_method(name, classes[[1L]]) else unRematchDefinition(method)
}

# How calls that suit the function `old` could go wrong with `new`.
argument_breaks <- function(old, new) {
  if (is.null(new)) {
    return("is gone")
  }
  defaults <- function(f) vapply(as.list(formals(f)), deparse1, "")
  positional <- function(names) names[cumsum(names == "...") == 0L]
  old <- defaults(old)
  new <- defaults(new)
  kept <- intersect(names(old), names(new))
  places <- positional(names(old))
  moved <- places[match(places, positional(names(new)), 0L) != seq_along(places)]
  c(
    sprintf("has lost `%s`", setdiff(names(old), kept)),
    sprintf("has moved `%s`", intersect(moved, kept)),
    sprintf("has another default for `%s`", kept[nzchar(old[kept]) & old[kept] != new[kept]])
  )
}

# For each kind of fact, what no longer holds of it.
breaks <- list(
  export = function(name, on, value) if (is.null(exported(name))) "is not exported",
  "function" = function(name, on, value) argument_breaks(as_function(value), exported(name)),
  S3 = function(name, on, value) argument_breaks(as_function(value), s3_method(name, on)),
  S4 = function(name, on, value) {
    argument_breaks(as_function(value), serving_function(name, words(on)))
  },
  class = function(name, on, value) {
    if (!classMetaName(name) %in% getNamespaceExports(namespace)) {
      "is not exported"
    } else if (value == "concrete" && isVirtualClass(name)) {
      "has become virtual"
    }
  },
  extends = function(name, on, value) {
    sprintf("does not extend %s", setdiff(words(value), extends(name)))
  },
  slot = function(name, on, value) {
    if (!isTRUE(getSlots(name)[on] == value)) paste("is not a slot of class", value)
  }
)
as_function <- function(text) eval(str2lang(text))

broken <- function(kind, name, on = "", value = "") {
  sprintf("%s %s", trimws(paste(name, on)), as.character(breaks[[kind]](name, on, value)))
}

for (kind in setdiff(released$kind, c("option", "variable"))) {
  test_that(paste("every released fact of this kind holds:", kind), {
    facts <- released[released$kind == kind, ]
    found <- Map(broken, kind, facts$name, facts$on, facts$value)
    expect_identical(unlist(found, use.names = FALSE), character())
  })
}

test_that("arguments may be added, but not dropped, moved or given other defaults", {
  old <- function(x, y = 1, ..., z = "a") NULL
  against <- function(new) argument_breaks(old, new)
  expect_identical(against(function(x = 0, y = 1, v = 2, ..., w, z = "a") NULL), character())
  expect_identical(against(function(x, y = 1, z = "a") NULL), "has lost `...`")
  expect_identical(against(function(x, v, y = 1, ..., z = "a") NULL), "has moved `y`")
  expect_identical(against(function(x, ..., y = 1, z = "a") NULL), "has moved `y`")
  expect_identical(against(function(x, y = 1, ..., z) NULL), "has another default for `z`")
})

test_that("a missing export, method, class, parent or slot is noticed", {
  expect_match(broken("export", "setting"), "not exported")
  expect_match(broken("function", "setting", "", "function(name) NULL"), "gone")
  expect_match(broken("S3", "print", "lm", "function(x) NULL"), "gone")
  expect_match(broken("S4", "%*%", "environment ANY", "function(x, y) NULL"), "gone")
  expect_match(broken("class", "lm"), "not exported")
  expect_match(broken("class", "clArray", "", "concrete"), "virtual")
  expect_match(broken("extends", "dgpuMatrix", "", "clMatrix vclMatrix"), "not extend vclMatrix")
  expect_match(broken("slot", "clArray", "address", "integer"), "not a slot")
})

expect_right_product <- function() {
  x <- random_matrix(40L, 40L, "integer") + 0
  expect_same((vclMatrix(x) %*% x)[], x %*% x)
}

# Each gives its option the released values through `set()`, and sees them take effect.
option_tests <- list(
  clrng.Nglobal = function(set) {
    set(c(4, 2))
    expect_identical(nrow(createStreamsCpu()), 8L)
  },
  clrng.type = function(set) {
    for (type in c("float", "double")) {
      set(type)
      expect_identical(typeof(runifGpu(4, createStreamsGpu())), type)
    }
  },
  clstats.cache_dir = function(set) {
    folder <- withr::local_tempdir()
    in_fresh_r(function(folder) {
      options(clstats.cache_dir = "", clstats.cache_pocl = TRUE) # Or PoCL alone keeps its programs.
      t(vclMatrix(1:4, 2))[]
      options(clstats.cache_dir = folder)
      (vclMatrix(1:4, 2) + 1L)[]
    }, list(folder))
    expect_gt(length(list.files(folder, recursive = TRUE)), 0L)
  },
  clstats.form = function(set) {
    for (form in c("portable", if (deviceType() == "cpu") "vector")) {
      set(form)
      expect_right_product()
      expect_match(clstats:::built_programs(), paste0("forms/", form), all = FALSE)
    }
  },
  clstats.memory_limit = function(set) {
    set(1e6)
    expect_error(vclMatrix(0, 1000, 1000), class = "clstats_error_memory")
    set(Inf)
    expect_identical(dim(vclMatrix(0, 1000, 1000)), c(1000L, 1000L))
  },
  clstats.share_seconds = function(set) {
    local_workers()
    for (seconds in c(0, 0.5)) {
      set(seconds)
      launches <- usage_of(knnGpu(matrix(1:10 + 0, 5L), k = 1L))$launches
      expect_identical(launches > 0, seconds > 0)
    }
  },
  clstats.threads = function(set) {
    for (threads in list(1L, 3)) {
      set(threads)
      expect_equal(clstats:::setting("threads"), threads)
    }
  },
  clstats.tuning = function(set) {
    header <- "device,work,form,tile_rows,tile_cols,part_rows,part_cols,step,stages,width"
    rows <- sprintf("any,%s,portable,16,8,2,2,8,1,1", c("product", "small", "light", "heavy"))
    set(withr::local_tempfile(lines = c("# A comment", header, rows)))
    expect_right_product()
    expect_match(clstats:::built_programs(), "-DTILE_COLS=8 ", all = FALSE)
  },
  gpuR.default.type = function(set) {
    for (type in c("float", "double")) {
      set(type)
      expect_identical(typeof(vclMatrix(0.5)), type)
    }
  }
)

for (name in unique(released$name[released$kind == "option"])) {
  test_that(sprintf("options(%s) takes its released values", name), {
    skip_without_device()
    withr::local_options(clstats.narrow = NULL)
    set <- function(value) options(stats::setNames(list(value), name))
    old <- set(NULL)
    withr::defer(options(old))
    option_tests[[name]](set)
  })
}

variable_tests <- list(
  CLSTATS_DEVICE = function() {
    chosen <- function(value) {
      first <- function() tryCatch(currentContext(), clstats_error = function(error) NA)
      in_fresh_r(first, env = c(CLSTATS_DEVICE = value))
    }
    expect_equal(chosen(nrow(listContexts())), nrow(listContexts()))
    expect_false(is.na(chosen(deviceType())))
    expect_false(is.na(chosen(currentDevice()$device)))
    expect_true(is.na(chosen("no such device")))
  },
  CLSTATS_HIDE_FP64 = function() {
    expect_false(in_fresh_r(function() deviceHasDouble(), env = c(CLSTATS_HIDE_FP64 = "1")))
  }
)

for (name in unique(released$name[released$kind == "variable"])) {
  test_that(paste(name, "takes its released values"), {
    skip_without_device()
    variable_tests[[name]]()
  })
}
