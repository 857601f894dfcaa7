//! Pushing stored alerts: oldest first, one at a time on each route, until each has gone.

use anyhow::Result;
use jiff::SignedDuration;

use super::desk::Desk;
use super::{Daemon, Event, wiring};
use crate::alert::{Outline, Push, RouteKind, Unpushed};
use crate::domain::lifecycle::Wait;
use crate::domain::message::Kind;
use crate::domain::notice::Notice;
use crate::domain::text::shorten;
use crate::store::{Alert, Code, PushStatus};
use crate::system::runtime;

const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(10);
const TOO_OLD: SignedDuration = SignedDuration::from_hours(72);

pub struct Pushed {
    route: RouteKind,
    alert: i64,
    tries: u32,
    outcome: Result<(), Unpushed>,
}

impl Daemon {
    pub(super) fn push_alerts(&mut self) -> Result<()> {
        let now = self.clock.now();
        for kind in self.config.alerts.routes() {
            while !self.pushing.contains(&kind)
                && let Some(due) = self.store.due_push(kind.word(), now, now + LONGEST_BACK_OFF)?
            {
                let push = self.desk().compose(due.alert, due.status == PushStatus::Pushing)?;
                let key = (due.alert, kind.word());
                let Some((push, route)) = push.zip(wiring::route(&self.config, kind, &self.clock)) else {
                    self.store.set_push(key, PushStatus::Dropped, None, None)?;
                    continue;
                };
                self.store.set_push(key, PushStatus::Pushing, Some(now), None)?;
                self.pushing.insert(kind);
                self.in_background(move || {
                    Event::Pushed(Pushed {
                        route: kind,
                        alert: due.alert,
                        tries: due.tries,
                        outcome: runtime::wait(route.push(&push)),
                    })
                });
            }
        }
        Ok(())
    }

    pub(super) fn take_pushed(&mut self, Pushed { route, alert, tries, outcome }: &Pushed) -> Result<()> {
        let back_off = (SignedDuration::from_secs(2) * 2_i32.pow((*tries).min(9))).min(LONGEST_BACK_OFF);
        let (status, next_at) = match outcome {
            Ok(()) => (PushStatus::Pushed, None),
            Err(Unpushed::TryAgain(_)) => (PushStatus::Waiting, Some(self.clock.now() + back_off)),
            Err(Unpushed::Unknown(_)) => (PushStatus::Unknown, None),
        };
        let fault = outcome.as_ref().err().map(ToString::to_string);
        tracing::info!(alert, %route, %status, fault, "push");
        self.store.write(|| {
            self.store.set_push((*alert, route.word()), status, next_at, fault.as_deref())?;
            if outcome.is_ok() { self.store.hasten_pushes(route.word()) } else { Ok(()) }
        })?;
        self.pushing.remove(route);
        Ok(())
    }
}

fn line_of(outline: &Outline) -> String {
    let ids: Vec<String> = [
        outline.person.clone(),
        outline.turn.map(|turn| format!("turn {turn}")),
        outline.task.map(|task| format!("task {task}")),
        outline.topic.clone(),
    ]
    .into_iter()
    .flatten()
    .collect();
    let headline = outline.notice.headline();
    if ids.is_empty() { headline.to_owned() } else { format!("{headline} ({})", ids.join(", ")) }
}

impl Desk<'_> {
    /// `None` if the alert is no longer worth the owner's attention.
    fn compose(&self, id: i64, interrupted: bool) -> Result<Option<Push>> {
        let alert = self.store.alert(id)?;
        let story = match self.store.code_of(id)? {
            _ if self.now().duration_since(alert.at) > TOO_OLD => None,
            Some(code) => self.request_for_approval(&alert, &code)?,
            None if alert.notice == Notice::Urgent || alert.notice == Notice::Escalated => {
                Some(format!("{}{}", self.quote_messages(alert.turn)?, alert.detail))
            }
            None => Some(alert.detail.clone()),
        };
        let Alert { at, notice, person, turn, task, topic, .. } = alert;
        let mut outline = Outline {
            id: format!("{}-{id}", at.as_second()),
            at,
            notice,
            person,
            turn,
            task,
            topic,
            line: String::new(),
        };
        outline.line = line_of(&outline);
        Ok(story.map(|story| {
            let time = at.to_zoned_datetime(self.local.time_zone().clone()).time();
            let text = format!("[{id}] {}\n{story}", outline.line);
            Push { private_text: self.config.identity.sign(&text, time).text().to_owned(), outline, interrupted }
        }))
    }

    /// `None` once that version has been decided or replaced.
    fn request_for_approval(&self, alert: &Alert, Code { code, version, .. }: &Code) -> Result<Option<String>> {
        if let Some(task) = alert.task.map(|id| self.store.task(id)).transpose()? {
            let values: String = task.fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
            let asker = task.requester.as_deref().unwrap_or_default();
            let waiting = task.awaits_approval_of(*version);
            return Ok(waiting.then(|| format!("From: {asker}\n{values}Answer: ok {code} / no {code}")));
        }
        let Some(turn) = alert.turn.map(|id| self.store.turn(id)).transpose()? else { return Ok(None) };
        let waiting = turn.waiting == Some(Wait::Approval) && turn.progress.holds == version + 1;
        let (said, draft) = (self.quote_messages(alert.turn)?, turn.progress.draft.unwrap_or_default());
        let (name, channel, why) = (&turn.address.handle, &turn.address.channel, &alert.detail);
        Ok(waiting.then(|| {
            format!(
                "{name} on {channel}; {why}\n{said}Draft: {draft}\nAnswer: ok {code} / no {code} / edit {code} new text"
            )
        }))
    }

    /// Each on one marked line, so that no message can pass for a part of the alert.
    fn quote_messages(&self, turn: Option<i64>) -> Result<String> {
        let records = turn.map(|turn| self.store.messages_of(turn)).transpose()?.unwrap_or_default();
        let lines = records[records.len().saturating_sub(5)..].iter().map(|record| match record.message.kind {
            Kind::Text => {
                format!("> {}\n", shorten(&record.message.text.split_whitespace().collect::<Vec<_>>().join(" "), 300))
            }
            kind => format!("> [{kind}]\n"),
        });
        Ok(lines.collect())
    }
}
