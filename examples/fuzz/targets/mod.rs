//! Each target gives an input to some parsers, asserts what must hold of any result, and says whether they made
//! something of it.

mod answers;
mod channels;
mod files;
mod given;
mod pixels;
mod words;

/// Its name in `scripts/fuzz_seeds.py`, whether an input has the outer form that it reads, and the target itself.
pub type Target = (&'static str, fn(&[u8]) -> bool, fn(&[u8]) -> bool);

pub const TARGETS: &[Target] = &[
    ("phone", is_text, words::phone),
    ("times", is_text, words::times),
    ("amounts", is_text, words::amounts),
    ("tasks", is_text, words::tasks),
    ("codes", is_text, words::codes),
    ("redaction", is_text, words::redaction),
    ("intent", is_text, words::intent),
    ("search", is_text, words::search),
    ("answer", is_text, answers::answer),
    ("response", is_json, answers::response),
    ("gates", is_text, answers::gates),
    ("report", is_json, answers::report),
    ("catalogue", is_text, answers::catalogue),
    ("bridge", is_json, channels::bridge),
    ("telegram", is_json, channels::telegram),
    ("button", is_text, channels::button),
    ("body", is_anything, channels::body),
    ("edits", is_anything, channels::edits),
    ("tapback", is_text, channels::tapback),
    ("payload", is_anything, channels::payload),
    ("label", is_anything, channels::label),
    ("note", is_text, files::note),
    ("calendar", is_text, files::calendar),
    ("config", is_toml, files::config),
    ("key", is_anything, files::key),
    ("media", is_anything, files::media),
    ("screen", is_anything, pixels::screen),
    ("menu", is_anything, pixels::menu),
    ("app", is_anything, pixels::app),
    ("picture", is_anything, pixels::picture),
];

fn is_anything(_: &[u8]) -> bool {
    true
}

fn is_text(data: &[u8]) -> bool {
    str::from_utf8(data).is_ok()
}

fn is_json(data: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(data).is_ok()
}

fn is_toml(data: &[u8]) -> bool {
    toml::from_slice::<toml::Table>(data).is_ok()
}
