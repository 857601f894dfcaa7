//! How a channel does each of the engine's jobs.

use super::interface::Channel;
use crate::domain::diagnosis::{Findings, Inquiry};
use crate::domain::exchange::{Finding, Leftover, Prepared, Purpose, View};
use crate::domain::job::{Done, Job, Report};
use crate::domain::message::Address;
use crate::domain::rehearsal::Plan;
use crate::domain::signature::Identity;

/// Every job ends with a reading, unless it leaves a send prepared or is a peek.
pub fn work(channel: &mut dyn Channel, job: Job, view: &View) -> Report {
    let done = match job {
        Job::Read => Done::Read,
        Job::Peek => return Report { done: Done::Peeked(channel.peek(view)), reading: None },
        Job::Prepare(sending) => {
            let (prepared, leftover) = channel.prepare(view, &sending.outgoing);
            if matches!(prepared, Prepared::Ready { .. }) && sending.outgoing.purpose == Purpose::Send {
                return Report { done: Done::Prepared(sending, prepared, leftover), reading: None };
            }
            Done::Prepared(sending, prepared, leftover)
        }
        Job::Submit(sending, attempt) => match channel.submit(&sending.outgoing, &attempt) {
            Ok(evidence) => {
                let finding = channel.verify(&attempt);
                Done::Looked(attempt, Some(evidence), finding)
            }
            Err(refusal) => {
                let leftover = channel.clear_box(&attempt.address, &attempt.text);
                Done::Refused(attempt, refusal, leftover)
            }
        },
        Job::Verify(attempt) if must_stay_shut(channel, view, &attempt.address) => {
            Done::Looked(attempt, None, Finding::cannot_tell("read-only mode does not open the chat to look"))
        }
        Job::ClearBox(address, _) if must_stay_shut(channel, view, &address) => Done::Cleared(address, Leftover::Stuck),
        Job::Verify(attempt) => {
            let finding = channel.verify(&attempt);
            Done::Looked(attempt, None, finding)
        }
        Job::ClearBox(address, text) => {
            let leftover = channel.clear_box(&address, &text);
            Done::Cleared(address, leftover)
        }
        Job::Push(push) => {
            let (outcome, leftover) = channel.push(&push);
            Done::Pushed(outcome, leftover)
        }
        Job::Diagnose(inquiry, identity) => Done::Diagnosed(diagnose(channel, inquiry, identity)),
    };
    Report { done, reading: Some(channel.read(view)) }
}

/// The mode may have been lowered to read-only since a send was begun.
fn must_stay_shut(channel: &dyn Channel, view: &View, address: &Address) -> bool {
    channel.marks_read() && view.chats.iter().any(|chat| chat.address == *address && !chat.may_mark_read)
}

pub fn diagnose(channel: &mut dyn Channel, inquiry: Inquiry, identity: Identity) -> Findings {
    let nothing = Findings::default();
    match inquiry {
        Inquiry::Doctor { send_test } => {
            let mut checks = channel.examine(send_test.then_some(&identity));
            checks.extend(channel.test_alerts(&identity));
            Findings { checks, ..nothing }
        }
        Inquiry::Rehearsal { act, frames } => {
            Findings { rehearsal: channel.rehearse(&Plan { sender: act.then_some(identity), frames }), ..nothing }
        }
        Inquiry::RecentChats => match channel.recent_chats() {
            Ok(chats) => {
                let names = chats.iter().filter_map(|chat| Some((chat.clone(), channel.name_of(chat)?))).collect();
                Findings { chats, names, ..nothing }
            }
            Err(health) => Findings::of_fault(channel.name(), health),
        },
    }
}
