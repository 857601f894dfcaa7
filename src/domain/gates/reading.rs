//! A text as the gate on commitments reads it: clauses, their terms, and the cues in them.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use regex::Captures;

use super::clauses::stretches;
use super::situation::Situation;
use super::terms::{Term, mark};
use crate::domain::lexicon::{Cues, any_of};
use crate::domain::pattern::Pattern;
use crate::domain::words::word_enum;

pub const WORDS: &str = include_str!("../lexicon/commitments.txt");
/// Stands for the owner's name.
pub const OWNER: char = '◎';

pub static GUESSES: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "guesses"));

word_enum! {
    /// Sections of `commitments.txt`.
    pub enum Cue {
        Assents = "assents",
        AgreesOutright = "agrees outright",
        MakesADeal = "makes a deal",
        Declines = "declines",
        Hedges = "hedges",
        AboutTheSender = "about the sender",
        SetsAMinimum = "sets a minimum",
        IsDone = "is done",
        Outcome = "outcome",
        Refuses = "refuses",
        SaysYes = "says yes",
        EndsAQuestion = "ends a question",
        AboutUs = "about us",
    }
}

impl Cue {
    pub fn is_in(self, marked: &str) -> bool {
        static LISTS: [OnceLock<Cues>; Cue::ALL.len()] = [const { OnceLock::new() }; Cue::ALL.len()];
        LISTS[self as usize].get_or_init(|| Cues::new(WORDS, self.word())).is_match(marked)
    }
}

pub struct Clause {
    /// With a mark for the owner's name.
    pub plain: String,
    /// With marks for its figures too.
    pub marked: String,
    pub terms: Vec<Term>,
    /// It is one of a list of things, and the mark that makes a question of them all stands after a later one.
    pub is_asked_about: bool,
}

impl Clause {
    pub fn has(&self, cue: Cue) -> bool {
        cue.is_in(&self.marked)
    }

    /// "Probably $200" is hedged, and is believed all the same. "Is it $200?" and "I will ask about $200" are not.
    pub fn states_or_guesses(&self) -> bool {
        !Cue::Hedges.is_in(&GUESSES.replace_all(&self.marked, "_"))
    }

    fn only_names_a_thing(&self) -> bool {
        let cues = [Cue::Assents, Cue::AgreesOutright, Cue::MakesADeal, Cue::AboutUs];
        self.terms.is_empty() && !cues.into_iter().any(|cue| self.has(cue))
    }

    /// Or puts something off.
    pub fn refuses(&self) -> bool {
        Cue::Refuses.is_in(&without_false_refusals(&self.marked))
    }
}

/// Such as 没问题 and "no later than". The rest keeps its place.
pub fn without_false_refusals(text: &str) -> Cow<'_, str> {
    static NO_REFUSAL: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "no refusal"));
    NO_REFUSAL.replace_all(text, |found: &Captures| "_".repeat(found[0].len()))
}

pub fn read(written: &str, situation: &Situation) -> Vec<Clause> {
    let clause = |plain: String| {
        let plain = situation.phrases.marking_the_name(&plain, OWNER);
        let (marked, terms) = mark(&plain, situation.now.date());
        Clause { plain, marked, terms, is_asked_about: false }
    };
    let stretch = |texts: Vec<String>| {
        let mut list: Vec<Clause> = texts.into_iter().map(clause).collect();
        if let Some((last, earlier)) = list.split_last_mut()
            && !earlier.is_empty()
            && last.has(Cue::EndsAQuestion)
            && earlier.iter().all(Clause::only_names_a_thing)
        {
            earlier.iter_mut().for_each(|clause| clause.is_asked_about = true);
        }
        list
    };
    stretches(written).into_iter().flat_map(stretch).collect()
}

pub fn terms_of<'a>(clauses: impl IntoIterator<Item = &'a Clause>) -> impl Iterator<Item = &'a Term> {
    clauses.into_iter().flat_map(|clause| &clause.terms)
}
