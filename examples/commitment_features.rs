//! Prints what the model of commitments sees, for `scripts/train_commitments.py`.
//!
//! Each line of the input is a sender's message, a tab and a draft. Each line of the output is a JSON list of the
//! features of each clause.

use understudy::internal::domain::gates::{Backing, Phrases, Situation, Voice, commitment_features};
use understudy::internal::domain::signature::Identity;

fn main() -> anyhow::Result<()> {
    let owners = ["老周", "Zhou", "Sam"].map(|owner| Identity { owner: owner.into(), agent: "小凝".into() });
    let owners = owners.map(|identity| (Phrases::new(&identity), identity));
    for (number, line) in std::io::stdin().lines().enumerate() {
        let line = line?;
        let Some((asked, draft)) = line.split_once('\t') else { anyhow::bail!("line {} has no tab", number + 1) };
        // One in three keeps Zhou as a word, as when a reply spells the name otherwise than the config.
        let is_named = |owner: &str| draft.contains(owner) && (owner != "Zhou" || !number.is_multiple_of(3));
        let named = owners.iter().find(|(_, identity)| is_named(&identity.owner));
        let (phrases, identity) = named.unwrap_or(&owners[0]);
        let situation = Situation {
            identity,
            phrases,
            now: jiff::civil::date(2026, 5, 20).at(14, 15, 0, 0),
            relationship: None,
            call: &[],
            never_call: &[],
            banned: &[],
            conversation: &[],
            recent: &[],
            max_length: usize::MAX,
            voice: Voice::Agent,
            backing: Backing { asked, ..Backing::default() },
        };
        println!("{}", serde_json::to_string(&commitment_features(draft, &situation))?);
    }
    Ok(())
}
