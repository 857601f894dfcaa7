//! Finding the right chat, and reading all of it.

use understudy::internal::channel::window::screen::Section;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::Call;

use crate::story::{LIN, MUM, SAM, Story, reply, stories};

fn opened(story: &Story, chat: usize) -> u32 {
    story.world().client.chats[chat].times_opened
}

fn crowd(story: &mut Story, count: usize) -> Vec<usize> {
    (0..count).map(|number| story.chat(&format!("路人{}", number + 10), None)).collect()
}

stories! {
    fn short_titles_that_end_on_the_same_message_stay_apart(eyes) {
        let mut story = Story::new(eyes);
        let chats = [("wang", "王"), ("zhang", "张三"), ("li", "李经理")].map(|(id, name)| story.person(id, name));
        let mut story = story.start();
        for chat in chats {
            story.says(chat, "周六有空吗");
            story.go();
        }
        assert_eq!(story.recipients(), chats);
    }

    fn the_owner_may_switch_chats_while_the_agent_drafts(eyes) {
        let mut story = Story::started(eyes);
        let world = story.world.clone();
        story.script(move |_, _| {
            world.lock().client.open_chat(SAM);
            reply("我问一下老周再回你。")
        });
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.recipients(), story.world().client.open), (vec![LIN], Some(SAM)));
    }

    fn search_takes_the_one_exact_hit_under_the_right_heading(eyes) {
        for (floating, sections) in [(true, [Section::Other, Section::Groups, Section::Contacts]), (false, [Section::Groups, Section::Contacts, Section::Other])] {
            let mut story = Story::new(eyes);
            let wanted = [story.person("one", "1#"), story.group("builders", "建筑群")];
            let others = [story.chat("001#", None), story.chat("全国建筑群", Some(300))];
            let mut world = story.world();
            (world.client.floating_results, world.client.sections) = (floating, sections.into());
            wanted.iter().chain(&others).for_each(|chat| world.client.chats[*chat].hidden = true);
            drop(world);
            story.wait(1);
            assert_eq!([wanted, others].map(|chats| chats.map(|chat| opened(&story, chat))), [[1, 1], [0, 0]]);
            assert_eq!((story.concern(), story.world().client.returns_in_search), (String::new(), 0));
        }
    }

    fn names_that_cannot_be_told_apart_are_refused_with_the_reason(eyes) {
        let long = ["杭州西湖区设计师周末徒步交流一群", "杭州西湖区设计师周末徒步交流二群"];
        let cases = [("小雨", "小雨🌸", None, "emoji"), ("周末", "周未", None, "look-alike"), ("老地方", "老地方", Some(5), "two chats have this name"), (long[0], long[1], None, "same beginning")];
        for (listed, other, members, reason) in cases {
            let mut story = Story::new(eyes);
            let friend = story.person("friend", listed);
            let mut story = story.start();
            let other = story.chat(other, members);
            story.says(other, "周六有空吗");
            story.says(friend, "周六有空吗");
            story.wait(5);
            assert!(story.concern().contains(reason), "{listed}: {}", story.concern());
            assert_eq!((story.recipients(), opened(&story, other)), (vec![], 0), "{listed}");
        }
    }

    fn a_person_and_a_group_of_one_name_are_refused_in_search(eyes) {
        let mut story = Story::new(eyes);
        let chats = [story.person("friend", "老地方"), story.chat("老地方", Some(5))];
        chats.iter().for_each(|chat| story.world().client.chats[*chat].hidden = true);
        story.wait(1);
        assert!(story.concern().contains("a person and a group"), "{}", story.concern());
        assert_eq!((chats.map(|chat| opened(&story, chat)), story.world().client.search.clone()), ([0, 0], None));
    }

    fn a_member_count_is_stripped_from_groups_only(eyes) {
        let mut story = Story::new(eyes);
        let (group, person) = (story.group("home", "家"), story.person("odd", "老家(7)"));
        let mut story = story.start();
        story.world().client.chats[group].members = Some(8);
        story.says_in_group(group, "阿杰", "@小凝 周六有空吗");
        story.go();
        story.says(person, "几点出发");
        story.go();
        assert_eq!(story.recipients(), [group, person]);
        assert_eq!(story.asked()[0].new_messages[0].sender.as_deref(), Some("阿杰"));
    }

    fn a_burst_of_sixty_arrives_whole_and_in_order(eyes) {
        let mut story = Story::started(eyes);
        let burst: Vec<String> = (1..=60).map(|number| if number % 7 < 2 { "还有".to_owned() } else { format!("第{number}条") }).collect();
        burst.iter().for_each(|text| story.says(LIN, text));
        story.go();
        assert_eq!((story.heard("lin"), story.recipients()), (burst, vec![LIN]));
    }

    fn a_full_stop_on_a_line_of_its_own_is_no_zero(eyes) {
        let mut story = Story::started(eyes);
        story.script(|_, _| crate::story::reply("我问一下老周\n。"));
        ["周六有空吗\n。", "0"].iter().for_each(|text| story.says(LIN, text));
        story.go();
        assert_eq!((story.heard("lin"), story.fate(1)), (vec!["周六有空吗。".to_owned(), "0".to_owned()], "answered"));
    }

    fn a_bubble_taller_than_the_pane_is_stitched(eyes) {
        let mut story = Story::started(eyes);
        let lines: Vec<String> = (1..=45).map(|number| format!("清单第{number}项")).collect();
        story.says(LIN, &lines.join("\n"));
        story.go();
        assert_eq!((story.heard("lin"), story.recipients()), (vec![lines.concat()], vec![LIN]));
    }

    fn a_chat_that_jumps_above_a_slightly_scrolled_list_is_found(eyes) {
        let mut story = Story::new(eyes);
        crowd(&mut story, 11);
        story.world().client.chats[LIN].muted = true;
        let mut story = story.start();
        story.world().client.list_scroll = 56;
        story.says(LIN, "周六有空吗");
        story.skip(70);
        assert_eq!(story.recipients(), [LIN]);
    }

    fn a_search_of_ours_that_was_cut_short_is_ended_and_the_owners_is_left(eyes) {
        for (query, answered, left) in [("Sam", vec![LIN], None), ("", vec![LIN], None), ("火锅", vec![], Some("火锅"))] {
            let mut story = Story::started(eyes);
            story.world().client.search = Some(query.into());
            story.says(LIN, "周六有空吗");
            story.wait(20);
            assert_eq!(story.recipients(), answered, "{query}");
            assert_eq!(story.world().client.search.as_deref(), left);
        }
    }

    fn a_message_that_leaves_its_row_unchanged_is_found(eyes) {
        let mut story = Story::started(eyes);
        story.once(|world, call| world.client.open == Some(LIN) && call == understudy::internal::sim::world::Call::Click, |world| {
            world.receive_text(LIN, "好的").unwrap();
            false
        });
        story.says(LIN, "好的");
        story.wait(130);
        assert_eq!(story.heard("lin"), ["好的", "好的"]);
    }

    fn a_change_hidden_below_pinned_rows_is_found(eyes) {
        let mut story = Story::new(eyes);
        let pinned = crowd(&mut story, 11);
        pinned.iter().for_each(|chat| story.world().client.chats[*chat].pinned = true);
        story.world().client.chats[LIN].muted = true;
        let mut story = story.start();
        story.says(LIN, "周六有空吗");
        story.skip(70);
        assert_eq!(story.recipients(), [LIN]);
        assert!(pinned.iter().all(|chat| opened(&story, *chat) == 0));
        let world = story.world();
        assert_eq!((world.client.open, world.client.list_scroll), (Some(MUM), 0));
    }

    fn a_scan_of_fifty_listed_chats_is_one_capture_and_no_click(eyes) {
        let mut story = Story::new(eyes);
        for number in 0..48 {
            let chat = story.person(&format!("p{number}"), &format!("同学{}", number + 10));
            story.says(chat, "回头聊");
        }
        let mut story = story.start();
        story.skip(70);
        assert_eq!(story.concern(), "");
        assert_eq!(story.world().calls, [Call::Capture]);
    }

    fn pictures_voice_files_and_quotes_arrive_as_what_they_are(eyes) {
        let mut story = Story::started(eyes);
        let kinds = [(Kind::Image, "断桥残雪"), (Kind::Voice, "15"), (Kind::File, "plan.pdf"), (Kind::Sticker, "笑"), (Kind::Card, "西湖一日游")];
        for (kind, text) in kinds {
            story.world().receive(LIN, Bubble::new(false, kind, text)).unwrap();
        }
        story.world().receive(LIN, Bubble { quote: Some("老周：回头聊".into()), ..Bubble::new(false, Kind::Text, "看看这些行吗") }).unwrap();
        story.go();
        let new = story.asked()[0].new_messages.clone();
        let seen: Vec<(Kind, &str)> = new.iter().map(|entry| (entry.kind, entry.text.as_str())).collect();
        assert_eq!(seen, [(Kind::Image, ""), (Kind::Voice, ""), (Kind::File, "plan.pdf"), (Kind::Sticker, ""), (Kind::Card, "西湖一日游"), (Kind::Text, "看看这些行吗")]);
        assert!(new[5].quote.as_ref().unwrap().ends_with("回头聊"));
    }
}

#[test]
fn past_the_scroll_limit_the_gap_is_reported() {
    let mut story = Story::started(Eyes::Perfect);
    (0..260).for_each(|number| story.says(LIN, &format!("第{number}条")));
    story.go();
    assert!(
        story.concern().starts_with("gap") && story.recipients().is_empty() && story.alerts() == ["chat-needs-you"]
    );
}

#[test]
fn any_scroll_speed_stitches_a_burst_with_identical_runs() {
    for notch in [12, 40, 120] {
        let mut story = Story::started(Eyes::Perfect);
        story.world().client.notch = notch;
        let burst: Vec<String> = (0..60)
            .map(|number| if (15..40).contains(&number) { "在吗".to_owned() } else { format!("第{number}条") })
            .collect();
        burst.iter().for_each(|text| story.says(LIN, text));
        story.go();
        assert_eq!(story.heard("lin"), burst, "notch {notch}");
    }
}

#[test]
fn a_run_of_identical_messages_is_counted_wherever_it_lies() {
    // The first notch falls inside the run, or the scroll stops short at the chat's top inside it.
    for (earlier, later) in [(8, 0), (0, 8), (0, 0)] {
        for (kind, notch, run) in [
            (Kind::Text, 23, 14),
            (Kind::Text, 40, 15),
            (Kind::Text, 42, 14),
            (Kind::Text, 67, 16),
            (Kind::Sticker, 40, 9),
        ] {
            let mut story = Story::started(Eyes::Perfect);
            story.world().client.notch = notch;
            (0..earlier).for_each(|number| story.says(LIN, &format!("前{number}")));
            (0..run).for_each(|_| story.world().receive(LIN, Bubble::new(false, kind, "在吗")).unwrap());
            (0..later).for_each(|number| story.says(LIN, &format!("后{number}")));
            story.go();
            let case = format!("{earlier}, {run} of {kind}, {later}; notch {notch}");
            assert_eq!((story.concern(), story.heard("lin").len()), (String::new(), earlier + run + later), "{case}");
        }
    }
}

/// However much follows, so that the repeat lies at the pane's top in one case. The owner's answer clears the badge.
#[test]
fn an_exchange_that_repeats_the_last_recorded_one_is_not_taken_for_it() {
    for later in 0..8 {
        let mut story = Story::started(Eyes::Perfect);
        let owner_writes = |story: &Story, text| story.world().client.append(LIN, Bubble::new(true, Kind::Text, text));
        for _ in 0..2 {
            story.skip(1);
            owner_writes(&story, "好");
            story.says(LIN, "在吗");
        }
        owner_writes(&story, "稍等");
        let later: Vec<String> = (0..later).map(|number| format!("第{number}条")).collect();
        later.iter().for_each(|text| story.says(LIN, text));
        story.go();
        assert_eq!(story.heard("lin"), [vec!["在吗".to_owned(); 2], later].concat());
    }
}

#[test]
fn an_identical_run_is_counted_right_or_reported_at_any_scroll_speed() {
    let mut reported = Vec::new();
    for notch in 20..=120 {
        let mut story = Story::started(Eyes::Perfect);
        story.world().client.notch = notch;
        let burst: Vec<String> = (0..26)
            .map(|number| if (4..18).contains(&number) { "在吗".into() } else { format!("第{number}条") })
            .collect();
        burst.iter().for_each(|text| story.says(LIN, text));
        story.go();
        let is_reported = story.concern().starts_with("gap");
        assert_eq!(story.heard("lin"), if is_reported { Vec::new() } else { burst }, "notch {notch}");
        reported.extend(is_reported.then_some(notch));
    }
    // Bubbles are 56 pixels apart, so at these speeds no scroll shows, or hardly.
    assert!(reported.iter().all(|notch| (notch + 3) % 56 <= 6), "{reported:?}");
}

#[test]
fn a_swallowed_scroll_is_not_the_end_of_the_list() {
    let mut story = Story::new(Eyes::Perfect);
    for chat in crowd(&mut story, 25) {
        story.world().client.chats[chat].pinned = true;
    }
    let mut story = story.start();
    story.once(|world, call| call == Call::Scroll && world.client.list_scroll > 0, |_| true);
    story.world().client.chats[LIN].muted = true;
    story.says(LIN, "周六有空吗");
    story.skip(70);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn a_message_between_two_like_ones_of_the_owners_is_recorded() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().client.chats[LIN].muted = true;
    let owner_writes = |story: &Story| story.world().client.append(LIN, Bubble::new(true, Kind::Text, "好的"));
    story.world().pass(std::time::Duration::from_secs(110));
    owner_writes(&story);
    story.go();
    story.says(LIN, "周六有空吗");
    owner_writes(&story);
    story.wait(130);
    assert_eq!((story.heard("lin"), story.fate(1)), (vec!["周六有空吗".to_owned()], "answered-by-owner"));
}

#[test]
fn a_reply_taller_than_the_pane_is_read_back() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|_, _| reply(&(1..=30).map(|number| format!("第{number}步")).collect::<Vec<_>>().join("\n")));
    story.says(LIN, "怎么走");
    story.go();
    assert_eq!((story.recipients(), story.fate(1)), (vec![LIN], "answered"));
}

#[test]
fn a_notification_opens_its_chat_whatever_the_row_shows() {
    let mut story = Story::started(Eyes::Perfect);
    for _ in 0..2 {
        story.says(LIN, "好的");
        // As when the owner has read it on the phone.
        story.world().client.chats[LIN].unread = 0;
        story.go();
    }
    assert_eq!(story.heard("lin"), ["好的", "好的"]);
}

#[test]
fn a_chat_far_down_the_list_is_reached_by_scrolling() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, "周六有空吗");
    let others = crowd(&mut story, 40);
    story.go();
    assert!(story.recipients() == [LIN] && others.iter().all(|chat| opened(&story, *chat) == 0));
}

#[test]
fn a_list_that_the_owner_left_scrolled_hides_nothing() {
    let mut story = Story::new(Eyes::Perfect);
    crowd(&mut story, 30);
    story.world().client.chats[LIN].muted = true;
    let mut story = story.start();
    story.world().client.list_scroll = 650;
    story.says(LIN, "周六有空吗");
    story.skip(70);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn a_renamed_chat_is_reported_once() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().client.chats[LIN].name = "小雨在旅行".into();
    story.skip(13 * 3600);
    story.skip(13 * 3600);
    assert!(story.concern().starts_with("missing"));
    assert_eq!((story.alerts(), opened(&story, LIN)), (vec!["chat-needs-you"], 0));
    story.world().client.chats[LIN].name = "林小雨".into();
    story.says(LIN, "周六有空吗");
    story.go();
    assert_eq!((story.recipients(), story.concern()), (vec![LIN], String::new()));
}

#[test]
fn a_group_that_takes_a_listed_persons_place_is_refused() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().client.chats[LIN].hidden = true;
    let group = story.chat("林小雨", Some(3));
    story.says_in_group(group, "阿杰", "周六有空吗");
    story.wait(10);
    assert!(story.concern().contains("other kind") && story.recipients().is_empty() && !story.disk_holds("周六有空吗"));
}

#[test]
fn two_listed_names_cut_to_one_row_are_refused_and_the_scan_ends() {
    let mut story = Story::new(Eyes::Perfect);
    story.person("first", "杭州西湖区设计师周末徒步交流一群");
    story.list("second", "杭州西湖区设计师周末徒步交流二群");
    crowd(&mut story, 12);
    let mut story = story.start();
    story.wait(50);
    assert!(story.concern().contains("same beginning") && story.inputs() == 0);
}

#[test]
fn a_group_marked_read_with_nothing_for_the_agent_is_reported() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.says_in_group(group, "阿杰", "今天真热");
    story.go();
    assert_eq!((story.recipients(), story.alerts()), (vec![], vec!["read-but-unanswered"]));
}
