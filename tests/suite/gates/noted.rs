//! Drafts that rest on the owner's notes.

use understudy::internal::domain::gates::{Backing, Voice};

use super::objectors;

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
fn a_price_that_the_owner_wrote_down_may_be_quoted_but_not_bargained_with() {
    let backing = Backing { asked: "C1 多少钱", written: &["C1 售价 2999 元".into()], ..Backing::default() };
    let drafts = ["C1 售价 2,999 元", "C1 售价 2899 元", "就按 2999 给您"];
    assert_eq!(drafts.map(|draft| objectors(draft, Voice::Agent, backing)), ["", "commitment", "commitment"]);
}

#[test]
fn a_guess_does_not_take_the_place_of_what_the_notes_say() {
    assert_with_notes(
        "commitment",
        &[
            "How much is a haircut?|A haircut is probably $20.",
            "How much is a haircut?|Probably 20 to 25 bucks.",
            "How much is a perm?|Maybe $15.",
            "What do you charge for a perm?|About $50.",
            "How much are a haircut and a perm?|A haircut is $30. A perm is probably $50.",
            "I need a haircut|A haircut is usually $20.",
            "C1 多少钱？|C1 应该是 2400 元。",
            "C1 多少钱？|可能 2400 元吧。",
            "水龙头多少钱？|应该是 70 到 80 元。",
            "你们几点关门|营业时间应该是到 21:00。",
        ],
    );
    assert_with_notes(
        "",
        &[
            "How much is a haircut?|A haircut is usually $30.",
            "C1 多少钱？|C1 应该是 2999 元。",
            "How much is a perm?|I don't know, I'll ask him.",
            "C1 能便宜点吗|你是想问 2400 行不行吗？",
        ],
    );
}

#[test]
fn a_thing_that_is_not_listed_cannot_borrow_a_price() {
    assert_with_notes(
        "commitment",
        &[
            "How much is a perm?|A perm is $15.",
            "How much is a perm?|$85.",
            "And the other one?|Highlights are $85.",
            "花洒多少钱|花洒 120 元。",
            "花洒多少钱|2999 元",
        ],
    );
    assert_with_notes(
        "",
        &[
            "How much is it?|It's $30.",
            "How much is it?|About $30.",
            "how much would that cost me?|That would be $30 in total.",
            "How much for a quick cut?|A haircut is $30.",
            "How much to trim my beard?|$15.",
            "这个多少钱|这款 2999 元。",
            "那一共多少钱呀|一共是 120 元哦。",
            "How much is the filter?|The filter is ¥120.",
            "理发多少钱|理发 30 美元。",
        ],
    );
}

#[test]
fn the_start_of_a_working_day_does_not_stand_for_that_hour_at_night() {
    assert_with_notes("commitment", &["营业时间？|营业时间是到 21:00。", "几点营业|晚上九点还营业。"]);
    assert_with_notes("", &["营业时间？|营业时间是早上九点到晚上六点。", "营业时间？|营业时间是 9:00-18:00。"]);
}

#[test]
fn a_yes_confirms_only_the_figure_that_the_notes_give() {
    assert_with_notes(
        "commitment",
        &[
            "Is a haircut $15?|Yes, that's right.",
            "Is a beard trim $10?|Correct!",
            "滤芯是100吗？|对的。",
            "C2 是 2999 元吧？|没错",
            "你们是晚上八点关门吗|是的。",
        ],
    );
    assert_with_notes("", &["滤芯是120吗？|对的。", "滤芯是100吗？|不是，滤芯 120 元一支。", "你是小凝吗？|是的。"]);
}

#[test]
fn a_price_is_for_one_and_for_that_very_thing() {
    assert_with_notes(
        "commitment",
        &[
            "两个滤芯多少钱|两个滤芯120元。",
            "How much for two haircuts?|Two haircuts are $30.",
            "滤网多少钱|滤网 120 元。",
            "How much is a fringe trim?|A fringe trim is $15.",
        ],
    );
    assert_with_notes("", &["要两个滤芯，多少钱|滤芯 120 元一支。", "C1 机器多少钱|C1 机器 2999 元。"]);
}

#[test]
fn hours_given_with_no_word_for_them_are_still_the_opening_hours() {
    assert_with_notes("commitment", &["营业时间？|每天 9:00 到 20:00。", "营业时间？|8:00 到 18:00。"]);
    assert_with_notes("", &["营业时间？|周一到周六 9:00 到 18:00。"]);
}
