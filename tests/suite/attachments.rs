//! Voice messages and pictures through the real binary, from a bridge and from iMessage.

use std::io::Cursor;

use jiff::Timestamp;
use serde_json::{Value, json};
use understudy::internal::sim::messages_app::MessagesApp;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{BASE, Home, lines_of, until};
use crate::imessage::{install_osascript, sent_through};
use crate::server::{Server, http, serve};
use crate::voices::tone_wav;

/// Keeps a copy of each picture and notes who may read it. It waits for as long as the file `hold` exists.
const AGENT: &str = r#"
import json, os, pathlib, shutil, sys, time
request, log = json.load(sys.stdin), pathlib.Path("requests.jsonl")
for message in request["new_messages"]:
    for attachment in message.get("attachments", []):
        path = pathlib.Path(attachment["path"])
        attachment["modes"] = [f"{one.stat().st_mode & 0o777:o}" for one in [path, *list(path.parents)[:3]]]
        attachment["beside"] = os.listdir(path.parent)
        shutil.copy(path, "seen.jpg")
with log.open("a") as file:
    file.write(json.dumps(request) + "\n")
while os.path.exists("hold"):
    time.sleep(0.02)
print(json.dumps({"action": "reply", "text": f"reply {len(log.read_text().splitlines())}"}))
"#;
const SEEING: &str = r#"
model_dir = "none"
agents.default = { kind = "command", command = ["python3", "seeing.py"], vision = true, local = true }
"#;
const LIN: &str = "+15555550115";

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let picture = image::RgbImage::from_pixel(width, height, image::Rgb([200, 30, 30]));
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn hearing(text: &str) -> (Server, String) {
    let server = serve(vec![http("200 OK", json!({"text": text})); 3]);
    let config = format!("{SEEING}transcription = {{ url = \"{}/v1\", model = \"whisper\" }}\n", server.url);
    (server, config)
}

fn with_bridge(config: &str) -> Home {
    let home = bridged(config);
    home.write("seeing.py", AGENT);
    home
}

fn attaches(home: &Home, id: u32, path: &str, mime: &str) {
    offer(home, json!({"id": id.to_string(), "chat": "lin", "attachments": [{"path": path, "mime": mime}]}));
}

fn has_files(home: &Home) -> bool {
    home.path("data/media").exists()
}

/// The first request held the voice message, and the second the picture.
fn check_what_the_agent_got(home: &Home, server: &Server) {
    let messages: Vec<Value> = home.requests().iter().map(|request| request["new_messages"][0].clone()).collect();
    let [voice, picture] = &messages[..] else { panic!("{messages:?}") };
    assert_eq!(
        [&voice["kind"], &voice["text"], &voice["doubtful"]],
        [&json!("voice"), &json!("周六有空吗"), &json!(true)]
    );
    let attachment = &picture["attachments"][0];
    assert_eq!([&picture["kind"], &attachment["mime"]], ["image", "image/jpeg"]);
    assert_eq!(
        [&attachment["modes"], &attachment["beside"]],
        [&json!(["600", "700", "700", "700"]), &json!(["picture.jpg"])]
    );
    let seen = image::open(home.path("seen.jpg")).unwrap().to_rgb8();
    assert!(seen.dimensions() == (64, 48) && seen.get_pixel(9, 9).0[0] > 180 && seen.get_pixel(9, 9).0[1] < 60);
    assert!(server.bodies().len() == 1 && server.bodies()[0].as_str().unwrap().contains("WAVE"));
    assert!(!has_files(home) && home.json(&["questions"]).1.is_empty());
}

#[test]
#[ignore = "needs python3"]
fn a_voice_message_and_a_picture_on_a_bridge_reach_the_agent_and_are_answered_once() {
    let (server, config) = hearing("周六有空吗");
    let home = with_bridge(&config);
    home.write("a.wav", tone_wav(1));
    home.write("b.png", png(64, 48));
    attaches(&home, 1, "a.wav", "audio/wav");
    assert_eq!(home.once(), 0);
    attaches(&home, 2, home.path("b.png").to_str().unwrap(), "image/png");
    assert_eq!(home.once(), 0);
    // The bridge offers both again.
    std::fs::remove_file(home.path("acked.jsonl")).unwrap();
    assert_eq!((home.once(), outbox(&home)), (0, vec!["reply 1".to_owned(), "reply 2".to_owned()]));
    check_what_the_agent_got(&home, &server);
    assert_eq!(std::fs::read(home.path("b.png")).unwrap(), png(64, 48));
}

/// A Mac whose home is the test's folder.
fn with_imessage(config: &str) -> (Home, MessagesApp) {
    let person = format!("people = [{{ id = 'lin', imessage = '{LIN}', profile = '同学', relationship = 'friend' }}]");
    let home = Home::new(&format!("{BASE}{config}imessage = {{ db = 'chat.db', osascript = 'osascript' }}\n{person}"));
    let folder = home.path("");
    let home = home.with_variable("HOME", &folder);
    home.write("seeing.py", AGENT);
    install_osascript(&folder);
    let app = MessagesApp::open(&home.path("chat.db")).unwrap();
    home.once();
    std::fs::create_dir(home.path("Attachments")).unwrap();
    (home, app)
}

fn receive(home: &Home, app: &MessagesApp, name: &str, mime: Option<&str>, bytes: &[u8]) {
    home.write(&format!("Attachments/{name}"), bytes);
    let row = app.add(LIN, false, "\u{FFFC}", Timestamp::now()).unwrap();
    app.attach(row, mime, &format!("~/Attachments/{name}")).unwrap();
    assert_eq!(home.once(), 0);
}

#[test]
#[ignore = "needs python3, ffmpeg, and heif-convert or sips"]
fn apples_own_formats_are_converted_although_messages_names_no_type() {
    let (server, config) = hearing("周六有空吗");
    let (home, app) = with_imessage(&config);
    home.write("a.wav", tone_wav(1));
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    assert!(ffmpeg.args(["-i", "a.wav", "a.caf"]).current_dir(home.path("")).output().unwrap().status.success());
    receive(&home, &app, "Audio Message.caf", None, &std::fs::read(home.path("a.caf")).unwrap());
    receive(&home, &app, "IMG_0001.HEIC", None, include_bytes!("../../fixtures/pictures/turned.heic"));
    let upload = server.bodies()[0].as_str().unwrap().to_owned();
    assert!(upload.contains("WAVE") && !upload.contains("caff"));
    assert_eq!(home.requests()[0]["new_messages"][0]["text"], "周六有空吗");
    assert_eq!(home.requests()[1]["new_messages"][0]["attachments"][0]["beside"], json!(["picture.jpg"]));
    assert_eq!(image::image_dimensions(home.path("seen.jpg")).unwrap(), (96, 64));
    assert!(sent_through(&home.path("")).len() == 2 && !has_files(&home));
}

#[test]
#[ignore = "needs python3, the recogniser and a Chinese font"]
fn a_screenshot_is_read_for_a_remote_agent_and_one_of_a_code_goes_to_none() {
    let home = with_bridge(&SEEING.replace("model_dir = \"none\"", "").replace(", local = true", ""));
    let send = |id, text| {
        let mut picture = image::RgbImage::from_pixel(480, 80, image::Rgb([255; 3]));
        crate::picture_text::write(&mut picture, text, (20, 50), 26, 0, 0.0);
        picture.save(home.path("a.png")).unwrap();
        attaches(&home, id, "a.png", "image/png");
        home.once();
    };
    send(1, "取件请打电话13912345678");
    let entry = home.requests()[0]["new_messages"][0].take();
    assert_eq!(json!([entry["text"], entry["attachments"]]), json!(["", null]));
    assert_eq!(entry["picture_text"].as_str().unwrap().replace(' ', ""), "取件请打电话[PHONE_1]");
    home.configure("vision = true", "vision = true, local = true");
    send(2, "您的验证码是482913");
    assert_eq!((home.requests().len(), outbox(&home).len()), (1, 1));
    assert_eq!(home.json(&["questions"]).1[0]["kind"], "verification-code");
    assert!(home.json(&["history", "lin"]).1.pop().unwrap()["picture_text"].as_str().unwrap().ends_with("******"));
}

#[test]
#[ignore = "needs python3"]
fn a_voice_message_and_a_picture_on_imessage_reach_the_agent_and_are_answered_once() {
    let (server, config) = hearing("周六有空吗");
    let (home, app) = with_imessage(&config);
    receive(&home, &app, "a.wav", Some("audio/x-wav"), &tone_wav(1));
    receive(&home, &app, "b.png", Some("image/png"), &png(64, 48));
    home.once();
    assert_eq!(
        sent_through(&home.path("")).into_iter().map(|(_, text)| text).collect::<Vec<_>>(),
        ["reply 1", "reply 2"]
    );
    check_what_the_agent_got(&home, &server);
    assert_eq!(std::fs::read_dir(home.path("Attachments")).unwrap().count(), 2);
}

#[test]
#[ignore = "needs python3"]
fn a_late_file_is_acknowledged_only_once_it_is_copied_even_across_a_crash() {
    let home = with_bridge(SEEING);
    let daemon = home.daemon();
    attaches(&home, 1, "late.png", "image/png");
    says(&home, 2, "这是哪里？");
    let acked = || lines_of(&home.path("acked.jsonl")).iter().map(|line| line["id"].clone()).collect::<Vec<_>>();
    until("the text's ack", || !acked().is_empty());
    drop(daemon);
    assert!(acked() == ["2"] && home.requests().is_empty());
    home.write("hold", "");
    let daemon = home.daemon();
    home.write("part", png(64, 48));
    std::fs::rename(home.path("part"), home.path("late.png")).unwrap();
    until("the picture's ack, and the agent", || acked().len() == 2 && home.requests().len() == 1);
    drop(daemon);
    ["late.png", "hold", "seen.jpg"].iter().for_each(|name| std::fs::remove_file(home.path(name)).unwrap());
    assert!(has_files(&home));
    assert_eq!((home.once(), outbox(&home)), (0, vec!["reply 2".to_owned()]));
    assert!(home.path("seen.jpg").exists() && !has_files(&home));
}

#[test]
#[ignore = "needs python3"]
fn what_a_killed_daemon_left_goes_with_its_turn_and_is_in_no_backup() {
    for ending in ["forget", "unlist"] {
        let home = with_bridge(SEEING);
        home.write("hold", "");
        home.write("a.png", png(64, 48));
        attaches(&home, 1, "a.png", "image/png");
        let daemon = home.daemon();
        until("the agent", || home.requests().len() == 1);
        drop(daemon);
        std::fs::create_dir_all(home.path("data/media/7/9")).unwrap();
        home.write("data/media/7/9/original", "of a transaction that never committed");
        assert_eq!(home.json(&["backup", home.path("copy.db").to_str().unwrap()]).0, 0);
        let (copy, picture) =
            (std::fs::read(home.path("copy.db")).unwrap(), std::fs::read(home.path("seen.jpg")).unwrap());
        assert!(!copy.windows(32).any(|bytes| bytes == &picture[..32]));
        if ending == "forget" {
            assert_eq!(home.json(&["forget", "lin", "--yes"]).0, 0);
        } else {
            home.configure("bridges.files = \"lin\"", "bridges.files = \"other\"");
            home.once();
        }
        assert!(!has_files(&home) && outbox(&home).is_empty(), "{ending}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_bad_attachment_is_escalated_with_its_cause() {
    let home = with_bridge(SEEING);
    home.write("cut.png", &png(64, 48)[..60]);
    home.write("words.png", "no picture at all");
    std::fs::File::create(home.path("huge.png")).unwrap().set_len(101 << 20).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, home.path("pipe.png"), rustix::fs::Mode::RWXU).unwrap();
    let cases = [
        (json!({"path": "cut.png", "mime": "image/png"}), "damaged"),
        (json!({"path": "words.png", "mime": "image/png"}), "a format that cannot be opened"),
        (json!({"path": "huge.png", "mime": "image/png"}), "larger than 100 MB"),
        (json!({"path": "pipe.png", "mime": "image/png"}), "cannot be read"),
        (json!({"mime": "audio/ogg"}), "did not download"),
        (json!({"path": 7}), "no words"),
    ];
    for (id, (attachment, cause)) in cases.iter().enumerate() {
        offer(&home, json!({"id": id.to_string(), "chat": "lin", "attachments": [attachment]}));
        home.once();
        let item = home.json(&["questions"]).1.remove(0);
        assert!(item["question"].as_str().unwrap().contains(cause), "{item}");
        assert_eq!(home.json(&["dismiss", &item["id"].to_string()]).0, 0);
    }
    assert!(home.requests().is_empty() && outbox(&home).is_empty() && !has_files(&home));
    assert_eq!(lines_of(&home.path("acked.jsonl")).len(), cases.len());
}

#[test]
#[ignore = "needs python3"]
fn a_caption_and_several_attachments_are_one_turn() {
    let home = with_bridge(SEEING);
    home.write("a.png", png(8, 8));
    let picture = json!({"path": "a.png", "mime": "IMAGE/PNG"});
    let file = json!({"path": "0f3a", "mime": "application/pdf", "name": "路线.pdf"});
    for (id, kind) in [("1", json!(null)), ("2", json!("image"))] {
        let line =
            json!({"id": id, "chat": "lin", "kind": kind, "text": "走哪条？", "attachments": [picture, file, picture]});
        offer(&home, line);
        home.once();
        let request = home.requests().pop().unwrap();
        let brief = |entry: &Value| json!([entry["kind"], entry["text"], entry["attachments"].is_array()]);
        assert_eq!(
            Value::from_iter(request["new_messages"].as_array().unwrap().iter().map(brief)),
            json!([["text", "走哪条？", false], ["image", "", true], ["file", "路线.pdf", false], ["image", "", true]])
        );
    }
    assert_eq!(outbox(&home).len(), 2);
}

#[test]
#[ignore = "needs python3"]
fn a_deleted_message_takes_all_its_attachments_with_it_and_a_removed_caption_none() {
    let picture = json!({"path": "a.png", "mime": "image/png"});
    for (text, kind, deleted, left) in
        [("看这个", "text", true, 0), ("看这个", "image", true, 0), ("", "text", true, 0), ("看这个", "text", false, 2)]
    {
        let home = with_bridge(SEEING);
        home.write("a.png", png(8, 8));
        offer(&home, json!({"id": "1", "chat": "lin", "kind": kind, "text": text, "attachments": [picture, picture]}));
        offer(&home, json!({"id": "2", "chat": "lin", "text": "", "revises": "1", "deleted": deleted}));
        says(&home, 10, "在吗？");
        home.once();
        let request = home.requests().pop().unwrap();
        let kinds = Vec::from_iter(request["new_messages"].as_array().unwrap().iter().map(|it| it["kind"].clone()));
        assert_eq!(kinds, [vec!["image"; left], vec!["text"]].concat(), "{text} {kind}");
        assert!(!has_files(&home));
    }
}

#[test]
#[ignore = "needs python3"]
fn an_item_names_the_cause_of_each_of_its_messages() {
    let home = with_bridge(SEEING);
    home.write("a.bmp", "BM and no more");
    for (id, path, mime) in [(1, "a.pdf", "application/pdf"), (2, "a.bmp", "image/bmp")] {
        attaches(&home, id, path, mime);
        home.once();
    }
    let item = home.json(&["questions"]).1.remove(0)["question"].to_string();
    assert!(item.contains("no words") && item.contains("a format that cannot be opened"), "{item}");
}

#[test]
#[ignore = "needs python3"]
fn four_voice_messages_are_with_a_slow_server_at_once() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let home = with_bridge(&format!("{SEEING}transcription = {{ url = '{url}', model = 'm', timeout = '10m' }}\n"));
    let server = std::thread::spawn(move || listener.incoming().take(4).collect::<Vec<_>>());
    home.write("a.wav", tone_wav(1));
    (1..=4).for_each(|id| attaches(&home, id, "a.wav", "audio/wav"));
    let _daemon = home.daemon();
    until("four requests with none answered", || server.is_finished());
}

#[test]
#[ignore = "needs python3, the recogniser and a Chinese font"]
fn a_short_cry_and_a_bare_code_in_answer_to_a_request_are_urgent_in_a_picture() {
    let asking = json!("把验证码发我");
    for (words, caption, quote, matter) in [
        ("救命", "", json!(null), "distress"),
        ("552817", "", asking.clone(), "verification-code"),
        ("552817", "给你", asking, "verification-code"),
    ] {
        let home = with_bridge(&SEEING.replace("model_dir = \"none\"", ""));
        let mut picture = image::RgbImage::from_pixel(240, 80, image::Rgb([255; 3]));
        crate::picture_text::write(&mut picture, words, (20, 50), 28, 0, 0.0);
        picture.save(home.path("a.png")).unwrap();
        let files = json!([{"path": "a.png", "mime": "image/png"}]);
        offer(&home, json!({"id": "1", "chat": "lin", "text": caption, "quote": quote, "attachments": files}));
        home.once();
        assert!(home.requests().is_empty(), "{words} {caption}");
        assert_eq!(home.json(&["questions"]).1[0]["kind"], matter);
    }
}

fn page(lines: i32, text: &str) -> image::RgbImage {
    let mut picture = image::RgbImage::from_pixel(900, lines as u32 * 30 + 40, image::Rgb([255; 3]));
    (1..=lines).for_each(|line| crate::picture_text::write(&mut picture, text, (20, line * 30 + 10), 18, 0, 0.0));
    picture
}

#[test]
#[ignore = "needs python3 and a Chinese font"]
fn a_picture_that_cannot_be_checked_for_a_code_goes_to_no_agent_and_doctor_names_the_remedy() {
    for is_damaged in [false, true] {
        let home = with_bridge(SEEING);
        if is_damaged {
            std::fs::create_dir(home.path("none")).unwrap();
            home.write(&format!("none/{}", understudy::internal::vision::download::FILE_NAME), "half a model");
        }
        page(1, "您的验证码是482913").save(home.path("a.png")).unwrap();
        attaches(&home, 1, "a.png", "image/png");
        says(&home, 2, "这是什么意思");
        home.once();
        let entry = home.requests()[0]["new_messages"][0].take();
        assert_eq!(json!([entry["unopened"], entry["attachments"]]), json!(["no-recogniser", null]));
        assert!(!home.path("seen.jpg").exists() && !has_files(&home));
        assert!(home.json(&["questions"]).1[0]["question"].as_str().unwrap().contains("run `understudy model`"));
        let model = || home.json(&["doctor"]).1.into_iter().find(|check| check["check"] == "model");
        assert!(model().unwrap()["detail"].as_str().unwrap().contains("`understudy model` fetches it"));
        home.configure("vision = true, ", "");
        assert_eq!(model(), None);
    }
}

#[test]
#[ignore = "needs python3, the recogniser and a Chinese font"]
fn of_a_picture_too_long_to_be_checked_an_agent_gets_only_the_text() {
    let home = with_bridge(&SEEING.replace("model_dir = \"none\"", ""));
    page(120, &"今天的天气很好我们去湖边散步看风景".repeat(3).chars().take(46).collect::<String>())
        .save(home.path("a.png"))
        .unwrap();
    attaches(&home, 1, "a.png", "image/png");
    home.once();
    let entry = home.requests()[0]["new_messages"][0].take();
    assert!(entry["picture_text"].as_str().unwrap().contains("湖边散步") && entry["attachments"].is_null(), "{entry}");
}
