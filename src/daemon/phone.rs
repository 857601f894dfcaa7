//! The owner's commands from the self-chat. Each counts once, and is answered with what happened.

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::desk::Desk;
use super::owner::Command;
use super::tasks::Verdict;
use crate::channel::PhoneMessage;
use crate::domain::lifecycle::{Actor, Reason, Wait};
use crate::domain::notice::Notice;
use crate::domain::phone::{self, PhoneCommand};
use crate::store;
use crate::views::status::Status;

const FRESH: SignedDuration = SignedDuration::from_mins(5);
/// An older command is part of a replayed history, and nobody waits for its answer.
const WORTH_AN_ANSWER: SignedDuration = SignedDuration::from_hours(12);

impl Desk<'_> {
    pub fn take_note(&self, note: &PhoneMessage) -> Result<()> {
        let age = self.now().duration_since(note.at).abs();
        let Some(mut command) = phone::parse(&note.text) else { return Ok(()) };
        // "pause Netflix" is a note, and what is signed is our own.
        if let PhoneCommand::Pause(Some(id)) | PhoneCommand::Resume(Some(id)) = &mut command {
            let in_any_case = self.config.parties.iter().find(|party| party.id.eq_ignore_ascii_case(id));
            let Some(party) = self.config.party(id).ok().or(in_any_case) else { return Ok(()) };
            id.clone_from(&party.id);
        }
        if age > WORTH_AN_ANSWER || self.config.identity.has_signed(&note.text) {
            return Ok(());
        }
        let digest = hex::encode(Sha256::digest(&note.text));
        if !self.store.is_first_sighting(&digest, note.at, note.from_me)? {
            return Ok(());
        }
        let outcome = self.store.write_or_undo(|| {
            ensure!(age < FRESH, "it was over five minutes old when it arrived; send it again");
            self.carry_out(&command)
        });
        let done = outcome.is_ok();
        let answer = match outcome {
            Err(error) if store::is_passing(&error) => return Err(error),
            outcome => outcome.unwrap_or_else(|error| format!("Not done: {error:#}.")),
        };
        self.store.note_event(None, "phone", Actor::Manual, json!({"done": done}), self.now())?;
        self.tell_about(None, Notice::Answer, &format!("{}:{digest}", note.at), &answer)
    }

    fn carry_out(&self, command: &PhoneCommand) -> Result<String> {
        let (order, answer) = match command {
            PhoneCommand::Status => return Ok(in_brief(&Status::read(self.store, self.config)?)),
            PhoneCommand::Pause(person) => (Command::Pause { person: person.clone() }, "Paused.".to_owned()),
            PhoneCommand::Resume(person) => (Command::Resume { person: person.clone() }, "Resumed.".to_owned()),
            PhoneCommand::Ok(code) | PhoneCommand::No(code) | PhoneCommand::Edit(code, _) => {
                self.decision(command, code)?
            }
        };
        let still_paused = self.obey(&order)?["paused"] == true && matches!(command, PhoneCommand::Resume(_));
        Ok(if still_paused { "Everything is still paused; send `resume`.".to_owned() } else { answer })
    }

    fn decision(&self, command: &PhoneCommand, code: &str) -> Result<(Command, String)> {
        let found = self.store.code(code)?.context("there is no such code")?;
        ensure!(!found.used, "that code has been used");
        self.store.use_code(code)?;
        let (alert, version) = (self.store.alert(found.alert)?, found.version);
        if let Some(task) = alert.task {
            ensure!(self.store.task(task)?.awaits_approval_of(version), "task {task} has moved on since that code");
            let (verdict, done) = match command {
                PhoneCommand::Ok(_) => (Verdict::Approve { version }, "approved"),
                PhoneCommand::No(_) => (Verdict::Cancel, "cancelled"),
                _ => bail!("a task cannot be edited; only its requester can change its values"),
            };
            return Ok((Command::Task { task, verdict }, format!("Task {task} is {done}.")));
        }
        let turn = alert.turn.context("that code is of nothing")?;
        super::verdicts::check_held(&self.store.turn(turn)?, version)?;
        let goes = format!("The reply of turn {turn} goes unless the chat has moved on.");
        Ok(match command {
            PhoneCommand::Ok(_) => (Command::Approve { turn, version }, format!("Approved. {goes}")),
            PhoneCommand::Edit(_, text) => {
                (Command::Edit { turn, version, text: text.clone() }, format!("Edited. {goes}"))
            }
            _ => (Command::Reject { turn, version }, format!("Rejected. Nothing is sent for turn {turn}.")),
        })
    }
}

/// For a phone's screen.
fn in_brief(status: &Status) -> String {
    let mut lines = vec![format!("mode: {}{}", status.mode, if status.paused { ", paused" } else { "" })];
    lines.extend(status.paused_people.iter().map(|person| format!("paused: {person}")));
    lines.extend(status.channels.iter().map(|channel| format!("{}: {}", channel.name, channel.health.condition)));
    let turns = status.turns.iter().filter(|turn| turn.is_unfinished()).map(|turn| {
        let standing = turn.reason.map(Reason::word).or(turn.waiting.map(Wait::word)).unwrap_or(turn.state.word());
        format!("turn {}, {}: {standing}", turn.turn, turn.person)
    });
    let chats =
        status.troubled_chats.iter().map(|chat| format!("{} on {}: {}", chat.person, chat.channel, chat.problem));
    let tasks = status.tasks.iter().map(|task| format!("task {}: {}", task.task, task.state));
    let waiting: Vec<String> = turns.chain(chats).chain(tasks).collect();
    lines.push(format!("waiting: {}", waiting.len()));
    lines.extend(waiting.into_iter().take(20));
    lines.join("\n")
}
