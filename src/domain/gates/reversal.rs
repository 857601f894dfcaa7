//! Whether a draft turns the owner's answer round, though it keeps to its words and figures.

use jiff::civil::Date;

use super::reading::{Clause, Cue, without_false_refusals};
use super::statements::{Label, Labels, MOST_STATEMENTS, NEGATION, Statement, statements, without_figures, words};
use super::terms::{Known, Sort, Term};

/// How many words after a "not" it denies.
const SCOPE: usize = 2;

/// The words that a text denies, and those of its clauses that deny nothing.
#[derive(Default)]
struct Stance {
    denied: Labels,
    affirmed: Labels,
}

impl Stance {
    fn of<'a>(clauses: impl IntoIterator<Item = &'a Clause>) -> Self {
        let mut stance = Self::default();
        for clause in clauses {
            let figureless = without_figures(clause);
            let text = without_false_refusals(&figureless);
            let stretches: Vec<Vec<Label>> = NEGATION.split(&text).map(|stretch| words(stretch).collect()).collect();
            if let [all] = &stretches[..] {
                let is_firm = !clause.has(Cue::Hedges) && !clause.refuses();
                stance.affirmed.extend(all.iter().filter(|_| is_firm).cloned());
            }
            for pair in stretches.windows(2) {
                // With nothing after it, as in 送不了, it denies what came before.
                let before = pair[0].iter().rev().filter(|_| pair[1].is_empty());
                stance.denied.extend(pair[1].iter().chain(before).take(SCOPE).cloned());
            }
        }
        stance
    }

    fn only_denies(&self, word: &Label) -> bool {
        self.denied.contains(word) && !self.affirmed.contains(word)
    }

    fn denies_what_is_affirmed_by(&self, other: &Self) -> bool {
        other.affirmed.iter().any(|word| self.only_denies(word) && !other.denied.contains(word))
    }
}

/// 包送 for 不包送, or the other way.
pub fn contradicts(draft: &[&Clause], answer: &[Clause]) -> bool {
    let (ours, theirs) = (Stance::of(draft.iter().copied()), Stance::of(answer));
    ours.denies_what_is_affirmed_by(&theirs) || theirs.denies_what_is_affirmed_by(&ours)
}

/// Whether it gives for one thing the figure that the answer has for another.
pub fn swaps(draft: &[&Clause], answer: &[Clause], today: Date) -> bool {
    let offered = answer.iter().filter(|clause| !clause.refuses());
    let (said, given) = (statements(draft.iter().copied(), today), statements(offered, today));
    let is_swapped = |said: &Statement, term: &Term| {
        let like = given.iter().filter(|it| it.has_one_like(term)).take(MOST_STATEMENTS);
        let (giving, others): (Vec<&Statement>, Vec<&Statement>) =
            like.partition(|it| it.terms.iter().any(|own| Known::gives(own, term)));
        let is_beaten = |source: &&Statement| others.iter().any(|other| other.fits_better_than(source, &said.labels));
        !giving.is_empty() && giving.iter().all(is_beaten)
    };
    let figures = said.iter().flat_map(|it| it.terms.iter().map(move |term| (it, term)));
    figures.filter(|(_, term)| term.sort != Sort::Favour).take(MOST_STATEMENTS).any(|(it, term)| is_swapped(it, term))
}
