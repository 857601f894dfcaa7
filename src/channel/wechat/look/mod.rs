//! What WeChat looks like: pixels in, a `Screen` out.

mod colours;
mod group;
mod input;
mod layout;
mod list;
mod login;
mod measures;
mod menu;
mod pane;
mod reader;
mod send_button;
mod title;

pub use group::split_count;
pub use reader::Reader;
