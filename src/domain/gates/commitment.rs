//! The gate on promising money, or agreeing to something, in the owner's name.

use super::clauses::clauses;
use super::situation::Situation;
use super::verdict::Verdict;

pub fn check(plain: &str, situation: &Situation) -> Verdict {
    let phrases = situation.phrases;
    // 没问题 holds the word for asking, which is a hedge.
    let binds = |clause: &str| phrases.promises(clause) && !phrases.hedges(&clause.replace("没问题", ""));
    if clauses(plain).any(binds) || phrases.bargains(&plain.replace("没问题", "可以")) {
        Verdict::Hold("it promises money or agrees to something in the owner's name")
    } else {
        Verdict::Pass
    }
}
