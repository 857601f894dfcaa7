//! One turn's dealings with tasks, and the one reply that the daemon writes for them.

use anyhow::Result;

use super::decisions::asking_turn;
use super::telling::{Words, wording};
use crate::domain::cause::Cause;
use crate::domain::history::Record;
use crate::domain::ids::TaskId;
use crate::domain::policy::{Mode, Party, without_mentions};
use crate::domain::task::request::Objection;
use crate::domain::task::{Asked, Task, TaskState, Topic, Workflow};
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::wording::tasks::Wording;

pub struct Exchange<'a> {
    pub scope: &'a Scope<'a>,
    pub turn: &'a Turn,
    pub workflow: &'a Workflow,
    pub party: &'a Party,
    pub wording: Wording<'a>,
    pub messages: Vec<Record>,
    /// The turn whose question they may be answering.
    pub asking: Option<Turn>,
    /// The tasks that the reply ends with, each as it stands when all is done.
    pub shown: Vec<TaskId>,
    /// The values that were refused, by task and field.
    pub objections: Vec<(TaskId, String, Objection)>,
    /// The orders that the reply accounts for, whether or not they have a task.
    pub covered: Vec<String>,
    /// The values that tasks have newly got.
    pub given: Vec<String>,
    /// For the owner.
    pub alerts: Vec<Cause>,
    lines: Vec<String>,
    which: Option<(Topic, Vec<TaskId>)>,
}

/// What the turn is to keep and to say.
pub struct Reply {
    pub words: Option<Words>,
    pub tasks: Vec<TaskId>,
    pub says_more: bool,
    pub asked: Option<Asked>,
    pub awaits_a_lookup: bool,
    /// It was a request, or part of one.
    pub has_values: bool,
    pub alerts: Vec<Cause>,
}

impl<'a> Exchange<'a> {
    pub fn new(scope: &'a Scope, turn: &'a Turn, workflow: &'a Workflow, party: &'a Party) -> Result<Self> {
        Ok(Self {
            scope,
            turn,
            workflow,
            party,
            wording: wording(scope, workflow, party),
            messages: scope.store.messages_of(turn.id)?,
            asking: asking_turn(scope, party, turn.chat, turn.sender.as_deref())?,
            shown: Vec::new(),
            objections: Vec::new(),
            covered: Vec::new(),
            given: Vec::new(),
            alerts: Vec::new(),
            lines: Vec::new(),
            which: None,
        })
    }

    pub fn sender(&self) -> Option<&'a str> {
        self.turn.sender.as_deref()
    }

    /// What the statement calls the sender.
    pub fn name(&self) -> &'a str {
        self.sender().unwrap_or(&self.party.id)
    }

    pub fn words_of(&self, record: &Record) -> String {
        without_mentions(&record.message.text, &self.party.mention)
    }

    /// All that they said in this turn, without the mentions.
    pub fn text(&self) -> String {
        self.messages.iter().map(|record| self.words_of(record)).collect::<Vec<_>>().join("\n")
    }

    pub fn is_addressed(&self) -> bool {
        self.messages.iter().any(|record| self.party.is_addressed_by(&record.message.text))
    }

    pub fn asked(&self) -> Option<&Asked> {
        self.asking.as_ref()?.progress.asked.as_ref()
    }

    pub fn is_silent(&self) -> bool {
        self.lines.is_empty() && self.shown.is_empty()
    }

    pub fn say(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    pub fn show(&mut self, task: &Task) {
        if !self.shown.contains(&task.id) {
            self.shown.push(task.id);
        }
    }

    pub fn ask_which(&mut self, topic: Topic, tasks: &[&Task]) {
        self.say(self.wording.which(tasks));
        self.which = Some((topic, tasks.iter().map(|task| task.id).collect()));
    }

    pub fn open_tasks(&self, chosen: impl Fn(&Task) -> bool) -> Result<Vec<Task>> {
        let mut tasks = self.scope.store.open_tasks()?;
        tasks.retain(|task| task.chat == self.turn.chat && task.workflow == self.workflow.id && chosen(task));
        Ok(tasks)
    }

    pub fn finish(mut self) -> Result<Reply> {
        let (store, says_more) = (self.scope.store, !self.lines.is_empty());
        let looks_up = self.scope.config.lookups.contains_key(&self.workflow.id) && self.turn.mode >= Mode::Review;
        let (mut incomplete, mut complete) = (Vec::new(), Vec::new());
        for id in &self.shown {
            let task = store.task(*id)?;
            match task.state {
                TaskState::NeedInfo => {
                    let own = self.objections.iter().filter(|(task, ..)| task == id);
                    let objections: Vec<_> = own.map(|(_, field, objection)| (field.as_str(), objection)).collect();
                    self.lines.push(self.wording.question(&task, &objections));
                    incomplete.push(task.id);
                }
                TaskState::WaitConfirm => complete.push(task),
                TaskState::Cancelled if task.progress.refused.is_some() && self.shown.len() > 1 => self.lines.push(
                    self.wording.stands(&self.workflow.names_in(&task.fields).join(" "), std::slice::from_ref(&task)),
                ),
                _ => self.lines.push(self.wording.standing(&task)),
            }
        }
        let awaits_a_lookup = looks_up && complete.iter().any(|task| task.progress.lookup.is_none());
        for task in &mut complete {
            match awaits_a_lookup {
                true => task.progress.prompt_due = Some(self.turn.id),
                false => task.progress.prompts.push(self.turn.id),
            }
            store.save_task(task)?;
        }
        complete.retain(|_| !awaits_a_lookup);
        let prompt = prompt_for(self.scope, self.workflow, self.party, &complete)?;
        let with = |prompt: &str| format!("{}\n{prompt}", self.lines.join("\n")).trim().to_owned();
        let words =
            Some(Words { whole: with(&prompt.whole), own: with(&prompt.own) }).filter(|words| !words.own.is_empty());
        let misses = if !self.given.is_empty() || self.is_addressed() {
            0
        } else {
            self.asked().map_or(0, |asked| asked.misses + 1)
        };
        let questions =
            [(Topic::Values, incomplete), (Topic::Confirmation, complete.iter().map(|task| task.id).collect())];
        let asked = self.which.into_iter().chain(questions).find(|(_, tasks)| !tasks.is_empty());
        let asked = asked.map(|(topic, tasks)| Asked { topic, tasks, misses });
        let has_values = !self.given.is_empty() || !self.covered.is_empty();
        Ok(Reply { has_values, words, tasks: self.shown, says_more, asked, awaits_a_lookup, alerts: self.alerts })
    }
}

pub fn prompt_for(scope: &Scope, workflow: &Workflow, party: &Party, tasks: &[Task]) -> Result<Words> {
    let (wording, mut whole, mut own) = (wording(scope, workflow, party), String::new(), String::new());
    for task in tasks {
        let mut siblings = scope.store.siblings_of(workflow, task)?;
        siblings.retain(|other| other.is_known_to(party));
        whole += &wording.to_check(task, &siblings, true);
        own += &wording.to_check(task, &siblings, false);
    }
    let ending = if tasks.is_empty() { String::new() } else { wording.how_to_confirm(tasks) };
    Ok(Words { whole: whole + &ending, own: own + &ending })
}
