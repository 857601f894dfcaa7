//! What every step works with: the store, the config, and one reading of the clock.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};

use crate::alert::RouteKind;
use crate::config::Config;
use crate::domain::lifecycle::{Actor, Outcome, Reason, Step, Wait};
use crate::domain::notice::Notice;
use crate::domain::policy::Party;
use crate::store::{Alert, Store, Turn};

pub struct Desk<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub local: ZonedDateTime,
}

impl Desk<'_> {
    pub fn now(&self) -> Timestamp {
        self.local.timestamp()
    }

    /// `None` once the turn's chat is unlisted, or listed for someone else.
    pub fn party_of(&self, turn: &Turn) -> Option<&Party> {
        self.config.party_at(&turn.address).filter(|party| party.id == turn.party)
    }

    pub fn step(&self, turn: &mut Turn, step: Step, actor: Actor, detail: Value) -> Result<()> {
        self.store.step(turn, step, actor, detail, self.now())
    }

    pub fn note(&self, turn: &Turn, step: &str, actor: Actor, detail: Value) -> Result<()> {
        self.store.note(turn, step, actor, detail, self.now())
    }

    pub fn close(&self, turn: &mut Turn, outcome: Outcome, actor: Actor, detail: Value) -> Result<()> {
        self.store.write(|| {
            self.step(turn, Step::Close(outcome), actor, detail)?;
            match outcome {
                Outcome::Escalated => self.tell(turn, Notice::Escalated, "", "this one is for you to answer"),
                Outcome::LeftToOwner => {
                    self.tell(turn, Notice::Unanswered, "", "it came after you took over, and has no answer")
                }
                Outcome::Observed | Outcome::Skipped | Outcome::DryRun | Outcome::Unlisted | Outcome::Pasted
                    if turn.progress.marked_read =>
                {
                    self.tell(turn, Notice::Unanswered, "", &format!("it was marked read and not answered ({outcome})"))
                }
                _ => Ok(()),
            }
        })
    }

    pub fn block(&self, turn: &mut Turn, reason: Reason, why: &str) -> Result<()> {
        self.store.write(|| {
            self.step(turn, Step::Block(reason), Actor::Machine, json!({"why": why}))?;
            let notice = if reason == Reason::SendUnknown { Notice::SendUnknown } else { Notice::Blocked };
            self.tell(turn, notice, &self.now().to_string(), &format!("{reason}: {why}"))
        })
    }

    /// Records what a turn waits for, if that has changed.
    pub fn wait(&self, turn: &mut Turn, wait: Wait, until: Option<Timestamp>) -> Result<()> {
        let milliseconds = |time: Option<Timestamp>| time.map(Timestamp::as_millisecond);
        if turn.waiting == Some(wait) && milliseconds(turn.not_before) == milliseconds(until) {
            return Ok(());
        }
        self.store.write(|| {
            if turn.waiting != Some(wait) && wait != Wait::Settle {
                self.note(turn, "waiting", Actor::Machine, json!({"for": wait, "until": until}))?;
            }
            (turn.waiting, turn.not_before) = (Some(wait), until);
            self.store.save_progress(turn)
        })
    }

    /// Alerts the owner about a turn, once for each `occasion`.
    pub fn tell(&self, turn: &Turn, notice: Notice, occasion: &str, detail: &str) -> Result<()> {
        self.raise(occasion, &self.alert_about(turn, notice, detail)).map(drop)
    }

    pub fn alert(&self, notice: Notice, detail: &str) -> Alert {
        Alert { at: self.now(), notice, person: None, turn: None, task: None, topic: None, detail: detail.to_owned() }
    }

    pub fn alert_about(&self, turn: &Turn, notice: Notice, detail: &str) -> Alert {
        Alert { person: Some(turn.party.clone()), turn: Some(turn.id), ..self.alert(notice, detail) }
    }

    /// Stores an alert for pushing. Gives its id, unless the same was raised on this `occasion` before.
    pub fn raise(&self, occasion: &str, alert: &Alert) -> Result<Option<i64>> {
        let routes = self.config.alerts.routes().into_iter();
        let routes = routes.filter(|route| alert.notice != Notice::Answer || *route == RouteKind::SelfChat);
        let key = json!([alert.person, alert.turn, alert.task, occasion]).to_string();
        self.store.add_alert(&key, alert, &routes.map(RouteKind::word).collect::<Vec<_>>())
    }

    /// An alert that the owner can answer from the phone, for one `version` of its draft or task.
    pub fn ask_approval(&self, alert: &Alert, version: u32) -> Result<()> {
        self.raise(&version.to_string(), alert)?.map_or(Ok(()), |id| self.store.add_code(id, version))
    }

    pub fn tell_about(&self, party: Option<&str>, notice: Notice, occasion: &str, detail: &str) -> Result<()> {
        self.raise(occasion, &Alert { person: party.map(str::to_owned), ..self.alert(notice, detail) }).map(drop)
    }

    pub fn is_paused(&self, party: &str) -> Result<bool> {
        Ok(self.store.flag(&pause_flag(None))? || self.store.flag(&pause_flag(Some(party)))?)
    }
}

pub fn pause_flag(party: Option<&str>) -> String {
    party.map_or_else(|| "paused".to_owned(), |party| format!("paused:{party}"))
}
