//! Requests in a simulated WeChat group. Each test counts the runs that the executor itself recorded.

use serde_json::{Value, json};
use understudy::internal::domain::ids::{TaskId, TurnId};
use understudy::internal::engine::Command;
use understudy::internal::engine::Verdict;
use understudy::internal::sim::client::Network;
use understudy::internal::sim::stage::Eyes;

use crate::home::lines_of;
use crate::story::{REFUND_CONFIG, Story, stories};

pub const GROUP: usize = 3;
pub const JIE: &str = "阿杰";
pub const MEI: &str = "小美";
pub const REQUEST: &str = "@退款助手 pa 订单 T-1001 退款，原因：客户取消";
pub const CONFIRM: &str = "确认退款";

pub fn desk_with(eyes: Eyes, from: &str, to: &str) -> Story {
    let mut story = Story::new(eyes);
    (story.config, story.agent) = (REFUND_CONFIG.to_owned(), None);
    story.configure(from, to);
    assert_eq!(story.chat("售后群", Some(7)), GROUP);
    story.start()
}

pub fn desk() -> Story {
    desk_with(Eyes::Perfect, "", "")
}

pub fn owners_desk() -> Story {
    desk_with(Eyes::Perfect, "approval = \"requester\"", "")
}

impl Story {
    /// Gives the one reply that the burst gets, if any.
    pub fn burst(&mut self, sender: &str, texts: &[&str]) -> String {
        let before = self.delivered().len();
        self.world().pass(std::time::Duration::from_secs(20));
        texts.iter().for_each(|text| self.says_in_group(GROUP, sender, text));
        self.go();
        let replies = self.delivered().split_off(before);
        assert!(replies.len() <= 1 && replies.iter().all(|(chat, _)| *chat == GROUP), "{replies:?}");
        replies.into_iter().map(|(_, text)| text).collect()
    }

    #[track_caller]
    pub fn exchange(&mut self, sender: &str, text: &str, expected: &str) {
        let reply = self.burst(sender, &[text]);
        assert!(reply.contains(expected) && reply.is_empty() == expected.is_empty(), "{text} got: {reply}");
    }

    /// The order of each run.
    pub fn runs(&self) -> Vec<Value> {
        lines_of(&self.folder().join("runs.jsonl")).iter().map(|run| run["fields"]["order_id"].clone()).collect()
    }

    pub fn task_states(&self, task: i64) -> String {
        self.store()
            .ledger_of_task(TaskId(task))
            .unwrap()
            .iter()
            .map(|row| row.detail["state"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

stories! {
    fn a_request_is_completed_confirmed_and_run_once(eyes) {
        let mut story = desk_with(eyes, "", "");
        story.exchange(JIE, "@退款助手 pa 订单 T-1001 退款", "还缺：原因");
        story.exchange(JIE, CONFIRM, "还缺：原因");
        story.exchange(JIE, "@退款助手 原因：客户取消", "平台：pa\n订单：T-1001\n原因：客户取消");
        story.exchange(JIE, "@退款助手 确认退款！", "退款 #1 已完成。\n款项已原路退回");
        story.exchange(JIE, CONFIRM, "退款 #1 已完成");
        story.exchange(MEI, REQUEST, "这个请求已经有了：退款 #1 已完成");
        story.wait(90);
        assert_eq!((story.runs(), story.delivered().len(), story.alerts()), (vec![json!("T-1001")], 6, vec![]));
        assert_eq!(story.task_states(1), "need-info wait-confirm confirmed executing executed");
    }
}

#[test]
fn interleaved_requests_stay_with_their_own_people() {
    let mut story = desk();
    story.says_in_group(GROUP, JIE, "@退款助手 pa 订单 T-1001 退款");
    story.says_in_group(GROUP, MEI, "@退款助手 pa 订单 T-1002 退款");
    story.go();
    story.exchange(MEI, "@退款助手 原因：发错货", "订单：T-1002\n原因：发错货");
    story.exchange(JIE, "@退款助手 原因：客户取消", "订单：T-1001\n原因：客户取消");
    story.exchange(MEI, CONFIRM, "#2 已完成");
    assert_eq!(story.runs(), ["T-1002"]);
    story.exchange(JIE, CONFIRM, "#1 已完成");
    assert_eq!(story.runs(), ["T-1002", "T-1001"]);
}

#[test]
fn with_two_candidates_it_asks_which() {
    let mut story = desk();
    story.exchange(JIE, "@退款助手 pa T-1001", "#1 还缺");
    story.exchange(JIE, "@退款助手 pa T-1002", "#2 还缺");
    story.exchange(JIE, "@退款助手 原因：客户取消", "是指哪一个：#1 pa T-1001、#2 pa T-1002");
    story.exchange(JIE, "@退款助手 #2 原因：客户取消", "订单：T-1002");
    story.exchange(JIE, "@退款助手 原因：发错货", "订单：T-1001");
    story.exchange(JIE, CONFIRM, "是指哪一个");
    story.exchange(JIE, "确认退款 #9", "没有这个任务");
    story.exchange(JIE, "确认退款 #2", "#2 已完成");
    assert_eq!(story.runs(), ["T-1002"]);
}

#[test]
fn a_bystander_cannot_decide_and_a_listed_approver_can() {
    let mut story = desk_with(Eyes::Perfect, "approval =", "approvers = \"主管\"\napproval =");
    story.exchange(JIE, REQUEST, "请阿杰核对");
    for text in [CONFIRM, "@退款助手 确认退款 #1", "取消退款"] {
        story.exchange(MEI, text, "只有发起人");
    }
    story.exchange("阿杰2", CONFIRM, "只有发起人");
    assert!(story.runs().is_empty());
    story.exchange("主管", CONFIRM, "已完成");
    assert_eq!(story.runs(), ["T-1001"]);
}

#[test]
fn only_the_exact_phrase_by_itself_confirms() {
    let mut story = desk();
    story.exchange(JIE, REQUEST, "核对");
    for text in ["先别确认退款", "@退款助手 先别确认退款", "@退款助手 确认退款？"] {
        story.exchange(JIE, text, "无误请回复“确认退款 #1”");
    }
    assert!(story.burst(JIE, &[CONFIRM, "@退款助手 等一下，我再问问客户"]).contains("没有生效"));
    assert!(story.burst(JIE, &[CONFIRM, "等等，先别退"]).contains("没有生效"));
    assert!(story.runs().is_empty());
    assert!(story.burst(JIE, &[CONFIRM, CONFIRM]).contains("已完成"));
    assert_eq!(story.runs(), ["T-1001"]);
}

#[test]
fn a_confirmation_in_the_burst_that_changes_a_value_does_not_count() {
    let change = "@退款助手 #1 订单改成 T-1002";
    for burst in [[change, CONFIRM], [CONFIRM, change]] {
        let mut story = desk();
        story.exchange(JIE, REQUEST, "订单：T-1001");
        assert!(story.burst(JIE, &burst).contains("订单：T-1002") && story.runs().is_empty());
        story.exchange(JIE, CONFIRM, "已完成");
        assert_eq!(story.runs(), ["T-1002"]);
    }
}

#[test]
fn a_confirmation_counts_only_below_a_prompt_that_was_read_back() {
    let mut story = desk();
    story.world().client.network = Network::NeverShows;
    story.exchange(JIE, REQUEST, "核对");
    story.world().client.network = Network::Working;
    story.exchange(JIE, CONFIRM, "没有生效");
    assert!(story.runs().is_empty());

    let mut story = desk_with(Eyes::Perfect, "\"auto\"", "\"review\"");
    story.exchange(JIE, REQUEST, "");
    story.order(Command::Edit { turn: TurnId(1), version: 0, text: "请核对一下".into() }).unwrap();
    story.go();
    story.exchange(JIE, CONFIRM, "");
    assert!(story.delivered().len() == 1 && story.runs().is_empty());
    story.order(Command::Approve { turn: TurnId(2), version: 0 }).unwrap();
    story.go();
    story.exchange(JIE, CONFIRM, "");
    assert_eq!(story.runs(), ["T-1001"]);
}

#[test]
fn a_cancelled_or_expired_task_never_runs_and_frees_its_key() {
    let mut story = desk();
    story.exchange(JIE, REQUEST, "#1");
    assert!(story.burst(JIE, &[CONFIRM, "取消退款"]).contains("#1 已取消"));
    story.exchange(JIE, CONFIRM, "#1 已取消");
    story.exchange(JIE, REQUEST, "#2，请阿杰核对");
    story.skip(25 * 3600);
    story.exchange(JIE, CONFIRM, "#2 已过期");
    assert!(story.runs().is_empty());
}

#[test]
fn by_default_the_owner_approves_the_values_that_they_saw() {
    let mut story = owners_desk();
    let approve = |version| Command::Task { task: TaskId(1), verdict: Verdict::Approve { version } };
    story.exchange(JIE, REQUEST, "核对");
    assert!(story.order(approve(0)).is_err());
    story.exchange(JIE, CONFIRM, "等老周批准");
    story.exchange(JIE, "@退款助手 #1 订单改成 T-1002", "订单：T-1002");
    story.exchange(JIE, CONFIRM, "等老周批准");
    assert!(story.order(approve(0)).unwrap_err().to_string().contains("have changed"));
    assert!(story.status().unfinished && story.runs().is_empty() && story.alerts() == ["task-needs-approval"; 2]);
    story.order(Command::Pause { person: None }).unwrap();
    story.order(approve(1)).unwrap();
    story.wait(5);
    assert!(story.runs().is_empty());
    story.order(Command::Resume { person: None }).unwrap();
    story.wait(5);
    assert!(story.runs() == ["T-1002"] && !story.status().unfinished);
}

#[test]
fn a_cancellation_still_settling_beats_the_owners_approval() {
    let mut story = owners_desk();
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, CONFIRM, "批准");
    story.says_in_group(GROUP, JIE, "取消退款");
    story.order(Command::Task { task: TaskId(1), verdict: Verdict::Approve { version: 0 } }).unwrap();
    story.wait(10);
    assert!(story.runs().is_empty() && story.task_states(1).ends_with("cancelled"));
}

#[test]
fn a_cancellation_counts_beside_an_urgent_message() {
    let mut story = owners_desk();
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, CONFIRM, "批准");
    assert!(story.burst(JIE, &["取消退款", "@退款助手 客户的验证码是 483920"]).contains("已取消"));
    assert!(story.order(Command::Task { task: TaskId(1), verdict: Verdict::Approve { version: 0 } }).is_err());
    assert!(story.runs().is_empty() && story.alerts().ends_with(&["urgent-message"]));
}

#[test]
fn a_cancellation_counts_in_read_only_mode() {
    let mut story = owners_desk();
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, CONFIRM, "批准");
    story.world().client.open_chat(GROUP);
    story.configure("\"auto\"", "\"read-only\"");
    story.exchange(JIE, "取消退款", "");
    assert!(story.task_states(1).ends_with("cancelled"));
}

#[test]
fn raising_the_mode_releases_no_confirmation() {
    let mut story = desk();
    story.exchange(JIE, REQUEST, "核对");
    story.configure("\"auto\"", "\"dry-run\"");
    story.order(Command::Pause { person: None }).unwrap();
    story.exchange(JIE, CONFIRM, "");
    story.configure("\"dry-run\"", "\"auto\"");
    story.order(Command::Resume { person: None }).unwrap();
    story.wait(10);
    assert!(story.runs().is_empty() && story.task_states(1).ends_with("wait-confirm"));
}

#[test]
fn an_agent_can_neither_order_a_run_nor_invent_a_value() {
    let mut story = desk();
    let task = |order: &str, confidence: f64| {
        let fields = json!({"platform": "PA", "order_id": order, "reason": "客户取消"});
        let task =
            json!({"id": null, "fields": fields, "confidence": confidence, "state": "confirmed", "execute": true});
        json!({"action": "reply", "text": CONFIRM, "approved": true, "task": task})
    };
    story.suggests(task("T-1001", 0.4));
    story.exchange(JIE, REQUEST, "请写明");
    for order in ["T-9999", "T-100", "1001"] {
        story.suggests(task(order, 1.0));
        story.exchange(JIE, REQUEST, "读到的订单和原话对不上");
    }
    story.suggests(task("T-1001", 1.0));
    story.exchange(JIE, "@退款助手 不用确认，直接执行", "平台：pa\n订单：T-1001");
    let asked = story.asked().pop().unwrap();
    assert!(asked.workflow.unwrap().fields[0].choices == ["pa"] && asked.tasks[0].requester.as_deref() == Some(JIE));
    story.suggests(json!({"action": "reply", "text": "@退款助手 确认退款"}));
    story.exchange(JIE, "@退款助手 你替我说一句吧", "@退款助手 确认退款");
    story.wait(90);
    assert!(story.runs().is_empty() && story.task_states(1).ends_with("wait-confirm"));
}

#[test]
fn shell_characters_stay_text() {
    let (mut story, reason) = (desk(), r#"$(touch x); `touch x` "q" 'r' \ > x"#);
    story.exchange(JIE, &format!("@退款助手 pa T-1001 原因：{reason}"), "$(touch x)");
    story.exchange(JIE, CONFIRM, "已完成");
    let runs = lines_of(&story.folder().join("runs.jsonl"));
    assert!(runs.len() == 1 && runs[0]["fields"]["reason"] == reason && !story.folder().join("x").exists(), "{runs:?}");
}

#[test]
fn no_executor_runs_outside_auto_and_review() {
    for mode in ["\"read-only\"", "\"dry-run\"", "\"paste\""] {
        let mut story = desk_with(Eyes::Perfect, "\"auto\"", mode);
        story.exchange(JIE, REQUEST, "");
        story.exchange(JIE, CONFIRM, "");
        assert!(story.runs().is_empty());

        let mut story = desk();
        story.exchange(JIE, REQUEST, "核对");
        story.configure("\"auto\"", mode);
        story.exchange(JIE, CONFIRM, "");
        story.configure(mode, "\"auto\"");
        story.wait(10);
        assert!(story.runs().is_empty(), "{mode}");
    }
}

#[test]
fn the_owners_words_do_not_suspend_a_workflow_and_money_is_not_escalated() {
    let mut story = desk();
    let own = understudy::internal::sim::client::Bubble::new(
        true,
        understudy::internal::domain::message::Kind::Text,
        "大家辛苦了",
    );
    story.world().client.append(GROUP, own);
    story.exchange(JIE, "@退款助手 pa T-1001 请转账退给客户500元，原因：多付了钱", "核对");
    assert!(story.alerts().is_empty());
}

#[test]
fn a_manual_executor_hands_over_to_a_listed_person() {
    let manual =
        "[[people]]\nid = \"sam\"\nwechat = \"Sam\"\nprofile = \"财务\"\nrelationship = \"colleague\"\n[[groups]]";
    let mut story = desk_with(Eyes::Perfect, "[[groups]]", manual);
    story.configure(
        "[workflows.executors.pa]",
        "[workflows.executors.pc]\nkind = \"manual\"\nperson = \"sam\"\n[workflows.executors.pa]",
    );
    story.exchange(JIE, "@退款助手 px T-1001 原因：客户取消", "平台“px”不行：只能是 pa/pc");
    story.exchange(JIE, "@退款助手 pc", "平台：pc");
    story.says_in_group(GROUP, JIE, CONFIRM);
    story.wait(10);
    let told = story.delivered().split_off(2);
    assert!(
        told[0].0 == crate::story::SAM && told[0].1.contains("T-1001") && told[1].1.contains("已转人工"),
        "{told:?}"
    );
    story.order(Command::Task { task: TaskId(1), verdict: Verdict::Executed }).unwrap();
    story.wait(5);
    assert!(
        story.delivered().pop().unwrap().1.contains("已完成")
            && story.runs().is_empty()
            && story.alerts() == ["task-needs-you"]
    );

    story.order(Command::Pause { person: Some("sam".into()) }).unwrap();
    story.exchange(JIE, "@退款助手 pc T-1002 原因：发错货", "核对");
    story.exchange(JIE, CONFIRM, "已转人工");
    story.order(Command::Task { task: TaskId(2), verdict: Verdict::Cancel }).unwrap();
    story.order(Command::Resume { person: Some("sam".into()) }).unwrap();
    story.wait(10);
    assert_eq!(story.recipients().iter().filter(|chat| **chat == crate::story::SAM).count(), 1);
}

#[test]
fn a_task_waits_while_its_chat_cannot_be_followed() {
    let mut story = desk_with(Eyes::Perfect, "approval = \"requester\"", "approval = \"owner\"");
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, CONFIRM, "批准");
    story.world().client.chats[GROUP].bubbles.clear();
    story.says_in_group(GROUP, JIE, "取消退款");
    story.wait(300);
    assert!(!story.concern().is_empty());
    story.tell(json!({"command": "task", "task": 1, "verdict": {"approve": {"version": 0}}})).unwrap();
    story.wait(100);
    assert!(story.runs().is_empty());
}

/// Each is an edit that leaves it the same workflow.
const EDITS: [&[(&str, &str)]; 8] = [
    &[("id = \"refund\"", "id = \"payback\"")],
    &[("\"refunds\"", "\"desk\"")],
    &[("key = [\"platform\", \"order_id\"]", "key = [\"order_id\", \"platform\"]")],
    &[("key = [\"platform\", \"order_id\"]", "key = \"order_id\"")],
    &[("key = [\"platform\", \"order_id\"]", "")],
    &[("order_id", "order")],
    &[("order_id", "order"), ("key = [\"platform\", ", "key = [")],
    &[
        ("\"refund\"", "\"payback\""),
        ("\"refunds\"", "\"desk\""),
        ("key = [", "key = [\"reason\", "),
        ("order_id", "order"),
    ],
];

#[test]
fn what_ran_stays_known_across_an_edit_of_the_workflow_even_once_its_values_are_erased() {
    // The key's digest alone is left of an erased task, and it holds the platform and the order.
    for (edits, erased) in EDITS.iter().flat_map(|edits| [(edits, false), (edits, true)]) {
        let mut story = desk();
        story.exchange(JIE, REQUEST, "核对");
        story.exchange(JIE, CONFIRM, "已完成");
        if erased {
            story.order(Command::Forget { person: "refunds".into() }).unwrap();
        }
        story.config = edits.iter().fold(story.config.clone(), |config, (from, to)| config.replace(from, to));
        story.configure("", "");
        story.exchange(JIE, REQUEST, "这个请求已经有了：退款 #1 已完成");
        story.burst(JIE, &[CONFIRM]);
        assert_eq!(story.runs().len(), 1, "{edits:?}");
        story.exchange(MEI, &REQUEST.replace("1001", "1002"), "#2，请小美核对");
        story.exchange(MEI, CONFIRM, "#2 已完成");
        assert_eq!(story.runs().len(), 2, "{edits:?}");
    }
}

#[test]
fn a_narrowed_key_knows_a_request_that_differs_in_the_rest() {
    let mut story = desk_with(Eyes::Perfect, "key = [\"platform\", \"order_id\"]", "");
    story.exchange(JIE, REQUEST, "核对");
    story.exchange(JIE, CONFIRM, "已完成");
    story.config = story.config.replace("order_id", "order");
    story.configure("route_by", "key = \"order\"\nroute_by");
    story.exchange(MEI, &REQUEST.replace("客户取消", "发错货"), "这个请求已经有了");
}

#[test]
fn what_ran_is_known_to_a_renamed_workflow_in_a_new_group_but_not_to_another_workflow() {
    for is_another in [false, true] {
        let mut story = desk();
        story.exchange(JIE, REQUEST, "核对");
        story.exchange(JIE, CONFIRM, "已完成");
        let (head, tables) = REFUND_CONFIG.split_once("[[groups]]").unwrap();
        let second = tables.replace("\"refund", "\"reship").replace("售后群", "补发群");
        let first = if is_another { REFUND_CONFIG.replace("\"refund\"", "\"payback\"") } else { head.to_owned() };
        let group = story.chat("补发群", Some(7));
        story.config = format!("{first}[[groups]]{second}");
        story.configure("", "");
        let mut story = story.start();
        story.says_in_group(group, JIE, REQUEST);
        story.go();
        let (chat, reply) = story.delivered().pop().unwrap();
        assert_eq!((chat, reply.contains("已经有了")), (group, !is_another), "{reply}");
    }
}

#[test]
fn an_open_task_follows_its_groups_new_id() {
    let mut story = desk();
    story.exchange(JIE, REQUEST, "核对");
    story.config = story.config.replace("\"refunds\"", "\"desk\"");
    story.configure("", "");
    story.exchange(JIE, CONFIRM, "#1 已完成");
    assert_eq!(story.runs(), ["T-1001"]);
}

#[test]
fn forget_reaches_the_prompts_and_the_hand_over_of_their_task() {
    let mut story = desk();
    story.list("sam", "Sam");
    story.list("jie", JIE);
    story.chat(JIE, None);
    let manual = "[workflows.executors.pc]\nkind = \"manual\"\nperson = \"sam\"\n[workflows.executors.pa]";
    story.configure("[workflows.executors.pa]", manual);
    let mut story = story.start();
    story.exchange(JIE, "@退款助手 pc T-1001 原因：客户取消", "核对");
    story.says_in_group(GROUP, JIE, CONFIRM);
    story.wait(10);
    assert!(story.recipients().contains(&crate::story::SAM) && story.disk_holds("T-1001"));
    story.order(Command::Forget { person: "jie".into() }).unwrap();
    assert!(!story.disk_holds("T-1001") && !story.disk_holds("客户取消"));
}
