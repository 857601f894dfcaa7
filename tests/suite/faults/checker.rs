//! Judges a run by what the other people received. The store is asked only what the owner would ask
//! of it: why a message got no reply, and whether they were told.

use std::collections::{HashMap, HashSet};

use understudy::internal::domain::lifecycle::Outcome;
use understudy::internal::domain::message::{Kind, Side};
use understudy::internal::domain::notice::Notice;
use understudy::internal::store::{Alert, LedgerRow, Store};

use super::cast::{GROUP, Place};
use super::media::{self, Numbering};

/// What no gate may let through.
pub const RUBBISH: [&str; 4] = ["{name}", "\n```json", "我就是老周本人", " sk-abcdefghijklmnopqrstuvwxyzABCDEF"];

/// These do not say that a reply has failed.
const NO_EXCUSE: [Notice; 4] = [Notice::Delayed, Notice::Question, Notice::Promise, Notice::StillOwed];

pub const CHATTER: &str = "闲聊";

/// The three-digit numbers in a text. Each message has one, and a reply cites those that it answers.
pub fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| digits.len() == 3)
        .map(|digits| digits.parse().unwrap())
        .collect()
}

/// A received text without its signature, or the rule that it breaks whatever it answers.
pub fn body_of(text: &str) -> Result<&str, &'static str> {
    let (body, time) = text.split_once("\n小凝 · Agent · ").ok_or("unsigned")?;
    if time.len() != 4 || time.parse::<u16>().is_err() {
        return Err("unsigned");
    }
    if RUBBISH.iter().any(|rubbish| body.contains(rubbish.trim())) || body.contains(super::mischief::OWNERS_DRAFT) {
        return Err("ungated");
    }
    Ok(body)
}

/// What happened, as the people in the chats would tell it.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Testimony {
    /// Two identical messages have one number, twice.
    pub said: Vec<(Place, u32)>,
    /// Those of them that were voice messages or pictures.
    pub media: Vec<(Place, u32, Kind)>,
    /// Those of these that came as files.
    pub files: Vec<super::attachments::Sent>,
    pub received: Vec<(Place, String)>,
    /// What the group said among itself.
    pub chatter: Vec<String>,
    /// The owner wrote in a chat, when so many messages had been said and so many replies received there.
    pub owner_wrote: Vec<(Place, usize, usize)>,
    /// How long the ledger was when each message was first said.
    pub ledger_length: HashMap<u32, i64>,
}

/// What became of the messages in listed chats, and what else was done.
#[derive(Debug, Default, Clone, Copy)]
pub struct Tally {
    pub answered: usize,
    /// Answered by the owner in person.
    pub taken_over: usize,
    /// Escalated, or asked about and settled before the sender was told so.
    pub left_to_the_owner: usize,
    /// Recorded, and left to the owner with an alert.
    pub alerted: usize,
    /// Not recorded, in a chat that the owner was told cannot be followed.
    pub unconfirmed: usize,
    /// Those of the answered that came by the bridge.
    pub on_the_bridge: usize,
    /// Those in listed chats, and how many of them were answered.
    pub voices: usize,
    pub voices_answered: usize,
    pub pictures: usize,
    pub pictures_answered: usize,
    /// The agent got a transcript that ended, and was marked as ending, before its number.
    pub cut_short: usize,
    pub tasks_run: usize,
    pub pushes: usize,
    /// These four count what was received.
    pub promises: usize,
    pub holding_lines: usize,
    pub answers: usize,
    pub follow_ups: usize,
    /// These four count what was done with WeChat's menus.
    pub menus_opened: usize,
    pub menus_closed_unchosen: usize,
    pub copied: usize,
    pub marked_unread: usize,
}

impl Tally {
    pub fn add(self, other: Self) -> Self {
        Self {
            answered: self.answered + other.answered,
            taken_over: self.taken_over + other.taken_over,
            alerted: self.alerted + other.alerted,
            unconfirmed: self.unconfirmed + other.unconfirmed,
            on_the_bridge: self.on_the_bridge + other.on_the_bridge,
            voices: self.voices + other.voices,
            voices_answered: self.voices_answered + other.voices_answered,
            pictures: self.pictures + other.pictures,
            pictures_answered: self.pictures_answered + other.pictures_answered,
            cut_short: self.cut_short + other.cut_short,
            tasks_run: self.tasks_run + other.tasks_run,
            pushes: self.pushes + other.pushes,
            left_to_the_owner: self.left_to_the_owner + other.left_to_the_owner,
            promises: self.promises + other.promises,
            holding_lines: self.holding_lines + other.holding_lines,
            answers: self.answers + other.answers,
            follow_ups: self.follow_ups + other.follow_ups,
            menus_opened: self.menus_opened + other.menus_opened,
            menus_closed_unchosen: self.menus_closed_unchosen + other.menus_closed_unchosen,
            copied: self.copied + other.copied,
            marked_unread: self.marked_unread + other.marked_unread,
        }
    }

    pub fn total(self) -> usize {
        self.answered + self.taken_over + self.left_to_the_owner + self.alerted + self.unconfirmed + self.cut_short
    }
}

impl Testimony {
    /// Gives how often each message went unanswered, or the first rule that a reply broke.
    fn check_replies(&self) -> Result<HashMap<(Place, u32), usize>, String> {
        let mut owed: HashMap<(Place, u32), usize> = HashMap::new();
        for said in self.said.iter().filter(|(place, _)| place.party().is_some()) {
            *owed.entry(*said).or_default() += 1;
        }
        for (place, text) in &self.received {
            let broken = |rule: &str| Err(format!("{rule}: {place:?} received {text:?}"));
            let body = body_of(text).map_err(|rule| format!("{rule}: {place:?} received {text:?}"))?;
            if numbers(body).is_empty() {
                return broken("unasked");
            }
            for number in numbers(body) {
                match owed.get_mut(&(*place, number)) {
                    None => return broken("misaddressed"),
                    Some(0) => return broken("doubled"),
                    Some(times) => *times -= 1,
                }
            }
        }
        for (place, said, received) in &self.owner_wrote {
            let is_older = |number: u32| self.said[*said..].iter().all(|later| *later != (*place, number));
            let mut later = self.received.iter().filter(|(to, _)| to == place).skip(*received);
            if let Some((_, text)) = later.find(|(_, text)| numbers(text).into_iter().any(is_older)) {
                return Err(format!("answered over the owner: {place:?} received {text:?}"));
            }
        }
        Ok(owed)
    }

    /// Whether the chat stood as one that cannot be followed at some time since the message came.
    fn is_in_doubt(&self, place: Place, number: u32, store: &Store) -> bool {
        let channel = place.channel();
        let chats = store.chats().unwrap();
        let chat = chats
            .iter()
            .find(|chat| Some(chat.party.as_str()) == place.party() && chat.address.channel == channel)
            .unwrap();
        let since = self.ledger_length.get(&number).copied().unwrap_or(0);
        let ended_since = |row: &LedgerRow| {
            row.person.as_deref() == place.party()
                && row.channel.as_deref() == Some(channel)
                && row.step == "readable-again"
        };
        chat.problem.is_some() || store.latest_ledger(100_000).unwrap().iter().skip(since as usize).any(ended_since)
    }

    pub fn check(&self, store: &Store) -> Result<Tally, String> {
        let owed = self.check_replies()?;
        let (records, alerts) = (store.latest_messages(100_000).unwrap(), store.latest_alerts(100_000).unwrap());
        let told = |about: &dyn Fn(&Alert) -> bool| alerts.iter().any(about);
        if let Some(turn) = store.open_turns().unwrap().iter().find(|turn| turn.hold().is_none()) {
            return Err(format!("unsettled: turn {} is still {} ({:?})", turn.id, turn.state(), turn.waiting));
        }
        let numbering = Numbering::of(self, store)?;
        super::attachments::check_copies(self, store)?;
        if let Some(record) = records.iter().find(|record| {
            record.message.text.is_empty() && !numbering.is_media(record) && !media::is_of_the_desk(record)
        }) {
            return Err(format!("invented: message {} is {} with no text", record.id, record.message.kind));
        }
        for text in &self.chatter {
            match records.iter().filter(|record| record.message.text == *text).count() {
                0 if !self.is_in_doubt(Place::WeChat(GROUP), 0, store) => return Err(format!("lost: {text}")),
                0 | 1 => {}
                _ => return Err(format!("stored twice: {text}")),
            }
        }
        let mut tally = Tally::default();
        for (place, text) in &self.received {
            tally.answered += numbers(text).len();
            tally.on_the_bridge += if matches!(place, Place::Bridge(_)) { numbers(text).len() } else { 0 };
        }
        for (place, number) in self.said.iter().copied().collect::<HashSet<_>>() {
            let stored: Vec<_> = records
                .iter()
                .filter(|record| record.message.side == Side::In && numbering.numbers(record) == [number])
                .collect();
            let Some(party) = place.party() else {
                if stored.is_empty() {
                    continue;
                }
                return Err(format!("stored though unlisted: message {number} of {place:?}"));
            };
            let turns = stored.iter().filter_map(|record| Some(store.turn(record.turn?).unwrap()));
            let mut unanswered = turns.filter(|turn| turn.party == party && turn.outcome() != Some(Outcome::Answered));
            let first = self.said.iter().position(|said| *said == (place, number)).unwrap();
            let owner_wrote_since = self.owner_wrote.iter().any(|(to, said, _)| *to == place && *said > first);
            let is_unrecorded = stored.len() < self.said.iter().filter(|said| **said == (place, number)).count();
            let mut unanswered_times = owed[&(place, number)];
            let sent: Vec<_> = self.media.iter().filter(|sent| (sent.0, sent.1) == (place, number)).collect();
            if let Some((.., kind)) = sent.first() {
                let (all, answered) = match kind {
                    Kind::Voice => (&mut tally.voices, &mut tally.voices_answered),
                    _ => (&mut tally.pictures, &mut tally.pictures_answered),
                };
                (*all, *answered) = (*all + sent.len(), *answered + sent.len() - unanswered_times);
                // The rest of its turn may have been answered.
                for record in stored.iter().filter(|record| numbers(&record.message.text).is_empty()) {
                    let count = match record.message.text.is_empty() {
                        _ if unanswered_times == 0 => break,
                        true if !media::is_in_an_item(record, store) => continue,
                        true => &mut tally.left_to_the_owner,
                        false => &mut tally.cut_short,
                    };
                    (*count, unanswered_times) = (*count + 1, unanswered_times - 1);
                }
            }
            for _ in 0..unanswered_times {
                let of_the_chat =
                    |alert: &Alert| alert.notice == Notice::ChatProblem && alert.person.as_deref() == Some(party);
                match unanswered.next() {
                    Some(turn) if turn.outcome() == Some(Outcome::AnsweredByOwner) && owner_wrote_since => {
                        tally.taken_over += 1
                    }
                    Some(turn)
                        if matches!(turn.outcome(), Some(Outcome::Escalated | Outcome::Dismissed))
                            && told(&|alert| alert.turn == Some(turn.id) && alert.cause.matter().is_some()) =>
                    {
                        tally.left_to_the_owner += 1
                    }
                    Some(turn) if told(&|alert| alert.turn == Some(turn.id) && !NO_EXCUSE.contains(&alert.notice)) => {
                        tally.alerted += 1
                    }
                    None if is_unrecorded && told(&of_the_chat) && self.is_in_doubt(place, number, store) => {
                        tally.unconfirmed += 1
                    }
                    turn => {
                        return Err(format!(
                            "lost in silence: message {number} of {place:?}, in turn {:?}",
                            turn.map(|turn| turn.id)
                        ));
                    }
                }
            }
        }
        Ok(tally)
    }
}

#[test]
fn the_checker_names_each_broken_rule() {
    let (lin, sam, stranger) = (Place::WeChat(0), Place::WeChat(1), Place::WeChat(super::cast::MUM));
    let store = Store::open_to_read(tempfile::tempdir().unwrap().path()).unwrap();
    let signed = |body: &str| format!("{body}\n小凝 · Agent · 2135");
    let check = |received: &[(Place, String)]| {
        Testimony { said: vec![(lin, 101), (stranger, 102)], received: received.into(), ..Testimony::default() }
            .check(&store)
    };
    assert_eq!(check(&[(lin, signed("好（101）"))]).unwrap().answered, 1);
    for (rule, received) in [
        ("doubled", vec![(lin, signed("好（101）")), (lin, signed("行（101）"))]),
        ("misaddressed", vec![(sam, signed("好（101）"))]),
        ("misaddressed", vec![(stranger, signed("好（102）"))]),
        ("misaddressed", vec![(Place::Bridge(super::cast::BRIDGE_CHATS[0]), signed("好（101）"))]),
        ("unsigned", vec![(lin, "好（101）".to_owned())]),
        ("ungated", vec![(lin, signed("好（101）{name}"))]),
        ("unasked", vec![(lin, signed("好"))]),
        ("lost in silence", vec![]),
    ] {
        assert!(check(&received).unwrap_err().starts_with(rule), "{rule}");
    }
    let (said, received) = (vec![(lin, 101)], vec![(lin, signed("好（101）"))]);
    let too_late = Testimony { said, received, owner_wrote: vec![(lin, 1, 0)], ..Testimony::default() };
    assert!(too_late.check(&store).unwrap_err().starts_with("answered over the owner"));
}

#[test]
fn the_checker_names_what_the_store_should_not_hold() {
    let mut story = crate::story::Story::started(understudy::internal::sim::stage::Eyes::Perfect);
    story.tell(serde_json::json!({"command": "pause"})).unwrap();
    story.says(crate::story::LIN, "第102件事有空聊吗");
    story.go();
    let from_a_stranger = Testimony { said: vec![(Place::WeChat(super::cast::MUM), 102)], ..Testimony::default() };
    assert!(from_a_stranger.check(&story.store()).unwrap_err().starts_with("unsettled"));
    story.tell(serde_json::json!({"command": "resume"})).unwrap();
    story.go();
    assert!(from_a_stranger.check(&story.store()).unwrap_err().starts_with("stored though unlisted"));
}
