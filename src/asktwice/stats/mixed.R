# Mixed models for glmm.py and marginal.py. Each function returns plain vectors, with R's warnings and messages as data.

collecting <- function(work) {
  said <- character()
  keep <- function(restart) function(condition) {
    said <<- c(said, trimws(conditionMessage(condition)))
    invokeRestart(restart)
  }
  result <- tryCatch(
    withCallingHandlers(work, warning = keep("muffleWarning"), message = keep("muffleMessage")),
    error = function(condition) list(error = conditionMessage(condition))
  )
  c(result, list(said = said))
}

describe <- function(fit) {
  spread <- as.data.frame(lme4::VarCorr(fit))
  spread <- spread[is.na(spread$var2), ]
  list(
    log_likelihood = as.numeric(logLik(fit)), singular = lme4::isSingular(fit),
    group = spread$grp, effect = ifelse(is.na(spread$var1), "", spread$var1), sd = spread$sdcor
  )
}

# BOBYQA with the fuller quadratic model that Powell recommends needs about a third of the evaluations.
quick_bobyqa <- function(fn, par, lower, upper, control = list(), ...) {
  found <- minqa::bobyqa(par, fn, lower, upper, list(npt = 2 * length(par) + 1, rhobeg = 0.2, rhoend = 1e-4))
  list(par = found$par, fval = found$fval, conv = found$ierr, message = found$msg)
}

control_for <- function(quick) {
  if (quick) return(lme4::glmerControl(optimizer = quick_bobyqa, calc.derivs = FALSE))
  # Since 1.1-38, lme4 skips the Hessian of large fits, which changes z. The paper predates that.
  limits <- list(check.conv.nobsmax = Inf, check.conv.nparmax = Inf)
  limits <- limits[names(limits) %in% names(formals(lme4::glmerControl))]
  do.call(lme4::glmerControl, c(list(calc.derivs = TRUE), limits))
}

# The steps of glmer, as `?modular` gives them, for rows in which each level of `group` is a pool of `size_` alike ones
# (see pooling.py). Dividing a pool's column of Z by the root of its size gives it the penalty of all its members. The
# log determinant then counts one member of each pool, and the others' share is added here.
pooled_glmer <- function(formula, data, group, control, nAGQ = 1, start = NULL) {
  control$checkControl$check.nlev.gtr.1 <- if (max(data$size_) > 1) "ignore" else "stop" # One pool may hold everyone.
  parts <- lme4::glFormula(formula, data, binomial, control = control)
  random <- parts$reTrms
  term <- match(group, names(random$cnms))
  pool <- as.integer(random$flist[[group]])
  size <- data$size_[match(seq_len(max(pool)), pool)]
  scale <- replace(rep(1, nrow(random$Zt)), random$Gp[term] + seq_along(size), 1 / sqrt(size))
  parts$reTrms$Zt <- scale * random$Zt
  own_theta <- sum(choose(lengths(random$cnms)[seq_len(term)] + 1, 2))
  deviance <- do.call(lme4::mkGlmerDevfun, c(parts, list(control = control, nAGQ = 0)), envir = asNamespace("lme4"))
  state <- environment(deviance)
  state$of_everyone <- function(par) {
    deviance(par) + sum((size - 1) * log1p(par[own_theta]^2 * rowsum(state$pp$Xwts^2, pool) / size))
  }
  whole <- function(par) of_everyone(par)
  environment(whole) <- state # lme4 looks there for the model.
  optimum <- function(stage, ...) {
    lme4::optimizeGlmer(whole, control$optimizer[[stage]], control = control$optCtrl, stage = stage, nAGQ = stage - 1, ...)
  }
  found <- optimum(1, start = start["theta"], calc.derivs = FALSE, boundary.tol = if (nAGQ) 0 else control$boundary.tol)
  if (nAGQ) {
    deviance <- lme4::updateGlmerDevfun(deviance, parts$reTrms)
    found <- optimum(2, start = c(list(theta = found$par), start["fixef"]), calc.derivs = control$calc.derivs)
  }
  checked <- if (control$calc.derivs) lme4::checkConv(attr(found, "derivs"), found$par, control$checkConv, state$lower)
  lme4::mkMerMod(state, found, parts$reTrms, parts$fr, lme4conv = checked)
}

# lme4's gradient check often fails by a hair on one processor and passes on another. So a fit that draws its
# warning is taken further with BOBYQA, as `?convergence` advises, and only a warning that remains is reported.
converged_glmer <- function(formula, data, control, approximate, pooled) {
  fit_with <- function(...) {
    if (nzchar(pooled)) pooled_glmer(formula, data, pooled, ...) else lme4::glmer(formula, data, family = binomial, ...)
  }
  if (approximate) return(fit_with(control = control, nAGQ = 0))
  first <- collecting(list(fit = fit_with(control = control)))
  if (!is.null(first$error)) stop(first$error)
  if (!any(grepl("failed to converge", first$said))) {
    for (text in first$said) message(text)
    return(first$fit)
  }
  control$optimizer <- c("bobyqa", "bobyqa")
  fit_with(control = control, start = lme4::getME(first$fit, c("theta", "fixef")))
}

# The Hessian is found by finite differences of the deviance, which rounding swamps in a fit much larger than the
# paper's. There the covariance is conditional on the variances, as it is in lme4 by default.
covariance <- function(fit) if (nobs(fit) > 30000) chol2inv(lme4::getME(fit, "RX")) else as.matrix(vcov(fit))

# `finite_` is 0 for rows in cells whose outcome never varies. Their coefficients run to infinity and
# their likelihood to 1, so the limit of the fit is the fit without them. `pooled` names the group whose levels are pools, if any.
fit_binomial <- function(outcome, fixed, random, data, quick, approximate, pooled) collecting({
  finite <- data$finite_ == 1
  x <- model.matrix(as.formula(paste("~", fixed)), data)
  terms <- colnames(x)
  # Rows that are alike in the fixed effects add nothing to a rank.
  first <- !duplicated(data[c(all.vars(as.formula(paste("~", fixed))), "finite_")])
  cells <- x[first & finite, , drop = FALSE]
  rest <- qr(cells)
  estimable <- vapply(seq_along(terms), function(j) qr(cells[, -j, drop = FALSE])$rank < rest$rank, NA)
  columns <- sort(rest$pivot[seq_len(rest$rank)])
  if (!all(finite) || !all(estimable)) {
    data$x_ <- x[, columns, drop = FALSE]
    fixed <- "0 + x_"
  }
  formula <- as.formula(paste(outcome, "~", fixed, "+", random))
  fit <- converged_glmer(formula, data[finite, , drop = FALSE], control_for(quick || approximate), approximate, pooled)
  estimate <- se <- rep(NA_real_, length(terms))
  estimate[columns] <- lme4::fixef(fit)
  se[columns] <- sqrt(diag(covariance(fit)))
  estimate[!estimable] <- se[!estimable] <- NA
  parameters <- qr(x[first, , drop = FALSE])$rank + length(lme4::getME(fit, "theta"))
  c(describe(fit), list(term = terms, estimate = estimate, se = se, parameters = parameters))
})

fit_linear <- function(formula, data) collecting({
  fit <- lmerTest::lmer(as.formula(formula), data, control = lme4::lmerControl(optimizer = "bobyqa"))
  table <- coef(summary(fit))
  c(describe(fit), list(
    term = rownames(table), estimate = table[, "Estimate"], se = table[, "Std. Error"],
    df = table[, "df"], parameters = attr(logLik(fit), "df")
  ))
})

# These serve marginal.py, with the functions of marginal.R. Variables arrive joined by colons.
parted <- function(term) strsplit(term, ":", fixed = TRUE)[[1]]
as_text <- function(table) lapply(table, as.character)

fit_marginal <- function(formula, data) collecting(list(grids = list(cell_grids(formula, data))))

marginal_test <- function(grids, term, items, people) wald_test(grids, parted(term), c(items, people))

marginal_pairs <- function(grids, variable, given, items, people) {
  by <- if (nzchar(given)) parted(given)
  df <- min(term_df(grids, variable, c(items, people)), term_df(grids, c(by, variable), c(items, people)))
  means <- margins(grids$rates, variable, df, by = by)
  contrasts <- emmeans::contrast(means, "revpairwise")
  found <- summary(contrasts, infer = TRUE, adjust = "none")
  signs <- t(contrasts@misc$con.coef)
  second <- apply(signs, 2, which.max)
  first <- apply(signs, 2, which.min)
  levels <- as.character(means@grid[[variable]])
  c(as_text(contrasts@grid[by]), list(
    level = levels[second], other_level = levels[first], rate = predict(means)[second],
    other_rate = predict(means)[first], difference = found$estimate,
    low = found$lower.CL, high = found$upper.CL, p = found$p.value
  ))
}

marginal_means <- function(grids, variables, df) {
  means <- emmeans::regrid(margins(grids$rates, parted(variables), df), "logit")
  found <- summary(means, type = "link")
  logits <- list(rate = predict(means, type = "link"), low = found$lower.CL, high = found$upper.CL)
  c(as_text(means@grid[parted(variables)]), lapply(logits, plogis))
}

installed <- function(package) list(installed = nzchar(system.file(package = package)))

version <- function(package) list(version = utils::packageDescription(package)$Version)

as.list(environment())
