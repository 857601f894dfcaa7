//! The owner's notes and calendars, read from where they keep them and held in memory. Nothing of them is stored.

mod calendars;
mod events;
mod ics;
mod notes;
mod repeats;
mod settings;
mod source;
mod stamp;
mod zones;

pub use calendars::Reading;
pub use notes::{Current, Notes, Survey};
pub use settings::{Knowledge, Settings};
pub use source::Source;

/// For the fuzz targets.
#[cfg(feature = "internal")]
pub mod parsers {
    pub use super::ics::appointments;
    pub use super::stamp::text_of;
}
