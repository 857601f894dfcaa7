//! Other people's words among ours.

/// On one line, so that no text can pass for a line of ours.
pub fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
