//! The digest in words: in full, cut to a phone's screen, or as counts and ids.

use jiff::Timestamp;

use super::questions::{age, question};
use crate::domain::digest::{Debt, Digest, Line, Owed};
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::{Reason, Wait};
use crate::domain::notice::ChatProblem;
use crate::domain::text::{flat, shorten};

const PHONE_LINES: usize = 12;
const PHONE_CHARACTERS: usize = 1500;
const OUTLINE_IDS: usize = 5;

/// How much of one person's line is shown.
struct Room {
    /// Of one text.
    characters: usize,
    /// Of the messages, and of the replies.
    quotes: usize,
    /// Of the things owed: how many are told, and how many more have their code named.
    told: usize,
    named: usize,
    has_ids: bool,
}

const PHONE: Room = Room { characters: 50, quotes: 2, told: 3, named: 10, has_ids: false };
const TERMINAL: Room = Room { characters: 120, quotes: usize::MAX, told: usize::MAX, named: 0, has_ids: true };

pub fn counts(language: Language, Digest { lines, .. }: &Digest) -> String {
    let (owed, urgent) = (owed_in(lines), lines.iter().filter(|line| line.is_urgent()).count());
    match lines.len() {
        1 => say!(language, "1 chat, {owed} owed, {urgent} urgent", "1 个聊天，{owed} 件待办，{urgent} 个紧急"),
        chats => say!(
            language,
            "{chats} chats, {owed} owed, {urgent} urgent",
            "{chats} 个聊天，{owed} 件待办，{urgent} 个紧急"
        ),
    }
}

fn owed_in(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.owed.len()).sum()
}

/// All that may leave the owner's devices.
pub fn outline(language: Language, digest: &Digest) -> String {
    let mut ids: Vec<&str> = digest.lines.iter().take(OUTLINE_IDS).map(|line| line.person.as_str()).collect();
    ids.extend((digest.lines.len() > OUTLINE_IDS).then_some("…"));
    let (counts, ids) = (counts(language, digest), ids.join(", "));
    say!(language, "Your digest: {counts} ({ids})", "汇总：{counts}（{ids}）")
}

pub fn heading(language: Language, digest: &Digest, now: Timestamp) -> String {
    let (period, counts) = (age(language, now.duration_since(digest.since)), counts(language, digest));
    let mut heading = match digest.lines.len() {
        0 => say!(
            language,
            "Nothing new in the last {period}, and nothing owed.",
            "过去 {period}没有新消息，也没有待办。"
        ),
        _ => say!(language, "Last {period}: {counts}.", "过去 {period}：{counts}。"),
    };
    for channel in &digest.unread_channels {
        heading += &say!(
            language,
            "\n{channel} cannot be read now, so more may have come.",
            "\n{channel} 现在读不到，可能还有别的消息。"
        );
    }
    heading
}

pub fn for_a_phone(language: Language, digest: &Digest, now: Timestamp) -> String {
    let (mut text, mut shown) = (heading(language, digest, now), 0);
    for line in digest.lines.iter().take(PHONE_LINES).map(|line| PHONE.line(language, line, now)) {
        if shown > 0 && text.chars().count() + line.chars().count() > PHONE_CHARACTERS {
            break;
        }
        text += &format!("\n{line}");
        shown += 1;
    }
    let (lines, owed) = (digest.lines.len() - shown, owed_in(&digest.lines[shown..]));
    if lines > 0 {
        text += &say!(
            language,
            "\n{lines} more left out, with {owed} owed. `understudy digest` shows all.",
            "\n还有 {lines} 行没列出，其中 {owed} 件待办。`understudy digest` 可看全部。"
        );
    }
    text
}

pub fn in_full(language: Language, line: &Line, now: Timestamp) -> String {
    TERMINAL.line(language, line, now)
}

impl Room {
    fn line(&self, language: Language, line: &Line, now: Timestamp) -> String {
        let (told, untold) = line.owed.split_at(self.told.min(line.owed.len()));
        let mut parts: Vec<String> = told.iter().map(|owed| self.owed(language, owed, now)).collect();
        if !untold.is_empty() {
            let codes = untold.iter().filter_map(|owed| owed.code.as_deref()).take(self.named);
            let (more, codes) = (untold.len(), codes.map(|code| format!(" {code}")).collect::<String>());
            parts.push(say!(language, "{more} more owed{codes}", "另有 {more} 件待办{codes}"));
        }
        let is_quoted = |text: &&String| told.iter().any(|owed| self.latest(&owed.messages).contains(text));
        let wants: Vec<String> = line.wants.iter().filter(|text| !is_quoted(text)).cloned().collect();
        let is_promised = |text: &&String| {
            told.iter().any(|owed| matches!(&owed.debt, Debt::Item(item) if item.text.as_ref() == Some(*text)))
        };
        let said: Vec<String> = line.said.iter().filter(|text| !is_promised(text)).cloned().collect();
        if !wants.is_empty() {
            parts.push(say!(language, "wrote{quotes}", "对方说{quotes}", quotes = self.quotes(&wants)));
        }
        if !said.is_empty() {
            parts.push(say!(language, "was told{quotes}", "已回复{quotes}", quotes = self.quotes(&said)));
        }
        let mut name = self.cut(&line.name);
        if self.has_ids && line.name != line.person {
            name += &say!(language, " ({id})", "（{id}）", id = line.person);
        }
        let mark = if line.is_urgent() { say!(language, "URGENT ", "【紧急】") } else { String::new() };
        say!(language, "{mark}{name}: {parts}", "{mark}{name}：{parts}", parts = parts.join(" | "))
    }

    fn owed(&self, language: Language, owed: &Owed, now: Timestamp) -> String {
        let code = owed.code.as_ref().map(|code| format!(" {code}")).unwrap_or_default();
        let age =
            owed.at.map(|at| say!(language, " ({age})", "（{age}）", age = age(language, now.duration_since(at))));
        let (age, quotes) = (age.unwrap_or_default(), self.quotes(&owed.messages));
        // Beside the words that it quotes, it has some of its own.
        let what = on_one_line(&what(language, owed), 2 * self.characters);
        say!(language, "owed{code}{age}{quotes} → {what}", "待办{code}{age}{quotes} → {what}")
    }

    fn latest<'a>(&self, texts: &'a [String]) -> &'a [String] {
        &texts[texts.len().saturating_sub(self.quotes)..]
    }

    fn quotes(&self, texts: &[String]) -> String {
        self.latest(texts).iter().map(|text| format!(" “{}”", self.cut(text))).collect()
    }

    fn cut(&self, text: &str) -> String {
        on_one_line(text, self.characters)
    }
}

/// Without the digest's own marks, so that no message can pass for a part of it.
fn on_one_line(text: &str, most: usize) -> String {
    shorten(&flat(text).replace(['“', '”'], "\"").replace('|', "/"), most)
}

pub fn what(language: Language, Owed { debt, id, channel, .. }: &Owed) -> String {
    let id = id.as_deref().unwrap_or_default();
    match debt {
        Debt::Item(item) => question(language, item),
        Debt::HeldDraft(text) => {
            say!(language, "draft {id} waits for your approval: {text}", "草稿 {id} 等你批准：{text}")
        }
        Debt::Blocked(Reason::SendUnknown) | Debt::Unconfirmed => say!(
            language,
            "the reply of turn {id} may or may not have gone; look at the chat",
            "第 {id} 轮的回复不确定是否已发出，请看一下聊天"
        ),
        Debt::Blocked(reason) => {
            say!(
                language,
                "turn {id} is blocked: {why}",
                "第 {id} 轮的回复没发出：{why}",
                why = blocked(language, *reason)
            )
        }
        Debt::TaskToApprove => say!(language, "task {id} waits for your approval", "任务 {id} 等你批准"),
        Debt::TaskInDoubt => say!(language, "task {id} needs you to look into it", "任务 {id} 需要你亲自核实"),
        Debt::TaskFailed => say!(language, "task {id} failed, and is not resolved", "任务 {id} 没有办成，还没有处理"),
        Debt::Chat(ChatProblem::Missing) => {
            say!(language, "the chat cannot be found on {channel}", "在 {channel} 上找不到这个聊天")
        }
        Debt::Chat(ChatProblem::Ambiguous) => {
            say!(
                language,
                "its name on {channel} cannot be told from another",
                "在 {channel} 上分不清这个名字，请设备注名"
            )
        }
        Debt::Chat(ChatProblem::Gap | ChatProblem::Unconfirmed) => say!(
            language,
            "the chat on {channel} cannot be followed, so messages may be missing; look at it",
            "{channel} 上的聊天接不上，可能漏了消息，请看一下"
        ),
        Debt::Waiting(wait) => waiting(language, *wait),
        Debt::Unanswered => say!(language, "read, and not answered", "已读未回"),
    }
}

fn blocked(language: Language, reason: Reason) -> String {
    match reason {
        Reason::MissingContext => say!(language, "the config says too little about them", "配置里缺少对方的资料"),
        Reason::Gate => say!(language, "its draft failed the checks", "草稿没通过检查"),
        Reason::Stale => say!(language, "the chat has moved on", "聊天已有新进展"),
        Reason::AgentFailed => say!(language, "the agent gave no usable draft", "助手没给出可用的草稿"),
        Reason::CannotSend | Reason::SendFailed | Reason::SendUnknown => {
            say!(language, "it could not be sent", "发送失败")
        }
        Reason::Internal => say!(language, "an internal error", "内部错误"),
    }
}

fn waiting(language: Language, wait: Option<Wait>) -> String {
    match wait {
        Some(Wait::Paused) => say!(language, "not answered, because of the pause", "暂停中，还没回复"),
        Some(Wait::Takeover) => say!(language, "not answered, since you took over", "你已接手，还没回复"),
        Some(Wait::Cap) => say!(language, "the reply waits for a cap to lift", "回复次数已到上限，稍后再发"),
        Some(Wait::QuietHours) => say!(language, "the reply waits for quiet hours to end", "免打扰结束后再回复"),
        Some(Wait::Agent | Wait::ExternalDraft) => say!(language, "the agent has not answered yet", "助手还没给出回复"),
        Some(Wait::Channel) => say!(language, "the reply cannot be sent yet", "回复暂时发不出去"),
        Some(_) => say!(language, "not answered yet", "还没回复"),
        None => say!(language, "the agent is about to take it up", "助手即将处理"),
    }
}
