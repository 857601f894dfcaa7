//! How a channel does each of the engine's jobs.

use super::interface::Channel;
use crate::domain::diagnosis::{Findings, Inquiry};
use crate::domain::exchange::{Prepared, Purpose, View};
use crate::domain::job::{Done, Job, Report};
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
        Job::Verify(attempt) => {
            let finding = channel.verify(&attempt);
            Done::Looked(attempt, None, finding)
        }
        Job::ClearBox(address, text) => {
            let leftover = channel.clear_box(&address, &text);
            Done::Cleared(address, leftover)
        }
        Job::Diagnose(inquiry, identity) => Done::Diagnosed(diagnose(channel, inquiry, identity)),
    };
    Report { done, reading: Some(channel.read(view)) }
}

pub fn diagnose(channel: &mut dyn Channel, inquiry: Inquiry, identity: Identity) -> Findings {
    let nothing = Findings::default();
    match inquiry {
        Inquiry::Doctor { send_test } => {
            Findings { checks: channel.examine(send_test.then_some(&identity)), ..nothing }
        }
        Inquiry::Rehearsal { act, frames } => {
            Findings { rehearsal: channel.rehearse(&Plan { sender: act.then_some(identity), frames }), ..nothing }
        }
        Inquiry::RecentChats => match channel.recent_chats() {
            Ok(chats) => Findings { chats, ..nothing },
            Err(health) => Findings::of_fault(channel.name(), health),
        },
    }
}
