//! What waits for the owner, for a phone's screen.

use jiff::SignedDuration;

use super::voice::Voice;
use crate::domain::follow_up::FollowUp;
use crate::domain::language::say;
use crate::domain::phone::{Brief, Pending};
use crate::domain::task::Task;
use crate::domain::text::{flat, shorten};
use crate::wording::questions;

/// More would not fit a phone's screen.
pub const MOST_ENTRIES: usize = 20;
const MOST_QUOTES: usize = 3;
const LONGEST_QUOTE: usize = 80;

pub struct QuestionEntry<'a> {
    pub code: &'a str,
    pub person: &'a str,
    pub urgent: bool,
    pub age: SignedDuration,
    pub question: &'a str,
    pub messages: &'a [String],
}

pub struct DraftEntry<'a> {
    /// As the command line takes it.
    pub id: &'a str,
    pub code: Option<&'a str>,
    pub person: &'a str,
    pub messages: &'a [String],
    pub draft: &'a str,
    pub why: &'a str,
    pub is_blocked: bool,
}

impl Voice<'_> {
    pub(super) fn list(self, heading: String, total: usize, entries: Vec<String>) -> String {
        let more = total.saturating_sub(entries.len());
        let more = (more > 0).then(|| say!(self.language, "and {more} more", "还有 {more} 项"));
        [heading].into_iter().chain(entries).chain(more).collect::<Vec<_>>().join("\n")
    }

    pub fn quoting(self, heading: String, messages: &[String]) -> String {
        let latest = messages.iter().skip(messages.len().saturating_sub(MOST_QUOTES));
        latest.fold(heading, |text, said| format!("{text}\n> {}", shorten(&flat(said), LONGEST_QUOTE)))
    }

    pub fn status(self, brief: &Brief, away: &str, entries: Vec<String>) -> String {
        let language = self.language;
        let until = |person: Option<&String>| {
            let end = brief.pause_ends.iter().find(|(paused, _)| paused.as_ref() == person);
            end.map(|(_, end)| say!(language, " until {at}", "，到{at}", at = self.time(*end))).unwrap_or_default()
        };
        let paused = brief.paused.then(|| say!(language, ", paused{until}", "，已暂停{until}", until = until(None)));
        let (mode, paused) = (self.word(brief.mode.word()), paused.unwrap_or_default());
        let mut lines = vec![say!(language, "mode: {mode}{paused}", "模式：{mode}{paused}")];
        lines.extend(brief.paused_people.iter().map(|person| {
            say!(
                language,
                "paused: {name}{until}",
                "已暂停：{name}{until}",
                name = self.name(person),
                until = until(Some(person))
            )
        }));
        lines.extend(brief.away_until.map(|end| {
            say!(language, "away until {at}: {text}", "不在，到{at}：{text}", at = self.time(end), text = flat(away))
        }));
        lines.extend(brief.channels.iter().map(|(name, condition)| {
            say!(language, "{name}: {condition}", "{name}：{condition}", condition = self.word(condition.word()))
        }));
        let open = brief.pending.iter().filter(|pending| matches!(pending, Pending::Question(_))).count();
        lines.extend((open > 0).then(|| say!(language, "open questions: {open}", "待答复的问题：{open}")));
        let total = brief.pending.len();
        lines.push(say!(language, "waiting: {total}", "待处理：{total}"));
        self.list(lines.join("\n"), total, entries)
    }

    /// With no text and no code.
    pub fn pending(self, pending: &Pending) -> String {
        let language = self.language;
        match pending {
            Pending::Question(id) => say!(language, "question {id}", "问题 {id}"),
            Pending::Turn { turn, person, standing } => {
                let (name, standing) = (self.name(person), self.word(standing));
                say!(language, "turn {turn}, {name}: {standing}", "第 {turn} 轮，{name}：{standing}")
            }
            Pending::Chat { person, channel, problem } => {
                let (name, problem) = (self.name(person), self.word(problem.word()));
                say!(language, "{name} on {channel}: {problem}", "{name}（{channel}）：{problem}")
            }
            Pending::Task { task, state } => {
                say!(language, "task {task}: {state}", "任务 {task}：{state}", state = self.word(state.word()))
            }
        }
    }

    pub fn task(self, task: &Task, around: &[String], code: &str) -> String {
        let values: Vec<_> = task.fields.values().map(|value| flat(value)).collect();
        let (id, name, values) = (task.id, self.name(&task.party), [&[values.join(", ")], around].concat().join("\n"));
        say!(
            self.language,
            "task {id}, {name}: {values}\nAnswer: ok {code} / no {code}",
            "任务 {id}，{name}：{values}\n回复：好 {code} / 不 {code}"
        )
    }

    pub fn questions(self, total: usize, entries: Vec<String>) -> String {
        let heading = match total {
            0 => say!(self.language, "No question is open.", "没有待答复的问题。"),
            _ => say!(self.language, "open questions: {total}", "待答复的问题：{total}"),
        };
        self.list(heading, total, entries)
    }

    pub fn question(self, QuestionEntry { code, person, urgent, age, question, messages }: &QuestionEntry) -> String {
        let (language, name, age) = (self.language, self.name(person), questions::age(self.language, *age));
        let urgent = if *urgent { say!(language, ", urgent", "，紧急") } else { String::new() };
        let heading = say!(language, "{name}, {age}{urgent}: {question}", "{name}，已等 {age}{urgent}：{question}");
        format!("{}\n{}", self.quoting(heading, messages), questions::how_to_answer(language, code))
    }

    pub fn drafts(self, total: usize, entries: Vec<String>) -> String {
        let heading = match total {
            0 => say!(self.language, "No draft is waiting.", "没有待处理的草稿。"),
            _ => say!(self.language, "drafts: {total}", "待处理的草稿：{total}"),
        };
        self.list(heading, total, entries)
    }

    /// The draft is whole, since the owner may approve it from here.
    pub fn draft(self, DraftEntry { id, code, person, messages, draft, why, is_blocked }: &DraftEntry) -> String {
        let (language, name, draft, why) = (self.language, self.name(person), flat(draft), self.word(why));
        let heading = match is_blocked {
            true => say!(language, "turn {id}, {name}: blocked ({why})", "第 {id} 轮，{name}：被拦下（{why}）"),
            false => say!(language, "turn {id}, {name}: held ({why})", "第 {id} 轮，{name}：等你批准（{why}）"),
        };
        let how = match (code, is_blocked) {
            (None, _) => say!(language, "See `understudy drafts`", "请在电脑上运行 understudy drafts"),
            (Some(code), true) => say!(
                language,
                "Answer: edit {code} new text / redo {code} what to change / no {code}",
                "回复：改 {code} 新内容 / 重写 {code} 要求 / 不 {code}"
            ),
            (Some(code), false) => say!(
                language,
                "Answer: ok {code} / no {code} / edit {code} new text / redo {code} what to change",
                "回复：好 {code} / 不 {code} / 改 {code} 新内容 / 重写 {code} 要求"
            ),
        };
        let said = self.quoting(heading, messages);
        say!(language, "{said}\nDraft: {draft}\n{how}", "{said}\n草稿：{draft}\n{how}")
    }

    pub fn follow_ups(self, pending: &[FollowUp]) -> String {
        let (language, total) = (self.language, pending.len());
        let entry = |FollowUp { id, party, about, due_at, .. }: &FollowUp| {
            let (name, at, about) = (self.name(party), self.time(*due_at), shorten(&flat(about), LONGEST_QUOTE));
            say!(language, "{id}. {name}, {at}: {about}", "{id}. {name}，{at}：{about}")
        };
        let heading = match total {
            0 => say!(language, "No follow-up is set.", "没有待办的跟进。"),
            _ => say!(
                language,
                "follow-ups: {total}; /remind cancel NUMBER drops one",
                "待办的跟进：{total}；取消请发 /提醒 取消 序号"
            ),
        };
        self.list(heading, total, pending.iter().take(MOST_ENTRIES).map(entry).collect())
    }
}
