//! The owner's commands from their own chat. Each counts once, and is answered with what happened.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

use super::buttons;
use super::dispatch::obey;
use super::phone_codes::{ask_for_words, decide, offer_blocked_drafts};
use super::teaching::teach_by_phone;
use crate::domain::away::LONGEST_TEXT;
use crate::domain::cause::Cause;
use crate::domain::exchange::PhoneMessage;
use crate::domain::follow_up::Plan;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::phone::{self, Decision, Known, PhoneAnswer, PhoneCommand, Teaching};
use crate::domain::policy::Mode;
use crate::domain::question::LONGEST_NOTE;
use crate::domain::remote::Via;
use crate::domain::turn::Refusal;
use crate::engine::alerts::{self, About};
use crate::engine::protocol::{Command, Response};
use crate::engine::scope::Scope;
use crate::engine::{digest, memory};
use crate::store::{self, Mark};
use crate::views::replies::{Absent, Paused};
use crate::views::status::Status;

const FRESH: SignedDuration = SignedDuration::from_mins(5);
/// Nobody waits to hear that an older command was not done.
const WORTH_AN_ANSWER: SignedDuration = SignedDuration::from_hours(12);

pub fn holds_a_command(scope: &Scope, messages: &[PhoneMessage]) -> Result<bool> {
    let codes = if messages.is_empty() { Vec::new() } else { scope.store.codes_in_use()? };
    Ok(messages.iter().any(|message| command_in(scope, message, &codes).is_some()))
}

/// In the order in which they were typed, whatever the order of their rows.
pub fn take_phone_messages(scope: &Scope, messages: &[PhoneMessage]) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    let codes = scope.store.codes_in_use()?;
    let mut commands = Vec::new();
    for message in messages {
        let typed = || command_in(scope, message, &codes);
        let command = match &message.via {
            Via::OwnChat => typed(),
            Via::Bot(prompt) => typed().or_else(|| Some(buttons::command_of_words(&message.text, prompt.as_ref()))),
            Via::Button { .. } => Some(buttons::command_of(scope, &message.text)?),
        };
        commands.extend(command.map(|command| (message, command)));
    }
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

/// What is signed is our own.
fn command_in(scope: &Scope, message: &PhoneMessage, codes: &[String]) -> Option<PhoneCommand> {
    if scope.config.identity.has_signed(&message.text) {
        return None;
    }
    let people: Vec<_> = scope.config.parties.iter().map(|party| (party.id.as_str(), party.name.as_str())).collect();
    let typed_at = message.at.min(scope.now()).to_zoned_datetime(scope.local.time_zone().clone());
    phone::parse(&message.text, &Known { people: &people, codes, typed_at: &typed_at })
}

fn take_command(scope: &Scope, message: &PhoneMessage, command: &PhoneCommand) -> Result<()> {
    let (store, age) = (scope.store, scope.now().duration_since(message.at).abs());
    let digest = hex::encode(Sha256::digest(&message.text));
    // A button counts once whenever it is pressed, and decides on things as they stood when it was shown.
    let (sighted_at, decided_at) = match message.via {
        Via::Button { shown_at } => (Timestamp::UNIX_EPOCH, shown_at),
        _ => (message.at, message.at),
    };
    if !store.is_first_sighting(&digest, sighted_at, message.from_me)? {
        return Ok(());
    }
    // A restored copy reads again what was obeyed after it was made.
    let may_be_obeyed = store.marked_time(Mark::RestoredAt)?.is_some_and(|restored| message.at <= restored);
    let is_late = command.is_understood() && (age >= FRESH || may_be_obeyed);
    let outcome = store.write_or_undo(|| match command {
        _ if is_late && !command.stops_something() => Ok(Some(PhoneAnswer::TooOld)),
        _ if is_late && is_undone(scope, command, message.at)? => Ok(Some(PhoneAnswer::Undone)),
        _ => carry_out(scope, command, decided_at, is_late),
    });
    let answer = match outcome {
        Err(error) if store::is_temporary(&error) => return Err(error),
        outcome => outcome.unwrap_or_else(|error| Some(refusal(&error))),
    };
    let done = answer.as_ref().is_none_or(PhoneAnswer::is_done);
    if !done && (age > WORTH_AN_ANSWER || may_be_obeyed) {
        return Ok(());
    }
    scope.record(None, Actor::Manual, &Entry::Phone { done })?;
    let key = format!("{}:{digest}", message.at);
    answer.map_or(Ok(()), |answer| alerts::raise(scope, About::Daemon, key, Cause::Answer(answer)))
}

fn refusal(error: &anyhow::Error) -> PhoneAnswer {
    match error.downcast_ref() {
        Some(Refusal::Gates(objections)) => PhoneAnswer::GatesRefuse(objections.clone()),
        _ => PhoneAnswer::Refused(format!("{error:#}")),
    }
}

/// Whether the owner has said the opposite since `typed_at`. A time in the future is a wrong clock's.
fn is_undone(scope: &Scope, command: &PhoneCommand, typed_at: Timestamp) -> Result<bool> {
    let (store, is_since) = (scope.store, |at: Timestamp| typed_at < at && at <= scope.now() + FRESH);
    match command {
        PhoneCommand::DecideSeveral { codes, decision } => codes.iter().try_fold(false, |is_any, code| {
            Ok(is_any
                || is_undone(
                    scope,
                    &PhoneCommand::Decide { code: code.clone(), decision: decision.clone() },
                    typed_at,
                )?)
        }),
        PhoneCommand::Pause { person, .. } => {
            Ok(store.marked_time(Mark::Resumed(person.as_deref()))?.is_some_and(is_since))
        }
        PhoneCommand::Decide { code, decision: Decision::No(_) } => {
            let alert = store.code(code)?.map(|code| store.alert(code.alert)).transpose()?;
            let Some(turn) = alert.and_then(|alert| alert.turn) else { return Ok(false) };
            Ok(store.ledger_of(turn)?.iter().any(|row| row.step == "approved" && is_since(row.at)))
        }
        _ => Ok(false),
    }
}

/// `None` if what it does is its own answer.
fn carry_out(scope: &Scope, command: &PhoneCommand, typed_at: Timestamp, is_late: bool) -> Result<Option<PhoneAnswer>> {
    let Scope { store, config, .. } = scope;
    Ok(Some(match command.clone() {
        PhoneCommand::NearMiss(usage) => PhoneAnswer::Usage(usage),
        PhoneCommand::UnclearName(people) => PhoneAnswer::UnclearName(people),
        PhoneCommand::AskForWords(prompt) => ask_for_words(scope, prompt)?,
        PhoneCommand::Help => PhoneAnswer::Help,
        PhoneCommand::Questions => PhoneAnswer::Questions,
        PhoneCommand::FollowUps => PhoneAnswer::FollowUps,
        PhoneCommand::Instructions => PhoneAnswer::Teaching(Teaching::Instructions),
        PhoneCommand::Remarks => PhoneAnswer::Teaching(Teaching::Remarks),
        PhoneCommand::Teach(lesson) => teach_by_phone(scope, &lesson)?,
        PhoneCommand::Drafts => offer_blocked_drafts(scope).map(|()| PhoneAnswer::Drafts)?,
        PhoneCommand::Status => {
            offer_blocked_drafts(scope)?;
            PhoneAnswer::Status(Status::read(store, config)?.seen_at(scope.now()).in_brief(store)?)
        }
        PhoneCommand::Digest { since } => return digest::send(scope, since).map(|()| None),
        PhoneCommand::Decide { code, decision } => decide(scope, &code, &decision, typed_at)?,
        PhoneCommand::DecideSeveral { codes, decision } => {
            let one = |code: &String| match store.write_or_undo(|| decide(scope, code, &decision, typed_at)) {
                Err(error) if !store::is_temporary(&error) => Ok(refusal(&error)),
                outcome => outcome,
            };
            PhoneAnswer::Several(codes.iter().map(one).collect::<Result<_>>()?)
        }
        PhoneCommand::Pause { person, until } => pause(scope, person, until, is_late)?,
        PhoneCommand::Resume(person) => match obey(scope, &Command::Resume { person: person.clone() })? {
            Response::Paused(Paused { paused: true, .. }) => PhoneAnswer::StillPaused,
            _ if person.is_some() => PhoneAnswer::Resumed,
            _ => match Status::read(scope.store, scope.config)?.paused_people {
                people if people.is_empty() => PhoneAnswer::Resumed,
                people => PhoneAnswer::ResumedBut(people),
            },
        },
        PhoneCommand::Tell { person, .. } | PhoneCommand::Remind { person, .. }
            if config.party(&person)?.mode == Mode::ReadOnly =>
        {
            PhoneAnswer::ReadOnly(person)
        }
        PhoneCommand::Tell { person, text } => tell(scope, person, text)?,
        PhoneCommand::Remind { person, at, about } => remind(scope, person, at, about)?,
        PhoneCommand::TakeBackNote => memory::take_back_note(scope)?,
        PhoneCommand::UnknownAudience(name) => PhoneAnswer::UnknownAudience(name),
        PhoneCommand::Remember { audience, text } => memory::remember(scope, audience, &text, typed_at)?,
        PhoneCommand::CancelFollowUp(id) if store.pending_follow_ups()?.iter().all(|pending| pending.id != id) => {
            PhoneAnswer::NoSuchFollowUp
        }
        PhoneCommand::CancelFollowUp(follow_up) => {
            obey(scope, &Command::CancelFollowUp { follow_up }).map(|_| PhoneAnswer::FollowUpCancelled(follow_up))?
        }
        PhoneCommand::Away(text) if text.chars().count() > LONGEST_TEXT => PhoneAnswer::TooLong(LONGEST_TEXT),
        PhoneCommand::Away(text) => match obey(scope, &Command::Away { text, until: None })? {
            Response::Absent(Absent { away: Some(away), by_default }) => {
                PhoneAnswer::Away { until: away.until, by_default }
            }
            _ => PhoneAnswer::Back,
        },
        PhoneCommand::Back => obey(scope, &Command::Back).map(|_| PhoneAnswer::Back)?,
    }))
}

fn pause(scope: &Scope, person: Option<String>, until: Option<Timestamp>, is_late: bool) -> Result<PhoneAnswer> {
    if until.is_some_and(|until| until <= scope.now()) {
        return Ok(PhoneAnswer::AlreadyOver);
    }
    // A late one may stop more, but must not cut short a pause that may have been given since.
    let until = match is_late && scope.store.has_pause(person.as_deref())? {
        true => until.zip(scope.store.marked_time(Mark::PauseEnds(person.as_deref()))?).map(|(new, old)| new.max(old)),
        false => until,
    };
    let Some(until) = until else {
        obey(scope, &Command::Pause { person: person.clone() })?;
        return Ok(person.map_or(PhoneAnswer::Paused, PhoneAnswer::PausedFor));
    };
    obey(scope, &Command::PauseUntil { person: person.clone(), until })?;
    Ok(PhoneAnswer::PausedUntil { person, until })
}

fn tell(scope: &Scope, person: String, text: String) -> Result<PhoneAnswer> {
    let review = memory::review_owners(scope, scope.config.party(&person)?, &text)?;
    if !review.lets_through() {
        return Ok(PhoneAnswer::GatesRefuse(review.objections()));
    }
    let closes = match obey(scope, &Command::Send { person: person.clone(), channel: None, text, request_id: None })? {
        Response::Turn(sending) => scope.store.open_questions_in(scope.store.turn(sending.turn)?.chat)?.len(),
        _ => 0,
    };
    Ok(PhoneAnswer::Told { paused: scope.store.is_paused(&person)?, person, closes })
}

fn remind(scope: &Scope, person: String, at: Timestamp, about: String) -> Result<PhoneAnswer> {
    if at < scope.now() {
        return Ok(PhoneAnswer::TimePassed);
    }
    if about.chars().count() > LONGEST_NOTE {
        return Ok(PhoneAnswer::TooLong(LONGEST_NOTE));
    }
    let plan = Plan { at: at.to_string(), about };
    match obey(scope, &Command::Remind { person: person.clone(), channel: None, plan })? {
        Response::FollowUp(set) => Ok(PhoneAnswer::FollowUpSet { follow_up: set.id, person, at }),
        _ => Ok(PhoneAnswer::FollowUps),
    }
}
