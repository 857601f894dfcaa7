//! A chat that was opened and left for the owner is marked unread again.

use serde_json::json;
use understudy::internal::domain::answer::{Action, Answer};
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::menu_state::Tongue;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, EDITOR, MAIN};

use crate::story::{LIN, MUM, SAM, Story, reply, stories};

const ASKED: &str = "周六有空吗";

fn unread(story: &Story, chat: usize) -> u32 {
    story.world().client.chats[chat].unread
}

fn skipping(eyes: Eyes) -> Story {
    let mut story = Story::new(eyes);
    story.script(|_, _| Ok(Answer::new(Action::Skip, "")));
    story.start()
}

stories! {
    fn it_is_marked_once_more_after_its_minute_and_then_left_alone(eyes) {
        let mut story = skipping(eyes);
        story.says(LIN, ASKED);
        story.go();
        assert_eq!((story.fate(1), unread(&story, LIN), story.chosen()), ("skipped", 1, vec!["标为未读"]));
        story.assert_desktop_is_as_found();
        story.skip(70);
        story.world().calls.clear();
        for seconds in [70, 3600, 70] {
            story.kill();
            story.skip(seconds);
        }
        assert_eq!((unread(&story, LIN), story.inputs(), story.chosen().len()), (1, 0, 2));
        assert_eq!((story.heard("lin").len(), story.alerts()), (1, vec!["read-but-unanswered"]));
    }
}

#[test]
fn each_way_of_leaving_it_to_the_owner_marks_it() {
    type Setup = fn(&mut Story);
    let ways: [(&str, Setup); 7] = [
        ("escalated", |story| story.script(|_, _| Ok(Answer::new(Action::Escalate, "")))),
        ("approval", |story| story.configure("\"auto\"", "\"review\"")),
        ("dry-run", |story| story.configure("\"auto\"", "\"dry-run\"")),
        ("pasted", |story| story.configure("\"auto\"", "\"paste\"")),
        ("paused", |story| drop(story.tell(json!({"command": "pause"})).unwrap())),
        ("gate", |story| story.script(|_, _| reply("你好{name}"))),
        ("observed", |story| {
            story.configure("\"auto\"", "\"read-only\"");
            story.configure("[wechat]", "[wechat]\nopen_unread = true");
        }),
    ];
    for (fate, setup) in ways {
        let mut story = Story::started(Eyes::Perfect);
        setup(&mut story);
        story.says(LIN, ASKED);
        story.wait(200);
        assert_eq!((story.fate(1), unread(&story, LIN), unread(&story, SAM)), (fate, 1, 0));
        story.world().calls.clear();
        story.wait(200);
        assert_eq!(story.inputs(), 0, "{fate}");
    }
}

#[test]
fn so_does_talk_that_is_not_for_the_agent_even_below_the_fold() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    let others: Vec<usize> = (0..12).map(|number| story.chat(&format!("同学{}", number * 11), None)).collect();
    let mut story = story.start();
    story.says_in_group(group, "阿杰", "今天真热");
    others.iter().for_each(|other| story.says(*other, "在吗"));
    story.wait(5);
    assert_eq!((unread(&story, group), story.chosen()), (1, vec!["标为未读"]));
}

#[test]
fn an_answered_chat_stays_read_and_so_does_one_whose_held_draft_is_approved() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(SAM, ASKED);
    story.wait(130);
    assert_eq!((unread(&story, SAM), story.world().client.menus.times_opened), (0, 0));
    story.configure("\"auto\"", "\"review\"");
    story.says(LIN, ASKED);
    story.go();
    assert_eq!(unread(&story, LIN), 1);
    story.tell(json!({"command": "approve", "turn": 2, "version": 0})).unwrap();
    story.wait(130);
    assert_eq!((story.recipients(), unread(&story, LIN)), (vec![SAM, LIN], 0));
}

#[test]
fn our_mark_hides_no_message_even_the_same_one_with_no_notification() {
    for (text, badge) in [("那周日呢", 2), ("那周日呢", 1), (ASKED, 2), (ASKED, 1)] {
        let mut story = skipping(Eyes::Perfect);
        story.says(LIN, ASKED);
        story.go();
        story.world().client.append(LIN, Bubble::new(false, Kind::Text, text));
        story.world().client.chats[LIN].unread = badge;
        story.wait(130);
        assert_eq!((story.heard("lin"), unread(&story, LIN)), (vec![ASKED.to_owned(), text.to_owned()], 1));
    }
}

#[test]
fn nor_one_that_comes_as_the_entry_is_clicked() {
    let mut story = skipping(Eyes::Perfect);
    story.once(
        |world, call| call == Call::Click && world.client.menus.open.is_some(),
        |world| world.receive_text(LIN, "那周日呢").is_err(),
    );
    story.says(LIN, ASKED);
    story.wait(10);
    assert_eq!(story.heard("lin"), [ASKED, "那周日呢"]);
}

#[test]
fn a_list_that_reorders_under_the_click_gets_no_other_chat_marked() {
    let mut story = skipping(Eyes::Perfect);
    story.once(
        |_, call| call == Call::RightClick,
        |world| {
            world.client.append(SAM, Bubble::new(true, Kind::Text, "到了"));
            false
        },
    );
    story.says(LIN, ASKED);
    story.wait(10);
    assert_eq!((unread(&story, LIN), unread(&story, SAM)), (1, 0));
}

#[test]
fn it_is_not_marked_once_the_owner_has_opened_or_answered_it() {
    for (was_marked, answers) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut story = skipping(Eyes::Perfect);
        story.says(LIN, ASKED);
        while story.heard("lin").is_empty() {
            story.tick().unwrap();
        }
        if was_marked {
            story.go();
        }
        if answers {
            story.world().client.append(LIN, Bubble::new(true, Kind::Text, "有空"));
        } else {
            story.world().owner_touches_the_keyboard();
            story.world().focus = MAIN;
            story.world().client.open_chat(LIN);
            story.wait(5);
            story.world().client.open_chat(MUM);
            story.world().focus = EDITOR;
        }
        story.wait(200);
        assert_eq!((unread(&story, LIN), story.chosen().len()), (0, usize::from(was_marked)), "{was_marked} {answers}");
    }
}

#[test]
fn a_client_that_cannot_mark_it_is_soon_left_alone() {
    let ways: [fn(&Story); 3] = [
        |story| story.world().client.menus.habits.tongue = Some(Tongue::French),
        |story| story.world().client.menus.habits.never_opens = true,
        // Its entry does nothing.
        |story| {
            story.world().hook = Some(Box::new(|world, _| {
                if !world.client.menus.chosen.is_empty() {
                    world.client.chats[LIN].unread = 0;
                }
                false
            }))
        },
    ];
    for way in ways {
        let mut story = skipping(Eyes::Perfect);
        way(&story);
        story.says(LIN, ASKED);
        story.wait(130);
        assert!((1..=5).contains(&story.world().calls.iter().filter(|call| **call == Call::RightClick).count()));
        story.world().calls.clear();
        story.wait(300);
        assert_eq!((story.inputs(), story.alerts()), (0, vec!["read-but-unanswered"]));
    }
}
