//! Descriptions of apps in the config, and the turns that their windows take. `gajim.rs` has a real one.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use understudy::internal::channel::window::Desk;
use understudy::internal::config::Config;
use understudy::internal::domain::time_label::minutes_ago;

const DESCRIBED: &str = r##"
[apps.talk]
window_class = "talk"
window_title = "Talk"
look = "transcript"
own_colour = "#0000c0"
their_colour = "#c00000"
"##;

fn parse(tables: &str) -> Result<Config, String> {
    let text = format!("identity = {{ owner = '老周', agent = '小凝' }}\n{tables}");
    Config::parse(text.as_bytes(), Path::new("/nowhere")).map_err(|error| format!("{error:#}"))
}

#[test]
fn gajim_needs_no_table_and_is_a_window_like_wechat() {
    let config = parse("[[people]]\nid = 'lin'\napps.gajim = '林小雨'").unwrap();
    assert_eq!(config.channels(), ["gajim"]);
    assert_eq!(config.party("lin").unwrap().name, "林小雨");
    assert!(config.abilities("gajim").input_box && config.has_a_window());
    assert!(
        parse("[[people]]\nid = 'lin'\napps.gajim = '林'\n[apps.gajim]\nenabled = false")
            .unwrap()
            .channels()
            .is_empty()
    );
}

#[test]
fn each_window_has_its_own_leave_to_open_unread_chats() {
    let config = parse(&format!("[wechat]\nopen_unread = true\n[apps.gajim]\n{DESCRIBED}open_unread = true")).unwrap();
    assert_eq!(["wechat", "gajim", "talk"].map(|channel| config.opens_unread(channel)), [true, false, true]);
}

#[test]
fn a_description_that_cannot_work_is_refused_with_its_cause() {
    let changed = |from: &str, to: &str| DESCRIBED.replace(from, to);
    for (tables, cause) in [
        ("[apps.talk]".to_owned(), "needs a `look`"),
        ("[[people]]\nid = 'a'\napps.talk = 'A'".to_owned(), "there is no [apps.talk]"),
        (changed("window_class = \"talk\"", "window_class = \"\""), "needs a `window_class`"),
        (changed("window_title = \"Talk\"", ""), "needs a `window_title`"),
        (changed("#c00000", "#1010d0"), "too alike"),
        (changed("#c00000", "red"), "must be written like"),
        (changed("apps.talk", "apps.wechat"), "another channel has that name"),
        (format!("{DESCRIBED}search_key = 'q'"), "does not edit, hide, close or quit"),
        (format!("{DESCRIBED}send_key = 'button'"), "finds no Send button"),
        (format!("{DESCRIBED}controls = nan"), "must be from 0"),
        (format!("[apps.gajim]\n{}", changed("\"talk\"", "\"ORG.gajim.Gajim\"")), "describe the same window"),
        (
            "[[people]]\nid = 'a'\napps.gajim = '周末'\n[[people]]\nid = 'b'\napps.gajim = '周未'".to_owned(),
            "cannot be told apart",
        ),
    ] {
        let error = parse(&tables).map(drop).unwrap_err();
        assert!(error.contains(cause), "{tables}: {error}");
    }
}

#[test]
fn one_driver_has_the_desk_at_a_time_and_a_crash_frees_it() {
    let desk = Arc::new(Desk::default());
    let turn = desk.await_turn(Duration::ZERO).unwrap();
    assert!(desk.await_turn(Duration::from_millis(10)).is_none());
    let crashed = std::thread::spawn(move || {
        let _held = turn;
        std::panic::resume_unwind(Box::new(()))
    });
    assert!(desk.await_turn(Duration::from_secs(60)).is_some());
    assert!(crashed.join().is_err() && !desk.is_taken());
}

#[test]
fn only_a_label_in_minutes_says_how_long_ago() {
    let labels = ["1 min ago", "14 mins ago", "3 分钟前", "Just now", "04:31", "Dec 31"];
    assert_eq!(labels.map(minutes_ago), [Some(1), Some(14), Some(3), None, None, None]);
}
