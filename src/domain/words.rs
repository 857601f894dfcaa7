//! Enums whose variants are fixed words in the config, the database and JSON.

/// Declares such an enum. Words are read in any letter case, with `_` or a space for `-`.
macro_rules! word_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let plain = text.trim().to_lowercase().replace(['_', ' '], "-");
                let found = Self::ALL.iter().copied().find(|variant| variant.word() == plain);
                found.ok_or_else(|| $crate::domain::words::not_one_of(text, &[$($word),+]))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.word())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.word())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use word_enum;

/// Only a near miss is quoted: anything else may be a name, and the error reaches the log.
pub fn not_one_of(text: &str, words: &[&str]) -> String {
    let is_a_typo = words.iter().any(|word| strsim::jaro_winkler(&text.to_lowercase(), word) > 0.85);
    let value = if is_a_typo && text.is_ascii() { format!("`{text}`") } else { "the value".to_owned() };
    format!("{value} is not one of: {}", words.join(", "))
}

/// A length of time as the owner writes it: `30s`, `15m`, `1h 30m`, `90d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(pub jiff::SignedDuration);

impl Period {
    pub const fn seconds(seconds: i64) -> Self {
        Self(jiff::SignedDuration::from_secs(seconds))
    }

    pub fn duration(self) -> std::time::Duration {
        self.0.unsigned_abs()
    }
}

impl std::str::FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = if text.trim() == "0" { "0s".to_owned() } else { text.trim().to_lowercase() };
        let length =
            plain.parse::<jiff::Span>().and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()));
        let sensible = length.ok().filter(|length| !length.is_negative() && length.as_hours() <= 100 * 366 * 24);
        sensible
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a length of time such as \"30s\", \"15m\", \"2h\" or \"90d\""))
    }
}

impl<'de> serde::Deserialize<'de> for Period {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let needs_unit = |_| serde::de::Error::custom("a length of time needs quotes and a unit, such as \"30s\"");
        String::deserialize(deserializer).map_err(needs_unit)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Reads a list of strings, or one string in its place.
pub fn one_or_many<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected a string in quotes, or a list of them")]
    enum Either {
        One(String),
        Many(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(deserializer)? {
        Either::One(one) => vec![one],
        Either::Many(many) => many,
    })
}
