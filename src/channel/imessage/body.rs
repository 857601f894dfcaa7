//! The text inside `attributedBody`, an archived attributed string in Apple's typedstream format.

const HEADER: &[u8] = b"\x04\x0bstreamtyped";
/// "A new type follows, one character long: a string of bytes."
const STRING: &[u8] = b"\x84\x01+";
const TRANSCRIPT: &[u8] = b"IMAudioTranscription";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the body is not a typedstream")]
    UnknownFormat,
    #[error("the body holds no string")]
    NoString,
    #[error("the body is shorter than its declared length")]
    CutShort,
    #[error("the body is not valid Unicode")]
    NotUnicode,
}

/// The text is the archive's first string.
pub fn decode(body: &[u8]) -> Result<String, Damage> {
    if let Some(units) = body.strip_prefix(b"\xff\xfe") {
        let (pairs, []) = units.as_chunks::<2>() else { return Err(Damage::CutShort) };
        return char::decode_utf16(pairs.iter().map(|pair| u16::from_le_bytes(*pair)))
            .collect::<Result<_, _>>()
            .map_err(|_| Damage::NotUnicode);
    }
    let archive = body.strip_prefix(HEADER).ok_or(Damage::UnknownFormat)?;
    let start = archive.windows(STRING.len()).position(|window| window == STRING).ok_or(Damage::NoString)?;
    string_at(&archive[start + STRING.len()..])
}

/// What Messages heard in a voice message.
pub fn transcript(body: &[u8]) -> Option<String> {
    let start = body.windows(TRANSCRIPT.len()).position(|window| window == TRANSCRIPT)?;
    // The key ends, and an object follows whose class and type are references.
    let [0x86, 0x92, 0x84, _, _, value @ ..] = &body[start + TRANSCRIPT.len()..] else { return None };
    string_at(value).ok()
}

fn string_at(bytes: &[u8]) -> Result<String, Damage> {
    let (length, rest) = match bytes {
        [0x81, a, b, rest @ ..] => (usize::from(u16::from_le_bytes([*a, *b])), rest),
        [0x82, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest),
        [length @ 0..=0x7f, rest @ ..] => (usize::from(*length), rest),
        _ => return Err(Damage::CutShort),
    };
    String::from_utf8(rest.get(..length).ok_or(Damage::CutShort)?.to_vec()).map_err(|_| Damage::NotUnicode)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(length: &[u8], text: &str) -> Vec<u8> {
        [HEADER, b"\x81\xe8\x03", STRING, length, text.as_bytes(), b"\x86"].concat()
    }

    #[test]
    fn every_width_of_length_is_read() {
        assert_eq!(decode(&body(&[6], "你好")).unwrap(), "你好");
        assert_eq!(decode(&body(&[0x81, 0x2c, 0x01], &"长".repeat(100))).unwrap(), "长".repeat(100));
        assert_eq!(decode(&body(&[0x82, 0x40, 0x9c, 0, 0], &"a".repeat(40_000))).unwrap().len(), 40_000);
        assert_eq!(decode(b"\xff\xfe\x60\x4f\x7d\x59").unwrap(), "你好");
    }

    #[test]
    fn every_truncation_is_damage_and_no_crash() {
        let whole = body(&[0x81, 0x2c, 0x01], &"长".repeat(100));
        for length in 0..whole.len() - 1 {
            assert!(decode(&whole[..length]).is_err(), "{length}");
        }
        assert_eq!(decode(&body(&[2], "你")), Err(Damage::NotUnicode));
    }
}
