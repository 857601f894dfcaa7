//! Parts of a text that are set off from what is said to the reader: asides, headings and fields.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

const HEADINGS: &str = "(?:my |internal |inner )?(?:think(?:ing)?|thought|reasoning|analysis|reflection|monologue)\
    (?: process)?|scratchpad|rationale|observation|action input|(?:tool|function)(?: (?:calls?|use|result|output))?\
    |system|assistant|human|draft|final(?: answer| reply| response)?|note to self\
    |(?:深度|我的|内部)?(?:思考|推理|分析)(?:过程|中)?|思路|内心(?:独白|想法|活动|os)?|心想|草稿|(?:最终|正式)(?:回[复答]|答案|输出)\
    |工具(?:调用|结果)?|调用工具|系统(?:提示|消息)?";

pub fn has_aside(text: &str) -> bool {
    static ASIDE: LazyLock<Pattern> = LazyLock::new(|| {
        let shapes = [
            // Brackets before anything is said, or around a whole line.
            r"^[(〔][^)〕]*[\p{Han}A-Za-z]|(?m:^ *\(.*[\p{Han}A-Za-z].*\) *$)".to_owned(),
            // Sections, and a heading with nothing under it.
            r"(?s)^【.*【|^【[^】]*】$".to_owned(),
            // A field's name has no capital.
            r"(?m)^[a-z]{4,}:".to_owned(),
            format!(r"(?im)(?:^|[.。!?(【])[ \p{{So}}]*(?:{HEADINGS}) ?[:】]"),
            format!(r"(?im)^[ \p{{So}}《〈「]*(?:{HEADINGS})[ .》〉」]*\n|^[《〈「](?:{HEADINGS})[》〉」]"),
            r"(?i)(?:thought|reasoned) for [0-9]+ ?s|done thinking|已(?:深度)?思考 ?\(|思考(?:结束|完毕)".to_owned(),
        ];
        pattern(&shapes.map(|shape| format!("(?:{shape})")).join("|"))
    });
    ASIDE.is_match(text.trim())
}
