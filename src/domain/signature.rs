//! The line that says an agent wrote this: `小凝 · Agent · 2135`.

use jiff::civil::Time;
use serde::Deserialize;

use super::text::letters;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub owner: String,
    pub agent: String,
}

/// A signed reply. Two drafts are the same if their bodies are.
#[derive(Debug, Clone)]
pub struct Signed {
    body: String,
    text: String,
}

impl Signed {
    /// From the text of one that was signed before.
    pub(super) fn again(text: &str) -> Self {
        Self { body: text.rsplit_once('\n').map_or("", |(body, _)| body).to_owned(), text: text.to_owned() }
    }

    pub fn body(&self) -> &str {
        &self.body
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Whether `text` ends as some agent's reply does, for those who do not know its name.
pub fn looks_signed(text: &str) -> bool {
    letters(text).trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("Agent")
}

impl Identity {
    /// Puts the names in place of `{owner}` and `{agent}`.
    pub fn fill(&self, template: &str) -> String {
        template.replace("{owner}", &self.owner).replace("{agent}", &self.agent)
    }

    /// Signs `text` once, replacing any signature that an agent copied from the history.
    pub fn sign(&self, text: &str, time: Time) -> Signed {
        let body = self.unsigned(text);
        let text = format!("{body}\n{} · Agent · {}", self.agent.trim(), time.strftime("%H%M"));
        Signed { body, text }
    }

    /// `text` without its signature, with plain line breaks and no control characters.
    pub fn unsigned(&self, text: &str) -> String {
        let text = text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n").replace('\t', " ");
        let mut body: String = text.chars().filter(|c| *c == '\n' || !c.is_control()).collect();
        while let Some(start) = self.signature_start(&body) {
            body.truncate(start);
        }
        body.trim().to_owned()
    }

    /// Whether `text`, perhaps read from pixels, ends in this agent's signature.
    pub fn has_signed(&self, text: &str) -> bool {
        self.signature_start(text).is_some()
    }

    fn signature_start(&self, text: &str) -> Option<usize> {
        let name = letters(&self.agent);
        let length = name.chars().count() + "Agent0000".len();
        let text = text.trim_end();
        let (start, _) = text.char_indices().rev().filter(|(_, c)| c.is_alphanumeric()).nth(length - 1)?;
        let tail = text.get(start..)?;
        let time = letters(tail).strip_prefix(&name)?.strip_prefix("Agent")?.to_owned();
        // An emoji in the name stands before its first letter.
        let lead: String = self.agent.trim().chars().take_while(|c| !c.is_alphanumeric()).collect();
        let start = text.get(..start)?.strip_suffix(&lead).map_or(start, str::len);
        (time.chars().all(|c| c.is_ascii_digit()) && tail.ends_with(|c: char| c.is_ascii_digit())).then_some(start)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use jiff::civil::time;

    pub fn identity() -> Identity {
        Identity { owner: "老周".into(), agent: "小凝".into() }
    }

    pub fn draft(body: &str) -> Signed {
        identity().sign(body, time(21, 35, 0, 0))
    }

    #[test]
    fn the_signature_is_a_line_of_its_own() {
        assert_eq!(identity().sign("好的\r\n", time(9, 5, 0, 0)).text(), "好的\n小凝 · Agent · 0905");
    }

    #[test]
    fn signing_is_never_doubled_and_keeps_the_body() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["好", "Agent", "小凝", " · ", "\n", "2135", "1", "。", "🌸", "\n小凝 · Agent · 0800"];
        for agent in ["小凝", "🤖 Max 2"] {
            let identity = Identity { agent: agent.into(), ..identity() };
            for _ in 0..500 {
                let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let once = identity.sign(&text, time(9, 0, 0, 0));
                let twice = identity.sign(once.text(), time(10, 0, 0, 0));
                assert_eq!(once.body(), twice.body(), "{text:?}");
                assert!(identity.has_signed(twice.text()) && !identity.has_signed(twice.body()), "{text:?}");
            }
        }
    }

    #[test]
    fn a_signature_read_from_pixels_is_still_one() {
        assert!(identity().has_signed("好的小凝•Agent·2135"));
        assert!(!identity().has_signed("小凝 · Agent · 2135 是我的助手"));
    }
}
