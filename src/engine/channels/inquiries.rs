//! Diagnostic jobs. An inquiry goes to each channel in turn, as each comes free, and holds up no other.

use std::collections::VecDeque;

use super::set::Channels;
use crate::domain::diagnosis::{Findings, Inquiry};
use crate::domain::job::Job;
use crate::engine::port::{Call, Effect, Outside, Reply};
use crate::engine::scope::Resources;

struct Pending {
    inquiry: Inquiry,
    channels_left: VecDeque<String>,
    findings: Findings,
    reply: Reply,
}

#[derive(Default)]
pub struct Inquiries(VecDeque<Pending>);

impl Inquiries {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, inquiry: Inquiry, reply: Reply, resources: &Resources) {
        let channels_left = resources.config.channels().into_iter().map(str::to_owned).collect();
        self.0.push_back(Pending { inquiry, channels_left, findings: Findings::default(), reply });
    }

    /// Takes the part of the channel that was asked last.
    pub fn take(&mut self, findings: Findings) {
        if let Some(pending) = self.0.front_mut() {
            pending.channels_left.pop_front();
            pending.findings.add(findings);
        }
    }

    pub fn advance(&mut self, channels: &mut Channels, resources: &Resources, outside: &mut dyn Outside) {
        while let Some(Pending { inquiry, channels_left, .. }) = self.0.front() {
            let Some(name) = channels_left.front() else {
                if let Some(Pending { inquiry, findings, reply, .. }) = self.0.pop_front() {
                    outside.start(Effect::Call(Call::Examine { inquiry, findings, reply }.into()), &resources.config);
                }
                continue;
            };
            match channels.get_mut(name) {
                None => self.take(Findings::default()),
                Some(slot) if slot.has_failed() => {
                    self.take(Findings::of_fault(slot.name(), slot.status.health.clone()))
                }
                Some(slot) if slot.is_free() => {
                    return slot.start(Job::Diagnose(*inquiry, resources.config.identity.clone()), resources, outside);
                }
                Some(_) => return,
            }
        }
    }
}
