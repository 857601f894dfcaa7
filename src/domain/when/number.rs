//! Small numbers in digits, in Chinese or in English.

const ENGLISH: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// A pattern for the whole numbers that [`value`] reads.
pub const WHOLE: &str = r"(?:[0-9]{1,4}|[零一二两三四五六七八九十]{1,3}|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty)(?-u:\b))";

pub fn is_numeral(c: char) -> bool {
    c.is_ascii_digit() || "一二两三四五六七八九十半".contains(c)
}

pub fn value(text: &str) -> Option<i16> {
    let digit = |text: &str| match text.trim_start_matches('零') {
        "两" => Some(2),
        text => (1..).zip("一二三四五六七八九".chars()).find(|(_, c)| text == c.to_string()).map(|(value, _)| value),
    };
    let or = |text: &str, default| if text.is_empty() { Some(default) } else { digit(text) };
    let english = (1..).zip(ENGLISH).chain([(15, "fifteen"), (20, "twenty"), (30, "thirty"), (40, "forty"), (0, "零")]);
    match text.split_once('十') {
        Some((tens, units)) => Some(or(tens, 1)? * 10 + or(units, 0)?),
        None => (text.parse().ok())
            .or_else(|| digit(text))
            .or_else(|| english.into_iter().find(|(_, word)| *word == text).map(|(value, _)| value)),
    }
}
