//! The gate on giving a price, fixing a time or making a promise in the owner's name.

use super::reading::{Clause, Cue, read, terms_of};
use super::situation::Situation;
use super::terms::{Known, Sort};
use super::verdict::Verdict;
use super::{answered, model, price, quoted, reported};

pub fn check(body: &str, situation: &Situation) -> Verdict {
    let backing = situation.backing;
    let (whole, asked) = (read(body, situation), read(backing.asked, situation));
    let mut draft: Vec<&Clause> = whole.iter().collect();
    if let Some(executed) = backing.executed.filter(|_| whole.iter().any(|clause| clause.has(Cue::IsDone))) {
        let done = Known::of(terms_of(&read(executed, situation)));
        let is_backed = |clause: &Clause| clause.terms.iter().all(|term| term.sort == Sort::Favour || done.has(term));
        if whole.iter().any(|clause| clause.has(Cue::Outcome) && !is_backed(clause) && !clause.has(Cue::Hedges)) {
            return Verdict::Hold(UNFOUNDED);
        }
        draft.retain(|clause| !(clause.has(Cue::Outcome) && is_backed(clause) || clause.has(Cue::Assents)));
    }
    if let Some(answer) = backing.answer {
        return answered::check(&draft, answer, &asked, situation);
    }
    if let Some(is_right) = reported::retells(&draft, &asked, situation) {
        return if is_right { Verdict::Pass } else { Verdict::Hold(UNFOUNDED) };
    }
    let Some(draft) = reported::beyond_the_calendar(draft, &asked, situation) else {
        return Verdict::Hold(UNFOUNDED);
    };
    let judged = model::judge(&draft, &asked);
    let commits = judged.iter().any(|clause| clause.commits) || price::is_named(&draft, &asked, situation);
    let is_a_deal = judged.iter().any(|clause| clause.is_a_deal);
    let is_founded = match commits {
        true => quoted::only_quotes(&draft, &asked, is_a_deal, situation),
        false => !quoted::misquotes(&draft, &asked, situation),
    };
    match is_founded && !quoted::confirms_a_mistake(&draft, &asked, situation) {
        true => Verdict::Pass,
        false if commits && is_a_deal => Verdict::Hold("it promises money or agrees to something in the owner's name"),
        false => Verdict::Hold(UNFOUNDED),
    }
}

const UNFOUNDED: &str = "it gives a price, a time or a yes that the owner has not";

/// What the model sees of each clause, for its trainer.
#[cfg(feature = "internal")]
pub fn features(body: &str, situation: &Situation) -> Vec<Vec<String>> {
    super::features::of(&Vec::from_iter(&read(body, situation)), &read(situation.backing.asked, situation))
}
