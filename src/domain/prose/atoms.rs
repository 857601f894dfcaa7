//! The parts of a message that are spelt with odd marks and are still a person's: links, faces and emoji codes.

use std::sync::LazyLock;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::{EMOJI, is_chinese, is_invisible};

/// The names that WeChat draws as emoji when they stand in square brackets, and a few from other apps.
const EMOJI_NAMES: &str = include_str!("emoji_names.txt");

const ADDRESSES: [&str; 5] = [
    r"(?i-u:https?://|www\.|[a-z0-9-]+\.(?:com|cn|org|net|io|me|co|be|tv|app|gov|edu)/)[A-Za-z0-9._~:/?#@!$&'()+,;=%-]+",
    r"[A-Za-z0-9._%+-]*@[A-Za-z0-9][A-Za-z0-9._-]*",
    r"[\p{Han}A-Za-z0-9_-]+\.(?i-u:pdf|docx?|xlsx?|pptx?|txt|csv|zip|rar|jpe?g|png|heic|gif|mp[34]|mov)(?-u:\b)",
    // A masked number.
    r"[0-9]\*{2,}[0-9]*",
    r"\*{6}",
];

const FACES: [&str; 6] = [
    r"[-^><＞＜=@*;+~.→←¬╥⊙•◕][_＿]{1,3}[-^><＞＜=@*;+~.→←¬╥⊙•◕][|#]{0,3}",
    r"\^[-.ovwω▽ ]?\^+|[>＞][.wω﹏]?[<＜]|=[.。wω ]=",
    r"(?-u:\b)(?:T[_^]T|Q_Q|[oO0]_[oO0]|[xX]_[xX]|u_u)(?-u:\b)",
    r"(?m)>?[:;=][-'^]?[|\\/\]\[*>](?: |$)",
    r">[:;]-?[()]|[:;]\^\)",
    r"</3|\\[om]/|┻━+┻",
];

/// `text` in one width of characters, with [`EMOJI`] in the place of each such part.
pub fn set_aside(text: &str) -> String {
    static KAOMOJI: LazyLock<Pattern> = LazyLock::new(|| {
        let arm = r"[\\/_^*＼／＿¯￣\p{So}\p{Sm}--|｜]{0,3}";
        pattern(&format!(r"{arm}[(（]([^()（）\[\]{{}}\n]{{1,16}})[)）]{arm}"))
    });
    static CODE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\[([^\[\]\n]{1,16})\]"));
    static REST: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(&ADDRESSES.iter().chain(&FACES).map(|part| format!("(?:{part})")).collect::<Vec<_>>().join("|"))
    });
    let stand_in = EMOJI.to_string();
    let replace_if = |fits: fn(&str) -> bool| {
        move |found: &Captures| if fits(&found[1]) { EMOJI.to_string() } else { found[0].to_owned() }
    };
    let text: String = text.chars().filter(|c| !is_invisible(*c)).collect();
    let text = KAOMOJI.replace_all(&text, replace_if(is_face));
    let text = CODE.replace_all(&text, replace_if(is_emoji_name));
    REST.replace_all(&text, stand_in.as_str()).nfkc().collect()
}

/// What stands between a kaomoji's brackets spells no word.
fn is_face(inside: &str) -> bool {
    let spells = |c: char| c.is_ascii_alphanumeric() || is_chinese(c);
    let has_word = inside.chars().zip(inside.chars().skip(1)).any(|(a, b)| spells(a) && spells(b));
    inside == "TAT" || inside == "QAQ" || !has_word && !inside.chars().all(spells)
}

fn is_emoji_name(name: &str) -> bool {
    EMOJI_NAMES.split([',', '\n']).any(|known| known == name)
}
