//! Matching chat names as read from the screen against the listed ones.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::text::{EMOJI, fold, is_chinese, is_emoji};

/// Characters that recognition, or an impostor, can swap for one another.
const LOOK_ALIKES: &[&str] = &[
    "末未",
    "忆亿",
    "己已巳",
    "土士",
    "日曰",
    "人入",
    "大太犬",
    "王玉",
    "千干于",
    "天夭",
    "戊戌戍",
    "鸟乌",
    "侯候",
    "兔免",
    "刀力",
    "贝见",
    "今令",
    "问间",
    "晴睛",
    "洒酒",
    "茶荼",
    "析折",
    "一-ー",
    "o0Oо〇",
    "l1I|",
    "aа",
    "eе",
    "cс",
    "pр",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Exact,
    /// The name on screen ends in dots, and what is left starts the listed one.
    Cut,
    /// They differ only by emoji or look-alike characters.
    LookAlike,
    Different,
}

pub fn compare(seen: &str, listed: &str) -> Likeness {
    let (seen, listed) = (folded(seen), folded(listed));
    let stem = seen.trim_end_matches(['.', '·']);
    if seen == listed {
        Likeness::Exact
    } else if stem.len() < seen.len() && stem.chars().count() >= 3 && listed.starts_with(stem) {
        Likeness::Cut
    } else if bones(&folded(&seen)).eq(bones(&folded(&listed))) {
        Likeness::LookAlike
    } else {
        Likeness::Different
    }
}

/// Equal for names that cannot safely be told apart on screen.
pub fn skeleton(name: &str) -> String {
    bones(&folded(name)).collect()
}

/// Every scan compares each row with each listed name, and most names are as `fold` would leave them.
fn folded(name: &str) -> Cow<'_, str> {
    if name.chars().all(|c| c.is_ascii_graphic() || is_chinese(c)) { name.into() } else { fold(name).into() }
}

fn bones(folded: &str) -> impl Iterator<Item = char> {
    static PLAIN: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let pairs = |set: &'static &str| set.chars().filter_map(|c| Some((c, set.chars().next()?)));
        let mut plain: Vec<_> = LOOK_ALIKES.iter().flat_map(pairs).collect();
        plain.sort_unstable();
        plain
    });
    let plain = |c: char| PLAIN.binary_search_by_key(&c, |(from, _)| *from).map_or(c, |index| PLAIN[index].1);
    folded.chars().filter(|c| *c != EMOJI).map(plain)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Ambiguity {
    #[error("two chats have this name; give one of them a remark name")]
    SameName,
    #[error("a person and a group have this name; give one of them a remark name")]
    BothKinds,
    #[error("two long names are cut to the same beginning; give one of them a shorter remark name")]
    SamePrefix,
    #[error(
        "a chat's name differs from this one only by an emoji or a look-alike character; give one of them a remark name"
    )]
    LookAlike,
    #[error("the emoji in this name cannot be made out on screen; give the chat a remark name without it")]
    UnseenEmoji,
}

/// The index of the one name in `seen` that is `listed`.
pub fn pick<'a>(seen: impl Iterator<Item = &'a str>, listed: &str) -> Result<Option<usize>, Ambiguity> {
    let likenesses = seen.map(|name| compare(name, listed)).enumerate();
    let near: Vec<(usize, Likeness)> = likenesses.filter(|(_, likeness)| *likeness != Likeness::Different).collect();
    let any = |wanted| near.iter().any(|(_, likeness)| *likeness == wanted);
    match near[..] {
        [] => Ok(None),
        [(_, Likeness::LookAlike)] if listed.contains(is_emoji) => Err(Ambiguity::UnseenEmoji),
        _ if any(Likeness::LookAlike) => Err(Ambiguity::LookAlike),
        [(index, _)] => Ok(Some(index)),
        _ if any(Likeness::Cut) => Err(Ambiguity::SamePrefix),
        _ => Err(Ambiguity::SameName),
    }
}

/// Whether a name as read can be listed as it is: not cut short, and with no emoji to guess.
pub fn is_whole(seen: &str) -> bool {
    !skeleton(seen).is_empty() && !seen.ends_with('…') && !seen.ends_with("..") && !seen.contains(is_emoji)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick_from(seen: &[&str], listed: &str) -> Result<Option<usize>, Ambiguity> {
        pick(seen.iter().copied(), listed)
    }

    #[test]
    fn a_name_that_merely_contains_the_listed_one_is_another() {
        assert_eq!(pick_from(&["001#", "1#"], "1#"), Ok(Some(1)));
        assert_eq!(pick_from(&["全国建筑群"], "建筑群"), Ok(None));
    }

    #[test]
    fn names_that_cannot_be_told_apart_are_refused() {
        assert_eq!(pick_from(&["小雨", "小雨"], "小雨"), Err(Ambiguity::SameName));
        assert_eq!(pick_from(&["小雨", "小雨\u{FFFC}"], "小雨"), Err(Ambiguity::LookAlike));
        assert_eq!(pick_from(&["小雨\u{FFFC}"], "小雨🌸"), Ok(Some(0)));
        assert_eq!(pick_from(&["小雨"], "小雨🐼"), Err(Ambiguity::UnseenEmoji));
        assert_eq!(pick_from(&["周末", "周未"], "周末"), Err(Ambiguity::LookAlike));
        assert_eq!(
            pick_from(&["杭州设计师交流...", "杭州设计师交流…"], "杭州设计师交流一群"),
            Err(Ambiguity::SamePrefix)
        );
        assert_eq!(pick_from(&["杭州设计师交流..."], "杭州设计师交流一群"), Ok(Some(0)));
    }
}
