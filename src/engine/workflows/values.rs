//! Giving tasks the values that an agent suggests.

use anyhow::Result;

use super::authority::refuse_if_past_a_limit;
use super::exchange::Exchange;
use super::tasks;
use crate::domain::cause::Cause;
use crate::domain::history::{Author, Record};
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::without_mentions;
use crate::domain::task::cues::{asks_for_more, says_each};
use crate::domain::task::decision::number_in;
use crate::domain::task::events::Happened;
use crate::domain::task::request::{Attachment, Objection, Said, Suggestion, Values};
use crate::domain::task::{Fields, Task, TaskState, Topic};
use crate::engine::memory::GROUP_LINES;

/// The orders beyond these are named as left out.
const MOST_AT_ONCE: usize = 20;

/// What earlier tasks make of a request.
enum Standing {
    /// With the part that it is of its key.
    Free(u32),
    Repeats(Box<Task>),
}

impl Exchange<'_> {
    pub fn take_values(&mut self, suggestions: &[Suggestion]) -> Result<()> {
        let around = self.scope.store.history(&self.party.id, GROUP_LINES + self.messages.len())?;
        let written = |records: &mut dyn Iterator<Item = &Record>, only_if_sure: bool| {
            let messages = records.map(|record| &record.message).filter(|message| !(only_if_sure && message.doubtful));
            // A quote on a screen can only be read, and never copied.
            let texts = messages.flat_map(|message| {
                message.quote.iter().filter(move |_| !(only_if_sure && message.approximate)).chain([&message.text])
            });
            // No value runs on from one message into the next.
            texts.map(|text| without_mentions(text, &self.party.mention)).collect::<Vec<_>>().join("\n|\n")
        };
        let texts = [false, true].map(|only_if_sure| {
            let earlier = written(&mut around.iter().filter(|record| record.author != Author::Agent), only_if_sure);
            (written(&mut self.messages.iter(), only_if_sure), earlier)
        });
        let [said, sure] = texts.each_ref().map(|(new, earlier)| Said { new, earlier });
        for suggestion in suggestions.iter().take(MOST_AT_ONCE) {
            self.take_suggestion(suggestion, [said, sure], suggestions.len() == 1)?;
        }
        Ok(())
    }

    /// `sure` is the part of what was `said` that cannot have been misheard or misread.
    fn take_suggestion(&mut self, suggestion: &Suggestion, [said, sure]: [Said; 2], is_alone: bool) -> Result<()> {
        let workflow = self.workflow;
        let check = || {
            let mut values = workflow.check(suggestion, said);
            workflow.doubt_numbers(&mut values, suggestion, sure);
            values
        };
        let values = check();
        let given = &values.accepted;
        let own = self.open_tasks(|task| task.is_by(self.sender()) && !self.shown.contains(&task.id))?;
        // A number beside a whole other key is more likely part of a reason or an order.
        let typed = self.messages.iter().rev().filter(|_| is_alone && workflow.key_of(given).is_none());
        let named = typed.filter_map(|record| number_in(&record.message.text)).next().or(suggestion.id);
        let asked_together = self.asked_together(given, &own);
        if named.is_none() && asked_together.len() > 1 {
            return asked_together.into_iter().try_for_each(|task| self.give(Some(task), check(), suggestion));
        }
        let (is_told, names_an_order) = (named.is_none() && is_alone, !workflow.names_in(given).is_empty());
        // Patterns find an order whatever is said of it.
        let is_declined = self.turn.progress.by_rules && workflow.is_declined_in(said.new, given);
        let task = match workflow.attach(given, named, &own) {
            Attachment::To(task) if is_declined && workflow.is_named_in(said.new, task) => {
                self.covered.extend(workflow.names_in(&task.fields).into_iter().map(str::to_owned));
                self.show(task);
                return Ok(());
            }
            _ if is_declined => return Ok(()),
            Attachment::To(task) => Some(task.clone()),
            Attachment::New | Attachment::NewOr(_) if is_told && self.tell_if_only_named(given)? => return Ok(()),
            Attachment::New => None,
            Attachment::NewOr(_) if !is_alone && names_an_order => None,
            Attachment::Unclear(candidates) | Attachment::NewOr(candidates) => {
                self.covered.extend(given.values().cloned());
                self.ask_which(Topic::WhichToChange, &candidates);
                return Ok(());
            }
        };
        self.give(task, values, suggestion)
    }

    /// The tasks of the daemon's last question, if these values answer it for each. An amount may be their total.
    fn asked_together(&self, given: &Fields, own: &[Task]) -> Vec<Task> {
        let is_for_each = self.workflow.amount_in(given).is_none() || says_each(&self.text());
        let is_shared = self.workflow.names_in(given).is_empty() && is_for_each;
        let asked = self.asked().filter(|asked| asked.topic == Topic::Values && is_shared);
        let lacks_one = |task: &&Task| given.keys().any(|name| !task.fields.contains_key(name));
        own.iter()
            .filter(|task| asked.is_some_and(|asked| asked.tasks.contains(&task.id)))
            .filter(lacks_one)
            .cloned()
            .collect()
    }

    /// An order that has a task, with too little beside it to be a request, gets how that stands.
    fn tell_if_only_named(&mut self, given: &Fields) -> Result<bool> {
        let names = self.workflow.names_in(given);
        if names.len() < given.len() || self.workflow.key_of(given).is_some() || asks_for_more(&self.text()) {
            return Ok(false);
        }
        let mut known = self.scope.store.tasks_called(self.workflow, &names)?;
        known.retain(|task| task.is_known_to(self.party) && task.state.holds_its_key());
        if !known.is_empty() {
            self.say(self.wording.stands(&names.join(" "), &known));
            self.covered.extend(names.into_iter().map(str::to_owned));
        }
        Ok(!known.is_empty())
    }

    fn give(&mut self, task: Option<Task>, mut values: Values, suggestion: &Suggestion) -> Result<()> {
        let (scope, workflow, none) = (self.scope, self.workflow, Fields::new());
        let old = task.as_ref().map_or(&none, |task| &task.fields);
        let mut fields = values.over(old, suggestion);
        fields.retain(|name, _| workflow.fields.iter().any(|field| field.name == *name));
        self.covered.extend([old, &fields].into_iter().flat_map(|fields| workflow.names_in(fields)).map(str::to_owned));
        let quoted = values.refused.iter().filter(|(_, why)| matches!(why, Objection::Misfit(_)));
        self.covered.extend(quoted.filter_map(|(name, _)| suggestion.value(name)));
        let task = match (self.standing_of(&fields, task.as_ref())?, task) {
            (Standing::Repeats(existing), task) => return self.take_repeat(&existing, &fields, task),
            (_, None) if fields.is_empty() => {
                let refused =
                    workflow.fields.iter().filter_map(|field| Some((field, values.refused.get(&field.name)?)));
                for (field, objection) in refused.filter(|(_, objection)| **objection != Objection::Unsure) {
                    self.say(self.wording.objection(field, objection));
                }
                self.say(self.wording.not_understood());
                return Ok(());
            }
            (_, Some(task)) if task.fields == fields => task,
            (Standing::Free(part), task) => {
                let begin = || scope.store.begin_task(&workflow.id, self.turn, self.name(), scope.now());
                let mut task = task.map_or_else(begin, Ok)?;
                task.part = part;
                self.change(&mut task, fields, values.refused.keys().cloned().collect())?;
                task
            }
        };
        // The task asks for these to be typed, so they are not left out.
        let doubted = values.refused.iter().filter(|(_, why)| matches!(why, Objection::Doubtful));
        self.covered.extend(doubted.filter_map(|(name, _)| suggestion.value(name)));
        self.objections.extend(values.refused.into_iter().map(|(field, objection)| (task.id, field, objection)));
        self.show(&task);
        Ok(())
    }

    fn change(&mut self, task: &mut Task, fields: Fields, doubted: Vec<String>) -> Result<()> {
        let (scope, workflow) = (self.scope, self.workflow);
        let source = (Some(self.name()), self.messages.last().map(|record| record.id));
        for (field, old) in task.fields.iter().filter(|(name, old)| fields.get(*name) != Some(old)) {
            let change = Happened::Changed { field: field.clone(), old: old.clone(), new: fields.get(field).cloned() };
            tasks::record(scope, task, source, change)?;
        }
        self.given.extend(
            fields.iter().filter(|(name, new)| task.fields.get(*name) != Some(new)).map(|(_, new)| new.clone()),
        );
        tasks::void_prompts(scope, task)?;
        tasks::withdraw_confirmation(task);
        let next = if workflow.missing(&fields).is_empty() { TaskState::WaitConfirm } else { TaskState::NeedInfo };
        (task.key, task.amount, task.progress.lookup) = (workflow.key_of(&fields), workflow.amount_in(&fields), None);
        (task.fields, task.progress.key_fields) = (fields, workflow.key.clone());
        tasks::step(scope, task, next, Actor::Machine, Some(TaskStep::Values { turn: self.turn.id, doubted }))?;
        scope.store.name_task(workflow, task)?;
        refuse_if_past_a_limit(scope, workflow, task).map(drop)
    }

    fn take_repeat(&mut self, existing: &Task, fields: &Fields, own: Option<Task>) -> Result<()> {
        if existing.is_known_to(self.party) {
            self.say(self.wording.repeated(&self.workflow.names_in(fields).join(" "), existing));
        } else {
            self.say(self.wording.passed_on());
            self.alerts.push(Cause::OthersTask { task: existing.id });
        }
        let Some(mut task) = own else { return Ok(()) };
        tasks::cancel(
            self.scope,
            &mut task,
            (None, None),
            TaskStep::Repeat { turn: self.turn.id, repeats: existing.id },
        )?;
        self.show(&task);
        Ok(())
    }

    /// Whether these values ask again for a task other than their `own`.
    fn standing_of(&self, fields: &Fields, own: Option<&Task>) -> Result<Standing> {
        let Some(key) = self.workflow.key_of(fields) else { return Ok(Standing::Free(0)) };
        let mut others = self.scope.store.keyed_tasks(self.workflow, &key, &self.scope.config.workflows)?;
        others.retain(|other| own.is_none_or(|own| own.id != other.id));
        let (mut same, rest): (Vec<Task>, _) = others.into_iter().partition(|other| other.key.as_ref() == Some(&key));
        same.extend(self.workflow.repeated_among(fields, rest));
        let amount = self.workflow.amount_in(fields);
        let is_further = self.workflow.amount.is_some()
            && (own.is_some_and(|own| own.part > 0 && own.key.as_ref() == Some(&key))
                || self.has_asked_for_more(own)?
                || same.iter().all(|done| done.amount.zip(amount).is_some_and(|(done, asked)| done != asked)));
        let part = same.iter().map(|done| done.part + 1).max().unwrap_or(0);
        same.retain(|other| !is_further || other.state != TaskState::Executed || !other.is_known_to(self.party));
        Ok(same.pop().map_or(Standing::Free(part), |existing| Standing::Repeats(existing.into())))
    }

    /// In this turn, or in the one that left their `own` task incomplete.
    fn has_asked_for_more(&self, own: Option<&Task>) -> Result<bool> {
        let began = self.asking.as_ref().filter(|turn| own.is_some_and(|own| turn.progress.tasks.contains(&own.id)));
        let before = began.map(|turn| self.scope.store.messages_of(turn.id)).transpose()?.unwrap_or_default();
        Ok(before.iter().chain(&self.messages).any(|record| asks_for_more(&record.message.text)))
    }
}
