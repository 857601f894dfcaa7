//! The `[[workflows]]` tables.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::file::{File, WorkflowEntry};
use crate::domain::policy::Party;
use crate::domain::task::decision::bare;
use crate::domain::task::{Approval, Field, Workflow};
use crate::domain::words::Period;
use crate::executor;

pub type Executors = BTreeMap<String, executor::Settings>;

pub fn gather(file: &File, parties: &[Party], folder: &Path) -> Result<(Vec<Workflow>, BTreeMap<String, Executors>)> {
    let (mut workflows, mut executors) = (Vec::<Workflow>::new(), BTreeMap::new());
    for entry in &file.workflows {
        let mut add = || {
            for id in &entry.groups {
                let group = parties.iter().find(|party| party.group && party.id == *id);
                ensure!(
                    !group.with_context(|| format!("no group has the id `{id}`"))?.mention.is_empty(),
                    "the group `{id}` needs a `mention`"
                );
                ensure!(
                    !workflows.iter().any(|other| other.parties.contains(id)),
                    "the group `{id}` already has a workflow"
                );
            }
            ensure!(!entry.groups.is_empty() || !entry.people.is_empty(), "it needs `groups` or `people`");
            for id in &entry.people {
                ensure!(
                    parties.iter().any(|party| !party.group && party.id == *id),
                    "`people` has `{id}`, which is not the id of a listed person"
                );
                ensure!(
                    !workflows.iter().any(|other| other.parties.contains(id)),
                    "the person `{id}` already has a workflow"
                );
            }
            for id in &entry.readers {
                ensure!(parties.iter().any(|party| party.id == *id), "`readers` has `{id}`, which is nobody's id");
                ensure!(
                    !entry.people.contains(id),
                    "`{id}` is in `people`, who learn only of their own tasks, and so cannot be in `readers`"
                );
            }
            workflows.push(entry.workflow(file)?);
            ensure!(
                executors.insert(entry.id.clone(), entry.executors(parties, folder)?).is_none(),
                "its id is used twice"
            );
            Ok(())
        };
        add().with_context(|| format!("workflow `{}`", entry.id))?;
    }
    Ok((workflows, executors))
}

/// By workflow id.
pub fn lookups(file: &File, folder: &Path) -> Result<BTreeMap<String, executor::Lookup>> {
    let mut lookups = BTreeMap::new();
    for (id, mut lookup) in file.workflows.iter().filter_map(|entry| Some((entry.id.clone(), entry.lookup.clone()?))) {
        lookup.complete(folder).context("lookup").with_context(|| format!("workflow `{id}`"))?;
        lookups.insert(id, lookup);
    }
    Ok(lookups)
}

impl WorkflowEntry {
    fn workflow(&self, file: &File) -> Result<Workflow> {
        ensure!(!self.fields.is_empty(), "it needs `fields`");
        let amount = self.amount.as_ref().map(|rules| &rules.field);
        ensure!(amount.is_none() || amount != self.route_by.as_ref(), "the amount's `field` cannot also be `route_by`");
        ensure!(self.replies_per_hour != Some(0), "`replies_per_hour` must be at least 1");
        for name in
            self.key.iter().chain(amount).chain(&self.route_by).chain(self.labels.keys()).chain(self.patterns.keys())
        {
            ensure!(self.fields.contains(name), "`{name}` is not one of its `fields`");
        }
        let phrases: Vec<String> = self.confirm.iter().chain(&self.cancel).map(|phrase| bare(phrase)).collect();
        ensure!(
            !self.confirm.is_empty() && !phrases.contains(&String::new()),
            "`confirm` and `cancel` need phrases with words in them"
        );
        let (confirms, cancels) = phrases.split_at(self.confirm.len());
        ensure!(!confirms.iter().any(|phrase| cancels.contains(phrase)), "one phrase both confirms and cancels");
        let min_confidence = self.min_confidence.unwrap_or(0.7);
        ensure!((0.0..=1.0).contains(&min_confidence), "`min_confidence` must be from 0 to 1");
        let field = |name: &String| {
            let field = Field {
                name: name.clone(),
                label: self.labels.get(name).unwrap_or(name).clone(),
                choices: self.executors.keys().filter(|_| self.route_by.as_ref() == Some(name)).cloned().collect(),
                pattern: self.patterns.get(name).cloned(),
            };
            field.compiled().with_context(|| format!("patterns.{name}")).map(|_| field)
        };
        // An approver may be a WeChat nickname, or an iMessage handle as people type them.
        let handles = self.approvers.iter().filter_map(|typed| super::parties::imessage_handle(typed, file).ok());
        Ok(Workflow {
            id: self.id.clone(),
            name: self.name.clone().unwrap_or_else(|| self.id.clone()),
            parties: [&self.groups[..], &self.people].concat(),
            readers: self.readers.clone(),
            amount: self.amount.clone(),
            replies_per_hour: self.replies_per_hour.unwrap_or(600),
            fields: self.fields.iter().map(field).collect::<Result<_>>()?,
            key: if self.key.is_empty() { &self.fields } else { &self.key }.clone(),
            route_by: self.route_by.clone(),
            confirm: self.confirm.clone(),
            cancel: self.cancel.clone(),
            approval: self.approval.unwrap_or(Approval::Owner),
            approvers: handles.filter(|handle| handle.contains(['+', '@'])).chain(self.approvers.clone()).collect(),
            min_confidence,
            expire: self.expire.unwrap_or(Period::seconds(86_400)).0,
        })
    }

    fn executors(&self, parties: &[Party], folder: &Path) -> Result<Executors> {
        ensure!(!self.executors.is_empty(), "it needs a [workflows.executors.NAME] table");
        ensure!(self.route_by.is_some() || self.executors.len() == 1, "with several executors it needs `route_by`");
        let mut executors = self.executors.clone();
        for (name, settings) in &mut executors {
            settings.complete(folder).with_context(|| format!("executors.{name}"))?;
            let is_listed = |id: &String| parties.iter().any(|party| party.id == *id && !party.group);
            ensure!(
                settings.person.iter().all(is_listed),
                "executors.{name}: `person` is not the id of a listed person"
            );
        }
        Ok(executors)
    }
}
