"""How far a classifier gets on the parts of a case that should say nothing."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from bve_core.records import Case, content_hash
from bve_core.stats import SEED
from bve_core.studies.ab.audit.report import Leak
from bve_core.studies.ab.audit.rules import clustered_rate

CONTEXT_FIELDS = ("title", "notes")
FOLDS = 5
LEAK_MARGIN = 0.05
MOST_CLUSTERS = 5_000
MOST_CLASSES = 200
_MOST_TERMS = 20_000
_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")

Terms = list[list[str]]
Predictor = Callable[[np.ndarray, np.ndarray, np.ndarray], Any]
"""(training rows, their classes, test rows) to the classes guessed for the test rows."""


def find_leaks(cases: Sequence[Case]) -> tuple[Leak, ...]:
    cases = _sample(cases)
    targets = {"verdict": [case.expected for case in cases], "category": [case.category for case in cases]}
    leaks = []
    for target, values in targets.items():
        known = [case for case, value in zip(cases, values, strict=True) if value]
        names, classes = np.unique([value for value in values if value], return_inverse=True)
        groups = [case.cluster for case in known]
        if len(set(groups)) < FOLDS or not 2 <= len(names) <= MOST_CLASSES:
            continue
        folds = list(GroupKFold(FOLDS, shuffle=True, random_state=SEED).split(classes, groups=groups))
        majority = max(Counter(classes).values()) / len(classes)
        for feature, predict in _predictors(known):
            guesses = np.empty_like(classes)
            for train, test in folds:
                one_class = len(set(classes[train])) == 1
                guesses[test] = classes[train[0]] if one_class else predict(train, classes[train], test)
            accuracy = clustered_rate(known, (guesses == classes).tolist())
            margin = accuracy.successes / accuracy.n - majority
            # In a small corpus five points can be luck, so the interval must clear the majority too.
            found = margin >= LEAK_MARGIN and (accuracy.low or 0) > majority
            leaks.append(
                Leak(
                    feature=feature,
                    target=target,
                    accuracy=accuracy,
                    majority=majority,
                    margin=margin,
                    leaks=found,
                )
            )
    return tuple(leaks)


def _sample(cases: Sequence[Case]) -> list[Case]:
    kept = set(sorted({case.cluster for case in cases}, key=content_hash)[:MOST_CLUSTERS])
    return [case for case in cases if case.cluster in kept]


def _predictors(cases: Sequence[Case]) -> Iterator[tuple[str, Predictor]]:
    texts = [_texts(case) for case in cases]
    for name in dict.fromkeys(name for fields in texts for name in fields):
        yield name, _from_terms([_words(fields.get(name, "")) for fields in texts])
    yield "id", _from_terms([_id_parts(case.id) for case in cases])
    yield "length", _from_number([len(json.dumps(case.shown, ensure_ascii=False)) for case in cases])


def _texts(case: Case) -> dict[str, str]:
    if "input" in case.shown:
        return {f"input.{name}": str(text) for name, text in case.shown["input"].items()}
    return {name: str(case.shown["contract"].get(name) or "") for name in CONTEXT_FIELDS}


def _words(text: str) -> list[str]:
    words = _WORD.findall(text.casefold())
    return words + [" ".join(pair) for pair in pairwise(words)]


def _id_parts(case_id: str) -> list[str]:
    """Beginnings give away blocks of consecutive ids, and endings give away a cycle."""
    cuts = range(1, len(case_id))
    return [*_words(case_id), *(f"^{case_id[:cut]}" for cut in cuts), *(f"{case_id[cut:]}$" for cut in cuts)]


def _from_terms(terms: Terms) -> Predictor:
    # The shared term keeps an empty field from leaving no vocabulary. Weighting sees no classes.
    vectorizer = TfidfVectorizer(analyzer=lambda row: ["", *row], min_df=2, max_features=_MOST_TERMS)
    rows = vectorizer.fit_transform(terms)
    model = LinearSVC(C=0.5, dual=True, tol=0.01, random_state=SEED)
    return lambda train, classes, test: model.fit(rows[train], classes).predict(rows[test])


def _from_number(numbers: list[int]) -> Predictor:
    rows = np.array(numbers).reshape(-1, 1)
    model = DecisionTreeClassifier(min_samples_leaf=max(2, len(numbers) // 50), random_state=SEED)
    return lambda train, classes, test: model.fit(rows[train], classes).predict(rows[test])
