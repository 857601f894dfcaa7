//! The owner's calendars: what each kind of export gives, who hears of it, and "cannot tell".

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, ZonedDateTime};
use serde_json::json;
use understudy::internal::config::Config;
use understudy::internal::domain::knowledge::audience::Reader;
use understudy::internal::domain::knowledge::{Fault, Known};
use understudy::internal::engine::{Call, Event};
use understudy::internal::knowledge::Reading;

use crate::home::{BASE, COMMAND_AGENT, Home};
use crate::notes::{knowing, utf16};
use crate::phone::{OWN, Phone};
use crate::server::{http, serve};
use crate::story::{LIN, SAM};

/// One diary, written three times, in the manner of each program's export.
const EXPORTS: [&str; 3] = [
    include_str!("../../fixtures/calendars/apple.ics"),
    include_str!("../../fixtures/calendars/google.ics"),
    include_str!("../../fixtures/calendars/outlook.ics"),
];
const ANYONE: Reader = Reader { id: "lin", group: false, relationship: None, passed_on: None };

/// New York's summer time begins six days later.
fn now() -> ZonedDateTime {
    "2027-03-08T12:00:00+08:00[+08:00]".parse().unwrap()
}

pub fn calendar(events: &[&str]) -> String {
    let event = |lines: &&str| format!("BEGIN:VEVENT\n{}\nEND:VEVENT\n", lines.replace(' ', "\n"));
    format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", events.iter().map(event).collect::<String>())
}

fn open(source: &str) -> (Home, Config) {
    let settings = format!("[knowledge]\ncalendars = \"{source}\"\nbusy_for = \"everyone\"\ntitles_for = \"all\"");
    let home = Home::new(&format!("{BASE}{settings}"));
    let config = Config::load(&home.path("config.toml")).unwrap();
    (home, config)
}

fn lines(known: Known) -> Option<Vec<String>> {
    let short = |time: &str| time.replace("2027-", "").replace(":00+08:00", "");
    let spans = known.busy?.into_iter();
    Some(
        spans
            .map(|span| format!("{} {} {}", short(&span.start), short(&span.end), span.title.unwrap_or("-".into())))
            .collect(),
    )
}

fn read(content: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let (home, config) = open("a.ics");
    home.write("a.ics", content);
    let calendars = &config.knowledge.calendars;
    calendars.load(&now());
    lines(calendars.told_to(ANYONE, &now(), 4000)).ok_or_else(|| format!("{:?}", calendars.faults(&now())))
}

#[test]
fn every_export_gives_the_same_spans_however_it_is_saved() {
    let expected = [
        "03-08T22:00 03-08T23:00 Stand-up, weekly",
        "03-10T15:00 03-10T15:30 -",
        "03-15T21:00 03-15T22:00 Stand-up, weekly",
        "03-18T00:00 03-20T00:00 出差",
        "03-30T23:00 03-31T00:00 Stand-up, weekly",
        "04-05T21:00 04-05T22:00 Stand-up, weekly",
    ];
    for export in EXPORTS {
        let lower = [
            "BEGIN:",
            "END:",
            "VEVENT",
            "VCALENDAR",
            "DTSTART",
            "SUMMARY",
            "RRULE",
            "TRANSPARENT",
            "PRIVATE",
            "TZID",
            "FREQ=WEEKLY",
            "CANCELLED",
        ];
        let lower = lower.iter().fold(export.to_owned(), |text, word| text.replace(word, &word.to_lowercase()));
        let mut split = export.as_bytes().to_vec();
        let middle = export.find('差').unwrap() + 1;
        split.splice(middle..middle, *b"\r\n ");
        let own_zone = export.replace("Eastern Standard Time", "Customized Time Zone");
        let offset_zone = export.replace("Eastern Standard Time", "(UTC-05:00) 东部时间");
        let texts =
            [export.into(), export.replace('\r', ""), format!("\u{FEFF}{export}\r\n"), lower, own_zone, offset_zone];
        for form in texts.map(String::into_bytes).into_iter().chain([utf16(export), split]) {
            assert_eq!(read(&form), Ok(expected.map(String::from).into()), "{}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn repeats_and_their_exceptions_fall_where_they_should() {
    let cases: [(&[&str], &[&str]); 11] = [
        (&["DTSTART:20200131T090000 DURATION:PT1H RRULE:FREQ=MONTHLY;BYDAY=-1FR"], &["03-26T09:00 03-26T10:00 -"]),
        (&["DTSTART:20010105T090000 DURATION:PT1H RRULE:FREQ=WEEKLY;INTERVAL=3"], &["03-26T09:00 03-26T10:00 -"]),
        (
            &["DTSTART;VALUE=DATE:20270309 RRULE:FREQ=DAILY;UNTIL=20270311 EXDATE;VALUE=DATE:20270310"],
            &["03-09T00:00 03-10T00:00 -", "03-11T00:00 03-12T00:00 -"],
        ),
        (&["DTSTART;VALUE=DATE:19900301 DTEND;VALUE=DATE:19900310 RRULE:FREQ=YEARLY"], &["03-01T00:00 03-10T00:00 -"]),
        (
            &[
                "DTSTART:20270101T090000 DTEND:20270101T100000 RDATE:20270309T140000 RDATE;VALUE=PERIOD:20270310T010000Z/PT2H",
            ],
            &["03-09T14:00 03-09T15:00 -", "03-10T09:00 03-10T11:00 -"],
        ),
        // One series' change leaves another of the same hour alone, and is as private as its own.
        (
            &[
                "UID:a CLASS:PRIVATE DTSTART:20270309T090000 DURATION:PT1H RRULE:FREQ=DAILY;COUNT=1",
                "UID:b SUMMARY:B DTSTART:20270309T090000 DURATION:PT1H RRULE:FREQ=DAILY;COUNT=1",
                "UID:a SUMMARY:A RECURRENCE-ID:20270309T090000 DTSTART:20270309T150000",
            ],
            &["03-09T09:00 03-09T10:00 B", "03-09T15:00 03-09T16:00 -"],
        ),
        (
            &[
                "UID:a DTSTART:20270309T090000 DURATION:PT1H RRULE:FREQ=DAILY;COUNT=3",
                "UID:a RECURRENCE-ID;RANGE=THISANDFUTURE:20270310T090000 DTSTART:20270310T110000",
            ],
            &["03-09T09:00 03-09T10:00 -", "03-10T11:00 03-10T12:00 -", "03-11T11:00 03-11T12:00 -"],
        ),
        (
            &["DTSTART:20270309T090000 DURATION:PT2H", "DTSTART:20270309T100000 DURATION:PT2H"],
            &["03-09T09:00 03-09T12:00 -"],
        ),
        (
            &[
                "UID:a SEQUENCE:2 DTSTART:20270309T100000 DTEND:20270309T090000",
                "UID:a SEQUENCE:1 DTSTART:20270310T090000",
            ],
            &["03-09T09:00 03-09T10:00 -"],
        ),
        (
            &["DTSTART;TZID=/example.org/Asia/Tokyo:20270309T100000 DURATION:PT1H EXDATE:"],
            &["03-09T09:00 03-09T10:00 -"],
        ),
        (&["DTSTART;TZID=Mars:20150309T090000 DTEND;TZID=Mars:20150309T100000"], &[]),
    ];
    for (events, expected) in cases {
        assert_eq!(read(calendar(events)).unwrap(), expected, "{events:?}");
    }
}

#[test]
fn a_calendars_own_zone_places_times_but_not_days() {
    let events = calendar(&["DTSTART:20270309T100000 DURATION:PT1H", "DTSTART;VALUE=DATE:20270311"]);
    let content = events.replacen('\n', "\nX-WR-TIMEZONE:Asia/Tokyo\n", 1) + "X-COMMENT:Cached";
    assert_eq!(read(content).unwrap(), ["03-09T09:00 03-09T10:00 -", "03-11T00:00 03-12T00:00 -"]);
}

#[test]
fn what_cannot_be_worked_out_is_never_free() {
    let whole = calendar(&["DTSTART:20270309T090000"]);
    for (content, cause) in [
        (String::new(), "not an iCalendar file"),
        ("<html>Sign in</html>".into(), "not an iCalendar file"),
        ("PK\x03\x04\0\0".into(), "unzip it"),
        (
            calendar(&["DTSTART:20270309T090000", "SUMMARY:x DTSTART:20270431T090000"]),
            "from line 5: an event has a time",
        ),
        (calendar(&["DTSTART:20190230T090000 RRULE:FREQ=DAILY"]), "from line 2"),
        (calendar(&["DTSTART:20190230T090000 DTEND:20280101T090000"]), "from line 2"),
        (whole.replace("END:VCALENDAR", ""), "cut off"),
        (calendar(&["SUMMARY:x"]), "no start"),
        (calendar(&["DTSTART:20270231T090000"]), "a time that cannot"),
        (calendar(&["DTSTART;TZID=Mars:20270309T090000"]), "`Mars` is unknown"),
        (calendar(&["DTSTART:20270309T090000 RRULE:FREQ=SOMETIMES"]), "repeat rule"),
        (calendar(&["DTSTART:20200101T090000 RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO"; 12]), "too often"),
        (calendar(&["DTSTART:19700101T000000 RRULE:FREQ=SECONDLY"]), "too often"),
    ] {
        let found = read(&content);
        assert!(found.as_ref().is_err_and(|why| why.contains(cause)), "{content}: {found:?}");
    }
}

#[test]
fn a_list_that_is_cut_short_says_where_it_ends() {
    let (home, config) = open("a.ics");
    home.write("a.ics", calendar(&["DTSTART:19700101T000000 DURATION:PT10M RRULE:FREQ=HOURLY"]));
    config.knowledge.calendars.load(&now());
    let known = config.knowledge.calendars.told_to(ANYONE, &now(), 900);
    assert_eq!(known.busy_known_until.as_deref(), Some("2027-03-08T22:00:00+08:00"));
    assert_eq!(lines(known).unwrap().last().unwrap(), "03-08T21:00 03-08T21:10 -");
}

#[test]
fn a_link_outlasts_a_short_failure_and_then_nobody_can_tell() {
    let good = http("200 OK", calendar(&["DTSTART:20270309T090000 DURATION:PT1H"]));
    let elsewhere = serve(vec![good]);
    let moved = format!("HTTP/1.1 302 Found\r\nconnection: close\r\nlocation: {}\r\n\r\n", elsewhere.url);
    let server = serve(vec![moved, http("503 Down", ""), http("404 Gone", "")]);
    let (_home, config) = open(&format!("{}/private-token.ics", server.url.replace("http", "WEBCAL")));
    let calendars = &config.knowledge.calendars;
    let after = |minutes| {
        let now = now().checked_add(SignedDuration::from_mins(minutes)).unwrap();
        calendars.load(&now);
        let known = calendars.told_to(ANYONE, &now, 4000);
        (known.busy_unknown, lines(known), calendars.faults(&now))
    };
    for minutes in [0, 20] {
        assert_eq!(after(minutes), (false, Some(vec!["03-09T09:00 03-09T10:00 -".into()]), vec![]));
    }
    let fault = Fault::Calendar { number: 1, why: "its server answered with the status 404".into() };
    assert_eq!(after(61), (true, None, vec![fault]));
    assert!(!elsewhere.requests.lock().unwrap()[0].0.contains("private-token"));
}

#[test]
fn a_saved_calendar_counts_at_once_and_only_for_its_audience() {
    let story = knowing("calendars = [\"a.ics\"]\nbusy_for = [\"lin\"]\ntitles_for = [\"sam\"]");
    let file = story.folder().join("a.ics");
    std::fs::write(&file, calendar(&[])).unwrap();
    let mut story = story.start();
    std::fs::write(&file, calendar(&["SUMMARY:看牙 DTSTART:20261225T150000 DURATION:PT1H"])).unwrap();
    for chat in [LIN, SAM] {
        story.says(chat, "他明天忙不忙");
        story.wait(40);
    }
    std::fs::remove_file(&file).unwrap();
    story.says(LIN, "那后天呢");
    story.wait(40);
    let known: Vec<_> = story.asked().iter().map(|context| json!(context.known)).collect();
    assert_eq!(known[0]["busy"], json!([{"start": "2026-12-25T15:00:00+08:00", "end": "2026-12-25T16:00:00+08:00"}]));
    assert_eq!(known[1..], [json!({"notes": []}), json!({"notes": [], "busy_unknown": true})]);
    assert_eq!(story.alerts(), ["knowledge-unusable"]);
}

#[test]
fn a_calendar_that_hangs_holds_up_only_its_audience_and_not_for_long() {
    let story = knowing("calendars = [\"a.ics\"]\nbusy_for = [\"lin\"]");
    std::fs::write(story.folder().join("a.ics"), calendar(&[])).unwrap();
    let mut story = story.start();
    story.kill();
    story.callee = Some(Arc::new(|call| {
        let Call::ReadCalendar(source, now) = call else { return None };
        Some((Duration::from_secs(600), Event::CalendarRead(Reading::failed(source.clone(), now, "late").into())))
    }));
    story.world().pass(Duration::from_secs(60));
    [LIN, SAM].into_iter().for_each(|chat| story.says(chat, "他明天忙不忙"));
    story.run_for(Duration::from_secs(60)).unwrap();
    let asked: Vec<_> =
        story.asked().into_iter().map(|context| (context.person.id, context.known.busy_unknown)).collect();
    assert_eq!((asked, story.recipients()), (vec![("sam".into(), false), ("lin".into(), true)], vec![SAM, LIN]));
}

#[test]
fn run_once_fetches_a_link_and_never_shows_it() {
    let daily = http("200 OK", calendar(&["SUMMARY:Gym DTSTART:20200101T090000Z DURATION:PT1H RRULE:FREQ=DAILY"]));
    let server = serve([vec![daily; 4], vec![http("403 No", ""); 2]].concat());
    let phone = Phone::with(&format!(
        r#"{BASE}{COMMAND_AGENT}
        imessage = {{ db = "chat.db", osascript = "osascript", read_back = "2s" }}
        alerts.imessage = "{OWN}"
        people = [{{ id = "lin", imessage = "+8613800000000", profile = "同学", relationship = "friend" }}]
        [knowledge]
        calendars = ["{}/private-token.ics"]
        days = 7
        "#,
        server.url
    ));
    let home = &phone.home;
    let check = || home.json(&["doctor"]).1.into_iter().find(|check| check["check"] == "calendar 1").unwrap();
    phone.friend_says("他明天忙不忙");
    assert!(check()["detail"].as_str().unwrap().contains("nobody is named"));
    home.configure("days = 7", "days = 7\nbusy_for = \"Friend\"\ntitles_for = \"lin\"");
    phone.friend_says("那后天呢");
    phone.friend_says("下周呢");
    let requests: Vec<_> = home.requests().into_iter().filter(|request| request["person"]["id"] == "lin").collect();
    assert_eq!((requests[0].get("busy"), requests[0].get("busy_unknown")), (None, None));
    assert!(
        (7..=8).contains(&requests[1]["busy"].as_array().unwrap().len()) && requests[1]["busy"][0]["title"] == "Gym"
    );
    assert_eq!((requests[2].get("busy"), &requests[2]["busy_unknown"]), (None, &json!(true)));
    assert_eq!(check()["detail"], "its server answered with the status 403");
    let mut told = phone.sent_to(OWN).concat() + &home.read("data/understudy.log") + &home.status().to_string();
    assert!(told.contains("calendar 1: its server answered with the status 403"), "{told}");
    // Nor does a slip on its line of the config.
    for (from, to) in [("[\"http", "[\"htp"), (".ics\"]", ".ics]")] {
        home.configure(from, to);
        told += &home.complaint(&["run", "--once"]);
    }
    assert!(!told.contains("private-token") && !told.contains("127.0.0.1"), "{told}");
}

#[test]
fn a_zone_may_be_a_bare_offset() {
    for (zone, hour) in
        [("\"GMT+08:00\"", "0900"), ("UTC+8", "0900"), ("GMT+8", "0900"), ("gmt+0530", "0630"), ("UTC-1", "0000")]
    {
        let event = format!("DTSTART;TZID={zone}:20270309T{hour}00 DURATION:PT1H");
        assert_eq!(read(calendar(&[&event])).unwrap(), ["03-09T09:00 03-09T10:00 -"], "{zone}");
    }
}

#[test]
fn a_bad_date_in_an_event_that_is_long_over_does_no_harm() {
    for old in [
        "DTSTART:20190230T020000Z",
        "DTSTART:20191345 DURATION:PT1H",
        "DTSTART:20190201 DTEND:20190231",
        "DTSTART:20190201 DTEND:soon",
    ] {
        let found = read(calendar(&[old, "DTSTART:20270309T090000 DURATION:PT1H"]));
        assert_eq!(found.unwrap(), ["03-09T09:00 03-09T10:00 -"], "{old}");
    }
}
