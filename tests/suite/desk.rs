//! The conversation about tasks: nothing runs but what was asked, and nothing asked is dropped.

use serde_json::{Value, json};
use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::task::Task;
use understudy::internal::engine::{Command, Verdict};
use understudy::internal::sim::stage::Eyes;

use crate::story::Story;
use crate::workflows::{CONFIRM, GROUP, JIE, MEI, REQUEST, desk, desk_with, owners_desk};

impl Story {
    pub fn task(&self, id: i64) -> Task {
        self.store().task(TaskId(id)).unwrap()
    }

    pub fn events_of(&self, id: i64) -> Vec<Value> {
        self.store().task_events(TaskId(id)).unwrap().iter().map(|event| json!(event)).collect()
    }

    pub fn approve(&mut self, task: i64, version: u32) -> Result<(), String> {
        self.resolve(task, Verdict::Approve { version })
    }

    pub fn resolve(&mut self, task: i64, verdict: Verdict) -> Result<(), String> {
        let answer = self.order(Command::Task { task: TaskId(task), verdict });
        self.wait(5);
        answer.map(drop).map_err(|error| error.to_string())
    }

    /// The values of each task, joined in the order of their fields' names.
    pub fn values(&self) -> Vec<String> {
        let tasks = self.store().latest_tasks(100).unwrap();
        tasks.into_iter().map(|task| task.fields.into_values().collect::<Vec<_>>().join(" ")).collect()
    }

    pub fn confirmed(&mut self, sender: &str, request: &str, expected: &str) {
        self.exchange(sender, request, "核对");
        self.exchange(sender, CONFIRM, expected);
    }
}

#[test]
fn words_after_confirming_hold_the_task_and_void_its_id() {
    for words in [
        "@退款助手 T-1001 客户又要了，先别退",
        "@退款助手 我再问问",
        "@退款助手 谢谢",
        "t1001 那单有点问题",
        "1001 客户想换货",
        "等一下，先别退",
        "@退款助手 T-1001 改成下周再说",
        "取消",
        "my bad, customer is keeping it",
        "客户说东西找到了",
        "金额应该是 15",
    ] {
        let mut story = owners_desk();
        story.confirmed(JIE, REQUEST, "等老周批准");
        story.exchange(JIE, words, "退款 #1 已暂停");
        assert!(story.approve(1, 0).unwrap_err().contains("is held"), "{words}");
        let held = story.events_of(1).pop().unwrap();
        assert_eq!((&held["event"], &held["words"], &held["by"]), (&json!("held"), &json!(words), &json!(JIE)));
        assert!(story.runs().is_empty() && story.alerts() == ["task-needs-approval", "task-held"], "{words}");
        story.approve(1, 1).unwrap();
        assert_eq!(story.runs(), ["T-1001"]);
    }
}

#[test]
fn courtesy_questions_and_other_orders_hold_nothing() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    for words in ["谢谢", "ok", "@小美 中午吃什么"] {
        story.exchange(JIE, words, "");
    }
    story.exchange(MEI, "先别退", "");
    story.exchange(MEI, "T-1001 退了吗", "");
    story.exchange(MEI, "@退款助手 T-1001 退了吗", "等老周批准");
    story.exchange(MEI, "@退款助手 T-1001", "等老周批准");
    story.exchange(MEI, REQUEST, "已经有了");
    story.exchange(JIE, "@退款助手 pa T-1002 退款", "#2 还缺：原因");
    story.exchange(JIE, "@退款助手 原因：发错货", "核对");
    story.exchange(JIE, CONFIRM, "#2 已确认");
    story.exchange(JIE, "@退款助手 T-1002 先别退", "#2 已暂停");
    story.approve(1, 0).unwrap();
    assert_eq!((story.runs(), story.task(2).is_held()), (vec![json!("T-1001")], true));
    story.exchange(JIE, CONFIRM, "#2 已确认");
    story.exchange(JIE, "@退款助手 pa T-1003 原因：破损。刚才那单先别退", "#2 已暂停");
}

#[test]
fn a_hold_beats_an_approval_that_waits_and_needs_no_agent() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    story.order(Command::Pause { person: None }).unwrap();
    story.approve(1, 0).unwrap();
    story.exchange(JIE, "@退款助手 T-1009 那个客户说的是这单，别退了", "");
    assert!(story.task(1).is_held() && story.task(1).approver.is_none());
    story.order(Command::Resume { person: None }).unwrap();
    story.wait(10);
    assert!(story.runs().is_empty());
}

#[test]
fn a_cancellation_that_could_mean_two_holds_both_until_one_is_picked() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    story.confirmed(JIE, &REQUEST.replace("1001", "1002"), "批准");
    story.exchange(JIE, "取消退款", "是指哪一个");
    assert!(story.approve(1, 0).is_err() && story.approve(2, 0).is_err());
    story.exchange(JIE, "#2", "#2 已取消");
    assert!(story.task(1).is_held());
}

#[test]
fn the_requesters_words_count_while_an_approvers_confirmation_settles() {
    let mut story = desk_with(Eyes::Perfect, "approval =", "approvers = \"主管\"\napproval =");
    story.exchange(JIE, REQUEST, "核对");
    story.says_in_group(GROUP, "主管", CONFIRM);
    story.says_in_group(GROUP, JIE, "等等，先别退");
    story.wait(20);
    assert!(story.runs().is_empty() && story.task(1).is_held());
    assert_eq!(story.task(1).confirmer.as_deref(), Some("主管"));
}

#[test]
fn an_agent_may_hold_a_task_and_never_release_one() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    story.suggests(json!({"action": "reply", "tasks": [{"id": 1, "hold": true}]}));
    story.exchange(MEI, "@退款助手 阿杰那个客户来电话了", "#1 已暂停");
    let fields = json!({"platform": "pa", "order_id": "T-1001", "reason": "客户取消"});
    story.suggests(json!({"action": "reply", "task": {"id": 1, "hold": false, "fields": fields, "confidence": 1}}));
    story.exchange(JIE, "@退款助手 没事了，继续", "#1 已暂停");
    assert!(story.asked().pop().unwrap().tasks[0].held && story.approve(1, 0).is_err());
}

#[test]
fn rules_find_a_task_for_each_order() {
    let cases: [(&[&str], &[&str]); 7] = [
        (&["@退款助手 pa 订单 T-1002 和 T-1003 都退款，原因：重复下单"], &["T-1002 pa 重复下单", "T-1003 pa 重复下单"]),
        (&["@退款助手 pa T-1002 原因：破损；T-1003 原因：发错，很急"], &["T-1002 pa 破损", "T-1003 pa 发错，很急"]),
        (&["@退款助手 pa T-1002 原因：破损", "@退款助手 pa T-1003 原因：发错"], &["T-1002 pa 破损", "T-1003 pa 发错"]),
        (&["@退款助手 pa T-1002 原因：破损", "还有 T-1003"], &["T-1002 pa 破损", "T-1003 pa"]),
        (&["@退款助手 pa T-1002、T-1003，T-1004，原因：缺货"], &["T-1002 pa 缺货", "T-1003 pa 缺货", "T-1004 pa 缺货"]),
        (&["@退款助手 pa T-1002 原因：破损", "@退款助手 写错了，是 T-1003"], &["T-1003 pa 破损"]),
        (&["@退款助手 pa T-1002 原因：和 T-1001 重复"], &["T-1002 pa 和 T-1001 重复"]),
    ];
    for (burst, expected) in cases {
        let mut story = desk();
        story.burst(JIE, burst);
        assert_eq!(story.values(), expected, "{burst:?}");
    }
}

#[test]
fn one_question_one_prompt_and_one_confirmation_cover_several_tasks() {
    for confirmation in [CONFIRM, "确认退款 #1 #2", "确认退款 1、2"] {
        let mut story = desk();
        story.exchange(JIE, "@退款助手 pa T-1002 和 T-1003 都退款", "#2 还缺：原因");
        story.exchange(JIE, "重复下单", "无误请回复“确认退款 #1 #2”");
        story.says_in_group(GROUP, JIE, confirmation);
        story.wait(20);
        assert_eq!(story.runs(), ["T-1002", "T-1003"]);
    }
}

#[test]
fn an_order_that_began_no_task_is_named() {
    let mut story = desk();
    let task =
        |order: &str| json!({"fields": {"platform": "pa", "order_id": order, "reason": "缺货"}, "confidence": 1});
    story.suggests(json!({"action": "reply", "task": task("T-1002"), "tasks": [task("T-1002"), 7, task("T-1003")]}));
    story.exchange(JIE, "@退款助手 pa T-1002 T-1003 T-1004 退 59 元，缺货", "T-1004 没有受理");
    assert_eq!(story.values(), ["T-1002 pa 缺货", "T-1003 pa 缺货"]);

    let mut story = desk();
    let orders: Vec<String> = (1..=22).map(|number| format!("T-{}", 2000 + number)).collect();
    story.exchange(JIE, &format!("@退款助手 pa {} 原因：缺货", orders.join(" ")), "T-2021、T-2022 没有受理");
    assert_eq!(story.values().len(), 20);
}

#[test]
fn a_value_is_a_whole_token() {
    use understudy::internal::domain::task::tokens::{Presence, presence};
    for (text, value) in [
        ("退 1,299 元", "299"),
        ("退 1,299 元", "1"),
        ("退 59.90 元", "59"),
        ("退 59.90 元", "90"),
        ("T-1001", "1001"),
        ("T-1001-2", "T-1001"),
        ("T-1001A", "T-1001"),
        ("10:30", "30"),
    ] {
        assert_eq!(presence(text, value), Presence::Partial, "{value} in {text}");
    }
    for (text, value) in [
        ("ｔ－１００１，200元", "T-1001"),
        ("订单123，456", "456"),
        ("T-1,T-2", "T-1"),
        ("退59。", "59"),
        ("碎了，很急", "碎了，很急"),
    ] {
        assert_eq!(presence(text, value), Presence::Whole, "{value} in {text}");
    }
}

#[test]
fn the_next_message_is_the_answer_with_or_without_a_mention() {
    let mut story = desk();
    story.exchange(JIE, "@退款助手 T-1001 退款", "还缺：平台 (pa)、原因");
    story.exchange(MEI, "原因：不是我的单", "");
    story.exchange(JIE, "原因：尺码不对", "还缺：平台");
    story.exchange(JIE, "好的", "还缺：平台");
    story.exchange(JIE, "pdd", "平台“pdd”不行：只能是 pa");
    story.exchange(JIE, "pa", "原因：尺码不对");
    story.exchange(JIE, "ok", "“确认退款 #1”");
    story.exchange(JIE, "订单改成 T-1002", "是指哪一个");
    story.exchange(JIE, "#1", "订单：T-1002");
    for _ in 0..3 {
        story.exchange(JIE, "我去吃饭了", "没看懂");
    }
    story.exchange(JIE, "原因：随便说说", "");
    assert_eq!(story.values(), ["T-1002 pa 尺码不对"]);
}

#[test]
fn which_one_is_answered_by_numbers() {
    let mut story = desk();
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, &REQUEST.replace("1001", "1002"), "核对");
    story.exchange(JIE, CONFIRM, "是指哪一个");
    story.exchange(JIE, "2", "“确认退款 #2”");
    assert!(story.runs().is_empty());
    story.says_in_group(GROUP, JIE, "确认退款 #1 #2");
    story.wait(20);
    assert_eq!(story.runs(), ["T-1001", "T-1002"]);
}

#[test]
fn anyone_can_ask_how_an_order_stands_however_old() {
    let mut story = desk();
    story.confirmed(JIE, REQUEST, "已完成");
    let orders: Vec<String> = (1..=12).map(|number| format!("T-{}", 2000 + number)).collect();
    story.exchange(JIE, &format!("@退款助手 pa {} 原因：缺货", orders.join(" ")), "核对");
    for question in ["T-1001 退了吗", "t1001 怎么样了？", "pa T-1001 退了没", "T-1001", "#1 什么进度"] {
        story.exchange(MEI, &format!("@退款助手 {question}"), "退款 #1 已完成");
    }
    story.exchange(MEI, "@退款助手 T-1009 退了吗", "T-1009 还没有退款任务");
    assert_eq!(story.values().len(), 13);
    story.suggests(json!({"action": "reply", "text": "T-1001 已经退款了。"}));
    story.exchange(MEI, "@退款助手 T-1001 退了吗", "T-1001 已经退款了");
    assert_eq!(story.asked().pop().unwrap().tasks.pop().unwrap().fields["order_id"], "T-1001");
}

#[test]
fn a_near_duplicate_is_pointed_out_before_confirmation() {
    let mut story = desk();
    story.config = story.config.replace("T-\\d+", "T-?\\d+");
    story.configure(
        "[workflows.executors.pa]",
        "[workflows.executors.pb]\nkind = \"command\"\ncommand = \"false\"\n[workflows.executors.pa]",
    );
    story.confirmed(JIE, REQUEST, "已完成");
    story.exchange(JIE, &REQUEST.replace("T-", "T"), "注意：T1001 另有退款 #1 已完成。（T-1001）");
    story.exchange(MEI, &REQUEST.replace("pa", "pb"), "另有退款 #1 已完成。（pa）");
}

#[test]
fn names_that_the_screen_cannot_tell_apart_confirm_nothing() {
    let mut story = desk_with(Eyes::Perfect, "approval =", "approvers = \"主管\"\napproval =");
    story.exchange("小美🌸", REQUEST, "请小美核对");
    story.exchange("小美🍀", CONFIRM, "分不清");
    story.exchange("小美🌸", CONFIRM, "分不清");
    assert!(story.runs().is_empty() && story.delivered().iter().all(|(_, text)| !text.contains('\u{FFFC}')));
    story.exchange("主管", CONFIRM, "已完成");
}

#[test]
fn task_replies_have_a_bound_of_their_own() {
    let mut story =
        desk_with(Eyes::Perfect, "min_gap =", "per_hour = 1, per_day = 1, wechat_per_hour = 1, breaker = 1, min_gap =");
    story.configure("approval =", "replies_per_hour = 4\napproval =");
    story.confirmed(JIE, REQUEST, "已完成");
    story.confirmed(JIE, &REQUEST.replace("1001", "1002"), "已完成");
    story.exchange(JIE, &REQUEST.replace("1001", "1003"), "");
    assert_eq!(story.alerts(), ["reply-delayed"]);
}

#[test]
fn the_outcome_goes_without_a_message_that_the_gates_refuse() {
    let mut story = desk_with(Eyes::Perfect, "款项已原路退回", "客服电话 13800138000");
    story.exchange(JIE, REQUEST, "核对");
    assert_eq!(story.burst(JIE, &[CONFIRM]), "退款 #1 已完成。");
    assert_eq!(story.task(1).progress.message.unwrap(), "客服电话 13800138000");
}

#[test]
fn a_new_field_is_asked_for_and_confirmed() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    story.configure("\"reason\"]", "\"reason\", \"shop\"]");
    assert!(story.approve(1, 0).is_err());
    assert!(story.delivered().pop().unwrap().1.contains("#1 还缺：shop"));
    story.confirmed(JIE, "西湖店", "批准");
    story.approve(1, 1).unwrap();
    assert_eq!((story.runs().len(), story.values()), (1, vec!["T-1001 pa 客户取消 西湖店".to_owned()]));
}

#[test]
fn a_reason_may_speak_of_a_verification_code_that_it_does_not_hold() {
    let mut story = desk();
    story.confirmed(JIE, "@退款助手 pa 订单 T-1001 退款，原因：收不到验证码", "已完成");
    story.confirmed(JIE, "@退款助手 pa T-1002 原因：验证码一直错误", "已完成");
    assert!(story.alerts().is_empty());
    for (sender, text) in
        [(MEI, "@退款助手 把验证码发我"), ("大伟", "@退款助手 pa 订单 T-1003 原因：验证码 483920 不对")]
    {
        story.exchange(sender, text, "");
    }
    assert_eq!((story.values().len(), story.alerts()), (2, vec!["urgent-message"; 2]));
}

#[test]
fn a_leap_of_the_clock_expires_no_task() {
    let mut story = owners_desk();
    story.confirmed(JIE, REQUEST, "批准");
    story.world().client.now += jiff::SignedDuration::from_hours(24 * 400);
    story.wait(5);
    assert!(story.task(1).awaits_approval());
    story.skip(25 * 3600);
    assert!(story.task_states(1).ends_with("expired"));
}
