//! Which alerts tell of one event, and so go as one; and which are held, or no longer worth pushing.

use anyhow::Result;
use jiff::Timestamp;

use crate::domain::cause::{Blockage, Cause, Hold};
use crate::domain::ids::AlertId;
use crate::domain::lifecycle::Outcome;
use crate::domain::notice::Notice;
use crate::domain::push::RouteKind;
use crate::domain::question::{Matter, Question};
use crate::domain::turn::{Errand, Turn};
use crate::engine::scope::Scope;
use crate::store::{Alert, PushStatus};

/// Whether it tells the owner that they owe an answer.
pub fn is_owed(cause: &Cause) -> bool {
    match cause {
        Cause::StillOwed => true,
        Cause::AnswerNotSent { outcome } => *outcome != Outcome::AnsweredByOwner,
        _ => cause.matter().is_some(),
    }
}

pub fn item_of(scope: &Scope, alert: &Alert) -> Result<Option<Question>> {
    Ok(alert.turn.map(|turn| scope.store.question_of(turn)).transpose()?.flatten())
}

/// Whether the alert about the turn's item has said all that `cause` would.
pub fn is_told_by_its_item(scope: &Scope, turn: &Turn, cause: &Cause) -> Result<bool> {
    let matter = || anyhow::Ok(scope.store.question_of(turn.id)?.filter(Question::is_open).map(|item| item.matter));
    Ok(match cause {
        Cause::MarkedRead { .. } => matter()?.is_some(),
        // An alert of distress does not wait for the burst to settle, so it has told of this draft ahead.
        Cause::DraftHeld { hold: Hold::Mode(_), version: 0 } => {
            turn.progress.errand == Some(Errand::Holding)
                && matter()? == Some(Matter::Distress)
                && !scope.store.untried_urgent_alerts()?.iter().any(|alert| alert.person.as_ref() == Some(&turn.party))
        }
        _ => false,
    })
}

/// Gives the alerts that go as a part of this push, and marks them so.
pub fn join(scope: &Scope, (id, route): (AlertId, RouteKind)) -> Result<Vec<(AlertId, Alert)>> {
    let joining = of_the_same_event(scope, (id, route), &[PushStatus::Waiting, PushStatus::Joining])?;
    for (other, _) in &joining {
        scope.store.set_push((*other, route.word()), PushStatus::Joining, Some(scope.now()), None)?;
    }
    Ok(joining)
}

/// Once a push has ended in `status`, its parts have gone, or are tried again with it. If it may not have gone, they go
/// by themselves.
pub fn settle_joined(
    scope: &Scope,
    (id, route): (AlertId, RouteKind),
    status: PushStatus,
    next_at: Option<Timestamp>,
) -> Result<()> {
    let (status, next_at) = match status {
        PushStatus::Pushed => (PushStatus::Joined, None),
        _ => (PushStatus::Waiting, next_at.or(Some(scope.now()))),
    };
    let joining = of_the_same_event(scope, (id, route), &[PushStatus::Joining])?;
    joining.iter().try_for_each(|(other, _)| scope.store.set_push((*other, route.word()), status, next_at, None))
}

fn of_the_same_event(
    scope: &Scope,
    (id, route): (AlertId, RouteKind),
    statuses: &[PushStatus],
) -> Result<Vec<(AlertId, Alert)>> {
    let first = &scope.store.alert(id)?;
    let item = if is_owed(&first.cause) { item_of(scope, first)?.map(|item| item.id) } else { None };
    let is_restored = matches!(first.cause, Cause::Restored);
    if item.is_none() && !is_restored {
        return Ok(Vec::new());
    }
    let mut joining = Vec::new();
    for (other, status) in scope.store.unpushed_alerts(route.word(), first.person.as_deref())? {
        let alert = scope.store.alert(other)?;
        let joins = match &alert.cause {
            _ if other == id || !statuses.contains(&status) => false,
            Cause::Blocked(Blockage::Restored) | Cause::TaskNotDone { .. } => is_restored && alert.at == first.at,
            cause if is_owed(cause) || is_about_the_draft(cause) => {
                item.is_some() && item_of(scope, &alert)?.map(|item| item.id) == item
            }
            _ => false,
        };
        joining.extend(joins.then_some((other, alert)));
    }
    Ok(joining)
}

fn is_about_the_draft(cause: &Cause) -> bool {
    matches!(cause, Cause::DraftHeld { .. } | Cause::Blocked(Blockage::Objections(_)) | Cause::Abridged)
}

/// Whether what it asks for has been settled. An urgent one goes all the same.
pub fn is_moot(scope: &Scope, alert: &Alert) -> Result<bool> {
    let Some(version) = alert.cause.approval_of() else {
        let is_asking = is_owed(&alert.cause) && alert.notice != Notice::Urgent;
        return Ok(is_asking && item_of(scope, alert)?.is_some_and(|item| !item.is_open()));
    };
    if let Some(task) = alert.task {
        return Ok(!scope.store.task(task)?.awaits_approval_of(version));
    }
    let turn = alert.turn.map(|turn| scope.store.turn(turn)).transpose()?;
    Ok(!turn.is_some_and(|turn| turn.hold().is_some() && turn.version() == version))
}

/// By the quiet hours of whoever it is about, or else by those of `[limits]`.
pub fn is_hushed(scope: &Scope, alert: &Alert) -> bool {
    let party = alert.person.as_deref().and_then(|id| scope.config.party(id).ok());
    let hours = party.map_or(scope.config.quiet_hours, |party| party.limits.quiet_hours);
    !matches!(alert.notice, Notice::Urgent | Notice::Answer) && hours.end_after(&scope.local).is_some()
}
