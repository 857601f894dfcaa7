//! How long a client is given to answer.

use std::time::Duration;

/// How long a frame must stand to count as drawn, and the longest time between two looks while waiting for one.
pub const GLANCE: Duration = Duration::from_millis(20);
/// How long the client gets to draw the result of an action.
pub const DRAWING: Duration = Duration::from_millis(700);
/// How long a client that has stopped drawing is waited for, so that no clicks or keys pile up in it.
pub const STALL: Duration = Duration::from_secs(6);
/// How long a scroll gets to show. It is short, since at an end nothing ever will.
pub const SCROLLING: Duration = Duration::from_millis(350);
/// No client answers an action sooner, and asking would only take its processor.
pub const SOONEST: Duration = Duration::from_millis(3);

/// Between two checks for an answer. A quick client is not kept waiting, and a slow one is not asked all the time.
pub fn between_checks(waited: Duration, longest: Duration) -> Duration {
    (waited / 2).max(SOONEST).min(longest)
}
