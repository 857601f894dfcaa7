//! A text that broke off or ran in a circle, although its server says that it ended normally.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

/// People stretch a laugh or a cry, but no word this far.
const LONGEST_ECHO: usize = 20;
const STRETCHED: &str = "哈呵嘿嘻啊呀哇呜哦噢嗯";

pub fn is_broken(text: &str) -> bool {
    static DANGLING: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"(?:[,、「『《【“]|[^:;=-]\(|[,。;] ?(?:不过|但是?|可是|而且|因为|所以|然后|如果|另外|或者)| (?:and|but|because|the|or))$",
        )
    });
    let characters: Vec<char> = text.chars().collect();
    let is_stuck = |run: &[char]| run.len() > LONGEST_ECHO && run[0].is_alphabetic() && !STRETCHED.contains(run[0]);
    DANGLING.is_match(text.trim_end()) || characters.chunk_by(char::eq).any(is_stuck)
}
