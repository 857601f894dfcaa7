//! Every sentence that goes to a person's phone or into a chat. Logic elsewhere passes data. What arises in English,
//! and is stored so, has its Chinese in `catalogue`.

pub mod alerts;
pub mod catalogue;
pub mod digest;
pub mod knowledge;
pub mod media;
mod objections;
pub mod openclaw;
pub mod own_chat;
pub mod phone;
pub mod questions;
pub mod refusals;
pub mod remote;
pub mod search;
pub mod statement;
pub mod story;
pub mod tasks;
pub mod trial;
pub mod words;
