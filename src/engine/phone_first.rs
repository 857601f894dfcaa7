//! After any time away, the owner's own chats are read to their ends before a reply goes on any channel or a task
//! runs. They may hold a `pause`.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::channels::{Channels, Slot};
use super::scope::Resources;

/// The loop comes round at least every two seconds, so after a longer time than this the process was held up.
const HELD_UP: Duration = Duration::from_secs(3);
const SLEPT: SignedDuration = SignedDuration::from_mins(1);
/// What Messages is given to fetch what came while the computer slept.
const AFTER_SLEEP: Duration = Duration::from_secs(15);
/// A chat that has not been read by then holds up the other channels no longer.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct PhoneFirst {
    last_round: Option<(Timestamp, Duration)>,
    /// From when on a reading counts. `None` once one has been asked for.
    read_from: Option<Duration>,
    waiting_since: Option<Duration>,
}

impl PhoneFirst {
    /// Before any event is taken, since one may let a send from before the sleep go ahead.
    pub fn look(&mut self, channels: &Channels, Resources { config, clock, .. }: &Resources) {
        let slots = || config.phone_channels().filter_map(|name| channels.get(name));
        if slots().next().is_none() {
            return;
        }
        let (now, elapsed) = (clock.now(), clock.elapsed());
        let Some((then, elapsed_then)) = self.last_round.replace((now, elapsed)) else { return };
        if now.duration_since(then) >= SLEPT {
            channels.halt_sends(|_| true);
            self.read_from = Some(elapsed + AFTER_SLEEP);
        } else if elapsed >= elapsed_then + HELD_UP
            && self.waiting_since.is_none()
            && slots().all(|slot| slot.sending().is_none())
        {
            self.read_again();
        }
    }

    pub fn read_again(&mut self) {
        self.read_from.get_or_insert(Duration::ZERO);
    }

    /// Whether turns and tasks must wait. After the events are taken, so that no older reading counts.
    pub fn holds(&mut self, channels: &mut Channels, Resources { config, clock, .. }: &Resources) -> bool {
        if config.phone_channels().next().is_none() {
            return false;
        }
        let now = clock.elapsed();
        if self.read_from.take_if(|from| *from <= now).is_some() {
            config.phone_channels().for_each(|name| channels.get_mut(name).into_iter().for_each(Slot::read_afresh));
        }
        if self.read_from.is_none()
            && !config.phone_channels().filter_map(|name| channels.get(name)).any(Slot::may_hold_a_command)
        {
            self.waiting_since = None;
            return false;
        }
        self.read_from.is_some() || now < *self.waiting_since.get_or_insert(now) + PATIENCE
    }
}
