//! Amounts, their limits, the lookup, and asking again.

use serde_json::json;
use understudy::internal::engine::Verdict;

use crate::home::lines_of;
use crate::story::Story;
use crate::workflows::{CONFIRM, GROUP, JIE, MEI, desk};

pub fn till(limits: &str) -> Story {
    let mut story = desk();
    story.config =
        (story.config.replace(", \"reason\"]", ", \"amount\"]").replace("reason = \"原因\"", "amount = \"金额\""))
            .replace("'原因[:：]?\\s*(?P<reason>.+)'", "'退 (?P<amount>[^ ；]+)'");
    story.configure(
        "[workflows.executors.pa]",
        &format!("[workflows.amount]\nfield = \"amount\"\n{limits}\n[workflows.executors.pa]"),
    );
    story
}

pub fn asking(order: u32, amount: &str) -> String {
    format!("@退款助手 pa 订单 T-{order} 退 {amount}")
}

impl Story {
    pub fn paid(&self) -> Vec<String> {
        lines_of(&self.folder().join("runs.jsonl"))
            .iter()
            .map(|run| run["fields"]["amount"].as_str().unwrap().into())
            .collect()
    }
}

#[test]
fn amounts_are_exact_however_they_are_typed() {
    let mut story = till("");
    for (order, typed) in (1001..).zip(["1,299", "¥59.90", "５９元", "1.2万"]) {
        story.confirmed(JIE, &asking(order, typed), "已完成");
    }
    assert_eq!(story.paid(), ["1299.00", "59.90", "59.00", "12000.00"]);
    story.exchange(JIE, &asking(1005, "1,29"), "有不止一种理解");
    story.exchange(JIE, "两百五", "有不止一种理解");
    story.exchange(JIE, "250", "金额：250.00");
}

#[test]
fn one_answer_is_the_amount_of_several_tasks_only_if_it_says_each() {
    let mut story = till("");
    story.exchange(JIE, "@退款助手 pa T-1001 和 T-1002 都退款", "#2 还缺：金额");
    story.exchange(JIE, "各退 120", "确认退款 #1 #2");
    assert_eq!([1, 2].map(|task| story.task(task).amount.unwrap().to_string()), ["120.00", "120.00"]);
    story.exchange(MEI, "@退款助手 pa T-1003 和 T-1004 都退款", "#4 还缺：金额");
    story.exchange(MEI, "一共退 240", "是指哪一个");
}

#[test]
fn part_of_an_amount_is_refused_even_if_it_was_written_earlier() {
    for (written, part) in [("1,299 元", "299"), ("59.90 元", "59"), ("1.2万", "1.2")] {
        let mut story = till("");
        story.exchange(MEI, &format!("上次是 {part} 元"), "");
        let fields = json!({"platform": "pa", "order_id": "T-1001", "amount": part});
        story.suggests(json!({"action": "reply", "task": {"fields": fields, "confidence": 1}}));
        story.exchange(JIE, &asking(1001, written), "读到的金额和原话对不上");
        assert_eq!(story.values(), ["T-1001 pa"]);
    }
}

#[test]
fn an_amount_that_misses_its_pattern_is_explained() {
    let mut story = till("");
    story.configure("patterns = {", "patterns = { amount = '\\d{1,3}',");
    let reply = story.burst(JIE, &[&asking(1001, "2999")]);
    assert!(reply.contains("金额“2999”不行") && !reply.contains("还缺"), "{reply}");
}

#[test]
fn each_limit_holds_to_the_cent() {
    let mut story = till("approve_above = 200\nmax = 500\nper_day = \"700.01\"");
    story.confirmed(JIE, &asking(1001, "200"), "已完成");
    story.exchange(JIE, &asking(1002, "500.01"), "不能办：金额 500.01 超过单笔上限 500.00");
    story.confirmed(JIE, &asking(1002, "500"), "等老周批准");
    story.approve(3, 0).unwrap();
    story.exchange(MEI, &asking(1003, "0.02"), "每日上限 700.01，今天还剩 0.01");
    story.confirmed(MEI, &asking(1003, "0.01"), "已完成");
    story.skip(3 * 3600);
    story.confirmed(MEI, &asking(1004, "200"), "已完成");
    assert_eq!(story.paid(), ["200.00", "500.00", "0.01", "200.00"]);
}

#[test]
fn of_two_tasks_that_race_for_the_day_one_runs_and_a_run_in_doubt_is_spent() {
    for status in ["executed", "manual"] {
        let mut story = till("per_day = 100");
        story.configure("\"executed\"", &format!("\"{status}\""));
        story.exchange(JIE, "@退款助手 pa T-1001 退 60；T-1002 退 70", "#1 #2");
        story.says_in_group(GROUP, JIE, CONFIRM);
        story.wait(20);
        assert_eq!(story.paid(), ["60.00"]);
        assert!(
            story.delivered().iter().any(|(_, text)| text.contains("#2 不能办"))
                && story.alerts().contains(&"task-failed")
        );
    }
}

#[test]
fn the_config_counts_as_it_is_when_the_task_runs() {
    let mut story = till("approve_above = 10\nmax = 500");
    story.confirmed(JIE, &asking(1001, "300"), "批准");
    story.configure("max = 500", "max = 299");
    story.approve(1, 0).unwrap();
    assert!(story.paid().is_empty() && story.delivered().pop().unwrap().1.contains("超过单笔上限 299.00"));
}

#[test]
fn a_further_part_always_needs_the_owner() {
    let mut story = till("");
    story.confirmed(JIE, &asking(2005, "20"), "已完成");
    story.exchange(JIE, &asking(2005, "20"), "已经有了");
    story.exchange(JIE, "@退款助手 pa 订单 T-2005 再补退 20元", "这是追加的一笔");
    story.exchange(JIE, CONFIRM, "等老周批准");
    story.exchange(MEI, &asking(2005, "30"), "已经有了：退款 #2 已暂停");
    story.approve(2, 1).unwrap();
    story.confirmed(MEI, &asking(2005, "30"), "等老周批准");
    assert_eq!(story.paid(), ["20.00", "20.00"]);
}

#[test]
fn a_failed_task_can_be_asked_for_again_and_then_not_retried() {
    let mut story = till("per_day = 100");
    story.configure("\"executed\"", "\"failed\"");
    story.confirmed(JIE, &asking(1001, "100"), "没有办成");
    story.confirmed(JIE, &asking(1002, "1"), "没有办成");
    story.exchange(JIE, "取消退款 #2", "#2 已取消");
    story.configure("\"failed\"", "\"executed\"");
    assert!(story.task(1).is_an_unresolved_failure());
    story.confirmed(JIE, &asking(1001, "100"), "#3 已完成");
    assert!(story.resolve(1, Verdict::Retry).unwrap_err().contains("as task 3"));
    assert!(story.paid().len() == 3 && !story.task(1).is_an_unresolved_failure());
}

#[test]
fn a_retry_is_bound_by_the_limits() {
    let mut story = till("per_day = 100");
    story.configure("\"executed\"", "\"failed\"");
    story.confirmed(JIE, &asking(1001, "60"), "没有办成");
    story.configure("\"failed\"", "\"executed\"");
    story.confirmed(JIE, &asking(1002, "60"), "已完成");
    assert!(story.resolve(1, Verdict::Retry).unwrap_err().contains("`per_day`") && story.paid().len() == 2);
}

pub fn lookup(answer: &str) -> String {
    format!(
        "[workflows.lookup]\nkind = \"command\"\ncommand = [\"sh\", \"-c\", '''cat >> lookups.jsonl; echo '{answer}' ''']"
    )
}

#[test]
fn the_prompt_shows_the_lookup_and_a_doubtful_one_needs_the_owner() {
    for (answer, shown, then) in [
        (r#"{"message": "马克杯", "paid": 59.90}"#, "查到：马克杯; paid 59.90", "已完成"),
        (r#"{"paid": 49}"#, "金额高于实付", "等老周批准"),
        (r#"{"status": "not-found"}"#, "没有查到记录", "等老周批准"),
        ("oops", "查询失败", "等老周批准"),
        (r#"{"message": "收件人 13800138000"}"#, "金额：50.00\n无误请回复", "已完成"),
    ] {
        let mut story = till(&lookup(answer));
        story.exchange(JIE, &asking(1001, "50"), shown);
        assert!(story.paid().is_empty());
        story.exchange(JIE, CONFIRM, then);
        assert_eq!(lines_of(&story.folder().join("lookups.jsonl")).len(), 1);
    }
}

#[test]
fn several_tasks_share_a_prompt_after_their_lookups_and_new_values_are_looked_up_anew() {
    let mut story = till(&lookup(r#"{"message": "马克杯"}"#));
    story.exchange(JIE, "@退款助手 pa T-1001 退 60；T-1002 退 70", "“确认退款 #1 #2”");
    story.exchange(JIE, "@退款助手 #2 改成 T-1003", "订单：T-1003");
    let asked = lines_of(&story.folder().join("lookups.jsonl"));
    assert_eq!(
        asked.iter().map(|query| query["fields"]["order_id"].clone()).collect::<Vec<_>>(),
        ["T-1001", "T-1002", "T-1003"]
    );
    let change = story.events_of(2).remove(0);
    assert_eq!((&change["old"], &change["new"], &change["by"]), (&json!("T-1002"), &json!("T-1003"), &json!(JIE)));
}

#[test]
fn parts_that_together_pass_what_was_paid_are_pointed_out() {
    for (further, is_above) in [("40", false), ("40.01", true)] {
        let mut story = till(&lookup(r#"{"paid": 100}"#));
        story.confirmed(JIE, &asking(1001, "60"), "已完成");
        let prompt = story.burst(JIE, &[&asking(1001, further)]);
        assert_eq!(prompt.contains("连同之前的共 100.01，高于实付"), is_above, "{prompt}");
        assert_eq!(prompt.contains("高于实付"), is_above);
    }
}

#[test]
fn an_order_with_zeros_added_is_near_the_first() {
    let mut story = till("");
    story.confirmed(JIE, &asking(42, "50"), "已完成");
    story.exchange(JIE, "@退款助手 pa T-042 退 50", "另有退款 #1 已完成");
    story.exchange(JIE, CONFIRM, "等老周批准");
    assert_eq!(story.paid(), ["50.00"]);
}

#[test]
fn another_currency_is_asked_about() {
    for (request, written) in [("退 20美元", "20美元"), ("退 $20", "$20"), ("给他$20", "$20")] {
        let mut story = till("");
        story.exchange(JIE, &format!("@退款助手 pa T-1001 {request}"), &format!("“{written}”写的是外币"));
        story.confirmed(JIE, "145", "已完成");
        assert_eq!(story.paid(), ["145.00"]);
    }
}

#[test]
fn an_order_that_is_not_to_be_refunded_opens_no_task() {
    let mut story = till("");
    story.exchange(JIE, "@退款助手 pa T-25 不要退 30", "T-25 没有受理");
    story.exchange(JIE, "@退款助手 pa T-28 退 20 ，T-29 不用退", "T-29 没有受理");
    story.exchange(JIE, CONFIRM, "已完成");
    assert_eq!(story.values(), ["20.00 T-28 pa"]);
}

#[test]
fn an_amount_beside_another_order_is_refused() {
    for orders in ["T-904 退 20，T-914 退 80", "T-904 退 20 T-914 退 80", "退 20 T-904，退 80 T-914"] {
        let mut story = till("");
        let task = |order| json!({"fields": {"platform": "pa", "order_id": order, "amount": "80"}, "confidence": 1});
        story.suggests(json!({"action": "reply", "tasks": [task("T-904"), task("T-914")]}));
        story.exchange(JIE, &format!("@退款助手 pa {orders}"), "写在另一单旁边");
        assert_eq!(story.values(), ["T-904 pa", "80.00 T-914 pa"]);
    }
}
