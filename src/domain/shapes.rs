//! What phone, ID and card numbers look like, and what prices and order numbers do.

use super::figures::{Joint, Label};
use super::words::word_enum;

word_enum! {
    pub enum Private {
        Phone = "phone",
        Id = "id",
        Card = "card",
        Email = "email",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Likely,
    Sure,
    /// Its check digit or its date of birth is right too.
    Checked,
}

impl Fit {
    /// Such that a sure number is not stretched over a short neighbour, nor cut out of a much longer one.
    pub fn worth(self, digits: usize) -> usize {
        match self {
            Self::Likely => digits * 4,
            Self::Sure => digits * 5,
            Self::Checked => digits * 5 + 1,
        }
    }
}

/// Neighbouring groups of digits that may be one number. A run is all the groups that are tightly joined.
pub struct Stretch<'a> {
    pub digits: &'a str,
    /// The lengths of its groups, as they show.
    pub sizes: &'a [usize],
    pub loosest: Joint,
    pub label: Option<Label>,
    /// The word for something ordinary stands right before it.
    pub is_named_otherwise: bool,
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    pub starts_run: bool,
    pub ends_run: bool,
    pub cuts_a_group: bool,
    /// A unit follows it.
    pub is_quantity: bool,
    /// Each of its several groups is a round number or a year.
    pub is_round: bool,
    pub has_dots: bool,
}

pub fn fit(stretch: &Stretch) -> Option<(Private, Fit)> {
    let is_split_badly = stretch.loosest == Joint::Split && (!stretch.is_whole() || stretch.is_quantity);
    if stretch.digits.len() < 7 || is_split_badly || stretch.is_round && stretch.loosest > Joint::Tight {
        return None;
    }
    let (id, phone, card) = (|fit| (Private::Id, fit), |fit| (Private::Phone, fit), |fit| (Private::Card, fit));
    let by_shape = || stretch.id().map(id).or_else(|| stretch.phone().map(phone)).or_else(|| stretch.card().map(card));
    by_shape().or_else(|| stretch.by_its_setting().map(|kind| (kind, Fit::Likely)))
}

impl Stretch<'_> {
    fn is_whole(&self) -> bool {
        self.starts_run && self.ends_run
    }

    /// After a word like "order", or with a carrier's letters or a `#` in front.
    fn is_serial(&self) -> bool {
        self.label
            .map_or(self.before.ends_with(|c: char| c.is_ascii_uppercase() || c == '#'), |label| label == Label::Order)
    }

    fn id(&self) -> Option<Fit> {
        let is_complete = self.digits.len() == 18 || self.digits.len() == 17 && check_letter(self.after) > 0;
        let is_american = self.sizes == [3, 2, 4] && self.loosest == Joint::Tight && !self.has_dots;
        if is_complete && starts_as_id(self.digits) && (self.is_whole() || self.sizes[0] >= 3) {
            Some(Fit::Checked)
        } else {
            (is_american && !self.is_round && !self.is_serial()).then_some(Fit::Likely)
        }
    }

    fn phone(&self) -> Option<Fit> {
        let is_tight = self.loosest <= Joint::Tight;
        let is_american = matches!(self.sizes, [3, 3, 4]) || self.sizes == [1, 3, 3, 4] && self.digits.starts_with('1');
        let is_parted_so = self.loosest != Joint::Loose || self.text.contains('/') || self.label == Some(Label::Phone);
        if self.is_mobile() || is_american && is_parted_so && !self.is_round && !self.is_quantity {
            return Some(Fit::Sure);
        }
        if self.is_quantity || self.is_round || self.cuts_a_group && !self.ends_run {
            return None;
        }
        let lead = ["+", "+(", "+ "].into_iter().find_map(|lead| self.before.strip_suffix(lead));
        let has_plus = lead.is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_digit()));
        let is_grouped = self.is_whole() && !self.has_dots || self.sizes.iter().all(|size| *size >= 2);
        let is_laid_out = (is_tight || self.sizes.len() <= 3) && is_grouped;
        let fits = match (self.digits.as_bytes(), self.digits.len()) {
            (_, 8..=15) if has_plus => {
                is_tight || self.loosest == Joint::Split && (11..=13).contains(&self.digits.len())
            }
            _ if self.is_serial() || self.cuts_a_group && !self.starts_run => false,
            ([b'0', b'0', b'1'..=b'9', ..], 11..=17) | ([b'0', b'1'..=b'9', ..], 10..=12) => {
                is_laid_out && (self.starts_run || self.sizes[0] != 2)
            }
            ([b'2'..=b'9', _, _, b'2'..=b'9', ..], 10) | ([b'1', b'2'..=b'9', _, _, b'2'..=b'9', ..], 11) => {
                let is_plain = matches!(self.sizes, [10 | 11] | [3, 7] | [6, 4] | [1, 10]) && !self.has_dots;
                let is_dictated = self.is_whole() && self.sizes.len() == self.digits.len();
                (is_plain || is_dictated) && is_tight && !starts_with_date(self.digits)
            }
            _ => self.sizes == [3, 4] && self.is_whole() && self.text.contains('-') && is_tight,
        };
        fits.then_some(Fit::Likely)
    }

    /// A Chinese one.
    fn is_mobile(&self) -> bool {
        let code = ["0086", "86", ""].into_iter().find(|code| self.digits.starts_with(code)).unwrap_or_default();
        let sizes = self.sizes.strip_prefix(&[code.len()]).unwrap_or(self.sizes);
        let is_usual = matches!(sizes, [_] | [_, 4, 4] | [3, 8] | [7, 4]);
        let is_other = matches!(sizes, [4, 4, 3] | [4, 3, 4] | [3, 3, 5] | [3, 5, 3] | [3, 4, 2, 2])
            || sizes.iter().all(|size| *size == 1);
        self.digits.strip_prefix(code).is_some_and(is_mobile)
            && (is_usual
                || self.loosest != Joint::Loose && (is_other || self.is_whole() && !self.has_dots) && !self.is_round
                || sizes.len() == 11)
    }

    fn card(&self) -> Option<Fit> {
        if self.digits.len() < 14 {
            return None;
        }
        let is_in_fours = matches!(self.sizes, [4, 4, 4, 4] | [4, 4, 4, 4, 3] | [4, 6, 5] | [6, 13]) && !self.is_round;
        let is_one = self.sizes.len() == 1 && self.digits.len() >= 15;
        let is_shaped = is_in_fours || is_one || self.is_whole() && self.loosest != Joint::Loose && !self.is_round;
        let is_issued = is_issued(self.digits);
        if is_issued && is_shaped && passes_luhn(self.digits) {
            return Some(Fit::Checked);
        }
        // A number with a slip in it is as private. One that merely starts like a card's is told by its label.
        let is_union_pay = is_shaped && self.digits.starts_with("62") && !(self.is_serial() && self.is_named_otherwise);
        if is_issued && (is_union_pay || is_in_fours && !self.is_serial()) {
            return Some(Fit::Sure);
        }
        let is_usual = is_in_fours || is_one && !starts_with_date(self.digits) && (self.starts_run || is_issued);
        (is_usual && self.loosest <= Joint::Tight && !self.is_serial() && !self.is_quantity).then_some(Fit::Likely)
    }

    /// A number of no known shape, by the word before it, or because the text ends inside it.
    fn by_its_setting(&self) -> Option<Private> {
        if !self.starts_run || self.is_quantity || self.is_round || self.loosest == Joint::Loose {
            return None;
        }
        let (length, is_split) = (self.digits.len(), self.loosest == Joint::Split);
        let is_cut_short = self.after.trim_start_matches([' ', '-']).starts_with("...");
        let is_first_half = self.sizes == [3, 4] && self.ends_run && !self.has_dots && !self.is_serial();
        match (self.label, self.digits.as_bytes()) {
            _ if self.cuts_a_group && !self.ends_run => None,
            (Some(Label::Phone), _) if is_split => (10..=11).contains(&length).then_some(Private::Phone),
            (Some(Label::Card), _) if is_split => [16, 19].contains(&length).then_some(Private::Card),
            _ if is_split => None,
            (Some(Label::Id), _) if length <= 18 => Some(Private::Id),
            (Some(Label::Phone), _) if length <= 12 => Some(Private::Phone),
            (Some(Label::Card), _) if length >= 12 || self.sizes == [4, 4] => Some(Private::Card),
            (_, [b'1', b'3'..=b'9', ..]) if length < 11 && (is_cut_short || is_first_half) => Some(Private::Phone),
            _ => (is_cut_short && length >= 10 && !self.is_serial()).then_some(Private::Card),
        }
    }
}

fn is_mobile(digits: &str) -> bool {
    digits.len() == 11 && matches!(digits.as_bytes(), [b'1', b'3'..=b'9', ..])
}

pub fn is_year(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'1', b'9', _, _] | [b'2', b'0', b'0'..=b'3', _])
}

/// As many order numbers do.
pub fn starts_with_date(digits: &str) -> bool {
    let part = |at| digits.get(at).and_then(|part: &str| part.parse::<u16>().ok());
    matches!((part(0..4), part(4..6), part(6..8)), (Some(1900..=2099), Some(1..=12), Some(1..=31)))
}

/// A Chinese resident's has a place and then a date of birth.
fn starts_as_id(digits: &str) -> bool {
    let born = digits.as_bytes().get(6..13).unwrap_or_default();
    !digits.starts_with('0')
        && matches!(born, [b'1', b'9', ..] | [b'2', b'0', ..])
        && born[4] <= b'1'
        && born[6] <= b'3'
}

/// The length of the `X` that `after` starts with, or 0.
pub fn check_letter(after: &str) -> usize {
    match after.as_bytes() {
        [b' ' | b'-', b'X' | b'x', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphanumeric) => 2,
        [b'X' | b'x', ..] => 1,
        _ => 0,
    }
}

/// Whether a card network gives out numbers of this start and length.
fn is_issued(digits: &str) -> bool {
    matches!(
        (digits.as_bytes(), digits.len()),
        ([b'6', b'2', ..], 16..=19)
            | ([b'3'..=b'6', ..] | [b'2', b'2'..=b'7', ..], 16)
            | ([b'4' | b'6' | b'9', ..], 19)
            | ([b'3', b'4' | b'7', ..], 15)
            | ([b'3', b'0' | b'6' | b'8', ..], 14)
    )
}

fn passes_luhn(digits: &str) -> bool {
    let values = digits.bytes().rev().map(|digit| usize::from(digit - b'0')).enumerate();
    let sum: usize = values.map(|(place, value)| if place % 2 == 0 { value } else { value * 2 % 10 + value / 5 }).sum();
    sum.is_multiple_of(10)
}

/// If `digits` are whole numbers with nothing between, or a card and its expiry, the lengths of all but the last.
pub fn glued_numbers(digits: &str) -> Vec<usize> {
    let is_number = |digits: &str| {
        is_mobile(digits) || digits.len() == 18 && starts_as_id(digits) || is_issued(digits) && passes_luhn(digits)
    };
    let (mut lengths, mut rest) = (Vec::new(), digits);
    loop {
        let is_expiry = lengths.last() == Some(&16) && matches!(rest.as_bytes(), [b'0' | b'1', _, b'2' | b'3', _]);
        if is_expiry || rest.len() <= 19 && is_number(rest) {
            return lengths;
        }
        let mut parts = [18, 16, 19, 11].into_iter().filter_map(|length| rest.split_at_checked(length));
        let Some((number, after)) = parts.find(|(number, _)| is_number(number)) else { return Vec::new() };
        lengths.push(number.len());
        rest = after;
    }
}
