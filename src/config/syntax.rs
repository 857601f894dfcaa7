//! From the file's bytes to TOML, with errors that say what to change.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::de::{DeTable, DeValue};

use super::file::File;
use crate::channel::telegram;
use crate::domain::pattern::pattern;
use crate::domain::text::letters;
use crate::system;

pub fn parse(bytes: &[u8]) -> Result<File> {
    let text = decode(bytes)?;
    let file = toml::from_str(&text).map_err(|error| anyhow!(explain(&text, &error)))?;
    let (table, _) = DeTable::parse_recoverable(&text);
    let root = toml::Spanned::new(0..0, DeValue::Table(table.into_inner()));
    if let Some(before) = signed_id(&text, &root, false).and_then(|start| text.get(..start)) {
        bail!("line {}: {}", before.matches('\n').count() + 1, telegram::NOT_AN_ID);
    }
    Ok(file)
}

/// Where a phone number stands for a Telegram id. TOML reads `+15555550100` as an integer, and drops the sign.
fn signed_id(text: &str, value: &toml::Spanned<DeValue<'_>>, is_an_id: bool) -> Option<usize> {
    match value.get_ref() {
        DeValue::Table(table) => table.iter().find_map(|(key, value)| {
            let key: &str = key.get_ref();
            signed_id(text, value, key == telegram::NAME || is_an_id && key == "owner")
        }),
        DeValue::Array(all) => all.iter().find_map(|value| signed_id(text, value, is_an_id)),
        _ => (is_an_id && text.get(value.span())?.starts_with('+')).then_some(value.span().start),
    }
}

/// The `data_dir` of a file that may be broken elsewhere. One that cannot be read is never taken for the default.
pub fn data_dir(bytes: &[u8], default: &str) -> Option<PathBuf> {
    let text = decode(bytes).ok()?;
    // The parser recovers from most faults, but stops at a key with no `=`. So it starts at the key that is wanted.
    let Some(key) = pattern(r#"(?m)^\s*(["']?data_dir)"#).captures(&text) else {
        return (!may_name_data_dir(&text)).then(|| default.into());
    };
    let (table, _) = DeTable::parse_recoverable(text.get(key.get(1)?.start()..)?);
    table.get_ref().get("data_dir")?.get_ref().as_str().map(PathBuf::from)
}

pub fn language(bytes: &[u8]) -> Option<String> {
    let text = decode(bytes).ok()?;
    let line = pattern(r#"(?m)^\s*["']?language["']?\s*=\s*["']([^"'\n]*)"#).captures(&text)?;
    Some(line.get(1)?.as_str().to_owned())
}

/// Whether some key looks like a try at `data_dir`.
fn may_name_data_dir(text: &str) -> bool {
    let mut in_a_table = false;
    text.lines().any(|line| {
        in_a_table |= line.trim_start().starts_with('[');
        let key = line.split(['=', '＝', ':', '：', '/', '~', '#']).next().unwrap_or_default();
        let letters = letters(key).to_lowercase();
        let is_alike = letters.starts_with("data") || letters.ends_with("dir") && letters != "modeldir";
        strsim::damerau_levenshtein(&letters, "datadir") <= 2 || is_alike && !in_a_table
    })
}

fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(!bytes.starts_with(br"{\rtf"), "it was saved as rich text; in TextEdit choose Format > Make Plain Text");
    let text = system::text::decode(bytes).context("it is not UTF-8 text; save it with the UTF-8 encoding")?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
    let known: Vec<&str> = quoted.collect();
    let is_a_secret = ["token", "secret", "key"].iter().any(|end| key.to_lowercase().ends_with(end));
    let meant = match () {
        () if is_a_secret && known.contains(&"api_key_file") => Some("api_key_file"),
        () if key.eq_ignore_ascii_case("whatsapp") && known.contains(&"bridges") => Some("bridges.whatsapp"),
        () => known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b))),
    };
    Some(match meant {
        Some(nearest) => format!("unknown key `{key}`; the nearest known one here is `{nearest}`"),
        None => format!("unknown key `{key}`"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(text: &str) -> Option<PathBuf> {
        data_dir(text.as_bytes(), "default")
    }

    #[test]
    fn the_data_folder_is_found_whatever_else_is_broken() {
        for broken in ["mode = “auto”", "mode ＝ \"auto\"", "mode = \"auto", "mode = [", "stray words", "[identity"]
        {
            for text in
                [format!("{broken}\r\ndata_dir = 'data' # mine\r\n"), format!("\"data_dir\" = \"data\"\r{broken}")]
            {
                assert_eq!(folder(&text), Some("data".into()), "{text}");
            }
            assert_eq!(folder(&format!("# data_dir = \"data\"\n{broken}")), Some("default".into()));
        }
    }

    #[test]
    fn a_broken_data_folder_is_not_taken_for_the_default() {
        for text in ["data_dir ＝ \"data\"", "data_dir = 3", "data_dirs = \"data\""] {
            assert_eq!(folder(text), None, "{text}");
        }
    }

    #[test]
    fn nor_is_a_misspelt_one() {
        for key in
            ["datadir", "data-dir", "Data_Dir", "dat_dir", "daat_dir", "data dir", "data_folder", "[log]\ndatadir"]
        {
            assert_eq!(folder(&format!("{key} = \"data\"")), None, "{key}");
        }
        assert_eq!(
            folder("model_dir = 'm'\nwechat.data_folder = 'w'\n[wechat]\ndata_folder = 'w'"),
            Some("default".into())
        );
    }

    #[test]
    fn each_way_to_save_a_file_is_read_or_named() {
        let utf16 = |unit: fn(u16) -> [u8; 2]| "\u{FEFF}老周\r\n".encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in ["老周\r".into(), "\u{FEFF}老周\n".into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(decode(&bytes).unwrap(), "老周\n");
        }
        let complaint = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert!(complaint(&encoding_rs::GBK.encode("老周").0).contains("not UTF-8"));
        assert!(complaint(br"{\rtf1\ansi mode}").contains("rich text"));
    }
}
