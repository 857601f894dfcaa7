//! The statement of 100,000 finished tasks, from the program's start to the end of its output.

use std::time::Instant;

use understudy::internal::domain::message::Address;
use understudy::internal::store::Store;

use crate::home::{BASE, Home};

const TASKS: u32 = 100_000;
const CONFIG: &str = "
agents.default = { kind = 'rules', rules = [{ reply = '好' }] }
groups = [{ id = 'refunds', wechat = '售后群', profile = '工作群', mention = '@退款助手' }]";
const FILL: &str = "
WITH RECURSIVE numbers (n, at, amount) AS (
    SELECT 1, 1767225600000, '59.90'
    UNION ALL SELECT n + 1, at + 300000, format('%d.%02d', n % 500 + 1, n % 100) FROM numbers WHERE n < ?)
INSERT INTO tasks (workflow, chat, party, requester, confirmer, approver, state, key, amount, fields, progress,
                   created_at, confirmed_at, approved_at, spent_at, finished_at, updated_at)
SELECT 'refund', 1, 'refunds', '客服' || (n % 7), '客服' || (n % 7), '老周', 'executed', format('%064d', n), amount,
       json_object('platform', 'pa', 'order_id', format('3141592653589%06d', n), 'amount', amount, 'reason', '尺码不对，客户取消'),
       json_object('prompts', json_array(n), 'confirmed_by', n, 'confirmations', 1, 'approved', json('true'), 'runs', 1,
                   'key_fields', json_array('platform', 'order_id'), 'idempotency_key', format('%032d', n),
                   'message', '订单已退款 ' || amount || ' 元', 'extra', json_object('refund_id', 'R' || n, 'amount', amount),
                   'lookup', json_object('status', 'found', 'message', '咖啡机，实付 1299.00 元', 'extra', json_object())),
       at, at + 1000, at + 2000, at + 3000, at + 4000, at + 4000
FROM numbers";

pub fn statement() {
    let home = Home::new(&format!("{BASE}{CONFIG}"));
    let mut store = Store::open(&home.path("data")).unwrap();
    store.list_chat(&Address { channel: "wechat".into(), handle: "售后群".into(), group: true }, "refunds").unwrap();
    store.connection().execute(FILL, [TASKS]).unwrap();
    drop(store);
    let one_day = "--csv --since 2026-03-01 --until 2026-03-01";
    for options in ["--csv", "--json --since 2026-01", "--since 2026-01", "--totals", "--csv --by 客服3", one_day] {
        let arguments: Vec<&str> = ["tasks"].into_iter().chain(options.split(' ')).collect();
        let mut runs = [(); 5].map(|()| {
            let (start, output) = (Instant::now(), home.run(&arguments));
            assert!(output.status.success(), "{output:?}");
            (start.elapsed(), output.stdout)
        });
        runs.sort();
        let (median, lines) = (runs[2].0.as_secs_f64(), runs[2].1.iter().filter(|byte| **byte == b'\n').count());
        println!("tasks {options}, among {TASKS}: {median:.2} s for {lines} lines");
    }
}
