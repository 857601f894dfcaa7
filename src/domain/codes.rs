//! Verification codes, which are masked before anything is stored.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use super::code_shapes::candidates;
pub use super::code_shapes::{Candidate, Likeness};
use super::lexicon::{Cues, intent_cues, intent_words, normalise};
use super::message::MAX_CHARACTERS;
use super::pattern::Pattern;
use super::spelling::replace_parts;
use super::text::{is_chinese, letters, shorten};

pub const MASK: &str = "******";

/// How many letters may stand beside a code that is bare.
const BESIDE_A_BARE_ONE: usize = 4;

/// Whether `text` speaks of a verification code.
pub fn is_named_in(text: &str) -> bool {
    static NAMED: LazyLock<Cues> = LazyLock::new(|| intent_cues("verification code"));
    static OTHER_CODE: LazyLock<Pattern> = LazyLock::new(|| intent_words("other codes"));
    let names = |text: &str| NAMED.is_match(&OTHER_CODE.replace_all(text, "_"));
    let plain = normalise(text);
    // The word lists know a code as digits in a row, and Chinese words without spaces in them.
    let is_respelt = |code: &Candidate| {
        code.likeness == Likeness::Strong && text.get(code.at.clone()).is_some_and(|code| code.parse::<u32>().is_err())
    };
    names(&plain) || {
        let respelt = candidates(text).into_iter().filter(is_respelt).map(|code| (code.at, "123456"));
        let respelt = close_up(&normalise(&replace_parts(text, respelt)));
        respelt != plain && names(&respelt)
    }
}

/// Without the spaces after Chinese characters that stand alone, as in `验 证 码`.
fn close_up(plain: &str) -> String {
    let is_single = |word: &str| word.chars().count() == 1 && word.starts_with(is_chinese);
    let words: Vec<&str> = plain.split(' ').collect();
    words.chunk_by(|one, next| is_single(one) || is_single(next)).map(<[_]>::concat).collect::<Vec<_>>().join(" ")
}

/// `text` with any verification code that it names masked.
pub fn mask(text: &str) -> Cow<'_, str> {
    let codes = unexplained(text);
    masked(text, if !codes.is_empty() && is_named_in(text) { codes } else { Vec::new() })
}

/// How closely a text is tied to another that names a code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// Only a text that is nothing but a code counts.
    Loose,
    Close,
}

/// What is a code in `text`, given that another text names one.
pub fn beside_a_name(text: &str, tie: Tie) -> Vec<Candidate> {
    let mut codes = unexplained(text);
    if !is_little_but(text, &codes) {
        codes.retain(|code| tie == Tie::Close && code.likeness == Likeness::Strong);
    }
    codes.retain(|code| !ends_a_phrase(text, code));
    codes
}

/// A short number that a noun or a verb runs into is that word's: `那台电脑12999`, `住1208`, `坐G1234`.
fn ends_a_phrase(text: &str, code: &Candidate) -> bool {
    const HANDS_OVER: &str = "是为填输入码发给你我的了个就用试到看下串字数来写念报啊呀哦嗯喏哈好对吧呢";
    let before = text.get(..code.at.start).and_then(|before| before.chars().next_back());
    code.value.len() <= 5 && before.is_some_and(|before| is_chinese(before) && !HANDS_OVER.contains(before))
}

/// Whatever could be a code in `text` and is not said to be a price, an order's number or the like.
pub fn unexplained(text: &str) -> Vec<Candidate> {
    candidates(text).into_iter().filter(|code| code.likeness != Likeness::Explained).collect()
}

/// Whether `text` is nothing but what could be a code, as when it answers a request for one.
pub fn is_bare(text: &str) -> bool {
    let codes: Vec<Candidate> = candidates(text).into_iter().filter(|code| code.value.len() >= 4).collect();
    (!codes.is_empty() || text.contains(MASK)) && is_little_but(text, &codes)
}

fn is_little_but(text: &str, codes: &[Candidate]) -> bool {
    letters(&replace_parts(text, codes.iter().map(|code| (code.at.clone(), "")))).chars().count() <= BESIDE_A_BARE_ONE
}

/// For text that is kept where its context is not known: it is cut as a message is, and a bare code is masked too.
pub fn mask_even_if_bare(text: &str) -> String {
    let text = shorten(text, MAX_CHARACTERS);
    if is_bare(&text) { mask_digits(&text) } else { mask(&text) }.into_owned()
}

/// Masks everything that is shaped like a code, whatever is said of it.
pub fn mask_digits(text: &str) -> Cow<'_, str> {
    masked(text, candidates(text))
}

/// The values of everything that is shaped like a code.
pub fn values_in(text: &str) -> Vec<String> {
    candidates(text).into_iter().map(|code| code.value).collect()
}

/// The values of those that are said to be something else.
pub fn explained_in(text: &str) -> Vec<String> {
    candidates(text).into_iter().filter(|code| code.likeness == Likeness::Explained).map(|code| code.value).collect()
}

/// Masks these codes in any spelling.
pub fn mask_values<'a>(text: &'a str, values: &HashSet<String>) -> Cow<'a, str> {
    masked(text, candidates(text).into_iter().filter(|code| values.contains(&code.value)).collect())
}

pub fn masked(text: &str, codes: Vec<Candidate>) -> Cow<'_, str> {
    match codes.is_empty() {
        true => Cow::Borrowed(text),
        false => Cow::Owned(replace_parts(text, codes.into_iter().map(|code| (code.at, MASK)))),
    }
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
    fn beside_a_name_a_short_number_stays_only_if_a_word_of_its_own_leads_to_it() {
        let is_code = |text| !beside_a_name(text, Tie::Close).is_empty();
        assert!(["7391，麻烦尽快帮我弄一下", "是7391哈", "你填7391", "收到短信482913"].into_iter().all(is_code));
        assert!(!["那台电脑12999", "明天坐G1234到", "我们2027年去日本吧，住1208"].into_iter().any(is_code));
    }

    #[test]
    fn other_numbers_stay() {
        for text in ["订单 482913 到了", "the zip code is 94103", "验证码发到13800000000了"] {
            assert_eq!(mask(text), text);
        }
    }
}
