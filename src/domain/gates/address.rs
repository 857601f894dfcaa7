//! The gate on forms of address. Only what the reader is called counts, not who is spoken of.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::clauses::clauses;
use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::{gate_verbatim, gate_words, normalise};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::policy::Relationship::*;
use crate::domain::text::is_chinese;

pub fn check(body: &str, situation: &Situation) -> Verdict {
    static FORMS: LazyLock<[Pattern; 5]> =
        LazyLock::new(|| ["endearments", "service", "formal", "chummy", "names"].map(whole));
    let [endearment, service, formal, chummy, name] = &*FORMS;
    let plain = normalise(body);
    let call: Vec<String> = situation.call.iter().map(|form| normalise(form)).collect();
    let forms = vocatives(&plain);
    if situation.never_call.iter().any(|form| forms.contains(&normalise(form))) {
        return Verdict::Redraft("it uses a form of address that the owner has ruled out");
    }
    let ours = [normalise(&situation.identity.owner), normalise(&situation.identity.agent)];
    let (relationship, greeted) = (situation.relationship, greeted_names(body));
    let is_wrong = |form: &String| {
        endearment.is_match(form) && !matches!(relationship, Some(Close | Family))
            || service.is_match(form) && relationship.is_some_and(|known| known != Stranger)
            || formal.is_match(form) && matches!(relationship, Some(Close | Family))
            || chummy.is_match(form) && relationship == Some(Stranger)
            || !call.is_empty() && (name.is_match(form) || is_greeted_by_name(&greeted, form))
    };
    let mut forms =
        forms.into_iter().filter(|form| !ours.contains(form) && !call.iter().any(|allowed| form.contains(allowed)));
    if forms.any(|form| is_wrong(&form)) {
        Verdict::Redraft("its form of address is wrong for this person")
    } else {
        Verdict::Pass
    }
}

/// Matches a text that is one of the section's words and nothing more.
fn whole(section: &str) -> Pattern {
    pattern(&format!("^(?:{})$", gate_words(section)))
}

/// What may be a form of address: each clause without its greeting, and the words at its ends.
fn vocatives(plain: &str) -> Vec<String> {
    static AROUND: LazyLock<Pattern> = LazyLock::new(|| {
        let (chinese, english) = (gate_words("chinese courtesies"), gate_words("english courtesies"));
        pattern(&format!(r"^(?:{chinese}|(?:{english})(?-u:\b)) ?|(?:{chinese}|[好早呀啊哦~:?])+$"))
    });
    let parts = clauses(plain)
        .flat_map(|clause| if clause.contains(is_chinese) { clause.split(' ').collect() } else { vec![clause] });
    let mut forms: Vec<String> = parts.map(|part| AROUND.replace_all(part, "").trim().to_owned()).collect();
    // People drop the comma: 宝贝你放心, 放心啦宝贝, "see you soon honey".
    static RUN_ON: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"^(\p{Han}{1,4}?)(?:[你您我]|别|放心|稍等|不好意思)|[啦哦呀啊哈吧呢](\p{Han}{1,4})$|([a-z']+) ([a-z]+)$",
        )
    });
    static BEFORE_A_NOUN: LazyLock<Pattern> = LazyLock::new(|| whole("before a noun"));
    for clause in forms.clone() {
        let found = RUN_ON
            .captures_iter(&clause)
            .filter(|parts| parts.get(3).is_none_or(|before| !BEFORE_A_NOUN.is_match(before.as_str())));
        forms.extend(
            found.filter_map(|parts| Some(parts.get(1).or(parts.get(2)).or(parts.get(4))?.as_str().to_owned())),
        );
    }
    forms.retain(|form| !form.is_empty());
    forms
}

/// "Hi Sam", "Sam, he is out", 丽丽: an English name is told by its capital and its place, a pet name by its doubling.
fn greeted_names(body: &str) -> HashSet<String> {
    static GREETED: LazyLock<Pattern> = LazyLock::new(|| gate_verbatim("greeted by name"));
    let name = |parts: regex::Captures| Some(parts.iter().skip(1).flatten().next()?.as_str().to_lowercase());
    GREETED.captures_iter(body).filter_map(name).collect()
}

fn is_greeted_by_name(greeted: &HashSet<String>, form: &str) -> bool {
    static NO_NAME: LazyLock<Pattern> = LazyLock::new(|| whole("no names"));
    let is_shaped = !form.contains(is_chinese) || form.chars().next() == form.chars().nth(1);
    is_shaped && greeted.contains(form) && !NO_NAME.is_match(form)
}
