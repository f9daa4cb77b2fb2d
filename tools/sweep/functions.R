# The functions of base and stats that the sweep calls.

# Regular expressions for the names of those that it must never call, or need not.
left_out <- list(
  files = c(
    "file", "^dir", "path", "^(un)?link$", "wd$", "^temp", "^read", "^write", "^save", "^load$",
    "RDS$", "^(dget|dump|scan|source|parse|(un)?serialize|basename|lazyLoad.*|OlsonNames)$", "^src"
  ),
  processes = c("^system", "^Sys[.]", "^sys[.]", "^(q|quit|pipe|unix[.]time|commandArgs)$"),
  connections = c(
    "[cC]onnection", "[sS]ocket", "[cC]url", "[pP]ushBack", "^std(in|out|err)$", "^sink",
    "^(url|unz|fifo|gzcon|open|close|flush|seek|truncate|isatty|isOpen|isSeekable|isIncomplete)$"
  ),
  session = c(
    "[nN]amespace", "[pP]ackage", "^library", "^require", "^(at|de)tach", "^autoload", "DLL",
    "^dyn[.]", "Native", "^conflict", "^use$", "[oO]ption", "Hook$", "Callback", "TimeLimit$",
    "^gc", "^mem[.o]", "^RNG", "^set[.]seed$", "^icu", "^bindtextdomain$", "^reg[.]finalizer$",
    "debug", "^browser", "trac(e|ing)", "Restart", "Handlers$", "Interrupts$", "^register",
    "Binding", "[eE]nv", "[aA]ssign$", "^(rm|remove|licen[cs]e|contributors|warnings|date)$",
    "^(proc[.]time|Cstack_info)$"
  ),
  language = c(
    "^(<<?-|=|::?:|function|repeat|break|next|return|on[.]exit|Recall|Tailcall|Exec|nargs)$",
    "Method$", "^standardGeneric$", "^while$", "^eval", "^local$", "^with(Autoprint)?$",
    "^(stop|warning|message|signalCondition|match[.]call|parent[.]frame|ls|objects)$"
  )
)

# A later R may add functions, which these arguments give away.
effect_arguments <- c("file", "con", "path", "paths", "description", "command", "url", "host")

# A method is reached through its generic, and a direct call would hide the true dispatch.
is_method <- function(name, package) {
  grepl(".", name, fixed = TRUE) && suppressWarnings(utils::isS3method(
    name,
    envir = asNamespace(package)
  ))
}

swept_names <- function(package) {
  names <- sort(getNamespaceExports(package), method = "radix")
  names <- names[!grepl(paste(c("^[.]", unlist(left_out)), collapse = "|"), names)]
  Filter(function(name) {
    f <- getExportedValue(package, name)
    is.function(f) && !is_method(name, package) &&
      !any(utils::head(names(formals(f)), 3L) %in% effect_arguments)
  }, names)
}

# Each as a user would write it. One that clstats masks comes again as other packages see it.
swept_functions <- function() {
  unlist(lapply(c("base", "stats"), function(package) {
    names <- swept_names(package)
    masked <- Filter(function(name) {
      !identical(get(name, globalenv(), mode = "function"), getExportedValue(package, name))
    }, names)
    qualified <- lapply(masked, function(name) call("::", as.name(package), as.name(name)))
    c(
      stats::setNames(lapply(names, as.name), names),
      stats::setNames(qualified, sprintf("%s::%s", package, masked))
    )
  }))
}
