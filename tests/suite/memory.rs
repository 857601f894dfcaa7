//! What is remembered, what an agent is shown of it, and erasing it.

use serde_json::json;
use understudy::internal::domain::ids::{FactId, TurnId};
use understudy::internal::engine::{Command, Correction};
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::system::clock::Clock;

use crate::story::{LIN, REPLIES, SAM, Story, reply};

/// Its agent notes each message as a fact about where the person lives, and invents one more.
fn remembering() -> Story {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|context, count| {
        let said = &context.new_messages[0];
        let answer = json!({
            "action": "reply", "text": REPLIES[count], "summary": format!("说过：{}", said.text),
            "facts": [{"topic": "city", "text": said.text, "message": said.id}, {"text": "欠老周钱", "message": 9999}],
            "state": {"goal": "约时间", "promises": ["去问老周"]}, "reading": {"emotion": "开心"},
        });
        Ok(serde_json::from_value(answer).unwrap())
    });
    story.says(LIN, "我搬到苏州啦");
    story.go();
    story
}

#[test]
fn summary_facts_and_state_carry_over_to_the_next_turn() {
    let mut story = remembering();
    story.says(LIN, "现在住在南京");
    story.go();
    let asked = story.asked();
    assert!(
        asked[0].summary.contains("我搬到苏州啦")
            && asked[0].now == "2026-12-24T22:32:12+08:00"
            && asked[0].weekday == "Thursday",
        "{:?}",
        asked[0]
    );
    assert_eq!(
        (asked[1].summary.as_str(), asked[1].state.promises.clone()),
        ("说过：我搬到苏州啦", vec!["去问老周".to_owned()])
    );
    assert_eq!(asked[1].facts.iter().map(|fact| fact.text.as_str()).collect::<Vec<_>>(), ["我搬到苏州啦"]);
    let steps: Vec<String> =
        story.store().ledger_of(TurnId(1)).unwrap().iter().map(|row| format!("{} {}", row.step, row.actor)).collect();
    assert!(steps.contains(&"reading manual".into()) && steps.contains(&"fact-refused machine".into()));
    assert!(
        story.store().facts("lin").unwrap().iter().all(|fact| fact.disputed)
            && story.alerts() == ["memory-contradiction"]
    );
}

#[test]
fn a_fact_may_not_cite_someone_elses_message() {
    let mut story = remembering();
    let lins = story.store().messages_of(TurnId(1)).unwrap()[0].id;
    story.script(move |_, _| {
        Ok(serde_json::from_value(
            json!({"action": "reply", "text": "Noted.", "facts": [{"text": "lives in Suzhou", "message": lins}]}),
        )
        .unwrap())
    });
    story.says(SAM, "Where does Lin live?");
    story.go();
    assert!(story.fate(2) == "answered" && story.store().facts("sam").unwrap().is_empty());
}

#[test]
fn the_owners_corrections_reach_the_agent() {
    let mut story = remembering();
    let correction = Correction {
        add_facts: vec!["对花生过敏".into()],
        remove_facts: vec![FactId(1)],
        relations: vec![("sam".into(), Some("表姐".into()))],
        ..Correction::default()
    };
    story.order(Command::Correct { person: "lin".into(), correction }).unwrap();
    story.says(LIN, "周六有空吗");
    story.go();
    let context = &story.asked()[1];
    assert_eq!(
        (context.facts.len(), context.facts[0].text.as_str(), context.relations[0].relation.as_str()),
        (1, "对花生过敏", "表姐")
    );
}

#[test]
fn forget_leaves_no_trace_on_disk_and_the_chat_still_works() {
    let mut story = remembering();
    assert!(story.disk_holds("苏州"));
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(!story.disk_holds("开心"));
    story.says(LIN, "周六有空吗");
    story.go();
    assert!(["苏州", REPLIES[0]].iter().all(|text| !story.disk_holds(text)));
    assert_eq!((story.recipients(), story.asked()[1].history.len(), story.fate(1)), (vec![LIN, LIN], 0, "answered"));
}

#[test]
fn old_text_expires() {
    let mut story = Story::started(Eyes::Perfect);
    story.config += "[memory]\nkeep = \"2d\"\n";
    story.kill();
    story.says(LIN, "我搬到苏州啦");
    story.go();
    story.skip(86_400);
    assert!(story.disk_holds("苏州"));
    story.skip(2 * 86_400);
    story.says(LIN, "周六有空吗");
    story.go();
    assert!(!story.disk_holds("苏州") && story.recipients() == [LIN, LIN]);
}

#[test]
fn numbers_are_redacted_for_an_agent_that_is_not_local_and_restored_in_its_draft() {
    for (agent, shown) in [
        ("kind = \"command\", command = \"x\"", "[PHONE_1]"),
        ("kind = \"command\", command = \"x\", local = true", "13912345678"),
    ] {
        let mut story = Story::started(Eyes::Perfect);
        story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", agent);
        story.script(move |_, count| reply(&format!("{}{shown}", ["记下了：", "我会请他回拨这个号码 "][count])));
        for text in ["我换号了 13912345678", "让他打13912345678"] {
            story.says(LIN, text);
            story.go();
        }
        assert_eq!(story.asked()[1].new_messages[0].text, format!("让他打{shown}"));
        assert_eq!(serde_json::to_string(&story.asked()).unwrap().contains("13912345678"), !shown.starts_with('['));
        assert_eq!(story.delivered()[0], (LIN, "记下了：13912345678".into()));
    }
}

fn on_both_channels() -> (Story, MessagesApp) {
    let mut story = Story::new(Eyes::Perfect);
    let messages = MessagesApp::open(&story.folder().join("chat.db")).unwrap();
    story.configure("id = \"lin\"", "id = \"lin\"\nimessage = \"+8613800000000\"");
    story.config += "[imessage]\ndb = \"chat.db\"\nosascript = \"osascript\"\n";
    crate::imessage::install_osascript(story.folder());
    (story.start(), messages)
}

#[test]
#[ignore = "needs python3"]
fn one_person_on_both_channels_at_once_hears_one_story() {
    let (mut story, messages) = on_both_channels();
    messages.add("+8613800000000", false, "我订了湖滨小馆", story.world.now()).unwrap();
    story.says(LIN, "我订的是哪家来着");
    story.go();
    let asked = story.asked();
    let [first, second] = &asked[..] else { panic!("{} drafts", asked.len()) };
    assert!(second.history.iter().any(|entry| entry.text == REPLIES[0] && entry.channel == first.channel));
    let on_wechat = asked.iter().find(|context| context.channel == "wechat").unwrap();
    assert!(
        on_wechat
            .history
            .iter()
            .any(|entry| entry.text == "我订了湖滨小馆" && entry.channel == "imessage" && !entry.approximate)
    );
    assert!(on_wechat.new_messages[0].approximate);
    assert_eq!((story.recipients(), crate::imessage::sent_through(story.folder()).len()), (vec![LIN], 1));
}

#[test]
fn with_no_mapping_or_no_database_the_other_channel_adds_and_blocks_nothing() {
    let (mut story, messages) = on_both_channels();
    messages.add("+8613911111111", false, "别人的事", story.world.now()).unwrap();
    story.go();
    drop(messages);
    std::fs::remove_file(story.folder().join("chat.db")).unwrap();
    story.says(SAM, "Are the slides ready?");
    story.go();
    assert!(story.recipients() == [SAM] && !story.disk_holds("别人的事"));
    assert!(story.status().channels[1].health.detail.contains("does not exist"));
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn the_demo_uses_on_wechat_what_was_told_on_imessage() {
    let (stage, tally) = understudy::internal::sim::demo::play(Eyes::Pixels, false).unwrap();
    assert_eq!(json!(tally), json!({"received": 6, "sent": 5, "duplicates": 0, "misaddressed": 0}));
    assert!(stage.world.lock().client.delivered.iter().any(|(_, text)| text.contains("湖滨小馆")));
}

#[test]
fn forget_reaches_what_they_said_in_a_group() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.says_in_group(group, "阿杰", "今天真热");
    story.says_in_group(group, "林小雨", "@小凝 我搬到苏州啦");
    story.go();
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(story.recipients() == [group] && !story.disk_holds("苏州") && story.disk_holds("今天真热"));
}

/// Its agent is not local, so numbers get placeholders.
fn with_a_number_in_a_group(more: &str) -> (Story, usize) {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", "kind = \"command\", command = \"x\"");
    let group = story.group("team", "售后群");
    story.config += more;
    let mut story = story.start();
    story.says_in_group(group, "林小雨", "@小凝 我换号了 13912345678");
    story.go();
    assert!(story.asked()[0].new_messages[0].text.ends_with("[PHONE_1]") && story.disk_holds("13912345678"));
    (story, group)
}

#[test]
fn forget_erases_a_number_written_in_a_group_and_its_placeholder_is_not_used_again() {
    let (mut story, group) = with_a_number_in_a_group("");
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    assert!(!story.disk_holds("13912345678"));
    story.says_in_group(group, "阿杰", "@小凝 我的号码是 13700001111");
    story.go();
    assert!(story.asked()[1].new_messages[0].text.ends_with("[PHONE_2]"));
}

#[test]
fn a_number_expires_with_its_message_while_the_chat_goes_on() {
    let (mut story, group) = with_a_number_in_a_group("[memory]\nkeep = \"2d\"\n");
    story.skip(86_400);
    story.says_in_group(group, "阿杰", "今天真热");
    story.go();
    story.skip(86_400 + 7200);
    assert!(!story.disk_holds("13912345678") && story.disk_holds("今天真热"));
}

#[test]
fn forget_closes_their_open_turn_in_a_group() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    story.configure("settle = \"2s\"", "settle = \"60s\"");
    let mut story = story.start();
    story.says_in_group(group, "林小雨", "@小凝 我搬到苏州啦");
    story.run_for(std::time::Duration::from_secs(10)).unwrap();
    assert_eq!(story.fate(1), "settle");
    story.order(Command::Forget { person: "lin".into() }).unwrap();
    story.go();
    assert_eq!((story.fate(1), story.asked().len(), story.recipients()), ("dismissed", 0, vec![]));
}
