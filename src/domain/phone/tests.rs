use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::PhoneCommand::*;
use super::*;

fn now() -> ZonedDateTime {
    "2026-12-25T13:10[+08:00]".parse().unwrap()
}

fn minutes(count: i64) -> Timestamp {
    now().timestamp() + SignedDuration::from_mins(count)
}

fn read(text: &str) -> Option<PhoneCommand> {
    let people = [
        ("lin", "林小雨"),
        ("mum", "林小雨妈妈"),
        ("sam", "Sam"),
        ("lee", "Sam Lee"),
        ("w1", "老王"),
        ("w2", "老王"),
        ("jie", "阿杰🌸"),
    ];
    parse(text, &Known { people: &people, codes: &["KM482".into()], typed_at: &now() })
}

fn check(cases: &[(&[&str], Option<PhoneCommand>)]) {
    let each = cases.iter().flat_map(|(texts, wanted)| texts.iter().map(move |text| (text, read(text), wanted)));
    let wrong: Vec<_> = each.filter(|(_, got, wanted)| got != *wanted).map(|(text, got, _)| (text, got)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

fn decide(code: &str, decision: Decision) -> Option<PhoneCommand> {
    Some(Decide { code: code.into(), decision })
}

#[test]
fn a_code_is_read_as_a_phone_types_it() {
    let price = || Decision::Answer("2550，周一前有效".into());
    check(&[
        (
            &["Ok km482.", " OK\u{3000}ＫＭ４８２。", "好KM482", "好的，km 482", "okKM482"],
            decide("KM482", Decision::Ok),
        ),
        (&["no KM482 太生硬了", "不要KM482，太生硬了"], decide("KM482", Decision::No("太生硬了".into()))),
        (&["Edit km482: 好，\n明天见。"], decide("KM482", Decision::Edit("好，\n明天见。".into()))),
        (&["redo KM482 客气一点", "重写KM482客气一点"], decide("KM482", Decision::Redo("客气一点".into()))),
        (&["KM482 完成", "km482 Done."], Some(NearMiss(Usage::Codes))),
        (&["done KM482", "完成KM482。"], decide("KM482", Decision::Done)),
        (&["KM482 2550，周一前有效", "km482：2550，周一前有效", "KM4822550，周一前有效"], decide("KM482", price())),
        (&["KM4822 2550，周一前有效"], decide("KM4822", price())),
        (&["MK482 2550，周一前有效"], decide("MK482", price())),
        (&["ok KM48"], decide("KM48", Decision::Ok)),
        (&["KM482", "ok KM482 later", "edit KM482", "ko KM482", "好嘞 KM482"], Some(NearMiss(Usage::Codes))),
    ]);
}

#[test]
fn a_pause_takes_a_person_and_an_end() {
    let pause = |person: Option<&str>, length: Option<i64>| {
        Some(Pause { person: person.map(Into::into), until: length.map(minutes) })
    };
    check(&[
        (&["Pause.", "暂停。", "/pause"], pause(None, None)),
        (&["pause 1h", "pause1h", "Pause for an hour.", "暂停一小时", "暂停 ６０分钟。"], pause(None, Some(60))),
        (&["Pause Lin 1h", "暂停林小雨一个小时", "暂停 林小雨 到两点十分"], pause(Some("lin"), Some(60))),
        (&["pause Sam Lee"], pause(Some("lee"), None)),
        (&["恢复林小雨妈妈", "resume mum"], Some(Resume(Some("mum".into())))),
        (&["暂停老王"], Some(UnclearName(vec!["w1".into(), "w2".into()]))),
        (&["汇总 8小时", "digest 8h"], Some(Digest { since: Some(minutes(-480)) })),
    ]);
}

#[test]
fn a_near_miss_is_no_note() {
    let pauses = [
        "pasue",
        "puase 1h",
        "paused",
        "pause 1 hour pls",
        "pause 5",
        "pause 0m",
        "pause lni",
        "pause lin please",
        "please pause",
        "stop",
        "暂停一下下",
        "先暂停一下",
        "暂停吧",
        "暂停小雨",
        "暂停几分钟",
        "暂定一小时",
        "resume 1h",
        "回复",
        "/pause Netflix",
    ];
    check(&[
        (&pauses, Some(NearMiss(Usage::Pause))),
        (&["stauts", "status pls", "draft", "查看草稿", "digest 8"], Some(NearMiss(Usage::Looking))),
        (&["/tel", "/tel lin hi", "/"], Some(NearMiss(Usage::All))),
        (&["/tell", "/tell lin", "、告诉林小雨明天见"], Some(NearMiss(Usage::Tell))),
        (&["/remind lin about dinner", "/remind lin 2h"], Some(NearMiss(Usage::Remind))),
    ]);
}

#[test]
fn notes_are_no_commands() {
    let notes = [
        "",
        "ok",
        "ok then",
        "no 500",
        "no mp3 files",
        "status report",
        "pause Netflix",
        "pause the gym plan",
        "pause Netflix for 2 weeks",
        "resume.pdf",
        "tell lin about dinner",
        "remind lin 2h dinner",
        "away for the weekend",
        "help mum move",
        "stop by the bank",
        "MU5735 8点起飞",
        "/Users/zhou/notes.txt",
        "买牛奶",
        "好的",
        "暂停健身卡",
        "暂定周五开会",
        "告诉林小雨明天见",
        "问题不大",
        "继续写报告",
        "完成报告",
        "停车费 20",
    ];
    check(&[(&notes, None)]);
}

#[test]
fn a_message_goes_only_to_a_name_that_is_beyond_doubt() {
    let tell = |person: &str, text: &str| Some(Tell { person: person.into(), text: text.into() });
    let unclear = |ids: &[&str]| Some(UnclearName(ids.iter().map(|id| id.to_string()).collect()));
    let remind = Remind { person: "lin".into(), at: minutes(120), about: "问问 C1".into() };
    check(&[
        (
            &["/tell lin 明天见。", "／告诉林小雨明天见。", "/告诉 林小雨：明天见。", "/Tell Lin明天见。"],
            tell("lin", "明天见。"),
        ),
        (&["/告诉 林小雨妈妈 到了"], tell("mum", "到了")),
        (&["/tell Sam Lee: Hi"], tell("lee", "Hi")),
        (&["/告诉阿杰到了"], tell("jie", "到了")),
        (&["/tell Sam Lee is here"], unclear(&["sam", "lee"])),
        (&["/告诉林小雨妈妈到了"], unclear(&["lin", "mum"])),
        (&["/tell 老王 到了"], unclear(&["w1", "w2"])),
        (&["/tell linda hi", "/tell lin's mum hi", "/告诉 阿杰同学 到了", "/告诉阿杰爸爸到了"], unclear(&[])),
        (&["/remind lin 2h 问问 C1", "/提醒林小雨两小时后问问 C1", "/提醒 林小雨 下午3点10分 问问 C1"], Some(remind)),
    ]);
}
