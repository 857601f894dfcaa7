//! The owner's commands from the self-chat. Each counts once, and is answered with what happened.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::dispatch::obey;
use crate::domain::cause::Cause;
use crate::domain::exchange::PhoneMessage;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::phone::{self, PhoneAnswer, PhoneCommand};
use crate::engine::alerts::{self, About};
use crate::engine::protocol::{Command, Response, Verdict};
use crate::engine::scope::Scope;
use crate::store::{self, Mark};
use crate::views::replies::Paused;
use crate::views::status::Status;

const FRESH: SignedDuration = SignedDuration::from_mins(5);
/// Nobody waits to hear that an older command was not done.
const WORTH_AN_ANSWER: SignedDuration = SignedDuration::from_hours(12);

/// In the order in which they were typed, whatever the order of their rows.
pub fn take_phone_messages(scope: &Scope, messages: &[PhoneMessage]) -> Result<()> {
    let mut commands: Vec<_> =
        messages.iter().filter_map(|message| Some((message, command_in(scope, message)?))).collect();
    commands.sort_by_key(|(message, _)| message.at);
    // A `resume` that is too late to lift a pause still takes back a late `pause` before it.
    for (message, command) in &commands {
        if let PhoneCommand::Resume(person) = command {
            let mark = Mark::Resumed(person.as_deref());
            if scope.store.marked_time(mark)?.is_none_or(|last| last < message.at || last > scope.now()) {
                scope.store.mark_time(mark, message.at)?;
            }
        }
    }
    commands.iter().try_for_each(|(message, command)| take_command(scope, message, command))
}

/// "pause Netflix" is a note to oneself, and what is signed is our own.
fn command_in(Scope { config, .. }: &Scope, message: &PhoneMessage) -> Option<PhoneCommand> {
    let mut command = phone::parse(&message.text).filter(|_| !config.identity.has_signed(&message.text))?;
    if let PhoneCommand::Pause(Some(id)) | PhoneCommand::Resume(Some(id)) = &mut command {
        let in_any_case = config.parties.iter().find(|party| party.id.eq_ignore_ascii_case(id));
        let party = config.party(id).ok().or(in_any_case)?;
        id.clone_from(&party.id);
    }
    Some(command)
}

fn take_command(scope: &Scope, message: &PhoneMessage, command: &PhoneCommand) -> Result<()> {
    let (store, age) = (scope.store, scope.now().duration_since(message.at).abs());
    let digest = hex::encode(Sha256::digest(&message.text));
    if !store.is_first_sighting(&digest, message.at, message.from_me)? {
        return Ok(());
    }
    // A restored copy reads again what was obeyed after it was made.
    let may_be_obeyed = store.marked_time(Mark::RestoredAt)?.is_some_and(|restored| message.at <= restored);
    let is_late = age >= FRESH || may_be_obeyed;
    let outcome = store.write_or_undo(|| match is_late {
        true if !command.stops_something() => Ok(PhoneAnswer::TooOld),
        true if is_undone(scope, command, message.at)? => Ok(PhoneAnswer::Undone),
        _ => carry_out(scope, command),
    });
    let answer = match outcome {
        Err(error) if store::is_temporary(&error) => return Err(error),
        outcome => outcome.unwrap_or_else(|error| PhoneAnswer::Refused(format!("{error:#}"))),
    };
    if !answer.is_done() && (age > WORTH_AN_ANSWER || may_be_obeyed) {
        return Ok(());
    }
    scope.record(None, Actor::Manual, &Entry::Phone { done: answer.is_done() })?;
    alerts::raise(scope, About::Daemon, format!("{}:{digest}", message.at), Cause::Answer(answer))
}

/// Whether the owner has said the opposite since `typed_at`. A time in the future is a wrong clock's.
fn is_undone(scope: &Scope, command: &PhoneCommand, typed_at: Timestamp) -> Result<bool> {
    let (store, is_since) = (scope.store, |at: Timestamp| typed_at < at && at <= scope.now() + FRESH);
    match command {
        PhoneCommand::Pause(person) => Ok(store.marked_time(Mark::Resumed(person.as_deref()))?.is_some_and(is_since)),
        PhoneCommand::No(code) => {
            let alert = store.code(code)?.map(|code| store.alert(code.alert)).transpose()?;
            let Some(turn) = alert.and_then(|alert| alert.turn) else { return Ok(false) };
            Ok(store.ledger_of(turn)?.iter().any(|row| row.step == "approved" && is_since(row.at)))
        }
        _ => Ok(false),
    }
}

fn carry_out(scope: &Scope, command: &PhoneCommand) -> Result<PhoneAnswer> {
    Ok(match command {
        PhoneCommand::Status => PhoneAnswer::Status(Status::read(scope.store, scope.config)?.in_brief()),
        PhoneCommand::Pause(person) => {
            obey(scope, &Command::Pause { person: person.clone() }).map(|_| PhoneAnswer::Paused)?
        }
        PhoneCommand::Resume(person) => match obey(scope, &Command::Resume { person: person.clone() })? {
            Response::Paused(Paused { paused: true, .. }) => PhoneAnswer::StillPaused,
            _ => PhoneAnswer::Resumed,
        },
        PhoneCommand::Ok(code) | PhoneCommand::No(code) | PhoneCommand::Edit(code, _) => decide(scope, command, code)?,
    })
}

fn decide(scope: &Scope, command: &PhoneCommand, code: &str) -> Result<PhoneAnswer> {
    let Some(found) = scope.store.code(code)? else { return Ok(PhoneAnswer::NoSuchCode) };
    let (alert, version) = (scope.store.alert(found.alert)?, found.version);
    let turn = || alert.turn.context("that code is of nothing");
    let (order, answer) = match (alert.task, command) {
        _ if found.used => return Ok(PhoneAnswer::CodeUsed),
        (Some(task), _) if !scope.store.task(task)?.awaits_approval_of(version) => {
            return Ok(PhoneAnswer::TaskMovedOn(task));
        }
        (Some(_), PhoneCommand::Edit(..)) => return Ok(PhoneAnswer::TaskNotEditable),
        (Some(task), PhoneCommand::Ok(_)) => {
            (Command::Task { task, verdict: Verdict::Approve { version } }, PhoneAnswer::TaskApproved(task))
        }
        (Some(task), _) => (Command::Task { task, verdict: Verdict::Cancel }, PhoneAnswer::TaskCancelled(task)),
        (None, PhoneCommand::Ok(_)) => (Command::Approve { turn: turn()?, version }, PhoneAnswer::Approved(turn()?)),
        (None, PhoneCommand::Edit(_, text)) => {
            (Command::Edit { turn: turn()?, version, text: text.clone() }, PhoneAnswer::Edited(turn()?))
        }
        (None, _) => (Command::Reject { turn: turn()?, version }, PhoneAnswer::Rejected(turn()?)),
    };
    scope.store.use_code(code)?;
    obey(scope, &order).map(|_| answer)
}
