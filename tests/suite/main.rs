//! All integration tests, in one binary because linking is slow.

#![allow(clippy::unwrap_used)]

mod agents;
mod alerts;
mod amounts;
mod answers;
mod apps;
mod attachments;
mod audiences;
mod bad_input;
mod bot_api;
mod bridge;
mod calendars;
mod catalogue;
mod catching_up;
mod children;
#[cfg(target_os = "linux")]
mod clipboard;
mod demo;
mod desk;
mod desk_money;
mod desk_owner;
mod desk_second_thoughts;
mod digest;
#[cfg(target_os = "linux")]
mod display;
mod distress;
mod doctor;
mod exact_text;
mod executors;
mod faults;
mod file_transfer;
mod first_start;
mod forgetting;
#[cfg(target_os = "linux")]
mod four_channels;
mod gajim;
mod gates;
#[cfg(target_os = "linux")]
mod growth;
mod guides;
mod home;
mod identities;
mod imessage;
mod install;
mod intents;
mod labelled;
mod language;
mod layers;
mod left_unread;
mod leftovers;
mod limits;
mod load;
mod machine;
mod mcp;
mod media_turns;
mod memory;
mod menus;
mod modes;
mod navigation;
mod notes;
mod numbers;
mod openclaw;
mod owners_day;
mod packaging;
mod phone;
mod phone_words;
mod picture_text;
mod pictures;
#[cfg(target_os = "linux")]
mod qt;
mod questions;
mod reading;
mod recall;
mod recogniser;
mod rehearsal;
mod relationships;
mod released;
mod reload;
mod requests;
mod rows;
mod searching;
mod sending;
mod server;
mod shelf;
mod statement;
mod stored;
mod story;
mod supervision;
mod teaching;
mod telegram;
mod telegram_faults;
mod telegram_remote;
mod telling;
mod trials;
mod triggers;
mod turns;
mod two_days;
mod upgrading;
mod vision_agents;
mod voices;
mod wechat_media;
mod whatsapp;
mod whatsapp_server;
mod window;
mod workflows;
#[cfg(target_os = "linux")]
mod x11;

/// How much a long test does: `scripts/proofs` sets `UNDERSTUDY_FULL`, and `scripts/test` does not.
fn size<T>(short: T, full: T) -> T {
    if std::env::var_os("UNDERSTUDY_FULL").is_some() { full } else { short }
}
