//! Pushing stored alerts: urgent ones first and then the oldest, until each has gone.

use std::collections::HashMap;

use anyhow::Result;
use jiff::SignedDuration;
use jiff::civil::Time;

use crate::config::Config;
use crate::domain::backoff::Backoff;
use crate::domain::ids::AlertId;
use crate::domain::notice::Notice;
use crate::domain::push::{Outline, Push, RouteKind, Unpushed};
use crate::engine::port::{Call, Effect, Outside, Pushed};
use crate::engine::scope::{Resources, Scope};
use crate::store::{Alert, Code, Mark, PushStatus};
use crate::wording::alerts as wording;

pub(super) const AFTER_FAILURE: Backoff = Backoff::seconds(2, 2, 600);
const TOO_OLD: SignedDuration = SignedDuration::from_hours(72);

/// The pushes under way, by route and whether they are urgent: an urgent one does not wait for a slow one.
#[derive(Default)]
pub struct Pushes(HashMap<(RouteKind, bool), AlertId>);

impl Pushes {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn start_due(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        let (store, now) = (&resources.store, resources.clock.now());
        let lanes = resources.config.alerts.routes().into_iter().flat_map(|route| [(route, true), (route, false)]);
        for (route, urgent) in lanes {
            while !self.0.contains_key(&(route, true))
                && !self.0.contains_key(&(route, urgent))
                && let Some(due) = store.due_push(route.word(), urgent, now, now + AFTER_FAILURE.cap)?
            {
                let key = (due.alert, route.word());
                let push = compose(&resources.scope(), due.alert, due.status == PushStatus::Pushing)?;
                let Some(push) = super::digests::fill_in(&resources.scope(), due.alert, push)? else {
                    store.set_push(key, PushStatus::Dropped, None, None)?;
                    continue;
                };
                store.set_push(key, PushStatus::Pushing, Some(now), None)?;
                self.0.insert((route, urgent), due.alert);
                let call = Call::Push { route, alert: due.alert, tries: due.tries, push };
                outside.start(Effect::Call(call.into()), &resources.config);
            }
        }
        Ok(())
    }

    pub fn take(&mut self, scope: &Scope, Pushed { route, alert, tries, outcome }: &Pushed) -> Result<()> {
        let (status, next_at) = match outcome {
            Ok(()) => (PushStatus::Pushed, None),
            Err(Unpushed::TryAgain(_)) => (PushStatus::Waiting, Some(scope.now() + AFTER_FAILURE.after(*tries))),
            Err(Unpushed::Unknown(_)) => (PushStatus::Unknown, None),
        };
        let fault = outcome.as_ref().err().map(ToString::to_string);
        tracing::info!(alert = alert.0, %route, %status, fault, "push");
        scope.store.write(|| {
            scope.store.set_push((*alert, route.word()), status, next_at, fault.as_deref())?;
            if outcome.is_ok() { scope.store.hasten_pushes(route.word()) } else { Ok(()) }
        })?;
        self.0.retain(|(lane, _), pushing| (lane, &*pushing) != (route, alert));
        Ok(())
    }
}

/// `None` if the alert is no longer worth the owner's attention.
fn compose(scope: &Scope, id: AlertId, interrupted: bool) -> Result<Option<Push>> {
    let alert = scope.store.alert(id)?;
    let story = match (scope.store.code_of(id)?, alert.turn) {
        _ if scope.store.believed(scope.now())?.duration_since(alert.at) > TOO_OLD => None,
        (Some(code), _) => request_for_approval(scope, &alert, &code)?,
        (None, Some(turn)) if matches!(alert.notice, Notice::Urgent | Notice::Escalated) => {
            Some(wording::quote(&scope.store.messages_of(turn)?) + &wording::cause(&alert.cause))
        }
        (None, _) => Some(wording::cause(&alert.cause)),
    };
    let Some(story) = story else { return Ok(None) };
    let Alert { at, notice, person, turn, task, topic, .. } = alert;
    // Numbers start again in a new store, and go back in a restored one.
    let made = format!("{:?} {}", scope.store.mark(Mark::Tag)?, at.as_millisecond());
    let tag = xxhash_rust::xxh3::xxh3_64(made.as_bytes()) as u32;
    let unique = format!("{}-{id}-{tag:08x}", at.as_second());
    let outline = Outline { id: unique, at, notice, person, turn, task, topic, line: String::new() };
    let time = at.to_zoned_datetime(scope.local.time_zone().clone()).time();
    Ok(Some(Push { interrupted, ..finish(scope.config, outline, (&id.to_string(), tag), &story, time) }))
}

/// The self-chat knows an alert by its first line, which `number` and `tag` make unlike any other.
pub(super) fn finish(
    config: &Config,
    mut outline: Outline,
    (number, tag): (&str, u32),
    story: &str,
    time: Time,
) -> Push {
    outline.line = wording::line(&outline);
    let signed = config.identity.sign(&format!("[{number}] {} #{tag:08x}\n{story}", outline.line), time);
    Push { private_text: signed.text().to_owned(), outline, interrupted: false }
}

/// `None` once that version has been decided or replaced.
fn request_for_approval(scope: &Scope, alert: &Alert, Code { code, version, .. }: &Code) -> Result<Option<String>> {
    if let Some(task) = alert.task.map(|id| scope.store.task(id)).transpose()? {
        return Ok(task.awaits_approval_of(*version).then(|| wording::approve_task(&task, code)));
    }
    let Some(turn) = alert.turn.map(|id| scope.store.turn(id)).transpose()? else { return Ok(None) };
    let (waiting, messages) = (turn.hold().is_some() && turn.version() == *version, scope.store.messages_of(turn.id)?);
    Ok(waiting.then(|| wording::approve_draft(&turn.address, &alert.cause, &messages, turn.draft_text(), code)))
}
