//! The owner's own patterns and replies. It needs no model.

use async_trait::async_trait;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use super::draft::Agent;
use super::rule_tasks::Finder;
use crate::domain::answer::{Action, Answer, Failure};
use crate::domain::context::Context;
use crate::domain::intent::has_words;
use crate::domain::message::Side;
use crate::domain::task::request::Suggestion;
use crate::domain::text::{is_chinese, letters};
use crate::domain::words::one_or_many;

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        RegexBuilder::new(&source)
            .case_insensitive(true)
            .multi_line(true)
            .build()
            .map(Self)
            .map_err(|error| error.to_string())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Looked for in the new messages. A rule without one takes anything.
    #[serde(alias = "match")]
    pattern: Option<Pattern>,
    /// Must also be found in something that they said earlier, on any channel.
    recall: Option<Pattern>,
    /// Must also be found in a note that this person may see.
    note: Option<Pattern>,
    /// Alternatives. `{name}` is filled from a named group of any of these patterns.
    #[serde(default, deserialize_with = "one_or_many")]
    reply: Vec<String>,
    action: Option<Action>,
    /// Their named groups, and those of `pattern`, fill the fields of the group's workflow.
    #[serde(default, deserialize_with = "patterns")]
    task: Vec<Pattern>,
}

fn patterns<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Pattern>, D::Error> {
    one_or_many(deserializer)?.into_iter().map(|source| source.try_into().map_err(serde::de::Error::custom)).collect()
}

#[derive(Debug, Clone)]
pub struct Rules(pub Vec<Rule>);

impl Rules {
    /// As the owner wrote them, with nothing filled in.
    pub fn replies(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|rule| &rule.reply)
    }
}

#[async_trait]
impl Agent for Rules {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        // Rules cannot word an answer, so it goes as the owner wrote it, and says so.
        if let Some(answer) = &context.owner_answer {
            let colon = if answer.contains(is_chinese) { "：" } else { ": " };
            return Ok(Answer::new(Action::Reply, format!("{}{colon}{answer}", context.owner)));
        }
        let said: Vec<&str> = context
            .new_messages
            .iter()
            .filter(|message| has_words(message.kind, &message.text))
            .map(|message| message.text.as_str())
            .chain(context.follow_up.iter().map(|plan| plan.about.as_str()))
            .collect();
        let said = said.join("\n");
        // What no rule covers is for the owner.
        Ok(self
            .0
            .iter()
            .find_map(|rule| rule.answer(&said, context))
            .unwrap_or_else(|| Answer::new(Action::Escalate, "")))
    }
}

impl Rule {
    /// A rule with both a `pattern` and a `task` takes what it matches for a request, even with no values.
    fn suggest_tasks(&self, context: &Context) -> Vec<Suggestion> {
        let Some(workflow) = &context.workflow else { return Vec::new() };
        let patterns = self.pattern.iter().chain(&self.task).map(|Pattern(pattern)| pattern).collect();
        let said = context.new_messages.iter().filter(|message| has_words(message.kind, &message.text));
        let mut tasks =
            Finder { patterns, workflow }.tasks_in(&said.map(|message| message.text.as_str()).collect::<Vec<_>>());
        if tasks.is_empty() && self.pattern.is_some() && !self.task.is_empty() {
            tasks.push(Suggestion { confidence: 1.0, ..Suggestion::default() });
        }
        tasks
    }

    fn answer(&self, said: &str, context: &Context) -> Option<Answer> {
        let mut found: Vec<(&Regex, Captures)> = Vec::new();
        if let Some(Pattern(pattern)) = &self.pattern {
            found.push((pattern, pattern.captures(said)?));
        }
        if let Some(Pattern(recall)) = &self.recall {
            let theirs = context.recalled.iter().chain(&context.history).rev().filter(|entry| entry.side == Side::In);
            found.push((recall, theirs.into_iter().find_map(|entry| recall.captures(&entry.text))?));
        }
        if let Some(Pattern(note)) = &self.note {
            found.push((note, context.known.notes.iter().find_map(|excerpt| note.captures(&excerpt.text))?));
        }
        let tasks = self.suggest_tasks(context);
        if !tasks.is_empty() {
            return Some(Answer { tasks, ..Answer::new(Action::Reply, "") });
        } else if !self.task.is_empty() {
            return None;
        }
        let fill = |reply: &String| {
            let names = found.iter().flat_map(|(pattern, captures)| {
                pattern.capture_names().flatten().map(move |name| (name, captures.name(name)))
            });
            names.fold(reply.replace("{owner}", &context.owner), |text, (name, value)| {
                text.replace(&format!("{{{name}}}"), value.map_or("", |value| value.as_str()))
            })
        };
        let rejected = |reply: &String| context.redraft.as_ref().is_some_and(|redraft| redraft.draft == *reply);
        let last_used = |reply: &String| {
            context.history.iter().rposition(|entry| entry.side == Side::Out && letters(&entry.text) == letters(reply))
        };
        let reply = self.reply.iter().map(fill).filter(|reply| !rejected(reply)).min_by_key(last_used);
        Some(match (self.action.unwrap_or(Action::Reply), reply) {
            (action @ (Action::Reply | Action::Ask), Some(reply)) => Answer::new(action, reply),
            (Action::Reply, None) => Answer::new(Action::Escalate, ""),
            (action, _) => Answer::new(action, ""),
        })
    }
}
