//! Voice messages and pictures on WeChat, judged by what the agent was given and what the other side received.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::look::Generation;
use understudy::internal::sim::speech::Transcript;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, EDITOR, MAIN, World};
use understudy::internal::system::frame::{Frame, channels};
use understudy::internal::system::geometry::Rect;

use crate::story::{LIN, REPLIES, Story, reply, stories};

const WORDS: &str = "周六下午有空吗？";
const LONG: &str = "我刚到杭州，这边下雨了，你出门记得带伞，晚上要是有空的话我们去湖边那家店坐一会儿吧。";
pub const QUARTERS: [u32; 4] = [0xD03020, 0x2040C0, 0xE0C020, 0x603090];

fn speaks(story: &Story, words: &str, change: impl FnOnce(&mut Bubble)) {
    let mut bubble = Bubble::voice(5, words);
    change(&mut bubble);
    story.world().receive(LIN, bubble).unwrap();
}

/// What is stored as new from Lin, each with its kind.
fn stored(story: &Story) -> Vec<String> {
    let records = story.store().history("lin", 1000).unwrap().into_iter().map(|record| record.message);
    let new = records.filter(|message| !message.history && message.side.word() == "in");
    new.map(|message| format!("{} {}", message.kind, plain(&message.text)).trim().to_owned()).collect()
}

/// Pixels keep neither spaces nor the width of punctuation.
fn plain(text: &str) -> String {
    text.replace(' ', "").replace('?', "？").replace(',', "，")
}

fn transcripts_shown(world: &World) -> usize {
    world.client.chats[LIN].bubbles.iter().filter(|bubble| bubble.speech.shown != Transcript::Hidden).count()
}

pub fn quartered(width: i32, height: i32, turn: usize) -> Frame {
    let mut picture = Frame::filled(width, height, 0);
    for (index, (x, y)) in [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().enumerate() {
        picture.fill(Rect::sized(x * width / 2, y * height / 2, width / 2, height / 2), QUARTERS[(index + turn) % 4]);
    }
    picture
}

/// The turn that `quartered` was given, if `seen` is all of that picture, at `size`, and nothing else.
pub fn turn_of(seen: &Frame, size: (i32, i32)) -> Option<usize> {
    let (width, height) = (seen.bounds().width(), seen.bounds().height());
    let is_near = |a: u32, b: u32| channels(a).into_iter().zip(channels(b)).all(|(a, b)| a.abs_diff(b) < 40);
    let probes = [(8, 1), (width - 9, 1), (1, height - 9), (width - 2, height - 9), (width / 4, height - 2)];
    let is_it =
        |turn: &usize| probes.iter().all(|(x, y)| is_near(seen.at(*x, *y), quartered(width, height, *turn).at(*x, *y)));
    (0..4).find(is_it).filter(|_| (width - size.0).abs() <= 1 && (height - size.1).abs() <= 1)
}

/// Gives the agent eyes, and collects what it is shown.
fn with_vision(story: &mut Story) -> Arc<Mutex<Vec<Frame>>> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let eyes = seen.clone();
    story.configure(
        r#"{ kind = "rules", rules = [{ action = "skip" }] }"#,
        r#"{ kind = "command", command = ["true"], local = true, vision = true }"#,
    );
    story.script(move |context, count| {
        let files = context.new_messages.iter().flat_map(|entry| &entry.attachments);
        eyes.lock().unwrap().extend(files.map(|file| Frame::open(&file.path).unwrap()));
        reply(REPLIES[count % REPLIES.len()])
    });
    seen
}

stories! {
    fn a_voice_message_is_transcribed_and_answered_once_in_either_layout(eyes) {
        for generation in [Generation::Three, Generation::NewerFour] {
            let story = Story::new(eyes);
            story.world().client.look.generation = generation;
            let mut story = story.start();
            speaks(&story, LONG, |_| {});
            story.wait(70);
            let asked = story.asked();
            let given: Vec<_> = asked.iter().flat_map(|context| &context.new_messages).collect();
            let given: Vec<_> = given.iter().map(|entry| (entry.kind, plain(&entry.text), entry.doubtful)).collect();
            assert_eq!(given, [(Kind::Voice, LONG.to_owned(), true)]);
            assert_eq!((story.recipients(), story.concern()), (vec![LIN], String::new()));
            let world = story.world();
            assert_eq!((world.focus, world.client.voices_played), (EDITOR, 0));
        }
    }

    /// Through the menu they come in pairs of one length, and from a client that transcribes by itself all are alike.
    fn voice_messages_of_one_length_keep_their_own_words_over_several_pages(eyes) {
        for (transcribes_all, alike) in [(false, 2), (true, 9)] {
            let mut story = Story::started(eyes);
            story.world().client.transcribes_all = transcribes_all;
            let words = ["一", "二", "三", "四", "五", "六", "七", "八", "九"].map(|nth| format!("第{nth}件事办好了吗？"));
            for (place, words) in (0..).zip(&words) {
                story.world().receive(LIN, Bubble::voice(4 + place / alike, words)).unwrap();
            }
            story.wait(70);
            assert_eq!(stored(&story), words.map(|words| format!("voice {words}")));
            assert_eq!((story.recipients(), story.concern()), (vec![LIN], String::new()));
        }
    }

    fn a_transcript_taller_than_the_pane_is_read_whole(eyes) {
        for generation in [Generation::EarlierFour, Generation::NewerFour] {
            let story = Story::new(eyes);
            story.world().client.look.generation = generation;
            story.world().client.transcribes_all = true;
            let mut story = story.start();
            let words: String = (10..45).map(|day| format!("第{day}天我们去湖边走了很久。")).collect();
            speaks(&story, &words, |_| {});
            story.skip(30);
            assert_eq!(stored(&story), [format!("voice {words}")]);
        }
    }

    fn a_notice_of_failure_is_no_transcript_and_the_owner_gets_an_item(eyes) {
        for (generation, english) in [(Generation::Three, false), (Generation::Three, true), (Generation::NewerFour, false)] {
            let story = Story::new(eyes);
            story.world().client.look.generation = generation;
            story.world().client.look.english = english;
            let mut story = story.start();
            speaks(&story, "", |_| {});
            story.wait(70);
            assert_eq!(transcripts_shown(&story.world()), 1);
            assert_eq!((stored(&story), story.store().open_questions().unwrap().len()), (vec!["voice".to_owned()], 1));
            assert_eq!(story.store().history("lin", 1).unwrap()[0].message.quote, None);
        }
    }

    fn old_transcripts_that_come_and_go_are_no_news(eyes) {
        let story = Story::new(eyes);
        story.world().client.append(LIN, Bubble::voice(7, LONG));
        story.world().client.append(LIN, Bubble::voice(7, "对方撤回了一条消息"));
        story.world().client.open_chat(LIN);
        let mut story = story.start();
        assert_eq!(transcripts_shown(&story.world()), 0);
        for (round, text) in ["在吗", "周六呢", "几点出发"].into_iter().enumerate() {
            for bubble in [2, 3] {
                let client = &mut story.world().client;
                if round == 1 { client.hide_transcript(LIN, bubble) } else { client.transcribe(LIN, bubble) }
            }
            story.wait(70);
            story.says(LIN, text);
            story.go();
        }
        assert_eq!(stored(&story), ["text 在吗", "text 周六呢", "text 几点出发"]);
        assert_eq!((story.recipients(), story.concern()), (vec![LIN; 3], String::new()));
    }

    fn each_new_picture_reaches_the_agent_whole_and_alone(eyes) {
        let story = Story::new(eyes);
        story.world().client.append(LIN, Bubble::picture(quartered(200, 150, 3)));
        story.world().client.look.pills = true;
        story.world().client.open_chat(LIN);
        let mut story = story.start();
        story.world().client.open_chat(crate::story::MUM);
        let seen = with_vision(&mut story);
        (0..3).for_each(|turn| story.world().receive(LIN, Bubble::picture(quartered(480, 360, turn))).unwrap());
        story.says(LIN, "哪张好看");
        story.wait(70);
        let turns: Vec<_> = seen.lock().unwrap().iter().map(|seen| turn_of(seen, (240, 180))).collect();
        assert_eq!(turns, [Some(0), Some(1), Some(2)]);
        assert_eq!((story.recipients(), story.concern()), (vec![LIN], String::new()));
    }
}

#[test]
fn a_client_that_transcribes_by_itself_is_read_with_no_input_even_in_read_only_mode() {
    for transcribes_all in [true, false] {
        let mut story = Story::new(Eyes::Perfect);
        story.configure("\"auto\"", "\"read-only\"");
        story.world().client.open_chat(LIN);
        let mut story = story.start();
        story.world().client.transcribes_all = transcribes_all;
        speaks(&story, WORDS, |_| {});
        story.go();
        let expected = if transcribes_all { format!("voice {WORDS}") } else { "voice".into() };
        assert_eq!((stored(&story), story.inputs()), (vec![expected], 0));
    }
}

#[test]
fn a_slow_transcript_is_waited_for_and_one_that_stops_short_says_so() {
    let seconds = Duration::from_secs;
    for (delay, pause, expected) in [
        (Some(seconds(6)), seconds(0), "voice 周六下午有空吗？"),
        (Some(seconds(1)), seconds(3), "voice 周六下午有空吗？"),
        (Some(seconds(1)), seconds(60), "voice 周六下午…"),
        (Some(seconds(30)), seconds(0), "voice"),
        (None, seconds(0), "voice"),
    ] {
        let mut story = Story::started(Eyes::Perfect);
        speaks(&story, WORDS, |bubble| (bubble.speech.delay, bubble.speech.pause) = (delay, pause));
        let held = Arc::new(Mutex::new((Duration::ZERO, story.world().elapsed())));
        let clock = held.clone();
        story.world().hook = Some(Box::new(move |world, _| {
            let (longest, since) = &mut *clock.lock().unwrap();
            *since = if world.focus == MAIN { *since } else { world.elapsed() };
            *longest = (world.elapsed() - *since).max(*longest);
            false
        }));
        story.wait(130);
        assert_eq!((stored(&story), story.concern()), (vec![expected.to_owned()], String::new()));
        assert_eq!(story.recipients().len(), usize::from(expected != "voice"));
        assert!(held.lock().unwrap().0 < seconds(12));
    }
}

#[test]
fn the_wait_ends_when_the_owner_comes_back_and_the_message_is_answered_once_they_have_left() {
    let mut story = Story::started(Eyes::Perfect);
    speaks(&story, WORDS, |bubble| bubble.speech.delay = Some(Duration::from_secs(5)));
    story.once(
        |world, _| world.client.is_transcribing(),
        |world| {
            world.pass(Duration::from_millis(500));
            world.owner_touches_the_keyboard();
            world.calls.clear();
            false
        },
    );
    story.run_for(Duration::from_secs(20)).unwrap();
    assert!(!story.world().calls.iter().any(|call| call.is_input() && *call != Call::Raise));
    assert_eq!((story.world().focus, stored(&story)), (EDITOR, vec![]));
    story.wait(70);
    assert_eq!((stored(&story), story.recipients()), (vec![format!("voice {WORDS}")], vec![LIN]));
}

#[test]
fn urgent_words_do_not_wait_behind_a_voice_message_for_the_owner_to_leave() {
    let story = Story::new(Eyes::Perfect);
    story.world().client.open_chat(LIN);
    let mut story = story.start();
    story.world().hook = Some(Box::new(|world, _| {
        world.owner_touches_the_keyboard();
        false
    }));
    story.world().pass(Duration::from_secs(1));
    speaks(&story, WORDS, |_| {});
    story.run_for(Duration::from_secs(20)).unwrap();
    assert!(stored(&story).is_empty());
    story.says(LIN, "我爸晕倒了");
    story.run_for(Duration::from_secs(10)).unwrap();
    assert_eq!((stored(&story), story.inputs()), (vec!["voice".to_owned(), "text 我爸晕倒了".into()], 0));
}

#[test]
fn a_transcript_that_goes_or_comes_at_any_moment_of_a_reply_leaves_it_at_one() {
    let play = |moment: Option<usize>, hides: bool| {
        let story = Story::new(Eyes::Perfect);
        story.world().client.append(LIN, Bubble::voice(5, LONG));
        story.world().client.open_chat(LIN);
        let mut story = story.start();
        speaks(&story, WORDS, |_| {});
        story.once(
            move |world, _| Some(world.calls.len()) == moment,
            move |world| {
                if hides {
                    world.client.hide_transcript(LIN, 3)
                } else {
                    world.client.transcribe(LIN, 2)
                }
                world.pass(Duration::from_millis(700));
                false
            },
        );
        story.go();
        let calls = story.world().calls.len();
        story.wait(70);
        let (stored, replies) = (stored(&story), story.recipients().len());
        let is_owed = stored == ["voice"] && hides && story.store().open_questions().unwrap().len() == 1;
        assert!(
            stored == [format!("voice {WORDS}")] && replies == 1 || is_owed && replies == 0,
            "{moment:?}: {stored:?}"
        );
        assert_eq!(story.concern(), "");
        calls
    };
    for moment in (0..play(None, false)).step_by(crate::size(5, 1)) {
        play(Some(moment), true);
        play(Some(moment), false);
    }
}

#[test]
fn a_voice_message_that_the_owner_has_answered_is_left_alone() {
    let mut story = Story::started(Eyes::Perfect);
    speaks(&story, WORDS, |_| {});
    story.world().client.append(LIN, Bubble::new(true, Kind::Text, "有空"));
    story.wait(70);
    assert_eq!((stored(&story), story.recipients()), (vec!["voice".to_owned()], vec![]));
    assert_eq!(transcripts_shown(&story.world()), 0);
}

#[test]
fn in_a_group_only_a_voice_message_that_follows_its_senders_words_is_asked_for() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.says_in_group(group, "小美", "@小凝 你听一下");
    for (sender, seconds) in [("小美", 4), ("老王", 6)] {
        story.world().receive(group, Bubble { sender: Some(sender.into()), ..Bubble::voice(seconds, WORDS) }).unwrap();
    }
    story.wait(70);
    let given: Vec<_> = story.asked()[0].new_messages.iter().map(|entry| entry.text.clone()).collect();
    assert_eq!((given, story.recipients()), (vec!["@小凝 你听一下".to_owned(), WORDS.into()], vec![group]));
    assert_eq!(story.world().client.chats[group].bubbles[4].speech.shown, Transcript::Hidden);
}

#[test]
fn an_album_of_pictures_of_one_size_keeps_its_order() {
    for (size, notch) in [((180, 240), 40), ((240, 135), 60), ((120, 120), 25)] {
        let mut story = Story::started(Eyes::Perfect);
        story.world().client.notch = notch;
        let seen = with_vision(&mut story);
        for turn in 0..6 {
            story.world().receive(LIN, Bubble::picture(quartered(size.0, size.1, turn))).unwrap();
        }
        story.wait(70);
        let turns: Vec<_> = seen.lock().unwrap().iter().map(|seen| turn_of(seen, size)).collect();
        assert_eq!(turns, [0, 1, 2, 3, 0, 1].map(Some), "{size:?}");
        assert_eq!((story.recipients(), story.concern()), (vec![LIN], String::new()), "{size:?}");
    }
}

#[test]
fn a_picture_that_never_fits_in_the_pane_is_not_handed_over_in_part() {
    let story = Story::new(Eyes::Perfect);
    story.world().client.look.height = 440;
    let mut story = story.start();
    let seen = with_vision(&mut story);
    story.world().receive(LIN, Bubble::picture(quartered(200, 400, 0))).unwrap();
    story.wait(70);
    assert_eq!((seen.lock().unwrap().len(), story.recipients()), (0, vec![]));
    assert!(!story.alerts().is_empty());
}
