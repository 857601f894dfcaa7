//! What the owner owes someone: a question of the agent's, an escalation or a promise. It stays open until they settle it.

use jiff::Timestamp;
use serde::Deserialize;

use super::ids::{ChatId, QuestionId};
use super::intent::Intent;
use super::message::Address;
use super::text::is_chinese;
use super::words::{Period, one_or_many, word_enum};

/// Of the agent's question, the owner's answer, or what a follow-up is about.
pub const LONGEST_NOTE: usize = 1000;

word_enum! {
    /// Why it is the owner's, the gravest first.
    pub enum Matter {
        Distress = "distress",
        VerificationCode = "verification-code",
        Money = "money",
        /// A picture, voice message or file with no words to go by.
        Unreadable = "unreadable",
        Escalation = "escalation",
        Question = "question",
        Promise = "promise",
    }
}

impl Matter {
    /// Of a message that no agent is to answer.
    pub fn of(intent: Intent) -> Option<Self> {
        match intent {
            Intent::Distress => Some(Self::Distress),
            Intent::VerificationCode => Some(Self::VerificationCode),
            Intent::Money => Some(Self::Money),
            _ => None,
        }
    }

    pub fn is_urgent(self) -> bool {
        matches!(self, Self::Distress | Self::VerificationCode)
    }

    /// One sender's escalations are one item, while each question and promise is its own.
    pub fn is_escalation(self) -> bool {
        self <= Self::Escalation
    }
}

word_enum! {
    pub enum QuestionStatus {
        Open = "open",
        Answered = "answered",
        Dismissed = "dismissed",
        OwnerWrote = "owner-wrote",
    }
}

#[derive(Debug, Clone)]
pub struct Question {
    pub id: QuestionId,
    pub chat: ChatId,
    pub address: Address,
    pub party: String,
    pub sender: Option<String>,
    pub matter: Matter,
    /// The agent's question, or the reply that made the promise.
    pub text: Option<String>,
    pub code: String,
    pub status: QuestionStatus,
    pub opened_at: Timestamp,
    /// When its newest message was written.
    pub asked_at: Timestamp,
}

impl Question {
    pub fn is_open(&self) -> bool {
        self.status == QuestionStatus::Open
    }
}

/// The `[questions]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QuestionSettings {
    #[serde(deserialize_with = "one_or_many")]
    pub holding_line: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub distress_line: Vec<String>,
    pub remind_after: Period,
}

impl Default for QuestionSettings {
    fn default() -> Self {
        Self { holding_line: Vec::new(), distress_line: Vec::new(), remind_after: Period::seconds(4 * 3600) }
    }
}

impl QuestionSettings {
    /// What the sender is told while the owner has not answered, in the script of what they `said`.
    /// Whoever asks for money or a code may be a thief, and learns nothing.
    pub fn line_for(&self, matter: Matter, said: &str) -> Option<&str> {
        let lines = match matter {
            Matter::Distress => &self.distress_line,
            Matter::VerificationCode | Matter::Money => return None,
            _ => &self.holding_line,
        };
        let fits = |line: &&String| line.contains(is_chinese) == said.contains(is_chinese);
        let line = lines.iter().find(fits).filter(|_| said.contains(char::is_alphabetic)).or(lines.first());
        line.map(String::as_str).filter(|line| !line.trim().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_suits_the_matter_and_the_script() {
        let settings = QuestionSettings {
            holding_line: vec!["记下了".into(), "Noted".into()],
            distress_line: vec!["很急".into()],
            ..QuestionSettings::default()
        };
        let line = |matter, said| settings.line_for(matter, said);
        assert_eq!(
            [line(Matter::Escalation, "C1 怎么除垢"), line(Matter::Question, "when?")],
            [Some("记下了"), Some("Noted")]
        );
        assert_eq!([line(Matter::Unreadable, ""), line(Matter::Distress, "help")], [Some("记下了"), Some("很急")]);
        assert_eq!([line(Matter::Money, "借钱"), line(Matter::VerificationCode, "验证码")], [None, None]);
    }
}
