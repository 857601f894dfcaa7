//! `people`: what is known of someone, and the owner's corrections to it.

use anyhow::Result;
use serde_json::json;

use super::invocation::{Ending, Invocation};
use crate::daemon::owner::{Command, Correction};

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
    remove_fact: Vec<i64>,
    /// Mark a disputed fact as right
    #[arg(long, value_name = "ID", requires = "person")]
    confirm_fact: Vec<i64>,
    /// Replace the summary
    #[arg(long, value_name = "TEXT", requires = "person")]
    summary: Option<String>,
    /// Say that this person is the RELATION of OTHER
    #[arg(long, num_args = 2, value_names = ["RELATION", "OTHER"], requires = "person")]
    relate: Vec<String>,
    /// Drop this person's relation to OTHER
    #[arg(long, value_name = "OTHER", requires = "person")]
    unrelate: Vec<String>,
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
    };
    if let Some(person) = arguments.person.clone().filter(|_| correction != Correction::default()) {
        crate::control::request(&invocation.config()?, &Command::Correct { person, correction })?;
    }
    let (config, store) = invocation.config_and_store()?;
    let parties = arguments
        .person
        .as_deref()
        .map_or_else(|| Ok(config.parties.iter().collect()), |id| config.party(id).map(|party| vec![party]))?;
    for party in parties {
        let relationship = store.relationship(&party.id)?.0.or(party.relationship);
        let ((summary, state), facts, relations) =
            (store.summary_and_stance(&party.id)?, store.facts(&party.id)?, store.relations(&party.id)?);
        let channels: Vec<&str> = party.addresses.iter().map(|address| address.channel.as_str()).collect();
        let value = json!({
            "id": party.id, "group": party.group, "relationship": relationship, "mode": party.mode, "channels": channels,
            "profile": party.profile, "summary": summary, "state": state, "facts": facts, "relations": relations,
        });
        invocation.out.item(&value, || {
            let standing = relationship
                .map_or(if party.group { "group" } else { "no relationship set" }, |relationship| relationship.word());
            let mut lines = vec![format!("{} ({standing}; {}; {})", party.id, party.mode, channels.join(", "))];
            if arguments.person.is_some() {
                let notes = [
                    ("profile", &party.profile),
                    ("summary", &summary.unwrap_or_default()),
                    ("goal", &state.goal),
                    ("stance", &state.stance),
                    ("tone", &state.tone),
                ];
                lines.extend(
                    notes.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("  {name}: {text}")),
                );
                lines.extend(state.promises.iter().map(|promise| format!("  promised: {promise}")));
                for fact in &facts {
                    let source = fact.message.map_or_else(|| "from you".to_owned(), |id| format!("from message {id}"));
                    lines.push(format!(
                        "  fact {}: {} ({source}{})",
                        fact.id,
                        fact.text,
                        if fact.disputed { ", disputed" } else { "" }
                    ));
                }
                lines.extend(
                    relations
                        .iter()
                        .map(|link| format!("  {} is the {} of {}", link.person, link.relation, link.other)),
                );
            }
            lines.join("\n")
        })?;
    }
    Ok(Ending::Done)
}
