//! What the owner is told of the things that they owe.

use jiff::SignedDuration;

use crate::domain::language::{Language, say};
use crate::domain::question::{Matter, Question};
use crate::domain::text::flat;

pub fn matter(language: Language, matter: Matter) -> String {
    match matter {
        Matter::Distress => {
            say!(language, "they may be in distress, or in an emergency", "对方可能情绪危急，或遇到紧急情况")
        }
        Matter::VerificationCode => {
            say!(language, "it is about a verification code, which may be a scam", "涉及验证码，小心诈骗")
        }
        Matter::Money => say!(language, "they ask for money; make sure that it is them", "对方在要钱，请先确认是本人"),
        Matter::Unreadable => say!(language, "it has no words that the agent can read", "其中没有助手能读的文字"),
        Matter::Escalation => say!(language, "the agent left it to you", "助手答不了，留给你"),
        Matter::Question => say!(language, "the agent needs your answer", "助手需要你的答复"),
        Matter::Promise => say!(language, "the agent said that you would hear of it", "助手答应了转告你"),
    }
}

/// On one line: the agent's own question, or else why it is the owner's.
pub fn question(language: Language, question: &Question) -> String {
    let text = question.text.as_deref().map(flat);
    match (question.matter, text) {
        (Matter::Promise, Some(text)) => say!(language, "the agent told them: {text}", "助手对他们说了：{text}"),
        (_, Some(text)) => text,
        (why, None) => matter(language, why),
    }
}

pub fn how_to_answer(language: Language, code: &str) -> String {
    say!(language, "Answer: {code} your words / done {code}", "回复：{code} 你的话 / 完成 {code}")
}

pub fn age(language: Language, age: SignedDuration) -> String {
    match (age.as_mins().max(0), age.as_hours()) {
        (minutes, ..1) => say!(language, "{minutes} min", "{minutes} 分钟"),
        (_, hours @ ..48) => say!(language, "{hours} h", "{hours} 小时"),
        (_, hours) => say!(language, "{days} days", "{days} 天", days = hours / 24),
    }
}
