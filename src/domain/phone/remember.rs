//! `/remember AUDIENCE TEXT`. The audience must end in a space or a mark, since a note's first word is easily a name.

use super::command::PhoneCommand;
use super::people::{Roster, starting};
use super::predicate::is_predicate;
use crate::domain::knowledge::audience::{self, Audience, Name};
use crate::domain::typed::{after, after_word, bare, free_text, is_separator, plain};

/// What joins two names.
const JOINTS: [&str; 7] = [",", "、", "+", "&", "/", "and ", "和"];
/// The audience that was meant is narrower than the one that was read.
const EXCEPTIONS: [&str; 8] = ["except", "excluding", "but", "not", "除", "不包括", "不含", "不要告诉"];
const UNDO: [&str; 7] = ["undo", "cancel", "撤销", "撤銷", "撤回", "取消", "删除"];
/// In characters. Anything longer is the note itself.
const LONGEST_UNKNOWN_NAME: usize = 20;

/// `None` if it is unclear who it is for, or it has no text.
pub fn remember(text: &str, roster: &Roster) -> Option<PhoneCommand> {
    if UNDO.contains(&bare(text).as_str()) {
        return Some(PhoneCommand::TakeBackNote);
    }
    let mut rest = ["for ", "给"].iter().find_map(|word| after(text, word)).unwrap_or(text).trim_start();
    let mut names = Vec::new();
    loop {
        let mut found = names_at(rest, roster);
        let Some((name, after_name)) = found.pop() else { return unknown(rest) };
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
            Some(next) if !(rest.starts_with('，') || rest.starts_with(',') && next.starts_with(' ')) => {
                return unknown(next.trim_start());
            }
            _ => break,
        }
    }
    let (text, has_colon) = (free_text(rest), plain(rest.trim_start()).starts_with(':'));
    // "all friends …" is not for all.
    let goes_on =
        names.contains(&Name::Everyone) && names_at(text, &[]).iter().any(|(name, _)| *name != Name::Everyone);
    let narrows = !has_colon && (goes_on || EXCEPTIONS.iter().any(|word| after_word(text, word).is_some()));
    // "Tom owes me $40" is about Tom, and hardly for him.
    let is_about_them = !has_colon && is_predicate(text);
    names.dedup();
    (!text.is_empty() && !narrows && !is_about_them)
        .then(|| PhoneCommand::Remember { audience: Audience(names), text: text.to_owned() })
}

/// What stands before a colon, or else the first word, if it is short enough for a name.
fn unknown(text: &str) -> Option<PhoneCommand> {
    let is_short = |(name, _): &(&str, &str)| (1..=LONGEST_UNKNOWN_NAME).contains(&name.chars().count());
    let before_a_colon = text.split_once([':', '：']).filter(is_short);
    let (name, _) = before_a_colon.or_else(|| text.split_once(is_separator).filter(is_short))?;
    // A figure may be a code, which an alert must not keep.
    (!name.contains(char::is_numeric)).then(|| PhoneCommand::UnknownAudience(name.trim().to_owned()))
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
