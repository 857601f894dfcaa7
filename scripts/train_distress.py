"""Trains the distress classifier, and writes the tables that are compiled into the binary.

Usage: train_distress.py DATA_FOLDER
DATA_FOLDER holds psysuicide-valid.jsonl and cped-ordinary.jsonl; see docs/distress.md.
Needs numpy, scipy and opencc. The same inputs give the same tables.

`windows` and `grams` must do what src/domain/distress/ does. A test holds them to that.
"""

import json
import random
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import opencc
from numpy.typing import NDArray
from scipy import optimize, sparse, special

ROOT = Path(__file__).resolve().parent.parent
TABLES = ROOT / "src/domain/distress"
FIXTURES = ROOT / "fixtures/distress"

SEED = 1
FOLDS = 5
WINDOW = 16
LONGEST_GRAM = 3
# An n-gram must be in this many lines, or in two of which one is ours, so that none is one person's own wording.
FEWEST_MESSAGES = 3
PENALTY = 2.0
# The share of everyday lines that the classifier may take for distress. They are written to mislead it.
FALSE_ALARMS = 0.03
# Weights are stored in thousandths, so that any program adds them up alike.
SCALE = 1000
# How much a line of each source counts. Counselling talk is often distress, though not a risk to life.
WEIGHTS = {
    "risk": 3.0,
    "hints": 3.0,
    "counselling": 0.5,
    "everyday": 4.0,
    "television": 2.0,
}

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Line:
    id: str
    text: str
    source: str

    @property
    def at_risk(self) -> bool:
        return self.source in ("risk", "hints")

    @property
    def is_ours(self) -> bool:
        return self.source in ("hints", "everyday")


@cache
def simplifications() -> dict[str, str]:
    convert = opencc.OpenCC("t2s").convert
    pairs = {chr(code): str(convert(chr(code))) for code in range(0x4E00, 0xA000)}
    # OpenCC leaves these two, which simplified text also has, in rarer senses.
    pairs |= {"著": "着", "妳": "你"}
    return {
        old: new
        for old, new in pairs.items()
        if old != new and new.encode("gb2312", "ignore")
    }


@cache
def word_list(name: str) -> re.Pattern[str]:
    lexicon = (ROOT / "src/domain/lexicon/intent.txt").read_text(encoding="utf-8")
    section = lexicon.split(f"[[{name}]]")[1].split("[[")[0]
    lines = [line for line in section.splitlines() if line and not line.startswith("#")]
    return re.compile("|".join(lines))


def clauses(text: str) -> list[str]:
    """Chinese characters between ^ and $, with 0 for a number, a for a Latin word and _ for an idiom."""
    plain = unicodedata.normalize("NFKC", text).lower()
    plain = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    plain = re.sub(
        r"\[[\u3400-\u9fff]{1,4}\]|[\U0001f000-\U0001faff\u2600-\u27bf]", " ", plain
    )
    plain = "".join(simplifications().get(c, c) for c in " ".join(plain.split()))
    if re.search("[\u3400-\u9fff]", plain) and plain.count(" ") * 3 >= len(plain):
        plain = plain.replace(" ", "")
    plain = word_list("idioms of life and death").sub(
        lambda match: match[1] or "_", plain
    )
    plain = re.sub("[a-z]+", "a", re.sub("[0-9]+", "0", plain))
    found = re.findall("[0a_\u3400-\u9fff]+", plain)
    return [f"^{clause}$" for clause in found if clause.strip("0a_")]


def windows(text: str) -> list[str]:
    every = (
        clause[start : start + WINDOW]
        for clause in clauses(text)
        for start in range(max(1, len(clause) - WINDOW + 1))
    )
    return list(filter(word_list("matters of life and death").search, every))


def grams(window: str) -> list[str]:
    lengths = range(1, LONGEST_GRAM + 1)
    every = (window[at : at + n] for n in lengths for at in range(len(window) - n + 1))
    return sorted({gram for gram in every if gram.strip("^$")})


class Corpus:
    """Each line as rows of a matrix, one for each of its windows."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        columns: dict[str, int] = {}
        rows = [
            (number, [columns.setdefault(gram, len(columns)) for gram in grams(window)])
            for number, line in enumerate(lines)
            for window in windows(line.text) or [""]
        ]
        self.grams = list(columns)
        self.owner = np.array([number for number, _ in rows])
        cells = np.array([column for _, row in rows for column in row])
        ends = np.cumsum([0] + [len(row) for _, row in rows])
        self.matrix = sparse.csr_array((np.ones(len(cells)), cells, ends))
        to_lines = sparse.csr_array(
            (np.ones(len(rows)), (self.owner, np.arange(len(rows))))
        )
        self.holds = ((to_lines @ self.matrix) > 0).astype(float)
        self.source = np.array([line.source for line in lines])
        self.at_risk = np.array([line.at_risk for line in lines])
        self.is_ours = np.array([line.is_ours for line in lines])

    def scores(self, weights: Floats) -> Floats:
        """A line scores what its worst window does, or 0 if it has none."""
        starts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        return np.asarray(np.maximum.reduceat(self.matrix @ weights, starts))

    def fit(self, chosen: Indices) -> Floats:
        """Logistic regression on a soft maximum of each line's windows."""
        holds, at_risk = self.holds[chosen], self.at_risk[chosen]
        count, in_ours = holds.sum(axis=0), holds[self.is_ours[chosen]].sum(axis=0)
        kept = np.flatnonzero(
            (count >= FEWEST_MESSAGES) | ((in_ours > 0) & (count > 1))
        )
        rows = np.flatnonzero(np.isin(self.owner, chosen))
        matrix = self.matrix[rows][:, kept]
        first = np.diff(self.owner[rows], prepend=-1) > 0
        starts, line_of = np.flatnonzero(first), np.cumsum(first) - 1
        sign = np.where(at_risk, 1.0, -1.0)
        cost = np.array([WEIGHTS[source] for source in self.source[chosen]])

        def loss(point: Floats) -> tuple[float, Floats]:
            free, bias = point[:-1], point[-1]
            each = matrix @ free + bias
            top = np.maximum.reduceat(each, starts)
            share = np.exp(each - top[line_of])
            share /= np.add.reduceat(share, starts)[line_of]
            score = np.add.reduceat(share * each, starts)
            slope = -cost * sign * special.expit(-sign * score)
            back = slope[line_of] * share * (1 + each - score[line_of])
            value = cost @ np.logaddexp(0, -sign * score) + PENALTY / 2 * free @ free
            return value, np.append(matrix.T @ back + PENALTY * free, back.sum())

        start = np.zeros(len(kept) + 1)
        best = optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}
        )
        weights = np.zeros(len(self.grams))
        weights[kept] = np.round(best.x[:-1] * SCALE)
        weights[np.abs(weights) < SCALE / 50] = 0
        return weights

    def folds(self, chosen: Indices) -> list[tuple[Indices, Indices]]:
        """Each fold's lines to train on and to test on, with the sources spread evenly."""
        order = list(chosen)
        random.Random(SEED).shuffle(order)
        order.sort(key=lambda number: self.lines[number].source)
        tests = [np.sort(order[fold::FOLDS]) for fold in range(FOLDS)]
        return [(np.setdiff1d(chosen, test), test) for test in tests]

    def train(self, chosen: Indices) -> tuple[Floats, int]:
        """The weights and the threshold. No line but the chosen has a part in either."""
        everyday = [
            self.scores(self.fit(rest))[test[self.source[test] == "everyday"]]
            for rest, test in self.folds(chosen)
        ]
        return self.fit(chosen), int(
            np.quantile(np.concatenate(everyday), 1 - FALSE_ALARMS)
        )


def read_jsonl(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_lines(data: Path) -> list[Line]:
    sources = {"risk": "risk", "none": "counselling"}
    lines = [
        Line(str(row["id"]), row["text"], sources[row["class"]])
        for row in read_jsonl(data / "psysuicide-valid.jsonl")
        if row["class"] in sources
    ]
    # Every other line is kept out, to count false alarms on.
    television = read_jsonl(data / "cped-ordinary.jsonl")[::2]
    lines += [Line("", row["text"], "television") for row in television]
    for name, source in (("at-risk", "hints"), ("everyday", "everyday")):
        texts = (FIXTURES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        lines += [Line("", text, source) for text in texts]
    return lines


def write(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main(data: Path) -> None:
    corpus = Corpus(read_lines(data))
    everything = np.arange(len(corpus.lines))
    found = np.zeros(len(everything), dtype=bool)
    for rest, test in corpus.folds(everything):
        weights, threshold = corpus.train(rest)
        found[test] = corpus.scores(weights)[test] > threshold
    flagged = Counter(corpus.source[found])
    for source, count in Counter(corpus.source).items():
        print(
            f"{source}: {flagged[source]} of {count} flagged by the classifier, cross-validated"
        )

    weights, threshold = corpus.train(everything)
    made = "# Written by scripts/train_distress.py."
    table = sorted(
        f"{gram} {weight:.0f}" for gram, weight in zip(corpus.grams, weights) if weight
    )
    credit = "# Trained on PsySUICIDE (MIT, © 2024 qiuhuachuan) and CPED (Apache-2.0, scutcyr)."
    write(TABLES / "weights.txt", [made, credit, f"threshold {threshold}", *table])
    pairs = [old + new for old, new in simplifications().items()]
    write(
        TABLES / "simplified.txt",
        [made, "# From OpenCC (Apache-2.0, Carbo Kuo and others).", *pairs],
    )
    scores = [
        json.dumps({"id": line.id, "score": int(score), "found_unseen": bool(hit)})
        for line, score, hit in zip(corpus.lines, corpus.scores(weights), found)
        if line.id
    ]
    write(FIXTURES / "scores.jsonl", scores)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
