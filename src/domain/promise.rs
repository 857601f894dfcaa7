//! Whether a reply gives its word that the owner will hear of something, or that more will follow.

use std::sync::LazyLock;

use super::distress::simplify;
use super::lexicon::{Cues, any_of, normalise};
use super::pattern::Pattern;

const WORDS: &str = include_str!("lexicon/promises.txt");

/// What makes some of a reply's words true without an item.
#[derive(Debug, Clone, Copy, Default)]
pub struct Kept {
    /// "I will remind you tomorrow."
    pub by_a_follow_up: bool,
    /// "I have asked him."
    pub by_the_owners_answer: bool,
}

#[cfg(any(test, feature = "internal"))]
pub fn is_made_in(reply: &str) -> bool {
    needs_an_item(reply, Kept::default())
}

/// In doubt it does: a needless item costs the owner a glance, and a missing one a friend's trust.
pub fn needs_an_item(reply: &str, kept: Kept) -> bool {
    static LISTS: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| ["no promise", "told already", "to write again"].map(|section| any_of(WORDS, section)));
    static OWNER: LazyLock<[Cues; 2]> =
        LazyLock::new(|| ["to the owner", "from the owner"].map(|section| Cues::new(WORDS, section)));
    let ([no_promise, told, again], [to_the_owner, from_the_owner]) = (&*LISTS, &*OWNER);
    let plain = simplify(&normalise(&reply.replace('\n', "; ")));
    let text = no_promise.replace_all(&plain, "_");
    let untold = told.replace_all(&text, "_");
    !kept.by_the_owners_answer && told.is_match(&text)
        || !kept.by_a_follow_up && again.is_match(&untold)
        || from_the_owner.is_match(&untold)
        || to_the_owner.is_match(&again.replace_all(&untold, "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_follow_up_keeps_a_promise_to_write_but_none_to_tell_the_owner() {
        let kept = Kept { by_a_follow_up: true, ..Kept::default() };
        for reply in ["好，明天九点我提醒你", "I'll remind you tomorrow.", "I'll check in on Friday."] {
            assert!(is_made_in(reply) && !needs_an_item(reply, kept), "{reply}");
        }
        for reply in ["我问问他，明天再提醒你", "I'll ask him and get back to you.", "他明天会回复你"]
        {
            assert!(needs_an_item(reply, kept), "{reply}");
        }
    }

    #[test]
    fn to_have_asked_is_true_once_the_owner_has_answered() {
        let kept = Kept { by_the_owners_answer: true, ..Kept::default() };
        for reply in ["我问了老周，2550", "跟他确认过了，周一可以", "I checked with him: Monday is fine."]
        {
            assert!(is_made_in(reply) && !needs_an_item(reply, kept), "{reply}");
        }
        assert!(needs_an_item("我问了老周，2550。运费我再问问", kept));
    }
}
