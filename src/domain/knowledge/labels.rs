//! The commonest questions share no word with their answers: "where are you?" is answered under "Address".

use std::sync::LazyLock;

use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};

/// How it is asked, and the words under which a note has it.
const USUAL: [(&str, &str); 4] = [
    (
        r"\b(?:where|address|located|location|directions|find you|get there)\b|[在去]哪|哪[里裡儿兒]|地址|位置|怎[么麼][走去]|什么地方",
        r"address location located 地址 位置",
    ),
    (
        r"\b(?:when|what time|open|opens|opening|close|closes|closed|closing|hours)\b|几点|幾點|什[么麼][时時]候|[开关開關][门門]|营业|營業|打烊|[上下]班",
        r"hours open closed 营业时间",
    ),
    (
        r"\b(?:how much|costs?|prices?|charge|fees?|rates?)\b|多少[钱錢]|[几幾][块塊]|怎[么麼][卖賣]|[价價]|收[费費]|[贵貴]不",
        r"price cost fee 价格 价目 收费",
    ),
    (r"\b(?:phone|call|contact|reach you|your number)\b|电话|電話|联系|聯繫|号码", r"phone tel contact 电话 联系"),
];

/// The words to look for besides those of `question`.
pub fn asked_for(question: &str) -> String {
    static ASKING: LazyLock<[Pattern; 4]> =
        LazyLock::new(|| USUAL.map(|(asking, _)| pattern(&asking.replace(r"\b", r"(?-u:\b)"))));
    let question = normalise(question);
    let asked = ASKING.iter().zip(USUAL).filter(|(asking, _)| asking.is_match(&question));
    asked.flat_map(|(_, (_, labels))| [labels, " "]).collect()
}
