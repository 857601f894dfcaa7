//! The owner's commands: the only way, beside the config, to change what the daemon does.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::desk::{Desk, pause_flag};
use crate::domain::answer::Answer;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::store::Turn;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    Pause {
        person: Option<String>,
    },
    Resume {
        person: Option<String>,
    },
    /// `version` counts the held drafts before this one, so that none is approved unseen.
    Approve {
        turn: i64,
        version: u32,
    },
    Edit {
        turn: i64,
        version: u32,
        text: String,
    },
    Reject {
        turn: i64,
        version: u32,
    },
    Resolve {
        turn: i64,
        resolution: Resolution,
    },
    Reanchor {
        person: String,
    },
    Send {
        person: String,
        channel: Option<String>,
        text: String,
        request_id: Option<String>,
    },
    /// The context of a turn that waits for an external draft.
    Load {
        turn: i64,
    },
    HandIn {
        turn: i64,
        answer: Box<Answer>,
    },
    /// Someone's merged history, as their external agent may have it.
    History {
        person: String,
        limit: usize,
    },
    Task {
        task: i64,
        verdict: super::tasks::Verdict,
    },
    Correct {
        person: String,
        correction: Correction,
    },
    Forget {
        person: String,
    },
    Decide {
        proposal: i64,
        signature: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resolution {
    Sent,
    NotSent,
    Retry,
    Dismiss,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub add_facts: Vec<String>,
    pub remove_facts: Vec<i64>,
    pub confirm_facts: Vec<i64>,
    pub summary: Option<String>,
    /// The other person, and what this one is to them; `None` removes the relation.
    pub relations: Vec<(String, Option<String>)>,
}

impl Command {
    /// These rewrite what a channel is working from, so they wait until none is working.
    pub fn needs_quiet(&self) -> bool {
        matches!(self, Self::Reanchor { .. } | Self::Forget { .. } | Self::Resolve { .. })
    }
}

impl Desk<'_> {
    pub fn obey(&self, command: &Command) -> Result<Value> {
        let reply = self.store.write(|| self.apply(command))?;
        if matches!(command, Command::Forget { .. }) {
            self.store.scrub()?;
        }
        Ok(reply)
    }

    fn apply(&self, command: &Command) -> Result<Value> {
        match command {
            Command::Pause { person } => self.set_paused(person.as_deref(), true),
            Command::Resume { person } => self.set_paused(person.as_deref(), false),
            Command::Approve { turn, version } => self.with_turn(*turn, |turn| self.approve(turn, *version)),
            Command::Edit { turn, version, text } => self.with_turn(*turn, |turn| self.edit(turn, *version, text)),
            Command::Reject { turn, version } => self.with_turn(*turn, |turn| {
                super::verdicts::check_held(turn, *version)?;
                self.close(turn, Outcome::Rejected, Actor::Manual, json!({}))
            }),
            Command::Resolve { turn, resolution } => self.with_turn(*turn, |turn| self.resolve(turn, *resolution)),
            Command::Reanchor { person } => self.reanchor(person),
            Command::Send { person, channel, text, request_id } => {
                self.start_message(person, channel.as_deref(), text, request_id.as_deref())
            }
            Command::Load { turn } => self.load_external(&mut self.store.turn(*turn)?),
            Command::HandIn { turn, answer } => self.with_turn(*turn, |turn| self.hand_in(turn, answer)),
            Command::History { person, limit } => self.external_history(person, *limit),
            Command::Task { task, verdict } => self.decide_task(*task, *verdict),
            Command::Correct { person, correction } => self.correct(person, correction),
            Command::Forget { person } => self.forget(person),
            Command::Decide { proposal, signature } => {
                Ok(json!({"proposal": proposal, "status": self.decide_proposal(*proposal, signature.as_deref())?}))
            }
        }
    }

    fn with_turn(&self, id: i64, change: impl FnOnce(&mut Turn) -> Result<()>) -> Result<Value> {
        let mut turn = self.store.turn(id)?;
        change(&mut turn)?;
        Ok(json!(crate::views::turns::TurnStatus::of(&turn)))
    }

    fn set_paused(&self, person: Option<&str>, paused: bool) -> Result<Value> {
        person.map(|id| self.config.party(id)).transpose()?;
        self.store.set_flag(&pause_flag(person), paused)?;
        self.store.note_event(
            None,
            if paused { "paused" } else { "resumed" },
            Actor::Manual,
            json!({"person": person}),
            self.now(),
        )?;
        Ok(json!({"person": person, "paused": person.map_or(Ok(paused), |id| self.is_paused(id))?}))
    }
}
