//! From the file's bytes to TOML, with errors that say what to change.

use anyhow::{Result, anyhow, bail};

use super::file::File;
use crate::domain::text::pattern;

pub fn parse(bytes: &[u8]) -> Result<File> {
    let text = decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    toml::from_str(&text).map_err(|error| anyhow!(explain(&text, &error)))
}

pub fn decode(bytes: &[u8]) -> Result<String> {
    let utf16 = |units: &[u8], read: fn([u8; 2]) -> u16| {
        char::decode_utf16(units.as_chunks::<2>().0.iter().map(|pair| read(*pair))).collect::<Result<String, _>>().ok()
    };
    let text = match bytes {
        [b'{', b'\\', b'r', b't', b'f', ..] => {
            bail!("it was saved as rich text; in TextEdit choose Format > Make Plain Text")
        }
        [0xFF, 0xFE, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xFE, 0xFF, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    };
    text.ok_or_else(|| anyhow!("it is not UTF-8 text; save it with the UTF-8 encoding"))
}

/// Gives the line's number but not its text, which may hold a name or a key and would reach the log.
fn explain(text: &str, error: &toml::de::Error) -> String {
    // A value in the wrong place is quoted too.
    let message = pattern(r#"(?s)string ".*", expected"#).replace(error.message().trim(), "a string, expected");
    let message = message.as_ref();
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else { return message.to_owned() };
    let number = before.matches('\n').count() + 1;
    let line = text.lines().nth(number - 1).unwrap_or_default();
    format!(
        "line {number}: {}",
        typed_punctuation(line).or_else(|| unknown_key(message)).unwrap_or_else(|| message.to_owned())
    )
}

/// What TextEdit or a Chinese keyboard puts where TOML needs plain punctuation.
fn typed_punctuation(line: &str) -> Option<String> {
    let mut quote = None;
    let mut curly_in_string = None;
    for c in line.chars() {
        match (quote, c) {
            (None, '#') => break,
            (None, '"' | '\'') => (quote, curly_in_string) = (Some(c), None),
            (Some(open), _) if c == open => quote = None,
            (Some(_), '”' | '’' | '“') => curly_in_string = Some(c),
            (None, '“' | '”' | '‘' | '’' | '「' | '」') => return Some(curly(c)),
            (None, '\u{FF01}'..='\u{FF5E}' | '【' | '】' | '、' | '。') => {
                return Some(format!(
                    "`{c}` is full-width punctuation; type it again with the keyboard set to English"
                ));
            }
            (None, '\u{3000}' | '\u{A0}' | '\u{200B}') => {
                return Some("there is a full-width or invisible space; replace it with a plain one".into());
            }
            _ => {}
        }
    }
    curly_in_string.filter(|_| quote.is_some()).map(curly)
}

fn curly(quote: char) -> String {
    format!(
        "`{quote}` is a curly quote; use the straight \" (in TextEdit, turn off Edit > Substitutions > Smart Quotes)"
    )
}

fn unknown_key(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown field ")?.split('`').skip(1).step_by(2);
    let key = quoted.next()?;
    let likeness = |known: &&str| strsim::jaro_winkler(&key.to_lowercase(), known);
    Some(match quoted.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown key `{key}`; the nearest known one here is `{nearest}`"),
        None => format!("unknown key `{key}`"),
    })
}
