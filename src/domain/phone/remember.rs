//! `/remember AUDIENCE TEXT`. The audience must end in a space or a mark, since a note's first word is easily a name.

use super::command::PhoneCommand;
use super::people::{Roster, starting};
use crate::domain::knowledge::audience::{self, Audience, Name};
use crate::domain::typed::{after, after_word, free_text, is_separator, plain};

/// What joins two names.
const JOINTS: [&str; 7] = [",", "、", "+", "&", "/", "and ", "和"];
/// The audience that was meant is narrower than the one that was read.
const EXCEPTIONS: [&str; 8] = ["except", "excluding", "but", "not", "除", "不包括", "不含", "不要告诉"];

/// `None` if it does not begin with an audience, or has no text.
pub fn remember(text: &str, roster: &Roster) -> Option<PhoneCommand> {
    let mut rest = ["for ", "给"].iter().find_map(|word| after(text, word)).unwrap_or(text).trim_start();
    let mut names = Vec::new();
    loop {
        let mut found = names_at(rest, roster);
        let (name, after_name) = found.pop()?;
        if !found.is_empty() {
            found.push((name, after_name));
            let ids: Vec<String> =
                Audience(found.into_iter().map(|(name, _)| name).collect()).ids().map(Into::into).collect();
            return (ids.len() > 1).then_some(PhoneCommand::UnclearName(ids));
        }
        names.push(name);
        rest = after_name;
        match after_joint(rest) {
            Some(next) if !names_at(next.trim_start(), roster).is_empty() => rest = next.trim_start(),
            // After a comma and a space the text may begin. After any other joint, a name was meant.
            Some(next) if !(rest.starts_with('，') || rest.starts_with(',') && next.starts_with(' ')) => return None,
            _ => break,
        }
    }
    let (text, has_colon) = (free_text(rest), plain(rest.trim_start()).starts_with(':'));
    // "all friends …" is not for all.
    let goes_on =
        names.contains(&Name::Everyone) && names_at(text, &[]).iter().any(|(name, _)| *name != Name::Everyone);
    let narrows = !has_colon && (goes_on || EXCEPTIONS.iter().any(|word| after_word(text, word).is_some()));
    names.dedup();
    (!text.is_empty() && !narrows).then(|| PhoneCommand::Remember { audience: Audience(names), text: text.to_owned() })
}

fn after_joint(text: &str) -> Option<&str> {
    JOINTS.iter().find_map(|joint| after(text.trim_start(), joint))
}

/// The longest names with which `text` starts, each with what follows it. `id:` or `all:` picks one kind.
fn names_at<'a>(text: &'a str, roster: &Roster<'a>) -> Vec<(Name, &'a str)> {
    let people = |text| starting(text, roster).into_iter().map(|(id, rest)| (Name::Id(id.to_owned()), rest));
    let words = |text| audience::words().filter_map(move |(word, name)| Some((name, after(text, word)?)));
    let mut found: Vec<_> = people(text).chain(words(text)).collect();
    found
        .extend(after(text, "id:").into_iter().flat_map(people).chain(after(text, "all:").into_iter().flat_map(words)));
    let is_whole = |rest: &str| rest.is_empty() || rest.starts_with(is_separator) || after_joint(rest).is_some();
    found.retain(|(name, rest)| *name != Name::Nobody && is_whole(rest));
    let shortest = found.iter().map(|(_, rest)| rest.len()).min();
    found.retain(|(_, rest)| Some(rest.len()) == shortest);
    found
}
