//! The lines of the statement, and of one task's history.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::TimeZone;

use super::alerts::labelled;
use super::catalogue::translate;
use super::words::Word;
use crate::domain::amount::Amount;
use crate::domain::language::{Language, say};
use crate::domain::task::events::{Happened, TaskEvent};
use crate::domain::task::limits::Excess;
use crate::domain::task::run::{Finding, LookupStatus, Status};
use crate::domain::task::{Fields, TaskState};

pub struct Wording {
    pub language: Language,
    pub zone: TimeZone,
}

impl Wording {
    pub fn time(&self, at: Timestamp) -> String {
        static PRINTER: DateTimePrinter = DateTimePrinter::new().separator(b' ').precision(Some(0));
        PRINTER.datetime_to_string(&self.zone.to_datetime(at))
    }

    pub fn none(&self, is_filtered: bool) -> String {
        if is_filtered {
            say!(self.language, "No task matches.", "没有符合条件的任务。")
        } else {
            say!(self.language, "There are no tasks.", "还没有任务。")
        }
    }

    pub fn cut(&self, listed: usize) -> String {
        say!(
            self.language,
            "note: only the latest {listed} are listed and counted; for more, use --since or a higher --limit",
            "注意：只列出并统计了最近的 {listed} 个；要看更多，请用 --since 或更大的 --limit"
        )
    }

    pub fn total(
        &self,
        workflow: &str,
        state: TaskState,
        tasks: usize,
        amount: Option<Amount>,
        reported: Option<Amount>,
    ) -> String {
        let (language, state) = (self.language, state.said_in(self.language));
        let sum = amount.map(|amount| say!(language, ", amounting to {amount}", "，合计 {amount}"));
        let other = reported.filter(|_| reported != amount);
        let other = other.map(|sum| say!(language, "; by the executors' answers, {sum}", "；按执行器的回报是 {sum}"));
        let sums = sum.unwrap_or_default() + &other.unwrap_or_default();
        say!(language, "total of {workflow}: {tasks} {state}{sums}", "{workflow} 汇总：{state} {tasks} 个{sums}")
    }

    pub fn amount(&self, amount: Amount) -> String {
        say!(self.language, "amount: {amount}", "金额：{amount}")
    }

    fn when_and_who(&self, at: Timestamp, who: Option<&str>) -> String {
        self.time(at) + &who.map(|who| say!(self.language, " by {who}", "，{who}")).unwrap_or_default()
    }

    pub fn asked(&self, at: Timestamp, who: Option<&str>, part: u32) -> String {
        let further = if part > 0 { say!(self.language, ", as a further part", "（追加）") } else { String::new() };
        say!(self.language, "asked: {then}{further}", "申请：{then}{further}", then = self.when_and_who(at, who))
    }

    pub fn confirmed(&self, at: Timestamp, who: Option<&str>) -> String {
        say!(self.language, "confirmed: {then}", "确认：{then}", then = self.when_and_who(at, who))
    }

    pub fn approved(&self, at: Timestamp, who: Option<&str>) -> String {
        say!(self.language, "approved: {then}", "批准：{then}", then = self.when_and_who(at, who))
    }

    pub fn finished(&self, at: Timestamp) -> String {
        say!(self.language, "finished: {then}", "结束：{then}", then = self.time(at))
    }

    pub fn refused(&self, excess: Excess) -> String {
        match excess {
            Excess::Max { limit } => {
                say!(self.language, "refused: above `max`, {limit}", "不予办理：超过单笔上限 {limit}")
            }
            Excess::PerDay { limit, left } => say!(
                self.language,
                "refused: {left} was left of `per_day`, {limit}",
                "不予办理：当天上限 {limit} 只剩 {left}"
            ),
        }
    }

    pub fn note(&self, note: &str) -> String {
        say!(self.language, "note: {note}", "备注：{note}")
    }

    pub fn answer(&self, message: Option<&str>, extra: &Fields) -> Option<String> {
        let said = Some(self.said(message, extra, None)).filter(|said| !said.is_empty())?;
        Some(say!(self.language, "the executor said: {said}", "执行器回报：{said}"))
    }

    pub fn lookup(&self, Finding { status, message, extra, stderr, why }: &Finding) -> String {
        let heading = match status {
            LookupStatus::Found => say!(self.language, "the lookup said", "查询结果"),
            LookupStatus::NotFound => say!(self.language, "the lookup found nothing", "没有查到"),
            LookupStatus::Failed => say!(self.language, "the lookup failed", "查询失败"),
        };
        self.headed(heading, &self.said(message.as_deref(), extra, why.as_deref())) + &self.stderr(stderr.as_deref())
    }

    fn said(&self, message: Option<&str>, extra: &Fields, why: Option<&str>) -> String {
        let why = why.map(|why| translate(self.language, why));
        let extra = extra.iter().map(|(name, value)| format!("{name}: {value}"));
        why.into_iter().chain(message.map(String::from)).chain(extra).collect::<Vec<_>>().join("; ")
    }

    fn headed(&self, heading: String, rest: &str) -> String {
        if rest.is_empty() { heading } else { labelled(self.language, &heading, rest) }
    }

    fn stderr(&self, stderr: Option<&str>) -> String {
        let Some(lines) = stderr.map(|stderr| stderr.replace('\n', "\n    | ")) else { return String::new() };
        say!(
            self.language,
            "\n    the end of its standard error:\n    | {lines}",
            "\n    标准错误输出的结尾：\n    | {lines}"
        )
    }

    pub fn event(&self, TaskEvent { at, by, words, what }: &TaskEvent) -> String {
        let language = self.language;
        let what_happened = match what {
            Happened::Changed { field, old, new: Some(new) } => {
                say!(language, "{field} changed from {old} to {new}", "{field} 从 {old} 改为 {new}")
            }
            Happened::Changed { field, old, new: None } => {
                say!(language, "{field} dropped, which was {old}", "{field} 被清空，原来是 {old}")
            }
            Happened::Confirmed => say!(language, "confirmed", "确认"),
            Happened::Held => say!(language, "held", "暂停"),
            Happened::Remarked => say!(language, "remarked on", "留言"),
            Happened::Approved => say!(language, "approved", "批准"),
            Happened::Cancelled => say!(language, "cancelled", "取消"),
            Happened::Resolved { note } => {
                let note = note.as_deref().filter(|_| note != words);
                self.headed(say!(language, "resolved", "结案"), note.unwrap_or_default())
            }
            Happened::Ran { run, status, message, why, extra, stderr } => {
                let heading = match status {
                    Status::Executed => say!(language, "run {run} succeeded", "第 {run} 次执行成功"),
                    Status::Failed => say!(language, "run {run} failed", "第 {run} 次执行失败"),
                    Status::Manual => say!(language, "run {run} needs a person", "第 {run} 次执行需要人工处理"),
                };
                self.headed(heading, &self.said(message.as_deref(), extra, why.as_deref()))
                    + &self.stderr(stderr.as_deref())
            }
        };
        let who = by.as_ref().map(|who| say!(language, " ({who})", "（{who}）")).unwrap_or_default();
        let words = words.as_deref().unwrap_or_default().replace('\n', " ⏎ ");
        format!("{}  {}", self.time(*at), self.headed(what_happened + &who, &words))
    }
}
