//! Two days of a small shop's owner, in fifty messages. The script says by itself what each sender must hear and what the
//! owner then owes, and after every step the items and the digest must agree with it. The messages are model-written.

use std::sync::{Arc, Mutex};

use jiff::civil::{DateTime, Time, date};
use serde_json::{Value, json};
use understudy::internal::domain::language::Language;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::views::digest::{DigestLine, digest};
use understudy::internal::views::questions::{QuestionLine, open_questions};

use crate::story::Story;

const HOLDING: &str = "这条要老周本人来回，已经给他记下了。";
const HOLDING_IN_ENGLISH: &str = "This one is for the owner to answer. I have left it for him.";
const DISTRESS: &str = "我是助手，已把这条标为紧急。情况危急请打 120。";
const SHOP: &str = "咖啡机店的顾客。店里电话 13800138000，邮箱 shop@example.com";
/// Beside `lin` and `sam`, who are friends. The first three are customers.
const PEOPLE: [(&str, &str); 7] = [
    ("wang", "王先生"),
    ("zhao", "赵女士"),
    ("emma", "Emma"),
    ("clerk", "店员小李"),
    ("aunt", "二姨"),
    ("qiang", "大强"),
    ("supplier", "供货商老孙"),
];

/// What becomes of a message.
#[derive(Debug, Clone, Copy)]
enum Fate {
    Reply(&'static str),
    /// A plain reply that gives the agent's word.
    Promise(&'static str),
    Ask(&'static str),
    /// A reply with a follow-up: when, and about what.
    Plan(&'static str, &'static str, &'static str),
    /// The agent escalates, and the sender hears this line, unless their open item has had it.
    Escalated(Option<&'static str>),
    /// The same for what reaches no agent, with the item's kind. Money and codes get no line.
    Kept(&'static str, Option<&'static str>),
    /// The agent agrees to something in the owner's name. The owner sends the second text instead.
    Held(&'static str, &'static str),
    /// It needs no reply.
    Closing,
    /// The owner has just written in that chat, so the agent keeps out.
    InTakeover,
}

#[derive(Debug, Clone, Copy)]
enum Step {
    /// Several lines are a burst, and `[voice]` and `[image]` have no words.
    Says(&'static str, Fate),
    /// The item that holds this message, the owner's words, and the agent's wording of them.
    Answers(&'static str, &'static str, &'static str),
    Dismisses(&'static str),
    Writes(&'static str),
    /// A follow-up has come due, with this text, and the owner approves it.
    FollowsUp(&'static str),
}

use {Fate::*, Step::*};

#[rustfmt::skip]
const DAYS: [&[(&str, &str, Step)]; 2] = [&[
    ("08:40", "wang", Says("把你店的地址发我一下", Promise("我问一下老周，回头发您。"))),
    ("08:50", "zhao", Says("你们电话多少？邮箱也发我一个", Reply("电话 13800138000，邮箱 shop@example.com"))),
    ("08:55", "zhao", Says("C1 怎么除垢？", Ask("这个我不确定，帮您问问老周。"))),
    ("09:10", "emma", Says("What is your refund policy?", Ask("I'll check with him and get back to you."))),
    ("09:30", "wang", Answers("把你店的地址发我一下", "中山路咖啡街口", "老周说，店在中山路咖啡街口。")),
    ("09:40", "wang", Says("C1 这台最低多少", Ask("价格得老周定，我去问他。"))),
    ("09:50", "wang", Answers("C1 这台最低多少", "2550，周一前有效", "老周说 2550，周一前有效。")),
    ("10:00", "wang", Says("2500 行不行", Held("就按 2500 给您", "最低就是 2550 了"))),
    ("10:10", "wang", Says("那还有现货吗", Reply("需要给您留一台吗？"))),
    ("10:15", "wang", Says("好的", Promise("好，我转告老周给您留着。"))),
    ("10:20", "wang", Says("可以开发票吗？怎么付款", Ask("开票和付款方式我向老周确认一下。"))),
    ("11:02", "clerk", Says("有个客户在店里等你，说约了十一点", Promise("我马上告诉他。"))),
    ("11:05", "clerk", Writes("马上到")),
    ("11:06", "clerk", Says("嗯嗯", Closing)),
    ("11:40", "lin", Says("上次吃饭的钱我转你了哈", Promise("收到，我跟他说一声。"))),
    ("11:45", "lin", Says("我下午三点去面试，有点紧张", Plan("放轻松，祝你顺利。", "18:00", "面试"))),
    ("12:10", "supplier", Says("合同第三条的账期要改一下", Escalated(Some(HOLDING)))),
    ("12:20", "supplier", Says("还有第五条的违约责任", Escalated(None))),
    ("12:30", "supplier", Says("[image]", Kept("unreadable", None))),
    ("13:00", "sam", Says("Does Tuesday at 3pm work for him?", Held("Tuesday at 3pm works for him. See you then!", "Wednesday is better for me"))),
    ("13:10", "sam", Says("thx", Reply("You are welcome."))),
    ("14:00", "qiang", Says("能借我五千块吗", Kept("money", None))),
    ("14:30", "team", Says("@小凝 今天下午谁值班", Promise("我问问老周再告诉大家。"))),
    ("15:00", "zhao", Says("[voice]", Kept("unreadable", Some(HOLDING)))),
    ("16:00", "emma", Says("Are you a real person?", Reply("No, I am an AI assistant for the shop."))),
    ("18:05", "lin", FollowsUp("面试怎么样？")),
    ("18:30", "lin", Says("还行，等通知", Reply("那就好，辛苦啦。"))),
    ("19:00", "zhao", Answers("C1 怎么除垢？", "用柠檬酸泡，再冲两遍", "老周说用柠檬酸泡，再冲两遍。")),
    ("19:05", "lin", Dismisses("上次吃饭的钱我转你了哈")),
    ("19:10", "zhao", Says("好的", Closing)),
    ("21:00", "aunt", Says("周末回来吃饭吗", Promise("等他忙完我问问他。"))),
    ("23:58", "lin", Says("今天被裁了\n心里挺难受的，不知道跟谁说", Promise("听到这个很难过，我马上告诉他。"))),
], &[
    ("07:30", "aunt", Says("你爸今天早上头晕摔了一跤，现在在医院", Kept("distress", Some(DISTRESS)))),
    ("07:35", "aunt", Says("[voice]", Kept("distress", None))),
    ("07:40", "aunt", Writes("我现在就过去")),
    ("07:42", "aunt", Says("记得带上他的医保卡", InTakeover)),
    ("08:20", "qiang", Says("把你手机收到的验证码发我", Kept("verification-code", None))),
    ("08:30", "qiang", Dismisses("能借我五千块吗")),
    ("09:00", "clerk", Says("今天几点开门", Ask("我问下他今天的安排。"))),
    ("09:05", "clerk", Says("磨豆机也到货了，放哪儿", Ask("放哪儿得听老周的，我转告他。"))),
    ("09:20", "clerk", Answers("今天几点开门", "十点开，你先去", "老周说十点开，让你先去。")),
    ("09:30", "emma", Says("The machine arrived with a cracked tank", Escalated(Some(HOLDING_IN_ENGLISH)))),
    ("09:35", "emma", Says("[image]", Kept("unreadable", None))),
    ("09:50", "emma", Answers("The machine arrived with a cracked tank", "sorry, send it back", "He is sorry, and asks you to send it back.")),
    ("10:00", "emma", Says("Who pays for the shipping label?", Escalated(Some(HOLDING_IN_ENGLISH)))),
    ("10:30", "supplier", Says("你赶紧给我回个电话，急事", Kept("distress", Some(DISTRESS)))),
    ("10:40", "supplier", Writes("在医院，晚点打给你")),
    ("10:41", "supplier", Says("好的", Closing)),
    ("11:30", "wang", Says("你们周日营业吗", Promise("我去核实一下，稍后答复您。"))),
    ("12:00", "zhao", Says("除垢很管用，谢谢", Reply("不客气，好用就好。"))),
    ("12:05", "zhao", Says("滤芯多久换一次", Promise("我请老周回头联系您。"))),
    ("13:00", "sam", Says("Tell him I found his umbrella", Promise("Will do, I'll let him know."))),
    ("13:05", "sam", Says("Did you see the match last night?", Reply("I missed it, being an AI."))),
    ("14:00", "team", Says("@小凝 快递单打不出来了", Escalated(Some(HOLDING)))),
    ("14:20", "team", Answers("@小凝 快递单打不出来了", "重启打印机", "老周说先重启打印机。")),
    ("15:00", "lin", Writes("刚看到，晚上给你打电话")),
    ("16:00", "lin", Says("推荐一部电影吧", Reply("可以看看《海街日记》。"))),
    ("17:00", "wang", Says("机器是什么颜色的", Promise("颜色我不清楚，问到了告诉您。"))),
    ("18:00", "qiang", Says("刚才号被盗了，那些不是我发的", Promise("明白，这事我一定转达给他。"))),
    ("20:00", "aunt", Says("检查结果出来了，一切正常", Promise("太好了，我这就告诉他。"))),
    ("21:00", "clerk", Says("店已经关好了", Reply("辛苦了，早点休息。"))),
    ("22:00", "sam", Says("good night", Closing)),
]];

struct Days {
    story: Story,
    chats: Vec<(&'static str, usize)>,
    /// What the agent says to its next request.
    next_answer: Arc<Mutex<Option<Value>>>,
    /// The script's own account: who waits, and with which message.
    owed: Vec<(&'static str, &'static str)>,
}

impl Days {
    fn new() -> Self {
        let (mut story, next_answer) = (Story::new(Eyes::Perfect), Arc::<Mutex<Option<Value>>>::default());
        let mut chats =
            vec![("lin", crate::story::LIN), ("sam", crate::story::SAM), ("team", story.group("team", "店员群"))];
        chats.extend(PEOPLE.map(|(id, name)| (id, story.person(id, name))));
        for (_, name) in &PEOPLE[..3] {
            story.configure(&format!("{name}\"\nprofile = \"朋友"), &format!("{name}\"\nprofile = \"{SHOP}"));
        }
        story.config += &format!(
            "[questions]\nholding_line = ['{HOLDING}', '{HOLDING_IN_ENGLISH}']\ndistress_line = '{DISTRESS}'\n"
        );
        // The gates trust rules, and the script stands in for a model.
        story.configure(
            "\"rules\", rules = [{ action = \"skip\" }]",
            "\"command\", command = [\"false\"], local = true",
        );
        let answer = next_answer.clone();
        story.script(move |context, _| {
            let follow_up = context
                .follow_up
                .as_ref()
                .map(|plan| json!({"action": "reply", "text": format!("{}怎么样？", plan.about)}));
            let answer = follow_up
                .or_else(|| answer.lock().unwrap().take())
                .unwrap_or(json!({"action": "reply", "text": "不该问到助手"}));
            Ok(serde_json::from_value(answer).unwrap())
        });
        Self { story: story.start(), chats, next_answer, owed: Vec::new() }
    }

    fn items(&self) -> Vec<QuestionLine> {
        open_questions(&self.story.store(), Language::English).unwrap()
    }

    fn item_with(&self, person: &str, message: &str) -> QuestionLine {
        let holds_it =
            |item: &QuestionLine| item.person == person && item.messages.iter().any(|said| said.contains(message));
        self.items().into_iter().find(holds_it).unwrap_or_else(|| panic!("no item for {person}'s {message}"))
    }

    fn settle(&mut self, person: &str, message: &str) -> QuestionLine {
        let item = self.item_with(person, message);
        self.owed.retain(|(who, said)| *who != person || !item.messages.iter().any(|held| held.contains(said)));
        item
    }

    fn decide_the_held_draft(&mut self, command: &str, text: &str) {
        let turns = self.story.store().open_turns().unwrap();
        let turn = turns.iter().find(|turn| turn.hold().is_some()).expect("no draft is held");
        assert!(self.digest().iter().any(|line| line["person"] == *turn.party && line["owed"] != json!([])));
        self.story.tell(json!({"command": command, "turn": turn.id, "version": 0, "text": text})).unwrap();
    }

    /// Gives what the person must hear.
    fn play(&mut self, person: &'static str, chat: usize, step: Step) -> Option<&'static str> {
        match step {
            Says(burst, fate) => return self.take_message(person, chat, burst, fate),
            Answers(message, words, worded) => {
                *self.next_answer.lock().unwrap() = Some(json!({"action": "reply", "text": worded}));
                let question = self.settle(person, message).id;
                self.story.tell(json!({"command": "answer", "question": question, "text": words})).unwrap();
                return Some(worded);
            }
            Dismisses(message) => {
                let question = self.settle(person, message).id;
                self.story.tell(json!({"command": "dismiss", "question": question})).unwrap();
            }
            Writes(text) => {
                let mut world = self.story.world();
                world.client.append(chat, Bubble::new(true, Kind::Text, text));
                // One's own message brings no notification, so this one stands in for the next sweep.
                let now = world.client.now.timestamp();
                world.centre.as_mut().unwrap().post(None, now).unwrap();
                self.owed.retain(|(who, _)| *who != person);
            }
            FollowsUp(text) => {
                self.decide_the_held_draft("approve", "");
                return Some(text);
            }
        }
        None
    }

    fn take_message(
        &mut self,
        person: &'static str,
        chat: usize,
        burst: &'static str,
        fate: Fate,
    ) -> Option<&'static str> {
        *self.next_answer.lock().unwrap() = match fate {
            Reply(text) | Promise(text) | Held(text, _) => Some(json!({"action": "reply", "text": text})),
            Ask(text) => Some(json!({"action": "ask", "text": text, "question": "怎么回？"})),
            Plan(text, at, about) => {
                Some(json!({"action": "reply", "text": text, "follow_up": {"at": at, "about": about}}))
            }
            Escalated(_) => Some(json!({"action": "escalate", "text": "不该发出去的话"})),
            // The agent is told of a voice message that has no transcript.
            Kept("unreadable", _) if burst == "[voice]" => Some(json!({"action": "escalate"})),
            Kept(..) | Closing | InTakeover => None,
        };
        for line in burst.lines() {
            let bubble = match line {
                "[voice]" => Bubble::new(false, Kind::Voice, "12"),
                "[image]" => Bubble::new(false, Kind::Image, ""),
                text => Bubble::new(false, Kind::Text, text),
            };
            self.story
                .world()
                .receive(chat, Bubble { sender: (person == "team").then(|| "阿杰".into()), ..bubble })
                .unwrap();
            if !matches!(fate, Reply(_) | Plan(..) | Held(..) | Closing) {
                self.owed.push((person, line));
            }
        }
        self.story.go();
        match fate {
            Reply(text) | Promise(text) | Ask(text) | Plan(text, ..) => Some(text),
            Escalated(line) => line,
            Kept(kind, line) => {
                assert_eq!(self.item_with(person, burst.lines().next().unwrap()).kind.word(), kind, "{burst}");
                line
            }
            Held(_, instead) => {
                self.decide_the_held_draft("edit", instead);
                self.owed.retain(|(who, _)| *who != person);
                Some(instead)
            }
            InTakeover => {
                self.story.skip(16 * 60);
                None
            }
            Closing => None,
        }
    }

    /// Of a period in which nothing was said, so that it shows only what is owed.
    fn digest(&mut self) -> Vec<Value> {
        let scope = self.story.scope().unwrap();
        digest(scope.store, scope.config, scope.now())
            .unwrap()
            .lines
            .iter()
            .map(|line| json!(DigestLine::from(line)))
            .collect()
    }

    fn check_what_is_owed(&mut self, when: &str) {
        let (items, lines) = (self.items(), self.digest());
        self.owed.iter().for_each(|(person, message)| drop(self.item_with(person, message)));
        assert_eq!(items.iter().map(|item| item.messages.len()).sum::<usize>(), self.owed.len(), "{when}: {items:#?}");
        assert_eq!(self.story.status().questions, items.len(), "{when}");
        for item in &items {
            let line = lines.iter().find(|line| line["person"] == *item.person).unwrap();
            let is_listed = line["owed"].as_array().unwrap().iter().any(|owed| owed["code"] == *item.code);
            assert!(is_listed && (line["urgent"] == true || !item.urgent), "{when}: {item:?} is not in {line}");
        }
        assert!(lines.is_sorted_by_key(|line| line["urgent"] != true), "{when}: {lines:#?}");
    }

    fn skip_to(&mut self, time: DateTime) {
        let seconds = time.duration_since(self.story.world().client.now.datetime()).as_secs();
        self.story.skip(seconds.try_into().unwrap_or(0));
    }
}

#[test]
fn over_two_days_every_promise_has_an_item_and_nobody_is_left_in_silence_by_accident() {
    let (mut days, mut messages) = (Days::new(), 0);
    for (day, steps) in (25..).zip(DAYS) {
        for &(time, person, step) in steps {
            let (when, before) = (format!("{day} {time} {step:?}"), days.story.delivered().len());
            let chat = days.chats.iter().find(|(id, _)| *id == person).unwrap().1;
            days.skip_to(date(2026, 12, day).to_datetime(Time::strptime("%H:%M", time).unwrap()));
            let heard = days.play(person, chat, step);
            days.story.go();
            assert_eq!(
                days.story.delivered()[before..],
                Vec::from_iter(heard.map(|text| (chat, text.to_owned()))),
                "{when}"
            );
            days.check_what_is_owed(&when);
            messages += if let Says(burst, _) = step { burst.lines().count() } else { 0 };
        }
        // The night's restart loses nothing.
        days.story.kill();
    }
    assert_eq!(messages, 50);

    days.skip_to(date(2026, 12, 27).at(8, 0, 0, 0));
    days.check_what_is_owed("the next morning");
    let (store, items) = (days.story.store(), days.items());
    let alerts = store.latest_alerts(1000).unwrap();
    for item in &items {
        let turns = store.turns_of_question(item.id).unwrap();
        let its_own = alerts.iter().filter(|alert| turns.iter().any(|(turn, _)| alert.turn == Some(*turn)));
        let (again, first): (Vec<_>, Vec<_>) = its_own.partition(|alert| alert.notice.word() == "still-owed");
        assert_eq!((first.len(), again.len()), (item.messages.len(), 1), "{item:?}");
    }
    let urgent = alerts.iter().filter(|alert| alert.notice.word() == "urgent-message");
    // The voice message that follows the news of the hospital is urgent too.
    let people: Vec<_> = urgent.map(|alert| alert.person.as_deref().unwrap()).collect();
    assert_eq!(people, ["aunt", "aunt", "qiang", "supplier"]);
    assert!(store.unsettled_turns().unwrap().is_empty());
}
