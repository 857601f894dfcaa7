//! What a message is taken to want, and whether that reaches the agent.

use understudy::internal::domain::intent::{Intent, classify, has_words};
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;

use crate::story::{LIN, Story, reply};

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
