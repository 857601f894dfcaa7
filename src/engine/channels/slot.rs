//! One channel. It does one job at a time.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::config::Config;
use crate::domain::backoff::Backoff;
use crate::domain::exchange::{Leftover, Reading, View};
use crate::domain::job::{Abilities, Job, Sending};
use crate::domain::message::Address;
use crate::engine::port::{Effect, Outside};
use crate::engine::scope::Resources;
use crate::store::{ChannelStatus, Chat};

/// How often a channel is read, unless its database is watched.
pub const POLL: Duration = Duration::from_millis(100);
/// The time between two reads of a channel whose database lies still.
const QUIET_READ: Duration = Duration::from_secs(1);
/// The same once it has for `CALM` had nothing to look at, and no owner at its desktop to keep track of.
const RESTING_READ: Duration = Duration::from_secs(2);
const CALM: Duration = Duration::from_secs(6);
const RESTART: Backoff = Backoff::seconds(1, 2, 60);
/// A channel that has worked for this long since it last failed starts its back-off anew.
const HEALTHY_FOR: Duration = Duration::from_secs(300);
const CLEAR_AGAIN: Backoff = Backoff::seconds(2, 2, 8);
const MOST_FAILED_CLEARINGS: u32 = 4;
/// How many unanswered messages a read looks at again. The others are looked at before their reply is sent.
const MOST_REVISABLE: usize = 100;

enum Worker {
    Idle,
    /// Until its report has been stored.
    Working {
        sending: Option<Arc<Sending>>,
    },
    Failed {
        restart_at: Duration,
    },
}

/// What the last reading said.
#[derive(Default)]
struct Freshness {
    /// Until it has, no turn or task moves.
    has_read: bool,
    more: bool,
    busy: bool,
    behind: Vec<Address>,
    badges_taken: Vec<Address>,
    own_chat_is_behind: bool,
}

pub struct Slot {
    pub status: ChannelStatus,
    pub abilities: Abilities,
    /// What it was opened with. A change closes it.
    pub(super) settings: Option<String>,
    pub(super) view: Arc<View>,
    /// It takes no new job, because a command or a new config waits for it.
    pub(super) reserved: bool,
    worker: Worker,
    freshness: Freshness,
    /// A chat has been left for the owner since its last job began.
    has_a_badge_to_give: bool,
    started_at: Duration,
    stirred_at: Duration,
    next_read: Duration,
    /// Whether its database has changed since the last job began. `None` if nothing watches it.
    activity: Option<bool>,
    /// How often it has failed lately, and when last.
    failures: (u32, Duration),
    /// Tries in a row that left our text in a box, and when to make the next.
    clearings: (u32, Duration),
}

impl Slot {
    pub(super) fn new(status: ChannelStatus, config: &Config) -> Self {
        Self {
            abilities: config.abilities(&status.name),
            settings: config.channel_settings(&status.name),
            status,
            view: Arc::default(),
            reserved: false,
            worker: Worker::Idle,
            freshness: Freshness::default(),
            has_a_badge_to_give: false,
            started_at: Duration::ZERO,
            stirred_at: Duration::ZERO,
            next_read: Duration::ZERO,
            activity: None,
            failures: (0, Duration::ZERO),
            clearings: (0, Duration::ZERO),
        }
    }

    pub fn name(&self) -> &str {
        &self.status.name
    }

    pub fn is_working(&self) -> bool {
        matches!(self.worker, Worker::Working { .. })
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.worker, Worker::Failed { .. })
    }

    pub fn is_free(&self) -> bool {
        matches!(self.worker, Worker::Idle) && !self.reserved
    }

    pub fn working_since(&self) -> Option<Duration> {
        self.is_working().then_some(self.started_at)
    }

    pub fn sending(&self) -> Option<&Arc<Sending>> {
        if let Worker::Working { sending } = &self.worker { sending.as_ref() } else { None }
    }

    pub fn can_send(&self) -> bool {
        !self.freshness.busy && !self.status.health.is_down()
    }

    /// Whether what came while the daemon was away has been read, or cannot be.
    pub fn has_read(&self) -> bool {
        self.freshness.has_read || self.has_failed()
    }

    pub fn has_more(&self) -> bool {
        self.freshness.more
    }

    /// Whether a command from the phone may wait unread. A window reads the owner's own chat apart from the others.
    pub fn may_hold_a_command(&self) -> bool {
        !self.has_read() || if self.abilities.input_box { self.freshness.own_chat_is_behind } else { self.has_more() }
    }

    /// Whether nothing is known to wait unread in this chat.
    pub fn has_read_all_of(&self, chat: &Address) -> bool {
        let Freshness { has_read, more, behind, .. } = &self.freshness;
        *has_read && !more && !behind.contains(chat) && !self.status.health.is_down()
    }

    /// Whether it can do no more without waiting long.
    pub fn is_resting(&self) -> bool {
        let has_more = self.freshness.more || self.has_a_badge_to_give && !self.has_failed();
        !self.is_working() && self.has_read() && (!has_more || self.freshness.busy)
    }

    /// Whether all is read, and it would say if more came.
    pub fn lies_still(&self) -> bool {
        self.activity == Some(false) && self.freshness.has_read && !self.freshness.more
    }

    /// When it is to be read next, or restarted.
    pub fn due_at(&self) -> Option<Duration> {
        let quiet = if self.started_at >= self.stirred_at + CALM { RESTING_READ } else { QUIET_READ };
        match self.worker {
            _ if self.reserved => None,
            Worker::Working { .. } => None,
            Worker::Failed { restart_at } => Some(restart_at),
            Worker::Idle if self.lies_still() => Some(self.next_read.max(self.started_at + quiet)),
            Worker::Idle => Some(self.next_read),
        }
    }

    pub fn may_clear_a_box(&self, now: Duration) -> bool {
        self.is_free() && self.can_send() && now >= self.clearings.1
    }

    pub fn has_given_up_clearing(&self) -> bool {
        self.clearings.0 >= MOST_FAILED_CLEARINGS
    }

    /// The watch has spaced these already, so the read need not wait a second time.
    pub fn take_activity(&mut self) {
        (self.activity, self.next_read) = (Some(true), Duration::ZERO);
    }

    pub fn read_afresh(&mut self) {
        (self.freshness.has_read, self.next_read) = (false, Duration::ZERO);
    }

    pub fn start(&mut self, job: Job, resources: &Resources, outside: &mut dyn Outside) {
        let sending = if let Job::Prepare(sending) | Job::Submit(sending, _) = &job { Some(sending) } else { None };
        (self.worker, self.has_a_badge_to_give) = (Worker::Working { sending: sending.cloned() }, false);
        (self.started_at, self.activity) = (resources.clock.elapsed(), self.activity.map(|_| false));
        outside.start(Effect::Job { channel: self.name().to_owned(), job, view: self.view.clone() }, &resources.config);
    }

    pub(super) fn start_read(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        if self.abilities.revises_in_place {
            let records = resources.store.unanswered_on(self.name(), MOST_REVISABLE)?;
            let unanswered: Vec<_> = records.into_iter().map(|record| (record.address, record.message)).collect();
            if unanswered != self.view.unanswered {
                Arc::make_mut(&mut self.view).unanswered = unanswered;
            }
        }
        self.start(Job::Read, resources, outside);
        Ok(())
    }

    /// A peek changes nothing, so it may go beside a job whose report waits to be stored.
    pub fn peek(&self, resources: &Resources, outside: &mut dyn Outside) {
        let (channel, view) = (self.name().to_owned(), self.view.clone());
        outside.start(Effect::Job { channel, job: Job::Peek, view }, &resources.config);
    }

    /// Ends the job, now that its report is stored as `status` and `chats`.
    pub fn finish(&mut self, status: Option<ChannelStatus>, chats: Vec<Chat>) {
        self.worker = Worker::Idle;
        if let Some(status) = status {
            Arc::make_mut(&mut self.view).cursor.clone_from(&status.cursor);
            self.status = status;
        }
        for chat in chats {
            let listed = &mut Arc::make_mut(&mut self.view).chats;
            if let Some(listed) = listed.iter_mut().find(|listed| listed.address == chat.address) {
                (listed.cursor, listed.anchor, listed.left_for_owner) = (chat.cursor, chat.anchor, None);
            }
        }
    }

    /// Sets [`Listed::left_for_owner`](crate::domain::exchange::Listed).
    pub(super) fn judge_badges(&mut self, is_left: impl Fn(&Address) -> Result<Option<bool>>) -> Result<()> {
        for address in &self.freshness.badges_taken {
            let Some(index) = self.view.chats.iter().position(|listed| listed.address == *address) else { continue };
            let verdict = is_left(address)?;
            if self.view.chats[index].left_for_owner != verdict {
                Arc::make_mut(&mut self.view).chats[index].left_for_owner = verdict;
                self.has_a_badge_to_give |= verdict == Some(true);
            }
        }
        Ok(())
    }

    /// Gives whether this may let a turn or a task move.
    pub fn take_freshness(&mut self, reading: &Reading, made_progress: bool, now: Duration) -> bool {
        let (Reading { more, busy, behind, own_chat_is_behind, .. }, old) = (reading, &self.freshness);
        let changed = (old.more, old.busy) != (*more, *busy) || !old.has_read;
        // A bridge that is still connecting has said nothing yet.
        let has_read = old.has_read || reading.health.is_some() || !more || *busy;
        self.freshness = Freshness {
            has_read,
            more: *more,
            busy: *busy,
            behind: behind.clone(),
            badges_taken: reading.badges_taken.clone(),
            own_chat_is_behind: *own_chat_is_behind,
        };
        if made_progress || reading.scanned || *busy {
            self.stirred_at = now;
        }
        self.next_read = if *more && made_progress && !busy { now } else { now + POLL };
        changed
    }

    pub fn take_clearing(&mut self, leftover: Leftover, now: Duration) {
        if leftover == Leftover::Possible && !self.has_given_up_clearing() {
            let failures = self.clearings.0 + u32::from(self.can_send());
            let pause = failures.checked_sub(1).map_or(Duration::ZERO, |earlier| CLEAR_AGAIN.after(earlier));
            self.clearings = (failures, now + pause);
        } else {
            self.clearings.0 = 0;
        }
    }

    pub fn fail(&mut self, status: ChannelStatus, now: Duration) {
        let earlier = if now < self.failures.1 + HEALTHY_FOR { self.failures.0 } else { 0 };
        self.worker = Worker::Failed { restart_at: now + RESTART.after(earlier) };
        (self.status, self.freshness, self.activity) = (status, Freshness::default(), None);
        self.failures = (earlier + 1, now);
    }
}
