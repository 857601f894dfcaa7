//! The gate on forms of address. Only what the reader is called counts, not who is spoken of.

use std::sync::LazyLock;

use regex::Regex;

use super::content::has_word;
use super::{Situation, Verdict, clauses, words};
use crate::domain::intent::normalise;
use crate::domain::policy::Relationship::*;
use crate::domain::text::{is_chinese, pattern};

pub fn check(body: &str, situation: &Situation) -> Verdict {
    static FORMS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        ["endearments", "service", "formal", "chummy", "names"]
            .map(|section| pattern(&format!("^(?:{})$", words(section, ""))))
    });
    let [endearment, service, formal, chummy, name] = &*FORMS;
    let plain = normalise(body);
    let call: Vec<String> = situation.call.iter().map(|form| normalise(form)).collect();
    let without_allowed = call.iter().fold(plain.clone(), |text, form| {
        if situation.never_call.iter().any(|never| normalise(never).contains(form)) {
            text
        } else {
            text.replace(form, " ")
        }
    });
    if situation.never_call.iter().any(|form| has_word(&without_allowed, &normalise(form))) {
        return Verdict::Redraft("it uses a form of address that the owner has ruled out");
    }
    let ours = [normalise(&situation.identity.owner), normalise(&situation.identity.agent)];
    let relationship = situation.relationship;
    let is_wrong = |form: &String| {
        endearment.is_match(form) && !matches!(relationship, Some(Close | Family))
            || service.is_match(form) && matches!(relationship, Some(Colleague | Friend | Close | Family))
            || formal.is_match(form) && matches!(relationship, Some(Close | Family))
            || chummy.is_match(form) && relationship == Some(Stranger)
            || !call.is_empty() && (name.is_match(form) || is_greeted_by_name(body, form))
    };
    let mut forms = vocatives(&plain)
        .into_iter()
        .filter(|form| !ours.contains(form) && !call.iter().any(|allowed| form.contains(allowed)));
    if forms.any(|form| is_wrong(&form)) {
        Verdict::Redraft("its form of address is wrong for this person")
    } else {
        Verdict::Pass
    }
}

/// Each clause without its greeting or thanks. Where only a name is left, that is a form of address.
fn vocatives(plain: &str) -> Vec<String> {
    static AROUND: LazyLock<Regex> = LazyLock::new(|| {
        let chinese =
            "[你您]好|早上好|上午好|下午好|晚上好|早安|晚安|谢谢你?|好的|好嘞|收到啦?|放心吧?|知道啦|没问题|嗨";
        pattern(&format!(
            r"^(?:{chinese}|(?:hi|hey|hello|thanks|thank you|(?:good )?(?:morning|evening|night)|sure thing|sure|ok|okay|sorry|got it|of course|no problem|no worries|will do)(?-u:\b)) ?|(?:{chinese}|[好早呀啊哦~:?])+$"
        ))
    });
    let parts = clauses(plain)
        .flat_map(|clause| if clause.contains(is_chinese) { clause.split(' ').collect() } else { vec![clause] });
    parts.map(|part| AROUND.replace_all(part, "").trim().to_owned()).filter(|form| !form.is_empty()).collect()
}

/// "Hi Sam": an English name is told by its capital.
fn is_greeted_by_name(body: &str, form: &str) -> bool {
    static GREETED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i:hi|hey|hello|thanks|thank you|dear|morning|sure|sorry|got it),? ([A-Z][a-z]+)(?:[,.!]|$)")
    });
    GREETED.captures_iter(body).any(|parts| parts[1].to_lowercase() == form)
}
