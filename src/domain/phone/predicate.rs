//! Whether the words after a name go on as a sentence about it, as in "Tom owes me $40".

use std::sync::LazyLock;

use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};

/// In any letter case.
const SURE: &str = "is are was were has have had does do did will would can cannot could should must might shall \
    isnt doesnt didnt cant wont never always often sometimes seldom rarely usually still already also just really \
    who whose himself herself owes owe likes loves hates wants prefers needs knows thinks says said";
/// With a capital, these may begin a sentence of their own.
const LIKELY: &str = "may only now once ever even almost no not too very quite rather kinda maybe all both each from \
    get like love hate want prefer need know think say pay come go live work eat drink keep make take give tell ask \
    owe buy bring seem tend use expect believe visit stay complain forget \
    got paid went came took gave told made bought brought sold sent spent lent left lost kept broke stole forgot knew \
    thought met ate drank quit put hit hurt cut let won ran saw wrote spoke found felt fell became began drove flew";
/// After a word in -s, these show that it is a plural.
const AFTER_A_PLURAL: &str = "are were have do will can must cost start go open close take need come include of";
const NO_VERBS: &str = "his its ours yours as yes always christmas news red bed july family daily weekly monthly";

pub fn is_predicate(text: &str) -> bool {
    static CHINESE: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:是|有|没|沒|不|很|挺|太|真|特别|非常|比较|最|总|總|老是|老爱|从不|从来|经常|常常|一直|一般|已|还|還|又|也|都|就|才|只|刚|曾|",
            r"欠|借|喜欢|喜歡|讨厌|爱|愛|怕|想|要|需要|会|會|能|可能|应该|说|說|觉得|知道|住|在|对|對|跟|给我|把|被|的|家的|这个?人|那个?人|",
            r"人[很不挺]|脾气|性格|为人|其实|好像|似乎|上次|以前|过敏|难|答应|打算|\p{Han}{1,2}[了过著着])",
        ))
    });
    static NOUN: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"^(?:有机|有效期|不锈钢|会员|会议|要点|对面|对公|在线|住址|住宿|爱心|说明|总店|总价|最低|最新|真丝|太阳)",
        )
    });
    let plain = normalise(text);
    let mut words = plain.split(|c: char| !c.is_ascii_alphanumeric() && c != '\'');
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let is_third_person = first.ends_with('s')
        && !["ss", "us", "is", "'s", "days"].iter().any(|end| first.ends_with(end))
        && !is_in(AFTER_A_PLURAL, second);
    let has_the_form = (is_third_person || first.ends_with("ed") || first.ends_with("ly")) && !is_in(NO_VERBS, first);
    ["'s", "'ll", "'d", "'ve", "'re"].contains(&first)
        || plain.starts_with(['(', '='])
        || first.ends_with("n't")
        || is_in(SURE, first)
        || text.starts_with(char::is_lowercase) && (has_the_form || is_in(LIKELY, first))
        || CHINESE.is_match(&plain) && !NOUN.is_match(&plain)
}
