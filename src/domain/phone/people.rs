//! Whom a command names, by id or by display name. In doubt it is nobody.

use crate::domain::text::{is_chinese, is_emoji, is_invisible};
use crate::domain::typed::{after, bare, is_separator, plain};

/// After a name, these make it someone else's: 小林妈妈, 小林的同事, 小林和小王.
const RELATIVES: [&str; 18] = [
    "的", "们", "和", "跟", "家", "爸", "妈", "哥", "姐", "弟", "妹", "他爸", "他妈", "她爸", "她妈", "老婆", "老公",
    "老师",
];
/// A space or colon this soon after a name shows that the name which was meant is longer.
const LONGEST_NAME_ENDING: usize = 3;

/// Each id with its display name.
pub type Roster<'a> = [(&'a str, &'a str)];

fn without_emoji(name: &str) -> &str {
    name.trim_matches(|c: char| is_emoji(c) || is_invisible(c) || c.is_whitespace())
}

/// Everyone with whose id or name `text` starts, and what follows it.
pub fn starting<'a>(text: &'a str, roster: &Roster<'a>) -> Vec<(&'a str, &'a str)> {
    let text = after(text, "@").unwrap_or(text);
    let fits = |(id, name): &(&'a str, &'a str)| {
        let words = [*id, *name, without_emoji(name)].into_iter().filter(|word| !word.is_empty());
        let rests = words.filter_map(|word| {
            let rest = after(text, word)?;
            let has_edge = word.ends_with(is_chinese) || rest.starts_with(|c| is_separator(c) || is_chinese(c));
            (has_edge || bare(rest).is_empty()).then_some(rest)
        });
        Some((*id, rests.min_by_key(|rest| rest.len())?))
    };
    let mut found: Vec<_> = roster.iter().filter_map(fits).collect();
    // An id, letter for letter, is how the owner tells two people of one name apart.
    if let Some((id, rest)) = found.iter().copied().find(|(id, rest)| text.strip_prefix(id) == Some(*rest)) {
        found.retain(|other| other.0 == id || other.1 != rest);
    }
    found
}

/// The one person who is named before free text, or else all who may be.
pub fn addressee<'a>(text: &'a str, roster: &Roster<'a>) -> Result<(&'a str, &'a str), Vec<String>> {
    let mut found = starting(text, roster);
    let marks: [fn(&str) -> bool; 2] =
        [|rest| plain(rest).starts_with(':'), |rest| rest.is_empty() || rest.starts_with(is_separator)];
    if let Some(is_marked) = marks.into_iter().find(|is_marked| found.iter().any(|(_, rest)| is_marked(rest))) {
        found.retain(|(_, rest)| is_marked(rest));
    } else if found.len() == 1 {
        found.retain(|(_, rest)| !goes_on(rest));
    }
    match found[..] {
        [one] => Ok(one),
        _ => Err(found.into_iter().map(|(id, _)| id.to_owned()).collect()),
    }
}

fn goes_on(rest: &str) -> bool {
    let plain = plain(rest);
    let ending = plain.split_once([' ', ':']).map(|(ending, _)| ending);
    RELATIVES.iter().any(|word| rest.starts_with(word))
        || ending.is_some_and(|ending| ending.chars().count() <= LONGEST_NAME_ENDING && ending.chars().all(is_chinese))
}

/// Whether `word` is a slip for someone's id or name, or a part of a name.
pub fn resembles_someone(word: &str, roster: &Roster) -> bool {
    let resembles = |known: &str| {
        let known = plain(known);
        let is_part =
            if word.is_ascii() { known.split([' ', '-', '_']).any(|part| part == word) } else { known.contains(word) };
        is_part || strsim::damerau_levenshtein(word, &known) <= 1
    };
    word.chars().count() >= 2 && roster.iter().any(|(id, name)| resembles(id) || resembles(name))
}
