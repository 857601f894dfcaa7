//! What the owner owes, and the turns that belong to each item.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::{Millis, address, stored_as_word, time};
use crate::domain::history::Record;
use crate::domain::ids::{ChatId, MessageId, QuestionId, TurnId};
use crate::domain::question::{Matter, Question, QuestionStatus};
use crate::domain::turn::Turn;

stored_as_word!(Matter, QuestionStatus);

impl Store {
    fn questions(&self, condition: &str, values: impl Params) -> Result<Vec<Question>> {
        let sql = format!(
            "SELECT q.*, t.party, t.sender, channel, handle, is_group
             FROM questions q CROSS JOIN turns t ON t.id = q.turn CROSS JOIN chats ON chats.id = q.chat WHERE {condition}"
        );
        self.all(&sql, values, |row| {
            Ok(Question {
                id: row.get("id")?,
                chat: row.get("chat")?,
                address: address(row)?,
                party: row.get("party")?,
                sender: row.get("sender")?,
                matter: row.get("matter")?,
                text: row.get("text")?,
                code: row.get("code")?,
                status: row.get("status")?,
                opened_at: time(row, "opened_at")?,
                asked_at: time(row, "asked_at")?,
            })
        })
    }

    pub fn question(&self, id: QuestionId) -> Result<Question> {
        self.questions("q.id = ?", [id])?.pop().with_context(|| format!("there is no question {id}"))
    }

    pub fn question_by_code(&self, code: &str) -> Result<Option<Question>> {
        Ok(self.questions("code = ?", [code])?.pop())
    }

    pub fn question_of(&self, turn: TurnId) -> Result<Option<Question>> {
        Ok(self.questions("q.id = (SELECT question FROM question_turns WHERE turn = ?)", [turn])?.pop())
    }

    /// The urgent ones first, and then the oldest.
    pub fn open_questions(&self) -> Result<Vec<Question>> {
        let mut open = self.questions("status = 'open'", [])?;
        open.sort_by_key(|question| (!question.matter.is_urgent(), question.id));
        Ok(open)
    }

    pub fn open_questions_in(&self, chat: ChatId) -> Result<Vec<Question>> {
        self.questions("q.chat = ? AND status = 'open'", [chat])
    }

    /// Those opened by `time` that the owner has not been reminded of.
    pub fn questions_to_remind_of(&self, time: Timestamp) -> Result<Vec<Question>> {
        self.questions("status = 'open' AND NOT reminded AND opened_at <= ?", [Millis(time)])
    }

    pub fn set_reminded(&self, id: QuestionId) -> Result<()> {
        self.run("UPDATE questions SET reminded = 1 WHERE id = ?", [id]).map(drop)
    }

    pub fn add_question(&self, turn: &Turn, matter: Matter, code: &str, now: Timestamp) -> Result<Question> {
        let id = self.insert(
            "INSERT INTO questions (turn, chat, matter, code, status, opened_at, asked_at) VALUES (?, ?, ?, ?, ?, ?6, ?6)",
            params![turn.id, turn.chat, matter, code, QuestionStatus::Open, Millis(now)],
        )?;
        self.question(QuestionId(id))
    }

    pub fn save_question(&self, Question { id, matter, text, status, asked_at, .. }: &Question) -> Result<()> {
        let sql = "UPDATE questions SET matter = ?, text = ?, status = ?, asked_at = ? WHERE id = ?";
        self.run(sql, params![matter, text, status, Millis(*asked_at), id]).map(drop)
    }

    /// Gives whether the turn, or its message `through`, is new to the item.
    pub fn link_turn(&self, question: QuestionId, turn: TurnId, through: Option<MessageId>) -> Result<bool> {
        let sql = "INSERT INTO question_turns (turn, question, through) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET through = ?3 WHERE through < ?3";
        Ok(self.run(sql, params![turn, question, through])? > 0)
    }

    /// Oldest first, each with the newest of its messages that the item has taken in.
    pub fn turns_of_question(&self, question: QuestionId) -> Result<Vec<(TurnId, Option<MessageId>)>> {
        let sql = "SELECT turn, through FROM question_turns WHERE question = ? ORDER BY turn";
        self.all(sql, [question], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn messages_of_question(&self, question: QuestionId) -> Result<Vec<Record>> {
        let messages = self.turns_of_question(question)?.into_iter().map(|(turn, _)| self.messages_of(turn));
        Ok(messages.collect::<Result<Vec<_>>>()?.concat())
    }
}
