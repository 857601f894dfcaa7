//! The engine's one way in and out. The daemon stands behind it with threads and tasks, and the
//! simulation with a virtual clock.

use std::sync::Arc;
use std::time::Duration;

use super::media_files::MediaFolder;
use super::protocol::{Command, Response};
use crate::config::Config;
use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;
use crate::domain::diagnosis::{Findings, Inquiry};
use crate::domain::exchange::View;
use crate::domain::ids::{AlertId, MessageId, TaskId, TurnId};
use crate::domain::job::{Job, Report};
use crate::domain::media::Unopened;
use crate::domain::message::Kind;
use crate::domain::push::{Push, RouteKind, Unpushed};
use crate::domain::task::run::{Finding, Order, Outcome, Query};
use crate::knowledge::{Reading, Source};

pub trait Outside {
    /// `config` is the one that the effect was decided under.
    fn start(&mut self, effect: Effect, config: &Arc<Config>);

    /// The next event, waited for at most this long.
    fn next_event(&mut self, longest: Duration) -> Option<Event>;
}

pub enum Effect {
    /// Opens the channel first, if it is not open. It ends in `Report` or `ChannelFailed`.
    Job {
        channel: String,
        job: Job,
        view: Arc<View>,
    },
    /// Only of a channel that has no job.
    CloseChannel(String),
    Call(Box<Call>),
}

/// Slow work that needs no channel.
pub enum Call {
    /// Asks each candidate in order, until one answers.
    Draft {
        turn: TurnId,
        revision: u32,
        candidates: Vec<Candidate>,
    },
    /// Asks for a summary and facts alone.
    CatchUp(Box<Candidate>),
    Push {
        route: RouteKind,
        alert: AlertId,
        tries: u32,
        push: Push,
    },
    /// Pushes an alert that is not stored.
    Tell {
        route: RouteKind,
        push: Push,
    },
    Execute {
        executor: String,
        order: Order,
    },
    ReadCalendar(Source, jiff::ZonedDateTime),
    LookUp(Query),
    Open(Opening),
    /// Adds the checks that need no channel, and ends in the reply instead of an event.
    Examine {
        inquiry: Inquiry,
        findings: Findings,
        reply: Reply,
    },
}

/// An agent to try, with the context as it may have it.
pub struct Candidate {
    pub agent: String,
    pub context: Context,
}

/// A voice message to transcribe, or a picture to read.
pub struct Opening {
    pub message: MessageId,
    pub kind: Kind,
    pub folder: MediaFolder,
    /// An agent may see the picture, so it is saved in the folder.
    pub is_to_be_shown: bool,
}

pub struct Perceived {
    /// What was heard or read. It is empty only beside a picture that was saved.
    pub text: String,
    pub has_a_picture: bool,
}

pub enum Event {
    Report(String, Box<Report>),
    /// The channel could not be opened, or it crashed. Either way it is now closed.
    ChannelFailed {
        channel: String,
        why: String,
    },
    /// A channel has news, or the database that triggers it has changed. From the first of these on, the channel is
    /// read less often while none comes.
    Activity(String),
    Drafted(Box<Drafted>),
    CaughtUp(Box<CaughtUp>),
    Pushed(Pushed),
    Told(Told),
    Executed(TaskId, Outcome),
    CalendarRead(Box<Reading>),
    LookedUp(TaskId, Finding),
    Opened(MessageId, Result<Perceived, Unopened>),
    Command(Command, Reply),
    Inquiry(Inquiry, Reply),
    /// The error says why it cannot be used.
    ConfigSaved(Result<Arc<Config>, String>),
    Stop,
}

pub type Reply = Box<dyn FnOnce(anyhow::Result<Response>) + Send>;

pub struct Drafted {
    pub turn: TurnId,
    pub revision: u32,
    pub failures: Vec<(String, Failure)>,
    pub answer: Option<(String, Answer)>,
    /// The agent next in line is external.
    pub external: bool,
}

pub struct CaughtUp {
    pub agent: String,
    pub outcome: Result<Answer, Failure>,
}

pub struct Told {
    pub route: RouteKind,
    /// The outline's.
    pub id: String,
    pub outcome: Result<(), Unpushed>,
}

pub struct Pushed {
    pub route: RouteKind,
    pub alert: AlertId,
    pub tries: u32,
    pub outcome: Result<(), Unpushed>,
}
