//! The languages that the owner can be spoken to in.

use super::words::word_enum;

word_enum! {
    pub enum Language {
        English = "en",
        Chinese = "zh",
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
