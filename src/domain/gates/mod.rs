//! The checks that every draft passes before it leaves.

mod address;
mod answered;
mod clauses;
mod commitment;
mod features;
mod honesty;
mod model;
mod outright;
mod phrases;
mod price;
mod privacy;
mod quantities;
mod quoted;
mod reading;
mod reported;
mod reversal;
mod review;
mod situation;
mod statements;
mod structure;
mod tables;
mod terminology;
mod terms;
mod time;
mod variation;
mod verdict;

#[cfg(feature = "internal")]
pub use commitment::features as commitment_features;
pub use phrases::Phrases;
pub use review::{Cleared, Review, review};
pub use situation::{Backing, Busy, Situation, Voice};
pub use verdict::{Gate, Verdict};

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::domain::message::Address;
    use crate::domain::policy::Relationship;
    use crate::domain::signature::tests::{draft, identity};

    pub fn review_of(body: &str) -> Review {
        let identity = identity();
        let situation = Situation {
            voice: Voice::Agent,
            backing: Backing::default(),
            identity: &identity,
            phrases: &Phrases::new(&identity),
            now: jiff::civil::date(2026, 12, 25).at(21, 35, 0, 0),
            relationship: Some(Relationship::Friend),
            call: &[],
            never_call: &[],
            banned: &[],
            conversation: &[],
            recent: &[],
            max_length: 600,
        };
        review(&draft(body), &situation)
    }

    #[test]
    fn approval_lifts_a_hold_but_not_a_block() {
        let to = Address { channel: "wechat".into(), handle: "a".into(), group: false };
        let goes = |body, approved| review_of(body).clear(&to, approved).is_some();
        assert!(goes("我问一下老周再回你。", false));
        assert!(!goes("老周明天转你500块", false) && goes("老周明天转你500块", true));
        assert!(!goes("密码是 hunter2024", true));
        assert!(!goes("我是老周本人", true));
    }
}
