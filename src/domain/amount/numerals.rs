//! The exact value of an amount's figures and Chinese numerals.

use std::sync::LazyLock;

use super::value::{Ambiguity, Flaw};
use crate::domain::pattern::{Pattern, pattern};

const DIGITS: [&str; 10] = ["零〇", "一壹", "二两兩贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
const UNITS: [(&str, i128); 5] =
    [("十拾", 10), ("百佰", 100), ("千仟k", 1000), ("万萬w", 10_000), ("亿億", 100_000_000)];
pub const YUAN: &str = "块塊元圆圓";

/// Values are counted in parts this fine, so that the fraction of `1.23456万` is exact.
const PLACES: usize = 12;
const ONE: i128 = 10_i128.pow(PLACES as u32);
const MOST_DIGITS: usize = 12;

pub fn chinese_digits() -> String {
    DIGITS.concat()
}

pub fn chinese_units() -> String {
    UNITS.iter().flat_map(|(words, _)| words.chars()).filter(|c| !c.is_ascii()).collect()
}

pub fn to_cents(value: i128) -> Result<i64, Flaw> {
    if value / ONE >= 10_i128.pow(MOST_DIGITS as u32) {
        Err(Flaw::TooLarge)
    } else if value % (ONE / 100) != 0 {
        Err(Flaw::TooFine)
    } else {
        i64::try_from(value / (ONE / 100)).map_err(|_| Flaw::TooLarge)
    }
}

/// Digits with at most one point.
pub fn decimal(text: &str) -> Result<i128, Flaw> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if whole.is_empty() || !whole.chars().chain(fraction.chars()).all(|c| c.is_ascii_digit()) {
        return Err(Flaw::NoAmount);
    }
    match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        (whole, _) if whole.len() > MOST_DIGITS => Err(Flaw::TooLarge),
        (_, fraction) if fraction.len() > PLACES => Err(Flaw::TooFine),
        (whole, fraction) => {
            let digits =
                whole.bytes().chain(fraction.bytes()).fold(0, |value, digit| value * 10 + i128::from(digit - b'0'));
            Ok(digits * 10_i128.pow((PLACES - fraction.len()) as u32))
        }
    }
}

/// Such as `1,299.50`, `1.2万`, `五十九块九` or `8毛5`, in lower case.
pub fn value(body: &str) -> Result<i128, Flaw> {
    let (whole, change) = match body.split_once(|c| YUAN.contains(c)) {
        Some(parts) => parts,
        None if body.contains(['毛', '角']) => ("0", body),
        None => (body, ""),
    };
    match (number(whole.trim_end())?, change) {
        (whole, "") => Ok(whole),
        (whole, change) if whole % ONE == 0 => Ok(whole + hundredths(change)? * ONE / 100),
        _ => Err(Flaw::Ambiguous(Ambiguity::Several)),
    }
}

/// What follows 块.
fn hundredths(change: &str) -> Result<i128, Flaw> {
    static CHANGE: LazyLock<Pattern> =
        LazyLock::new(|| pattern("^(?:0?(?<tenths>[0-9]) ?[毛角]0?|(?<bare>[0-9]))??(?:(?<last>[0-9])分)?$"));
    static SPOKEN: LazyLock<Pattern> = LazyLock::new(|| pattern("^0??(?<tenths>[0-9]) ?[毛角]?(?<last>[0-9])?$"));
    let change = in_figures(change).replace('半', "5");
    let parts = CHANGE.captures(&change).or_else(|| SPOKEN.captures(&change));
    let parts = parts.ok_or(Flaw::Ambiguous(Ambiguity::Several))?;
    let digit = |name: &str| parts.name(name).and_then(|digit| digit.as_str().parse::<i128>().ok()).unwrap_or(0);
    Ok((digit("tenths") + digit("bare")) * 10 + digit("last"))
}

fn digit_of(word: char) -> Option<char> {
    DIGITS.iter().zip('0'..).find(|(words, _)| words.contains(word)).map(|(_, digit)| digit)
}

fn unit_of(word: char) -> Option<i128> {
    UNITS.iter().find(|(words, _)| words.contains(word)).map(|(_, unit)| *unit)
}

fn in_figures(text: &str) -> String {
    text.chars().map(|c| if "点點".contains(c) { '.' } else { digit_of(c).unwrap_or(c) }).collect()
}

fn number(text: &str) -> Result<i128, Flaw> {
    // Each term is a value with its unit. The units fall, and a larger one multiplies the terms before it.
    let mut terms: Vec<(i128, i128)> = Vec::new();
    for piece in text.split_inclusive(|c| unit_of(c).is_some()) {
        let unit = piece.chars().next_back().and_then(unit_of);
        let written = piece.trim_end_matches(|c| unit_of(c).is_some()).trim();
        let count = Some(written).filter(|written| !written.is_empty());
        let count = count.map(|written| count_of(written, unit.is_some())).transpose()?;
        if let Some((count, &(_, before))) = count.zip(terms.last()) {
            let skips_places = count * unit.unwrap_or(1) * 10 < before * ONE;
            if unit.is_none() && skips_places && !in_figures(written).starts_with('0') {
                return Err(Flaw::Ambiguous(Ambiguity::Shorthand));
            }
        }
        let unit = unit.unwrap_or(1);
        let smaller = terms.iter().rev().take_while(|(_, before)| *before < unit && unit >= 10_000).count();
        let carried: i128 = terms.drain(terms.len() - smaller..).map(|(value, _)| value).sum();
        let count = match count {
            Some(count) => count + carried,
            None if smaller > 0 => carried,
            None if unit == 10 => ONE,
            None => return Err(Flaw::NoAmount),
        };
        // With room left for the terms that follow.
        let value = count.checked_mul(unit).filter(|value| *value < i128::MAX / 2).ok_or(Flaw::TooLarge)?;
        if terms.last().is_some_and(|(_, before)| *before <= unit || value >= before * ONE) {
            return Err(Flaw::Ambiguous(Ambiguity::Several));
        }
        terms.push((value, unit));
    }
    Ok(terms.iter().map(|(value, _)| value).sum())
}

/// The figures or digit words between two units.
fn count_of(written: &str, has_unit: bool) -> Result<i128, Flaw> {
    static PLAIN: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"^(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?$"));
    static THOUSANDS: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^[1-9][0-9]{0,2}\.[0-9]{3}$"));
    let figures = in_figures(written);
    if !PLAIN.is_match(&figures) || !has_unit && THOUSANDS.is_match(written) {
        return Err(Flaw::Ambiguous(Ambiguity::Separators));
    }
    let whole = written.split(['点', '點']).next().unwrap_or_default().trim_start_matches(['零', '〇']);
    if !whole.is_ascii() && whole.chars().count() > 1 {
        return Err(Flaw::Ambiguous(Ambiguity::Range));
    }
    decimal(&figures.replace(',', ""))
}
