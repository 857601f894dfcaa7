//! Choosing, among the notes that someone may see, the passages that bear on a text.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64;

use super::audience::{Audience, Listed, Name, Reader};
use super::{Excerpt, front_matter, labels, passages};
use crate::domain::iso_time::local_time;
use crate::domain::lexicon::{holds_a_secret, normalise};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::search_terms::{query_terms, terms};

const MOST_QUERY_TERMS: usize = 96;
/// A passage that scores less than this share of the best counts as no match.
const WEAKEST: f32 = 0.15;
/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;
/// The characters of an excerpt's JSON besides its text and source.
const FRAME: usize = 60;
/// How much a usual label counts beside the question's own words.
const LABEL_WEIGHT: f32 = 0.5;
const MOST_DRAWN_ON: usize = 8;

type Term = u64;

/// Knows a passage again, and is too short to give its words away.
pub type Print = u32;

pub struct Note {
    pub source: String,
    pub audience: Audience,
    pub body: String,
    size: usize,
    passages: Vec<Passage>,
}

struct Passage {
    text: String,
    print: Print,
    size: usize,
    length: usize,
    counts: Vec<(Term, f32)>,
}

/// A note, and when its file was last saved.
pub type Saved = (Arc<Note>, Timestamp);

/// A text to look for, and how much it counts.
pub type Query<'a> = [(&'a str, f32)];

impl Note {
    /// Lines end in `\n`.
    pub fn read(source: &str, text: &str, listed: &[Listed]) -> anyhow::Result<Self> {
        let (audience, body) = front_matter::split(source, text, listed)?;
        let body = passages::without_comments(body);
        let size_of =
            |text: &str| FRAME + source.chars().count() + text.chars().count() + text.matches(['\n', '"']).count();
        // "Opening hours.md" need not say so again inside.
        let name = terms(source.rsplit_once('.').map_or(source, |(name, _)| name));
        let passage = |text: String| {
            let mut all = hashed(terms(&text).iter().chain(&name), &text);
            all.sort_unstable();
            let counts = all.chunk_by(Term::eq).map(|run| (run[0], run.len() as f32)).collect();
            Passage { print: xxh3_64(text.as_bytes()) as Print, size: size_of(&text), length: all.len(), counts, text }
        };
        let passages = passages::cut(&body).into_iter().map(passage).collect();
        Ok(Self { source: source.to_owned(), audience, size: size_of(&body), body, passages })
    }

    /// Whether the `privacy` gate would block a draft that repeats a part of it.
    pub fn holds_a_secret(&self) -> bool {
        self.body.lines().any(|line| holds_a_secret(&normalise(line)))
    }
}

fn excerpt((note, saved): &Saved, text: &str, zone: &TimeZone) -> Excerpt {
    Excerpt { text: text.to_owned(), source: note.source.clone(), saved: local_time(*saved, zone) }
}

/// With a term for each long number in `text`, so that it is found however its digits are grouped.
fn hashed<'a>(terms: impl Iterator<Item = &'a String>, text: &str) -> Vec<Term> {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[0-9](?:[ (),.\-]{0,2}[0-9]){3,}"));
    let numbers = NUMBER.find_iter(text).map(|number| {
        // The last ten, since a country code comes and goes.
        xxh3_64(&number.as_str().bytes().rev().filter(u8::is_ascii_digit).take(10).collect::<Vec<_>>())
    });
    terms.map(|term| xxh3_64(term.as_bytes())).chain(numbers).collect()
}

#[derive(Default)]
pub struct Index {
    notes: Vec<Saved>,
    /// Each passage, as its note's place and its own within that.
    places: Vec<(usize, usize)>,
    /// By term, the passages that hold it and how often.
    postings: HashMap<Term, Vec<(u32, f32)>>,
}

impl Index {
    pub fn new(notes: Vec<Saved>) -> Self {
        let (mut places, mut postings) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (at, (note, _)) in notes.iter().enumerate() {
            for (within, passage) in note.passages.iter().enumerate() {
                for (term, count) in &passage.counts {
                    postings.entry(*term).or_default().push((places.len() as u32, *count));
                }
                places.push((at, within));
            }
        }
        Self { notes, places, postings }
    }

    pub fn notes(&self) -> &[Saved] {
        &self.notes
    }

    /// Of each note, whether `reader` may see it.
    fn visible_to(&self, reader: Reader) -> Vec<bool> {
        let may_see = |(note, saved): &Saved| {
            let means_them =
                |name: &&Name| !matches!(name, Name::Id(_)) || reader.passed_on.is_none_or(|at| *saved > at);
            !note.body.is_empty() && note.audience.0.iter().filter(means_them).any(|name| name.takes_in(reader))
        };
        self.notes.iter().map(may_see).collect()
    }

    /// The passages for `reader` that `text` may have been written from.
    pub fn drawn_on(&self, reader: Reader, text: &str) -> Vec<Print> {
        let scores = self.scores(&self.visible_to(reader), &[(text, 1.0)]);
        let mut alike: Vec<usize> = (0..scores.len()).filter(|passage| scores[*passage] > 0.0).collect();
        alike.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        alike.into_iter().take(MOST_DRAWN_ON).map(|passage| self.passage(passage).print).collect()
    }

    /// Whether each of these passages is still there, unchanged, for `reader`.
    pub fn still_gives(&self, reader: Reader, prints: &[Print]) -> bool {
        let visible = self.visible_to(reader);
        let theirs = || (0..self.places.len()).filter(|passage| visible[self.places[*passage].0]);
        prints.iter().all(|print| theirs().any(|passage| self.passage(passage).print == *print))
    }

    /// All that `reader` may see if it fits in `room` characters, and else the best passages first.
    pub fn choose(&self, reader: Reader, query: &Query, room: usize, zone: &TimeZone) -> Vec<Excerpt> {
        let visible = self.visible_to(reader);
        let theirs = || self.notes.iter().zip(&visible).filter(|(_, visible)| **visible).map(|(saved, _)| saved);
        if theirs().map(|(note, _)| note.size).sum::<usize>() <= room {
            return theirs().map(|saved| excerpt(saved, &saved.0.body, zone)).collect();
        }
        let scores = self.scores(&visible, query);
        let least = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max) * WEAKEST;
        // What was written for them by name follows what matches.
        let is_wanted = |passage: &usize| {
            let note = self.places[*passage].0;
            visible[note] && (scores[*passage] >= least || self.notes[note].0.audience.ids().any(|id| id == reader.id))
        };
        let (mut ranked, mut spare): (Vec<usize>, Vec<usize>) = (0..self.places.len()).partition(is_wanted);
        let saved = |passage: usize| &self.notes[self.places[passage].0];
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]).then(saved(*b).1.cmp(&saved(*a).1)));
        // A file tends to begin with what matters most.
        spare.retain(|passage| visible[self.places[*passage].0]);
        spare.sort_by_key(|passage| (self.places[*passage].1, Reverse(saved(*passage).1)));
        let mut left = room;
        let fitting = ranked.into_iter().chain(spare).filter_map(|number| {
            let passage = self.passage(number);
            left = left.checked_sub(passage.size)?;
            Some(excerpt(saved(number), &passage.text, zone))
        });
        fitting.collect()
    }

    fn passage(&self, number: usize) -> &Passage {
        let (note, within) = self.places[number];
        &self.notes[note].0.passages[within]
    }

    /// BM25 over the visible passages alone, so that a hidden note does not even change the order.
    fn scores(&self, visible: &[bool], query: &Query) -> Vec<f32> {
        let is_visible = |passage: usize| visible[self.places[passage].0];
        let lengths = (0..self.places.len()).filter(|passage| is_visible(*passage)).map(|at| self.passage(at).length);
        let (count, total) = lengths.fold((0.0, 1.0), |(count, total), length| (count + 1.0, total + length as f32));
        let mut scores = vec![0.0; self.places.len()];
        let labels: Vec<_> =
            query.iter().map(|(text, weight)| (labels::asked_for(text), weight * LABEL_WEIGHT)).collect();
        for (text, weight) in query.iter().copied().chain(labels.iter().map(|(text, weight)| (text.as_str(), *weight)))
        {
            for term in hashed(query_terms(text, MOST_QUERY_TERMS).iter(), text).iter().take(2 * MOST_QUERY_TERMS) {
                let holders =
                    || self.postings.get(term).into_iter().flatten().filter(|(at, _)| is_visible(*at as usize));
                let found = holders().count() as f32;
                let rarity = (1.0 + (count - found + 0.5) / (found + 0.5)).ln();
                for (at, times) in holders() {
                    let length = self.passage(*at as usize).length as f32 * count / total;
                    let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);
                    scores[*at as usize] += weight * rarity * times / (times + damping);
                }
            }
        }
        scores
    }
}
