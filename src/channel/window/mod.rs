//! Any chat window, seen as a [`screen::Screen`]: the screen is the sensor, the keyboard the
//! actuator, and a notification only a reason to look.
//!
//! `chat_window` is the way in. `watcher` decides when to `scan`, a scan's `round` compares rows and has each
//! changed chat opened (`navigate`), read back to its anchor (`collect`) and turned into messages (`record`).
//! `send` holds the steps of a send, and `own_chat` carries the owner's alerts and commands. All of them reach the
//! desktop only through `driver`.

mod app;
mod chat_window;
pub(super) mod collect;
mod cursor;
pub(super) mod driver;
mod earlier_drafts;
pub(super) mod navigate;
pub(super) mod overlap;
pub(super) mod own_chat;
mod record;
mod retries;
mod round;
pub(super) mod rows;
mod scan;
pub mod screen;
mod scrollback;
pub(super) mod scrolling;
pub(super) mod search;
pub(super) mod send;
mod settings;
mod stitch;
pub(super) mod stop;
pub(super) mod timing;
mod triggers;
mod watch;
mod watcher;

pub use app::App;
pub use chat_window::ChatWindow;
pub use settings::{Intervals, SendKey};
pub use triggers::{Signs, Triggers};
