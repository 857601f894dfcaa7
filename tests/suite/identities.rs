//! What is stored follows its handles through an edit of the ids, and a reused id inherits nothing.

use std::time::Duration;

use serde_json::{Value, json};
use understudy::internal::config::Config;
use understudy::internal::domain::policy::Relationship;
use understudy::internal::engine::Event;
use understudy::internal::sim::stage::Eyes;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, Home};
use crate::story::{LIN, REPLIES, SAM, Story};

/// Lin's second chat, which is listed only in some stories.
const WORK: usize = 3;
const NUMBER: &str = "13912345678";

/// How an edit reaches the daemon.
#[derive(Clone, Copy)]
enum Way {
    Saved,
    Restarted,
}

const WAYS: [Way; 2] = [Way::Saved, Way::Restarted];

fn person(id: &str, names: &[&str]) -> String {
    format!("[[people]]\nid = \"{id}\"\nwechat = {}\nprofile = \"朋友\"\nrelationship = \"friend\"\n", json!(names))
}

impl Story {
    /// Replaces the whole list.
    fn relist(&mut self, way: Way, entries: &[String]) {
        self.config = format!("{}{}", self.config.split("[[").next().unwrap(), entries.concat());
        match way {
            Way::Restarted => self.configure("", ""),
            Way::Saved => {
                let config = Config::parse(self.config.as_bytes(), self.folder()).unwrap();
                self.events().unwrap().send(Event::ConfigSaved(Ok(config.into())));
            }
        }
        self.tick().unwrap();
    }

    fn talks(&mut self, chat: usize, text: &str) {
        self.skip(120);
        self.says(chat, text);
        self.wait(10);
    }

    fn facts_of(&self, id: &str) -> Vec<String> {
        self.store().facts(id).unwrap().into_iter().map(|fact| fact.text).collect()
    }
}

/// Lin, under these names, and Sam have each said one thing, which the agent keeps as a fact and as the summary.
fn acquainted(names: &[&str]) -> Story {
    let mut story = Story::new(Eyes::Perfect);
    assert_eq!(story.chat("小雨工作号", None), WORK);
    story.configure("wechat = \"林小雨\"", &format!("wechat = {}", json!(names)));
    let mut story = story.start();
    story.script(|context, count| {
        let said = &context.new_messages[0];
        let text = if said.text.contains("号码") { NUMBER } else { REPLIES[count % REPLIES.len()] };
        let (facts, summary) = (json!([{"text": said.text, "message": said.id}]), &said.text);
        Ok(serde_json::from_value(json!({"action": "reply", "text": text, "summary": summary, "facts": facts}))
            .unwrap())
    });
    story.talks(LIN, &format!("苏州{NUMBER}"));
    story.talks(SAM, "我住在南京");
    assert_eq!(story.recipients(), [LIN, SAM]);
    story
}

fn pause(story: &mut Story, id: &str) {
    story.tell(json!({"command": "pause", "person": id})).unwrap();
}

#[test]
fn a_renamed_id_keeps_its_pause_history_facts_and_relations() {
    for way in WAYS {
        let mut story = acquainted(&["林小雨"]);
        story
            .tell(json!({"command": "correct", "person": "lin", "correction": {"relations": [["sam", "表姐"]]}}))
            .unwrap();
        pause(&mut story, "lin");
        story.relist(way, &[person("rain", &["林小雨"]), person("sam", &["Sam"])]);
        story.talks(LIN, "周六有空吗");
        assert_eq!((story.fate(3), story.status().paused_people), ("paused", vec!["rain".into()]));
        story.tell(json!({"command": "resume", "person": "rain"})).unwrap();
        story.wait(10);
        let context = story.asked().pop().unwrap();
        assert!(context.history.iter().any(|entry| entry.text.contains("苏州")) && context.summary.contains("苏州"));
        assert_eq!((context.facts.len(), context.relations[0].person.as_str()), (1, "rain"));
        assert_eq!((story.recipients(), story.alerts()), (vec![LIN, SAM, LIN], vec![]));

        assert!(story.tell(json!({"command": "forget", "person": "lin"})).is_err());
        story.tell(json!({"command": "forget", "person": "rain"})).unwrap();
        assert!(!story.disk_holds("苏州") && story.disk_holds("南京"));
    }
}

#[test]
fn a_settling_turn_and_an_edit_go_out_under_the_new_id() {
    for way in WAYS {
        let mut story = Story::new(Eyes::Perfect);
        story.configure("settle = \"2s\"", "settle = \"300s\"");
        story.configure("id = \"sam\"", "id = \"sam\"\nmode = \"review\"");
        let mut story = story.start();
        story.says(SAM, "周日有空吗");
        story.wait(310);
        pause(&mut story, "sam");
        story.tell(json!({"command": "edit", "turn": 1, "version": 0, "text": "周日可以"})).unwrap();
        story.says(LIN, "周六有空吗");
        story.run_for(Duration::from_secs(60)).unwrap();
        assert_eq!(story.fate(2), "settle");
        story.relist(way, &[person("rain", &["林小雨"]), person("samuel", &["Sam", "小雨工作号"])]);
        story.wait(310);
        story.tell(json!({"command": "resume", "person": "samuel"})).unwrap();
        story.wait(60);
        assert_eq!(story.delivered(), [(LIN, REPLIES[1].into()), (SAM, "周日可以".into())]);
    }
}

#[test]
fn two_ids_can_swap() {
    for way in WAYS {
        let mut story = acquainted(&["林小雨"]);
        pause(&mut story, "lin");
        story.relist(way, &[person("sam", &["林小雨"]), person("lin", &["Sam"])]);
        story.talks(LIN, "周六有空吗");
        story.talks(SAM, "周日有空吗");
        assert_eq!((story.recipients(), story.status().paused_people), (vec![LIN, SAM, SAM], vec!["sam".into()]));
        assert!(story.last_request().contains("南京") && !story.last_request().contains("苏州"));
    }
}

#[test]
fn a_moved_handle_takes_its_chat_its_facts_and_the_pause_and_nothing_else() {
    for way in WAYS {
        let mut story = acquainted(&["林小雨", "小雨工作号"]);
        story.talks(WORK, "我调到宁波啦");
        pause(&mut story, "lin");
        story.relist(way, &[person("lin", &["林小雨"]), person("sam", &["Sam", "小雨工作号"])]);
        assert_eq!(story.status().paused_people, ["lin", "sam"]);
        assert_eq!(
            (story.heard("sam"), story.facts_of("sam")),
            (vec!["我住在南京".into(), "我调到宁波啦".into()], story.heard("sam"))
        );
        for (id, chat, own, others) in [("lin", LIN, "苏州", "宁波"), ("sam", SAM, "宁波", "苏州")] {
            story.tell(json!({"command": "resume", "person": id})).unwrap();
            story.talks(chat, "周六有空吗");
            assert!(story.last_request().contains(own) && !story.last_request().contains(others), "{id}");
        }
    }
}

#[test]
fn a_split_drops_a_draft_that_was_written_from_the_shared_history() {
    let mut story = acquainted(&["林小雨", "小雨工作号"]);
    story.configure("\"auto\"", "\"review\"");
    story.talks(WORK, "周六有空吗");
    assert!(story.fate(3) == "approval" && story.last_request().contains("苏州"));
    story.relist(Way::Saved, &[person("rain", &["林小雨"]), person("desk", &["小雨工作号"])]);
    story.wait(60);
    assert_eq!((story.turn(3).draft_text(), story.turn(3).party), (REPLIES[3], "desk".into()));
    assert!(!story.last_request().contains("苏州") && story.facts_of("rain").len() == 1);
}

#[test]
fn a_merge_keeps_both_histories_and_either_pause() {
    for id in ["lin", "sam", "both"] {
        let mut story = acquainted(&["林小雨"]);
        story
            .tell(json!({"command": "correct", "person": "lin", "correction": {"relations": [["sam", "表姐"]]}}))
            .unwrap();
        pause(&mut story, "sam");
        story.relist(Way::Saved, &[person(id, &["林小雨", "Sam"])]);
        assert_eq!((story.heard(id).len(), story.facts_of(id).len()), (2, 2));
        assert_eq!((story.status().paused_people, story.store().relations(id).unwrap().len()), (vec![id.into()], 0));
        story.tell(json!({"command": "forget", "person": id})).unwrap();
        assert!(!story.disk_holds("苏州") && !story.disk_holds("南京"));
    }
}

#[test]
fn a_rename_in_two_steps_keeps_everything_even_if_the_id_was_reused_between() {
    for between in [vec![], vec![person("lin", &["小雨工作号"])]] {
        let mut story = acquainted(&["林小雨"]);
        pause(&mut story, "lin");
        story.relist(Way::Saved, &between);
        story.skip(60);
        story.relist(Way::Restarted, &[between, vec![person("rain", &["林小雨"])]].concat());
        assert_eq!((story.heard("rain"), story.facts_of("rain").len()), (vec![format!("苏州{NUMBER}")], 1));
        assert_eq!(story.status().paused_people, ["rain"]);
    }
}

#[test]
fn a_group_inherits_nothing_from_a_person_of_its_id() {
    for way in WAYS {
        let mut story = acquainted(&["林小雨"]);
        pause(&mut story, "lin");
        let group = story.chat("售后群", Some(7));
        story.relist(
            way,
            &["[[groups]]\nid = \"lin\"\nwechat = \"售后群\"\nprofile = \"群\"\nmention = \"@小凝\"\n".into()],
        );
        story.skip(120);
        story.skip(120);
        story.says_in_group(group, "阿杰", "@小凝 周六开会吗");
        story.wait(10);
        assert!(story.recipients() == [LIN, SAM, group] && !story.last_request().contains("苏州"));
        let refusal = story.tell(json!({"command": "correct", "person": "lin", "correction": {"same_as": "lin~1"}}));
        assert!(refusal.unwrap_err().to_string().contains("a person and a group"));

        story.tell(json!({"command": "forget", "person": "lin"})).unwrap();
        assert!(story.disk_holds("苏州") && story.status().alerts[0].detail.contains("`lin~1`"));
        story.tell(json!({"command": "forget", "person": "lin~1"})).unwrap();
        assert!(!story.disk_holds("苏州"));
    }
}

#[test]
fn wholly_new_handles_get_the_history_only_on_the_owners_word() {
    for way in WAYS {
        let mut story = acquainted(&["林小雨"]);
        story.relist(way, &[person("lin", &["小雨工作号"]), person("sam", &["Sam"])]);
        let alert = story.status().alerts.remove(0);
        assert!(alert.detail.contains("`understudy people lin --same-as lin~1`"), "{alert:?}");
        story.skip(120);
        story.talks(WORK, "我的号码是多少");
        assert!(story.fate(3) == "gate" && story.recipients() == [LIN, SAM] && !story.last_request().contains("苏州"));

        let same_as = |former| json!({"command": "correct", "person": "lin", "correction": {"same_as": former}});
        assert!(story.tell(same_as("sam")).is_err() && story.tell(same_as("lin~2")).is_err());
        story.tell(same_as("lin~1")).unwrap();
        story.tell(json!({"command": "resolve", "turn": 3, "resolution": "retry"})).unwrap();
        story.wait(10);
        assert_eq!(story.delivered().pop(), Some((WORK, NUMBER.into())));
    }
}

#[test]
fn forget_reaches_what_was_set_aside_from_the_same_id() {
    let mut story = acquainted(&["林小雨"]);
    story.relist(Way::Saved, &[person("lin", &["小雨工作号"])]);
    story.tell(json!({"command": "forget", "person": "lin"})).unwrap();
    assert!(!story.disk_holds("苏州") && !story.disk_holds("林小雨") && story.disk_holds("南京"));
}

#[test]
fn a_second_handle_shares_the_history_with_no_question() {
    let mut story = acquainted(&["林小雨"]);
    story.relist(Way::Saved, &[person("lin", &["小雨工作号", "林小雨"])]);
    story.skip(120);
    story.talks(WORK, "周六有空吗");
    assert!(
        story.recipients() == [LIN, SAM, WORK] && story.last_request().contains("苏州") && story.alerts().is_empty()
    );
}

#[test]
fn once_there_is_a_signer_moving_a_handle_changes_no_relationship() {
    let family = |id, names: &[&str]| person(id, names).replace("friend", "family");
    for entries in [
        vec![family("rain", &["林小雨"])],
        vec![family("rain", &["林小雨"]), person("lin", &["小雨工作号"])],
        vec![family("rain", &["林小雨", "妈妈"])],
    ] {
        let mut story = Story::new(Eyes::Perfect);
        std::fs::write(story.folder().join("allowed_signers"), "").unwrap();
        story.relist(Way::Restarted, &[person("lin", &["林小雨", "小雨工作号"]), family("mum", &["妈妈"])]);
        story.relist(Way::Restarted, &entries);
        let proposals: Vec<_> = story.status().proposals.into_iter().map(|open| (open.person, open.to)).collect();
        assert_eq!(story.store().relationship("rain").unwrap().0, Some(Relationship::Friend));
        assert_eq!(proposals, [("rain".into(), Relationship::Family)]);
    }
}

fn texts(home: &Home, id: &str) -> Vec<Value> {
    home.json(&["history", id]).1.into_iter().map(|mut line| line["text"].take()).collect()
}

#[test]
#[ignore = "needs python3"]
fn commands_go_by_the_edited_ids_before_any_daemon_has_seen_them() {
    let home = bridged(COMMAND_AGENT);
    says(&home, 1, &format!("苏州{NUMBER}"));
    assert_eq!((home.once(), home.json(&["pause", "lin"]).0), (0, 0));
    let (told, listed) = (texts(&home, "lin"), home.read("config.toml"));
    let stored = || std::fs::read(home.path("data/understudy.db")).unwrap();
    let before = stored();

    home.configure("id = \"lin\"", "id = \"rain\"");
    assert_eq!((texts(&home, "rain"), &home.status()["paused_people"]), (told.clone(), &json!(["rain"])));
    assert!(home.complaint(&["history", "lin"]).contains("has the id `lin`"));

    home.write("config.toml", listed.replace("files = \"lin\"", "files = \"other\""));
    assert!(texts(&home, "lin").is_empty() && home.json(&["people", "lin"]).1[0]["summary"].is_null());
    assert_eq!((home.json(&["check-draft", "lin", NUMBER]).0, told.len()), (3, 2));
    assert!(stored() == before);

    assert_eq!((home.json(&["people", "lin", "--same-as", "lin~1"]).0, texts(&home, "lin")), (0, told));
    home.once();
    offer(&home, json!({"id": "1", "chat": "other", "text": "周六有空吗"}));
    assert_eq!((home.once(), outbox(&home).len(), &home.status()["turns"][0]["waiting"]), (3, 1, &json!("paused")));
}

#[test]
fn an_upgrade_gathers_what_an_earlier_rename_or_reuse_left_behind() {
    let home = crate::upgrading::in_format_1();
    let (sams, lins, groups) = (texts(&home, "sam"), texts(&home, "lin"), texts(&home, "refunds"));
    let renamed = "UPDATE chats SET party = 'samuel' WHERE party = 'sam';
                   UPDATE messages SET party = 'lin' WHERE party = 'refunds'; UPDATE chats SET party = 'lin' WHERE is_group";
    home.database().execute_batch(renamed).unwrap();
    home.configure("id = \"sam\"", "id = \"samuel\"");
    assert_eq!((home.json(&["resume"]).0, &home.status()["paused_people"]), (0, &json!(["samuel"])));
    assert_eq!((texts(&home, "samuel"), texts(&home, "lin"), texts(&home, "refunds")), (sams, lins, groups));
    let facts = |id| home.json(&["people", id]).1[0]["facts"].as_array().unwrap().len();
    assert_eq!((facts("lin"), facts("refunds")), (1, 0));
}

#[test]
#[ignore = "needs python3"]
fn a_command_right_after_a_swap_reaches_the_person_who_now_has_the_id() {
    let home = bridged(COMMAND_AGENT);
    let listed = home.read("config.toml") + "[[people]]\nid = \"sam\"\nbridges.files = \"sam\"\n";
    home.write("config.toml", &listed);
    let _daemon = home.daemon();
    says(&home, 1, "周六有空吗");
    crate::home::until("the reply", || texts(&home, "lin").len() == 2);
    let swapped = listed.replace("id = \"sam\"", "id = 'lin'").replace("id = \"lin\"", "id = 'sam'");
    home.write("config.toml", swapped);
    assert_eq!((home.json(&["forget", "lin"]).0, texts(&home, "sam").len()), (0, 2));
}
