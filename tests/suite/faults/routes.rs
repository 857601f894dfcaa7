//! The servers that alerts are pushed to, and the rules that are judged by what reached them.

use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use understudy::internal::domain::cause::{Blockage, Cause};
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::push::{Outline, RouteKind, Unpushed};
use understudy::internal::domain::question::Question;
use understudy::internal::store::{Alert, Store};

use super::mischief::Fault;

/// Nothing is sent to these addresses: `Routes` takes the calls.
pub const CONFIG: &str = "[alerts]\nntfy = \"http://127.0.0.1:9/ntfy\"\nwebhook = \"http://127.0.0.1:9/hook\"\n";
const ROUTES: [RouteKind; 2] = [RouteKind::Ntfy, RouteKind::Webhook];
/// The names, handles and words of a run's chats that are not Chinese.
const PRIVATE: [&str; 7] = ["Sam", "+86", "777777777", "@example", "@bridge", "Any news", "R-"];
const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
struct Delivery {
    route: RouteKind,
    outline: Outline,
    /// The daemon was told that it had arrived.
    acknowledged: bool,
}

pub struct Routes {
    random: Rng,
    pub faults: Vec<Fault>,
    /// The first route is down, and stays so when the other faults end.
    pub one_is_gone: bool,
    received: Vec<Delivery>,
    /// The ids of alerts that were pushed while the store could not be written.
    unstored: HashSet<String>,
}

impl Routes {
    pub fn new(random: Rng) -> Self {
        Self { random, faults: Vec::new(), one_is_gone: false, received: Vec::new(), unstored: HashSet::new() }
    }

    fn is_gone(&self, route: RouteKind) -> bool {
        self.one_is_gone && route == ROUTES[0]
    }

    /// Gives how long the daemon waits, and what it then hears.
    pub fn push(&mut self, route: RouteKind, outline: &Outline) -> (Duration, Result<(), Unpushed>) {
        let (roll, moment) = (self.random.u8(..6), Duration::from_millis(self.random.u64(..400)));
        let (arrives, length, fault) = match roll {
            _ if self.is_gone(route) => (false, moment, Some("no connection")),
            0 | 1 if self.faults.contains(&Fault::RouteFails) => (false, moment, Some("the server answered 503")),
            // If it did arrive, the next try doubles it.
            2 | 3 if self.faults.contains(&Fault::RouteTimesOut) => (roll == 2, TIMEOUT, Some("it timed out")),
            _ => (true, moment, None),
        };
        if arrives {
            self.received.push(Delivery { route, outline: outline.clone(), acknowledged: fault.is_none() });
        }
        (length, fault.map_or(Ok(()), |fault| Err(Unpushed::TryAgain(fault.into()))))
    }

    pub fn tell(&mut self, route: RouteKind, outline: &Outline) -> (Duration, Result<(), Unpushed>) {
        self.unstored.insert(outline.id.clone());
        self.push(route, outline)
    }

    pub fn are_done(&self, store: &Store) -> bool {
        ROUTES.iter().all(|route| self.is_gone(*route) || store.route_status(route.word()).unwrap().waiting == 0)
    }

    /// Gives how many alerts arrived. After a crash, the daemon may not know that one had.
    pub fn check(&self, store: &Store, has_crashed: bool) -> Result<usize, String> {
        for (index, Delivery { route, outline, .. }) in self.received.iter().enumerate() {
            let body = format!("{} {}", json!(outline), outline.line);
            if !body.replace('…', "").is_ascii() || PRIVATE.iter().any(|word| body.contains(word)) {
                return Err(format!("private words pushed: {route} received {body}"));
            }
            let settled_it = |old: &Delivery| old.acknowledged && old.route == *route && old.outline.id == outline.id;
            if !has_crashed && self.received[..index].iter().any(settled_it) {
                return Err(format!("pushed twice: {route} had acknowledged {body}"));
            }
        }
        let alerts = store.latest_alerts(100_000).unwrap();
        ROUTES.iter().map(|route| self.check_route(*route, &alerts, store)).sum()
    }

    fn check_route(&self, route: RouteKind, alerts: &[Alert], store: &Store) -> Result<usize, String> {
        let (mut unpushed, mut ids) = (alerts.to_vec(), HashSet::new());
        let mut digests = HashSet::new();
        // Those that may have been dropped are matched last.
        unpushed.sort_by_cached_key(|alert| is_moot(alert, store));
        // A receiver drops a repeat by its id.
        let stored = self.received.iter().filter(|new| !self.unstored.contains(&new.outline.id));
        for new in stored.filter(|new| new.route == route && ids.insert(&new.outline.id)) {
            let Outline { at, notice, person, turn, task, line, .. } = &new.outline;
            // A digest is no alert, and is known by its time.
            if *notice == Notice::Digest && digests.insert(at) {
                continue;
            }
            let is_it = |alert: &Alert| {
                (&alert.at, &alert.notice, &alert.person, &alert.turn, &alert.task) == (at, notice, person, turn, task)
            };
            let Some(index) = unpushed.iter().position(is_it) else {
                return Err(format!("pushed twice: {route} received under a new id: {line}"));
            };
            unpushed.remove(index);
        }
        // One event is one push. A route that is gone shows it as waiting.
        let is_told = |alert: &Alert| {
            let count = |among: &[Alert]| among.iter().filter(|other| is_same_event(alert, other, store)).count();
            count(alerts) > if self.is_gone(route) { 1 } else { count(&unpushed) }
        };
        let unpushed: Vec<&Alert> = unpushed.iter().filter(|alert| !is_moot(alert, store) && !is_told(alert)).collect();
        let shown = if self.is_gone(route) { store.route_status(route.word()).unwrap().waiting } else { 0 };
        match unpushed.get(shown as usize) {
            Some(alert) => Err(format!("alert lost: {route} never received {alert:?}")),
            None => Ok(ids.len()),
        }
    }
}

fn item_of(alert: &Alert, store: &Store) -> Option<Question> {
    store.question_of(alert.turn?).unwrap()
}

/// Both are of one item, or of one restore. Nobody may miss that a send is in doubt.
fn is_same_event(a: &Alert, b: &Alert, store: &Store) -> bool {
    let of_a_restore = |alert: &Alert| {
        matches!(alert.cause, Cause::Restored | Cause::Blocked(Blockage::Restored) | Cause::TaskNotDone { .. })
    };
    let item =
        |alert: &Alert| item_of(alert, store).map(|item| item.id).filter(|_| alert.notice != Notice::SendUnknown);
    a.at == b.at && of_a_restore(a) && of_a_restore(b)
        || a.person == b.person && item(a).is_some() && item(a) == item(b)
}

/// It asks for an approval or an answer that is no longer wanted.
fn is_moot(alert: &Alert, store: &Store) -> bool {
    let Some(version) = alert.cause.approval_of() else {
        let asks = [Notice::Escalated, Notice::Question, Notice::Promise, Notice::StillOwed].contains(&alert.notice);
        return (asks || matches!(alert.cause, Cause::AfterTakeover | Cause::MarkedRead { .. }))
            && item_of(alert, store).is_some_and(|item| !item.is_open());
    };
    let turn = alert.turn.map(|turn| store.turn(turn).unwrap());
    !turn.is_some_and(|turn| turn.hold().is_some() && turn.version() == version)
        && !alert.task.is_some_and(|task| store.task(task).unwrap().awaits_approval_of(version))
}

#[test]
fn the_checker_names_each_broken_rule_of_pushing() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let (at, cause) =
        (jiff::Timestamp::UNIX_EPOCH, Cause::Owed(understudy::internal::domain::question::Matter::Escalation));
    let notice = cause.notice();
    let alert = Alert { at, notice, person: None, turn: None, task: None, topic: None, cause };
    let stored = store.add_alert("key", &alert, &ROUTES).unwrap().unwrap();
    let delivery = |route: usize, id: &str, line: &str, acknowledged| {
        let (id, line) = (id.to_owned(), line.to_owned());
        let outline = Outline { id, at, notice, person: None, turn: None, task: None, topic: None, line };
        Delivery { route: ROUTES[route], outline, acknowledged }
    };
    let check = |on_the_first: &[Delivery], one_is_gone| {
        let received = [on_the_first, &[delivery(1, "1", "", true)]].concat();
        Routes { received, one_is_gone, ..Routes::new(Rng::with_seed(0)) }.check(&store, false)
    };
    assert_eq!(check(&[delivery(0, "1", "", false), delivery(0, "1", "", true)], false), Ok(2));
    assert_eq!(check(&[], true), Ok(1));
    for (rule, received) in [
        ("pushed twice", vec![delivery(0, "1", "", true), delivery(0, "1", "", true)]),
        ("pushed twice", vec![delivery(0, "1", "", false), delivery(0, "2", "", true)]),
        ("private words", vec![delivery(0, "1", "林小雨", true)]),
        ("private words", vec![delivery(0, "1", "kim@example.com", true)]),
        ("alert lost", vec![]),
    ] {
        assert!(check(&received, false).unwrap_err().starts_with(rule), "{rule}");
    }
    store.set_push((stored, ROUTES[0].word()), understudy::internal::store::PushStatus::Pushed, None, None).unwrap();
    assert!(check(&[], true).unwrap_err().starts_with("alert lost"));
}
