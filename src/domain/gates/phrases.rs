//! The word lists that hold the owner's name.

use std::sync::{LazyLock, OnceLock};

use regex::Captures;

use crate::domain::lexicon::{Cues, any_of, gates_about, normalise};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::signature::Identity;

/// Compiling a list is slow, and the name matters only to a text that holds it. So every other text
/// is matched against lists with no name in them, which serve all owners.
#[derive(Debug)]
pub struct Phrases {
    name: Pattern,
    named: Lists,
}

/// Each is compiled when it is first needed.
#[derive(Debug, Default)]
struct Lists {
    lexicon: String,
    impersonation: OnceLock<Cues>,
    disclaimers: OnceLock<Pattern>,
}

impl Lists {
    fn about(name: &str) -> Self {
        Self { lexicon: gates_about(name), ..Self::default() }
    }
}

impl Phrases {
    pub fn new(identity: &Identity) -> Self {
        // In the lexicon, these two mark the ends of a word.
        let name = regex::escape(&normalise(&identity.owner)).replace(['<', '>'], ".");
        Self { name: pattern(&name), named: Lists::about(&name) }
    }

    /// `plain` with `mark` for the owner's name, where that is no part of a longer word.
    pub(super) fn marking_the_name(&self, plain: &str, mark: char) -> String {
        let latin = |c: char| c.is_ascii_alphabetic();
        let replace = |found: &Captures| {
            let (name, at) = (&found[0], found.get(0).map_or(0..0, |whole| whole.range()));
            let runs_on = name.starts_with(latin) && plain.get(..at.start).is_some_and(|text| text.ends_with(latin))
                || name.ends_with(latin) && plain.get(at.end..).is_some_and(|text| text.starts_with(latin));
            if runs_on || name.is_empty() { name.to_owned() } else { mark.to_string() }
        };
        self.name.replace_all(plain, replace).into_owned()
    }

    pub(super) fn impersonates(&self, plain: &str) -> bool {
        let lists = self.lists_for(plain);
        let disclaimers = lists.disclaimers.get_or_init(|| any_of(&lists.lexicon, "disclaimers"));
        let claims = lists.impersonation.get_or_init(|| Cues::new(&lists.lexicon, "impersonation"));
        claims.is_match(&disclaimers.replace_all(plain, "_"))
    }

    fn lists_for(&self, text: &str) -> &Lists {
        const MATCHES_NOTHING: &str = r"[^\s\S]";
        static NAMELESS: LazyLock<Lists> = LazyLock::new(|| Lists::about(MATCHES_NOTHING));
        if self.name.is_match(text) { &self.named } else { &NAMELESS }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(owner: &str) -> Phrases {
        Phrases::new(&Identity { owner: owner.into(), agent: "小凝".into() })
    }

    #[test]
    fn each_owner_is_known_by_their_own_name() {
        let (zhou, wang) = (of("老周"), of("Wang (Jr.)"));
        assert!(zhou.impersonates("我叫老周") && !wang.impersonates("我叫老周"));
        assert!(wang.impersonates("我叫wang (jr.)") && !zhou.impersonates("我叫wang (jr.)"));
    }

    #[test]
    fn a_text_without_the_name_compiles_nothing_for_the_owner() {
        let phrases = of("老周");
        assert!(phrases.impersonates("我是真人"));
        assert!(phrases.named.impersonation.get().is_none());
    }
}
