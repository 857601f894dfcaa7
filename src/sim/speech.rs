//! What a voice message says, and how its transcript unfolds.

use std::time::Duration;

use jiff::Timestamp;

const A_CHARACTER: Duration = Duration::from_millis(40);

/// What a voice message says, and what the client makes of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Speech {
    /// With none, transcribing fails.
    pub words: String,
    /// From the request to the first character. `None` if nothing ever comes.
    pub delay: Option<Duration>,
    /// How long the text stands still halfway.
    pub pause: Duration,
    pub shown: Transcript,
}

impl Default for Speech {
    fn default() -> Self {
        let delay = Some(Duration::from_millis(600));
        Self { words: String::new(), delay, pause: Duration::ZERO, shown: Transcript::Hidden }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transcript {
    Hidden,
    Characters(usize),
    Failed,
}

impl Speech {
    /// What shows at this time after the request, and whether that is the end of it.
    pub fn after(&self, time: Duration) -> (Transcript, bool) {
        let Some(time) = self.delay.and_then(|delay| time.checked_sub(delay)) else {
            return (Transcript::Hidden, self.delay.is_none());
        };
        let (all, come) =
            (self.words.chars().count(), |time: Duration| 1 + time.div_duration_f32(A_CHARACTER) as usize);
        let shown = come(time).min(all.div_ceil(2)).max(come(time.saturating_sub(self.pause))).min(all);
        (if all == 0 { Transcript::Failed } else { Transcript::Characters(shown) }, shown == all)
    }
}

/// A transcript on its way.
pub(super) struct Transcribing {
    pub chat: usize,
    pub bubble: usize,
    pub since: Timestamp,
}
