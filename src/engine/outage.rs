//! While the store cannot be written, nothing is sent. The owner is told so, urgent messages are still told,
//! and a pause is still taken.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::anyhow;

use super::alerts::Unstored;
use super::channels::{Channels, Slot};
use super::commands::HeldPauses;
use super::port::{Event, Outside};
use super::protocol::Command;
use super::scope::Resources;
use super::{reports, workflows};
use crate::domain::cause::Cause;
use crate::domain::intent::{Intent, classify, is_own_words};
use crate::domain::job::Done;
use crate::domain::message::{Address, MAX_CHARACTERS, Message, Side};
use crate::domain::notice::StoreFault;
use crate::domain::policy::without_mentions;
use crate::domain::text::shorten;
use crate::store::Alert;
use crate::wording;

/// Another program's lock is mostly over sooner than this.
const BRIEF_LOCK: Duration = Duration::from_secs(10);
/// What channels are given to show an urgent message, before a process may end.
const LOOKING_AROUND: Duration = Duration::from_secs(2);
/// A disk that is nearly full fails and works by turns.
const TELL_AGAIN: Duration = Duration::from_secs(3600);

/// The fault, where another thread can read it while the engine is held up.
#[derive(Clone, Default)]
pub struct SharedFault(Arc<Mutex<Option<StoreFault>>>);

impl SharedFault {
    pub fn get(&self) -> Option<StoreFault> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, fault: Option<StoreFault>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = fault;
    }
}

/// What of the engine an outage works on.
pub struct Parts<'a> {
    pub resources: &'a Resources,
    pub channels: &'a mut Channels,
    /// Those that wait for the store.
    pub events: &'a mut VecDeque<Event>,
    pub stopping: &'a mut bool,
}

#[derive(Default)]
pub struct Outage {
    pub fault: SharedFault,
    pub alerts: Unstored,
    pub pauses: HeldPauses,
    since: Option<Duration>,
    /// It is more than a brief lock.
    lasting: bool,
    has_looked_around: bool,
    last_told: Option<(StoreFault, Duration)>,
    /// The channels that have been asked to peek, and have not answered.
    peeking: HashSet<String>,
    /// The keys of the messages that have been looked at.
    seen: HashSet<(Address, String)>,
    /// Whom the owner has been told of, and why.
    urgent: HashSet<(String, Intent)>,
}

impl Outage {
    /// Does all that can be done now without the store.
    pub fn endure(&mut self, fault: StoreFault, mut parts: Parts, outside: &mut dyn Outside) {
        let (resources, now) = (parts.resources, parts.resources.clock.elapsed());
        self.fault.set(Some(fault));
        let since = *self.since.get_or_insert(now);
        self.lasting |= fault != StoreFault::Locked || now >= since + BRIEF_LOCK;
        if self.lasting && self.last_told.is_none_or(|(told, at)| told != fault || now >= at + TELL_AGAIN) {
            self.last_told = Some((fault, now));
            self.alerts.raise(resources, None, &Cause::Store(fault));
        }
        self.has_looked_around = self.lasting && (fault == StoreFault::Gone || now >= since + LOOKING_AROUND);
        let mut waiting = std::mem::take(parts.events);
        while let Some(event) = waiting.pop_front().or_else(|| outside.next_event(Duration::ZERO)) {
            self.look_past(event, fault, &mut parts, outside);
        }
        if self.lasting {
            // The store may have taken an alert as its last write, and a stored push needs another.
            for Alert { person, cause, .. } in resources.store.untried_urgent_alerts().unwrap_or_default() {
                let intent = if let Cause::Urgent { intent, .. } = cause { intent } else { Intent::Other };
                if self.urgent.insert((person.clone().unwrap_or_default(), intent)) {
                    self.alerts.raise(resources, person.as_deref(), &cause);
                }
            }
            for event in parts.events.iter() {
                let Event::Report(_, report) = event else { continue };
                for update in report.reading.iter().flat_map(|reading| &reading.updates) {
                    update.messages.iter().for_each(|message| self.tell_if_urgent(&update.address, message, resources));
                }
            }
        }
        // A channel reads no further until its report is stored.
        if self.lasting && fault != StoreFault::Gone && !*parts.stopping {
            for slot in parts.channels.iter().filter(|slot| !slot.has_failed()) {
                if self.peeking.insert(slot.name().to_owned()) {
                    slot.peek(resources, outside);
                }
            }
        }
        self.alerts.start_due(resources, outside);
    }

    /// The store has taken all that waited for it.
    pub fn end(&mut self) {
        if self.since.take().is_some() {
            tracing::info!("the store can be written again");
            self.fault.set(None);
            (self.lasting, self.has_looked_around) = (false, false);
            self.seen.clear();
            self.urgent.clear();
        }
    }

    /// Whether the owner has been told, and no channel is in the middle of a job, so that the process may end.
    pub fn has_run_its_course(&self, channels: &Channels, events: &VecDeque<Event>) -> bool {
        let has_reported = |slot: &Slot| {
            events.iter().any(|event| {
                matches!(event, Event::Report(channel, _) | Event::ChannelFailed { channel, .. } if channel == slot.name())
            })
        };
        self.has_looked_around
            && self.alerts.have_had_their_tries()
            && channels.iter().all(|slot| !slot.is_working() || has_reported(slot))
    }

    /// Takes the answer to something that it started, which may come after its end. Gives back any other event.
    pub fn take_own(&mut self, event: Event, resources: &Resources) -> Option<Event> {
        match &event {
            Event::Told(told) => self.alerts.take(told, resources),
            Event::Report(channel, report) => {
                let Done::Peeked(messages) = &report.done else { return Some(event) };
                self.peeking.remove(channel);
                if self.lasting {
                    messages.iter().for_each(|(address, message)| self.tell_if_urgent(address, message, resources));
                }
            }
            Event::ChannelFailed { channel, .. } => {
                self.peeking.remove(channel);
                return Some(event);
            }
            _ => return Some(event),
        }
        None
    }

    /// Nobody must wait for an answer behind an event that cannot be stored.
    fn look_past(&mut self, event: Event, fault: StoreFault, parts: &mut Parts, outside: &mut dyn Outside) {
        let Some(event) = self.take_own(event, parts.resources) else { return };
        match event {
            Event::Stop => *parts.stopping = true,
            Event::Activity(channel) => parts.channels.get_mut(&channel).into_iter().for_each(Slot::take_activity),
            Event::Command(Command::Pause { person } | Command::PauseUntil { person, .. }, reply) => {
                parts.channels.halt_sends(|_| true);
                reply(self.pauses.hold(&parts.resources.scope(), person));
            }
            Event::Command(_, reply) | Event::Inquiry(_, reply) => {
                reply(Err(anyhow!("nothing was done: {}", wording::alerts::store_fault(fault))));
            }
            event => parts.events.extend(unless_called_off(event, parts.channels, parts.resources, outside)),
        }
    }

    fn tell_if_urgent(&mut self, address: &Address, message: &Message, resources: &Resources) {
        let is_said = message.side == Side::In && !message.history && is_own_words(message.kind, &message.text);
        if !is_said || !self.seen.insert((address.clone(), message.key.clone())) {
            return;
        }
        let (scope, text) = (resources.scope(), shorten(&message.text, MAX_CHARACTERS));
        let Some(party) = scope.config.party_at(address).filter(|party| party.is_addressed_by(&text)) else { return };
        let stored = scope.store.chat(address).and_then(|chat| scope.store.message_by_key(chat.id, &message.key));
        let classification = classify(&without_mentions(&text, &party.mention), party.relationship);
        let intent = workflows::intent_of(&scope, party, message, Some(classification));
        if intent.is_urgent() && !matches!(stored, Ok(Some(_))) && self.urgent.insert((party.id.clone(), intent)) {
            self.alerts.raise(resources, Some(&party.id), &Cause::UrgentUnstored { intent });
        }
    }
}

/// Undoes a send that `event` reports as prepared, since the desktop must not stay held while the store is out
/// of order. Gives back any other event.
pub fn unless_called_off(
    event: Event,
    channels: &mut Channels,
    resources: &Resources,
    outside: &mut dyn Outside,
) -> Option<Event> {
    if let Event::Report(channel, report) = &event
        && let (Done::Prepared(sending, ..), None) = (&report.done, &report.reading)
        && let Some(slot) = channels.get_mut(channel)
    {
        reports::call_off(slot, sending, resources, outside);
        return None;
    }
    Some(event)
}
