//! What a send can leave behind: a draft in some box, and a clipboard that is not the owner's.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use serde_json::json;
use understudy::internal::desktop::Key;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard, EDITOR, World};

use crate::story::{LIN, MUM, REPLIES, SAM, Story};

const SECRET: &str = "the owner's password";
const DRAFT: &str = "老周这会儿不在线。\n小凝 · Agent · 2232";
const TOLD: &str = "text-left-in-box";

/// Does `interfere` in the instant before the paste, and kills the daemon at its next call.
fn killed_after_the_paste(interfere: fn(&mut World)) -> Story {
    let mut story = Story::started(Eyes::Perfect);
    let mut has_pasted = false;
    story.world().hook = Some(Box::new(move |world, call| {
        if has_pasted {
            resume_unwind(Box::new("crash"));
        }
        has_pasted = call == Call::Press(Key::Paste);
        if has_pasted {
            interfere(world);
        }
        false
    }));
    story.says(LIN, "周六有空吗");
    assert!(catch_unwind(AssertUnwindSafe(|| story.go())).is_err() && story.alerts().is_empty());
    story.kill();
    story
}

fn boxes(story: &Story) -> Vec<String> {
    story.world().client.chats.iter().map(|chat| chat.input.clone()).collect()
}

/// The sequence of seed 37133, with each chat that can be open when the daemon is back.
#[test]
fn a_paste_that_strayed_before_a_crash_is_reported_whichever_chat_is_open() {
    for open in [MUM, LIN, SAM] {
        let mut story = killed_after_the_paste(|world| world.client.open_chat(SAM));
        story.world().client.open_chat(open);
        story.wait(60);
        assert!(boxes(&story)[SAM].starts_with(REPLIES[0]));
        assert_eq!((story.recipients(), story.alerts()), (vec![LIN], vec![TOLD]), "chat {open}");
    }
}

#[test]
fn a_late_copy_of_our_draft_does_not_get_the_owners_deleted_in_another_chat() {
    let mut story = killed_after_the_paste(|_| {});
    story.world().client.chats[SAM].input = "写到一半".into();
    story.once(
        |_, call| call == Call::Press(Key::Copy),
        |world| {
            world.clipboard = Clipboard::Text(world.client.chats[LIN].input.clone());
            world.client.open_chat(SAM);
            true
        },
    );
    story.wait(60);
    assert_eq!((boxes(&story)[SAM].as_str(), boxes(&story)[LIN].as_str()), ("写到一半", ""));
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn a_paste_that_went_to_another_program_is_reported_with_or_without_a_crash() {
    let undisturbed = Story::started(Eyes::Perfect);
    undisturbed.once(
        |_, call| call == Call::Press(Key::Paste),
        |world| {
            world.focus = EDITOR;
            false
        },
    );
    undisturbed.says(LIN, "周六有空吗");
    for mut story in [undisturbed, killed_after_the_paste(|world| world.focus = EDITOR)] {
        story.wait(60);
        assert_eq!(story.world().stray_keys, [Key::Paste]);
        assert_eq!((story.recipients(), story.alerts()), (vec![LIN], vec![TOLD]));
    }
}

#[test]
fn a_paste_that_is_found_or_known_to_be_absent_raises_no_alert() {
    let swallowed = Story::started(Eyes::Perfect);
    swallowed.once(|_, call| call == Call::Press(Key::Paste), |_| true);
    swallowed.says(LIN, "周六有空吗");
    for mut story in [swallowed, killed_after_the_paste(|_| {})] {
        story.wait(60);
        assert_eq!((story.recipients(), story.alerts(), boxes(&story).concat()), (vec![LIN], vec![], String::new()));
    }
}

#[test]
fn a_paste_that_may_no_longer_be_looked_for_is_reported() {
    let changes: [fn(&mut Story); 3] = [
        |story| story.configure("[wechat]", "[wechat]\nenabled = false"),
        |story| story.configure("mode = \"auto\"", "mode = \"read-only\""),
        |story| drop(story.tell(json!({"command": "forget", "person": "lin"})).unwrap()),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut story = killed_after_the_paste(|_| {});
        story.world().client.open_chat(MUM);
        story.says(LIN, "几点出发");
        change(&mut story);
        story.wait(60);
        assert!(boxes(&story)[LIN].starts_with(REPLIES[0]) && story.alerts().contains(&TOLD), "change {index}");
        assert_eq!(story.world().client.chats[LIN].unread, u32::from(index < 2), "change {index}");
    }
}

fn stalled_at(key: Key, seconds: u64) -> Story {
    let story = Story::started(Eyes::Perfect);
    story.world().clipboard = Clipboard::Text(SECRET.into());
    story.stall(move |_, call| call == Call::Press(key), seconds);
    story.says(LIN, "周六有空吗");
    story
}

#[test]
fn the_owners_clipboard_comes_back_only_when_a_stalled_client_has_no_keys_queued() {
    for key in [Key::Paste, Key::Copy] {
        for seconds in [5, 7, 9, 14, 25, 70] {
            let mut story = stalled_at(key, seconds);
            story.wait(400);
            // A draft that cannot be cleared within a minute is left to the owner.
            let (left, sent) = if (key, seconds) == (Key::Copy, 70) { (DRAFT, vec![]) } else { ("", vec![LIN]) };
            assert_eq!((boxes(&story).concat().as_str(), story.recipients()), (left, sent), "{key:?}, {seconds} s");
            assert!(left.is_empty() || story.alerts().contains(&TOLD));
            assert_eq!(story.world().clipboard, Clipboard::Text(SECRET.into()), "{key:?}, {seconds} s");
        }
    }
}

/// After a restart, the daemon has never had that draft on the clipboard.
#[test]
fn a_copy_that_comes_late_does_not_pass_for_the_owners() {
    let mut story = killed_after_the_paste(|_| {});
    story.world().clipboard = Clipboard::Text(SECRET.into());
    story.stall(|_, call| call == Call::Press(Key::Copy), 25);
    story.wait(400);
    assert_eq!((story.recipients(), story.world().clipboard.clone()), (vec![LIN], Clipboard::Text(SECRET.into())));
}

#[test]
fn a_stalled_clients_clipboard_is_empty_until_the_owner_copies_or_it_logs_out() {
    let newer = Clipboard::Text("a newer copy".into());
    for owner_copies in [true, false] {
        let mut story = stalled_at(Key::Copy, 3600);
        story.run_for(Duration::from_secs(20)).unwrap();
        let mut world = story.world();
        assert_eq!(world.clipboard, Clipboard::Text(String::new()));
        (world.stalled_until, world.client.logged_in) = (Duration::ZERO, owner_copies);
        world.pass(Duration::from_secs(1));
        if owner_copies {
            world.owner_touches_the_keyboard();
            world.clipboard = newer.clone();
        }
        drop(world);
        story.wait(200);
        let wanted = if owner_copies { newer.clone() } else { Clipboard::Text(SECRET.into()) };
        assert_eq!(story.world().clipboard, wanted);
    }
}
