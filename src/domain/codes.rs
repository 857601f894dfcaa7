//! Verification codes, which are masked before anything is stored.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::text::pattern;

pub const MASK: &str = "******";

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)验证[码吗玛马]|驗證碼|校验码|动态码|动态密码|动态口令|确认码|安全码|登录码|授权码|短信码|认证码|一次性密码",
        r"|(?:六|6|四|4)位(?:数字?|的?码)|短信.{0,8}(?:数字|码)",
        r"|(?:来了|收到|发了|发来|刚才?那|刚才?的|新的?)的?个?码|那个码|码(?:是多少|发我|给我|失效|过期)",
        r"|authenticator|(?:[4-8]|four|six)[- ]digit|(?:wants?|needs?|asking for|asks for|send me|read me|what'?s) (?:a|the|that) code",
        r"|(?:verification|verify|security|confirmation|log-?in|sign-?in|auth\w*|access|one[- ]time|sms|2fa|mfa|two[- ]factor|reset|recovery|\w+[- ]digit) ?(?:code|pin|password)",
        r"|(?-u:\b)(?:otp|2fa|passcode)(?-u:\b)|(?:your|the|my) (?:\w+ ){0,3}code(?: is|:)? ?[a-z]?-?[0-9]{3}|is your (?:\w+ ){0,3}code|(?:use|enter) (?:code )?[0-9]{4,8} to",
        r"|code (?:that |which )?(?:i|we|they|you|it) (?:just )?(?:sent|texted|got|received)|code.{0,30}(?:sent|texted) to your"
    ))
});

/// Whether `text` speaks of a verification code.
pub fn is_named_in(text: &str) -> bool {
    static OTHER_CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)图形验证码|验证码(?:组件|功能|模块|接口)|(?:zip|post(?:al)?|area|error|promo|discount|dress|status|source|exit) code",
        )
    });
    NAMED.is_match(&OTHER_CODE.replace_all(text, ""))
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
