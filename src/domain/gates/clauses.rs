//! Cutting a draft into clauses.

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
