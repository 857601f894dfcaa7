//! Running a confirmed task, once. Whatever leaves the outcome in doubt is for a person.

mod command;
mod http;
mod report;
mod settings;

pub use settings::{Lookup, Settings};
