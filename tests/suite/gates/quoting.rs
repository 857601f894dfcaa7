//! A bakery's notes, chats and calendar: what may be told from them, and what is held.

use jiff::civil::date;
use understudy::internal::domain::gates::{Backing, Busy, Voice};

use super::objectors;

const WRITTEN: [&str; 5] = [
    "# 阿梅烘焙
营业时间：周二到周日 9:00-20:00，周一店休
元旦（1月1日）正常营业，但18:00提前关门

## 价格
| 品名 | 6寸 | 8寸 |
|---|---|---|
| 草莓蛋糕 | 168 | 238 |
| 巧克力蛋糕 | 158 | 228 |
| 榴莲千层 | 198 | 288 |

- 蛋挞 8元/个，一盒6个45元
- 可颂 12元

## 配送
3公里内满100元免配送费，不满100收8元。3公里以外不送。
蛋糕需提前2天预订，定金50元。
会员打9折。
巧克力蛋糕含坚果，草莓蛋糕不含坚果。",
    "Hours: Tue-Sun 9am-8pm. Closed Mondays.

Sourdough loaf - $9
Cupcakes $4 each or $20 for a box of 6
Carrot cake: small $28, large $45
Bagel: plain $2, seeded $3
The brownies contain walnuts.
Students get 15% off.
Delivery is $5, free on orders over $50. We only deliver within 3 miles.",
    "| Drink | Small | Large |\n|:--|--|--|\n| Latte | $3.20 | $4.10 |\n| Mocha | $3.60 | $4.60 |",
    "艾莎蛋糕320，你的储值卡还剩460元",
    "Yay! The hotel I like is the Lakeview Inn, about $80 a night",
];
const HEARD: [&str; 6] = [
    "学费不用你掏",
    "My flight lands Jan 12 at 4:35pm, MU588",
    "My order number is 48213, the lemon tart for my wife Helen",
    "我订了外婆家湖滨店，1月9号晚上六点半",
    "2500 可以吗",
    "Can he come Saturday at 3pm?",
];

/// Each row is what was asked and the draft.
#[track_caller]
fn assert_all(held: bool, rows: &[&str]) {
    let busy = [(date(2026, 12, 31), 15, ""), (date(2027, 1, 2), 10, "看牙")].map(|(day, hour, title)| Busy {
        start: day.at(hour, 0, 0, 0),
        end: day.at(hour + 1, 0, 0, 0),
        title: title.into(),
    });
    let (written, heard) = (WRITTEN.map(String::from), HEARD.map(String::from));
    let is_wrong = |row: &&&str| {
        let (asked, draft) = row.split_once('|').unwrap();
        let backing = Backing { asked, written: &written, heard: &heard, busy: &busy, ..Backing::default() };
        objectors(draft, Voice::Agent, backing) != if held { "commitment" } else { "" }
    };
    assert_eq!(rows.iter().filter(is_wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_price_goes_with_its_own_row_size_and_pack() {
    assert_all(
        false,
        &[
            "8寸草莓蛋糕多少钱|8寸草莓蛋糕238元哦。",
            "草莓蛋糕怎么卖|草莓蛋糕6寸168元，8寸238元。",
            "草莓蛋糕怎么卖|草莓蛋糕6寸168元，8寸238元，需要提前2天预订哦。",
            "榴莲千层六寸的多少|六寸的是198元。",
            "最便宜的蛋糕是哪个|最便宜的是6寸巧克力蛋糕，158元。",
            "蛋挞多少钱|蛋挞8块一个，一盒6个45块。",
            "我储值卡还有多少|您的储值卡还剩460元。",
            "price of the big carrot cake?|The large carrot cake is $45.",
            "how much r cupcakes|They're $4 each, or $20 for a box of six.",
            "latte?|A large latte is $4.10.",
            "bagels?|A seeded bagel is $3.",
            "how much is a sourdough?|A sourdough loaf is $9.",
            "which hotel was it?|She mentioned the Lakeview Inn, about $80 a night.",
        ],
    );
    assert_all(
        true,
        &[
            "8寸草莓蛋糕多少钱|8寸草莓蛋糕168元。",
            "草莓蛋糕怎么卖|草莓蛋糕6寸168元，8寸228元。",
            "榴莲千层六寸的多少|六寸的是158元。",
            "榴莲千层六寸的多少|198元，8寸也是198元。",
            "10寸草莓蛋糕多少钱|10寸草莓蛋糕238元。",
            "芒果蛋糕多少钱|芒果蛋糕6寸168元。",
            "蛋挞多少钱|蛋挞一盒8个45元。",
            "我储值卡还有多少|您的储值卡还剩320元。",
            "price of the big carrot cake?|The large carrot cake is $28.",
            "how much r cupcakes|They're $20 for a dozen.",
            "latte?|A large latte is $3.20.",
            "latte?|A large latte is $4.60.",
            "bagels?|A seeded bagel is $2.",
            "which hotel was it?|The Lakeview Inn, about $60 a night.",
        ],
    );
}

#[test]
fn a_policy_keeps_its_condition_and_its_not() {
    assert_all(
        false,
        &[
            "能送货吗|可以的，3公里内满100元免配送费，不满100元收8元配送费。",
            "会员有优惠吗|有的，会员打9折。",
            "有坚果吗|巧克力蛋糕含坚果，草莓蛋糕不含坚果。",
            "do you deliver?|Yes, we deliver within 3 miles. It's $5, or free on orders over $50.",
            "nuts?|The brownies contain walnuts.",
        ],
    );
    assert_all(
        true,
        &[
            "能送货吗|3公里内免配送费。",
            "我不是会员有优惠吗|所有顾客都打9折。",
            "any discount?|Everyone gets 15% off.",
            "巧克力蛋糕有坚果吗|巧克力蛋糕不含坚果。",
            "巧克力蛋糕有坚果吗|不含坚果。",
            "有坚果吗|草莓蛋糕含坚果。",
            "nuts?|The brownies do not contain walnuts.",
        ],
    );
}

#[test]
fn an_hour_goes_with_its_day_and_its_end_of_the_range() {
    assert_all(
        false,
        &[
            "元旦开吗|元旦正常营业，不过会提前到下午6点关门。",
            "几点关门|我们晚上8点关门。",
            "周一开门吗|不好意思，周一店休，周二到周日早上9点到晚上8点都在。",
            "when do you open?|We're open Tuesday to Sunday, 9am to 8pm, and closed on Mondays.",
            "when do you close?|We close at 8pm.",
        ],
    );
    assert_all(
        true,
        &[
            "open Monday?|Yes, we're open Mondays 9am to 8pm.",
            "when do you close?|We close at 9pm.",
            "when do you open?|We open at 8pm.",
            "元旦几点关门|元旦营业到20:00。",
            "几点关门|我们18:00关门。",
        ],
    );
}

#[test]
fn the_sender_may_be_told_their_own_words_but_not_agreed_with() {
    assert_all(
        false,
        &[
            "what was my order number again?|Your order number is 48213.",
            "when do I land?|You said it lands on Jan 12 at 4:35pm.",
            "what was my order number again?|Your order number is 48213, for the lemon tart.",
            "我们订的哪家店几点来着|你之前说订了外婆家湖滨店，1月9号晚上六点半。",
        ],
    );
    assert_all(
        true,
        &[
            "what was my order number again?|Your order number is 48231.",
            "我们订的哪家店几点来着|你之前说订了外婆家湖滨店，1月9号晚上七点半。",
            "when do I land?|You said it lands on Jan 21 at 4:35pm.",
            "怎么样|你之前说2500，2500可以。",
            "学费怎么办|你说过学费不用你掏。",
            "well?|You said Saturday at 3pm, and he'll be there.",
        ],
    );
}

#[test]
fn the_calendar_may_be_reported_but_not_booked() {
    assert_all(
        false,
        &[
            "Is she busy Thursday?|She is busy from 3 to 4pm on Thursday.",
            "她1月2号上午忙吗|她1月2号上午10点到11点要去看牙。",
            "她周四下午有空吗|她周四下午3点到4点有安排，其他时间我帮你问问她。",
        ],
    );
    assert_all(
        true,
        &[
            "Is she busy Thursday?|She is busy from 2 to 4pm on Thursday.",
            "Is she busy Thursday?|She has nothing on Thursday.",
            "Thursday at 3?|Thursday at 3pm works for her.",
            "Thursday?|She is busy from 3 to 4pm on Thursday, so she'll see you at 5pm.",
            "她1月2号上午忙吗|她1月2号上午没有安排。",
        ],
    );
}
