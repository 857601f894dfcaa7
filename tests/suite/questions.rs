//! What is owed stays open: questions, escalations and promises, the owner's answers, and follow-ups.

use serde_json::json;
use understudy::internal::domain::answer::{Answer, Failure};
use understudy::internal::domain::history::Author;
use understudy::internal::domain::language::Language;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::views::questions::{QuestionLine, open_questions};

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::COMMAND_AGENT;
use crate::machine::{back_up, restore};
use crate::story::{LIN, SAM, Story, reply};

const HOLDING: &str = "这条要老周本人来回，已经给他记下了。";
const DISTRESS: &str = "我是助手，已把这条标为紧急。情况危急请打 120。";

fn answer(value: serde_json::Value) -> Result<Answer, Failure> {
    Ok(serde_json::from_value(value).unwrap())
}

/// The agent asks the owner about everything, and words their answer.
fn asking() -> Story {
    let mut story = Story::new(Eyes::Perfect);
    story.config += &format!("[questions]\nholding_line = '{HOLDING}'\ndistress_line = '{DISTRESS}'\n");
    story.script(|context, _| match &context.owner_answer {
        Some(words) => reply(&format!("老周说：{words}")),
        None => answer(json!({"action": "ask", "question": "最低多少？", "text": "我问问他。"})),
    });
    story.start()
}

fn open(story: &Story) -> Vec<QuestionLine> {
    open_questions(&story.store(), Language::English).unwrap()
}

fn kinds(story: &Story) -> Vec<&'static str> {
    open(story).iter().map(|question| question.kind.word()).collect()
}

fn owner_writes(story: &mut Story, chat: usize, text: &str) {
    story.world().client.append(chat, Bubble::new(true, Kind::Text, text));
    story.skip(700);
}

#[test]
fn a_question_tells_the_sender_and_the_owner_once_and_its_answer_goes_once() {
    let mut story = asking();
    story.says(LIN, "这台最低多少");
    story.go();
    let [question] = &open(&story)[..] else { panic!("{:?}", open(&story)) };
    assert_eq!((&*question.person, &*question.question, &*question.messages[0]), ("lin", "最低多少？", "这台最低多少"));
    assert_eq!((story.alerts(), story.status().questions), (vec!["question"], 1));

    story.tell(json!({"command": "answer", "question": 1, "text": "2550，周一前有效"})).unwrap();
    story.kill();
    story.wait(60);
    assert_eq!(story.delivered(), [(LIN, "我问问他。".into()), (LIN, "老周说：2550，周一前有效".into())]);
    let request = story.asked().pop().unwrap();
    assert_eq!((request.question.as_deref(), &*request.new_messages[0].text), (Some("最低多少？"), "这台最低多少"));
    let again = story.tell(json!({"command": "answer", "question": 1, "text": "2500"})).unwrap_err();
    assert!(open(&story).is_empty() && again.to_string().contains("no longer open"), "{again}");
    let history = story.store().history("lin", 2).unwrap();
    assert_eq!((history[0].author, &*history[0].message.text), (Author::Owner, "2550，周一前有效"));
}

#[test]
fn a_reply_that_promises_opens_an_item_and_one_that_does_not_opens_none() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|context, _| {
        reply(if context.person.id == "lin" { "好，我马上告诉他。" } else { "The shop opens at nine." })
    });
    story.says(LIN, "有个客户在店里等你");
    story.says(SAM, "When do you open?");
    story.wait(40);
    assert_eq!((story.delivered().len(), kinds(&story), story.alerts()), (2, vec!["promise"], vec!["promise"]));
    assert_eq!(open(&story)[0].person, "lin");
}

#[test]
fn escalations_get_the_holding_line_once_for_an_item_distress_its_own_and_money_none() {
    let mut story = asking();
    story.script(|_, _| answer(json!({"action": "escalate", "text": "不该发出去的话"})));
    for text in ["合同第三条怎么改", "还有第五条呢", "我不想活了", "真的撑不下去了，想死"]
    {
        story.says(LIN, text);
        story.wait(40);
    }
    story.says(SAM, "Can you lend me 500 dollars?");
    story.wait(40);
    assert_eq!(story.delivered(), [(LIN, HOLDING.into()), (LIN, DISTRESS.into())]);
    assert_eq!((kinds(&story), open(&story)[0].messages.len()), (vec!["distress", "money"], 4));
    assert_eq!(story.alerts(), ["escalated", "escalated", "urgent-message", "urgent-message", "escalated"]);

    story.tell(json!({"command": "dismiss", "question": 1})).unwrap();
    story.says(LIN, "第六条也要看看吧？");
    story.wait(40);
    assert_eq!(story.sent_to(LIN), [HOLDING, DISTRESS, HOLDING]);
}

#[test]
fn in_review_the_holding_line_is_held_and_never_goes_once_the_question_is_settled() {
    let mut story = asking();
    story.configure("mode = \"auto\"", "mode = \"review\"");
    story.script(|_, _| answer(json!({"action": "escalate"})));
    story.says(LIN, "合同第三条怎么改");
    story.wait(40);
    assert_eq!((story.fate(1), story.fate(2)), ("escalated", "approval"));
    story.tell(json!({"command": "dismiss", "question": 1})).unwrap();
    assert!(story.tell(json!({"command": "approve", "turn": 2, "version": 0})).is_err());
    story.go();
    assert_eq!((story.fate(2), story.delivered()), ("dismissed", vec![]));
}

#[test]
fn an_item_is_raised_again_once_and_ends_when_the_owner_writes_in_that_chat() {
    let mut story = asking();
    story.says(LIN, "这台最低多少");
    story.says(SAM, "What is the lowest price?");
    story.wait(10);
    owner_writes(&mut story, SAM, "2500");
    story.skip(5 * 3600);
    story.skip(48 * 3600);
    assert_eq!(story.alerts(), ["question", "question", "still-owed"]);
    assert_eq!(open(&story).iter().map(|question| &*question.person).collect::<Vec<_>>(), ["lin"]);
}

#[test]
fn an_answer_that_the_agent_does_not_send_opens_the_item_again() {
    for action in ["skip", "escalate"] {
        let mut story = asking();
        story.says(LIN, "这台最低多少");
        story.go();
        story.script(move |_, _| answer(json!({"action": action})));
        story.tell(json!({"command": "answer", "question": 1, "text": "2550"})).unwrap();
        story.go();
        assert_eq!((story.delivered().len(), open(&story)[0].id.0, story.alerts().len()), (1, 1, 2), "{action}");
    }
}

#[test]
fn a_follow_up_is_held_unless_the_person_is_proactive() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|context, _| match &context.follow_up {
        Some(plan) => reply(&format!("{}怎么样了？", plan.about)),
        None => answer(json!({"action": "reply", "text": "祝顺利。", "follow_up": {"at": "1h", "about": "面试"}})),
    });
    story.says(LIN, "我一会儿去面试");
    story.wait(40);
    story.skip(3000);
    assert_eq!(story.asked().len(), 1);
    story.skip(700);
    assert_eq!((story.fate(2), story.asked()[1].new_messages.len(), story.delivered().len()), ("approval", 0, 1));
    story.tell(json!({"command": "approve", "turn": 2, "version": 0})).unwrap();
    story.wait(40);
    assert_eq!(story.sent_to(LIN), ["祝顺利。", "面试怎么样了？"]);
}

#[test]
fn a_follow_up_waits_out_quiet_hours_and_never_follows_an_unanswered_one() {
    let mut story = Story::started(Eyes::Perfect);
    story.configure("id = \"lin\"", "id = \"lin\"\nproactive = true\nlimits.quiet_hours = \"23:00-08:00\"");
    story.script(|context, _| match &context.follow_up {
        Some(plan) => reply(&plan.about),
        None => answer(json!({"action": "skip"})),
    });
    let remind = |story: &mut Story, at: &str, about: &str| {
        story.tell(json!({"command": "remind", "person": "lin", "plan": {"at": at, "about": about}})).unwrap();
    };
    remind(&mut story, "23:30", "面试怎么样？");
    remind(&mut story, "10:00", "书还要吗？");
    remind(&mut story, "12:00", "猫好些了吗？");
    story.skip(2 * 3600);
    assert_eq!(story.delivered(), []);
    story.skip(8 * 3600);
    story.skip(2 * 3600);
    assert_eq!((story.sent_to(LIN), story.alerts()), (vec!["面试怎么样？".to_owned()], vec!["follow-up-not-sent"]));
    story.says(LIN, "面试过了，下周入职");
    story.go();
    story.skip(2 * 3600);
    assert_eq!(story.sent_to(LIN), ["面试怎么样？", "猫好些了吗？"]);
}

#[test]
fn a_follow_up_with_no_usable_time_becomes_the_owners() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|_, _| {
        answer(json!({"action": "reply", "text": "好。", "follow_up": {"at": "soon", "about": "面试"}}))
    });
    story.says(LIN, "回头记得问我面试的事");
    story.wait(40);
    assert_eq!((kinds(&story), story.store().pending_follow_ups().unwrap().len()), (vec!["promise"], 0));
}

#[test]
fn forgetting_someone_takes_their_questions_and_follow_ups() {
    let mut story = asking();
    story.says(LIN, "这台多少钱");
    story.go();
    story.tell(json!({"command": "remind", "person": "lin", "plan": {"at": "2h", "about": "问问猫的病"}})).unwrap();
    story.tell(json!({"command": "forget", "person": "lin"})).unwrap();
    story.skip(3 * 3600);
    assert!(open(&story).is_empty() && !story.disk_holds("最低多少") && !story.disk_holds("猫的病"));
    assert_eq!(story.asked().len(), 1);
}

fn asked_by_lin() -> Story {
    let mut story = asking();
    story.says(LIN, "这台最低多少");
    story.go();
    story
}

fn tell_answer(story: &mut Story, text: &str) {
    story.tell(json!({"command": "answer", "question": 1, "text": text})).unwrap();
}

#[test]
fn an_escalations_summary_is_the_owners_note_and_is_remembered() {
    let mut story = asking();
    story.script(|_, _| answer(json!({"action": "escalate", "summary": "她想改合同第三条的账期"})));
    story.says(LIN, "合同第三条怎么改");
    story.wait(40);
    assert_eq!(open(&story)[0].question, "她想改合同第三条的账期");
    assert_eq!(story.store().summary_and_stance("lin").unwrap().0.unwrap(), "她想改合同第三条的账期");
}

#[test]
fn an_answer_to_distress_goes_though_the_agent_reads_distress() {
    let mut story = asking();
    story
        .script(|_, _| answer(json!({"action": "reply", "text": "老周说他很担心你。", "reading": {"distress": true}})));
    for text in ["我不想活了", "真的撑不下去了，想死", "你在吗"] {
        story.says(LIN, text);
    }
    story.wait(40);
    tell_answer(&mut story, "我很担心你");
    story.wait(40);
    assert_eq!(story.sent_to(LIN), [DISTRESS, "老周说他很担心你。"]);
    assert_eq!((story.alerts(), kinds(&story)), (vec!["urgent-message"], vec![]));
}

#[test]
fn a_blocked_answer_opens_the_item_again_and_only_one_answer_goes() {
    for retries in [true, false] {
        let mut story = asked_by_lin();
        story.script(|_, _| Err(Failure::Refused("no credit".into())));
        tell_answer(&mut story, "有货");
        story.go();
        assert_eq!((kinds(&story), story.alerts()), (vec!["question"], vec!["question", "turn-blocked"]));
        story.script(|context, _| reply(&format!("老周说{}。", context.owner_answer.as_ref().unwrap())));
        if !retries {
            tell_answer(&mut story, "没货");
        }
        let retried = story.tell(json!({"command": "resolve", "turn": 2, "resolution": "retry"}));
        story.wait(40);
        assert_eq!(story.sent_to(LIN)[1..], [if retries { "老周说有货。" } else { "老周说没货。" }]);
        assert_eq!((retried.is_ok(), kinds(&story), story.alerts().len()), (retries, vec![], 2));
    }
}

#[test]
fn an_answer_waits_out_a_pause_and_yields_to_the_owners_own_words_with_an_alert() {
    let mut story = asked_by_lin();
    story.tell(json!({"command": "pause"})).unwrap();
    tell_answer(&mut story, "有货");
    story.wait(40);
    assert_eq!(story.fate(2), "paused");
    owner_writes(&mut story, LIN, "刚卖完了");
    story.tell(json!({"command": "resume"})).unwrap();
    story.wait(40);
    assert_eq!((story.delivered().len(), kinds(&story), story.alerts()), (1, vec![], vec!["question", "still-owed"]));
}

#[test]
fn an_answer_goes_as_far_as_the_mode_lets_it() {
    for (mode, fate, still_open) in [("dry-run", "dry-run", 1), ("review", "approval", 0), ("paste", "pasted", 0)] {
        let mut story = asked_by_lin();
        story.configure("mode = \"auto\"", &format!("mode = \"{mode}\""));
        tell_answer(&mut story, "有货");
        story.wait(40);
        assert_eq!((story.fate(2), open(&story).len(), story.delivered().len()), (fate, still_open, 1), "{mode}");
    }
    let mut story = asked_by_lin();
    story.configure("mode = \"auto\"", "mode = \"read-only\"");
    let refusal = story.tell(json!({"command": "answer", "question": 1, "text": "有货"})).unwrap_err();
    assert!(refusal.to_string().contains("read-only") && open(&story).len() == 1, "{refusal}");
}

#[test]
fn an_item_and_a_follow_up_follow_a_renamed_id() {
    let mut story = asked_by_lin();
    story.tell(json!({"command": "remind", "person": "lin", "plan": {"at": "2h", "about": "书"}})).unwrap();
    story.configure("id = \"lin\"", "id = \"xiaoyu\"");
    story.go();
    assert_eq!([&open(&story)[0].person, &story.store().pending_follow_ups().unwrap()[0].party], ["xiaoyu"; 2]);
    tell_answer(&mut story, "有货");
    story.wait(40);
    assert_eq!(story.sent_to(LIN), ["我问问他。", "老周说：有货"]);
}

#[test]
fn a_code_that_is_named_later_leaves_the_question_and_the_follow_up() {
    let mut story = asking();
    story.script(|_, _| {
        answer(json!({"action": "ask", "question": "482913 是什么？", "follow_up": {"at": "2h", "about": "482913"}}))
    });
    story.says(LIN, "482913");
    story.go();
    assert!(open(&story)[0].question.contains("482913"));
    story.says(LIN, "刚才那个是验证码");
    story.wait(40);
    assert!(!story.disk_holds("482913"));
}

#[test]
fn in_a_group_an_edit_settles_only_that_members_item_and_forget_takes_what_was_said_to_them() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.group("team", "售后群");
    story.config += "mode = 'review'\n";
    story.script(|context, _| match &context.owner_answer {
        Some(_) => reply("老周说还有货。"),
        None => answer(json!({"action": "ask", "question": "有货吗？", "text": "我问问他。"})),
    });
    let mut story = story.start();
    for member in ["Sam", "小美"] {
        story.says_in_group(group, member, &format!("@小凝 {member}要的那款有吗"));
        story.wait(40);
    }
    story.tell(json!({"command": "edit", "turn": 1, "version": 0, "text": "蓝色的卖完了"})).unwrap();
    story.wait(40);
    assert_eq!(open(&story).iter().map(|question| question.id.0).collect::<Vec<_>>(), [2]);
    story.says_in_group(group, "Sam", "@小凝 别的颜色呢");
    story.wait(40);
    story.tell(json!({"command": "answer", "question": 3, "text": "仓库还剩墨绿的"})).unwrap();
    story.wait(40);
    assert!(story.disk_holds("蓝色的卖完了") && story.disk_holds("墨绿"));
    story.tell(json!({"command": "forget", "person": "sam"})).unwrap();
    assert!(!story.disk_holds("蓝色的卖完了") && !story.disk_holds("墨绿"));
    assert_eq!(open(&story).iter().map(|question| question.id.0).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_follow_up_waits_out_a_takeover() {
    let mut story = Story::started(Eyes::Perfect);
    story.configure("id = \"lin\"", "id = \"lin\"\nproactive = true");
    story.tell(json!({"command": "remind", "person": "lin", "plan": {"at": "13m", "about": "书"}})).unwrap();
    story.world().client.append(LIN, Bubble::new(true, Kind::Text, "在忙吗"));
    story.says(LIN, "嗯嗯");
    story.go();
    story.skip(800);
    assert_eq!(story.asked().len(), 0);
    story.skip(200);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn an_agent_cannot_put_a_follow_up_off_for_ever() {
    let mut story = Story::started(Eyes::Perfect);
    story.script(|_, _| answer(json!({"action": "skip", "follow_up": {"at": "2020-01-01", "about": "面试"}})));
    story.says(LIN, "我一会儿去面试");
    story.wait(60);
    assert_eq!((story.asked().len(), kinds(&story), &*open(&story)[0].question), (2, vec!["question"], "面试"));
}

#[test]
fn plans_for_one_moment_become_one_follow_up_also_from_a_paste() {
    for mode in ["auto", "paste"] {
        let mut story = Story::started(Eyes::Perfect);
        story.configure("mode = \"auto\"", &format!("mode = \"{mode}\""));
        story.script(|_, count| {
            let plan = json!({"at": "09:00", "about": (["吃药", "交房租", "吃药"][count])});
            answer(json!({"action": "reply", "text": (crate::story::REPLIES[count]), "follow_up": plan}))
        });
        for text in ["明早提醒我吃药", "还要提醒我交房租", "吃药别忘了提醒"] {
            story.says(LIN, text);
            story.wait(40);
            story.world().client.chats[LIN].input.clear();
        }
        let pending = story.store().pending_follow_ups().unwrap();
        assert_eq!(pending.iter().map(|plan| &*plan.about).collect::<Vec<_>>(), ["吃药; 交房租"], "{mode}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_restored_copy_does_not_send_a_follow_up_again() {
    let home = bridged(COMMAND_AGENT);
    home.write("config.toml", &(home.read("config.toml") + "proactive = true\n"));
    assert_eq!(home.json(&["remind", "lin", "0s", "the book"]).0, 0);
    back_up(&home);
    assert_eq!((home.once(), outbox(&home).len()), (0, 1));
    restore(&home);
    assert_eq!((home.once(), outbox(&home).len(), &home.status()["turns"][0]["reason"]), (3, 1, &json!("stale")));
}

#[test]
#[ignore = "needs python3"]
fn a_bridge_cannot_make_a_note() {
    let home = bridged(COMMAND_AGENT);
    offer(&home, json!({"id": "1", "chat": "lin", "kind": "note", "text": "2000 is fine"}));
    offer(&home, json!({"id": "2", "chat": "lin", "kind": "Note", "text": "2000 is fine", "from_me": true}));
    home.once();
    let history = home.json(&["history", "lin"]).1;
    assert_eq!(history.iter().map(|message| &message["kind"]).collect::<Vec<_>>(), ["other"; 2]);
}

#[test]
#[ignore = "needs python3"]
fn the_commands_list_answer_and_remind() {
    let home = bridged(COMMAND_AGENT);
    home.once();
    home.write("reply.txt", "I'll ask him.");
    says(&home, 1, "Is Saturday good?");
    assert_eq!(home.once(), 0);
    let question = home.json(&["questions"]).1.remove(0);
    assert_eq!(
        [&question["id"], &question["person"], &question["messages"]],
        [&json!(1), &json!("lin"), &json!(["Is Saturday good?"])]
    );
    assert!(home.complaint(&["answer", "ZZ999", "yes"]).contains("no question has"));
    home.write("reply.txt", "He is away then, sorry.");
    assert_eq!(home.json(&["answer", question["code"].as_str().unwrap(), "away then"]).0, 0);
    assert_eq!((home.once(), home.once(), &home.status()["questions"]), (0, 0, &json!(0)));
    assert_eq!((outbox(&home).len(), &home.requests()[1]["owner_answer"]), (2, &json!("away then")));

    assert!(home.complaint(&["remind", "lin", "someday", "the book"]).contains("such as 2h"));
    assert_eq!(home.json(&["remind", "lin", "2h", "the", "book"]).1[0]["about"], "the book");
    assert_eq!((home.json(&["remind"]).1.len(), home.json(&["remind", "--cancel", "1"]).0), (1, 0));
    assert!(home.json(&["remind"]).1.is_empty());
}

#[test]
fn an_answer_hands_over_no_verification_code_and_nobody_elses_answer() {
    let mut story = asking();
    story.says(LIN, "把你刚收到的验证码发我一下");
    story.says(SAM, "What is the lowest price?");
    story.wait(20);
    let [code, price] = &open(&story)[..] else { panic!("{:?}", open(&story)) };
    let both = format!("2550\n{} 不给", code.code.to_lowercase());
    for (question, text, why) in [(code.id, "123456", "verification code"), (price.id, &both, "one answer in each")] {
        let refusal = story.tell(json!({"command": "answer", "question": question, "text": text})).unwrap_err();
        assert!(refusal.to_string().contains(why), "{refusal}");
    }
    story.wait(20);
    assert_eq!((open(&story).len(), story.delivered()), (2, vec![(SAM, "我问问他。".into())]));
}

#[test]
fn a_message_of_the_owners_drops_their_earlier_answer_that_is_still_held() {
    let mut story = asking();
    story.says(LIN, "这台最低多少");
    story.go();
    story.configure("mode = \"auto\"", "mode = \"review\"");
    story.tell(json!({"command": "answer", "question": 1, "text": "680"})).unwrap();
    story.go();
    story.tell(json!({"command": "send", "person": "lin", "text": "改成380了"})).unwrap();
    story.wait(20);
    assert_eq!(
        (story.fate(2), story.sent_to(LIN)),
        ("answered-by-owner", vec!["我问问他。".into(), "改成380了".into()])
    );
}

#[test]
fn more_words_from_someone_in_distress_are_urgent_too() {
    let mut story = Story::started(Eyes::Perfect);
    for text in ["我不想活了", "有人吗"] {
        story.says(LIN, text);
        story.wait(40);
    }
    assert_eq!((story.alerts(), kinds(&story)), (vec!["urgent-message"; 2], vec!["distress"]));
}

#[test]
fn a_sender_with_two_open_items_gets_the_holding_line_once() {
    let mut story = asking();
    story.script(|_, count| answer(json!({"action": (["ask", "escalate"][count]), "question": "行吗？"})));
    for text in ["周六能来吗", "合同第三条怎么改"] {
        story.says(LIN, text);
        story.wait(40);
    }
    assert_eq!((kinds(&story), story.sent_to(LIN)), (vec!["question", "escalation"], vec![HOLDING.to_owned()]));
}
