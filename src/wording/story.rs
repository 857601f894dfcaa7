//! The lines of an alert that only the owner's own chats get: who, what they wrote, why, and what to do.

use jiff::SignedDuration;

use super::alerts::labelled;
use super::questions;
use super::words::{self, Word};
use crate::domain::cause::{Blockage, Cause};
use crate::domain::health::Condition;
use crate::domain::history::{Author, Record};
use crate::domain::ids::{TaskId, TurnId};
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::Reason;
use crate::domain::message::Kind;
use crate::domain::notice::{ChatProblem, StoreFault};
use crate::domain::question::{Matter, Question};
use crate::domain::task::events::{Happened, TaskEvent};
use crate::domain::task::{Task, TaskState, Workflow};
use crate::domain::text::{flat, shorten};
use crate::domain::turn::Progress;

const MOST_QUOTED_MESSAGES: usize = 5;
const LONGEST_QUOTE: usize = 300;

pub fn who(language: Language, name: &str, channel: &str) -> String {
    say!(language, "{name} on {channel}", "{name}（{channel}）", channel = words::channel(language, channel))
}

/// So that nobody's words can pass for a line of the alert.
fn on_one_line(text: &str) -> String {
    shorten(&flat(text), LONGEST_QUOTE)
}

/// The latest that the other side wrote, each on one marked line.
pub fn quote(language: Language, messages: &[Record]) -> Vec<String> {
    let theirs: Vec<&Record> = messages.iter().filter(|record| record.author == Author::Them).collect();
    let (earlier, latest) = theirs.split_at(theirs.len().saturating_sub(MOST_QUOTED_MESSAGES));
    let more = say!(language, "({count} earlier)", "（前面还有 {count} 条）", count = earlier.len());
    let lines = latest.iter().map(|record| format!("> {}", on_one_line(&message(language, record))));
    (!earlier.is_empty()).then_some(more).into_iter().chain(lines).collect()
}

/// With its sender in a group, and with a transcript, a caption or a label if it is no text.
pub fn message(language: Language, record: &Record) -> String {
    let text = &record.message.text;
    let said = match record.message.kind {
        _ if record.recalled => say!(language, "[taken back]", "[已撤回]"),
        Kind::Text if text.is_empty() => say!(language, "[erased]", "[已清除]"),
        Kind::Text => text.clone(),
        kind => format!("[{}] {text}", kind.said_in(language)).trim_end().to_owned(),
    };
    record.message.sender.iter().fold(said, |said, sender| labelled(language, sender, &said))
}

pub fn why(language: Language, reason: &str) -> String {
    say!(language, "Why: {reason}", "原因：{reason}")
}

/// Why an item is the owner's, and the agent's question.
pub fn item(language: Language, item: &Question, progress: &Progress) -> Vec<String> {
    let reason = match (item.matter, &item.text) {
        (Matter::Promise, Some(_)) => return vec![why(language, &questions::question(language, item))],
        (Matter::Question | Matter::Escalation, Some(_)) => None,
        (Matter::Escalation, None) if progress.by_rules && progress.refused_drafts > 0 => Some(say!(
            language,
            "a gate refused your rule's reply, as it does one that was sent a short while ago, and the rule has no other",
            "规则里的回复没有通过检查（比如刚发过同样的话），而这条规则没有别的回复"
        )),
        (Matter::Escalation, None) if progress.by_rules => {
            Some(say!(language, "none of your rules has a reply for it", "你的规则里没有适用的回复"))
        }
        (Matter::Escalation | Matter::Question, None) => Some(say!(
            language,
            "the agent does not know the answer, or may not decide it",
            "助手不知道答案，或者不能替你做主"
        )),
        (matter, _) => Some(questions::matter(language, matter)),
    };
    let asked = item.text.as_ref().map(|_| questions::question(language, item));
    let asked = asked.map(|text| say!(language, "Question: {text}", "问题：{text}"));
    reason.map(|reason| why(language, &reason)).into_iter().chain(asked).collect()
}

pub fn waited(language: Language, age: SignedDuration) -> String {
    say!(language, "Waiting for {age}", "已经等了 {age}", age = questions::age(language, age))
}

pub fn line_is_held(language: Language) -> String {
    say!(
        language,
        "They have been told nothing: the line for this goes only if you approve it in `drafts`",
        "对方还没收到任何回复：预设的回复要你在 `drafts` 里批准才会发出"
    )
}

pub fn approve_draft(language: Language, draft: &str, code: &str) -> String {
    say!(
        language,
        "Draft: {draft}\nAnswer: ok {code} / no {code} / edit {code} new text",
        "草稿：{draft}\n回复：好 {code} / 不 {code} / 改 {code} 新内容"
    )
}

/// A blocked draft cannot be approved.
pub fn mend_draft(language: Language, code: &str) -> String {
    say!(language, "Answer: edit {code} new text / no {code}", "回复：改 {code} 新内容 / 不 {code}")
}

pub fn approve_task(language: Language, code: &str) -> String {
    say!(language, "Answer: ok {code} / no {code}", "回复：好 {code} / 不 {code}")
}

/// Its values, under the labels that the group knows them by. Its `workflow` may have left the config.
pub fn task(language: Language, task: &Task, workflow: Option<&Workflow>) -> Vec<String> {
    let fields = workflow.map_or(&[][..], |workflow| &workflow.fields);
    let mut values: Vec<(Option<usize>, &String, &String)> = task
        .fields
        .iter()
        .map(|(name, value)| (fields.iter().position(|field| field.name == *name), name, value))
        .collect();
    values.sort();
    let title = format!("{} #{}", workflow.map_or(&task.workflow, |workflow| &workflow.name), task.id);
    let from = task.requester.as_deref().map(on_one_line).map(|who| say!(language, "From: {who}", "发起人：{who}"));
    let values = values.into_iter().map(|(place, name, value)| {
        let label = place.and_then(|place| fields.get(place)).map_or(name, |field| &field.label);
        labelled(language, label, &flat(value))
    });
    [title].into_iter().chain(from).chain(values).collect()
}

/// What else the owner should know before approving it: its lookup, the other tasks of its order, and what was said.
pub fn around_task(language: Language, task: &Task, others: &[Task], events: &[TaskEvent]) -> Vec<String> {
    let lookup = task.progress.lookup.iter().map(|finding| super::tasks::finding(language, finding));
    let above = super::tasks::above_what_was_paid(language, task, others);
    let others = others.iter().map(|other| {
        let (id, amount) = (other.id, other.amount.map(|amount| format!(" {amount}")).unwrap_or_default());
        match other.state {
            TaskState::Executed => say!(language, "Already done for it: #{id}{amount}", "同一单已办过：#{id}{amount}"),
            _ => say!(language, "Also asked for it: #{id}{amount}", "同一单另有任务：#{id}{amount}"),
        }
    });
    let is_shown =
        |event: &&TaskEvent| matches!(event.what, Happened::Held | Happened::Remarked | Happened::Resolved { .. });
    let mut said: Vec<String> = (events.iter().rev().filter(is_shown))
        .filter_map(|event| {
            Some(labelled(language, &on_one_line(event.by.as_deref()?), &on_one_line(event.words.as_deref()?)))
        })
        .take(5)
        .collect();
    said.reverse();
    lookup.chain(above).chain(others).chain(said).collect()
}

/// What an alert is about, as commands name it.
#[derive(Clone, Copy, Default)]
pub struct Subject<'a> {
    pub person: Option<&'a str>,
    pub turn: Option<TurnId>,
    pub task: Option<TaskId>,
}

/// `None` if the reason says what to do, or a code does.
pub fn next_step(language: Language, cause: &Cause, subject: Subject) -> Option<String> {
    let step = match cause {
        Cause::Blocked(blockage) => after_a_block(language, blockage, subject.turn?),
        Cause::Urgent { .. } | Cause::Owed(_) => match cause.matter()? {
            Matter::Distress => say!(language, "call them or write to them now", "现在就给对方打电话或回消息"),
            Matter::VerificationCode => say!(
                language,
                "give no code to anyone, and call them to see that it is them",
                "不要把验证码告诉任何人，先打电话确认是不是本人"
            ),
            _ => return None,
        },
        Cause::FailedAfterSending | Cause::OwnMessageFailed => {
            say!(language, "look at the chat, and send it again yourself", "看一下聊天，自己再发一次")
        }
        Cause::FollowUpNotSent { .. } => {
            say!(language, "write to them yourself, if it still matters", "如果还有必要，请自己联系对方")
        }
        Cause::MarkedRead { .. } | Cause::NothingForTheAgent | Cause::UnreadTrigger { .. } => {
            say!(language, "read the chat, and answer it yourself if it needs that", "看一下聊天，需要的话自己回复")
        }
        Cause::CapReached => say!(
            language,
            "wait, and it goes by itself; or answer yourself, or raise the cap under [limits]",
            "等额度恢复后会自动发出；也可以自己回复，或调高 [limits] 里的上限"
        ),
        Cause::AgentsDown { .. } => say!(
            language,
            "it keeps trying; answer yourself, or see `understudy doctor`",
            "会继续重试；你可以自己回复，或运行 `understudy doctor` 检查"
        ),
        Cause::LeftoverText => say!(language, "look at the input box, and clear it", "看一下输入框，把它清空"),
        Cause::Channel { health, .. } => match health.condition {
            Condition::LoggedOut | Condition::Minimised | Condition::NotRunning | Condition::NoPermission => {
                return None;
            }
            Condition::Locked => {
                say!(language, "unlock the computer, or read it on your phone", "解锁电脑，或先在手机上看")
            }
            _ => say!(
                language,
                "watch these chats yourself; `understudy doctor` says what to mend",
                "先自己留意这些聊天；`understudy doctor` 会说明怎么解决"
            ),
        },
        Cause::Chat { problem: ChatProblem::Ambiguous | ChatProblem::Missing, .. } => say!(
            language,
            "read the chat yourself, and see that its name is as the config has it",
            "自己看一下聊天，并确认它的名字和配置里的一致"
        ),
        Cause::Chat { .. } => say!(
            language,
            "read the chat; once it is the right one, run `understudy resolve --reanchor {person}`",
            "看一下聊天；确认没错后运行 `understudy resolve --reanchor {person}`",
            person = subject.person?
        ),
        Cause::ConfigRefused { .. } => say!(language, "mend the file, and save it again", "改好配置文件再保存一次"),
        Cause::Knowledge(_) => {
            say!(
                language,
                "mend it; `understudy doctor` lists all such",
                "改好即可；`understudy doctor` 会列出全部问题"
            )
        }
        Cause::TaskExpired => {
            say!(language, "if it is still wanted, have them ask again", "如果还需要办，请让对方重新提交")
        }
        Cause::TaskNotDone { .. } => say!(
            language,
            "see whether it was done, then `understudy tasks resolve {task}` with `--executed`, `--failed` or `--retry`",
            "先查清是否已办，再运行 `understudy tasks resolve {task}`，加上 `--executed`、`--failed` 或 `--retry`",
            task = subject.task?
        ),
        Cause::Store(StoreFault::DiskFull) => say!(language, "make room on the disk", "清理磁盘空间"),
        Cause::Store(StoreFault::Locked) => {
            say!(language, "close the program that has the database open", "关掉正在打开数据库的程序")
        }
        Cause::Store(StoreFault::Unwritable) => {
            say!(language, "check the disk, and the data folder's permissions", "检查磁盘和数据文件夹的权限")
        }
        Cause::Store(StoreFault::Gone) => {
            say!(
                language,
                "stop the daemon, put the folder back, and start it",
                "停掉后台服务，把文件夹放回原处，再启动"
            )
        }
        _ => return None,
    };
    Some(say!(language, "Next: {step}", "下一步：{step}"))
}

fn after_a_block(language: Language, blockage: &Blockage, turn: TurnId) -> String {
    match blockage.reason() {
        _ if blockage.is_final() => say!(
            language,
            "answer in the chat yourself, or `understudy resolve {turn} --dismiss`",
            "自己在聊天里回复，或运行 `understudy resolve {turn} --dismiss`（放弃）"
        ),
        Reason::SendUnknown => say!(
            language,
            "`understudy resolve {turn} --sent` if it is in the chat, or else `--not-sent`",
            "聊天里有这条就运行 `understudy resolve {turn} --sent`，没有就用 `--not-sent`"
        ),
        Reason::MissingContext => say!(
            language,
            "add that to their entry in the config, then `understudy resolve {turn} --retry`",
            "在配置里给对方补上这一项，再运行 `understudy resolve {turn} --retry`"
        ),
        _ => say!(
            language,
            "answer in the chat yourself, or `understudy resolve {turn} --retry` or `--dismiss`",
            "自己在聊天里回复，或运行 `understudy resolve {turn} --retry`（重试）或 `--dismiss`（放弃）"
        ),
    }
}
