//! What follows `/instruct` and `/learn`.

use super::command::PhoneCommand;
use super::people::{Roster, addressee};
use crate::domain::teaching::Lesson;
use crate::domain::text::is_chinese;
use crate::domain::typed::{after_word, bare, free_text, is_separator};

const EVERYONE: [&str; 8] = ["all", "everyone", "everybody", "所有人", "全部", "全体", "全體", "大家"];
const REMOVE: [&str; 7] = ["remove", "delete", "cancel", "删除", "刪除", "取消", "去掉"];

/// What follows the word for everyone. A Chinese word that is shorter than 所有人 may only begin a name or a sentence.
fn after_everyone(text: &str) -> Option<&str> {
    EVERYONE.iter().find_map(|word| {
        let rest = after_word(text, word)?;
        let needs_no_edge = word.starts_with(is_chinese) && word.chars().count() > 2;
        (needs_no_edge || bare(rest).is_empty() || rest.starts_with(is_separator)).then_some(rest)
    })
}

pub fn instruct(text: &str, people: &Roster) -> Option<PhoneCommand> {
    if text.is_empty() {
        return Some(PhoneCommand::Instructions);
    }
    if let Some(id) = REMOVE.iter().find_map(|word| bare(after_word(text, word)?).parse().ok()) {
        return Some(PhoneCommand::Teach(Lesson::Remove(id)));
    }
    // A name comes first, since it reaches fewer chats.
    let (person, rest) = match addressee(text, people) {
        Ok((person, rest)) => (Some(person.to_owned()), rest),
        Err(several) if !several.is_empty() => return Some(PhoneCommand::UnclearName(several)),
        Err(_) => (None, after_everyone(text)?),
    };
    let text = Some(free_text(rest)).filter(|text| !text.is_empty())?.to_owned();
    Some(PhoneCommand::Teach(Lesson::Add { person, text }))
}

pub fn learn(text: &str) -> Option<PhoneCommand> {
    if text.is_empty() {
        return Some(PhoneCommand::Remarks);
    }
    let text = bare(text);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (draft, rest) = (text.strip_suffix(rest)?.parse().ok()?, free_text(rest));
    let rest = free_text(["for", "给", "对"].iter().find_map(|word| after_word(rest, word)).unwrap_or(rest));
    let for_everyone = after_everyone(rest).is_some_and(str::is_empty);
    (for_everyone || rest.is_empty()).then_some(PhoneCommand::Teach(Lesson::Accept { draft, for_everyone }))
}
