//! The rules, as pure functions: no I/O and no clock.

pub mod anchor;
pub mod answer;
pub mod backoff;
pub mod codes;
pub mod context;
pub mod exchange;
pub mod gates;
pub mod health;
pub mod history;
pub mod intent;
mod lexicon;
pub mod lifecycle;
pub mod limits;
pub mod memory;
pub mod message;
pub mod names;
pub mod notice;
pub mod phone;
pub mod policy;
pub mod push;
pub mod redact;
pub mod send;
pub mod signature;
pub mod task;
pub mod text;
pub mod time_label;
pub mod words;
