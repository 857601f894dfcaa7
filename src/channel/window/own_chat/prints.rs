//! Telling the own chat's bubbles apart without keeping their words.

use xxhash_rust::xxh3::xxh3_64;

use crate::channel::window::screen::{Item, Position};
use crate::channel::window::stitch;
use crate::domain::signature::looks_signed;
use crate::domain::text::{fold, letters};

/// Only so many letters at each end of a text count, so that a misreading further in does not lose the place.
const ENDS: usize = 6;
/// From this length on, an anchor takes a text for hard to guess. A print is as long as that, or clearly shorter.
const LONG: usize = 16;
/// Any two alerts differ by a tag of eight random characters.
const MOST_MISREAD_IN_A_HEADING: usize = 3;

/// Too short to recover a text from, long enough to align by.
pub fn print(text: &str) -> String {
    let all: Vec<char> = letters(&stitch::anchored(text)).chars().collect();
    let ends: String = all.iter().take(ENDS).chain(all.iter().rev().take(ENDS)).collect();
    let width = if all.len() >= LONG { LONG } else { 1 };
    format!("{:0width$}", xxh3_64(ends.as_bytes()) as u16)
}

fn starts_as_an_alert(text: &str) -> bool {
    fold(text).starts_with(['[', '【'])
}

fn ends_in_a_signature(text: &str) -> bool {
    looks_signed(text) && text.trim_end().ends_with(|c: char| c.is_ascii_digit())
}

pub fn is_an_alert(text: &str) -> bool {
    starts_as_an_alert(text) && ends_in_a_signature(text)
}

/// Either end is enough, since the other may be misread.
pub fn may_be_ours(text: &str) -> bool {
    starts_as_an_alert(text) || ends_in_a_signature(text)
}

/// Whether this bubble is the alert `sent`, by its first line, which is no other alert's.
pub fn shows_alert(item: &Item, sent: &str) -> bool {
    let heading = letters(sent.lines().next().unwrap_or_default());
    let seen: String =
        letters(item.text.as_deref().unwrap_or_default()).chars().take(heading.chars().count()).collect();
    item.side == Position::Out && strsim::levenshtein(&seen, &heading) <= MOST_MISREAD_IN_A_HEADING
}
