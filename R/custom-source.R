# What OpenCL does not tell about a user's kernels: their order, the rank of their grids, and the
# meaning of typedefs. The source has compiled by now, so a rough reading is enough.

identifier <- "[A-Za-z_][A-Za-z0-9_]*"

all_matches <- function(pattern, text) {
  unlist(regmatches(text, gregexpr(pattern, text, perl = TRUE)))
}

# `text` is the source without comments and strings. `definitions` has the text of each macro and
# function, by name, and the functions are in the order of the file.
outline_source <- function(source) {
  source[source > 127L] <- charToRaw(" ")
  text <- gsub("\\\\\r?\n", "", rawToChar(source))
  ignored <- "(?s)/[*].*?[*]/|//[^\n]*|\"(?:\\\\.|[^\"\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\n])*+'"
  text <- gsub(ignored, " ", text, perl = TRUE)
  macros <- all_matches("(?m)^\\h*#\\h*define\\h+\\K.*", text)
  names(macros) <- sub("[^A-Za-z0-9_].*", "", macros)

  code <- gsub("(?m)^\\h*#.*", "", text, perl = TRUE)
  code <- gsub("__attribute__\\s*(\\((?:[^()]++|(?1))*+\\))", " ", code, perl = TRUE)
  header <- paste0("\\b", identifier, "\\s*(\\((?:[^()]++|(?1))*+\\))\\s*")
  functions <- all_matches(paste0(header, "(\\{(?:[^{}]++|(?2))*+\\})"), code)
  names(functions) <- sub("(?s)\\W.*", "", functions, perl = TRUE)
  list(text = text, code = code, definitions = c(macros, functions))
}

# A kernel that a macro writes has no text of its own, so it must be the only one.
in_file_order <- function(kernels, outline) {
  places <- match(kernels, names(outline$definitions))
  if (length(kernels) > 1L && anyNA(places)) {
    abort("argument", sprintf(
      "The kernel `%s` must be written out in the file, to show its order and its dimensions.",
      kernels[is.na(places)][[1L]]
    ))
  }
  kernels[order(places)]
}

# The text of a kernel, and of the functions and macros that it reaches.
reached_text <- function(kernel, outline) {
  definitions <- outline$definitions
  reached <- names(definitions) == kernel
  if (!any(reached)) {
    return(outline$text)
  }
  repeat {
    further <- names(definitions) %in% all_matches(identifier, definitions[reached])
    if (sum(further) == sum(reached)) {
      return(definitions[reached])
    }
    reached <- further
  }
}

grid_rank <- function(kernel, outline) {
  asking <- "\\bget_(?:global|group|local)_id\\s*\\(\\s*\\K[^)]*"
  asked <- trimws(all_matches(asking, reached_text(kernel, outline)))
  asked <- unique(sub("^([0-9]+)[uUlL]*$", "\\1", asked))
  if (!all(asked %in% c("0", "1"))) {
    abort("argument", sprintf(
      "The kernel `%s` asks for its place in dimension `%s`. Only a literal 0 or 1 is supported.",
      kernel, setdiff(asked, c("0", "1"))[[1L]]
    ))
  }
  max(0L, as.integer(asked) + 1L)
}

# The type of a parameter, or of what it points to, by its short name. A typedef is followed if the
# file gives it just one meaning.
plain_type <- function(declared, outline, seen = character()) {
  type <- gsub("[*]|\\b(__)?(const|volatile|restrict|global|constant|signed)\\b", " ", declared)
  type <- sub("long int", "long", trimws(gsub("\\s+", " ", type)), fixed = TRUE)
  type <- sub("^unsigned ", "u", sub("^unsigned$", "uint", type))
  pattern <- paste0("\\btypedef\\s+\\K[\\w\\s]+?(?=\\s+\\Q", type, "\\E\\s*;)")
  meanings <- unique(all_matches(pattern, outline$code))
  follows <- length(meanings) == 1L && !type %in% seen
  if (follows) plain_type(meanings, outline, c(seen, type)) else type
}
