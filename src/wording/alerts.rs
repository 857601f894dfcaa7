//! An alert's heading and its reason. Holds, blocks and the store's faults are stored in English, so `catalogue` has them.

use jiff::SignedDuration;

use super::catalogue::translate;
use super::words::{self, Word};
use super::{phone, questions};
use crate::domain::cause::{Blockage, Cause, Hold};
use crate::domain::clock::Jump;
use crate::domain::health::Condition;
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::Outcome;
use crate::domain::notice::{Notice, StoreFault};
use crate::domain::push::Outline;
use crate::domain::question::Matter;

/// The line that may leave the owner's devices: a headline, ids and fixed words.
pub fn line(language: Language, Outline { notice, person, turn, task, topic, .. }: &Outline) -> String {
    let turn = turn.map(|turn| say!(language, "turn {turn}", "对话 {turn}"));
    let task = task.map(|task| say!(language, "task {task}", "任务 {task}"));
    let topic = topic.as_deref().map(|words| self::topic(language, words));
    let ids: Vec<String> = [person.clone(), turn, task, topic].into_iter().flatten().collect();
    let headline = headline(language, *notice);
    if ids.is_empty() {
        return headline;
    }
    say!(language, "{headline} ({ids})", "{headline}（{ids}）", ids = ids.join(&say!(language, ", ", "，")))
}

/// `stored` is as `Cause::topic` made it.
fn topic(language: Language, stored: &str) -> String {
    let condition = stored.rsplit_once(": ").and_then(|(name, word)| Some((name, word.parse::<Condition>().ok()?)));
    match (condition, stored.parse::<StoreFault>()) {
        (Some((name, condition)), _) => labelled(language, words::channel(language, name), condition.said_in(language)),
        (_, Ok(fault)) => fault.said_in(language).to_owned(),
        _ => stored.to_owned(),
    }
}

pub fn labelled(language: Language, label: &str, text: &str) -> String {
    say!(language, "{label}: {text}", "{label}：{text}")
}

pub fn headline(language: Language, notice: Notice) -> String {
    match notice {
        Notice::Held => say!(language, "A draft waits for your approval", "有草稿等你批准"),
        Notice::Blocked => say!(language, "A reply is blocked", "有回复没能发出"),
        Notice::SendUnknown => say!(language, "A reply may or may not have been sent", "不确定一条回复是否已发出"),
        Notice::Urgent => say!(language, "An urgent message came", "来了紧急消息"),
        Notice::Escalated => say!(language, "A message is for you to answer", "有消息需要你来回复"),
        Notice::Question => say!(language, "The agent has a question for you", "助手有问题要问你"),
        Notice::Promise => say!(language, "The agent promised to pass something on", "助手答应了转告你一件事"),
        Notice::StillOwed => say!(language, "Someone still waits for your answer", "有人还在等你答复"),
        Notice::FollowUp => say!(language, "A follow-up was not sent", "有一条跟进没有发出"),
        Notice::Unanswered => say!(language, "A message was read and not answered", "有消息已读未回"),
        Notice::Delayed => say!(language, "A reply is delayed", "有回复被推迟了"),
        Notice::TextInBox => say!(language, "A draft may be left in an input box", "输入框里可能留着草稿"),
        Notice::ChannelDown => say!(language, "A channel is not working properly", "有渠道工作不正常"),
        Notice::ChatProblem => say!(language, "A chat cannot be followed", "有聊天无法继续读取"),
        Notice::UnreadTrigger => {
            say!(language, "Someone wrote, and it cannot be read now", "有人来了消息，但现在读不到")
        }
        Notice::Proposal => say!(language, "A change of relationship is proposed", "助手建议调整一个人的关系"),
        Notice::IdReused => {
            say!(language, "An id has new handles, so its history is set aside", "有个 id 换了账号，旧记录已另存")
        }
        Notice::Contradiction => say!(language, "Two remembered facts disagree", "有两条记忆互相矛盾"),
        Notice::LoggedOut => say!(language, "A messenger is logged out", "有聊天软件已退出登录"),
        Notice::AnotherStore => say!(language, "The database is not the one that was here", "数据库不是原来那一个"),
        Notice::Config => say!(language, "The edited config is not in use", "修改后的配置没有生效"),
        Notice::Knowledge => say!(language, "A note or calendar is not in use", "有笔记或日历没有用上"),
        Notice::TaskApproval => say!(language, "A task waits for your approval", "有任务等你批准"),
        Notice::TaskHeld => say!(language, "A task is held by what was said after it", "有任务因为后来的消息暂停了"),
        Notice::TaskDone => say!(language, "A task was done by hand", "有任务已人工办完"),
        Notice::TaskFailed => say!(language, "A task failed", "有任务失败了"),
        Notice::TaskManual => say!(language, "A task needs a person", "有任务需要人工处理"),
        Notice::Store => say!(language, "Nothing can be stored, so nobody is answered", "无法保存数据，所有回复已停止"),
        Notice::Restored => say!(language, "The database is a restored copy", "数据库是恢复的备份"),
        Notice::Clock => say!(language, "The clock has jumped", "时钟发生了跳变"),
        Notice::Digest => say!(language, "Your digest", "消息汇总"),
        Notice::Answer => say!(language, "Your command", "你的命令"),
        Notice::Test => say!(language, "This is a test of your alerts", "这是一条测试提醒"),
    }
}

pub fn cause(language: Language, cause: &Cause) -> String {
    let translated = |english: &str| translate(language, english);
    match cause {
        Cause::DraftHeld { hold: why, .. } => translated(&hold(why)),
        Cause::Blocked(why) => labelled(language, why.reason().said_in(language), &translated(&blockage(why))),
        Cause::FailedAfterSending => {
            say!(language, "the reply was sent, but has since been marked as failed", "回复发出后又被标成了发送失败")
        }
        Cause::Urgent { message, intent } => {
            let intent = intent.said_in(language);
            say!(language, "message {message} looks like {intent}", "消息 {message} 像是{intent}")
        }
        Cause::Owed(matter) => questions::matter(language, *matter),
        Cause::StillOwed => say!(language, "it has had no answer; see `questions`", "一直没有答复；见 `questions`"),
        Cause::AnswerNotSent { outcome: Outcome::AnsweredByOwner } => say!(
            language,
            "your answer was not sent, because you wrote in the chat yourself",
            "你已经亲自在聊天里回复，所以你的答复没有再发"
        ),
        Cause::AnswerNotSent { outcome } => say!(
            language,
            "your answer was not sent ({outcome}), so the question is open again",
            "你的答复没有发出（{outcome}），问题已重新打开",
            outcome = outcome.said_in(language)
        ),
        Cause::FollowUpNotSent { follow_up, outcome: Some(outcome) } => say!(
            language,
            "follow-up {follow_up} was not sent ({outcome})",
            "跟进 {follow_up} 没有发出（{outcome}）",
            outcome = outcome.said_in(language)
        ),
        Cause::FollowUpNotSent { follow_up, .. } => say!(
            language,
            "follow-up {follow_up} was not sent, because they have not answered the last one",
            "对方还没回上一条跟进，所以跟进 {follow_up} 没有发出"
        ),
        Cause::PartlyEscalated => {
            say!(
                language,
                "the task is taken up, but the agent cannot answer the rest",
                "任务已受理，但其余内容助手答不了"
            )
        }
        Cause::BesideDecision { why } => {
            let matter = questions::matter(language, why.parse().unwrap_or(Matter::Unreadable));
            say!(
                language,
                "something came beside a task's decision: {matter}",
                "任务的确认或取消之外还有别的内容：{matter}"
            )
        }
        Cause::AgentsDown { why } => translated(why),
        Cause::Unopened(why) => super::media::unopened(language, *why),
        Cause::NamelessRequest => say!(
            language,
            "a request has no sender; have the group show its members' names",
            "看不到请求是谁发的；请在群里打开“显示群成员昵称”"
        ),
        Cause::Abridged => say!(
            language,
            "they wrote more than the agent can be given, so it saw only part; read the chat",
            "对方写得太多，助手只看到了一部分；请看一下聊天"
        ),
        Cause::AfterTakeover => {
            say!(language, "it came after you took over, and has no answer", "这是你接手之后来的，还没有人回")
        }
        Cause::MarkedRead { outcome } => say!(
            language,
            "opening the chat took its unread mark, and no reply went ({outcome})",
            "打开聊天时去掉了未读标记，之后没有回复（{outcome}）",
            outcome = outcome.said_in(language)
        ),
        Cause::NothingForTheAgent => say!(
            language,
            "the chat was marked read, and nothing in it was for the agent",
            "聊天被标成了已读，但其中没有找助手的消息"
        ),
        Cause::OwnMessageFailed => {
            say!(language, "a message that you wrote in this chat failed to send", "你在这个聊天里写的一条消息发送失败")
        }
        Cause::AnotherStore => say!(
            language,
            "the data folder was emptied or replaced, so earlier pauses and history are gone and everything is paused; stop the daemon and put the folder back, or `resume` to go on without it",
            "数据文件夹被清空或替换了，之前的暂停和历史记录都没有了，现已全部暂停；请停止后台程序并把文件夹放回去，或者用 `resume` 从头开始"
        ),
        Cause::ReadOffDuty => phone::read_off_duty(language),
        Cause::Digest(_) => say!(language, "see `digest`", "见 `digest`"),
        Cause::OwnChat(trouble) => super::own_chat::trouble(language, *trouble),
        Cause::CapReached => say!(language, "a cap on replies has been reached", "回复次数已达上限"),
        Cause::LeftoverText => say!(
            language,
            "a draft was pasted, and could be neither sent nor cleared; it may be in another chat's box",
            "草稿粘贴后既没发出也没能清掉；也可能在别的聊天的输入框里"
        ),
        Cause::Channel { channel, health } => {
            labelled(language, words::channel(language, channel), &translated(&health.detail))
        }
        Cause::Chat { channel, problem, why } => {
            let (problem, channel, why) =
                (problem.said_in(language), words::channel(language, channel), translated(why));
            say!(language, "{problem} on {channel}: {why}", "{problem}（{channel}）：{why}")
        }
        Cause::UnreadTrigger { channel } => say!(
            language,
            "a notification came while the window of {channel} could not be read",
            "收到通知时读不了{channel}的窗口",
            channel = words::channel(language, channel)
        ),
        Cause::Proposal { proposal, to } => say!(
            language,
            "proposal {proposal}: make the relationship `{to}`; see `proposals`",
            "建议 {proposal}：把关系改为“{to}”；见 `proposals`",
            to = to.said_in(language)
        ),
        Cause::IdReused { id, kept_as, same_kind: true } => say!(
            language,
            "what was stored, and any pause, is now under `{kept_as}`; if they are the same, run `understudy people {id} --same-as {kept_as}`",
            "原有的记录和暂停状态现在归在 `{kept_as}` 名下；如果是同一个人，请运行 `understudy people {id} --same-as {kept_as}`"
        ),
        Cause::IdReused { kept_as, .. } => say!(
            language,
            "a person and a group share nothing, so what was stored is now under `{kept_as}`",
            "个人和群不共用记录，原有的记录现在归在 `{kept_as}` 名下"
        ),
        Cause::Contradiction { fact, others } => {
            let others = others.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            say!(
                language,
                "fact {fact} contradicts [{others}]; see `people`",
                "记忆 {fact} 和 [{others}] 矛盾；见 `people`"
            )
        }
        Cause::ConfigRefused { why } => {
            say!(
                language,
                "{why}; the last good config stays in use",
                "{why}；仍在使用上一份正确的配置",
                why = translated(why)
            )
        }
        Cause::Knowledge(fault) => super::knowledge::fault(language, fault),
        Cause::TaskConfirmed { .. } => say!(language, "it is confirmed; see `tasks`", "发起人已确认；见 `tasks`"),
        Cause::TaskHeld { .. } => say!(
            language,
            "more was said after it was confirmed, so it does not run unless you approve it anew",
            "确认之后又有新消息，除非你重新批准，否则不会执行"
        ),
        Cause::TaskRemarkedOn => say!(
            language,
            "something was said of it after it had started, which changes nothing by itself",
            "任务开始后有人提到它，状态没有因此改变"
        ),
        Cause::TaskRefused { limit } => {
            say!(
                language,
                "it is past the workflow's `{limit}`, so it is cancelled",
                "超过了工作流的 `{limit}`，已取消"
            )
        }
        Cause::TaskClosedByHand { is_done: true } => {
            say!(language, "whoever was handed it says that it is done", "经手人说已经办完")
        }
        Cause::TaskClosedByHand { .. } => {
            say!(language, "whoever was handed it says that it failed", "经手人说没有办成")
        }
        Cause::OthersTask { task } => {
            say!(
                language,
                "they asked for the same as task {task}, which is someone else's",
                "对方的请求和别人的任务 {task} 相同"
            )
        }
        Cause::TaskExpired => say!(language, "it expired before it could run", "还没执行就过期了"),
        Cause::TaskNotDone { task, why, .. } => {
            let why = why
                .as_deref()
                .map_or_else(|| say!(language, "so the executor reported", "执行器是这样报告的"), translated);
            say!(language, "{why}; see `tasks show {task}`", "{why}；见 `tasks show {task}`")
        }
        Cause::Store(fault) => translated(store_fault(*fault)),
        Cause::UrgentUnstored { intent } => say!(
            language,
            "a message looks like {intent}, and cannot be stored; read the chat",
            "有条消息像是{intent}，但无法保存；请看一下聊天",
            intent = intent.said_in(language)
        ),
        Cause::Restored => say!(
            language,
            "it knows of no reply, task, pause or `forget` since it was made; what was under way waits for you in `status`",
            "备份之后的回复、任务、暂停和 `forget` 它都不知道；当时还在进行的事项见 `status`，等你处理"
        ),
        Cause::ClockJumped(Jump::Back(by)) => say!(
            language,
            "it went back by {by}; see that it is right",
            "时钟倒退了 {by}；请确认时间是否正确",
            by = roughly(language, *by)
        ),
        Cause::ClockJumped(Jump::Ahead(by)) => say!(
            language,
            "it is {by} later than when last seen; unless that much time has passed, correct it",
            "时钟比上次看到时快了 {by}；如果并没有过这么久，请校正时间",
            by = roughly(language, *by)
        ),
        Cause::Answer(answer) => phone::answer(language, answer),
        Cause::Recorded { sentence, .. } => translated(sentence),
    }
}

pub fn store_fault(fault: StoreFault) -> &'static str {
    match fault {
        StoreFault::DiskFull => "the data folder's disk is full, and nothing is sent until it has room",
        StoreFault::Locked => "another program has locked the database, and nothing is sent until it lets go",
        StoreFault::Unwritable => "the database cannot be written, and nothing is sent until it can",
        StoreFault::Gone => {
            "the data folder or a file in it was deleted, moved or replaced, so the daemon stops; \
             a new one starts from whatever is there then"
        }
    }
}

fn roughly(language: Language, span: SignedDuration) -> String {
    match (span.as_hours(), span.as_mins()) {
        (hours @ 48.., _) => say!(language, "{days} days", "{days} 天", days = (hours + 12) / 24),
        (2.., minutes) => say!(language, "{hours} hours", "{hours} 小时", hours = (minutes + 30) / 60),
        (_, minutes) => say!(language, "{minutes} minutes", "{minutes} 分钟"),
    }
}

pub fn hold(hold: &Hold) -> String {
    match hold {
        Hold::Objections(objections) => objections.join("; "),
        Hold::Mode(mode) => format!("{mode} mode"),
        Hold::OlderThan(age) => format!("the message is over {age:#} old"),
        Hold::FollowUp => "it is a follow-up, and they have not written".into(),
        Hold::Breaker => "so many replies in a minute look like two bots answering each other".into(),
    }
}

pub fn blockage(blockage: &Blockage) -> String {
    match blockage {
        Blockage::Missing(part) => format!("no draft is made without a {part}"),
        Blockage::Objections(objections) => objections.join("; "),
        Blockage::Overtaken => "three drafts in a row were overtaken by new messages".into(),
        Blockage::UnrecordedReply => "a signed reply that is not in this database has gone since".into(),
        Blockage::Restored => {
            "the database is a restored copy, so this may have been answered; look at the chat, then `resolve`".into()
        }
        Blockage::ChatKeptChanging => "the chat kept changing".into(),
        Blockage::MarkedFailed => "the client marked the reply as failed".into(),
        Blockage::NotSeen => {
            "the reply was not seen after the send, and will not be sent again; look at the chat, then `resolve`".into()
        }
        Blockage::ChannelOff => "its channel is off, so the reply cannot be looked for".into(),
        Blockage::RequestRefused(why) => format!("{why}. It is not asked again until you `resolve --retry`"),
        Blockage::UnusableAnswers(why) | Blockage::Obstacle(why) | Blockage::Refused(why) | Blockage::Internal(why) => {
            why.clone()
        }
    }
}
