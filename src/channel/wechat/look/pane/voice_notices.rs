//! Tells what the client writes under a voice bubble from a transcript.

use std::sync::LazyLock;

use crate::channel::window::screen::Item;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::letters;

/// Takes from a voice message what the client wrote there in place of a transcript. `is_grey` says that no line after
/// the length can be speech. The wordings are guesses, so colour decides first.
pub fn drop_notices(item: &mut Item, is_grey: bool) {
    static FAILED: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)^(?:(?:语音|語音)?(?:[转轉][换換]|[转轉]文字|[识識][别別])失[败敗](?:[请請]重[试試])?",
            r"|(?:[无無]法|未能?)(?:[转轉][换換]|[识識][别別])(?:[为為成到出]文字)?",
            r"|(?:unableto|failedto)(?:convert|transcribe)(?:totext)?|(?:conversion|transcription)failed)$"
        ))
    });
    static UNDER_WAY: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(r"(?i)^(?:正在[转轉](?:[换換]|文字)中?|[转轉](?:[换換]|文字)中|converting|transcribing)?$")
    });
    let words = letters(item.transcript().unwrap_or_default());
    // A quote names whose words it holds.
    let below = item.quote.take_if(|quote| !quote.contains([':', '：'])).map(|notice| letters(&notice));
    item.not_transcribed = FAILED.is_match(&words) || below.is_some_and(|notice| FAILED.is_match(&notice));
    if is_grey || FAILED.is_match(&words) || UNDER_WAY.is_match(&words) {
        let length = item.lines.first().cloned();
        item.set_lines(length.into_iter().collect());
    }
}
