//! The gate on saying the same thing again.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::letters;

/// The edit distance costs the square of the length, and in a longer text the shared words tell as much.
const MOST_LETTERS_ALIGNED: usize = 200;

pub fn check(plain: &str, situation: &Situation) -> Verdict {
    let draft = letters(plain);
    let digits = |text: &str| text.chars().filter(|c| c.is_numeric()).collect::<String>();
    let repeats = |earlier: &String| {
        let earlier = normalise(earlier);
        // Another number is another statement; another order of words is not.
        if digits(&earlier) != digits(&draft) {
            return false;
        }
        let (old, new) = (tokens(&earlier), tokens(plain));
        let shared = old.intersection(&new).count();
        // A reworded sentence keeps most of its words, and the longer it is, the less that is chance.
        let least = if old.len().min(new.len()) >= 9 { 72 } else { 80 };
        let old_letters = letters(&earlier);
        let are_short = [&old_letters, &draft].iter().all(|text| text.chars().count() <= MOST_LETTERS_ALIGNED);
        are_short && strsim::normalized_levenshtein(&old_letters, &draft) >= 0.78
            || shared * 200 >= (old.len() + new.len()) * least
    };
    // People do say "好的" twice.
    if draft.len() > 9 && situation.recent.iter().any(repeats) {
        Verdict::Redraft("it is nearly the same as a recent reply")
    } else {
        Verdict::Pass
    }
}

/// English words and Chinese characters.
fn tokens(text: &str) -> HashSet<&str> {
    static TOKEN: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\p{Han}|[\w'--\p{Han}]+"));
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}
