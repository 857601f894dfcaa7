//! Which stored messages bear on a text, and how much: BM25, in which a term counts once for each message.

use std::collections::{HashMap, HashSet};

use super::figures::Figures;
use super::ids::MessageId;
use super::redact;
use super::search_terms::{query_terms, terms};
use super::text::{is_chinese, letters};

/// As many as [`Held`] has room for, or fewer.
const MOST_TERMS: usize = 96;
/// In characters. Of a longer text, only this much of each end is looked for.
const END: usize = 1000;
/// In characters. Chinese words are seldom longer.
const LONGEST_CHINESE_WORD: usize = 4;
/// BM25's `k1` and `b`.
const SATURATION: f64 = 1.2;
const LENGTH_MATTERS: f64 = 0.5;
/// The share of a hit's score that each of its neighbours gets. An answer seldom repeats its question's words.
const NEIGHBOURS_SHARE: f64 = 0.5;
/// So many of the best hits come with their neighbours, whatever else is found.
const BEST_HITS: usize = 3;
/// In characters. A long message is shown from the two stretches that match best.
const STRETCH: usize = 250;
/// A word or a private number that begins in one stretch has ended this far into the next.
const OVERHANG: usize = 50;

/// The terms to look for.
pub struct Query(Vec<String>);

/// Which of a query's terms a message has: a bit for each, by its place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Held(u128);

impl Held {
    pub fn add(&mut self, place: usize) {
        self.0 |= 1 << place;
    }

    pub fn has(self, place: usize) -> bool {
        self.0 >> place & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Query {
    /// For what bears on these texts.
    pub fn about<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(query_terms(&texts.into_iter().map(ends).collect::<Vec<_>>().join("\n"), MOST_TERMS))
    }

    /// For what someone typed into a search. Even "the" is looked for then, and 苏州 does not find 杭州.
    pub fn typed(text: &str) -> Self {
        let (Self(mut found), word) = (Self::about([text]), letters(text));
        let length = word.chars().count();
        if found.is_empty() {
            let mut seen = HashSet::new();
            found = terms(&ends(text)).into_iter().filter(|term| seen.insert(term.clone())).take(MOST_TERMS).collect();
        }
        // Unless a space or a filler parts them, they give a term for each character and each pair.
        if (2..=LONGEST_CHINESE_WORD).contains(&length) && word.chars().all(is_chinese) && found.len() == 2 * length - 1
        {
            found.retain(|term| term.chars().count() > 1);
        }
        Self(found)
    }

    pub fn terms(&self) -> &[String] {
        &self.0
    }

    /// Which of its terms `text` has, and how many distinct terms in all.
    pub fn compare(&self, text: &str) -> (Held, usize) {
        let (own, mut held): (HashSet<String>, _) = (terms(text).into_iter().collect(), Held::default());
        self.0.iter().enumerate().filter(|(_, term)| own.contains(*term)).for_each(|(place, _)| held.add(place));
        (held, own.len())
    }

    /// A long text from where it matches best, or `None` if that is its start.
    pub fn passage(&self, text: &str) -> Option<String> {
        let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let byte = |character: usize| starts[character.min(starts.len() - 1)];
        let part = |from: usize, to: usize| text.get(byte(from)..byte(to)).unwrap_or_default();
        if starts.len() <= 2 * (STRETCH + OVERHANG) {
            return None;
        }
        let stretches = (0..starts.len()).step_by(STRETCH);
        let held: Vec<u128> = stretches.map(|from| self.compare(part(from, from + STRETCH + OVERHANG)).0.0).collect();
        let pairs = held.windows(2).map(|pair| (pair[0] | pair[1]).count_ones());
        let best = pairs.enumerate().min_by_key(|(_, count)| std::cmp::Reverse(*count))?.0;
        let (before, from) = (best.checked_sub(1)? * STRETCH, best * STRETCH);
        // Redaction would not know the half of a private number.
        let private = redact::find(part(before, from + STRETCH)).into_iter().map(|(range, _)| range);
        let mut split = private.filter(|range| range.contains(&(byte(from) - byte(before))));
        let start = split.next().map_or(byte(from), |range| byte(before) + range.start);
        Some(format!("…{}", text.get(start..)?))
    }
}

pub fn may_hold_part_of_a_number(text: &str) -> bool {
    Figures::of(text).digits.len() >= 3
}

fn ends(text: &str) -> String {
    match (text.char_indices().nth(END), text.char_indices().nth_back(END)) {
        (Some((head, _)), Some((tail, _))) if head < tail => {
            [text.get(..head), text.get(tail..)].map(Option::unwrap_or_default).join("\n")
        }
        _ => text.to_owned(),
    }
}

/// How many messages were searched, and how many of them have each term. In a large chat both are estimates.
pub struct Frequencies {
    pub messages: f64,
    pub with_term: Vec<f64>,
}

/// A message that has some of the terms.
pub struct Match {
    pub id: MessageId,
    pub held: Held,
    /// How many distinct terms it has in all.
    pub length: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub id: MessageId,
    pub score: f64,
}

impl Frequencies {
    /// What a message is worth for its terms alone: the rarer, the more.
    pub fn weigher(&self) -> impl Fn(Held) -> f64 + use<> {
        let weight = |count: &f64| (1.0 + ((self.messages - count).max(0.0) + 0.5) / (count + 0.5)).ln();
        let weights: Vec<f64> = self.with_term.iter().map(weight).collect();
        move |held| weights.iter().enumerate().filter(|(place, _)| held.has(*place)).map(|(_, weight)| weight).sum()
    }

    pub fn rank(&self, matches: &[Match], most: usize) -> Vec<Hit> {
        let (weigh, lengths) = (self.weigher(), matches.iter().map(|found| found.length).sum::<usize>());
        let hit = |found: &Match| {
            let relative = (found.length * matches.len()) as f64 / lengths.max(1) as f64;
            let damping = 1.0 + SATURATION * (1.0 - LENGTH_MATTERS + LENGTH_MATTERS * relative);
            Hit { id: found.id, score: weigh(found.held) * (SATURATION + 1.0) / damping }
        };
        best(matches.iter().map(hit).collect(), most)
    }
}

/// Best first, and of equals the later.
pub fn best(mut hits: Vec<Hit>, most: usize) -> Vec<Hit> {
    let order = |one: &Hit, other: &Hit| other.score.total_cmp(&one.score).then(other.id.cmp(&one.id));
    if most < hits.len() {
        hits.select_nth_unstable_by(most, order);
        hits.truncate(most);
    }
    hits.sort_unstable_by(order);
    hits
}

/// Hits, best first and each with its neighbours, as one list in the order in which they deserve room.
pub fn with_neighbours(hits: &[(Hit, Vec<MessageId>)]) -> Vec<MessageId> {
    let mut scores: HashMap<MessageId, f64> = HashMap::new();
    for (hit, neighbours) in hits {
        *scores.entry(hit.id).or_default() += hit.score;
        neighbours.iter().for_each(|id| *scores.entry(*id).or_default() += hit.score * NEIGHBOURS_SHARE);
    }
    let first = hits.iter().take(BEST_HITS).flat_map(|(hit, neighbours)| [&hit.id].into_iter().chain(neighbours));
    let rest = best(scores.into_iter().map(|(id, score)| Hit { id, score }).collect(), usize::MAX);
    let mut seen = HashSet::new();
    first.copied().chain(rest.iter().map(|hit| hit.id)).filter(|id| seen.insert(*id)).collect()
}
