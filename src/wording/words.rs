//! The fixed words of the config and of JSON, as the owner reads them. A new one does not compile without its Chinese.

use crate::domain::gates::Gate;
use crate::domain::health::Condition;
use crate::domain::intent::Intent;
use crate::domain::language::Language;
use crate::domain::lifecycle::{Outcome, Reason, State, Wait};
use crate::domain::message::Kind;
use crate::domain::notice::{ChatProblem, StoreFault};
use crate::domain::policy::{Mode, Relationship};
use crate::domain::question::QuestionStatus;
use crate::domain::task::TaskState;

pub trait Word: Copy {
    fn said_in(self, language: Language) -> &'static str;
}

macro_rules! in_chinese {
    ($($name:ident { $($variant:ident $chinese:literal),+ $(,)? })+) => {$(
        impl Word for $name {
            fn said_in(self, language: Language) -> &'static str {
                match (language, self) {
                    (Language::English, _) => self.word(),
                    $((Language::Chinese, Self::$variant) => $chinese,)+
                }
            }
        }
    )+};
}

in_chinese! {
    Mode { ReadOnly "只读", DryRun "演练", Review "审核", Paste "粘贴", Auto "自动" }
    Relationship { Stranger "陌生人", Acquaintance "熟人", Colleague "同事", Friend "朋友", Close "密友", Family "家人" }
    Condition {
        Ok "正常", NotStarted "未启动", Degraded "勉强可用", NoPermission "没有权限", NotRunning "没有运行",
        Minimised "已最小化", Protected "窗口禁止截取", CannotSee "看不到", Locked "已锁屏", LoggedOut "已退出登录",
        Unreadable "无法读取", Disconnected "已断开", Failing "有故障",
    }
    State {
        Queued "排队中", Classified "已分类", Loaded "起草中", Drafted "已起草", Gated "已通过检查", Sent "已发送",
        WrittenBack "已记入记忆", Closed "已结束", Blocked "受阻",
    }
    Outcome {
        Answered "已回复", Observed "只读模式，仅作记录", Skipped "无需回复", AnsweredByOwner "你已回复",
        LeftToOwner "你接手后未回复", Escalated "留给你回复", Confirmed "任务已确认", LookedUp "任务已受理", DryRun "演练，未发送",
        Pasted "已粘贴到输入框", Rejected "已否决", Recalled "对方已撤回", Unlisted "已不在名单里", Dismissed "已放弃",
    }
    Reason {
        MissingContext "缺少资料", Gate "未通过检查", Stale "草稿已过时", AgentFailed "助手出错", CannotSend "发不出去",
        SendFailed "发送失败", SendUnknown "不确定是否发出", Internal "内部错误",
    }
    Wait {
        Settle "对方把话说完", Gap "回复间隔", Takeover "你接手的时间结束", Paused "暂停结束", Approval "你的批准",
        Cap "回复额度恢复", QuietHours "免打扰时段结束", Agent "助手恢复", ExternalDraft "外部草稿", Channel "渠道就绪",
        OffDuty "值班时段开始", Media "语音或图片打开",
    }
    ChatProblem { Unconfirmed "无法确认身份", Gap "可能漏了消息", Ambiguous "有重名", Missing "找不到" }
    StoreFault { DiskFull "磁盘已满", Locked "数据库被锁", Unwritable "无法写入", Gone "数据文件夹不见了" }
    TaskState {
        NeedInfo "待补充信息", WaitConfirm "待确认", Confirmed "已确认", Executing "执行中", Executed "已完成",
        ExecuteFailed "执行失败", NeedManual "需人工处理", Cancelled "已取消", Expired "已过期",
    }
    QuestionStatus { Open "待答复", Answered "已答复", Dismissed "已关闭", OwnerWrote "你已亲自回复" }
    Kind {
        Text "文字", Image "图片", Sticker "表情", Voice "语音", Video "视频", File "文件", Card "卡片", Other "其他",
        Unreadable "无法读取", Time "时间", Notice "系统提示", Note "备注", Reaction "点回",
    }
    Intent {
        Question "提问", Request "请求", Invitation "邀请", Greeting "问候", Thanks "道谢", Closing "结束语",
        Complaint "抱怨", Distress "求助或紧急情况", Money "要钱", VerificationCode "涉及验证码", Other "其他",
    }
    Gate {
        Structure "格式", Time "时间", Address "称呼", Terminology "用词", Variation "重复", Privacy "隐私",
        Commitment "承诺", Honesty "诚实",
    }
}

/// A bridge keeps the name that the owner gave it.
pub fn channel(language: Language, name: &str) -> &str {
    match (language, name) {
        (Language::Chinese, "wechat") => "微信",
        (Language::Chinese, "imessage") => "iMessage",
        (Language::Chinese, "telegram") => "Telegram",
        _ => name,
    }
}

fn chinese_for<W: Word>(all: &[W], english: &str) -> Option<&'static str> {
    all.iter().find(|word| word.said_in(Language::English) == english).map(|word| word.said_in(Language::Chinese))
}

/// The Chinese for a gate's name.
pub(super) fn gate(english: &str) -> Option<&'static str> {
    chinese_for(Gate::ALL, english)
}

/// The Chinese for a word that says where a turn, chat, task or question stands.
pub(super) fn standing(english: &str) -> Option<&'static str> {
    chinese_for(State::ALL, english)
        .or_else(|| chinese_for(ChatProblem::ALL, english))
        .or_else(|| chinese_for(TaskState::ALL, english))
        .or_else(|| chinese_for(QuestionStatus::ALL, english))
}
