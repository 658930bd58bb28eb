"""The tables of Suresh et al. by each recipe. Only the paper's own sources can be analysed in these ways."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from asktwice.concepts import analysis, figures
from asktwice.concepts.agreement import RSA
from asktwice.concepts.analysis import PAIR_KEY, Pair, clusters, coherence_pairs, compare, main_tasks, within
from asktwice.concepts.baselines import category_baseline
from asktwice.concepts.comparisons import ALL
from asktwice.concepts.multiverse import multiverse, multiverse_summary
from asktwice.concepts.structure import Structure
from asktwice.concepts.uncertainty import category_members
from asktwice.data.names import CATEGORIES, CONCEPTS
from asktwice.data.responses import PEOPLE, RATINGS, Judgements
from asktwice.papers.suresh.readers import FLAN_XXL, GPT3, PAPER_PEOPLE, people_ratings
from asktwice.papers.suresh.recipes import IN_WORDS, RECIPES, as_published, structures, with_triplet_distance
from asktwice.stats.procrustes import standardise

IN_FIGURES = (PAPER_PEOPLE, GPT3, FLAN_XXL)  # The respondents of Figures 2 and 3.


@dataclass(frozen=True, eq=False)
class Reproduction:
    """The paper's sources by the `published`, `refit` and `described` recipes, side by side."""

    sources: Sequence[Judgements]
    seed: int = 0

    @cached_property
    def structures(self) -> dict[str, list[Structure]]:
        """Every source's structure, by recipe."""
        return {recipe: structures(self.sources, recipe, seed=self.seed) for recipe in RECIPES}

    def trees_figure(self, recipe: str, title: str) -> Figure:
        """Draw Figure 2 by one recipe."""
        return figures.trees_figure(self._in_figures(recipe), CATEGORIES, title)

    def fitted_embedding(self, source: Judgements) -> np.ndarray:
        """Our crowd-kernel embedding of one source of triplets, concepts x dimensions."""
        (fit,) = (one.fit for one in self.structures["described"] if one.source is source and one.fit)
        return fit.coordinates

    def category_splits(self) -> pd.DataFrame:
        """How many concepts the first split of each tree in Figure 2 puts on their own category's side."""
        splits = {recipe: category_split(self._in_figures(recipe), CATEGORIES) for recipe in RECIPES}
        sides = {recipe: split.pop("on_own_side") for recipe, split in splits.items()}
        return splits["published"].assign(**sides)

    def all_pairs(self) -> pd.DataFrame:
        """The r² of every two sources."""
        return _side_by_side(self.structures, analysis.all_pairs)

    def coherence(self) -> pd.DataFrame:
        """The r² of each respondent's main tasks with each other."""
        main = {recipe: main_tasks(found) for recipe, found in self.structures.items()}
        return within(_side_by_side(main, coherence_pairs))

    def alignment(self) -> pd.DataFrame:
        """The r² of every source with each of people's tasks."""
        return _side_by_side(self.structures, analysis.alignment_pairs)

    def by_triplet_distance(self) -> pd.DataFrame:
        """Coherence with the stored embeddings measured by either distance, beside the `described` recipe."""
        found = {
            name: main_tasks(with_triplet_distance(self.sources, name)) for name in ("cosine", "euclidean")
        }
        found["described"] = main_tasks(self.structures["described"])
        return within(_side_by_side(found, coherence_pairs))

    def people_tests(self, permutations: int) -> pd.DataFrame:
        """People's coherence by the `published` recipe, with the permutation p of each recipe."""
        tests = {}
        for recipe, found in self.structures.items():
            pairs = coherence_pairs(one for one in found if one.source.agent == PEOPLE)
            tests[recipe] = compare(pairs, permutations, seed=self.seed)
        return tests["published"].assign(p_refit=tests["refit"]["p"], p_described=tests["described"]["p"])

    def category_baseline(self) -> pd.DataFrame:
        """The r² of each main source with the bare category split, by the `published` recipe."""
        return category_baseline(main_tasks(structures(self.sources, "published")), CATEGORIES)

    @cached_property
    def multiverse(self) -> pd.DataFrame:
        """The multiverse with the paper's recipe and raters as further choices, overall and by category."""
        scopes = {ALL: CONCEPTS, **category_members(CONCEPTS, CATEGORIES)}
        return multiverse(
            self.sources, published=as_published, raters=rater_samples(), scopes=scopes, seed=self.seed
        )

    def multiverse_summary(self) -> pd.DataFrame:
        """Each pair's range over the distinct analyses, and in how many of them people cohere more."""
        return multiverse_summary(self.multiverse, PAPER_PEOPLE)

    def multiverse_figure(self, title: str) -> Figure:
        """Draw the specification curve of all 30 concepts."""
        table = self.multiverse[self.multiverse["scope"] == ALL]
        return figures.multiverse_figure(table.replace({"recipe": IN_WORDS}), title)

    def _in_figures(self, recipe: str) -> list[Structure]:
        return [one for one in main_tasks(self.structures[recipe]) if one.source.respondent in IN_FIGURES]


def _side_by_side(
    found: Mapping[str, list[Structure]], pairs: Callable[[list[Structure]], list[Pair]]
) -> pd.DataFrame:
    """The r² of the same pairs by several recipes, with the first recipe's basis and notes."""
    tables = {recipe: compare(pairs(some)) for recipe, some in found.items()}
    first = next(iter(tables.values()))
    values = {
        recipe: first[PAIR_KEY].merge(table, how="left")["r2"].to_numpy() for recipe, table in tables.items()
    }
    return first[PAIR_KEY].assign(**values, basis=first["basis"], note=first["note"])


def across_seeds(features: Judgements, triplets: Judgements, seeds: Iterable[int]) -> pd.DataFrame:
    """For each seed of the cross-validation, the choice model that is selected and its rho with the features."""
    rows = []
    for seed in seeds:
        rsa = RSA([features, triplets], draws=0, shuffles=1, seed=seed)
        model = rsa.choice_model.iloc[0][
            ["dimensions", "position", "liking", "liking_gain", "liking_gain_error"]
        ]
        rows.append({"seed": seed, **model, "rho": rsa.agreement["rho"].iloc[0]})
    return pd.DataFrame(rows)


def variance_by_dimension(embeddings: Mapping[str, pd.DataFrame | np.ndarray]) -> pd.DataFrame:
    """The share of each embedding's variance that lies along each of its principal axes."""
    variances = {
        name: np.linalg.svd(standardise(np.asarray(x)), compute_uv=False) ** 2
        for name, x in embeddings.items()
    }
    table = pd.DataFrame.from_dict(variances, orient="index").rename(columns=lambda axis: f"axis {axis + 1}")
    return table.rename_axis("embedding").reset_index()


def category_split(structures: Iterable[Structure], categories: Mapping[str, str]) -> pd.DataFrame:
    """For two categories: how many concepts the tree's first split puts on their own category's side."""
    rows = []
    for structure in structures:
        agree = None
        if not structure.undefined:
            side = hierarchy.cut_tree(clusters(structure), 2).ravel()
            same = int((side == pd.factorize(structure.matrix.index.map(dict(categories)))[0]).sum())
            agree = max(same, len(side) - same)
        rows.append((structure.source.respondent, structure.source.method, agree, structure.undefined))
    table = pd.DataFrame(rows, columns=["respondent", "method", "on_own_side", "undefined_because"])
    return table.astype({"on_own_side": "Int64"})


def rater_samples() -> dict[str, Judgements]:
    """The raters behind the printed values, the other raters in the authors' files, and both together."""
    paper, august = people_ratings(), people_ratings("ratings/people-august")
    both = pd.concat([paper, august.assign(rater="august " + august["rater"])], ignore_index=True)
    tables = {"paper's": paper, "August": august, "all": both}
    return {
        f"{name} {table['rater'].nunique()}": Judgements(PAPER_PEOPLE, PEOPLE, RATINGS, table)
        for name, table in tables.items()
    }
