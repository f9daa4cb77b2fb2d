# Draws the README's chart from the tables of docs/performance.md: Rscript bench/chart.R

# Each bar's label, and how its row of a table starts.
jobs <- c(
  "dist, R matrix to R dist" = "R matrix to R `dist`",
  "dist, on the device" = "Euclidean, left",
  "10 nearest neighbours" = "10 neighbours, 50,000",
  "k-means step" = "One Lloyd step",
  "50 components" = "50 components of",
  "Sort" = "`sort`",
  "Product, 8192" = "8192 |",
  "Product, 1024" = "1024",
  "Tall crossprod" = "`crossprod` of",
  "chol" = "`chol`", "solve" = "`solve`", "qr" = "`qr`", "eigen" = "`eigen`",
  "svd, against gesvdp" = "`svd`",
  "1,000 chol of order 500" = "`cholBatch`, 1,000",
  "Uniform numbers" = "Uniforms", "Normal numbers" = "Normals"
)

page <- readLines("docs/performance.md", encoding = "UTF-8")

# The first figure of a cell, as a rate.
rate_in <- function(cell) {
  figure <- regmatches(cell, regexec("([0-9.]+)[0-9.; to]*? (ms|s|TFLOP/s|G/s)", cell, perl = TRUE))
  stopifnot(lengths(figure) == 3L)
  value <- as.numeric(figure[[1L]][[2L]])
  switch(figure[[1L]][[3L]], ms = 1000 / value, s = 1 / value, value)
}

cells <- rev(lapply(jobs, function(start) {
  strsplit(page[startsWith(page, paste("|", start))][[1L]], "|", fixed = TRUE)[[1L]]
}))
ratios <- vapply(cells, function(row) rate_in(row[[3L]]) / rate_in(row[[4L]]), 0)
other_run <- vapply(cells, function(row) grepl("\u2020", row[[4L]], fixed = TRUE), NA)

dir.create("man/figures", showWarnings = FALSE)
png("man/figures/performance.png", 1100L, 820L, res = 130L)
par(mar = c(4.5, 12, 1, 1), las = 1L)
rows <- seq_along(ratios)
plot(
  ratios, rows,
  type = "n", log = "x", xlim = range(ratios) * c(0.6, 1.7), axes = FALSE, ylab = "",
  xlab = "Speed as a multiple of the peer's, on an NVIDIA H200"
)
rect(1, rows - 0.35, ratios, rows + 0.35, col = c("grey65", "#1f6fb2")[1L + (ratios > 1)], lty = 0L)
abline(v = 1)
text(ratios, rows, signif(ratios, 2L), pos = 2L + 2L * (ratios > 1))
axis(1L, c(0.5, 1, 3, 10, 30), c("0.5", "1", "3", "10", "30"))
axis(2L, rows, paste0(names(ratios), ifelse(other_run, " *", "")), tick = FALSE)
if (any(other_run)) legend("bottomright", "* Timed in another run", bty = "n")
invisible(dev.off())
