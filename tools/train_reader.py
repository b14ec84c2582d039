"""Rebuilds the A/B reader's weights from `reader_texts`: `python -m tools.train_reader`."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from bve_core.inputs.files import read_json_lines, validate
from bve_core.studies.ab.reader.features import describe
from bve_core.studies.ab.reader.weights import FILE, UNIT, Weights, length_factor
from bve_core.studies.ab.vocabulary import LABELS

TEXTS = Path(__file__).with_name("reader_texts")
HELD_OUT = TEXTS / "writer-heldout.jsonl"
FRAGMENT = "fragment"

PENALTY = 10.0
FAMILY_SCALE = {"w": 1, "b": 0.7, "l": 0.7, "c": 1.5, "p": 1, "e": 1, "s": 1.5, "d": 1.5, "k": 0.7}
"""A family with a larger scale is penalised less. `features.py` says what the families are."""
DISPUTED_SHARE = 0.4
"""What a verdict that is neither supported nor contradicted gets, beside 1 for a supported one."""
COMPOSED = 5000
SMALLEST_WEIGHT = 8


class Text(BaseModel):
    reasoning: str
    checks: dict[str, str] | None = None
    supports: list[str]
    contradicts: list[str]
    stated: bool = False
    style: str = ""

    @property
    def is_russian(self) -> bool:
        return re.search("[а-я]", self.reasoning) is not None


def read_texts(path: Path) -> list[Text]:
    return [validate(Text, value, path, number) for number, value in read_json_lines(path)]


def texts_by_writer() -> dict[str, list[Text]]:
    return {path.stem: read_texts(path) for path in sorted(TEXTS.glob("writer-*.jsonl")) if path != HELD_OUT}


def train(texts: list[Text]) -> Weights:
    """Multinomial logistic regression with no intercept, so that an empty text favours nothing."""
    texts = [*texts, *compose(texts, COMPOSED)]
    described = [sorted(describe(text.reasoning, text.checks or {})[1]) for text in texts]
    counts = Counter(feature for features in described for feature in features)
    column = {name: at for at, name in enumerate(name for name, count in counts.items() if count > 1)}
    cells = [(row, column[name]) for row, names in enumerate(described) for name in names if name in column]
    present = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), shape=(len(texts), len(column)))
    targets = np.array([_target(text) for text in texts])

    # A feature that leans one way by its counts alone is penalised less.
    rates = np.log((present.T @ targets + 2 * targets.mean(axis=0)) / targets.sum(axis=0))
    scales = np.sqrt(np.ptp(rates, axis=1)) * [FAMILY_SCALE[name[0]] for name in column]
    lengths = np.array([length_factor(len(names)) for names in described])
    design = csr_array(present * scales * lengths[:, None])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(column), -1)
        log_shares = log_softmax(design @ weights, axis=1)
        gradient = design.T @ (np.exp(log_shares) - targets) + PENALTY * weights
        return float(PENALTY / 2 * (flat**2).sum() - (targets * log_shares).sum()), gradient.ravel()

    fitted = minimize(loss, np.zeros(len(column) * len(LABELS.names)), jac=True, method="L-BFGS-B").x
    rows = np.rint(fitted.reshape(len(column), -1) * scales[:, None] * UNIT).astype(int).tolist()
    return Weights({name: row for name, row in zip(column, rows, strict=True) if max(row) >= SMALLEST_WEIGHT})


def compose(texts: list[Text], count: int) -> Iterator[Text]:
    """Joins findings to a recommendation that fits them, among sentences that decide nothing.

    This teaches the model that "the guardrails are fine" turns up in reasonings of every kind.
    """
    chance = random.Random(0)
    neutral = [text for text in texts if not text.contradicts and text.style == FRAGMENT]
    telling = [text for text in texts if text.contradicts and text.supports]
    fragments = [text for text in telling if text.style == FRAGMENT]
    for _ in range(count if fragments else 0):
        first = chance.choice(fragments if chance.random() < 0.6 else telling)
        parts = [first]
        if chance.random() < 0.6:
            pool = chance.choices(fragments if chance.random() < 0.5 else telling, k=40)
            parts += [other for other in pool if _completes(first, other)][:1]
            parts.sort(key=lambda part: part.stated)
        padding = [text for text in neutral if text.is_russian == first.is_russian]
        for filler in chance.sample(padding, min(len(padding), chance.randint(1, 3))):
            parts.insert(chance.randrange(len(parts)), filler)
        yield Text(
            reasoning=" ".join(part.reasoning for part in parts),
            supports=[name for name in LABELS.names if all(name in part.supports for part in parts)],
            contradicts=[name for name in LABELS.names if any(name in part.contradicts for part in parts)],
        )


def _completes(first: Text, other: Text) -> bool:
    agree = not set(first.supports).isdisjoint(other.supports)
    return (
        agree
        and first.stated != other.stated
        and len(other.reasoning) < 200
        and first.is_russian == other.is_russian
    )


def _target(text: Text) -> list[float]:
    shares = [
        1 if name in text.supports else 0 if name in text.contradicts else DISPUTED_SHARE
        for name in LABELS.names
    ]
    return [share / sum(shares) for share in shares]


def main() -> None:
    texts = [text for written in texts_by_writer().values() for text in written]
    weights = train(texts)
    weights.save(FILE)
    print(f"{len(weights.by_feature)} features from {len(texts)} texts, written to {FILE}")


if __name__ == "__main__":
    main()
