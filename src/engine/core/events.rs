//! Taking each event: storing what it says, obeying a command, adopting a saved config.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::state::{Deferred, Engine};
use crate::config::Config;
use crate::domain::cause::Cause;
use crate::domain::job::Done;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::engine::alerts::{self, About};
use crate::engine::channels::{Channels, Slot};
use crate::engine::port::{Event, Outside, Reply};
use crate::engine::protocol::Command;
use crate::engine::scope::Scope;
use crate::engine::{commands, memory, outage, reports};
use crate::store;

impl Engine {
    pub(super) fn take_events(&mut self, outside: &mut dyn Outside) -> Result<()> {
        while let Some(event) = self.events.pop_front().or_else(|| outside.next_event(Duration::ZERO)) {
            let Some(event) = self.outage.take_own(event, &self.resources) else { continue };
            self.changed |= self.turns.is_wanting() || self.window_pushes.is_wanting();
            match event {
                Event::Command(command, reply) => self.take_command(command, reply)?,
                Event::Inquiry(inquiry, reply) => self.inquiries.add(inquiry, reply, &self.resources),
                event => match (self.store_event(&event, outside), event) {
                    (Ok(()), Event::Report(_, report)) => {
                        if let Done::Diagnosed(findings) = report.done {
                            self.inquiries.take(findings);
                        }
                    }
                    (Ok(()), _) => {}
                    (Err(error), event) => {
                        let kept = outage::unless_called_off(event, &mut self.channels, &self.resources, outside);
                        kept.into_iter().for_each(|event| self.events.push_front(event));
                        return Err(error);
                    }
                },
            }
        }
        Ok(())
    }

    /// After an error, nothing of the event has been taken.
    fn store_event(&mut self, event: &Event, outside: &mut dyn Outside) -> Result<()> {
        let resources = &self.resources;
        match event {
            Event::Report(channel, report) => {
                let Some(slot) = self.channels.get_mut(channel) else { return Ok(()) };
                if let Done::Pushed(outcome, leftover) = &report.done {
                    self.window_pushes.take(outcome, *leftover, resources)?;
                }
                let taken = reports::take(slot, report, resources, outside)?;
                if taken.has_news {
                    self.channels.halt_paused_sends(&resources.scope());
                }
                if report.reading.as_ref().is_some_and(|reading| !reading.phone_messages.is_empty()) {
                    self.turns.reconsider();
                }
                self.changed |= taken.may_move_a_turn;
                return Ok(());
            }
            Event::Activity(channel) => {
                self.channels.get_mut(channel).into_iter().for_each(Slot::take_activity);
                return Ok(());
            }
            Event::ChannelFailed { channel, why } => {
                self.channels.get_mut(channel).map_or(Ok(()), |slot| reports::take_failure(slot, why, resources))?
            }
            Event::Drafted(drafted) => self.turns.take_drafted(&resources.scope(), drafted)?,
            Event::CaughtUp(caught_up) => self.catch_ups.take(&resources.scope(), caught_up)?,
            Event::Pushed(pushed) => self.pushes.take(&resources.scope(), pushed)?,
            Event::Executed(task, outcome) => self.runs.take_outcome(&resources.scope(), *task, outcome)?,
            Event::CalendarRead(reading) => self.knowledge.take(reading, resources),
            Event::LookedUp(task, finding) => self.runs.take_finding(&resources.scope(), *task, finding)?,
            Event::Opened(message, outcome) => self.openings.take(&resources.scope(), *message, outcome)?,
            Event::ConfigSaved(saved) => self.take_saved(saved)?,
            Event::Stop => self.stopping = true,
            Event::Command(..) | Event::Inquiry(..) | Event::Told(_) => {}
        }
        self.changed = true;
        Ok(())
    }

    fn take_command(&mut self, command: Command, reply: Reply) -> Result<()> {
        let scope = self.resources.scope();
        if let Command::Pause { person } | Command::PauseUntil { person, .. } = &command {
            return match commands::obey(&scope, &command) {
                Err(error) if store::is_temporary(&error) => {
                    self.channels.halt_sends(|_| true);
                    reply(self.outage.pauses.hold(&scope, person.clone()));
                    Err(error)
                }
                response => {
                    self.channels.halt_paused_sends(&scope);
                    self.reconsider();
                    reply(response);
                    Ok(())
                }
            };
        }
        match commands::channels_to_wait_for(&scope, &command) {
            Ok(Some(channels)) => self.deferred.push(Deferred { command, reply, channels }),
            Ok(None) => self.obey(&command, reply),
            Err(error) => reply(Err(error)),
        }
        Ok(())
    }

    fn obey(&mut self, command: &Command, reply: Reply) {
        let scope = self.resources.scope();
        let response = commands::obey(&scope, command);
        self.channels.halt_paused_sends(&scope);
        reply(response);
        // A cancellation may have come since the last reading.
        if matches!(command, Command::Task { .. } | Command::ResolveTask { .. }) {
            self.channels.read_afresh();
        }
        self.reconsider();
    }

    pub(super) fn obey_deferred(&mut self) -> Result<()> {
        let is_working = |channels: &Channels, name: &String| channels.get(name).is_some_and(Slot::is_working);
        let is_ready =
            |channels: &Channels, next: &Deferred| !next.channels.iter().any(|name| is_working(channels, name));
        while let Some(index) = self.deferred.iter().position(|next| is_ready(&self.channels, next)) {
            let Deferred { command, reply, .. } = self.deferred.remove(index);
            self.obey(&command, reply);
            self.channels.load_views(&self.resources.scope())?;
        }
        self.channels.reserve(&self.deferred.iter().flat_map(|next| next.channels.clone()).collect::<Vec<_>>());
        Ok(())
    }

    /// A config that cannot be used changes nothing, and the owner is told why.
    fn take_saved(&mut self, saved: &Result<Arc<Config>, String>) -> Result<()> {
        let scope = self.resources.scope();
        let adopt = |config: Arc<Config>| {
            ensure!(config.data_dir == scope.config.data_dir, "a new `data_dir` needs a restart");
            scope.store.write(|| {
                memory::adopt_config(&Scope::new(scope.store, &config, scope.local.clone(), scope.random()))?;
                scope.record(None, Actor::Manual, &Entry::Config { mode: config.mode, listed: config.parties.len() })
            })?;
            scope.store.finish_erasing().unwrap_or_else(|error| tracing::warn!("{error:#}"));
            Ok(config)
        };
        match saved.clone().map_err(anyhow::Error::msg).and_then(adopt) {
            Ok(config) => {
                self.resources.config = config;
                self.channels.take_new_config();
                self.turns.reconsider();
                Ok(())
            }
            Err(error) if store::is_temporary(&error) => Err(error),
            Err(error) => {
                let why = format!("{error:#}");
                let key = format!("{}:{why}", scope.local.strftime("%F %H"));
                alerts::raise(&scope, About::Daemon, key, Cause::ConfigRefused { why })
            }
        }
    }
}
