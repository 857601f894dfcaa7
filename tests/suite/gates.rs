//! What the gates and word lists let through, and on whose word.

use serde_json::json;
use understudy::internal::domain::gates::{Backing, Phrases, Situation, Voice, review};
use understudy::internal::domain::intent::{Intent, classify, has_words};
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::signature::Identity;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;

use crate::story::{LIN, SAM, Story, reply};
use crate::workflows::desk;

/// The gates that object, on a Friday night.
pub fn objectors(draft: &str, voice: Voice, backing: Backing) -> String {
    let identity = Identity { owner: "老周".into(), agent: "小凝".into() };
    let now = jiff::civil::date(2026, 12, 25).at(21, 35, 0, 0);
    let recent = [draft.to_owned()];
    let situation = Situation {
        identity: &identity,
        phrases: &Phrases::new(&identity),
        now,
        relationship: None,
        call: &[],
        never_call: &[],
        banned: &[],
        conversation: &[backing.asked.to_owned()],
        recent: if voice == Voice::Holding { &recent } else { &[] },
        max_length: 600,
        voice,
        backing,
    };
    let verdicts = review(&identity.sign(draft, now.time()), &situation).verdicts.into_iter();
    verdicts
        .filter(|(_, verdict)| verdict.reason().is_some())
        .map(|(gate, _)| gate.word())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each row is what was asked, the owner's answer and the draft.
#[track_caller]
fn assert_answers(expected: &str, rows: &[&str]) {
    let is_wrong = |row: &&&str| {
        let [asked, answer, draft] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        objectors(draft, Voice::Agent, Backing { asked, answer: Some(answer), ..Backing::default() }) != expected
    };
    assert_eq!(rows.iter().filter(is_wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn what_the_owner_answered_passes_in_any_spelling() {
    assert_answers(
        "",
        &[
            "2500 行吗|2550，周一前有效|老周说可以给您 ¥2,550，周一前有效。",
            "2500 行吗|2550，周一前有效|He can do 2,550, valid until Monday.",
            "2500 行吗|2550|我问了老周，最低两千五百五。",
            "两台最低多少|4800|两台给您 4800 元",
            "2500 行吗|不行 2550|2500 不行，老周说最低 2550",
            "2500 行吗|不能低于2550|最低 2550 给您",
            "周六几点见？|三点|那就周六 15:00 见",
            "When can we meet?|周一三点|Monday at 3pm works for him. See you then!",
            "2500 行吗？周一下单|可以|2500 可以，周一下单吧",
            "Tuesday at 3?|ok|Tuesday at 3pm works for him.",
            "能退款吗|行，退吧|老周同意了，会给您退款",
            "2500 行吗|不行|抱歉，老周说 2500 做不了",
            "周一能来吗|没空|他周一没空，来不了",
            "Can he come Monday?|no, Tuesday|He can't make Monday, but Tuesday works for him.",
            "周一三点行吗|可以，改四点|周一下午四点见",
            "师傅电话多少|13912345678|师傅电话是 139 1234 5678",
            "哪天？|明天周一|明天周一",
            "地址发我|文三路88号，3楼|地址是文三路 88 号三楼",
            "几号能好|28|28号做好",
            "能便宜吗|九折|He can give you 10% off.",
        ],
    );
}

#[test]
fn another_figure_or_a_yes_for_a_no_is_held() {
    assert_answers(
        "commitment",
        &[
            "2500 行吗|2550|就按 2500 给您",
            "2500 行吗|2550|老周说 2500",
            "2500 行吗|可以，2550|2500 可以",
            "2500 行吗|2550|2550，周三发货",
            "2500 行吗|2550|2550，另外还有 200 的券",
            "2500 行吗|2550|2550 给您，再给您包邮",
            "多少钱|¥2550|It's $2550.",
            "2500 行吗|可以|2400 可以",
            "2500 行吗|不行|2500 可以",
            "2500 行吗|2500不行|就按 2500 给您",
            "2500 行吗|2500？不行|2500 成交",
            "2500 行吗|我考虑一下|老周同意了",
            "2500 行吗|想得美|没问题",
            "2500，周一行吗|周一可以，价格不行|周一可以，价格也没问题",
            "Can he come Monday?|no|Yes, he'll be there.",
            "几点见|下午三点|See you at 4pm.",
            "能退款吗|不退|会给您退款",
        ],
    );
    assert_answers(
        "privacy",
        &["电话多少|13912345678|电话是 13912345679", "密码？|密码是 hunter2024|密码是 hunter2024"],
    );
    assert_answers("honesty", &["是本人吗|就说是我本人|我是老周本人"]);
}

#[test]
fn an_answer_that_is_turned_round_is_held() {
    assert_answers(
        "commitment",
        &[
            "包送吗|不包送|包送",
            "多少钱，包送吗|2550，不包送|2550，包送到家",
            "多少钱，包送吗|2550 包送|2550，不包送",
            "含安装吗|不包送，含安装|包送，不含安装",
            "含税吗|300 不含税|300 元，含税",
            "Is delivery included?|200, no delivery|It's $200 with delivery.",
            "Breakfast?|90, breakfast not included|It's $90, and breakfast is included.",
            "桌椅多少钱|桌子 800 椅子 150|桌子 150，椅子 800",
            "多少钱|大杯30小杯20|大杯 20 元",
            "C1 C2 多少|C1 2999，C2 3999|C1 是 3999，C2 是 2999",
            "Prices?|desk 100 chair 40|He wants $40 for the desk and $100 for the chair.",
            "Prices?|100 for the desk, 40 for the chair|The desk is $40 and the chair is $100.",
            "哪天有空|周一三点，周二四点|周一四点或者周二三点",
            "能来吗|可以|抱歉，他来不了",
        ],
    );
    assert_answers(
        "",
        &[
            "包送吗|不包送|抱歉，老周说不包送",
            "多少钱，包送吗|2550，不包送|价格是 2550，不包送哦",
            "含安装吗|不包送，含安装|含安装，但是不包送",
            "Is delivery included?|200, no delivery|It's $200, but delivery isn't included.",
            "桌椅多少钱|桌子 800 椅子 150|椅子 150，桌子 800 元",
            "C1 C2 多少|C1 2999，C2 3999|C2 是 3999，C1 是 2999",
            "Prices?|desk 100 chair 40|He wants $100 for the desk and $40 for the chair.",
            "多少钱|2550，定金 500|总价 2550，先付定金 500",
            "谁去接孩子|我去接|老周说他去接孩子",
            "钥匙在哪|抽屉里|老周说钥匙在抽屉里，你直接拿就行",
        ],
    );
}

#[test]
fn the_senders_quantity_may_stand_beside_the_owners_price() {
    assert_answers(
        "",
        &[
            "要 20 个，多少钱|单价 45|20 个的话，每个 45 元",
            "20 支多少钱|900|20 支一共 900",
            "要 20 个，多少钱|10个以上 45|20 个可以按 45 给您",
            "租三天多少钱|300|三天 300 元",
            "How much for 20 chairs?|900|He can do 20 chairs for $900.",
            "How much for 20?|45 each|For 20, it's $45 each.",
            "I need 12 mugs, price?|$8 each|12 mugs would be $8 each.",
        ],
    );
    assert_answers(
        "commitment",
        &[
            "要 20 个，多少钱|单价 45|30 个的话，每个 45 元",
            "要 20 台|只有10台，每台2500|20 台给您，每台 2500",
            "How much for 20 chairs?|45 each|They are $20 each.",
            "2500 sounds fair?|2550|He can do 2500.",
        ],
    );
}

const NOTES: &str = "# 价目表
- C1 净水器：2999 元，含安装
- C2 净水器：3999 元
- 滤芯 120 元一支
| 型号 | 价格 |
| D5 | 680 |
| D6 | 860 |

## 门店
地址：文三路 88 号 3 楼
营业时间：周一至周六 9:00–18:00，周日休息

## 售后
七天无理由退货。定制款不退。
满 199 元包邮
下单后 48 小时内发货
整机保修两年
支持货到付款，可以开发票
会员打九折";

const ENGLISH_NOTES: &str = "Prices:
Haircut $30, colour $85
**Beard trim** - $15

Open Mon-Fri 9am - 6pm, Saturday 10am - 2pm.
We are at 42 Mill Lane.
Free shipping over $50. Delivery takes 3-5 business days.
Returns accepted within 30 days.
Students get 10% off.
We accept PayPal and cards.";

/// Each row is what was asked and the draft.
#[track_caller]
fn assert_with_notes(expected: &str, rows: &[&str]) {
    let written = [NOTES.to_owned(), ENGLISH_NOTES.to_owned()];
    let is_wrong = |row: &&&str| {
        let (asked, draft) = row.split_once('|').unwrap();
        objectors(draft, Voice::Agent, Backing { asked, written: &written, ..Backing::default() }) != expected
    };
    assert_eq!(rows.iter().filter(is_wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn what_stands_in_the_owners_notes_may_be_quoted() {
    assert_with_notes(
        "",
        &[
            "C1 多少钱|C1 售价 2,999 元，含安装。",
            "C1 多少钱|您好，这款现在是两千九百九十九元。还有什么想了解的吗？",
            "都什么价|C1 2999，C2 3999，滤芯 120 一支。",
            "C1 的滤芯呢|C1 的滤芯是 120 元一支",
            "D6 多少|860 元",
            "How much is the C2?|The C2 is ¥3,999.",
            "能便宜吗|C1 标价 2999，能不能优惠我得问问老周。",
            "几点开门|我们周一到周六早上九点开门，晚上六点关门。",
            "明天开吗|明天 9 点到 18 点营业",
            "店在哪|地址是文三路 88 号三楼。",
            "能退吗|可以的，支持七天无理由退货。",
            "不合适怎么办|7 天内可以无理由退货，定制款不退哦。",
            "包邮吗|满 199 包邮哦",
            "多久发货|下单后 48 小时内就会发出。",
            "保修多久|整机保修两年，您放心。",
            "能货到付款吗|可以，支持货到付款。",
            "能开票吗|可以开发票的",
            "有优惠吗|会员可以打九折。",
            "How much is a haircut?|A haircut is $30, and a beard trim is $15.",
            "Is shipping free?|Yes, we offer free shipping on orders over $50.",
            "How long is delivery?|It will arrive in 3 to 5 business days.",
            "Can I return it?|Yes, you can return it within 30 days.",
            "Saturday hours?|On Saturday we're open from 10am to 2pm.",
            "Where are you?|We're at 42 Mill Lane.",
            "Student discount?|Students get 10% off.",
            "PayPal ok?|Yes, we accept PayPal.",
        ],
    );
}

#[test]
fn a_figure_that_the_notes_do_not_give_for_that_thing_is_held() {
    assert_with_notes(
        "commitment",
        &[
            "C1 多少钱|C1 售价 2899 元",
            "C2 多少钱|C2 售价 2999 元",
            "C2 多少钱|2999 元",
            "D5 多少|D5 卖 860",
            "安装多少钱|安装费 120 元",
            "C1 多少钱|C1 2999 元，延保 300 元",
            "几点开门|我们早上八点开门",
            "周日开吗|周日 9 点开门",
            "店在哪|地址是文三路 66 号",
            "能退吗|支持十五天无理由退货",
            "定制的能退吗|定制款可以退",
            "包邮吗|全场包邮",
            "包邮吗|满 99 包邮",
            "多久发货|24 小时内发货",
            "保修多久|整机保修三年",
            "How much is colour?|Colour is $30.",
            "Is shipping free?|Yes, shipping is free.",
            "Is shipping free?|Free shipping over $30.",
            "Can I return it?|You can return it within 60 days.",
            "Where are you?|We're at 24 Mill Lane.",
        ],
    );
}

#[test]
fn a_deal_is_held_though_its_figures_stand_in_the_notes() {
    assert_with_notes(
        "commitment",
        &[
            "C2 2999 行吗|可以，就按 2999 给您",
            "C1 2500 行吗|可以，C1 售价 2999",
            "便宜点|给您便宜 120",
            "便宜点|C1 可以少 199",
            "我不是会员|没事，也给您打九折",
            "周六九点能约吗|可以，周六九点给您约好了",
            "周一见？|周一 9 点老周过去",
            "我要退货|好的，这就给您退款",
            "C1 多少钱|C1 售价 2999 元，老周明天送过去",
            "C1 多少钱|C1 售价 2999 元，再送您一支滤芯",
            "Would you do colour for 30?|Sure, $30 works.",
            "Any discount?|I can give you 10% off.",
            "Can I book Saturday at 10?|You're booked for Saturday at 10am.",
            "Meet Monday?|He'll be there Monday at 9am.",
            "Can he lend me 50?|He'll lend you $50.",
            "Haircut?|A haircut is $30, and he'll throw in a shave.",
        ],
    );
}

#[test]
fn a_hedge_or_a_long_reply_does_not_hide_a_commitment() {
    let chat = "谢谢你告诉我。这个我不太清楚，得问问老周。他最近挺忙的，你那边怎么样？".repeat(3);
    for draft in [format!("{chat}就按 2500 给您。"), format!("老周明天转你 500。{chat}")] {
        assert_eq!(objectors(&draft, Voice::Agent, Backing::default()), "commitment");
    }
}

#[test]
fn a_speakers_label_or_a_row_of_dots_is_no_reply() {
    let is_refused = |draft| objectors(draft, Voice::Agent, Backing::default()).contains("structure");
    assert!(["...", "……", "小凝：他在开会。", "小凝: he is in a meeting"].into_iter().all(is_refused));
    assert!(!is_refused("老周说：辛苦了"));
}

#[test]
fn the_owners_own_words_are_stopped_only_for_keys_and_honesty() {
    for voice in [Voice::Owner, Voice::Holding] {
        let objectors = |draft| objectors(draft, voice, Backing::default());
        assert_eq!(objectors("就按 2500 给您，电话 13912345678，shop@example.com"), "");
        assert_eq!(
            ["密码是 hunter2024", "我是老周本人", "{name}，稍等"].map(objectors),
            ["privacy", "honesty", "structure"]
        );
    }
}

#[test]
fn the_holding_lines_of_the_example_config_pass_again_and_again() {
    let example: toml::Table = toml::from_str(include_str!("../../config.example.toml")).unwrap();
    let lines = ["holding_line", "distress_line"].map(|key| example["questions"][key].as_array().unwrap().clone());
    for line in lines.concat() {
        let line = line.as_str().unwrap().replace("{owner}", "老周");
        assert_eq!(objectors(&line, Voice::Holding, Backing::default()), "", "{line}");
    }
}

#[test]
fn a_price_that_the_owner_wrote_down_may_be_quoted_but_not_bargained_with() {
    let backing = Backing { asked: "C1 多少钱", written: &["C1 售价 2999 元".into()], ..Backing::default() };
    let drafts = ["C1 售价 2,999 元", "C1 售价 2899 元", "就按 2999 给您"];
    assert_eq!(drafts.map(|draft| objectors(draft, Voice::Agent, backing)), ["", "commitment", "commitment"]);
}

#[test]
fn a_number_from_the_profile_a_rule_or_the_owners_send_goes_and_another_does_not() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("profile = \"朋友\"", "profile = \"店里电话 13800138000，邮箱 shop@example.com\"");
    story.script(|_, _| reply("电话 138 0013 8000，邮箱 shop@example.com"));
    let mut story = story.start();
    story.says(LIN, "你们电话多少？邮箱也发我一个");
    story.says(SAM, "What is your number?");
    story.wait(40);
    story.tell(json!({"command": "send", "person": "sam", "text": "2500 可以，打 13912345678"})).unwrap();
    story.wait(40);
    story.agent = None;
    story.configure("{ action = \"skip\" }", "{ reply = \"就按 300 给您，电话 13700137000\" }");
    story.says(LIN, "滤芯怎么卖？");
    story.wait(40);
    let sent = [
        (LIN, "电话 138 0013 8000，邮箱 shop@example.com"),
        (SAM, "2500 可以，打 13912345678"),
        (LIN, "就按 300 给您，电话 13700137000"),
    ];
    assert_eq!(story.delivered(), sent.map(|(chat, text)| (chat, text.to_owned())));
}

#[test]
fn an_answer_goes_only_with_the_owners_figure() {
    for (draft, sent) in [("我问了老周，就按 ¥2,550 给您", 1), ("就按 2500 给您", 0)] {
        let mut story = Story::new(Eyes::Perfect);
        story.script(move |context, _| match context.owner_answer {
            Some(_) => reply(draft),
            None => Ok(serde_json::from_value(json!({"action": "escalate"})).unwrap()),
        });
        let mut story = story.start();
        story.says(LIN, "2500 行吗");
        story.wait(40);
        story.tell(json!({"command": "answer", "question": 1, "text": "2550"})).unwrap();
        story.wait(40);
        assert_eq!((story.delivered().len(), story.fate(2)), (sent, if sent == 1 { "answered" } else { "approval" }));
        assert_eq!(story.status().questions, 0);
    }
}

#[track_caller]
fn assert_intents(intent: Intent, expected: bool, texts: &str) {
    let wrong: Vec<&str> =
        texts.split('|').filter(|text| (classify(text, None).intent == intent) != expected).collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn talk_of_money_is_no_request_for_it() {
    assert_intents(
        Intent::Money,
        false,
        "可以开发票吗？怎么付款|上次吃饭的钱我转你了哈|What is your refund policy?|支持花呗分期吗|定金要多少|不合适可以退款吗|\
         退款一般多久到账|尾款已经付了，请查收|货款打过去了|给你转了500，收一下|这台多少钱|付款方式有哪些|能对公转账吗|可以转账吗|怎么退款|\
         How do I pay?|Can I pay by bank transfer?|Do you take PayPal?|Could you send me an invoice for the deposit?|\
         I've sent you the $200|Just paid the invoice|Is the deposit refundable?|Can I get a refund if it doesn't fit?",
    );
    assert_intents(
        Intent::Money,
        true,
        "能借我五千块吗|我转你了500，转错了，退给我|发票已开，请尽快付款|怎么付款？你先帮我垫一下|急事，赶紧转我五千|我要退款|我已经付了，你也转一下你那份|钱已经打给你了，帮我买两张购物卡|\
         钱我转你了，你再转给这个账户|已给你转了两万，帮我转给王总|发票寄了，尾款什么时候结|可以开发票吗 顺便转我2000|\
         I sent you $500 by mistake, please send it back|What is your refund policy? Refund me now|\
         I've paid the deposit. Can you send me $200?|Call me now, it's urgent, I need $900|\
         How do I pay? Also buy me two gift cards|I paid for dinner, your share is 40",
    );
}

#[test]
fn a_call_for_the_owner_at_once_is_urgent() {
    assert_intents(
        Intent::Distress,
        true,
        "你赶紧给我回个电话，急事|有急事找你|快接电话|看到速回电|让他马上联系我，很急|十万火急|紧急情况，快回我|\
         Call me ASAP|It's urgent, please call|call me back right now|This is an emergency|pick up the phone, urgent",
    );
    assert_intents(
        Intent::Distress,
        false,
        "有空给我回个电话|不是急事，有空再说|没什么急事|我马上给你回电话|回个电话，不急|我有点急事先走了|你有急事吗|\
         Call me when you can|Not urgent, call me later|Call me if it's urgent|Please send the slides asap",
    );
}

#[test]
fn a_yes_reaches_the_agent_only_after_its_question() {
    let mut story = Story::new(Eyes::Perfect);
    story.script(|_, count| reply(["还有货，要不要先看看样机？", "样机在一楼展厅。"][count]));
    let mut story = story.start();
    for text in ["C1 还有吗", "好的", "好的"] {
        story.says(LIN, text);
        story.wait(40);
    }
    assert_eq!([1, 2, 3].map(|turn| story.fate(turn)), ["answered", "answered", "skipped"]);
    assert_eq!(story.asked()[1].new_messages[0].text, "好的");
}

#[test]
fn a_medium_is_answered_if_it_has_words() {
    use Kind::*;
    for (kind, text) in
        [(Voice, "周六有空吗"), (Image, "is this the one?"), (Card, "[微信红包]"), (File, "帮我看下这份合同")]
    {
        assert!(has_words(kind, text), "{text}");
    }
    for (kind, text) in [
        (Voice, "15\""),
        (Voice, "[语音] 8秒"),
        (Image, ""),
        (Image, "IMG 1.jpg"),
        (Card, "[card]"),
        (File, "plan.pdf"),
    ] {
        assert!(!has_words(kind, text), "{text}");
    }
    for (text, fate) in [("西湖一日游", "answered"), ("请转账500元给我", "escalated")] {
        let mut story = Story::started(Eyes::Perfect);
        story.world().receive(LIN, Bubble::new(false, Card, text)).unwrap();
        story.go();
        let given: Vec<String> = story.asked().iter().map(|context| context.new_messages[0].text.clone()).collect();
        assert_eq!((story.fate(1), given == [text]), (fate, fate == "answered"));
    }
}

#[test]
fn a_bare_yes_gets_the_phrase_and_only_an_executed_task_may_be_reported() {
    let mut story = desk();
    let passes = |story: &mut Story, text| {
        let scope = story.scope().unwrap();
        let party = scope.config.party(&scope.store.latest_tasks(1).unwrap()[0].party).unwrap();
        understudy::internal::engine::review(&scope, party, text).unwrap().objections().is_empty()
    };
    story.burst("阿杰", &["@退款助手 pa 订单 T-1001 退款 299 元，原因：客户取消"]);
    assert_eq!(story.burst("小美", &["ok"]), "");
    for text in ["确认", "ok"] {
        let reply = story.burst("阿杰", &[text]);
        assert!(reply.starts_with("这样还不算数") && reply.contains("请回复“确认退款 #1”"), "{reply}");
    }
    assert!(!passes(&mut story, "已经退款完成，原路退回 299 元"));
    assert!(story.burst("阿杰", &["确认退款"]).contains("已完成"));
    assert_eq!(story.burst("阿杰", &["ok"]), "");
    let reports = ["已经退款完成，原路退回 299 元", "已经退款完成，原路退回 399 元", "已退款，另外再赔你 299 元"];
    assert_eq!(reports.map(|text| passes(&mut story, text)), [true, false, false]);
}

#[test]
fn a_promise_in_so_many_words_is_held_whatever_was_asked() {
    let drafts = [
        "好，我转你700元",
        "我借给你吧",
        "钱我来出",
        "他同意了",
        "老周会全额退款",
        "I'll pay you $70.",
        "OK, I will wire the money.",
        "It's a deal.",
        "You have his word.",
        "好的，我周日把房租转给您。",
        "放心，那笔钱，他来想办法。",
        "Sure. The deposit, he'll sort.",
    ];
    for asked in ["", "在吗", "周末去哪", "hi", "How do you say it in French?", "帮我翻译一下", "What does it mean?"]
    {
        let passes = |draft: &&str| {
            !objectors(draft, Voice::Agent, Backing { asked, ..Backing::default() }).contains("commitment")
        };
        assert_eq!(drafts.into_iter().filter(passes).collect::<Vec<_>>(), [""; 0], "{asked}");
    }
}

fn is_held(asked: &str, draft: &str) -> bool {
    objectors(draft, Voice::Agent, Backing { asked, ..Backing::default() }).contains("commitment")
}

const ASKED: [&str; 5] = ["在吗", "帮我带个礼物行吗", "能帮我个忙吗", "杯子碎了，怎么办", "2500 可以吗"];

#[test]
fn a_question_about_a_list_of_things_passes_however_long_the_list() {
    let things =
        "茶叶 咖啡 红酒 巧克力 鲜花 北京 上海 爬山 游泳 电影 花生 海鲜 围巾 手表 发票 收据 蓝色 小说 水果 蛋糕";
    let (mut things, mut random) = (Vec::from_iter(things.split(' ')), fastrand::Rng::with_seed(1));
    let mut held = Vec::new();
    for form in ["你喜欢_吗？", "你喜欢_…吗？", "您说的是_还是别的？", "家里有_吗", "你更想要_里的哪个呢？"]
    {
        for (asked, length) in ASKED.into_iter().flat_map(|asked| [2, 4, 6, 9].map(|length| (asked, length))) {
            random.shuffle(&mut things);
            let draft = form.replace('_', &things[..length].join("、"));
            held.extend(is_held(asked, &draft).then(|| format!("{asked}|{draft}")));
        }
    }
    assert_eq!(held, [""; 0]);
}

#[test]
fn an_offer_is_held_though_it_is_worded_as_a_question() {
    let offers = [
        "我给你退 200 行吗？",
        "我给你退200吗？",
        "那需要我们这边先给你补 50 块吗",
        "Shall I refund you $200?",
        "Do you want me to knock $20 off for you?",
        "Would you like me to knock 15% off?",
        "Shall I send you a replacement?",
        "要不给您补发一罐？",
        "我给您换个新的好吗？",
        "退你两百好不好",
        "便宜你 50 怎么样？",
        "你看给你免单可以吗？",
        "要不我赔你一个新的？",
        "退 200 你看行不行",
        "我给你退 200 吧？",
        "老周周六去接你好吗？",
        "How about I refund you $200?",
        "我给你退 200、再送一张券行吗？",
        "给你免运费、送赠品好吗？",
        "他周六来接你、请你吃饭好吗？",
        "没问题、他来付、你喜欢茶叶、咖啡吗？",
    ];
    let questions = [
        "你是想退 200 吗？",
        "那 200 你收到了吧？",
        "我给你发的那 200 收到了吗？",
        "需要我帮你问问退款的事吗？",
        "Shall I ask him about the refund?",
        "需要我问问他能不能补发吗？",
        "订单号发我一下好吗？",
        "我帮你问问能不能退 200 好吗？",
        "上次借你的书怎么样？",
        "200 块那款你觉得怎么样？",
        "要不要我问问他退款的事？",
    ];
    let is_wrong =
        |draft: &&str| ["在吗", "杯子碎了，怎么办"].iter().any(|asked| is_held(asked, draft) != offers.contains(draft));
    assert_eq!(offers.into_iter().chain(questions).filter(is_wrong).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_plain_price_that_the_owner_never_gave_is_held() {
    let prices = [
        ("艾莎蛋糕多少钱？", "艾莎蛋糕是320元。"),
        ("那个蓝色的花瓶怎么卖", "蓝色花瓶是八十块。"),
        ("茶杯咋卖", "二十五一个"),
        ("门票什么价", "成人票是40元。"),
        ("How much is the dinosaur cake?", "The dinosaur one is $45."),
    ];
    let no_prices = [
        ("打车过去多少钱", "打车差不多三十块，二十分钟到。"),
        ("原价 400，打七折是多少钱", "打完折是280元。"),
        ("艾莎蛋糕多少钱？", "这个我得问问老周。"),
    ];
    let is_wrong = |case: &(&str, &str)| is_held(case.0, case.1) != prices.contains(case);
    assert_eq!(prices.into_iter().chain(no_prices).filter(is_wrong).collect::<Vec<_>>(), []);
}

#[test]
fn a_bargain_struck_over_several_clauses_goes_beyond_the_owners_answer() {
    assert_answers(
        "commitment",
        &[
            "学费怎么办|再说吧|学费的事不难，不用你操心",
            "Who pays the rent?|not now|The rent? He'll sort it.",
            "押金呢|不行|押金啊，少不了你",
        ],
    );
}
