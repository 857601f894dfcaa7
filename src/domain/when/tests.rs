use super::*;
use crate::domain::typed::plain;

/// A Friday.
fn now() -> ZonedDateTime {
    "2026-12-25T13:10[+08:00]".parse().unwrap()
}

fn shown(time: Option<Timestamp>) -> String {
    time.map(|time| time.to_zoned_datetime(now().time_zone().clone()).strftime("%d %H:%M").to_string())
        .unwrap_or_default()
}

fn check(cases: &[(&str, &str)], read: impl Fn(&str) -> Option<Timestamp>) {
    let got = cases.iter().map(|(text, wanted)| (text, wanted, shown(read(&plain(text)))));
    let wrong: Vec<_> = got.filter(|(_, wanted, got)| **wanted != got).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn an_end_is_a_length_or_a_time() {
    let cases = [
        ("1h", "25 14:10"),
        ("1h30m", "25 14:40"),
        ("1.5 hours", "25 14:40"),
        ("for half an hour", "25 13:40"),
        ("an hour and a half", "25 14:40"),
        ("３０分钟", "25 13:40"),
        ("一个半小时", "25 14:40"),
        ("半个钟头", "25 13:40"),
        ("四十五分钟", "25 13:55"),
        ("两天", "27 13:10"),
        ("until 3", "25 15:00"),
        ("till 9am", "26 09:00"),
        ("到明天早上八点半", "26 08:30"),
        ("到15:30", "25 15:30"),
        ("0m", ""),
        ("5", ""),
        ("3pm", ""),
        ("1 month", ""),
        ("9999 weeks", ""),
        ("until 25:00", ""),
        ("到今天上午九点", ""),
    ];
    check(&cases, |text| whole_end(text, &now()));
}

#[test]
fn a_sentence_says_when_it_is_over() {
    let cases = [
        ("开会到三点", "25 15:00"),
        ("在3号会议室开会到下午4点半。", "25 16:30"),
        ("一点到三点开会", "25 15:00"),
        ("明天下午两点到四点有课", "26 16:00"),
        ("看电影，晚上十点回来", "25 22:00"),
        ("加班到晚上12点", "26 00:00"),
        ("开车，两小时", "25 15:10"),
        ("今天休息", "26 00:00"),
        ("下午都在开会", "25 18:00"),
        ("出差到下周三", "31 00:00"),
        ("出差，周一回来", "28 09:00"),
        ("休假到1月3号", "04 00:00"),
        ("In a meeting until 3pm", "25 15:00"),
        ("at the dentist, back in 20 min", "25 13:30"),
        ("back at 5", "25 17:00"),
        ("workshop 2-4:30pm", "25 16:30"),
        ("skiing until Monday", "28 09:00"),
        ("flying till 8am tomorrow", "26 08:00"),
        ("on leave until Jan 5", "05 09:00"),
        ("有一点事，十分忙", ""),
        ("到3楼开会", ""),
        ("in room 12 at 5 Main St", ""),
    ];
    check(&cases, |text| end_in(text, &now()));
}
