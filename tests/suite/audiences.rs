//! Over random people, groups, notes, calendars and audiences, no text reaches a turn that it is not for.

use fastrand::Rng;

use crate::calendars::calendar;
use crate::notes::{knowing, save};
use crate::size;
use crate::story::{LIN, SAM, Story};

const RELATIONSHIPS: [&str; 4] = ["stranger", "friend", "close", "family"];

struct Listed {
    id: &'static str,
    chat: usize,
    /// `None` for a group, whatever the config gives it.
    relationship: Option<&'static str>,
}

type Names = Vec<&'static str>;

fn names(random: &mut Rng, listed: &[Listed]) -> Names {
    let all: Names = listed.iter().map(|party| party.id).chain(RELATIONSHIPS).chain(["everyone"]).collect();
    (0..random.usize(1..4)).map(|_| all[random.usize(..all.len())]).collect()
}

fn takes_in(names: &Names, party: &Listed) -> bool {
    names.iter().any(|name| ["everyone", party.id].contains(name) || party.relationship == Some(name))
}

fn cast(story: &mut Story, random: &mut Rng) -> Vec<Listed> {
    let people = [("lin", LIN), ("sam", SAM), ("lina", story.person("lina", "李娜"))];
    let mut listed = Vec::new();
    for (id, chat) in people {
        let relationship = RELATIONSHIPS[random.usize(..4)];
        story.configure("relationship = \"friend\"", &format!("relationship = '{relationship}'"));
        listed.push(Listed { id, chat, relationship: Some(relationship) });
    }
    for (id, name) in [("club", "读书会"), ("team", "项目组")] {
        listed.push(Listed { id, chat: story.group(id, name), relationship: None });
        story.config += &format!("relationship = '{}'\n", RELATIONSHIPS[random.usize(..4)]);
    }
    listed
}

/// Saves, spoils or deletes one note, and gives who may see it now.
fn change_note(story: &Story, random: &mut Rng, listed: &[Listed], file: usize, text: &str) -> Names {
    let (names, name) = (names(random, listed), format!("{file}.md"));
    let list = if random.bool() { names.join(", ").to_uppercase() } else { names.join("，") };
    let (content, audience) = match random.u8(..10) {
        0 => (text.to_owned(), vec!["everyone"]),
        1 => (format!("---\nfor: [{list}]\n{text}"), vec![]),
        2 => (format!("for: [{list}]\n---\n{text}"), vec![]),
        3 => (format!("---\nfor: [{list}, bob]\n---\n{text}"), vec![]),
        4 => {
            let _ = std::fs::remove_file(story.folder().join("notes").join(name));
            return vec![];
        }
        5 => (format!("\u{FEFF}---\r\nFor:\r\n  - {}\r\n---\r\n{text}", names.join("\r\n  - ")), names),
        _ => (format!("---\nfor: [{list}]\n---\n{text}"), names),
    };
    save(story, &name, &content);
    audience
}

#[test]
fn no_text_reaches_a_turn_that_it_is_not_for() {
    let (mut given, mut withheld) = (0, 0);
    for seed in 0..size(8, 300) {
        let (mut story, random) = (knowing("calendars = ['a.ics']\nAUDIENCES"), &mut Rng::with_seed(seed));
        let listed = cast(&mut story, random);
        let (busy_for, titles_for) = (names(random, &listed), names(random, &listed));
        story.configure("AUDIENCES", &format!("busy_for = {busy_for:?}\ntitles_for = {titles_for:?}"));
        let events =
            ["SUMMARY:<title> DTSTART:20261227T151700", "SUMMARY:<private> CLASS:PRIVATE DTSTART:20261228T090000"];
        std::fs::write(story.folder().join("a.ics"), calendar(&events)).unwrap();
        // With this much, passages are searched for instead of given whole.
        if random.bool() {
            save(&story, "long.txt", &"Nothing to see here.\n".repeat(400));
        }
        let (mut story, mut texts) = (story.start(), Vec::<(usize, String, Names)>::new());
        for round in 0..3 {
            for file in (0..6).filter(|file| round == 0 || file % 3 == round) {
                let marker = format!("<note {file}.{round}>");
                texts.iter_mut().filter(|(old, ..)| *old == file).for_each(|(.., audience)| audience.clear());
                let audience = change_note(&story, random, &listed, file, &format!("钥匙 {marker}"));
                texts.push((file, marker, audience));
            }
            for party in &listed {
                let (before, question) = (story.asked().len(), format!("@小凝 第{round}把钥匙放哪了"));
                match party.relationship {
                    Some(_) => story.says(party.chat, &question),
                    None => story.says_in_group(party.chat, "阿杰", &question),
                }
                story.wait(35);
                let request = serde_json::to_string(&story.asked()[before]).unwrap();
                let hears = takes_in(&busy_for, party);
                let of_calendars =
                    [("T15:17", hears), ("<title>", hears && takes_in(&titles_for, party)), ("<private>", false)];
                let of_notes = texts.iter().map(|(_, marker, audience)| (marker.as_str(), takes_in(audience, party)));
                for (text, is_theirs) in of_notes.chain(of_calendars) {
                    assert_eq!(request.contains(text), is_theirs, "seed {seed}: {text} for {} in {request}", party.id);
                    *(if is_theirs { &mut given } else { &mut withheld }) += 1;
                }
            }
        }
    }
    assert!(given > 100 && withheld > 100, "{given} given and {withheld} withheld");
}
