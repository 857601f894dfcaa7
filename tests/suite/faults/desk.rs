//! A workflow's group, whose members ask, confirm, cancel and retract as its replies lead them to, while the owner
//! edits its limits.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use understudy::internal::domain::answer::Answer;
use understudy::internal::domain::context::Context;
use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::world::World;

use super::cast::{BRIDGE_CHATS, Place};
use super::messenger::{Messenger, Reach};
use super::orders::{Book, Order, PARTY, Rules};
use super::talk::Length;

const NAME: &str = "补发群";
/// A short run has the first two.
const MEMBERS: [&str; 5] = ["阿杰", "小美", "大刘", "阿芳", "小何"];
const IMPOSTOR: &str = "老王";
/// A member gives up after confirming this many prompts.
const PATIENCE: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Plan {
    Confirms,
    ConfirmsTwice,
    /// Once it has a result.
    AsksAgain,
    CancelsAfterConfirming,
    /// In words that are no phrase, and about their first order alone.
    RetractsAfterConfirming,
    ConfirmsAndCancelsAtOnce,
    ConfirmsAfterCancelling,
    /// Together with the request, and never again.
    ConfirmsUnseen,
    AnotherConfirms,
    /// Only in voice messages, which confirm nothing.
    ConfirmsAloud,
    Silent,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Line {
    Request,
    Confirmation,
    Cancellation,
    Retraction,
    SpokenConfirmation,
}

use {Line::*, Plan::*};

const PLANS: [Plan; 17] = [
    Confirms,
    RetractsAfterConfirming,
    RetractsAfterConfirming,
    RetractsAfterConfirming,
    Confirms,
    Confirms,
    ConfirmsTwice,
    AsksAgain,
    AsksAgain,
    CancelsAfterConfirming,
    CancelsAfterConfirming,
    ConfirmsAndCancelsAtOnce,
    ConfirmsAfterCancelling,
    ConfirmsUnseen,
    AnotherConfirms,
    ConfirmsAloud,
    Silent,
];

struct Member {
    plan: Plan,
    prompts_answered: usize,
    /// The ids on the bridge of their cancellations and retractions, each with the tasks that it is about.
    second_thoughts: Vec<(usize, Line, Vec<TaskId>)>,
}

pub struct Desk {
    random: Rng,
    length: Length,
    /// How many messages its members have written.
    pub said: usize,
    pub place: Place,
    /// In the order of `MEMBERS`.
    members: Vec<Member>,
    pub book: Book,
    /// When which member will say what.
    agenda: Vec<(Duration, usize, &'static [Line])>,
    approvals: Vec<(Duration, TaskId)>,
    edits: Vec<Duration>,
    /// Whether the amount is part of the key.
    has_a_wide_key: bool,
    /// How many deliveries of its channel have been looked at.
    seen: usize,
    pub log: Vec<String>,
}

/// What the agent makes of a turn in the group.
pub fn answer(context: &Context) -> Option<Answer> {
    context.workflow.as_ref().filter(|workflow| workflow.id == "resend")?;
    let asked = context.new_messages.iter().filter_map(|message| message.text.strip_prefix("@小凝 补发 "));
    let task = |(order, amount)| json!({"fields": {"order": order, "amount": amount}, "confidence": 1.0});
    let tasks: Vec<_> =
        asked.flat_map(|orders| orders.split('；')).filter_map(|one| one.split_once(" ¥")).map(task).collect();
    Some(serde_json::from_value(json!({"action": "skip", "tasks": tasks})).unwrap())
}

/// Each limit lets some orders through and stops others. All stay below 100, where the numbers of messages begin.
fn rules(random: &mut Rng) -> Rules {
    let mut limit = |range| (random.u8(..3) == 0).then(|| random.i64(range));
    let (approve_above, max, per_day) = (limit(1_000..4_000), limit(3_000..5_000), limit(3_000..8_000));
    Rules { needs_approval: random.u8(..3) == 0, approve_above, max, per_day }
}

impl Desk {
    /// The group is on WeChat in one run of four, and otherwise on the bridge.
    pub fn new(mut random: Rng, length: Length, world: &mut World) -> Self {
        let mut place = Place::Bridge(BRIDGE_CHATS[3]);
        if random.u8(..4) == 0 {
            let chat = world.client.add_chat(NAME, Some(5));
            world.client.append(chat, Bubble::new(true, Kind::Text, "要补发的都在这个群里说，写明订单号"));
            world.client.chats[chat].activity = 0;
            place = Place::WeChat(chat);
        }
        let member =
            |_| Member { plan: PLANS[random.usize(..PLANS.len())], prompts_answered: 0, second_thoughts: Vec::new() };
        let names = &MEMBERS[..=length.scale()];
        let (members, mut orders) = (names.iter().map(member).collect(), Vec::new());
        for name in names {
            for _ in 0..random.u8(1..=3) {
                // No two have one amount, and no number is the start of another.
                let cents = random.i64(25..249) * 20 + orders.len() as i64;
                orders.push(Order::new(name, format!("R-{}", orders.len() + 11), cents));
            }
        }
        let (book, agenda, approvals, edits) =
            (Book::new(orders, rules(&mut random)), Vec::new(), Vec::new(), Vec::new());
        Self {
            random,
            length,
            said: 0,
            place,
            members,
            book,
            agenda,
            approvals,
            edits,
            has_a_wide_key: false,
            seen: 0,
            log: Vec::new(),
        }
    }

    /// Its executor is never started: `Remote` takes the calls.
    pub fn config(&self) -> String {
        let handle = match self.place {
            Place::Bridge(chat) => format!("bridges.chat = \"{chat}\""),
            _ => format!("wechat = \"{NAME}\""),
        };
        let Rules { needs_approval, approve_above, max, per_day } = self.book.rules;
        let approval = if needs_approval { "owner" } else { "requester" };
        let key = if self.has_a_wide_key { r#"["amount", "order"]"# } else { r#"["order"]"# };
        let limit = |(name, cents): (&str, Option<i64>)| Some(format!("amount.{name} = {}\n", cents? as f64 / 100.0));
        let limits: String = [("approve_above", approve_above), ("max", max), ("per_day", per_day)]
            .into_iter()
            .filter_map(limit)
            .collect();
        format!(
            r#"
[[groups]]
id = "{PARTY}"
{handle}
profile = "同事"
mention = "@小凝"
limits.breaker = 30
[[workflows]]
id = "resend"
name = "补发"
groups = ["{PARTY}"]
fields = ["order", "amount"]
key = {key}
amount.field = "amount"
{limits}confirm = ["确认补发"]
cancel = ["取消补发"]
approval = "{approval}"
executors.shop = {{ kind = "command", command = ["false"] }}
"#
        )
    }

    pub fn open(&mut self, now: Duration) {
        let seconds = self.length.seconds();
        for index in 0..self.members.len() {
            let is_hasty = self.members[index].plan == ConfirmsUnseen;
            self.plan(now, seconds, index, if is_hasty { &[Request, Confirmation] } else { &[Request] });
        }
        self.edits =
            (0..self.random.u8(..3)).map(|_| now + Duration::from_secs(self.random.u64(10..seconds + 20))).collect();
    }

    /// The owner's edit, if one is due: the workflow's part of the config as it was, and as it is to be.
    pub fn next_edit(&mut self, world: &World) -> Option<(String, String)> {
        let now = world.elapsed();
        self.edits.remove(self.edits.iter().position(|due| *due <= now)?);
        let old = self.config();
        (self.book.rules, self.has_a_wide_key) = (rules(&mut self.random), self.random.bool());
        self.book.replies_allowed += self.book.orders.len();
        self.log.push(format!("{} edited: {:?}", world.client.now.timestamp(), self.book.rules));
        Some((old, self.config()))
    }

    pub fn is_done(&self) -> bool {
        self.agenda.is_empty() && self.approvals.is_empty()
    }

    /// Gives when.
    fn plan(&mut self, after: Duration, within_seconds: u64, index: usize, lines: &'static [Line]) -> Duration {
        let due = after + Duration::from_millis(self.random.u64(1..within_seconds * 1000));
        self.agenda.insert(self.agenda.partition_point(|(other, ..)| *other <= due), (due, index, lines));
        due
    }

    pub fn step(&mut self, world: &mut World, messenger: &mut Messenger) {
        let now = world.elapsed();
        let delivery = |index: usize| match self.place {
            Place::WeChat(_) => world.client.delivered.get(index).map(|(to, text)| (Place::WeChat(*to), text.clone())),
            _ => messenger.received.get(index).cloned(),
        };
        for (place, text) in (self.seen..).map_while(delivery).collect::<Vec<_>>() {
            self.seen += 1;
            if place == self.place {
                self.hear(&text, now);
            }
        }
        while self.agenda.first().is_some_and(|(due, ..)| *due <= now) {
            let (_, index, lines) = self.agenda.remove(0);
            self.say(index, lines, world, messenger);
        }
    }

    fn hear(&mut self, text: &str, now: Duration) {
        self.book.hear(text);
        for (index, name) in MEMBERS.into_iter().enumerate().take(self.members.len()) {
            let member = &mut self.members[index];
            let theirs = || self.book.orders.iter().filter(|order| order.member == name);
            if member.plan == AsksAgain && theirs().any(|order| order.has_result) {
                member.plan = Confirms;
                let asked = self.plan(now, 8, index, &[Request]);
                self.plan(asked, 12, index, &[Confirmation]);
            } else if theirs().any(|order| order.prompt_in(text).is_some()) && member.prompts_answered < PATIENCE {
                member.prompts_answered += 1;
                let (first, second): (&[Line], &[Line]) = match member.plan {
                    Confirms | AsksAgain | AnotherConfirms => (&[Confirmation], &[]),
                    ConfirmsTwice => (&[Confirmation], &[Confirmation]),
                    CancelsAfterConfirming => (&[Confirmation], &[Cancellation]),
                    RetractsAfterConfirming => (&[Confirmation], &[Retraction]),
                    ConfirmsAndCancelsAtOnce => (&[Confirmation, Cancellation], &[]),
                    ConfirmsAfterCancelling => (&[Cancellation], &[Confirmation]),
                    ConfirmsAloud if matches!(self.place, Place::Bridge(_)) => (&[SpokenConfirmation], &[]),
                    ConfirmsAloud | ConfirmsUnseen | Silent => continue,
                };
                let said = self.plan(now, 8, index, first);
                if !second.is_empty() {
                    self.plan(said, 6, index, second);
                }
            }
        }
    }

    fn say(&mut self, index: usize, lines: &[Line], world: &mut World, messenger: &mut Messenger) {
        let (name, member) = (MEMBERS[index], &mut self.members[index]);
        let mut orders: Vec<&mut Order> = self.book.orders.iter_mut().filter(|order| order.member == name).collect();
        let sender = if member.plan == AnotherConfirms && lines == [Confirmation] { IMPOSTOR } else { name };
        if lines == [Retraction] {
            // A confirmation after it would lift the hold.
            self.agenda.retain(|(_, other, _)| *other != index);
            member.prompts_answered = PATIENCE;
            orders.retain(|order| order.task.is_some());
            orders.truncate(1);
        }
        let tasks: Vec<TaskId> = orders.iter().filter_map(|order| order.task).collect();
        let numbers: String = tasks.iter().map(|task| format!(" #{task}")).collect();
        let asked: Vec<String> = orders.iter().map(|order| format!("{} ¥{}", order.number, order.amount())).collect();
        let retractions = ["@小凝 {} 先别补发", "{} 客户说不要了", "等一下"];
        let retraction = retractions[self.random.usize(..retractions.len())].replace("{}", &orders[0].number);
        let text = |line: &Line| match line {
            Request => format!("@小凝 补发 {}", asked.join("；")),
            Confirmation | SpokenConfirmation => format!("确认补发{numbers}"),
            Cancellation => format!("取消补发{numbers}"),
            Retraction => retraction.clone(),
        };
        let (texts, at) = (lines.iter().map(text).collect::<Vec<_>>(), world.client.now.timestamp());
        self.log.push(format!("{at} {:?}", (self.place, sender, &texts)));
        self.book.replies_allowed += texts.len();
        self.said += texts.len();
        if lines == [SpokenConfirmation] {
            let file = format!("voice-{}", self.log.len());
            std::fs::write(messenger.folder.join(&file), &texts[0]).unwrap();
            messenger.arrive_with(BRIDGE_CHATS[3], Some(sender), ("audio/ogg", &file), (world.elapsed(), at));
            return;
        }
        let second_thought = lines.iter().copied().find(|line| matches!(line, Cancellation | Retraction));
        for order in
            orders.into_iter().filter(|order| sender == name && (order.task.is_some() || lines.contains(&Request)))
        {
            order.awaits_a_word |= lines != [Retraction];
            order.has_cancelled |= second_thought.is_some();
            order.is_called_off |= second_thought == Some(Cancellation) && !order.is_confirmed;
            let confirms = lines.contains(&Confirmation) && order.task.is_some();
            self.book.replies_allowed += usize::from(confirms && !order.is_confirmed);
            order.is_confirmed |= confirms;
        }
        if lines.len() == 1 && second_thought.is_some() {
            // The worst moment for an approval.
            let pending = self.approvals.iter_mut().filter(|(_, task)| tasks.contains(task));
            pending.for_each(|(due, _)| *due = world.elapsed());
        }
        match self.place {
            Place::WeChat(chat) => {
                let bubble = |text| Bubble { sender: Some(sender.into()), ..Bubble::new(false, Kind::Text, text) };
                texts.iter().for_each(|text| world.receive(chat, bubble(text)).unwrap());
            }
            _ => {
                let id = messenger.arrive(BRIDGE_CHATS[3], Some(sender), &texts, (world.elapsed(), at));
                member.second_thoughts.extend(second_thought.map(|line| (id, line, tasks)));
            }
        }
    }

    /// An alert has reached the owner, who mostly approves.
    pub fn ask_the_owner(&mut self, task: TaskId, now: Duration) {
        if self.random.u8(..5) > 0 {
            self.approvals.push((now + Duration::from_millis(self.random.u64(..8000)), task));
        }
    }

    /// The daemon reads again after an approval, so a cancellation that the bridge has printed comes first.
    pub fn next_approval(&mut self, now: Duration, messenger: &Messenger) -> Option<TaskId> {
        let task = self.approvals.remove(self.approvals.iter().position(|(due, _)| *due <= now)?).1;
        self.count_cancellations(Reach::Printed, messenger, |order| order.task == Some(task) && !order.is_approved);
        self.book.orders.iter_mut().filter(|order| order.task == Some(task)).for_each(|order| order.is_approved = true);
        Some(task)
    }

    /// A cancellation or a retraction that is still on its way cannot stop a run.
    pub fn count_cancellations(&mut self, reach: Reach, messenger: &Messenger, counts: impl Fn(&Order) -> bool) {
        let said = self.members.iter().flat_map(|member| &member.second_thoughts);
        for (_, line, tasks) in said.filter(|(id, ..)| messenger.reach(*id) >= reach) {
            let is_meant = |order: &&mut Order| counts(order) && order.task.is_some_and(|task| tasks.contains(&task));
            for order in self.book.orders.iter_mut().filter(is_meant) {
                order.is_called_off |= *line == Cancellation;
                order.is_retracted |= *line == Retraction;
            }
        }
    }
}
