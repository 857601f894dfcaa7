//! Text files, as people's editors save them.

/// UTF-8, or UTF-16 after its byte order mark. `None` if it is malformed.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_the_encoding_and_nothing_is_guessed() {
        for bytes in [&b"\xE5\xA5\xBD"[..], b"\xEF\xBB\xBF\xE5\xA5\xBD", b"\xFF\xFE\x7D\x59", b"\xFE\xFF\x59\x7D"] {
            assert_eq!(decode(bytes).as_deref(), Some("好"));
        }
        assert_eq!([decode(b"\xBA\xC3"), decode(b"\xFF\xFE\x7D")], [None, None]);
    }
}
