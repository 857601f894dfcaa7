//! Cutting a draft into clauses.

use std::sync::LazyLock;

use crate::domain::distress::simplify;
use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};

/// A text in the word lists' form, as the stretches between its commas and stops. Each is one clause, or those of a list
/// joined by 、. A line's end, a dash and a space between Chinese words part them too, and the comma of 2,550 and the dash
/// of 9–5 do not.
pub fn stretches(written: &str) -> Vec<Vec<String>> {
    static FORMS: LazyLock<[(Pattern, &str); 8]> = LazyLock::new(|| {
        [
            (r"([0-9]),([0-9]{3})(?:,([0-9]{3}))?(?-u:\b)", "${1}${2}${3}"),
            (r"(?-u:\b)(mrs?|ms|dr)\. ", "${1} "),
            (r"([ap])\.m\.", "${1}m"),
            (r"([0-9]|[ap]m|day|mon|tue|周.) ?(?:[–—~]|- ) ?([0-9]|mon|tue|wed|thu|fri|sat|sun|周)", "${1}-${2}"),
            (r"(\p{Han}) (\p{Han})", "${1},${2}"),
            (r" ?[—–]+ ?| - | but |( and (?:i|we)(?:'ll| will) |但是|不过)", ",${1}"),
            (r"\. |[。!;~]", "\n"),
            (r"\?", "?\n"),
        ]
        .map(|(source, form)| (pattern(source), form))
    });
    // Before the comma of a Chinese list, as in 2500，300 个, becomes that of a number.
    let plain = simplify(&normalise(&written.replace('\n', "; ").replace('，', ", ")));
    let cut = FORMS.iter().fold(plain, |text, (source, form)| source.replace_all(&text, *form).into_owned());
    let stretches = cut.split_inclusive(['\n', ',']).map(|part| clauses(part).map(str::to_owned).collect::<Vec<_>>());
    stretches.filter(|clauses| !clauses.is_empty()).collect()
}

/// The stretches of `text` between punctuation marks. A question keeps its mark.
pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split_inclusive([',', '。', '!', '?', ';', '~', '，', '！', '？', '\n', '、'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "));
    parts
        .map(|part| part.trim().trim_end_matches([',', '。', '!', ';', '~', '.', '，', '！', '、']))
        .filter(|part| !part.is_empty())
}
