# Tests, contrasts and cell means from one logistic mixed model, by lme4 and emmeans.

# The model's cell means, in logits and as rates. A rate is averaged over the items and people at hand, since that of
# a median person on a median item would lie well above the observed one.
cell_grids <- function(formula, rows) {
  variances <- lengths(regmatches(formula, gregexpr("|", formula, fixed = TRUE)))
  steps <- list(rhobeg = 0.3, rhoend = 3e-3, npt = 2 * variances + 1) # Powell's own number of points needs fewest steps.
  control <- lme4::glmerControl(optimizer = "bobyqa", calc.derivs = FALSE, optCtrl = steps)
  fit <- lme4::glmer(as.formula(formula), rows, binomial, nAGQ = 0, control = control)
  offsets <- predict(fit, random.only = TRUE)
  averaged <- function(curve) function(eta) vapply(eta, function(one) weighted.mean(curve(one + offsets), weights(fit)), 0)
  link <- list(linkinv = averaged(plogis), mu.eta = averaged(dlogis), name = "averaged logit")
  logits <- emmeans::ref_grid(fit, data = rows, nesting = NULL)
  list(fit = fit, logits = logits, rates = emmeans::regrid(update(logits, tran = link)))
}

margins <- function(grid, variables, df, ...) {
  suppressMessages(emmeans::emmeans(grid, variables, weights = "proportional", df = df, ...))
}

# Degrees of freedom after Satterthwaite. `samples` has those of the materials and of the people, and each counts by
# its share of the term's variance. Binomial noise is known, so a sample that adds nothing to it costs nothing.
# A term wholly between respondents has at most theirs, since a few of them often show too little of their variance.
term_df <- function(grids, term, samples) {
  fit <- grids$fit
  rows <- model.frame(fit)
  who <- intersect(c("person", "model"), names(lme4::getME(fit, "flist")))
  between <- length(who) && nrow(unique(rows[c(who, term)])) == nrow(unique(rows[who]))
  weights <- weights(fit, type = "working")
  columns <- model.matrix(reformulate(paste(term, collapse = "*")), rows)
  own <- attr(columns, "assign") == max(attr(columns, "assign"))
  contrasts <- weights * cbind(lm.wfit(columns[, !own, drop = FALSE], columns[, own], weights)$residuals)
  variances <- vapply(lme4::VarCorr(fit), c, 0)
  parts <- variances * vapply(lme4::getME(fit, "flist")[names(variances)], function(unit) sum(rowsum(contrasts, unit)^2), 0)
  of <- function(pattern) grepl(sprintf("(^|:)(%s)(:|$)", pattern), names(parts))
  items <- of("item|item_set")
  people <- of("person|model")
  noise <- sum(contrasts^2 / weights) + sum(parts[items & people])
  shares <- c(sum(parts[items & !people]), sum(parts[people & !items]))
  total <- noise + sum(shares)
  uncertainty <- sum(shares * (shares + noise) / total^2 / samples)
  round(min(max(1 / uncertainty, min(samples)), if (between) samples[2] else sum(samples)), 1)
}

# A Wald F test. A main effect is tested as a difference in rates, and an interaction in logits.
wald_test <- function(grids, term, samples) {
  df <- term_df(grids, term, samples)
  means <- margins(if (length(term) == 1) grids$rates else grids$logits, term, df)
  contrasts <- emmeans::contrast(means, interaction = "consec")
  estimates <- predict(contrasts, type = "link")
  ratio <- sum(estimates * solve(vcov(contrasts), estimates)) / length(estimates)
  list(F = ratio, df = length(estimates), denominator = df, p = pf(ratio, length(estimates), df, lower.tail = FALSE))
}
