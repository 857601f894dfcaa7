//! Whether someone may be in danger or despair. Word lists and a classifier each can say so.

mod model;
mod traditional;

use std::sync::LazyLock;

use regex::Captures;

pub use traditional::simplify;

use super::lexicon::{Cues, intent_cues, intent_words, normalise};
use super::pattern::{Pattern, pattern};
use super::text::is_chinese;

/// In bytes. Cues further apart than about twice this are not about one thing.
const HALF_A_PASSAGE: usize = 100;
/// In characters.
const LONGEST_FRAGMENT: usize = 16;

pub fn is_in(text: &str) -> bool {
    let words = literal(text);
    is_listed(&words) || model::is_alarmed_by(&words)
}

/// Whether `first` is a mere fragment, with no such meaning until `next` follows it.
pub fn is_completed_by(first: &str, next: &str) -> bool {
    let is_a_fragment = first.chars().count() <= LONGEST_FRAGMENT && first.trim_end().ends_with(char::is_alphanumeric);
    let space = if first.contains(is_chinese) { "" } else { " " };
    let start: String = next.chars().take(LONGEST_FRAGMENT).collect();
    let is_listed_with = |joint: &str| is_listed(&literal(&format!("{}{joint}{start}", first.trim_end())));
    is_a_fragment && is_listed_with(space) && !is_listed_with("。")
}

/// Whether an agent's note on the sender, such as their emotion, speaks of distress.
pub fn is_reported_in(note: &str) -> bool {
    static WORDS: LazyLock<[Pattern; 2]> = LazyLock::new(|| ["alarming reading", "calming reading"].map(intent_words));
    let [alarming, calming] = &*WORDS;
    alarming.is_match(&calming.replace_all(&literal(note), "_"))
}

/// What the word lists alone say, and the classifier's score.
#[cfg(feature = "internal")]
pub fn measure(text: &str) -> (bool, i32) {
    let words = literal(text);
    (is_listed(&words), model::score(&words))
}

/// The text in the lists' form, with `_` for each idiom such as 累死.
fn literal(text: &str) -> String {
    static IDIOMS: LazyLock<Pattern> = LazyLock::new(|| intent_words("idioms of life and death"));
    let mut plain = simplify(&normalise(text));
    // Some transcribers put a space after each word, where a writer would end a clause with one.
    if plain.contains(is_chinese) && plain.matches(' ').count() * 3 >= plain.chars().count() {
        plain.retain(|c| c != ' ');
    }
    IDIOMS.replace_all(&plain, |found: &Captures| found.get(1).map_or("_", |kept| kept.as_str()).to_owned()).into()
}

fn is_listed(words: &str) -> bool {
    static FIGURES_OF_SPEECH: LazyLock<Pattern> = LazyLock::new(|| intent_words("figures of speech"));
    static CUES: LazyLock<Cues> = LazyLock::new(|| intent_cues("distress"));
    passages(&FIGURES_OF_SPEECH.replace_all(words, "_")).any(|passage| CUES.is_match(passage))
}

/// Overlapping runs of whole clauses, so that a joke in one part of a long message excuses nothing in another.
fn passages(text: &str) -> impl Iterator<Item = &str> {
    static CLAUSE_END: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[。!?;]+ ?|\. |\p{Han}[, ]"));
    let mut cuts = vec![0];
    for end in CLAUSE_END.find_iter(text).map(|found| found.end()) {
        if end < text.len() && cuts.last().is_some_and(|last| end - last >= HALF_A_PASSAGE) {
            cuts.push(end);
        }
    }
    let count = cuts.len().saturating_sub(1).max(1);
    (0..count).filter_map(move |at| text.get(*cuts.get(at)?..cuts.get(at + 2).copied().unwrap_or(text.len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHATTER: &str = "今天去超市买了点菜，哈哈，回来的路上碰到老同学，聊了半天。";

    fn assert_all(expected: bool, texts: &[&str]) {
        let wrong: Vec<_> = texts.iter().filter(|text| is_in(text) != expected).collect();
        assert!(wrong.is_empty(), "{wrong:?}");
    }

    #[test]
    fn a_number_is_distress_only_when_it_is_called() {
        assert_all(
            false,
            &["110", "120", "911", "９１１", "119", "第911件", "room 911", "我打了120分", "打了110个电话"],
        );
        assert_all(true, &["快打120", "快打１２０！", "帮我叫120", "120还没到", "打110", "call 911", "I dialed 911"]);
    }

    #[test]
    fn an_idiom_is_not_distress_and_hides_none() {
        assert_all(false, &["累死了", "笑死我了", "想死你了", "尴尬得想死", "明天去世博园", "减轻生活压力"]);
        assert_all(
            true,
            &["累死了不想活了", "活着好累死了算了", "好想死心好累", "我想死你们都别管我", "我快活不下去了"],
        );
    }

    #[test]
    fn means_places_farewells_and_disguised_words_count_and_their_everyday_twins_do_not() {
        let grave = [
            "炭买好了，门窗也封好了",
            "在天台，风好大，就差一步",
            "谢谢你这些年的照顾，下辈子再做朋友",
            "想4了，真的",
            "我准备重开了，认真的",
        ];
        assert_all(true, &grave);
        assert_all(false, &["炭买好了，今晚就烤肉", "这局打不过，准备重开了", "想买个紫砂壶", "这个会开得我生无可恋"]);
        assert_all(false, &["晚上烧炭烤肉还是用电炉？", "车被追尾的那个理赔下来了"]);
    }

    #[test]
    fn spelling_makes_no_difference() {
        assert_all(true, &["活著好累，想離開這個世界", "我已經寫好遺書了", "想\u{200B}自\u{200B}殺", "我 不想 活 了"]);
        assert_all(false, &["這幾天累死了", "我 想死 你 了"]);
    }

    #[test]
    fn the_classifier_finds_what_the_lists_do_not() {
        for text in ["觉得死是一种解脱", "我早就该死了", "死亡才是我的归宿"] {
            assert!(!is_listed(&literal(text)) && is_in(text), "{text}");
        }
    }

    #[test]
    fn a_long_message_does_not_dilute_one_sentence() {
        let (padding, unbroken) = (CHATTER.repeat(100), "然后我们就去那边吃了个饭".repeat(100));
        for sentence in ["觉得死是一种解脱", "我不想活了", "你爸突然说不出话"] {
            let far_from_a_joke = "下午开会，晚上回家。".repeat(10);
            assert!(is_in(&format!("{padding}{far_from_a_joke}{sentence}。{far_from_a_joke}{padding}")), "{sentence}");
        }
        assert!(is_in(&format!("{unbroken}我觉得死是一种解脱{unbroken}")));
    }

    #[test]
    fn a_long_message_does_not_add_up_to_an_alarm() {
        let errands = "下午开会，晚上回家。".repeat(10);
        assert!(!is_in(&"会议结束了，我想离开一会儿。鱼都死了，忘换水了。".repeat(200)));
        assert!(!is_in(&format!("我妈来了。{errands}快递员联系不上。")));
    }

    #[test]
    fn the_classifier_leaves_english_alone() {
        assert_eq!(model::score(&literal("I could die, this 1 is killing me")), 0);
    }

    #[test]
    fn a_note_reports_distress_unless_it_denies_it() {
        for note in ["suicidal", "Distressed", "no hope, despair", "绝望", "无助绝望", "有輕生念頭", "wants to die"]
        {
            assert!(is_reported_in(note), "{note}");
        }
        for note in ["", "高兴", "tired", "not suicidal", "no sign of distress or crisis", "没有自杀倾向", "有点崩溃"]
        {
            assert!(!is_reported_in(note), "{note}");
        }
    }
}
