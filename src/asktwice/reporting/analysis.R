# Makes every test of tests.csv again from the trials, in plain R{{ needs }}.
# Run it in this folder, as `Rscript analysis.R`. It prints the tests and writes them to refitted.csv.
# The helpers come first, and the tests of this study at the end.
set.seed({{ seed }})
draws <- {{ draws }}

trials <- read.csv({{ trials }}, colClasses = "character", check.names = FALSE, na.strings = "", encoding = "UTF-8")
{% for name, heading in renamed %}trials${{ name }} <- trials[[{{ heading }}]]
{% endfor %}trials$accuracy <- as.numeric(trials$accuracy)
trials$model <- trials$respondent
trials$person <- ifelse(trials$agent == "people", trials$respondent, NA)
trials$unit <- paste(trials$group, trials$respondent)
{% if sets %}
# Sets of items are the units of the materials. An item without one is a set of its own.
sets <- c(tapply(trials$item_set, trials$item, function(sets) sort(sets, method = "radix")[1]))[trials$item]
trials$item_set <- ifelse(is.na(sets), paste("item", trials$item), paste("set", sets))
{% else %}trials$item_set <- trials$item # Single items are the units of the materials.
{% endif %}
# A reply that gives no option is like no other. Where only its accuracy is known, that stands in for the answer.
trials$given <- ifelse(is.na(trials$response), trials$accuracy, trials$response)
trials$given[trials$response %in% c({{ no_answer }})] <- NA

# A row for each respondent, setting, item and level of `by`, with the outcome as counts of 1 and 0. Counts give the
# same tests as single trials, and sooner. An item is stable if all its replies are the same option. Given a number of
# `repetitions`, its stability is the share of all subsets of that many replies that agree.
cells <- function(rows, outcome, by, repetitions = NULL) {
  keys <- unique(c("agent", "model", "unit", "setting", "item", by))
  rows <- rows[complete.cases(rows[keys]), ]
  cell <- do.call(paste, c(unname(rows[keys]), sep = "\r"))
  each <- function(values, ...) ave(as.numeric(values), paste(cell, ...), FUN = sum)
  scored <- each(!is.na(rows$accuracy))
  if (outcome == "accuracy") {
    rows$ones_ <- each(rows$accuracy %in% 1)
    rows$zeros_ <- scored - rows$ones_
    return(rows[!duplicated(cell) & scored > 0, ])
  }
  size <- if (is.null(repetitions)) each(rep(1, nrow(rows))) else repetitions
  alike <- each(!is.na(rows$given), rows$given)
  rows$ones_ <- round(each(choose(alike, size) / pmax(alike, 1)) / choose(scored, size), 12)
  rows$zeros_ <- 1 - rows$ones_
  rows[!duplicated(cell) & size > 1 & scored >= size, ]
}

# Models are compared with people on the items for which both have the outcome.
shared <- function(rows) rows[rows$item %in% intersect(rows$item[rows$agent == "model"], rows$item[rows$agent == "people"]), ]

{% for code in helpers %}{{ code }}
{% endfor %}leads <- data.frame(comparison = character(), outcome = character(), term = character())
papers <- cbind(leads, chi2 = numeric(), df = numeric(), p = numeric())

# The test that leads.
lead <- function(outcome, term, lead_test, p_lead) leads <<- rbind(leads, data.frame(comparison, outcome, term, lead_test, p_lead))

# The paper's kind of test, a likelihood ratio of GLMMs with random intercepts alone.
compare <- function(outcome, term, rows, smaller, larger, nAGQ = 1) {
  fit <- function(right_side) {
    lme4::glmer(update(right_side, cbind(ones_, zeros_) ~ .), rows, binomial, nAGQ = nAGQ, control = lme4::glmerControl("bobyqa"))
  }
  test <- tryCatch(anova(fit(smaller), fit(larger))[2, c("Chisq", "Df", "Pr(>Chisq)")], error = function(problem) {
    message(comparison, ", ", outcome, ", ", term, ": ", conditionMessage(problem))
    list(NA, NA, NA)
  })
  if (test[[2]] %in% 0) test <- list(NA, NA, NA) # The design cannot tell this term from the others.
  papers <<- rbind(papers, data.frame(comparison, outcome, term, chi2 = test[[1]], df = test[[2]], p = test[[3]]))
}
{% for one in comparisons %}
comparison <- {{ one.name }}
chosen <- trials[trials$group %in% c({{ one.groups }}), ]
{% for line in one.lines %}{{ line }}
{% endfor %}{% endfor %}
tests <- merge(papers, leads, all = TRUE, sort = FALSE)
tests <- tests[order(match(tests$comparison, leads$comparison), tests$outcome), ]
print(tests, row.names = FALSE, digits = 3, width = 1000)
write.csv(tests, "refitted.csv", row.names = FALSE)
