//! `people`: what is known of someone, and the owner's corrections to it.

use anyhow::Result;

use super::invocation::{Ending, Invocation};
use crate::domain::ids::FactId;
use crate::engine::{Command, Correction};
use crate::views::people::PersonDetail;
use crate::views::replies::Corrected;

#[derive(clap::Subcommand)]
enum Action {
    /// Print recent chats that are not listed, as entries to paste into the config
    Suggest,
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// With none, everyone is listed
    person: Option<String>,
    /// Remember a fact
    #[arg(long, value_name = "TEXT", requires = "person")]
    add_fact: Vec<String>,
    /// Drop a fact
    #[arg(long, value_name = "ID", requires = "person")]
    remove_fact: Vec<FactId>,
    /// Mark a disputed fact as right
    #[arg(long, value_name = "ID", requires = "person")]
    confirm_fact: Vec<FactId>,
    /// Replace the summary
    #[arg(long, value_name = "TEXT", requires = "person")]
    summary: Option<String>,
    /// Say that this person is the RELATION of OTHER
    #[arg(long, num_args = 2, value_names = ["RELATION", "OTHER"], requires = "person")]
    relate: Vec<String>,
    /// Drop this person's relation to OTHER
    #[arg(long, value_name = "OTHER", requires = "person")]
    unrelate: Vec<String>,
    /// Say that FORMER, an id that is not listed, was this same person or group, and join their histories
    #[arg(long, value_name = "FORMER", requires = "person")]
    same_as: Option<String>,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    if let Some(Action::Suggest) = arguments.action {
        return super::suggest::run(invocation);
    }
    let related =
        arguments.relate.as_chunks::<2>().0.iter().map(|[relation, other]| (other.clone(), Some(relation.clone())));
    let correction = Correction {
        relations: related.chain(arguments.unrelate.into_iter().map(|other| (other, None))).collect(),
        add_facts: arguments.add_fact,
        remove_facts: arguments.remove_fact,
        confirm_facts: arguments.confirm_fact,
        summary: arguments.summary,
        same_as: arguments.same_as,
    };
    if let Some(person) = arguments.person.clone().filter(|_| correction != Correction::default()) {
        crate::control::request::<Corrected>(&invocation.config()?, &Command::Correct { person, correction })?;
    }
    let (config, store) = invocation.config_and_store()?;
    let parties = arguments
        .person
        .as_deref()
        .map_or_else(|| Ok(config.parties.iter().collect()), |id| config.party(id).map(|party| vec![party]))?;
    for party in parties {
        let person = PersonDetail::read(&store, party)?;
        invocation.out.item(&person, || {
            let details = if arguments.person.is_some() { details(&person) } else { Vec::new() };
            [vec![heading(&person)], details].concat().join("\n")
        })?;
    }
    Ok(Ending::Done)
}

fn heading(person: &PersonDetail) -> String {
    let unset = if person.group { "group" } else { "no relationship set" };
    let standing = person.relationship.map_or(unset, |relationship| relationship.word());
    format!("{} ({standing}; {}; {})", person.id, person.mode, person.channels.join(", "))
}

fn details(PersonDetail { profile, summary, agent_notes, facts, relations, .. }: &PersonDetail) -> Vec<String> {
    let texts = [
        ("profile", profile.as_str()),
        ("summary", summary.as_deref().unwrap_or_default()),
        ("goal", &agent_notes.goal),
        ("stance", &agent_notes.stance),
        ("tone", &agent_notes.tone),
    ];
    let texts = texts.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("  {name}: {text}"));
    let promises = agent_notes.promises.iter().map(|promise| format!("  promised: {promise}"));
    let facts = facts.iter().map(|fact| {
        let source = fact.message.map_or_else(|| "from you".to_owned(), |id| format!("from message {id}"));
        format!("  fact {}: {} ({source}{})", fact.id, fact.text, if fact.disputed { ", disputed" } else { "" })
    });
    let relations =
        relations.iter().map(|link| format!("  {} is the {} of {}", link.person, link.relation, link.other));
    texts.chain(promises).chain(facts).chain(relations).collect()
}
