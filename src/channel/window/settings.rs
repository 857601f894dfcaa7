//! What the owner has chosen for a chat window.

use std::time::Duration;

use jiff::SignedDuration;

use crate::domain::words::word_enum;

word_enum! {
    pub enum SendKey {
        Return = "return",
        /// Control-Return on Linux.
        CommandReturn = "cmd-return",
        Button = "button",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Intervals {
    /// How long the owner must have been away before we touch the desktop.
    pub idle: Duration,
    /// The longest time between two looks at the list.
    pub scan: Duration,
    /// The same while no notification would come.
    pub poll: Duration,
    /// How often every listed chat is looked for.
    pub locate: SignedDuration,
}
