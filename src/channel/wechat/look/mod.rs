//! What WeChat looks like: pixels in, a `Screen` out.

pub mod annotate;
mod avatars;
mod bubble;
mod calls;
mod highlight;
mod input;
mod layout;
mod list;
mod overlays;
mod pane;
mod reader;
mod results;
mod title;

pub use reader::Reader;
pub use title::split_count;
