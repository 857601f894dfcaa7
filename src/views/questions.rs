//! What the owner owes, and the follow-ups that are set.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::history::one_line;
use crate::domain::follow_up::{FollowUp, FollowUpStatus};
use crate::domain::ids::{FollowUpId, QuestionId};
use crate::domain::language::Language;
use crate::domain::question::{Matter, Question, QuestionStatus};
use crate::store::Store;
use crate::wording;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct QuestionLine {
    pub id: QuestionId,
    pub code: String,
    pub person: String,
    pub channel: String,
    pub kind: Matter,
    pub urgent: bool,
    pub status: QuestionStatus,
    /// When it was opened.
    pub at: Timestamp,
    pub question: String,
    /// What the other side wrote, each on one line.
    pub messages: Vec<String>,
}

impl QuestionLine {
    pub fn of(store: &Store, language: Language, question: Question) -> Result<Self> {
        Ok(Self {
            question: wording::questions::question(language, &question),
            messages: store.messages_of_question(question.id)?.iter().map(one_line).collect(),
            id: question.id,
            code: question.code,
            person: question.party,
            channel: question.address.channel,
            kind: question.matter,
            urgent: question.matter.is_urgent(),
            status: question.status,
            at: question.opened_at,
        })
    }
}

/// The urgent ones first, and then the oldest.
pub fn open_questions(store: &Store, language: Language) -> Result<Vec<QuestionLine>> {
    store.open_questions()?.into_iter().map(|question| QuestionLine::of(store, language, question)).collect()
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FollowUpLine {
    pub id: FollowUpId,
    pub person: String,
    pub channel: String,
    pub at: Timestamp,
    pub about: String,
    pub by_owner: bool,
    pub status: FollowUpStatus,
}

impl From<FollowUp> for FollowUpLine {
    fn from(FollowUp { id, address, party, about, due_at, by_owner, status, .. }: FollowUp) -> Self {
        Self { id, person: party, channel: address.channel, at: due_at, about, by_owner, status }
    }
}
