//! One person's messages from every channel, as one stream.

use std::collections::HashMap;

use jiff::Timestamp;

use super::codes;
use super::intent::{Classification, Intent};
use super::media::{Media, Unopened};
use super::message::{Address, Kind, Message};
use super::words::word_enum;
use crate::domain::ids::{MessageId, TurnId};

word_enum! {
    pub enum Author {
        Them = "them",
        Owner = "owner",
        Agent = "agent",
    }
}

/// A stored message.
#[derive(Debug, Clone)]
pub struct Record {
    pub id: MessageId,
    pub address: Address,
    pub author: Author,
    pub message: Message,
    pub classification: Option<Classification>,
    pub recalled: bool,
    pub turn: Option<TurnId>,
    pub media: Option<Media>,
}

impl Record {
    pub fn unopened(&self) -> Option<Unopened> {
        if let Some(Media::Unopened(why)) = self.media { Some(why) } else { None }
    }

    /// Whether its text is what the recogniser found in a picture.
    pub fn is_read_from_a_picture(&self) -> bool {
        self.message.kind == Kind::Image && matches!(self.media, Some(Media::Shown | Media::Opened))
    }

    /// A picture cannot be masked, so one that shows a verification code goes to no agent.
    pub fn has_a_picture_to_show(&self) -> bool {
        self.media == Some(Media::Shown)
            && !self.message.text.contains(codes::MASK)
            && self.classification.is_none_or(|found| found.intent != Intent::VerificationCode)
    }
}

/// Sorts by time. A chat whose times are coarse keeps its order on screen, which is the order of ids.
pub fn merge(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_key(|record| record.id);
    let mut latest: HashMap<Address, Timestamp> = HashMap::new();
    let mut timed: Vec<(Timestamp, Record)> = Vec::new();
    for record in records {
        let so_far = latest.entry(record.address.clone()).or_insert(record.message.at);
        *so_far = record.message.at.max(*so_far);
        timed.push((if record.message.approximate { *so_far } else { record.message.at }, record));
    }
    timed.sort_by_key(|(at, _)| *at);
    timed.into_iter().map(|(_, record)| record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::message::Side;

    fn record(id: i64, channel: &str, second: i64) -> Record {
        let message = Message::new(
            id.to_string(),
            Side::In,
            Kind::Text,
            "十个字十个字十个字十".into(),
            Timestamp::from_second(second).unwrap(),
        );
        Record {
            id: MessageId(id),
            address: Address { channel: channel.into(), handle: "a".into(), group: false },
            author: Author::Them,
            message: Message { approximate: channel == "wechat", ..message },
            classification: None,
            recalled: false,
            turn: None,
            media: None,
        }
    }

    #[test]
    fn merging_keeps_screen_order_and_sorts_exact_times() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let records = (0..30).map(|id| record(id, ["wechat", "imessage"][random.usize(..2)], random.i64(0..100)));
            let (screen, exact): (Vec<_>, Vec<_>) =
                merge(records.collect()).into_iter().partition(|record| record.message.approximate);
            assert_eq!(screen.len() + exact.len(), 30);
            assert!(screen.is_sorted_by_key(|record| record.id));
            assert!(exact.is_sorted_by_key(|record| record.message.at));
        }
    }

    #[test]
    fn channels_interleave_by_time() {
        let merged = merge(vec![record(1, "wechat", 10), record(2, "wechat", 30), record(3, "imessage", 20)]);
        assert_eq!(merged.iter().map(|record| record.id.0).collect::<Vec<_>>(), [1, 3, 2]);
    }
}
