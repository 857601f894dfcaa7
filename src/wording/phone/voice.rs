//! Who is spoken to, and how names and times are put for them.

use jiff::{Timestamp, ZonedDateTime};

use crate::domain::language::{Language, say};
use crate::domain::policy::Party;
use crate::wording::catalogue::translate;

#[derive(Clone, Copy)]
pub struct Voice<'a> {
    pub language: Language,
    /// Without it, times are in UTC.
    pub now: Option<&'a ZonedDateTime>,
    /// Without them, people go by their ids.
    pub parties: &'a [Party],
}

impl Voice<'_> {
    pub(super) fn name(self, id: &str) -> String {
        self.parties.iter().find(|party| party.id == id).map_or(id, |party| &party.name).to_owned()
    }

    pub(super) fn time(self, at: Timestamp) -> String {
        let Some(now) = self.now else { return format!("{at:.0}") };
        let at = at.to_zoned_datetime(now.time_zone().clone());
        let time = at.strftime("%H:%M").to_string();
        if at.date() == now.date() {
            say!(self.language, "{time} today", "今天 {time}")
        } else if now.date().tomorrow().ok() == Some(at.date()) {
            say!(self.language, "{time} tomorrow", "明天 {time}")
        } else {
            let date = at.date();
            say!(self.language, "{time} on {date}", "{date} {time}")
        }
    }

    /// Fixed words that are stored in English: a mode, a condition, where a turn stands, or why.
    pub(super) fn word(self, word: &str) -> String {
        let chinese = CHINESE_WORDS.iter().find(|(english, _)| *english == word);
        chinese
            .filter(|_| self.language == Language::Chinese)
            .map_or_else(|| translate(self.language, word), |(_, chinese)| (*chinese).to_owned())
    }
}

const CHINESE_WORDS: &[(&str, &str)] = &[
    ("read-only", "只读"),
    ("dry-run", "演练"),
    ("review", "先审后发"),
    ("paste", "只粘贴"),
    ("auto", "自动"),
    ("paused", "已暂停"),
    ("approval", "等你批准"),
    ("cap", "回复数已到上限"),
    ("quiet-hours", "免打扰时段"),
    ("off-duty", "不在值班时间"),
    ("agent", "助手暂时连不上"),
    ("external-draft", "等外部助手起草"),
    ("media", "等语音或图片打开"),
    ("channel", "等通道可用"),
    ("gated", "正在发送"),
    ("sent", "已发送"),
    ("written-back", "已发送"),
    ("missing-context", "缺少资料"),
    ("gate", "被检查拦下"),
    ("stale", "已过时"),
    ("agent-failed", "助手没写出来"),
    ("cannot-send", "发不出去"),
    ("send-failed", "发送失败"),
    ("send-unknown", "不确定是否发出"),
    ("internal-error", "内部错误"),
    ("unconfirmed", "无法确认是不是这个聊天"),
    ("gap", "可能漏了消息"),
    ("ambiguous", "有同名的聊天"),
    ("missing", "找不到聊天"),
    ("confirmed", "等你批准"),
    ("need-manual", "需要人工处理"),
    ("ok", "正常"),
    ("not-started", "未启动"),
    ("no-permission", "没有权限"),
    ("not-running", "没在运行"),
    ("minimised", "窗口已最小化"),
    ("protected-window", "窗口禁止截屏"),
    ("cannot-see", "看不到窗口"),
    ("locked", "已锁屏"),
    ("logged-out", "已退出登录"),
    ("unreadable", "无法读取"),
    ("disconnected", "已断开"),
    ("degraded", "部分异常"),
    ("failing", "故障"),
];
