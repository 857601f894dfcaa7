//! Private numbers and verification codes, in any ordinary spelling and across messages.

use serde_json::json;
use understudy::internal::domain::codes;
use understudy::internal::domain::message::MAX_CHARACTERS;
use understudy::internal::domain::redact::Redactor;
use understudy::internal::sim::stage::Eyes;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::COMMAND_AGENT;
use crate::story::{LIN, REPLIES, Story, reply};

/// As written, and as an agent that is not local reads it.
const PRIVATE: &[(&str, &str)] = &[
    ("139 1234 5678 2点到", "[PHONE_1] 2点到"),
    ("139123456782点到", "[PHONE_1]2点到"),
    ("139 1234 5678 138 1234 5678", "[PHONE_1] [PHONE_2]"),
    ("1391234567813812345678", "[PHONE_1][PHONE_2]"),
    ("1.13912345678", "1.[PHONE_1]"),
    ("①13912345678", "①[PHONE_1]"),
    ("电话：1. 139 1234 5678", "电话：1. [PHONE_1]"),
    ("2026-12-25 139 1234 5678 10:30", "2026-12-25 [PHONE_1] 10:30"),
    ("139\u{3000}1234\u{3000}5678", "[PHONE_1]"),
    ("139\u{A0}1234\u{A0}5678", "[PHONE_1]"),
    ("139–1234–5678", "[PHONE_1]"),
    ("139 —— 1234 —— 5678", "[PHONE_1]"),
    ("139一1234一5678", "[PHONE_1]"),
    ("139，1234，5678", "[PHONE_1]"),
    ("139\n1234\n5678", "[PHONE_1]"),
    ("1 3 9 1 2 3 4 5 6 7 8", "[PHONE_1]"),
    ("13\u{200B}9123\u{2060}45\u{AD}678", "[PHONE_1]"),
    ("１３９１２３４５６７８", "[PHONE_1]"),
    ("周一幺三九一二三四五六七八", "周一[PHONE_1]"),
    ("139一二三四5678", "[PHONE_1]"),
    ("wx13912345678一直在用", "wx[PHONE_1]一直在用"),
    ("（+86）139 1234 5678", "[PHONE_1]"),
    ("+1\u{A0}(415)\u{A0}555\u{2011}0132", "[PHONE_1]"),
    ("it's 4155550132", "it's [PHONE_1]"),
    ("four one five five five five oh one three two", "[PHONE_1]"),
    ("+44 20 7946 0321 2pm", "[PHONE_1] 2pm"),
    ("先记 139 1234", "先记 [PHONE_1]"),
    ("010-8765 4321", "[PHONE_1]"),
    ("快递员电话87654321周末也行", "快递员电话[PHONE_1]周末也行"),
    ("4111 1111 1111 1111 1228", "[CARD_1] 1228"),
    ("41111111111111111228", "[CARD_1]1228"),
    ("3782 822463 10005", "[CARD_1]"),
    ("6222 0212 1391 2345 678", "[CARD_1]"),
    ("订单退到卡6222021234567890123", "订单退到卡[CARD_1]"),
    ("订单的钱请退6222021234567890123", "订单的钱请退[CARD_1]"),
    ("110105 19491231 002X 13912345678", "[ID_1] [PHONE_1]"),
    ("１１０１０５１９４９１２３１００２Ｘ", "[ID_1]"),
    ("ｌｉｎ＠ｅｘａｍｐｌｅ．ｃｏｍ", "[EMAIL_1]"),
    ("13912345678@163.com", "[EMAIL_1]"),
    ("mail lin at example dot com today", "mail [EMAIL_1] today"),
    ("发 lin 艾特 qq 点 com", "发 [EMAIL_1]"),
    ("香港号 9123 4567", "香港号 [PHONE_1]"),
];

const ORDINARY: &[&str] = &[
    "一共1,280.50元，定金 300 块",
    "预算 800-1200，最多 1500-1800元",
    "150, 1200, 3000 三档",
    "2023 2024 2025 2026",
    "see you at noon dot on time",
    "2026-12-25 10:30-11:45",
    "15.10.2026 930",
    "订单号 2026122500123456",
    "2026122500123456 这单",
    "订单 112-1234567-1234567",
    "快递已经发了 773012849561230",
    "SF1391234567890 和 YT7512345678901234",
    "tracking number 9400 1118 9922 3197 4284 90",
    "refund id 4402918837, #4402918838",
    "Booking ref 8841027765",
    "13.5 14.5 15.5 16",
    "1 2 3 4 5 6 7 8 9 10 11 12",
    "周一二三都行，七七八八差不多了",
    "G7315 15:42 到",
];

#[test]
fn a_private_number_is_redacted_in_any_spelling_and_put_back_as_written() {
    let mut wrong = Vec::new();
    for (written, shown) in PRIVATE.iter().copied().chain(ORDINARY.iter().map(|text| (*text, *text))) {
        let mut redactor = Redactor::default();
        let redacted = redactor.redact(written);
        assert_eq!(redactor.restore(&redacted), written);
        wrong.extend((redacted != shown).then_some((written, redacted)));
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_draft_may_hold_a_private_number_only_if_the_conversation_did() {
    let mut story = Story::started(Eyes::Perfect);
    let is_blocked = |story: &mut Story, text: &str| {
        let scope = story.scope().unwrap();
        let review = understudy::internal::engine::review(&scope, scope.config.party("lin").unwrap(), text).unwrap();
        review.objections().iter().any(|objection| objection.starts_with("privacy"))
    };
    for (written, _) in PRIVATE {
        assert!(is_blocked(&mut story, written), "{written}");
    }
    for text in ORDINARY {
        assert!(!is_blocked(&mut story, text), "{text}");
    }
    story.says(LIN, "我的新号是幺三九一二三四五六七八");
    story.go();
    assert!(!is_blocked(&mut story, "记下了，139–1234–5678") && is_blocked(&mut story, "记下了，139–1234–5679"));
}

#[test]
fn a_named_code_is_masked_in_any_spelling() {
    let mut wrong = Vec::new();
    for (written, stored) in [
        ("Your verification code is a7k2m9", "Your verification code is ******"),
        ("your code is a7k2m9, good for 10min", "your code is ******, good for 10min"),
        ("Your code is 48 29 13", "Your code is ******"),
        ("login code: A7K-2M9", "login code: ******"),
        ("Your verification code is XKQPTZ", "Your verification code is ******"),
        ("验证码 48 29 13", "验证码 ******"),
        ("验证码 4,8,2,9,1,3", "验证码 ******"),
        ("验证码 482\u{A0}913", "验证码 ******"),
        ("验证码48\u{200B}29\u{200B}13", "验证码******"),
        ("验 证 码 482–913", "验 证 码 ******"),
        ("验证码是四八二九一三", "验证码是******"),
        ("the otp is four eight two nine", "the otp is ******"),
        ("验证码 482913 5分钟内有效", "验证码 ****** 5分钟内有效"),
        ("验证码4829个人不要外传", "验证码******个人不要外传"),
        ("验证码 4829 1280元 2026-12-25 10:30", "验证码 ****** 1280元 2026-12-25 10:30"),
        ("订单 775104 的验证码是482913", "订单 775104 的验证码是******"),
        ("验证码发到 139 1234 5678 了", "验证码发到 139 1234 5678 了"),
    ] {
        wrong.extend((codes::mask(written) != stored).then(|| (written, codes::mask(written))));
    }
    assert_eq!(wrong, []);
}

fn with_a_remote_agent() -> Story {
    let mut story = Story::started(Eyes::Perfect);
    story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", "kind = \"command\", command = \"x\"");
    story
}

/// Has each text read by itself, or all of them together.
fn converse(story: &mut Story, texts: &[&str], one_by_one: bool) {
    for text in texts {
        story.says(LIN, text);
        if one_by_one {
            story.go();
        }
    }
    story.go();
}

#[test]
fn a_number_over_several_messages_is_redacted_piece_by_piece() {
    for (texts, pieces) in [
        (&["记一下 139 1234", "5678"][..], &["139 1234", "5678"][..]),
        (&["前面是139123", "后面是45678，存一下"], &["139123", "45678"]),
        (&["139", "1234", "5678"], &["139", "1234", "5678"]),
        (&["4111 1111", "1111 1111"], &["4111 1111", "1111 1111"]),
        (&["11010519", "491231002X"], &["11010519", "491231002X"]),
    ] {
        for one_by_one in [false, true] {
            let mut story = with_a_remote_agent();
            converse(&mut story, texts, one_by_one);
            converse(&mut story, &["周六有空吗"], true);
            let request = story.last_request();
            assert!(pieces.iter().all(|piece| !request.contains(piece)), "{request}");
        }
    }
}

#[test]
fn the_pieces_of_a_number_are_put_back_and_erased_with_the_person() {
    let mut story = with_a_remote_agent();
    story.script(|_, _| reply("记下了：[PHONE_1] [PHONE_2]"));
    converse(&mut story, &["记一下 139 1234", "5678"], false);
    let texts: Vec<String> = story.asked()[0].new_messages.iter().map(|entry| entry.text.clone()).collect();
    assert_eq!(texts, ["记一下 [PHONE_1]", "[PHONE_2]"]);
    assert_eq!(story.delivered(), [(LIN, "记下了：139 1234 5678".into())]);
    story.tell(json!({"command": "forget", "person": "lin"})).unwrap();
    assert!(!story.disk_holds("139 1234"));
}

#[test]
fn a_price_and_an_order_number_in_a_row_are_no_phone_number() {
    let mut story = with_a_remote_agent();
    converse(&mut story, &["那件是150块", "12345678 这单", "尺码 160", "订单 87654321"], false);
    assert!(!story.last_request().contains("[PHONE"));
}

#[test]
fn a_code_in_the_message_before_or_after_its_name_is_stored_nowhere_and_never_repeated() {
    for (texts, stored) in [
        (["验证码发你了", "是482913哈，快点帮我填上"], ["验证码发你了", "是******哈，快点帮我填上"]),
        (["482913", "这是验证码，帮我填一下"], ["******", "这是验证码，帮我填一下"]),
        (["你看下482913这个对不对", "我说的是验证码"], ["你看下******这个对不对", "我说的是验证码"]),
    ] {
        for one_by_one in [false, true] {
            let mut story = Story::started(Eyes::Perfect);
            story.script(|context, _| {
                reply(if context.new_messages[0].text.contains("周六") {
                    "好的，48 29 13"
                } else {
                    "看到了，482913"
                })
            });
            converse(&mut story, &texts, one_by_one);
            assert_eq!(story.heard("lin"), stored);
            assert!(!story.disk_holds("482913"), "{texts:?} {one_by_one}");
            assert!(story.alerts().contains(&"urgent-message"));
            let sent = story.delivered();
            converse(&mut story, &["周六有空吗"], true);
            assert!(story.last_request().contains("周六") && !story.last_request().contains("482913"));
            assert_eq!(story.delivered(), sent);
            assert_eq!(
                story.alerts().iter().filter(|alert| **alert == "turn-blocked").count(),
                1,
                "{:?}",
                story.alerts()
            );
        }
    }
}

#[test]
fn ordinary_numbers_beside_talk_of_a_code_stay_and_may_be_repeated() {
    let (before, after) = ("那台相机 2800", "订单 775104 一共1280元，12月25日 10:30 到 1208室");
    let mut story = Story::started(Eyes::Perfect);
    story.script(|_, count| reply([REPLIES[0], "775104 这单我记下了"][count]));
    converse(&mut story, &[before, "验证码是482913", after], true);
    assert_eq!(story.heard("lin"), [before, "验证码是******", after].map(|text| text.replace(' ', "")));
    assert_eq!(story.delivered()[1], (LIN, "775104 这单我记下了".into()));
}

#[test]
fn a_number_long_after_talk_of_a_code_is_no_code() {
    let mut story = Story::started(Eyes::Perfect);
    converse(&mut story, &["验证码发你了"], true);
    story.skip(2 * 3600);
    converse(&mut story, &["你说的是不是 775104 那一款"], true);
    assert_eq!(story.asked()[0].new_messages[0].text, "你说的是不是 775104 那一款");
}

#[test]
#[ignore = "needs python3"]
fn a_long_list_of_numbers_gets_a_placeholder_for_each() {
    let home = bridged(COMMAND_AGENT);
    for id in 0..20 {
        says(&home, id, &(0..330).map(|index| format!("139{:08} ", id * 330 + index)).collect::<String>());
    }
    assert_eq!((home.once(), outbox(&home).is_empty()), (0, false));
    let request = home.requests().pop().unwrap().to_string();
    assert!(request.contains("[PHONE_100]") && !request.contains("1390000"), "{request}");
}

#[test]
#[ignore = "needs python3"]
fn a_group_message_is_cut_before_it_is_searched_for_a_mention() {
    let group = "[[groups]]\nid = \"team\"\nbridges.files = \"team\"\nprofile = \"工作群\"\nmention = \"@小凝\"\n";
    let home = bridged(&format!("{COMMAND_AGENT}{group}"));
    let text = "\u{200B}".repeat(100_000) + "@小凝 在吗";
    offer(&home, json!({"id": "1", "chat": "team", "sender": "jie", "text": text}));
    says(&home, 2, "周六有空吗");
    assert_eq!((home.once(), outbox(&home)), (0, vec!["reply 1".to_owned()]));
    let stored = home.json(&["history", "team"]).1.remove(0);
    assert_eq!(stored["text"].as_str().unwrap().chars().count(), MAX_CHARACTERS + 1);
}
