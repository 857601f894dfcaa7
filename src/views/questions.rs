//! What the owner owes, and the follow-ups that are set.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::history::one_line;
use crate::domain::follow_up::{FollowUp, FollowUpStatus};
use crate::domain::history::Record;
use crate::domain::ids::{FollowUpId, QuestionId};
use crate::domain::intent::reads_as;
use crate::domain::language::Language;
use crate::domain::media::Unopened;
use crate::domain::message::{Kind, Message};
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

/// Only the ledger has that, since the picture was opened and another agent may yet see it.
fn left_out_a_picture(store: &Store, question: &Question) -> Result<bool> {
    for (turn, _) in store.turns_of_question(question.id)? {
        if store.ledger_of(turn)?.iter().any(|row| row.detail["why"] == Unopened::NotShown.word()) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl QuestionLine {
    pub fn of(store: &Store, language: Language, question: Question) -> Result<Self> {
        let messages = store.messages_of_question(question.id)?;
        let is_unexplained = question.matter == Matter::Unreadable && question.text.is_none();
        let is_wordless = |record: &Record| record.is_read_from_a_picture() && record.message.text.is_empty();
        // Beside another cause, a picture with no text may well have been seen.
        let left_out = (is_unexplained && left_out_a_picture(store, &question)?).then_some(Unopened::NotShown);
        let has_a_cause = left_out.is_some() || messages.iter().any(|record| record.unopened().is_some());
        let unseen = (!has_a_cause).then_some(Unopened::NoText);
        let general = wording::questions::question(language, &question);
        let is_unreadable =
            |message: &Message| !message.kind.is_a_medium() && !matches!(reads_as(message), Kind::Text | Kind::Sticker);
        let mut causes = Vec::from_iter(left_out.map(|why| wording::media::unopened(language, why)));
        for record in messages.iter().filter(|_| is_unexplained) {
            let why = record.unopened().or(unseen.filter(|_| is_wordless(record)));
            let cause = why.map(|why| wording::media::unopened(language, why));
            let cause = cause.or_else(|| is_unreadable(&record.message).then(|| general.clone()));
            let new = cause.filter(|cause| !causes.contains(cause));
            causes.extend(new);
        }
        let joint = if language == Language::Chinese { "；" } else { "; " };
        Ok(Self {
            question: if causes.is_empty() { general } else { causes.join(joint) },
            messages: messages.iter().map(one_line).collect(),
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
