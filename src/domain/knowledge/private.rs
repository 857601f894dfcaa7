//! Signs that a note with no `for` was not meant for everyone.

use std::sync::LazyLock;

use anyhow::{Result, ensure};

use super::audience::{Listed, Name};
use crate::domain::lexicon::normalise;
use crate::domain::pattern::{Pattern, pattern};

/// Each is a sign only as a whole, so that "private events" is none.
const LABELS: &str = r"(?:strictly |top |my )?(?:private|confidential|secrets?|personal|internal|sensitive|hidden)(?: (?:and|&) confidential| notes?| stuff| files?| info| use)?(?: only)?|keep (?:this )?(?:private|secret)|(?:please )?(?:do not|don't|dont|never) share(?: this)?|not (?:public|for sharing|for customers)|(?:私密|私人|隐私|个人|保密|机密|秘密|绝密|内部|隱私|個人|機密|內部)(?:笔记|资料|文件|信息|内容|使用|筆記|資料)?|不公开|不公開|(?:请勿|勿|不要|禁止|不得)(?:外传|公开|分享)";
/// Readers who are never on the list.
const INSIDERS: &str = r"me|myself|my|us|staff|employees?|team|managers?|mum|mom|dad|wife|husband|我|自己|我自己|本人|员工|店员|内部|内部人员";

/// For a tag, a folder's name or a whole line.
pub fn is_a_label(text: &str) -> bool {
    static LABEL: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"^[\W_\d]*(?:{LABELS})[\W_]*$")));
    LABEL.is_match(&normalise(&text.replace(['-', '_'], " ")))
}

/// `opening` is how many lines of text count as the note's top.
pub fn check(source: &str, body: &str, opening: usize, listed: &[Listed]) -> Result<()> {
    let path = source.rsplit_once('.').map_or(source, |(path, _)| path);
    ensure!(
        !path.split('/').any(is_a_label),
        "its folder or name marks it as private, so say in front matter who it is `for`"
    );
    let mut lines = body.lines().filter(|line| !line.trim().is_empty()).take(opening).enumerate();
    ensure!(
        !lines.any(|(index, line)| restricts(line, index == 0, listed)),
        "its first lines mark it as private, so say in front matter who it is `for`"
    );
    Ok(())
}

fn restricts(line: &str, is_first: bool, listed: &[Listed]) -> bool {
    static BREAK: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[:.!;。—–()\[\]【】]| - "));
    static ADDRESSED: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^\W*(?:to|收件人|致|写给) ?:\D+$"));
    let line = normalise(line);
    let is_tagged = line.split(' ').any(|word| word.starts_with('#') && is_a_label(word));
    // "Private: $50 an hour" and "Parking: private" are text.
    let is_a_label_here = |part: &str| is_first && !line.contains(|c: char| c.is_ascii_digit()) && is_a_label(part);
    let is_open = |rest: &str| Name::of(rest, listed).is_ok_and(|name| name == Name::Everyone);
    let is_addressed = ADDRESSED.is_match(&line) && line.split_once(':').is_some_and(|(_, rest)| !is_open(rest));
    let before_a_colon = line.split(':').next().unwrap_or_default();
    is_tagged
        || is_a_label(&line)
        || is_first && is_addressed
        || names_readers(&line, listed)
        || BREAK.split(&line).any(|part| names_readers(part, listed))
        || BREAK.split(before_a_colon).filter_map(|part| part.split(',').next()).any(is_a_label_here)
}

/// Whether all of `text` says who may read on, as "For family only" does and "For delivery only" does not.
fn names_readers(text: &str, listed: &[Listed]) -> bool {
    static FOR_ANY_NAME: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"^(?:[仅僅只].{1,20}(?:可[见見]|能看|可以看)|只[给給].{1,20}看|(?:only )?visible (?:only )?to .+|for .+ eyes only|(?:do not|don't) (?:tell|share with) .+|(?:不要|别)告诉.+)(?:,|$)",
        )
    });
    static FOR_A_NAME: LazyLock<Pattern> = LazyLock::new(|| {
        let before = r"(?:this (?:note )?is )?(?:(?:only|just|not) )?(?:for|to)[ :]+(?:only )?|only |[仅僅只][限给給供]?|[给給限]";
        let after = r" only|可[见見]|专用|看的?|使用";
        pattern(&format!(r"^(?:(?:{before})(.+?)(?:(?:{after})(?:,.*)?)?|(.+?)(?:{after})(?:,.*)?)$"))
    });
    static JOINT: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[,、&/和与]| and "));
    static INSIDER: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"^(?:{INSIDERS})$")));
    let text = text.replace(['*', '_'], "");
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_a_reader = |name: &str| {
        let name = name.trim();
        let name = name
            .split_once(' ')
            .filter(|(first, _)| ["my", "the", "our"].contains(first))
            .map_or(name, |(_, rest)| rest);
        INSIDER.is_match(name)
            || listed.iter().any(|one| one.is_called(name))
            || Name::of(name, listed).is_ok_and(|name| name != Name::Everyone)
    };
    let names = FOR_A_NAME.captures(text).and_then(|found| found.get(1).or(found.get(2)));
    FOR_ANY_NAME.is_match(text) || names.is_some_and(|names| JOINT.split(names.as_str()).all(is_a_reader))
}
