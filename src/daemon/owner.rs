//! The owner's commands: the only way, beside the config, to change what the daemon does.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::desk::{Desk, pause_flag};
use crate::domain::answer::Answer;
use crate::domain::lifecycle::{Actor, Outcome, State, Step};
use crate::domain::memory::Claim;
use crate::domain::message::Address;
use crate::domain::policy::{Mode, Party};
use crate::domain::send::{Evidence, SendStatus};
use crate::store::{Chat, Progress, Turn};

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
            Command::Reject { turn } => {
                self.with_turn(*turn, |turn| self.close(turn, Outcome::Rejected, Actor::Manual, json!({})))
            }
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
        Ok(json!(super::status::TurnStatus::of(&turn)))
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

    fn approve(&self, turn: &mut Turn, version: u32) -> Result<()> {
        check_held(turn, version)?;
        (turn.progress.approved, turn.waiting, turn.not_before) = (true, None, None);
        self.store.save_progress(turn)?;
        self.note(turn, "approved", Actor::Manual, json!({}))
    }

    fn edit(&self, turn: &mut Turn, version: u32, text: &str) -> Result<()> {
        check_held(turn, version)?;
        let review = self.review(self.config.party(&turn.party)?, text, None)?;
        ensure!(review.lets_through(), "the gates refuse that text: {}", review.objections().join("; "));
        turn.progress.drop_draft();
        turn.progress.revision += 1;
        (turn.progress.by_owner, turn.progress.approved) = (true, true);
        self.step(turn, Step::Redraft, Actor::Manual, json!({"edited": true}))?;
        self.set_draft(turn, text, "owner")
    }

    fn resolve(&self, turn: &mut Turn, resolution: Resolution) -> Result<()> {
        let id = turn.id;
        ensure!(turn.state == State::Blocked, "turn {id} is {}, not blocked", turn.state);
        let unknown = self.store.attempts_of(id)?.pop().filter(|attempt| attempt.status != SendStatus::NotSent);
        match (resolution, unknown) {
            (Resolution::Sent, Some(attempt)) => {
                self.store.settle_attempt(attempt.id, SendStatus::Confirmed, None)?;
                self.step(
                    turn,
                    Step::Confirm(&Evidence::from([("owner".to_owned(), true.into())])),
                    Actor::Manual,
                    json!({}),
                )?;
                self.write_back(turn)
            }
            (Resolution::NotSent, Some(attempt)) => {
                self.store.settle_attempt(attempt.id, SendStatus::NotSent, None)?;
                self.close(turn, Outcome::Dismissed, Actor::Manual, json!({"send": SendStatus::NotSent}))
            }
            (_, Some(_)) => {
                bail!("the reply of turn {id} may have gone out; look at the chat, then say --sent or --not-sent")
            }
            (Resolution::Sent | Resolution::NotSent, None) => {
                bail!("turn {id} has no unknown send; say --retry or --dismiss")
            }
            (Resolution::Dismiss, None) => self.close(turn, Outcome::Dismissed, Actor::Manual, json!({})),
            (Resolution::Retry, None) => {
                let old = std::mem::take(&mut turn.progress);
                let own = turn.request_id.is_some() || old.template;
                turn.progress = Progress {
                    draft: old.draft.filter(|_| own),
                    by_owner: own && !old.template,
                    template: old.template,
                    sealed: old.template,
                    task: old.task,
                    request_digest: old.request_digest,
                    revision: old.revision + 1,
                    holds: old.holds,
                    ..Progress::default()
                };
                turn.not_before = None;
                self.step(turn, Step::Retry, Actor::Manual, json!({}))
            }
        }
    }

    /// Takes the person's troubled chats as they are now: what they show becomes history.
    fn reanchor(&self, person: &str) -> Result<Value> {
        let chats = self
            .config
            .party(person)?
            .addresses
            .iter()
            .map(|address| self.store.chat(address))
            .collect::<Result<Vec<_>>>()?;
        let troubled: Vec<Chat> = chats.into_iter().filter(|chat| chat.concern.is_some()).collect();
        ensure!(!troubled.is_empty(), "no chat of `{person}` needs re-anchoring");
        for chat in &troubled {
            self.store.save_chat(&Chat { cursor: None, anchor: None, concern: None, ..chat.clone() })?;
            self.store.note_event(Some(chat.id), "re-anchored", Actor::Manual, json!({}), self.now())?;
            // Their messages were read from a chat that may not be the one now trusted.
            for mut turn in self.store.unsettled_in(chat.id)?.into_iter().filter(|turn| !turn.attempted) {
                self.close(&mut turn, Outcome::LeftToOwner, Actor::Manual, json!({"why": "the chat was re-anchored"}))?;
            }
        }
        Ok(json!({"person": person, "reanchored": troubled.len()}))
    }

    fn start_message(
        &self,
        person: &str,
        channel: Option<&str>,
        text: &str,
        request_id: Option<&str>,
    ) -> Result<Value> {
        let party = self.config.party(person)?;
        let body = self.config.identity.unsigned(text);
        let digest = hex::encode(Sha256::digest(format!("{request_id:?}\0{person}\0{body}")));
        if let Some(earlier) = request_id.map(|id| self.store.turn_by_request(id)).transpose()?.flatten() {
            let same = earlier.progress.request_digest == Some(digest)
                && channel.is_none_or(|channel| channel == earlier.address.channel);
            ensure!(same, "that request id was already used with another text or recipient");
            return Ok(json!(super::status::TurnStatus::of(&earlier)));
        }
        ensure!(party.mode != Mode::ReadOnly, "`{person}` is in read-only mode, in which nothing is sent");
        let address = self.address_for(party, channel)?;
        let made_up = format!("owner-{}-{:08x}", self.now().as_millisecond(), fastrand::u32(..));
        let mut turn = self.store.begin_turn(
            &self.store.chat(address)?,
            None,
            party.mode,
            Some(request_id.unwrap_or(&made_up)),
            self.now(),
        )?;
        turn.progress =
            Progress { draft: Some(body), by_owner: true, request_digest: Some(digest), ..Progress::default() };
        self.store.save_progress(&turn)?;
        Ok(json!(super::status::TurnStatus::of(&turn)))
    }

    /// The enabled handle that was used last, on `channel` if one is named.
    pub(super) fn address_for<'a>(&self, party: &'a Party, channel: Option<&str>) -> Result<&'a Address> {
        let enabled = self.config.channels();
        let usable = party.addresses.iter().filter(|address| {
            enabled.contains(&address.channel.as_str()) && channel.is_none_or(|channel| channel == address.channel)
        });
        let history = self.store.history(&party.id, 50)?;
        let last_use = |address: &&Address| history.iter().rposition(|record| record.address == **address);
        usable
            .rev()
            .max_by_key(last_use)
            .with_context(|| format!("`{}` has no handle on an enabled channel of that name", party.id))
    }

    fn correct(&self, person: &str, correction: &Correction) -> Result<Value> {
        self.config.party(person)?;
        for fact in correction.remove_facts.iter().chain(&correction.confirm_facts) {
            ensure!(self.store.facts(person)?.iter().any(|known| known.id == *fact), "`{person}` has no fact {fact}");
        }
        correction.remove_facts.iter().try_for_each(|fact| self.store.remove_fact(*fact))?;
        correction.confirm_facts.iter().try_for_each(|fact| self.store.set_disputed(*fact, false))?;
        for text in &correction.add_facts {
            self.store.add_fact(person, &Claim { text: text.clone(), ..Claim::default() })?;
        }
        self.store.remember(person, correction.summary.as_deref(), None, self.now())?;
        for (other, relation) in &correction.relations {
            ensure!(
                !self.config.party(other)?.group && !self.config.party(person)?.group,
                "only people can be related; a group must not learn private matters"
            );
            self.store.relate(person, relation.as_deref(), other)?;
        }
        self.store.note_event(None, "corrected", Actor::Manual, json!({"person": person}), self.now())?;
        Ok(json!({"person": person, "corrected": true}))
    }

    fn forget(&self, person: &str) -> Result<Value> {
        // Someone taken off the list can still be forgotten.
        let chats: Vec<Chat> = self.store.chats()?.into_iter().filter(|chat| chat.party == person).collect();
        ensure!(
            !chats.is_empty() || !self.store.history(person, 1)?.is_empty(),
            "nothing is stored under the id `{person}`"
        );
        for chat in chats {
            for mut turn in self.store.unsettled_in(chat.id)?.into_iter().filter(|turn| !turn.attempted) {
                self.close(&mut turn, Outcome::Dismissed, Actor::Manual, json!({"why": "forgotten"}))?;
            }
        }
        self.store.forget(person, self.now())?;
        self.store.note_event(None, "forgotten", Actor::Manual, json!({"person": person}), self.now())?;
        Ok(json!({"person": person, "forgotten": true}))
    }
}

pub(super) fn check_held(turn: &Turn, version: u32) -> Result<()> {
    ensure!(
        turn.state == State::Gated && !turn.attempted && turn.progress.hold.is_some(),
        "turn {} is {} and has no draft waiting for approval",
        turn.id,
        turn.state
    );
    ensure!(
        version == turn.progress.holds.saturating_sub(1),
        "the draft of turn {} has been rewritten; `drafts` shows the new one under a new id",
        turn.id
    );
    Ok(())
}
