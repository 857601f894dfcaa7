//! The owner's commands from the self-chat. Each counts once, and is answered with what happened.

use anyhow::{Context, Result};
use jiff::SignedDuration;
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
use crate::store;
use crate::views::replies::Paused;
use crate::views::status::Status;

const FRESH: SignedDuration = SignedDuration::from_mins(5);
/// An older command is part of a replayed history, and nobody waits for its answer.
const WORTH_AN_ANSWER: SignedDuration = SignedDuration::from_hours(12);

pub fn take_phone_message(scope: &Scope, message: &PhoneMessage) -> Result<()> {
    let (Scope { store, config, .. }, age) = (scope, scope.now().duration_since(message.at).abs());
    let Some(mut command) = phone::parse(&message.text) else { return Ok(()) };
    // "pause Netflix" is a note to oneself, and what is signed is our own.
    if let PhoneCommand::Pause(Some(id)) | PhoneCommand::Resume(Some(id)) = &mut command {
        let in_any_case = config.parties.iter().find(|party| party.id.eq_ignore_ascii_case(id));
        let Some(party) = config.party(id).ok().or(in_any_case) else { return Ok(()) };
        id.clone_from(&party.id);
    }
    let digest = hex::encode(Sha256::digest(&message.text));
    if age > WORTH_AN_ANSWER
        || config.identity.has_signed(&message.text)
        || !store.is_first_sighting(&digest, message.at, message.from_me)?
    {
        return Ok(());
    }
    let answer =
        match store.write_or_undo(|| if age < FRESH { carry_out(scope, &command) } else { Ok(PhoneAnswer::TooOld) }) {
            Err(error) if store::is_temporary(&error) => return Err(error),
            outcome => outcome.unwrap_or_else(|error| PhoneAnswer::Refused(format!("{error:#}"))),
        };
    scope.record(None, Actor::Manual, &Entry::Phone { done: answer.is_done() })?;
    alerts::raise(scope, About::Daemon, format!("{}:{digest}", message.at), Cause::Answer(answer))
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
