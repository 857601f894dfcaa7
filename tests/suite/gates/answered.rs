//! Drafts that rest on the owner's answer to a question.

use serde_json::json;
use understudy::internal::domain::gates::{Backing, Voice};
use understudy::internal::sim::stage::Eyes;

use super::objectors;
use crate::story::{LIN, Story, reply};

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
