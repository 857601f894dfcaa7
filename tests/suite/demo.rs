//! `demo`, as a newcomer runs it.

use serde_json::json;

use crate::home::Home;

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn each_scenario_is_answered_once_and_in_the_right_chat() {
    let home = Home::new("");
    assert_eq!(home.json(&["demo"]), (0, vec![json!({"received": 6, "sent": 5, "duplicates": 0, "misaddressed": 0})]));
    assert_eq!(
        home.json(&["demo", "--scenario", "refund"]),
        (0, vec![json!({"received": 6, "sent": 7, "duplicates": 0, "misaddressed": 0, "executions": 1})])
    );
}
