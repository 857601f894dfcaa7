//! The languages that the owner can be spoken to in.

use super::words::word_enum;

word_enum! {
    pub enum Language {
        English = "en",
        Chinese = "zh",
    }
}

impl Language {
    /// Of a language's name, or of a locale such as `zh-Hans-CN` or `en_GB.UTF-8`.
    pub fn of_tag(tag: &str) -> Result<Self, String> {
        let plain = tag.trim().to_lowercase();
        match plain.split(['-', '_', '.', '@']).next().unwrap_or_default() {
            "zh" | "chinese" | "中文" | "简体中文" => Ok(Self::Chinese),
            "en" | "english" => Ok(Self::English),
            _ => tag.parse(),
        }
    }
}

/// A language as the owner writes it.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct LanguageTag(pub Language);

impl TryFrom<String> for LanguageTag {
    type Error = String;

    fn try_from(tag: String) -> Result<Self, String> {
        Language::of_tag(&tag).map(Self)
    }
}

/// Formats a sentence in a language. It takes both, so that no sentence can exist in only one.
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal $(, $name:ident = $value:expr)* $(,)?) => {
        match $language {
            $crate::domain::language::Language::English => format!($english $(, $name = $value)*),
            $crate::domain::language::Language::Chinese => format!($chinese $(, $name = $value)*),
        }
    };
}

pub(crate) use say;
