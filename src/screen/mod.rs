//! Pixels in, a [`Screen`] out.

pub mod annotate;
mod avatars;
mod bubble;
mod calls;
pub mod download;
mod emoji;
mod highlight;
mod input;
mod layout;
mod lines;
mod list;
mod mask;
mod model;
mod overlays;
mod pane;
mod planes;
mod reader;
mod recognise;
mod results;
mod texts;
mod title;

pub use model::{
    Clipping, Item, Line, Overlay, OverlayKind, Places, Position, Row, SURE, Screen, SearchResult, Section, State,
};
pub use reader::{ReadScreen, Reader};
pub use title::split_count;
