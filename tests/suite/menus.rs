//! Which entries of a menu are chosen, and that no menu is left open. A doubtful message is the occasion.

use std::time::Duration;

use understudy::internal::channel::window::screen::{Look, Position};
use understudy::internal::channel::window::{Action, Labels};
use understudy::internal::config::Config;
use understudy::internal::desktop::Key;
use understudy::internal::domain::diagnosis::Inquiry;
use understudy::internal::sim::look::Style;
use understudy::internal::sim::menu_state::{Command, Habits, Tongue};
use understudy::internal::sim::scene::Scene;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard, EDITOR, MAIN, World};
use understudy::internal::system::frame::Frame;
use understudy::internal::system::geometry::{Point, Rect};

use crate::home::shared;
use crate::story::{LIN, MUM, Story, stories};

pub const SAID: &str = "周末去灵隐寺吗";
pub const MISREAD: &str = "周未去灵隐寺吗";

/// From now on 末 is read as 未, and without confidence.
pub fn smudged(story: Story) -> Story {
    story.world().misread = Some(Box::new(|screen| {
        for item in screen.messages.iter_mut().filter(|item| item.text.as_ref().is_some_and(|text| text.contains('末')))
        {
            item.lines.iter_mut().for_each(|line| (line.text, line.confidence) = (line.text.replace('末', "未"), 0.4));
            let lines = item.lines.clone();
            item.set_lines(lines);
        }
    }));
    story
}

impl Story {
    pub fn chosen(&self) -> Vec<&'static str> {
        self.world().client.menus.chosen.iter().map(|((label, _), _)| *label).collect()
    }

    #[track_caller]
    pub fn assert_desktop_is_as_found(&self) {
        let world = self.world();
        let menus = &world.client.menus;
        assert_eq!((menus.open.is_some(), menus.stray_escapes, &world.client.search), (false, 0, &None));
        assert_eq!((world.client.open, world.focus, &world.clipboard), (Some(MUM), EDITOR, &Clipboard::Picture));
    }
}

fn after_a_doubtful_message(habits: Habits) -> Story {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().client.menus.habits = habits;
    story.says(LIN, SAID);
    story.wait(10);
    story
}

#[test]
fn the_entry_is_found_by_its_label_in_any_order_and_known_language() {
    for (seed, (tongue, label)) in
        [(Tongue::Simplified, "复制"), (Tongue::Traditional, "複製"), (Tongue::English, "Copy")].into_iter().enumerate()
    {
        let story =
            after_a_doubtful_message(Habits { tongue: Some(tongue), shuffled: Some(seed as u64), ..Habits::default() });
        assert_eq!((story.chosen(), story.heard("lin")), (vec![label], vec![SAID.to_owned()]));
        story.assert_desktop_is_as_found();
    }
}

#[test]
fn any_other_menu_is_closed_and_the_message_is_answered_as_read() {
    let (french, minute) = (Habits { tongue: Some(Tongue::French), ..Habits::default() }, Duration::from_secs(60));
    let near_misses = Habits { has_near_misses: true, ..Habits::default() };
    for habits in [
        french,
        near_misses,
        // The edge leaves 复制 of 复制链接.
        Habits { unfolding: Some((minute, Point { x: 50, y: 200 })), ..near_misses },
        Habits { unfolding: Some((minute, Point { x: 200, y: 30 })), ..Habits::default() },
        Habits { never_opens: true, ..Habits::default() },
        Habits { opens_after: Duration::from_secs(2), ..Habits::default() },
        Habits { ignores_escape: true, ..french },
        Habits { ignores_escape: true, passes_clicks_on: true, ..french },
        Habits { never_closes: true, ..french },
    ] {
        let story = after_a_doubtful_message(habits);
        assert_eq!((story.chosen(), story.recipients()), (vec![], vec![LIN]), "{habits:?}");
        let asked = &story.asked()[0].new_messages[0];
        assert_eq!((asked.text.as_str(), asked.doubtful), (MISREAD, true), "{habits:?}");
        if !habits.never_closes {
            story.assert_desktop_is_as_found();
        }
    }
}

#[test]
fn two_entries_with_a_listed_label_are_one_too_many() {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().hook = Some(Box::new(|world, _| {
        world.client.menus.open.iter_mut().for_each(|menu| menu.entries[3] = ("Copy", Command::Other));
        false
    }));
    story.says(LIN, SAID);
    story.go();
    assert_eq!((story.chosen(), story.heard("lin")), (vec![], vec![MISREAD.to_owned()]));
}

#[test]
fn a_menu_that_changes_before_any_look_gets_no_wrong_click() {
    let mut copies = 0;
    for changed_at in 0..14 {
        let (mut story, mut looks) = (smudged(Story::started(Eyes::Perfect)), 0..);
        story.once(
            move |world, call| {
                call == Call::Capture && world.client.menus.open.is_some() && looks.next() == Some(changed_at)
            },
            |world| {
                world.client.menus.open.iter_mut().for_each(|menu| menu.entries.reverse());
                false
            },
        );
        story.says(LIN, SAID);
        story.go();
        assert!(story.chosen().iter().all(|label| *label == "复制"), "{changed_at}: {:?}", story.chosen());
        story.assert_desktop_is_as_found();
        copies += story.chosen().len();
    }
    assert!((10..14).contains(&copies), "{copies}: only a change at the last looks calls the copy off");
}

#[test]
fn a_client_that_stalls_at_any_step_gets_no_stray_click_or_escape() {
    let steps: [fn(&World, Call) -> bool; 3] = [
        |_, call| call == Call::RightClick,
        |world, call| call == Call::Click && world.client.menus.open.is_some(),
        |_, call| call == Call::Press(Key::Escape),
    ];
    for (step, seconds) in (0..3).flat_map(|step| [1, 2, 3, 9, 40].map(|seconds| (step, seconds))) {
        let mut story = smudged(Story::started(Eyes::Perfect));
        story.world().client.menus.habits.tongue = (step == 2).then_some(Tongue::French);
        story.stall(steps[step], seconds);
        story.says(LIN, SAID);
        story.wait(240);
        assert!(story.chosen().iter().all(|label| *label == "复制"), "{step} {seconds}: {:?}", story.chosen());
        assert_eq!(story.recipients(), [LIN], "{step} {seconds}");
        let world = story.world();
        assert_eq!((world.client.menus.stray_escapes, &world.clipboard), (0, &Clipboard::Picture), "{step} {seconds}");
    }
}

fn open_the_menu_of_the_first_row(world: &mut World) {
    let scene = Scene::of(&world.client);
    world.client.right_click(&scene, Point { x: 150, y: scene.truth.chats[0].rect.centre().y });
    assert!(world.client.menus.open.is_some());
}

stories! {
    /// By the owner, or by a daemon that crashed.
    fn a_menu_that_was_left_over_the_list_is_closed_and_not_clicked(eyes) {
        let mut story = Story::started(eyes);
        story.world().focus = MAIN;
        story.says(LIN, "周六有空吗");
        open_the_menu_of_the_first_row(&mut story.world());
        story.wait(5);
        assert_eq!((story.chosen(), story.recipients()), (vec![], vec![LIN]));
    }

    fn the_rehearsal_shows_the_labels_and_chooses_none(eyes) {
        for (tongue, of_a_message, of_a_chat) in [
            (Tongue::Simplified, "复制 | 转发", "标为未读 | 消息免打扰 | 不显示聊天 | 删除聊天; one is listed"),
            (Tongue::French, "add the right one to `wechat.menu.copy`", "Sourdine | Masquer | Supprimer; add the right one to `wechat.menu.mark_unread`"),
        ] {
            let mut story = Story::started(eyes);
            story.world().client.add_chat("文件传输助手", None);
            story.world().client.menus.habits.tongue = Some(tongue);
            let steps = story.inquire(Inquiry::Rehearsal { act: true, frames: false }).rehearsal.unwrap().steps;
            for (name, expected) in [("message menu", of_a_message), ("chat menu", of_a_chat)] {
                let found = &steps.iter().find(|step| step.check.check == name).unwrap().check.health.detail;
                assert!(found.contains(expected), "{found}");
            }
            assert!(story.chosen().is_empty());
            story.assert_desktop_is_as_found();
        }
    }
}

#[test]
fn a_menu_that_outlasts_a_visit_is_closed_in_the_next() {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().focus = MAIN;
    story.world().client.menus.habits =
        Habits { tongue: Some(Tongue::French), never_closes: true, ..Habits::default() };
    story.says(LIN, SAID);
    story.run_for(Duration::from_secs(20)).unwrap();
    assert!(story.world().client.menus.open.is_some() && story.recipients().is_empty());
    story.world().client.menus.habits.never_closes = false;
    story.wait(200);
    assert_eq!((story.chosen(), story.recipients()), (vec![], vec![LIN]));
}

#[test]
fn a_menu_in_unknown_words_that_keeps_the_list_from_scrolling_is_closed() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().focus = MAIN;
    story.says(LIN, "周六有空吗");
    for number in 10..30 {
        let chat = story.chat(&format!("同学{number}"), None);
        story.says(chat, "在吗");
    }
    story.world().client.menus.habits.tongue = Some(Tongue::French);
    open_the_menu_of_the_first_row(&mut story.world());
    story.wait(200);
    assert_eq!((story.chosen(), story.recipients()), (vec![], vec![LIN]));
    assert!(story.world().client.menus.open.is_none());
}

#[test]
fn a_banner_that_comes_over_a_menu_at_any_look_gets_no_click() {
    for came_at in 0..14 {
        let (mut story, mut looks) = (smudged(Story::started(Eyes::Perfect)), 0..);
        story.once(
            move |world, call| {
                call == Call::Capture && world.client.menus.open.is_some() && looks.next() == Some(came_at)
            },
            |world| {
                world.banner = Some(Rect::sized(0, 0, 4000, 4000));
                false
            },
        );
        story.says(LIN, SAID);
        story.run_for(Duration::from_secs(5)).unwrap();
        story.world().banner = None;
        story.wait(100);
        assert_eq!((story.recipients(), story.world().clicks_on_banner), (vec![LIN], 0), "{came_at}");
    }
}

#[test]
fn return_is_not_pressed_into_a_menu() {
    let mut story = Story::started(Eyes::Perfect);
    story.once(
        |_, call| call == Call::Press(Key::Right),
        |world| {
            open_the_menu_of_the_first_row(world);
            false
        },
    );
    story.says(LIN, "周六有空吗");
    story.wait(30);
    assert_eq!((story.chosen(), story.recipients()), (vec![], vec![LIN]));
}

#[test]
fn a_client_with_no_known_label_is_asked_ever_more_rarely() {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().client.menus.habits.tongue = Some(Tongue::French);
    for number in 0..30 {
        story.says(LIN, &format!("{SAID}{number}"));
        story.skip(30);
    }
    let times_opened = story.world().client.menus.times_opened;
    assert_eq!(story.heard("lin").len(), 30);
    assert!((5..=12).contains(&times_opened), "{times_opened}");
}

#[test]
fn the_owner_can_add_a_label() {
    let mut story = smudged(Story::started(Eyes::Perfect));
    story.world().client.menus.habits.tongue = Some(Tongue::French);
    story.configure("[wechat]", "[wechat]\nmenu = { copy = \"copier\", mark_unread = [\"Marquer non lu\"] }");
    story.says(LIN, SAID);
    story.go();
    assert_eq!((story.chosen(), story.heard("lin")), (vec!["Copier"], vec![SAID.to_owned()]));
}

#[test]
fn a_forbidden_label_cannot_be_added_however_it_is_written() {
    let base = Story::new(Eyes::Perfect).config.clone();
    let parse = |action: &str, label: &str| {
        let text = base.replace("[wechat]", &format!("[wechat]\nmenu.{action} = [\"拷贝\", \"{label}\"]"));
        Config::parse(text.as_bytes(), std::path::Path::new("/")).map(drop).map_err(|error| format!("{error:#}"))
    };
    let forbidden = "删除|刪除|Delete|删除聊天|Delete chat|不显示聊天|Hide chat|撤回|收回|Recall|转发...|轉傳|Forward...|拍一拍|Tickle|\
        搜一搜|Search|翻译|Translate|引用|Quote|多选|Select...|在独立窗口打开|放大阅读|Enlarge|另存为...|Save as...|编辑|Edit|消息免打扰|\
        Mute|置顶|Pin|收藏|Add to Favorites|支付|Pay|转账|发红包|标为已读|Mark as read|DELETE|Ｄｅｌｅｔｅ|d e l e t e|删\u{200B}除|\
        De-lete|Copy and delete|复制并转发|删|Del";
    for (label, action) in forbidden.split('|').zip(["copy", "transcribe", "mark_unread"].into_iter().cycle()) {
        assert!(parse(action, label).unwrap_err().contains("is never chosen"), "{label}");
        assert!(!Labels::of(&[(Action::Copy, label)]).has_any_for(Action::Copy), "{label}");
    }
    for label in ["转文字", "轉換為文字", "Audio to Text", "Convert to Text", "Mark as Unread", "设为未读", "Copy Text"]
    {
        assert_eq!(parse("transcribe", label), Ok(()), "{label}");
    }
    assert!(parse("copy", " …").unwrap_err().contains("needs letters"));
    assert!(parse("delete", "拷贝").unwrap_err().contains("not one of: copy, transcribe, mark-unread"));
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn drawn_menus_are_read_from_pixels_and_a_half_drawn_one_yields_no_other_entry() {
    let labels = Labels::of(
        &["复制", "複製", "Copy", "标为未读", "標為未讀", "Mark as unread"].map(|text| (Action::Copy, text)),
    );
    let mut reader = crate::reading::reader();
    let (story, mut offered, mut found) = (Story::new(Eyes::Pixels), 0, 0);
    let client = &mut story.world().client;
    for seed in 0..crate::size(24, 400) {
        let mut random = fastrand::Rng::with_seed(seed);
        let part = Point { x: random.i32(40..130), y: random.i32(40..200) };
        client.look = Style { detached: false, ..Style::random(&mut random) };
        client.menus.habits = Habits {
            tongue: Some([Tongue::Simplified, Tongue::Traditional, Tongue::English][random.usize(..3)]),
            shuffled: Some(seed),
            has_icons: random.bool(),
            has_near_misses: seed % 3 == 1,
            unfolding: (seed % 2 == 1).then_some((Duration::from_secs(1), part)),
            ..Habits::default()
        };
        let main = Scene::of(client);
        let bubble = main.truth.messages.iter().find(|item| item.side == Position::In).unwrap().rect;
        client.menus.open = None;
        client.right_click(&main, if random.bool() { bubble } else { main.truth.chats[1].rect }.centre());
        let menu = Scene::of_menu(client).unwrap();
        let rows = reader.read_menu(&menu.paint(client)).unwrap();
        let is_offered = seed % 3 != 1 && seed % 2 == 0;
        offered += usize::from(is_offered);
        match labels.pick(Action::Copy, &rows, menu.bounds) {
            Some(entry) => {
                client.click_in_menu(&menu, entry.place().centre());
                assert_ne!(client.menus.chosen.pop().unwrap().0.1, Command::Other, "seed {seed}: {rows:?}");
                found += usize::from(is_offered);
            }
            None if is_offered => println!("seed {seed}: {rows:?}"),
            None => {}
        }
        client.chats.iter_mut().for_each(|chat| chat.unread = 0);
    }
    println!("{found} of {offered} whole menus with a listed entry gave it");
    assert!(found * 10 >= offered * 9);
}

#[test]
#[ignore = "needs ../shared and the recogniser"]
fn shared_a_real_menu_of_a_mac_is_read() {
    let whole = Frame::open(&shared("screens/mac2-light-menu-01.png")).unwrap().to_image();
    let mut reader = crate::reading::reader();
    // By itself, and with its shadow.
    for Rect { left, top, right, bottom } in [Rect::new(264, 429, 494, 721), Rect::new(256, 424, 512, 740)] {
        let cut =
            image::imageops::crop_imm(&whole, left as u32, top as u32, (right - left) as u32, (bottom - top) as u32);
        let frame = Frame::from_image(&cut.to_image()).unwrap();
        let rows = reader.read_menu(&frame).unwrap();
        let read: Vec<String> = rows.iter().map(|row| row.text.replace([' ', '.', '…'], "")).collect();
        assert_eq!(read, ["AddSticker", "Forward", "Multiselect", "Delete", "Copy", "Saveas"]);
        let entry = Labels::of(&[(Action::Copy, "Copy")]).pick(Action::Copy, &rows, frame.bounds()).unwrap();
        assert!((640..672).contains(&(top + entry.place().centre().y)));
    }
}
