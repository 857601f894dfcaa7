//! Each command is one transaction.

use anyhow::Result;

use super::{corrections, external, pauses, remarks, starting, teaching};
use crate::domain::ids::TurnId;
use crate::domain::language::Language;
use crate::domain::lifecycle::{Actor, State};
use crate::domain::turn::{Resolution, Turn};
use crate::engine::protocol::{Command, Response};
use crate::engine::questions;
use crate::engine::scope::Scope;
use crate::engine::{journal, media_files, memory, workflows};
use crate::views::questions::QuestionLine;
use crate::views::replies::Decided;
use crate::views::tasks::TaskStatus;
use crate::views::turns::TurnStatus;

/// For a command that rewrites what channels work from, the channels that must be between jobs.
pub fn channels_to_wait_for(Scope { store, .. }: &Scope, command: &Command) -> Result<Option<Vec<String>>> {
    let (person, groups_too) = match command {
        Command::Resolve { turn, .. } => return Ok(Some(vec![store.turn(*turn)?.address.channel])),
        Command::Reanchor { person } => (person, false),
        Command::Forget { person } => (person, true),
        _ => return Ok(None),
    };
    let chats = store.chats()?.into_iter().filter(|chat| chat.party == *person || groups_too && chat.address.group);
    Ok(Some(chats.map(|chat| chat.address.channel).collect()))
}

pub fn obey(scope: &Scope, command: &Command) -> Result<Response> {
    let response = scope.store.write(|| carry_out(scope, command))?;
    if matches!(command, Command::Forget { .. }) {
        scope.store.finish_erasing()?;
    }
    // With no daemon running, nothing else would see to the files of a turn that has now closed.
    if matches!(command, Command::Forget { .. } | Command::Reject { .. } | Command::Reanchor { .. }) {
        media_files::tidy(scope)?;
    }
    Ok(response)
}

fn carry_out(scope: &Scope, command: &Command) -> Result<Response> {
    Ok(match command {
        Command::Pause { person } => Response::Paused(pauses::pause(scope, person.clone(), None)?),
        Command::PauseUntil { person, until } => Response::Paused(pauses::pause(scope, person.clone(), Some(*until))?),
        Command::Resume { person } => Response::Paused(pauses::resume(scope, person.clone())?),
        Command::Away { text, until } => Response::Absent(pauses::go_away(scope, text, *until)?),
        Command::Back => Response::Absent(pauses::come_back(scope, Actor::Manual)?),
        Command::Approve { turn, version } => change(scope, *turn, |turn| Ok(turn.approve(*version)?))?,
        Command::Reject { turn, version, reason } => {
            change(scope, *turn, |turn| remarks::reject(scope, turn, *version, reason.as_deref().unwrap_or_default()))?
        }
        Command::Redo { turn, version, text } => {
            change(scope, *turn, |turn| remarks::redo(scope, turn, *version, text))?
        }
        Command::Edit { turn, version, text } => {
            change(scope, *turn, |turn| remarks::edit(scope, turn, *version, text))?
        }
        Command::Teach { lesson } => Response::Instruction(teaching::teach(scope, lesson)?),
        Command::Resolve { turn, resolution } => change(scope, *turn, |turn| resolve(scope, turn, *resolution))?,
        Command::Send { person, channel, text, request_id } => {
            let turn = starting::start_message(scope, person, channel.as_deref(), text, request_id.as_deref())?;
            Response::Turn(TurnStatus::of(&turn))
        }
        Command::Answer { question, text } => {
            Response::Turn(TurnStatus::of(&questions::answer(scope, *question, text)?))
        }
        Command::Dismiss { question } => {
            questions::dismiss(scope, *question)?;
            Response::Question(QuestionLine::of(scope.store, Language::English, scope.store.question(*question)?)?)
        }
        Command::Remind { person, channel, plan } => {
            let chat = starting::chat_to_write_in(scope, scope.config.party(person)?, channel.as_deref())?;
            Response::FollowUp(questions::set_follow_up(scope, chat.id, plan)?.into())
        }
        Command::CancelFollowUp { follow_up } => {
            Response::FollowUp(questions::cancel_follow_up(scope, *follow_up)?.into())
        }
        Command::Load { turn } => Response::Context(external::load(scope, *turn)?.into()),
        Command::HandIn { turn, answer } => change(scope, *turn, |turn| external::hand_in(scope, turn, answer))?,
        Command::History { person, limit } => Response::History(external::history(scope, person, *limit)?),
        Command::Search { turn, text, limit } => Response::Search(external::search(scope, *turn, text, *limit)?),
        Command::Task { task, verdict } => {
            Response::Task(TaskStatus::of(&workflows::decide_task(scope, *task, *verdict, None)?))
        }
        Command::ResolveTask { task, verdict, note } => {
            Response::Task(TaskStatus::of(&workflows::decide_task(scope, *task, *verdict, Some(note))?))
        }
        Command::Reanchor { person } => Response::Reanchored(corrections::reanchor(scope, person)?),
        Command::Correct { person, correction } => {
            Response::Corrected(corrections::correct(scope, person, correction)?)
        }
        Command::Forget { person } => Response::Forgotten(corrections::forget(scope, person)?),
        Command::Decide { proposal, signature } => {
            let status = memory::decide_proposal(scope, *proposal, signature.as_deref())?;
            Response::Decided(Decided { proposal: *proposal, status })
        }
    })
}

fn change(scope: &Scope, id: TurnId, change: impl FnOnce(&mut Turn) -> Result<()>) -> Result<Response> {
    let mut turn = scope.store.turn(id)?;
    change(&mut turn)?;
    journal::commit(scope, &mut turn)?;
    Ok(Response::Turn(TurnStatus::of(&turn)))
}

fn resolve(scope: &Scope, turn: &mut Turn, resolution: Resolution) -> Result<()> {
    if let Some((status, attempt)) = turn.resolve(resolution)?.zip(scope.store.attempts_of(turn.id)?.pop()) {
        scope.store.settle_attempt(attempt.id, status, None)?;
    }
    if turn.state() == State::Sent { memory::write_back(scope, turn) } else { Ok(()) }
}
