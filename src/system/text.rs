//! Text files as people save them.

/// UTF-8, or UTF-16 after a byte order mark. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.into_owned())
}
