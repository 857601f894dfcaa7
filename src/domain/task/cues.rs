//! What people mean by their words about a task, where no exact phrase is asked for.

use std::sync::LazyLock;

use crate::domain::amount::amounts_in;
use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};

/// Chinese words anywhere, and English ones as whole words.
fn cues(chinese: &str, english: &str) -> Pattern {
    pattern(&format!(r"{chinese}|(?-u:\b)(?:{english})(?-u:\b)"))
}

fn has(cues: &Pattern, text: &str) -> bool {
    cues.is_match(&normalise(text))
}

/// To stop, to wait, or that something was a mistake. A customer's cancelling is a reason, and not among them.
pub fn says_to_stop(text: &str) -> bool {
    static STOP: LazyLock<Pattern> = LazyLock::new(|| {
        cues(
            concat!(
                "[先暂暫]时?[别別不]|[别別](?:再|给他|给她)?[退办辦发發打转动做弄急执处]|不(?:用|要|必|需要)再?[退办辦发發打转执处]|不[退办辦]了|",
                "不用了|不对不对|[暂暫][停缓緩]|^停|停一?下|打住|等等|等一?[下会]|稍等|慢着|且慢|缓一?[缓下]|先放|算了|撤[回销銷]|作废|作廢|",
                "(?:^|[,。!; ]|[先请帮我要都])取消|[搞弄写寫填报報看记說说][错錯]|又要了|改主意|反悔|再[问确核][问认对一]"
            ),
            concat!(
                "wait|hold (?:on|off|it|that|this)|on hold|hang on|stop|pause|never ?mind|scratch that|not yet|undo|abort|",
                "(?:don'?t|do not|no need to) (?:do|run|go|refund|send|pay|ship|process|proceed|approve)|^cancel|",
                "cancel (?:it|that|this)|call it off|my mistake|wrong (?:order|number|amount|one)|changed \\w+ mind"
            ),
        )
    });
    has(&STOP, text)
}

/// How something stands, as opposed to asking for it.
pub fn asks_how_it_stands(text: &str) -> bool {
    static STATUS: LazyLock<Pattern> = LazyLock::new(|| {
        cues(
            concat!(
                "[了过過][吗嗎么嘛没沒]|[了过過] ?\\?|有没有|退没退|办没办|是否已?经?[退办处完]|怎么样|怎麼樣|咋样|如何了|进度|進度|进展|状态|狀態|",
                "什么情况|啥情况|到哪|[帮请烦我]查|查[一下询查]|^查|(?:什么时候|啥时候|多久)能?[退到好办]|还没[退到好办]"
            ),
            concat!(
                "status|progress|any (?:news|updates?)|what (?:about|happened)|how(?:'s| is| about)|where(?:'s| is)|check on|",
                "(?:^|[,.!] )(?:has|have|was|were|is|did) [^?]{0,60}(?:been|done|refunded|processed|paid|sent|through|yet)"
            ),
        )
    });
    has(&STATUS, text)
}

pub fn is_a_question(text: &str) -> bool {
    asks_how_it_stands(text) || text.trim_end().ends_with(['?', '？', '吗', '呢'])
}

/// With a figure, a correction or a word to stop, it may be meant to change a request.
pub fn may_change_a_request(text: &str) -> bool {
    text.contains(char::is_numeric) || !amounts_in(text).is_empty() || corrects(text) || says_to_stop(text)
}

/// For more on top of what was done.
pub fn asks_for_more(text: &str) -> bool {
    static MORE: LazyLock<Pattern> = LazyLock::new(|| {
        cues(
            "再[补補退给给加付转]|[补補][退差款给付]|追加|还[要需得]退|剩[下余]|余款|第[二三]笔|另外?再?退",
            "another|further|additional|extra|more|remaining|the rest|top[ -]?up",
        )
    });
    has(&MORE, text)
}

/// That what came before was wrong.
pub fn corrects(text: &str) -> bool {
    static CORRECTION: LazyLock<Pattern> = LazyLock::new(|| {
        cues(
            "[搞弄写寫填报看记说打][错錯]|^不[对是]|应该是|改[成为]|更正|[换換]成",
            "i meant?|should be|typo|correction|instead|sorry,? it'?s",
        )
    });
    has(&CORRECTION, text)
}

/// That one value is for each of several.
pub fn says_each(text: &str) -> bool {
    static EACH: LazyLock<Pattern> = LazyLock::new(|| cues("各|每[单个笔件]|分别", "each|apiece"));
    has(&EACH, text)
}

/// What someone says of a task that was handed to them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Done,
    Failed,
}

/// `None` for a question, a plan, a guess, or anything else short of a plain statement.
pub fn report_in(text: &str) -> Option<Report> {
    static WORDS: LazyLock<[Pattern; 3]> = LazyLock::new(|| {
        let verb = "(?:退款?|办理?|处理|打款|转账?|付款?|补?发货?|寄出?|弄|做)";
        [
            cues(
                &format!("已经?{verb}|{verb}(?:[好完过]|了|成功)|已完成|完成了?$|完成了|搞定|办妥"),
                "done|refunded|completed?|finished|handled|processed|sent|paid|shipped|sorted",
            ),
            cues(
                &format!("{verb}(?:不了|不成|失败)|(?:没法|无法|不能){verb}|没有?办成|失败"),
                "failed|(?:can'?t|cannot|couldn'?t|could not|unable to)(?: be \\w+)?",
            ),
            cues(
                concat!(
                    "[?吗嗎呢吧没沒未不别別再等待]|还|[要会将就]|明天|后天|下周|稍后|晚点|回头|马上|准备|正在|暂时|现在|如果|的话|[了完好]之?后|",
                    "应该|好像|可能|大概|估计|以为|听说|一半|部分|[错錯]"
                ),
                "not?|never|\\w+n't|will|\\w+'ll|going to|to be|being|later|tomorrow|soon|yet|now|once|when|if|maybe|should|think|almost|nearly|half|partly|wrong|get|is it|was it",
            ),
        ]
    });
    let ([done, failed, doubt], text) = (&*WORDS, normalise(text));
    let rest = failed.replace_all(&text, " ");
    match (failed.is_match(&text), done.is_match(&rest)) {
        // The cause of a failure is often a negation.
        (true, false) => {
            (!doubt.is_match(&rest.replace(['不', '没', '未', '错'], "").replace("no", ""))).then_some(Report::Failed)
        }
        (false, true) => (!doubt.is_match(&rest)).then_some(Report::Done),
        _ => None,
    }
}
