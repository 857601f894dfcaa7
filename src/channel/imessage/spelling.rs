//! Messages respells what it is given: it curls quotes, joins dashes and dots, and picks the form of an emoji.

use unicode_normalization::UnicodeNormalization;

use crate::domain::text::{EMOJI, is_invisible};

/// They change what is drawn: a family or three people, a key or a digit.
const JOINERS: [char; 2] = ['\u{200D}', '\u{20E3}'];

/// One spelling for all that Messages may make of a text. Letters, digits, emoji and other marks still differ.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for c in text.trim().chars().filter(|c| *c != EMOJI && (!is_invisible(*c) || JOINERS.contains(c))).nfc() {
        match c {
            '“' | '”' | '„' | '‟' | '«' | '»' => plain.push('"'),
            '‘' | '’' | '‚' | '‛' => plain.push('\''),
            '…' => plain.push_str("..."),
            '-' | '\u{2010}'..='\u{2015}' => plain.extend((!plain.ends_with('-')).then_some('-')),
            _ if c.is_whitespace() => plain.extend((!plain.ends_with(' ')).then_some(' ')),
            _ => plain.push(c),
        }
    }
    plain.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_respelling_is_the_same_text_and_nothing_else_is() {
        for (sent, stored) in [
            ("收到👍", "收到👍\u{FE0F}"),
            ("❤\u{FE0F} 1\u{20E3}", "❤ 1\u{FE0F}\u{20E3}"),
            ("I'll ask \"him\"...", "I’ll ask “him”…"),
            ("soon -- 3-4", "soon — 3–4"),
            ("café 한", "cafe\u{301} \u{1112}\u{1161}\u{11AB}"),
            ("a b\nc", "a\u{A0}b\r\nc"),
        ] {
            assert_eq!(plain(sent), plain(stored));
        }
        for (sent, other) in [
            ("收到👍", "收到👎"),
            ("收到👍", "收到"),
            ("I'll ask.", "Ill ask."),
            ("好。", "好？"),
            ("1.5", "15"),
            ("-5", "5"),
            ("10²", "102"),
            ("café", "cafe"),
            ("now here", "nowhere"),
        ] {
            assert_ne!(plain(sent), plain(other));
        }
    }
}
