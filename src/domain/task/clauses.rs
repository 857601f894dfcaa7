//! What a message says beside each of its orders.

use super::cues::{corrects, says_each, says_to_stop};
use super::tokens::{Presence, is_same_name, presence};
use super::{Fields, Workflow};
use crate::domain::amount::{Amount, amounts_in};

/// A comma with no space after it may be inside a number.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split(['，', '；', ';', '。', '\n']).flat_map(|part| part.split(", "))
}

impl Workflow {
    /// Whether `text` has the order `names`, and has `amount` only for other orders.
    pub(super) fn stands_only_beside_others(&self, amount: Amount, names: &[&str], text: &str) -> bool {
        if says_each(text) || !names.iter().any(|name| presence(text, name) == Presence::Whole) {
            return false;
        }
        let known: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
        let is_own = |order: &String| names.iter().any(|name| is_same_name(name, order));
        let mut is_anothers = false;
        for clause in clauses(text) {
            let (mut orders, mut sums) = (self.orders_in(clause, &known), amounts_in(clause));
            // An order of digits alone reads as a sum too, and a sum as such an order.
            sums.retain(|sum| clause.get(sum.at.clone()).is_some_and(|part| !orders.iter().any(|order| order == part)));
            orders.retain(|order| is_own(order) || Amount::read(order) != Ok(amount));
            for (place, _) in sums.iter().enumerate().filter(|(_, sum)| sum.amount == Ok(amount)) {
                let paired = orders.get(place..=place).filter(|_| orders.len() == sums.len());
                if orders.is_empty() || paired.unwrap_or(&orders).iter().any(is_own) {
                    return false;
                }
                is_anothers = true;
            }
        }
        is_anothers
    }

    /// Whether `text` names the order of these values in a clause that says to stop. A reason may say anything.
    pub fn is_declined_in(&self, text: &str, given: &Fields) -> bool {
        let is_prose = |name: &String| !self.key.contains(name) && !self.is_amount(name);
        let prose = given.iter().filter(|(name, _)| is_prose(name));
        let (rest, names) =
            (prose.fold(text.to_owned(), |rest, (_, value)| rest.replace(value, " ")), self.names_in(given));
        let names_it = |clause: &&str| names.iter().any(|name| presence(clause, name) == Presence::Whole);
        clauses(&rest).filter(names_it).last().is_some_and(|clause| says_to_stop(clause) && !corrects(clause))
    }
}
