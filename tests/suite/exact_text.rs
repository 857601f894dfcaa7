//! Copying a bubble for its exact text.

use std::time::Duration;

use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::send::shows_as;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::menu_state::Tongue;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard};

use crate::menus::{MISREAD, SAID, smudged};
use crate::story::{LIN, Story, stories};
use crate::workflows::{GROUP, JIE, REQUEST, desk, desk_with};

/// What others have said, and whether it is doubtful.
fn stored(story: &Story, party: &str) -> Vec<(String, bool)> {
    let records = story.store().history(party, 1000).unwrap().into_iter();
    let theirs = records.filter(|record| record.author == Author::Them && !record.message.history);
    theirs.map(|record| (record.message.text, record.message.doubtful)).collect()
}

fn exact(texts: &[&str]) -> Vec<(String, bool)> {
    texts.iter().map(|text| ((*text).to_owned(), false)).collect()
}

#[test]
fn a_doubtful_message_is_copied_and_the_anchor_still_aligns() {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().clipboard = Clipboard::Text("我刚复制的".into());
    for text in [SAID, "在吗", SAID] {
        story.says(LIN, text);
        story.wait(70);
    }
    assert_eq!(stored(&story, "lin"), exact(&[SAID, "在吗", SAID]));
    assert_eq!((story.chosen(), story.recipients(), story.alerts()), (vec!["复制"; 2], vec![LIN; 3], vec![]));
    assert_eq!(story.world().clipboard, Clipboard::Text("我刚复制的".into()));
}

#[test]
fn history_is_not_copied() {
    let story = smudged(Story::new(Eyes::Perfect));
    story.world().client.append(LIN, Bubble::new(false, Kind::Text, SAID));
    story.world().client.chats[LIN].unread = 0;
    let story = story.start();
    assert!(story.store().history("lin", 9).unwrap().last().unwrap().message.doubtful);
    assert_eq!(story.world().client.menus.times_opened, 0);
}

#[test]
fn a_copy_of_something_else_is_not_used() {
    for other in ["https://example.com/a", "周末", "", "周未去灵隐寺吧"] {
        let mut story = smudged(Story::started(Eyes::Perfect));
        story.says(LIN, "周未去灵隐寺吧");
        story.says(LIN, SAID);
        let mut has_copied = false;
        story.world().hook = Some(Box::new(move |world, _| {
            if !has_copied && world.clipboard == Clipboard::Text(SAID.into()) {
                (world.clipboard, has_copied) = (Clipboard::Text(other.into()), true);
            }
            false
        }));
        story.go();
        assert_eq!(stored(&story, "lin")[1], (MISREAD.to_owned(), true), "{other}");
        story.assert_desktop_is_as_found();
    }
}

#[test]
fn a_message_that_moves_the_pane_under_the_click_does_not_lend_its_number() {
    let mut story = desk();
    let orders: Vec<String> = (0..9).map(|number| format!("订单 T-100{number}")).collect();
    orders[..8].iter().for_each(|order| story.says_in_group(GROUP, JIE, order));
    let late = Bubble { sender: Some(JIE.into()), ..Bubble::new(false, Kind::Text, &orders[8]) };
    story.once(|_, call| call == Call::RightClick, |world| world.receive(GROUP, late).is_err());
    story.wait(5);
    assert_eq!(stored(&story, "refunds"), exact(&orders.iter().map(String::as_str).collect::<Vec<_>>()));
}

stories! {
    fn in_a_workflows_chat_all_that_could_fill_a_field_is_copied_even_from_out_of_view(eyes) {
        let mut story = desk_with(eyes, "", "");
        let tall = (0..30).map(|line| format!("第{line}件 SO5B8")).collect::<Vec<_>>().join("\n");
        let texts = ["单号 Il1O0", "好的", &tall, "金额 58.80", "八十块", "收到", "S5B8 也要", "O0O0", "0O0O"];
        texts.iter().for_each(|text| story.says_in_group(GROUP, JIE, text));
        story.go();
        assert_eq!(stored(&story, "refunds"), exact(&texts));
        assert_eq!(story.chosen().iter().filter(|label| **label == "复制").count(), 7);
        story.assert_desktop_is_as_found();
    }
}

#[test]
fn a_number_that_cannot_be_copied_is_doubtful_however_well_it_was_read() {
    let mut story = desk();
    story.world().client.menus.habits.never_opens = true;
    story.burst(JIE, &["好的", REQUEST]);
    assert_eq!(stored(&story, "refunds"), [("好的".to_owned(), false), (REQUEST.to_owned(), true)]);
}

#[test]
fn the_owners_return_puts_off_a_tasks_number_but_no_other_message() {
    let interrupt = |story: &Story| {
        story.once(
            |world, call| call == Call::Capture && world.client.menus.open.is_some(),
            |world| {
                world.pass(Duration::from_millis(200));
                world.owner_touches_the_keyboard();
                false
            },
        );
    };
    let mut story = desk();
    interrupt(&story);
    story.says_in_group(GROUP, JIE, REQUEST);
    story.wait(5);
    assert_eq!((stored(&story, "refunds"), &story.world().clipboard), (vec![], &Clipboard::Picture));
    story.wait(60);
    assert_eq!(stored(&story, "refunds"), exact(&[REQUEST]));

    let mut story = smudged(Story::started(Eyes::Perfect));
    interrupt(&story);
    story.says(LIN, SAID);
    story.wait(5);
    assert_eq!(stored(&story, "lin"), [(MISREAD.to_owned(), true)]);
}

#[test]
fn our_own_reply_is_known_though_its_look_alikes_are_misread() {
    let prompt = |task: u32, order: &str| format!("退款 #{task}，请核对：\n订单：{order}\n小凝 · Agent · 2232");
    for misread in ["T-12Z0020II01Z", "T-I2ZO2OI01Z", "T-l2Z OO2011O1Z"] {
        assert!(shows_as(&prompt(1, "T-I2ZO02OII01Z"), &prompt(1, misread)), "{misread}");
        assert!(!shows_as(&prompt(2, "T-I2ZO02OII01Z"), &prompt(1, misread)), "{misread}");
    }
    assert!(!shows_as(&prompt(1, "T-I2ZO02OII01Z"), &prompt(1, "T-I2ZO03OII01Z")));
    assert!(!shows_as(&prompt(1, "T-100100"), &prompt(1, "T-10010")));
}

/// One burst in five meets a menu with no known label.
#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn order_numbers_with_look_alikes_are_exact_through_pixels_or_fill_no_task() {
    const SENDERS: [&str; 4] = ["阿杰", "小美", "老王", "小陈"];
    let (mut filled, mut refused, mut blocked, mut misread) = (0_usize, 0_usize, 0_usize, 0_usize);
    for seed in 0..crate::size(1, 10) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut story = desk_with(Eyes::Pixels, r"(?P<order_id>T-\d+)", "(?P<order_id>T-[0-9A-Za-z]+)");
        story.configure(r"'T-\d+'", "'T-[0-9A-Za-z]+'");
        story.world().client.look.dark = seed % 2 == 1;
        let mut said = Vec::new();
        for burst in 0..crate::size(2, 5) {
            let is_copyable = burst != 1;
            story.world().client.menus.habits.tongue = (!is_copyable).then_some(Tongue::French);
            let orders = SENDERS.map(|_| {
                let characters = (0..random.usize(8..14))
                    .map(|_| random.choice("O0O0Il1Il1S5B8Z2".chars().collect::<Vec<_>>()).unwrap());
                format!("T-{}", characters.collect::<String>())
            });
            for (sender, order) in SENDERS.iter().zip(&orders) {
                story.says_in_group(GROUP, sender, &format!("@退款助手 pa 订单 {order} 退款，原因：客户取消"));
            }
            story.skip(0);
            let (store, messages) = (story.store(), stored(&story, "refunds"));
            let as_read = serde_json::json!(store.chats().unwrap()[0].anchor).to_string();
            let tasks = (1..).map_while(|id| store.task(TaskId(id)).ok());
            let values: Vec<String> = tasks.filter_map(|task| task.fields.get("order_id").cloned()).collect();
            said.extend(orders.clone());
            assert!(values.iter().all(|value| said.contains(value)), "{values:?} of {said:?}");
            assert_eq!(messages.len(), (burst + 1) * SENDERS.len());
            for (order, (text, is_doubtful)) in orders.iter().zip(&messages[burst * SENDERS.len()..]) {
                assert!(*is_doubtful || is_copyable && text.contains(order), "{order} in {text}");
                match (values.contains(order), *is_doubtful) {
                    (true, false) => filled += 1,
                    (false, true) => refused += 1,
                    // The prompt of a task before it could not be read back.
                    (false, false) if !store.blocked_turns().unwrap().is_empty() => blocked += 1,
                    other => panic!("{order} in {text}: {other:?}"),
                }
                misread += usize::from(!as_read.contains(order));
            }
            // The tasks expire, and the menus are tried again.
            story.skip(2 * 24 * 3600);
        }
    }
    println!(
        "{filled} filled a task exactly, {refused} were doubtful and filled none, {blocked} were left to the owner"
    );
    println!("the recogniser had misread {misread} of them");
    assert!(filled >= refused + blocked);
    assert!(misread > 0, "these numbers are too easy to prove anything");
}
