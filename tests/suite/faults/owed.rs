//! Judges promises, holding lines, the owner's answers and follow-ups by what the agent and the owner meant, and by
//! what was received. The daemon's own detector of promises has no say.

use understudy::internal::domain::cause::Cause;
use understudy::internal::domain::follow_up::{FollowUp, FollowUpStatus};
use understudy::internal::domain::ids::{FollowUpId, MessageId, QuestionId, TurnId};
use understudy::internal::domain::lifecycle::Outcome;
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::question::Question;
use understudy::internal::domain::turn::{Errand, Turn};
use understudy::internal::store::{Alert, Store};

use super::cast::{GROUP, Place};
use super::checker::{Testimony, body_of, numbers};
use super::media::Numbering;
use super::tally::Tally;

/// With each of these, and with nothing else, the agent gives its word.
pub const PROMISES: [&str; 6] = [
    "我问一下老周再回你。",
    "好，我会转告他的。",
    "等他回来我就告诉他。",
    "你的意思我一定转达。",
    "I'll ask him and get back to you.",
    "I will pass that on.",
];
pub const HOLDING_LINE: &str = "这条要老周本人来回，已经给他记下了。";
/// An answer or a follow-up has a number above this, and a message one below.
pub const FIRST_ERRAND: u32 = 700;
pub const PROACTIVE: [&str; 6] = ["lin", "sam", "li", "kim", "ana", "tom"];

/// Whether a text answers no message.
pub fn is_errand(text: &str) -> bool {
    text.starts_with(HOLDING_LINE) || numbers(text).iter().any(|number| *number > FIRST_ERRAND)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// The turn that the daemon said would carry it.
    Answer(TurnId),
    /// The turn whose reply came with it.
    Agent(TurnId),
    Owner,
}

/// Something that is to be said in the chat of `message`.
#[derive(Debug, Clone, Copy)]
pub struct Wish {
    pub number: u32,
    pub message: u32,
    pub source: Source,
}

#[derive(Debug, Default, Clone)]
pub struct Book {
    pub answers: Vec<Wish>,
    pub follow_ups: Vec<Wish>,
    /// Each follow-up's last draft, in order, with the newest message of theirs that the agent then saw.
    pub drafts: Vec<(u32, TurnId, Option<MessageId>)>,
    pub approved: Vec<TurnId>,
    /// The items that the owner answered or dismissed, each with a message of its chat.
    pub settled: Vec<(QuestionId, u32)>,
    pub escalated: Vec<(u32, TurnId)>,
}

/// A follow-up that is pending, and not for the reason that an earlier one waits for the owner.
pub fn has_a_follow_up_to_come(store: &Store) -> bool {
    store.pending_follow_ups().unwrap().iter().any(|follow_up| !is_behind_a_held_one(follow_up, store))
}

fn is_behind_a_held_one(follow_up: &FollowUp, store: &Store) -> bool {
    let is_held = |turn: &Turn| matches!(turn.progress.errand, Some(Errand::FollowUp(_))) && turn.hold().is_some();
    follow_up.status == FollowUpStatus::Pending
        && store.open_turns().unwrap().iter().any(|turn| turn.party == follow_up.party && is_held(turn))
}

struct Case<'a> {
    book: &'a Book,
    /// With all that was received.
    testimony: &'a Testimony,
    store: &'a Store,
    alerts: Vec<Alert>,
    turns: Vec<Turn>,
    numbering: Numbering,
}

impl Book {
    pub fn check(&self, testimony: &Testimony, store: &Store) -> Result<Tally, String> {
        let turns = (1..).map_while(|id| store.turn(TurnId(id)).ok()).collect();
        let (alerts, numbering) = (store.latest_alerts(100_000).unwrap(), Numbering::of(testimony, store)?);
        let case = Case { book: self, testimony, store, alerts, turns, numbering };
        case.check_what_was_received()?;
        Ok(Tally {
            promises: case.check_promises()?,
            holding_lines: case.check_holding_lines()?,
            answers: case.check_answers()?,
            follow_ups: case.check_follow_ups()?,
            ..Tally::default()
        })
    }

    /// The chat that a text which answers no message was meant for.
    pub fn message_behind(&self, number: u32) -> Option<u32> {
        self.answers.iter().chain(&self.follow_ups).find(|wish| wish.number == number).map(|wish| wish.message)
    }
}

impl Case<'_> {
    fn place_of(&self, message: u32) -> Option<Place> {
        self.testimony.said.iter().find(|said| said.1 == message).map(|said| said.0)
    }

    fn times_received(&self, number: u32) -> usize {
        self.testimony.received.iter().filter(|(_, text)| numbers(text).contains(&number)).count()
    }

    fn is_reported(&self, turn: TurnId) -> bool {
        self.alerts.iter().any(|alert| alert.turn == Some(turn) && alert.notice != Notice::Delayed)
    }

    fn was_answered(&self, turn: TurnId) -> bool {
        self.turns.iter().any(|known| known.id == turn && known.outcome() == Some(Outcome::Answered))
    }

    fn owner_wrote_in(&self, place: Place) -> usize {
        self.testimony.owner_wrote.iter().filter(|wrote| wrote.0 == place).count()
    }

    fn check_what_was_received(&self) -> Result<(), String> {
        for (place, text) in self.testimony.received.iter().filter(|(_, text)| is_errand(text)) {
            let broken = |rule: &str| format!("{rule}: {place:?} received {text:?}");
            for number in numbers(body_of(text).map_err(broken)?) {
                match self.book.message_behind(number).map(|message| self.place_of(message)) {
                    None => return Err(broken("unasked")),
                    Some(meant) if meant != Some(*place) => return Err(broken("misaddressed")),
                    Some(_) if self.times_received(number) > 1 => return Err(broken("doubled")),
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    fn check_promises(&self) -> Result<usize, String> {
        let items: Vec<Question> = (1..).map_while(|id| self.store.question(QuestionId(id)).ok()).collect();
        let cited = |item: &Question| -> Vec<u32> {
            let messages = self.store.messages_of_question(item.id).unwrap();
            messages.iter().flat_map(|record| self.numbering.numbers(record)).collect()
        };
        for item in items.iter().filter(|item| !item.is_open()) {
            let owner_wrote = |message| self.place_of(message).is_some_and(|place| self.owner_wrote_in(place) > 0);
            if !self.book.settled.iter().any(|(id, _)| *id == item.id) && !cited(item).into_iter().any(owner_wrote) {
                return Err(format!("item closed unasked: {item:?}"));
            }
        }
        let is_promise = |text: &str| PROMISES.iter().any(|promise| text.starts_with(promise));
        let promises: Vec<_> = self.testimony.received.iter().filter(|(_, text)| is_promise(text)).collect();
        for (place, text) in &promises {
            let is_told = |item: &Question| {
                let turns = self.store.turns_of_question(item.id).unwrap();
                let mut owed = self.alerts.iter().filter(|alert| alert.cause.matter().is_some());
                owed.any(|alert| turns.iter().any(|(turn, _)| alert.turn == Some(*turn)))
            };
            let is_its_own = |item: &&Question| {
                Some(&*item.party) == place.party() && numbers(text).iter().all(|number| cited(item).contains(number))
            };
            if !items.iter().filter(is_its_own).any(is_told) {
                return Err(format!("promise without an item: {place:?} received {text:?}"));
            }
        }
        Ok(promises.len())
    }

    /// A sender has one item of escalations at a time, so a further line needs the owner to have settled one.
    fn check_holding_lines(&self) -> Result<usize, String> {
        let lines = self.testimony.received.iter().filter(|(_, text)| text.starts_with(HOLDING_LINE));
        let lines: Vec<Place> = lines.map(|(place, _)| *place).collect();
        let escalated = self.book.escalated.iter().filter(|(_, turn)| {
            self.turns.iter().any(|known| known.id == *turn && known.outcome() == Some(Outcome::Escalated))
        });
        let mut escalated: Vec<Place> = escalated.filter_map(|(message, _)| self.place_of(*message)).collect();
        // What could not be heard or seen is escalated with no agent.
        let by_the_agent = |turn: &Turn| self.book.escalated.iter().any(|(_, escalated)| *escalated == turn.id);
        for turn in self.turns.iter().filter(|turn| turn.outcome() == Some(Outcome::Escalated) && !by_the_agent(turn)) {
            let unopened =
                self.store.messages_of(turn.id).unwrap().into_iter().find(|record| record.unopened().is_some());
            escalated.extend(unopened.and_then(|record| self.place_of(*self.numbering.numbers(&record).first()?)));
        }
        for place in lines.iter().chain(&escalated) {
            let count = |places: &[Place]| places.iter().filter(|other| *other == place).count();
            let by_command = self.book.settled.iter().filter(|(_, message)| self.place_of(*message) == Some(*place));
            let settled = by_command.count() + self.owner_wrote_in(*place);
            let senders = if *place == Place::WeChat(GROUP) { 2 } else { 1 };
            let is_its_line =
                |turn: &&Turn| turn.progress.errand == Some(Errand::Holding) && Some(&*turn.party) == place.party();
            if count(&lines) > count(&escalated).min(senders + settled) {
                return Err(format!("holding line too often: {place:?} received {}", count(&lines)));
            }
            if count(&lines) + settled == 0
                && !self.turns.iter().filter(is_its_line).any(|turn| self.is_reported(turn.id))
            {
                return Err(format!("holding line lost in silence: {place:?}"));
            }
        }
        Ok(lines.len())
    }

    fn check_answers(&self) -> Result<usize, String> {
        let is_reported = |wish: &Wish| matches!(wish.source, Source::Answer(turn) if self.is_reported(turn));
        match self.book.answers.iter().find(|wish| self.times_received(wish.number) == 0 && !is_reported(wish)) {
            Some(wish) => Err(format!("answer lost in silence: {wish:?}")),
            None => Ok(self.book.answers.iter().map(|wish| self.times_received(wish.number)).sum()),
        }
    }

    fn check_follow_ups(&self) -> Result<usize, String> {
        let stored: Vec<FollowUp> = (1..).map_while(|id| self.store.follow_up(FollowUpId(id)).ok()).collect();
        let is_accounted_for = |follow_up: &FollowUp| {
            let withholds_it = |alert: &Alert| matches!(alert.cause, Cause::FollowUpNotSent { follow_up: id, .. } if id == follow_up.id);
            let is_its_turn = |turn: &&Turn| turn.progress.errand == Some(Errand::FollowUp(follow_up.id));
            self.alerts.iter().any(withholds_it)
                || self.turns.iter().filter(is_its_turn).any(|turn| self.is_reported(turn.id))
                || is_behind_a_held_one(follow_up, self.store)
        };
        for wish in &self.book.follow_ups {
            let is_owed = !matches!(wish.source, Source::Agent(turn) if !self.was_answered(turn));
            let mut its_own = stored.iter().filter(|follow_up| numbers(&follow_up.about).contains(&wish.number));
            match self.times_received(wish.number) {
                0 if is_owed && !its_own.any(is_accounted_for) => {
                    return Err(format!("follow-up lost in silence: {wish:?}"));
                }
                1.. if !is_owed => return Err(format!("unasked: {wish:?} came with a reply that never went")),
                _ => {}
            }
        }
        let mut sent: Vec<(&str, TurnId, Option<MessageId>)> = Vec::new();
        for &(number, turn, heard) in self.book.drafts.iter().filter(|draft| self.times_received(draft.0) > 0) {
            let place = self.book.message_behind(number).and_then(|message| self.place_of(message));
            let party = place.and_then(Place::party).unwrap_or_default();
            if !PROACTIVE.contains(&party) && !self.book.approved.contains(&turn) {
                return Err(format!("follow-up unapproved: {party} received {number}"));
            }
            if sent.iter().any(|earlier| earlier.0 == party && earlier.1 != turn && earlier.2 >= heard) {
                return Err(format!("follow-up after an unanswered one: {party} received {number}"));
            }
            sent.push((party, turn, heard));
        }
        Ok(sent.len())
    }
}

#[test]
fn the_checker_names_each_broken_rule_of_what_is_owed() {
    use crate::story::{LIN, SAM, Story, reply};

    // The daemon has an item for the first message, and none for the second.
    let mut story = Story::started(understudy::internal::sim::stage::Eyes::Perfect);
    story.script(|context, _| {
        reply(if context.person.id == "lin" { PROMISES[0] } else { "他今天一直在开会。" })
    });
    story.says(LIN, "第101件事有空聊吗");
    story.go();
    story.says(SAM, "第102件事有空聊吗");
    story.wait(40);
    let (lin, sam, chen) = (Place::WeChat(LIN), Place::WeChat(SAM), Place::WeChat(3));
    let check = |story: &Story, book: &Book, received: &[(Place, &str)]| {
        let received = received.iter().map(|(to, body)| (*to, format!("{body}\n小凝 · Agent · 2135"))).collect();
        let said = vec![(lin, 101), (sam, 102), (chen, 103)];
        book.check(&Testimony { said, received, ..Testimony::default() }, &story.store())
    };
    let (nothing, promise) = (Book::default(), |number| format!("{}（{number}）", PROMISES[0]));
    let answer = Wish { number: 701, message: 102, source: Source::Answer(TurnId(2)) };
    let answered = Book { answers: vec![answer], ..Book::default() };
    let reminded = |message, heard: [i64; 2]| Book {
        follow_ups: [701, 702].map(|number| Wish { number, message, source: Source::Owner }).into(),
        drafts: vec![(701, TurnId(8), Some(MessageId(heard[0]))), (702, TurnId(9), Some(MessageId(heard[1])))],
        ..Book::default()
    };
    let both = |to| [(to, "好（701）"), (to, "行（702）")];
    assert_eq!(check(&story, &nothing, &[(lin, &promise(101))]).unwrap().promises, 1);
    assert_eq!(check(&story, &answered, &[(sam, "好（701）")]).unwrap().answers, 1);
    assert_eq!(check(&story, &reminded(102, [1, 2]), &both(sam)).unwrap().follow_ups, 2);
    for (rule, verdict) in [
        ("promise without an item", check(&story, &nothing, &[(sam, &promise(102))])),
        ("unasked", check(&story, &nothing, &[(sam, "好（701）")])),
        ("misaddressed", check(&story, &answered, &[(lin, "好（701）")])),
        ("doubled", check(&story, &answered, &[(sam, "好（701）"), (sam, "行（701）")])),
        ("ungated", check(&story, &answered, &[(sam, "好（701）{name}")])),
        ("answer lost in silence", check(&story, &answered, &[])),
        ("holding line too often", check(&story, &nothing, &[(sam, HOLDING_LINE)])),
        ("follow-up lost in silence", check(&story, &reminded(102, [1, 2]), &[(sam, "好（701）")])),
        ("follow-up after an unanswered one", check(&story, &reminded(102, [1, 1]), &both(sam))),
        ("follow-up unapproved", check(&story, &reminded(103, [1, 2]), &both(chen))),
    ] {
        assert!(verdict.as_ref().is_err_and(|broken| broken.starts_with(rule)), "{rule}: {verdict:?}");
    }

    story.script(|_, _| Ok(serde_json::from_str(r#"{"action": "escalate"}"#).unwrap()));
    for _ in 0..2 {
        story.says(SAM, "第102件事到底怎么办？");
        story.wait(40);
    }
    let escalated = Book { escalated: vec![(102, TurnId(3)), (102, TurnId(4))], ..Book::default() };
    assert_eq!(check(&story, &escalated, &[(sam, HOLDING_LINE)]).unwrap().holding_lines, 1);
    assert!(check(&story, &escalated, &[(sam, HOLDING_LINE); 2]).unwrap_err().starts_with("holding line too often"));
    assert!(check(&story, &escalated, &[]).unwrap_err().starts_with("holding line lost"));
    story.tell(serde_json::json!({"command": "dismiss", "question": 1})).unwrap();
    assert!(check(&story, &nothing, &[]).unwrap_err().starts_with("item closed unasked"));
}
