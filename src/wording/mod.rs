//! Every sentence that goes to a person's phone or into a chat. Logic elsewhere passes data, so a
//! language is added here alone.

pub mod alerts;
pub mod digest;
pub mod openclaw;
pub mod phone;
pub mod questions;
pub mod refusals;
pub mod tasks;
