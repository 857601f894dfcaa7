//! Dropping the reasoning that a model writes before its answer.
//!
//! This only saves answers. Reasoning under a mark that is not known here is no prose, and so is never sent.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

const NAME: &str = "(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|reflection|scratchpad|思考|推理)";

/// What follows the reasoning. `None` if the reasoning has no end, or is not the first thing.
pub fn what_follows(printed: &str) -> Option<&str> {
    static OPENING: LazyLock<Pattern> =
        LazyLock::new(|| pattern(&format!(r"(?i)[<\[◁]\|?(?:[a-z]+:|(?:begin|start)_(?:of_)?)?{NAME}\|?[>\]▷]")));
    static CLOSING: LazyLock<Pattern> = LazyLock::new(|| {
        let tag = format!(r"(?i:[<\[◁]\|?(?:/(?:[a-z]+:)?|end_(?:of_)?){NAME}\|?[>\]▷])");
        // The Harmony format names a final channel, and some servers drop the marks around that name.
        pattern(&format!(r"{tag}|<\|channel\|>final<\|message\|>|assistantfinal"))
    });
    // Some templates leave out the opening tag, so everything up to the last closing one goes.
    let end = CLOSING.find_iter(printed).last().map_or(0, |mark| mark.end());
    let rest = printed.get(end..)?;
    let comes_first = OPENING.find(printed).is_none_or(|mark| mark.start() == 0);
    (comes_first && !OPENING.is_match(rest)).then(|| rest.trim())
}
