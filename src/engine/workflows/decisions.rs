//! Which messages in a workflow's chat bear on tasks: confirmations, cancellations and answers.

use anyhow::Result;

use crate::domain::courtesy::is_only_courtesy;
use crate::domain::history::Record;
use crate::domain::ids::ChatId;
use crate::domain::intent::{Classification, Intent, is_own_words};
use crate::domain::message::{Kind, Message, Side};
use crate::domain::policy::{Party, without_mentions};
use crate::domain::task::cues::{asks_how_it_stands, corrects, may_change_a_request, says_to_stop};
use crate::domain::task::decision::{Decision, Wish};
use crate::domain::task::tokens::codes_in;
use crate::domain::task::{Task, TaskState, Topic};
use crate::domain::text::mentions;
use crate::domain::turn::Turn;
use crate::domain::{codes, distress};
use crate::engine::scope::Scope;

/// Two programs that answer one another are not followed further than this.
const MOST_MISSES: u32 = 3;

pub fn decision_in(scope: &Scope, party: &Party, message: &Message) -> Option<Decision> {
    let workflow = scope.config.workflow_of(&party.id).filter(|_| message.kind == Kind::Text)?;
    workflow.decision_in(&message.text, &party.mention)
}

fn count_decisions(scope: &Scope, party: &Party, messages: &[Record]) -> usize {
    messages.iter().filter_map(|record| decision_in(scope, party, &record.message)).count()
}

/// What a message seems to wish, if it is short of the phrase that decides: a bare "ok", or the phrase spoken aloud.
pub fn near_miss_in(scope: &Scope, party: &Party, message: &Message) -> Option<Wish> {
    let workflow = scope.config.workflow_of(&party.id)?;
    let is_said = message.side == Side::In && !message.history && is_own_words(message.kind, &message.text);
    let may_be = is_said && decision_in(scope, party, message).is_none();
    may_be.then(|| workflow.near_miss_in(&message.text, &party.mention)).flatten()
}

/// The tasks whose prompt has gone, and that `sender` could confirm.
pub fn prompted(scope: &Scope, party: &Party, chat: ChatId, sender: Option<&str>) -> Result<Vec<Task>> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(Vec::new()) };
    let mut tasks = Vec::new();
    for task in scope.store.tasks_in_states(&[TaskState::WaitConfirm])? {
        if task.chat == chat && task.workflow == workflow.id && workflow.may_decide(sender, &task) {
            let replies = task.progress.prompts.iter().map(|turn| scope.store.reply_of(*turn));
            if replies.collect::<Result<Vec<_>>>()?.iter().any(Option::is_some) {
                tasks.push(task);
            }
        }
    }
    Ok(tasks)
}

/// The turn in which the daemon asked `sender` something, if they have said nothing since that has been dealt with.
pub fn asking_turn(scope: &Scope, party: &Party, chat: ChatId, sender: Option<&str>) -> Result<Option<Turn>> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(None) };
    let latest = scope.store.last_turns_with(chat, sender)?.into_iter().rfind(|turn| !turn.is_undecided());
    let now = scope.store.believed(scope.now())?;
    Ok(latest.filter(|turn| {
        turn.progress.asked.as_ref().is_some_and(|asked| asked.misses < MOST_MISSES)
            && (turn.is_open() || turn.is_attempted())
            && now <= turn.created_at + workflow.expire
    }))
}

fn topic_asked(scope: &Scope, party: &Party, chat: ChatId, sender: Option<&str>) -> Result<Option<Topic>> {
    Ok(asking_turn(scope, party, chat, sender)?.and_then(|turn| turn.progress.asked).map(|asked| asked.topic))
}

/// The sender's unconfirmed tasks that `message` may be meant to change or call off: those that they were just asked
/// about, or else any, if it corrects or says to stop.
pub fn answered_by(scope: &Scope, party: &Party, chat: ChatId, message: &Message) -> Result<Vec<Task>> {
    let (sender, text) = (message.sender.as_deref(), without_mentions(&message.text, &party.mention));
    let is_for_us = party.is_addressed_by(&message.text) || mentions(&text).is_empty();
    let Some(workflow) = scope.config.workflow_of(&party.id).filter(|_| is_for_us) else { return Ok(Vec::new()) };
    if !is_own_words(message.kind, &message.text)
        || is_only_courtesy(&Message { text: text.clone(), ..message.clone() })
        || decision_in(scope, party, message).is_some()
    {
        return Ok(Vec::new());
    }
    let mut tasks = scope.store.tasks_in_states(&[TaskState::NeedInfo, TaskState::WaitConfirm])?;
    tasks.retain(|task| task.chat == chat && task.workflow == workflow.id && task.is_by(sender));
    if tasks.is_empty() {
        return Ok(tasks);
    }
    let asked = asking_turn(scope, party, chat, sender)?.and_then(|turn| turn.progress.asked).map(|asked| asked.tasks);
    let (named, objects) = (scope.store.tasks_named_in(workflow, &text)?, says_to_stop(&text) || corrects(&text));
    tasks.retain(|task| match &asked {
        _ if !named.is_empty() && named.iter().all(|other| other.id != task.id) => false,
        Some(asked) if named.is_empty() => asked.contains(&task.id),
        Some(asked) => objects || asked.contains(&task.id),
        None => objects,
    });
    Ok(tasks)
}

/// Whether no reply of an agent's will do for `message`, since it could leave the sender thinking that a task has
/// changed when it has not.
pub fn needs_the_daemons_answer(scope: &Scope, party: &Party, chat: ChatId, message: &Message) -> Result<bool> {
    let (tasks, text) = (answered_by(scope, party, chat, message)?, without_mentions(&message.text, &party.mention));
    let may_change = || may_change_a_request(&text) && (corrects(&text) || !asks_how_it_stands(&text));
    Ok(!tasks.is_empty() && says_to_stop(&text)
        || tasks.iter().any(|task| task.state == TaskState::WaitConfirm)
            && (may_change() || !party.is_addressed_by(&message.text)))
}

/// Only those count whose sender has a prompt or a question to answer.
fn count_near_misses<'a>(
    scope: &Scope,
    party: &Party,
    chat: ChatId,
    messages: impl IntoIterator<Item = &'a Message>,
) -> Result<usize> {
    let mut count = 0;
    for message in messages.into_iter().filter(|message| near_miss_in(scope, party, message).is_some()) {
        let sender = message.sender.as_deref();
        let is_asked = topic_asked(scope, party, chat, sender)?.is_some_and(|topic| topic != Topic::Confirmation);
        count += usize::from(is_asked || !prompted(scope, party, chat, sender)?.is_empty());
    }
    Ok(count)
}

/// Money is a workflow's daily business, a confirm phrase may look like a mere "ok", and a reason may speak of a
/// verification code. What then begins no task goes to the owner after all.
pub fn intent_of(scope: &Scope, party: &Party, message: &Message, classification: Option<Classification>) -> Intent {
    let intent = classification.map_or(Intent::Other, |found| found.intent);
    if scope.config.workflow_of(&party.id).is_none() {
        return intent;
    }
    // A store that cannot be read leaves a message as urgent as it looks.
    let lacks_values = || {
        let is_theirs = |task: &Task| task.party == party.id && task.is_by(message.sender.as_deref());
        scope.store.tasks_in_states(&[TaskState::NeedInfo]).is_ok_and(|tasks| tasks.iter().any(is_theirs))
    };
    let holds_no_code = || !message.text.contains(codes::MASK);
    let may_be_a_request = || !codes_in(&message.text).is_empty() || lacks_values();
    match intent {
        _ if decision_in(scope, party, message).is_some() => Intent::Request,
        Intent::Money => Intent::Request,
        Intent::VerificationCode if holds_no_code() && !distress::is_in(&message.text) && may_be_a_request() => {
            Intent::Request
        }
        Intent::Closing if message.kind == Kind::Text && lacks_values() => Intent::Other,
        intent => intent,
    }
}

/// These count without a mention: a decision or a near miss, the answer to a question, words right after a
/// decision, which may take it back, and a further order right after a request.
pub fn bears_on_a_task(scope: &Scope, party: &Party, chat: ChatId, message: &Message) -> Result<bool> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(false) };
    if decision_in(scope, party, message).is_some() && !scope.store.latest_tasks_in(chat, 1)?.is_empty() {
        return Ok(true);
    }
    let sender = message.sender.as_deref();
    let is_for_us =
        is_own_words(message.kind, &message.text) && mentions(&message.text).is_empty() && !is_only_courtesy(message);
    if count_near_misses(scope, party, chat, [message])? > 0
        || is_for_us && topic_asked(scope, party, chat, sender)?.is_some()
        || !answered_by(scope, party, chat, message)?.is_empty()
    {
        return Ok(true);
    }
    for turn in
        scope.store.unsettled_from(chat, sender)?.iter().filter(|turn| turn.is_open() && !turn.progress.accepts_no_more)
    {
        let said = scope.store.messages_of(turn.id)?;
        let codes: Vec<String> = said.iter().flat_map(|record| codes_in(&record.message.text)).collect();
        if count_decisions(scope, party, &said) > 0
            || is_for_us && !workflow.orders_in(&message.text, &codes).is_empty()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether whatever `sender` says next may change or stop a task of theirs.
pub fn has_a_task_under_way(scope: &Scope, party: &Party, chat: ChatId, sender: Option<&str>) -> Result<bool> {
    let is_theirs = |task: &Task| task.chat == chat && task.is_by(sender);
    Ok(scope.config.workflow_of(&party.id).is_some() && scope.store.open_tasks()?.iter().any(is_theirs))
}

/// What a turn's messages have to do with tasks, before any agent has read them.
#[derive(Default)]
pub struct Bearing {
    /// It decides or holds one, or answers its prompt, so the daemon answers whatever else it says.
    pub is_due: bool,
    /// It says nothing else, so it needs no agent.
    pub is_all: bool,
}

pub fn bearing(scope: &Scope, party: &Party, turn: &Turn, messages: &[Record]) -> Result<Bearing> {
    if scope.config.workflow_of(&party.id).is_none() {
        return Ok(Bearing::default());
    }
    let open = scope.store.open_tasks()?;
    let (mut is_due, mut is_all) = (false, !messages.is_empty());
    for Record { id, message, classification, .. } in messages {
        let decides = decision_in(scope, party, message).is_some();
        // A customer's thanks need no answer, since their task waits for the owner anyway.
        let holds = party.group
            && open.iter().map(|task| &task.progress).any(|progress| {
                [&progress.held_by, &progress.unweighed, &progress.disputed_by].iter().any(|words| words.contains(id))
            });
        let is_idle = intent_of(scope, party, message, *classification) == Intent::Closing;
        let answers = needs_the_daemons_answer(scope, party, turn.chat, message)?;
        is_due |= decides || holds || answers;
        is_all &=
            decides || (holds || answers) && is_idle || count_near_misses(scope, party, turn.chat, [message])? > 0;
    }
    Ok(Bearing { is_due, is_all })
}
