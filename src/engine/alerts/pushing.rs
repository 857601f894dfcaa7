//! Pushing stored alerts: urgent ones first and then the oldest, until each has gone.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};

use super::{cards, digests, events, telling};
use crate::config::Config;
use crate::domain::backoff::Backoff;
use crate::domain::cause::Cause;
use crate::domain::ids::AlertId;
use crate::domain::language::Language;
use crate::domain::push::{Outline, Push, RouteKind, Unpushed};
use crate::domain::remote::Card;
use crate::engine::port::{Call, Effect, Outside, Pushed};
use crate::engine::scope::{Resources, Scope};
use crate::store::{Alert, DuePush, PushStatus};
use crate::wording::{alerts as wording, digest as digest_wording};

pub(super) const AFTER_FAILURE: Backoff = Backoff::seconds(2, 2, 600);
const TOO_OLD: SignedDuration = SignedDuration::from_hours(72);

/// The pushes under way, by route and whether they are urgent: an urgent one does not wait for a slow one.
#[derive(Default)]
pub struct Pushes(HashMap<(RouteKind, bool), AlertId>);

impl Pushes {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    /// By every route that needs no channel.
    pub fn start_due(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        let routes = resources.config.alerts.routes().into_iter().filter(|route| *route != RouteKind::WeChat);
        for (route, urgent) in routes.flat_map(|route| [(route, true), (route, false)]) {
            if !self.0.contains_key(&(route, true))
                && !self.0.contains_key(&(route, urgent))
                && let Some(Begun { alert, tries, push }) = begin(resources, route, urgent)?
            {
                self.0.insert((route, urgent), alert);
                outside.start(Effect::Call(Call::Push { route, alert, tries, push }.into()), &resources.config);
            }
        }
        Ok(())
    }

    pub fn take(&mut self, scope: &Scope, Pushed { route, alert, tries, outcome }: &Pushed) -> Result<()> {
        scope.store.write(|| record(scope, (*alert, *route), *tries, outcome))?;
        self.0.retain(|(lane, _), pushing| (lane, &*pushing) != (route, alert));
        Ok(())
    }
}

/// A try that is on disk, with the number of those before it.
pub(super) struct Begun {
    pub alert: AlertId,
    pub tries: u32,
    pub push: Push,
}

/// The first push that is due among the urgent ones, or among the rest.
pub(super) fn begin(resources: &Resources, route: RouteKind, urgent: bool) -> Result<Option<Begun>> {
    let (store, now) = (&resources.store, resources.clock.now());
    while let Some(due) = first_due(resources, route, urgent)? {
        let key = (due.alert, route.word());
        let Some(push) = compose(&resources.scope(), (due.alert, route), due.status == PushStatus::Pushing)? else {
            store.set_push(key, PushStatus::Dropped, None, None)?;
            continue;
        };
        store.set_push(key, PushStatus::Pushing, Some(now), None)?;
        return Ok(Some(Begun { alert: due.alert, tries: due.tries, push }));
    }
    Ok(None)
}

/// Stores how a try ended, and gives when the next is due.
pub(super) fn record(
    scope: &Scope,
    (alert, route): (AlertId, RouteKind),
    tries: u32,
    outcome: &Result<(), Unpushed>,
) -> Result<Option<Timestamp>> {
    let (status, next_at) = match outcome {
        Ok(()) => (PushStatus::Pushed, None),
        Err(Unpushed::TryAgain(_)) => (PushStatus::Waiting, Some(scope.now() + AFTER_FAILURE.after(tries))),
        Err(Unpushed::Unknown(_)) => (PushStatus::Unknown, None),
    };
    let fault = outcome.as_ref().err().map(ToString::to_string);
    tracing::info!(alert = alert.0, %route, %status, fault, "push");
    scope.store.set_push((alert, route.word()), status, next_at, fault.as_deref())?;
    events::settle_joined(scope, (alert, route), status, next_at)?;
    if outcome.is_ok() {
        scope.store.hasten_pushes(route.word())?;
    }
    Ok(next_at)
}

/// Quiet hours are worked out anew each time, since the config may have changed them.
pub(super) fn first_due(resources: &Resources, route: RouteKind, urgent: bool) -> Result<Option<DuePush>> {
    let (store, now, mut after) = (&resources.store, resources.clock.now(), AlertId(0));
    while let Some(due) = store.due_push(route.word(), urgent, after, now, now + AFTER_FAILURE.cap)? {
        if urgent || !events::is_hushed(&resources.scope(), &store.alert(due.alert)?) {
            return Ok(Some(due));
        }
        after = due.alert;
    }
    Ok(None)
}

/// `None` if the alert is no longer worth the owner's attention.
fn compose(scope: &Scope, (id, route): (AlertId, RouteKind), interrupted: bool) -> Result<Option<Push>> {
    let alert = scope.store.alert(id)?;
    if scope.store.believed(scope.now())?.duration_since(alert.at) > TOO_OLD || events::is_moot(scope, &alert)? {
        return Ok(None);
    }
    let language = scope.config.language;
    let mut card = Card::default();
    let (story, digest) = if let Cause::Digest(order) = &alert.cause {
        let Some(digest) = digests::ordered(scope, order, alert.at)? else { return Ok(None) };
        (digest_wording::for_a_phone(language, &digest, scope.now()), Some(digest))
    } else {
        let joined = events::join(scope, (id, route))?;
        if route == RouteKind::Telegram {
            card = cards::card(scope, (id, &alert), &joined)?;
        }
        (telling::tell(scope, (id, &alert), &joined)?, None)
    };
    let tag = cards::tag_of(scope, &alert)?;
    let Alert { at, notice, person, turn, task, topic, .. } = alert;
    let unique = format!("{}-{id}-{tag:08x}", at.as_second());
    let outline = Outline { id: unique, at, notice, person, turn, task, topic, line: String::new() };
    let time = at.to_zoned_datetime(scope.local.time_zone().clone()).time();
    let mut push = Push { interrupted, card, ..finish(scope.config, outline, (&id.to_string(), tag), &story, time) };
    // The owner's chat knows an earlier try by its first line, so counts that may change stay out of that.
    if let Some(digest) = digest {
        push.outline.line = digest_wording::outline(language, &digest);
        push.outline.topic = Some(digest_wording::counts(Language::English, &digest));
    }
    Ok(Some(push))
}

/// The self-chat knows an alert by its first line, which `number` and `tag` make unlike any other.
pub(super) fn finish(
    config: &Config,
    mut outline: Outline,
    (number, tag): (&str, u32),
    story: &str,
    time: Time,
) -> Push {
    outline.line = wording::line(config.language, &outline);
    let signed = config.identity.sign(&format!("[{number}] {} #{tag:08x}\n{story}", outline.line), time);
    Push { private_text: signed.text().to_owned(), outline, interrupted: false, card: Card::default() }
}
