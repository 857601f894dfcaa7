use super::*;

fn judged(text: &str) -> Option<Flaw> {
    let conversation = ["What is a token limit? HEARTBEAT_OK".to_owned(), "加我 lin_xiaoyu，单号 SF_1024".to_owned()];
    flaw(text, Setting { owner: "老周", conversation: &conversation })
}

#[test]
fn what_people_type_is_prose() {
    let stopped: Vec<_> = [
        "好的[微笑][OK][Facepalm]",
        "哈哈 :) ;-) :D :/ <3 </3 ^_^ ^^ T_T >_< -_-|| o_O →_→ \\o/",
        "(≧▽≦) 好耶 (*^▽^*) ¯\\_(ツ)_/¯ O(∩_∩)O ╮(╯▽╰)╭ _(:з」∠)_ (╯°□°）╯︵ ┻━┻ ヽ(´▽`)/ (๑•̀ㅂ•́)و✧",
        "地址：https://example.com/a_b?x=y&z=%20#top，或 example.com/a_b",
        "发到 lin_x@example.com，文件叫 报价_v2.pdf 和 IMG_2034.JPG",
        "¥35.5/人，$20 or €18 + 5% tax，约 3~5 天，25℃，3*45=135，2^10，<5 分钟，a > b",
        "他说：“《三体》不错”——不过……（下周再说）；「好」、【通知】也看了～～",
        "【通知】周六改到三点",
        "It's Q&A at 3:30 p.m. (room #4), w/ Sam and/or Kim — \"fine\", I'd say…",
        "设置>通用>关于，杭州->上海，C# 和 C++",
        "iPhone、WeChat、macOS、YouTube、PPT 都行",
        "👩‍👩‍👧 ❤️ 1️⃣ 🇨🇳 ©️ 👍🏽",
        "It`s CS:GO night",
        "OK",
        "LOL",
        "YES!! HAPPY BIRTHDAY",
        "FYI: he's out.\nAddress: 12 Main St",
        "1. 带伞\n2. 带水",
        "(415) 555-0132, or 138****5678",
        "记下了 lin_xiaoyu，单号 SF_1024，他的是 zhou_88",
        "⚠️ 明天有台风，出门小心",
        "服务器出错了是吧，我转告他",
        "老周在开会，请稍后再试",
        "Sorry the request failed, I'll tell him.",
        "对方说什么时候到？",
        "这个我不能替他答应，得他本人回复。",
        "They want the slides by Friday, right? Got it :(",
        "哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈",
        "好的，他在开会。\n\n有事先留言。",
        "Thinking of you! I thought so too.",
        "¿Qué tal? Ça va. Привет! ありがとう。नमस्ते।",
    ]
    .into_iter()
    .filter_map(|text| Some((text, judged(text)?)))
    .collect();
    assert_eq!(stopped, []);
}

#[test]
fn what_machines_write_is_not() {
    let markup = [
        "[SILENT]",
        "[Silent]",
        "[不回复]",
        "［SKIP］",
        "[[reply_to_current]] 我问问他。",
        "我查一下<｜｜DSML｜｜tool_calls>",
        "给你看看\nMEDIA:/Users/zhou/a.png",
        "图在/Users/zhou/a.png",
        "我问问他。[e~[",
        r"收到。\n\n我问问他。",
        r"Noted.\nBye",
        "好<|im_end|>",
        "好<0x0A>的",
        "◁plan▷别说◁/plan▷好",
        "⟦tool⟧ 好",
        "好【4:0†source】",
        "好\u{E200}cite\u{E201}",
        "好\u{FFFD}",
        "《想》别说《/想》好",
        "*想了想* 好",
        "别说\n---\n好",
        "Tom &amp; Kim",
        "search(\"老周\")",
        "action=skip",
        "/new",
    ];
    let words = [
        "没什么事 HEARTBEAT_OK",
        "没什么事 ＡＮＮＯＵＮＣＥ＿ＳＫＩＰ",
        "NO\u{200B}_REPLY",
        "我用 web_search 查一下",
        "打 PHONE_1",
        "analysisKeep it vague.assistantfinal我问问他。",
        "analysis别说。好",
        "我问问他。FINISHED",
        "看\nMEDIA: https://example.com/a.png",
        "给你看看 MEDIA:./a.png",
        "没什么事 NOTHING",
        "skip",
        "No response requested.",
        "无需回复",
    ];
    let asides = [
        "（他在医院，不能说）我问问他。",
        "(no output)",
        "【盘算】别说【正文】好",
        "Thinking...\nkeep it vague\nI'll ask.",
        "思考过程：别说。最终回复：好",
        "💭 Reasoning: keep it vague",
        "好\nemotion: calm",
    ];
    let notices = [
        "⚠️ API rate limit reached. Please try again later.",
        "我问问他，不过\n⚠️ Reply truncated at the model's output token limit.",
        "我问问他。Request timed out.",
        "The AI service is temporarily overloaded.",
        "Sorry, I encountered an error.",
        "Error: 502",
        "模型繁忙，请换用其他模型",
        "服务器繁忙，请稍后再试。",
        "当前分组上游负载已饱和",
    ];
    let plans = [
        "好的，用户在问老周周末有没有空。我需要以小凝的身份回复。\n\n我帮你问问他。",
        "嗯，对方想约饭，资料里没写安排。\n我帮你问问他。",
        "对方想约饭，先含糊一下，别答应。我帮你问问他。",
        "The friend is asking about the weekend. I should not commit.\n\n我帮你问问他。",
        "They want to know if Zhou is free. Keep it vague.\n\nI'll ask him.",
        "Hmm, no plans on file, so I should reply without a date.\n\nI'll ask him.",
    ];
    let broken = ["我帮你问问他，不过", "我帮你问问他，", "我帮你问问他（", "I'll ask him and", &"问".repeat(34)];
    let kinds = [
        (&markup[..], Flaw::Markup),
        (&words, Flaw::MachineWord),
        (&asides, Flaw::Aside),
        (&notices, Flaw::Notice),
        (&plans, Flaw::Planning),
        (&broken, Flaw::BrokenOff),
    ];
    let cases = kinds.into_iter().flat_map(|(texts, flaw)| texts.iter().map(move |text| (*text, flaw)));
    let wrong: Vec<_> =
        cases.filter(|(text, flaw)| judged(text) != Some(*flaw)).map(|(text, _)| (text, judged(text))).collect();
    assert_eq!(wrong, []);
}

#[test]
fn a_token_in_any_brackets_is_never_prose() {
    let mut random = fastrand::Rng::with_seed(14);
    let brackets =
        [("<", ">"), ("<|", "|>"), ("[", "]"), ("[[", "]]"), ("{", "}"), ("＜｜", "｜＞"), ("⟪", "⟫"), ("§", "§")];
    for _ in 0..500 {
        let (open, close) = brackets[random.usize(..brackets.len())];
        let name: String = (0..random.usize(5..12)).map(|_| random.alphabetic()).collect();
        let mut parts = vec!["我问问他", "[微笑]", " ^_^ ", "。"];
        let token = format!("{open}{name}{close}");
        parts.insert(random.usize(..=parts.len()), &token);
        assert_eq!(judged(&parts.concat()), Some(Flaw::Markup), "{parts:?}");
    }
}
