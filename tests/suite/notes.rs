//! The owner's notes: who gets which, as people really save them, and what they let through the gates.

use std::fs;

use jiff::tz::TimeZone;
use serde_json::{Value, json};
use understudy::internal::config::Config;
use understudy::internal::domain::knowledge::audience::Reader;
use understudy::internal::domain::knowledge::{Excerpt, Fault};
use understudy::internal::domain::policy::Relationship;
use understudy::internal::sim::demo;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::system::clock::Clock;

use crate::home::{BASE, COMMAND_AGENT, Home};
use crate::phone::{LIN as LINS_NUMBER, Phone};
use crate::server::{completion, serve};
use crate::story::{LIN, SAM, Story, reply};

const PEOPLE: &str = r#"
knowledge.folder = "notes"
people = [
  { id = "lin", name = "林小雨", imessage = "+8613800000000", profile = "同学", relationship = "friend" },
  { id = "mum", imessage = "+8613800000001", profile = "妈妈", relationship = "family" },
  { id = "007", imessage = "+8613800000002", profile = "同事", relationship = "colleague" },
]
groups = [{ id = "club", imessage = "chat1", profile = "群", relationship = "family", mention = "@小凝" }]
"#;
const IMESSAGE: &str = r#"
imessage = { db = "chat.db", osascript = "osascript", read_back = "2s" }
alerts = { imessage = "+8613900000000" }
"#;

pub fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// A folder of notes, with no daemon.
struct Folder(Home, Config);

impl Folder {
    fn new() -> Self {
        let home = Home::new(&format!("{BASE}{COMMAND_AGENT}{PEOPLE}"));
        fs::create_dir(home.path("notes")).unwrap();
        let config = Config::load(&home.path("config.toml")).unwrap();
        Self(home, config)
    }

    fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path("notes").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn given(&self, id: &str, question: &str) -> Vec<Excerpt> {
        let party = self.1.party(id).unwrap();
        let reader = Reader { id, group: party.group, relationship: party.relationship, passed_on: None };
        self.1.knowledge.notes.as_ref().unwrap().choose(reader, &[(question, 1.0)], 6000, &TimeZone::UTC)
    }

    fn whole(&self, id: &str) -> Vec<[String; 2]> {
        self.given(id, "").into_iter().map(|excerpt| [excerpt.source, excerpt.text]).collect()
    }

    fn readers(&self) -> String {
        let ids = self.1.parties.iter().map(|party| party.id.as_str());
        ids.filter(|id| !self.given(id, "").is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn faults(&self) -> Vec<String> {
        let line = |fault| match fault {
            Fault::Note { source, why } => format!("{source}: {why}"),
            other => format!("{other:?}"),
        };
        self.1.knowledge.notes.as_ref().unwrap().survey(&[]).faults.into_iter().map(line).collect()
    }
}

pub fn knowing(settings: &str) -> Story {
    let mut story = Story::new(Eyes::Perfect);
    story.config += &format!("[knowledge]\nfolder = \"notes\"\n{settings}\n");
    fs::create_dir(story.folder().join("notes")).unwrap();
    story
}

/// Saved at the simulated time.
pub fn save(story: &Story, name: &str, content: &str) {
    let path = story.folder().join("notes").join(name);
    fs::write(&path, content).unwrap();
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH + story.world.now().as_duration().unsigned_abs())
        .unwrap();
}

fn sources_for(story: &mut Story, chat: usize) -> Vec<String> {
    let before = story.asked().len();
    story.says(chat, &format!("第{before}件事想打听"));
    story.wait(40);
    story.asked()[before].known.notes.iter().map(|note| note.source.clone()).collect()
}

#[test]
fn a_note_gives_the_same_result_however_it_is_saved() {
    let (folder, clean) = (Folder::new(), "---\nfor: [lin, family]\n---\n钥匙在花盆下\nSecond line\n");
    let headers = [
        "For: [Lin, FAMILY]",
        "FOR : lin, family",
        "for:lin,family",
        "for：【lin，家人】",
        "ｆｏｒ：［ＬＩＮ、family］",
        "for: lin；family",
        "for:\n  - lin\n  - family",
        "for:\n- \"lin\"  # a classmate\n\n- 'family'",
        "for:\n\t- lin\n\t- family",
        "  for: [“lin”, “family”,]",
        "title: Keys: where they are\ntags:\n  - home\nfor: [\n  lin,\n  family\n]\nmood: fine",
        "# for: [everyone]\n\"for\": [id:lin, all:family]",
    ];
    let mut forms: Vec<Vec<u8>> = headers.iter().map(|new| clean.replace("for: [lin, family]", new).into()).collect();
    forms.extend([clean.into(), utf16(clean), utf16(&clean.replace('\n', "\r\n")), format!("\u{FEFF}{clean}").into()]);
    forms.extend(
        [("\n", "\r\n"), ("\n", "\r"), ("---\n", "--- \n"), ("---\nfor", "\n\n---\nfor")]
            .map(|(from, to)| clean.replace(from, to).into()),
    );
    for form in forms {
        folder.save("Home/Keys.MD", &form);
        let shown = String::from_utf8_lossy(&form);
        assert_eq!((folder.readers(), folder.faults()), ("lin mum".into(), vec![]), "{shown}");
        assert_eq!(folder.whole("lin"), [["Home/Keys.MD", "钥匙在花盆下\nSecond line"]], "{shown}");
    }
}

#[test]
fn each_audience_takes_in_exactly_its_people() {
    let folder = Folder::new();
    for (note, readers) in [
        ("For [more](https://example.com), ask.", "lin mum 007 club"),
        ("Open at nine", "lin mum 007 club"),
        ("---\ntitle: Menu\n---\nA\nB\nC\nD\nSet meal\nFor: two people", "lin mum 007 club"),
        ("---\nfor: 所有人\n---\nx", "lin mum 007 club"),
        ("---\nfor: [007, club]\n---\nx", "007 club"),
        ("---\nfor: family\n---\nx", "mum"),
        ("---\nfor: [林小雨, 家人们]\n---\nx", "lin mum"),
        ("For delivery, call us\nFor pickup only\nCash only", "lin mum 007 club"),
        ("Parking: private\nFor kids: cupcakes", "lin mum 007 club"),
        ("Quiet, private, clean rooms", "lin mum 007 club"),
        ("# Private events\nPrivate: $50 an hour\nFor family, friends and parties we bake", "lin mum 007 club"),
        ("---\ntags: [private events, family]\n---\n仅限堂食\n私人定制蛋糕", "lin mum 007 club"),
        ("---\nfor: mum\ntags: private\n---\nFor family only", "mum"),
        ("---\nfor: close\n---\nx", ""),
        ("---\nfor: nobody\n---\nx", ""),
        ("<!-- only a remark -->", ""),
    ] {
        folder.save("a.txt", note);
        assert_eq!((folder.readers(), folder.faults()), (readers.into(), vec![]), "{note}");
    }
}

#[test]
fn a_front_matter_that_is_nearly_right_hides_the_note_and_names_the_cause() {
    let folder = Folder::new();
    for (note, cause) in [
        ("---\nfor: [lin]\nsecret", "no closing"),
        ("for: [lin]\n---\nsecret", "outside its front matter"),
        ("for [lin]\nsecret", "outside its front matter"),
        ("For: Bob\nsecret", "outside its front matter"),
        ("# Title\n\nA\nB\nC\nD\n---\nfor: bob\n---\nsecret", "outside its front matter"),
        ("A\nB\nC\nD\nsecret\n**For:** lin", "outside its front matter"),
        ("—\nfor：lin\n—\nsecret", "outside its front matter"),
        ("+++\nfor = [\"lin\"]\n+++\nsecret", "outside its front matter"),
        ("--- for: lin ---\nsecret", "outside its front matter"),
        ("<!-- for: lin -->\nsecret", "outside its front matter"),
        ("---\nfor: everyone\n---\nopen\n---\nfor: [lin]\n---\nsecret", "outside its front matter"),
        ("---\nfor: [lin, bob]\n---\nsecret", "`bob` is no listed id"),
        ("仅家人可见\nsecret", "first lines mark it"),
        ("# 钥匙\n（仅员工可见）\nsecret", "first lines mark it"),
        ("只给林小雨看\nsecret", "first lines mark it"),
        ("For family only\nsecret", "first lines mark it"),
        ("**Only for lin and mum**\nsecret", "first lines mark it"),
        ("Staff only: the safe is upstairs", "first lines mark it"),
        ("To: mum\nsecret", "first lines mark it"),
        ("PRIVATE - do not share\nx", "first lines mark it"),
        ("Keys #private\nx", "first lines mark it"),
        ("---\ntags: [private, family]\n---\nx", "`tags` marks it"),
        ("---\ntags:\n  - home\n  - 私密\n---\nx", "`tags` marks it"),
        ("---\nfor: [lin\n---\nsecret", "not a list"),
        ("---\nfor: {lin: yes}\n---\nsecret", "not a list"),
        ("---\nfor: [everyone, !mum ]\n---\nsecret", "not a list"),
        ("---\n# for: [lin]\n---\nsecret", "not a list"),
        ("---\nfor: []\n---\nsecret", "is empty"),
        ("---\nfor:\n---\nsecret", "is empty"),
        ("---\nfor lin\n---\nsecret", "not `key: value`"),
        ("---\nfro: [lin]\n---\nsecret", "`fro` but no `for`"),
        ("---\nprivate: true\n---\nsecret", "`private` but no `for`"),
        ("---\nfor: lin\nFor: everyone\n---\nsecret", "twice"),
        ("---\nfor: everyone\nexcept: lin\n---\nsecret", "`except` has no effect"),
        ("{\\rtf1\\ansi ---\\\nfor: lin", "not plain text"),
        ("-\0-\0-\0\n\0f\0o\0r\0", "not plain text"),
    ] {
        folder.save("a.md", note);
        assert_eq!(folder.readers(), "", "{note}");
        assert!(matches!(&folder.faults()[..], [fault] if fault.contains(cause)), "{note}: {:?}", folder.faults());
    }
}

#[test]
fn a_word_that_is_also_an_id_must_say_which_it_means() {
    let mut folder = Folder::new();
    folder.0.configure("\"club\"", "\"Family\"");
    folder.1 = Config::load(&folder.0.path("config.toml")).unwrap();
    for (name, readers) in [("family", ""), ("id:family", "Family"), ("all:family", "mum")] {
        folder.save("a.md", format!("---\nfor: [{name}]\n---\nx"));
        assert_eq!((folder.readers(), folder.faults().len()), (readers.into(), usize::from(readers.is_empty())));
    }
}

#[test]
fn only_plain_notes_inside_the_folder_count() {
    let folder = Folder::new();
    let ignored = [".a.md", "._b.md", ".trash/c.md", "d.md~", "#e.md#", "f.md.bak", "~$g.txt", "h.pdf"];
    ignored.iter().for_each(|name| folder.save(name, "old"));
    folder.save("shop/prices.markdown", "new");
    folder.save("prices (Zhou's conflicted copy 2026-12-01).md", "old");
    folder.save("huge.txt", "x".repeat((1 << 20) + 1));
    folder.save("gbk.txt", b"\xBA\xC3");
    folder.0.write("key.txt", "outside");
    std::os::unix::fs::symlink("../key.txt", folder.0.path("notes/link.txt")).unwrap();
    std::os::unix::fs::symlink("..", folder.0.path("notes/up")).unwrap();
    assert_eq!(folder.whole("lin"), [["shop/prices.markdown", "new"]]);
    let mut faults = folder.faults();
    faults.sort();
    let causes = [
        "gbk.txt: it is not plain",
        "huge.txt: it is larger than 1 MB",
        "link.txt: it is a link",
        "prices (",
        "up: it is a link",
    ];
    assert!(
        faults.len() == 5 && faults.iter().zip(causes).all(|(fault, cause)| fault.starts_with(cause)),
        "{faults:?}"
    );

    folder.0.configure("folder = \"notes\"", "folder = \".\"");
    assert!(folder.0.complaint(&["status"]).contains("a folder of its own"));
}

#[test]
fn among_many_notes_the_passages_that_answer_come_first() {
    let folder = Folder::new();
    for number in 0..300 {
        folder.save(
            &format!("item-{number}.md"),
            format!("Model K{number} costs {} yuan. 型号 K{number} 的价格。", 1000 + number),
        );
    }
    let filler = "Wipe the tray with a damp cloth every week. ".repeat(40);
    folder.save(
        "manual.md",
        format!("# C1\n## Cleaning\n{filler}\n## 除垢\n用柠檬酸泡二十分钟。\n## Warranty\nTwo years."),
    );
    let rows: String = (0..200).map(|number| format!("| bean{number} | {number} |\n")).collect();
    folder.save("beans.md", format!("| Bean | Yuan |\n|---|---|\n{rows}| geisha | 288 |\n"));
    folder.save("Opening hours.txt", "Nine to six.");
    folder.save("hidden.md", "---\nfor: mum\n---\nK217 K217 costs nothing for you");
    let best = |question| folder.given("lin", question).remove(0).text;
    assert_eq!(best("How much does the k217 cost?"), "Model K217 costs 1217 yuan. 型号 K217 的价格。");
    assert_eq!(best("C1 怎么除垢？"), "# C1\n## 除垢\n用柠檬酸泡二十分钟。");
    assert_eq!(best("when do you open"), "Nine to six.");
    let table = best("geisha?");
    assert!(table.starts_with("| Bean | Yuan |\n|---|---|\n") && table.ends_with("| geisha | 288 |"), "{table}");
    assert!(json!(folder.given("lin", "wipe the tray, costs, bean")).to_string().chars().count() <= 6000);
    let spare = json!(folder.given("lin", "zebra")).to_string();
    assert!((5800..=6000).contains(&spare.chars().count()) && !spare.contains("nothing for you"), "{spare}");
    folder.save("shop.md", "Address: 128 Wensan Road\n# A\nHours: 9 to 8\n# B\nPrices: see the board");
    folder.save("店.md", "地址：文三路\n# 甲\n营业时间：九点起");
    for (question, answer) in
        [("where are you?", "Wensan"), ("when can I come", "9 to 8"), ("你们在哪", "文三路"), ("几点开门", "九点起")]
    {
        let given = folder.given("lin", question);
        assert!(given[..3].iter().any(|excerpt| excerpt.text.contains(answer)), "{question}: {:?}", &given[..3]);
    }
}

#[test]
fn a_change_shows_in_the_very_next_request_and_a_fault_is_told_once() {
    let mut story = knowing("").start();
    save(&story, "a.md", "---\nfor: lin\n---\n一");
    save(&story, "b.md", "二");
    assert_eq!(sources_for(&mut story, LIN), ["a.md", "b.md"]);
    save(&story, "a.md", "---\nfor: sam\n---\n一");
    fs::remove_file(story.folder().join("notes/b.md")).unwrap();
    assert!(sources_for(&mut story, LIN).is_empty());
    assert_eq!((sources_for(&mut story, SAM), story.alerts()), (vec!["a.md".into()], vec![]));
    save(&story, "a.md", "---\nfor: [sam, bob]\n---\n一");
    assert!(sources_for(&mut story, SAM).is_empty());
    story.kill();
    story.wait(60);
    assert_eq!(story.alerts(), ["knowledge-unusable"]);
}

#[test]
fn a_note_does_not_pass_to_the_next_holder_of_an_id() {
    let story = knowing("");
    save(&story, "a.md", "---\nfor: lin\n---\n一");
    let mut story = story.start();
    story.configure("id = \"lin\"", "id = \"xiaoyu\"");
    assert!(sources_for(&mut story, LIN).is_empty());
    story.configure("id = \"sam\"", "id = \"Lin\"");
    assert!(sources_for(&mut story, SAM).is_empty());
    assert_eq!(story.alerts(), ["knowledge-unusable"; 2]);
    save(&story, "a.md", "---\nfor: lin\n---\n一");
    assert_eq!(sources_for(&mut story, SAM), ["a.md"]);
}

#[test]
fn a_figure_goes_only_while_a_note_for_this_person_has_it() {
    const TEXT: &str = "除垢剂 68 元，售后电话 139 1234 5678。";
    let mut story = knowing("");
    story.script(|_, _| reply(TEXT));
    let mut story = story.start();
    for number in 0..150 {
        save(
            &story,
            &format!("{number}.md"),
            &format!("第{number}款滤纸是圆形的，适合大多数手冲壶，包装里附有一张说明卡片。"),
        );
    }
    save(&story, "shop.md", "---\nfor: lin\n---\n除垢剂 68 元。\n售后电话 13912345678。");
    for chat in [SAM, LIN] {
        story.says(chat, "除垢剂怎么卖");
        story.wait(40);
    }
    assert_eq!((story.delivered(), story.fate(1)), (vec![(LIN, TEXT.into())], "gate"));

    // It is narrowed while the agent writes.
    let note = story.folder().join("notes/shop.md");
    story.script(move |context, _| {
        assert!(context.known.notes[0].text.contains("13700001111"));
        fs::write(&note, "---\nfor: sam\n---\n仓库电话 13700001111").unwrap();
        reply("仓库电话是 13700001111。")
    });
    save(&story, "shop.md", "仓库电话 13700001111");
    story.says(LIN, "仓库电话是多少");
    story.wait(40);
    assert_eq!((story.delivered().len(), story.fate(3)), (1, "gate"));
}

#[test]
fn review_holds_a_draft_that_a_note_backs() {
    let mut story = knowing("");
    story.configure("mode = \"auto\"", "mode = \"review\"");
    story.script(|_, _| reply("除垢剂 68 元。"));
    let mut story = story.start();
    save(&story, "shop.md", "除垢剂 68 元。");
    story.says(LIN, "除垢剂怎么卖");
    story.wait(40);
    assert_eq!((story.delivered(), story.fate(1)), (vec![], "approval"));
}

#[test]
fn a_hosted_agent_gets_placeholders_and_the_reply_has_the_values() {
    let answer = json!({"action": "reply", "text": "售后电话是 [PHONE_1]。"}).to_string();
    let server = serve(vec![completion(answer, "stop")]);
    let agent = format!("agents.default = {{ kind = \"openai\", url = \"{}\", model = \"m\" }}\n", server.url);
    let phone = Phone::with(&format!("{BASE}{agent}{PEOPLE}{IMESSAGE}"));
    fs::create_dir(phone.home.path("notes")).unwrap();
    phone.home.write("notes/shop.md", "售后电话 13912345678");
    phone.friend_says("售后找谁");
    let request = server.bodies()[0].to_string();
    assert!(request.contains("售后电话 [PHONE_1]") && !request.contains("13912345678"), "{request}");
    assert!(phone.sent_to(LINS_NUMBER)[0].starts_with("售后电话是 13912345678。"));
}

#[test]
fn check_draft_an_external_agent_and_doctor_see_the_notes() {
    let phone = Phone::with(&format!("{BASE}agents.default.kind = \"external\"\n{PEOPLE}{IMESSAGE}"));
    let home = &phone.home;
    assert!(phone.answer().contains("the folder of notes is not used"), "{}", phone.answer());
    fs::create_dir(home.path("notes")).unwrap();
    home.write("notes/shop.md", "---\nfor: friend\n---\n售后电话 13912345678");
    home.write("notes/林小雨.md", "---\nfor: 小林\n---\n生日礼物");
    assert_eq!(["lin", "mum"].map(|id| home.json(&["check-draft", id, "售后电话 13912345678"]).0), [0, 3]);
    phone.friend_says("售后找谁");
    assert!(phone.sent_to(crate::phone::OWN).concat().contains("the note `林小雨.md` is hidden"));
    assert!(!home.read("data/understudy.log").contains('林'));
    let request = home.json(&["external", "load", "1"]).1.remove(0);
    let saved = request["notes"][0]["saved"].as_str().unwrap();
    assert_eq!(request["notes"], json!([{"text": "售后电话 [PHONE_1]", "source": "shop.md", "saved": saved}]));
    let modified = jiff::Timestamp::try_from(fs::metadata(home.path("notes/shop.md")).unwrap().modified().unwrap());
    assert_eq!(saved.parse::<jiff::Timestamp>().unwrap().as_second(), modified.unwrap().as_second());
    let mut checks = home.json(&["doctor"]).1;
    checks.retain(|check| check["check"].as_str().unwrap().starts_with("note"));
    let found: Vec<Value> = checks.iter().map(|check| json!([check["check"], check["ok"], check["detail"]])).collect();
    let hidden = json!(["note `林小雨.md`", false, "`小林` is no listed id, no relationship and not `everyone`"]);
    assert_eq!(found, [json!(["notes", true, "1 in use, of which 0 for everyone"]), hidden]);
}

#[test]
fn remember_needs_an_audience_and_repeats_it() {
    let phone = Phone::with(&format!("{BASE}{COMMAND_AGENT}{PEOPLE}{IMESSAGE}"));
    phone.types("/remember the shop opens at nine");
    assert!(phone.answer().contains("Not done") && phone.answer().contains("/remember everyone"), "{}", phone.answer());
    assert!(!phone.home.path("notes").exists());
    phone.types("/记住 家人：钥匙在花盆下");
    assert!(phone.answer().contains("each person listed as family. At present that is mum."), "{}", phone.answer());
    phone.types("/remember Lin, 007 the shop opens at nine");
    assert!(phone.answer().contains("Who can see it: 林小雨 (lin), 007."), "{}", phone.answer());
    phone.friend_says("几点开门");
    let notes = &phone.home.requests()[0]["notes"];
    assert_eq!((notes.as_array().unwrap().len(), &notes[0]["text"]), (1, &json!("the shop opens at nine")));
    let count = || fs::read_dir(phone.home.path("notes")).unwrap().count();
    assert_eq!(count(), 2);
    phone.types("/记住 朋友们：周六有新品");
    assert!(phone.answer().contains("周六有新品") && count() == 3, "{}", phone.answer());
    phone.types("/remember undo");
    assert!(phone.answer().contains("Taken back") && count() == 2, "{}", phone.answer());
    phone.types("/记住 撤销");
    assert!(phone.answer().contains("Not done") && count() == 2, "{}", phone.answer());
    phone.types("/remember neighbours: bins go out on Monday");
    assert!(phone.answer().contains("“neighbours” is nobody listed"), "{}", phone.answer());
    let log = phone.home.read("data/understudy.log");
    assert!(!log.contains("周六有新品") && !log.contains("neighbours"), "{log}");
    phone.friend_says("有新品吗");
    assert_eq!(phone.home.requests().last().unwrap()["notes"].as_array().unwrap().len(), 1);
}

#[test]
fn remember_never_takes_a_wider_audience_than_was_meant() {
    use understudy::internal::domain::knowledge::audience::{Audience, Name::*};
    use understudy::internal::domain::phone::{Known, PhoneCommand, Usage, parse};

    let now = "2026-12-24T21:30:10+08:00[+08:00]".parse().unwrap();
    let known = Known { people: &[("lin", "林小雨"), ("sam", "Sam")], codes: &[], typed_at: &now };
    let (lin, family) = (|| Id("lin".into()), || Those(Relationship::Family));
    for (typed, names, text) in [
        ("/remember everyone We open at 9:30", vec![Everyone], "We open at 9:30"),
        ("／Remember ALL: friends get a discount", vec![Everyone], "friends get a discount"),
        ("/记住所有人 周一休息", vec![Everyone], "周一休息"),
        ("/记住 林小雨、家人，周六聚餐", vec![lin(), family()], "周六聚餐"),
        ("/remember for lin and family: one\ntwo", vec![lin(), family()], "one\ntwo"),
        ("/remember lin The key is under the pot", vec![lin()], "The key is under the pot"),
        ("/remember everyone deliveries are free", vec![Everyone], "deliveries are free"),
        ("/remember everyone Closed on Mondays", vec![Everyone], "Closed on Mondays"),
        ("/remember lin: is welcome any time", vec![lin()], "is welcome any time"),
        ("/记住 所有人 会员打九折", vec![Everyone], "会员打九折"),
        ("/remember lin, Bob has the key", vec![lin()], "Bob has the key"),
        ("/remember close friends I have moved", vec![Those(Relationship::Close)], "I have moved"),
    ] {
        assert_eq!(parse(typed, &known), Some(PhoneCommand::Remember { audience: Audience(names), text: text.into() }));
    }
    let unclear = [
        "/remember",
        "/remember lin",
        "/remember sam is a difficult customer, be careful",
        "/remember Sam owes me $40",
        "/remember sam haggles over everything",
        "/remember sam cancelled twice",
        "/remember Sam doesn’t pay",
        "/remember sam never pays",
        "/remember Sam's",
        "/remember friends get a discount",
        "/记住 林小雨 欠我四十块",
        "/记住 林小雨，很难缠",
        "/记住 林小雨 离婚了",
        "/remember all friends get a discount",
        "/remember everyone except sam: a party",
        "/记住 所有人 除了林小雨 周六聚会",
        "/记住 大家都不知道我辞职了",
    ];
    for (typed, name) in
        [("/remember bob the key", "bob"), ("/remember lin,bob the key", "bob"), ("/记住 邻居：你好", "邻居")]
    {
        assert_eq!(parse(typed, &known), Some(PhoneCommand::UnknownAudience(name.into())));
    }
    for typed in unclear {
        assert_eq!(parse(typed, &known), Some(PhoneCommand::NearMiss(Usage::Remember)), "{typed}");
    }
    assert_eq!(["remember family dinner", "记住 家人 生日"].map(|note| parse(note, &known)), [None, None]);
}

#[test]
#[ignore = "needs the recogniser"]
fn init_writes_an_example_that_says_who_can_see_it_and_adopts_no_other_notes() {
    let home = Home::new("");
    let init = |language| {
        fs::remove_file(home.path("config.toml")).unwrap();
        home.json(&["init", "--owner", "Zhou", "--agent", "Ada", "--language", language]);
        Config::load(&home.path("config.toml")).unwrap().knowledge.notes
    };
    for (language, says) in [("en", "Who can see this note: everyone"), ("zh", "谁能看到这条笔记")] {
        let given = init(language).unwrap().choose(
            Reader { id: "new", group: true, relationship: None, passed_on: None },
            &[],
            6000,
            &TimeZone::UTC,
        );
        assert!(home.read("notes/example.md").contains(says));
        assert!(given[0].text.starts_with("Ada") && given[0].text.lines().count() == 1, "{given:?}");
        assert!(init(language).is_none());
        fs::remove_dir_all(home.path("notes")).unwrap();
    }
}

#[test]
fn the_demo_answers_from_a_note() {
    let (stage, tally) = demo::play(Eyes::Perfect, false).unwrap();
    let delivered = stage.world.lock().client.delivered.clone();
    assert!(delivered.iter().any(|(_, text)| text.starts_with("The studio is at 18 Harbour Road.")), "{delivered:?}");
    assert_eq!(tally.duplicates + tally.misaddressed, 0);
}

#[test]
fn a_private_folder_hides_its_notes_unless_they_say_who_they_are_for() {
    let folder = Folder::new();
    for name in ["Private/a.md", "home/私密/b.txt", "private-notes.md", "private events/c.md"] {
        folder.save(name, "x");
    }
    folder.save("Private/d.md", "---\nfor: lin\n---\ny");
    assert_eq!(folder.whole("lin"), [["Private/d.md", "y"], ["private events/c.md", "x"]]);
    assert_eq!(folder.faults().iter().filter(|fault| fault.contains("folder or name marks it")).count(), 3);
}

#[test]
fn try_takes_a_display_name_and_warns_of_notes_as_doctor_does() {
    let home = Home::new(&format!("{BASE}{COMMAND_AGENT}{PEOPLE}{IMESSAGE}"));
    let warnings = || {
        let line = home.json(&["try", "林小雨", "在吗"]).1.remove(0);
        assert_eq!(line["person"], "lin");
        line["warnings"].as_array().unwrap().clone()
    };
    assert!(warnings()[0]["detail"].as_str().unwrap().contains("cannot be read"));
    fs::create_dir(home.path("notes")).unwrap();
    home.write("notes/a.md", "For family only\nx");
    home.write("notes/shop.md", "Open at nine");
    home.write("notes/wifi.md", "The wifi password is cake2024");
    let found: Vec<Value> =
        warnings().iter().map(|check| json!([check["check"], check["condition"] == "degraded"])).collect();
    assert_eq!(found, [json!(["note `a.md`", false]), json!(["note `wifi.md`", true])]);
    assert_eq!(home.json(&["search", "x", "林小雨"]).0, 0);

    home.configure("id = \"mum\",", "id = \"mum\", name = \"林小雨\",");
    assert!(home.complaint(&["try", "林小雨", "在吗"]).contains("(`lin`, `mum`)"));
    home.configure("id = \"007\",", "id = \"007\", name = \"James\",");
    home.configure("knowledge.folder", "knowledge.busy_for = \"James\"\nknowledge.folder");
    assert!(home.complaint(&["status"]).contains("write the id that you mean (`007`)"));
}
