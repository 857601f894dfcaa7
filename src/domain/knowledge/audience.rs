//! Who a note or a calendar is for. In doubt it is for nobody.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::domain::policy::Relationship;
use crate::domain::text::shorten;
use crate::domain::typed::plain;

const LONGEST_QUOTED_NAME: usize = 40;

/// The words that are no id. The first of each is the one that is written to files.
const WORDS: [(Name, &str); 8] = [
    (Name::Everyone, "everyone|everybody|anyone|all|所有人|大家|任何人|每个人|全部"),
    (Name::Nobody, "nobody|no one|none|没有人|无"),
    (Name::Those(Relationship::Stranger), "stranger|strangers|陌生人|陌生人们"),
    (Name::Those(Relationship::Acquaintance), "acquaintance|acquaintances|熟人|熟人们"),
    (Name::Those(Relationship::Colleague), "colleague|colleagues|同事|同事们|同事們"),
    (Name::Those(Relationship::Friend), "friend|friends|朋友|朋友们|朋友們"),
    (Name::Those(Relationship::Close), "close|close friend|close friends|密友|挚友|密友们|挚友们"),
    (Name::Those(Relationship::Family), "family|家人|家里人|亲人|家人们|家人們|亲人们"),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Name {
    Everyone,
    Nobody,
    /// The people, never the groups, who have exactly this relationship.
    Those(Relationship),
    Id(String),
}

/// A person or group in the config.
pub struct Listed {
    pub id: String,
    pub name: String,
}

impl Listed {
    pub fn is_called(&self, typed: &str) -> bool {
        plain(&self.name) == plain(typed.trim())
    }
}

/// Whose turn it is.
#[derive(Debug, Clone, Copy)]
pub struct Reader<'a> {
    pub id: &'a str,
    pub group: bool,
    pub relationship: Option<Relationship>,
    /// Their id was someone else's until then, so an older note does not mean them by it.
    pub passed_on: Option<jiff::Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience(pub Vec<Name>);

pub fn words() -> impl Iterator<Item = (&'static str, Name)> {
    WORDS.into_iter().flat_map(|(name, words)| words.split('|').map(move |word| (word, name.clone())))
}

impl Name {
    /// Letter case and width make no difference, unless two ids differ in nothing else.
    pub fn of(typed: &str, listed: &[Listed]) -> Result<Self> {
        let (typed, quoted) = (typed.trim(), shorten(typed.trim(), LONGEST_QUOTED_NAME));
        let as_word = |text: &str| {
            let wanted = plain(text);
            words().find(|(word, _)| *word == wanted).map(|(_, name)| name)
        };
        let as_ids = |text: &str| {
            let wanted = plain(text);
            let mut alike: Vec<&String> = listed.iter().map(|one| &one.id).filter(|id| plain(id) == wanted).collect();
            if alike.iter().any(|id| *id == text) {
                alike.retain(|id| *id == text);
            }
            alike
        };
        let (word, ids) = match typed.split_once(':').map(|(kind, rest)| (plain(kind), rest)) {
            Some((kind, id)) if kind == "id" => (None, as_ids(id)),
            Some((kind, word)) if kind == "all" => (as_word(word), Vec::new()),
            _ => (as_word(typed), as_ids(typed)),
        };
        match (word, &ids[..]) {
            (Some(name), []) => Ok(name),
            (None, [id]) => Ok(Self::Id((*id).clone())),
            (None, []) => Self::called(typed, &quoted, listed),
            (None, _) => bail!("`{quoted}` fits several ids, so write it in the letter case of one"),
            (Some(_), _) => bail!("`{quoted}` is also an id, so write `id:{quoted}` or `all:{quoted}`"),
        }
    }

    /// By display name. A single English word may be a former id, whose notes must not pass to a namesake.
    fn called(typed: &str, quoted: &str, listed: &[Listed]) -> Result<Self> {
        let may_be_an_id = plain(typed).chars().all(|c| c.is_ascii_graphic());
        let ids: Vec<&str> = listed.iter().filter(|one| one.is_called(typed)).map(|one| one.id.as_str()).collect();
        match ids[..] {
            [] => bail!("`{quoted}` is no listed id, no relationship and not `everyone`"),
            [id] if !may_be_an_id => Ok(Self::Id(id.to_owned())),
            _ => bail!("`{quoted}` is a display name, so write the id that you mean (`{}`)", ids.join("`, `")),
        }
    }

    /// So that [`Name::of`] gives it back.
    pub fn written(&self, listed: &[Listed]) -> String {
        let (kind, word) = match self {
            Self::Id(id) => ("id", id.as_str()),
            _ => ("all", words().find(|(_, name)| name == self).map_or("", |(word, _)| word)),
        };
        if Self::of(word, listed).is_ok_and(|name| name == *self) { word.to_owned() } else { format!("{kind}:{word}") }
    }

    pub fn takes_in(&self, reader: Reader) -> bool {
        match self {
            Self::Everyone => true,
            Self::Nobody => false,
            Self::Those(relationship) => !reader.group && reader.relationship == Some(*relationship),
            Self::Id(id) => id == reader.id,
        }
    }
}

impl Audience {
    /// Each of `typed` is one name, or several with commas between them.
    pub fn of(typed: &[String], listed: &[Listed]) -> Result<Self> {
        let mut names = Vec::new();
        for item in typed {
            match Name::of(item, listed) {
                Ok(name) => names.push(name),
                Err(_) => {
                    for part in item.split([',', '，', '、', ';', '；']).filter(|part| !part.trim().is_empty()) {
                        names.push(Name::of(part, listed)?);
                    }
                }
            }
        }
        ensure!(!names.contains(&Name::Nobody) || names.len() == 1, "`nobody` cannot stand beside other names");
        Ok(Self(names))
    }

    pub fn takes_in(&self, reader: Reader) -> bool {
        self.0.iter().any(|name| name.takes_in(reader))
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|name| if let Name::Id(id) = name { Some(id.as_str()) } else { None })
    }
}
