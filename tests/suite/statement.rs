//! `tasks` as a statement, through the binary, on tasks that are put straight into the database.

use jiff::Timestamp;
use serde_json::{Value, json};
use understudy::internal::domain::message::Address;
use understudy::internal::store::Store;

use crate::home::{BASE, Home};

const CONFIG: &str = r##"
agents.default = { kind = "rules", rules = [{ reply = "好" }] }
groups = [{ id = "refunds", wechat = "售后群", profile = "工作群", mention = "@退款助手" }]
people = [{ id = "jie", wechat = "阿杰", profile = "同事", relationship = "colleague" }]

[[workflows]]
id = "refund"
groups = ["refunds"]
fields = ["platform", "order_id", "amount", "reason"]
confirm = ["确认退款"]
amount = { field = "amount" }
executors.pa = { kind = "command", command = ["true"] }
"##;

/// In Shanghai. Each task is the usual one, with these columns changed.
fn with_tasks(tasks: &[Value]) -> Home {
    let home = Home::new(&format!("{BASE}{CONFIG}")).with_variable("TZ", "CST-8");
    let mut store = Store::open(&home.path("data")).unwrap();
    store.list_chat(&Address { channel: "wechat".into(), handle: "售后群".into(), group: true }, "refunds").unwrap();
    let sql = "INSERT INTO tasks (workflow, chat, party, requester, state, fields, amount, progress, created_at, updated_at, spent_at)
               SELECT coalesce(value ->> 'workflow', 'refund'), 1, 'refunds', coalesce(value ->> 'by', '阿杰'),
                      coalesce(value ->> 'state', 'executed'), coalesce(value -> 'fields', '{}'), value ->> 'amount',
                      coalesce(value -> 'progress', '{}'), coalesce(value ->> 'asked', ?2), ?2, value ->> 'ran'
               FROM json_each(?1)";
    store.connection().execute(sql, (json!(tasks).to_string(), at("2026-03-01 12:00"))).unwrap();
    home
}

fn at(time: &str) -> i64 {
    format!("{time}+08").parse::<Timestamp>().unwrap().as_millisecond()
}

impl Home {
    fn picks(&self, options: &[&str]) -> Vec<i64> {
        let (status, tasks) = self.json(&[&["tasks"], options].concat());
        assert_eq!(status, 0, "{options:?}");
        tasks.iter().map(|task| task["task"].as_i64().unwrap()).collect()
    }

    fn prints(&self, arguments: &[&str]) -> (String, String) {
        let output = self.run(arguments);
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

#[test]
fn a_day_is_the_local_day_on_which_the_money_went() {
    let home = with_tasks(&[
        json!({"asked": at("2026-02-28 23:59:59"), "state": "cancelled"}),
        json!({"asked": at("2026-02-28 23:58"), "ran": at("2026-03-01 00:00")}),
        json!({"asked": at("2026-03-01 23:59:59.999"), "state": "execute-failed"}),
        json!({"asked": at("2026-03-01 23:00"), "ran": at("2026-03-02 00:00")}),
        json!({"asked": Timestamp::now().as_millisecond()}),
    ]);
    for day in ["2026-03-01", "2026/3/1", "2026年3月1日", "20260301", " ２０２６－０３－０１"] {
        assert_eq!(home.picks(&["--since", day, "--until", day]), [2, 3], "{day}");
    }
    assert_eq!(home.picks(&["list", "--until", "2026-02"]), [1]);
    assert_eq!(home.picks(&["--since", "2026-03-01 00:01", "--until", "2026-03-01T16:00:01Z"]), [3, 4]);
    assert_eq!([home.picks(&["--since", "yesterday"]), home.picks(&["--since", "2h"])], [[5], [5]]);
    for unreadable in ["2026-02-30", "03/01/2026", "2026-03-01 25:00", "soon", ""] {
        let output = home.run(&["tasks", "--since", unreadable]);
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("2026-12-01"));
    }
    assert!(home.complaint(&["tasks", "--since", "2026-03-02", "--until", "2026-03-01"]).contains("not after"));
    assert!(home.complaint(&["tasks", "--csv", "show", "1"]).contains("after `tasks` alone"));
}

#[test]
fn tasks_are_picked_by_state_requester_and_workflow() {
    let home = with_tasks(&[
        json!({}),
        json!({"by": "小美\u{FFFC}", "state": "need-manual"}),
        json!({"by": "小美", "state": "cancelled"}),
        json!({"by": "+8613700000000", "workflow": "resend"}),
        json!({"by": "O'Neil %"}),
    ]);
    assert_eq!(home.picks(&["--state", "need-manual,cancelled"]), [2, 3]);
    assert_eq!(home.picks(&["--workflow", "resend"]), [4]);
    for (name, task) in [("阿杰", 1), ("jie", 1), ("小美🌸", 2), ("小美", 3), ("137 0000 0000", 4), ("o'neil %", 5)]
    {
        assert_eq!(home.picks(&["--by", name, "--limit", "1"]), [task], "{name}");
    }
    assert_eq!(home.prints(&["tasks", "--by", "小美", "--state", "executed"]).0, "No task matches.\n");
}

#[test]
fn totals_are_exact_and_only_a_bare_listing_is_cut() {
    let mut tasks = vec![json!({"amount": "0.10"}); 70];
    tasks.push(json!({"amount": "130", "progress": {"extra": {"amount": "128"}}}));
    tasks.push(json!({"amount": "59.90", "state": "cancelled"}));
    tasks.push(json!({"workflow": "resend"}));
    let home = with_tasks(&tasks);
    let totals = [
        json!({"workflow": "refund", "state": "executed", "tasks": 71, "amount": "137.00", "reported": "135.00"}),
        json!({"workflow": "refund", "state": "cancelled", "tasks": 1, "amount": "59.90", "reported": "59.90"}),
        json!({"workflow": "resend", "state": "executed", "tasks": 1, "amount": null, "reported": null}),
    ];
    assert_eq!(home.json(&["tasks", "--totals"]).1, totals);
    let (text, note) = home.prints(&["tasks", "--by", "阿杰"]);
    assert!(text.contains("total of refund: 71 executed, amounting to 137.00; by the executors' answers, 135.00\n"));
    assert!(text.contains("task 1,") && note.is_empty());
    assert_eq!(home.prints(&["tasks", "--csv"]).0.lines().count(), 74);
    assert!(home.prints(&["tasks", "--csv", "--totals"]).0.contains("\r\nrefund,executed,71,137.00,135.00\r\n"));

    assert_eq!(home.picks(&[]), (24..=73).collect::<Vec<_>>());
    assert!(home.prints(&["tasks"]).1.contains("only the latest 50"));
    assert!(home.prints(&["tasks", "--csv", "--limit", "72"]).1.contains("only the latest 72"));
    assert_eq!(home.prints(&["tasks", "--limit", "73"]).1, "");
}

#[test]
fn no_cell_is_a_formula_or_loses_a_digit() {
    let guarded =
        "=1+1|+8613700000000|-2+3|@SUM(A1)| =1|＝1|3141592653589793238|123456789012|007|1E5|3-1|MAR1|12:30|50%";
    let kept = "T-1001|1001|59.90|客户说\"不要了\"，a,b|a=1|2 件都坏了|june@example.com";
    let cells: Vec<(&str, String)> = (guarded.split('|').map(|text| (text, format!("'{text}"))))
        .chain(kept.split('|').map(|text| (text, text.to_owned())))
        .chain([("\t=1\r\n", "' =1  ".into()), ("a;=1", "a;'=1".into())])
        .collect();
    let task = |(text, _): &(&str, String)| {
        let progress = json!({"message": text, "note": text, "extra": {"refund_id": text}});
        json!({"by": text, "amount": "1299", "fields": {"order_id": text, "amount": "1299", "state": "浙江"}, "progress": progress})
    };
    let csv = with_tasks(&cells.iter().map(task).collect::<Vec<_>>()).prints(&["tasks", "--csv"]).0;
    let heads = "\u{FEFF}task,workflow,group,state,amount,order_id,fields.state,part,requester,asked_at,confirmer,\
                 confirmed_at,approver,approved_at,finished_at,runs,message,note,extra.refund_id\r\n";
    assert!(csv.starts_with(heads), "{csv}");
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), cells.len());
    for (row, (_, cell)) in rows.iter().zip(&cells) {
        assert_eq!([5, 8, 16, 17, 18].map(|column| &row[column]), [cell.as_str(); 5]);
        assert_eq!([&row[4], &row[6], &row[9]], ["1299.00", "浙江", "2026-03-01 12:00:00"]);
    }
}

#[test]
fn extra_fields_with_ever_new_names_share_a_column() {
    let tasks: Vec<_> = (0..60).map(|n| json!({"progress": {"extra": {format!("r{n:02}"): "ok"}}})).collect();
    let csv = with_tasks(&tasks).prints(&["tasks", "--csv"]).0;
    assert!(csv.contains(",extra.r39,extra\r\n") && csv.ends_with(",\"{\"\"r59\"\":\"\"ok\"\"}\"\r\n"), "{csv}");
}
