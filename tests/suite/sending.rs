//! The send steps, under everything that can go wrong between them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use understudy::internal::desktop::Key;
use understudy::internal::domain::ids::TurnId;
use understudy::internal::domain::turn::Resolution;
use understudy::internal::engine::Command;
use understudy::internal::sim::client::Network;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard, DETACHED, EDITOR, World};
use understudy::internal::system::geometry::Point;

use crate::story::{LIN, MUM, REPLIES, SAM, Story, reply, stories};

stories! {
    fn the_desktop_is_given_back_as_found(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.chats[MUM].input = "妈，我周末".into();
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!(story.recipients(), [LIN]);
        let world = story.world();
        assert_eq!((world.client.open, world.focus, world.pointer), (Some(MUM), EDITOR, Point { x: 5, y: 5 }));
        assert_eq!((&world.clipboard, world.client.chats[MUM].input.as_str()), (&Clipboard::Picture, "妈，我周末"));
    }

    fn the_owners_half_typed_draft_is_left_alone(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.chats[LIN].input = "我想想".into();
        story.says(LIN, "周六有空吗");
        story.wait(12);
        assert_eq!((story.recipients(), story.world().client.chats[LIN].input.clone()), (vec![], "我想想".into()));
        assert!(story.status().unfinished);
        story.world().client.chats[LIN].input.clear();
        story.skip(200);
        assert_eq!(story.delivered(), [(LIN, REPLIES[0].into())]);
    }

    fn in_paste_mode_the_next_draft_waits_quietly_for_the_box(eyes) {
        for (open, edit) in [(MUM, ""), (LIN, ""), (MUM, "，不过")] {
            let mut story = Story::new(eyes);
            story.configure("mode = \"auto\"", "mode = \"paste\"");
            let mut story = story.start();
            story.world().client.open_chat(open);
            story.says(LIN, "周六有空吗");
            story.go();
            story.world().client.chats[LIN].input.push_str(edit);
            let left = story.world().client.chats[LIN].input.clone();
            story.says(LIN, "几点出发");
            story.wait(130);
            story.world().calls.clear();
            story.wait(60);
            assert_eq!(story.inputs(), 0, "the window is left alone");
            // More tries than any obstacle is given.
            (0..7).for_each(|_| story.skip(1000));
            assert!(story.fate(1) == "pasted" && story.turn(2).is_open(), "{}", story.fate(2));
            assert_eq!(story.world().client.chats[LIN].input, left);

            story.world().client.chats[LIN].input.clear();
            story.wait(10);
            assert_eq!((story.fate(2), story.recipients()), ("pasted", vec![]));
            assert!(story.world().client.chats[LIN].input.starts_with(REPLIES[1]));
        }
    }

    fn a_swallowed_click_paste_or_copy_sends_nothing_unchecked(eyes) {
        for swallowed in [Call::Click, Call::Press(Key::Paste), Call::Press(Key::Copy), Call::Press(Key::SelectAll)] {
            let mut story = Story::started(eyes);
            story.once(move |_, call| call == swallowed, |_| true);
            story.says(LIN, "周六有空吗");
            story.wait(15);
            assert_eq!(story.delivered(), [(LIN, REPLIES[0].into())], "{swallowed:?}");
        }
    }

    fn words_typed_just_after_the_copy_back_do_not_go(eyes) {
        let story = Story::new(eyes);
        // Six lines show, and the words land on the last.
        story.world().client.look.input_height = 210;
        let mut story = story.start();
        story.script(|_, _| reply(&REPLIES[..5].join("\n")));
        story.once(|world, _| world.calls.last() == Some(&Call::Press(Key::Right)), |world| {
            world.client.chats[LIN].input.push_str("还有");
            false
        });
        story.says(LIN, "周六有空吗");
        story.wait(15);
        assert!(story.recipients().is_empty() && story.world().client.chats[LIN].input.ends_with("还有"));
        assert_eq!(story.world().client.chats[LIN].input.lines().count(), 6);
        assert!(story.alerts().contains(&"text-left-in-box"));
    }

    fn a_box_that_looks_otherwise_just_before_the_key_is_copied_again(eyes) {
        for is_typed_in in [false, true] {
            let mut story = Story::started(eyes);
            story.script(|_, _| reply(REPLIES[0]));
            let store = story.folder().join("data/understudy.db");
            let attempts = move || -> u32 {
                rusqlite::Connection::open(&store).unwrap().query_one("SELECT count(*) FROM attempts", [], |row| row.get(0)).unwrap()
            };
            story.once(move |_, call| call == Call::Capture && attempts() > 0, move |world| {
                match is_typed_in {
                    true => world.client.chats[LIN].input.push_str("还有"),
                    false => world.client.box_scroll = 1,
                }
                false
            });
            story.says(LIN, "周六有空吗");
            story.wait(15);
            let copies = story.world().calls.iter().filter(|call| **call == Call::Press(Key::Copy)).count();
            let pastes = story.world().calls.iter().filter(|call| **call == Call::Press(Key::Paste)).count();
            assert_eq!((story.recipients(), pastes), (if is_typed_in { vec![] } else { vec![LIN] }, 1));
            assert!(copies > 1);
        }
    }

    fn a_paste_that_was_not_seen_to_land_is_reported(eyes) {
        let mut story = Story::started(eyes);
        story.once(|_, call| call == Call::Press(Key::Paste), |world| {
            world.client.open_chat(SAM);
            world.capture = understudy::internal::sim::world::Capture::Blank(0);
            false
        });
        story.says(LIN, "周六有空吗");
        story.wait(15);
        assert!(story.recipients().is_empty() && story.alerts().contains(&"text-left-in-box"));
    }

    fn a_send_that_never_shows_is_unknown_and_not_repeated_after_a_restart(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.network = Network::NeverShows;
        story.says(LIN, "周六有空吗");
        story.go();
        story.world().client.network = Network::Working;
        story.kill();
        story.skip(600);
        assert_eq!((story.recipients(), story.fate(1), story.alerts()), (vec![LIN], "send-unknown", vec!["send-unknown"]));
        assert!(story.status().unfinished);
        assert!(story.order(Command::Resolve { turn: TurnId(1), resolution: Resolution::Retry }).is_err());
        story.order(Command::Resolve { turn: TurnId(1), resolution: Resolution::Sent }).unwrap();
        assert!(story.fate(1) == "answered" && !story.status().unfinished);
    }

    /// Pitfall: an identical earlier reply taken for the confirmation.
    fn a_failed_send_under_an_identical_reply_is_not_confirmed(eyes) {
        let mut story = Story::started(eyes);
        story.script(|_, _| reply("在的"));
        for (network, text) in [(Network::Working, "在吗"), (Network::Offline, "还在吗"), (Network::NeverShows, "人呢")] {
            story.world().client.network = network;
            story.says(LIN, text);
            story.go();
        }
        assert_eq!([story.fate(1), story.fate(2), story.fate(3)], ["answered", "send-failed", "send-unknown"]);
    }

    /// Pitfall: the client sends with another key, and ours makes a new line.
    fn text_left_in_the_box_is_never_taken_for_sent(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.send_key = Key::ModifiedReturn;
        story.says(LIN, "周六有空吗");
        story.wait(3);
        assert_eq!((story.recipients(), story.fate(1), story.world().client.chats[LIN].input.clone()), (vec![], "send-unknown", String::new()));
        for (setting, chat) in [("cmd-return", LIN), ("button", SAM)] {
            let config = story.config.clone();
            story.configure("[wechat]", &format!("[wechat]\nsend_key = \"{setting}\""));
            story.says(chat, "几点出发");
            story.go();
            story.config = config;
        }
        assert_eq!(story.recipients(), [LIN, SAM]);
    }

    /// Pitfalls: a second display at a negative origin, Retina, full screen and dragged dividers.
    fn the_scale_and_layout_may_change_at_any_time(eyes) {
        let mut story = Story::started(eyes);
        let layouts = [(2.0, 880, 640, 226, 146), (1.0, 1470, 923, 300, 210)];
        for ((scale, width, height, list, input), chat) in layouts.into_iter().zip([LIN, SAM]) {
            let mut world = story.world();
            let look = &mut world.client.look;
            (look.scale, look.width, look.height, look.list_width, look.input_height) = (scale, width, height, list, input);
            (look.dark, look.display_p3, look.send_button) = (chat == SAM, true, chat == SAM);
            (world.origin, world.has_detached) = (Point { x: -1900, y: -300 }, true);
            drop(world);
            story.says(chat, "周六有空吗");
            story.go();
        }
        assert_eq!((story.recipients(), story.fate(1), story.fate(2)), (vec![LIN, SAM], "answered", "answered"));
    }

    /// Pitfall: an input method mangles typed text, so the reply is only ever pasted.
    fn a_reply_with_emoji_and_line_breaks_arrives_unchanged(eyes) {
        const TEXT: &str = "@阿杰 \"OK\" is all he wrote at 7:30 🌸\n别的还没说，我再问问";
        let mut story = Story::started(eyes);
        story.script(|_, _| reply(TEXT));
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.delivered(), story.fate(1)), (vec![(LIN, TEXT.into())], "answered"));
    }

    fn the_chat_switched_or_the_focus_lost_at_the_last_moment_stops_the_key(eyes) {
        for disturb in DISTURBANCES {
            let mut story = Story::started(eyes);
            story.world().client.chats[SAM].input = "half a thought".into();
            story.once(|world, _| world.calls.last() == Some(&Call::Press(Key::Right)), move |world| {
                disturb(world);
                false
            });
            story.says(LIN, "周六有空吗");
            story.wait(45);
            assert_eq!(story.delivered(), [(LIN, REPLIES[0].into())]);
            assert_eq!(story.world().client.chats[SAM].input, "half a thought");
        }
    }
}

const DISTURBANCES: [fn(&mut World); 4] = [
    |world| world.client.open_chat(SAM),
    |world| world.focus = EDITOR,
    |world| world.focus = DETACHED,
    World::owner_touches_the_keyboard,
];

/// Answers one message once for each moment after a call, with `interfere` done at that moment.
fn at_every_step(interfere: fn(&mut World), check: impl Fn(&mut Story, usize)) {
    for step in 1.. {
        let mut story = Story::started(Eyes::Perfect);
        let reached = Arc::new(AtomicBool::new(false));
        let flag = reached.clone();
        // Nothing can guard the instant between the last check and the input that it guards.
        story.once(
            move |world, call| world.calls.len() >= step && !call.is_input(),
            move |world| {
                flag.store(true, Ordering::SeqCst);
                interfere(world);
                false
            },
        );
        story.says(LIN, "周六有空吗");
        if catch_unwind(AssertUnwindSafe(|| story.go())).is_err() {
            story.kill();
        }
        if !reached.load(Ordering::SeqCst) {
            return assert!(step > 30, "a reply took only {step} calls");
        }
        story.wait(45);
        story.skip(70);
        story.wait(15);
        check(&mut story, step);
    }
}

#[test]
fn a_disturbance_between_any_two_steps_gives_one_reply_in_the_right_chat() {
    for disturb in DISTURBANCES {
        let missed_at = std::cell::Cell::new(None);
        at_every_step(disturb, |story, step| {
            let outcome = (story.recipients(), story.fate(1));
            if outcome != (vec![LIN], "answered") {
                // A switch with no input from anyone, after the very last look, makes the key miss.
                assert_eq!(outcome, (vec![], "send-unknown"), "step {step}");
                assert_eq!(missed_at.replace(Some(step)), None, "step {step}: only one moment is unguarded");
            }
            let world = story.world();
            assert_eq!((&world.stray_keys, &world.clipboard), (&vec![], &Clipboard::Picture), "step {step}");
            assert!(world.client.chats.iter().all(|chat| chat.input.is_empty()), "step {step}");
        });
    }
}

#[test]
fn a_crash_between_any_two_steps_doubles_nothing_and_loses_nothing_in_silence() {
    at_every_step(
        |_| resume_unwind(Box::new("crash")),
        |story, step| {
            assert_eq!(story.heard("lin"), ["周六有空吗"], "step {step}");
            let outcome = (story.recipients(), story.fate(1));
            assert!(
                outcome == (vec![LIN], "answered") || outcome == (vec![], "send-unknown"),
                "step {step}: {outcome:?}"
            );
            assert_eq!(story.world().client.chats[LIN].input, "", "step {step}");
        },
    );
}

#[test]
fn a_second_message_at_any_step_is_recorded_once_and_answered() {
    at_every_step(
        |world| world.receive_text(LIN, "周六有空吗").unwrap(),
        |story, step| {
            assert_eq!(story.heard("lin"), ["周六有空吗"; 2], "step {step}");
            assert!(!story.status().unfinished && story.store().open_turns().unwrap().is_empty(), "step {step}");
        },
    );
}

#[test]
fn the_login_screen_at_any_step_stops_everything() {
    at_every_step(
        |world| {
            world.client.logged_in = false;
            world.calls.clear();
        },
        |story, step| {
            assert!(story.recipients().len() <= 1 && story.alerts().contains(&"logged-out"), "step {step}");
            let calls = story.world().calls.clone();
            let (unseen, seen) = calls.split_at(calls.iter().position(|call| *call == Call::Capture).unwrap());
            // Giving the focus back is a raise.
            let inputs = |calls: &[Call]| calls.iter().filter(|call| call.is_input() && **call != Call::Raise).count();
            assert_eq!(inputs(seen), 0, "step {step}: {seen:?}");
            // The three keys of a copy back are the longest run with no look between.
            assert!(inputs(unseen) <= 3, "step {step}: {unseen:?}");
        },
    );
}

#[test]
fn a_slow_or_late_bubble_is_confirmed_when_it_shows() {
    for network in [
        Network::Slow(Duration::from_secs(3)),
        Network::Slow(Duration::from_secs(20)),
        Network::ShowsLate(Duration::from_secs(40)),
    ] {
        let mut story = Story::started(Eyes::Perfect);
        story.world().client.network = network;
        story.says(LIN, "周六有空吗");
        story.wait(150);
        assert_eq!((story.recipients(), story.fate(1)), (vec![LIN], "answered"), "{network:?}");
        assert!(story.store().chats().unwrap().iter().all(|chat| chat.takeover_until.is_none()));
    }
}

#[test]
fn leftover_text_that_the_owner_has_touched_is_theirs() {
    let mut story = Story::started(Eyes::Perfect);
    story.once(
        |world, call| call == Call::Capture && !world.client.chats[LIN].input.is_empty(),
        |world| {
            world.client.chats[LIN].input.push_str("，不过");
            false
        },
    );
    story.says(LIN, "周六有空吗");
    story.wait(1500);
    assert_eq!((story.recipients(), story.fate(1)), (vec![], "cannot-send"));
    assert!(story.world().client.chats[LIN].input.ends_with("，不过") && story.alerts().contains(&"text-left-in-box"));
}

#[test]
fn a_draft_is_cleared_whole_whichever_key_is_swallowed() {
    for swallowed in 1..=6 {
        let mut story = Story::started(Eyes::Perfect);
        // The first copy is lost, so the draft must be cleared; so is one of the keys after it.
        let mut since_copy = None;
        story.world().hook = Some(Box::new(move |_, call| {
            let Call::Press(key) = call else { return false };
            since_copy = since_copy.map(|count| count + 1).or((key == Key::Copy).then_some(0));
            since_copy.is_some_and(|count| count == 0 || count == swallowed)
        }));
        story.says(LIN, "周六有空吗");
        story.wait(60);
        assert_eq!((story.delivered(), story.alerts()), (vec![(LIN, REPLIES[0].into())], vec![]), "key {swallowed}");
    }
}

#[test]
fn a_draft_is_cleared_whole_though_the_click_lands_after_the_copy() {
    let mut story = Story::started(Eyes::Perfect);
    let mut copies = 0;
    story.world().hook = Some(Box::new(move |world, call| {
        if copies == 2 && world.calls.last() == Some(&Call::Press(Key::Copy)) {
            // Like a click in the box, this undoes the selection.
            world.client.press(Key::Right, None);
        }
        copies += usize::from(call == Call::Press(Key::Copy));
        // The first copy is lost, so the draft must be cleared.
        copies == 1 && call == Call::Press(Key::Copy)
    }));
    story.says(LIN, "周六有空吗");
    story.wait(60);
    assert_eq!((story.delivered(), story.alerts()), (vec![(LIN, REPLIES[0].into())], vec![]));
}

#[test]
fn a_request_id_gives_its_stored_result_and_fits_one_message() {
    let mut story = Story::started(Eyes::Perfect);
    let send = |person: &str, text: &str| Command::Send {
        person: person.into(),
        channel: None,
        text: text.into(),
        request_id: Some("r1".into()),
    };
    story.order(send("lin", "老周晚点到")).unwrap();
    story.go();
    story.kill();
    assert_eq!(story.order(send("lin", "老周晚点到\n小凝 · Agent · 0101")).unwrap()["outcome"], "answered");
    assert!(story.order(send("lin", "老周不来了")).is_err() && story.order(send("sam", "老周晚点到")).is_err());
    story.wait(10);
    assert_eq!(story.delivered(), [(LIN, "老周晚点到".into())]);
}

#[test]
fn nothing_is_sent_while_the_store_cannot_be_written() {
    let mut story = Story::started(Eyes::Perfect);
    let locker =
        Arc::new(std::sync::Mutex::new(rusqlite::Connection::open(story.folder().join("data/understudy.db")).unwrap()));
    let held = locker.clone();
    story.once(
        |_, call| call == Call::Press(Key::Paste),
        move |_| held.lock().unwrap().execute_batch("BEGIN IMMEDIATE").is_err(),
    );
    story.says(LIN, "周六有空吗");
    story.run_for(Duration::from_secs(4)).unwrap();
    assert_eq!((story.recipients(), story.world().focus), (vec![], EDITOR));
    locker.lock().unwrap().execute_batch("COMMIT").unwrap();
    story.wait(10);
    assert_eq!((story.recipients(), story.fate(1)), (vec![LIN], "answered"));
}
