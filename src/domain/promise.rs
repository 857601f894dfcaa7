//! Whether a reply gives its word that the owner will hear of something, or that more will follow.

use std::sync::LazyLock;

use super::lexicon::{Cues, normalise};

/// In doubt it does: a needless item costs the owner a glance, and a missing one a friend's trust.
pub fn is_made_in(reply: &str) -> bool {
    static PROMISES: LazyLock<Cues> = LazyLock::new(|| Cues::new(include_str!("lexicon/promises.txt"), "promises"));
    PROMISES.is_match(&normalise(reply))
}
