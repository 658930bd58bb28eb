"""The compendium's findings as sentences, with every number taken from the notebooks' saved tables.

The overview shows them, and a test holds the README to the same words.
"""

import html
from dataclasses import dataclass

from matplotlib.figure import Figure

from asktwice.concepts.comparisons import ALL, WITHIN
from asktwice.concepts.contrasts import COHERENCE, PEOPLE_AND_MODEL
from asktwice.concepts.rank_figures import scopes_figure
from asktwice.display.saving import saved_table
from asktwice.display.showing import Shown
from asktwice.papers.leuven.readers import LEUVEN_PEOPLE
from asktwice.papers.suresh.readers import FLAN_XXL, GPT3, PAPER_PEOPLE
from asktwice.simulation.stored import stored

_FEATURES_TRIPLETS = "method == 'features' and other_method == 'triplets'"


@dataclass(frozen=True)
class Headline:
    """A finding: the claim, one sentence of evidence, what the overview adds, and the notebook that shows it."""

    claim: str
    evidence: str
    detail: str
    notebook: str

    @property
    def chapter(self) -> str:
        """The notebook's name in the supplement, such as "Chapter 5"."""
        return f"Chapter {int(self.notebook.partition('_')[0])}"


def headlines() -> list[Headline]:
    """The findings, in the order of their chapters."""
    return [_people(), _recipes(), _items(), _coherence(), _power(), _bias(), _leuven(), _reasoning()]


def show_headlines() -> Shown:
    """The findings as a list, each with a link to its chapter."""
    lines, items = [], []
    for one in headlines():
        claim, rest = (html.escape(text, quote=False) for text in (one.claim, f"{one.evidence} {one.detail}"))
        lines.append(f"{one.claim} {one.evidence} {one.detail} ({one.chapter})")
        link = f'<a href="{one.notebook}.ipynb">{one.chapter}</a>'
        items.append(f"<li><p><strong>{claim}</strong> {rest} ({link})</p></li>")
    return Shown("\n".join(lines), "\n".join(["<ul>", *items, "</ul>"]))


def overview_figure(title: str) -> Figure:
    """Draw the saved coherence of the main tasks, overall and within categories."""
    main = ["features", "triplets", "ratings"]
    table = saved_table("agreement").query("respondent == other_respondent")
    table = table[table["method"].isin(main) & table["other_method"].isin(main)]
    return scopes_figure(table, table["respondent"], table["method"] + " ~ " + table["other_method"], title)


def _short(value: float) -> str:
    """A proportion or a correlation without its leading zero."""
    return f"{value:.2f}".replace("0.", ".")


def _rho(respondent: str, method: str, other_method: str, scope: str = ALL) -> str:
    key = ["respondent", "other_respondent", "method", "other_method", "scope"]
    rho = saved_table("agreement").set_index(key)["rho"]
    return _short(rho[respondent, respondent, method, other_method, scope])


def _people() -> Headline:
    card = saved_table("scorecard").set_index("id")
    ours, printed = (
        {key: _short(float(card[column][f"{key}/people"])) for key in ("accuracy", "stability")}
        for column in ("recomputed", "published")
    )
    return Headline(
        "Study 1's people answer as the paper says.",
        f"Their accuracy is {ours['accuracy']} (printed: {printed['accuracy']}), and their stability is "
        f"{ours['stability']} (printed: {printed['stability']}).",
        "An item is stable if a person gives it the same answer all three times.",
        "01_people",
    )


def _recipes() -> Headline:
    table = saved_table("triplet_distances").query(_FEATURES_TRIPLETS).set_index("respondent")
    values = table[["cosine", "euclidean", "described"]].map(_short).to_dict("index")
    gpt, people = values[GPT3], values[PAPER_PEOPLE]
    return Headline(
        "Study 2's main result reproduces, but by other steps than its Methods describe.",
        "Following the Methods, as we read them, lowers the agreement of features with triplets from "
        f"{gpt['cosine']} to {gpt['described']} for {GPT3} (the paper's GPT-3), and only from "
        f"{people['cosine']} to {people['described']} for people.",
        "That strengthens the authors' thesis. Most of the model's fall comes from one step: measuring its triplet "
        f"embedding by Euclidean distance in place of cosine distance gives {gpt['euclidean']}.",
        "05_coherence",
    )


def _items() -> Headline:
    cue = saved_table("surface_cues").set_index("cue").to_dict("index")["anyone"]
    contrast = "contrast == 'reciprocal − other, answer no' and group.str.startswith('People')"
    people = saved_table("item_contrasts").query(contrast).iloc[0]
    return Headline(
        "Study 1's items can be partly answered without understanding them.",
        f'Saying yes only when the question holds "anyone" gets {cue["right"]} of {cue["items"]} right, though we '
        "chose that rule on those same items.",
        f"Some items are also ambiguous. Where the answer is no, people score {_short(people['first'])} on questions "
        f"about kissing or hugging, which can be read as mutual, and {_short(people['second'])} on the rest. The "
        "authors note this about kissing.",
        "11_behind_the_rates",
    )


def _coherence() -> Headline:
    tests = saved_table("agreement_tests").query(
        f"measure == '{COHERENCE}' and between == '{PEOPLE_AND_MODEL}'"
    )
    leads, clear = {}, {}
    for scope, some in tests.groupby("scope"):
        ahead = some["difference"] > 0
        leads[scope], clear[scope] = f"{ahead.sum()} of {len(some)}", (ahead & (some["p"] < 0.05)).sum()
    people, gpt = (
        {scope: _rho(who, "features", "ratings", scope) for scope in (ALL, WITHIN)}
        for who in (PAPER_PEOPLE, GPT3)
    )
    return Headline(
        "People also cohere more than Study 2's models by rank correlation, but less clearly within a category.",
        f"They lead in {leads[ALL]} comparisons over all concepts, and in {leads[WITHIN]} within categories, where "
        f"only {clear[WITHIN]} leads reach an uncorrected p < .05.",
        f"Over all concepts {clear[ALL]} do, but much of that is telling reptiles from tools, which people's features "
        f"do by construction. Features and ratings agree at {people[ALL]} for people and {gpt[ALL]} for {GPT3} "
        f"overall, and at {people[WITHIN]} and {gpt[WITHIN]} within categories. A model's task that has no structure "
        "enters no comparison.",
        "13_coherence_uncertainty",
    )


def _power() -> Headline:
    two = stored("power_in_two_settings")["power"]
    one = stored("power").query("test == 'interval' and difference == 0.06 and people == 400")
    by_items = one.set_index("items")["power"]
    return Headline(
        "Forty items often fail to tell a good model from people.",
        f"Simulations of Study 1 detect a model 6 points below people's mean in {two.min():.0%} to {two.max():.0%} "
        "of studies.",
        "The authors concede that this comparison lacks power. A model asked in only one setting is detected in "
        f"{by_items[40]:.0%} of studies with 40 items, and in {by_items[160]:.0%} with 160.",
        "15_simulations",
    )


def _bias() -> Headline:
    own = f"{_FEATURES_TRIPLETS} and scope == 'all' and respondent == other_respondent"
    gpt = saved_table("bias").query(own).set_index("respondent").loc[GPT3].to_dict()
    flan = saved_table("choice_model").query(f"respondent == '{FLAN_XXL}' and method == 'triplets'").iloc[0]
    return Headline(
        "Response bias explains part of the models' incoherence.",
        f"Allowing for {GPT3}'s preference for the first option raises the rank correlation of its triplets and "
        f"features from {_short(gpt['rho_without_bias'])} to {_short(gpt['rho'])}, against "
        f"{_rho(PAPER_PEOPLE, 'features', 'triplets')} for people.",
        f"{FLAN_XXL}'s triplets hold nothing but bias, which predicts {flan['held_out_accuracy']:.0%} of them. With a "
        "chain of thought they agree with its features at "
        f"{_rho(FLAN_XXL, 'features', 'triplets (chain of thought)')}.",
        "17_response_bias",
    )


def _leuven() -> Headline:
    people = saved_table("leuven_coherence").query(f"respondent == '{LEUVEN_PEOPLE}'")
    plain, counts = saved_table("leuven_tests").to_dict("records")
    gap, gap_by_counts = (
        f"{_short(row['difference'])} (95% CI {_short(row['low'])} to {_short(row['high'])})"
        for row in (plain, counts)
    )
    return Headline(
        "Whether people cohere more than GPT-4 is still open.",
        f"On {plain['concepts']} concepts of the Leuven norms, features and ratings agree at {_short(plain['rho'])} "
        f"for people and {_short(plain['other_rho'])} for GPT-4, a lead of {gap}.",
        f"With features weighted by how often they were given, the lead is {gap_by_counts}. On all {len(people)} "
        f"categories, people average {_short(people['rho'].mean())}. GPT-4's two tasks come from two labs, and its "
        "features were never verified.",
        "18_leuven",
    )


def _reasoning() -> Headline:
    def row(table: str, outcome: str, column: str, ending: str) -> dict:
        rows = saved_table(table)
        return rows[(rows["outcome"] == outcome) & rows[column].str.contains(ending)].to_dict("records")[0]

    def points(row: dict) -> str:
        return "{:.0f} points (95% CI {:.0f} to {:.0f})".format(
            *(100 * row[name] for name in ("difference", "low", "high"))
        )

    gain, stability = (
        row("reasoning_gains", outcome, "level", "on") for outcome in ("accuracy", "stability")
    )
    gap = row("reasoning_versus_people", "accuracy", "respondent", "=on")
    return Headline(
        "Thinking first closes most of one small model's gap to people in accuracy.",
        f"It raises SmolLM3-3B's accuracy on Study 1 from {_short(gain['other_rate'])} to {_short(gain['rate'])}, "
        f"where people score {_short(gap['people_mean'])}.",
        f"The gain is {points(gain)}, in the one-word setting. The model then differs from people by {points(gap)}, "
        f"so a gap is not ruled out. Its stability shows no clear gain, at {points(stability)}.",
        "19_reasoning",
    )
