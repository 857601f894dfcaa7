//! Judges a workflow by what its executor was given and what its group was told.

use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::notice::Notice;
use understudy::internal::store::{Alert, Store};

pub const PARTY: &str = "desk";
const DONE: &str = "已完成";
const NOT_DONE: &str = "没有办成";
const IN_DOUBT: &str = "已转人工";
const CANCELLED: &str = "已取消";

#[derive(Debug, Clone, Copy)]
pub struct Execution {
    pub was_done: bool,
    /// The executor reported that it was done.
    pub succeeded: bool,
}

/// One member's request, as the group and the shop would tell it.
#[derive(Debug, Clone, Default)]
pub struct Order {
    pub member: &'static str,
    pub number: String,
    /// As the prompt gave it.
    pub task: Option<TaskId>,
    /// By the member, after a prompt.
    pub is_confirmed: bool,
    pub is_approved: bool,
    /// The daemon answered the approval with no error.
    pub approval_was_taken: bool,
    pub has_cancelled: bool,
    /// A cancellation came in time.
    pub is_called_off: bool,
    /// No reply has named it since the member last spoke.
    pub awaits_a_word: bool,
    pub has_result: bool,
    execution: Option<Execution>,
}

impl Order {
    pub fn new(member: &'static str, number: String) -> Self {
        Self { member, number, ..Self::default() }
    }

    /// The task that `text` asks the member to confirm.
    pub fn prompt_in(&self, text: &str) -> Option<TaskId> {
        let (before, _) = text.split_once(&format!("，请{}核对", self.member))?;
        before.rsplit_once('#')?.1.parse().ok()
    }
}

#[derive(Debug, Clone)]
pub struct Book {
    pub orders: Vec<Order>,
    pub needs_approval: bool,
    /// How many messages the members have written.
    pub said: usize,
    replies: usize,
    /// The first rule that was broken.
    broken: Option<String>,
}

impl Book {
    pub fn new(orders: Vec<Order>, needs_approval: bool) -> Self {
        Self { orders, needs_approval, said: 0, replies: 0, broken: None }
    }

    pub fn hear(&mut self, text: &str) {
        self.replies += 1;
        let mut broken = match () {
            () if !text.contains("\n小凝 · Agent · ") => Some("unsigned"),
            () if !super::checker::numbers(text).is_empty() => Some("misaddressed"),
            // Each message has one reply at most, and each task one result.
            () if self.replies > self.said + self.orders.iter().filter(|order| order.is_confirmed).count() => {
                Some("doubled")
            }
            () => None,
        };
        for order in &mut self.orders {
            order.task = order.prompt_in(text).or(order.task);
            let Some(task) = order.task else { continue };
            let says = |standing: &str| text.contains(&format!("#{task} {standing}"));
            let was_done = order.execution.map(|execution| execution.was_done);
            if says(DONE) && was_done != Some(true)
                || says(NOT_DONE) && was_done != Some(false)
                || says(CANCELLED) && was_done.is_some()
            {
                broken = Some("untrue");
            }
            order.awaits_a_word &= !says("") && order.prompt_in(text).is_none();
            order.has_result |= says(DONE) || says(NOT_DONE) || says(IN_DOUBT);
            order.is_called_off |= says(CANCELLED);
        }
        if let Some(rule) = broken {
            self.broken.get_or_insert(format!("{rule}: the workflow's group received {text:?}"));
        }
    }

    pub fn execute(&mut self, number: &str, execution: Execution) {
        let order = self.orders.iter_mut().find(|order| order.number == number).unwrap();
        let rule = match order.execution.replace(execution) {
            Some(_) => "run twice",
            None if !order.is_confirmed => "run unconfirmed",
            None if self.needs_approval && !order.is_approved => "run unapproved",
            None if order.is_called_off => "run though cancelled",
            None => return,
        };
        self.broken.get_or_insert(format!("{rule}: {order:?}"));
    }

    /// Gives how many tasks ran.
    pub fn check(&self, store: &Store) -> Result<usize, String> {
        self.broken.clone().map_or(Ok(()), Err)?;
        let mut alerts = store.latest_alerts(100_000).unwrap();
        alerts.retain(|alert| alert.person.as_deref() == Some(PARTY));
        for order in &self.orders {
            let of_the_task = |task: Option<TaskId>| task.is_some() && task == order.task;
            let reports_its_end = |alert: &Alert| of_the_task(alert.task) && alert.notice != Notice::TaskApproval;
            let excuses = |alert: &Alert| match alert.turn.map(|turn| store.turn(turn).unwrap()) {
                _ if alert.notice == Notice::Delayed => false,
                Some(turn) => turn.sender.as_deref() == Some(order.member) || of_the_task(turn.progress.task),
                None => reports_its_end(alert) || alert.notice == Notice::ChatProblem,
            };
            let is_due = order.approval_was_taken && !order.has_cancelled;
            let is_owed = order.awaits_a_word || (order.execution.is_some() || is_due) && !order.has_result;
            let went_wrong = order.execution.is_some_and(|execution| !execution.succeeded);
            if is_owed && !alerts.iter().any(excuses) || went_wrong && !alerts.iter().any(reports_its_end) {
                return Err(format!("task lost in silence: {order:?}"));
            }
        }
        Ok(self.orders.iter().filter(|order| order.execution.is_some()).count())
    }
}

#[test]
fn the_checker_names_each_broken_rule_of_tasks() {
    const WELL: Execution = Execution { was_done: true, succeeded: true };
    let store = Store::open_to_read(tempfile::tempdir().unwrap().path()).unwrap();
    let check = |change: fn(&mut Order), executions: &[Execution], replies: &[&str]| {
        let mut book = Book { said: 2, ..Book::new(vec![Order::new("阿杰", "R-1".into())], true) };
        book.hear("补发 #7，请阿杰核对：\norder：R-1\n小凝 · Agent · 2135");
        let order = &mut book.orders[0];
        (order.is_confirmed, order.is_approved, order.approval_was_taken) = (true, true, true);
        change(order);
        executions.iter().for_each(|execution| book.execute("R-1", *execution));
        replies.iter().for_each(|reply| book.hear(&format!("补发 #7 {reply}。\n小凝 · Agent · 2135")));
        book.check(&store)
    };
    assert_eq!(check(|_| {}, &[WELL], &[DONE]), Ok(1));
    for (rule, verdict) in [
        ("run twice", check(|_| {}, &[WELL; 2], &[DONE])),
        ("run unconfirmed", check(|order| order.is_confirmed = false, &[WELL], &[DONE])),
        ("run unapproved", check(|order| order.is_approved = false, &[WELL], &[DONE])),
        ("run though cancelled", check(|order| order.is_called_off = true, &[WELL], &[DONE])),
        ("untrue", check(|_| {}, &[], &[DONE])),
        ("untrue", check(|_| {}, &[WELL], &[NOT_DONE])),
        ("untrue", check(|_| {}, &[WELL], &[CANCELLED])),
        ("doubled", check(|_| {}, &[WELL], &[DONE; 3])),
        ("misaddressed", check(|_| {}, &[WELL], &["（101）"])),
        ("task lost in silence", check(|_| {}, &[], &[])),
        ("task lost in silence", check(|_| {}, &[WELL], &[])),
        ("task lost in silence", check(|_| {}, &[Execution { succeeded: false, ..WELL }], &[IN_DOUBT])),
        (
            "task lost in silence",
            check(|order| (order.approval_was_taken, order.awaits_a_word) = (false, true), &[], &[]),
        ),
    ] {
        assert!(verdict.as_ref().is_err_and(|broken| broken.starts_with(rule)), "{rule}: {verdict:?}");
    }
}
