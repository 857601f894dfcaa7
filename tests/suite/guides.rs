//! The manual: the READMEs and guides work as they are written, every link leads somewhere, and the Chinese pages keep up.

mod markdown;
mod owner;

use markdown::Page;
use owner::Owner;

/// Does everything that a page shows, in English and then in Chinese.
fn follow(page: &str) {
    for name in [format!("{page}.md"), format!("{page}.zh-CN.md")] {
        let mut owner = Owner::new();
        Page::read(&name).blocks().iter().for_each(|block| owner.follow(block));
        let surprises = owner.surprises();
        assert!(surprises.is_empty(), "{name}:\n\n{}", surprises.join("\n\n"));
    }
}

#[test]
#[ignore = "needs python3 and the recogniser"]
fn the_readme_leads_to_a_first_reply_from_a_note() {
    follow("README");
}

#[test]
#[ignore = "needs python3"]
fn the_guide_for_family_and_friends_works() {
    follow("docs/guides/family-and-friends");
}

#[test]
#[ignore = "needs python3"]
fn the_guide_for_a_small_shop_works() {
    follow("docs/guides/small-shop");
}

#[test]
#[ignore = "needs python3 and curl"]
fn the_guide_for_a_refund_group_works() {
    follow("docs/guides/refund-group");
}

#[test]
#[ignore = "needs python3"]
fn the_guide_for_the_phone_works() {
    follow("docs/guides/phone");
}

#[test]
fn every_link_and_anchor_resolves() {
    let pages = Page::all();
    let broken: Vec<String> = pages.iter().flat_map(Page::broken_links).collect();
    assert!(pages.len() > 20 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn both_readmes_lead_to_every_page() {
    let mut unlisted = Vec::new();
    for (readme, in_chinese) in [("README.md", false), ("README.zh-CN.md", true)] {
        let links = Page::read(readme).links();
        for page in Page::all().iter().filter(|page| page.name.starts_with("docs/")) {
            let is_for_its_readers = match page.name.ends_with(".zh-CN.md") {
                true => in_chinese,
                false => !in_chinese || page.in_chinese().is_none(),
            };
            if is_for_its_readers && !links.contains(&page.name) {
                unlisted.push(format!("{readme} lacks {}", page.name));
            }
        }
    }
    assert!(unlisted.is_empty(), "{unlisted:#?}");
}

#[test]
fn a_chinese_page_has_every_section_row_and_block_of_the_english_one() {
    let pairs: Vec<(Page, Page)> =
        Page::all().into_iter().filter_map(|page| page.in_chinese().map(|chinese| (page, chinese))).collect();
    assert!(pairs.len() >= 7);
    for (english, chinese) in pairs {
        let (wanted, found) = (english.outline(), chinese.outline());
        for ((heading, wanted), (_, found)) in wanted.iter().zip(&found) {
            assert_eq!(found, wanted, "{}, in its section for \"{heading}\"", chinese.name);
        }
        assert_eq!(found.len(), wanted.len(), "the sections of {}", chinese.name);
    }
}
