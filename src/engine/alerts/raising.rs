//! Storing an alert for pushing.

use anyhow::Result;

use super::events;
use crate::domain::cause::Cause;
use crate::domain::language::Language;
use crate::domain::notice::Notice;
use crate::domain::phone::PhoneAnswer;
use crate::domain::push::RouteKind;
use crate::domain::task::Task;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::store::{Alert, Chat, PushStatus};
use crate::wording;

#[derive(Clone, Copy)]
pub enum About<'a> {
    Daemon,
    Party(&'a str),
    Turn(&'a Turn),
    Task(&'a Task),
}

/// The owner hears of one subject and kind of notice once for each `key`.
pub fn raise(scope: &Scope, about: About, key: impl ToString, cause: Cause) -> Result<()> {
    let (person, turn, task) = match about {
        About::Daemon => (None, None, None),
        About::Party(party) => (Some(party.to_owned()), None, None),
        About::Turn(turn) => (Some(turn.party.clone()), Some(turn.id), None),
        About::Task(task) => (Some(task.party.clone()), None, Some(task.id)),
    };
    let notice = cause.notice();
    let mut routes = scope.config.alerts.routes();
    routes.retain(|route| notice != Notice::Answer || route.is_own_chat());
    // No other chat's reply says what it answers.
    routes.retain(|route| !matches!(cause, Cause::Answer(PhoneAnswer::Prompt(_))) || *route == RouteKind::Telegram);
    let key = format!("{notice}:{}", serde_json::to_string(&(&person, turn, task, key.to_string()))?);
    let alert = Alert { at: scope.now(), notice, person, turn, task, topic: cause.topic(), cause };
    let Some(id) = scope.store.add_alert(&key, &alert, &routes)? else { return Ok(()) };
    if let About::Turn(turn) = about
        && events::is_told_by_its_item(scope, turn, &alert.cause)?
    {
        routes.iter().try_for_each(|route| scope.store.set_push((id, route.word()), PushStatus::Joined, None, None))?;
    }
    // A note's file may be named after someone.
    let detail = (notice != Notice::Knowledge).then(|| wording::alerts::cause(Language::English, &alert.cause));
    let (turn, task) = (turn.map(|id| id.0), task.map(|id| id.0));
    tracing::warn!(%notice, person = alert.person, turn, task, detail);
    // With a code, the owner can answer it from the phone.
    alert.cause.approval_of().map_or(Ok(()), |version| scope.store.add_code(id, version, scope.random()))
}

/// Our text may be left in the chat's input box.
pub fn raise_leftover(scope: &Scope, chat: &Chat) -> Result<()> {
    raise(scope, About::Party(&chat.party), format!("{}:{}", chat.id, scope.now()), Cause::LeftoverText)
}
