//! Desktop apps that a table describes: a [chat window](super::window) with a general look, watched by polling.

mod gajim;
pub mod look;
mod settings;

use std::path::Path;
use std::sync::Arc;

use super::window::screen::Look;
use super::window::{ChatWindow, NoTriggers, examine, rehearsal};
use super::{Channel, Finding, Leftover, NotSent, Outgoing, Prepared, Reading, View};
use crate::desktop::Desktop;
use crate::domain::health::{Check, Health};
use crate::domain::message::Address;
use crate::domain::rehearsal::{Plan, Rehearsal, Step};
use crate::domain::send::{Attempt, Evidence};
use crate::domain::signature::Identity;
use crate::system::awake;
use crate::system::clock::Clock;
use crate::vision::download;
use gajim::Preferences;
pub use settings::{Settings, Table, is_built_in};

pub struct Described {
    window: ChatWindow,
    preferences: Option<Preferences>,
    _awake: Option<awake::KeepAwake>,
}

impl Described {
    pub fn on_this_desktop(
        name: &str,
        settings: &Settings,
        model_dir: Option<&Path>,
        clock: Arc<dyn Clock>,
    ) -> anyhow::Result<Self> {
        let reader = look::Reader::load(&download::find(model_dir)?, settings.style.clone())?;
        let mut channel =
            Self::new(name, settings, crate::desktop::native(settings.client.clone()), Box::new(reader), clock);
        channel.window.driver.share_this_desktop();
        Ok(Self { _awake: awake::keep_if(settings.keep_awake), ..channel })
    }

    fn new(
        name: &str,
        settings: &Settings,
        desktop: Box<dyn Desktop>,
        reader: Box<dyn Look>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self {
            window: ChatWindow::new(settings.app(name), settings.intervals, settings.send_key, desktop, reader, clock),
            preferences: settings.preferences.as_deref().map(Preferences::at),
            _awake: None,
        }
    }

    fn check_preferences(&mut self) -> Result<(), Health> {
        self.preferences.as_mut().map_or(Ok(()), Preferences::check)
    }

    fn preferences_check(&mut self) -> Option<Check> {
        let found = self.preferences.as_mut()?.check().map(|()| "each message has its own heading");
        Some(Check::new("Gajim's settings", found))
    }

    /// WeChat's checks have the same names.
    fn as_its_own(&self, check: &mut String) {
        let app = self.window.driver.app.name;
        if !check.contains(app) {
            *check = format!("{check} (for {app})");
        }
    }
}

impl Channel for Described {
    #[expect(clippy::misnamed_getters, reason = "a channel is named by its table, not as people write the app")]
    fn name(&self) -> &str {
        self.window.driver.app.channel
    }

    fn marks_read(&self) -> bool {
        true
    }

    fn read(&mut self, view: &View) -> Reading {
        match self.check_preferences() {
            Ok(()) => self.window.read(view, &mut NoTriggers),
            Err(health) => self.window.leave_unread(view, health),
        }
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        match self.check_preferences() {
            Ok(()) => self.window.prepare(view, outgoing),
            Err(_) => (Prepared::Later, Leftover::None),
        }
    }

    fn submit(&mut self, outgoing: &Outgoing, _attempt: &Attempt) -> Result<Evidence, NotSent> {
        self.window.submit(outgoing)
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        self.check_preferences().map_or_else(Finding::cannot_tell, |()| self.window.verify(attempt))
    }

    fn clear_box(&mut self, address: &Address, text: &str) -> Leftover {
        self.window.clear_box(address, text)
    }

    fn examine(&mut self, send_test: Option<&Identity>) -> Vec<Check> {
        let mut checks = Vec::from_iter(self.preferences_check());
        checks.extend(examine::checks(&mut self.window, send_test));
        checks.iter_mut().for_each(|check| self.as_its_own(&mut check.check));
        checks
    }

    fn rehearse(&mut self, plan: &Plan) -> Option<Rehearsal> {
        let mut found = rehearsal::run(&mut self.window, plan);
        found.steps.extend(self.preferences_check().map(|check| Step { check, milliseconds: 0 }));
        found.steps.iter_mut().for_each(|step| self.as_its_own(&mut step.check.check));
        found.views.iter_mut().for_each(|view| self.as_its_own(&mut view.step));
        Some(found)
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        examine::chats_in_view(&mut self.window)
    }
}
