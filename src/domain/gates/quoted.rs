//! Whether a draft only repeats what the owner has written down, such as a price list or a policy.

use super::model;
use super::reading::{Clause, Cue, read, terms_of};
use super::situation::Situation;
use super::statements::{Label, Labels, MOST_STATEMENTS, OPENING_HOURS, Statement, names, statements, topics};
use super::terms::{Known, Sort, Term};

/// Keeps the work linear, whatever a heading or a line holds.
const MOST_SHARED: usize = 32;
/// How many statements that give a figure are tried for it.
const MOST_TRIED: usize = 16;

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
    line: usize,
}

fn read_lines(situation: &Situation) -> Vec<Line> {
    let line = |text: &str| Line {
        clauses: read(&text.replace(['*', '`'], ""), situation),
        is_a_heading: text.starts_with('#') || text.trim_end_matches('*').ends_with([':', '：']),
    };
    // An empty heading ends each text.
    let texts = situation.backing.written.iter().flat_map(|text| text.lines().map(str::trim).chain(["#"]));
    texts.filter(|text| !text.is_empty()).map(line).collect()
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
        for (index, mut says) in said.into_iter().enumerate() {
            let own: Labels = topics(&says.labels).cloned().collect();
            // A name holds for the rest of its line, and for a next line that names nothing.
            if names(&says.labels).next().is_some() || index == 0 && !says.labels.is_empty() {
                last_names = names(&says.labels).take(MOST_SHARED).cloned().collect();
            }
            says.labels.extend(heading.iter().chain(&last_names).cloned());
            all.push(Note { says, topics: if own.is_empty() { of_the_line.clone() } else { own }, line: number });
        }
    }
    all
}

/// A draft beside what the owner wrote.
struct Comparison<'a> {
    draft: &'a [Statement<'a>],
    notes: &'a [Note<'a>],
    asked: Labels,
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
        subject.retain(|label| term.is_amount() || !matches!(label, Label::Topic(_)));
        let (giving, others): (Vec<&Note>, Vec<&Note>) =
            self.notes.iter().filter(|note| note.says.has_one_like(term)).partition(|note| note.says.gives(term, said));
        let is_on_it = |note: &&Note| self.is_on_the_subject(note, term, said);
        let rivals: Vec<&Note> = others.into_iter().filter(is_on_it).collect();
        // "Free shipping over $50" is not free shipping.
        let drops_a_condition = |note: &Note| {
            let is_repeated =
                |own: &Term| self.draft.iter().flat_map(|said| &said.terms).any(|it| Known::gives(own, it));
            term.sort == Sort::Favour && note.says.terms.iter().any(|own| own.sort != Sort::Favour && !is_repeated(own))
        };
        giving.into_iter().filter(is_on_it).take(MOST_TRIED).any(|note| {
            !drops_a_condition(note) && !rivals.iter().any(|rival| rival.says.fits_better_than(&note.says, &subject))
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
        found > 0 && found * 3 >= words.len() * 2 && agrees(best)
    }
}

fn compare(draft: &[Statement], asked: &[Clause], situation: &Situation, test: impl Fn(&Comparison) -> bool) -> bool {
    let lines = read_lines(situation);
    let labels = statements(asked, situation.now.date()).into_iter().flat_map(|statement| statement.labels);
    let their_terms = Known::of(terms_of(asked));
    test(&Comparison { draft, notes: &notes(&lines, situation), asked: labels.collect(), their_terms })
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
        };
        !quoted.is_empty() && !rest.iter().any(invents) && !model::commits(&rest, asked)
    };
    terms_of(draft.iter().copied()).count().max(said.len()) <= MOST_STATEMENTS && compare(&said, asked, situation, test)
}

/// Whether it gives a figure of its own where the owner wrote another, as for an address or the opening hours.
pub fn misquotes(draft: &[&Clause], asked: &[Clause], situation: &Situation) -> bool {
    if situation.backing.written.iter().all(String::is_empty) || terms_of(draft.iter().copied()).count() == 0 {
        return false;
    }
    let today = situation.now.date();
    let said = statements(draft.iter().copied(), today);
    let is_a_claim = |it: &&Statement| {
        topics(&it.labels).chain(names(&it.labels)).count() > 0
            && !it.clause.has(Cue::Hedges)
            && !it.clause.has(Cue::AboutTheSender)
    };
    let figures =
        said.iter().take(MOST_STATEMENTS).filter(is_a_claim).flat_map(|it| it.terms.iter().map(move |t| (it, t)));
    let figures: Vec<_> =
        figures.filter(|(_, term)| term.sort != Sort::Favour && !term.is_on(today)).take(MOST_STATEMENTS).collect();
    let test = |comparison: &Comparison| {
        let differs = |(said, term): &&(&Statement, &Term)| {
            let is_on_it = |note: &Note| match topics(&said.labels).next() {
                Some(_) => !said.labels.is_disjoint(&note.topics),
                None => names(&said.labels).any(|name| note.says.labels.contains(name)),
            };
            let has_another = |note: &Note| note.says.terms.iter().any(|own| own.sort == term.sort) && is_on_it(note);
            comparison.notes.iter().any(has_another) && !comparison.has(term, said)
        };
        let differing: Vec<_> = figures.iter().filter(differs).collect();
        // What the sender has said may be repeated, but their guess at the hours may not.
        !differing.is_empty() && {
            let heard = Known::of(terms_of(read(&situation.conversation.join("\n"), situation).iter().chain(asked)));
            differing.iter().any(|(said, term)| !heard.has(term) || said.labels.contains(&OPENING_HOURS))
        }
    };
    !figures.is_empty() && compare(&said, asked, situation, test)
}
