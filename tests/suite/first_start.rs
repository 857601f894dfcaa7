//! The first start with many listed chats: all get their baselines, and a message that comes meanwhile goes first.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, EDITOR, MAIN, World};

use crate::story::{MUM, Story};

const CHATS: usize = 100;
/// The client's chat of `p0`, which is near the list's end.
const FAR_DOWN: usize = 3;
const QUESTION: &str = "周六有空吗";

/// Each chat ends in a message of the minute of the listing, so no label tells a new one from it.
fn many_listed() -> Story {
    let mut story = Story::new(Eyes::Perfect);
    for number in 0..CHATS {
        story.person(&format!("p{number}"), &format!("同学{}", number + 100));
    }
    story.world().client.chats[MUM].pinned = true;
    story
}

fn opened(world: &World) -> usize {
    world.client.chats.iter().filter(|chat| chat.times_opened > 0).count()
}

fn comes_when(story: &Story, when: fn(&World, Call) -> bool) {
    story.once(when, |world| world.receive_text(FAR_DOWN, QUESTION).is_err());
}

fn tick_until(story: &mut Story, is_done: impl Fn(&World) -> bool) {
    while !is_done(&story.world()) {
        assert!(story.world().elapsed() < Duration::from_secs(600), "{}", story.concern());
        story.tick().unwrap();
    }
}

/// Kills the daemon in the middle of a job, once the message has come.
fn crash_when(
    story: &mut Story,
    mut when: impl FnMut(&World, Call) -> bool + Send + 'static,
    comes: fn(&World) -> bool,
) {
    let mut has_come = false;
    story.world().hook = Some(Box::new(move |world, call| {
        if !has_come && comes(world) {
            has_come = world.receive_text(FAR_DOWN, QUESTION).is_ok();
        }
        if has_come && when(world, call) {
            std::panic::resume_unwind(Box::new("killed"));
        }
        false
    }));
    assert!(catch_unwind(AssertUnwindSafe(|| story.go())).is_err());
    story.kill();
    story.world().pass(Duration::from_secs(31));
}

fn ends_well(mut story: Story) {
    story.go();
    assert_eq!((story.recipients(), story.concern(), story.alerts()), (vec![FAR_DOWN], String::new(), vec![]));
    let store = story.store();
    assert!(store.chats().unwrap().iter().all(|chat| chat.anchor.is_some()));
    for number in 0..CHATS {
        let stored = store.history(&format!("p{number}"), 9).unwrap();
        let theirs: Vec<(&str, bool)> =
            stored.iter().take(3).map(|record| (record.message.text.as_str(), record.message.history)).collect();
        let last_word = format!("回头聊{}", number + FAR_DOWN);
        let expected = [("到家了", true), (last_word.as_str(), true), (QUESTION, false)];
        assert_eq!(theirs, expected[..if number == 0 { 3 } else { 2 }], "p{number}");
    }
}

#[test]
fn a_message_that_comes_before_the_list_is_read_is_answered_before_most_baselines() {
    let moments: [fn(&World, Call) -> bool; 3] =
        [|_, call| call == Call::Raise, |world, _| world.focus == MAIN, |world, _| world.client.list_scroll > 2000];
    for moment in moments {
        let mut story = many_listed();
        story.configure("settle = \"2s\"", "settle = \"0s\"");
        comes_when(&story, moment);
        tick_until(&mut story, |world| !world.client.delivered.is_empty());
        assert_eq!(opened(&story.world()), 2, "the chat that was open, and the one that spoke");
        ends_well(story);
    }
}

#[test]
fn a_chat_far_down_that_speaks_while_baselines_are_taken_goes_first() {
    let mut story = many_listed();
    story.configure("settle = \"2s\"", "settle = \"0s\"");
    comes_when(&story, |world, _| opened(world) == 20);
    tick_until(&mut story, |world| !world.client.delivered.is_empty());
    assert!(opened(&story.world()) < 30, "{} were opened first", opened(&story.world()));
    story.go();
    let world = story.world();
    assert_eq!((world.focus, world.client.open, world.client.list_scroll), (EDITOR, Some(MUM), 0));
    drop(world);
    ends_well(story);
}

#[test]
fn a_restart_while_the_list_is_read_makes_no_history_of_a_message() {
    let mut story = many_listed();
    crash_when(&mut story, |world, _| world.client.list_scroll > 3000, |world| world.focus == MAIN);
    ends_well(story);
}

#[test]
fn a_restart_halfway_takes_the_other_baselines_and_stores_none_twice() {
    let mut story = many_listed();
    crash_when(&mut story, |_, _| true, |world| opened(world) == CHATS * 3 / 4);
    ends_well(story);
}

#[test]
fn a_restart_just_after_a_first_unread_mark_is_taken_still_knows_what_is_new() {
    let mut story = many_listed();
    crash_when(&mut story, |world, _| world.client.open == Some(FAR_DOWN), |world| opened(world) == 20);
    ends_well(story);
}

#[test]
fn a_namesake_at_the_lists_end_is_found_before_the_first_answer() {
    let mut story = many_listed();
    story.world().client.chats[0].name = "同学100".into();
    comes_when(&story, |world, _| world.focus == MAIN);
    story.go();
    let troubles = story.status().troubled_chats;
    assert!(troubles.iter().any(|chat| chat.detail.contains("two chats have this name")));
    assert!(story.recipients().is_empty() && !story.disk_holds(QUESTION));
}

#[test]
fn unread_rows_above_a_list_that_was_left_scrolled_are_no_news() {
    let mut story = many_listed();
    story.says(FAR_DOWN, QUESTION);
    story.world().client.list_scroll = 500;
    story.go();
    assert_eq!((story.recipients(), story.world().client.chats[FAR_DOWN].unread), (vec![], 1));
}
