//! Numbers and addresses in one spelling, however they were typed.

use phonenumber::country::Id;
use unicode_normalization::UnicodeNormalization;

use crate::domain::text::is_invisible;

/// A country whose numbers may be written without their country code.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Region(Id);

impl TryFrom<String> for Region {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        code.trim()
            .to_uppercase()
            .parse()
            .map(Self)
            .map_err(|_| format!("`{code}` is not a two-letter country code such as \"CN\" or \"US\""))
    }
}

/// Messages marks a chat that a filter has sorted away: `+15555550115(smsft)`.
pub fn unfiltered(handle: &str) -> &str {
    let is_mark = |mark: &str| {
        mark.starts_with(|c: char| c.is_ascii_alphabetic())
            && mark.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    match handle.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((bare, mark)) if !bare.is_empty() && is_mark(mark) => bare,
        _ => handle,
    }
}

/// A group's guid without the service, which macOS 26 rewrites to `any`.
pub fn group_name(guid: &str) -> &str {
    unfiltered(guid.rsplit(";+;").next().unwrap_or(guid))
}

pub fn normalise(handle: &str, region: Option<Region>) -> String {
    let plain: String =
        handle.nfkc().filter(|c| !is_invisible(*c) && !c.is_whitespace()).collect::<String>().to_lowercase();
    let plain = unfiltered(&plain).trim_start_matches("mailto:").trim_start_matches("tel:");
    if plain.contains(|c: char| c == '@' || c.is_alphabetic()) {
        return plain.to_owned();
    }
    let number: String = plain.replace("(0)", "").chars().filter(|c| c.is_ascii_digit() || *c == '+').collect();
    // Short codes have no country. A number that no carrier has been given is still a number.
    let international = phonenumber::parse(region.map(|region| region.0), &number).ok().filter(|_| number.len() > 6);
    international.map_or(number, |parsed| parsed.format().mode(phonenumber::Mode::E164).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handles_match_as_people_type_them() {
        let region = |code: &str| Some(Region::try_from(code.to_owned()).unwrap());
        for typed in [
            "+86 138-0000-0000",
            "\u{202A}+86 138\u{A0}0000 0000\u{202C}",
            "(+86) 13800000000",
            "138 0000 0000",
            "008613800000000",
            "+8613800000000(smsft_fi)",
            "＋８６13800000000",
        ] {
            assert_eq!(normalise(typed, region("cn")), "+8613800000000", "{typed}");
        }
        assert_eq!(normalise("(555) 000\u{2011}1234", region("US")), "+15550001234");
        assert_eq!(normalise("1 555 000 1234", region("US")), "+15550001234");
        assert_eq!(normalise("07700 900123", region("GB")), "+447700900123");
        assert_eq!(normalise("+999 123 4567", None), "+9991234567");
        assert_eq!(normalise(" Lin@Example.COM", None), "lin@example.com");
        assert_eq!(normalise("10086", region("CN")), "10086");
    }
}
