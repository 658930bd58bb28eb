# The resampling tests. Their p values differ from those of tests.csv by the error of the random draws.

combined <- function(rows, names) {
  if (!length(names)) return(rep(1L, nrow(rows)))
  as.integer(factor(do.call(paste, c(unname(rows[names]), sep = "\r"))))
}
indicators <- function(rows, terms) {
  do.call(cbind, lapply(c(list(character()), terms), function(term) {
    code <- combined(rows, term)
    diag(max(code))[code, , drop = FALSE]
  }))
}
basis <- function(x) with(svd(x, nv = 0), u[, d > 1e-5 * max(d[1], 1), drop = FALSE])
distinct <- function(values) length(unique(na.omit(values)))

# Those of the variables that differ between the units of a cluster, and never within one.
between <- function(rows, cluster, variables) {
  rows <- rows[!is.na(rows[[cluster]]), ]
  Filter(function(name) distinct(rows[[name]]) > 1 && max(combined(rows, c(cluster, name))) == distinct(rows[[cluster]]), variables)
}
fitted_between <- function(rows, cluster, others) {
  variables <- between(rows, cluster, unique(unlist(others)))
  ncol(basis(indicators(rows, Filter(function(term) all(term %in% variables), others))))
}

# A model that had more repetitions than the others has its counts scaled down, so that it weighs no more.
equally_weighted <- function(rows) {
  model <- rows$agent == "model"
  usual <- ave(rows$ones_ + rows$zeros_, rows$unit, FUN = median)[model]
  if (any(model)) rows[model, c("ones_", "zeros_")] <- rows[model, c("ones_", "zeros_")] * min(usual) / usual
  rows
}

# Two ways to rearrange the rows of a centred matrix. A few respondents have too few permutations, and are rotated.
permuted <- function(x) x[sample(nrow(x)), ]
rotated <- function(x) {
  centred <- basis(contr.helmert(nrow(x)))
  turn <- with(svd(matrix(rnorm(ncol(centred)^2), ncol(centred))), tcrossprod(u, v))
  centred %*% turn %*% crossprod(centred, x)
}

# The mid-p of a term's score, adjusted for the other terms and taken within the blocks. A main effect is measured in
# points, and an interaction in logits. The first of the clusters is rearranged, and a second adds its variance.
permutation_p <- function(rows, term, others, blocks, clusters, rearranged = permuted) {
  rows <- equally_weighted(rows)
  total <- rows$ones_ + rows$zeros_
  y <- rows$ones_ / total
  variance <- rep(1, nrow(rows))
  nuisance <- indicators(rows, others)
  if (length(term) > 1) { # Logits are made linear at the fitted rates. Near 0% or 100% that fit leaves the term out.
    rough <- min(rowsum(cbind(rows$ones_, rows$zeros_), combined(rows, unique(c(unlist(others), term))))) < 5 - 1e-9
    columns <- basis(indicators(rows, c(others, if (!rough) list(term))))
    rate <- suppressWarnings(glm.fit(columns, y, total, family = quasibinomial(), control = list(epsilon = 1e-12, maxit = 100)))$fitted.values
    open <- rate * (1 - rate) > 1e-7
    variance <- ifelse(open, rate * (1 - rate), 1e-30)
    y <- open * ((y - rate) / variance + if (rough) 0 else qlogis(rate))
  }
  weights <- total * variance
  blocks <- lapply(blocks, combined, rows = rows)
  swept <- function(x) {
    for (pass in seq_len(if (length(blocks) > 1) 50 else 1)) {
      for (block in blocks) x <- x - (rowsum(x * weights, block) / c(rowsum(weights, block)))[block, , drop = FALSE]
    }
    x * sqrt(weights)
  }
  explained <- basis(swept(nuisance))
  adjusted <- function(x) { x <- swept(x); x - explained %*% crossprod(explained, x) }
  residuals <- c(adjusted(cbind(y)))
  directions <- basis(adjusted(indicators(rows, list(term))))
  score <- crossprod(directions, residuals)
  if (sum(score^2) < 1e-18) return(1)

  shrinkage <- function(unit) { # Blocks that cut across the units take a share of the residuals' variance.
    crossing <- Filter(function(block) distinct(paste(block, unit)) > max(block), blocks)
    nrow(rows) / max(nrow(rows) - sum(vapply(crossing, max, 0) - 1), 1)
  }
  unit <- combined(rows, clusters[1])
  count <- max(unit)
  outer <- between(rows, clusters[1], term)
  if (length(outer)) { # The units' mean Pearson residuals are rearranged.
    inner <- combined(rows, setdiff(term, outer))
    by_place <- function(x) tapply(x, list(unit, inner), sum, default = 0)
    spread <- by_place(total * sqrt(variance))
    known <- spread > 1e-7
    means <- ifelse(known, by_place(sqrt(weights) * residuals) / spread, 0)
    units <- pmax(colSums(known), 1)
    means <- known * scale(means, colSums(means) / units, sqrt(units / count))
    means <- means * sqrt((count - 1) / max(count - fitted_between(rows, clusters[1], others), 1))
    loadings <- apply(directions * sqrt(total), 2, by_place)
    null <- t(replicate(draws, c(rearranged(means)))) %*% loadings
  } else { # The units' parts of the score have their signs flipped.
    scores <- rowsum(directions * residuals * sqrt(shrinkage(unit)), unit)
    null <- matrix(sample(c(-1, 1), draws * count, TRUE), draws) %*% scores
  }
  if (length(clusters) > 1) { # Its variance, less that of the single cells, which the first cluster has counted.
    parts <- directions * c(residuals - directions %*% score) * !is.na(rows[[clusters[2]]])
    unit <- combined(rows, clusters[2])
    cell <- combined(rows, clusters)
    scores <- rowsum(parts, unit)
    count <- distinct(rows[[clusters[2]]])
    outer <- length(between(rows, clusters[2], term)) > 0
    df <- max(count - fitted_between(rows, clusters[2], others) - outer, 1)
    restored <- sum(scores^2) * count / df * (if (outer) 1 else shrinkage(unit))
    added <- max(restored - sum(rowsum(parts, cell)^2) * shrinkage(cell), 0) / max(sum(scores^2), 1e-30)
    null <- null + sqrt(added * df / rchisq(draws, df)) * matrix(rnorm(draws * nrow(scores)), draws) %*% scores
  }
  ratio <- sqrt(rowSums(null^2) / sum(score^2))
  max((sum(ratio > 1 + 1e-7) + sum(ratio >= 1 - 1e-7)) / 2, 1) / draws
}

# Models against the people's mean, by a Bayesian bootstrap over the items or their sets. Half a pseudo-observation for
# the model keeps the test honest when the model seldom errs.
bootstrap_p <- function(rows) {
  rows <- equally_weighted(rows)
  if (any(rows$setting == "unspecified")) rows$setting <- "unspecified"
  model <- rows$agent == "model"
  place <- combined(rows, c("setting", "item"))
  rows <- rows[place %in% intersect(place[model], place[!model]), ]
  model <- rows$agent == "model"
  place <- combined(rows, c("setting", "item"))
  total <- rows$ones_ + rows$zeros_
  share <- 1 / ave(total, place, model, FUN = sum) / max(place) # Items weigh equally.
  sums <- rowsum(cbind(model * rows$ones_, (!model) * rows$ones_, model * total) * share, rows$item_set)
  drawn <- matrix(rexp(draws * nrow(sums)), draws) %*% sums
  variance <- df <- 0
  for (own in split(which(!model), rows$setting[!model])) {
    errors <- (rows$ones_ - total * sum((rows$ones_ * share)[own]) / sum((total * share)[own]))[own] * share[own]
    people <- rowsum(errors, rows$person[own])
    if (length(people) < 2) next
    variance <- variance + length(people) * var(c(people)) - sum(rowsum(errors, combined(rows[own, ], c("person", "item_set")))^2)
    df <- df + length(people) - 1
  }
  unseen <- rbeta(draws, 0.5, nrow(sums))
  low <- (drawn[, 1] * (1 - unseen) - drawn[, 2]) / drawn[, 3] - sqrt(max(variance, 0)) * rt(draws, max(df, 1))
  min(max(2 * min(sum(low <= 0), sum(low + unseen >= 0)), 1) / draws, 1)
}
