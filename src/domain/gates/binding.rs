//! Which clauses of a text bind the owner: those that state something as settled, under no hedge.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::clauses::sentences;
use super::situation::Situation;
use super::terms::{Known, Sort, Term, mark};
use crate::domain::lexicon::{Cues, any_of};
use crate::domain::words::word_enum;

const WORDS: &str = include_str!("../lexicon/commitments.txt");

word_enum! {
    /// The sections of `commitments.txt`.
    pub enum Cue {
        Settles = "settles",
        Undertakes = "undertakes",
        Quotes = "quotes",
        NamesAPrice = "names a price",
        NamesATime = "names a time",
        AsksThePrice = "asks the price",
        AsksWhen = "asks when",
        WantsSomething = "wants something",
        TakesLeave = "takes leave",
        AsksAFavour = "asks a favour",
        Grants = "grants",
        Bargains = "bargains",
        Proposes = "proposes",
        Assents = "assents",
        AgreesOutright = "agrees outright",
        Hedges = "hedges",
        HedgesTheRest = "hedges the rest",
        TagQuestion = "tag question",
        Turns = "turns",
        LeavesItToTheOwner = "leaves it to the owner",
        Relays = "relays",
        PassesItOn = "passes it on",
        AboutOthers = "about others",
        IsDone = "is done",
        Outcome = "outcome",
        Refuses = "refuses",
        SaysYes = "says yes",
    }
}

impl Cue {
    pub fn is_in(self, marked: &str) -> bool {
        static LISTS: [OnceLock<Cues>; Cue::ALL.len()] = [const { OnceLock::new() }; Cue::ALL.len()];
        LISTS[self as usize].get_or_init(|| Cues::new(WORDS, self.word())).is_match(marked)
    }
}

pub struct Clause {
    plain: String,
    pub marked: String,
    pub terms: Vec<Term>,
}

/// A text as sentences of clauses.
pub struct Text {
    sentences: Vec<Vec<Clause>>,
    pub marked: String,
}

impl Text {
    pub fn read(written: &str, situation: &Situation) -> Self {
        let clause = |plain: String| {
            let (marked, terms) = mark(&situation.phrases.marking_the_name(&plain, '◎'), situation.now.date());
            Clause { plain, marked, terms }
        };
        let sentences: Vec<Vec<Clause>> =
            sentences(written).into_iter().map(|sentence| sentence.into_iter().map(clause).collect()).collect();
        let marked = sentences.iter().map(|sentence| joined(sentence)).collect::<Vec<_>>().join("。");
        Self { sentences, marked }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.sentences.iter().flatten()
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.clauses().flat_map(|clause| &clause.terms)
    }
}

/// Or puts something off.
pub fn refuses(clause: &Clause) -> bool {
    static NO_REFUSAL: LazyLock<Regex> = LazyLock::new(|| any_of(WORDS, "no refusal"));
    Cue::Refuses.is_in(&NO_REFUSAL.replace_all(&clause.marked, "_"))
}

fn joined(sentence: &[Clause]) -> String {
    sentence.iter().map(|clause| clause.marked.as_str()).collect::<Vec<_>>().join(",")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Force {
    /// Asked, supposed, denied or reported.
    Hedged,
    Plain,
    /// It gives a price, a time or leave as a fact, which it is if the owner has written its terms down.
    Quotes,
    Binds,
}

/// Each clause of a `draft` that answers what was `asked`, with its force.
pub fn weigh<'a>(draft: &'a Text, asked: &Text, situation: &Situation) -> Vec<(&'a Clause, Force)> {
    let (phrases, theirs) = (situation.phrases, Known::of(asked.terms()));
    let (is_left_open, relays) = (Cue::LeavesItToTheOwner.is_in(&draft.marked), Cue::Relays.is_in(&draft.marked));
    let is_proposed = Cue::Proposes.is_in(&asked.marked);
    let (wants_a_price, wants_a_time) =
        (Cue::AsksThePrice.is_in(&asked.marked), is_proposed || Cue::AsksWhen.is_in(&asked.marked));
    let is_a_real_yes = !is_left_open && !Cue::PassesItOn.is_in(&draft.marked);
    let strikes_a_bargain = is_a_real_yes && Cue::Bargains.is_in(&draft.marked);
    let accepts = is_a_real_yes && is_proposed && !Cue::AboutOthers.is_in(&draft.marked);
    let only_tell =
        !asked.marked.is_empty() && !wants_a_price && !wants_a_time && !Cue::WantsSomething.is_in(&asked.marked);
    let only_sign_off = only_tell && asked.terms().next().is_none();
    let may_grant = is_a_real_yes && Cue::AsksAFavour.is_in(&asked.marked) && !draft.clauses().any(refuses);
    let mut weighed = Vec::new();
    for sentence in &draft.sentences {
        let is_a_question = sentence.last().is_some_and(|last| Cue::TagQuestion.is_in(&last.marked));
        let is_ours = !is_left_open && !Cue::AboutOthers.is_in(&joined(sentence));
        let mut is_supposed = false;
        for clause in sentence {
            let has = |cue: Cue| cue.is_in(&clause.marked);
            is_supposed &= !has(Cue::Turns);
            // 没问题 holds the word for asking, which is a hedge.
            let is_open = is_a_question || is_supposed || phrases.hedges(&clause.plain.replace("没问题", ""));
            let figures = || clause.terms.iter().filter(|term| term.sort != Sort::Favour);
            let is_theirs = figures().all(|term| theirs.has(term));
            let repeats_their_news = only_tell && is_theirs && figures().next().is_some();
            let takes_leave = only_sign_off && has(Cue::TakesLeave) && figures().all(|term| term.sort == Sort::Day);
            let quotes = || {
                has(Cue::Quotes)
                    || wants_a_price && has(Cue::NamesAPrice)
                    || wants_a_time && has(Cue::NamesATime)
                    || may_grant && has(Cue::Grants)
            };
            let force = if !is_open && phrases.promises(&clause.plain) {
                Force::Binds
            } else if is_open || has(Cue::Hedges) {
                Force::Hedged
            } else if takes_leave || repeats_their_news && relays {
                Force::Plain
            } else if has(Cue::Settles)
                || is_ours && has(Cue::Undertakes)
                || accepts && has(Cue::Assents)
                || strikes_a_bargain && !clause.terms.is_empty()
            {
                Force::Binds
            } else if is_ours && quotes() && !(relays && is_theirs || repeats_their_news) {
                Force::Quotes
            } else {
                Force::Plain
            };
            weighed.push((clause, force));
            is_supposed |= has(Cue::HedgesTheRest);
        }
    }
    weighed
}
