//! Questions that only a process with the daemon's permissions can answer truly.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lane::{Errand, Job};
use super::{Daemon, Reply, doctor, wiring};
use crate::channel::rehearsal::{Plan, Rehearsal};
use crate::config::Config;
use crate::domain::health::{Check, Health};
use crate::domain::message::Address;
use crate::system::clock::{Clock, SystemClock};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Inquiry {
    Doctor {
        send_test: bool,
    },
    /// Unless it may `act`, it only looks.
    Rehearsal {
        act: bool,
        frames: bool,
    },
    RecentChats,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub checks: Vec<Check>,
    pub chats: Vec<Address>,
    pub rehearsal: Option<Rehearsal>,
}

impl Inquiry {
    /// One channel's part, and where its findings will come.
    fn errand(self, config: &Config) -> (Errand, Receiver<Findings>) {
        let (found, findings) = channel();
        let identity = config.identity.clone();
        let errand: Errand = Box::new(move |channel| {
            let mut findings = Findings::default();
            match self {
                Self::Doctor { send_test } => findings.checks = channel.examine(send_test.then_some(&identity)),
                Self::Rehearsal { act, frames } => {
                    findings.rehearsal = channel.rehearse(&Plan { sender: act.then_some(identity), frames })
                }
                Self::RecentChats => match channel.recent_chats() {
                    Ok(chats) => findings.chats = chats,
                    Err(health) => findings.checks.push(Check { check: channel.name().to_owned(), health }),
                },
            }
            // Whoever asked may have gone.
            let _ = found.send(findings);
        });
        (errand, findings)
    }

    fn gather(self, config: &Config, clock: &Arc<dyn Clock>, parts: impl IntoIterator<Item = Findings>) -> Value {
        let mut all = Findings::default();
        if matches!(self, Self::Doctor { .. }) {
            all.checks = doctor::examine(config, clock);
        }
        for part in parts {
            all.checks.extend(part.checks);
            all.chats.extend(part.chats);
            all.rehearsal = all.rehearsal.or(part.rehearsal);
        }
        json!(all)
    }

    /// Answers it in this process, for when no daemon is running.
    pub fn answer_here(self, config: &Config) -> Result<Value> {
        let clock: Arc<dyn Clock> = Arc::new(SystemClock::default());
        let open = wiring::real_channels(clock.clone());
        let parts = config.channels().into_iter().filter_map(|name| match open(config, name) {
            Ok(mut channel) => {
                let (errand, findings) = self.errand(config);
                errand(channel.as_mut());
                findings.recv().ok()
            }
            Err(error) => {
                let check = Check { check: name.to_owned(), health: Health::failing(error) };
                Some(Findings { checks: vec![check], ..Findings::default() })
            }
        });
        Ok(self.gather(config, &clock, parts))
    }
}

impl Daemon {
    /// No channel may be working.
    pub(super) fn start_inquiry(&mut self, inquiry: Inquiry, reply: Reply) {
        let mut parts = Vec::new();
        for lane in 0..self.lanes.len() {
            let (errand, findings) = inquiry.errand(&self.config);
            self.start(lane, Job::Errand(errand));
            parts.push(findings);
        }
        let (config, clock) = (self.config.clone(), self.clock.clone());
        std::thread::spawn(move || {
            reply
                .try_send(Ok(inquiry.gather(&config, &clock, parts.iter().filter_map(|part| part.recv().ok()))))
                .is_ok()
        });
    }
}
