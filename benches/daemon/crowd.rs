//! Everyone writes at once, through the example bridge.

use std::time::Instant;

use serde_json::json;

use crate::home::{BASE, Home, lines_of};

pub fn crowd() {
    let bridge = json!(["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bridge.py"), "."]);
    let agent = "agents.default = { kind = 'rules', rules = [{ match = '有空', reply = '收到，记下了' }] }";
    let [hundred, thousand] = [100, 1000].map(|count| {
        let person =
            |n| format!("[[people]]\nid = 'p{n}'\nbridges.files = 'p{n}'\nprofile = '朋友'\nrelationship = 'friend'\n");
        let people: String = (0..count).map(person).collect();
        let home = Home::new(&format!("{BASE}bridges.files.command = {bridge}\n{agent}\n{people}"));
        assert_eq!(home.json(&["run", "--once", "--quiet"]).0, 0);
        let message = |n| format!("{}\n", json!({"id": "1", "chat": format!("p{n}"), "text": "周六有空吗"}));
        home.write("inbox.jsonl", (0..count).map(message).collect::<String>());
        let start = Instant::now();
        assert_eq!(home.json(&["run", "--once", "--quiet"]).0, 0);
        let each = start.elapsed().as_secs_f64() * 1e3 / count as f64;
        assert_eq!(lines_of(&home.path("outbox.jsonl")).len(), count);
        println!("{count} people write at once: {each:.1} ms a reply");
        each
    });
    println!("Ten times as many people: {:.2}x", thousand / hundred);
}
