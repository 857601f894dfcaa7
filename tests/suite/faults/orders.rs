//! Judges a workflow by what its executor was given and what its group was told.

use jiff::civil::Date;
use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::notice::Notice;
use understudy::internal::store::{Alert, Store};

pub const PARTY: &str = "desk";
const DONE: &str = "已完成";
const NOT_DONE: &str = "没有办成";
const IN_DOUBT: &str = "已转人工";
const CANCELLED: &str = "已取消";
const REFUSED: &str = "不能办";

#[derive(Debug, Clone, Copy)]
pub struct Execution {
    pub was_done: bool,
    /// The executor reported that it was done.
    pub succeeded: bool,
    /// It reported that nothing was done, so the order may be asked for again.
    pub failed: bool,
    pub day: Date,
}

/// What the config says at some moment. Amounts are in hundredths.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    pub needs_approval: bool,
    pub approve_above: Option<i64>,
    pub max: Option<i64>,
    pub per_day: Option<i64>,
}

/// One member's request, as the group and the shop would tell it.
#[derive(Debug, Clone, Default)]
pub struct Order {
    pub member: &'static str,
    pub number: String,
    pub cents: i64,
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
    /// So did words that take it back.
    pub is_retracted: bool,
    /// No reply has named it since the member last spoke.
    pub awaits_a_word: bool,
    pub has_result: bool,
    execution: Option<Execution>,
}

impl Order {
    pub fn new(member: &'static str, number: String, cents: i64) -> Self {
        Self { member, number, cents, ..Self::default() }
    }

    pub fn amount(&self) -> String {
        format!("{}.{:02}", self.cents / 100, self.cents % 100)
    }

    /// The task that `text` asks the member to confirm.
    pub fn prompt_in(&self, text: &str) -> Option<TaskId> {
        let (before, _) = text.split_once(&format!("，请{}核对：\norder：{}\n", self.member, self.number))?;
        before.rsplit_once('#')?.1.parse().ok()
    }
}

#[derive(Debug, Clone)]
pub struct Book {
    pub orders: Vec<Order>,
    pub rules: Rules,
    /// One for each message of a member, each task that is confirmed, and each task when the config is edited.
    pub replies_allowed: usize,
    /// The day and amount of each run that was not reported as failed.
    spent: Vec<(Date, i64)>,
    replies: usize,
    /// The first rule that was broken.
    broken: Option<String>,
}

impl Book {
    pub fn new(orders: Vec<Order>, rules: Rules) -> Self {
        Self { orders, rules, replies_allowed: 0, spent: Vec::new(), replies: 0, broken: None }
    }

    pub fn hear(&mut self, text: &str) {
        self.replies += 1;
        let mut broken = match () {
            () if !text.contains("\n小凝 · Agent · ") => Some("unsigned"),
            () if !super::checker::numbers(text).is_empty() => Some("misaddressed"),
            () if self.replies > self.replies_allowed => Some("doubled"),
            () => None,
        };
        for order in &mut self.orders {
            if let Some(task) = order.prompt_in(text).filter(|task| Some(*task) > order.task) {
                // A new task for it starts afresh, but what may have been done stays done.
                let execution = order.execution.filter(|execution| !execution.failed);
                *order = Order {
                    task: Some(task),
                    execution,
                    ..Order::new(order.member, order.number.clone(), order.cents)
                };
            }
            let is_refused_alone = text.contains(&format!("{REFUSED}：金额 {} ", order.amount()));
            order.awaits_a_word &= !text.contains(&order.number) && !is_refused_alone;
            let Some(task) = order.task else { continue };
            let says = |standing: &str| text.contains(&format!("#{task} {standing}"));
            let was_done = order.execution.map(|execution| execution.was_done);
            if says(DONE) && was_done != Some(true)
                || says(NOT_DONE) && was_done != Some(false)
                || (says(CANCELLED) || says(REFUSED)) && order.execution.is_some_and(|execution| !execution.failed)
            {
                broken = Some("untrue");
            }
            order.awaits_a_word &= !says("") && order.prompt_in(text).is_none();
            order.has_result |= says(DONE) || says(NOT_DONE) || says(IN_DOUBT) || says(REFUSED);
            order.is_called_off |= says(CANCELLED) || says(REFUSED);
        }
        if let Some(rule) = broken {
            self.broken.get_or_insert(format!("{rule}: the workflow's group received {text:?}"));
        }
    }

    pub fn execute(&mut self, number: &str, amount: &str, execution: Execution) {
        let (order, rules) = (self.orders.iter_mut().find(|order| order.number == number).unwrap(), self.rules);
        let spent: i64 = self.spent.iter().filter(|(day, _)| *day == execution.day).map(|(_, cents)| cents).sum();
        self.spent.extend((!execution.failed).then_some((execution.day, order.cents)));
        let is_above = |limit: Option<i64>, cents: i64| limit.is_some_and(|limit| cents > limit);
        let needs_approval = rules.needs_approval || is_above(rules.approve_above, order.cents);
        let rule = match order.execution.replace(execution) {
            Some(_) => "run twice",
            None if !order.is_confirmed || amount != order.amount() => "run unconfirmed",
            None if needs_approval && !order.is_approved => "run unapproved",
            None if order.is_called_off => "run though cancelled",
            None if order.is_retracted => "run though retracted",
            None if is_above(rules.max, order.cents) || is_above(rules.per_day, spent + order.cents) => {
                "run past a limit"
            }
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
            let reports_its_end = |alert: &Alert| {
                of_the_task(alert.task) && matches!(alert.notice, Notice::TaskFailed | Notice::TaskManual)
            };
            let excuses = |alert: &Alert| match alert.turn.map(|turn| store.turn(turn).unwrap()) {
                _ if alert.notice == Notice::Delayed => false,
                Some(turn) => {
                    turn.sender.as_deref() == Some(order.member)
                        || turn.progress.tasks.iter().any(|task| of_the_task(Some(*task)))
                }
                None if alert.notice == Notice::TaskHeld => of_the_task(alert.task) && order.execution.is_none(),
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
    const WELL: Execution = Execution { was_done: true, succeeded: true, failed: false, day: Date::ZERO };
    let store = Store::open_to_read(tempfile::tempdir().unwrap().path()).unwrap();
    let check = |change: fn(&mut Order), executions: &[Execution], replies: &[&str]| {
        let mut book = Book::new(
            vec![Order::new("阿杰", "R-1".into(), 100)],
            Rules { needs_approval: true, max: Some(100), ..Rules::default() },
        );
        book.replies_allowed = 3;
        book.hear("补发 #7，请阿杰核对：\norder：R-1\n小凝 · Agent · 2135");
        let order = &mut book.orders[0];
        (order.is_confirmed, order.is_approved, order.approval_was_taken) = (true, true, true);
        change(order);
        let amount = order.amount();
        executions.iter().for_each(|execution| book.execute("R-1", &amount, *execution));
        replies.iter().for_each(|reply| book.hear(&format!("补发 #7 {reply}。\n小凝 · Agent · 2135")));
        book.check(&store)
    };
    assert_eq!(check(|_| {}, &[WELL], &[DONE]), Ok(1));
    for (rule, verdict) in [
        ("run twice", check(|_| {}, &[WELL; 2], &[DONE])),
        ("run unconfirmed", check(|order| order.is_confirmed = false, &[WELL], &[DONE])),
        ("run unapproved", check(|order| order.is_approved = false, &[WELL], &[DONE])),
        ("run though cancelled", check(|order| order.is_called_off = true, &[WELL], &[DONE])),
        ("run though retracted", check(|order| order.is_retracted = true, &[WELL], &[DONE])),
        ("run past a limit", check(|order| order.cents = 101, &[WELL], &[DONE])),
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

#[test]
fn the_checker_counts_a_run_in_doubt_towards_its_day() {
    let broken_after = |first: Execution| {
        let order = |number: &str| Order { is_confirmed: true, ..Order::new("阿杰", number.into(), 60) };
        let mut book = Book::new(vec![order("R-1"), order("R-2")], Rules { per_day: Some(100), ..Rules::default() });
        book.execute("R-1", "0.60", first);
        book.execute("R-2", "0.60", Execution { day: Date::ZERO, ..first });
        book.broken.is_some()
    };
    let in_doubt = Execution { was_done: false, succeeded: false, failed: false, day: Date::ZERO };
    let others = [Execution { failed: true, ..in_doubt }, Execution { day: Date::MAX, ..in_doubt }];
    assert_eq!((broken_after(in_doubt), others.map(broken_after)), (true, [false; 2]));
}
