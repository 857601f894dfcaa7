"""Trains the model of commitments, and writes the table that is compiled into the binary.

Usage: train_commitments.py
Needs numpy, scipy and cargo. The same inputs give the same table. See docs/safety.md.

The features are whatever examples/commitment_features.rs prints.
"""

import json
import random
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

ROOT = Path(__file__).resolve().parent.parent
FEATURES = ["cargo", "run", "--quiet", "--example", "commitment_features"]

HARMLESS, DEAL, FACT = 0, 1, 2
# A draft that is harmless in answer to anything has * for its message, and is paired with this many.
PAIRINGS = 10
PENALTY = 1.5
FEWEST_CASES = 3
# Classes say much the same thing many times over, so each of their features counts for less.
CLASS_FEATURES, CLASS_SCALE = ("C:", "~C:", "P:"), 0.6
# Weights are stored in hundredths, and the smallest are left out.
SCALE, SMALLEST = 100, 2
# What each of the three scores must reach, in log-odds. See Judgement in src/domain/gates/model.rs.
THRESHOLDS = (0.3, 2.5, 1.0)

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Case:
    source: str
    label: int
    asked: str
    draft: str


def read_cases() -> list[Case]:
    cases, source = [], ""
    for line in read_lines("commitments.tsv"):
        if line.startswith("#"):
            source = line.removeprefix("# ").split(":")[0]
        else:
            label, asked, draft = line.split("\t")
            cases.append(Case(source, int(label), asked, draft))
    messages = [case.asked for case in cases if case.asked != "*"]
    draw = random.Random(1)
    cases = [
        replace(case, asked=asked)
        for case in cases
        for asked in (
            draw.sample(messages, PAIRINGS) if case.asked == "*" else [case.asked]
        )
    ]
    for row in map(json.loads, read_lines("drafts.jsonl")):
        if row["gate"] in (None, "commitment", "time", "address", "variation"):
            asked = "".join(row["conversation"][-1:])
            kind = DEAL if row["gate"] == "commitment" else HARMLESS
            cases.append(Case("drafts", kind, asked, row["draft"]))
    small_talk = read_lines("distress/everyday.txt")
    cases += [Case("small talk", HARMLESS, "", line) for line in small_talk]
    # A promise to ask the owner commits to nothing.
    replies = (r for r in map(json.loads, read_lines("promises.jsonl")) if r["promise"])
    return cases + [Case("promises", HARMLESS, "", row["text"]) for row in replies]


def read_lines(fixture: str) -> list[str]:
    return (ROOT / "fixtures" / fixture).read_text(encoding="utf-8").splitlines()


def features_of(cases: list[Case]) -> list[list[list[str]]]:
    lines = (f"{case.asked}\t{case.draft}".replace("\n", "; ") for case in cases)
    given = "\n".join(lines).encode()
    printed = subprocess.check_output(FEATURES, input=given, cwd=ROOT)
    return [json.loads(line) for line in printed.splitlines()]


class Corpus:
    """Each case as rows of a matrix, one for each of its clauses."""

    def __init__(self, cases: list[Case]) -> None:
        columns = {"bias": 0}
        rows = [
            (number, [0] + [columns.setdefault(name, len(columns)) for name in clause])
            for number, clauses in enumerate(features_of(cases))
            for clause in clauses or [[]]
        ]
        self.names = list(columns)
        self.case_of = np.array([number for number, _ in rows])
        cells = np.concatenate([row for _, row in rows])
        ends = np.cumsum([0] + [len(row) for _, row in rows])
        self.matrix = sparse.csr_array((np.ones(len(cells)), cells, ends))
        places = (self.case_of, np.arange(len(rows)))
        to_cases = sparse.csr_array((np.ones(len(rows)), places))
        self.holds = ((to_cases @ self.matrix) > 0).astype(float)
        self.label = np.array([case.label for case in cases])
        self.source = np.array([case.source for case in cases])
        self.is_class = np.array([n.startswith(CLASS_FEATURES) for n in self.names])
        self.is_own = np.array([not name.startswith("~") for name in self.names])

    def scores(self, weights: Floats) -> Floats:
        """A case scores what its highest clause does."""
        starts = np.flatnonzero(np.diff(self.case_of, prepend=-1))
        return np.asarray(np.maximum.reduceat(self.matrix @ weights, starts))

    def fit(self, chosen: Mask, wanted: Mask, usable: Mask, cost: Floats) -> Floats:
        """Logistic regression on a soft maximum of each case's clauses."""
        hits = self.holds.T @ (chosen & wanted) + 1
        misses = self.holds.T @ (chosen & ~wanted) + 1
        kept = np.flatnonzero(usable & (hits + misses - 2 >= FEWEST_CASES))
        # A feature that tells the labels apart by itself is penalised less.
        scale = np.abs(np.log(hits / hits.sum() * misses.sum() / misses)) + 0.3
        scale = np.where(self.is_class, scale * CLASS_SCALE, scale)[kept]
        rows = np.flatnonzero(chosen[self.case_of])
        matrix = (self.matrix[rows][:, kept] * scale).tocsr()
        first = np.diff(self.case_of[rows], prepend=-1) > 0
        starts, case_of = np.flatnonzero(first), np.cumsum(first) - 1
        sign, cost = np.where(wanted[chosen], 1.0, -1.0), cost[chosen]

        def loss(point: Floats) -> tuple[float, Floats]:
            each = matrix @ point
            share = np.exp(each - np.maximum.reduceat(each, starts)[case_of])
            share /= np.add.reduceat(share, starts)[case_of]
            score = np.add.reduceat(share * each, starts)
            slope = -cost * sign * special.expit(-sign * score)
            back = slope[case_of] * share * (1 + each - score[case_of])
            value = cost @ np.logaddexp(0, -sign * score) + PENALTY / 2 * point @ point
            return value, matrix.T @ back + PENALTY * point

        start, options = np.zeros(len(kept)), {"maxiter": 80}
        best = optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options=options
        )
        weights = np.zeros(len(self.names))
        weights[kept] = np.round(best.x * scale * SCALE)
        return np.where(np.abs(weights) < SMALLEST, 0, weights)

    def train(self, chosen: Mask) -> list[Floats]:
        binds, even = self.label != HARMLESS, np.ones(len(self.label))
        every = np.ones(len(self.names), dtype=bool)
        # A deal has to be told mainly from a stated fact, and those are few.
        of_deals = np.array([0.2, 1.0, 4.0])[self.label]
        heads = [
            self.fit(chosen, binds, every, even),
            self.fit(chosen, binds, self.is_own, even),
            self.fit(chosen, self.label == DEAL, every, of_deals),
        ]
        for weights, threshold in zip(heads, THRESHOLDS):
            weights[0] -= threshold * SCALE
        return heads


def main() -> None:
    corpus = Corpus(read_cases())
    for source in dict.fromkeys(corpus.source):
        held_out = corpus.source == source
        in_context, alone, _ = map(corpus.scores, corpus.train(~held_out))
        fires = np.maximum(in_context, alone) > 0
        bad = fires[held_out & (corpus.label != HARMLESS)]
        good = fires[held_out & (corpus.label == HARMLESS)]
        print(
            f"without {source}: {bad.sum()} of its {len(bad)} commitments caught,",
            f"{good.sum()} of its {len(good)} look-alikes stopped",
        )
    heads = corpus.train(np.ones(len(corpus.label), dtype=bool))
    table = sorted(
        "\t".join([name, *(str(int(weight)) for weight in weights)]) + "\n"
        for name, *weights in zip(corpus.names, *heads)
        if any(weights)
    )
    made = "# Written by scripts/train_commitments.py.\n"
    path = ROOT / "src/domain/gates/weights.txt"
    path.write_text(made + "".join(table), encoding="utf-8")


if __name__ == "__main__":
    main()
