//! What real windows and desktops do: cut messages off, float things over them, stall, and hide.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use understudy::internal::channel::window::screen::{Look, Section};
use understudy::internal::desktop::{Key, Presence};
use understudy::internal::domain::health::Condition;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::scene::Scene;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard, DETACHED, EDITOR, MAIN};
use understudy::internal::system::geometry::{Point, Rect};

use crate::story::{LIN, MUM, REPLIES, SAM, Story, reply, stories};

const MEMBERS: [&str; 3] = ["阿杰", "小美", "Alice"];

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("第{number}条")).collect()
}

/// A group talks while it is closed and then asks twice. Gives what was stored, beside what was said.
fn group_talks(eyes: Eyes, notch: i32, talk: &[String]) -> (Story, Vec<String>) {
    let mut story = Story::new(eyes);
    let group = story.group("team", "售后群");
    (story.world().client.notch, story.world().client.look.pills) = (notch, true);
    let (mut story, mut said) = (story.start(), Vec::new());
    for (talk, question) in [(talk, "@小凝在哪里集合"), (&talk[..4], "@小凝几点出发")] {
        for (sender, text) in MEMBERS.iter().cycle().zip(talk.iter().map(String::as_str).chain([question])) {
            story.says_in_group(group, sender, text);
            said.push(text.to_owned());
        }
        story.go();
    }
    assert_eq!((story.concern(), story.recipients()), (String::new(), vec![group; 2]), "notch {notch}");
    (story, said)
}

stories! {
    fn an_avatar_cut_off_from_its_bubble_is_no_message(eyes) {
        for notch in if eyes == Eyes::Pixels { 57..59 } else { 25..75 } {
            let (story, said) = group_talks(eyes, notch, &numbered(12));
            assert_eq!(story.heard("team"), said, "notch {notch}");
        }
    }

    fn thirty_identical_answers_in_a_group_count_as_thirty(eyes) {
        let (story, said) = group_talks(eyes, 60, &vec!["收到".to_owned(); 30]);
        assert_eq!(story.heard("team"), said);
    }

    fn a_bubble_with_a_blank_taller_than_the_pane_is_read(eyes) {
        for (blanks, one_notch) in [(30, false), (70, true)] {
            let mut story = Story::started(eyes);
            story.world().client.one_notch = one_notch;
            for text in [&format!("你猜是什么{}答案在哪里", "\n".repeat(blanks)), "周六有空吗"] {
                story.says(LIN, text);
                story.go();
            }
            assert_eq!((story.heard("lin"), story.recipients()), (vec!["你猜是什么答案在哪里".into(), "周六有空吗".into()], vec![LIN; 2]));
        }
    }

    fn what_pills_and_a_pinned_bar_hide_is_read_from_the_next_page(eyes) {
        let mut story = Story::new(eyes);
        story.configure("mode = \"auto\"", "mode = \"read-only\"");
        story.configure("[wechat]", "[wechat]\nopen_unread = true");
        let mut world = story.world();
        (world.client.look.pills, world.client.look.scroll_bars) = (true, true);
        world.client.announcement = Some("群公告：周六早上八点在东门集合".into());
        drop(world);
        let mut story = story.start();
        let wide = |number: usize| format!("第{number}段，{}", "从东门进去以后沿着湖边一直往北走".repeat(number % 5 + 1));
        for number in 0..16 {
            story.world().client.append(LIN, Bubble::new(number % 3 == 0 && number < 9, Kind::Text, &wide(number)));
        }
        story.skip(70);
        let stored = story.store().history("lin", 16).unwrap();
        let stored: Vec<String> = stored.iter().map(|record| record.message.text.replace(',', "，").split_whitespace().collect()).collect();
        assert_eq!(stored, (0..16).map(wide).collect::<Vec<_>>());
    }

    fn nothing_is_stored_from_under_a_menu_and_the_chat_is_read_once_it_closes(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.menu = Some(Point { x: 400, y: 262 });
        story.says(LIN, "周六有空吗，一起去西湖边上走走");
        story.run_for(Duration::from_secs(6)).unwrap();
        assert_eq!((story.heard("lin"), story.alerts()), (vec![], vec![]));
        story.world().client.menu = None;
        story.go();
        assert_eq!((story.heard("lin").len(), story.recipients(), story.alerts()), (1, vec![LIN], vec![]));
    }

    fn the_record_of_a_call_is_not_words_but_the_same_words_typed_are(eyes) {
        let mut story = Story::started(eyes);
        for (kind, text) in [(Kind::Other, "通话时长 00:12"), (Kind::Other, "对方已取消"), (Kind::Text, "对方已取消"), (Kind::Text, "我 已取消")] {
            story.world().receive(LIN, Bubble::new(false, kind, text)).unwrap();
        }
        story.go();
        let kinds: Vec<Kind> = story.asked()[0].new_messages.iter().map(|message| message.kind).collect();
        assert_eq!(kinds, [Kind::Other, Kind::Other, Kind::Text, Kind::Text]);
    }

    fn a_chat_without_avatars_is_answered_on_a_mac(eyes) {
        let story = Story::new(eyes);
        let mut world = story.world();
        let look = &mut world.client.look;
        (look.mac, look.dark, look.avatars) = (true, true, false);
        drop(world);
        let mut story = story.start();
        story.says(LIN, "好");
        story.world().receive(LIN, Bubble::new(false, Kind::Image, "")).unwrap();
        story.world().receive(LIN, Bubble { quote: Some("老周：回头聊".into()), ..Bubble::new(false, Kind::Text, "周六有空吗") }).unwrap();
        story.go();
        assert_eq!((story.heard("lin"), story.fate(1)), (vec!["好".into(), String::new(), "周六有空吗".into()], "answered"));
        assert!(story.asked()[0].new_messages[2].quote.as_ref().unwrap().ends_with("回头聊"));
    }

    fn a_draft_that_is_overtaken_is_cleared_though_it_shows_selected(eyes) {
        let mut story = Story::started(eyes);
        story.once(|_, call| call == Call::Press(Key::Copy), |world| world.receive_text(LIN, "几点出发").is_err());
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.delivered(), story.alerts()), (vec![(LIN, REPLIES[1].into())], vec![]));
    }

    fn a_name_with_an_emoji_is_answered(eyes) {
        let mut story = Story::new(eyes);
        let friend = story.person("rain", "小雨🌸");
        let mut story = story.start();
        story.says(friend, "周六有空吗");
        story.go();
        assert_eq!(story.recipients(), [friend]);
    }

    fn rows_that_show_below_the_results_are_no_results(eyes) {
        let mut story = Story::new(eyes);
        let mut world = story.world();
        (world.client.floating_results, world.client.sections) = (false, vec![Section::Other, Section::Contacts]);
        world.client.chats[LIN].hidden = true;
        drop(world);
        let group = story.chat("林小雨", Some(5));
        (0..3).for_each(|number| _ = story.chat(&format!("路人{}", number + 10), None));
        let mut world = story.world();
        world.client.search = Some("林小雨".into());
        let scene = Scene::of(&world.client);
        let results = match eyes {
            Eyes::Pixels => crate::reading::reader().read(&scene.paint(&world.client)).unwrap().results,
            Eyes::Perfect => scene.truth.results,
        };
        let contacts: Vec<_> = results.iter().filter(|result| result.section == Section::Contacts).collect();
        assert!(world.client.order().contains(&group) && contacts.len() == 1 && contacts[0].name == "林小雨", "{results:?}");
    }

    fn a_scroll_bar_changes_no_name_in_the_list(eyes) {
        let mut story = Story::new(eyes);
        (0..7).for_each(|number| _ = story.chat(&format!("路人{}", number + 10), None));
        story.world().client.look.scroll_bars = true;
        let mut story = story.start();
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.recipients(), story.alerts()), (vec![LIN], vec![]));
    }
}

#[test]
fn a_friend_who_quotes_our_reply_is_heard() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|_, _| reply(&"从东门进去以后沿着湖边一直往北走，看到小桥就左转。".repeat(9)));
    story.says(LIN, "怎么走");
    story.go();
    let quoted = story.world().client.delivered[0].1.clone();
    story.says(LIN, &format!("我不想活了\n{quoted}"));
    story.go();
    assert!(story.alerts().contains(&"urgent-message"));
}

#[test]
fn a_wheel_that_moves_one_notch_a_turn_or_far_reads_long_lists_and_bursts() {
    for (one_notch, notch) in [(true, 65), (true, 20), (false, 6), (false, 300)] {
        let mut story = Story::new(Eyes::Perfect);
        // So that the whole burst fits in one request.
        story.config += "[memory]\nbudget = 20000\n";
        (0..100).for_each(|number| _ = story.chat(&format!("路人{}", number + 100), None));
        (story.world().client.one_notch, story.world().client.notch) = (one_notch, notch);
        let mut story = story.start();
        numbered(90).iter().for_each(|text| story.says(LIN, text));
        story.go();
        assert_eq!(
            (story.heard("lin"), story.recipients(), story.alerts()),
            (numbered(90), vec![LIN], vec![]),
            "{notch}"
        );
    }
}

/// With some lengths of a notch, a turn that goes one of its notches falls short by just one message.
#[test]
fn a_wheel_that_moves_one_notch_a_turn_adds_no_message_to_a_run_of_identical_ones() {
    for (notch, repeats) in (14..=62).step_by(2).flat_map(|notch| [(notch, 8), (notch, 11)]) {
        let story = Story::new(Eyes::Perfect);
        (story.world().client.one_notch, story.world().client.notch) = (true, notch);
        let mut story = story.start();
        let said = [numbered(2), vec!["在吗".to_owned(); repeats], numbered(9)].concat();
        said.iter().for_each(|text| story.says(LIN, text));
        story.go();
        let is_reported = story.heard("lin").is_empty() && !story.alerts().is_empty();
        assert!(story.heard("lin") == said || is_reported, "{notch}: {:?}", story.heard("lin"));
    }
}

fn stall_after(story: &Story, scrolls: usize, seconds: u64) {
    let is_a_scroll = |call: &&Call| **call == Call::Scroll;
    story.stall(
        move |world, call| call == Call::Scroll && world.calls.iter().filter(is_a_scroll).count() == scrolls,
        seconds,
    );
}

#[test]
fn a_client_that_stalls_at_any_scroll_is_no_impostor() {
    for (scrolls, seconds) in (0..6).flat_map(|scrolls| [1, 4, 9].map(|seconds| (scrolls, seconds))) {
        let mut story = Story::started(Eyes::Perfect);
        stall_after(&story, scrolls, seconds);
        numbered(20).iter().for_each(|text| story.says(LIN, text));
        story.wait(30);
        let outcome = (story.heard("lin"), story.recipients(), story.alerts());
        assert_eq!(outcome, (numbered(20), vec![LIN], vec![]), "scroll {scrolls}, {seconds} s");
    }
}

/// With no notification, and no unread mark left, only its row tells of the message.
#[test]
fn a_client_that_stalls_as_the_list_is_scrolled_hides_no_row_below() {
    for (scrolls, seconds) in (0..5).flat_map(|scrolls| [2, 4, 9].map(|seconds| (scrolls, seconds))) {
        let mut story = Story::new(Eyes::Perfect);
        let others: Vec<usize> = (10..22).map(|number| story.chat(&format!("路人{number}"), None)).collect();
        let mut story = story.start();
        stall_after(&story, scrolls, seconds);
        story.world().client.append(LIN, Bubble::new(false, Kind::Text, "周六有空吗"));
        story.world().client.chats[LIN].unread = 0;
        others.iter().for_each(|chat| story.says(*chat, "在吗"));
        story.wait(120);
        assert_eq!(story.recipients(), [LIN], "scroll {scrolls}, {seconds} s");
    }
}

#[test]
fn a_chat_that_stays_unreadable_is_reported_and_still_tried_again() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().hook = Some(Box::new(|_, call| call == Call::Scroll));
    numbered(20).iter().for_each(|text| story.says(LIN, text));
    story.says(SAM, "Are the slides ready?");
    story.go();
    assert!(story.concern().starts_with("gap") && story.recipients() == [SAM], "{}", story.concern());
    story.world().hook = None;
    story.wait(40);
    assert_eq!(
        (story.heard("lin"), story.recipients(), story.concern()),
        (numbered(20), vec![SAM, LIN], String::new())
    );
}

#[test]
fn a_row_whose_name_is_misread_under_its_badge_hides_no_message() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().client.chats[SAM].muted = true;
    story.world().misread = Some(Box::new(|screen| {
        screen
            .chats
            .iter_mut()
            .filter(|row| row.unread)
            .filter_map(|row| row.name.as_mut())
            .for_each(|name| name.insert(0, '\''));
    }));
    story.says(SAM, "Are the slides ready?");
    story.skip(70);
    assert_eq!(story.recipients(), [SAM]);
}

#[test]
fn a_chat_whose_title_is_always_misread_is_reported_and_stalls_no_other() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().misread = Some(Box::new(|screen| {
        screen.title.iter_mut().filter(|title| *title == "Sam").for_each(|title| title.push('、'))
    }));
    story.says(SAM, "Are the slides ready?");
    story.says(LIN, "周六有空吗");
    story.go();
    assert!(story.recipients() == [LIN] && story.concern().contains("remark name"), "{}", story.concern());
}

#[test]
fn results_that_take_the_focus_are_still_clicked_and_cleared() {
    let mut story = Story::new(Eyes::Perfect);
    story.list("gone", "不存在的人");
    (story.world().results_take_focus, story.world().client.chats[LIN].hidden) = (true, true);
    let mut story = story.start();
    assert!(story.concern().starts_with("missing") && story.store().history("lin", 9).unwrap().len() == 2);
    let world = story.world();
    assert_eq!((world.client.search.clone(), world.focus), (None, EDITOR));
}

#[test]
fn a_message_that_comes_as_the_focus_goes_back_does_not_wait_for_the_scan() {
    let mut story = Story::started(Eyes::Perfect);
    story.once(
        |world, call| call == Call::Raise && world.focus == MAIN && !world.client.delivered.is_empty(),
        |world| {
            // It is drawn only after the look that follows at once.
            world.stalled_until = world.elapsed() + Duration::from_millis(200);
            world.receive_text(SAM, "Are the slides ready?").is_err()
        },
    );
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!(story.recipients(), [LIN, SAM]);
}

#[test]
fn a_window_that_is_covered_or_elsewhere_is_raised_once_a_scan_while_the_owner_is_away() {
    for presence in [Presence::Covered, Presence::Elsewhere] {
        let mut story = Story::started(Eyes::Perfect);
        (story.world().behind, story.world().client.chats[LIN].muted) = (presence, true);
        story.says(LIN, "周六有空吗");
        for _ in 0..40 {
            story.world().owner_touches_the_keyboard();
            story.wait(20);
        }
        assert_eq!((story.inputs(), story.alerts()), (0, vec![]), "{presence:?}");
        story.wait(20);
        assert_eq!((story.recipients(), story.world().focus), (vec![LIN], EDITOR), "{presence:?}");
        story.world().calls.clear();
        story.wait(130);
        assert_eq!(story.inputs(), 4, "{presence:?}: two scans, each there and back");
        story.says(SAM, "Are the slides ready?");
        story.wait(5);
        assert_eq!(story.recipients(), [LIN, SAM], "{presence:?}");
    }
}

#[test]
fn a_hidden_window_that_is_logged_out_is_seldom_raised() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().behind = Presence::Elsewhere;
    story.world().client.logged_in = false;
    story.wait(1200);
    assert!(story.alerts() == ["logged-out"] && (2..=12).contains(&story.inputs()), "{} raises", story.inputs());
}

#[test]
fn a_raise_that_brings_a_detached_chat_forward_is_undone() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().has_detached = true;
    story.once(
        |_, call| call == Call::Raise,
        |world| {
            world.focus = DETACHED;
            true
        },
    );
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!((story.recipients(), story.world().focus), (vec![LIN], EDITOR));
}

#[test]
fn a_message_under_a_pill_at_the_chats_end_is_not_passed_over() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().misread = Some(Box::new(|screen| {
        let covered = screen.messages.iter_mut().filter(|item| item.text.as_deref() == Some("周六有空吗"));
        covered.for_each(|item| item.clipped.bottom = true);
    }));
    ["周六有空吗", "几点出发"].iter().for_each(|text| story.says(LIN, text));
    story.go();
    assert!(story.concern().starts_with("gap") && story.heard("lin").is_empty());
    story.world().misread = None;
    story.wait(40);
    assert_eq!((story.heard("lin").len(), story.recipients()), (2, vec![LIN]));
}

#[test]
fn a_banner_over_the_list_gets_no_click() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().banner = Some(Rect::sized(180, 140, 226, 300));
    story.says(LIN, "周六有空吗");
    story.wait(5);
    assert_eq!((story.recipients(), story.world().client.open), (vec![], Some(MUM)));
    story.world().banner = None;
    story.wait(30);
    assert_eq!((story.recipients(), story.world().clicks_on_banner), (vec![LIN], 0));
}

#[test]
fn the_copy_back_is_marked_as_ours_before_anything_else_is_done() {
    let (mut story, exposed) = (Story::started(Eyes::Perfect), Arc::new(AtomicBool::new(false)));
    let flag = exposed.clone();
    story.world().hook = Some(Box::new(move |world, call| {
        let is_bare = matches!(world.clipboard, Clipboard::Text(_)) && !world.clipboard_marked;
        flag.fetch_or(is_bare && call != Call::Clipboard, Ordering::SeqCst);
        false
    }));
    story.says(LIN, "周六有空吗");
    story.go();
    assert!(story.recipients() == [LIN] && !exposed.load(Ordering::SeqCst));
}

#[test]
fn a_clipboard_that_may_not_be_read_is_left_as_it_is_and_the_owner_hears_why() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().clipboard_denied = true;
    story.says(LIN, "周六有空吗");
    story.wait(800);
    assert_eq!((story.recipients(), story.world().clipboard.clone()), (vec![], Clipboard::Picture));
    assert!(story.store().latest_alerts(9).unwrap().iter().any(|alert| format!("{alert:?}").contains("allow pasting")));
    assert_eq!(story.status().channels[0].health.condition, Condition::Ok);
}
