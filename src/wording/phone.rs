//! The answers to the owner's commands from the phone.

use crate::domain::phone::{Brief, Pending, PhoneAnswer};

/// More would not fit a phone's screen.
const MOST_PENDING_LINES: usize = 20;

pub fn answer(answer: &PhoneAnswer) -> String {
    let goes = |turn| format!("The reply of turn {turn} goes unless the chat has moved on.");
    let not_done = |why: &str| format!("Not done: {why}.");
    match answer {
        PhoneAnswer::Status(status) => brief(status),
        PhoneAnswer::Paused => "Paused.".into(),
        PhoneAnswer::Resumed => "Resumed.".into(),
        PhoneAnswer::StillPaused => "Everything is still paused; send `resume`.".into(),
        PhoneAnswer::Approved(turn) => format!("Approved. {}", goes(turn)),
        PhoneAnswer::Edited(turn) => format!("Edited. {}", goes(turn)),
        PhoneAnswer::Rejected(turn) => format!("Rejected. Nothing is sent for turn {turn}."),
        PhoneAnswer::TaskApproved(task) => format!("Task {task} is approved."),
        PhoneAnswer::TaskCancelled(task) => format!("Task {task} is cancelled."),
        PhoneAnswer::TooOld => not_done("it was over five minutes old when it arrived; send it again"),
        PhoneAnswer::Undone => not_done("it arrived late, and you have said otherwise since"),
        PhoneAnswer::NoSuchCode => not_done("there is no such code"),
        PhoneAnswer::CodeUsed => not_done("that code has been used"),
        PhoneAnswer::TaskMovedOn(task) => not_done(&format!("task {task} has moved on since that code")),
        PhoneAnswer::TaskNotEditable => not_done("a task cannot be edited; only its requester can change its values"),
        PhoneAnswer::Refused(why) => not_done(why),
    }
}

fn brief(status: &Brief) -> String {
    let mut lines = vec![format!("mode: {}{}", status.mode, if status.paused { ", paused" } else { "" })];
    lines.extend(status.paused_people.iter().map(|person| format!("paused: {person}")));
    lines.extend(status.channels.iter().map(|(name, condition)| format!("{name}: {condition}")));
    lines.push(format!("waiting: {}", status.pending.len()));
    lines.extend(status.pending.iter().take(MOST_PENDING_LINES).map(|pending| match pending {
        Pending::Turn { turn, person, standing } => format!("turn {turn}, {person}: {standing}"),
        Pending::Chat { person, channel, problem } => format!("{person} on {channel}: {problem}"),
        Pending::Task { task, state } => format!("task {task}: {state}"),
    }));
    lines.join("\n")
}
