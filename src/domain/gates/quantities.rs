//! The value of a number however it is spelt: 2550, 2.55k, 两千五百五 or twenty-five hundred and fifty.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

const CHINESE: &str = "零一二三四五六七八九";
const ONES: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// Each number in `text`, which is a single term such as a date or a price.
pub fn values(text: &str) -> Vec<f64> {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| {
        let words = [&TENS[..], &ONES, &["hundred", "thousand", "grand"]].concat().join("|");
        let word = format!(r"(?-u:\b)(?:{words})(?-u:\b)");
        let part = format!(r"[0-9]+(?:\.[0-9]+)?(?:[kw](?-u:\b)| grand| ?[万千百])?|[{CHINESE}两十百千万]");
        pattern(&format!("(?:{part})+|{word}(?:(?: and |[ -]){word})*"))
    });
    NUMBER.find_iter(text).map(|number| value(number.as_str())).collect()
}

fn value(number: &str) -> f64 {
    static PART: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[0-9]+(?:\.[0-9]+)?|[a-z]+|\p{Han}"));
    let is_spelt = number.starts_with(|c: char| c.is_ascii_alphabetic());
    // `digit` waits for its unit; `section` is what stands below the next 万 or thousand.
    let (mut total, mut section, mut digit, mut last_unit) = (0.0, 0.0, None::<f64>, 1.0);
    for part in PART.find_iter(number).map(|part| part.as_str()) {
        let unit = match part {
            "十" => 10.0,
            "百" | "hundred" => 100.0,
            "千" | "k" | "thousand" | "grand" => 1000.0,
            "万" | "w" => 10_000.0,
            "and" => continue,
            _ => {
                last_unit = if part == "零" { 1.0 } else { last_unit };
                digit = Some(digit.map_or(0.0, |before| if is_spelt { before } else { before * 10.0 }) + small(part));
                continue;
            }
        };
        if matches!(part, "万" | "w" | "thousand" | "grand") {
            total += (section + digit.unwrap_or(if section > 0.0 { 0.0 } else { 1.0 })) * unit;
            section = 0.0;
        } else {
            section += digit.unwrap_or(1.0) * unit;
        }
        (digit, last_unit) = (None, unit);
    }
    // 两千五 is 2500.
    let scale = |digit: f64| if !is_spelt && digit < 10.0 && last_unit > 10.0 { last_unit / 10.0 } else { 1.0 };
    total + section + digit.map_or(0.0, |digit| digit * scale(digit))
}

fn small(part: &str) -> f64 {
    let word = (CHINESE.chars().position(|digit| part.starts_with(digit)))
        .or((part == "两").then_some(2))
        .or_else(|| ONES.iter().position(|word| *word == part))
        .or_else(|| TENS.iter().position(|word| *word == part).map(|index| index * 10 + 20));
    word.map_or_else(|| part.parse().unwrap_or(0.0), |value| value as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_one_value_in_every_spelling() {
        for text in ["2550", "¥2550.00", "两千五百五", "二千五百五十元", "2千550", "twenty-five hundred and fifty"]
        {
            assert_eq!(values(text), [2550.0], "{text}");
        }
        for (text, value) in
            [("一万二", 12000.0), ("1.5w", 15000.0), ("两千零五", 2005.0), ("十五", 15.0), ("3k", 3000.0)]
        {
            assert_eq!(values(text), [value], "{text}");
        }
        assert_eq!(values("十二月28日"), [12.0, 28.0]);
    }
}
