//! Reads the sidebar: the search field, and the chat list or search results below it.

mod avatars;
mod badge;
mod grounds;
mod results;
mod rows;
mod sidebar;

pub use results::Results;
pub use sidebar::Sidebar;
