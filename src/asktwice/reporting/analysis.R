# Refits the mixed models behind tests.csv from the trials, with nothing but lme4.
# Run it in this folder, as `Rscript analysis.R`. It prints the tests and writes them to refitted.csv.
library(lme4)

trials <- read.csv({{ trials }}, colClasses = "character", check.names = FALSE, na.strings = "", encoding = "UTF-8")
{% for name, heading in renamed %}trials${{ name }} <- trials[[{{ heading }}]]
{% endfor %}trials$accuracy <- as.numeric(trials$accuracy)
trials$model <- trials$person <- trials$respondent
trials$unit <- paste(trials$group, trials$respondent)

# A reply that gives no option is like no other. Where only its accuracy is known, that stands in for the answer.
trials$given <- ifelse(is.na(trials$response), trials$accuracy, trials$response)
trials$given[trials$response %in% c({{ no_answer }})] <- NA

# A row for each respondent, setting, item and level of `by`, with the outcome as counts of 1 and 0.
# Counts give the same tests as single trials, and sooner. An item is stable if all its replies are the same option.
cells <- function(rows, outcome, by) {
  keys <- unique(c("agent", "model", "person", "unit", "setting", "item", by))
  rows <- rows[complete.cases(rows[keys]), ]
  cell <- do.call(paste, c(unname(rows[keys]), sep = "\r"))
  each <- function(values, how) ave(as.numeric(values), cell, FUN = how)
  asked <- each(rep(1, nrow(rows)), sum)
  scored <- each(!is.na(rows$accuracy), sum)
  if (outcome == "accuracy") {
    rows$ones_ <- each(rows$accuracy %in% 1, sum)
    rows$zeros_ <- scored - rows$ones_
  } else {
    rows$ones_ <- each(factor(rows$given), function(given) !anyNA(given) && all(given == given[1]))
    rows$zeros_ <- 1 - rows$ones_
  }
  rows[!duplicated(cell) & (if (outcome == "accuracy") scored > 0 else asked > 1 & scored == asked), ]
}

# Models are compared with people on the items for which both have the outcome.
shared <- function(rows) rows[rows$item %in% intersect(rows$item[rows$agent == "model"], rows$item[rows$agent == "people"]), ]

tests <- NULL
compare <- function(comparison, outcome, term, rows, smaller, larger, nAGQ = 1) {
  fit <- function(right_side) {
    glmer(update(right_side, cbind(ones_, zeros_) ~ .), rows, binomial, nAGQ = nAGQ, control = glmerControl("bobyqa"))
  }
  test <- tryCatch(anova(fit(smaller), fit(larger))[2, c("Chisq", "Df", "Pr(>Chisq)")], error = function(problem) {
    message(comparison, ", ", outcome, ", ", term, ": ", conditionMessage(problem))
    list(NA, NA, NA)
  })
  tests <<- rbind(tests, data.frame(comparison, outcome, term, chi2 = test[[1]], df = test[[2]], p = test[[3]]))
}
{% for one in comparisons %}
comparison <- {{ one.name }}
chosen <- trials[trials$group %in% c({{ one.groups }}), ]
{% for test in one.tests %}compare(comparison, "{{ test.outcome }}", {{ test.term }}, {{ test.rows }},
        ~{{ test.smaller }},
        ~{{ test.larger }}{{ ", nAGQ = 0" if test.approximate }})
{% endfor %}{% endfor %}
print(tests, row.names = FALSE)
write.csv(tests, "refitted.csv", row.names = FALSE)
