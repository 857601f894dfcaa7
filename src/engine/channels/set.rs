//! All the channels, kept in line with the config.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;

use super::left::is_left_for_owner;
use super::slot::Slot;
use crate::domain::exchange::{Listed, View};
use crate::domain::ids::TurnId;
use crate::domain::job::Job;
use crate::domain::policy::Mode;
use crate::domain::send::SendStatus;
use crate::engine::alerts::{self, WindowPushes};
use crate::engine::port::{Effect, Outside};
use crate::engine::scope::{Resources, Scope};
use crate::store::{Chat, Store};

#[derive(Default)]
pub struct Channels {
    slots: Vec<Slot>,
    /// Some channel's settings are not yet the config's.
    outdated: bool,
}

impl Channels {
    pub fn iter(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.name() == name)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Slot> {
        self.slots.iter_mut().find(|slot| slot.name() == name)
    }

    pub fn are_idle(&self) -> bool {
        !self.iter().any(Slot::is_working)
    }

    pub fn is_sending(&self, turn: TurnId) -> bool {
        self.iter().filter_map(Slot::sending).any(|sending| sending.turn == turn)
    }

    pub fn read_afresh(&mut self) {
        self.slots.iter_mut().for_each(Slot::read_afresh);
    }

    pub fn halt_sends(&self, affected: impl Fn(TurnId) -> bool) {
        for sending in self.iter().filter_map(Slot::sending).filter(|sending| affected(sending.turn)) {
            sending.outgoing.halted.store(true, Ordering::SeqCst);
        }
    }

    /// In doubt, a send is halted.
    pub fn halt_paused_sends(&self, scope: &Scope) {
        self.halt_sends(|turn| {
            scope.store.turn(turn).and_then(|turn| scope.store.is_paused(&turn.party)).unwrap_or(true)
        });
    }

    /// A send under way was cleared under a config that may have been more lenient.
    pub fn take_new_config(&mut self) {
        self.halt_sends(|_| true);
        self.outdated = true;
    }

    /// Opens, replaces and closes the channels whose settings have changed, each once its job is done.
    /// The others carry on. Gives whether any was.
    pub fn follow_config(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<bool> {
        if !self.outdated {
            return Ok(false);
        }
        let config = &resources.config;
        let is_outdated = |slot: &Slot| slot.settings != config.channel_settings(slot.name());
        for slot in self.slots.extract_if(.., |slot| is_outdated(slot) && !slot.is_working()) {
            outside.start(Effect::CloseChannel(slot.name().to_owned()), config);
        }
        for name in config.channels() {
            if self.get(name).is_none() {
                self.slots.push(Slot::new(resources.store.channel(name)?, config));
            }
        }
        self.load_views(&resources.scope())?;
        self.outdated = self.slots.iter().any(is_outdated);
        Ok(true)
    }

    /// Keeps new jobs from these channels, and from no other.
    pub fn reserve(&mut self, names: &[String]) {
        self.slots.iter_mut().for_each(|slot| slot.reserved = names.contains(&slot.status.name));
    }

    pub fn load_views(&mut self, Scope { store, config, .. }: &Scope) -> Result<()> {
        let chats = store.chats()?;
        for slot in &mut self.slots {
            let open_unread = config.opens_unread(slot.name());
            let listed = chats.iter().filter(|chat| chat.address.channel == slot.name()).filter_map(|chat| {
                let party = config.party_at(&chat.address)?;
                Some(Listed {
                    may_mark_read: party.mode != Mode::ReadOnly || open_unread,
                    may_transcribe: party.mode != Mode::ReadOnly,
                    has_tasks: config.workflow_of(&party.id).is_some(),
                    left_for_owner: None,
                    address: chat.address.clone(),
                    cursor: chat.cursor.clone(),
                    anchor: chat.anchor.clone(),
                })
            });
            let (cursor, owner) = (slot.status.cursor.clone(), config.alerts.imessage.clone());
            let erasures = store.erasures(slot.name())?;
            slot.view = Arc::new(View { cursor, chats: listed.collect(), owner, erasures, unanswered: Vec::new() });
        }
        Ok(())
    }

    /// Tells each channel which of the chats that it has marked read are now the owner's to answer.
    pub fn tell_of_chats_left(&mut self, store: &Store) -> Result<()> {
        self.slots.iter_mut().try_for_each(|slot| slot.judge_badges(|chat| is_left_for_owner(store, chat)))
    }

    /// What an earlier send left open comes before any new one: an attempt to look for, or text in a box.
    pub fn tidy_up(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        for attempt in resources.store.attempts_to_check(resources.clock.now())? {
            let slot = self.get_mut(&attempt.address.channel).filter(|slot| slot.is_free());
            if let Some(slot) = slot.filter(|slot| attempt.status == SendStatus::Pending || slot.can_send()) {
                slot.start(Job::Verify(attempt), resources, outside);
            }
        }
        for chat in resources.store.chats_with_pastes()? {
            let Some(slot) = self.get_mut(&chat.address.channel) else {
                leave_paste_to_owner(&resources.scope(), &chat)?;
                continue;
            };
            if let Some(text) = chat.pasted.filter(|_| slot.may_clear_a_box(resources.clock.elapsed())) {
                slot.start(Job::ClearBox(chat.address, text), resources, outside);
            }
        }
        Ok(())
    }

    /// Starts an alert for the owner's own chat in a window. It waits for the desktop as a reply does.
    pub fn start_push(
        &mut self,
        pushes: &mut WindowPushes,
        only_urgent: bool,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<()> {
        let Some(name) = resources.config.alert_channel() else {
            // A push may still be under way when the route is turned off.
            if self.are_idle() {
                pushes.note_rest();
            }
            return Ok(());
        };
        if self.get(name).is_some_and(Slot::is_working) {
            return pushes.note_work(resources);
        }
        pushes.note_rest();
        if let Some(slot) = self.get_mut(name).filter(|slot| slot.is_free() && slot.has_read() && slot.can_send())
            && let Some(job) = pushes.next_job(only_urgent, resources)?
        {
            slot.start(job, resources, outside);
        }
        Ok(())
    }

    /// The channels that lie still are read together, so that the engine wakes once for all of them.
    pub fn start_reads(&mut self, now: Duration, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        let is_due = |slot: &Slot| slot.due_at().is_some_and(|due| due <= now);
        let quiet_round = self.iter().any(|slot| slot.lies_still() && is_due(slot));
        let joins = |slot: &Slot| quiet_round && slot.lies_still() && slot.is_free();
        for slot in self.slots.iter_mut().filter(|slot| is_due(slot) || joins(slot)) {
            slot.start_read(resources, outside)?;
        }
        Ok(())
    }
}

/// Its channel is off, so nothing can look for it.
fn leave_paste_to_owner(scope: &Scope, chat: &Chat) -> Result<()> {
    scope.store.write(|| {
        alerts::raise_leftover(scope, chat)?;
        scope.store.set_pasted(chat.id, None)
    })
}
