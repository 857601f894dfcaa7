//! Amounts as people type them.

use understudy::internal::domain::amount::{Ambiguity, Amount, Flaw, amounts_in};

fn found(text: &str) -> Vec<String> {
    amounts_in(text).iter().map(|written| written.amount.map_or("?".into(), |amount| amount.to_string())).collect()
}

#[test]
fn every_spelling_gives_the_exact_value() {
    let spellings = [
        ("1299.00", "1299|1,299|１，２９９|1,299 元|RMB1,299|一千二百九十九|壹仟贰佰玖拾玖元整|1299块钱|1.299k|1千299"),
        (
            "59.90",
            "¥59.90|￥ 59.9|59.9元|五十九块九|59块9|59块90|59元9角|五十九点九|５９．９０|59.90 CNY|59.9。|五十九块九毛",
        ),
        ("59.00", "５９元|59 yuan|59rmb|人民币59元|US$59|59€|五十九|59.00|5\u{200B}9"),
        ("59.09", "五十九块零九|59块09|59元9分|五十九元零九分"),
        ("59.95", "五十九块九毛五|59元9角5分|五十九块九五"),
        ("12000.00", "1.2万|1.2 万元|1.2w|12k|一万两千|1万2千|1万2000|一点二万"),
        ("12345.60", "1.23456万|12,345.6"),
        ("250.00", "两百五十|二百五十元"),
        ("205.00", "两百零五"),
        ("15.00", "十五|一十五块"),
        ("11.00", "十一|十一块"),
        ("5.00", "$5|五块|5 dollars"),
        ("2.50", "两块半|两块五"),
        ("0.85", "八毛五|0.85|8角5分"),
        ("1200000.00", "一百二十万|120万|1,200,000"),
        ("100020000.00", "一亿零二万"),
        ("999999999999.99", "999,999,999,999.99"),
    ];
    for (value, texts) in spellings {
        for text in texts.split('|') {
            assert_eq!(Amount::read(text).map(|amount| amount.to_string()).as_deref(), Ok(value), "{text}");
        }
    }
}

#[test]
fn what_cannot_be_taken_has_its_reason() {
    let flawed = [
        (
            Flaw::Ambiguous(Ambiguity::Separators),
            "1,29|1.299,00|1.299|12,34,567|1 299|1, 299|59。9|.5|1.2.3|1299,00|0,299",
        ),
        (Flaw::Ambiguous(Ambiguity::Shorthand), "两百五|一万二|1万2|1w2|三千五块"),
        (Flaw::Ambiguous(Ambiguity::Range), "50-60|50~60元|五十到六十|三四十|两三百块|$5 to $10"),
        (Flaw::Ambiguous(Ambiguity::Rough), "五十多|50多块|几十块|100左右|大概50|about $50|50+|十来块"),
        (Flaw::Ambiguous(Ambiguity::Several), "59+10|59元*2|50或60|59元 10元|59.5块5"),
        (Flaw::Negative, "-5|−5元|¥-5|-¥5|负五十"),
        (Flaw::Zero, "0|0.00|零元"),
        (Flaw::TooFine, "0.001|59.9999|1299.001"),
        (Flaw::TooLarge, "1000000000000|3141592653589793238|99999亿|170141183460.469231731687千万亿零999"),
        (Flaw::NoAmount, "|全款|T-1001|#3|1e3|NaN|inf|50%|2件|5kg|千万|万一|0x10|2026-12-29|12:30|五十 apples"),
    ];
    for (flaw, texts) in flawed {
        for text in texts.split('|') {
            assert_eq!(Amount::read(text), Err(flaw), "{text}");
        }
    }
}

#[test]
fn a_text_has_only_its_whole_amounts() {
    let texts: [(&str, &[&str]); 14] = [
        ("pa 订单 T-1001 退 1,299 元", &["1299.00"]),
        ("退 59.90 元，原因：少发 2 件", &["59.90"]),
        ("订单T-1001，299元", &["299.00"]),
        ("订单 3141592653589793238,59元", &["?", "59.00"]),
        ("订单 1001，299元", &["1001.00", "299.00"]),
        ("订单 1001 299元", &["1001.00", "299.00"]),
        ("退50，2件都坏了", &["50.00"]),
        ("退59元一共，多谢", &["59.00"]),
        ("五十九块九退给他", &["59.90"]),
        ("帮我看一下，千万别退", &[]),
        ("refund1,299", &[]),
        ("退 1,29 元", &["?"]),
        ("#6 已退，退了 128 元", &["128.00"]),
        ("Refund $5. It came on 2026-12-01 at 9:30.", &["5.00"]),
    ];
    for (text, amounts) in texts {
        assert_eq!(found(text), amounts, "{text}");
    }
    let text = "退\u{2005}￥１,２９９，谢谢";
    assert_eq!(text.get(amounts_in(text)[0].at.clone()), Some("￥１,２９９"));
}

#[test]
fn no_part_of_an_amount_passes_for_it_and_no_text_breaks_the_reader() {
    let mut random = fastrand::Rng::with_seed(17);
    let alphabet: Vec<char> = "0019,.。 -+零一两五十百万亿点块毛分半几多kw¥#件T\u{200B}㍿½".chars().collect();
    for _ in 0..2000 {
        let (thousands, rest, cents) = (random.i64(1..1000), random.i64(0..1000), random.i64(0..100));
        let text = format!("T-{rest} 退{thousands},{rest:03}.{cents:02}元");
        let amounts: Vec<_> = amounts_in(&text).iter().map(|written| written.amount).collect();
        assert_eq!(amounts, [Ok(Amount::from_cents((thousands * 1000 + rest) * 100 + cents))], "{text}");

        let noise: String = (0..random.usize(..24)).map(|_| random.choice(&alphabet).unwrap()).collect();
        for written in amounts_in(&noise) {
            assert!(noise.get(written.at).is_some(), "{noise}");
            if let Ok(amount) = written.amount {
                assert_eq!(Amount::read(&amount.to_string()), Ok(amount), "{noise}");
            }
        }
    }
}

#[test]
fn a_limit_in_the_config_is_not_rounded() {
    let read = |value: &str| {
        let table = toml::from_str::<std::collections::BTreeMap<String, Amount>>(&format!("max = {value}"));
        table.map(|table| table["max"]).map_err(|error| error.message().to_owned())
    };
    let values = [("200", 20000), ("0", 0), ("0.29", 29), ("1_299.1", 129_910), ("'1.2万'", 1_200_000), ("'0'", 0)];
    for (value, cents) in values.into_iter().chain([("999999999999.99", 99_999_999_999_999)]) {
        assert_eq!(read(value), Ok(Amount::from_cents(cents)), "{value}");
    }
    for (value, flaw) in [("-1", Flaw::Negative), ("1.299", Flaw::TooFine), ("1e30", Flaw::TooLarge)] {
        assert_eq!(read(value), Err(flaw.to_string()));
    }
    for value in ["nan", "inf", "true", "'lots'"] {
        assert_eq!(read(value), Err(Flaw::NoAmount.to_string()));
    }
}
