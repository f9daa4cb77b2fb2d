# Random numbers and fisher.sim(). Results stay on the device.
#
# CLSTATS_TABLES may name a CSV file with the columns table, row, col and count, whose table "month"
# is then tested. Otherwise a simulated table of the same size and about the same total stands in.
source("bench/common.R")

side <- if (on_gpu) 16384 else 4096
rate <- function(name, job, count = side^2) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  time <- seconds(job, 21L, brief = TRUE)
  report(name, time, sprintf("%.3g G/s", count / time / 1e9))
}

streams <- createStreamsGpu()
square <- c(side, side)
size <- sprintf("%d x %d", side, side)
rate(paste("uniform double", size), function() runifGpu(square, streams))
rate(paste("uniform double", size, "no streams"), function() runifGpu(square))
rate("uniform double, a vector as long", function() runifGpu(side^2, streams))
rate("uniform double, 16 columns as large", function() runifGpu(c(side^2 / 16, 16), streams))
rate(paste("uniform double in (-1, 1)", size), function() runifGpu(square, streams, min = -1))
rate(paste("uniform float", size), function() runifGpu(square, streams, type = "float"))
rate(paste("normal double", size), function() rnormGpu(square, streams))
rate(paste("normal float", size), function() rnormGpu(square, streams, type = "float"))
rate(paste("exponential double", size), function() rexpGpu(square, 1, streams))
# As many as cuRAND is timed on, so that the fixed cost of a call weighs the same.
if (on_gpu) {
  rate("1e9 uniform doubles, matrix", function() runifGpu(c(32000, 31250), streams), 1e9)
  rate("1e9 uniform doubles, vector", function() runifGpu(1e9, streams), 1e9)
  rate("1e9 normal doubles", function() rnormGpu(c(32000, 31250), streams), 1e9)
}
if (on_gpu && is_wanted("1e9 normal doubles, in place")) {
  target <- vclMatrix(0, 32000, 31250)
  rate("1e9 normal doubles, in place", function() rnormGpu(target, streams), 1e9)
  rm(target)
}

# Each is checked by its mean.
count <- if (on_gpu) 1e8 else 2e6
variates <- function(name, centre, draw, ...) {
  name <- sprintf("variates: %g %s", count, name)
  job <- function() draw(count, ..., streams = streams, type = "double")
  if (is_wanted(name)) {
    stopifnot(abs(mean(job()) - centre) < 0.01 * max(1, centre))
    report(name, seconds(job, brief = TRUE))
  }
}
variates("gamma(2.5)", 2.5, rgammaGpu, 2.5)
variates("Poisson(20)", 20, rpoisGpu, 20)
variates("binomial(100, 0.3)", 30, rbinomGpu, 100, 0.3)
variates("gamma(0.5)", 0.5, rgammaGpu, 0.5)
variates("Poisson(9.9)", 9.9, rpoisGpu, 9.9)
variates("Poisson(10)", 10, rpoisGpu, 10)
variates("binomial(100, 0.099)", 9.9, rbinomGpu, 100, 0.099)
variates("binomial(100, 0.1)", 10, rbinomGpu, 100, 0.1)
variates("beta(2, 3)", 0.4, rbetaGpu, 2, 3)
variates("t(5)", 0, rtGpu, 5)
variates("gamma, each its own shape", 2.5, rgammaGpu, runifGpu(count, max = 5))
variates("Poisson, each its own mean", 15, rpoisGpu, runifGpu(count, max = 30))
variates("normal, each its own mean", 15, rnormGpu, mean = runifGpu(count, max = 30))

sampling <- function(name, ...) {
  name <- sprintf("sample: %g, %s", count, name)
  if (is_wanted(name)) report(name, seconds(function() sampleGpu(count, ...), 3L, brief = TRUE))
}
sampling("with replacement", replace = TRUE)
sampling("permuted")
sampling("half", count / 2)
sampling("half and one", count / 2 + 1)
weights <- runifGpu(count)
sampling("weighted, with replacement", replace = TRUE, prob = weights)
sampling("weighted, permuted", prob = weights)
rm(weights)

if (is_wanted("small")) report("small: 100 gammas", seconds(function() rgammaGpu(100, 2)))
if (is_wanted("small")) report("small: 100 uniforms", seconds(function() runifGpu(100, streams)))

path <- Sys.getenv("CLSTATS_TABLES")
if (nzchar(path)) {
  label <- "month"
  cells <- utils::read.csv(path)
  counts <- stats::xtabs(count ~ row + col, cells[cells$table == label, ])
} else {
  label <- "12 x 12"
  set.seed(1)
  counts <- matrix(stats::rpois(144, rep(seq(30, 150, length.out = 12), each = 12)), 12)
}

replicates <- if (on_gpu) 1e6 else 2e4
time_test <- function(how, job) {
  name <- sprintf("%s, %s, %g tables", how, label, replicates)
  if (!is_wanted(name)) {
    return(invisible())
  }
  result <- NULL
  time <- seconds(function() result <<- job(), 3L)
  report(name, time, sprintf("p = %.4f", result$p.value))
}
time_test("fisher.sim, no streams", function() fisher.sim(counts, replicates))
for (grid in list(c(16, 8), c(128, 128))) {
  streams <- createStreamsGpu(prod(grid))
  time_test(sprintf("fisher.sim, %d streams", prod(grid)), function() {
    fisher.sim(counts, replicates, streams, grid)
  })
}
replicates <- 2e4
time_test("fisher.test", function() fisher.test(counts, simulate.p.value = TRUE, B = replicates))
