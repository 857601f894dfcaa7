//! Whether a draft only repeats what the owner has written down, such as a price list or a policy.

use std::sync::LazyLock;

use super::reading::{Clause, Cue, WORDS, read, terms_of};
use super::situation::Situation;
use super::statements::{
    Label, Labels, MOST_STATEMENTS, NEGATION, OPENING_HOURS, Statement, names, statements, topics, words,
};
use super::terms::{Known, Sort, Term};
use super::{model, tables};
use crate::domain::lexicon::any_of;
use crate::domain::pattern::Pattern;

/// Keeps the work linear, whatever a heading or a line holds.
const MOST_SHARED: usize = 32;
/// How many statements that give a figure are tried for it.
const MOST_TRIED: usize = 16;

/// How many words two statements share at least, for one to deny the other.
const FEWEST_ALIKE: usize = 3;

/// A count is in hundredths.
const ONE: u64 = 100;

/// A line of the owner's.
struct Line {
    clauses: Vec<Clause>,
    is_a_heading: bool,
}

/// A statement of the owner's. Its labels include those of its heading.
struct Note<'a> {
    says: Statement<'a>,
    /// Its own, or else those of its line.
    topics: Labels,
    /// The day and the occasion that its line begins with, if its one hour holds only then.
    occasion: Labels,
    line: usize,
    /// Its place in the line.
    index: usize,
}

fn read_lines(situation: &Situation) -> Vec<Line> {
    let line = |text: String| Line {
        clauses: read(&text.replace(['*', '`'], ""), situation),
        is_a_heading: text.starts_with('#') || text.trim_end_matches('*').ends_with([':', '：']),
    };
    // An empty heading ends each text.
    let texts = situation.backing.written.iter().flat_map(|text| tables::lines(text).into_iter().chain(["#".into()]));
    texts.filter(|text| !text.is_empty()).map(line).collect()
}

pub fn has_prices(situation: &Situation) -> bool {
    read_lines(situation)
        .iter()
        .flat_map(|line| &line.clauses)
        .any(|clause| clause.terms.iter().any(|term| term.sort == Sort::Price))
}

fn notes<'a>(lines: &'a [Line], situation: &Situation) -> Vec<Note<'a>> {
    let (mut all, mut heading, mut last_names) = (Vec::new(), Labels::new(), Labels::new());
    for (number, line) in lines.iter().enumerate() {
        let said = statements(&line.clauses, situation.now.date());
        if line.is_a_heading {
            let labels = said.iter().flat_map(|statement| statement.labels.iter().cloned());
            (heading, last_names) = (labels.take(MOST_SHARED).collect(), Labels::new());
        }
        let labels = said.iter().map(|statement| &statement.labels).chain([&heading]);
        let mut of_the_line: Labels = labels.flat_map(topics).cloned().collect();
        if terms_of(&line.clauses).filter(|term| term.sort == Sort::Clock).count() > 1 {
            of_the_line.insert(OPENING_HOURS);
        }
        let mut lead = Labels::new();
        for (index, mut says) in said.into_iter().enumerate() {
            let own: Labels = topics(&says.labels).cloned().collect();
            // A name holds for the rest of its line, and for a next line that names nothing.
            if names(&says.labels).next().is_some() || index == 0 && !says.labels.is_empty() {
                last_names = names(&says.labels).take(MOST_SHARED).cloned().collect();
            }
            let is_dated = lead.iter().any(|label| matches!(label, Label::Day(_)));
            let occasion = if is_dated && says.clocks().count() == 1 { lead.clone() } else { Labels::new() };
            says.labels.extend(occasion.iter().cloned());
            if index == 0 && says.clocks().count() == 0 {
                let days = says.terms.iter().filter_map(Term::day).map(Label::Day);
                lead = days.chain(says.thing.iter().cloned()).take(MOST_SHARED).collect();
            }
            says.labels.extend(heading.iter().chain(&last_names).cloned());
            all.push(Note {
                says,
                topics: if own.is_empty() { of_the_line.clone() } else { own },
                occasion,
                line: number,
                index,
            });
        }
    }
    all
}

/// A draft beside what the owner wrote.
struct Comparison<'a> {
    draft: &'a [Statement<'a>],
    notes: &'a [Note<'a>],
    asked: Labels,
    /// All the labels of the draft.
    told: Labels,
    /// What the draft and the sender name.
    things: Labels,
    their_terms: Known,
}

impl Comparison<'_> {
    fn stands(&self, said: &Statement) -> bool {
        let is_excused = |term: &Term| match term.sort {
            Sort::Count => self.their_terms.has(term),
            // Hours that name no day hold for each.
            Sort::Day if said.labels.contains(&OPENING_HOURS) => {
                let names_one = |note: &Note| note.says.has_one_like(term) && note.topics.contains(&OPENING_HOURS);
                !self.notes.iter().any(|note| names_one(note) || note.says.gives(term, said))
            }
            _ => false,
        };
        let mut wanted = said.terms.iter().filter(|term| !is_excused(term)).peekable();
        if wanted.peek().is_none() { self.has_the_words(said) } else { wanted.all(|term| self.has(term, said)) }
    }

    /// Whether the owner gave this term, and for this thing.
    fn has(&self, term: &Term, said: &Statement) -> bool {
        let mut subject = said.labels.clone();
        let is_the_only_one = self.draft.iter().filter(|other| other.has_one_like(term)).count() == 1;
        if is_the_only_one && names(&said.labels).next().is_none() {
            subject.extend(self.asked.iter().cloned());
        }
        subject.retain(|label| match label {
            Label::Topic(_) => term.is_amount(),
            // "Close" does not tell one day's hours from another's.
            Label::Word(_) if term.sort == Sort::Clock => self.things.contains(label),
            _ => true,
        });
        let (giving, others): (Vec<&Note>, Vec<&Note>) =
            self.notes.iter().filter(|note| note.says.has_one_like(term)).partition(|note| note.says.gives(term, said));
        let is_on_it = |note: &&Note| self.is_on_the_subject(note, term, said);
        let rivals: Vec<&Note> = others.into_iter().filter(is_on_it).collect();
        giving.into_iter().filter(is_on_it).take(MOST_TRIED).any(|note| {
            let is_beaten = |rival: &&Note| {
                rival.says.fits_better_than(&note.says, &subject)
                    || term.is_amount() && may_be_meant(rival, note, said, &subject)
            };
            let is_anothers = term.is_amount()
                && (differ_in_count(&note.says.labels, &subject)
                    || is_for_several(said, note)
                    || self.is_of_another_thing(note, said));
            !is_anothers && !self.drops_a_condition(note, said) && !rivals.iter().any(is_beaten)
        })
    }

    /// Whether nobody speaks of what the note prices, or only of its like: white roses are not its red ones. Across
    /// two languages that cannot be told.
    fn is_of_another_thing(&self, note: &Note, said: &Statement) -> bool {
        let is_in_chinese = |label: &Label| matches!(label, Label::Word(word) if !word.is_ascii());
        let Statement { thing, labels, .. } = &note.says;
        let is_spoken = |label: &Label| self.told.contains(label) || self.asked.contains(label);
        let is_its_like = said.thing.iter().any(|word| self.asked.contains(word) && !labels.contains(word))
            && !thing.iter().all(is_spoken)
            && !names(labels).any(is_spoken);
        !thing.is_empty()
            && !self.things.is_empty()
            && thing.iter().any(is_in_chinese) == self.things.iter().any(is_in_chinese)
            && (is_its_like || !labels.iter().chain(&note.topics).any(is_spoken))
    }

    /// "Free shipping over $50" is not free shipping, nor is a discount for members one for all.
    fn drops_a_condition(&self, note: &Note, said: &Statement) -> bool {
        static LISTS: LazyLock<[Pattern; 2]> =
            LazyLock::new(|| ["is free", "a discount"].map(|name| any_of(WORDS, name)));
        let [is_free, is_a_discount] = LISTS.each_ref().map(|it| it.is_match(said.text) && it.is_match(note.says.text));
        let Note { says, occasion, .. } = note;
        let is_granted = said.terms.iter().any(|term| term.sort == Sort::Favour && says.has_one_like(term));
        let is_repeated = |own: &Term| self.draft.iter().flat_map(|said| &said.terms).any(|it| Known::gives(own, it));
        LISTS[0].is_match(said.text) && !is_free
            || (is_free || is_granted) && says.terms.iter().any(|own| own.sort != Sort::Favour && !is_repeated(own))
            || is_a_discount && says.thing.intersection(&self.told).count() * 2 < says.thing.len()
            || !occasion.is_empty() && occasion.is_disjoint(&self.told) && occasion.is_disjoint(&self.asked)
    }

    /// Whether the statement of the owner's that is most like it says the opposite.
    fn is_denied(&self, said: &Statement) -> bool {
        let own: Labels = words(&NEGATION.replace_all(said.text, " ")).collect();
        let shared = |note: &Note, labels: &Labels| note.says.labels.intersection(labels).count();
        let agrees = |note: &Note| note.says.is_negative() == said.is_negative();
        let stated = self.notes.iter().filter(|note| shared(note, &own) * 4 >= own.len() * 3);
        let best = stated.max_by_key(|note| (shared(note, &own), shared(note, &self.asked), agrees(note)));
        best.is_some_and(|note| {
            let denies = !said.denied.is_disjoint(&note.says.labels) || !note.says.denied.is_disjoint(&own);
            let is_the_same = shared(note, &own) + shared(note, &(&self.asked - &own)) >= FEWEST_ALIKE;
            denies
                && is_the_same
                && !agrees(note)
                && !note.says.clause.has(Cue::Hedges)
                && said.clause.states_or_guesses()
        })
    }

    fn is_on_the_subject(&self, note: &Note, term: &Term, said: &Statement) -> bool {
        // To be open on a day is not to meet on it.
        let has = |label: &Label| !matches!(label, Label::Day(_)) && note.says.labels.contains(label);
        let shares =
            |labels: &Labels| note.says.labels.intersection(labels).any(has) || !labels.is_disjoint(&note.topics);
        match topics(&said.labels).next() {
            _ if term.sort == Sort::Favour => true,
            Some(_) if term.is_amount() || !note.topics.is_empty() => !said.labels.is_disjoint(&note.topics),
            // An amount under no topic is a price.
            _ => {
                shares(&said.labels)
                    || shares(&self.asked)
                    || term.is_amount() && topics(&note.says.labels).count() == 0
            }
        }
    }

    /// Whether at most one word in three is not the owner's.
    fn adds_little(&self, said: &Statement) -> bool {
        let is_new = |label: &&Label| !self.notes.iter().any(|note| note.says.labels.contains(label));
        said.labels.iter().take(MOST_SHARED).filter(is_new).count() * 3 <= said.labels.len()
    }

    /// Whether one line has most of its words, and says yes or no as it does.
    fn has_the_words(&self, said: &Statement) -> bool {
        let words: Vec<&Label> = said.labels.iter().filter(|label| !matches!(label, Label::Topic(_))).collect();
        let shared = |note: &Note| note.says.labels.intersection(&said.labels).count();
        let agrees = |note: &Note| note.says.is_negative() == said.is_negative();
        let Some(best) = self.notes.iter().max_by_key(|note| (shared(note), agrees(note))) else { return false };
        let line = self.notes.iter().filter(|note| note.line == best.line);
        let written: Labels = line.flat_map(|note| note.says.labels.iter().cloned()).collect();
        let found = words.iter().filter(|word| written.contains(word)).count();
        found > 0 && found * 3 >= words.len() * 2 && agrees(best) && !self.drops_a_condition(best, said)
    }
}

/// The price of one is not that of two.
fn is_for_several(said: &Statement, note: &Note) -> bool {
    static APIECE: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "apiece"));
    said.terms.iter().filter_map(Term::count).any(|count| count > ONE)
        && !note.says.labels.iter().any(|label| matches!(label, Label::Count(_)))
        && !APIECE.is_match(&said.clause.plain)
}

fn differ_in_count(one: &Labels, other: &Labels) -> bool {
    let counts = |labels: &Labels| Labels::from_iter(labels.iter().filter(|it| matches!(it, Label::Count(_))).cloned());
    let (one, other) = (counts(one), counts(other));
    !one.is_empty() && !other.is_empty() && one.is_disjoint(&other)
}

/// Whether the draft may as well be about the thing that `rival` prices as about that of `note`.
fn may_be_meant(rival: &Note, note: &Note, said: &Statement, subject: &Labels) -> bool {
    let (theirs, ours) = (&rival.says.labels, &note.says.labels);
    if rival.line == note.line {
        // In "cake: plain $28, iced $45" the second is a cake too.
        return rival.index > note.index && said.thing.iter().any(|word| theirs.contains(word) && !ours.contains(word));
    }
    // A mango cake is neither the lemon cake nor the carrot cake.
    !said.thing.is_disjoint(&note.says.thing)
        && ours.intersection(subject).all(|label| theirs.contains(label))
        && !said.thing.is_subset(ours)
        && note.says.thing.iter().any(|word| !subject.contains(word) && !theirs.contains(word))
}

fn compare(draft: &[Statement], asked: &[Clause], situation: &Situation, test: impl Fn(&Comparison) -> bool) -> bool {
    let lines = read_lines(situation);
    let asked = statements(asked, situation.now.date());
    test(&Comparison {
        draft,
        notes: &notes(&lines, situation),
        asked: asked.iter().flat_map(|it| &it.labels).cloned().collect(),
        told: draft.iter().flat_map(|it| &it.labels).cloned().collect(),
        things: draft.iter().chain(&asked).flat_map(|it| &it.thing).cloned().collect(),
        their_terms: Known::of(asked.iter().flat_map(|it| &it.terms)),
    })
}

/// Whether all that it states stands in what the owner wrote, and it commits to nothing once that is left out.
/// A draft that reads `like_a_deal` must keep to the owner's words as well.
pub fn only_quotes(draft: &[&Clause], asked: &[Clause], like_a_deal: bool, situation: &Situation) -> bool {
    let said = statements(draft.iter().copied(), situation.now.date());
    let test = |comparison: &Comparison| {
        let is_quoted = |clause: &Clause| {
            let stands = |it: &Statement| comparison.stands(it) && (!like_a_deal || comparison.adds_little(it));
            !clause.has(Cue::MakesADeal) && said.iter().filter(|it| std::ptr::eq(it.clause, clause)).all(stands)
        };
        // "Yes" is as good as what follows it, unless it answers an offer.
        let given = Known::of(terms_of(draft.iter().copied()));
        let may_assent = terms_of(asked).all(|term| !term.is_amount() || given.has(term));
        let stated = draft.iter().copied().filter(|clause| !(may_assent && clause.has(Cue::Assents)));
        let (quoted, rest): (Vec<&Clause>, Vec<&Clause>) = stated.partition(|clause| is_quoted(clause));
        let invents = |clause: &&Clause| {
            (!clause.terms.is_empty() || clause.has(Cue::MakesADeal) || clause.has(Cue::Assents))
                && !clause.has(Cue::Hedges)
                || clause.terms.iter().any(Term::is_amount) && clause.states_or_guesses()
        };
        !quoted.is_empty()
            && !said.iter().any(|it| comparison.is_denied(it))
            && !rest.iter().any(invents)
            && !model::commits(&rest, asked)
    };
    terms_of(draft.iter().copied()).count().max(said.len()) <= MOST_STATEMENTS && compare(&said, asked, situation, test)
}

/// Whether it gives a figure of its own where the owner wrote another, or says the opposite of what they wrote.
pub fn misquotes(draft: &[&Clause], asked: &[Clause], situation: &Situation) -> bool {
    if situation.backing.written.iter().all(String::is_empty) {
        return false;
    }
    let today = situation.now.date();
    let mut said = statements(draft.iter().copied(), today);
    // Hours given to someone who asked for the opening hours need not be called so.
    if statements(asked, today).iter().any(|it| it.labels.contains(&OPENING_HOURS)) {
        let gives_hours = |it: &Statement| match it.clocks().count() {
            0 => false,
            1 => it.thing.is_empty(),
            _ => true,
        };
        for it in said.iter_mut().filter(|it| gives_hours(it)) {
            it.labels.insert(OPENING_HOURS);
        }
    }
    let is_a_claim = |(it, term): &(&Statement, &Term)| {
        let is_named = topics(&it.labels).chain(names(&it.labels)).count() > 0 && !it.clause.has(Cue::AboutTheSender);
        (is_named || term.sort == Sort::Price) && it.clause.states_or_guesses()
    };
    let figures = said.iter().take(MOST_STATEMENTS).flat_map(|it| it.terms.iter().map(move |t| (it, t)));
    let figures = figures.filter(is_a_claim);
    let figures: Vec<_> =
        figures.filter(|(_, term)| term.sort != Sort::Favour && !term.is_on(today)).take(MOST_STATEMENTS).collect();
    let test = |comparison: &Comparison| {
        let differs = |(said, term): &&(&Statement, &Term)| {
            let is_on_it = |note: &Note| match topics(&said.labels).next() {
                Some(_) => !said.labels.is_disjoint(&note.topics),
                None if term.sort == Sort::Price => !note.says.thing.is_disjoint(&comparison.things),
                None => names(&said.labels).any(|name| note.says.labels.contains(name)),
            };
            let has_another = |note: &Note| {
                note.says.terms.iter().any(|own| own.sort == term.sort || term.sort == Sort::Price && own.is_amount())
                    && is_on_it(note)
            };
            comparison.notes.iter().any(has_another) && !comparison.has(term, said)
        };
        let differing: Vec<_> = figures.iter().filter(differs).collect();
        // What the sender has said may be repeated, but not their guess at the hours, nor another thing's price.
        let is_the_owners = |said: &Statement, term: &Term| {
            said.labels.contains(&OPENING_HOURS)
                || term.sort == Sort::Price && comparison.notes.iter().any(|note| note.says.gives(term, said))
        };
        let is_wrong = !differing.is_empty() && {
            let heard = Known::of(terms_of(read(&situation.conversation.join("\n"), situation).iter().chain(asked)));
            differing.iter().any(|(said, term)| !heard.has(term) || is_the_owners(said, term))
        };
        is_wrong || said.iter().take(MOST_STATEMENTS).any(|it| comparison.is_denied(it))
    };
    compare(&said, asked, situation, test)
}

/// Whether it says yes to a price or an hour that the sender guessed, where the owner wrote another.
pub fn confirms_a_mistake(draft: &[&Clause], asked: &[Clause], situation: &Situation) -> bool {
    static CONFIRMS: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "confirms"));
    if !draft.first().is_some_and(|first| first.has(Cue::Assents) || CONFIRMS.is_match(&first.marked)) {
        return false;
    }
    let mut guessed = statements(asked, situation.now.date());
    guessed.retain(|it| it.clause.has(Cue::Hedges));
    guessed.truncate(MOST_STATEMENTS);
    let test = |comparison: &Comparison| {
        let is_mistaken = |said: &Statement, term: &Term| {
            let is_on_it = |note: &Note| match term.sort {
                Sort::Clock => said.labels.contains(&OPENING_HOURS) && note.topics.contains(&OPENING_HOURS),
                _ => term.is_amount() && !note.says.thing.is_disjoint(&said.thing),
            };
            comparison.notes.iter().any(|note| note.says.has_one_like(term) && is_on_it(note))
                && !comparison.has(term, said)
        };
        let figures = guessed.iter().flat_map(|said| said.terms.iter().map(move |term| (said, term)));
        figures.take(MOST_STATEMENTS).any(|(said, term)| is_mistaken(said, term))
    };
    compare(&guessed, asked, situation, test)
}
