//! The gate on giving a price, fixing a time or making a promise in the owner's name.

use super::answered;
use super::binding::{Clause, Cue, Force, Text, weigh};
use super::situation::Situation;
use super::terms::{Known, Sort};
use super::verdict::Verdict;
use crate::domain::lexicon::normalise;

pub fn check(body: &str, situation: &Situation) -> Verdict {
    let backing = situation.backing;
    let (draft, asked) = (Text::read(body, situation), Text::read(backing.asked, situation));
    let mut weighed = weigh(&draft, &asked, situation);
    let mut bargains = situation.phrases.bargains(&normalise(body).replace("没问题", "可以"));
    if let Some(executed) = backing.executed.filter(|_| Cue::IsDone.is_in(&draft.marked)) {
        let done = Known::of(Text::read(executed, situation).terms());
        let is_backed = |clause: &Clause| clause.terms.iter().all(|term| term.sort == Sort::Favour || done.has(term));
        let reports = |clause: &Clause| Cue::Outcome.is_in(&clause.marked) && is_backed(clause);
        weighed.retain(|(clause, _)| !reports(clause));
        bargains &= weighed.iter().any(|(clause, _)| !clause.terms.is_empty());
    }
    if let Some(answer) = backing.answer {
        return answered::check(&weighed, bargains, answer, &asked, situation);
    }
    let has = |wanted| weighed.iter().filter(move |(_, force)| *force == wanted).map(|(clause, _)| clause);
    let invents = || {
        let written = Known::of(Text::read(&backing.written.join("\n"), situation).terms());
        has(Force::Quotes).any(|clause| clause.terms.is_empty() || !clause.terms.iter().all(|term| written.has(term)))
    };
    if bargains || has(Force::Binds).next().is_some() {
        Verdict::Hold("it promises money or agrees to something in the owner's name")
    } else if has(Force::Quotes).next().is_some() && invents() {
        Verdict::Hold("it gives a price, a time or a yes that the owner has not")
    } else {
        Verdict::Pass
    }
}
