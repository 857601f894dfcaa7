//! Long polling. A poll is a task beside the channel's worker, and the next begins only from an offset that is stored.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::api::{Bot, Fault, Line, MOST_UPDATES};
use super::batch::{self, Batch};
use super::stored::{Chats, Cursor};
use super::task::Task;
use super::types::Update;
use crate::channel::Bell;
use crate::domain::backoff::Backoff;
use crate::domain::health::Health;
use crate::system::clock::Clock;

const LONG_POLL: Duration = Duration::from_secs(25);
/// A poll that is silent may be on a dead connection. Its silence is believed for this long after an answer.
const FRESH: SignedDuration = SignedDuration::from_secs(5);
/// The channel is read each second, so after this long the computer may have slept.
const AWAY: SignedDuration = SignedDuration::from_secs(10);
const AFTER_FAULT: Backoff = Backoff { first: Duration::from_millis(250), factor: 2, cap: Duration::from_secs(30) };
const AFTER_REFUSAL: Backoff = Backoff::seconds(3, 2, 60);
/// Faults in a row that the owner does not hear of.
const PASSING_FAULTS: u32 = 3;
/// A server that does not hold a poll open is asked no more often than this.
const SHORTEST_ROUND: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Progress {
    /// The answer and its time, while its connections may still be being traced.
    seen: Option<(Arc<[Update]>, Timestamp)>,
    ended: Option<Result<Batch, Fault>>,
}

struct Poll {
    is_long: bool,
    began: Duration,
    /// The chats that were listed then.
    chats: Vec<i64>,
    progress: Arc<Mutex<Progress>>,
    task: Task,
}

impl Poll {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.task.step();
        lock(&self.progress)
    }
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a poll starts from.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub bot: &'a Bot,
    pub cursor: &'a Cursor,
    pub chats: &'a Chats,
}

pub struct Heard {
    pub batch: Batch,
    pub at: Timestamp,
    /// It had been waiting, for who knows how long.
    pub is_backlog: bool,
}

pub struct Listener {
    pub bell: Option<Bell>,
    clock: Arc<dyn Clock>,
    owner: i64,
    poll: Option<Poll>,
    /// The latest answer, if nothing waited behind it and nothing has gone wrong since.
    caught_up: Option<Timestamp>,
    has_heard: bool,
    last_awake: Option<Timestamp>,
    rests_until: Duration,
    faults: u32,
    /// Two programs that poll one bot succeed by turns, so only a long poll that ends well clears this.
    refusals: u32,
    trouble: Option<Health>,
}

impl Listener {
    pub fn new(owner: i64, clock: Arc<dyn Clock>) -> Self {
        Self {
            bell: None,
            clock,
            owner,
            poll: None,
            caught_up: None,
            has_heard: false,
            last_awake: None,
            rests_until: Duration::ZERO,
            faults: 0,
            refusals: 0,
            trouble: None,
        }
    }

    pub fn is_caught_up(&self) -> bool {
        self.caught_up.is_some()
    }

    /// Whether the latest poll was answered.
    pub fn is_in_touch(&self) -> bool {
        self.has_heard && self.faults == 0
    }

    /// Whether a poll has yet to be made, or made again after a fault, and may be now.
    pub fn is_about_to_start(&self) -> bool {
        self.poll.is_none() && !self.is_caught_up() && self.clock.elapsed() >= self.rests_until
    }

    pub fn trouble(&self) -> Option<&Health> {
        self.trouble.as_ref()
    }

    /// What has come and has not been taken.
    pub fn seen(&self) -> Arc<[Update]> {
        let seen = self.poll.as_ref().and_then(|poll| poll.progress().seen.clone());
        seen.map(|(updates, _)| updates).unwrap_or_default()
    }

    /// Drops the poll, whose updates Telegram gives again.
    pub fn start_over(&mut self) {
        (self.poll, self.caught_up) = (None, None);
    }

    fn check_poll(&mut self, chats: &Chats) {
        let now = self.clock.now();
        let was_away = self.last_awake.replace(now).is_some_and(|then| now.duration_since(then).abs() >= AWAY);
        let has_other_chats = self.poll.as_ref().is_some_and(|poll| !poll.chats.iter().eq(chats.keys()));
        if was_away && self.is_caught_up() || has_other_chats {
            self.start_over();
        }
    }

    /// The poll's answer, once it is whole.
    pub fn take(&mut self, chats: &Chats) -> Option<Heard> {
        self.check_poll(chats);
        let poll = self.poll.take_if(|poll| poll.task.is_finished() || poll.progress().ended.is_some())?;
        let Progress { seen, ended } = std::mem::take(&mut *poll.progress());
        let crashed = || Err(Fault::Unanswered("it crashed, and is being restarted".into()));
        let batch = ended.unwrap_or_else(crashed).inspect_err(|fault| self.take_fault(fault)).ok()?;
        let (at, is_backlog) = (seen?.1, !self.is_caught_up());
        // Telegram may give less than it has, so only an empty answer ends a backlog.
        let is_all = batch.updates.is_empty() || !is_backlog && batch.updates.len() < MOST_UPDATES;
        self.caught_up = Some(at).filter(|at| is_all && !batch.is_cut_short && self.is_recent(*at, AWAY));
        (self.faults, self.has_heard) = (0, true);
        if self.is_caught_up() {
            self.trouble = None;
        }
        if poll.is_long {
            self.refusals = 0;
        }
        if poll.is_long && batch.updates.is_empty() {
            self.rests_until = poll.began + SHORTEST_ROUND;
        }
        Some(Heard { batch, at, is_backlog })
    }

    fn take_fault(&mut self, fault: &Fault) {
        tracing::info!(%fault, "poll");
        let (rest, is_told) = match fault {
            Fault::Wait(wait) => (*wait, *wait > AFTER_FAULT.first * 20),
            Fault::Refused { .. } => (AFTER_REFUSAL.after(self.refusals), true),
            _ => (AFTER_FAULT.after(self.faults), false),
        };
        if is_told || self.faults >= PASSING_FAULTS {
            self.trouble = Some(fault.health());
        }
        self.faults = self.faults.saturating_add(1);
        self.refusals = self.refusals.saturating_add(matches!(fault, Fault::Refused { .. }).into());
        (self.caught_up, self.rests_until) = (None, self.clock.elapsed() + rest);
    }

    /// `start` must be what is stored, since the poll confirms all before its offset.
    pub fn keep_polling(&mut self, start: Start) {
        if self.poll.is_none() && self.clock.elapsed() >= self.rests_until {
            self.begin(start, self.is_caught_up());
        }
    }

    fn begin(&mut self, Start { bot, cursor, chats }: Start, is_long: bool) {
        self.poll = None;
        let (progress, listed) = (Arc::<Mutex<Progress>>::default(), chats.keys().copied().collect());
        let (bot, chats, shared) = (bot.clone(), chats.clone(), progress.clone());
        let (clock, bell, owner, is_first) = (self.clock.clone(), self.bell.clone(), self.owner, !self.has_heard);
        let (offset, known) = (cursor.offset(clock.now()), cursor.connection.clone());
        let task = Task::begin(matches!(bot.line, Line::Simulated(_)), async move {
            let poll = async {
                let updates: Arc<[Update]> =
                    bot.updates(offset, if is_long { LONG_POLL } else { Duration::ZERO }).await?.into();
                lock(&shared).seen = Some((updates.clone(), clock.now()));
                let connection = match known {
                    Some(known) if is_first => Some(batch::recheck(&bot, known).await),
                    known => known,
                };
                batch::complete(&bot, &updates, owner, connection, &chats).await
            };
            let ended = poll.await;
            lock(&shared).ended = Some(ended);
            bell.iter().for_each(|ring| ring());
        });
        self.poll = Some(Poll { is_long, began: self.clock.elapsed(), chats: listed, progress, task });
    }

    fn is_recent(&self, at: Timestamp, within: SignedDuration) -> bool {
        self.clock.now().duration_since(at).abs() < within
    }

    /// Whether `seen` is all that has happened. If Telegram has not been heard from just now, it is asked.
    pub fn make_sure(&mut self, start: Start) -> bool {
        self.check_poll(start.chats);
        let Some(heard) = self.caught_up else { return false };
        let is_silent = |poll: &Poll| {
            let progress = poll.progress();
            progress.seen.is_none() && progress.ended.is_none()
        };
        if !self.is_recent(heard, FRESH) && self.poll.as_ref().is_none_or(|poll| poll.is_long && is_silent(poll)) {
            self.begin(start, false);
        }
        let Some(poll) = &self.poll else { return true };
        while !poll.is_long && is_silent(poll) && self.clock.elapsed() < poll.began + FRESH.unsigned_abs() {
            self.clock.sleep(Duration::from_millis(5));
        }
        match &*poll.progress() {
            Progress { ended: Some(Err(_)), .. } => false,
            Progress { seen: Some((updates, at)), .. } => updates.len() < MOST_UPDATES && self.is_recent(*at, FRESH),
            Progress { seen: None, .. } => self.is_recent(heard, FRESH),
        }
    }

    /// Whether the next reading will hand over an answer.
    pub fn has_an_answer(&self) -> bool {
        self.poll.as_ref().is_some_and(|poll| poll.progress().ended.is_some())
    }
}
