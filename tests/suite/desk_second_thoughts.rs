//! Words that are no phrase and have no mention, but are meant to stop or change a task.

use serde_json::json;

use crate::desk_money::{asking, till};
use crate::workflows::{CONFIRM, JIE, MEI, REQUEST, desk, owners_desk};

#[test]
fn the_next_words_hold_past_courtesy_and_later_chatter_does_not() {
    for (between, heard) in [("谢谢", "#1 已暂停"), ("T-1002 是老客户", "")] {
        let mut story = owners_desk();
        story.confirmed(MEI, &REQUEST.replace("1001", "1002"), "批准");
        story.exchange(MEI, "取消退款", "已取消");
        story.confirmed(JIE, REQUEST, "批准");
        story.exchange(JIE, between, "");
        story.skip(3600);
        story.exchange(JIE, "客户说东西找到了", &heard.replace("#1", "#2"));
        assert_eq!(story.approve(2, 0).is_ok(), heard.is_empty());
        assert_eq!(story.runs().len(), usize::from(heard.is_empty()));
    }
}

#[test]
fn a_colleagues_words_hold_a_task_and_only_the_owner_lets_it_run() {
    for words in ["@退款助手 T-1001 别退", "T-1001 别退，客户已经收到补发了", "#1 客户收到补发了", "取消退款 #1"]
    {
        let mut story = owners_desk();
        story.confirmed(JIE, REQUEST, "批准");
        story.exchange(MEI, words, "#1 已暂停");
        assert!(story.approve(1, 0).is_err(), "{words}");
        assert_eq!(story.events_of(1).pop().unwrap()["words"], words);
        story.configure("confirm =", "approval = \"requester\"\nconfirm =");
        story.exchange(JIE, CONFIRM, "等老周批准");
        assert!(story.runs().is_empty() && story.values().len() == 1, "{words}");
    }
}

#[test]
fn a_colleagues_words_before_the_confirmation_make_it_need_the_owner() {
    for words in ["@退款助手 T-1001 别退", "T-1001 别退，客户已经收到补发了"] {
        let mut story = desk();
        story.exchange(JIE, REQUEST, "核对");
        story.exchange(MEI, words, "退款 #1 要老周看过这句话并批准");
        story.exchange(JIE, CONFIRM, "等老周批准");
        assert!(story.runs().is_empty() && story.events_of(1).iter().any(|event| event["words"] == words));
        story.approve(1, 0).unwrap();
        assert_eq!(story.runs(), ["T-1001"]);
    }
}

#[test]
fn an_answer_to_the_prompt_is_always_answered() {
    for words in ["金额改成 15", "不对，是 15", "@退款助手 金额改成 15", "少一半"] {
        let mut story = till("");
        story.exchange(JIE, &asking(1001, "50"), "核对");
        let reply = story.burst(JIE, &[words]);
        assert!(
            ["没看懂", "金额：50.00", "“确认退款 #1”", "“取消退款 #1”"].iter().all(|part| reply.contains(part)),
            "{reply}"
        );
        story.confirmed(JIE, "退 15", "已完成");
        assert_eq!((story.paid(), story.alerts()), (vec!["15.00".to_owned()], vec![]));
    }
}

#[test]
fn an_agent_cannot_claim_a_change_that_it_did_not_make() {
    let mut story = till("");
    story.exchange(JIE, &asking(1001, "50"), "核对");
    story.suggests(json!({"action": "reply", "text": "好的，已改。"}));
    story.exchange(JIE, "@退款助手 金额改成 15", "金额：50.00");
    assert!(story.burst(JIE, &["¥15", CONFIRM]).contains("没有生效") && story.runs().is_empty());
}

#[test]
fn calling_it_off_in_other_words_gets_the_phrase() {
    let lacking = "@退款助手 pa T-1001 退款";
    for (request, words) in
        [(REQUEST, "不退了"), (REQUEST, "客户不要退了"), (lacking, "算了不退了"), (lacking, "算了"), (lacking, "取消")]
    {
        let mut story = desk();
        story.exchange(JIE, request, "#1");
        story.exchange(JIE, words, "不办了请回复“取消退款 #1”");
        story.exchange(JIE, "取消退款 #1", "已取消");
        assert!(story.runs().is_empty());
    }
}
