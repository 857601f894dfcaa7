//! Any chat window, seen as a [`screen::Screen`]: the screen is the sensor, the keyboard the
//! actuator, and a notification only a reason to look.
//!
//! `chat_window` is the way in. `watcher` decides when to `scan`, a scan's `round` compares rows and has each
//! changed chat opened (`navigate`), read back to its anchor (`collect`) and turned into messages (`record`).
//! Newly listed chats are opened for their `baselines` when none has news.
//! `send` holds the steps of a send, and `own_chat` carries the owner's alerts and commands. `menu` chooses an
//! entry of a menu, for `exact` text and to give back `badges`. All of them reach the desktop only through `driver`.

pub mod annotate;
mod app;
mod badges;
mod baselines;
mod chat_end;
mod chat_window;
mod collect;
mod cursor;
mod driver;
mod earlier_drafts;
mod exact;
pub(super) mod examine;
mod first_look;
mod labels;
mod media;
mod menu;
mod menu_survey;
mod navigate;
mod overlap;
mod own_chat;
mod pictures;
mod reach;
pub mod recent_frames;
mod record;
pub(super) mod rehearsal;
mod report;
mod results;
mod retries;
mod rewrites;
mod round;
mod rows;
mod scan;
pub mod screen;
mod scrollback;
mod scrolling;
mod search;
mod search_window;
mod send;
mod settings;
mod stitch;
mod stop;
mod timing;
mod transcripts;
mod triggers;
mod watch;
mod watcher;

pub use app::{App, Search};
pub use chat_window::ChatWindow;
#[cfg(feature = "internal")]
pub use driver::Desk;
pub use labels::{Action, Labels};
pub use settings::{Intervals, SendKey};
pub use triggers::{NoTriggers, Signs, Triggers};
