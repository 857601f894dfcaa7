//! Running a confirmed task, once. Whatever leaves the outcome in doubt is for a person.

mod command;
mod http;
mod report;
mod settings;

pub use settings::{Lookup, Settings};

/// For the fuzz targets.
#[cfg(feature = "internal")]
pub mod parsers {
    pub use super::report::{Ending, finding, outcome};
}
