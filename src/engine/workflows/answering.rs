//! A sender's answer to the daemon's question, where it takes no agent to read it.

use anyhow::Result;

use super::decisions::{answered_by, near_miss_in, needs_the_daemons_answer, prompted};
use super::exchange::Exchange;
use super::tasks::void_prompts;
use crate::domain::answer::Answer;
use crate::domain::courtesy::is_only_courtesy;
use crate::domain::history::Record;
use crate::domain::ids::TaskId;
use crate::domain::message::{Kind, Message};
use crate::domain::task::cues::{may_change_a_request, says_to_stop};
use crate::domain::task::decision::{Decision, Wish, bare};
use crate::domain::task::request::Suggestion;
use crate::domain::task::tokens::codes_in;
use crate::domain::task::{Task, TaskState, Topic};
use crate::domain::turn::Turn;

/// As in `是 #2 那个` or `the first, T-1002`. More words may say something else.
const MOST_LETTERS_OF_A_CHOICE: usize = 10;

impl Exchange<'_> {
    /// The very phrase counts for nothing if it is spoken or shown.
    fn why_it_does_not_count(&self) -> String {
        let is_untyped = |Record { message, .. }: &Record| {
            message.kind != Kind::Text && near_miss_in(self.scope, self.party, message).is_some()
        };
        if self.messages.iter().any(is_untyped) { self.wording.needs_typing() } else { self.wording.needs_the_phrase() }
    }

    pub fn ask_again(&mut self) -> Result<()> {
        for task in prompted(self.scope, self.party, self.turn.chat, self.sender())? {
            self.say(self.why_it_does_not_count());
            self.show(&task);
        }
        let asked = self.asked().map(|asked| asked.tasks.clone()).unwrap_or_default();
        self.open_tasks(|task| asked.contains(&task.id))?.iter().for_each(|task| self.show(task));
        Ok(())
    }

    /// An answer that has changed nothing is told so, with the tasks as they stand and the phrases that count.
    /// `has_nothing` if the agent has no reply of its own.
    pub fn answer_what_changed_nothing(&mut self, has_nothing: bool) -> Result<()> {
        let (scope, party, chat, text) = (self.scope, self.party, self.turn.chat, self.text());
        let (mut tasks, mut is_due, mut stops) = (Vec::<Task>::new(), has_nothing, says_to_stop(&text));
        for Record { message, .. } in &self.messages {
            tasks.extend(answered_by(scope, party, chat, message)?);
            is_due |= needs_the_daemons_answer(scope, party, chat, message)?;
            stops |= near_miss_in(scope, party, message) == Some(Wish::Cancel);
        }
        tasks.sort_by_key(|task| task.id);
        tasks.dedup_by_key(|task| task.id);
        if tasks.is_empty() || !self.given.is_empty() || !(stops || is_due && self.is_silent()) {
            return Ok(());
        }
        self.say(if stops { self.wording.how_to_cancel(&tasks) } else { self.wording.nothing_changed() });
        for task in &mut tasks {
            // A confirmation that crosses this reply may be of what they think they have changed.
            if may_change_a_request(&text) {
                void_prompts(scope, task)?;
                scope.store.save_task(task)?;
            }
            self.show(task);
        }
        Ok(())
    }

    /// Takes an answer to "which one?" that only picks tasks, and gives whether it was one.
    pub fn take_choice(&mut self, suggestions: &mut Vec<Suggestion>) -> Result<bool> {
        let (Some(asked), Some(last), text) = (self.asked().cloned(), self.messages.last().cloned(), self.text())
        else {
            return Ok(false);
        };
        let numbers: Vec<TaskId> =
            text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter_map(|word| word.parse().ok()).collect();
        let is_picked = |task: &Task| numbers.contains(&task.id) || self.workflow.is_named_in(&text, task);
        let picked = self.open_tasks(|task| asked.tasks.contains(&task.id) && is_picked(task))?;
        let only_picks = bare(&text).chars().filter(|c| !c.is_ascii_digit()).count()
            <= MOST_LETTERS_OF_A_CHOICE * picked.len()
            && !says_to_stop(&text)
            && !text.contains(['不', '别', '?', '？'])
            && suggestions
                .iter()
                .all(|one| one.fields.keys().all(|name| one.value(name).is_none() || self.workflow.key.contains(name)))
            && codes_in(&text).len() <= picked.len();
        match asked.topic {
            _ if picked.is_empty() || !only_picks => return Ok(false),
            Topic::Values | Topic::Confirmation => return Ok(false),
            // A misheard number would call off another task.
            Topic::WhichToCancel if self.messages.iter().any(|record| record.message.doubtful) => return Ok(false),
            Topic::WhichToConfirm => {
                self.say(self.why_it_does_not_count());
                picked.iter().for_each(|task| self.show(task));
                self.acquit(&[last.id])?;
                suggestions.clear();
            }
            Topic::WhichToCancel => {
                let tasks = picked.iter().map(|task| (task.id, None)).collect();
                self.take_decision(&Decision { wish: Wish::Cancel, tasks }, &last, false)?;
                suggestions.clear();
            }
            Topic::WhichToChange => {
                let pending =
                    self.asking.iter().flat_map(|turn| &turn.notes).flat_map(Answer::suggestions).next().cloned();
                let for_task = |task: &Task| Suggestion { id: Some(task.id), ..pending.clone().unwrap_or_default() };
                *suggestions = picked.iter().map(for_task).collect();
            }
        }
        Ok(true)
    }

    /// Their words as the values that they were asked for.
    pub fn bare_answers(&self) -> Result<Vec<Suggestion>> {
        let was_heard = self.asking.as_ref().is_some_and(Turn::is_attempted);
        let Some(asked) = self.asked().filter(|asked| asked.topic == Topic::Values && was_heard) else {
            return Ok(Vec::new());
        };
        let is_a_value = |record: &&Record| {
            let (message, words) = (&record.message, self.words_of(record));
            near_miss_in(self.scope, self.party, message).is_none()
                && !is_only_courtesy(&Message { text: words.clone(), ..message.clone() })
                && !words.is_empty()
                && !says_to_stop(&words)
                && !words.ends_with(['?', '？', '吗'])
        };
        let Some(text) = self.messages.iter().find(is_a_value).map(|record| self.words_of(record)) else {
            return Ok(Vec::new());
        };
        let tasks = self.open_tasks(|task| task.state == TaskState::NeedInfo && asked.tasks.contains(&task.id))?;
        let answers = tasks.iter().filter_map(|task| self.workflow.answer_in(&text, task));
        // With no id, it is taken for all that were asked together, or else the sender is asked which.
        Ok(answers.take(1).map(|one| if tasks.len() == 1 { one } else { Suggestion { id: None, ..one } }).collect())
    }
}
