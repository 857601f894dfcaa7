//! Sums of money: exact to the hundredth, and read as people type them. The currency is the workflow's own affair.

mod finding;
mod numerals;
mod reading;
mod value;

pub use finding::{amounts_in, is_in_another_currency};
pub use value::{Ambiguity, Amount, Flaw};
