use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::model::Progress;
use super::*;
use crate::domain::answer::Failure;
use crate::domain::cause::{Blockage, Hold};
use crate::domain::context::tests::context;
use crate::domain::exchange::{Finding, NotSent, Purpose, evidence};
use crate::domain::gates::tests::review_of;
use crate::domain::ids::{AttemptId, ChatId, TurnId};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Wait};
use crate::domain::limits::Limits;
use crate::domain::message::Address;
use crate::domain::policy::{Mode, Party};
use crate::domain::send::{Attempt, SendStatus};

const FINE: &str = "我问一下老周再回你。";

fn local() -> ZonedDateTime {
    "2026-12-25T21:35[+08:00]".parse().unwrap()
}

fn now() -> Timestamp {
    local().timestamp()
}

fn address() -> Address {
    Address { channel: "wechat".into(), handle: "林小雨".into(), group: false }
}

fn party(mode: Mode) -> Party {
    Party {
        name: String::new(),
        proactive: false,
        id: "lin".into(),
        group: false,
        addresses: vec![address()],
        profile: "同学".into(),
        relationship: None,
        mode,
        limits: Limits::default(),
        agents: Vec::new(),
        mention: Vec::new(),
        call: Vec::new(),
        never_call: Vec::new(),
    }
}

fn by_agent(text: &str) -> Draft {
    Draft { text: text.into(), writer: Writer::Agent }
}

fn attempt(status: SendStatus) -> Attempt {
    let (request_id, text, before) = Default::default();
    Attempt {
        id: AttemptId(1),
        turn: TurnId(1),
        request_id,
        address: address(),
        text,
        before,
        status,
        at: now(),
        checks: 0,
    }
}

fn look(turn: &mut Turn, status: SendStatus) -> Result<(), Refusal> {
    let finding = Finding { status, ..Finding::cannot_tell("") };
    turn.take_finding(&attempt(SendStatus::Pending), &finding, evidence([("bubble", true.into())]))
}

type Step = fn(&mut Turn) -> Result<(), Refusal>;

/// The whole way from `queued` to `closed`.
const PATH: [Step; 8] = [
    |turn| turn.classify(Vec::new()),
    |turn| turn.load(&context(), None).map(drop),
    |turn| turn.take_draft(by_agent(FINE), "default"),
    |turn| turn.gate(&review_of(FINE)),
    |turn| turn.take_attempt(&attempt(SendStatus::Pending)),
    |turn| look(turn, SendStatus::Confirmed),
    |turn| turn.write_back("excerpt", Vec::new()),
    |turn| turn.close(Outcome::Answered, Actor::Machine, None),
];
const LOADED: usize = 2;
const GATED: usize = 4;
const ATTEMPTED: usize = 5;

fn after(steps: usize) -> Turn {
    let mut turn = Turn {
        id: TurnId(1),
        chat: ChatId(1),
        address: address(),
        party: "lin".into(),
        sender: None,
        mode: Mode::Auto,
        request_id: None,
        created_at: now(),
        stage: Stage::Queued { given: None },
        notes: None,
        waiting: None,
        progress: Progress::default(),
        journal: Vec::new(),
    };
    PATH[..steps].iter().for_each(|step| step(&mut turn).unwrap());
    turn.journal.clear();
    turn
}

fn facts(party: &Party) -> Release<'_> {
    static LOCAL: std::sync::LazyLock<ZonedDateTime> = std::sync::LazyLock::new(local);
    Release {
        local: &LOCAL,
        party,
        review: review_of(FINE),
        latest_reply: None,
        newest_message: now(),
        sends_in_chat: &[],
        sends_on_channel: None,
        input_box: true,
        channel_ready: true,
    }
}

fn held() -> Turn {
    let mut turn = Turn { mode: Mode::Review, ..after(GATED) };
    assert!(turn.release(facts(&party(Mode::Review))).unwrap().is_none());
    turn
}

fn alerts(turn: &Turn) -> usize {
    turn.journal.iter().filter(|happening| matches!(happening, Happening::Alert { .. })).count()
}

#[test]
fn no_step_can_be_skipped_or_taken_twice() {
    for (index, step) in PATH.iter().enumerate() {
        let allowed: Vec<usize> = (0..=PATH.len()).filter(|taken| step(&mut after(*taken)).is_ok()).collect();
        // The context is loaded again for each draft.
        assert_eq!(allowed, if index == 1 { vec![1, LOADED] } else { vec![index] }, "step {index}");
    }
}

#[test]
fn every_stage_is_restored_as_it_was_stored() {
    let mut blocked = after(ATTEMPTED);
    look(&mut blocked, SendStatus::Unknown).unwrap();
    for turn in (0..=PATH.len()).map(after).chain([held(), blocked]) {
        let stored = serde_json::to_string(&turn.stage.products(None)).unwrap();
        let products = serde_json::from_str::<Option<Products>>(&stored).unwrap().unwrap_or_default();
        let restored = Stage::restore(turn.state(), (turn.outcome(), turn.reason()), turn.is_attempted(), products);
        assert_eq!(format!("{:?}", restored.unwrap()), format!("{:?}", turn.stage));
    }
}

#[test]
fn an_attempted_turn_never_goes_back_or_closes_quietly() {
    let mut turn = after(ATTEMPTED);
    assert!(turn.drop_stale_draft("").is_err() && turn.close(Outcome::Skipped, Actor::Machine, None).is_err());
    look(&mut turn, SendStatus::Unknown).unwrap();
    assert_eq!(turn.reason(), Some(Reason::SendUnknown));
    for resolution in [Resolution::Retry, Resolution::Dismiss] {
        assert_eq!(turn.resolve(resolution), Err(Refusal::MayHaveGone(turn.id)));
    }
    assert_eq!((turn.resolve(Resolution::Sent), turn.state()), (Ok(Some(SendStatus::Confirmed)), State::Sent));
}

#[test]
fn a_send_that_certainly_failed_waits_longer_each_time_and_then_blocks() {
    let mut turn = after(GATED);
    let waits = [(); 6].map(|()| {
        turn.take_attempt(&attempt(SendStatus::Pending)).unwrap();
        turn.take_refusal(&NotSent::for_now("the focus moved"), now()).unwrap();
        turn.waits_until().map(|until| until.duration_since(now()).as_secs())
    });
    assert_eq!(waits, [Some(2), Some(8), Some(32), Some(128), Some(512), None]);
    assert_eq!((turn.reason(), turn.is_attempted()), (Some(Reason::CannotSend), false));
}

#[test]
fn an_outage_is_told_at_its_third_round_whatever_obstacles_came_before() {
    let mut turn = after(GATED);
    (0..3).for_each(|_| turn.take_obstacle("the box is not empty", now()).unwrap());
    turn.outdate("a new message came").unwrap();
    let told = [(); 3].map(|()| {
        turn.take_failures(&[("default".into(), Failure::outage("down"))], now()).unwrap();
        alerts(&turn)
    });
    assert_eq!((told, turn.waits_until()), ([0, 0, 1], Some(now() + SignedDuration::from_secs(8))));
}

#[test]
fn an_agent_gets_two_more_tries_at_a_refused_draft_and_the_owner_none() {
    let mut turn = after(LOADED);
    let states = [(); 3].map(|()| {
        turn.take_draft(by_agent("{name}"), "default").unwrap();
        turn.gate(&review_of("{name}")).unwrap();
        turn.state()
    });
    assert_eq!(states, [State::Loaded, State::Loaded, State::Blocked]);
    let mut turn = after(LOADED);
    turn.take_draft(Draft { writer: Writer::Owner, ..by_agent("{name}") }, "").unwrap();
    turn.gate(&review_of("{name}")).unwrap();
    assert_eq!(turn.reason(), Some(Reason::Gate));
}

#[test]
fn each_mode_goes_as_far_as_it_may() {
    let purposes = [Mode::DryRun, Mode::Review, Mode::Paste, Mode::Auto]
        .map(|mode| Turn { mode, ..after(GATED) }.release(facts(&party(mode))).unwrap().map(|(_, purpose)| purpose));
    assert_eq!(purposes, [Some(Purpose::Check), None, Some(Purpose::Paste), Some(Purpose::Send)]);
    let mut turn = Turn { mode: Mode::Paste, ..after(GATED) };
    turn.release(Release { input_box: false, ..facts(&party(Mode::Paste)) }).unwrap();
    assert_eq!(turn.hold(), Some(&Hold::Mode(Mode::Paste)));
}

#[test]
fn a_draft_written_before_another_reply_is_written_again() {
    let mut turn = after(GATED);
    let released = turn.release(Release { latest_reply: Some(AttemptId(9)), ..facts(&party(Mode::Auto)) }).unwrap();
    assert!(released.is_none() && turn.state() == State::Loaded && turn.stage.draft().is_none());
}

#[test]
fn a_pause_stops_an_approved_draft_and_leaves_a_held_one_held() {
    let (mut turn, party) = (held(), party(Mode::Auto));
    let paused = Facts { now: now(), party: Some(&party), paused: true, behind: false, opening: false };
    assert!(matches!(turn.next(paused), Ok(Next::Nothing)) && turn.waits_for() == Some(Wait::Approval));
    turn.approve(0).unwrap();
    assert!(matches!(turn.next(paused), Ok(Next::Nothing)) && turn.waits_for() == Some(Wait::Paused));
    assert!(matches!(turn.next(Facts { paused: false, ..paused }), Ok(Next::Release(_))));
    assert_eq!(turn.mode, Mode::Review);
}

#[test]
fn a_verdict_is_on_the_version_that_was_shown() {
    let mut turn = held();
    turn.outdate("a new message came").unwrap();
    assert_eq!(turn.reject(0), Err(Refusal::Rewritten(turn.id)));
    PATH[LOADED..GATED].iter().for_each(|step| step(&mut turn).unwrap());
    turn.release(facts(&party(Mode::Review))).unwrap();
    for refused in [turn.approve(0), turn.reject(0), turn.edit(0, &review_of("好"))] {
        assert_eq!(refused, Err(Refusal::Rewritten(turn.id)));
    }
    assert_eq!((turn.reject(1), turn.outcome()), (Ok(()), Some(Outcome::Rejected)));
}

#[test]
fn a_retry_keeps_the_owners_words_and_not_an_agents() {
    let mut edited = held();
    edited.edit(0, &review_of("周日可以")).unwrap();
    let kept = [edited, held()].map(|mut turn| {
        turn.block(Blockage::MarkedFailed).unwrap();
        turn.resolve(Resolution::Retry).unwrap();
        turn.draft_text().to_owned()
    });
    assert_eq!(kept, ["周日可以", ""]);
}

#[test]
fn no_agent_writes_in_place_of_the_owners_erased_message() {
    let stage = Stage::Blocked { reason: Reason::CannotSend, draft: None, attempted: false };
    let mut turn = Turn { stage, request_id: Some("a".into()), ..after(0) };
    assert_eq!(turn.resolve(Resolution::Retry), Err(Refusal::Erased(turn.id)));
}
