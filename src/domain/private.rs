//! Finding phone, ID and card numbers and e-mail addresses.
//!
//! Every stretch of neighbouring groups of digits is tried, and those are taken that together account for the most.
//! So a number is found whatever stands next to it.

use std::ops::Range;
use std::sync::LazyLock;

use super::figures::{Figures, Group, Joint, Label, Unit, name_something_ordinary};
use super::pattern::{Pattern, pattern};
use super::shapes::{self, Fit, Private, Stretch};
use super::spelling::Plain;

const FEWEST_DIGITS: usize = 3;
/// For a number that starts or ends where nothing shows.
const FEWEST_IN_A_GROUP: usize = 10;
const MOST_DIGITS: usize = 19;

#[derive(Debug, Clone)]
pub struct Finding {
    /// In the plain text.
    pub at: Range<usize>,
    pub kind: Private,
    /// Those of a number.
    pub groups: Vec<Group>,
}

/// In order. `known` gives the kind of digits that were found to be private before.
pub fn find(figures: &Figures, known: &dyn Fn(&str) -> Option<Private>) -> Vec<Finding> {
    let mut findings = addresses(&figures.plain);
    let mut ahead = findings.iter().peekable();
    let mut groups = Vec::new();
    let mut follows_an_address = false;
    for group in &figures.groups {
        while ahead.next_if(|address| address.at.end <= group.at.start).is_some() {}
        let is_inside = ahead.peek().is_some_and(|address| address.at.start < group.at.end);
        if !is_inside {
            let joint = if follows_an_address { Joint::Apart } else { group.joint };
            unglue(figures, Group { joint, ..group.clone() }, &mut groups);
        }
        follows_an_address = is_inside;
    }
    findings.extend(numbers(figures, &groups, known));
    findings.sort_by_key(|finding| finding.at.start);
    findings
}

fn addresses(plain: &Plain) -> Vec<Finding> {
    static ADDRESS: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i-u:[a-z0-9._%+-]+(?:@| @ | ?[(\[]at[)\]] ?)[a-z0-9-]+)",
            r"(?:(?i-u:(?:\.| ?[(\[]dot[)\]] ?)[a-z][a-z0-9-]*|\.[0-9][a-z0-9-]*\.[a-z]+)|[。点](?:com|cn|net|org))+",
            // Spelt out in words, which only a known ending tells from a sentence.
            r"|(?i-u:[a-z0-9._%+-]+(?: at | ?@ ?)[a-z0-9-]+(?: dot [a-z0-9-]+)* dot (?:com|cn|net|org|edu|gov|io|co|uk)\b)",
            r"|(?i-u:[a-z0-9._%+-]+ ?)艾特(?i-u: ?[a-z0-9-]+)(?: ?[.。点] ?(?i-u:com|cn|net|org|edu))+"
        ))
    });
    let found = ADDRESS.find_iter(plain.text());
    found.map(|address| Finding { at: address.range(), kind: Private::Email, groups: Vec::new() }).collect()
}

/// Parts a group where a number may end inside it: before the hour of `…56782点`, or between whole numbers.
fn unglue(figures: &Figures, mut group: Group, groups: &mut Vec<Group>) {
    let digits = figures.digits_of(std::slice::from_ref(&group));
    let lengths = match digits.len() {
        length if length > MOST_DIGITS => shapes::glued_numbers(digits),
        length @ 5.. if group.unit.is_some_and(|unit| unit != Unit::Money) => vec![length - 2, 1],
        _ => Vec::new(),
    };
    // What follows a long number does not count its last digit.
    group.unit = group.unit.filter(|_| lengths.is_empty());
    groups.extend(lengths.into_iter().map(|length| group.take_first(length)));
    groups.push(group);
}

/// The best reading of the groups from one on: its worth, and the end and kind of a number that starts there.
#[derive(Clone, Copy, Default)]
struct Reading {
    worth: usize,
    number: Option<(usize, Private)>,
}

fn numbers(figures: &Figures, groups: &[Group], known: &dyn Fn(&str) -> Option<Private>) -> Vec<Finding> {
    let labels = labels(&figures.plain, groups);
    let mut best = vec![Reading::default(); groups.len() + 1];
    for first in (0..groups.len()).rev() {
        best[first].worth = best[first + 1].worth;
        for_each_stretch(figures, groups, first, labels[first], |end, stretch| {
            let Some((kind, fit)) = shapes::fit(stretch).or_else(|| known_again(stretch, known)) else { return };
            let worth = best[end].worth + fit.worth(stretch.digits.len());
            if worth >= best[first].worth {
                best[first] = Reading { worth, number: Some((end, kind)) };
            }
        });
    }
    let (mut findings, mut first) = (Vec::new(), 0);
    while first < groups.len() {
        let Some((end, kind)) = best[first].number else {
            first += 1;
            continue;
        };
        let groups = groups[std::mem::replace(&mut first, end)..end].to_vec();
        findings.push(Finding { at: extent(figures, &groups, kind), kind, groups });
    }
    findings
}

/// A label holds for all the groups of its run.
fn labels(plain: &Plain, groups: &[Group]) -> Vec<Option<Label>> {
    let runs = groups.chunk_by(|_, next| next.joint <= Joint::Tight);
    runs.flat_map(|run| std::iter::repeat_n(Label::last_in(plain.words_before(run[0].at.start)), run.len())).collect()
}

/// Visits the stretches that start at the group `first`, each with the index after its last group.
fn for_each_stretch(
    figures: &Figures,
    groups: &[Group],
    first: usize,
    label: Option<Label>,
    mut visit: impl FnMut(usize, &Stretch),
) {
    let (plain, opening) = (&figures.plain, &groups[first]);
    let is_named_otherwise =
        label == Some(Label::Order) && name_something_ordinary(plain.words_before(opening.at.start));
    let (mut sizes, mut loosest, mut is_round, mut has_dots) = (Vec::new(), Joint::Glued, true, false);
    for (index, group) in groups.iter().enumerate().skip(first) {
        let (digits, own) = (figures.digits_of(&groups[first..=index]), figures.digits_of(&groups[index..=index]));
        if index > first {
            let before = &groups[index - 1];
            let is_another = || before.is_quantity() || name_something_ordinary(plain.words_before(group.at.start));
            if group.joint == Joint::Apart || digits.len() > MOST_DIGITS || group.joint == Joint::Split && is_another()
            {
                return;
            }
            loosest = loosest.max(group.joint);
            has_dots |= plain.part(before.at.end..group.at.start) == ".";
        }
        match sizes.last_mut() {
            Some(size) if group.joint == Joint::Glued => *size += own.len(),
            _ => sizes.push(own.len()),
        }
        is_round &= own.ends_with('0') && !own.starts_with('0') || shapes::is_year(own);
        let next = groups.get(index + 1);
        let cuts_a_group = opening.joint == Joint::Glued || next.is_some_and(|next| next.joint == Joint::Glued);
        if (if cuts_a_group { FEWEST_IN_A_GROUP } else { FEWEST_DIGITS }..=MOST_DIGITS).contains(&digits.len()) {
            let stretch = Stretch {
                digits,
                sizes: &sizes,
                loosest,
                label,
                is_named_otherwise,
                before: plain.part(0..opening.at.start),
                text: plain.part(opening.at.start..group.at.end),
                after: plain.after(group.at.end),
                starts_run: opening.joint > Joint::Tight,
                ends_run: next.is_none_or(|next| next.joint > Joint::Tight || next.is_quantity()),
                cuts_a_group,
                is_quantity: group.is_quantity()
                    && (sizes.len() < 3 || own.len() < 3 || group.unit == Some(Unit::Money)),
                is_round: is_round && sizes.len() > 1,
                has_dots,
            };
            visit(index + 1, &stretch);
        }
    }
}

/// Such as half of a number, or one that only its label gave away.
fn known_again(stretch: &Stretch, known: &dyn Fn(&str) -> Option<Private>) -> Option<(Private, Fit)> {
    let stands_alone = stretch.starts_run && stretch.ends_run && !stretch.is_quantity;
    let may_be = stretch.loosest < Joint::Split && (stands_alone || stretch.digits.len() >= 7 && !stretch.cuts_a_group);
    may_be.then(|| known(stretch.digits)).flatten().map(|kind| (kind, Fit::Likely))
}

/// From the first group to the last, with a phone number's `+` and bracket, or an ID number's `X`.
pub fn extent(figures: &Figures, groups: &[Group], kind: Private) -> Range<usize> {
    let Some((first, last)) = groups.first().zip(groups.last()) else { return 0..0 };
    let (plain, mut at) = (&figures.plain, first.at.start..last.at.end);
    let (before, is_closed) = (plain.part(0..at.start), plain.part(at.clone()).contains(')'));
    match kind {
        Private::Phone => {
            let mut leads = ["(+", "+(", "(", "+"].into_iter().filter(|lead| is_closed || !lead.contains('('));
            at.start -= leads.find(|lead| before.ends_with(lead)).map_or(0, str::len);
        }
        Private::Id if figures.digits_of(groups).len() != 18 => at.end += shapes::check_letter(plain.after(at.end)),
        _ => {}
    }
    at
}
