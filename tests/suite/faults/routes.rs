//! The servers that alerts are pushed to, and the rules that are judged by what reached them.

use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::push::{Outline, RouteKind, Unpushed};
use understudy::internal::store::{Alert, Store};

use super::mischief::Fault;

/// Nothing is sent to these addresses: `Routes` takes the calls.
pub const CONFIG: &str = "[alerts]\nntfy = \"https://ntfy.invalid/a\"\nwebhook = \"https://webhook.invalid/a\"\n";
const ROUTES: [RouteKind; 2] = [RouteKind::Ntfy, RouteKind::Webhook];
/// The names, handles and words of a run's chats that are not Chinese.
const PRIVATE: [&str; 6] = ["Sam", "+86", "@example", "@bridge", "Any news", "R-"];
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
}

impl Routes {
    pub fn new(random: Rng) -> Self {
        Self { random, faults: Vec::new(), one_is_gone: false, received: Vec::new() }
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
        unpushed.sort_by_key(|alert| is_moot(alert, store));
        // A receiver drops a repeat by its id.
        for new in self.received.iter().filter(|new| new.route == route && ids.insert(&new.outline.id)) {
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
        unpushed.retain(|alert| !is_moot(alert, store));
        let shown = if self.is_gone(route) { store.route_status(route.word()).unwrap().waiting } else { 0 };
        match unpushed.get(shown as usize) {
            Some(alert) => Err(format!("alert lost: {route} never received {alert:?}")),
            None => Ok(ids.len()),
        }
    }
}

/// It asks for an approval that is no longer wanted.
fn is_moot(alert: &Alert, store: &Store) -> bool {
    let Some(version) = alert.cause.approval_of() else { return false };
    let turn = alert.turn.map(|turn| store.turn(turn).unwrap());
    !turn.is_some_and(|turn| turn.hold().is_some() && turn.version() == version)
        && !alert.task.is_some_and(|task| store.task(task).unwrap().awaits_approval_of(version))
}

#[test]
fn the_checker_names_each_broken_rule_of_pushing() {
    use understudy::internal::domain::cause::Cause;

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
