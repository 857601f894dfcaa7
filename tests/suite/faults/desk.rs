//! A workflow's group, whose members ask, confirm and cancel as its replies lead them to.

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
use super::orders::{Book, Order, PARTY};

const NAME: &str = "补发群";
const MEMBERS: [&str; 2] = ["阿杰", "小美"];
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
    ConfirmsAndCancelsAtOnce,
    ConfirmsAfterCancelling,
    /// Together with the request, and never again.
    ConfirmsUnseen,
    AnotherConfirms,
    Silent,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Line {
    Request,
    Confirmation,
    Cancellation,
}

use {Line::*, Plan::*};

const PLANS: [Plan; 12] = [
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
    Silent,
];

struct Member {
    plan: Plan,
    prompts_answered: usize,
    /// The id of their cancellation on the bridge.
    cancellation: Option<usize>,
}

pub struct Desk {
    random: Rng,
    pub place: Place,
    /// Each has the order of the same index in the book.
    members: Vec<Member>,
    pub book: Book,
    /// When which member will say what.
    agenda: Vec<(Duration, usize, &'static [Line])>,
    approvals: Vec<(Duration, TaskId)>,
    /// How many deliveries of its channel have been looked at.
    seen: usize,
    pub log: Vec<String>,
}

/// What the agent makes of a turn in the group.
pub fn answer(context: &Context) -> Option<Answer> {
    context.workflow.as_ref().filter(|workflow| workflow.id == "resend")?;
    let number = context.new_messages.iter().find_map(|message| Some(message.text.split_once("R-")?.1));
    let task = number.map(|number| json!({"fields": {"order": format!("R-{number}")}, "confidence": 1.0}));
    Some(serde_json::from_value(json!({"action": "skip", "task": task})).unwrap())
}

impl Desk {
    /// The group is on WeChat in one run of four, and otherwise on the bridge.
    pub fn new(mut random: Rng, world: &mut World) -> Self {
        let mut place = Place::Bridge(BRIDGE_CHATS[3]);
        if random.u8(..4) == 0 {
            let chat = world.client.add_chat(NAME, Some(5));
            world.client.append(chat, Bubble::new(true, Kind::Text, "要补发的都在这个群里说，写明订单号"));
            world.client.chats[chat].activity = 0;
            place = Place::WeChat(chat);
        }
        let member = |_| Member { plan: PLANS[random.usize(..PLANS.len())], prompts_answered: 0, cancellation: None };
        let members = MEMBERS.map(member).into();
        let orders = (1..).zip(MEMBERS).map(|(number, name)| Order::new(name, format!("R-{number}"))).collect();
        let book = Book::new(orders, random.bool());
        Self { random, place, members, book, agenda: Vec::new(), approvals: Vec::new(), seen: 0, log: Vec::new() }
    }

    /// Its executor is never started: `Remote` takes the calls.
    pub fn config(&self) -> String {
        let handle = match self.place {
            Place::Bridge(chat) => format!("bridges.chat = \"{chat}\""),
            _ => format!("wechat = \"{NAME}\""),
        };
        let approval = if self.book.needs_approval { "owner" } else { "requester" };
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
fields = ["order"]
confirm = ["确认补发"]
cancel = ["取消补发"]
approval = "{approval}"
executors.shop = {{ kind = "command", command = ["false"] }}
"#
        )
    }

    pub fn open(&mut self, now: Duration) {
        for index in 0..self.members.len() {
            let is_hasty = self.members[index].plan == ConfirmsUnseen;
            self.plan(now, 80, index, if is_hasty { &[Request, Confirmation] } else { &[Request] });
        }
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
        for index in 0..self.members.len() {
            let (order, member) = (&self.book.orders[index], &mut self.members[index]);
            if member.plan == AsksAgain && order.has_result {
                member.plan = Confirms;
                let asked = self.plan(now, 8, index, &[Request]);
                self.plan(asked, 12, index, &[Confirmation]);
            } else if order.prompt_in(text).is_some() && member.prompts_answered < PATIENCE {
                member.prompts_answered += 1;
                let (first, second): (&[Line], &[Line]) = match member.plan {
                    Confirms | AsksAgain | AnotherConfirms => (&[Confirmation], &[]),
                    ConfirmsTwice => (&[Confirmation], &[Confirmation]),
                    CancelsAfterConfirming => (&[Confirmation], &[Cancellation]),
                    ConfirmsAndCancelsAtOnce => (&[Confirmation, Cancellation], &[]),
                    ConfirmsAfterCancelling => (&[Cancellation], &[Confirmation]),
                    ConfirmsUnseen | Silent => continue,
                };
                let said = self.plan(now, 8, index, first);
                if !second.is_empty() {
                    self.plan(said, 6, index, second);
                }
            }
        }
    }

    fn say(&mut self, index: usize, lines: &[Line], world: &mut World, messenger: &mut Messenger) {
        let (order, member) = (&mut self.book.orders[index], &mut self.members[index]);
        let sender = if member.plan == AnotherConfirms && lines == [Confirmation] { IMPOSTOR } else { order.member };
        let number = order.task.map(|task| format!(" #{task}")).unwrap_or_default();
        let text = |line: &Line| match line {
            Request => format!("@小凝 补发 {}", order.number),
            Confirmation => format!("确认补发{number}"),
            Cancellation => format!("取消补发{number}"),
        };
        let (texts, at) = (lines.iter().map(text).collect::<Vec<_>>(), world.client.now.timestamp());
        self.log.push(format!("{at} {:?}", (self.place, sender, &texts)));
        self.book.said += texts.len();
        if sender == order.member {
            order.awaits_a_word = true;
            order.has_cancelled |= lines.contains(&Cancellation);
            order.is_called_off |= order.has_cancelled && !order.is_confirmed;
            order.is_confirmed |= lines.contains(&Confirmation) && order.task.is_some();
        }
        if lines == [Cancellation] {
            // The worst moment for an approval.
            let pending = self.approvals.iter_mut().filter(|(_, task)| Some(*task) == order.task);
            pending.for_each(|(due, _)| *due = world.elapsed());
        }
        match self.place {
            Place::WeChat(chat) => {
                let bubble = |text| Bubble { sender: Some(sender.into()), ..Bubble::new(false, Kind::Text, text) };
                texts.iter().for_each(|text| world.receive(chat, bubble(text)).unwrap());
            }
            _ => {
                let id = messenger.arrive(BRIDGE_CHATS[3], Some(sender), &texts, (world.elapsed(), at));
                member.cancellation = member.cancellation.or(lines.contains(&Cancellation).then_some(id));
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

    /// A cancellation that is still on its way cannot stop a run.
    pub fn count_cancellations(&mut self, reach: Reach, messenger: &Messenger, counts: impl Fn(&Order) -> bool) {
        for (order, member) in self.book.orders.iter_mut().zip(&self.members) {
            order.is_called_off |= counts(order) && member.cancellation.is_some_and(|id| messenger.reach(id) >= reach);
        }
    }
}
