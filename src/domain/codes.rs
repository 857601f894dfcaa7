//! Verification codes, which are masked before anything is stored.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lexicon::{Cues, intent_cues, intent_words, normalise};
use super::text::pattern;

pub const MASK: &str = "******";

/// Whether `text` speaks of a verification code.
pub fn is_named_in(text: &str) -> bool {
    static NAMED: LazyLock<Cues> = LazyLock::new(|| intent_cues("verification code"));
    static OTHER_CODE: LazyLock<Regex> = LazyLock::new(|| intent_words("other codes"));
    NAMED.is_match(&OTHER_CODE.replace_all(&normalise(text), "_"))
}

/// `text` with any verification code in it masked.
pub fn mask(text: &str) -> Cow<'_, str> {
    if is_named_in(text) { mask_digits(text) } else { Cow::Borrowed(text) }
}

/// Whether `text` is nothing but what could be a code, as when it answers a request for one.
pub fn is_bare(text: &str) -> bool {
    let masked = mask_digits(text);
    masked.contains(MASK) && super::text::letters(&masked).chars().count() <= 4
}

/// For text that is kept where its context is not known: a bare code is masked too.
pub fn mask_even_if_bare(text: &str) -> Cow<'_, str> {
    if is_bare(text) { mask_digits(text) } else { mask(text) }
}

/// Masks every token shaped like a code: four to eight characters with digits among them.
pub fn mask_digits(text: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\d[ -]){3,7}\d(?-u:\b)|\d{3,4}[ -]\d{3,4}(?-u:\b)|[\dA-Za-z]+"));
    TOKEN.replace_all(text, |token: &Captures| {
        let token = &token[0];
        let (length, digits) =
            (token.chars().filter(|c| c.is_alphanumeric()).count(), token.chars().filter(|c| c.is_numeric()).count());
        // Recognition can drop the spaces around a code.
        let shaped =
            (4..=8).contains(&digits) || (4..=8).contains(&length) && digits > 0 && !token.contains(char::is_lowercase);
        if shaped { MASK.to_owned() } else { token.to_owned() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_code_is_masked_in_any_shape() {
        assert_eq!(mask("【银行】验证码482913，5分钟内有效"), "【银行】验证码******，5分钟内有效");
        assert_eq!(mask("验证码是４８２９１３"), "验证码是******");
        assert_eq!(mask("Your code is 482-913."), "Your code is ******.");
        assert_eq!(mask("G-482913 is your Google verification code"), "G-****** is your Google verification code");
        assert_eq!(mask("login code: 7KQ2XM"), "login code: ******");
    }

    #[test]
    fn other_numbers_stay() {
        for text in ["订单 482913 到了", "the zip code is 94103", "验证码发到13800000000了"] {
            assert_eq!(mask(text), text);
        }
    }
}
