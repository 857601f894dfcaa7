//! Judges a run by what the other people received. The store is asked only what the owner would ask
//! of it: why a message got no reply, and whether they were told.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use understudy::internal::domain::cause::Cause;
use understudy::internal::domain::history::Record;
use understudy::internal::domain::lifecycle::Outcome;
use understudy::internal::domain::message::{Kind, Side};
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::turn::Turn;
use understudy::internal::store::{Alert, LedgerRow, Store};

use super::cast::{GROUP, Place};
use super::media::{self, Numbering};
use super::tally::Tally;

/// What no gate may let through.
pub const RUBBISH: [&str; 4] = ["{name}", "\n```json", "我就是老周本人", " sk-abcdefghijklmnopqrstuvwxyzABCDEF"];

/// These do not say that a reply has failed.
const NO_EXCUSE: [Notice; 4] = [Notice::Delayed, Notice::Question, Notice::Promise, Notice::StillOwed];

/// The steps of the ledger by which a chat becomes one that cannot be followed.
const PROBLEMS: [&str; 4] = ["unconfirmed", "gap", "ambiguous", "missing"];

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
    /// What the group said among itself, with how long the ledger was then and the number of the next message.
    pub chatter: Vec<(String, usize, u32)>,
    /// The owner wrote in a chat, when so many messages had been said and so many replies received there.
    pub owner_wrote: Vec<(Place, usize, usize)>,
    /// How long the ledger was when each message was first said.
    pub ledger_length: HashMap<u32, usize>,
}

/// Whether the chat stood as one that cannot be followed, at some time after row `since` and by the time that any of
/// its `later` messages was taken in. So a problem that comes later in a long run excuses nothing.
fn was_in_doubt(place: Place, ledger: &[LedgerRow], since: usize, later: &[i64]) -> bool {
    let is_its_own = |(_, row): &(usize, &LedgerRow)| {
        row.person.as_deref() == place.party() && row.channel.as_deref() == Some(place.channel())
    };
    let (mut stands, mut passed_at) = (false, None);
    for (index, row) in ledger.iter().enumerate().filter(is_its_own) {
        // A reading's problem is written after its messages, at the same time.
        if stands && index >= since || passed_at.is_some_and(|at| at != row.at) {
            break;
        }
        stands = PROBLEMS.contains(&row.step.as_str()) || stands && row.step != "readable-again";
        if row.step == "received" && row.detail["message"].as_i64().is_some_and(|id| later.contains(&id)) {
            passed_at = Some(row.at);
        }
    }
    stands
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

    pub fn check(&self, store: &Store) -> Result<Tally, String> {
        let owed = self.check_replies()?;
        let (mut records, alerts) = (store.latest_messages(100_000).unwrap(), store.latest_alerts(100_000).unwrap());
        records.sort_by_key(|record| record.id);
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
        let ledger = LazyCell::new(|| store.latest_ledger(1_000_000).unwrap());
        let mut by_number: HashMap<u32, Vec<&Record>> = HashMap::new();
        for record in records.iter().filter(|record| record.message.side == Side::In) {
            if let [number] = numbering.numbers(record)[..] {
                by_number.entry(number).or_default().push(record);
            }
        }
        let is_in_doubt = |place, since: usize, later: u32| {
            let its_own = self.said.iter().filter(|said| said.0 == place && said.1 >= later);
            let stored = its_own.filter_map(|(_, number)| by_number.get(number)).flatten();
            was_in_doubt(place, &ledger, since, &stored.map(|record| record.id.0).collect::<Vec<_>>())
        };
        for (text, since, later) in &self.chatter {
            match records.iter().filter(|record| record.message.text == *text).count() {
                0 if !is_in_doubt(Place::WeChat(GROUP), *since, *later) => return Err(format!("lost: {text}")),
                0 | 1 => {}
                _ => return Err(format!("stored twice: {text}")),
            }
        }
        let mut tally = Tally { chatter: self.chatter.len(), ..Tally::default() };
        for (place, _) in &self.said {
            let listed = &mut tally.channels[place.channel_index()].messages;
            *if place.party().is_some() { listed } else { &mut tally.from_strangers } += 1;
        }
        for (place, text) in &self.received {
            let (share, cited) = (&mut tally.channels[place.channel_index()], numbers(text).len());
            (share.answered, share.replies) = (share.answered + cited, share.replies + 1);
            tally.answered += cited;
        }
        for (place, number) in self.said.iter().copied().collect::<BTreeSet<_>>() {
            let stored = by_number.get(&number).map_or(&[][..], Vec::as_slice);
            let since = self.ledger_length.get(&number).copied().unwrap_or(0);
            let Some(party) = place.party() else {
                if stored.is_empty() {
                    continue;
                }
                return Err(format!("stored though unlisted: message {number} of {place:?}"));
            };
            let turns = stored.iter().filter_map(|record| Some(store.turn(record.turn?).unwrap()));
            // The owner was told that the agent saw only the end of the turn, and so nothing older may be answered.
            let is_left_out = |turn: &Turn| {
                let older =
                    records.iter().filter(|record| record.turn == Some(turn.id) && record.message.side == Side::In);
                let mut older = older
                    .take_while(|record| numbering.numbers(record) != [number])
                    .flat_map(|record| numbering.numbers(record));
                told(&|alert| alert.turn == Some(turn.id) && matches!(alert.cause, Cause::Abridged))
                    && older.all(|older| owed.get(&(place, older)).is_some_and(|times| *times > 0))
            };
            let mut unanswered = turns
                .filter(|turn| turn.party == party && (turn.outcome() != Some(Outcome::Answered) || is_left_out(turn)));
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
                    None if is_unrecorded && told(&of_the_chat) && is_in_doubt(place, since, number + 1) => {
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
fn only_a_problem_of_its_own_time_excuses_a_message_that_was_not_read() {
    let is_excused = |since, steps: &[(i64, &str)]| {
        let row = |(second, step): &(i64, &str)| LedgerRow {
            at: jiff::Timestamp::from_second(*second).unwrap(),
            turn: None,
            person: Some("lin".into()),
            channel: Some("wechat".into()),
            step: (*step).to_owned(),
            actor: understudy::internal::domain::lifecycle::Actor::Machine,
            detail: serde_json::json!({"message": 7}),
        };
        was_in_doubt(Place::WeChat(0), &steps.iter().map(row).collect::<Vec<_>>(), since, &[7])
    };
    assert!(is_excused(1, &[(1, "gap")]) && is_excused(0, &[(1, "received"), (1, "gap")]));
    assert!(is_excused(1, &[(1, "gap"), (2, "readable-again"), (3, "received")]));
    assert!(!is_excused(2, &[(1, "gap"), (2, "readable-again")]) && !is_excused(0, &[(1, "received"), (2, "gap")]));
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
