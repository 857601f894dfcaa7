//! `doctor --rehearse` on the simulated desktop.

use understudy::internal::desktop::{Key, Presence};
use understudy::internal::domain::diagnosis::Inquiry;
use understudy::internal::domain::health::Condition;
use understudy::internal::domain::rehearsal::Rehearsal;
use understudy::internal::sim::client::Network;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Capture, Clipboard, EDITOR, World};

use crate::home::{BASE, Home};
use crate::story::{LIN, MUM, SAM, Story, stories};

fn with_file_transfer(eyes: Eyes) -> (Story, usize) {
    let story = Story::started(eyes);
    let chat = story.world().client.add_chat("文件传输助手", None);
    (story, chat)
}

fn rehearse(story: &mut Story, act: bool, frames: bool) -> Rehearsal {
    let findings = story.inquire(Inquiry::Rehearsal { act, frames });
    findings.rehearsal.unwrap()
}

fn steps_that(rehearsal: &Rehearsal, are: impl Fn(Condition) -> bool) -> Vec<&str> {
    let steps = rehearsal.steps.iter().filter(|step| are(step.check.health.condition));
    steps.map(|step| step.check.check.as_str()).collect()
}

stories! {
    fn every_step_passes_and_only_file_transfer_is_touched(eyes) {
        for presence in [Presence::Shown, Presence::Covered, Presence::Elsewhere] {
            let (mut story, chat) = with_file_transfer(eyes);
            story.world().behind = presence;
            let rehearsal = rehearse(&mut story, true, false);
            let expected = "find capture raise click search paste copy back send read back scroll message menu chat menu restore capture while covered";
            assert_eq!(steps_that(&rehearsal, |condition| condition == Condition::Ok).join(" "), expected, "{rehearsal:#?}");
            assert_eq!(story.recipients(), [chat]);
            let world = story.world();
            assert_eq!((world.client.open, world.focus, &world.clipboard), (Some(MUM), EDITOR, &Clipboard::Picture));
            assert_eq!([LIN, SAM].map(|chat| world.client.chats[chat].times_opened), [0, 0]);
        }
    }
}

#[test]
fn each_fault_fails_its_own_step_with_a_remedy_and_leaves_nothing_behind() {
    type Fault = fn(&mut World);
    let faults: [(Fault, &str, &str); 9] = [
        (|world| world.minimised = true, "find", "bring it back"),
        (|world| world.capture = Capture::Protected, "capture", "does not work around"),
        (|world| world.hook = Some(Box::new(|_, call| call == Call::Raise)), "raise", "detached"),
        (|world| world.hook = Some(Box::new(|_, call| call == Call::Click)), "click", "floats"),
        (|world| world.client.sections.clear(), "search", "hidden"),
        (|world| world.client.chats[3].input = "my own note".into(), "paste", "empty File Transfer's"),
        (|world| world.client.send_key = Key::ModifiedReturn, "send", "--send-test"),
        (|world| world.client.network = Network::Offline, "read back", "online"),
        (|world| world.client.notch = 0, "scroll", "wheel"),
    ];
    for (fault, step, remedy) in faults {
        let (mut story, chat) = with_file_transfer(Eyes::Perfect);
        fault(&mut story.world());
        let typed = story.world().client.chats[chat].input.clone();
        let rehearsal = rehearse(&mut story, true, false);
        let failed = steps_that(&rehearsal, |condition| condition > Condition::NotStarted);
        assert!(failed.contains(&step) && (step == "scroll" || failed[0] == step), "{step}: {rehearsal:#?}");
        let detail = &rehearsal.steps.iter().find(|found| found.check.check == step).unwrap().check.health.detail;
        assert!(detail.contains(remedy), "{step}: {detail}");
        let world = story.world();
        assert_eq!(
            (&world.client.chats[chat].input, &world.clipboard, world.focus),
            (&typed, &Clipboard::Picture, EDITOR),
            "{step}"
        );
    }
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    let home = Home::new(&format!("{BASE}model_dir = \"empty\"\nwechat = {{}}"));
    let (config, report) = (home.read("config.toml"), |name: &str| {
        let output = home.command(&["doctor", "--rehearse", "--report"]).arg(home.path(name)).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    });
    assert!(report("config.toml").contains("no earlier report") && home.read("config.toml") == config);
    assert!(report("absent/report.zip").contains("cannot write"));
    for _ in 0..2 {
        assert!(
            report("report.zip").contains("Wrote")
                && std::fs::read(home.path("report.zip")).unwrap().starts_with(b"PK")
        );
    }
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn a_report_alone_only_looks_and_holds_no_name_or_word() {
    let (mut story, _) = with_file_transfer(Eyes::Pixels);
    let rehearsal = rehearse(&mut story, false, true);
    assert_eq!(
        (steps_that(&rehearsal, |_| true), rehearsal.views.len(), story.inputs()),
        (vec!["find", "capture"], 2, 0)
    );
    let written = serde_json::to_string(&rehearsal).unwrap();
    assert!(!written.contains(|c: char| !c.is_ascii()) && !written.contains("Sam") && written.contains("\"rows\":[{"));
}
