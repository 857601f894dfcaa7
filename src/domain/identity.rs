//! Who is who after an edit of the config. An id is only a label: what is stored belongs to the handles.

use std::collections::{BTreeMap, HashMap, HashSet};

use sha2::{Digest, Sha256};

use super::ids::ChatId;

const ERASED: &str = "erased:";

/// A stored chat.
pub struct Holding<'a> {
    pub chat: ChatId,
    pub stored_as: &'a str,
    /// `None` if no entry of the config has its handle.
    pub listed_as: Option<&'a str>,
}

/// What brings the store in line with the config. All of it happens at once, so ids may swap.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Moves {
    /// All that is stored under an id and does not leave with a chat, and the id that it goes to.
    pub renamed: Vec<(String, String)>,
    /// The same for an id that now has none of its handles. It goes to an id that nobody has.
    pub set_aside: Vec<(String, String)>,
    /// A chat that parts from the rest of its id: the chat, that id, and the new one.
    pub parted: Vec<(ChatId, String, String)>,
}

impl Moves {
    /// `listed` has every id in the config.
    pub fn plan(holdings: &[Holding], listed: &HashSet<&str>) -> Self {
        let (mut stored, mut sources) = (BTreeMap::<_, Vec<_>>::new(), HashMap::<_, HashSet<_>>::new());
        for holding in holdings {
            stored.entry(holding.stored_as).or_default().push(holding);
            sources.entry(holding.listed_as).or_default().insert(holding.stored_as);
        }
        let mut moves = Self::default();
        for (&id, chats) in &stored {
            let takers = || chats.iter().filter_map(|chat| chat.listed_as);
            let is_nobody_else = |taker: &&str| sources.get(&Some(*taker)).is_some_and(|ids| ids.len() == 1);
            // Someone else who takes over only some of the handles gets only those chats.
            let heir = takers()
                .find(|taker| *taker == id)
                .or_else(|| takers().find(is_nobody_else))
                .or_else(|| takers().next().filter(|_| takers().count() == chats.len()));
            for chat in chats.iter().filter(|chat| chat.listed_as != heir) {
                moves.parted.extend(chat.listed_as.map(|taker| (chat.chat, id.to_owned(), taker.to_owned())));
            }
            match heir {
                Some(heir) if heir != id => moves.renamed.push((id.to_owned(), heir.to_owned())),
                None if listed.contains(id) => {
                    let is_free =
                        |name: &String| !listed.contains(name.as_str()) && !stored.contains_key(name.as_str());
                    let name = (1..u32::MAX).map(|number| format!("{id}~{number}")).find(is_free);
                    moves.set_aside.extend(name.map(|name| (id.to_owned(), name)));
                }
                _ => {}
            }
        }
        moves
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Whether `name` is one under which something of `id` is set aside.
pub fn is_set_aside_from(name: &str, id: &str) -> bool {
    name.rsplit_once('~').is_some_and(|(before, number)| before == id && number.parse::<u32>().is_ok())
}

/// What stands for a forgotten handle, so that its old messages are not read in if it is listed again.
pub fn erased_handle(handle: &str) -> String {
    format!("{ERASED}{}", hex::encode(Sha256::digest(handle)))
}

/// The SHA-256 of a stored handle as it was written, whether or not it has been erased since.
pub fn digest_of(handle: &str) -> String {
    handle.strip_prefix(ERASED).map_or_else(|| hex::encode(Sha256::digest(handle)), str::to_owned)
}

pub fn is_erased(handle: &str) -> bool {
    handle.starts_with(ERASED)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each chat is `stored>listed`. `more` are listed ids that have only new handles.
    fn plan(chats: &[&str], more: &[&str]) -> Vec<String> {
        let holdings: Vec<Holding> = (1..)
            .zip(chats)
            .map(|(chat, text)| {
                let (stored_as, listed_as) = text.split_once('>').unwrap();
                Holding { chat: ChatId(chat), stored_as, listed_as: Some(listed_as).filter(|id| !id.is_empty()) }
            })
            .collect();
        let listed = holdings.iter().filter_map(|holding| holding.listed_as).chain(more.iter().copied()).collect();
        let Moves { renamed, set_aside, parted } = Moves::plan(&holdings, &listed);
        let whole = renamed.iter().chain(&set_aside).map(|(from, to)| format!("{from}>{to}"));
        whole.chain(parted.iter().map(|(chat, _, to)| format!("{chat}>{to}"))).collect()
    }

    #[test]
    fn nothing_moves_while_each_handle_keeps_its_id_or_has_none() {
        assert_eq!(plan(&["a>a", "a>", "b>"], &["c"]), [""; 0]);
    }

    #[test]
    fn everything_follows_a_rename_a_swap_and_a_merge() {
        assert_eq!(plan(&["a>b", "a>"], &["a"]), ["a>b"]);
        assert_eq!(plan(&["a>b", "b>a"], &[]), ["a>b", "b>a"]);
        assert_eq!(plan(&["a>c", "b>c"], &[]), ["a>c", "b>c"]);
    }

    #[test]
    fn a_handle_that_goes_to_someone_else_takes_only_its_own_chat() {
        assert_eq!(plan(&["a>b", "a>a"], &[]), ["1>b"]);
        assert_eq!(plan(&["a>b", "a>", "b>b"], &[]), ["1>b"]);
        assert_eq!(plan(&["a>b", "a>c", "b>b"], &[]), ["a>c", "1>b"]);
    }

    #[test]
    fn a_reused_id_is_cleared_into_one_that_nobody_has() {
        assert_eq!(plan(&["a>", "a~1>"], &["a", "a~2"]), ["a>a~3"]);
        assert_eq!(plan(&["a>", "a~1>a"], &[]), ["a~1>a", "a>a~2"]);
        assert!(is_set_aside_from("a~3", "a") && !is_set_aside_from("a~b", "a") && !is_set_aside_from("ab~1", "a"));
    }
}
