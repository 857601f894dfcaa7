//! Alerts to a server, and the log: ids only.

use std::os::unix::fs::PermissionsExt;

use crate::bridge::{bridged, outbox, says};
use crate::home::{BASE, COMMAND_AGENT, Home, json_lines, until, write_program};
use crate::server::{http, serve};
use crate::story::{LIN, Story};
use understudy::internal::domain::cause::Cause;
use understudy::internal::domain::ids::MessageId;
use understudy::internal::domain::intent::Intent;
use understudy::internal::domain::push::RouteKind;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::store::Alert;

#[test]
#[ignore = "needs python3"]
fn an_alert_outlasts_a_failing_server_and_a_restart_and_arrives_once() {
    let server = serve(["503 Busy", "500 Broken", "200 OK", "200 OK"].map(|status| http(status, "")).into());
    let home = bridged(&format!("{COMMAND_AGENT}alerts.webhook = \"{}/secret-path\"", server.url));
    home.configure("\"auto\"", "\"review\"");
    says(&home, 1, "周六有空吗");
    assert_eq!(home.once(), 3);
    assert!(home.status()["routes"][0]["fault"].as_str().unwrap().contains("the server answered 50"));
    let mut daemon = home.daemon();
    until("the push", || {
        home.status()["routes"][0] == serde_json::json!({"route": "webhook", "waiting": 0, "fault": null})
    });
    daemon.terminate();
    home.once();
    let requests = server.requests.lock().unwrap();
    assert!(requests.len() == 3 && requests.iter().all(|(_, body)| *body == requests[0].1));
    assert_eq!([&requests[0].1["notice"], &requests[0].1["person"]], ["draft-held", "lin"]);
    assert!(requests[0].0.contains(&format!("idempotency-key: {}", requests[0].1["id"].as_str().unwrap())));
    // Pushed is not read: the draft still waits.
    assert!(home.json(&["status"]).0 == 3 && !home.read("data/understudy.log").contains("secret-path"));
}

#[test]
#[ignore = "needs python3"]
fn ntfy_and_bark_get_ids_and_no_words() {
    let [ntfy, bark] = [(); 2].map(|()| serve(vec![http("200 OK", "")]));
    let home =
        bridged(&format!("{COMMAND_AGENT}alerts = {{ ntfy = \"{}/topic\", bark = \"{}/key\" }}", ntfy.url, bark.url));
    home.configure("\"auto\"", "\"review\"");
    says(&home, 1, "周六有空吗");
    home.once();
    let line = "A draft waits for your approval (lin, turn 1)";
    let ((head, body), (_, json)) = (ntfy.requests.lock().unwrap().remove(0), bark.requests.lock().unwrap().remove(0));
    assert!(head.starts_with("post /topic ") && body == line && json["body"] == line, "{head} {body} {json}");
    assert!(!format!("{head}{json}").contains("周六") && !format!("{head}{json}").contains("reply 1"));
}

#[test]
#[ignore = "needs python3"]
fn the_log_is_private_bounded_and_has_a_span_for_each_turn() {
    let home = bridged(&format!("{COMMAND_AGENT}log = {{ format = \"JSON\", kilobytes = 1 }}"));
    for id in 1..=4 {
        says(&home, id, "周六有空吗");
        home.once();
    }
    let files = ["", ".1", ".2", ".3", ".4"].map(|suffix| format!("data/understudy.log{suffix}"));
    for file in &files {
        let found = home.path(file).metadata().unwrap();
        assert!(found.len() < 2048 && found.permissions().mode() & 0o077 == 0, "{file}");
    }
    let log = files.map(|file| home.read(&file)).concat();
    assert!(
        outbox(&home).len() == 4
            && !home.path("data/understudy.log.5").exists()
            && !log.contains("周六")
            && !log.contains("reply 4")
    );
    assert!(json_lines(&log).iter().any(|line| line["fields"]["step"] == "sent" && line["span"]["id"] == 4), "{log}");
}

#[test]
#[ignore = "needs python3"]
fn sigterm_waits_for_the_send_in_flight() {
    let phone = crate::phone::Phone::new();
    phone.home.configure("mode = \"review\"", "");
    phone.home.write("behaviour.txt", "slow");
    let mut daemon = phone.home.daemon();
    phone.messages.add(crate::phone::LIN, false, "周六有空吗", jiff::Timestamp::now()).unwrap();
    until("the send", || !phone.sent_to(crate::phone::LIN).is_empty());
    assert_eq!((daemon.terminate(), phone.home.steps("sent").len()), (Some(0), 1));
}

fn told(story: &Story, notice: &str) -> usize {
    story.alerts().into_iter().filter(|word| *word == notice).count()
}

#[test]
fn each_logout_is_told_and_a_lock_once_a_day() {
    let mut story = Story::started(Eyes::Perfect);
    for _ in 0..2 {
        for (logged_out, locked) in [(true, false), (true, true), (true, false), (false, false)] {
            story.world().client.logged_in = !logged_out;
            story.world().locked = locked;
            story.wait(130);
        }
    }
    assert_eq!((told(&story, "logged-out"), told(&story, "channel-down")), (2, 1));
}

#[test]
fn a_second_cause_of_a_degraded_channel_is_told_too() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, "周六有空吗");
    for _ in 0..70 {
        story.world().owner_touches_the_keyboard();
        story.wait(10);
    }
    story.wait(100);
    assert_eq!(told(&story, "channel-down"), 1);
    std::fs::rename(story.folder().join("notifications.db"), story.folder().join("away.db")).unwrap();
    story.wait(100);
    assert_eq!(told(&story, "channel-down"), 2);
}

#[test]
fn an_urgent_alert_goes_before_those_that_wait() {
    let server = serve(vec![http("200 OK", ""); 62]);
    let mut story = Story::new(Eyes::Perfect);
    story.config += &format!("[alerts]\nwebhook = '{}'\n", server.url);
    let urgent = |intent| Cause::Urgent { message: MessageId(1), intent };
    let causes = [
        vec![Cause::Owed(understudy::internal::domain::question::Matter::Escalation); 60],
        vec![urgent(Intent::Money), urgent(Intent::Distress)],
    ]
    .concat();
    let scope = story.scope().unwrap();
    for (number, cause) in causes.into_iter().enumerate() {
        let (at, notice, person) = (scope.now(), cause.notice(), Some(number.to_string()));
        let alert = Alert { at, notice, person, turn: None, task: None, topic: None, cause };
        scope.store.add_alert(&number.to_string(), &alert, &[RouteKind::Webhook]).unwrap();
    }
    story.go();
    let order: Vec<_> = server.requests.lock().unwrap().iter().map(|(_, body)| body["person"].clone()).collect();
    assert_eq!(order, [61, 60].into_iter().chain(0..60).map(|number| number.to_string()).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs python3"]
fn with_no_route_an_alert_goes_to_the_desktop_without_the_message() {
    let home = bridged(COMMAND_AGENT);
    let notifier = home.path("notifier");
    write_program(&notifier, "#!/bin/sh\nprintf '%s\\n' \"$@\" >> \"$0.log\"\n");
    let home = home.with_variable("UNDERSTUDY_NOTIFIER", &notifier);
    home.once();
    says(&home, 1, "我不想活了");
    assert_eq!(home.once(), 0);
    let shown = home.read("notifier.log");
    assert!(shown.lines().any(|line| line == "An urgent message came (lin, turn 1)") && shown.is_ascii(), "{shown}");

    std::fs::remove_file(notifier).unwrap();
    says(&home, 2, "我不想活了");
    assert_eq!((home.once(), home.json(&["status"]).0), (0, 0));
    assert!(home.status()["routes"][0]["fault"].as_str().unwrap().contains("cannot show notifications"));
}

#[test]
fn bark_is_posted_to_at_its_key_alone() {
    let server = serve(vec![http("200 OK", "")]);
    Home::new(&format!("{BASE}alerts.bark = '{}/KEY/推送内容'", server.url)).run(&["doctor"]);
    let (head, body) = server.requests.lock().unwrap().remove(0);
    assert!(head.starts_with("post /key ") && body["body"] == "This is a test of your alerts", "{head}");
}
