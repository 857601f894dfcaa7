//! How long a client is given to answer.

use std::time::Duration;

/// Between two looks while waiting for the client to draw.
pub const GLANCE: Duration = Duration::from_millis(20);
/// How long the client gets to draw the result of an action.
pub const DRAWING: Duration = Duration::from_millis(700);
/// How long a client that has stopped drawing is waited for, so that no clicks or keys pile up in it.
pub const STALL: Duration = Duration::from_secs(6);
/// How long a scroll gets to show. It is short, since at an end nothing ever will.
pub const SCROLLING: Duration = Duration::from_millis(350);
