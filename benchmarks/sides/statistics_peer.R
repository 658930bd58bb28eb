# vegan's Procrustes test, or plain trial-level glmer: statistics_peer.R procrustes|glmm FILE...
arguments <- commandArgs(trailingOnly = TRUE)
tables <- lapply(arguments[-1], read.csv)

procrustes <- function(tables) {
  sapply(1:5, function(i) 1 - vegan::protest(as.matrix(tables[[1]]), as.matrix(tables[[2]]), permutations = 9999)$ss)
}
glmm <- function(tables) {
  formula <- accuracy ~ agent + (1 | item) + (1 | respondent)
  unlist(lapply(tables, function(table) lme4::fixef(lme4::glmer(formula, table, binomial))))
}

work <- get(arguments[1])
invisible(work(if (arguments[1] == "glmm") tables[1] else tables))
seconds <- system.time(values <- work(tables))[["elapsed"]]
cat(sprintf('{"seconds": %f, "values": [%s]}\n', seconds, paste(sprintf("%.10f", values), collapse = ", ")))
