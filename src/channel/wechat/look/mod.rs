//! What WeChat looks like: pixels in, a `Screen` out.

pub mod annotate;
mod colours;
mod group;
mod input;
mod layout;
mod list;
mod login;
mod measures;
mod pane;
mod reader;
mod send_button;
mod title;

pub use group::split_count;
pub use reader::Reader;
