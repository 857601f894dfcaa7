//! What `try` and `doctor` say of a trial.

use super::catalogue::translate;
use super::words::Word;
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::{Outcome, Wait};
use crate::domain::trial::Fate;

/// `asked` if an agent was. A wait's end is the caller's to add.
pub fn fate(language: Language, fate: &Fate, asked: bool) -> String {
    match fate {
        Fate::Ignored => say!(
            language,
            "it would get no answer, since it does not mention the agent",
            "它没有提到助手，所以不会得到回复"
        ),
        Fate::Ends(Outcome::Answered) => say!(language, "the reply would be sent", "这条回复会发出"),
        Fate::Ends(Outcome::Pasted) => {
            say!(language, "the reply would be left in the input box", "这条回复会留在输入框里")
        }
        Fate::Ends(Outcome::DryRun) => {
            say!(language, "the reply would not be sent, as this is dry-run mode", "现在是演练模式，这条回复不会发出")
        }
        Fate::Ends(Outcome::Observed) => {
            say!(language, "it would only be recorded, as this is read-only mode", "现在是只读模式，只会记录下来")
        }
        Fate::Ends(Outcome::Escalated) if asked => {
            say!(language, "the agent would leave it to you", "助手会留给你回复")
        }
        Fate::Ends(Outcome::Escalated) => {
            say!(language, "it would be escalated to you before any agent is asked", "不会问助手，直接留给你回复")
        }
        Fate::Ends(Outcome::Skipped) if asked => say!(language, "the agent would not reply", "助手不会回复"),
        Fate::Ends(Outcome::Skipped) => {
            say!(language, "it needs no reply, so no agent would be asked", "它不需要回复，所以不会问助手")
        }
        Fate::Ends(outcome) => {
            say!(language, "it would end as {end}", "结果会是：{end}", end = outcome.said_in(language))
        }
        Fate::Waits(Wait::Agent, _) => {
            say!(language, "no agent answered, so they would be asked again", "助手都没有给出回答，之后会重试")
        }
        Fate::Waits(Wait::ExternalDraft, _) => {
            say!(language, "it would wait for an external agent's draft", "会等外部助手提交草稿")
        }
        Fate::Waits(Wait::Takeover, _) => say!(
            language,
            "it would be left to you, since you have just written in this chat",
            "你刚在这个聊天里说过话，所以会留给你"
        ),
        Fate::Waits(wait, _) => {
            say!(language, "it would wait ({wait})", "会先等{wait}", wait = wait.said_in(language))
        }
        Fate::Held(why) => say!(
            language,
            "the reply would be held for your approval ({why})",
            "这条回复会等你批准（{why}）",
            why = translate(language, why)
        ),
        Fate::Blocked(why) => {
            say!(language, "it would be blocked ({why})", "会被拦下（{why}）", why = translate(language, why))
        }
    }
}

pub fn stderr(language: Language, end: &str) -> String {
    let lines: String = end.lines().map(|line| format!("\n  | {line}")).collect();
    say!(language, "The end of its standard error:{lines}", "它的标准错误输出的结尾：{lines}")
}
