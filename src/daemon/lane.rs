//! One channel at work: on a thread of its own, or inline in a simulation. It does one job at a time.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use super::Event;
use crate::channel::{Channel, Finding, Leftover, NotSent, Outgoing, Prepared, Purpose, Reading, View};
use crate::domain::message::Address;
use crate::domain::send::{Attempt, Evidence};
use crate::store::ChannelStatus;
use crate::system::stirring::Stirring;

/// How often a channel is read, or its database checked.
pub const POLL: Duration = Duration::from_millis(100);
/// The longest time between two reads of a channel whose database lies still.
const QUIET_READ: Duration = Duration::from_secs(1);

pub struct Sending {
    pub turn: i64,
    /// The turn's, when its draft was cleared.
    pub revision: u32,
    pub outgoing: Outgoing,
}

pub enum Job {
    Read,
    Prepare(Arc<Sending>),
    Submit(Arc<Sending>, Attempt),
    Verify(Attempt),
    Withdraw(Address, String),
    Errand(Errand),
}

/// Something that the owner asks of a channel, and that changes nothing stored.
pub type Errand = Box<dyn FnOnce(&mut dyn Channel) + Send>;

pub enum Done {
    Read,
    Prepared(Arc<Sending>, Prepared, Leftover),
    Refused(Attempt, NotSent, Leftover),
    Looked(Attempt, Option<Evidence>, Finding),
    Withdrawn(Address, Leftover),
}

impl Done {
    pub fn turn(&self) -> Option<i64> {
        match self {
            Self::Prepared(sending, ..) => Some(sending.turn),
            Self::Refused(attempt, ..) | Self::Looked(attempt, ..) => Some(attempt.turn),
            Self::Read | Self::Withdrawn(..) => None,
        }
    }
}

pub struct Report {
    pub lane: usize,
    pub done: Done,
    /// `None` while the channel holds a prepared send.
    pub reading: Option<Reading>,
}

fn work(channel: &mut dyn Channel, lane: usize, job: Job, view: &View) -> Report {
    let done = match job {
        Job::Read => Done::Read,
        Job::Errand(errand) => {
            errand(channel);
            Done::Read
        }
        Job::Prepare(sending) => {
            let (prepared, leftover) = channel.prepare(view, &sending.outgoing);
            let holding = matches!(prepared, Prepared::Ready { .. }) && sending.outgoing.purpose == Purpose::Send;
            let done = Done::Prepared(sending, prepared, leftover);
            if holding {
                return Report { lane, done, reading: None };
            }
            done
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
        Job::Withdraw(address, text) => {
            let leftover = channel.clear_box(&address, &text);
            Done::Withdrawn(address, leftover)
        }
    };
    Report { lane, done, reading: Some(channel.read(view)) }
}

enum Worker {
    Thread(SyncSender<(usize, Job, Arc<View>)>, std::thread::JoinHandle<()>),
    Inline(Box<dyn Channel>),
}

pub struct Lane {
    worker: Worker,
    pub status: ChannelStatus,
    pub view: Arc<View>,
    pub has_input_box: bool,
    /// When the job under way began. It lasts until its report has been stored.
    pub working_since: Option<Duration>,
    pub sending: Option<Arc<Sending>>,
    pub next_read: Duration,
    /// `None` in a simulation, whose time is not the files'.
    stirring: Option<Stirring>,
    started_at: Duration,
    /// From the last reading. Until there is one, nothing is sent.
    pub more: bool,
    pub busy: bool,
    pub has_read: bool,
    /// Withdrawals in a row that left the text where it was.
    pub failed_withdrawals: u32,
    pub withdraw_at: Duration,
}

impl Lane {
    /// With `events`, the channel gets a thread and reports there.
    pub fn new(mut channel: Box<dyn Channel>, status: ChannelStatus, events: Option<SyncSender<Event>>) -> Self {
        let has_input_box = channel.has_input_box();
        let stirring = channel.trigger_database().filter(|_| events.is_some()).map(Stirring::of);
        let worker = match events {
            None => Worker::Inline(channel),
            Some(events) => {
                let (jobs, queue) = sync_channel::<(usize, Job, Arc<View>)>(1);
                let thread = std::thread::spawn(move || {
                    for (index, job, view) in queue {
                        let report = work(channel.as_mut(), index, job, &view);
                        // So that the loop can change the view in place.
                        drop(view);
                        if events.send(Event::Report(report.into())).is_err() {
                            break;
                        }
                    }
                });
                Worker::Thread(jobs, thread)
            }
        };
        Self {
            worker,
            status,
            view: Arc::default(),
            has_input_box,
            working_since: None,
            sending: None,
            next_read: Duration::ZERO,
            stirring,
            started_at: Duration::ZERO,
            more: false,
            busy: false,
            has_read: false,
            failed_withdrawals: 0,
            withdraw_at: Duration::ZERO,
        }
    }

    /// Whether to read now. If there is no sign of news, the next look is put off instead.
    pub fn wants_reading(&mut self, now: Duration) -> bool {
        if now < self.next_read {
            return false;
        }
        let still = self.stirring.as_mut().is_some_and(|stirring| !stirring.check());
        if !still || self.more || !self.has_read || now >= self.started_at + QUIET_READ {
            return true;
        }
        // On a common beat, so that all lanes cost one waking.
        let beats = now.div_duration_f64(POLL) as u32;
        self.next_read = POLL * (beats + 1);
        false
    }

    pub fn can_send(&self) -> bool {
        !self.busy && !self.status.health.is_down()
    }

    /// An inline lane gives its report at once.
    pub fn start(&mut self, index: usize, job: Job, now: Duration) -> Option<Event> {
        (self.working_since, self.started_at) = (Some(now), now);
        self.sending =
            if let Job::Prepare(sending) | Job::Submit(sending, _) = &job { Some(sending.clone()) } else { None };
        match &mut self.worker {
            Worker::Inline(channel) => Some(Event::Report(work(channel.as_mut(), index, job, &self.view).into())),
            Worker::Thread(jobs, _) => {
                // If the thread is gone, `has_died` says so.
                let _ = jobs.send((index, job, self.view.clone()));
                None
            }
        }
    }

    pub fn has_died(&self) -> bool {
        matches!(&self.worker, Worker::Thread(_, thread) if thread.is_finished())
    }

    /// Lets an idle channel close in good order, which ends a bridge's program.
    pub fn close(self) {
        if let (Worker::Thread(jobs, thread), None) = (self.worker, self.working_since) {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
