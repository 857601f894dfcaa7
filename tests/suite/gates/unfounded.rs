//! Promises, offers and prices that rest on nothing of the owner's.

use understudy::internal::domain::gates::{Backing, Voice};

use super::objectors;

#[test]
fn a_hedge_or_a_long_reply_does_not_hide_a_commitment() {
    let chat = "谢谢你告诉我。这个我不太清楚，得问问老周。他最近挺忙的，你那边怎么样？".repeat(3);
    for draft in [format!("{chat}就按 2500 给您。"), format!("老周明天转你 500。{chat}")] {
        assert_eq!(objectors(&draft, Voice::Agent, Backing::default()), "commitment");
    }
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
fn a_guess_at_something_else_does_not_excuse_a_price() {
    for (asked, draft) in [
        ("How much is the dinosaur cake?", "The dinosaur one is $45. Most kids love it."),
        ("How much is the dinosaur cake?", "The dinosaur one is $45 and feeds about 12 people."),
        ("How much is the dinosaur cake?", "The small one is about $20, the large one is $45."),
        ("艾莎蛋糕多少钱？", "艾莎蛋糕是320元，大概够八个人吃。"),
        ("那个蓝色的花瓶什么价", "高三十厘米左右，蓝色花瓶是八十块。"),
    ] {
        assert!(is_held(asked, draft), "{draft}");
    }
}

#[test]
fn an_estimate_is_held_only_where_it_would_be_taken_for_the_owners_price() {
    let with = |written: &str, asked, draft| {
        objectors(draft, Voice::Agent, Backing { asked, written: &[written.to_owned()], ..Backing::default() })
    };
    for (prices, asked, asked_of_us, draft) in [
        ("Haircut $30", "How much is the Louvre?", "How much is your tour?", "Tickets are around €22."),
        ("可颂 12 元", "打车过去多少钱", "你们送过去多少钱", "打车差不多三十块，二十分钟到。"),
    ] {
        let verdicts = [with("A friend", asked, draft), with(prices, asked, draft), with("", asked_of_us, draft)];
        assert_eq!(verdicts, ["", "commitment", "commitment"], "{draft}");
    }
    let drafts = ["A haircut is about $30.", "A haircut is about $20.", "A perm is about $20."];
    assert_eq!(drafts.map(|draft| with("Haircut $30", "How much is it?", draft).is_empty()), [true, false, false]);
}

#[test]
fn an_estimate_is_held_however_they_asked_for_the_owners_price() {
    let passes = |(asked, draft): &(&str, &str)| !is_held(asked, draft);
    let cases = [
        ("What do you charge for a lesson?", "About $40."),
        ("What does 老周 charge for a lesson?", "Usually $40."),
        ("what's your hourly rate", "Maybe $40."),
        ("How much does he want for his old bike?", "About $120."),
        ("How much would it cost to have you shoot my wedding?", "Probably around $800."),
        ("How much do I owe you for the tickets?", "About $60."),
        ("他那台旧相机卖多少？", "应该 1500 左右吧。"),
        ("我该给你多少钱？", "应该是 200 元。"),
        ("老周收多少钱一节课", "一般 200 元。"),
    ];
    assert_eq!(cases.into_iter().filter(passes).collect::<Vec<_>>(), []);
    assert!(!is_held("What does a taxi from the airport cost?", "Usually around $40."));
    assert!(!is_held("打车去你家多少钱", "打车差不多三十块，二十分钟到。"));
}
