//! Desktop WeChat: a [chat window](super::window) with WeChat's look, and its notifications and files for triggers.

mod app;
pub mod look;
pub mod notifications;
mod settings;
mod triggers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::window::screen::Look;
use super::window::{ChatWindow, Intervals, examine, rehearsal};
use super::{Channel, Finding, Leftover, NotSent, Outgoing, Prepared, Reading, View};
use crate::desktop::Desktop;
use crate::domain::health::{Check, Health};
use crate::domain::message::Address;
use crate::domain::push::{Push, Unpushed};
use crate::domain::rehearsal::{Plan, Rehearsal};
use crate::domain::send::{Attempt, Evidence};
use crate::domain::signature::Identity;
use crate::system::clock::Clock;
use crate::system::{awake, paths};
use crate::vision::download;
pub use app::{NAME, is_file_transfer};
use look::Reader;
pub use settings::Settings;
use triggers::Sources;

pub struct WeChat {
    window: ChatWindow,
    triggers: Sources,
    notification_store: Option<PathBuf>,
    _awake: Option<awake::KeepAwake>,
}

impl WeChat {
    /// The real client, read by the real recogniser.
    pub fn on_this_desktop(
        mut settings: Settings,
        model_dir: Option<&Path>,
        clock: Arc<dyn Clock>,
    ) -> anyhow::Result<Self> {
        if cfg!(target_os = "macos") {
            settings.notifications.get_or_insert_with(notifications::locate);
            settings.data_folder.get_or_insert_with(|| {
                paths::home().join("Library/Containers/com.tencent.xinWeChat/Data/Documents/xwechat_files")
            });
        }
        let reader = Reader::load(&download::find(model_dir)?)?;
        let awake = awake::keep_if(settings.keep_awake);
        let mut channel = Self::new(settings, crate::desktop::native(app::client()), Box::new(reader), clock);
        channel.window.driver.share_this_desktop();
        Ok(Self { _awake: awake, ..channel })
    }

    pub fn new(settings: Settings, desktop: Box<dyn Desktop>, reader: Box<dyn Look>, clock: Arc<dyn Clock>) -> Self {
        let intervals = Intervals {
            idle: settings.idle.duration(),
            scan: settings.sweep.duration(),
            poll: settings.poll.duration(),
            locate: settings.locate.0,
        };
        let mut window = ChatWindow::new(&app::WECHAT, intervals, settings.send_key, desktop, reader, clock);
        window.driver.menus.labels.add(&settings.menu);
        if settings.has_own_chat {
            window.follow_own_chat();
        }
        Self { window, triggers: Sources::new(&settings), notification_store: settings.notifications, _awake: None }
    }
}

impl Channel for WeChat {
    fn name(&self) -> &str {
        NAME
    }

    fn trigger_database(&self) -> Option<&Path> {
        self.notification_store.as_deref()
    }

    fn marks_read(&self) -> bool {
        true
    }

    fn read(&mut self, view: &View) -> Reading {
        self.window.read(view, &mut self.triggers)
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        self.window.prepare(view, outgoing)
    }

    fn submit(&mut self, outgoing: &Outgoing, _attempt: &Attempt) -> Result<Evidence, NotSent> {
        self.window.submit(outgoing)
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        self.window.verify(attempt)
    }

    fn push(&mut self, push: &Push) -> (Result<(), Unpushed>, Leftover) {
        self.window.push(&push.private_text, push.interrupted)
    }

    fn test_alerts(&mut self, identity: &Identity) -> Option<Check> {
        self.window.follows_own_chat().then(|| examine::test_alert(&mut self.window, identity))
    }

    fn examine(&mut self, send_test: Option<&Identity>) -> Vec<Check> {
        let mut checks = self.triggers.checks();
        checks.extend(examine::checks(&mut self.window, send_test));
        checks
    }

    fn rehearse(&mut self, plan: &Plan) -> Option<Rehearsal> {
        Some(rehearsal::run(&mut self.window, plan))
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        examine::chats_in_view(&mut self.window)
    }

    fn clear_box(&mut self, address: &Address, text: &str) -> Leftover {
        self.window.clear_box(address, text)
    }
}
