//! A linear model of whether a clause binds the owner. `scripts/train_commitments.py` writes its table.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::reading::Clause;
use super::{features, outright};
use crate::domain::spare::Spare;

/// The feature that every clause has. Its weights hold the thresholds, so a score counts if it is above zero.
const BIAS: &str = "bias";

type Weights = HashMap<&'static str, [i32; 3]>;

fn weights() -> Weights {
    let entry = |line: &'static str| {
        let mut fields = line.split('\t');
        let feature = fields.next().unwrap_or_default();
        let weight = |field: &str| field.parse().unwrap_or_else(|_| unreachable!("a built-in weight is wrong: {line}"));
        (feature, std::array::from_fn(|_| fields.next().map_or(0, weight)))
    };
    include_str!("weights.txt").lines().filter(|line| !line.starts_with('#')).map(entry).collect()
}

#[derive(Debug, Clone, Copy)]
pub struct Judgement {
    /// Read with its neighbours, or so plainly that no hedge beside it helps.
    pub commits: bool,
    /// The latter.
    pub commits_alone: bool,
    /// The word lists say so, of it alone or of all the clauses together.
    pub is_outright: bool,
    /// It agrees or arranges something with this sender, and does not just state what holds for anyone.
    pub is_a_deal: bool,
}

/// Of each clause. One is enough to hold a draft, so the harmless rest cannot water it down.
pub fn judge(draft: &[&Clause], asked: &[Clause]) -> Vec<Judgement> {
    static WEIGHTS: LazyLock<Spare<Weights>> = LazyLock::new(Spare::default);
    let table = WEIGHTS.get(weights);
    let is_a_bargain = outright::strikes_a_bargain(draft);
    let judgement = |(features, clause): (Vec<String>, &&Clause)| {
        let weights = features.iter().map(String::as_str).chain([BIAS]).filter_map(|feature| table.get(feature));
        let scores = weights.fold([0; 3], |sums, weights| std::array::from_fn(|index| sums[index] + weights[index]));
        let [in_context, commits_alone, is_a_deal] = scores.map(|score| score > 0);
        // Far from its question mark, a word or two looks like a bare yes.
        let in_context = in_context && !clause.is_asked_about;
        let promises = outright::promises(clause);
        let (commits_alone, is_outright) = (commits_alone || promises, promises || is_a_bargain);
        Judgement { commits: in_context || commits_alone || is_outright, commits_alone, is_outright, is_a_deal }
    };
    features::of(draft, asked).into_iter().zip(draft).map(judgement).collect()
}

pub fn commits(draft: &[&Clause], asked: &[Clause]) -> bool {
    judge(draft, asked).iter().any(|clause| clause.commits)
}
