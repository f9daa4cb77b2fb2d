# A differential test. A case is a random nested expression, evaluated from the inside out. Each
# step gets a name, and is judged against base R on the values that its operands really hold, so
# rounding errors do not add up and the bounds can be tight. Odd cases copy on write, and even
# ones assign in place.
#
#   case.R       runs a case, and keeps track of what its variables must hold
#   compare.R    judges one step
#   operands.R   makes data, objects, views and subscripts
#   steps-*.R    the operations, each a function in the list `recipes`

case <- new.env()

# A recipe takes the name of an object and returns that of a result, or NULL if it does not apply.
recipes <- list()

`%||%` <- function(x, y) if (is.null(x)) y else x

pick <- function(choices, weights = NULL) choices[[sample.int(length(choices), 1L, prob = weights)]]

chance <- function(p) stats::runif(1L) < p

# What a variable holds, as R values.
host <- function(x) case$host[[as.character(x)]]

actual <- function(x) case$actual[[as.character(x)]]

is_object <- function(x) isS4(actual(x))

# It shares no memory with x, so a stray write to x cannot reach it.
private_copy <- function(x) unserialize(serialize(x, NULL, xdr = FALSE))

# Reading an object makes the next write to it copy first. A case tries one path or the other.
values_of <- function(x) {
  if (!isS4(x)) x else if (case$reads_copies) deepcopy(x)[] else x[]
}

fault <- function(problem, detail = "") {
  stop(errorCondition(problem, detail = detail, class = "differential_fault"))
}

new_name <- function() as.name(paste0("v", length(case$script) + 1L))

record <- function(statement) case$script <- c(case$script, statement)

# `cells` are the positions of its elements in the memory `root`. Aliases have
# the same `object`, and so share their names too.
new_place <- function(values) {
  id <- length(case$script)
  list(root = id, object = id, cells = seq_along(values))
}

define <- function(x, value, values = values_of(value), place = new_place(values)) {
  name <- as.character(x)
  case$actual[[name]] <- value
  case$host[[name]] <- private_copy(values)
  case$places[[name]] <- place
  case$seen <- c(case$seen, list(list(shared = values, private = case$host[[name]])))
  x
}

literal <- function(value) {
  x <- new_name()
  record(call("<-", x, private_copy(value)))
  define(x, value)
}

operands_of <- function(call) names(case$places)[names(case$places) %in% all.vars(call)]

check_unchanged <- function(names) {
  for (name in names) {
    if (!identical(values_of(case$actual[[name]]), case$host[[name]])) {
      fault("an operand has changed", name)
    }
  }
}

# Evaluates and judges `call`; see judge() for the rest. Returns the name of the result, or NULL if
# there was rightly an error.
step <- function(call, ...) {
  force(call)
  x <- new_name()
  record(call("<-", x, call))
  got <- judge(call, ...)
  check_unchanged(operands_of(call))
  if (!is.null(got)) define(x, got$result, got$values)
}

# A step whose result shares memory with x. `like` chooses the same elements in R.
view_step <- function(call, x, like) {
  view <- step(call, like = like)
  place <- case$places[[as.character(x)]]
  positions <- structure(place$cells, dim = dim(host(x)))
  place$cells <- c(eval(like, stats::setNames(list(positions), as.character(x))))
  place$object <- length(case$script)
  case$places[[as.character(view)]] <- place
  view
}

# A second name for x.
alias_step <- function(x) {
  alias <- step(x)
  case$places[[as.character(alias)]] <- case$places[[as.character(x)]]
  alias
}

# A step that changes x. If it writes in place, it changes all that shares its memory too.
write_step <- function(statement, x, like = statement, ...) {
  force(statement)
  record(statement)
  got <- judge(call("{", statement, x), like = call("{", like, x), target = x, ...)
  place <- case$places[[as.character(x)]]
  copies <- case$mode == "copy" && identical(statement[[1L]], quote(`<-`))
  if (!is.null(got) && (copies || length(got$values) > length(place$cells))) {
    define(x, got$result, got$values)
  } else if (!is.null(got)) {
    define(x, got$result, got$values, place)
    for (name in setdiff(names(case$places), as.character(x))) {
      if (case$places[[name]]$root != place$root) next
      from <- match(case$places[[name]]$cells, place$cells)
      values <- held_as(case$host[[name]], typeof(got$result))
      values[!is.na(from)] <- got$values[from[!is.na(from)]]
      is_alias <- case$places[[name]]$object == place$object
      case$host[[name]] <- if (is_alias) host(x) else values
    }
  }
  check_unchanged(names(case$places))
  x
}

# An object that is the result of up to `depth` nested operations.
grow <- function(depth) {
  if (depth == 0L) {
    return(new_object(random_shape()))
  }
  x <- grow(depth - 1L)
  result <- pick(case$palette$recipes)(x)
  if (!is.null(result) && is_object(result) && length(host(result)) <= 20000L) result else x
}

# A driver may take a second to build each variant of a kernel. So each hundred cases share a few
# types and functions, and a short range needs few kernels. The first hundred use every recipe.
palette_of <- function(hundred) {
  set.seed(-hundred, "Mersenne-Twister", "Inversion", "Rejection")
  types <- list(
    "double", "float", c("integer", "double"), c("logical", "integer"), c("float", "double"),
    c("integer", "float"), c("logical", "integer", "float", "double")
  )
  all <- recipes[sort(names(recipes), method = "radix")]
  list(
    types = types[[hundred %% length(types) + 1L]],
    operators = sample(operators, 2L), functions = sample(math_functions, 2L),
    distribution = c("pnorm", "dexp", "plogis", "pt", "dgamma", "pchisq")[[hundred %% 6L + 1L]],
    recipes = c(all["operator"], if (hundred == 0L) all else sample(all, 12L))
  )
}

script_text <- function() {
  exact <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  lines <- vapply(case$script, deparse1, "", control = exact)
  ifelse(nchar(lines) > 1500L, paste(substr(lines, 1L, 200L), "..."), lines)
}

# So little memory that a gpuMatrix of a few thousand elements moves in several blocks.
tight_limit <- function() {
  gc()
  clstats:::usage()$in_use + 2^17
}

run_case <- function(number, scope) {
  case$palette <- palette_of((number - 1L) %/% 100L)
  set.seed(number)
  case$actual <- new.env(parent = scope)
  case$host <- new.env(parent = asNamespace("stats"))
  case$script <- case$places <- case$seen <- list()
  case$mode <- if (number %% 2L == 0L) "reference" else "copy"
  record(call("options", clstats.assign = case$mode))
  old <- options(clstats.assign = case$mode)
  on.exit(options(old))
  case$reads_copies <- chance(0.3)
  case$families <- pick(list("vcl", "gpu", c("vcl", "gpu")))
  case$tight <- number %% 500L == 0L
  if (case$tight) {
    case$families <- "gpu"
    old <- c(old, options(clstats.memory_limit = tight_limit()))
  }
  tryCatch(
    {
      grow(pick(1:4))
      check_unchanged(names(case$places))
      for (one in case$seen) {
        if (!identical(one$shared, one$private)) fault("an R object has changed")
      }
      NULL
    },
    differential_refusal = function(refusal) NULL,
    error = function(error) {
      c(sprintf("Case %d: %s. %s", number, conditionMessage(error), toString(error$detail)),
        paste0("  ", script_text()))
    }
  )
}

# The report of each case that fails: what is wrong, and a script whose last line shows it.
# The steps look for functions in `scope`.
run_cases <- function(numbers, scope = globalenv()) Filter(length, lapply(numbers, run_case, scope))
