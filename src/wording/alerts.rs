//! What the owner is told.

use jiff::SignedDuration;

use super::phone;
use crate::domain::cause::{Blockage, Cause, Hold};
use crate::domain::clock::Jump;
use crate::domain::history::Record;
use crate::domain::message::{Address, Kind};
use crate::domain::notice::{Notice, StoreFault};
use crate::domain::push::Outline;
use crate::domain::task::Task;
use crate::domain::text::shorten;

const MOST_QUOTED_MESSAGES: usize = 5;
const LONGEST_QUOTE: usize = 300;

/// The line that may leave the owner's devices: a headline, ids and fixed words.
pub fn line(Outline { notice, person, turn, task, topic, .. }: &Outline) -> String {
    let (turn, task) = (turn.map(|turn| format!("turn {turn}")), task.map(|task| format!("task {task}")));
    let ids: Vec<String> = [person.clone(), turn, task, topic.clone()].into_iter().flatten().collect();
    let headline = headline(*notice);
    if ids.is_empty() { headline.to_owned() } else { format!("{headline} ({})", ids.join(", ")) }
}

fn headline(notice: Notice) -> &'static str {
    match notice {
        Notice::Held => "A draft waits for your approval",
        Notice::Blocked => "A reply is blocked",
        Notice::SendUnknown => "A reply may or may not have been sent",
        Notice::Urgent => "An urgent message came",
        Notice::Escalated => "A message is for you to answer",
        Notice::Question => "The agent has a question for you",
        Notice::Promise => "The agent promised to pass something on",
        Notice::StillOwed => "Someone still waits for your answer",
        Notice::FollowUp => "A follow-up was not sent",
        Notice::Unanswered => "A message was read and not answered",
        Notice::Delayed => "A reply is delayed",
        Notice::TextInBox => "A draft may be left in an input box",
        Notice::ChannelDown => "A channel is not working properly",
        Notice::ChatProblem => "A chat cannot be followed",
        Notice::UnreadTrigger => "Someone wrote, and it cannot be read now",
        Notice::Proposal => "A change of relationship is proposed",
        Notice::IdReused => "An id has new handles, so its history is set aside",
        Notice::Contradiction => "Two remembered facts disagree",
        Notice::LoggedOut => "WeChat is logged out",
        Notice::Config => "The edited config is not in use",
        Notice::TaskApproval => "A task waits for your approval",
        Notice::TaskFailed => "A task failed",
        Notice::TaskManual => "A task needs a person",
        Notice::Store => "Nothing can be stored, so nobody is answered",
        Notice::Restored => "The database is a restored copy",
        Notice::Clock => "The clock has jumped",
        Notice::Digest => "Your digest",
        Notice::Answer => "Your command",
        Notice::Test => "This is a test of your alerts",
    }
}

pub fn cause(cause: &Cause) -> String {
    match cause {
        Cause::DraftHeld { hold: why, .. } => hold(why),
        Cause::Blocked(why) => format!("{}: {}", why.reason(), blockage(why)),
        Cause::FailedAfterSending => "the reply was sent, but has since been marked as failed".into(),
        Cause::Urgent { message, intent } => format!("message {message} looks like {intent}"),
        Cause::Owed(matter) => super::questions::matter(crate::domain::language::Language::English, *matter),
        Cause::StillOwed => "it has had no answer; see `questions`".into(),
        Cause::AnswerNotSent { outcome: crate::domain::lifecycle::Outcome::AnsweredByOwner } => "your answer was not sent, because you wrote in the chat yourself".into(),
        Cause::AnswerNotSent { outcome } => format!("your answer was not sent ({outcome}), so the question is open again"),
        Cause::FollowUpNotSent { follow_up, outcome: Some(outcome) } => format!("follow-up {follow_up} was not sent ({outcome})"),
        Cause::FollowUpNotSent { follow_up, .. } => format!("follow-up {follow_up} was not sent, because they have not answered the last one"),
        Cause::PartlyEscalated => "part of this is for you to answer".into(),
        Cause::BesideDecision { why } | Cause::AgentsDown { why } => why.clone(),
        Cause::NamelessRequest => "a request has no sender; have the group show its members' names".into(),
        Cause::Abridged => "they wrote more than the agent can be given, so it saw only part; read the chat".into(),
        Cause::AfterTakeover => "it came after you took over, and has no answer".into(),
        Cause::MarkedRead { outcome } => format!("it was marked read and not answered ({outcome})"),
        Cause::NothingForTheAgent => "the chat was marked read, and nothing in it was for the agent".into(),
        Cause::OwnMessageFailed => "a message that you wrote in this chat failed to send".into(),
        Cause::CapReached => "a cap on replies has been reached".into(),
        Cause::LeftoverText => "a draft of ours may be left in an input box, perhaps another chat's".into(),
        Cause::Channel { channel, health } => format!("{channel}: {health}"),
        Cause::Chat { channel, problem, why } => format!("{problem} on {channel}: {why}"),
        Cause::UnreadTrigger { channel } => format!("they wrote on {channel}, which cannot be read now"),
        Cause::Proposal { proposal, to } => {
            format!("proposal {proposal}: make the relationship `{to}`; see `proposals`")
        }
        Cause::IdReused { id, kept_as, same_kind: true } => format!(
            "what was stored, and any pause, is now under `{kept_as}`; if they are the same, run `understudy people {id} --same-as {kept_as}`"
        ),
        Cause::IdReused { kept_as, .. } => {
            format!("a person and a group share nothing, so what was stored is now under `{kept_as}`")
        }
        Cause::Contradiction { fact, others } => {
            let others: Vec<String> = others.iter().map(ToString::to_string).collect();
            format!("fact {fact} contradicts [{}]; see `people`", others.join(", "))
        }
        Cause::ConfigRefused { why } => format!("{why}; the last good config stays in use"),
        Cause::TaskConfirmed { .. } => "it is confirmed; see `tasks`".into(),
        Cause::TaskExpired => "it expired before it could run".into(),
        Cause::Digest(_) => "see `digest`".into(),
        Cause::TaskNotDone { task, why, .. } => {
            format!("{}; see `tasks show {task}`", why.as_deref().unwrap_or("so the executor reported"))
        }
        Cause::Store(fault) => store_fault(*fault).into(),
        Cause::UrgentUnstored { intent } => format!("a message looks like {intent}, and cannot be stored; read the chat"),
        Cause::Restored => {
            "it knows of no reply, task, pause or `forget` since it was made; what was under way waits for you in `status`"
                .into()
        }
        Cause::ClockJumped(Jump::Back(by)) => format!("it went back by {}; see that it is right", roughly(*by)),
        Cause::ClockJumped(Jump::Ahead(by)) => {
            format!("it is {} later than when last seen; unless that much time has passed, correct it", roughly(*by))
        }
        Cause::Answer(answer) => phone::answer(answer),
        Cause::Recorded { sentence, .. } => sentence.clone(),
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

fn roughly(span: SignedDuration) -> String {
    match (span.as_hours(), span.as_mins()) {
        (hours @ 48.., _) => format!("{} days", (hours + 12) / 24),
        (2.., minutes) => format!("{} hours", (minutes + 30) / 60),
        (_, minutes) => format!("{minutes} minutes"),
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

/// Each on one marked line, so that no message can pass for a part of the alert.
pub fn quote(messages: &[Record]) -> String {
    let line = |record: &Record| match record.message.kind {
        Kind::Text => {
            let text = record.message.text.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("> {}\n", shorten(&text, LONGEST_QUOTE))
        }
        kind => format!("> [{kind}]\n"),
    };
    messages[messages.len().saturating_sub(MOST_QUOTED_MESSAGES)..].iter().map(line).collect()
}

pub fn approve_draft(chat: &Address, why: &Cause, messages: &[Record], draft: &str, code: &str) -> String {
    let (name, channel, why, said) = (&chat.handle, &chat.channel, cause(why), quote(messages));
    format!("{name} on {channel}; {why}\n{said}Draft: {draft}\nAnswer: ok {code} / no {code} / edit {code} new text")
}

pub fn approve_task(task: &Task, code: &str) -> String {
    let values: String = task.fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!("From: {}\n{values}Answer: ok {code} / no {code}", task.requester.as_deref().unwrap_or_default())
}
