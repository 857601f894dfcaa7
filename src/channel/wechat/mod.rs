//! Desktop WeChat: the screen is the sensor, the keyboard the actuator, and a notification only
//! a knock on the door.

mod collect;
mod examine;
mod hands;
mod knock;
pub mod look;
mod navigate;
pub mod notifications;
mod overlap;
mod record;
mod rehearsal;
mod report;
mod retries;
mod round;
mod rows;
mod scrollback;
mod scrolling;
mod search;
mod send;
mod settings;
mod stitch;
mod sweep;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::rehearsal::{Plan, Rehearsal};
use super::{Channel, Finding, Leftover, NotSent, Outgoing, Prepared, Reading, View, parse_cursor, to_cursor};
use crate::channel::wechat::look::Reader;
use crate::channel::window::screen::{Look, Screen};
use crate::desktop::Desktop;
use crate::domain::health::{Check, Health};
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;
use crate::domain::send::{Attempt, Evidence};
use crate::domain::signature::Identity;
use crate::system::clock::Clock;
use crate::system::{awake, paths};
use crate::vision::download;
use hands::{Hands, Stop};
use knock::{DataFolder, NotificationStore};
use retries::Retries;
use send::Readiness;
pub use settings::{SendKey, Settings};

pub const NAME: &str = "wechat";

/// The channel's trigger state.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
struct Cursor {
    /// The notification records already seen; `None` until the store has first been read.
    notifications: Option<BTreeSet<String>>,
    /// The top of the list as last seen.
    rows: Vec<rows::Mark>,
    /// How far below the list's edge its first row begins, when it is not scrolled.
    top_offset: Option<i32>,
    /// Changed rows may be out of view.
    scan: bool,
    located_at: Option<Timestamp>,
}

pub struct WeChat {
    settings: Settings,
    hands: Hands,
    notifications: Option<NotificationStore>,
    store_fault: Option<String>,
    data_folder: Option<DataFolder>,
    /// The stored cursor, parsed once.
    cursor: Option<Cursor>,
    /// The window as `prepare` left it.
    prepared: Option<Screen>,
    /// A chat that a send found changed, for the next read.
    look_at: Option<Address>,
    last_sweep: Option<Duration>,
    last_scan: Option<Duration>,
    last_presence_check: Option<Duration>,
    was_in_front: bool,
    holds_memory: bool,
    busy: bool,
    down: bool,
    /// Chats are due, or the list needs scrolling.
    pending: bool,
    waiting_since: Option<Duration>,
    /// Rounds that failed in a row.
    failures: u32,
    retry_at: Duration,
    retries: Retries,
    next_retry: Option<Duration>,
    /// When the last visit ended and what the window showed then, until it has been looked at once more.
    left_as: Option<(Duration, Screen)>,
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
        crate::desktop::memory::use_one_pool();
        let reader = Reader::load(&find_model(model_dir)?)?;
        let awake = settings.keep_awake.then(awake::keep).and_then(|kept| {
            kept.inspect_err(|failure| tracing::warn!(%failure, "cannot keep the display awake")).ok()
        });
        Ok(Self { _awake: awake, ..Self::new(settings, crate::desktop::native(), Box::new(reader), clock) })
    }

    pub fn new(settings: Settings, desktop: Box<dyn Desktop>, reader: Box<dyn Look>, clock: Arc<dyn Clock>) -> Self {
        Self {
            hands: Hands::new(desktop, reader, clock, settings.idle.duration()),
            notifications: settings.notifications.as_deref().map(NotificationStore::new),
            store_fault: None,
            data_folder: settings.data_folder.as_deref().map(DataFolder::new),
            settings,
            cursor: None,
            prepared: None,
            look_at: None,
            last_sweep: None,
            last_scan: None,
            last_presence_check: None,
            was_in_front: false,
            holds_memory: false,
            busy: false,
            down: false,
            pending: false,
            waiting_since: None,
            failures: 0,
            retry_at: Duration::ZERO,
            retries: Retries::default(),
            next_retry: None,
            left_as: None,
            _awake: None,
        }
    }
}

pub fn find_model(model_dir: Option<&Path>) -> anyhow::Result<std::path::PathBuf> {
    download::verified(&download::folder(model_dir))
}

impl Channel for WeChat {
    fn name(&self) -> &str {
        NAME
    }

    fn has_input_box(&self) -> bool {
        true
    }

    fn trigger_database(&self) -> Option<&Path> {
        self.settings.notifications.as_deref()
    }

    fn read(&mut self, view: &View) -> Reading {
        self.read_news(view)
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        let address = outgoing.reply.to();
        let listed = view.chats.iter().find(|chat| chat.address == *address);
        let state: Option<record::ChatState> = listed.and_then(|chat| parse_cursor(chat.cursor.as_deref()));
        if let Some(concern @ (ChatProblem::Ambiguous | ChatProblem::Missing)) = state.and_then(|state| state.concern) {
            return (Prepared::Obstacle(format!("the chat is {concern}")), Leftover::None);
        }
        let mut leftover = Leftover::None;
        let anchor = listed.and_then(|chat| chat.anchor.as_ref());
        let readiness = anchor
            .map_or(Ok(Readiness::Changed), |anchor| send::prepare(&mut self.hands, outgoing, anchor, &mut leftover));
        if leftover == Leftover::Possible && !matches!(readiness, Ok(Readiness::Ready(_))) {
            leftover = self.clear_box(address, outgoing.reply.text());
        }
        let prepared = match readiness {
            Ok(Readiness::Ready(screen)) => {
                self.prepared = Some(*screen);
                return (Prepared::Ready { before: to_cursor(&anchor) }, leftover);
            }
            Ok(Readiness::Changed) => {
                self.look_at = Some(address.clone());
                Prepared::Changed(Vec::new())
            }
            Err(Stop::OwnerBusy) => {
                self.busy = true;
                Prepared::Later
            }
            // If the window can still be read, the fault is in acting, and waiting will not mend it.
            Err(Stop::Down(_)) if self.hands.check_free().is_err() || self.hands.look().is_err() => {
                self.last_sweep = None;
                Prepared::Later
            }
            Err(stop) => {
                self.look_at = matches!(stop, Stop::Doubt(..) | Stop::Unread(..)).then(|| address.clone());
                Prepared::Obstacle(stop.to_string())
            }
        };
        (prepared, leftover)
    }

    fn submit(&mut self, outgoing: &Outgoing, _attempt: &Attempt) -> Result<Evidence, NotSent> {
        let prepared = self.prepared.take().ok_or_else(|| NotSent::for_now("nothing was prepared"))?;
        send::submit(&mut self.hands, outgoing, &prepared, self.settings.send_key)
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        // The next read records our own bubble, and anything that landed beside it.
        self.last_sweep = None;
        send::verify(&mut self.hands, &attempt.address, &attempt.text, &attempt.before)
    }

    fn examine(&mut self, send_test: Option<&Identity>) -> Vec<Check> {
        self.checks(send_test)
    }

    fn rehearse(&mut self, plan: &Plan) -> Option<Rehearsal> {
        Some(self.run_rehearsal(plan))
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        self.chats_in_view()
    }

    fn clear_box(&mut self, address: &Address, text: &str) -> Leftover {
        self.prepared = None;
        match send::clear_box(&mut self.hands, address, text) {
            Ok(leftover) => leftover,
            Err(Stop::Doubt(..)) => Leftover::Stuck,
            Err(_) => Leftover::Possible,
        }
    }
}
