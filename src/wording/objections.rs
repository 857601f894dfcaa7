//! Why a value or a task is refused.

use super::tasks::Wording;
use crate::domain::amount::{Ambiguity, Amount, Flaw};
use crate::domain::language::say;
use crate::domain::task::Field;
use crate::domain::task::limits::Excess;
use crate::domain::task::request::{LONGEST_VALUE, Objection};
use crate::domain::text::shorten;

const LONGEST_QUOTED: usize = 40;

impl Wording<'_> {
    /// It quotes only what someone in the chat wrote, never the agent's own words.
    pub fn objection(&self, field: &Field, objection: &Objection) -> String {
        let (language, label, choices) = (self.language(), &field.label, field.choices.join("/"));
        let quoted = |value: &str| shorten(value, LONGEST_QUOTED);
        match objection {
            Objection::Unsure => say!(language, "I am not sure of the {label}.", "{label}没看准。"),
            Objection::NotAsWritten => say!(
                language,
                "The {label} that I read is not what was written in full, so it is not taken.",
                "读到的{label}和原话对不上，没有采用。"
            ),
            Objection::NoChoice(value) => say!(
                language,
                "The {label} \"{value}\" will not do: it must be one of {choices}.",
                "{label}“{value}”不行：只能是 {choices}。",
                value = quoted(value)
            ),
            Objection::Misfit(value) => say!(
                language,
                "The {label} \"{value}\" will not do: it is not in the form that is allowed.",
                "{label}“{value}”不行：格式不符合要求。",
                value = quoted(value)
            ),
            Objection::TooLong => say!(
                language,
                "The {label} is too long: it may have {LONGEST_VALUE} characters.",
                "{label}太长：最多 {LONGEST_VALUE} 个字。"
            ),
            Objection::OtherCurrency(written) => say!(
                language,
                "The {label} \"{written}\" names a currency, and nothing is converted. Write the sum to use in figures alone.",
                "{label}“{written}”写的是外币，这里不做换算。具体按多少办？请只写数字。",
                written = quoted(written)
            ),
            Objection::OfAnotherOrder => say!(
                language,
                "The {label} that I read stands beside another order, so it is not taken.",
                "读到的{label}写在另一单旁边，没有采用。"
            ),
            Objection::Doubtful => say!(
                language,
                "I may have misheard or misread the {label}; please type it.",
                "{label}我可能听错或看错，请打字发一下。"
            ),
            Objection::Masked => say!(
                language,
                "The {label} looked like a verification code and was hidden; write it after the word \"{label}\".",
                "{label}看着像验证码，已被遮住；请在前面写上“{label}”。"
            ),
            Objection::NoAmount(flaw) => {
                let why = match flaw {
                    Flaw::NoAmount => say!(language, "it is not a number", "不是一个数目"),
                    Flaw::Ambiguous(Ambiguity::Separators) => say!(
                        language,
                        "its comma, point or space can be read in more than one way",
                        "其中的逗号、点或空格有不止一种理解"
                    ),
                    Flaw::Ambiguous(Ambiguity::Shorthand) => say!(
                        language,
                        "without its last unit it can be read in more than one way",
                        "省了最后的单位，有不止一种理解"
                    ),
                    Flaw::Ambiguous(Ambiguity::Range | Ambiguity::Rough) => {
                        say!(language, "it is not an exact sum", "不是一个确切的数")
                    }
                    Flaw::Ambiguous(Ambiguity::Several) => {
                        say!(language, "it has more than one number", "里面有不止一个数")
                    }
                    Flaw::Negative | Flaw::Zero => say!(language, "it must be more than zero", "必须大于零"),
                    Flaw::TooFine => say!(language, "it has more than two decimal places", "小数超过两位"),
                    Flaw::TooLarge => say!(language, "it is too large", "数目太大"),
                };
                say!(
                    language,
                    "The {label} will not do: {why}. How much is it exactly? Write it in figures.",
                    "{label}不行：{why}。具体是多少？请用数字写明。"
                )
            }
        }
    }

    pub fn excess(&self, amount: Amount, excess: Excess) -> String {
        let language = self.language();
        match excess {
            Excess::Max { limit } => {
                say!(
                    language,
                    "{amount} is above the limit of {limit} for one request",
                    "金额 {amount} 超过单笔上限 {limit}"
                )
            }
            // What is left tells of other people's tasks.
            Excess::PerDay { .. } if !self.is_a_group => {
                say!(language, "{amount} is above what today's limit allows", "金额 {amount} 超过今天的每日上限")
            }
            Excess::PerDay { limit, left } => say!(
                language,
                "{amount} would pass the daily limit of {limit}, of which {left} is left",
                "金额 {amount} 会超过每日上限 {limit}，今天还剩 {left}"
            ),
        }
    }
}
