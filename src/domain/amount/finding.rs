//! Where a text has amounts, each taken whole.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Captures;

use super::numerals::{self, YUAN, chinese_digits, chinese_units};
use super::value::{Ambiguity, Amount, Flaw};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::spelling::{Plain, replace_parts};

const CODES: &str = "rmb|cny|usd|eur|gbp|hkd|twd|jpy|cad|aud|sgd";
const NAMES: &str = "人民币|美[元金刀]|欧元|日元|港[币元]|英镑|yuan|kuai|dollars?|bucks|euros?|pounds?|quid";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    /// In the text as it was given.
    pub at: Range<usize>,
    pub amount: Result<Amount, Flaw>,
    /// With a sign or word of a currency. Any other may be a number of something else.
    pub is_money: bool,
}

/// In order. Codes such as `T-1001` or `#3`, dates, times and counts such as `2 件` are none.
pub fn amounts_in(text: &str) -> Vec<Written> {
    static AMOUNT: LazyLock<Pattern> = LazyLock::new(amount_pattern);
    let plain = Plain::of(text);
    let rest = without_other_numbers(&plain.text().to_ascii_lowercase());
    let rest = with_neighbours_parted(&rest, |at| plain.origin(at..at + 1).len() > 1);
    let written = |parts: Captures| {
        let (whole, body) = (parts.get(0)?, parts.name("body")?.as_str());
        let is_money = parts.name("sign").or(parts.name("name")).is_some()
            || body.contains(|c| YUAN.contains(c) || "毛角".contains(c));
        let latin = |c: char| c.is_ascii_alphanumeric();
        let is_in_a_word = whole.as_str().ends_with(latin) && rest.get(whole.end()..)?.starts_with(latin)
            || whole.as_str().starts_with(latin) && rest.get(..whole.start())?.ends_with(latin);
        let is_a_word = !is_money && !body.is_ascii() && body.chars().count() == 1 && body != "十";
        let amount = amount_of(&parts, body);
        (!is_in_a_word && !is_a_word && amount != Err(Flaw::NoAmount)).then(|| Written {
            at: plain.origin(whole.range()),
            amount,
            is_money,
        })
    };
    AMOUNT.captures_iter(&rest).filter_map(written).collect()
}

/// Whether an amount as it was written names a currency other than the yuan.
pub fn is_in_another_currency(written: &str) -> bool {
    const HOME: [&str; 7] = ["¥", "￥", "rmb", "cny", "人民币", "yuan", "kuai"];
    static CURRENCY: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"\p{{Sc}}|{CODES}|{NAMES}")));
    CURRENCY.find_iter(&Plain::of(written).text().to_lowercase()).any(|currency| !HOME.contains(&currency.as_str()))
}

fn amount_pattern() -> Pattern {
    let (digits, units) = (chinese_digits(), chinese_units());
    let figures = r"\.?[0-9]+(?:[.,'。][0-9]+|,? [0-9]{3}(?-u:\b)|\. [0-9]{1,2}(?-u:\b))*";
    let piece = format!("{figures}(?: ?[{units}]|[kw])?|[{digits}{units}几]");
    let number = format!("(?:{piece})(?:{piece}|[点點][0-9{digits}]|[多余][{units}])*");
    let body = format!("{number}(?:(?: ?[多余来])? ?[{YUAN}毛角](?:[0-9{digits}十]+分?|半)?)*");
    let sign = format!(r"(?:(?-u:\b)(?:us|hk|nt|cn|[acs]))?\p{{Sc}}|(?-u:\b)(?:{CODES})|人民币");
    let name = format!(r"{NAMES}|{CODES}|\p{{Sc}}(?-u:\B)");
    pattern(&format!(
        r"(?<about>(?:大约|大概|差不多|约|(?-u:\b)(?:about|around|roughly)) ?)?(?<minus>-|负)?(?:(?<sign>{sign}) ?(?<minus_after>-)?)?(?<body>{body})钱?(?: ?(?<name>{name}))?[整正]?(?:(?: ?(?:(?<range>[-~〜到至]|to)|[+*×/]|或者?|还是|or) ?(?:(?:{sign}) ?)?(?<other>{body})(?: ?(?:{name}))?)+|(?<or_so> ?(?:左右|上下|以[上下内]|出头)|[多余+]|ish))?"
    ))
}

fn amount_of(parts: &Captures, body: &str) -> Result<Amount, Flaw> {
    let has = |name: &str| parts.name(name).is_some();
    let value = numerals::value(body);
    let ambiguity = match value {
        _ if body.contains(['几', '多', '余', '来']) => Ambiguity::Rough,
        Err(Flaw::NoAmount) => return Err(Flaw::NoAmount),
        _ if has("range") => Ambiguity::Range,
        _ if has("other") => Ambiguity::Several,
        _ if has("about") || has("or_so") => Ambiguity::Rough,
        _ if has("minus") || has("minus_after") => return Err(Flaw::Negative),
        _ => {
            return Some(Amount::from_cents(numerals::to_cents(value?)?))
                .filter(|amount| *amount > Amount::ZERO)
                .ok_or(Flaw::Zero);
        }
    };
    Err(Flaw::Ambiguous(ambiguity))
}

/// Every byte stays in its place.
fn blanked(text: &str, parts: impl Iterator<Item = Range<usize>>) -> String {
    replace_parts(text, parts.map(|at| (at.clone(), "\n".repeat(at.len()))))
}

fn without_other_numbers(text: &str) -> String {
    static OTHER: LazyLock<Pattern> = LazyLock::new(|| {
        let numerals = chinese_digits() + &chinese_units();
        let code = r"(?-u:\b)[a-z]+[0-9]{1,3}(?:[.,][0-9]+)+|(?:(?-u:\b)[a-z]+[-_]?|# ?)[0-9][a-z0-9_-]*|# ?[0-9.]+";
        let moment = r"(?:19|20)[0-9]{2}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|(?-u:\b)[0-9]{1,2}(?::[0-9]{2})+(?-u:\b)";
        let count = format!(
            r"(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+(?:\.[0-9]+)?|[{numerals}]+)(?: ?[件个天%]|[双套箱盒瓶张次笔条台份号月日年码折]|小时|分钟)"
        );
        // 一 is a numeral after another, and before what may follow a price. Otherwise it starts a word, as in 一共.
        let one = format!(r"[{numerals}点]一|一[{numerals}{YUAN}点毛角分吧了的钱]");
        pattern(&format!(
            r"(?-u:\b)(?:{CODES})|(?<other>{code}|{moment}|{count}|一块儿|多[谢少]|正[\p{{Han}}--{numerals}])|{one}|(?<word>一)\p{{Han}}"
        ))
    });
    let others = OTHER.captures_iter(text).filter_map(|parts| parts.name("other").or(parts.name("word")));
    blanked(text, others.map(|other| other.range()))
}

/// Blanks a comma, stop or space between digits where it cannot be inside one number, as after an order's number.
fn with_neighbours_parted(text: &str, was_wide: impl Fn(usize) -> bool) -> String {
    static JOINT: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?<before>[0-9][0-9.]*)(?<mark>, ?|[ 。])"));
    let parting = JOINT.captures_iter(text).filter_map(|parts| {
        let (before, mark) = (parts.name("before")?.as_str(), parts.name("mark")?);
        let longest_group = match mark.as_str() {
            "," if !was_wide(mark.start()) => return (before.len() > 6 && !before.contains('.')).then(|| mark.range()),
            "。" => 6,
            _ => 3,
        };
        let digit_follows = text.get(mark.end()..)?.starts_with(|c: char| c.is_ascii_digit());
        (digit_follows && (before.len() > longest_group || before.contains('.'))).then(|| mark.range())
    });
    blanked(text, parting)
}
