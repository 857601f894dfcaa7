//! Alerts for WeChat's File Transfer. Each is a job for the channel, since only its worker may touch the desktop.

use std::time::Duration;

use anyhow::Result;

use super::pushing::{AFTER_FAILURE, Begun, begin, first_due, record};
use super::raising::{About, raise};
use crate::domain::cause::Cause;
use crate::domain::exchange::Leftover;
use crate::domain::ids::AlertId;
use crate::domain::job::Job;
use crate::domain::push::{RouteKind, Unpushed};
use crate::engine::scope::Resources;
use crate::store::PushStatus;

const ROUTE: RouteKind = RouteKind::WeChat;
/// The rest after failures stops growing here, at about a minute.
const MOST_COUNTED_FAILURES: u32 = 5;

struct UnderWay {
    alert: AlertId,
    tries: u32,
    interrupted: bool,
}

#[derive(Default)]
pub struct WindowPushes {
    under_way: Option<UnderWay>,
    /// One is due, and the channel has another job.
    is_wanting: bool,
    /// Pushes that failed in a row. Each took the desktop, so the next rests, whichever alert it is.
    failures: u32,
    rests_until: Duration,
}

impl WindowPushes {
    pub fn is_idle(&self) -> bool {
        self.under_way.is_none() && !self.is_wanting
    }

    pub fn is_wanting(&self) -> bool {
        self.is_wanting
    }

    /// The channel has no job, so a push that it did not report was cut off. That stays `pushing` in the store.
    pub fn note_rest(&mut self) {
        *self = Self { under_way: None, is_wanting: false, ..*self };
    }

    pub fn note_work(&mut self, resources: &Resources) -> Result<()> {
        let due = |urgent| first_due(resources, ROUTE, urgent);
        self.is_wanting = due(true)?.is_some() || self.is_rested(resources) && due(false)?.is_some();
        Ok(())
    }

    fn is_rested(&self, resources: &Resources) -> bool {
        resources.clock.elapsed() >= self.rests_until
    }

    /// The job must be started, for the try is stored as begun.
    pub fn next_job(&mut self, only_urgent: bool, resources: &Resources) -> Result<Option<Job>> {
        let begun = match begin(resources, ROUTE, true)? {
            None if !only_urgent && self.is_rested(resources) => begin(resources, ROUTE, false)?,
            urgent => urgent,
        };
        let Some(Begun { alert, tries, push }) = begun else { return Ok(None) };
        self.under_way = Some(UnderWay { alert, tries, interrupted: push.interrupted });
        Ok(Some(Job::Push(push.into())))
    }

    pub fn take(&mut self, outcome: &Result<(), Unpushed>, leftover: Leftover, resources: &Resources) -> Result<()> {
        let Some(UnderWay { alert, tries, interrupted }) = self.under_way else { return Ok(()) };
        let scope = resources.scope();
        scope.store.write(|| {
            let next_at = record(&scope, (alert, ROUTE), tries, outcome)?;
            // The next try, too, must first look for the one that was cut off.
            if interrupted && next_at.is_some() {
                scope.store.set_push((alert, ROUTE.word()), PushStatus::Pushing, next_at, None)?;
            }
            if leftover == Leftover::Unseen {
                raise(&scope, About::Daemon, scope.local.strftime("%F %H"), Cause::LeftoverText)?;
            }
            Ok(())
        })?;
        *self = match outcome {
            Ok(()) => Self::default(),
            Err(_) => Self {
                failures: (self.failures + 1).min(MOST_COUNTED_FAILURES),
                rests_until: resources.clock.elapsed() + AFTER_FAILURE.after(self.failures),
                ..Self::default()
            },
        };
        Ok(())
    }
}
