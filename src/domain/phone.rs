//! The commands that the owner types in their self-chat. Anything else there is a note of their own.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::health::Condition;
use super::ids::{TaskId, TurnId};
use super::notice::ChatProblem;
use super::policy::Mode;
use super::task::TaskState;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PhoneCommand {
    Ok(String),
    No(String),
    Edit(String, String),
    /// With the word that may be someone's id.
    Pause(Option<String>),
    Resume(Option<String>),
    Status,
}

impl PhoneCommand {
    /// Such a command can do no harm by coming late.
    pub fn stops_something(&self) -> bool {
        matches!(self, Self::Pause(_) | Self::No(_))
    }
}

/// What became of a command.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PhoneAnswer {
    Status(Brief),
    Paused,
    Resumed,
    StillPaused,
    Approved(TurnId),
    Edited(TurnId),
    Rejected(TurnId),
    TaskApproved(TaskId),
    TaskCancelled(TaskId),
    TooOld,
    /// It came late, and the owner has said otherwise since.
    Undone,
    NoSuchCode,
    CodeUsed,
    TaskMovedOn(TaskId),
    TaskNotEditable,
    /// With the error that the command line would give.
    Refused(String),
}

impl PhoneAnswer {
    pub fn is_done(&self) -> bool {
        use PhoneAnswer::*;
        !matches!(self, TooOld | Undone | NoSuchCode | CodeUsed | TaskMovedOn(_) | TaskNotEditable | Refused(_))
    }
}

/// The status, for a phone's screen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub mode: Mode,
    pub paused: bool,
    pub paused_people: Vec<String>,
    pub channels: Vec<(String, Condition)>,
    pub pending: Vec<Pending>,
}

/// Something that waits for the owner.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pending {
    /// `standing` is the word for its reason, its wait or its state.
    Turn {
        turn: TurnId,
        person: String,
        standing: String,
    },
    Chat {
        person: String,
        channel: String,
        problem: ChatProblem,
    },
    Task {
        task: TaskId,
        state: TaskState,
    },
}

pub fn parse(text: &str) -> Option<PhoneCommand> {
    let (verb, rest) = first_word(text);
    let (argument, tail) = first_word(rest);
    let code = Some(plain(argument).to_uppercase()).filter(|code| is_code(code));
    let person = Some(argument.to_owned()).filter(|word| !word.is_empty());
    Some(match (plain(verb).to_lowercase().as_str(), tail) {
        ("ok", "") => PhoneCommand::Ok(code?),
        ("no", "") => PhoneCommand::No(code?),
        ("edit", _) => PhoneCommand::Edit(code?, tail.to_owned()),
        ("pause", "") => PhoneCommand::Pause(person),
        ("resume", "") => PhoneCommand::Resume(person),
        ("status", "") if person.is_none() => PhoneCommand::Status,
        _ => return None,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

/// A phone's keyboard adds a full stop, and a Chinese one may type full-width letters.
fn plain(word: &str) -> String {
    word.nfkc().collect::<String>().trim_end_matches(['.', '。', '!', ',', ':']).to_owned()
}

/// Letters and digits together, so that "ok then" and "no 5" stay notes.
fn is_code(word: &str) -> bool {
    (3..=8).contains(&word.len())
        && word.chars().all(|c| c.is_ascii_alphanumeric())
        && word.contains(char::is_numeric)
        && word.contains(char::is_alphabetic)
}

/// Two letters and three digits, of those that are not mistaken for one another.
pub fn make_code(mut pick: impl FnMut(usize) -> usize) -> String {
    const LETTERS: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ";
    const DIGITS: &[u8] = b"23456789";
    [LETTERS, LETTERS, DIGITS, DIGITS, DIGITS].iter().map(|set| char::from(set[pick(set.len())])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_read_as_a_phone_types_them() {
        for text in ["ok KM482", "Ok km482.", " OK\u{3000}ＫＭ４８２。"] {
            assert_eq!(parse(text), Some(PhoneCommand::Ok("KM482".into())), "{text}");
        }
        assert_eq!(
            parse("Edit km482: 好，\n明天见。"),
            Some(PhoneCommand::Edit("KM482".into(), "好，\n明天见。".into()))
        );
        assert_eq!(parse("Status."), Some(PhoneCommand::Status));
    }

    #[test]
    fn notes_are_no_commands() {
        for text in ["ok", "ok then", "no 500", "ok KM482 later", "status report", "pause the gym plan", "买牛奶"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
