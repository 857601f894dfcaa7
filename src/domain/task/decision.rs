//! Confirming and cancelling, which only an exact phrase does.

use std::sync::LazyLock;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use super::Workflow;
use crate::domain::ids::TaskId;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::policy::without_mentions;
use crate::domain::text::fold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Confirm,
    Cancel,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    pub wish: Wish,
    /// Each with its version, if it was written as `#3.1`.
    pub tasks: Vec<(TaskId, Option<u32>)>,
}

impl Decision {
    pub fn may_mean(&self, task: TaskId) -> bool {
        self.tasks.is_empty() || self.tasks.iter().any(|(id, _)| *id == task)
    }
}

const APPROVALS: [&str; 7] = ["同意", "批准", "通过", "approve", "approved", "agree", "agreed"];
const REJECTIONS: [&str; 6] = ["不同意", "不批准", "拒绝", "驳回", "reject", "rejected"];
const MOST_NUMBERS: usize = 100;

impl Workflow {
    /// What `text` decides, if it is one of the phrases apart from a mention, punctuation and tasks' numbers.
    pub fn decision_in(&self, text: &str, mentions: &[String]) -> Option<Decision> {
        decision(&without_mentions(text, mentions), &self.confirm, &self.cancel)
    }

    /// The same for the owner, who also has words of their own, alone or before the workflow's name.
    pub fn ruling_in(&self, text: &str, mentions: &[String]) -> Option<Decision> {
        let with = |phrases: &[String], words: &[&str]| -> Vec<String> {
            let own = words.iter().flat_map(|word| [(*word).to_owned(), format!("{word}{}", self.name)]);
            phrases.iter().cloned().chain(own).collect()
        };
        decision(&without_mentions(text, mentions), &with(&self.confirm, &APPROVALS), &with(&self.cancel, &REJECTIONS))
    }

    /// What `text` seems to wish, if it holds only words of assent, a phrase, and a task's number.
    pub fn near_miss_in(&self, text: &str, mentions: &[String]) -> Option<Wish> {
        near_miss(&without_mentions(text, mentions), &self.confirm, &self.cancel)
    }
}

fn decision(text: &str, confirm: &[String], cancel: &[String]) -> Option<Decision> {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"(?:(?:和|与|跟|及|and)\s*)?(?:(?:任务|task)\s*)?(?<mark>#\s*)?(?<id>[0-9]+)(?:\.(?<version>[0-9]+))?号?",
        )
    });
    // A question is not an order, and `1-3` is not `1 3`.
    static SPOILER: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\?|[0-9]\s*[-~–—…]+\s*#?[0-9]"));
    let text = text.nfkc().collect::<String>().to_lowercase();
    if SPOILER.is_match(&text) {
        return None;
    }
    let number = |found: Captures| {
        let version = found.name("version").map(|version| version.as_str().parse()).transpose().ok()?;
        // Without its mark, `59.90` is a price.
        (version.is_none() || found.name("mark").is_some()).then_some((found["id"].parse().ok()?, version))
    };
    let words = bare(&NUMBER.replace_all(&text, ""));
    let phrases =
        confirm.iter().map(|phrase| (Wish::Confirm, phrase)).chain(cancel.iter().map(|phrase| (Wish::Cancel, phrase)));
    phrases.into_iter().find_map(|(wish, phrase)| {
        let phrase = phrase.nfkc().collect::<String>().to_lowercase();
        if words != bare(&NUMBER.replace_all(&phrase, "")) {
            return None;
        }
        let numbers =
            |text: &str| NUMBER.captures_iter(text).take(MOST_NUMBERS + 1).map(number).collect::<Option<Vec<_>>>();
        // The phrase may have digits of its own.
        let tasks = numbers(&text)?.strip_prefix(&numbers(&phrase)?[..])?.to_vec();
        (tasks.len() <= MOST_NUMBERS).then_some(Decision { wish, tasks })
    })
}

fn near_miss(text: &str, confirm: &[String], cancel: &[String]) -> Option<Wish> {
    const ASSENT: &str = concat!(
        "[确確][认認定]|没问题|没错|无误|正确|同意|可以|是的|[对好行嗯是]|收到|就这样|",
        "confirm(?:ed)?|ok(?:ay)?|yes|yeah|yep|yup|sure|(?:thats|all)?(?:correct|right|good|fine)|looksgood|lgtm|",
        "approved?|agreed?|goahead|proceed|doit"
    );
    const FILLER: &str = "[我的了吧啊呀哈嘞滴哒]|已|全部|都|both|all|一下|信息|核对|谢谢|麻烦|请|please|pls|thanks|thankyou|it|i|任务|task|[0-9]+号?";
    static WORDS: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| [ASSENT, "取消|撤销|cancel(?:led)?", FILLER].map(|words| pattern(&format!("^(?:{words})"))));
    static SIGN: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"(?i)^\s*(?:[👍👌✅🆗][\p{Emoji_Modifier}\u{FE0F}]?|\[(?:ok|强|好的)\])+\s*$"));
    let [assent, dissent, filler] = &*WORDS;
    if SIGN.is_match(text) {
        return Some(Wish::Confirm);
    }
    let said = bare(text);
    let (mut rest, mut wish) = (said.as_str(), None);
    while !rest.is_empty() {
        let phrase = |phrases: &[String]| {
            phrases.iter().map(|phrase| bare(phrase)).find(|phrase| !phrase.is_empty() && rest.starts_with(phrase))
        };
        let word = |words: &Pattern| words.find(rest).map(|found| found.as_str().to_owned());
        let (taken, meant) = (phrase(cancel).or_else(|| word(dissent)).map(|taken| (taken, Some(Wish::Cancel))))
            .or_else(|| phrase(confirm).or_else(|| word(assent)).map(|taken| (taken, Some(Wish::Confirm))))
            .or_else(|| word(filler).map(|taken| (taken, None)))?;
        rest = rest.strip_prefix(&taken)?;
        wish = if wish == Some(Wish::Cancel) { wish } else { meant.or(wish) };
    }
    wish.filter(|_| !fold(text).contains('?'))
}

/// Without spaces, punctuation and letter case. An emoji stays: it can say the opposite.
pub fn bare(text: &str) -> String {
    static PUNCTUATION: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[\p{P}~]"));
    PUNCTUATION.replace_all(&fold(text), "").to_lowercase()
}

/// The number in `#3` or `任务3`.
pub fn number_in(text: &str) -> Option<TaskId> {
    super::tokens::numbers_in(text).first().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(Wish, Option<i64>)> {
        let found = decision(text, &["确认退款".into(), "Confirm refund".into()], &["取消退款".into()])?;
        Some((found.wish, found.tasks.first().map(|(task, _)| task.0)))
    }

    #[test]
    fn a_phrase_may_carry_punctuation_and_a_number() {
        for text in ["确认退款", "“确认退款”！", " 确认 退款。", "confirm Refund."] {
            assert_eq!(read(text), Some((Wish::Confirm, None)), "{text}");
        }
        for text in ["确认退款 #12", "＃１２，确认退款", "确认退款 任务12", "confirm refund 12"] {
            assert_eq!(read(text), Some((Wish::Confirm, Some(12))), "{text}");
        }
        assert_eq!(read("取消退款3"), Some((Wish::Cancel, Some(3))));
    }

    #[test]
    fn a_near_miss_is_assent_and_nothing_else() {
        let near = |text| near_miss(text, &["确认退款".into()], &["取消退款".into()]);
        for text in ["确认", "OK!", "好的，确认 #3", "确认退款吧", "没问题，谢谢", "yes please", "I confirm", "👍"]
        {
            assert_eq!(near(text), Some(Wish::Confirm), "{text}");
        }
        assert_eq!(near("好的，取消吧"), Some(Wish::Cancel));
        for text in ["", "谢谢", "12", "不对", "确认吗", "ok?", "好像不行", "先别确认", "确认退款👎", "ok but wait"]
        {
            assert_eq!(near(text), None, "{text}");
        }
    }

    #[test]
    fn anything_more_decides_nothing() {
        for text in [
            "先别确认退款",
            "确认退款吗",
            "确认退款？",
            "确认退款👎",
            "确认退款 T-1002",
            "确认退款 #1-3",
            "确认退款 59.90",
            "确认",
            "",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
