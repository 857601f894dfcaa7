//! The owner's side of a desk: approving in the chat, manual tasks, and people who ask in their own chat.

use serde_json::json;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::task::TaskState;
use understudy::internal::engine::Command;
use understudy::internal::sim::client::Bubble;

use crate::desk_money::{asking, lookup, till};
use crate::phone::{OWN, Phone};
use crate::story::{LIN, REFUND_CONFIG, SAM, Story};
use crate::workflows::{CONFIRM, GROUP, JIE, MEI, REQUEST, owners_desk};

impl Story {
    /// Gives all that is sent meanwhile.
    fn after(&mut self, happen: impl FnOnce(&Self)) -> Vec<(usize, String)> {
        let before = self.delivered().len();
        self.world().pass(std::time::Duration::from_secs(20));
        happen(self);
        self.wait(400);
        self.delivered().split_off(before)
    }

    fn owner_types_in_the_group(&mut self, text: &str) -> String {
        let sent = self.after(|story| story.world().client.append(GROUP, Bubble::new(true, Kind::Text, text)));
        sent.into_iter().map(|(_, text)| text).collect()
    }

    #[track_caller]
    fn in_private(&mut self, chat: usize, text: &str, expected: &str) -> String {
        let sent = self.after(|story| story.says(chat, text));
        let reply: String = sent.into_iter().filter(|(to, _)| *to == chat).map(|(_, text)| text).collect();
        assert!(reply.contains(expected), "{text} got: {reply}");
        reply
    }
}

#[test]
fn the_owner_approves_several_in_the_group_and_nobody_else_can() {
    let mut story = owners_desk();
    for order in ["1001", "1002", "1003"] {
        story.confirmed(JIE, &REQUEST.replace("1001", order), "批准");
    }
    story.exchange("老周", "同意 #1 #2", "");
    assert!(story.owner_types_in_the_group("同意").contains("“同意 #1 #2 #3”"));
    assert!(story.owner_types_in_the_group("同意 #1 吗？").is_empty() && story.runs().is_empty());
    assert!(story.owner_types_in_the_group("同意 #1 #2 #9").contains("#9 没有这个任务"));
    assert!(story.owner_types_in_the_group("不同意 #3").contains("#3 已取消"));
    assert_eq!((story.runs(), story.task(1).approver), (vec![json!("T-1001"), json!("T-1002")], Some("老周".into())));
}

#[test]
fn in_the_group_too_a_held_task_needs_its_new_id() {
    let mut story = owners_desk();
    story.exchange(JIE, REQUEST, "核对");
    assert!(story.owner_types_in_the_group("同意 #1").contains("还在等确认"));
    story.exchange(JIE, CONFIRM, "批准");
    story.exchange(JIE, "先别退", "已暂停");
    assert!(story.owner_types_in_the_group("确认退款 #1").contains("“同意 #1.1”") && story.runs().is_empty());
    assert!(story.owner_types_in_the_group("同意 #1.1").contains("已完成"));
}

#[test]
fn the_owner_need_not_wait_for_a_confirmation_to_settle_and_confirms_for_an_indistinct_name() {
    let mut story = owners_desk();
    story.exchange(JIE, REQUEST, "核对");
    story.says_in_group(GROUP, JIE, CONFIRM);
    assert!(story.owner_types_in_the_group("同意 #1").contains("#1 已完成"));
    story.exchange("小美🌸", &REQUEST.replace("1001", "1002"), "请审批人或老周回复");
    assert!(story.owner_types_in_the_group("确认退款 #2").contains("#2 已完成"));
}

#[test]
fn the_owners_typing_in_the_group_closes_its_items() {
    let mut story = owners_desk();
    story.exchange(JIE, "@退款助手 明天几点上班", "");
    assert_eq!(story.store().open_questions().unwrap().len(), 1);
    story.owner_types_in_the_group("九点");
    assert!(story.store().open_questions().unwrap().is_empty());
}

#[test]
fn the_phone_takes_several_codes() {
    use understudy::internal::domain::phone::{Decision, Known, PhoneCommand, parse};
    let (codes, typed_at) = (vec!["KM482".to_owned(), "TR937".to_owned()], "2026-12-25T10:00[+08:00]".parse().unwrap());
    let read = |text| parse(text, &Known { people: &[], codes: &codes, typed_at: &typed_at }).unwrap();
    for text in ["ok KM482 TR937", "好 km482、tr937", "同意 KM482和TR937"] {
        assert_eq!(read(text), PhoneCommand::DecideSeveral { codes: codes.clone(), decision: Decision::Ok });
    }
    let no = |words: &str| Decision::No(words.into());
    assert_eq!(read("no KM482, TR937"), PhoneCommand::DecideSeveral { codes: codes.clone(), decision: no("") });
    assert_eq!(read("no KM482 too much"), PhoneCommand::Decide { code: "KM482".into(), decision: no("too much") });
}

#[test]
#[ignore = "needs python3"]
fn several_are_approved_from_the_phone_and_the_terminal_but_not_one_that_is_held() {
    const CHAT: &str = "iMessage;+;chat7";
    let config = REFUND_CONFIG
        .replace(
            "wechat = { notifications = \"notifications.db\" }",
            "imessage = { db = \"chat.db\", osascript = \"osascript\" }",
        )
        .replace("wechat = \"售后群\"", &format!("imessage = \"{CHAT}\""))
        .replace("settle = \"2s\", min_gap = \"1s\"", "settle = \"0s\", min_gap = \"0s\"")
        .replace("approval = \"requester\"", "");
    let phone = Phone::with(&format!("{config}[digest]\nat = 'none'\n[alerts]\nimessage = \"{OWN}\""));
    for text in ["@退款助手 pa T-1 T-2 T-3 T-4 T-5 原因：缺货", CONFIRM, "@退款助手 T-4 客户又要了"] {
        let row = phone.messages.insert("+8613700000000", false, text, jiff::Timestamp::now()).unwrap();
        phone.messages.join(row, CHAT).unwrap();
        phone.home.once();
    }
    let alerts = phone.sent_to(OWN);
    let code = |place: usize| alerts[place].rsplit("ok ").next().unwrap().split(' ').next().unwrap();
    assert!(alerts[5].contains("T-4 客户又要了") && code(5) != code(3), "{alerts:?}");
    for command in [&["tasks", "show", "4"][..], &["digest"]] {
        assert!(phone.home.printed(command).contains("客户又要了"), "{command:?}");
    }
    phone.types(&format!("ok {} {} {}", code(0), code(3), code(1)));
    assert!(phone.answer().contains("3. Task 2 is approved"), "{}", phone.answer());
    assert!(phone.home.complaint(&["tasks", "approve", "3", "4", "5"]).contains("task 4 is held"));
    phone.home.once();
    let mut runs: Vec<_> =
        crate::home::lines_of(&phone.home.path("runs.jsonl")).iter().map(|run| run["task"].as_i64()).collect();
    runs.sort();
    assert_eq!(runs, [1, 2, 3, 5].map(Some));
}

fn with_finance() -> Story {
    let mut story = till("");
    story.list("sam", "Sam");
    story.configure(
        "[workflows.executors.pa]",
        "[workflows.executors.pa]\nkind = \"manual\"\nperson = \"sam\"\n[workflows.executors.pb]",
    );
    let mut story = story.start();
    story.exchange(JIE, "@退款助手 pa T-1001 退 130；T-1002 退 70", "核对");
    story.after(|story| story.says_in_group(GROUP, JIE, CONFIRM));
    story
}

#[test]
fn whoever_was_handed_a_task_closes_it_by_replying() {
    let mut story = with_finance();
    story.in_private(SAM, "已退", "是指哪一个");
    let told = story.after(|story| story.says(SAM, "#1 已退，退了 128 元"));
    assert!(told.contains(&(GROUP, "退款 #1 已完成。".into())), "{told:?}");
    let task = story.task(1);
    assert_eq!(
        (task.amount.unwrap().to_string(), task.progress.note.unwrap()),
        ("128.00".into(), "#1 已退，退了 128 元".into())
    );
    assert_eq!(story.alerts().pop(), Some("task-done"));
    story.in_private(SAM, "T-1002 退不了，账户不对", "#2 没有办成");
}

#[test]
fn only_plain_words_close_a_task_and_only_the_one_that_they_are_about() {
    let mut story = with_finance();
    for words in ["#1 退了吗？", "#1 还没退", "#1 明天处理完", "#1 will be done soon", "#1 暂时退不了"]
    {
        story.in_private(SAM, words, "");
        assert_eq!(
            (story.task(1).state, &story.events_of(1).pop().unwrap()["words"]),
            (TaskState::NeedManual, &json!(words))
        );
    }
    story.exchange(MEI, "#1 已退", "");
    story.in_private(SAM, "#2 办好了，#1 我看看", "#2 已完成");
    assert_eq!(story.task(1).state, TaskState::NeedManual);
}

fn with_customers() -> Story {
    let mut story = till(&lookup(r#"{"message": "马克杯"}"#));
    story.list("lin", "林小雨");
    story.list("sam", "Sam");
    story.configure("groups = [", "people = [\"lin\", \"sam\"]\ngroups = [");
    story.start()
}

#[test]
fn a_customers_task_needs_the_owner_and_is_theirs_alone() {
    let mut story = with_customers();
    let prompt = story.in_private(LIN, "杯子收到是碎的，pa 订单 T-1005，我要退 59元", "退款 #1，请核对");
    assert!(!prompt.contains("马克杯") && story.task(1).progress.lookup.is_some());
    story.in_private(LIN, CONFIRM, "等老周批准");
    for words in ["T-1005 退了吗", "#1 怎么样了", "取消退款 #1", "pa 订单 T-1005 退 59元"] {
        let reply = story.in_private(SAM, words, "。");
        assert!(!reply.contains("#1") && !reply.contains("批准"), "{words} got: {reply}");
    }
    story.exchange(MEI, "@退款助手 T-1005 退了吗", "退款 #1 已确认");
    assert!(story.runs().is_empty() && story.values().len() == 1);
    story.approve(1, 0).unwrap();
    assert_eq!((story.runs(), story.recipients().pop()), (vec![json!("T-1005")], Some(LIN)));
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(!story.disk_holds("马克杯") && !story.disk_holds("款项已原路退回") && story.events_of(1).is_empty());
}

#[test]
fn a_customers_other_talk_of_money_still_goes_to_the_owner() {
    let mut story = with_customers();
    story.suggests(json!({"action": "reply", "text": "我看看。"}));
    assert_eq!(story.in_private(LIN, "能借我 5000 块钱吗，转到我卡上", ""), "");
    assert_eq!(story.store().open_questions().unwrap()[0].matter.word(), "money");
}

#[test]
fn a_readers_agent_is_told_how_an_order_stands_and_no_more() {
    let mut story = till("");
    let warehouse = story.group("warehouse", "仓库群");
    story.configure("groups = [", "readers = \"warehouse\"\ngroups = [");
    let mut story = story.start();
    story.confirmed(JIE, &asking(1001, "59"), "已完成");
    story.suggests(json!({"action": "skip"}));
    story.after(|story| story.says_in_group(warehouse, MEI, "@小凝 T-1001 可以发货吗"));
    let fields = json!({"order_id": "T-1001", "platform": "pa"});
    let expected = json!([{"id": 1, "workflow": "退款", "state": "executed", "requester": null, "fields": fields}]);
    assert_eq!(json!(story.asked().pop().unwrap().tasks), expected);
}
