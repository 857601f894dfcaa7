//! The gate on greetings and dates. Only what is said of now counts; another day is ordinary.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use regex::Captures;

use super::clauses::clauses;
use super::situation::Situation;
use super::terms::{Known, MONTHS, Sort, terms_in};
use super::verdict::Verdict;
use crate::domain::lexicon::{gate_words, normalise};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::time_label::weekday;

/// What the owner's answer says is theirs to say, right or wrong.
pub fn check(plain: &str, situation: &Situation) -> Verdict {
    let (now, answer) = (situation.now, situation.backing.answer.map(normalise));
    let misgreets = |text: &str| clauses(text).any(|clause| greets_wrongly(clause, now));
    let has_the_days = |answer: &str| {
        let known = Known::of(&terms_in(answer, now.date()));
        terms_in(plain, now.date()).iter().all(|term| term.sort != Sort::Day || known.has(term))
    };
    if misgreets(plain) && !answer.as_deref().is_some_and(misgreets) {
        Verdict::Redraft("its greeting does not fit the time of day")
    } else if misdates(&in_figures(plain), now.date()) && !answer.as_deref().is_some_and(has_the_days) {
        Verdict::Redraft("it gives a wrong date or weekday")
    } else {
        Verdict::Pass
    }
}

fn greets_wrongly(clause: &str, now: DateTime) -> bool {
    // Hours run to 27, so that a night is one range.
    static GREETINGS: LazyLock<[(Pattern, RangeInclusive<i8>); 7]> = LazyLock::new(|| {
        [
            ("morning", 4..=11),
            ("noon", 10..=15),
            ("afternoon", 12..=18),
            ("evening", 16..=27),
            ("night", 18..=29),
            ("late hour", 20..=29),
            ("early hour", 3..=11),
        ]
        .map(|(section, hours)| (gate_words(section), hours))
    });
    static ANOTHER_TIME: LazyLock<Pattern> = LazyLock::new(|| gate_words("another time"));
    let fits = |hours: &RangeInclusive<i8>| hours.contains(&now.hour()) || hours.contains(&(now.hour() + 24));
    !ANOTHER_TIME.is_match(clause)
        && GREETINGS.iter().any(|(greeting, hours)| greeting.is_match(clause) && !fits(hours))
}

/// `plain` with each date in the one form that [`misdates`] reads, and each wish for a day as a claim.
fn in_figures(plain: &str) -> String {
    static NUMERAL: LazyLock<Pattern> = LazyLock::new(|| pattern("([一二三]?十)?([一二三四五六七八九])?([月号日])"));
    static FORMS: LazyLock<[(Pattern, &str); 6]> = LazyLock::new(|| {
        const DAY: &str = "((?:mon|tues|wednes|thurs|fri|satur|sun)day)";
        [
            ("(?:^|[ ,。!你])((?:星期|周)[一二三四五六日天])(?:快乐|愉快|好[呀啊,!]|[早晚]上好)".to_owned(), " 今天$1 "),
            (format!("(?:hope your|how'?s your|enjoy the rest of your) {DAY}(?: is| has|'s| going|[.!?]|$)"), "today is $1 "),
            (format!("(?:since|as|because|given) it(?:'s| is) {DAY},"), "today is $1 "),
            (format!("(^|[.!] )it(?:'s| is) {DAY}(?: (?:morning|afternoon|evening|night))?, (?:he|she|so|the)"), "${1}today is $2 "),
            (r"(?:the )?(\d{1,2})(?:st|nd|rd|th)? (?:of )?(jan|feb|march|april|may|june|july|aug|sep|oct|nov|dec)[a-z]*".to_owned(), "$2 $1"),
            (r"(20\d\d)[-/](\d\d?)[-/](\d\d?)".to_owned(), "${1}年${2}月${3}日"),
        ]
        .map(|(source, form)| (pattern(&source), form))
    });
    let value =
        |numeral: &str| "一二三四五六七八九".chars().position(|c| numeral.starts_with(c)).map(|index| index + 1);
    let figures = NUMERAL.replace_all(plain, |parts: &Captures| {
        let tens = parts.get(1).map_or(0, |tens| value(tens.as_str()).unwrap_or(1));
        match tens * 10 + parts.get(2).and_then(|units| value(units.as_str())).unwrap_or(0) {
            0 => parts[0].to_owned(),
            number => format!("{number}{}", &parts[3]),
        }
    });
    FORMS.iter().fold(figures.into_owned(), |text, (source, form)| source.replace_all(&text, *form).into_owned())
}

fn misdates(plain: &str, today: Date) -> bool {
    static CLAIM: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"(?P<when>今天|今儿|今日|今晚|现在|明天|后天|昨天|today|tomorrow|yesterday|^it|[,.!] it|since it|happy)(?:'s date)?",
            r"(?: is|'s| was|是|都|才|已经|就|可|正好|刚好|不| already| only| just|[ (])*",
            r"(?:(?P<year>20\d\d)年)?(?:(?P<month>\d{1,2})月(?P<day>\d{1,2})[日号]?|(?P<only_day>\d{1,2})号(?:$|[ ,。!了啦呀])|the (?P<ordinal>\d{1,2})(?:st|nd|rd|th)(?:$|[,.!]))?[ ,(]*",
            r"(?P<weekday>(?:星期|周|礼拜)[一二三四五六日天]|(?:mon|tues|wednes|thurs|fri|satur|sun)day|周末|the weekend)?[ ,]*",
            r"(?:(?P<month_name>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} (?P<named_day>\d{1,2}))?(?P<rest>.{0,9})"
        ))
    });
    let mut from = 0;
    while let Some(claim) = CLAIM.captures_at(plain, from) {
        from = claim.name("when").map_or(plain.len(), |when| when.end());
        let when = &claim["when"];
        // "It's Friday at three" gives the time of something else.
        if when.ends_with("it")
            && !(claim["rest"].starts_with("today")
                || claim["rest"].starts_with("already")
                || claim["rest"].starts_with("so "))
        {
            continue;
        }
        let offset = match when {
            "明天" | "tomorrow" => 1,
            "后天" => 2,
            "昨天" | "yesterday" => -1,
            _ => 0,
        };
        let day = today.saturating_add(offset.days());
        let number = |name| claim.name(name).and_then(|digits| digits.as_str().parse::<i16>().ok());
        let named_month =
            claim.name("month_name").and_then(|name| MONTHS.iter().position(|month| *month == name.as_str()));
        let said = [
            (number("year"), day.year()),
            (number("month").or(named_month.map(|index| index as i16 + 1)), day.month().into()),
            (number("day").or(number("only_day")).or(number("ordinal")).or(number("named_day")), day.day().into()),
        ];
        let wrong_weekday = claim.name("weekday").is_some_and(|name| match weekday(name.as_str()) {
            Some(named) => named != day.weekday(),
            None => day.weekday().to_monday_one_offset() < 5,
        });
        if wrong_weekday || said.iter().any(|(said, actual)| said.is_some_and(|said| said != *actual)) {
            return true;
        }
    }
    false
}
